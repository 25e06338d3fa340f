// Gathers the points of many coplanar triangles, so that the four that stand for them are chosen only once.
// Choosing again after each triangle would wear away the patch's corners.
#ifndef IDEM_COLLISION3D_POINT_POOL_H
#define IDEM_COLLISION3D_POINT_POOL_H

#include "core/manifold.h"

#define MAX_POOLS 4
#define POOL_POINTS 48

struct point_pool {
    idem_vec3 normal;
    uint64_t feature;
    idem_fx least; // of the separations
    int count;
    struct manifold_point points[POOL_POINTS];
};

struct point_pools {
    int count;
    struct point_pool pools[MAX_POOLS];
};

// When there is no pool for a new normal, the smallest is emptied into the set.
void idm_pools_add(struct point_pools *pools, const struct manifold *manifold, struct manifold_set *set);
void idm_pools_empty(struct point_pools *pools, struct manifold_set *set);

#endif
