// Two threads of the built-in pool against one, which must reach the same state.
#include "bench/trials.h"

#include "idem/tasks.h"

#include <math.h>
#include <stdatomic.h>

enum { RALLY_US = 20000, TRIPS_A_LAP = 100 };
enum { SERVED, RETURNED, OVER };

// The threads meet after every colour of contacts, so the time that a word takes between cores limits the
// gain.
typedef struct rally {
    atomic_int ball;
    double best_trip_ns;
} rally;

static void serve(rally *game) {
    for (double end = bench_now_us() + RALLY_US, start; (start = bench_now_us()) < end;) {
        int trips = 0;
        for (int spins = 0; trips < TRIPS_A_LAP && spins < 1000000; spins++) {
            if (atomic_load(&game->ball) == RETURNED) {
                atomic_store(&game->ball, SERVED);
                trips++;
            }
        }
        if (trips == TRIPS_A_LAP) {
            game->best_trip_ns = fmin(game->best_trip_ns, (bench_now_us() - start) * 1e3 / TRIPS_A_LAP);
        }
    }
    atomic_store(&game->ball, OVER);
}

static void play_rally(void *job, uint32_t worker) {
    rally *game = job;
    if (worker == 0) {
        serve(game);
    }
    for (int ball; (ball = atomic_load(&game->ball)) != OVER;) {
        if (ball == SERVED) {
            atomic_compare_exchange_strong(&game->ball, &ball, RETURNED);
        }
    }
}

static double round_trip_ns(idem_pool *pool) {
    rally game = {SERVED, INFINITY};
    idem_pool_run(pool, play_rally, &game, 2);
    return game.best_trip_ns;
}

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
    double trip_ns = INFINITY;
    for (int run = 0; run < settings->runs; run++) {
        uint64_t expected = play(&scene, settings->lanes, NULL, &one);
        bench_require(play(&scene, settings->lanes, pool, &two) == expected,
                      "two threads reached another state");
        trip_ns = fmin(trip_ns, round_trip_ns(pool));
    }
    bench_print_ratio(name, bench_total_us(&two) / scene.ticks, bench_total_us(&one) / scene.ticks, "us",
                      target);
    printf("  a round trip between the cores: %.0f ns at best\n", trip_ns);
    bench_scene_destroy(&scene);
}

static void run(const bench_settings *settings) {
    idem_pool *pool = NULL;
    bench_check(idem_pool_create(2, NULL, &pool, &bench_error));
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
