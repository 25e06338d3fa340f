// What rods and particles share. They keep no pairs, but look for the shapes in their way when they move.
#ifndef IDEM_DYNAMICS_OBSTACLES_H
#define IDEM_DYNAMICS_OBSTACLES_H

#include "dynamics/broad_phase.h"
#include "dynamics/scratch.h"
#include "dynamics/vectors.h"
#include "idem/draw.h"

#define MIN_THIN_RADIUS (FX_RATIO(1, 1000) - 2) // metres

// ---- Finding shapes

ALWAYS_INLINE struct grid_box box_between(const idem_world *world, idem_vec3 a, idem_vec3 b,
                                          idem_fx padding) {
    return grid_box_round(world, &(struct bounds){vec3_min(a, b), vec3_max(a, b)}, padding);
}

ALWAYS_INLINE void widen_box(struct grid_box *box, const struct grid_box *other) {
    for (int axis = 0; axis < 3; axis++) {
        box->low[axis] = other->low[axis] < box->low[axis] ? other->low[axis] : box->low[axis];
        box->high[axis] = other->high[axis] > box->high[axis] ? other->high[axis] : box->high[axis];
    }
}

// One that widening replaces, and that overlaps nothing.
#define NO_BOX ((struct grid_box){{INT32_MAX, INT32_MAX, INT32_MAX}, {INT32_MIN, INT32_MIN, INT32_MIN}})

// The farthest along any axis that the surface of an awake body goes in a tick, or -1 if none is awake.
idem_fx idm_longest_stride(const idem_world *world);

// Holds a shape for a tick before now and a tick after.
struct grid_box idm_swept_box(const idem_world *world, uint32_t shape);

enum { STATIC_OBSTACLES = 1, RESTING_OBSTACLES = 2, AWAKE_OBSTACLES = 4, ALL_OBSTACLES = 7 };

struct lookout {
    idem_world *world;
    idem_fx stride;            // see idm_longest_stride
    const idem_filter *filter; // or null, for every solid shape
    struct buffer *found;      // keyed: the shapes, rising
};

// Finds the solid shapes of these kinds whose swept boxes overlap a box.
idem_status idm_look_out(const struct lookout *lookout, const struct grid_box *box, int kinds);

#define FOR_EACH_FOUND(at, buffer) \
    for (const struct keyed *at = ITEMS(buffer, struct keyed), \
                            *at##_end = (at) ? (at) + ITEM_COUNT(buffer, struct keyed) : NULL; \
         (at) != at##_end; (at)++)

// ---- Touching them. Points and bounds are in the geometry's frame.

bool idm_has_facets_in(const idem_world *world, const struct geometry *compound, struct bounds bounds);
bool idm_is_in_terrain(const struct geometry *geometry, idem_vec3 point);

// For a ball whose centre is in terrain. False if it is too deep to come out, and so is buried.
bool idm_find_way_up(const idem_world *world, const struct geometry *terrain, idem_vec3 centre,
                     idem_fx radius, struct separation *way, uint64_t *feature);

idem_vec3 idm_belt_velocity(const idem_world *world, uint32_t shape); // a conveyor's, in the world

// ---- The rest

// What a time keeps of a speed, and what gravity adds to it.
struct fall {
    idem_fx kept;
    idem_vec3 gain;
};
struct fall idm_fall_during(const idem_world *world, int64_t time, idem_fx damping, idem_fx gravity_scale);

// Wakes the rods and particles in a box where something solid has come, gone or changed.
void idm_disturb(idem_world *world, const struct grid_box *box);
void idm_disturb_near(idem_world *world, uint32_t shape);

#endif
