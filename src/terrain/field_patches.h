// Gathers the points at which a 3D field touches something, in the field's frame, with normals out of it.
//
// They are of two kinds: the other's corners and edges, which the gradient pushes; and the field's own
// vertices, which the other's faces push.
#ifndef IDEM_TERRAIN_FIELD_PATCHES_H
#define IDEM_TERRAIN_FIELD_PATCHES_H

#include "collision3d/point_pool.h"
#include "terrain/field_surface.h"

#define MAX_SPARES 24
#define MAX_BEARING_PLANES 8

struct field_touch {
    idem_vec3 normal;
    struct manifold_point point;
    uint64_t feature;
};

struct field_patches {
    struct manifold_set *set;
    struct point_pools pools;
    idem_fx least; // of the separations in the pools

    // The faces on which a vertex bears, and the deepest of the vertices that do not stand out enough to.
    int plane_count, spare_count;
    struct field_touch planes[MAX_BEARING_PLANES], spares[MAX_SPARES];
};

void idm_patches_begin(struct field_patches *patches, struct manifold_set *set);
void idm_patches_add(struct field_patches *patches, const struct field_touch *touch);
void idm_patches_end(struct field_patches *patches);

// A place where the surface crosses an edge of the lattice.
struct field_vertex {
    idem_vec3 point;
    const struct field_cell *cell;
    int axis;
};

// Returns how many of the three edges from the cell's lowest corner have one.
int idm_cell_vertices(const struct sdf *field, const struct field_cell *cell,
                      struct field_vertex vertices[3]);

enum vertex_role {
    VERTEX_AVERTED, // the surface there looks away
    VERTEX_SPARE,   // the surface rises beside it, so on its own it would only be a bump in the way
    VERTEX_BEARS
};

// Towards something that lies along a unit direction.
enum vertex_role idm_vertex_role(const struct sdf *field, const struct field_vertex *vertex,
                                 idem_vec3 direction);

// The same of any point of the surface, which has this normal.
enum vertex_role idm_point_role(const struct sdf *field, idem_vec3 point, idem_vec3 normal,
                                idem_vec3 direction);

struct field_touch idm_vertex_touch(const struct sdf *field, const struct field_vertex *vertex,
                                    idem_vec3 direction, idem_fx separation);

// A spare counts only if another vertex bears on the same face, or if nothing else is as deep.
void idm_patches_add_vertex(struct field_patches *patches, const struct field_touch *touch,
                            enum vertex_role role, bool is_on_flat_face);

// Returns false if the point is beyond the margin.
bool idm_field_touch_point(const struct sdf *field, idem_vec3 point, const struct manifold_set *set,
                           uint32_t id, struct field_touch *touch);

// A straight edge, or the side of something round about it.
struct field_line {
    idem_vec3 from, to;
    idem_fx radius;
    uint32_t id;
    const idem_vec3 *centre; // if not null, it is an arc about this, and touches only what is rough
};

typedef void field_touch_visitor(void *context, const struct field_touch *touch);

// Finds where, between its ends, a line dips to the surface or leaves it.
void idm_field_touch_line(const struct sdf *field, const struct field_line *line,
                          const struct manifold_set *set, field_touch_visitor *visit, void *context);

#endif
