// Terrain in a world: carving, filling, and letting islands fall.
//
// Make a grid (grid.h) or a field (field.h), and give it to a shape with idem_asset_geometry. An edit gives
// that shape a new asset, which shares all that did not change with the old one. It shows in queries at once
// and wakes the bodies near it; everything else keeps its state, bit for bit.
#ifndef IDEM_TERRAIN_H
#define IDEM_TERRAIN_H

#include "grid.h"

IDEM_BEGIN_C

// The shape's terrain as it is now, to read with grid.h or field.h; null if it is stale or not terrain. It is
// lent until the next edit, restore or load: retain it to keep it.
IDEM_API const idem_asset *idem_shape_terrain(const idem_world *world, idem_shape shape);

// ---- Edits. `result` may be null.

typedef struct idem_edit_result {
    uint64_t cells;            // that changed; of a field, the samples
    uint32_t by_material[256]; // of a grid: the cells that lost or got each; [0] is always 0
} idem_edit_result;

// A brush is a ball, a capsule or a box, at a pose in the world. A cell changes when its centre is inside the
// brush or on it. A carve spares indestructible cells, and a fill changes only empty ones. Materials are
// numbered from 1; a field takes only 1.
IDEM_API idem_status idem_terrain2_carve(idem_world *world, idem_shape shape, const idem_geometry *brush,
                                         idem_pose2 pose, idem_edit_result *result);
IDEM_API idem_status idem_terrain3_carve(idem_world *world, idem_shape shape, const idem_geometry *brush,
                                         idem_pose3 pose, idem_edit_result *result);
IDEM_API idem_status idem_terrain2_fill(idem_world *world, idem_shape shape, const idem_geometry *brush,
                                        idem_pose2 pose, int material, idem_edit_result *result);
IDEM_API idem_status idem_terrain3_fill(idem_world *world, idem_shape shape, const idem_geometry *brush,
                                        idem_pose3 pose, int material, idem_edit_result *result);

// The same with a simple polygon of either winding, whose corners are in the world's frame.
IDEM_API idem_status idem_terrain2_carve_polygon(idem_world *world, idem_shape shape,
                                                 const idem_vec2 *corners, size_t count,
                                                 idem_edit_result *result);
IDEM_API idem_status idem_terrain2_fill_polygon(idem_world *world, idem_shape shape, const idem_vec2 *corners,
                                                size_t count, int material, idem_edit_result *result);

// What lies outside the grid is left out of these.
//
// A mask has a byte for each cell of the range, x fastest. Where it is not 0, the cell is filled with
// `material`, or carved if that is 0.
IDEM_API idem_status idem_terrain_stamp(idem_world *world, idem_shape shape, idem_cell_range range,
                                        const uint8_t *mask, int material, idem_edit_result *result);

// These set cells whatever they were, indestructible or not: to one material, or each to its own. 0 is empty.
IDEM_API idem_status idem_terrain_set_cell(idem_world *world, idem_shape shape, idem_cell cell, int material,
                                           idem_edit_result *result);
IDEM_API idem_status idem_terrain_set_block(idem_world *world, idem_shape shape, idem_cell_range range,
                                            int material, idem_edit_result *result);
IDEM_API idem_status idem_terrain_set_cells(idem_world *world, idem_shape shape, idem_cell_range range,
                                            const uint8_t *materials, idem_edit_result *result);

// ---- Islands

// The sides of a grid.
enum {
    IDEM_ANCHOR_LEFT = 1,
    IDEM_ANCHOR_RIGHT = 2,
    IDEM_ANCHOR_BOTTOM = 4,
    IDEM_ANCHOR_TOP = 8,
    IDEM_ANCHOR_BACK = 16, // -z
    IDEM_ANCHOR_FRONT = 32
};

typedef struct idem_detach_def {
    uint32_t size;
    uint32_t anchors;    // the sides that hold what touches them (the bottom), as anchoring cells do
    uint32_t min_cells;  // a smaller piece vanishes (1)
    uint32_t max_bodies; // further pieces stay, for a later call (256); at most 4,096
} idem_detach_def;

IDEM_API void idem_detach_def_init(idem_detach_def *def, size_t size);

static inline idem_detach_def idem_detach_def_default(void) {
    idem_detach_def def;
    idem_detach_def_init(&def, sizeof def);
    return def;
}

// Pieces of a grid that nothing holds leave it and become dynamic bodies, in the order of their lowest cells.
// Each has its origin at its centre of mass and one shape, a loose grid with this shape's density, material,
// filter and owner. A piece too large to be a body stays. Of a loose grid the sides hold nothing, and the
// largest piece stays. It writes the first `capacity` bodies and sets `count` to how many it made. A null def
// means the defaults.
IDEM_API idem_status idem_terrain_detach(idem_world *world, idem_shape shape, const idem_detach_def *def,
                                         idem_body *bodies, size_t capacity, size_t *count);

// Whether a dynamic body is stuck in terrain that is not dynamic, as after a fill. If the centre of one of
// its shapes is inside, it is held where it is until it is dug out or moved. If only a part is, but something
// bars the way out, it is not pushed.
IDEM_API bool idem_body_is_embedded(const idem_world *world, idem_body body);

IDEM_END_C
#endif
