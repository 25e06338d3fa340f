// The searches that find the separation of any two convex shapes from their farthest points alone.
#ifndef IDEM_COLLISION3D_SEARCH_H
#define IDEM_COLLISION3D_SEARCH_H

#include "collision3d/convex.h"
#include "collision3d/simplex.h"

// Two shapes in one frame.
struct convex_pair {
    const struct convex *a, *b;
    idem_fx slop;
    idem_fx limit; // any distance beyond this may be answered with a lower bound that is beyond it too
};

// The length at which a search stops.
static inline idem_fx search_tolerance(const struct convex_pair *pair) {
    return fx_max(pair->slop / 4096, 8);
}

// Whether the pair spans so much that the last bit of a unit vector's length is worth a thousandth of the
// slop.
static inline bool is_remote(const struct convex_pair *pair) {
    return vec3_largest(pair->b->position) >> 22 > fx_min(pair->slop, FAR_APART >> 23);
}

// The vertex of b − a that is lowest along a direction.
static inline struct simplex_vertex lowest_vertex(const struct convex_pair *pair, idem_vec3 direction) {
    idem_vec3 on_a = convex_support(pair->a, direction);
    return (struct simplex_vertex){vec3_sub(convex_support(pair->b, vec3_negate(direction)), on_a), on_a};
}

// By the method of Gilbert, Johnson and Keerthi. The first shape is at the frame's origin.
struct separation idm_search_separation(const struct convex_pair *pair);

struct way_out {
    idem_vec3 direction;
    idem_vec3 on_a;  // the point of a's core that leaves last
    bool is_settled; // otherwise the search met its bound, and the point is a guess
};

// For cores that touch or overlap, from a simplex that holds the origin. By van den Bergen's expanding
// polytope.
struct way_out idm_search_way_out(const struct convex_pair *pair, const struct simplex *start);

// By a closed form where there is one, and otherwise by the searches.
struct separation idm_convex_separation(const struct convex_pair *pair);

#endif
