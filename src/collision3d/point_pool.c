// Pools of contact points that share a normal.
#include "collision3d/point_pool.h"

#include "collision3d/triangles.h"

// Keeps the deepest point and the outermost in eight directions. Those survive in whatever order points come.
static void thin_out(struct point_pool *pool) {
    static const int directions[8][2] = {{5, 1},   {2, 3},   {-1, 5}, {-3, 2},
                                         {-5, -1}, {-2, -3}, {1, -5}, {3, -2}};
    int axis = vec3_dominant_axis(pool->normal);
    uint64_t keep = 0;
    for (size_t d = 0; d <= COUNT_OF(directions); d++) {
        int best = 0;
        idem_fx best_score = IDEM_FX_MIN;
        for (int i = 0; i < pool->count; i++) {
            idem_vec3 at = pool->points[i].on_a;
            idem_fx score = d == COUNT_OF(directions) ? -pool->points[i].separation
                                                      : vec3_at(at, (axis + 1) % 3) * directions[d][0] +
                                                            vec3_at(at, (axis + 2) % 3) * directions[d][1];
            if (score > best_score) {
                best = i;
                best_score = score;
            }
        }
        keep |= UINT64_C(1) << best;
    }
    for (pool->count = 0; keep != 0; keep &= keep - 1) {
        pool->points[pool->count++] = pool->points[lowest_bit(keep)];
    }
}

static void empty_pool(struct point_pool *pool, struct manifold_set *set) {
    struct manifold manifold = {.normal = pool->normal, .feature = pool->feature};
    manifold.point_count = idm_manifold_choose(set, pool->normal, pool->points, pool->count);
    for (int i = 0; i < manifold.point_count; i++) {
        manifold.points[i] = pool->points[i];
    }
    idm_manifold_set_add(set, &manifold);
}

static struct point_pool *pool_for(struct point_pools *pools, idem_vec3 normal, struct manifold_set *set) {
    struct point_pool *pool = &pools->pools[0];
    for (int i = 0; i < pools->count; i++) {
        if (vec3_largest(vec3_sub(pools->pools[i].normal, normal)) <= EDGE_FLAT_SINE) {
            return &pools->pools[i];
        }
        pool = pools->pools[i].count < pool->count ? &pools->pools[i] : pool;
    }
    if (pools->count < MAX_POOLS) {
        pool = &pools->pools[pools->count++];
    } else {
        empty_pool(pool, set);
    }
    pool->least = IDEM_FX_MAX;
    pool->count = 0;
    return pool;
}

void idm_pools_add(struct point_pools *pools, const struct manifold *manifold, struct manifold_set *set) {
    struct point_pool *pool = pool_for(pools, manifold->normal, set);
    if (pool->count + manifold->point_count > POOL_POINTS) {
        thin_out(pool);
    }
    for (int i = 0; i < manifold->point_count; i++) {
        pool->points[pool->count++] = manifold->points[i];
        // The lead keeps rounding from choosing between triangles that are level.
        if (manifold->points[i].separation + set->slop / 1024 < pool->least) {
            pool->least = manifold->points[i].separation;
            pool->normal = manifold->normal;
            pool->feature = manifold->feature;
        }
    }
}

void idm_pools_empty(struct point_pools *pools, struct manifold_set *set) {
    for (int i = 0; i < pools->count; i++) {
        empty_pool(&pools->pools[i], set);
    }
    pools->count = 0;
}
