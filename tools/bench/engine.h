// What the benchmark needs of a physics engine.
#ifndef IDEM_BENCH_ENGINE_H
#define IDEM_BENCH_ENGINE_H

#include "bench/scenes.h"
#include "idem/fx.h"
#include "idem/state.h"
#include "idem/world.h"

IDEM_BEGIN_C

typedef struct bench_pose {
    bench_vec position;
    bench_vec axes[3]; // the body's x, y and z, in the world
} bench_pose;

typedef struct bench_engine {
    const char *name;
    void *(*create)(const bench_scene *scene, idem_lanes lanes); // only Idem reads `lanes`
    void (*step)(void *world);
    void (*save)(void *world); // if not null, it follows every step and is timed apart
    bench_pose (*pose)(const void *world, size_t body);
    void (*destroy)(void *world);
} bench_engine;

extern const bench_engine bench_idem, bench_idem_with_rollback;
extern const bench_engine bench_box2d, bench_box3d, bench_jolt; // each only if it was built in

// A figure from a run that went wrong is worth nothing, so these end the program on failure.
void bench_require(bool holds, const char *problem);
void *bench_allocate(size_t size); // zeroed
idem_checkpoint *bench_checkpoint(void);
void bench_accept(const idem_world *world, idem_status status); // of a call that changes the world
void bench_check(idem_status status);                           // of one that was given &bench_error
extern idem_error bench_error;

idem_vec3 bench_fixed(bench_vec v);

double bench_now_us(void); // from some fixed time

bench_pose bench_pose2(double x, double y, double cosine, double sine);
bench_pose bench_pose3(bench_vec position, double x, double y, double z, double w); // from a quaternion

IDEM_END_C
#endif
