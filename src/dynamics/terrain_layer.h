// The layer that edits terrain in a world, and what its commands share.
#ifndef IDEM_DYNAMICS_TERRAIN_LAYER_H
#define IDEM_DYNAMICS_TERRAIN_LAYER_H

#include "dynamics/commands.h"
#include "dynamics/motion.h"
#include "idem/terrain.h"
#include "terrain/grid.h"

// Permanent.
enum { COMMAND_BRUSH = 128, COMMAND_BRUSH_POLYGON, COMMAND_STAMP, COMMAND_DETACH };

extern const struct layer idm_terrain_layer;
extern const struct command_type idm_brush_command, idm_brush_polygon_command, idm_stamp_command,
    idm_detach_command;

// Refuses a shape that is stale or is not terrain, or with `needs_grid`, is a field.
idem_status idm_check_terrain(idem_world *world, idem_shape shape, bool needs_grid);

// New terrain for a shape, and where it differs from the old.
struct terrain_change {
    uint32_t shape;
    const idem_asset *asset;
    struct bounds bounds;         // in the terrain's frame: all the surface that may have come or gone
    const struct cell_box *cells; // round those that changed; null for a field
};

struct terrain_change idm_change_of_cells(uint32_t shape, const idem_asset *asset,
                                          const struct cell_box *box);

// Gives the shape its new terrain, and wakes what is near the change. If it fails, it changes nothing.
idem_status idm_change_terrain(idem_world *world, const struct terrain_change *change);

// What searches for islands keep for a shape's slot; null without memory.
struct island_cache *idm_island_cache_of(idem_world *world, uint32_t shape);

#endif
