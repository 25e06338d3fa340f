// Whether time and memory follow the bodies that are awake, and not the size of the world.
#include "bench/trials.h"

#include "idem.h"

#include <stdlib.h>
#include <string.h>

enum { IDLE_BODIES = 100000, IDLE_ROW = 400, RING_SIZE = 8, FORKS = 200, FORK_BODIES = 50, FORK_TICKS = 60 };

// ---- Memory

typedef struct meter {
    size_t bytes, requests;
} meter;

static void *allocate(void *context, size_t size) {
    meter *used = context;
    used->bytes += size;
    used->requests++;
    return malloc(size);
}

static void release(void *context, void *memory, size_t size) {
    ((meter *)context)->bytes -= size;
    free(memory);
}

// A scene's world, with a ring of checkpoints and one of its start.
typedef struct trial {
    idem_world *world;
    meter used; // by the world alone
    idem_checkpoint *start, *ring[RING_SIZE];
    bench_watch watch;
    size_t warm_requests; // in its last run
} trial;

// It takes over the state of a game, through a snapshot, so that its memory is counted.
static trial *begin_trial(void *game, idem_lanes lanes) {
    trial *made = bench_allocate(sizeof *made);
    idem_bytes state = {0};
    bench_check(idem_world_save(bench_idem_world(game), &state, &bench_error));
    bench_check(idem_world_open(state.data, state.size, &(idem_allocator){allocate, release, &made->used},
                                &made->world, &bench_error));
    idem_bytes_free(&state);
    bench_idem.destroy(game);
    bench_accept(made->world, idem_world_set_lanes(made->world, lanes));
    bench_accept(made->world, idem_world_step(made->world));
    (void)idem_world_hash(made->world);
    made->start = bench_checkpoint();
    bench_accept(made->world, idem_world_checkpoint(made->world, made->start));
    for (size_t i = 0; i < RING_SIZE; i++) {
        made->ring[i] = bench_checkpoint();
    }
    return made;
}

static void run_trial(trial *it) {
    size_t requests = it->used.requests;
    bench_accept(it->world, idem_world_restore(it->world, it->start));
    for (size_t tick = 0; tick < BENCH_MAX_LAPS; tick++) {
        double start = bench_now_us();
        bench_accept(it->world, idem_world_step(it->world));
        (void)idem_world_hash(it->world);
        bench_accept(it->world, idem_world_checkpoint(it->world, it->ring[tick % RING_SIZE]));
        bench_end_lap(&it->watch, tick, start);
    }
    it->warm_requests = it->used.requests - requests;
}

static void end_trial(trial *it) {
    for (size_t i = 0; i < RING_SIZE; i++) {
        idem_checkpoint_destroy(it->ring[i]);
    }
    idem_checkpoint_destroy(it->start);
    idem_world_destroy(it->world);
    free(it);
}

// One run more than asked, since the first fills the ring.
static void compare(const bench_settings *settings, const char *title, trial *large, trial *small,
                    double target) {
    for (int run = 0; run <= settings->runs; run++) {
        run_trial(small);
        run_trial(large);
    }
    bench_require(large->warm_requests + small->warm_requests == 0, "a warm step allocated memory");
    bench_print_ratio(title, bench_total_us(&large->watch) / BENCH_MAX_LAPS,
                      bench_total_us(&small->watch) / BENCH_MAX_LAPS, "us", target);
}

// ---- Idle bodies

// The arena's bodies stay awake; the others stand in stacks beside it, each in touch with the next.
static void *make_arena_with_idlers(const bench_scene *arena, size_t idlers, idem_body_type type) {
    void *game = bench_idem.create(arena, IDEM_LANES_BEST);
    idem_world *world = bench_idem_world(game);
    idem_body *bodies = bench_allocate(arena->body_count * sizeof *bodies);
    size_t count = 0;
    bench_check(idem_world_bodies(world, bodies, arena->body_count, &count, &bench_error));
    for (size_t i = 0; i < count; i++) {
        bench_accept(world, idem_body_set_can_sleep(world, bodies[i], false));
    }
    free(bodies);
    bench_accept(world, idem_world_set_sleep(world, true));
    idem_body2_def body = idem_body2_def_of(type);
    idem_shape2_def box = idem_shape2_def_of(idem_box2(IDEM_VEC2(0.25, 0.25)));
    body.awake = false;
    for (size_t i = 0; i < idlers; i++) {
        body.position.x = (30 + (idem_fx)(i % IDLE_ROW)) * IDEM_FX_ONE;
        body.position.y = (idem_fx)(i / IDLE_ROW) * IDEM_FX_ONE / 2;
        idem_shape shape = idem_shape2_create(world, idem_body2_create(world, &body), &box);
        bench_accept(world, idem_shape_is_null(shape) ? IDEM_INVALID : IDEM_OK);
    }
    return game;
}

static void measure_idlers(const bench_settings *settings, const char *title, idem_body_type type) {
    bench_scene arena = bench_scene_named("arena2d");
    trial *small = begin_trial(make_arena_with_idlers(&arena, 0, type), settings->lanes);
    trial *large = begin_trial(make_arena_with_idlers(&arena, IDLE_BODIES, type), settings->lanes);
    compare(settings, title, large, small, 1.1);
    size_t moved = 0;
    (void)idem_world_moved_bodies(large->world, &moved);
    bench_require(moved > 0 && moved < arena.body_count, "the arena slept, or the idle bodies woke");
    end_trial(small);
    end_trial(large);
    bench_scene_destroy(&arena);
}

// ---- Ten times the bodies

static void measure_tenfold(const bench_settings *settings, const char *name, const char *title) {
    bench_scene one = bench_scene_named(name), ten = bench_scene_empty(one.dimensions, 10 * one.body_count);
    for (int copy = 0; copy < 10; copy++) {
        for (size_t i = 0; i < one.body_count; i++) {
            ten.bodies[ten.body_count] = one.bodies[i];
            ten.bodies[ten.body_count++].position.x += 64 * copy;
        }
    }
    trial *small = begin_trial(bench_idem.create(&one, settings->lanes), settings->lanes);
    trial *large = begin_trial(bench_idem.create(&ten, settings->lanes), settings->lanes);
    compare(settings, title, large, small, 13);
    bench_print_ratio("  their memory", (double)large->used.bytes / 1e3, (double)small->used.bytes / 1e3,
                      "kB", 11);
    end_trial(small);
    end_trial(large);
    bench_scene_destroy(&one);
    bench_scene_destroy(&ten);
}

// ---- Forks

static void add_body3(idem_world *world, idem_body_type type, idem_vec3 position, idem_geometry geometry) {
    idem_body3_def body = idem_body3_def_of(type);
    body.position = position;
    idem_shape3_def shape = idem_shape3_def_of(geometry);
    bool failed = idem_shape_is_null(idem_shape3_create(world, idem_body3_create(world, &body), &shape));
    bench_accept(world, failed ? IDEM_INVALID : IDEM_OK);
}

// Ground 16 m deep in cells of 25 cm, with a top layer of random cells, so that no two chunks there are
// alike.
static idem_world *make_level(const idem_allocator *allocator, idem_lanes lanes) {
    enum { SIDE = 512, HEIGHT = 128, ROW = SIDE / 8, SLICE = HEIGHT * ROW, FILLED = SLICE / 2 };
    uint8_t *bits = bench_allocate((size_t)SIDE * SLICE);
    uint32_t seed = 4;
    for (size_t z = 0; z < SIDE; z++) {
        memset(bits + z * SLICE, 0xFF, FILLED);
        for (size_t x = 0; x < ROW; x++) {
            bits[z * SLICE + FILLED + x] = (uint8_t)(127 * (bench_random(&seed) + 1));
        }
    }
    idem_grid_def cells = idem_grid_def_of(IDEM_FX(0.25), SIDE, HEIGHT, SIDE);
    cells.bits = bits;
    idem_asset *grid = NULL;
    bench_check(idem_voxels_create(&cells, allocator, &grid, &bench_error));
    idem_world_def def = idem_world_def_3d();
    def.allocator = *allocator;
    def.lanes = lanes;
    idem_world *level = NULL;
    bench_check(idem_world_create(&def, &level, &bench_error));
    add_body3(level, IDEM_STATIC, IDEM_VEC3(0, 0, 0), idem_asset_geometry(grid));
    idem_asset_release(grid);
    free(bits);
    return level;
}

static void measure_forks(const bench_settings *settings) {
    meter used = {0};
    idem_world *level = make_level(&(idem_allocator){allocate, release, &used}, settings->lanes),
               *forks[FORKS];
    const idem_geometry kinds[3] = {idem_ball(IDEM_FX(0.25)),
                                    idem_capsule(IDEM_FX(0.15625), IDEM_FX(0.15625)),
                                    idem_box3(IDEM_VEC3(0.25, 0.25, 0.25))};
    size_t most = 0;
    for (int i = 0; i < FORKS; i++) {
        size_t before = used.bytes;
        bench_check(idem_world_fork(level, &forks[i], &bench_error));
        for (int body = 0; body < FORK_BODIES; body++) {
            idem_vec3 at = {(10 + i % 100 + body % 7) * IDEM_FX_ONE, IDEM_FX(16.75),
                            (10 + body / 7) * IDEM_FX_ONE};
            add_body3(forks[i], IDEM_DYNAMIC, at, kinds[body % 3]);
        }
        for (int tick = 0; tick < FORK_TICKS; tick++) {
            bench_accept(forks[i], idem_world_step(forks[i]));
        }
        most = used.bytes - before > most ? used.bytes - before : most;
    }
    bench_print_ratio("largest of 200 forks of a voxel level / 1 MB", (double)most / 1e3, 1000, "kB", 1);
    for (int i = 0; i < FORKS; i++) {
        idem_world_destroy(forks[i]);
    }
    idem_world_destroy(level);
}

static void run(const bench_settings *settings) {
    printf("Activity: a step with its hash and checkpoint; best of %d.\n", settings->runs);
    bench_print_columns("against");
    measure_idlers(settings, "arena2d + 100,000 sleeping bodies / arena2d", IDEM_DYNAMIC);
    measure_idlers(settings, "arena2d + 100,000 static bodies / arena2d", IDEM_STATIC);
    measure_tenfold(settings, "arena2d", "ten of arena2d / one");
    measure_tenfold(settings, "arena3d", "ten of arena3d / one");
    measure_forks(settings);
}

const bench_section bench_activity = {"activity", "idle bodies, ten times the awake ones, and forks", run};
