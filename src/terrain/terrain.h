// What each kind of terrain supplies, and the geometry that worlds use, which adds terrain to the rest.
//
// Who collides with whom, in this order:
// 1. Terrain that has pieces (a loose grid, a loose 2D field) meets anything as those convex pieces.
// 2. Other terrain meets convex geometry by its own `collide`.
// 3. A loose 3D field meets a mesh, a height field, fixed voxels or another field by `collide_compound`.
//
// The world holds still what has its centre inside terrain, so `collide` need not find a way out for it.
#ifndef IDEM_TERRAIN_TERRAIN_H
#define IDEM_TERRAIN_TERRAIN_H

#include "collision2d/collision2d.h"
#include "collision3d/collision3d.h"
#include "core/manifold.h"
#include "idem/shape.h"

// Every feature of terrain is below 2^TERRAIN_FEATURE_BITS, and of loose terrain below 2^28: so 64 bits
// hold both features of a pair.
#define TERRAIN_FEATURE_BITS 36

// A convex solid of loose terrain, of one material.
struct piece {
    struct geometry geometry; // anything that idm_geometry2 or idm_geometry3 can bound and collide
    idem_vec3 offset;         // of its origin in the terrain's frame; it is not turned
    uint64_t feature;         // one that belongs to a cell of it
};

typedef void piece_visitor(void *context, const struct piece *piece);

// Everything is in the terrain's frame, and as in struct geometry_functions. Nothing allocates.
struct terrain_functions {
    // The whole grid, solid or not, so that no edit changes it. Bounds and reach follow from it.
    struct bounds (*extent)(const struct geometry *terrain);

    bool (*is_loose)(const struct geometry *terrain);

    // Whether a point is inside the surface or on it. Any point may be asked about.
    bool (*contains)(const struct geometry *terrain, idem_vec3 point);

    // The first crossing into the solid, with its feature. It is not called from inside.
    bool (*ray)(const struct geometry *terrain, idem_vec3 origin, idem_vec3 translation, struct ray_hit *hit);

    // The facets of the surface, loose or not. The cast's bounds may reach far outside the grid.
    void (*visit_parts)(const struct geometry *terrain, struct box_cast *cast, part_visitor *visit,
                        void *context);

    // With convex geometry, never a facet. Normals point out of the terrain. The set is empty at first.
    void (*collide)(const struct geometry *terrain, const struct geometry *convex,
                    const struct pose *convex_in_terrain, struct manifold_set *set);

    void (*outline)(const struct geometry *terrain, line_visitor *visit, void *context);

    // ---- Loose terrain only

    // With inner_centre. The volume is 0 if nothing is solid.
    void (*mass)(const struct geometry *terrain, struct mass_properties *properties);

    // At least the pieces that touch the bounds, in an order fixed by the asset. Null for 3D fields.
    void (*visit_pieces)(const struct geometry *terrain, const struct bounds *near, piece_visitor *visit,
                         void *context);

    // Only for 3D fields. idm_world_geometry3 and idm_terrain_of answer questions about the other compound.
    // It sets both features of each manifold.
    void (*collide_compound)(const struct geometry *terrain, const struct geometry *compound,
                             const struct pose *compound_in_terrain, struct manifold_set *set);

    // ---- Grids only: null for fields

    // The index, x fastest, of the solid cell that a feature belongs to. Features may be stale or untrusted.
    uint64_t (*cell)(const struct geometry *terrain, uint64_t feature);

    // Replaces the shape's material by that of the feature's cell, if the cell has one of its own.
    void (*material)(const struct geometry *terrain, uint64_t feature, idem_material *material);
};

extern const struct terrain_functions idm_bitmask_terrain, idm_voxel_terrain, idm_field2_terrain,
    idm_field3_terrain;

// Null unless the geometry is terrain.
const struct terrain_functions *idm_terrain_of(const struct geometry *geometry);

static inline const struct geometry_functions *plain_geometry(int dimensions) {
    return dimensions == 2 ? &idm_geometry2 : &idm_geometry3;
}

// The same with terrain.
extern const struct geometry_functions idm_world_geometry2, idm_world_geometry3;

#endif
