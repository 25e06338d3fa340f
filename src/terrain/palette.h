// Palettes: a grid's materials, as an asset that its edits and its pieces share.
#ifndef IDEM_TERRAIN_PALETTE_H
#define IDEM_TERRAIN_PALETTE_H

#include "terrain/grid.h"

// A palette derives the array of its materials.
idem_status idm_palette_create(const idem_cell_material *materials, size_t count,
                               const idem_allocator *allocator, idem_asset **palette, idem_error *error);

// The cells of a chunk whose materials are anchoring, or indestructible. False if there are none.
enum material_trait { TRAIT_ANCHORING, TRAIT_INDESTRUCTIBLE };
bool idm_cells_with_trait(const struct grid *grid, struct chunk_block chunk, enum material_trait trait,
                          uint64_t bits[CHUNK_WORDS]);

#endif
