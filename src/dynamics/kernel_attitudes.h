// Turns jointed bodies from substep to substep, so that their joints' rows can be built anew. Part of
// kernel.h.
//
// A body's spin frame turns with it, or a thin rod that swings would come to spin about an axis that it no
// longer has. About the twist axis, around which the body is most alike, the frame turns at the rate of
// nutation, which gives the gyroscopic torque in each substep. But contacts and a torque keep the frame of
// the step's start, so a body that has either, such as a rolling wheel, does not twist its frame at all.
#ifndef IDEM_DYNAMICS_KERNEL_ATTITUDES_H
#define IDEM_DYNAMICS_KERNEL_ATTITUDES_H

#include "core/lanes_angles.h"
#include "dynamics/kernel_batch.h"

#define MAX_ROTOR_TURN (DIM == 2 ? 1940000000 / 2 : 970000000 / 2) // MAX_SUBSTEP_TURN, as Q2.29

// A cosine and a sine, or a quaternion's x, y, z and w.
#define ROTOR_PARTS (DIM == 2 ? 2 : 4)
struct rotor {
    lane of[ROTOR_PARTS];
};

struct axes {
    lane of[DIM][DIM];
};

ALWAYS_INLINE lane unit_dot(const lane *a, const lane *b, int count) {
    return sum_narrow(lane_dot(a, b, count), UNIT_BITS);
}

// A vector whose parts are along the axes.
ALWAYS_INLINE void out_of_axes(const struct axes *axes, const lane *parts, lane *v) {
    FOR_UP_TO (i, DIM) {
        lane row[DIM];
        FOR_UP_TO (axis, DIM) {
            row[axis] = axes->of[axis][i];
        }
        v[i] = unit_dot(row, parts, DIM);
    }
}

#if DIM == 2
ALWAYS_INLINE struct rotor rotor_mul(const struct rotor *a, const struct rotor *b) {
    return (struct rotor){{lane_perp_dot(a->of[0], a->of[1], b->of[1], b->of[0]),
                           unit_dot(a->of, (lane[]){b->of[1], b->of[0]}, 2)}};
}

ALWAYS_INLINE struct rotor rotor_inverse(const struct rotor *a) {
    return (struct rotor){{a->of[0], lane_negate(a->of[1])}};
}

ALWAYS_INLINE void axes_of_rotor(const struct rotor *rotor, struct axes *axes) {
    *axes = (struct axes){{{rotor->of[0], rotor->of[1]}, {lane_negate(rotor->of[1]), rotor->of[0]}}};
}
#else
// First b, then a.
static struct rotor rotor_mul(const struct rotor *a, const struct rotor *b) {
    struct rotor product;
    FOR_UP_TO (i, 3) {
        int j = (i + 1) % 3;
        int k = (i + 2) % 3;
        lane_sum sum = sum_add(lane_product(a->of[3], b->of[i]), lane_product(a->of[i], b->of[3]));
        sum = sum_add(sum, sum_sub(lane_product(a->of[j], b->of[k]), lane_product(a->of[k], b->of[j])));
        product.of[i] = sum_narrow(sum, UNIT_BITS);
    }
    product.of[3] =
        sum_narrow(sum_sub(lane_product(a->of[3], b->of[3]), lane_dot(a->of, b->of, 3)), UNIT_BITS);
    return product;
}

ALWAYS_INLINE struct rotor rotor_inverse(const struct rotor *a) {
    return (struct rotor){{lane_negate(a->of[0]), lane_negate(a->of[1]), lane_negate(a->of[2]), a->of[3]}};
}

static void axes_of_rotor(const struct rotor *rotor, struct axes *axes) {
    const lane *q = rotor->of;
    lane_sum less_half =
        sum_sub(lane_product(q[3], q[3]), lane_product(lane_of(LANE_UNIT), lane_of(LANE_UNIT / 2)));
    FOR_UP_TO (i, 3) {
        int j = (i + 1) % 3;
        lane_sum across = lane_product(q[i], q[j]);
        lane_sum about = lane_product(q[(i + 2) % 3], q[3]);
        axes->of[i][i] = sum_narrow(sum_add(less_half, lane_product(q[i], q[i])), UNIT_BITS - 1);
        axes->of[i][j] = sum_narrow(sum_add(across, about), UNIT_BITS - 1);
        axes->of[j][i] = sum_narrow(sum_sub(across, about), UNIT_BITS - 1);
    }
}
#endif

// From an angle, or half of a rotation vector, as Q2.29.
ALWAYS_INLINE struct rotor rotor_of_turn(const lane turn[SPINS]) {
    struct rotor rotor;
    lane sinc;
    lane_cos_and_sinc(sum_narrow(lane_dot(turn, turn, SPINS), 29), &rotor.of[DIM == 2 ? 0 : 3], &sinc);
    FOR_UP_TO (i, SPINS) {
        rotor.of[DIM == 2 ? 1 : i] = lane_mul(turn[i], sinc, 29);
    }
    return rotor;
}

ALWAYS_INLINE struct rotor rotor_from(const lane *words) {
    struct rotor rotor;
    FOR_UP_TO (i, ROTOR_PARTS) {
        rotor.of[i] = words[i];
    }
    return rotor;
}

// The last body fills up the lanes that are left.
ALWAYS_INLINE void jointed_offsets(const struct solver_job *job, uint32_t first, uint32_t words,
                                   uint32_t *offsets) {
    for (uint32_t i = 0; i < LANE_COUNT; i++) {
        offsets[i] = (first + i < job->jointed_count ? first + i : job->jointed_count) * words;
    }
}

#if DIM == 3
// Returns the whole turn, and turns the frames by the part that they follow.
static struct rotor turn_frames(const struct solver_job *job, uint32_t first, const lane turn[3],
                                lane twist_axis, lane twist_ratio) {
    uint32_t offsets[LANE_COUNT];
    lane words[FRAME_WORDS(3)];
    jointed_offsets(job, first, FRAME_WORDS(3), offsets);
    gather_words(job->frames, offsets, words, FRAME_WORDS(3));
    struct axes frame;
    lane parts[2][3];
    FOR_UP_TO (axis, 3) {
        FOR_UP_TO (i, 3) {
            frame.of[axis][i] = words[4 * axis + i];
        }
        lane swings = lane_is_positive(lane_abs(lane_sub(twist_axis, lane_of(axis))));
        lane twist = lane_limit(lane_mul(turn[axis], twist_ratio, ARM_BITS), lane_of(MAX_ROTOR_TURN));
        parts[0][axis] =
            lane_and(lane_greater(lane_of(FRAME_STAYS), twist_axis), lane_select(swings, turn[axis], twist));
        parts[1][axis] = lane_sub(turn[axis], parts[0][axis]);
    }
    struct rotor turns[2];
    for (int part = 0; part < 2; part++) {
        lane in_world[3];
        out_of_axes(&frame, parts[part], in_world);
        turns[part] = rotor_of_turn(in_world);
    }
    struct axes swing;
    axes_of_rotor(&turns[0], &swing);
    for (ptrdiff_t axis = 0; axis < 3; axis++) {
        out_of_axes(&swing, frame.of[axis], &words[4 * axis]);
    }
    scatter_words(job->frames, offsets, words, FRAME_WORDS(3));
    return rotor_mul(&turns[0], &turns[1]);
}
#endif

// A group is a lane's worth.
static void turn_jointed_bodies(const struct solver_job *job, uint32_t first_group, uint32_t end_group) {
    for (uint32_t first = 1 + first_group * LANE_COUNT; first <= end_group * LANE_COUNT;
         first += LANE_COUNT) {
        uint32_t offsets[LANE_COUNT];
        lane speeds[4];
        jointed_offsets(job, first, BODY_WORDS(DIM), offsets);
        gather_words(job->speeds + BODY_WORDS(DIM) - 4, offsets, speeds, 4);
        lane words[ATTITUDE_WORDS(DIM)];
        jointed_offsets(job, first, ATTITUDE_WORDS(DIM), offsets);
        gather_words(job->attitudes, offsets, words, ATTITUDE_WORDS(DIM));
        lane turn[SPINS];
        FOR_UP_TO (axis, SPINS) {
            // Raised first: a spin has few bits to lose.
            lane spin = lane_scale(speeds[DIM == 2 ? 2 : axis], words[DIM == 2 ? 3 : 8 + axis], LANE_UNIT);
            turn[axis] =
                lane_limit(lane_mul(spin, words[DIM == 2 ? 2 : 4 + axis], 30), lane_of(MAX_ROTOR_TURN));
        }
#if DIM == 2
        struct rotor turned = rotor_of_turn(turn);
#else
        struct rotor turned = turn_frames(job, first, turn, words[7], words[11]);
#endif
        struct rotor before = rotor_from(words);
        struct rotor after = rotor_mul(&turned, &before);
        FOR_UP_TO (i, ROTOR_PARTS) {
            words[i] = after.of[i];
        }
        scatter_words(job->attitudes, offsets, words, 4);
    }
}

#endif
