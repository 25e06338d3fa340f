// The shortest way out of an overlap: a polytope grows inside b − a until its nearest face is on the surface.
#include "collision3d/search.h"

#define MAX_VERTICES 96
#define MAX_FACES (2 * MAX_VERTICES - 4)

struct polytope_face {
    idem_vec3 inward; // a direction: b leaves along it
    idem_fx gap;      // of its plane, so negative while the origin is inside
    uint8_t corners[3];
};

struct polytope {
    const struct convex_pair *pair;
    int vertex_count, face_count;
    struct simplex_vertex vertices[MAX_VERTICES];
    struct polytope_face faces[MAX_FACES];

    // Of the directions tried so far, the one with the least overlap. It is the answer wherever we stop.
    idem_vec3 best_direction;
    idem_fx best_gap;
};

// The edges around the faces that a new vertex sees.
struct horizon {
    int count;
    uint8_t edges[3 * MAX_FACES][2];
};

static struct simplex_vertex probe(struct polytope *polytope, idem_vec3 direction) {
    struct simplex_vertex vertex = lowest_vertex(polytope->pair, direction);
    idem_fx gap = true_height(direction, vertex.at);
    if (gap > polytope->best_gap) {
        polytope->best_gap = gap;
        polytope->best_direction = direction;
    }
    return vertex;
}

// A direction that leaves the point, line or plane of the vertices, on the side away from the origin.
static idem_vec3 new_dimension(const struct polytope *polytope) {
    const struct simplex_vertex *vertices = polytope->vertices;
    if (polytope->vertex_count == 1) {
        return direction_of((idem_vec3){0, 1, 0});
    }
    idem_vec3 span = vec3_sub(vertices[1].at, vertices[0].at);
    idem_vec3 direction = polytope->vertex_count == 2
                              ? direction_square_to(span)
                              : direction_across(span, vec3_sub(vertices[2].at, vertices[0].at));
    return wide_sign(vec3_dot_wide(direction, vertices[0].at)) < 0 ? vec3_negate(direction) : direction;
}

// Returns false on finding a direction in which the cores only touch, as flat ones always do.
static bool grow_to_tetrahedron(struct polytope *polytope) {
    while (polytope->vertex_count < 4) {
        struct simplex_vertex vertex = probe(polytope, new_dimension(polytope));
        if (polytope->best_gap >= -search_tolerance(polytope->pair)) {
            return false;
        }
        polytope->vertices[polytope->vertex_count++] = vertex;
    }
    return true;
}

// The corners run counter-clockwise from inside.
static void add_face(struct polytope *polytope, int i, int j, int k) {
    idem_vec3 base = polytope->vertices[i].at;
    idem_vec3 inward =
        direction_across(vec3_sub(polytope->vertices[j].at, base), vec3_sub(polytope->vertices[k].at, base));
    if (!vec3_is_zero(inward)) {
        polytope->faces[polytope->face_count++] =
            (struct polytope_face){inward, true_height(inward, base), {(uint8_t)i, (uint8_t)j, (uint8_t)k}};
    }
}

static void add_first_faces(struct polytope *polytope) {
    const struct simplex_vertex *vertices = polytope->vertices;
    idem_vec3 normal =
        direction_across(vec3_sub(vertices[1].at, vertices[0].at), vec3_sub(vertices[2].at, vertices[0].at));
    int second = wide_sign(vec3_dot_wide(normal, vec3_sub(vertices[3].at, vertices[0].at))) > 0 ? 1 : 2;
    int third = 3 - second;
    add_face(polytope, 0, second, third);
    add_face(polytope, second, 0, 3);
    add_face(polytope, third, second, 3);
    add_face(polytope, 0, third, 3);
}

static const struct polytope_face *nearest_face(const struct polytope *polytope) {
    const struct polytope_face *best = &polytope->faces[0];
    for (int i = 1; i < polytope->face_count; i++) {
        if (polytope->faces[i].gap > best->gap) {
            best = &polytope->faces[i];
        }
    }
    return best;
}

// An edge between two faces that are both seen is not on the horizon.
static void toggle_edge(struct horizon *horizon, uint8_t from, uint8_t to) {
    for (int i = 0; i < horizon->count; i++) {
        if (horizon->edges[i][0] == to && horizon->edges[i][1] == from) {
            horizon->count--;
            horizon->edges[i][0] = horizon->edges[horizon->count][0];
            horizon->edges[i][1] = horizon->edges[horizon->count][1];
            return;
        }
    }
    horizon->edges[horizon->count][0] = from;
    horizon->edges[horizon->count++][1] = to;
}

// It forgives only the rounding of the face's direction, so that a point in line with an edge makes no face.
// Any more would let the polytope dent, and then tear.
static bool sees(const struct polytope *polytope, const struct polytope_face *face, idem_vec3 point) {
    idem_vec3 offset = vec3_sub(polytope->vertices[face->corners[0]].at, point);
    return wide_less(wide_mul(vec3_largest(offset), 24), vec3_dot_wide(face->inward, offset));
}

static void add_vertex(struct polytope *polytope, struct simplex_vertex vertex) {
    struct horizon horizon;
    horizon.count = 0;
    for (int i = polytope->face_count - 1; i >= 0; i--) {
        struct polytope_face *face = &polytope->faces[i];
        if (sees(polytope, face, vertex.at)) {
            for (int from = 2, to = 0; to < 3; from = to++) {
                toggle_edge(&horizon, face->corners[from], face->corners[to]);
            }
            *face = polytope->faces[--polytope->face_count];
        }
    }
    polytope->vertices[polytope->vertex_count++] = vertex;
    for (int i = 0; i < horizon.count && polytope->face_count < MAX_FACES; i++) {
        add_face(polytope, horizon.edges[i][0], horizon.edges[i][1], polytope->vertex_count - 1);
    }
}

// A flat side of b − a is cut into several faces, and only one of them has the nearest point.
static idem_vec3 nearest_on_a(const struct polytope *polytope) {
    idem_fx least_gap = nearest_face(polytope)->gap - search_tolerance(polytope->pair);
    idem_vec3 target = vec3_scale(idem_vec3_normalize(polytope->best_direction), polytope->best_gap);
    idem_vec3 best = polytope->vertices[0].on_a;
    idem_fx best_miss = IDEM_FX_MAX;
    for (int i = 0; i < polytope->face_count; i++) {
        const struct polytope_face *face = &polytope->faces[i];
        if (face->gap < least_gap) {
            continue;
        }
        struct simplex triangle = {.count = 3};
        for (int k = 0; k < 3; k++) {
            triangle.vertices[k] = polytope->vertices[face->corners[k]];
            triangle.vertices[k].at = vec3_sub(triangle.vertices[k].at, target);
        }
        idm_simplex_reduce(&triangle);
        struct simplex_vertex nearest = idm_simplex_nearest(&triangle);
        if (vec3_largest(nearest.at) < best_miss) {
            best_miss = vec3_largest(nearest.at);
            best = nearest.on_a;
        }
    }
    return best;
}

// Returns whether it reached the surface.
static bool expand(struct polytope *polytope) {
    idem_fx tolerance = search_tolerance(polytope->pair);
    while (polytope->face_count > 0 && polytope->vertex_count < MAX_VERTICES) {
        const struct polytope_face *face = nearest_face(polytope);
        struct simplex_vertex vertex = probe(polytope, face->inward);
        if (face->gap - polytope->best_gap <= tolerance) {
            return face->gap - polytope->best_gap >= -tolerance;
        }
        add_vertex(polytope, vertex);
    }
    return false;
}

struct way_out idm_search_way_out(const struct convex_pair *pair, const struct simplex *start) {
    struct polytope polytope;
    polytope.pair = pair;
    polytope.vertex_count = start->count;
    polytope.face_count = 0;
    polytope.best_direction = (idem_vec3){0, FX_ONE, 0};
    polytope.best_gap = IDEM_FX_MIN;
    for (int i = 0; i < start->count; i++) {
        polytope.vertices[i] = start->vertices[i];
    }
    if (!grow_to_tetrahedron(&polytope)) {
        return (struct way_out){polytope.best_direction, idm_simplex_nearest(start).on_a, true};
    }
    add_first_faces(&polytope);
    bool is_settled = expand(&polytope);
    return (struct way_out){polytope.best_direction,
                            is_settled ? nearest_on_a(&polytope) : start->vertices[0].on_a, is_settled};
}
