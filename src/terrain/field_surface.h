// The zero surface of a field, a cell at a time, and what is worked out from it.
#ifndef IDEM_TERRAIN_FIELD_SURFACE_H
#define IDEM_TERRAIN_FIELD_SURFACE_H

#include "terrain/field.h"
#include "terrain/terrain.h"

typedef void field_cell_visitor(void *context, const struct field_cell *cell);

// Cuts a box across its longest axis, which it returns.
static inline int cell_box_halve(const struct cell_box *box, struct cell_box halves[2]) {
    int axis = cell_box_side(box, 1) > cell_box_side(box, 0) ? 1 : 0;
    axis = cell_box_side(box, 2) > cell_box_side(box, axis) ? 2 : axis;
    halves[0] = halves[1] = *box;
    halves[0].high[axis] = halves[1].low[axis] = box->low[axis] + cell_box_side(box, axis) / 2;
    return axis;
}

// All cells, with the ring around the lattice.
struct cell_box idm_field_all_cells(const struct field *field);

// Visits the cells of a box that the surface passes through.
void idm_field_visit_cells(const struct field *field, struct cell_box box, field_cell_visitor *visit,
                           void *context);

// Likewise those that a cast touches, roughly nearest first. The visitor may lower its limit.
void idm_field_cast_cells(const struct field *field, const struct box_cast *cast, field_cell_visitor *visit,
                          void *context);

// Where the surface crosses the edge from one corner to another, which differ in sign.
idem_vec3 idm_field_crossing(const struct field *field, const struct field_cell *cell, int from, int to);

// The segments or triangles in those cells, without those that have no length or area.
void idm_field_visit_parts(const struct field *field, struct cell_box box, part_visitor *visit,
                           void *context);
void idm_field_cast_parts(const struct field *field, const struct box_cast *cast, part_visitor *visit,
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

static inline idem_vec3 field_side_crossing(const struct field *field, const struct field_cell *cell,
                                            int side) {
    return idm_field_crossing(field, cell, square_corner(side), square_corner(side + 1));
}

// ---- Loose fields ----

void idm_field_mass(const struct field *field, struct mass_properties *mass);

// Sets the asset's derived block to a copy of a 2D field, with its convex pieces.
idem_status idm_field_derive_pieces(const struct field *field, idem_asset *asset, idem_error *error);

// ---- Rays and contacts, as in struct terrain_functions ----

bool idm_field2_ray(const struct geometry *terrain, idem_vec3 origin, idem_vec3 translation,
                    struct ray_hit *hit);
bool idm_field3_ray(const struct geometry *terrain, idem_vec3 origin, idem_vec3 translation,
                    struct ray_hit *hit);
void idm_field2_collide(const struct geometry *terrain, const struct geometry *convex,
                        const struct pose *pose, struct manifold_set *set);
void idm_field3_collide(const struct geometry *terrain, const struct geometry *convex,
                        const struct pose *pose, struct manifold_set *set);
void idm_field3_collide_compound(const struct geometry *terrain, const struct geometry *compound,
                                 const struct pose *pose, struct manifold_set *set);

#endif
