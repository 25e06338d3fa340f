// Builds a batch of joints' rows for where their bodies are. Part of kernel.h.
//
// Rows are mass-free, as contacts' are. The locked ones are made independent of each other (K = L D Lᵀ), and
// the driven ones of those, so one pass solves the whole joint, and a motor, a spring or a limit meets the
// inertia that is really left to it.
#ifndef IDEM_DYNAMICS_KERNEL_JOINT_BUILD_H
#define IDEM_DYNAMICS_KERNEL_JOINT_BUILD_H

#include "dynamics/kernel_attitudes.h"
#include "dynamics/kernel_prepare.h"

#define JOINT_ROWS (DIM == 2 ? 3 : MAX_JOINT_ROWS)
#define FACTOR_BITS 21 // L is Q10.21
#define MAX_JOINT_ARM (36 << ARM_BITS)
#define LEAST_GIVE (1 << (GIVE_BITS - 10)) // a row that gives less is answered too softly, which is safe
#define DEAD_GIVE (1 << (GIVE_BITS - 14))  // and below this, not at all

#define SEAT_WORD(member) WORD_OF(struct joint_seat, member)
#define END_WORD(side, member) \
    (SEAT_WORD(rigging.ends) + (side) * (int)WORDS_IN(struct end_words) + WORD_OF(struct end_words, member))

struct joint_row {
    lane direction[DIM]; // or the axis; Q7.24
    struct arms arms;
    lane value; // a travel or an angle
    lane impulses[PART_COUNT];
    lane pull;                  // the spring's, as of the substep's start
    struct lane_factor inverse; // of its own give
    lane gives[JOINT_ROWS];     // with the rows up to itself; for the locked ones before it, L
};

struct joint_batch {
    uint32_t bodies[2][LANE_COUNT], sinks[2][LANE_COUNT];
    struct joint_plan plan;
    bool is_ball;
    bool is_calm; // no row reads its angles, and they have stayed near the step's first
    lane seat[SEAT_WORD(load)];
    lane angle, turned;                // within ±π, and since the step began
    lane first_heading[2], heading[2]; // see follow_angle
    lane force[DIM], torque[SPINS];
    struct joint_row rows[JOINT_ROWS];
};

ALWAYS_INLINE bool row_turns(const struct joint_batch *batch, int row) {
    return batch->plan.kinds[row] >= ROW_TURN;
}

ALWAYS_INLINE bool has_next_batch(const struct solver_job *job, const struct joint_batch *batch) {
    return batch + 1 < (const struct joint_batch *)job->joint_batches + job->joint_run_count;
}

// What solving reads of the next batch, if that is like this one.
ALWAYS_INLINE void fetch_next_rows(const struct solver_job *job, const struct joint_batch *batch) {
    if (has_next_batch(job, batch)) {
        const struct joint_batch *next = batch + 1;
        fetch_ahead(next, offsetof(struct joint_batch, seat));
        fetch_ahead(&next->seat[SEAT_WORD(rigging.share)], sizeof(lane));
        fetch_ahead(&next->seat[SEAT_WORD(rigging.drives)], 2 * sizeof(lane));
        if (batch->plan.reads_angle || !batch->plan.is_pinned) {
            fetch_ahead(&next->seat[SEAT_WORD(rigging.drives)],
                        2 * WORDS_IN(struct drive_words) * sizeof(lane));
            fetch_ahead(&next->seat[SEAT_WORD(ranges)], 2 * WORDS_IN(struct range_words) * sizeof(lane));
        }
        fetch_ahead(next->rows, batch->plan.count * sizeof *batch->rows);
    }
}

// And what building its rows reads besides.
ALWAYS_INLINE void fetch_next_ends(const struct solver_job *job, const struct joint_batch *batch) {
    if (has_next_batch(job, batch)) {
        const struct joint_batch *next = batch + 1;
        fetch_ahead(&next->seat[SEAT_WORD(span_shift)], 4 * sizeof(lane));
        FOR_UP_TO (side, 2) {
            fetch_ahead(&next->seat[END_WORD(side, anchor)], WORD_OF(struct end_words, sway) * sizeof(lane));
        }
        fetch_ahead(&next->angle, offsetof(struct joint_batch, rows) - offsetof(struct joint_batch, angle));
    }
}

// How the two ends of the joints lie.
struct joint_pose {
    lane frames[2][FRAME_WORDS(DIM)];
    lane levers[2][DIM]; // from each centre to its anchor, over its reach; Q7.24
    lane apart[DIM];     // from a's anchor to b's, over the span
    struct axes axes;    // of a's frame
    struct rotor turn;   // of b's frame in a's
#if DIM == 3
    struct rotor off_target; // what the rows of ROW_TURN measure, and about which axes
    struct axes turn_axes;
#endif
};

ALWAYS_INLINE void gather_by_body(const int32_t *base, const uint32_t *bodies, uint32_t stride, lane *words,
                                  int count) {
    uint32_t offsets[LANE_COUNT];
    for (int i = 0; i < LANE_COUNT; i++) {
        offsets[i] = bodies[i] / BODY_WORDS(DIM) * stride;
    }
    gather_words(base, offsets, words, count);
}

// Returns the rotation of the end's frame, and leaves in `at` how far its anchor is from its centre's start.
static struct rotor place_end(const struct solver_job *job, const struct joint_batch *batch, int side,
                              struct joint_pose *pose, lane at[DIM]) {
    const lane *seat = batch->seat;
    lane words[4];
    gather_by_body(job->frames, batch->bodies[side], FRAME_WORDS(DIM), pose->frames[side], FRAME_WORDS(DIM));
    gather_by_body(job->attitudes, batch->bodies[side], ATTITUDE_WORDS(DIM), words, 4);
    struct rotor body = rotor_from(words);
    struct axes axes;
    lane anchor[DIM];
    axes_of_rotor(&body, &axes);
    out_of_axes(&axes, &seat[END_WORD(side, anchor)], anchor);
    gather_words(job->moves, batch->bodies[side], words, 4);
    lane span_shift = seat[SEAT_WORD(span_shift)];
    struct lane_factor gap = {lane_of(job->tuning->gap_length.mantissa),
                              lane_sub(lane_of(job->tuning->gap_length.shift), span_shift)};
    lane shrink = lane_min(lane_sub(span_shift, seat[END_WORD(side, reach_shift)]), lane_of(31));
    FOR_UP_TO (axis, DIM) {
        pose->levers[side][axis] = lane_shift_right(anchor[axis], lane_of(UNIT_BITS - ARM_BITS));
        at[axis] = lane_add(lane_times(words[axis], &gap, 1 << 28), lane_shift_right(anchor[axis], shrink));
    }
    struct rotor local = rotor_from(&seat[END_WORD(side, rotor)]);
    return rotor_mul(&body, &local);
}

#if DIM == 3
// A ball's rows lie along b's axes, about which a limb's inertia stays the same however it is posed.
static void find_turn_rows(const struct joint_batch *batch, const struct rotor *b, struct joint_pose *pose) {
    pose->off_target = pose->turn;
    pose->turn_axes = pose->axes;
    if (batch->is_ball) {
        struct rotor target = rotor_from(&batch->seat[SEAT_WORD(rigging.target_rotor)]);
        struct rotor back = rotor_inverse(&target);
        pose->off_target = rotor_mul(&back, &pose->turn);
        axes_of_rotor(b, &pose->turn_axes);
    }
}
#endif

static void find_pose(const struct solver_job *job, struct joint_batch *batch, struct joint_pose *pose) {
    lane at[2][DIM];
    struct rotor a = place_end(job, batch, 0, pose, at[0]);
    struct rotor b = place_end(job, batch, 1, pose, at[1]);
    FOR_UP_TO (axis, DIM) {
        lane apart = lane_add(batch->seat[SEAT_WORD(offset) + axis], lane_sub(at[1][axis], at[0][axis]));
        pose->apart[axis] = lane_limit(apart, lane_of((1 << 29) - 1));
    }
    axes_of_rotor(&a, &pose->axes);
    struct rotor back = rotor_inverse(&a);
    pose->turn = rotor_mul(&back, &b);
#if DIM == 3
    find_turn_rows(batch, &b, pose);
#endif
}

static void measure_angle(struct joint_batch *batch) {
    lane angle = lane_atan2(batch->heading[1], batch->heading[0]);
#if DIM == 3
    angle = lane_wrap_angle(lane_add(angle, angle));
#endif
    lane turned = lane_add(batch->turned, lane_wrap_angle(lane_sub(angle, batch->angle)));
    batch->turned = lane_limit(turned, lane_of(MAX_LANE_ANGLE));
    batch->angle = angle;
}

// Whether two headings are within 27 degrees in every lane.
ALWAYS_INLINE bool are_near(const lane a[2], const lane b[2]) {
    lane across = lane_add(lane_abs(lane_perp_dot(a[0], a[1], b[0], b[1])), lane_of(LANE_UNIT / 64));
    return lane_bits(lane_greater(across, lane_shift_right(unit_dot(a, b, 2), lane_of(1)))) == 0;
}

enum moment { STEP_BEGINS, STEP_GOES_ON, STEP_ENDS };

// A heading has the joint's angle, or in 3D half of it. Small turns add up to exactly the turn from the first
// to the last, so it changes no result to leave out those between.
static void follow_angle(struct joint_batch *batch, const struct joint_pose *pose, enum moment moment) {
    const lane heading[2] = {pose->turn.of[DIM == 2 ? 0 : 3], pose->turn.of[DIM == 2 ? 1 : 2]};
    if (moment == STEP_BEGINS) {
        batch->is_calm = !batch->plan.reads_angle;
        memcpy(batch->first_heading, heading, sizeof heading);
    } else if (batch->is_calm && !are_near(batch->first_heading, heading)) {
        batch->is_calm = false;
        measure_angle(batch);
    }
    memcpy(batch->heading, heading, sizeof heading);
    if (moment != STEP_GOES_ON || !batch->is_calm) {
        measure_angle(batch);
    }
}

// From a moment about the world's axes, over the body's reach, as Q7.24.
ALWAYS_INLINE void set_joint_arms(const struct joint_pose *pose, int side, const lane moment[SPINS],
                                  struct arms *arms) {
    FOR_UP_TO (axis, SPINS) {
        const lane *frame = &pose->frames[side][(ptrdiff_t)4 * axis];
        lane along = DIM == 2 ? moment[0] : unit_dot(frame, moment, SPINS);
        lane arm =
            sum_narrow_limited(lane_product(along, frame[DIM == 2 ? 0 : 3]), SCALE_BITS, MAX_JOINT_ARM);
        arms->of[side][axis] = side == 0 ? lane_negate(arm) : arm;
    }
}

ALWAYS_INLINE void keep_direction(struct joint_row *row, const lane *direction) {
    FOR_UP_TO (axis, DIM) {
        row->direction[axis] =
            lane_shift_right(lane_add(direction[axis], lane_of(32)), lane_of(UNIT_BITS - ARM_BITS));
    }
}

// A direction that turns with a is held at b's anchor.
ALWAYS_INLINE void reach_to_b(const struct joint_batch *batch, const struct joint_pose *pose,
                              lane lever[DIM]) {
    lane shift = lane_sub(batch->seat[SEAT_WORD(span_shift)],
                          lane_add(batch->seat[END_WORD(0, reach_shift)], lane_of(UNIT_BITS - ARM_BITS)));
    FOR_UP_TO (axis, DIM) {
        lever[axis] = lane_add(lever[axis], lane_scale(pose->apart[axis], shift, 1 << 29));
    }
}

// Along an axis of the world, a row's moments are just parts of the levers.
ALWAYS_INLINE void build_world_row(const struct joint_pose *pose, int which, struct joint_row *row) {
    row->value = pose->apart[which];
    FOR_UP_TO (axis, DIM) {
        row->direction[axis] = lane_of(axis == which ? 1 << ARM_BITS : 0);
    }
    FOR_UP_TO (side, 2) {
        lane moment[SPINS];
        FOR_UP_TO (axis, SPINS) {
            int i = DIM == 2 ? 0 : (axis + 1) % 3;
            int j = DIM == 2 ? 1 : (axis + 2) % 3;
            moment[axis] = which == j   ? pose->levers[side][i]
                           : which == i ? lane_negate(pose->levers[side][j])
                                        : lane_of(0);
        }
        set_joint_arms(pose, side, moment, &row->arms);
    }
}

static void build_linear_row(const struct joint_batch *batch, const struct joint_pose *pose, int kind,
                             struct joint_row *row) {
    lane direction[DIM];
    lane levers[2][DIM];
    memcpy(levers, pose->levers, sizeof levers);
    if (kind == ROW_LINE) {
        memcpy(direction, pose->apart, sizeof direction);
        row->value = lane_make_unit(direction, DIM);
    } else {
        memcpy(direction, pose->axes.of[kind - ROW_FRAME], sizeof direction);
        row->value = unit_dot(direction, pose->apart, DIM);
        reach_to_b(batch, pose, levers[0]);
    }
    keep_direction(row, direction);
    FOR_UP_TO (side, 2) {
        lane moment[SPINS];
        cross(levers[side], direction, moment);
        set_joint_arms(pose, side, moment, &row->arms);
    }
}

#if DIM == 2
static void build_angular_row(const struct joint_batch *batch, const struct joint_pose *pose, int kind,
                              struct joint_row *row) {
    row->value = kind == ROW_TWIST ? batch->turned : batch->angle;
    row->direction[0] = lane_of(1 << ARM_BITS);
    FOR_UP_TO (side, 2) {
        set_joint_arms(pose, side, &batch->seat[END_WORD(side, lever)], &row->arms);
    }
}
#else
// A quarter of b's z axis, in a's frame.
ALWAYS_INLINE void quarter_z(const struct rotor *turn, lane z[3]) {
    const lane *q = turn->of;
    z[0] = sum_narrow(sum_add(lane_product(q[0], q[2]), lane_product(q[1], q[3])), UNIT_BITS + 1);
    z[1] = sum_narrow(sum_sub(lane_product(q[1], q[2]), lane_product(q[0], q[3])), UNIT_BITS + 1);
    z[2] = lane_sub(lane_of(LANE_UNIT / 4), sum_narrow(lane_dot(q, q, 2), UNIT_BITS + 1));
}

// Twice the sine of half the angle, which is near enough.
ALWAYS_INLINE lane turn_from_target(const struct joint_pose *pose, int axis) {
    lane part = lane_mul(pose->off_target.of[axis], lane_of(2 << ARM_BITS), UNIT_BITS);
    return lane_select(lane_greater(lane_of(0), pose->off_target.of[3]), lane_negate(part), part);
}

// At right angles to the axle of the body that spins faster. Otherwise that would be made to wobble about the
// other's, and from half a radian a substep the wobble would grow.
ALWAYS_INLINE void tilt_axis(const struct joint_batch *batch, const struct joint_pose *pose, int which,
                             const lane z[3], lane axis[3]) {
    lane lean = lane_and(batch->seat[SEAT_WORD(is_b_faster)], z[which]);
    FOR_UP_TO (i, 3) {
        axis[i] = lane_sub(pose->axes.of[which][i], lane_mul(pose->axes.of[2][i], lean, UNIT_BITS - 2));
    }
}

// Returns the row's angle.
ALWAYS_INLINE lane find_axis(const struct joint_batch *batch, const struct joint_pose *pose, int kind,
                             lane axis[3]) {
    if (kind < ROW_TILT) {
        memcpy(axis, pose->turn_axes.of[kind - ROW_TURN], 3 * sizeof *axis);
        return turn_from_target(pose, kind - ROW_TURN);
    }
    if (kind == ROW_TWIST && !batch->is_ball) {
        memcpy(axis, pose->axes.of[2], 3 * sizeof *axis);
        return batch->turned;
    }
    lane z[3];
    quarter_z(&pose->turn, z);
    lane tilt[3] = {lane_negate(z[1]), z[0], lane_of(0)};
    if (kind < ROW_TWIST) {
        tilt_axis(batch, pose, kind - ROW_TILT, z, axis);
        return lane_mul(tilt[kind - ROW_TILT], lane_of(4 << ARM_BITS), UNIT_BITS);
    }
    if (kind == ROW_TWIST) { // it changes about the line halfway between the two z axes
        z[2] = lane_min(lane_add(z[2], lane_of(LANE_UNIT / 4)), lane_of((1 << 29) - 1));
        lane_make_unit(z, 3);
        out_of_axes(&pose->axes, z, axis);
        return batch->turned;
    }
    lane sine = lane_make_unit(tilt, 2);
    out_of_axes(&pose->axes, tilt, axis);
    return lane_atan2(sine, z[2]);
}

static void build_angular_row(const struct joint_batch *batch, const struct joint_pose *pose, int kind,
                              struct joint_row *row) {
    lane axis[3];
    row->value = find_axis(batch, pose, kind, axis);
    keep_direction(row, axis);
    FOR_UP_TO (side, 2) {
        lane moment[3];
        FOR_UP_TO (i, 3) {
            moment[i] = lane_mul(batch->seat[END_WORD(side, lever)], axis[i], UNIT_BITS);
        }
        set_joint_arms(pose, side, moment, &row->arms);
    }
}
#endif

// The speed that an impulse of 1 on one row gives another, which is not after it.
ALWAYS_INLINE lane joint_give(const struct joint_batch *batch, int row, int other) {
    lane give =
        give_between(batch->seat[SEAT_WORD(rigging.share)], &batch->rows[row].arms, &batch->rows[other].arms);
    // A joint's linear rows are at right angles.
    return row == other && !row_turns(batch, row) ? lane_add(give, lane_of(1 << GIVE_BITS)) : give;
}

static void invert_give(struct joint_row *row, int index) {
    lane is_alive = lane_greater(row->gives[index], lane_of(DEAD_GIVE));
    row->gives[index] = lane_min(lane_max(row->gives[index], lane_of(LEAST_GIVE)), lane_of((1 << 30) - 1));
    row->inverse = lane_inverse(row->gives[index], GIVE_BITS);
    row->inverse.mantissa = lane_and(is_alive, row->inverse.mantissa);
}

// Takes from a value what `count` other rows account for, by a row of L.
ALWAYS_INLINE lane less_factors(lane value, const lane *factors, const lane *others, int count, int32_t cap) {
    if (count == 0) {
        return lane_limit(value, lane_of(cap));
    }
    lane_sum sum = lane_product(value, lane_of(1 << FACTOR_BITS));
    for (int i = 0; i < count; i++) {
        sum = sum_sub(sum, lane_product(factors[i], others[i]));
    }
    return sum_narrow_limited(sum, FACTOR_BITS, cap);
}

static void separate_rows(struct joint_batch *batch) {
    int locked = batch->plan.locked;
    for (int i = 0; i < batch->plan.count; i++) {
        struct joint_row *row = &batch->rows[i];
        lane left[JOINT_ROWS]; // L times D
        for (int j = 0; j <= i; j++) {
            const struct joint_row *other = &batch->rows[j];
            row->gives[j] = left[j] =
                less_factors(joint_give(batch, i, j), other->gives, left, j < locked ? j : locked, 1 << 30);
            if (j < i && j < locked) {
                struct lane_factor finer = {other->inverse.mantissa,
                                            lane_add(other->inverse.shift, lane_of(FACTOR_BITS - GIVE_BITS))};
                row->gives[j] = lane_times(left[j], &finer, 1 << 30);
            }
        }
        invert_give(row, i);
    }
}

static void build_joint_rows(const struct solver_job *job, struct joint_batch *batch, enum moment moment) {
    struct joint_pose pose;
    find_pose(job, batch, &pose);
    fetch_next_ends(job, batch);
    follow_angle(batch, &pose, moment);
    for (int i = 0; i < batch->plan.count; i++) {
        if (row_turns(batch, i)) {
            build_angular_row(batch, &pose, batch->plan.kinds[i], &batch->rows[i]);
        } else if (batch->plan.kinds[i] < ROW_FRAME) {
            build_world_row(&pose, batch->plan.kinds[i], &batch->rows[i]);
        } else {
            build_linear_row(batch, &pose, batch->plan.kinds[i], &batch->rows[i]);
        }
    }
    separate_rows(batch);
}

#endif
