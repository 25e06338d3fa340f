// What meshes and height fields have in common: both derive a block that begins with a `struct surface`.
#ifndef IDEM_COLLISION3D_SURFACE_H
#define IDEM_COLLISION3D_SURFACE_H

#include "collision3d/triangles.h"

#define NO_TRIANGLE UINT32_MAX

struct surface {
    const struct surface_type *type;
    struct bounds bounds;
    uint32_t triangle_count;
};

struct surface_type {
    void (*corners)(const struct surface *surface, uint32_t index, idem_vec3 corners[3]);
    idem_vec3 (*normal)(const struct surface *surface, uint32_t index);             // zero if it has no area
    uint32_t (*neighbour)(const struct surface *surface, uint32_t index, int edge); // or NO_TRIANGLE
    void (*visit)(const struct surface *surface, const struct box_cast *cast, triangle_visitor *visit,
                  void *context);
};

static inline const struct surface *surface_of(const idem_asset *asset) {
    return asset->derived;
}

static inline struct triangle surface_triangle(const struct surface *surface, uint32_t index) {
    struct triangle triangle = {.normal = surface->type->normal(surface, index), .feature = index};
    surface->type->corners(surface, index, triangle.corners);
    return triangle;
}

// How the surface bends at an edge of a triangle, into a neighbour with the given normal.
enum edge_kind idm_edge_kind(const struct triangle *triangle, int edge, idem_vec3 neighbour_normal);

#endif
