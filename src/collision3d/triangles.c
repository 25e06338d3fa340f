// The normals of triangles, and the kinds of the edges between them.
#include "collision3d/space.h"
#include "collision3d/surface.h"

idem_vec3 idm_triangle_normal(const idem_vec3 corners[3]) {
    struct wide_vec3 area = area_vector(corners[0], corners[1], corners[2]);
    return idm_wide_direction(&area);
}

enum edge_kind idm_edge_kind(const struct triangle *triangle, int edge, idem_vec3 neighbour_normal) {
    idem_vec3 turn = vec3_cross(triangle->normal, neighbour_normal);
    if (!wide_less(wide_mul(EDGE_FLAT_SINE, EDGE_FLAT_SINE), vec3_dot_wide(turn, turn))) {
        bool folds_back = vec3_dot(triangle->normal, neighbour_normal) < 0; // the rim of a two-sided sheet
        return folds_back ? EDGE_CONVEX : EDGE_FLAT;
    }
    idem_vec3 along = vec3_sub(triangle->corners[(edge + 1) % 3], triangle->corners[edge]);
    return wide_sign(vec3_dot_wide(turn, along)) > 0 ? EDGE_CONVEX : EDGE_CONCAVE;
}

void idm_triangle_edges(const struct geometry *compound, const struct triangle *triangle,
                        struct triangle_edge edges[3]) {
    const struct surface *surface = surface_of(compound->asset);
    for (int i = 0; i < 3; i++) {
        uint32_t neighbour = surface->type->neighbour(surface, (uint32_t)triangle->feature, i);
        if (neighbour == NO_TRIANGLE) {
            edges[i] = (struct triangle_edge){EDGE_OPEN, vec3_negate(triangle->normal)};
        } else {
            idem_vec3 normal = surface->type->normal(surface, neighbour);
            edges[i] = (struct triangle_edge){idm_edge_kind(triangle, i, normal), normal};
        }
    }
}

void idm_visit_triangles(const struct geometry *compound, const struct box_cast *cast,
                         triangle_visitor *visit, void *context) {
    const struct surface *surface = surface_of(compound->asset);
    surface->type->visit(surface, cast, visit, context);
}
