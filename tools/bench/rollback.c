// What rolling back costs: beside Box2D's snapshots, beside the steps themselves, and in a file.
#include "bench/trials.h"

enum { CYCLES = 40, DEPTH = 8 };

// Each of the three follows a fresh step, so that everything which moves has changed.
static void run_cycles(const bench_trials *entrant, void *world, bench_watch *watch) {
    for (size_t cycle = 0; cycle < CYCLES; cycle++) {
        entrant->engine->step(world);
        double start = bench_now_us();
        entrant->save(world);
        bench_end_lap(watch, 0, start);
        entrant->engine->step(world);
        start = bench_now_us();
        entrant->restore(world);
        bench_end_lap(watch, 1, start);
    }
}

static void *play(const bench_engine *engine, const bench_scene *scene, idem_lanes lanes) {
    void *world = engine->create(scene, lanes);
    for (int tick = 0; tick < scene->ticks; tick++) {
        engine->step(world);
    }
    return world;
}

static void measure_cycle(const bench_settings *settings) {
    bench_scene scene = bench_scene_named("pile2d");
    const bench_trials *entrants[2];
    size_t engines = bench_entrants(settings, 2, entrants);
    void *worlds[2];
    bench_watch watches[2] = {0};
    for (size_t i = 0; i < engines; i++) {
        worlds[i] = play(entrants[i]->engine, &scene, settings->lanes);
    }
    for (size_t i = 0; i < (size_t)settings->runs * engines; i++) {
        run_cycles(entrants[i % engines], worlds[i % engines], &watches[i % engines]);
    }
    bench_print_ratio("pile2d: checkpoint + restore + hash / Box2D's", bench_total_us(&watches[0]),
                      bench_total_us(&watches[1]), "us", 0.25);
    for (size_t i = 0; i < engines; i++) {
        entrants[i]->engine->destroy(worlds[i]);
        entrants[i]->release();
    }
    bench_scene_destroy(&scene);
}

static void measure_size(const bench_settings *settings, const char *name, const char *title,
                         double peer_kb) {
    bench_scene scene = bench_scene_named(name);
    void *world = play(&bench_idem, &scene, settings->lanes);
    idem_bytes snapshot = {0};
    bench_check(idem_world_save(bench_idem_world(world), &snapshot, &bench_error));
    bench_print_ratio(title, (double)snapshot.size / 1e3, peer_kb, "kB", 0.35);
    idem_bytes_free(&snapshot);
    bench_idem.destroy(world);
    bench_scene_destroy(&scene);
}

// Plays a scene in stretches of DEPTH ticks: each plainly, and then again as a rollback.
static void replay_stretches(const bench_scene *scene, idem_lanes lanes, idem_checkpoint *const *ring,
                             bench_watch *plain, bench_watch *rolled) {
    void *game = bench_idem.create(scene, lanes);
    idem_world *world = bench_idem_world(game);
    bench_accept(world, idem_world_checkpoint(world, ring[0]));
    for (size_t lap = 0; lap < (size_t)scene->ticks / DEPTH; lap++) {
        double start = bench_now_us();
        for (size_t i = 0; i < DEPTH; i++) {
            bench_idem.step(game);
        }
        bench_end_lap(plain, lap, start);
        uint64_t expected = idem_world_hash(world), hash = 0;
        start = bench_now_us();
        bench_accept(world, idem_world_restore(world, ring[0]));
        for (size_t i = 1; i <= DEPTH; i++) {
            bench_idem.step(game);
            hash = idem_world_hash(world);
            bench_accept(world, idem_world_checkpoint(world, ring[i % DEPTH]));
        }
        bench_end_lap(rolled, lap, start);
        bench_require(hash == expected, "a rollback reached another state");
    }
    bench_idem.destroy(game);
}

static void measure_rollback(const bench_settings *settings, const char *name, const char *title) {
    bench_scene scene = bench_scene_named(name);
    idem_checkpoint *ring[DEPTH];
    for (size_t i = 0; i < DEPTH; i++) {
        ring[i] = bench_checkpoint();
    }
    bench_watch plain = {0}, rolled = {0};
    for (int run = 0; run < settings->runs; run++) {
        replay_stretches(&scene, settings->lanes, ring, &plain, &rolled);
    }
    int laps = scene.ticks / DEPTH;
    bench_print_ratio(title, bench_total_us(&rolled) / laps, bench_total_us(&plain) / laps, "us", 1.1);
    for (size_t i = 0; i < DEPTH; i++) {
        idem_checkpoint_destroy(ring[i]);
    }
    bench_scene_destroy(&scene);
}

static void run(const bench_settings *settings) {
    printf("Rollback; best of %d.\n", settings->runs);
    bench_print_columns("against");
    measure_cycle(settings);
    measure_rollback(settings, "arena2d", "arena2d: a rollback of 8 ticks / the 8 steps");
    measure_rollback(settings, "arena3d", "arena3d: a rollback of 8 ticks / the 8 steps");
    measure_size(settings, "pile2d", "pile2d: snapshot / Box2D's after zstd -3", 1020);
    measure_size(settings, "pile3d", "pile3d: snapshot / Box3D's after zstd -3", 2588);
}

const bench_section bench_rollback = {"rollback", "checkpoints, restores, hashes and snapshot sizes", run};
