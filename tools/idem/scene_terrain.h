// What the readers of terrain's shapes and actions share.
#ifndef IDEM_TOOL_SCENE_TERRAIN_H
#define IDEM_TOOL_SCENE_TERRAIN_H

#include "cell_file.h"
#include "stage.h"

// The shape types (scene_grid.c, scene_field.c).
idem_geometry read_grid(stage *at, object *keys);
idem_geometry read_field(stage *at, object *keys);

// ---- Values (scene_cells.c)

idem_cell as_cell(node at);   // z is 0 in 2D
idem_cell as_extent(node at); // z is 1 in 2D
uint8_t as_cell_material(node at, uint8_t lowest, uint8_t fallback);

// Strings of "." for empty, "#" for material 1 and digits, top row first; in 3D a list of those, by rising z.
cell_file as_pattern(node at);

// ---- Assets (scene_geometry.c)

typedef idem_status terrain_builder(stage *at, object *keys, void *plan, idem_asset **asset);

// The terrain that the keys read so far describe. It is built only if the scene has none like it yet.
idem_geometry terrain_from(stage *at, object *keys, bool loose, terrain_builder *build, void *plan);

#endif
