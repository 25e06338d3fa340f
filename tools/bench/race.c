// Runs the engines in turn on a scene, and prints each one's best time and its quality.
#include "bench/race.h"

#include "bench/quality.h"

#include <math.h>
#include <stdlib.h>

// The Makefile defines each as the address of its adapter, where it found the peer.
#ifndef BOX2D_ENGINE
#define BOX2D_ENGINE NULL
#endif
#ifndef BOX3D_ENGINE
#define BOX3D_ENGINE NULL
#endif
#ifndef JOLT_ENGINE
#define JOLT_ENGINE NULL
#endif

#define PEER_COUNT 3

static const struct {
    const char *name, *variable;
    int dimensions;
    bool has_joints; // whether its adapter builds them
    const bench_engine *engine;
} peers[PEER_COUNT] = {
    {"Box2D", "BOX2D_PREFIX", 2, true, BOX2D_ENGINE},
    {"Box3D", "BOX3D_PREFIX", 3, true, BOX3D_ENGINE},
    {"Jolt", "JOLT_PREFIX", 3, false, JOLT_ENGINE},
};

typedef struct entrant {
    const bench_engine *engine;
    double step_us, save_us; // the mean over a run's ticks, in the best run so far
    bench_quality quality;
    double gap; // the widest of any joint at any tick
} entrant;

static entrant enter(const bench_engine *engine) {
    return (entrant){.engine = engine, .step_us = INFINITY, .save_us = INFINITY};
}

static void read_poses(const bench_engine *engine, const void *world, const bench_scene *scene,
                       bench_pose *poses) {
    for (size_t i = 0; i < scene->body_count; i++) {
        poses[i] = engine->pose(world, i);
    }
}

static void run_once(entrant *runner, const bench_scene *scene, idem_lanes lanes) {
    const bench_engine *engine = runner->engine;
    void *world = engine->create(scene, lanes);
    bench_pose *poses = bench_allocate(scene->body_count * sizeof *poses);
    double stepping = 0, saving = 0;
    for (int tick = 0; tick < scene->ticks; tick++) {
        double start = bench_now_us();
        engine->step(world);
        double stepped = bench_now_us();
        stepping += stepped - start;
        if (engine->save) {
            engine->save(world);
            saving += bench_now_us() - stepped;
        }
        if (scene->joint_count > 0 && !engine->save) {
            read_poses(engine, world, scene, poses);
            runner->gap = fmax(runner->gap, bench_widest_gap(scene, poses));
        }
    }
    runner->step_us = fmin(runner->step_us, stepping / scene->ticks);
    runner->save_us = fmin(runner->save_us, saving / scene->ticks);
    read_poses(engine, world, scene, poses);
    runner->quality = bench_judge(scene, poses);
    free(poses);
    engine->destroy(world);
}

static void print_row(const bench_scene *scene, const entrant *runner, const char *ratio,
                      const char *saving) {
    const bench_quality *quality = &runner->quality;
    printf("%-10s %-6s %9.1f %9s %18s", scene->name, runner->engine->name, runner->step_us, ratio, saving);
    if (scene->is_pyramid) {
        printf(" %9.1f %9.1f", quality->sink * 1e3, quality->drift * 1e3);
    } else {
        printf(" %9s %9s", "-", "-");
    }
    printf(" %10.1f %5zu", quality->overlap * 1e3, quality->lost);
    if (scene->joint_count > 0) {
        printf(" %7.1f\n", runner->gap * 1e3);
    } else {
        printf(" %7s\n", "-");
    }
}

static idem_lanes lanes_in_use(idem_lanes wanted) {
    idem_world_def def = idem_world_def_2d();
    def.lanes = wanted;
    idem_world *world = NULL;
    bench_check(idem_world_create(&def, &world, &bench_error));
    bench_check(idem_world_read(world, &def, &bench_error));
    idem_world_destroy(world);
    return def.lanes;
}

void bench_print_heading(idem_lanes lanes, int runs, bool with_peers) {
    printf("Idem %s, %s lanes; one thread, %d substeps, sleep off; best of %d.\n", idem_version(),
           idem_lanes_name(lanes_in_use(lanes)), BENCH_SUBSTEPS, runs);
    for (size_t i = 0; with_peers && i < PEER_COUNT; i++) {
        if (!peers[i].engine) {
            printf("%s is left out: set %s to where it is installed.\n", peers[i].name, peers[i].variable);
        }
    }
    printf("\n%-10s %-6s %9s %9s %18s %9s %9s %10s %5s %7s\n", "scene", "engine", "step us", "Idem/peer",
           "checkpoint+hash", "sink mm", "drift mm", "overlap mm", "lost", "gap mm");
    fflush(stdout);
}

// Returns how many can run the scene.
static size_t enter_peers(const bench_scene *scene, entrant *field) {
    size_t count = 0;
    for (size_t i = 0; i < PEER_COUNT; i++) {
        if (peers[i].engine && peers[i].dimensions == scene->dimensions &&
            (peers[i].has_joints || scene->joint_count == 0)) {
            field[count++] = enter(peers[i].engine);
        }
    }
    return count;
}

void bench_race(const bench_scene *scene, idem_lanes lanes, int runs, bool with_peers) {
    // Saving disturbs the processor's caches, so it has runs of its own and the steps compared are plain.
    enum { OURS, OURS_SAVING, FIRST_PEER };
    entrant field[FIRST_PEER + PEER_COUNT];
    field[OURS] = enter(&bench_idem);
    field[OURS_SAVING] = enter(&bench_idem_with_rollback);
    size_t count = FIRST_PEER + (with_peers ? enter_peers(scene, field + FIRST_PEER) : 0);
    for (int run = 0; run < runs; run++) {
        for (size_t i = 0; i < count; i++) {
            run_once(&field[i], scene, lanes);
        }
    }

    char text[64];
    double step_us = field[OURS].step_us, save_us = field[OURS_SAVING].save_us;
    snprintf(text, sizeof text, "%.1f us %5.1f%%", save_us, 100 * save_us / step_us);
    print_row(scene, &field[OURS], "", text);
    for (size_t i = FIRST_PEER; i < count; i++) {
        snprintf(text, sizeof text, "%.2f", step_us / field[i].step_us);
        print_row(scene, &field[i], text, "");
    }
    fflush(stdout);
}

void bench_print_starts_heading(int starts) {
    printf("The mean over %d nudged starts, its standard error, and the worst.\n\n", starts);
    printf("%-10s %-6s %17s %7s %17s %7s %5s\n", "scene", "engine", "overlap mm", "worst", "gap mm", "worst",
           "lost");
}

static void print_tally(const bench_tally *tally) {
    if (tally->count == 0) {
        printf(" %17s %7s", "-", "-");
        return;
    }
    printf(" %8.1f +- %5.1f %7.1f", bench_mean(tally) * 1e3, bench_standard_error(tally) * 1e3,
           tally->worst * 1e3);
}

void bench_race_starts(size_t scene_index, idem_lanes lanes, int starts, bool with_peers) {
    entrant field[1 + PEER_COUNT];
    bench_tally overlaps[1 + PEER_COUNT] = {0}, gaps[1 + PEER_COUNT] = {0};
    size_t lost[1 + PEER_COUNT] = {0}, count = 0;
    for (int start = 1; start <= starts; start++) {
        bench_scene scene;
        bench_scene_create(scene_index, &scene);
        bench_scene_nudge(&scene, (unsigned)start);
        field[0] = enter(&bench_idem);
        count = 1 + (with_peers ? enter_peers(&scene, field + 1) : 0);
        for (size_t i = 0; i < count; i++) {
            run_once(&field[i], &scene, lanes);
            bench_count(&overlaps[i], field[i].quality.overlap);
            if (scene.joint_count > 0) {
                bench_count(&gaps[i], field[i].gap);
            }
            lost[i] += field[i].quality.lost;
        }
        bench_scene_destroy(&scene);
    }
    for (size_t i = 0; i < count; i++) {
        printf("%-10s %-6s", bench_scene_name(scene_index), field[i].engine->name);
        print_tally(&overlaps[i]);
        print_tally(&gaps[i]);
        printf(" %5zu\n", lost[i]);
    }
    fflush(stdout);
}
