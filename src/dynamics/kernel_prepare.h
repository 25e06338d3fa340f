// Turns contacts into a batch of rows, and the solved rows back into loads. Part of kernel.h.
#ifndef IDEM_DYNAMICS_KERNEL_PREPARE_H
#define IDEM_DYNAMICS_KERNEL_PREPARE_H

#include "dynamics/kernel_batch.h"

#define GIVE_BITS 18 // how far a row gives to an impulse is Q13.18

// What a batch is made from, as words.
struct sources {
    lane coupling[WORD_OF(struct coupling, next)];
    lane patch[(WORD_OF(patch_record, ids) + 3) / 4 * 4];
    lane load[WORDS_IN(load_record)];
    lane frames[2][FRAME_WORDS(DIM)];
};

ALWAYS_INLINE void gather_sources(const struct solver_job *job, const struct solver_seat *seats,
                                  struct batch *batch, struct sources *from) {
    uint32_t offsets[LANE_COUNT];
    contact_offsets(seats, WORDS_IN(struct coupling), offsets);
    gather_words(job->couplings, offsets, from->coupling, COUNT_OF(from->coupling));
    contact_offsets(seats, WORDS_IN(patch_record), offsets);
    gather_words(job->patches, offsets, from->patch, COUNT_OF(from->patch));
    contact_offsets(seats, WORDS_IN(load_record), offsets);
    gather_words(job->loads, offsets, from->load, COUNT_OF(from->load));
    FOR_UP_TO (side, 2) {
        for (int i = 0; i < LANE_COUNT; i++) {
            batch->bodies[side][i] = seats[i].bodies[side] * BODY_WORDS(DIM);
            offsets[i] = seats[i].bodies[side] * FRAME_WORDS(DIM);
        }
        gather_words(job->frames, offsets, from->frames[side], FRAME_WORDS(DIM));
    }
}

ALWAYS_INLINE void cross(const lane *a, const lane *b, lane *product) {
    FOR_UP_TO (axis, SPINS) {
        int i = DIM == 2 ? 0 : (axis + 1) % 3;
        int j = DIM == 2 ? 1 : (axis + 2) % 3;
        product[axis] = lane_perp_dot(a[i], a[j], b[i], b[j]);
    }
}

// From a moment about the world's axes, over the body's reach.
ALWAYS_INLINE void set_arms(const struct sources *from, int side, const lane moment[SPINS],
                            struct arms *arms) {
    FOR_UP_TO (axis, SPINS) {
        const lane *frame = &from->frames[side][(ptrdiff_t)4 * axis];
        lane along = DIM == 2 ? moment[0] : sum_narrow(lane_dot(frame, moment, SPINS), UNIT_BITS);
        lane arm = lane_mul(along, frame[DIM == 2 ? 0 : 3], UNIT_BITS + SCALE_BITS - ARM_BITS);
        arms->of[side][axis] = side == 0 ? lane_negate(arm) : arm;
    }
}

// For a row along a direction, at a pair of anchors.
static inline void anchored_arms(const struct sources *from, const lane *anchors, const lane *direction,
                                 struct arms *arms) {
    FOR_UP_TO (side, 2) {
        lane moment[SPINS];
        cross(anchors + (ptrdiff_t)DIM * side, direction, moment);
        set_arms(from, side, moment, arms);
    }
}

// For a row that only turns, about an axis, as a force at the end of a lever would.
static inline void levered_arms(const struct sources *from, const lane levers[2], const lane *axis,
                                struct arms *arms) {
    FOR_UP_TO (side, 2) {
        lane moment[SPINS];
        FOR_UP_TO (i, SPINS) {
            moment[i] = DIM == 2 ? levers[side] : lane_mul(levers[side], axis[i], UNIT_BITS);
        }
        set_arms(from, side, moment, arms);
    }
}

// The speed that an impulse of 1 on one row gives another by turning the bodies.
ALWAYS_INLINE lane give_between(lane share, const struct arms *row, const struct arms *other) {
    int shift = 2 * ARM_BITS - GIVE_BITS;
    lane of_a = sum_narrow(lane_dot(row->of[0], other->of[0], SPINS), shift);
    lane of_b = sum_narrow(lane_dot(row->of[1], other->of[1], SPINS), shift);
    return lane_add(of_b, lane_mul(lane_sub(of_a, of_b), share, UNIT_BITS));
}

// One response for all tangents, that of the direction which gives most. With one each, friction would not be
// opposite to the sliding.
ALWAYS_INLINE lane most_give(lane share, const struct arms arms[TANGENTS]) {
    lane give = give_between(share, &arms[0], &arms[0]);
#if DIM == 3
    give = lane_max(give, give_between(share, &arms[1], &arms[1]));
    give = lane_add(give, lane_abs(give_between(share, &arms[0], &arms[1])));
#endif
    return give;
}

static inline lane push_response(lane give) {
    lane total = lane_add(lane_min(lane_max(give, lane_of(0)), lane_of(1 << 29)), lane_of(1 << GIVE_BITS));
    return lane_reciprocal(total, GIVE_BITS + UNIT_BITS);
}

// A row that hardly gives at all is answered too softly, which is safe.
static inline lane turn_response(lane give) {
    lane bounded = lane_min(lane_max(give, lane_of(1 << (GIVE_BITS - 8))), lane_of(1 << 29));
    return lane_reciprocal(bounded, GIVE_BITS + TURN_RESPONSE_BITS);
}

ALWAYS_INLINE void prepare_points(const struct sources *from, const struct pair_speeds *speeds,
                                  struct batch *batch) {
    lane closing = speed_along(speeds, batch->normal);
    batch->point_count = 0;
    for (int i = 0; i < POINTS; i++) {
        lane is_there = lane_greater(from->patch[WORD_OF(patch_record, point_count)], lane_of(i));
        if (lane_bits(is_there) == 0) {
            return;
        }
        struct point_row *row = &batch->points[batch->point_count++];
        anchored_arms(from, &from->patch[WORD_OF(patch_record, anchors) + 2 * DIM * i], batch->normal,
                      &row->arms);
        row->response = lane_and(is_there, push_response(give_between(batch->share, &row->arms, &row->arms)));
        row->impulse = lane_and(is_there, from->load[WORD_OF(load_record, impulses) + i]);
        row->first_gap = row->gap = from->load[WORD_OF(load_record, gaps) + i];
        row->pushed = lane_of(0);
        batch->approaches[i] = lane_add(closing, speed_by_spin(speeds, &row->arms));
    }
}

#if DIM == 2
// Both points lie on the line along which friction acts, so one row at the deeper serves them both.
ALWAYS_INLINE void find_tangents(const struct sources *from, struct batch *batch, lane centre[2 * DIM]) {
    const lane *anchors = &from->patch[WORD_OF(patch_record, anchors)];
    lane second = lane_and(lane_greater(from->patch[WORD_OF(patch_record, point_count)], lane_of(1)),
                           lane_greater(from->load[0], from->load[1]));
    FOR_UP_TO (i, 2 * DIM) {
        centre[i] = lane_select(second, anchors[2 * DIM + i], anchors[i]);
    }
    batch->tangents[0][0] = lane_negate(batch->normal[1]);
    batch->tangents[0][1] = batch->normal[0];
}
#else
ALWAYS_INLINE void find_tangents(const struct sources *from, struct batch *batch, lane centre[2 * DIM]) {
    FOR_UP_TO (i, 2 * DIM) {
        centre[i] = from->patch[WORD_OF(patch_record, centre) + i];
    }
    FOR_UP_TO (axis, DIM) {
        batch->tangents[0][axis] = from->patch[WORD_OF(patch_record, tangent) + axis];
    }
    cross(batch->normal, batch->tangents[0], batch->tangents[1]);
}
#endif

ALWAYS_INLINE void prepare_slide(const struct sources *from, struct batch *batch) {
    lane centre[2 * DIM];
    find_tangents(from, batch, centre);
    FOR_UP_TO (i, TANGENTS) {
        anchored_arms(from, centre, batch->tangents[i], &batch->slide.arms[i]);
        batch->slide.impulses[i] = from->load[WORD_OF(load_record, slide) + i];
        batch->surface_speeds[i] = from->patch[WORD_OF(patch_record, surface_speed) + i];
    }
    batch->slide.response = push_response(most_give(batch->share, batch->slide.arms));
    batch->slide.coefficient = from->coupling[WORD_OF(struct coupling, friction)];
}

ALWAYS_INLINE void prepare_roll(const struct sources *from, struct batch *batch) {
    struct drag_rows *roll = &batch->roll;
    roll->coefficient = from->coupling[WORD_OF(struct coupling, rolling)];
    lane is_there = lane_is_positive(roll->coefficient);
    batch->rolls = lane_bits(is_there) != 0;
    if (batch->rolls) {
        FOR_UP_TO (i, TANGENTS) {
            const lane *levers = &from->coupling[WORD_OF(struct coupling, rolling_levers)];
            levered_arms(from, levers, batch->tangents[i], &roll->arms[i]);
            roll->impulses[i] = lane_and(is_there, from->load[WORD_OF(load_record, roll) + i]);
        }
        roll->response = turn_response(most_give(batch->share, roll->arms));
    }
}

#if DIM == 3
ALWAYS_INLINE void prepare_twist(const struct sources *from, struct batch *batch) {
    struct twist_row *twist = &batch->twist;
    twist->coefficient = from->patch[WORD_OF(patch_record, twist_friction)];
    lane is_there = lane_is_positive(twist->coefficient);
    batch->twists = lane_bits(is_there) != 0;
    if (batch->twists) {
        levered_arms(from, &from->patch[WORD_OF(patch_record, twist_levers)], batch->normal, &twist->arms);
        twist->response = turn_response(give_between(batch->share, &twist->arms, &twist->arms));
        twist->impulse = lane_and(is_there, from->load[WORD_OF(load_record, twist)]);
    }
}
#endif

static void prepare_batch(const struct solver_job *job, const struct solver_seat *seats,
                          struct batch *batch) {
    struct sources from;
    gather_sources(job, seats, batch, &from);
    FOR_UP_TO (axis, DIM) {
        batch->normal[axis] = from.patch[WORD_OF(patch_record, normal) + axis];
    }
    batch->share = from.coupling[WORD_OF(struct coupling, share)];
    find_sinks(job, (size_t)(seats - job->seats) / LANE_COUNT, batch->share, batch->bodies, batch->sinks);
    batch->max_impulse = from.coupling[WORD_OF(struct coupling, max_impulse)];
    batch->backing = from.coupling[WORD_OF(struct coupling, backing)];
    batch->restitution = from.coupling[WORD_OF(struct coupling, restitution)];
    batch->was_touching = from.load[WORD_OF(load_record, touching)];

    struct pair_speeds speeds;
    gather_speeds(job->unsolved, batch->bodies, &speeds);
    prepare_points(&from, &speeds, batch);
    prepare_slide(&from, batch);
    prepare_roll(&from, batch);
#if DIM == 3
    prepare_twist(&from, batch);
#endif
}

// A bit for each lane with a point that comes fast enough for impacts.h, and soon enough.
ALWAYS_INLINE uint32_t about_to_strike(const struct solver_tuning *tuning, const struct batch *batch) {
    lane least = lane_select(lane_is_positive(batch->restitution),
                             lane_min(lane_of(tuning->bounce_speed), lane_of(tuning->impact_speed)),
                             lane_of(tuning->impact_speed));
    lane strikes = lane_of(0);
    for (int i = 0; i < batch->point_count; i++) {
        const struct point_row *row = &batch->points[i];
        lane needed = lane_max(least, lane_mul(row->gap, lane_of(tuning->strike_rate), ARM_BITS));
        lane is_fast = lane_greater(lane_negate(needed), batch->approaches[i]);
        strikes = lane_or(strikes, lane_and(lane_is_positive(row->response), is_fast));
    }
    return lane_bits(strikes);
}

// Once touching, it takes a wider gap to part, or a resting contact would flicker.
ALWAYS_INLINE void store_points(const struct solver_tuning *tuning, const struct batch *batch, lane *load) {
    lane near = lane_select(lane_is_positive(batch->was_touching), lane_of(tuning->part_gap),
                            lane_of(tuning->touch_gap));
    lane touching = lane_of(0);
    lane strike = lane_of(0);
    for (int i = 0; i < batch->point_count; i++) {
        const struct point_row *row = &batch->points[i];
        lane is_there = lane_is_positive(row->response);
        lane pushed = lane_is_positive(row->pushed);
        load[WORD_OF(load_record, gaps) + i] = lane_and(is_there, lane_limit(row->gap, lane_of(MAX_GAP)));
        load[WORD_OF(load_record, impulses) + i] = row->impulse;
        touching = lane_or(touching, lane_or(pushed, lane_and(is_there, lane_greater(near, row->gap))));
        strike = lane_max(strike, lane_and(pushed, lane_negate(batch->approaches[i])));
    }
    load[WORD_OF(load_record, touching)] = lane_and(touching, lane_of(1));
    load[WORD_OF(load_record, strike)] = lane_and(strike, lane_greater(strike, lane_of(tuning->hit_speed)));
}

// Returns the lanes that are notable.
static uint32_t store_batch(const struct solver_job *job, const struct solver_seat *seats,
                            const struct batch *batch) {
    lane load[WORDS_IN(load_record)];
    FOR_UP_TO (i, (int)COUNT_OF(load)) {
        load[i] = lane_of(0);
    }
    store_points(job->tuning, batch, load);
    FOR_UP_TO (i, TANGENTS) {
        load[WORD_OF(load_record, slide) + i] = batch->slide.impulses[i];
        load[WORD_OF(load_record, roll) + i] = batch->rolls ? batch->roll.impulses[i] : lane_of(0);
    }
#if DIM == 3
    load[WORD_OF(load_record, twist)] = batch->twists ? batch->twist.impulse : lane_of(0);
#endif
    uint32_t offsets[LANE_COUNT];
    contact_offsets(seats, WORDS_IN(load_record), offsets);
    scatter_words(job->loads, offsets, load, COUNT_OF(load));

    lane changed = lane_abs(lane_sub(load[WORD_OF(load_record, touching)], batch->was_touching));
    return lane_bits(lane_is_positive(lane_or(changed, load[WORD_OF(load_record, strike)])));
}

#endif
