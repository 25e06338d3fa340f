// The distance between any two convex shapes.
//
// Whatever direction a search ends on, at its bound or not, the answer is the gap measured along it. So it
// can fall short of the distance but never exceed it.
#include "collision3d/search.h"

#define MAX_STEPS 64
#define FAR_DIVISOR 16

struct search {
    const struct convex_pair *pair;
    bool far; // whether the simplex is divided by FAR_DIVISOR
    struct simplex simplex;
    idem_vec3 direction;
};

enum outcome { APART, BEYOND_LIMIT, TOUCHING };

static idem_vec3 shrunk(idem_vec3 v) {
    return (idem_vec3){v.x / FAR_DIVISOR, v.y / FAR_DIVISOR, v.z / FAR_DIVISOR};
}

static struct simplex_vertex next_vertex(const struct search *search, idem_vec3 direction) {
    if (!search->far) {
        return lowest_vertex(search->pair, direction);
    }
    struct convex b = *search->pair->b;
    b.position = VEC3_ZERO;
    struct simplex_vertex vertex =
        lowest_vertex(&(struct convex_pair){.a = search->pair->a, .b = &b}, direction);
    vertex.at = vec3_add(shrunk(vertex.at), shrunk(search->pair->b->position));
    return vertex;
}

// The gap along a normal, given the vertex that is lowest along it.
static idem_fx gap_at(const struct search *search, idem_vec3 normal, idem_vec3 lowest) {
    idem_fx radii = search->pair->a->radius + search->pair->b->radius;
    if (!is_remote(search->pair)) {
        return vec3_dot(normal, lowest) - radii;
    }
    idem_fx gap = true_height(direction_of(normal), lowest) - 4; // less what rounding may have added
    return wide_saturate(wide_sub(wide_mul(gap, search->far ? FAR_DIVISOR : 1), wide_from(radii)));
}

static bool is_beyond_limit(const struct search *search, idem_vec3 lowest) {
    idem_fx limit = search->pair->limit;
    return rough_height(search->direction, lowest) > limit &&
           gap_at(search, idem_vec3_normalize(search->direction), lowest) > limit;
}

static idem_vec3 first_direction(const struct search *search) {
    const struct convex_pair *pair = search->pair;
    idem_vec3 offset =
        search->far ? pair->b->position : vec3_sub(convex_centre(pair->b), convex_centre(pair->a));
    return direction_of(vec3_is_zero(offset) ? (idem_vec3){0, 1, 0} : offset);
}

static enum outcome approach(struct search *search) {
    struct simplex *simplex = &search->simplex;
    idem_fx tolerance = search_tolerance(search->pair);
    search->direction = first_direction(search);
    for (int step = 0; step < MAX_STEPS; step++) {
        struct simplex_vertex vertex = next_vertex(search, search->direction);
        // A vertex that has been met before gains nothing, so it ends the search here.
        if (step > 0 &&
            rough_height(search->direction, vec3_sub(simplex->vertices[0].at, vertex.at)) <= tolerance) {
            return APART;
        }
        if (is_beyond_limit(search, vertex.at)) {
            simplex->vertices[0] = vertex;
            simplex->count = 1;
            return BEYOND_LIMIT;
        }
        simplex->vertices[simplex->count++] = vertex;
        search->direction = idm_simplex_reduce(simplex);
        if (rough_height(search->direction, simplex->vertices[0].at) <= tolerance) {
            return TOUCHING;
        }
    }
    return APART;
}

// Whether a normal leaves the shape by the curved side of a cylinder, to within a sine.
static bool is_sideways(const struct convex *convex, idem_vec3 normal, idem_fx sine) {
    return convex->kind == IDEM_CYLINDER && fx_abs(vec3_dot(convex->axes.y, normal)) <= sine;
}

// On a curved side the searches find the normal only to the square root of their tolerance, which would make
// a rolling cylinder rattle. The line from its axis to the other's nearest edge gives it exactly.
static void polish_side(const struct convex_pair *pair, struct separation *separation) {
    if (!is_sideways(pair->a, separation->normal, FX_ONE / 32) &&
        !is_sideways(pair->b, separation->normal, FX_ONE / 32)) {
        return;
    }
    struct segment a = idm_convex_edge(pair->a, separation->normal);
    struct segment b = idm_convex_edge(pair->b, vec3_negate(separation->normal));
    idem_vec3 on_a;
    idem_vec3 on_b;
    idm_segments_nearest(&a, &b, &on_a, &on_b);
    idem_vec3 normal = idem_vec3_normalize(vec3_sub(on_b, on_a));
    if (vec3_is_zero(normal)) {
        return;
    }
    idem_fx gap = convex_gap(pair->a, pair->b, normal);
    idem_fx between_edges = vec3_dot(normal, vec3_sub(on_b, on_a)) - a.radius - b.radius;
    idem_fx tolerance = search_tolerance(pair);
    if (gap >= separation->distance - tolerance / 8 && fx_abs(gap - between_edges) <= tolerance) {
        *separation = (struct separation){gap, normal, vec3_advance(on_a, normal, a.radius)};
    }
}

struct separation idm_search_separation(const struct convex_pair *pair) {
    struct search search;
    search.pair = pair;
    search.far = vec3_largest(pair->b->position) > FAR_APART;
    search.simplex.count = 0;
    enum outcome outcome = approach(&search);

    idem_vec3 on_core;
    if (outcome == TOUCHING) {
        search.direction = idm_search_way_out(pair, &search.simplex, &on_core);
    } else {
        on_core = idm_simplex_nearest(&search.simplex).on_a;
    }
    idem_vec3 normal = idem_vec3_normalize(search.direction);
    idem_vec3 lowest =
        outcome == BEYOND_LIMIT ? search.simplex.vertices[0].at : next_vertex(&search, normal).at;
    struct separation separation = {gap_at(&search, normal, lowest), normal,
                                    vec3_advance(on_core, normal, pair->a->radius)};
    if (outcome != BEYOND_LIMIT && !is_remote(pair)) {
        polish_side(pair, &separation);
    }
    return separation;
}
