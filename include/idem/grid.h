// Grids of cells: bitmasks in 2D and voxels in 3D. Making them, and reading them.
//
// A grid is an asset, so it never changes: an edit (see terrain.h) gives its shape a new grid that shares all
// that the edit did not touch. Cell 0 has its low corner at the origin. Arrays of cells run x fastest, then
// y. A cell holds 0 if it is empty, and else the number of its material, from 1.
#ifndef IDEM_GRID_H
#define IDEM_GRID_H

#include "shape.h"

IDEM_BEGIN_C

#define IDEM_BITMASK_MAX_SIDE 16384
#define IDEM_VOXELS_MAX_SIDE 2048
#define IDEM_GRID_MAX_CELLS 1073741824
#define IDEM_GRID_MAX_MATERIALS 255

// The limits of a loose grid, which is one that a dynamic body can carry.
#define IDEM_LOOSE_MAX_SIDE 1024
#define IDEM_LOOSE_MAX_CELLS 2097152 // empty ones included
#define IDEM_LOOSE_MAX_BOXES 4096    // that its solid cells merge into

// A cell, or a size in cells. In 2D a cell's z is 0, and a size's z is ignored.
typedef struct idem_cell {
    int32_t x, y, z;
} idem_cell;

typedef struct idem_cell_range {
    idem_cell min, size;
} idem_cell_range;

typedef struct idem_cell_block {
    idem_cell min, size;
    uint8_t material;
} idem_cell_block;

typedef struct idem_cell_material {
    idem_material surface;
    idem_fx density;     // as a multiple of the shape's: above 0, to 10^6
    bool indestructible; // carving leaves it
    bool anchoring;      // what is joined to it never detaches
} idem_cell_material;

IDEM_API idem_cell_material idem_cell_material_default(void); // the default surface, and a density of 1

typedef struct idem_grid_def {
    uint32_t size;
    bool loose;
    idem_fx cell_size; // 2^-13 units or more, and at most 2^25 along a side of the grid (1)
    idem_cell extent;  // in cells

    // Material n is materials[n - 1]. With none, there is only material 1, and it is the shape's own.
    const idem_cell_material *materials;
    size_t material_count;

    // The grid starts empty, and takes each of these that is given, in turn.
    const uint8_t *bits;           // material 1 where bit i % 8 of byte i / 8 is set; rows are not padded
    const uint8_t *cells;          // a byte a cell, in place of `bits`
    const idem_cell_block *blocks; // clipped to the grid
    size_t block_count;
} idem_grid_def;

IDEM_API void idem_grid_def_init(idem_grid_def *def, size_t size);

static inline idem_grid_def idem_grid_def_of(idem_fx cell_size, int32_t x, int32_t y, int32_t z) {
    idem_grid_def def;
    idem_grid_def_init(&def, sizeof def);
    def.cell_size = cell_size;
    def.extent.x = x;
    def.extent.y = y;
    def.extent.z = z;
    return def;
}

// The caller holds the one reference; idem_asset_geometry makes geometry of it.
IDEM_API idem_status idem_bitmask_create(const idem_grid_def *def, const idem_allocator *allocator,
                                         idem_asset **grid, idem_error *error);
IDEM_API idem_status idem_voxels_create(const idem_grid_def *def, const idem_allocator *allocator,
                                        idem_asset **grid, idem_error *error);

// ---- Reading: for an asset that is not a grid, these return zeros ----

IDEM_API idem_cell idem_grid_extent(const idem_asset *grid); // z is 1 for a bitmask
IDEM_API idem_fx idem_grid_cell_size(const idem_asset *grid);
IDEM_API bool idem_grid_is_loose(const idem_asset *grid);
IDEM_API uint64_t idem_grid_solid_cells(const idem_asset *grid);

// Lends the materials for as long as the grid exists. `count` may be null.
IDEM_API const idem_cell_material *idem_grid_materials(const idem_asset *grid, size_t *count);

// Cells beyond the grid are empty.
IDEM_API uint8_t idem_grid_cell(const idem_asset *grid, idem_cell cell);
IDEM_API idem_status idem_grid_read(const idem_asset *grid, idem_cell_range range, uint8_t *cells,
                                    size_t capacity, idem_error *error);

// ---- Chunks, for drawing ----

#define IDEM_BITMASK_CHUNK_SIDE 64
#define IDEM_VOXELS_CHUNK_SIDE 16

IDEM_API idem_cell idem_grid_chunks(const idem_asset *grid); // how many, along each axis

// Covers a chunk's cells and the cells that border on it, which is all that its surface depends on. Keep it
// with what you drew, and draw again when it differs, after an edit or a restore alike. It is 0 if those
// cells are all empty.
IDEM_API uint64_t idem_grid_chunk_hash(const idem_asset *grid, idem_cell chunk);

// Lists the chunks whose hashes differ from those of `before`, x fastest, at the cost of what differs. Retain
// the grid that you drew, to pass it here; null stands for an empty one. It sets `*count` to how many there
// are, and writes the first `capacity`.
IDEM_API idem_status idem_grid_changed_chunks(const idem_asset *grid, const idem_asset *before,
                                              idem_cell *chunks, size_t capacity, size_t *count,
                                              idem_error *error);

IDEM_END_C
#endif
