// The farthest points, edges and faces of convex shapes.
#include "collision3d/convex.h"

// It looks at every vertex: a climb from neighbour to neighbour could stall on a face that is not quite flat.
static int farthest_vertex(const idem_vec3 *vertices, int count, idem_vec3 toward) {
    int best = 0;
    wide best_height = vec3_dot_wide(vertices[0], toward);
    for (int i = 1; i < count; i++) {
        wide height = vec3_dot_wide(vertices[i], toward);
        if (wide_less(best_height, height)) {
            best = i;
            best_height = height;
        }
    }
    return best;
}

ALWAYS_INLINE idem_vec3 farthest_corner(idem_vec3 half, idem_vec3 toward) {
    return (idem_vec3){toward.x < 0 ? -half.x : half.x, toward.y < 0 ? -half.y : half.y,
                       toward.z < 0 ? -half.z : half.z};
}

idem_vec3 idm_convex_own_support(const struct convex *convex, idem_vec3 toward) {
    switch (convex->kind) {
    case IDEM_HULL:
        return convex->hull
            ->vertices[farthest_vertex(convex->hull->vertices, convex->hull->vertex_count, toward)];
    case GEOMETRY_FACET:
        return convex->corners[farthest_vertex(convex->corners, 3, toward)];
    case IDEM_CYLINDER: {
        idem_vec3 rim =
            vec3_scale(idem_vec3_normalize((idem_vec3){toward.x, 0, toward.z}), convex->half_extents.x);
        rim.y = toward.y < 0 ? -convex->half_extents.y : convex->half_extents.y;
        return rim;
    }
    default:
        return farthest_corner(convex->half_extents, toward);
    }
}

// From the farthest vertex to its farthest neighbour.
static const struct hull_edge *hull_edge_toward(const struct hull *hull, idem_vec3 toward) {
    int top = farthest_vertex(hull->vertices, hull->vertex_count, toward);
    int best = hull->first_neighbour[top];
    wide best_height = vec3_dot_wide(hull->vertices[hull->neighbours[best]], toward);
    for (int i = best + 1; i < hull->first_neighbour[top + 1]; i++) {
        wide height = vec3_dot_wide(hull->vertices[hull->neighbours[i]], toward);
        if (wide_less(best_height, height)) {
            best = i;
            best_height = height;
        }
    }
    return &hull->edges[hull->neighbour_edges[best]];
}

static struct convex_face hull_face_toward(const struct convex *convex, idem_vec3 toward) {
    const struct hull *hull = convex->hull;
    const uint8_t *faces = hull_edge_toward(hull, toward)->faces;
    int index = faces[wide_less(vec3_dot_wide(hull->faces[faces[0]].normal, toward),
                                vec3_dot_wide(hull->faces[faces[1]].normal, toward))];
    const struct hull_face *face = &hull->faces[index];
    idem_vec3 corner = hull->vertices[hull->corners[face->first]];
    idem_vec3 point = vec3_advance(corner, face->normal, face->offset - vec3_dot(face->normal, corner));
    return (struct convex_face){index, convex_turn(convex, face->normal), convex_place(convex, point)};
}

ALWAYS_INLINE struct convex_face face_on_axis(const struct convex *convex, int axis, int first_index,
                                              bool negative) {
    idem_vec3 normal = negative ? vec3_negate(convex_axis(convex, axis)) : convex_axis(convex, axis);
    return (struct convex_face){first_index + negative, normal,
                                vec3_advance(convex->position, normal, vec3_at(convex->half_extents, axis))};
}

bool idm_convex_face(const struct convex *convex, idem_vec3 toward, struct convex_face *face) {
    if (convex->kind == IDEM_BALL || convex->kind == IDEM_CAPSULE) {
        return false;
    }
    idem_vec3 own = convex_unturn(convex, toward);
    if (convex->kind == IDEM_BOX) {
        int axis = vec3_dominant_axis(own);
        *face = face_on_axis(convex, axis, 2 * axis, vec3_at(own, axis) < 0);
    } else if (convex->kind == IDEM_HULL) {
        *face = hull_face_toward(convex, own);
    } else if (convex->kind == GEOMETRY_FACET) {
        *face = (struct convex_face){0, convex_turn(convex, convex->facet_normal),
                                     convex_place(convex, convex->corners[0])};
    } else if (wide_less(wide_add(wide_mul(own.x, own.x), wide_mul(own.z, own.z)), wide_mul(own.y, own.y))) {
        *face = face_on_axis(convex, 1, 0, own.y < 0);
    } else {
        return false;
    }
    return true;
}

struct segment idm_convex_edge(const struct convex *convex, idem_vec3 toward) {
    if (convex->kind == IDEM_BALL || convex->kind == IDEM_CAPSULE || convex->kind == IDEM_CYLINDER) {
        return convex_spine(convex);
    }
    idem_vec3 own = convex_unturn(convex, toward);
    idem_vec3 from;
    idem_vec3 to;
    if (convex->kind == IDEM_BOX) {
        int axis = vec3_greatest_axis(vec3_negate(vec3_magnitudes(own)));
        own = vec3_add(own, vec3_on_axis(axis, -vec3_at(own, axis)));
        to = farthest_corner(convex->half_extents, own);
        from = vec3_sub(to, vec3_on_axis(axis, 2 * vec3_at(to, axis)));
    } else if (convex->kind == IDEM_HULL) {
        const struct hull_edge *edge = hull_edge_toward(convex->hull, own);
        from = convex->hull->vertices[edge->vertices[0]];
        to = convex->hull->vertices[edge->vertices[1]];
    } else {
        int lowest = farthest_vertex(convex->corners, 3, vec3_negate(own));
        from = convex->corners[(lowest + 1) % 3];
        to = convex->corners[(lowest + 2) % 3];
    }
    return (struct segment){convex_place(convex, from), convex_place(convex, to), 0};
}

struct segment idm_convex_surface_line(const struct convex *convex, idem_vec3 unit) {
    struct segment line = idm_convex_edge(convex, unit);
    idem_vec3 offset = vec3_scale(unit, convex->radius);
    if (convex->kind == IDEM_CYLINDER) {
        idem_vec3 rim = idm_convex_own_support(convex, convex_unturn(convex, unit));
        offset = convex_turn(convex, (idem_vec3){rim.x, 0, rim.z});
    }
    return (struct segment){vec3_add(line.from, offset), vec3_add(line.to, offset), line.radius};
}

idem_vec3 idm_segment_nearest(const struct segment *segment, idem_vec3 point) {
    idem_vec3 span = vec3_sub(segment->to, segment->from);
    int64_t share = share_of(vec3_dot_wide(vec3_sub(point, segment->from), span), vec3_dot_wide(span, span));
    return vec3_add(segment->from, vec3_share(span, share));
}

void idm_segments_nearest(const struct segment *a, const struct segment *b, idem_vec3 *on_a,
                          idem_vec3 *on_b) {
    // The lines are nearest where a's passes through the plane that holds b's and their common normal.
    idem_vec3 span_a = vec3_sub(a->to, a->from);
    idem_vec3 span_b = vec3_sub(b->to, b->from);
    idem_vec3 plane = direction_across(span_b, direction_across(span_a, span_b));
    wide whole = vec3_dot_wide(plane, span_a);
    int64_t share =
        wide_sign(whole) > 0 ? share_of(vec3_dot_wide(plane, vec3_sub(b->from, a->from)), whole) : 0;
    *on_b = idm_segment_nearest(b, vec3_add(a->from, vec3_share(span_a, share)));
    *on_a = idm_segment_nearest(a, *on_b);
}
