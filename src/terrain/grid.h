// The roots of bitmasks and voxels, their edits, and the search for islands.
//
// A function that makes a grid leaves the caller one reference to it, and on failure changes nothing.
#ifndef IDEM_TERRAIN_GRID_H
#define IDEM_TERRAIN_GRID_H

#include "idem/grid.h"
#include "terrain/brush.h"
#include "terrain/chunks.h"

// An engine lists these with idm_chunk_asset and idm_branch_asset.
extern const struct asset_type idm_bitmask_asset, idm_voxels_asset, idm_palette_asset;

// Solid cells of one material. A loose grid's boxes tile its solid cells, in the order of their lowest cells.
struct merged_box {
    uint16_t low[3], high[3];
    uint8_t material;
};

// What a root derives.
struct grid {
    struct chunk_tree tree; // of materials
    idem_fx cell_size;
    uint64_t solid_count;
    struct cell_box solid_bounds;
    const idem_asset *palette;           // null if its one material is the shape's
    const idem_cell_material *materials; // material n is at n - 1
    uint32_t material_count;             // 0 without a palette
    bool loose;

    // Of a loose grid. Each cell's volume counts times its material's density.
    struct mass_properties mass;
    uint32_t box_count;
    const struct merged_box *boxes;
};

static inline bool asset_is_grid(const idem_asset *asset) {
    return asset && (asset->type == &idm_bitmask_asset || asset->type == &idm_voxels_asset);
}

static inline const struct grid *grid_of(const idem_asset *asset) {
    return asset->derived;
}

// Null for an empty cell, and where the shape's material holds.
static inline const idem_cell_material *grid_material(const struct grid *grid, uint32_t number) {
    return number >= 1 && number <= grid->material_count ? &grid->materials[number - 1] : NULL;
}

// Makes a root from `tree`, `cell_size`, `palette` and `loose`.
idem_status idm_grid_create(const struct grid *settings, const idem_allocator *allocator, idem_asset **grid,
                            idem_error *error);

// ---- Edits ----

enum grid_action {
    GRID_CARVE, // empties cells, unless they are indestructible
    GRID_FILL,  // gives empty cells the material
    GRID_SET    // gives any cell the material, which may be 0
};

struct grid_edit {
    enum grid_action action;
    uint32_t material;
    const struct brush *brush; // which cells; if null, those of `box`
    struct cell_box box;       // within ±2^30; it is clipped to the grid
    const uint8_t *mask;       // optional: a bit for each cell of `box`, as idem_grid_def's `bits`

    // Optional, in place of `mask`: a byte for each cell of `box`. A carve or a fill takes the cells whose
    // bytes are not 0, and for GRID_SET they are the materials.
    const uint8_t *cells;
};

struct grid_change {
    uint64_t cells;
    uint64_t by_material[IDEM_GRID_MAX_MATERIALS + 1]; // both what cells had and what they got, if not 0
    struct cell_box bounds;                            // tight
};

// If no cell changes, `*edited` is `grid` with one more reference. A loose grid may meet
// IDEM_LOOSE_MAX_BOXES.
idem_status idm_grid_edit(const idem_asset *grid, const struct grid_edit *edit,
                          const idem_allocator *allocator, idem_asset **edited, struct grid_change *change,
                          idem_error *error);

// ---- Islands ----

// Pieces are held by anchors, or by being too large for a loose grid. A loose grid has no anchors, and its
// largest piece stays.
struct island_options {
    uint32_t sides;       // that are anchors: bits 0 to 5 for -x, +x, -y, +y, -z, +z
    uint32_t min_cells;   // a smaller piece vanishes, unless part of it is indestructible
    uint32_t max_islands; // further pieces stay for a later search
    int32_t max_side;     // in cells; a longer piece stays
    scaled max_volume;    // as in a grid's mass; a heavier piece stays. 0 is no limit
};

struct island {
    idem_asset *grid;  // loose, and just large enough
    int32_t origin[3]; // the cell of the old grid that is its cell 0
};

struct islands {
    idem_asset *rest;       // the searched grid, with one more reference, if nothing left it
    struct island *islands; // in the order of their lowest cells
    uint32_t count;
    struct grid_change change; // every cell that left, those that vanished included
    struct buffer memory;
};

// A cache: the held part of the last grid searched. A search looks only where its grid differs from that, and
// has the same result with any cache or none, so it needs no care at a restore. All zero is empty.
struct island_cache {
    idem_asset *held;
    struct island_options options;
    bool has_misfits; // it has pieces that were found too heavy or too intricate for bodies
    uint64_t steps;   // the chunks that the last search looked at
};

// `cache` may be null. After success, release the result.
idem_status idm_grid_find_islands(const idem_asset *grid, const struct island_options *options,
                                  struct island_cache *cache, const idem_allocator *allocator,
                                  struct islands *found, idem_error *error);
void idm_islands_release(struct islands *found, const idem_allocator *allocator);
void idm_island_cache_clear(struct island_cache *cache);

#endif
