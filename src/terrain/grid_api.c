// The public functions that make and read grids.
#include "terrain/grid_parts.h"

#include "core/arguments.h"
#include "core/error.h"
#include "core/store.h"
#include "terrain/palette.h"

#include <inttypes.h>
#include <string.h>

#define MAX_COORDINATE (1 << 29)

static const idem_grid_def default_def = {.size = sizeof default_def, .cell_size = FX_ONE};

idem_material idem_material_default(void) {
    return (idem_material){.friction = FX_RATIO(3, 5)};
}

idem_cell_material idem_cell_material_default(void) {
    return (idem_cell_material){.surface = idem_material_default(), .density = FX_ONE};
}

void idem_grid_def_init(idem_grid_def *def, size_t size) {
    idm_def_write(def, size, &default_def, sizeof default_def);
}

static idem_status box_from(int dimensions, idem_cell min, idem_cell size, struct cell_box *box,
                            idem_error *error) {
    TRY(require_flat(dimensions, min.z, "min", error));
    const int32_t low[3] = {min.x, min.y, min.z};
    const int32_t sides[3] = {size.x, size.y, dimensions == 2 ? 1 : size.z};
    for (int axis = 0; axis < 3; axis++) {
        if (low[axis] < -MAX_COORDINATE || low[axis] > MAX_COORDINATE) {
            return FAIL(error, IDEM_INVALID, "min.%c is %" PRId32 ", outside -%d to %d", "xyz"[axis],
                        low[axis], MAX_COORDINATE, MAX_COORDINATE);
        }
        if (sides[axis] < 0 || sides[axis] > MAX_COORDINATE) {
            return FAIL(error, IDEM_INVALID, "size.%c is %" PRId32 ", outside 0 to %d", "xyz"[axis],
                        sides[axis], MAX_COORDINATE);
        }
    }
    *box = cell_box_moved(cell_box_of_size(sides), low);
    return IDEM_OK;
}

static idem_status paint_def(struct grid *grid, const idem_grid_def *def, const idem_allocator *allocator,
                             idem_error *error) {
    struct grid_change change = {0};
    if (def->cells || def->bits) {
        struct grid_edit all = {GRID_SET, 1, NULL, cell_box_of_size(grid->tree.size), def->bits, def->cells};
        TRY(idm_grid_edit_tree(grid, &all, allocator, &change, error));
    }
    for (size_t i = 0; i < def->block_count; i++) {
        const idem_cell_block *block = &def->blocks[i];
        struct grid_edit edit = {.action = GRID_SET, .material = block->material};
        idem_status status = box_from(grid->tree.dimensions, block->min, block->size, &edit.box, error);
        if (status == IDEM_OK) {
            status = idm_grid_edit_tree(grid, &edit, allocator, &change, error);
        }
        if (status == IDEM_INVALID) {
            idm_error_prefix(error, "blocks[%zu].", i);
        }
        TRY(status);
    }
    return IDEM_OK;
}

static idem_status create(int dimensions, const idem_grid_def *given, const idem_allocator *allocator,
                          idem_asset **made, idem_error *error) {
    idem_grid_def def = default_def;
    TRY(idm_def_read(&def, sizeof def, sizeof def, given, "def", error));
    TRY(require(made, "grid", error));
    TRY(require_allocator(allocator, "allocator", error));
    TRY(require_array(def.blocks, "blocks", def.block_count, "block_count", sizeof *def.blocks, error));
    if (def.bits && def.cells) {
        return FAIL(error, IDEM_INVALID, "bits and cells are both given");
    }
    struct grid grid;
    const int32_t size[3] = {def.extent.x, def.extent.y, dimensions == 2 ? 1 : def.extent.z};
    TRY(idm_grid_start(&grid, dimensions, size, def.cell_size, def.loose, error));
    idem_asset *palette = NULL;
    if (def.material_count > 0) {
        TRY(idm_palette_create(def.materials, def.material_count, allocator, &palette, error));
    }
    idm_grid_set_palette(&grid, palette);
    idem_status status = paint_def(&grid, &def, allocator, error);
    if (status == IDEM_OK) {
        status = idm_grid_create(&grid, allocator, made, error);
    }
    idem_asset_release(grid.tree.top.asset);
    idem_asset_release(palette);
    return status;
}

idem_status idem_bitmask_create(const idem_grid_def *def, const idem_allocator *allocator, idem_asset **grid,
                                idem_error *error) {
    return create(2, def, allocator, grid, error);
}

idem_status idem_voxels_create(const idem_grid_def *def, const idem_allocator *allocator, idem_asset **grid,
                               idem_error *error) {
    return create(3, def, allocator, grid, error);
}

// ---- Reading ----

static const struct grid *grid_or_none(const idem_asset *asset) {
    static const struct grid none = {.tree.dimensions = 2};
    return asset_is_grid(asset) ? grid_of(asset) : &none;
}

idem_cell idem_grid_extent(const idem_asset *grid) {
    const int32_t *size = grid_or_none(grid)->tree.size;
    return (idem_cell){size[0], size[1], size[2]};
}

idem_fx idem_grid_cell_size(const idem_asset *grid) {
    return grid_or_none(grid)->cell_size;
}

bool idem_grid_is_loose(const idem_asset *grid) {
    return grid_or_none(grid)->loose;
}

uint64_t idem_grid_solid_cells(const idem_asset *grid) {
    return grid_or_none(grid)->solid_count;
}

const idem_cell_material *idem_grid_materials(const idem_asset *grid, size_t *count) {
    if (count) {
        *count = grid_or_none(grid)->material_count;
    }
    return grid_or_none(grid)->materials;
}

uint8_t idem_grid_cell(const idem_asset *grid, idem_cell cell) {
    return (uint8_t)chunks_value(&grid_or_none(grid)->tree, cell.x, cell.y, cell.z);
}

idem_status idem_grid_read(const idem_asset *grid, idem_cell_range range, uint8_t *cells, size_t capacity,
                           idem_error *error) {
    idem_cell min = range.min, size = range.size;
    if (!asset_is_grid(grid)) {
        return FAIL(error, IDEM_INVALID, "grid is not a bitmask or voxels");
    }
    TRY(require(cells, "cells", error));
    const struct chunk_tree *tree = &grid_of(grid)->tree;
    struct cell_box box;
    TRY(box_from(tree->dimensions, min, size, &box, error));
    uint64_t layer = (uint64_t)size.x * (uint64_t)size.y;
    if (layer > 0 && (uint64_t)cell_box_side(&box, 2) > capacity / layer) {
        return FAIL(error, IDEM_INVALID, "capacity is %zu, too little for size", capacity);
    }
    idm_chunks_bytes(tree, &box, cells);
    return IDEM_OK;
}

idem_cell idem_grid_chunks(const idem_asset *grid) {
    const struct chunk_tree *tree = &grid_or_none(grid)->tree;
    int32_t side = chunk_side(tree->dimensions);
    return (idem_cell){(tree->size[0] + side - 1) / side, (tree->size[1] + side - 1) / side,
                       (tree->size[2] + side - 1) / side};
}

// The cells of a box of chunks, and those that border on them.
static struct cell_box cells_around(int dimensions, const struct cell_box *chunks) {
    struct cell_box box = {{0, 0, 0}, {1, 1, 1}};
    for (int axis = 0; axis < dimensions; axis++) {
        box.low[axis] = chunks->low[axis] * chunk_side(dimensions) - 1;
        box.high[axis] = chunks->high[axis] * chunk_side(dimensions) + 1;
    }
    return box;
}

enum { MOST_AROUND = 18 * 18 * 18 }; // a chunk: more than 66 × 66

uint64_t idem_grid_chunk_hash(const idem_asset *grid, idem_cell chunk) {
    idem_cell count = idem_grid_chunks(grid);
    if (chunk.x < 0 || chunk.y < 0 || chunk.z < 0 || chunk.x >= count.x || chunk.y >= count.y ||
        chunk.z >= count.z) {
        return 0;
    }
    const struct chunk_tree *tree = &grid_of(grid)->tree;
    struct chunk_tree empty = idm_chunks_empty(tree->dimensions, 1, tree->size);
    struct cell_box box =
        cells_around(tree->dimensions, &(struct cell_box){{chunk.x, chunk.y, chunk.z},
                                                          {chunk.x + 1, chunk.y + 1, chunk.z + 1}});
    if (!idm_chunks_differ_near(tree, &empty, &box)) {
        return 0;
    }
    uint8_t cells[MOST_AROUND];
    size_t size = (size_t)cell_box_volume(&box);
    idm_chunks_bytes(tree, &box, cells);
    return cells[0] == 0 && memcmp(cells, cells + 1, size - 1) == 0 ? 0 : idm_hash_bytes(cells, size);
}

struct comparison {
    const struct chunk_tree *now, *before;
    idem_cell *chunks;
    size_t capacity, count;
    uint8_t cells[2][MOST_AROUND];
};

// Halves a box of chunks along its last long axis, so that they come in the order of cells.
static void list_changes(struct comparison *comparison, struct cell_box chunks) {
    struct cell_box box = cells_around(comparison->now->dimensions, &chunks);
    if (!idm_chunks_differ_near(comparison->now, comparison->before, &box)) {
        return;
    }
    for (int axis = 2; axis >= 0; axis--) {
        if (cell_box_side(&chunks, axis) > 1) {
            struct cell_box first = chunks;
            first.high[axis] = chunks.low[axis] += cell_box_side(&chunks, axis) / 2;
            list_changes(comparison, first);
            list_changes(comparison, chunks);
            return;
        }
    }
    idm_chunks_bytes(comparison->now, &box, comparison->cells[0]);
    idm_chunks_bytes(comparison->before, &box, comparison->cells[1]);
    if (memcmp(comparison->cells[0], comparison->cells[1], (size_t)cell_box_volume(&box)) != 0 &&
        comparison->count++ < comparison->capacity) {
        comparison->chunks[comparison->count - 1] = (idem_cell){chunks.low[0], chunks.low[1], chunks.low[2]};
    }
}

idem_status idem_grid_changed_chunks(const idem_asset *grid, const idem_asset *before, idem_cell *chunks,
                                     size_t capacity, size_t *count, idem_error *error) {
    if (!asset_is_grid(grid)) {
        return FAIL(error, IDEM_INVALID, "grid is not a bitmask or voxels");
    }
    TRY(require(count, "count", error));
    TRY(capacity > 0 ? require(chunks, "chunks", error) : IDEM_OK);
    const struct chunk_tree *tree = &grid_of(grid)->tree;
    if (before && (before->type != grid->type ||
                   memcmp(grid_of(before)->tree.size, tree->size, sizeof tree->size) != 0)) {
        return FAIL(error, IDEM_INVALID, "before is not a grid of the same kind and extent");
    }
    struct chunk_tree empty = idm_chunks_empty(tree->dimensions, 1, tree->size);
    struct comparison comparison = {.now = tree,
                                    .before = before ? &grid_of(before)->tree : &empty,
                                    .chunks = chunks,
                                    .capacity = capacity};
    idem_cell all = idem_grid_chunks(grid);
    list_changes(&comparison, (struct cell_box){{0, 0, 0}, {all.x, all.y, all.z}});
    *count = comparison.count;
    return IDEM_OK;
}
