// The solver: substeps of soft constraints with warm starts, after Erin Catto's "Soft Step".
//
// A file defines DIM and the name KERNELS, includes a set of lanes, and then this.
#include "dynamics/kernel_joints.h"
#include "dynamics/kernel_prepare.h"
#include "dynamics/kernel_rows.h"

// Locks are caps of zero, so this is their constraint too.
ALWAYS_INLINE lane capped_speeds(const struct solver_job *job, size_t word) {
    return lane_limit(lane_load(job->speeds + word), lane_load(job->caps + word));
}

// Adds forces, and warm starts. Contacts' rows stay the same through a step, so the sum of a body's impulses
// is just what the last substep did to its speed, and only the first has to go through the contacts.
static void begin_substep(const struct solver_job *job) {
    for (size_t word = 0; word < job->body_words; word += LANE_COUNT) {
        lane speeds = capped_speeds(job, word);
        lane impulses = lane_sub(speeds, lane_load(job->unsolved + word));
        lane unsolved = lane_add(speeds, lane_load(job->pulls + word));
        lane_store(job->unsolved + word, unsolved);
        lane_store(job->speeds + word, lane_limit(lane_add(unsolved, impulses), lane_load(job->caps + word)));
    }
}

static void cap_speeds(const struct solver_job *job) {
    for (size_t word = 0; word < job->body_words; word += LANE_COUNT) {
        lane_store(job->speeds + word, capped_speeds(job, word));
    }
}

static void move_bodies(const struct solver_job *job) {
    lane shift = lane_of(job->tuning->gap_shift);
    lane half = lane_of(1 << (job->tuning->gap_shift - 1));
    for (size_t word = 0; word < job->body_words; word += LANE_COUNT) {
        lane speeds = capped_speeds(job, word);
        lane alike_for_both_signs = lane_add(half, lane_greater(lane_of(0), speeds));
        lane move = lane_shift_right(lane_add(speeds, alike_for_both_signs), shift);
        lane_store(job->speeds + word, speeds);
        lane_store(job->moves + word, lane_add(lane_load(job->moves + word), move));
    }
}

static void add_first_pulls(const struct solver_job *job) {
    for (size_t word = 0; word < job->body_words; word += LANE_COUNT) {
        lane_store(job->unsolved + word,
                   lane_add(lane_load(job->unsolved + word), lane_load(job->pulls + word)));
        lane_store(job->speeds + word, lane_add(lane_load(job->speeds + word), lane_load(job->pulls + word)));
    }
}

static void run_substep(const struct solver_job *job, int32_t substep) {
    struct batch *batches = job->batches;
    struct joint_batch *joints = job->joint_batches;
    bool backwards = substep % 2 != 0;
    for (size_t i = 0; i < job->joint_run_count; i++) {
        solve_joints(job, &joints[i], true);
    }
    for (size_t i = 0; i < job->batch_count; i++) {
        push_apart(job, &batches[i], backwards);
    }
    move_bodies(job);
    turn_jointed_bodies(job);
    for (size_t i = 0; i < job->joint_run_count; i++) {
        relax_joints(job, &joints[i], substep + 1 == job->tuning->substeps);
    }
    for (size_t i = 0; i < job->batch_count; i++) {
        relax(job, &batches[i], backwards);
    }
}

// `speeds` and `unsolved` both begin as the speeds before the step.
static void solve(struct solver_job *job) {
    struct batch *batches = job->batches;
    for (size_t i = 0; i < job->batch_count; i++) {
        prepare_batch(job, job->seats + i * LANE_COUNT, &batches[i]);
        warm_start(job, &batches[i]);
    }
    struct joint_batch *joints = job->joint_batches;
    for (size_t i = 0; i < job->joint_run_count; i++) {
        prepare_joints(job, &job->joint_runs[i], &joints[i]);
    }
    add_first_pulls(job);
    cap_speeds(job);
    for (int32_t substep = 0; substep < job->tuning->substeps; substep++) {
        if (substep > 0) {
            begin_substep(job);
        }
        run_substep(job, substep);
    }
    for (size_t i = 0; i < job->joint_run_count; i++) {
        store_joints(job, &job->joint_runs[i], &joints[i]);
    }
    for (size_t i = 0; i < job->batch_count; i++) {
        if (batches[i].bounces) {
            bounce(job, &batches[i]);
        }
        store_batch(job, job->seats + i * LANE_COUNT, &batches[i]);
    }
    cap_speeds(job);
}

const struct kernels KERNELS = {LANE_COUNT, sizeof(struct batch), sizeof(struct joint_batch), solve};
