// Two threads of the built-in pool against one, which must reach the same state.
#include "bench/trials.h"

#include "idem/tasks.h"

static uint64_t play(const bench_scene *scene, idem_lanes lanes, idem_pool *pool, bench_watch *watch) {
    void *game = bench_idem.create(scene, lanes);
    idem_world *world = bench_idem_world(game);
    idem_tasks_def tasks = idem_tasks_def_of_pool(pool, 2);
    bench_accept(world, idem_world_set_tasks(world, pool ? &tasks : NULL));
    for (size_t tick = 0; tick < (size_t)scene->ticks; tick++) {
        double start = bench_now_us();
        bench_idem.step(game);
        bench_end_lap(watch, tick, start);
    }
    uint64_t hash = idem_world_hash(world);
    bench_idem.destroy(game);
    return hash;
}

static void measure(const bench_settings *settings, idem_pool *pool, const char *name, double target) {
    bench_scene scene = bench_scene_named(name);
    bench_watch one = {0}, two = {0};
    for (int run = 0; run < settings->runs; run++) {
        uint64_t expected = play(&scene, settings->lanes, NULL, &one);
        bench_require(play(&scene, settings->lanes, pool, &two) == expected,
                      "two threads reached another state");
    }
    bench_print_ratio(name, bench_total_us(&two) / scene.ticks, bench_total_us(&one) / scene.ticks, "us",
                      target);
    bench_scene_destroy(&scene);
}

static void run(const bench_settings *settings) {
    idem_pool *pool = NULL;
    idem_error error = {0};
    bench_require(idem_pool_create(2, NULL, &pool, &error) == IDEM_OK, error.message);
    printf("Threads: a step on two; best of %d.\n", settings->runs);
    bench_print_columns("one thread");
    measure(settings, pool, "pile2d", 1 / 1.5);
    measure(settings, pool, "pile3d", 1 / 1.5);
    // The arenas stay on the calling thread, so the two times differ only by noise, which is allowed 2%.
    measure(settings, pool, "arena2d", 1.02);
    measure(settings, pool, "arena3d", 1.02);
    idem_pool_destroy(pool);
}

const bench_section bench_threads = {"threads", "two threads against one", run};
