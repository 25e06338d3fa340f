// A closed mesh on its way to becoming a field.
#ifndef IDEM_TERRAIN_FIELD_MESH_H
#define IDEM_TERRAIN_FIELD_MESH_H

#include "core/bvh.h"

struct mesh_input {
    const idem_vec3 *vertices;
    const uint32_t *indices;
    uint32_t vertex_count, triangle_count;
};

static inline idem_vec3 mesh_corner(const struct mesh_input *mesh, uint32_t triangle, uint32_t corner) {
    return mesh->vertices[mesh->indices[3 * triangle + corner]];
}

// Snapped vertices are within ±SNAP_RANGE, so that a product of two differences fits 64 bits.
#define SNAP_RANGE (INT64_C(1) << 30)

// A mesh with whole numbers for coordinates, on which it is exact where a line along x passes through.
struct snapped_mesh {
    struct mesh_input mesh;
    struct bvh bvh;
};

// `memory` has idm_bvh_size bytes.
void idm_snapped_mesh_index(struct snapped_mesh *snapped, void *memory);

// 1 if the line along x at y and z enters the solid through a triangle, -1 if it leaves, with `*x` set; else
// 0.
int idm_snapped_crossing(const struct snapped_mesh *snapped, uint32_t triangle, int64_t y, int64_t z,
                         int64_t *x);

// The normal whose length is twice the triangle's area.
static inline idem_vec3 snapped_normal(idem_vec3 a, idem_vec3 b, idem_vec3 c) {
    idem_vec3 u = vec3_sub(b, a), v = vec3_sub(c, a);
    return (idem_vec3){u.y * v.z - u.z * v.y, u.z * v.x - u.x * v.z, u.x * v.y - u.y * v.x};
}

// Refuses a mesh that is open, inconsistently wound, inside-out or degenerate. Its indices are in range, and
// `bounds` hold the vertices that they name.
idem_status idm_check_closed_mesh(const struct mesh_input *mesh, const struct bounds *bounds,
                                  const idem_allocator *allocator, idem_error *error);

#endif
