// The geometry that bitmasks and voxels share, and the facets of each. See terrain.h.
#ifndef IDEM_TERRAIN_GRID_GEOMETRY_H
#define IDEM_TERRAIN_GRID_GEOMETRY_H

#include "terrain/sides.h"
#include "terrain/terrain.h"

// Half of the surface at an open side: two corners in 2D, three in 3D.
struct side_facet {
    idem_vec3 corners[3];
    idem_vec3 normal;
};

struct side_facet idm_contour_facet(const struct window *window, const struct cell_side *side, int half);
struct side_facet idm_voxel_facet(const struct grid *grid, const struct cell_side *side, int half);

// Which half of a side a point is at.
int idm_contour_half(const struct grid *grid, const struct cell_side *side, idem_vec3 point);
int idm_voxel_half(const struct grid *grid, const struct cell_side *side, idem_vec3 point);

// Gives manifolds that were found on merged facets the features under their deepest points. One that lies on
// several materials becomes one for each, as far as the set has room.
void idm_grid_label_contacts(const struct grid *grid, struct manifold_set *set);

void idm_voxels_collide(const struct geometry *terrain, const struct geometry *convex,
                        const struct pose *convex_in_terrain, struct manifold_set *set);

struct bounds idm_grid_extent(const struct geometry *terrain);
bool idm_grid_is_loose(const struct geometry *terrain);
void idm_grid_visit_parts(const struct geometry *terrain, struct box_cast *cast, part_visitor *visit,
                          void *context);
void idm_grid_outline(const struct geometry *terrain, line_visitor *visit, void *context);
void idm_grid_mass(const struct geometry *terrain, struct mass_properties *properties);
void idm_grid_visit_pieces(const struct geometry *terrain, const struct bounds *near, piece_visitor *visit,
                           void *context);
uint64_t idm_grid_feature_cell(const struct geometry *terrain, uint64_t feature);
void idm_grid_feature_material(const struct geometry *terrain, uint64_t feature, idem_material *material);

#define SHARED_GRID_FUNCTIONS \
    .extent = idm_grid_extent, .is_loose = idm_grid_is_loose, .visit_parts = idm_grid_visit_parts, \
    .outline = idm_grid_outline, .mass = idm_grid_mass, .visit_pieces = idm_grid_visit_pieces, \
    .cell = idm_grid_feature_cell, .material = idm_grid_feature_material

#endif
