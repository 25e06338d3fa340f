// The root assets of bitmasks and voxels.
//
// A root's bytes: its size, in three times four bytes; its cell size; and a byte each for whether it is
// loose, whether it has a palette, and the top block's value. Its children are the palette and then the top,
// if it has them.
#include "terrain/grid_parts.h"

#include "core/error.h"

#include <inttypes.h>
#include <string.h>

enum { CELL_SIZE_AT = 12, LOOSE_AT = 20, HAS_PALETTE_AT, TOP_VALUE_AT, ROOT_SIZE };

#define MIN_CELL_SIZE (FX_ONE >> 13)
#define MAX_SPAN FX_INT(1 << 25)

idem_status idm_grid_start(struct grid *grid, int dimensions, const int32_t size[3], idem_fx cell_size,
                           bool loose, idem_error *error) {
    int32_t max_side = loose             ? IDEM_LOOSE_MAX_SIDE
                       : dimensions == 2 ? IDEM_BITMASK_MAX_SIDE
                                         : IDEM_VOXELS_MAX_SIDE;
    uint64_t max_cells = loose ? IDEM_LOOSE_MAX_CELLS : IDEM_GRID_MAX_CELLS;
    int32_t longest = 1;
    for (int axis = 0; axis < 3; axis++) {
        int32_t limit = axis < dimensions ? max_side : 1;
        if (size[axis] < 1 || size[axis] > limit) {
            return FAIL(error, IDEM_INVALID, "extent.%c is %" PRId32 ", outside 1 to %" PRId32 "%s",
                        "xyz"[axis], size[axis], limit, loose ? " for a loose grid" : "");
        }
        longest = size[axis] > longest ? size[axis] : longest;
    }
    struct cell_box whole = cell_box_of_size(size);
    if (cell_box_volume(&whole) > max_cells) {
        return FAIL(error, IDEM_INVALID, "extent has %" PRIu64 " cells, above %" PRIu64 "%s",
                    cell_box_volume(&whole), max_cells, loose ? " for a loose grid" : "");
    }
    TRY(idm_require_range(cell_size, MIN_CELL_SIZE, MAX_SPAN / longest, "cell_size", error));
    *grid =
        (struct grid){.tree = idm_chunks_empty(dimensions, 1, size), .cell_size = cell_size, .loose = loose};
    return IDEM_OK;
}

void idm_grid_set_palette(struct grid *grid, const idem_asset *palette) {
    grid->palette = palette;
    grid->materials = palette ? palette->derived : NULL;
    grid->material_count = palette ? (uint32_t)(palette->derived_size / sizeof *grid->materials) : 0;
}

static idem_status read_root(const idem_asset *asset, struct grid *grid, idem_error *error) {
    const unsigned char *bytes = asset->bytes;
    if (asset->size != ROOT_SIZE || bytes[LOOSE_AT] > 1 || bytes[HAS_PALETTE_AT] > 1) {
        return FAIL(error, IDEM_INVALID, "a grid has a bad header");
    }
    uint32_t top_at = bytes[HAS_PALETTE_AT];
    if (asset->child_count < top_at || asset->child_count > top_at + 1 ||
        (top_at == 1 && asset->children[0]->type != &idm_palette_asset)) {
        return FAIL(error, IDEM_INVALID, "a grid has the wrong children");
    }
    int32_t size[3];
    for (size_t axis = 0; axis < 3; axis++) {
        size[axis] = i32_from_bits(load_u32(bytes + 4 * axis));
    }
    TRY(idm_grid_start(grid, asset->type->dimensions, size, load_i64(bytes + CELL_SIZE_AT), bytes[LOOSE_AT],
                       error));
    idm_grid_set_palette(grid, top_at == 1 ? asset->children[0] : NULL);
    struct chunk_block top = {top_at < asset->child_count ? asset->children[top_at] : NULL,
                              bytes[TOP_VALUE_AT]};
    TRY(idm_chunks_adopt(&grid->tree, top, error));

    struct block_summary summary = idm_block_summary(grid->tree.dimensions, grid->tree.level, top);
    if (summary.greatest > 1 && summary.greatest > grid->material_count) {
        return FAIL(error, IDEM_INVALID, "a cell has material %" PRIu32 ", which the grid lacks",
                    summary.greatest);
    }
    grid->solid_count = summary.count;
    grid->solid_bounds = summary.bounds;
    return IDEM_OK;
}

// The boxes follow the grid in one block.
static idem_status keep_grid(idem_asset *asset, const struct grid *grid, const struct buffer *boxes,
                             idem_error *error) {
    struct grid *kept = idm_allocate(&asset->allocator, sizeof *kept + boxes->size);
    if (!kept) {
        return FAIL_MEMORY(error);
    }
    asset->derived = kept;
    asset->derived_size = sizeof *kept + boxes->size;
    *kept = *grid;
    if (boxes->size > 0) {
        kept->boxes = memcpy(kept + 1, boxes->data, boxes->size);
        kept->box_count = (uint32_t)(boxes->size / sizeof *kept->boxes);
        idm_grid_weigh(kept);
    }
    return IDEM_OK;
}

static idem_status derive_grid(idem_asset *asset, idem_error *error) {
    struct grid grid;
    TRY(read_root(asset, &grid, error));
    struct buffer boxes = {0};
    idem_status status = grid.loose ? idm_grid_merge_boxes(&grid, &asset->allocator, &boxes, error) : IDEM_OK;
    if (status == IDEM_OK) {
        status = keep_grid(asset, &grid, &boxes, error);
    }
    idm_buffer_free(&boxes, &asset->allocator);
    return status;
}

const struct asset_type idm_bitmask_asset = {ASSET_BITMASK, "bitmask", 2, IDEM_BITMASK, derive_grid};
const struct asset_type idm_voxels_asset = {ASSET_VOXELS, "voxel grid", 3, IDEM_VOXELS, derive_grid};

idem_status idm_grid_create(const struct grid *settings, const idem_allocator *allocator, idem_asset **grid,
                            idem_error *error) {
    const struct chunk_tree *tree = &settings->tree;
    unsigned char bytes[ROOT_SIZE];
    for (size_t axis = 0; axis < 3; axis++) {
        store_u32(bytes + 4 * axis, (uint32_t)tree->size[axis]);
    }
    store_u64(bytes + CELL_SIZE_AT, (uint64_t)settings->cell_size);
    bytes[LOOSE_AT] = settings->loose;
    bytes[HAS_PALETTE_AT] = settings->palette != NULL;
    bytes[TOP_VALUE_AT] = (unsigned char)tree->top.value;
    const idem_asset *children[2] = {settings->palette ? settings->palette : tree->top.asset,
                                     tree->top.asset};
    uint32_t count = (uint32_t)(settings->palette != NULL) + (tree->top.asset != NULL);
    return idm_asset_create_parent(tree->dimensions == 2 ? &idm_bitmask_asset : &idm_voxels_asset, bytes,
                                   sizeof bytes, children, count, allocator, grid, error);
}
