// How a static hierarchy lies in memory: eight boxes to a node, in 16 bits of a frame that nodes share.
#ifndef IDEM_CORE_BVH_NODE_H
#define IDEM_CORE_BVH_NODE_H

#include "core/bvh.h"

#define BVH_WIDTH 8
#define BVH_MAX_DEPTH 64
#define BVH_GRID_BITS 30 // items are within ±2^30 on the hierarchy's grid
#define BVH_HIGH 3       // from an axis's low end to its high one

// A link is the index of a node, or of an item if it has BVH_LEAF.
#define BVH_LEAF (UINT32_C(1) << 31)
#define BVH_OWN_FRAME (UINT32_C(1) << 30) // the node's frame is made from its box in the parent
#define BVH_INDEX (BVH_OWN_FRAME - 1)

// Two cache lines. Node 0 is the root. A spare slot's box runs from INT16_MAX to -INT16_MAX.
struct bvh_node {
    int16_t ends[6][BVH_WIDTH]; // low and then high, by axis
    uint32_t links[BVH_WIDTH];
};

// Each frame has steps at least 2^BVH_FRAME_GAIN times finer than the one around it, and the root's are at
// most 2^16 of the grid's.
#define BVH_FRAME_GAIN 4
#define BVH_MAX_FRAMES (16 / BVH_FRAME_GAIN + 1)
#define BVH_FRAME_SPAN 65000 // in steps, which leaves room for rounding outwards

static inline struct bvh_frame bvh_frame_around(const int64_t ends[6]) {
    struct bvh_frame frame;
    int64_t size = 0;
    for (int axis = 0; axis < 3; axis++) {
        frame.origin[axis] = (ends[axis] + ends[BVH_HIGH + axis]) / 2;
        size = fx_max(size, ends[BVH_HIGH + axis] - ends[axis]);
    }
    frame.shift = bit_length((uint64_t)size / BVH_FRAME_SPAN);
    return frame;
}

static inline struct bvh_frame bvh_frame_of_slot(const struct bvh_frame *outer, const struct bvh_node *node,
                                                 int slot) {
    int64_t ends[6];
    for (int end = 0; end < 6; end++) {
        ends[end] = outer->origin[end % 3] + node->ends[end][slot] * (INT64_C(1) << outer->shift);
    }
    return bvh_frame_around(ends);
}

#endif
