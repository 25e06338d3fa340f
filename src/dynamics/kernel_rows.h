// Solves the rows of one batch. Part of kernel.h.
#ifndef IDEM_DYNAMICS_KERNEL_ROWS_H
#define IDEM_DYNAMICS_KERNEL_ROWS_H

#include "dynamics/kernel_batch.h"

// The most speed that one round takes out of a row that only turns: times its response, this still fits.
#define MAX_TURN_CORRECTION (4 << SPEED_BITS)

static void warm_start(const struct solver_job *job, const struct batch *batch) {
    struct pair_speeds speeds;
    gather_speeds(job->speeds, batch->bodies, &speeds);
    lane pushing = lane_of(0);
    for (int i = 0; i < batch->point_count; i++) {
        turn_bodies(&speeds, batch->share, &batch->points[i].arms, batch->points[i].impulse);
        pushing = lane_add(pushing, batch->points[i].impulse);
    }
    FOR_UP_TO (i, TANGENTS) {
        turn_bodies(&speeds, batch->share, &batch->slide.arms[i], batch->slide.impulses[i]);
        if (batch->rolls) {
            turn_bodies(&speeds, batch->share, &batch->roll.arms[i], batch->roll.impulses[i]);
        }
    }
#if DIM == 3
    if (batch->twists) {
        turn_bodies(&speeds, batch->share, &batch->twist.arms, batch->twist.impulse);
    }
#endif
    push_bodies(&speeds, batch, pushing, batch->slide.impulses);
    scatter_speeds(job->speeds, batch->sinks, &speeds);
}

// The speed of approach that just closes a gap in one substep; 0 for an overlap.
ALWAYS_INLINE lane closing_allowed(const struct solver_tuning *tuning, lane gap) {
    lane open = lane_min(lane_max(gap, lane_of(0)), lane_of(MAX_GAP >> tuning->gap_shift));
    return lane_shift_left(open, lane_of(tuning->gap_shift));
}

// The impulse at which a point's speed, with its bias, would be zero.
ALWAYS_INLINE lane impulse_to_stop(const struct point_row *row, const struct pair_speeds *speeds,
                                   lane biased) {
    lane speed = lane_add(biased, speed_by_spin(speeds, &row->arms));
    return lane_sub(row->impulse, lane_mul(speed, row->response, UNIT_BITS));
}

// Returns the change, whose linear part is left to the caller.
ALWAYS_INLINE lane set_impulse(const struct batch *batch, struct point_row *row, struct pair_speeds *speeds,
                               lane wanted) {
    lane impulse = lane_min(lane_max(wanted, lane_of(0)), batch->max_impulse);
    lane change = lane_sub(impulse, row->impulse);
    row->impulse = impulse;
    row->pushed = lane_or(row->pushed, impulse);
    turn_bodies(speeds, batch->share, &row->arms, change);
    return change;
}

// Points are taken one way and then the other, or a stack would lean towards the first.
ALWAYS_INLINE struct point_row *point_in_turn(struct batch *batch, int i, bool backwards) {
    return &batch->points[backwards ? batch->point_count - 1 - i : i];
}

// Stops approach, and pushes overlaps apart like a damped spring.
static void push_apart(const struct solver_job *job, struct batch *batch, bool backwards) {
    const struct solver_tuning *tuning = job->tuning;
    lane is_stiff = lane_greater(batch->backing, lane_of(BETWEEN_BODIES));
    lane push_rate = lane_select(is_stiff, lane_of(tuning->stiff.push_rate), lane_of(tuning->soft.push_rate));
    lane firmness = lane_select(is_stiff, lane_of(tuning->stiff.firmness), lane_of(tuning->soft.firmness));
    struct pair_speeds speeds;
    gather_speeds(job->speeds, batch->bodies, &speeds);
    lane parting = speed_along(&speeds, batch->normal);
    lane pushing = lane_of(0);
    for (int i = 0; i < batch->point_count; i++) {
        struct point_row *row = point_in_turn(batch, i, backwards);
        lane is_open = lane_is_positive(row->gap);
        lane push = lane_mul(lane_limit(row->gap, lane_of(MAX_GAP / 2)), push_rate, ARM_BITS);
        lane bias = lane_select(is_open, closing_allowed(tuning, row->gap),
                                lane_max(push, lane_of(-tuning->max_push)));
        lane rigid = impulse_to_stop(row, &speeds, lane_add(lane_add(parting, bias), pushing));
        lane wanted = lane_select(is_open, rigid, lane_mul(rigid, firmness, UNIT_BITS));
        pushing = lane_add(pushing, set_impulse(batch, row, &speeds, wanted));
    }
    push_bodies(&speeds, batch, pushing, NULL);
    scatter_speeds(job->speeds, batch->sinks, &speeds);
}

// Gaps follow the bodies along the rows' own arms. Anchors that turned with a ball would sink and slow it.
ALWAYS_INLINE void update_gaps(const struct solver_job *job, struct batch *batch) {
    struct pair_speeds moves;
    gather_speeds(job->moves, batch->bodies, &moves);
    lane parted = speed_along(&moves, batch->normal);
    for (int i = 0; i < batch->point_count; i++) {
        struct point_row *row = &batch->points[i];
        row->gap = lane_add(lane_add(row->first_gap, parted), speed_by_spin(&moves, &row->arms));
    }
}

// Sets the rows' impulses to those wanted, or as near as the load allows, and leaves the changes in `wanted`.
ALWAYS_INLINE void set_drag(const struct batch *batch, struct drag_rows *rows, struct pair_speeds *speeds,
                            lane load, lane wanted[TANGENTS]) {
    lane bound = lane_mul_capped(rows->coefficient, load, ARM_BITS, batch->max_impulse);
#if DIM == 2
    wanted[0] = lane_limit(wanted[0], bound);
#else
    wanted[0] = lane_limit(wanted[0], lane_of(2 * MAX_IMPULSE));
    wanted[1] = lane_limit(wanted[1], lane_of(2 * MAX_IMPULSE));
    lane_limit_to_circle(wanted, bound);
#endif
    FOR_UP_TO (i, TANGENTS) {
        lane change = lane_sub(wanted[i], rows->impulses[i]);
        rows->impulses[i] = wanted[i];
        wanted[i] = change;
        turn_bodies(speeds, batch->share, &rows->arms[i], change);
    }
}

ALWAYS_INLINE lane impulse_to_still(const struct pair_speeds *speeds, const struct arms *arms, lane response,
                                    lane impulse) {
    lane speed = lane_limit(speed_by_spin(speeds, arms), lane_of(MAX_TURN_CORRECTION));
    return lane_sub(impulse, lane_mul(speed, response, TURN_RESPONSE_BITS));
}

ALWAYS_INLINE void resist_turning(struct batch *batch, struct pair_speeds *speeds, lane load) {
    if (batch->rolls) {
        struct drag_rows *roll = &batch->roll;
        lane wanted[TANGENTS];
        FOR_UP_TO (i, TANGENTS) {
            wanted[i] = impulse_to_still(speeds, &roll->arms[i], roll->response, roll->impulses[i]);
        }
        set_drag(batch, roll, speeds, load, wanted);
    }
#if DIM == 3
    if (batch->twists) {
        struct twist_row *twist = &batch->twist;
        lane bound = lane_mul_capped(twist->coefficient, load, ARM_BITS, batch->max_impulse);
        lane impulse =
            lane_limit(impulse_to_still(speeds, &twist->arms, twist->response, twist->impulse), bound);
        turn_bodies(speeds, batch->share, &twist->arms, lane_sub(impulse, twist->impulse));
        twist->impulse = impulse;
    }
#endif
}

ALWAYS_INLINE void resist_sliding(struct batch *batch, struct pair_speeds *speeds, lane load,
                                  lane changes[TANGENTS]) {
    struct drag_rows *slide = &batch->slide;
    FOR_UP_TO (i, TANGENTS) {
        lane speed = lane_add(speed_along(speeds, batch->tangents[i]), batch->surface_speeds[i]);
        speed = lane_add(speed, speed_by_spin(speeds, &slide->arms[i]));
        changes[i] = lane_sub(slide->impulses[i], lane_mul(speed, slide->response, UNIT_BITS));
    }
    set_drag(batch, slide, speeds, load, changes);
}

// Stops approach, as far as the gaps call for it, and applies friction.
ALWAYS_INLINE void stop_and_rub(const struct solver_job *job, struct batch *batch, bool backwards) {
    struct pair_speeds speeds;
    gather_speeds(job->speeds, batch->bodies, &speeds);
    lane parting = speed_along(&speeds, batch->normal);
    lane pushing = lane_of(0);
    lane load = lane_of(0);
    for (int i = 0; i < batch->point_count; i++) {
        struct point_row *row = point_in_turn(batch, i, backwards);
        lane biased = lane_add(lane_add(parting, closing_allowed(job->tuning, row->gap)), pushing);
        pushing = lane_add(pushing, set_impulse(batch, row, &speeds, impulse_to_stop(row, &speeds, biased)));
        load = lane_add(load, row->impulse);
    }
    lane sliding[TANGENTS];
    resist_turning(batch, &speeds, load);
    resist_sliding(batch, &speeds, load, sliding);
    push_bodies(&speeds, batch, pushing, sliding);
    scatter_speeds(job->speeds, batch->sinks, &speeds);
}

// Takes back the speed that pushing apart gave, now that the bodies have moved.
static void relax(const struct solver_job *job, struct batch *batch, bool backwards) {
    update_gaps(job, batch);
    stop_and_rub(job, batch, backwards);
}

#endif
