// Particles: light points with a radius and a lifetime, for sparks and debris.
//
// They come in swarms, which share a material and a filter. Particles bounce off shapes and are pushed by
// bodies, but push nothing themselves, and pass through each other.
#ifndef IDEM_PARTICLES_H
#define IDEM_PARTICLES_H

#include "shape.h"

IDEM_BEGIN_C

#define IDEM_MAX_PARTICLES (1 << 20) // the most that a world's max_particles may be

typedef struct idem_swarm {
    uint32_t index, generation;
} idem_swarm;

// It serves both dimensions.
typedef struct idem_swarm_def {
    uint32_t size;
    idem_fx friction;      // with a shape's, the geometric mean counts (0.6)
    idem_fx restitution;   // with a shape's, the larger counts (0.5)
    idem_fx damping;       // the air's, as a body's linear_damping (0)
    idem_fx gravity_scale; // (1)
    idem_filter filter;    // (layer 1, and meets all)
    uint64_t owner;        // the game's own
} idem_swarm_def;

// In 2D, every z is 0. It never grows.
typedef struct idem_particle {
    idem_vec3 position, velocity;
    idem_fx radius;   // 1 mm to 1 m
    idem_fx lifetime; // the seconds that it has left: above 0 and up to 10^9, in whole ticks but at least one
    uint64_t owner;   // the game's own
} idem_particle;

IDEM_API void idem_swarm_def_init(idem_swarm_def *def, size_t size);

static inline idem_swarm_def idem_swarm_def_default(void) {
    idem_swarm_def def;
    idem_swarm_def_init(&def, sizeof def);
    return def;
}

// Returns the null handle on failure. A swarm begins empty, and lasts until it is destroyed.
IDEM_API idem_swarm idem_swarm_create(idem_world *world, const idem_swarm_def *def);
IDEM_API idem_status idem_swarm_destroy(idem_world *world, idem_swarm swarm); // with its particles

// Takes all of a def, such as one that was read. A change wakes the particles that rest.
IDEM_API idem_status idem_swarm_set(idem_world *world, idem_swarm swarm, const idem_swarm_def *def);

// Adds all the particles, or none. One that leaves the world's range expires.
IDEM_API idem_status idem_swarm_emit(idem_world *world, idem_swarm swarm, const idem_particle *particles,
                                     size_t count);
IDEM_API idem_status idem_swarm_clear(idem_world *world, idem_swarm swarm);

// ---- Reading. Lists write at most `capacity` items, and set `count` to how many there are in all.

IDEM_API bool idem_swarm_exists(const idem_world *world, idem_swarm swarm);

// By rising index.
IDEM_API idem_status idem_world_swarms(const idem_world *world, idem_swarm *swarms, size_t capacity,
                                       size_t *count, idem_error *error);

// Reads the swarm's settings into an initialised def.
IDEM_API idem_status idem_swarm_read(const idem_world *world, idem_swarm swarm, idem_swarm_def *def,
                                     idem_error *error);

// Their order is the same on every machine, but changes as particles expire: tell them apart by `owner`.
IDEM_API idem_status idem_swarm_particles(const idem_world *world, idem_swarm swarm, idem_particle *particles,
                                          size_t capacity, size_t *count, idem_error *error);

static inline bool idem_swarm_is_null(idem_swarm swarm) {
    return swarm.generation == 0;
}

static inline bool idem_swarm_equal(idem_swarm a, idem_swarm b) {
    return a.index == b.index && a.generation == b.generation;
}

IDEM_END_C
#endif
