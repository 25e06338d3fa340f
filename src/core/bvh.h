// A bounding-volume hierarchy over items that never move: the segments of a chain, the triangles of a mesh.
// In 2D, every z is 0.
//
// Unlike a box tree it is no cache. Contacts are merged in the order of its visits, so the way that it is
// built and walked is part of a revision's results.
#ifndef IDEM_CORE_BVH_H
#define IDEM_CORE_BVH_H

#include "core/geometry.h"

#define BVH_MAX_ITEMS (UINT32_C(1) << 24)

// Where a node's coordinates count from on the grid, and their steps of 2^shift.
struct bvh_frame {
    int64_t origin[3];
    int shift;
};

struct bvh {
    struct bounds bounds; // of all the items, exactly
    const struct bvh_node *nodes;
    struct bvh_frame frame; // of the root
    uint32_t item_count;
    int shift; // the grid counts in steps of 2^shift raw units
};

typedef struct bounds bvh_measurer(const void *context, uint32_t item);
typedef void bvh_visitor(void *context, uint32_t item);

// The bytes that 1 to BVH_MAX_ITEMS items need: a multiple of 8, and under 1.15 × 2^30.
size_t idm_bvh_size(uint32_t item_count);

// Builds into idm_bvh_size bytes, aligned to 4, which the hierarchy then points to. The items are numbered
// from 0 and lie within ±2^26.
void idm_bvh_build(struct bvh *bvh, void *memory, uint32_t item_count, bvh_measurer *measure,
                   const void *context);

// Visits, once each, the items whose bounds the cast touches, and perhaps some that it narrowly misses: by
// under 2^-10 of the size of them all, and by less where they are small, down to 2^-24 of the largest
// coordinate (or 256 raw units). The nearest branch comes first. The cast's limit is at most 1, and is read
// again after each visit.
void idm_bvh_visit(const struct bvh *bvh, const struct box_cast *cast, bvh_visitor *visit, void *context);

#endif
