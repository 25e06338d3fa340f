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

// A pass over the bodies or the batches, in blocks that threads may share.
struct pass {
    const struct solver_job *job;
    uint32_t first; // of the batches of the colour in hand
    int32_t substep;
};

#define FOR_EACH_WORD(word, block) \
    for (size_t word = (size_t)(block)->first * MAX_LANE_COUNT; \
         (word) < (size_t)(block)->end * MAX_LANE_COUNT; (word) += LANE_COUNT)
#define FOR_EACH_BATCH(index, pass, block) \
    for (size_t index = (pass)->first + (block)->first; (index) < (pass)->first + (block)->end; (index)++)

// ---- Passes over the bodies

static void add_first_pulls(void *context, const struct loop_block *block) {
    const struct solver_job *job = ((const struct pass *)context)->job;
    FOR_EACH_WORD (word, block) {
        lane pulls = lane_load(job->pulls + word);
        lane_store(job->unsolved + word, lane_add(lane_load(job->unsolved + word), pulls));
        lane_store(job->speeds + word,
                   lane_limit(lane_add(lane_load(job->speeds + word), pulls), lane_load(job->caps + word)));
    }
}

// Adds forces, and warm starts. Contacts' rows stay the same through a step, so the sum of a body's impulses
// is just what the last substep did to its speed, and only the first has to go through the contacts.
static void begin_substep(void *context, const struct loop_block *block) {
    const struct solver_job *job = ((const struct pass *)context)->job;
    FOR_EACH_WORD (word, block) {
        lane speeds = capped_speeds(job, word);
        lane impulses = lane_sub(speeds, lane_load(job->unsolved + word));
        lane unsolved = lane_add(speeds, lane_load(job->pulls + word));
        lane_store(job->unsolved + word, unsolved);
        lane_store(job->speeds + word, lane_limit(lane_add(unsolved, impulses), lane_load(job->caps + word)));
    }
}

static void move_bodies(void *context, const struct loop_block *block) {
    const struct solver_job *job = ((const struct pass *)context)->job;
    lane shift = lane_of(job->tuning->gap_shift);
    lane half = lane_of(1 << (job->tuning->gap_shift - 1));
    FOR_EACH_WORD (word, block) {
        lane speeds = capped_speeds(job, word);
        lane alike_for_both_signs = lane_add(half, lane_greater(lane_of(0), speeds));
        lane move = lane_shift_right(lane_add(speeds, alike_for_both_signs), shift);
        lane_store(job->speeds + word, speeds);
        lane_store(job->moves + word, lane_add(lane_load(job->moves + word), move));
    }
}

static void turn_bodies_with_joints(void *context, const struct loop_block *block) {
    turn_jointed_bodies(((const struct pass *)context)->job, block->first, block->end);
}

static void cap_speeds(void *context, const struct loop_block *block) {
    const struct solver_job *job = ((const struct pass *)context)->job;
    FOR_EACH_WORD (word, block) {
        lane_store(job->speeds + word, capped_speeds(job, word));
    }
}

// ---- Passes over the batches

// NOLINTBEGIN(bugprone-macro-parentheses): `type` is a type
#define BATCH_PASS(name, type, array, statement) \
    static void name(void *context, const struct loop_block *block) { \
        const struct pass *pass = context; \
        const struct solver_job *job = pass->job; \
        FOR_EACH_BATCH (i, pass, block) { \
            type *batch = (type *)job->array + i; \
            statement; \
        } \
    }
// NOLINTEND(bugprone-macro-parentheses)
#define CONTACT_PASS(name, statement) BATCH_PASS(name, struct batch, batches, statement)
#define JOINT_PASS(name, statement) BATCH_PASS(name, struct joint_batch, joint_batches, statement)

ALWAYS_INLINE void begin_batch(const struct solver_job *job, size_t index, struct batch *batch) {
    prepare_batch(job, job->seats + index * LANE_COUNT, batch);
    job->notable[index] = about_to_strike(job->tuning, batch);
    warm_start(job, batch);
}

CONTACT_PASS(begin_contacts, begin_batch(job, i, batch))
CONTACT_PASS(push_contacts, push_apart(job, batch, pass->substep % 2 != 0))
CONTACT_PASS(relax_contacts, relax(job, batch, pass->substep % 2 != 0))
CONTACT_PASS(end_contacts, job->notable[i] = store_batch(job, job->seats + i * LANE_COUNT, batch))
JOINT_PASS(begin_joints, prepare_joints(job, &job->joint_runs[i], batch))
JOINT_PASS(push_joints, solve_joints(job, batch, true))
JOINT_PASS(ease_joints, relax_joints(job, batch, pass->substep + 1 == job->tuning->substeps))
JOINT_PASS(end_joints, store_joints(job, &job->joint_runs[i], batch))

// ---- The step

static void over_bodies(struct pass *pass, loop_block_function *function) {
    const struct solver_job *job = pass->job;
    idm_crew_share(job->crew, (uint32_t)(job->body_words / MAX_LANE_COUNT), job->grain, function, pass);
}

// Threads take one colour at a time, and leave the overflow to the leader.
static void over_colours(struct pass *pass, const uint32_t *starts, uint32_t grain,
                         loop_block_function *function) {
    uint32_t colour = 0;
    for (; pass->job->crew && colour < OVERFLOW_COLOUR; colour++) {
        pass->first = starts[colour];
        if (starts[colour + 1] > pass->first) {
            idm_crew_share(pass->job->crew, starts[colour + 1] - pass->first,
                           (grain + LANE_COUNT - 1) / LANE_COUNT, function, pass);
        }
    }
    pass->first = starts[colour];
    function(pass, &(struct loop_block){.end = starts[COLOUR_COUNT] - pass->first});
}

static void over_contacts(struct pass *pass, loop_block_function *function) {
    over_colours(pass, pass->job->colour_starts, pass->job->grain, function);
}

static void over_joints(struct pass *pass, loop_block_function *function) {
    over_colours(pass, pass->job->joint_colour_starts, (pass->job->grain + 3) / 4, function);
}

// `speeds` and `unsolved` both begin as the speeds before the step.
static void prepare(const struct solver_job *job) {
    over_contacts(&(struct pass){job, 0, 0}, begin_contacts);
}

static void prepare_all_joints(const struct solver_job *job) {
    over_joints(&(struct pass){job, 0, 0}, begin_joints);
}

static void solve(const struct solver_job *job) {
    struct pass pass = {job, 0, 0};
    for (; pass.substep < job->tuning->substeps; pass.substep++) {
        over_bodies(&pass, pass.substep == 0 ? add_first_pulls : begin_substep);
        over_joints(&pass, push_joints);
        over_contacts(&pass, push_contacts);
        over_bodies(&pass, move_bodies);
        idm_crew_share(job->crew, (job->jointed_count + LANE_COUNT - 1) / LANE_COUNT,
                       (job->grain + LANE_COUNT - 1) / LANE_COUNT, turn_bodies_with_joints, &pass);
        over_joints(&pass, ease_joints);
        over_contacts(&pass, relax_contacts);
    }
    over_joints(&pass, end_joints);
    over_contacts(&pass, end_contacts);
    over_bodies(&pass, cap_speeds);
}

const struct kernels KERNELS = {LANE_COUNT, sizeof(struct batch), sizeof(struct joint_batch),
                                prepare,    prepare_all_joints,   solve};
