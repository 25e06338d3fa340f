// Takes bodies into the solver's lanes and out again.
#include "dynamics/joints.h"
#include "dynamics/pairs.h"
#include "dynamics/solver.h"
#include "dynamics/step.h"
#include "dynamics/swirl.h"

static int32_t *attitude_of(const idem_world *world, uint32_t lane) {
    return ITEMS(world->scratch->attitudes, int32_t) + (size_t)lane * ATTITUDE_WORDS(world->dimensions);
}

static idem_status make_attitudes(idem_world *world, uint32_t jointed_count) {
    size_t size = ATTITUDE_WORDS(world->dimensions) * sizeof(int32_t);
    TRY(scratch_resize(world, &world->scratch->attitudes, jointed_count + 1, size));
    struct pose still = pose_identity(world->dimensions);
    idm_rotor_words(world->dimensions, &still.rotation, attitude_of(world, 0));
    return IDEM_OK;
}

// Bodies are written whole as they are loaded, so only body 0 and what fills up the last lanes is cleared
// here.
static idem_status make_arrays(idem_world *world, struct solver_job *job, struct lane_bodies *bodies) {
    size_t each = BODY_WORDS(world->dimensions);
    size_t used = job->body_count * each;
    size_t words = (used + MAX_LANE_COUNT - 1) / MAX_LANE_COUNT * MAX_LANE_COUNT;
    size_t sinks = ((job->batch_count + job->joint_run_count) * each / MAX_LANE_COUNT + 1) * MAX_LANE_COUNT;
    size_t frame_words = FRAME_WORDS(world->dimensions);
    TRY(resize_aligned(world, &world->scratch->lane_bodies,
                       6 * words + 2 * sinks + job->body_count * frame_words, sizeof(int32_t)));
    int32_t *next = (int32_t *)(void *)aligned(&world->scratch->lane_bodies);
    int32_t **arrays[] = {&bodies->speeds, &bodies->unsolved, &bodies->moves,
                          &bodies->pulls,  &bodies->caps,     &bodies->unhindered};
    for (size_t i = 0; i < COUNT_OF(arrays); i++) {
        *arrays[i] = memset(next, 0, each * sizeof *next);
        memset(next + used, 0, (words - used) * sizeof *next);
        next += words + (i < 2 ? sinks : 0);
    }
    bodies->frames = memset(next, 0, frame_words * sizeof *next);
    bodies->world = world;
    job->body_words = words;
    job->speeds = bodies->speeds;
    job->moves = bodies->moves;
    job->unsolved = bodies->unsolved;
    job->pulls = bodies->pulls;
    job->caps = bodies->caps;
    job->frames = bodies->frames;
    return IDEM_OK;
}

ALWAYS_INLINE size_t spin_word(int dimensions, int axis) {
    return (size_t)(dimensions == 2 ? axis : 4 + axis);
}

ALWAYS_INLINE void load_word(const struct tuning *tuning, const struct lane_bodies *bodies, size_t word,
                             idem_fx speed, idem_fx gain, idem_fx cap) {
    int32_t start = speed_to_lanes(tuning, speed);
    int32_t pull = gain == 0 ? 0 : speed_to_lanes(tuning, over_time(gain, tuning->substep_share));
    bodies->speeds[word] = bodies->unsolved[word] = start;
    bodies->moves[word] = 0;
    bodies->pulls[word] = pull;
    bodies->caps[word] = speed_to_lanes(tuning, cap);
    bodies->unhindered[word] =
        (int32_t)fx_clamp(start + (int64_t)pull * tuning->solver.substeps, INT32_MIN, INT32_MAX);
}

ALWAYS_INLINE void load_frame(int dimensions, const struct spin_frame *frame, int32_t *words) {
    if (dimensions == 2) {
        memcpy(words, (const int32_t[]){frame->axes[2].scale, 0, 0, 0}, 4 * sizeof *words);
        return;
    }
    const idem_vec3 *directions[3] = {&frame->directions.x, &frame->directions.y, &frame->directions.z};
    for (int axis = 0; axis < 3; axis++) {
        for (int i = 0; i < 3; i++) {
            words[4 * axis + i] =
                frame->is_world ? (i == axis) << UNIT_BITS
                                : (int32_t)fx_round_shift(vec3_at(*directions[axis], i), 32 - UNIT_BITS);
        }
        words[4 * axis + 3] = frame->axes[axis].scale;
    }
}

// A substep's turn for each unit of a spin in the lanes, as mantissa / 2^30 × 2^shift. The shift is never
// negative.
static void set_rate(const idem_world *world, const struct figure *figure, const struct spin_axis *axis,
                     int32_t *mantissa, int32_t *shift) {
    const struct factor *time = &world->tuning.solver.substep_time;
    int64_t product = (int64_t)axis->scale * time->mantissa;
    int exponent = time->shift - 31 + speed_shift(&world->tuning) - SCALE_BITS - figure->reach_shift +
                   (world->dimensions == 2 ? 29 : 28);
    *shift = (int32_t)fx_max(bit_length((uint64_t)product | 1) + exponent - 1, 0);
    *mantissa =
        (int32_t)fx_min(times_power_of_two(product, (int)fx_max(exponent + 30 - *shift, -62)), INT32_MAX);
}

// How far the spin frame turns about the twist axis for each turn of the body: see kernel_attitudes.h.
static int32_t twist_ratio(const idem_world *world, const struct mover *mover) {
    uint32_t body = mover->body;
    if (body_links_at(world, body)->contact_count > 0 || !vec3_is_zero(mover->spin_gain)) {
        return 0;
    }
    idem_fx ratio = body_at(world, body)->gyroscopic ? figure_at(world, body)->inertia_ratios[1] : FX_ONE;
    return (int32_t)fx_round_shift(ratio, 32 - ARM_BITS);
}

static void load_attitude(const idem_world *world, const struct mover *mover,
                          const struct spin_frame *frame) {
    const struct figure *figure = figure_at(world, mover->body);
    int32_t *words = attitude_of(world, mover->lane);
    struct pose pose = body_pose(world, mover->body);
    idm_rotor_words(world->dimensions, &pose.rotation, words);
    if (world->dimensions == 2) {
        set_rate(world, figure, &frame->axes[2], &words[2], &words[3]);
        return;
    }
    for (int axis = 0; axis < 3; axis++) {
        set_rate(world, figure, &frame->axes[axis], &words[4 + axis], &words[8 + axis]);
    }
    bool is_locked = (body_at(world, mover->body)->locks & IDEM_LOCK_ROTATION) != 0;
    words[7] = figure->isotropic || is_locked ? FRAME_STAYS : (int32_t)figure->twist_axis;
    words[11] = words[7] == FRAME_STAYS ? 0 : twist_ratio(world, mover);
}

idem_quat idm_solved_rotation(const idem_world *world, const struct mover *mover) {
    const int32_t *words = attitude_of(world, mover->lane);
    idem_vec3 v = direction_from_lanes(words);
    return idem_quat_normalize((idem_quat){v.x, v.y, v.z, (idem_fx)words[3] * 4});
}

// The rows of a single joint swing its body about the anchor, which is steady enough.
ALWAYS_INLINE void weigh_tension(const idem_world *world, const struct mover *mover) {
    if ((mover->joint_colours & (mover->joint_colours - 1)) != 0) {
        struct tension *tension = &ITEMS(world->scratch->tensions, struct tension)[mover->lane];
        tension->gyration = idm_taut_gyration(world, mover, tension->sum);
    }
}

ALWAYS_INLINE void find_lane_frame(const idem_world *world, const struct mover *mover,
                                   struct spin_frame *frame) {
    find_spin_frame(world, mover->body, frame);
    idem_fx least =
        mover->joint_colours ? ITEMS(world->scratch->tensions, struct tension)[mover->lane].gyration : 0;
    if (least != 0) {
        idm_raise_gyration(world, mover->body, least, frame);
    }
}

ALWAYS_INLINE void load_body(int dimensions, const idem_world *world, const struct mover *mover,
                             const struct lane_bodies *bodies) {
    const struct tuning *tuning = &world->tuning;
    size_t first = (size_t)mover->lane * BODY_WORDS(dimensions);
    unsigned locks = is_dynamic(world, mover->body) ? body_at(world, mover->body)->locks : 0U;
    for (int axis = 0; axis < dimensions; axis++) {
        load_word(tuning, bodies, first + (size_t)axis, vec3_at(mover->velocity, axis),
                  vec3_at(mover->velocity_gain, axis), locks >> axis & 1 ? 0 : tuning->max_speed);
    }
    for (size_t padding = 3; padding < BODY_WORDS(dimensions); padding += 4) {
        load_word(tuning, bodies, first + padding, 0, 0, 0);
    }
    struct spin_frame frame;
    weigh_tension(world, mover);
    find_lane_frame(world, mover, &frame);
    idem_vec3 spin = into_frame(&frame, mover->spin);
    idem_vec3 gain = vec3_is_zero(mover->spin_gain) ? VEC3_ZERO : into_frame(&frame, mover->spin_gain);
    for (int axis = first_spin_axis(dimensions); axis < 3; axis++) {
        idem_fx gyration = frame.axes[axis].gyration;
        idem_fx cap =
            fx_min(frame.axes[axis].max_spin, mover->joint_colours ? tuning->max_jointed_spin : MAX_SPIN);
        load_word(tuning, bodies, first + spin_word(dimensions, axis),
                  swirl_speed(vec3_at(spin, axis), gyration), swirl_speed(vec3_at(gain, axis), gyration),
                  fx_mul(cap, gyration));
    }
    load_frame(dimensions, &frame, bodies->frames + (size_t)mover->lane * FRAME_WORDS(dimensions));
    if (mover->joint_colours) {
        load_attitude(world, mover, &frame);
    }
}

// A jointed body's spin frame has turned. With gyroscopic torque, idm_tumble sees to that.
static idem_vec3 in_turned_frame(const struct lane_bodies *bodies, const struct mover *mover,
                                 idem_vec3 local) {
    const int32_t *words = bodies->frames + (size_t)mover->lane * FRAME_WORDS(3);
    struct mat3 turned = {direction_from_lanes(words), direction_from_lanes(words + 4),
                          direction_from_lanes(words + 8)};
    return mat3_apply(&turned, local);
}

// Only what the rows changed is taken from the lanes, so a force too weak for them still adds up.
ALWAYS_INLINE void unload_body(int dimensions, const idem_world *world, struct mover *mover,
                               const struct lane_bodies *bodies) {
    const struct tuning *tuning = &world->tuning;
    const struct figure *figure = figure_at(world, mover->body);
    size_t first = (size_t)mover->lane * BODY_WORDS(dimensions);
    idem_fx change[3] = {0, 0, 0};
    idem_fx way[3] = {0, 0, 0};
    for (int axis = 0; axis < dimensions; axis++) {
        size_t word = first + (size_t)axis;
        change[axis] = speed_from_lanes(tuning, (int64_t)bodies->speeds[word] - bodies->unhindered[word]);
        way[axis] = gap_to_distance(tuning, bodies->moves[word]);
    }
    idem_vec3 velocity = vec3_add(vec3_add(mover->velocity, mover->velocity_gain),
                                  (idem_vec3){change[0], change[1], change[2]});
    mover->velocity = limit_speed(tuning, velocity);
    mover->shift = (idem_vec3){way[0], way[1], way[2]};

    struct spin_frame frame;
    find_lane_frame(world, mover, &frame);
    change[0] = change[1] = way[0] = way[1] = 0;
    for (int axis = first_spin_axis(dimensions); axis < 3; axis++) {
        size_t word = first + spin_word(dimensions, axis);
        const struct spin_axis *about = &frame.axes[axis];
        change[axis] =
            spin_from_lanes(tuning, figure, about, (int64_t)bodies->speeds[word] - bodies->unhindered[word]);
        way[axis] = over_time(spin_from_lanes(tuning, figure, about, bodies->moves[word]), tuning->gap_time);
    }
    idem_vec3 spin = vec3_add(vec3_add(mover->spin, mover->spin_gain),
                              out_of_frame(&frame, (idem_vec3){change[0], change[1], change[2]}));
    mover->spin = limit_spin(world, mover->body, spin);
    if (dimensions == 3 && mover->joint_colours && !body_at(world, mover->body)->gyroscopic) {
        mover->spin = in_turned_frame(bodies, mover, into_frame(&frame, mover->spin));
    }
    mover->turn = out_of_frame(&frame, (idem_vec3){way[0], way[1], way[2]});
}

static struct mover *mover_in(const idem_world *world, uint32_t lane) {
    return &ITEMS(world->scratch->movers, struct mover)[ITEMS(world->scratch->lane_movers, uint32_t)[lane]];
}

static void load_block(void *context, const struct loop_block *block) {
    const struct lane_bodies *bodies = context;
    const idem_world *world = bodies->world;
    for (uint32_t lane = block->first + 1; lane <= block->end; lane++) {
        struct mover *mover = mover_in(world, lane);
        mover->lane = lane;
        world->dimensions == 2 ? load_body(2, world, mover, bodies) : load_body(3, world, mover, bodies);
    }
}

static void unload_block(void *context, const struct loop_block *block) {
    const struct lane_bodies *bodies = context;
    const idem_world *world = bodies->world;
    for (uint32_t lane = block->first + 1; lane <= block->end; lane++) {
        struct mover *mover = mover_in(world, lane);
        if (is_dynamic(world, mover->body)) {
            world->dimensions == 2 ? unload_body(2, world, mover, bodies)
                                   : unload_body(3, world, mover, bodies);
        }
    }
}

idem_status idm_load_bodies(idem_world *world, struct solver_job *job, struct lane_bodies *bodies) {
    TRY(make_attitudes(world, job->jointed_count));
    job->attitudes = attitude_of(world, 0);
    TRY(make_arrays(world, job, bodies));
    idm_crew_share(world->crew, job->body_count - 1, idm_grain(world, MOVER_GRAIN), load_block, bodies);
    return IDEM_OK;
}

void idm_unload_bodies(idem_world *world, const struct solver_job *job, struct lane_bodies *bodies) {
    idm_crew_share(world->crew, job->body_count - 1, idm_grain(world, MOVER_GRAIN), unload_block, bodies);
}
