// The zero surface of a field, a cell at a time, and what is worked out from it.
//
// The surface is facets between the places where the field crosses zero on the edges of cells. Rays, sweeps,
// contacts, mass and `contains` all use those same facets, so none of them contradicts another.
#ifndef IDEM_TERRAIN_FIELD_SURFACE_H
#define IDEM_TERRAIN_FIELD_SURFACE_H

#include "terrain/field.h"
#include "terrain/terrain.h"

// Cuts a box across its longest axis, which it returns.
static inline int cell_box_halve(const struct cell_box *box, struct cell_box halves[2]) {
    int axis = cell_box_side(box, 1) > cell_box_side(box, 0) ? 1 : 0;
    axis = cell_box_side(box, 2) > cell_box_side(box, axis) ? 2 : axis;
    halves[0] = halves[1] = *box;
    halves[0].high[axis] = halves[1].low[axis] = box->low[axis] + cell_box_side(box, axis) / 2;
    return axis;
}

static inline struct bounds field_bounds_around(const struct sdf *field, struct bounds bounds,
                                                idem_fx reach) {
    return bounds_padded(field->tree.dimensions, bounds, reach);
}

// ---- Cells ----

typedef void field_cell_visitor(void *context, const struct field_cell *cell);

// Those that touch the bounds, which may be anywhere.
struct cell_box idm_field_cells_in(const struct sdf *field, struct bounds bounds);

struct field_search {
    field_cell_visitor *visit;
    bool (*admits)(void *context, const struct bounds *bounds); // optional: false passes over a region
    void *context;
    idem_vec3 way; // regions come roughly in order along it
};

// Visits the cells of a box that the surface passes through.
void idm_field_search(const struct sdf *field, struct cell_box box, const struct field_search *search);

static inline void field_visit_cells(const struct sdf *field, struct cell_box box, field_cell_visitor *visit,
                                     void *context) {
    idm_field_search(field, box, &(struct field_search){.visit = visit, .context = context});
}

// ---- Facets ----

// Where the surface crosses the edge from one corner to another, which differ in sign.
idem_vec3 idm_field_crossing(const struct sdf *field, const struct field_cell *cell, int from, int to);

// Segments have the solid on their right, and triangles run counter-clockwise from outside. Some may have no
// length or area. A segment's third corner repeats its second.
struct cell_facets {
    int count;
    idem_vec3 corners[CELL_FACETS][3];
};

void idm_cell_facets(const struct sdf *field, const struct field_cell *cell, struct cell_facets *facets);

// Zero if it has no length or area.
idem_vec3 idm_facet_normal(int dimensions, const idem_vec3 corners[3]);

// The facets that have a normal, of a box of cells or of those that a cast touches, roughly nearest first.
void idm_field_visit_parts(const struct sdf *field, struct cell_box box, part_visitor *visit, void *context);
void idm_field_cast_parts(const struct sdf *field, const struct box_cast *cast, part_visitor *visit,
                          void *context);

// The corners of a 2D cell, counter-clockwise. Side i runs from corner i of these to the next.
static inline int square_corner(int index) {
    return (index & 3) ^ (index >> 1 & 1);
}

// Walking counter-clockwise round a square of samples, the side by which the surface leaves that comes in
// through a side where the walk enters the solid; -1 for any other side.
int idm_square_exit(const int32_t round[4], int side);

static inline int field_cell_exit(const struct field_cell *cell, int side) {
    const int32_t *corners = cell->corners;
    return idm_square_exit((const int32_t[]){corners[0], corners[1], corners[3], corners[2]}, side);
}

static inline idem_vec3 field_side_crossing(const struct sdf *field, const struct field_cell *cell,
                                            int side) {
    return idm_field_crossing(field, cell, square_corner(side), square_corner(side + 1));
}

// ---- Probes, at points within 2^29 units. They count the lattice's sides as surface. ----

// The field's own measure of the distance, which is quick.
idem_fx idm_field_level(const struct sdf *field, idem_vec3 point);

// Whether the level proves that nothing solid is within a distance of a point.
bool idm_field_is_clear(const struct sdf *field, idem_vec3 point, idem_fx distance);

struct field_probe {
    idem_fx distance; // good near the surface, however steep the field is
    idem_vec3 normal; // zero where the field is flat
};

// The normal is the gradient, which turns smoothly from cell to cell but stays sharp at a crease.
struct field_probe idm_field_probe(const struct sdf *field, idem_vec3 point);

// The same with the normal that the point will have after it has moved by `lead`, if that is much the same.
struct field_probe idm_field_probe_ahead(const struct sdf *field, idem_vec3 point, idem_vec3 lead);

// Corrects a probe by the facet that its normal leads to, if one is near where it says: the distance always,
// and the normal unless it is smooth.
struct field_probe idm_field_settle_probe(const struct sdf *field, idem_vec3 point, struct field_probe probe);

// Whether the gradient may stand for a facet's normal. Where they differ more, the surface has a corner.
static inline bool is_smooth(idem_vec3 normal, idem_vec3 facet_normal) {
    return vec3_dot(normal, facet_normal) > FX_RATIO(24, 25);
}

// ---- Loose fields ----

void idm_field_mass(const struct sdf *field, struct mass_properties *mass);

// Sets the asset's derived block to a copy of a 2D field, with its convex pieces.
idem_status idm_field_derive_pieces(const struct sdf *field, idem_asset *asset, idem_error *error);

// ---- As in struct terrain_functions ----

bool idm_field_contains(const struct sdf *field, idem_vec3 point);
bool idm_field_ray(const struct geometry *terrain, idem_vec3 origin, idem_vec3 translation,
                   struct ray_hit *hit);
void idm_field2_collide(const struct geometry *terrain, const struct geometry *convex,
                        const struct pose *pose, struct manifold_set *set);
void idm_field3_collide(const struct geometry *terrain, const struct geometry *convex,
                        const struct pose *pose, struct manifold_set *set);
void idm_field3_collide_compound(const struct geometry *terrain, const struct geometry *compound,
                                 const struct pose *pose, struct manifold_set *set);

// Adds a manifold, whose one point has this id, for each place where a ball touches.
void idm_field_collide_ball(const struct sdf *field, idem_vec3 centre, idem_fx radius, uint32_t id,
                            struct manifold_set *set);

#endif
