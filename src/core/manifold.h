// Manifolds: the patches in which two geometries touch, or nearly do.
#ifndef IDEM_CORE_MANIFOLD_H
#define IDEM_CORE_MANIFOLD_H

#include "core/vec3.h"

#define MANIFOLD_MAX_POINTS 4 // 2 in 2D
#define MAX_MANIFOLDS 12      // of one pair

// Its twin on b is on_a + normal × separation.
struct manifold_point {
    idem_vec3 on_a;
    idem_fx separation;
    uint32_t id; // the same for as long as the same features meet, and unlike the others in its manifold
};

struct manifold {
    idem_vec3 normal;       // of unit length, from a to b
    uint64_t feature;       // of the part with the deepest point, if a or b is a compound; otherwise 0
    uint64_t other_feature; // set only if both are compounds: b's, and `feature` is a's
    int point_count;        // at least 1
    struct manifold_point points[MANIFOLD_MAX_POINTS];
};

struct manifold_set {
    // The question.
    int dimensions;
    idem_fx margin; // points that are farther apart are left out; 2 cm in the world's units
    idem_fx slop;   // 5 mm in the world's units
    idem_vec3 lead; // with a field: half the way that the other will go meanwhile, in the field's frame

    // The answer: at most one manifold for a convex pair.
    int count;
    idem_fx clearance; // if there is none, a lower bound of the distance; it may be left at 0
    struct manifold manifolds[MAX_MANIFOLDS];
};

// Moves to the front the at most 2 (in 2D) or 4 points that best stand for all, and returns how many. The
// deepest is one of them, to within a small part of the slop.
int idm_manifold_reduce(const struct manifold_set *set, idem_vec3 normal, struct manifold_point *points,
                        int count);

// The same, but even from a few points it leaves out those that repeat another or lie between others.
int idm_manifold_choose(const struct manifold_set *set, idem_vec3 normal, struct manifold_point *points,
                        int count);

// Adds the manifold of one part of a compound. It joins one with nearly the same normal, if there is one;
// when the set is full, the shallowest gives way.
void idm_manifold_set_add(struct manifold_set *set, const struct manifold *manifold);

#endif
