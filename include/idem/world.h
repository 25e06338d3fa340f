// Worlds: creating, stepping and their settings.
//
// One thread at a time may change a world. Any number may read one (through a const pointer) that is not
// being changed. Functions with a 2 or a 3 in their name refuse a world of the other dimension.
#ifndef IDEM_WORLD_H
#define IDEM_WORLD_H

#include "limits.h"
#include "types.h"

IDEM_BEGIN_C

// The instruction set of the solver. It changes the speed, never a result.
typedef enum idem_lanes {
    IDEM_LANES_BEST = 0,
    IDEM_LANES_SCALAR = 1,
    IDEM_LANES_AVX2 = 2,
    IDEM_LANES_AVX512 = 3,
    IDEM_LANES_NEON = 4,
    IDEM_LANES_WASM = 5 // in a build for WebAssembly with -msimd128
} idem_lanes;

IDEM_API bool idem_lanes_available(idem_lanes lanes);   // in this build, on this processor
IDEM_API const char *idem_lanes_name(idem_lanes lanes); // "best", "scalar", "avx2", "avx512", "neon", "wasm"

// Lengths in this API are in the world's units, masses in kilograms, times in seconds and angles in radians.
// Members whose name has "metres" are the exception, and follow units_per_metre by themselves.
typedef struct idem_world_def {
    uint32_t size;                  // of this struct, set by the init function
    uint32_t dimensions;            // 2 or 3
    uint32_t revision;              // of the results, up to idem_revision() (1, in every version)
    uint32_t tick_rate;             // ticks a second, 10 to 1,000 (60)
    uint32_t substeps;              // 1 to 64 (4)
    bool sleep;                     // whether bodies at rest fall asleep (true)
    idem_vec3 gravity;              // (10 along -y)
    idem_fx units_per_metre;        // 1/64 to 1,024 (1); rescales ranges and tolerances, not gravity
    idem_fx bounce_metres_a_second; // slower impacts do not bounce (1)
    idem_fx hit_metres_a_second;    // slower impacts make no hit event (1)
    uint64_t seed;                  // of idem_world_random

    // Part of the game's rules: a command past one is refused, on every machine alike.
    uint32_t max_bodies, max_shapes;   // (1,048,576 and 2,097,152; at most 16,777,216)
    uint32_t max_pairs;                // of shapes that are near each other (2,097,152; at most 16,777,216)
    uint32_t max_contacts, max_joints; // (1,048,576; at most 16,777,216)
    uint32_t max_particles, max_rod_points; // (1,048,576, which is the most)

    // These are no part of the state.
    idem_lanes lanes;
    idem_allocator allocator;
    idem_limits limits;
} idem_world_def;

IDEM_API void idem_world_def_init(idem_world_def *def, size_t size, uint32_t dimensions);

static inline idem_world_def idem_world_def_2d(void) {
    idem_world_def def;
    idem_world_def_init(&def, sizeof def, 2);
    return def;
}

static inline idem_world_def idem_world_def_3d(void) {
    idem_world_def def;
    idem_world_def_init(&def, sizeof def, 3);
    return def;
}

IDEM_API idem_status idem_world_create(const idem_world_def *def, idem_world **world, idem_error *error);
IDEM_API void idem_world_destroy(idem_world *world); // null is ignored

// Reads the present settings into an initialised def. `lanes` is the set in use, never IDEM_LANES_BEST, and
// `limits` has the defaults filled in.
IDEM_API idem_status idem_world_read(const idem_world *world, idem_world_def *def, idem_error *error);

// The last refusal of a call that changes this world. Never null, and no later success clears it.
IDEM_API const idem_error *idem_world_error(const idem_world *world);

// Advances by exactly one tick. If it runs out of memory or meets a limit, the world is marked failed and
// accepts only a restore, a load or its destruction.
IDEM_API idem_status idem_world_step(idem_world *world);

IDEM_API uint64_t idem_world_tick(const idem_world *world); // how many steps are done
IDEM_API uint32_t idem_world_dimensions(const idem_world *world);

// Both wake every body if they change something. Gravity is at most 100,000 m/s² along each axis.
IDEM_API idem_status idem_world2_set_gravity(idem_world *world, idem_vec2 gravity);
IDEM_API idem_status idem_world3_set_gravity(idem_world *world, idem_vec3 gravity);
IDEM_API idem_status idem_world_set_sleep(idem_world *world, bool sleep);

IDEM_API idem_status idem_world_set_lanes(idem_world *world, idem_lanes lanes);

// Draws 64 bits from the world's own generator, which rolls back and replays with it.
IDEM_API idem_status idem_world_random(idem_world *world, uint64_t *bits);

// Rebuilds all that is derived from the state, as a load does. No result changes, which this lets you check.
IDEM_API idem_status idem_world_drop_caches(idem_world *world);

IDEM_END_C
#endif
