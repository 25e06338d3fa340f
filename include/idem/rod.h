// Rods: ropes and cables, as chains of points that can be pinned to the world or tied to bodies.
//
// A rod collides with shapes along its whole length, but not with itself, other rods or particles. It pulls
// on the bodies that it is tied to and pushes those that it touches, and sleeps and wakes with them.
#ifndef IDEM_ROD_H
#define IDEM_ROD_H

#include "shape.h"

IDEM_BEGIN_C

#define IDEM_ROD_MAX_POINTS 1024
#define IDEM_ROD_RIGID IDEM_FX_MAX // as stiff as a rod can be

typedef struct idem_rod {
    uint32_t index, generation;
} idem_rod;

// It serves both dimensions. Lengths are in the world's units.
typedef struct idem_rod_def {
    uint32_t size;
    idem_fx radius; // 1 mm to 10 m (0 is 2 cm)
    idem_fx length; // at rest, up to 250 m a segment; the segments keep their proportions (0 is as it is)
    idem_fx mass;   // of the whole rod (1)

    idem_fx stretch_stiffness; // EA: the force that would double its length (IDEM_ROD_RIGID)
    idem_fx bend_stiffness;    // EI: the moment that bends it to a radius of one unit (0)

    idem_fx damping;       // the air's, as a body's linear_damping (0.5)
    idem_fx gravity_scale; // (1)
    idem_fx friction;      // (0.6)
    idem_filter filter;    // (layer 1, and meets all)
    uint64_t owner;        // the game's own
} idem_rod_def;

IDEM_API void idem_rod_def_init(idem_rod_def *def, size_t size);

static inline idem_rod_def idem_rod_def_default(void) {
    idem_rod_def def;
    idem_rod_def_init(&def, sizeof def);
    return def;
}

// From 2 to IDEM_ROD_MAX_POINTS points in the world, each 1 mm to 250 m from the last. These return the null
// handle on failure.
IDEM_API idem_rod idem_rod2_create(idem_world *world, const idem_rod_def *def, const idem_vec2 *points,
                                   size_t count);
IDEM_API idem_rod idem_rod3_create(idem_world *world, const idem_rod_def *def, const idem_vec3 *points,
                                   size_t count);

IDEM_API idem_status idem_rod_destroy(idem_world *world, idem_rod rod);

// ---- Changing. A change wakes the rod; setting what is set already does not. Points count from 0.

// Takes all of a def, such as one that was read. A new length in each tick makes a winch.
IDEM_API idem_status idem_rod_set(idem_world *world, idem_rod rod, const idem_rod_def *def);

// Holds a point at a place in the world. It travels there in the next step, so a pin that is given a new
// place in each tick drags the rod along.
IDEM_API idem_status idem_rod2_pin(idem_world *world, idem_rod rod, uint32_t point, idem_vec2 position);
IDEM_API idem_status idem_rod3_pin(idem_world *world, idem_rod rod, uint32_t point, idem_vec3 position);

// Holds a point at an anchor in a body's own frame, within 500 m of its origin. The tie is idle while the
// body is disabled, and destroying the body releases it.
IDEM_API idem_status idem_rod2_tie(idem_world *world, idem_rod rod, uint32_t point, idem_body body,
                                   idem_vec2 anchor);
IDEM_API idem_status idem_rod3_tie(idem_world *world, idem_rod rod, uint32_t point, idem_body body,
                                   idem_vec3 anchor);

// Undoes a pin or a tie.
IDEM_API idem_status idem_rod_release(idem_world *world, idem_rod rod, uint32_t point);

IDEM_API idem_status idem_rod2_set_velocity(idem_world *world, idem_rod rod, uint32_t point,
                                            idem_vec2 velocity);
IDEM_API idem_status idem_rod3_set_velocity(idem_world *world, idem_rod rod, uint32_t point,
                                            idem_vec3 velocity);

// ---- Reading. Lists write at most `capacity` items, and set `count` to how many there are in all.

IDEM_API bool idem_rod_exists(const idem_world *world, idem_rod rod);
IDEM_API bool idem_rod_is_awake(const idem_world *world, idem_rod rod);

// By rising index.
IDEM_API idem_status idem_world_rods(const idem_world *world, idem_rod *rods, size_t capacity, size_t *count,
                                     idem_error *error);

// Reads the rod's settings into an initialised def.
IDEM_API idem_status idem_rod_read(const idem_world *world, idem_rod rod, idem_rod_def *def,
                                   idem_error *error);

typedef enum idem_rod_hold { IDEM_ROD_FREE = 0, IDEM_ROD_PINNED = 1, IDEM_ROD_TIED = 2 } idem_rod_hold;

// In 2D, every z is 0. It never grows.
typedef struct idem_rod_point {
    idem_vec3 position, velocity;
    idem_fx rest_length, tension; // of the segment to the next point, or 0; the tension is a force
    idem_vec3 anchor;             // of a pin or a tie, as it was given
    idem_body body;               // null unless it is tied
    uint32_t hold;                // an idem_rod_hold
    uint32_t touching;            // 1 if that segment presses on a shape
} idem_rod_point;

IDEM_API idem_status idem_rod_points(const idem_world *world, idem_rod rod, idem_rod_point *points,
                                     size_t capacity, size_t *count, idem_error *error);

static inline bool idem_rod_is_null(idem_rod rod) {
    return rod.generation == 0;
}

static inline bool idem_rod_equal(idem_rod a, idem_rod b) {
    return a.index == b.index && a.generation == b.generation;
}

IDEM_END_C
#endif
