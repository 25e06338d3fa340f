// The distance between any two convex shapes.
//
// Whatever direction a search ends on, at its bound or not, the answer is the gap measured along it. So it
// can fall short of the distance but never exceed it.
#include "collision3d/search.h"

#define MAX_STEPS 64
#define MAX_LIFTS 8
#define FAR_DIVISOR 16
#define ENDLESS (FAR_APART / 2) // longer than any shape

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

static struct separation search_once(const struct convex_pair *pair, bool *is_settled) {
    struct search search;
    search.pair = pair;
    search.far = vec3_largest(pair->b->position) > FAR_APART;
    search.simplex.count = 0;
    enum outcome outcome = approach(&search);
    struct way_out way =
        outcome == TOUCHING
            ? idm_search_way_out(pair, &search.simplex)
            : (struct way_out){search.direction, idm_simplex_nearest(&search.simplex).on_a, true};
    idem_vec3 normal = idem_vec3_normalize(way.direction);
    idem_vec3 lowest =
        outcome == BEYOND_LIMIT ? search.simplex.vertices[0].at : next_vertex(&search, normal).at;
    *is_settled = way.is_settled;
    return (struct separation){gap_at(&search, normal, lowest), normal,
                               vec3_advance(way.on_a, normal, pair->a->radius)};
}

static bool is_sideways(const struct convex *convex, idem_vec3 normal) {
    return convex->kind == IDEM_CYLINDER && fx_abs(vec3_dot(convex->axes.y, normal)) <= FX_ONE / 32;
}

// Along the line from one shape's spine or nearest edge to the other's. Returns whether they meet on that.
static bool across_lines(const struct convex_pair *pair, idem_vec3 guess, struct separation *separation) {
    struct segment a = idm_convex_edge(pair->a, guess);
    struct segment b = idm_convex_edge(pair->b, vec3_negate(guess));
    idem_vec3 on_a;
    idem_vec3 on_b;
    idm_segments_nearest(&a, &b, &on_a, &on_b);
    idem_vec3 offset = vec3_sub(on_b, on_a);
    idem_vec3 normal = vec3_is_zero(offset) ? guess : idem_vec3_normalize(offset);
    idem_fx gap = convex_gap(pair->a, pair->b, normal);

    struct segment side_a = idm_convex_surface_line(pair->a, normal);
    struct segment side_b = idm_convex_surface_line(pair->b, vec3_negate(normal));
    on_b = vec3_add(on_b, vec3_sub(side_b.from, b.from));
    on_a = idm_segment_nearest(&side_a, vec3_advance(on_b, normal, -gap));
    idem_vec3 twin = vec3_advance(on_a, normal, gap);
    *separation = (struct separation){gap, normal, on_a};
    return vec3_largest(vec3_sub(idm_segment_nearest(&side_b, twin), twin)) <= search_tolerance(pair);
}

// The shortest way out that is square to a cylinder's axis: that of the endless line through it.
static idem_vec3 sideways_out(const struct convex_pair *pair, bool of_b) {
    struct convex line = of_b ? *pair->b : *pair->a;
    line.kind = IDEM_CAPSULE;
    line.half_extents = (idem_vec3){0, ENDLESS, 0};
    bool is_settled;
    return search_once(
               &(struct convex_pair){of_b ? pair->a : &line, of_b ? &line : pair->b, pair->slop, IDEM_FX_MAX},
               &is_settled)
        .normal;
}

static void keep_better(const struct convex_pair *pair, idem_vec3 normal, struct separation *best) {
    idem_fx gap = convex_gap(pair->a, pair->b, normal);
    if (gap > best->distance) {
        best->distance = gap;
        best->normal = normal;
    }
}

// Deep in a cylinder, so many ways out are nearly as short as the best that the polytope cannot rule them
// out. Try those that are likely, then take b out by the best and see where the two are nearest.
static void settle(const struct convex_pair *pair, struct separation *best) {
    struct separation other;
    across_lines(pair, best->normal, &other);
    keep_better(pair, other.normal, best);
    for (int of_b = 0; of_b < 2; of_b++) {
        const struct convex *convex = of_b ? pair->b : pair->a;
        struct convex_face face;
        if (convex->kind != GEOMETRY_FACET &&
            idm_convex_face(convex, of_b ? vec3_negate(best->normal) : best->normal, &face)) {
            keep_better(pair, of_b ? vec3_negate(face.normal) : face.normal, best);
        }
        if (convex->kind == IDEM_CYLINDER) {
            keep_better(pair, convex->axes.y, best);
            keep_better(pair, vec3_negate(convex->axes.y), best);
            keep_better(pair, sideways_out(pair, of_b), best);
        }
    }
    struct convex moved = *pair->b;
    for (int attempt = 0; attempt < MAX_LIFTS; attempt++) {
        idem_fx before = best->distance;
        moved.position = vec3_advance(pair->b->position, best->normal,
                                      2 * search_tolerance(pair) + fx_abs(before) / (1 << 27) - before);
        bool is_settled;
        other = search_once(&(struct convex_pair){pair->a, &moved, pair->slop / 4, IDEM_FX_MAX}, &is_settled);
        best->point = other.point;
        keep_better(pair, other.normal, best);
        if (best->distance == before) {
            break;
        }
    }
}

struct separation idm_search_separation(const struct convex_pair *pair) {
    bool is_settled;
    struct separation found = search_once(pair, &is_settled);
    if (!is_settled) {
        settle(pair, &found);
    }
    // On a curved side the searches find the normal only to the square root of their tolerance, which would
    // make a rolling cylinder rattle.
    bool rolls = is_sideways(pair->a, found.normal) || is_sideways(pair->b, found.normal);
    struct separation exact;
    if (rolls && found.distance <= pair->limit && !is_remote(pair) &&
        across_lines(pair, found.normal, &exact) &&
        exact.distance >= found.distance - search_tolerance(pair) / 8) {
        return exact;
    }
    return found;
}
