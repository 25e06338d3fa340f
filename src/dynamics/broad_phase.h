// The broad phase: fat boxes round shapes, the trees that hold them, and the pairs that they make.
//
// A shape's fat box is state, since it decides when pairs begin and end. It always holds the shape and half
// the margin, so two shapes that could have a contact are always a pair.
#ifndef IDEM_DYNAMICS_BROAD_PHASE_H
#define IDEM_DYNAMICS_BROAD_PHASE_H

#include "dynamics/motion.h"

#define MAX_GRID ((1 << 30) + (1 << 26))

ALWAYS_INLINE int grid_shift(const idem_world *world) {
    return 32 - GRID_BITS + world->tuning.unit_shift;
}

// The grid's box round the bounds, when they are grown by `padding`.
ALWAYS_INLINE struct grid_box grid_box_round(const idem_world *world, const struct bounds *bounds,
                                             idem_fx padding) {
    struct grid_box box = {{0, 0, 0}, {0, 0, 0}};
    for (int axis = 0; axis < 3; axis++) {
        if (axis < world->dimensions) {
            int64_t low = i64_floor_shift(vec3_at(bounds->low, axis) - padding, grid_shift(world));
            int64_t high = i64_floor_shift(vec3_at(bounds->high, axis) + padding, grid_shift(world)) + 1;
            box.low[axis] = (int32_t)fx_clamp(low, -MAX_GRID, MAX_GRID);
            box.high[axis] = (int32_t)fx_clamp(high, -MAX_GRID, MAX_GRID);
        }
    }
    return box;
}

ALWAYS_INLINE bool box_holds(const struct grid_box *outer, const struct grid_box *inner) {
    return (outer->low[0] <= inner->low[0]) & (outer->low[1] <= inner->low[1]) &
           (outer->low[2] <= inner->low[2]) & (inner->high[0] <= outer->high[0]) &
           (inner->high[1] <= outer->high[1]) & (inner->high[2] <= outer->high[2]);
}

static inline struct bounds bounds_swept(struct bounds bounds, idem_vec3 shift) {
    return (struct bounds){vec3_add(bounds.low, vec3_min(shift, VEC3_ZERO)),
                           vec3_add(bounds.high, vec3_max(shift, VEC3_ZERO))};
}

static inline int tree_for(idem_body_type type) {
    return type == IDEM_STATIC ? CACHE_STATIC_TREE : CACHE_MOVING_TREE;
}

// Gives a shape a new fat box for where it is, and a place in its tree if it has none, which must have room.
// The next step finds its pairs.
void idm_place_shape(idem_world *world, uint32_t shape);

// Takes it out of its tree, if it is in it.
void idm_lift_shape(idem_world *world, uint32_t shape);

// Has the next step look again at what the shape meets.
void idm_unpair_shape(idem_world *world, uint32_t shape);

#endif
