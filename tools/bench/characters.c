// What a character's move costs on rough ground with steps, beside Jolt's CharacterVirtual.
#include "bench/walkers.h"

#include "idem.h"

#include <math.h>
#include <stdlib.h>

enum { TICKS = 600, TURN_TICKS = 90, MOUNDS_A_SIDE = 9, LAYERS = 7 };

#define MOUND_SPACING 8.0
#define RISE 0.1875
#define TREAD 0.375
#define WALK_SPEED 4.0
#define ROAMING 32.0 // from the middle, along each axis
#define HALF_HEIGHT (WALKER_RADIUS + WALKER_HALF_LENGTH)

// ---- The course: stepped mounds on the hills

static double mound_centre(size_t column) {
    return ((double)column - (MOUNDS_A_SIDE - 1) / 2.0) * MOUND_SPACING;
}

static bench_course make_course(void) {
    bench_course course = {.ground = bench_ground_create(3),
                           .steps = bench_scene_empty(3, MOUNDS_A_SIDE * MOUNDS_A_SIDE * LAYERS)};
    for (size_t mound = 0; mound < MOUNDS_A_SIDE * MOUNDS_A_SIDE; mound++) {
        bench_vec at = {mound_centre(mound % MOUNDS_A_SIDE), 0, mound_centre(mound / MOUNDS_A_SIDE)};
        double lowest_top = bench_ground_height(&course.ground, at) - 2 * RISE;
        for (int layer = 0; layer < LAYERS; layer++) {
            double half_side = (LAYERS - layer) * TREAD;
            at.y = lowest_top + layer * RISE - 1;
            course.steps.bodies[course.steps.body_count++] =
                (bench_body){.is_static = true,
                             .form = BENCH_BOX,
                             .half_extents = {half_side, 1, half_side},
                             .position = at};
        }
    }
    // They start in the lanes between the mounds.
    uint32_t seed = 1;
    for (size_t i = 0; i < WALKER_COUNT; i++) {
        bench_vec at = {mound_centre(i % (MOUNDS_A_SIDE - 1)) + MOUND_SPACING / 2, 0,
                        ROAMING * bench_random(&seed)};
        at.y = bench_ground_height(&course.ground, at) + HALF_HEIGHT + 0.25;
        course.starts[i] = at;
    }
    return course;
}

// ---- Idem

typedef struct crowd {
    void *game;
    idem_body bodies[WALKER_COUNT];
    idem_fx rises[WALKER_COUNT];
} crowd;

static void *create(const bench_course *course, idem_lanes lanes) {
    crowd *self = bench_allocate(sizeof *self);
    self->game = bench_idem.create(&course->steps, lanes);
    bench_idem_trials.add_ground(self->game, &course->ground);
    idem_world *world = bench_idem_world(self->game);
    idem_character_def def =
        idem_character_def_of(world, idem_capsule(IDEM_FX(WALKER_RADIUS), IDEM_FX(WALKER_HALF_LENGTH)));
    def.rules.skin = IDEM_FX(WALKER_SKIN);
    def.rules.step_height = IDEM_FX(WALKER_STEP_HEIGHT);
    def.rules.snap_distance = IDEM_FX(WALKER_SNAP_DISTANCE);
    def.rules.slope_limit = IDEM_FX(WALKER_SLOPE_LIMIT);
    def.filter = (idem_filter){IDEM_LAYER(2), IDEM_LAYER(1)}; // as Jolt's do, they pass through each other
    for (size_t i = 0; i < WALKER_COUNT; i++) {
        def.position = bench_fixed(course->starts[i]);
        self->bodies[i] = idem_character_create(world, &def);
        bench_require(!idem_body_is_null(self->bodies[i]), idem_world_error(world)->message);
    }
    return self;
}

static bench_walker move(void *context, size_t walker, bench_vec walk) {
    crowd *self = context;
    idem_world *world = bench_idem_world(self->game);
    idem_move order = idem_move_at(bench_fixed(walk));
    order.velocity.y = self->rises[walker] - IDEM_FX(BENCH_GRAVITY / BENCH_TICK_RATE);
    idem_move_result result;
    bench_accept(world, idem_character_move(world, self->bodies[walker], &order, &result));
    self->rises[walker] = result.state.on_floor ? 0 : result.state.velocity.y;
    idem_vec3 at = result.state.position;
    return (bench_walker){{idem_fx_to_double(at.x), idem_fx_to_double(at.y), idem_fx_to_double(at.z)},
                          result.state.on_floor};
}

static void step(void *context) {
    bench_idem.step(((crowd *)context)->game);
}

static void destroy(void *context) {
    bench_idem.destroy(((crowd *)context)->game);
    bench_idem_trials.release();
    free(context);
}

// ---- The race

typedef struct entrant {
    const bench_walkers *engine;
    bench_watch moves, steps;
    double travelled, on_floor, on_steps; // in its last run, as shares of what was asked and of the moves
} entrant;

// Any way at all, unless that leads off the course.
static bench_vec choose_walk(bench_vec from, uint32_t *seed) {
    double heading = 4 * WALKER_SLOPE_LIMIT * bench_random(seed);
    bench_vec walk = {WALK_SPEED * cos(heading), 0, WALK_SPEED * sin(heading)};
    walk.x = fabs(from.x) > ROAMING ? copysign(walk.x, -from.x) : walk.x;
    walk.z = fabs(from.z) > ROAMING ? copysign(walk.z, -from.z) : walk.z;
    return walk;
}

// A mover that sticks or falls through does less work, so its time would mean nothing.
static void judge(entrant *self, const bench_ground *ground, bench_vec from, bench_walker now) {
    const double share = 1.0 / (TICKS * WALKER_COUNT);
    double above = now.position.y - HALF_HEIGHT - bench_ground_height(ground, now.position);
    bench_require(above > -0.1, "a character fell through the ground");
    self->travelled +=
        share * hypot(now.position.x - from.x, now.position.z - from.z) * BENCH_TICK_RATE / WALK_SPEED;
    self->on_floor += share * now.on_floor;
    self->on_steps += share * (now.on_floor && above > RISE);
}

static void walk_course(entrant *self, const bench_course *course, idem_lanes lanes) {
    void *world = self->engine->create(course, lanes);
    bench_vec positions[WALKER_COUNT], walks[WALKER_COUNT] = {0};
    bench_walker reached[WALKER_COUNT];
    uint32_t seed = 2;
    self->travelled = self->on_floor = self->on_steps = 0;
    for (size_t tick = 0; tick < TICKS; tick++) {
        for (size_t i = 0; i < WALKER_COUNT; i++) {
            positions[i] = tick == 0 ? course->starts[i] : reached[i].position;
            if (tick == 0 || (tick + i) % TURN_TICKS == 0) {
                walks[i] = choose_walk(positions[i], &seed);
            }
        }
        double start = bench_now_us();
        for (size_t i = 0; i < WALKER_COUNT; i++) {
            reached[i] = self->engine->move(world, i, walks[i]);
        }
        bench_end_lap(&self->moves, tick, start);
        start = bench_now_us();
        self->engine->step(world);
        bench_end_lap(&self->steps, tick, start);
        for (size_t i = 0; i < WALKER_COUNT; i++) {
            judge(self, &course->ground, positions[i], reached[i]);
        }
    }
    self->engine->destroy(world);
}

static void run(const bench_settings *settings) {
    static const bench_walkers ours = {create, move, step, destroy};
    entrant idem = {.engine = &ours}, jolt = {0};
#ifdef JOLT_ENGINE
    jolt.engine = settings->with_peers ? &bench_jolt_walkers : NULL;
#endif
    printf("Characters: %d capsules on hills with steps; best of %d.%s\n", WALKER_COUNT, settings->runs,
           jolt.engine ? "" : " Jolt is left out.");
    bench_course course = make_course();
    for (int i = 0; i < settings->runs; i++) {
        walk_course(&idem, &course, settings->lanes);
        if (jolt.engine) {
            walk_course(&jolt, &course, settings->lanes);
        }
    }
    const double moves = TICKS * WALKER_COUNT;
    double move_us = bench_total_us(&idem.moves) / moves, jolt_us = bench_total_us(&jolt.moves) / moves;
    bench_print_columns("Jolt");
    bench_print_ratio("a move", move_us, jolt_us, "us", 1);
    bench_print_ratio("a move and its share of the step", move_us + bench_total_us(&idem.steps) / moves,
                      jolt_us + bench_total_us(&jolt.steps) / moves, "us", 0);
    bench_print_ratio("of the way asked for, travelled", 100 * idem.travelled, 100 * jolt.travelled, "%", 0);
    bench_print_ratio("moves that end on a floor", 100 * idem.on_floor, 100 * jolt.on_floor, "%", 0);
    bench_print_ratio("moves that end up on the steps", 100 * idem.on_steps, 100 * jolt.on_steps, "%", 0);
    bench_ground_destroy(&course.ground);
    bench_scene_destroy(&course.steps);
}

const bench_section bench_characters = {"characters", "200 characters on rough ground, beside Jolt's", run};
