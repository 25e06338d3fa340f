// What rods and particles share. They keep no pairs, but look for the shapes in their way when they move.
#ifndef IDEM_DYNAMICS_OBSTACLES_H
#define IDEM_DYNAMICS_OBSTACLES_H

#include "dynamics/broad_phase.h"
#include "dynamics/scratch.h"
#include "idem/draw.h"

#define MIN_THIN_RADIUS (FX_RATIO(1, 1000) - 2) // metres

// ---- Vectors

ALWAYS_INLINE idem_vec3 vec3_step(idem_vec3 from, idem_vec3 direction, idem_fx distance) {
    return vec3_add(from, vec3_scale(direction, distance));
}

ALWAYS_INLINE idem_vec3 vec3_times(idem_vec3 v, int64_t whole) {
    return (idem_vec3){v.x * whole, v.y * whole, v.z * whole};
}

ALWAYS_INLINE idem_vec3 vec3_over(idem_vec3 v, int64_t whole) {
    return (idem_vec3){v.x / whole, v.y / whole, v.z / whole};
}

ALWAYS_INLINE idem_vec3 vec3_within(idem_vec3 v, idem_fx most) {
    return (idem_vec3){fx_clamp(v.x, -most, most), fx_clamp(v.y, -most, most), fx_clamp(v.z, -most, most)};
}

ALWAYS_INLINE idem_vec3 vec3_during(idem_vec3 rate, int64_t time) {
    return (idem_vec3){over_time(rate.x, time), over_time(rate.y, time), over_time(rate.z, time)};
}

// What is at right angles to a unit vector.
ALWAYS_INLINE idem_vec3 vec3_beside(idem_vec3 v, idem_vec3 unit) {
    return vec3_step(v, unit, -vec3_dot(v, unit));
}

// Keeps its direction.
static inline idem_vec3 vec3_no_longer(idem_vec3 v, idem_fx most) {
    if (vec3_largest(v) <= most / 2 || vec3_length(v) <= most) {
        return v;
    }
    return vec3_scale(idem_vec3_normalize(v), most);
}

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

static inline bool filters_meet(const idem_filter *a, const idem_filter *b) {
    return (a->layers & b->mask) != 0 && (b->layers & a->mask) != 0;
}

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

// For a table of slots that has no caches. The lowest free slot may be the one past the end.
uint32_t idm_lowest_free_slot(const struct table *slots);
void idm_free_plain_slot(struct table *slots, uint32_t index);
bool idm_slot_has_generation(const struct table *slots, uint32_t index, uint32_t generation);

// Checks the arguments of a public function that fills a list.
idem_status idm_check_list(const idem_world *world, const void *items, const char *name, size_t capacity,
                           const size_t *count, idem_error *error);

#endif
