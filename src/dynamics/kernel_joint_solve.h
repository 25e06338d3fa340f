// Solves the rows of a batch of joints. Part of kernel.h.
#ifndef IDEM_DYNAMICS_KERNEL_JOINT_SOLVE_H
#define IDEM_DYNAMICS_KERNEL_JOINT_SOLVE_H

#include "dynamics/kernel_joint_build.h"

#define MAX_ROW_SPEED MAX_IMPULSE
#define MAX_BODY_SPEED \
    (MAX_ROW_SPEED / 2) // the highest cap: contacts, which come next, have room for no more

// One pass over a batch.
struct joint_pass {
    const struct solver_tuning *tuning;
    struct joint_batch *batch;
    bool pushes; // it corrects positions too
    lane speeds[JOINT_ROWS], changes[JOINT_ROWS];
};

ALWAYS_INLINE lane within_range(lane speed) {
    return lane_limit(speed, lane_of(MAX_ROW_SPEED));
}

ALWAYS_INLINE lane whole_impulse(const struct joint_row *row) {
    return lane_add(row->impulses[PART_HOLD],
                    lane_add(row->impulses[PART_SPRING], row->impulses[PART_MOTOR]));
}

ALWAYS_INLINE lane impulse_for(const struct joint_row *row, lane speed) {
    return lane_times(speed, &row->inverse, 2 * MAX_JOINT_IMPULSE);
}

// The words of the drive that a row is under, and of its range.
ALWAYS_INLINE const lane *drive_of(const struct joint_batch *batch, int row) {
    return &batch->seat[SEAT_WORD(rigging.drives) +
                        (row_turns(batch, row) ? WORDS_IN(struct drive_words) : 0)];
}

ALWAYS_INLINE const lane *range_of(const struct joint_batch *batch, int row) {
    return &batch->seat[SEAT_WORD(ranges) + (row_turns(batch, row) ? WORDS_IN(struct range_words) : 0)];
}

#define DRIVE_WORD(batch, row, member) drive_of(batch, row)[WORD_OF(struct drive_words, member)]
#define RANGE_WORD(batch, row, member) range_of(batch, row)[WORD_OF(struct range_words, member)]

// The rows that measure a joint's own travel or angle.
ALWAYS_INLINE bool has_range(const struct joint_batch *batch, int row) {
    int kind = batch->plan.kinds[row];
    return kind == ROW_FRAME || kind == ROW_LINE || kind == ROW_TWIST;
}

ALWAYS_INLINE lane off_target(const struct joint_batch *batch, int row) {
    lane value = batch->rows[row].value;
    return has_range(batch, row) ? lane_sub(value, RANGE_WORD(batch, row, target)) : value;
}

ALWAYS_INLINE lane closing_speed(const struct joint_batch *batch, int row, lane distance) {
    struct lane_factor closing = {DRIVE_WORD(batch, row, closing.mantissa),
                                  DRIVE_WORD(batch, row, closing.shift)};
    return lane_times(distance, &closing, MAX_ROW_SPEED);
}

ALWAYS_INLINE void limit_speeds(struct pair_speeds *speeds, int32_t most) {
    FOR_UP_TO (side, 2) {
        FOR_UP_TO (axis, DIM) {
            speeds->linear[side][axis] = lane_limit(speeds->linear[side][axis], lane_of(most));
        }
        FOR_UP_TO (axis, SPINS) {
            speeds->spin[side][axis] = lane_limit(speeds->spin[side][axis], lane_of(most));
        }
    }
}

ALWAYS_INLINE void gather_joint_speeds(const int32_t *base, const struct joint_batch *batch,
                                       struct pair_speeds *speeds) {
    gather_speeds(base, batch->bodies, speeds);
    limit_speeds(speeds, MAX_ROW_SPEED);
}

ALWAYS_INLINE lane row_speed(const struct joint_batch *batch, int index, const struct pair_speeds *speeds) {
    const struct joint_row *row = &batch->rows[index];
    lane_sum sum = sum_add(lane_dot(row->arms.of[0], speeds->spin[0], SPINS),
                           lane_dot(row->arms.of[1], speeds->spin[1], SPINS));
    if (batch->plan.is_pinned && index < DIM) {
        lane relative = lane_sub(speeds->linear[1][index], speeds->linear[0][index]);
        sum = sum_add(sum, lane_product(relative, lane_of(1 << ARM_BITS)));
    } else if (!row_turns(batch, index)) {
        FOR_UP_TO (axis, DIM) {
            lane relative = lane_sub(speeds->linear[1][axis], speeds->linear[0][axis]);
            sum = sum_add(sum, lane_product(relative, row->direction[axis]));
        }
    }
    return sum_narrow_limited(sum, ARM_BITS, MAX_ROW_SPEED);
}

// The rows' turns largely cancel, so they are summed before they are rounded.
static void apply_rows(const struct joint_batch *batch, const lane *impulses, struct pair_speeds *speeds) {
    lane share = batch->seat[SEAT_WORD(rigging.share)];
    lane_sum none = lane_product(lane_of(0), lane_of(0));
    lane_sum pushes[DIM];
    lane_sum turns[2][SPINS];
    FOR_UP_TO (axis, DIM) {
        pushes[axis] = turns[0][axis % SPINS] = turns[1][axis % SPINS] = none;
    }
    for (int i = 0; i < batch->plan.count; i++) {
        const struct joint_row *row = &batch->rows[i];
        lane of_a = lane_mul(impulses[i], share, UNIT_BITS);
        FOR_UP_TO (axis, SPINS) {
            turns[0][axis] = sum_add(turns[0][axis], lane_product(row->arms.of[0][axis], of_a));
            turns[1][axis] =
                sum_add(turns[1][axis], lane_product(row->arms.of[1][axis], lane_sub(impulses[i], of_a)));
        }
        if (!batch->plan.is_pinned && !row_turns(batch, i)) {
            FOR_UP_TO (axis, DIM) {
                pushes[axis] = sum_add(pushes[axis], lane_product(row->direction[axis], impulses[i]));
            }
        }
    }
    FOR_UP_TO (axis, DIM) {
        lane push = batch->plan.is_pinned ? within_range(impulses[axis])
                                          : sum_narrow_limited(pushes[axis], ARM_BITS, MAX_ROW_SPEED);
        lane of_a = lane_mul(push, share, UNIT_BITS);
        speeds->linear[0][axis] = lane_sub(speeds->linear[0][axis], of_a);
        speeds->linear[1][axis] = lane_add(speeds->linear[1][axis], lane_sub(push, of_a));
    }
    FOR_UP_TO (side, 2) {
        FOR_UP_TO (axis, SPINS) {
            lane turn = sum_narrow_limited(turns[side][axis], ARM_BITS, MAX_ROW_SPEED);
            speeds->spin[side][axis] = lane_add(speeds->spin[side][axis], turn);
        }
    }
}

// What the later rows account for, by a column of L.
ALWAYS_INLINE lane factor_column(const struct joint_batch *batch, int column, const lane *others,
                                 int32_t cap) {
    if (column + 1 == batch->plan.count) {
        return lane_of(0);
    }
    lane_sum sum = lane_product(lane_of(0), lane_of(0));
    for (int i = column + 1; i < batch->plan.count; i++) {
        sum = sum_add(sum, lane_product(batch->rows[i].gives[column], others[i]));
    }
    return sum_narrow_limited(sum, FACTOR_BITS, cap);
}

// What keeps a locked row stable: it lets go of a share of its impulse, as a stiff spring does.
ALWAYS_INLINE lane soften_lock(const struct joint_pass *pass, int index, const lane *held, lane change) {
    const struct joint_batch *batch = pass->batch;
    lane own = lane_add(factor_column(batch, index, held, MAX_JOINT_IMPULSE), held[index]);
    lane rigid = lane_add(own, change);
    return lane_sub(lane_mul(rigid, lane_of(pass->tuning->joints.firmness), UNIT_BITS), own);
}

// Leaves the changes of the independent rows, and the speeds that those leave to the driven rows.
static void solve_locks(struct joint_pass *pass) {
    const struct joint_batch *batch = pass->batch;
    int locked = batch->plan.locked;
    lane held[JOINT_ROWS];
    lane errors[JOINT_ROWS];
    lane losses[JOINT_ROWS];
    for (int i = 0; pass->pushes && i < batch->plan.count; i++) {
        held[i] = whole_impulse(&batch->rows[i]);
    }
    for (int i = 0; i < locked; i++) {
        const struct joint_row *row = &batch->rows[i];
        lane speed = pass->speeds[i];
        if (pass->pushes) {
            lane closing = closing_speed(batch, i, off_target(batch, i));
            speed = lane_add(speed, lane_mul(closing, lane_of(pass->tuning->joints.push_rate), ARM_BITS));
        }
        errors[i] = less_factors(speed, row->gives, errors, i, MAX_ROW_SPEED);
        lane change = lane_negate(impulse_for(row, errors[i]));
        pass->changes[i] = pass->pushes ? soften_lock(pass, i, held, change) : change;
        if (locked < batch->plan.count) {
            lane_sum loss = lane_product(lane_negate(pass->changes[i]), row->gives[i]);
            losses[i] = sum_narrow_limited(loss, GIVE_BITS, MAX_ROW_SPEED);
        }
    }
    for (int i = locked; i < batch->plan.count; i++) {
        pass->speeds[i] = less_factors(pass->speeds[i], batch->rows[i].gives, losses, locked, MAX_ROW_SPEED);
        pass->changes[i] = lane_of(0);
    }
}

// From the changes of the independent rows to those of the locked rows themselves.
static void settle_locks(struct joint_pass *pass) {
    struct joint_batch *batch = pass->batch;
    for (int i = batch->plan.locked; i-- > 0;) {
        lane *impulse = &batch->rows[i].impulses[PART_HOLD];
        lane others = factor_column(batch, i, pass->changes, 2 * MAX_JOINT_IMPULSE);
        lane wanted = lane_add(*impulse, lane_sub(pass->changes[i], others));
        wanted = lane_limit(wanted, lane_of(MAX_JOINT_IMPULSE));
        pass->changes[i] = lane_sub(wanted, *impulse);
        *impulse = wanted;
    }
}

static void set_part(struct joint_pass *pass, int index, enum row_part part, lane wanted) {
    struct joint_batch *batch = pass->batch;
    lane impulse = lane_limit(wanted, lane_of(MAX_JOINT_IMPULSE));
    lane change = lane_sub(impulse, batch->rows[index].impulses[part]);
    batch->rows[index].impulses[part] = impulse;
    pass->changes[index] = lane_add(pass->changes[index], change);
    for (int i = batch->plan.locked; i < batch->plan.count; i++) {
        lane give = i < index ? batch->rows[index].gives[i] : batch->rows[i].gives[index];
        lane gain = sum_narrow_limited(lane_product(give, change), GIVE_BITS, MAX_ROW_SPEED);
        pass->speeds[i] = within_range(lane_add(pass->speeds[i], gain));
    }
}

// The spring's pull is taken once a substep: again after the move, it would damp twice as much.
ALWAYS_INLINE lane spring_impulse(const struct joint_pass *pass, int index) {
    struct joint_batch *batch = pass->batch;
    struct joint_row *row = &batch->rows[index];
    if (pass->pushes) {
        struct lane_factor pull = {DRIVE_WORD(batch, index, pull.mantissa),
                                   DRIVE_WORD(batch, index, pull.shift)};
        row->pull = impulse_for(row, lane_times(off_target(batch, index), &pull, MAX_ROW_SPEED));
    }
    lane rigid = lane_sub(row->impulses[PART_SPRING], impulse_for(row, pass->speeds[index]));
    return lane_sub(lane_mul(rigid, DRIVE_WORD(batch, index, firmness), UNIT_BITS), row->pull);
}

ALWAYS_INLINE lane motor_impulse(const struct joint_pass *pass, int index) {
    const struct joint_batch *batch = pass->batch;
    lane speed = pass->speeds[index];
    if (has_range(batch, index) || batch->plan.kinds[index] == ROW_TURN + 2) {
        speed = lane_sub(speed, DRIVE_WORD(batch, index, motor_speed));
    }
    return lane_sub(batch->rows[index].impulses[PART_MOTOR], impulse_for(&batch->rows[index], speed));
}

// A limit on an angle bears a whole limb's lever with little inertia, so it is a spring of two substeps a
// period, where locks have four. Locks that stiff would make chains gain energy.
ALWAYS_INLINE struct softness softness_of_limit(const struct joint_pass *pass, int index) {
    const struct softness stiff = {.push_rate = (1 << ARM_BITS) / 100 * 44,
                                   .firmness = LANE_UNIT / 1000 * 957};
    return row_turns(pass->batch, index) ? stiff : pass->tuning->joints;
}

// The impulse, not negative, that one bound asks for: as a contact does, with `room` for its gap.
ALWAYS_INLINE lane bound_impulse(const struct joint_pass *pass, int index, lane room, lane speed, lane held) {
    struct softness softness = softness_of_limit(pass, index);
    lane closing = closing_speed(pass->batch, index, room);
    lane is_open = lane_is_positive(room);
    lane push = pass->pushes ? lane_mul(closing, lane_of(softness.push_rate), ARM_BITS) : lane_of(0);
    lane rigid = lane_sub(
        held, impulse_for(&pass->batch->rows[index], lane_add(speed, lane_select(is_open, closing, push))));
    lane soft = pass->pushes ? lane_mul(rigid, lane_of(softness.firmness), UNIT_BITS) : rigid;
    return lane_max(lane_select(is_open, rigid, soft), lane_of(0));
}

static lane limit_impulse(const struct joint_pass *pass, int index) {
    const struct joint_batch *batch = pass->batch;
    const struct joint_row *row = &batch->rows[index];
    lane speed = pass->speeds[index];
    lane held = row->impulses[PART_HOLD];
    bool has_lower = has_range(batch, index);
    lane upper = has_lower ? RANGE_WORD(batch, index, upper) : batch->seat[SEAT_WORD(rigging.swing_limit)];
    lane down =
        bound_impulse(pass, index, lane_sub(upper, row->value), lane_negate(speed), lane_negate(held));
    lane up = has_lower ? bound_impulse(pass, index, lane_sub(row->value, RANGE_WORD(batch, index, lower)),
                                        speed, held)
                        : lane_of(0);
    return lane_sub(up, down);
}

// One bound for all the rows of a drive, so that it is the same in every direction.
static void bound_together(struct joint_pass *pass, int first, enum row_part part) {
    const struct joint_batch *batch = pass->batch;
    lane bound = DRIVE_WORD(batch, first, max_impulse);
    lane direction[DIM];
    FOR_UP_TO (i, DIM) {
        direction[i] = batch->rows[first + i].impulses[part];
    }
    lane is_over = lane_greater(lane_make_unit(direction, DIM), bound);
    for (int i = 0; i < DIM; i++) {
        lane bounded = lane_mul(direction[i], bound, UNIT_BITS);
        set_part(pass, first + i, part, lane_select(is_over, bounded, batch->rows[first + i].impulses[part]));
    }
}

// A motor and the limit that it drives into would wind each other up until the limit gave way. So what
// cancels is taken from both, but for a little that shows the motor to be stalled.
static void unwind_motor(struct joint_batch *batch, int index) {
    struct joint_row *row = &batch->rows[index];
    lane *motor = &row->impulses[PART_MOTOR];
    lane *hold = &row->impulses[PART_HOLD];
    lane speed = DRIVE_WORD(batch, index, motor_speed);
    lane none = lane_of(0);
    lane kept = lane_add(impulse_for(row, lane_abs(speed)), lane_of(4));
    kept = lane_shift_right(kept, lane_of(2));
    lane up = lane_max(lane_sub(lane_min(*motor, lane_negate(*hold)), kept), none);
    lane down = lane_max(lane_sub(lane_min(lane_negate(*motor), *hold), kept), none);
    lane excess =
        lane_sub(lane_and(up, lane_greater(speed, none)), lane_and(down, lane_greater(none, speed)));
    *motor = lane_sub(*motor, excess);
    *hold = lane_add(*hold, excess);
}

// Limits go last, and so have the last word.
static void solve_drives(struct joint_pass *pass) {
    const struct joint_batch *batch = pass->batch;
    const struct joint_plan *plan = &batch->plan;
    for (int i = plan->locked; i < plan->count; i++) {
        if (plan->parts[i] >> PART_SPRING & 1) {
            set_part(pass, i, PART_SPRING, spring_impulse(pass, i));
        }
    }
    if (plan->caps_spring) {
        bound_together(pass, plan->locked, PART_SPRING);
    }
    for (int i = plan->locked; i < plan->count; i++) {
        if (plan->parts[i] >> PART_MOTOR & 1) {
            lane wanted = motor_impulse(pass, i);
            set_part(pass, i, PART_MOTOR,
                     has_range(batch, i) ? lane_limit(wanted, DRIVE_WORD(batch, i, max_impulse)) : wanted);
            if (DIM == 3 && plan->kinds[i] == ROW_TURN + 2) {
                bound_together(pass, i - 2, PART_MOTOR);
            }
        }
    }
    for (int i = plan->locked; i < plan->count; i++) {
        if (plan->parts[i] >> PART_HOLD & 1) {
            set_part(pass, i, PART_HOLD, limit_impulse(pass, i));
            if (plan->parts[i] >> PART_MOTOR & 1) {
                unwind_motor(pass->batch, i);
            }
        }
    }
}

// Speeds come in within their caps, and leave within the highest.
static void solve_joints(const struct solver_job *job, struct joint_batch *batch, bool pushes) {
    struct joint_pass pass;
    pass.tuning = job->tuning;
    pass.batch = batch;
    pass.pushes = pushes;
    struct pair_speeds speeds;
    gather_speeds(job->speeds, batch->bodies, &speeds);
    for (int i = 0; i < batch->plan.count; i++) {
        pass.speeds[i] = row_speed(batch, i, &speeds);
    }
    fetch_next_rows(job, batch);
    solve_locks(&pass);
    if (batch->plan.locked < batch->plan.count) {
        solve_drives(&pass);
    }
    settle_locks(&pass);
    apply_rows(batch, pass.changes, &speeds);
    limit_speeds(&speeds, MAX_BODY_SPEED);
    scatter_speeds(job->speeds, batch->sinks, &speeds);
}

#endif
