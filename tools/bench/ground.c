// Bodies that fall on a chain or a mesh, and roll into its valleys.
#include "bench/trials.h"

#include <math.h>
#include <stdlib.h>

enum { BODIES = 900, ROW = 30, TICKS = 300 };

static bench_scene make_scene(int dimensions) {
    bench_scene scene = bench_scene_empty(dimensions, BODIES);
    uint32_t seed = 3;
    for (int i = 0; i < BODIES; i++) {
        int row = i / ROW;
        bench_vec at = dimensions == 2 ? (bench_vec){i - BODIES / 2.0, 1.5, 0}
                                       : (bench_vec){2 * (i % ROW) - ROW, 1.5, 2 * row - ROW};
        at.x += bench_random(&seed) / 8;
        scene.bodies[scene.body_count++] = bench_random_body(dimensions, at, &seed);
    }
    return scene;
}

// How far a box's corner, or the lowest point of a round end, lies under the ground; negative above it.
static double depth_of(const bench_body *body, const bench_pose *pose, const bench_ground *ground) {
    const double half[3] = {body->half_extents.x, body->half_extents.y + body->half_length,
                            body->half_extents.z};
    double deepest = -INFINITY;
    for (int corner = 0; corner < 8; corner++) {
        bench_vec at = pose->position;
        for (int axis = 0; axis < 3; axis++) {
            double reach = corner >> axis & 1 ? half[axis] : -half[axis];
            bench_vec along = pose->axes[axis];
            at = (bench_vec){at.x + reach * along.x, at.y + reach * along.y, at.z + reach * along.z};
        }
        deepest = fmax(deepest, bench_ground_height(ground, at) - (at.y - body->radius));
    }
    return deepest;
}

typedef struct outcome {
    bench_watch watch;
    double depth;
    double usual_depth; // the median box's: to hold bodies clear of the ground is not exact either
    size_t lost;
} outcome;

static int by_size(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void run_once(const bench_trials *entrant, const bench_scene *scene, const bench_ground *ground,
                     idem_lanes lanes, outcome *out) {
    void *world = entrant->engine->create(scene, lanes);
    entrant->add_ground(world, ground);
    for (size_t tick = 0; tick < TICKS; tick++) {
        double start = bench_now_us();
        entrant->engine->step(world);
        bench_end_lap(&out->watch, tick, start);
    }
    double box_depths[BODIES] = {0};
    size_t boxes = 0;
    out->lost = 0;
    for (size_t i = 0; i < scene->body_count; i++) {
        bench_pose pose = entrant->engine->pose(world, i);
        if (pose.position.y < bench_ground_height(ground, pose.position)) {
            out->lost++;
            continue;
        }
        double depth = depth_of(&scene->bodies[i], &pose, ground);
        out->depth = fmax(out->depth, depth);
        if (scene->bodies[i].form == BENCH_BOX) {
            box_depths[boxes++] = depth;
        }
    }
    qsort(box_depths, boxes, sizeof *box_depths, by_size);
    out->usual_depth = box_depths[boxes / 2];
    entrant->engine->destroy(world);
    entrant->release();
}

static void measure(const bench_settings *settings, const char *title, int dimensions) {
    bench_scene scene = make_scene(dimensions);
    bench_ground ground = bench_ground_create(dimensions);
    const bench_trials *entrants[2];
    size_t engines = bench_entrants(settings, dimensions, entrants);
    outcome outcomes[2] = {0};
    for (size_t i = 0; i < (size_t)settings->runs * engines; i++) {
        run_once(entrants[i % engines], &scene, &ground, settings->lanes, &outcomes[i % engines]);
    }
    bench_print_ratio(title, bench_total_us(&outcomes[0].watch) / TICKS,
                      bench_total_us(&outcomes[1].watch) / TICKS, "us", 1.5);
    for (size_t i = 0; i < engines; i++) {
        printf("  %s: at most %.1f mm under the ground, the median box %.1f mm %s it, %zu lost\n",
               entrants[i]->engine->name, outcomes[i].depth * 1e3, fabs(outcomes[i].usual_depth) * 1e3,
               outcomes[i].usual_depth < 0 ? "above" : "under", outcomes[i].lost);
    }
    bench_scene_destroy(&scene);
    bench_ground_destroy(&ground);
}

static void run(const bench_settings *settings) {
    printf("Ground: a step of %d bodies on hills; best of %d.\n", BODIES, settings->runs);
    bench_print_columns("Box2D, Box3D");
    measure(settings, "a chain of 2,048 segments", 2);
    measure(settings, "a mesh of 51,200 triangles", 3);
}

const bench_section bench_on_ground = {"ground", "bodies on a chain and a mesh, beside Box2D and Box3D", run};
