// Takes bodies into the solver's lanes and out again.
#include "dynamics/solver.h"
#include "dynamics/spin.h"
#include "dynamics/step.h"

uint32_t idm_give_lanes(idem_world *world) {
    uint32_t count = 1;
    for (size_t i = 0; i < ITEM_COUNT(world->scratch->movers, struct mover); i++) {
        struct mover *mover = &ITEMS(world->scratch->movers, struct mover)[i];
        mover->lane = body_links_at(world, mover->body)->contact_count > 0 ? count++ : 0;
    }
    return count;
}

idem_status idm_make_lane_bodies(idem_world *world, uint32_t count, struct solver_job *job,
                                 struct lane_bodies *bodies) {
    size_t words = ((size_t)count * BODY_WORDS(world->dimensions) + MAX_LANE_COUNT - 1) / MAX_LANE_COUNT *
                   MAX_LANE_COUNT;
    size_t all_words = 6 * words + (size_t)count * FRAME_WORDS(world->dimensions);
    TRY(resize_aligned(world, &world->scratch->lane_bodies, all_words, sizeof(int32_t)));
    int32_t *base = (int32_t *)(void *)aligned(&world->scratch->lane_bodies);
    memset(base, 0, all_words * sizeof *base);
    *bodies = (struct lane_bodies){.speeds = base,
                                   .moves = base + words,
                                   .unsolved = base + 2 * words,
                                   .pulls = base + 3 * words,
                                   .caps = base + 4 * words,
                                   .unhindered = base + 5 * words,
                                   .frames = base + 6 * words};
    *job = (struct solver_job){.tuning = &world->tuning.solver,
                               .body_words = words,
                               .speeds = bodies->speeds,
                               .moves = bodies->moves,
                               .unsolved = bodies->unsolved,
                               .pulls = bodies->pulls,
                               .caps = bodies->caps,
                               .frames = bodies->frames};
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
    bodies->pulls[word] = pull;
    bodies->caps[word] = speed_to_lanes(tuning, cap);
    bodies->unhindered[word] =
        (int32_t)fx_clamp(start + (int64_t)pull * tuning->solver.substeps, INT32_MIN, INT32_MAX);
}

ALWAYS_INLINE void load_frame(int dimensions, const struct spin_frame *frame, int32_t *words) {
    if (dimensions == 2) {
        words[0] = frame->axes[2].scale;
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

ALWAYS_INLINE void load_body(int dimensions, const idem_world *world, const struct mover *mover,
                             const struct lane_bodies *bodies) {
    const struct tuning *tuning = &world->tuning;
    size_t first = (size_t)mover->lane * BODY_WORDS(dimensions);
    unsigned locks = is_dynamic(world, mover->body) ? body_at(world, mover->body)->locks : 0U;
    for (int axis = 0; axis < dimensions; axis++) {
        load_word(tuning, bodies, first + (size_t)axis, vec3_at(mover->velocity, axis),
                  vec3_at(mover->velocity_gain, axis), locks >> axis & 1 ? 0 : tuning->max_speed);
    }
    struct spin_frame frame;
    find_spin_frame(world, mover->body, &frame);
    idem_vec3 spin = into_frame(&frame, mover->spin);
    idem_vec3 gain = vec3_is_zero(mover->spin_gain) ? VEC3_ZERO : into_frame(&frame, mover->spin_gain);
    for (int axis = first_spin_axis(dimensions); axis < 3; axis++) {
        idem_fx gyration = frame.axes[axis].gyration;
        load_word(tuning, bodies, first + spin_word(dimensions, axis), fx_mul(vec3_at(spin, axis), gyration),
                  fx_mul(vec3_at(gain, axis), gyration), fx_mul(frame.axes[axis].max_spin, gyration));
    }
    load_frame(dimensions, &frame, bodies->frames + (size_t)mover->lane * FRAME_WORDS(dimensions));
}

// Only what the contacts changed is taken from the lanes, so a force too weak for them still adds up.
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
    find_spin_frame(world, mover->body, &frame);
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
    mover->turn = out_of_frame(&frame, (idem_vec3){way[0], way[1], way[2]});
}

void idm_load_bodies(idem_world *world, const struct lane_bodies *bodies) {
    for (size_t i = 0; i < ITEM_COUNT(world->scratch->movers, struct mover); i++) {
        const struct mover *mover = &ITEMS(world->scratch->movers, struct mover)[i];
        if (mover->lane != 0) {
            world->dimensions == 2 ? load_body(2, world, mover, bodies) : load_body(3, world, mover, bodies);
        }
    }
}

void idm_unload_bodies(idem_world *world, const struct lane_bodies *bodies) {
    for (size_t i = 0; i < ITEM_COUNT(world->scratch->movers, struct mover); i++) {
        struct mover *mover = &ITEMS(world->scratch->movers, struct mover)[i];
        if (mover->lane != 0 && is_dynamic(world, mover->body)) {
            world->dimensions == 2 ? unload_body(2, world, mover, bodies)
                                   : unload_body(3, world, mover, bodies);
        }
    }
}
