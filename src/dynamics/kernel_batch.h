// A batch: one contact a lane, as rows for the solver. Part of kernel.h.
//
// Rows know no mass. An impulse is kept over the pair's reduced mass, which makes it the change that it gives
// to their relative velocity, and each body takes its share of that. Spin is kept times the radius of
// gyration, so a lever arm over that radius both reads it and changes it.
#ifndef IDEM_DYNAMICS_KERNEL_BATCH_H
#define IDEM_DYNAMICS_KERNEL_BATCH_H

#include "core/lanes_maths.h"
#include "dynamics/caches.h"
#include "dynamics/kernels.h"
#include "dynamics/records.h"

#if DIM == 2
#define SPINS 1
#define POINTS 2
typedef struct patch2 patch_record;
typedef struct load2 load_record;
#else
#define SPINS 3
#define POINTS 4
typedef struct patch3 patch_record;
typedef struct load3 load_record;
#endif
#define TANGENTS (DIM - 1)

#define WORDS_IN(type) ((uint32_t)(sizeof(type) / sizeof(int32_t)))
#define WORD_OF(type, member) ((int)(offsetof(type, member) / sizeof(int32_t)))

#define TURN_RESPONSE_BITS 22 // the response of a row that only turns is Q9.22

// By body and principal axis. Those of body a are negated, so that both add to the row's speed.
struct arms {
    lane of[2][SPINS];
};

// Keeps two surfaces apart. Its response is the share of a relative speed that its impulse must be to undo
// it.
struct point_row {
    struct arms arms;
    lane response, impulse;
    lane gap, first_gap;
    lane pushed; // not zero if it gave an impulse in this step
};

// Friction along the surface, or against rolling: a row for each tangent, with one bound on them all.
struct drag_rows {
    struct arms arms[TANGENTS];
    lane response, coefficient;
    lane impulses[TANGENTS];
};

struct twist_row {
    struct arms arms;
    lane response, coefficient, impulse;
};

struct batch {
    lane normal[DIM];
    lane share, max_impulse, backing;
    struct point_row points[POINTS];
    lane tangents[TANGENTS][DIM];
    lane surface_speeds[TANGENTS];
    struct drag_rows slide;
#if DIM == 3
    struct twist_row twist;
#endif
    uint32_t bodies[2][LANE_COUNT]; // as offsets in words
    uint32_t sinks[2][LANE_COUNT];  // where they are written

    // Rows that no lane has are skipped. In a lane that lacks one, it would change nothing.
    int point_count;
    bool twists, rolls;

    struct drag_rows roll;
    lane approaches[POINTS]; // the speeds along the normal before the step
    lane restitution, was_touching;
};

// The speeds, or the moves, of a batch's bodies.
struct pair_speeds {
    lane linear[2][DIM];
    lane spin[2][SPINS];
};

ALWAYS_INLINE void gather_words(const int32_t *base, const uint32_t *offsets, lane *words, int count) {
    FOR_UP_TO (group, count / 4) {
        lanes_gather(base + (ptrdiff_t)4 * group, offsets, words + (ptrdiff_t)4 * group);
    }
}

ALWAYS_INLINE void scatter_words(int32_t *base, const uint32_t *offsets, const lane *words, int count) {
    FOR_UP_TO (group, count / 4) {
        lanes_scatter(base + (ptrdiff_t)4 * group, offsets, words + (ptrdiff_t)4 * group);
    }
}

#define FIRST_SPIN_WORD (DIM == 2 ? 2 : 4)

ALWAYS_INLINE void gather_speeds(const int32_t *base, const uint32_t bodies[2][LANE_COUNT],
                                 struct pair_speeds *speeds) {
    FOR_UP_TO (side, 2) {
        lane words[BODY_WORDS(DIM)];
        gather_words(base, bodies[side], words, BODY_WORDS(DIM));
        FOR_UP_TO (axis, DIM) {
            speeds->linear[side][axis] = words[axis];
        }
        FOR_UP_TO (axis, SPINS) {
            speeds->spin[side][axis] = words[FIRST_SPIN_WORD + axis];
        }
    }
}

ALWAYS_INLINE void scatter_speeds(int32_t *base, const uint32_t bodies[2][LANE_COUNT],
                                  const struct pair_speeds *speeds) {
    FOR_UP_TO (side, 2) {
        lane words[BODY_WORDS(DIM)];
        words[3] = lane_of(0);
        words[BODY_WORDS(DIM) - 1] = lane_of(0);
        FOR_UP_TO (axis, DIM) {
            words[axis] = speeds->linear[side][axis];
        }
        FOR_UP_TO (axis, SPINS) {
            words[FIRST_SPIN_WORD + axis] = speeds->spin[side][axis];
        }
        scatter_words(base, bodies[side], words, BODY_WORDS(DIM));
    }
}

// A body with no share does not change, and goes to a spare one.
ALWAYS_INLINE void find_sinks(const struct solver_job *job, size_t spare, lane share,
                              const uint32_t bodies[2][LANE_COUNT], uint32_t sinks[2][LANE_COUNT]) {
    lane has_share[2] = {lane_is_positive(share), lane_greater(lane_of(LANE_UNIT), share)};
    lane sink = lane_of((int32_t)(job->body_words + spare * BODY_WORDS(DIM)));
    FOR_UP_TO (side, 2) {
        lane_store((int32_t *)sinks[side],
                   lane_select(has_share[side], lane_load((const int32_t *)bodies[side]), sink));
    }
}

// Of b's centre from a's.
ALWAYS_INLINE lane speed_along(const struct pair_speeds *speeds, const lane direction[DIM]) {
    lane relative[DIM];
    FOR_UP_TO (axis, DIM) {
        relative[axis] = lane_sub(speeds->linear[1][axis], speeds->linear[0][axis]);
    }
    return sum_narrow(lane_dot(relative, direction, DIM), UNIT_BITS);
}

// What their spins add to a row's speed.
ALWAYS_INLINE lane speed_by_spin(const struct pair_speeds *speeds, const struct arms *arms) {
    return sum_narrow(
        sum_add(lane_dot(arms->of[0], speeds->spin[0], SPINS), lane_dot(arms->of[1], speeds->spin[1], SPINS)),
        ARM_BITS);
}

ALWAYS_INLINE void turn_bodies(struct pair_speeds *speeds, lane share, const struct arms *arms,
                               lane impulse) {
    lane parts[2];
    parts[0] = lane_mul(impulse, share, UNIT_BITS);
    parts[1] = lane_sub(impulse, parts[0]);
    FOR_UP_TO (side, 2) {
        FOR_UP_TO (axis, SPINS) {
            lane change = lane_mul(arms->of[side][axis], parts[side], ARM_BITS);
            speeds->spin[side][axis] = lane_add(speeds->spin[side][axis], change);
        }
    }
}

// Applies what a contact's rows gave in all: along the normal, and along the tangents if there is `sliding`.
ALWAYS_INLINE void push_bodies(struct pair_speeds *speeds, const struct batch *batch, lane pushing,
                               const lane *sliding) {
    FOR_UP_TO (axis, DIM) {
        lane_sum sum = lane_product(batch->normal[axis], pushing);
        if (sliding) {
            FOR_UP_TO (i, TANGENTS) {
                sum = sum_add(sum, lane_product(batch->tangents[i][axis], sliding[i]));
            }
        }
        lane impulse = sum_narrow(sum, UNIT_BITS);
        lane part = lane_mul(impulse, batch->share, UNIT_BITS);
        speeds->linear[0][axis] = lane_sub(speeds->linear[0][axis], part);
        speeds->linear[1][axis] = lane_add(speeds->linear[1][axis], lane_sub(impulse, part));
    }
}

ALWAYS_INLINE void contact_offsets(const struct solver_seat *seats, uint32_t words, uint32_t *offsets) {
    for (int i = 0; i < LANE_COUNT; i++) {
        offsets[i] = seats[i].contact * words;
    }
}

#endif
