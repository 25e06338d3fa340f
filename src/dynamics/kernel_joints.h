// Takes a batch of joints through a step. Part of kernel.h.
#ifndef IDEM_DYNAMICS_KERNEL_JOINTS_H
#define IDEM_DYNAMICS_KERNEL_JOINTS_H

#include "dynamics/kernel_joint_solve.h"

#define IMPULSE_WORDS (DIM == 2 ? 4 : MAX_JOINT_ROWS)

ALWAYS_INLINE void run_offsets(const struct joint_run *run, uint32_t *offsets) {
    for (uint32_t i = 0; i < LANE_COUNT; i++) {
        offsets[i] = (i < run->count ? i : run->count - 1) * WORDS_IN(struct joint_seat);
    }
}

ALWAYS_INLINE int32_t *words_of_run(const struct solver_job *job, const struct joint_run *run) {
    return (int32_t *)(void *)&job->joint_seats[run->first];
}

// From a word of each on.
ALWAYS_INLINE void fetch_next_seats(const struct solver_job *job, const struct joint_run *run, size_t word) {
    for (size_t i = 0; run + 1 < job->joint_runs + job->joint_run_count && i < run[1].count; i++) {
        fetch_ahead(words_of_run(job, run + 1) + i * WORDS_IN(struct joint_seat) + word,
                    sizeof(struct joint_seat) - word * sizeof(int32_t));
    }
}

static void gather_joints(const struct solver_job *job, const struct joint_run *run,
                          struct joint_batch *batch) {
    uint32_t offsets[LANE_COUNT];
    run_offsets(run, offsets);
    const struct joint_seat *seats = &job->joint_seats[run->first];
    for (uint32_t i = 0; i < LANE_COUNT; i++) {
        FOR_UP_TO (side, 2) {
            batch->bodies[side][i] =
                seats[i < run->count ? i : run->count - 1].bodies[side] * BODY_WORDS(DIM);
        }
    }
    batch->plan = idm_plan_joint(DIM, seats->rigging.pattern);
    batch->is_ball = seats->rigging.pattern >> PATTERN_KIND == IDEM_JOINT_BALL;
    gather_words(words_of_run(job, run), offsets, batch->seat, COUNT_OF(batch->seat));
    for (ptrdiff_t part = 0; part < PART_COUNT; part++) {
        lane impulses[IMPULSE_WORDS];
        gather_words(words_of_run(job, run) + SEAT_WORD(load) + part * MAX_JOINT_ROWS, offsets, impulses,
                     IMPULSE_WORDS);
        for (int i = 0; i < batch->plan.count; i++) {
            batch->rows[i].impulses[part] = batch->plan.parts[i] >> part & 1 ? impulses[i] : lane_of(0);
        }
    }
}

ALWAYS_INLINE void list_impulses(const struct joint_batch *batch, lane *impulses) {
    for (int i = 0; i < batch->plan.count; i++) {
        impulses[i] = whole_impulse(&batch->rows[i]);
    }
}

// With its warm start.
static void prepare_joints(const struct solver_job *job, const struct joint_run *run,
                           struct joint_batch *batch) {
    gather_joints(job, run, batch);
    find_sinks(job, job->batch_count + (size_t)(run - job->joint_runs), batch->seat[SEAT_WORD(rigging.share)],
               batch->bodies, batch->sinks);
    batch->angle = batch->seat[SEAT_WORD(angle)];
    batch->turned = lane_of(0);
    FOR_UP_TO (axis, DIM) {
        batch->force[axis] = batch->torque[axis % SPINS] = lane_of(0);
    }
    fetch_next_seats(job, run, 0);
    build_joint_rows(job, batch, STEP_BEGINS);
    fetch_next_rows(job, batch);
    lane impulses[JOINT_ROWS];
    list_impulses(batch, impulses);
    struct pair_speeds speeds;
    gather_joint_speeds(job->speeds, batch, &speeds);
    apply_rows(batch, impulses, &speeds);
    scatter_speeds(job->speeds, batch->sinks, &speeds);
}

// The next substep warm starts with all that this one did, by the old rows. What the new rows make of the
// same impulses differs, and that is put on its account.
static void rebuild_joints(const struct solver_job *job, struct joint_batch *batch, bool is_last) {
    if (is_last) {
        build_joint_rows(job, batch, STEP_ENDS);
        return;
    }
    lane impulses[JOINT_ROWS];
    list_impulses(batch, impulses);
    struct pair_speeds unsolved;
    gather_joint_speeds(job->unsolved, batch, &unsolved);
    apply_rows(batch, impulses, &unsolved);
    build_joint_rows(job, batch, STEP_GOES_ON);
    for (int i = 0; i < batch->plan.count; i++) {
        impulses[i] = lane_negate(impulses[i]);
    }
    apply_rows(batch, impulses, &unsolved);
    limit_speeds(&unsolved, 2 * MAX_ROW_SPEED);
    scatter_speeds(job->unsolved, batch->sinks, &unsolved);
}

static void sum_reactions(const struct solver_job *job, struct joint_batch *batch) {
    lane share = lane_of(LANE_UNIT >> job->tuning->gap_shift);
    for (int i = 0; i < batch->plan.count; i++) {
        const struct joint_row *row = &batch->rows[i];
        lane impulse = lane_mul(whole_impulse(row), share, UNIT_BITS);
        if (batch->plan.is_pinned && i < DIM) {
            batch->force[i] = within_range(lane_add(batch->force[i], impulse));
            continue;
        }
        lane *sums = row_turns(batch, i) ? batch->torque : batch->force;
        for (int axis = 0; axis < (DIM == 2 && row_turns(batch, i) ? 1 : DIM); axis++) {
            sums[axis] =
                within_range(lane_add(sums[axis], lane_mul(impulse, row->direction[axis], ARM_BITS)));
        }
    }
}

static void relax_joints(const struct solver_job *job, struct joint_batch *batch, bool is_last) {
    rebuild_joints(job, batch, is_last);
    solve_joints(job, batch, false);
    sum_reactions(job, batch);
}

static void store_joints(const struct solver_job *job, const struct joint_run *run,
                         const struct joint_batch *batch) {
    uint32_t offsets[LANE_COUNT];
    run_offsets(run, offsets);
    int32_t *load = words_of_run(job, run) + SEAT_WORD(load);
    fetch_next_seats(job, run, SEAT_WORD(load));
    lane words[MAX_JOINT_ROWS];
    for (ptrdiff_t part = 0; part < PART_COUNT; part++) {
        for (int i = 0; i < IMPULSE_WORDS; i++) {
            words[i] = i < JOINT_ROWS && i < batch->plan.count ? batch->rows[i].impulses[part] : lane_of(0);
        }
        scatter_words(load + part * MAX_JOINT_ROWS, offsets, words, IMPULSE_WORDS);
    }
    FOR_UP_TO (axis, 3) {
        words[axis] = axis < DIM ? batch->force[axis % DIM] : lane_of(0);
        words[3 + axis] = DIM == 3 || axis == 2 ? batch->torque[axis % SPINS] : lane_of(0);
    }
    words[6] = words[7] = lane_of(0); // the load's angle, which is too wide for the lanes
    scatter_words(load + WORD_OF(struct joint_load, force), offsets, words, 8);
    words[3] = batch->turned;
    scatter_words(words_of_run(job, run) + SEAT_WORD(offset), offsets, words, 4);
}

#endif
