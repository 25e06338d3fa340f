// What the characters' section needs of an engine, and the settings that both share.
#ifndef IDEM_BENCH_WALKERS_H
#define IDEM_BENCH_WALKERS_H

#include "bench/engine.h"

IDEM_BEGIN_C

#include "bench/trials.h"

#define WALKER_COUNT 200
#define WALKER_RADIUS 0.3
#define WALKER_HALF_LENGTH 0.6
#define WALKER_SKIN 0.02
#define WALKER_STEP_HEIGHT 0.3
#define WALKER_SNAP_DISTANCE 0.3
#define WALKER_SLOPE_LIMIT 0.7853981633974483 // 45 degrees

typedef struct bench_course {
    bench_ground ground;
    bench_scene steps;              // static boxes
    bench_vec starts[WALKER_COUNT]; // of the capsules' centres
} bench_course;

typedef struct bench_walker {
    bench_vec position;
    bool on_floor;
} bench_walker;

typedef struct bench_walkers {
    void *(*create)(const bench_course *course, idem_lanes lanes);
    bench_walker (*move)(void *world, size_t walker, bench_vec walk); // for a tick; it adds gravity
    void (*step)(void *world);
    void (*destroy)(void *world);
} bench_walkers;

extern const bench_walkers bench_jolt_walkers; // only if it was built in

IDEM_END_C
#endif
