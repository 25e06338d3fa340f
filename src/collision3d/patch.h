// The manifolds of pairs of convex shapes. The pair's limit is the set's margin.
#ifndef IDEM_COLLISION3D_PATCH_H
#define IDEM_COLLISION3D_PATCH_H

#include "collision3d/search.h"
#include "core/manifold.h"

// How much shallower another axis must be to be taken in place of a face.
static inline idem_fx face_preference(idem_fx slop) {
    return slop / 8;
}

// The least gap that shows a pair to be apart. It is not 0, or the rule below would be for ever coming and
// going between shapes that rest on each other.
static inline idem_fx least_apart(idem_fx slop) {
    return slop / 32;
}

// Whether an axis with this gap will do beside the best. A pair that is apart needs an axis that separates
// it.
static inline bool gap_will_do(idem_fx gap, idem_fx best, idem_fx slop) {
    return gap >= best - face_preference(slop) && (gap >= 0 || best <= least_apart(slop));
}

// The points of the other shape that are over a face of a, or of b, and within the margin; there may be none.
// Returns the least of their separations, or IDEM_FX_MAX.
idem_fx idm_face_manifold(const struct convex_pair *pair, const struct convex_face *face, bool of_b,
                          const struct manifold_set *set, struct manifold *manifold);

#define NEAREST_POINT_ID 0U

// The patch around a separation that is within the margin, for a pair that has no ball.
void idm_spread_contact(const struct convex_pair *pair, const struct separation *separation,
                        const struct manifold_set *set, struct manifold *manifold);

// The same for any pair.
ALWAYS_INLINE void manifold_around(const struct convex_pair *pair, const struct separation *separation,
                                   const struct manifold_set *set, struct manifold *manifold) {
    if (pair->a->kind != IDEM_BALL && pair->b->kind != IDEM_BALL) {
        idm_spread_contact(pair, separation, set, manifold);
        return;
    }
    manifold->normal = separation->normal;
    manifold->feature = 0;
    manifold->point_count = 1;
    manifold->points[0] = (struct manifold_point){separation->point, separation->distance, NEAREST_POINT_ID};
}

// Fills in the set and returns true, unless the boxes meet in a way that needs their true separation.
bool idm_collide_boxes(const struct convex_pair *pair, struct manifold_set *set);

#endif
