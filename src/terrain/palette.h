// Palettes: a grid's materials, as an asset that its edits and its pieces share.
#ifndef IDEM_TERRAIN_PALETTE_H
#define IDEM_TERRAIN_PALETTE_H

#include "terrain/grid.h"

// A palette derives the array of its materials.
idem_status idm_palette_create(const idem_cell_material *materials, size_t count,
                               const idem_allocator *allocator, idem_asset **palette, idem_error *error);

enum material_trait { TRAIT_ANCHORING, TRAIT_INDESTRUCTIBLE };

// Whether any of some solid cells of a chunk, one or more, has a trait.
bool idm_any_cell_has(const struct grid *grid, struct chunk_block chunk, const uint64_t cells[CHUNK_WORDS],
                      enum material_trait trait);

#endif
