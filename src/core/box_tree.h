// A tree of boxes that come, go and move, on a coarse grid. It is a cache: its form depends on its history,
// so nothing may depend on the order of its visits.
#ifndef IDEM_CORE_BOX_TREE_H
#define IDEM_CORE_BOX_TREE_H

#include "core/table.h"

// Both ends belong to it. Coordinates are within ±(2^30 + 2^26). In 2D, z is 0.
struct grid_box {
    int32_t low[3], high[3];
};

ALWAYS_INLINE bool grid_boxes_overlap(const struct grid_box *a, const struct grid_box *b) {
    return (a->low[0] <= b->high[0]) & (b->low[0] <= a->high[0]) & (a->low[1] <= b->high[1]) &
           (b->low[1] <= a->high[1]) & (a->low[2] <= b->high[2]) & (b->low[2] <= a->high[2]);
}

// A tree is one cache table with records of this type, its root and free nodes included. Empty is empty.
struct tree_node {
    struct grid_box box;
    uint32_t links[4];
};

bool idm_tree_reserve(struct table *tree, uint32_t more_leaves);

// After reserving. Returns the leaf, which stays the same until it is removed.
uint32_t idm_tree_insert(struct table *tree, const struct grid_box *box, uint32_t item);

// Neither allocates.
void idm_tree_remove(struct table *tree, uint32_t leaf);
void idm_tree_move(struct table *tree, uint32_t leaf, const struct grid_box *box);

// Visits exactly the items whose box overlaps, until the visitor returns false.
typedef bool tree_visitor(void *context, uint32_t item);
void idm_tree_query(const struct table *tree, const struct grid_box *box, tree_visitor *visit, void *context);

// A box that moves by translation × limit, where the limit is from 0 to 1. A visitor may lower it.
struct grid_cast {
    struct grid_box box;
    int64_t translation[3];
    idem_fx limit;
};

// Visits at least the items whose box the cast touches, roughly nearest first.
void idm_tree_cast(const struct table *tree, const struct grid_cast *cast, tree_visitor *visit,
                   void *context);

#endif
