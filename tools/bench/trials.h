// What sections need of an engine beyond stepping it, and what they share to time it.
#ifndef IDEM_BENCH_TRIALS_H
#define IDEM_BENCH_TRIALS_H

#include "bench/sections.h"

// Hilly ground about the origin. In 2D it is a chain from left to right; in 3D, a mesh.
typedef struct bench_ground {
    int dimensions;
    double half_width;
    bench_vec *points;
    uint32_t *corners; // three a triangle, counter-clockwise from above
    size_t point_count, triangle_count;
} bench_ground;

typedef struct bench_cast {
    bench_body shape; // where it starts; a ray has only the position
    bench_vec shift;
} bench_cast;

#define BENCH_MISS 2.0

// These take a world from the engine's `create`, which begins with the engine's own handle to it.
typedef struct bench_trials {
    const bench_engine *engine;
    void (*add_ground)(void *world, const bench_ground *ground); // to one world at a time
    void (*prepare_casts)(void *world);                          // may be null
    double (*ray)(const void *world, const bench_cast *cast);    // the first hit's fraction, or BENCH_MISS
    double (*sweep)(const void *world, const bench_cast *cast);
    void (*save)(void *world); // hashes it, and replaces the one state that the adapter keeps
    void (*restore)(void *world);
    void (*release)(void); // what the adapter keeps, once the world is destroyed
} bench_trials;

extern const bench_trials bench_idem_trials, bench_box2d_trials, bench_box3d_trials;

// Idem, and then the peer for that dimension if it is built in and wanted. Returns how many.
size_t bench_entrants(const bench_settings *settings, int dimensions, const bench_trials *entrants[2]);

static inline idem_world *bench_idem_world(const void *world) {
    return *(idem_world *const *)world;
}

// The caller destroys these.
bench_scene bench_scene_named(const char *name);
bench_scene bench_scene_empty(int dimensions, size_t capacity);
bench_ground bench_ground_create(int dimensions);
void bench_ground_destroy(bench_ground *ground);

double bench_ground_height(const bench_ground *ground, bench_vec at);

// From -1 to 1, a multiple of 1/1024.
double bench_random(uint32_t *seed);

// One of the piles' three shapes, on a dynamic body.
bench_body bench_random_body(int dimensions, bench_vec position, uint32_t *seed);

// Times work that is the same in every run, in laps. Each lap's best counts, so that an interruption spoils
// one lap and not a whole run. It starts as all zero.
#define BENCH_MAX_LAPS 600
typedef struct bench_watch {
    double best_us[BENCH_MAX_LAPS];
} bench_watch;

void bench_end_lap(bench_watch *watch, size_t lap, double start_us);
double bench_total_us(const bench_watch *watch);

void bench_print_columns(const char *against);
void bench_print_ratio(const char *what, double ours, double other, const char *unit, double target);

#endif
