// What the sections share: the peers, ground and bodies, a watch, and the form of a row.
#include "bench/trials.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define CELL 0.5

size_t bench_entrants(const bench_settings *settings, int dimensions, const bench_trials *entrants[2]) {
    static const bench_trials *const peers[4] = {
        NULL,
#ifdef BOX2D_ENGINE
        [2] = &bench_box2d_trials,
#endif
#ifdef BOX3D_ENGINE
        [3] = &bench_box3d_trials,
#endif
    };
    entrants[0] = &bench_idem_trials;
    entrants[1] = peers[dimensions];
    return settings->with_peers && entrants[1] ? 2 : 1;
}

bench_scene bench_scene_named(const char *name) {
    size_t index = 0;
    while (strcmp(bench_scene_name(index), name) != 0) {
        bench_require(++index < BENCH_SCENE_COUNT, "a section names a scene that does not exist");
    }
    bench_scene scene;
    bench_scene_create(index, &scene);
    return scene;
}

bench_scene bench_scene_empty(int dimensions, size_t capacity) {
    return (bench_scene){.dimensions = dimensions, .bodies = bench_allocate(capacity * sizeof(bench_body))};
}

static double hill_height(double x, double z) {
    return round(1024 * (0.75 * cos(0.5 * x) * cos(0.5 * z) + 0.125 * sin(1.7 * x + 1.1 * z))) / 1024;
}

bench_ground bench_ground_create(int dimensions) {
    size_t columns = dimensions == 2 ? 2049 : 161, rows = dimensions == 2 ? 1 : columns;
    bench_ground ground = {.dimensions = dimensions,
                           .half_width = (double)(columns - 1) * CELL / 2,
                           .points = bench_allocate(columns * rows * sizeof(bench_vec)),
                           .corners = bench_allocate(6 * columns * rows * sizeof(uint32_t))};
    for (size_t row = 0; row < rows; row++) {
        for (size_t column = 0; column < columns; column++) {
            double x = (double)column * CELL - ground.half_width;
            double z = dimensions == 2 ? 0 : (double)row * CELL - ground.half_width;
            uint32_t at = (uint32_t)ground.point_count++, behind = at - (uint32_t)columns;
            ground.points[at] = (bench_vec){x, hill_height(x, z), z};
            if (row > 0 && column > 0) {
                const uint32_t cell[6] = {behind - 1, at - 1, behind, behind, at - 1, at};
                memcpy(&ground.corners[3 * ground.triangle_count], cell, sizeof cell);
                ground.triangle_count += 2;
            }
        }
    }
    return ground;
}

void bench_ground_destroy(bench_ground *ground) {
    free(ground->points);
    free(ground->corners);
}

double bench_ground_height(const bench_ground *ground, bench_vec at) {
    double x = floor(at.x / CELL) * CELL, z = floor(at.z / CELL) * CELL;
    double u = (at.x - x) / CELL, v = (at.z - z) / CELL;
    double along_x = hill_height(x + CELL, z), along_z = hill_height(x, z + CELL);
    if (ground->dimensions == 2 || u + v <= 1) {
        return (1 - u - v) * hill_height(x, z) + u * along_x + v * along_z;
    }
    return (u + v - 1) * hill_height(x + CELL, z + CELL) + (1 - v) * along_x + (1 - u) * along_z;
}

double bench_random(uint32_t *seed) {
    *seed = *seed * 1664525u + 1013904223u;
    return (double)((*seed >> 12) % 2049) / 1024 - 1;
}

bench_body bench_random_body(int dimensions, bench_vec position, uint32_t *seed) {
    const bench_body kinds[3] = {
        {.form = BENCH_BALL, .radius = 0.25},
        {.form = BENCH_CAPSULE, .radius = 0.15625, .half_length = 0.15625},
        {.form = BENCH_BOX, .half_extents = {0.25, 0.25, dimensions == 2 ? 0 : 0.25}},
    };
    bench_body body = kinds[(int)(1024 * (bench_random(seed) + 1)) % 3];
    body.position = position;
    return body;
}

void bench_end_lap(bench_watch *watch, size_t lap, double start_us) {
    double took = bench_now_us() - start_us;
    bench_require(lap < BENCH_MAX_LAPS, "too many laps");
    watch->best_us[lap] = watch->best_us[lap] > 0 ? fmin(watch->best_us[lap], took) : took;
}

double bench_total_us(const bench_watch *watch) {
    double total = 0;
    for (size_t lap = 0; lap < BENCH_MAX_LAPS; lap++) {
        total += watch->best_us[lap];
    }
    return total;
}

void bench_print_columns(const char *against) {
    printf("\n%-46s %13s %13s %7s %7s\n", "", "Idem", against, "ratio", "target");
}

// Without a figure to compare with, or without a target, 0 stands for it.
void bench_print_ratio(const char *what, double ours, double other, const char *unit, double target) {
    printf("%-46s %10.1f %2s", what, ours, unit);
    if (other > 0) {
        printf(" %10.1f %2s %7.3f", other, unit, ours / other);
    }
    if (other > 0 && target > 0) {
        printf(" %7.2f  %s", target, ours / other <= target ? "met" : "MISSED");
    }
    puts("");
    fflush(stdout);
}
