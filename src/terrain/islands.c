// Finding the pieces of a grid that nothing holds, and taking them out of it.
//
// The cache is a grid in which every piece is held or a misfit. A piece of the searched grid that has no cell
// in or beside a block where the two differ is a piece of the cache too, so only the others are flooded.
#include "terrain/flood.h"

#include "core/error.h"
#include "core/keys.h"
#include "terrain/grid_parts.h"
#include "terrain/palette.h"

#include <string.h>

struct search {
    struct flood flood;
    struct island_options options;
    struct cell_box whole, seeds;
    struct buffer pieces; // of struct keyed: the index of the lowest cell, and the number of cells
    struct buffer cells;
    struct grid rest; // in the making
    bool has_misfits;
};

// ---- Finding ----

static bool note_piece(struct search *search) {
    const struct flood *flood = &search->flood;
    struct keyed *piece = buffer_extend(&search->pieces, flood->allocator, sizeof *piece);
    if (!piece) {
        return false;
    }
    *piece = (struct keyed){UINT64_MAX, 0};
    for (size_t i = 0; i < flood_chunk_count(flood); i++) {
        const struct wet_chunk *wet = flood_chunk(flood, i);
        for (uint32_t word = 0; word < CHUNK_WORDS; word++) {
            if (wet->cells[word] != 0) {
                int32_t cell[3];
                chunk_cell(flood->grid->tree.dimensions, &wet->placed.box,
                           64 * word + lowest_bit(wet->cells[word]), cell);
                uint64_t index = cell_box_index(&search->whole, cell[0], cell[1], cell[2]);
                piece->key = index < piece->key ? index : piece->key;
                piece->item += count_bits(wet->cells[word]);
            }
        }
    }
    return true;
}

static bool search_chunk(struct search *search, struct chunk_block chunk, const struct cell_box *box) {
    struct flood *flood = &search->flood;
    int dimensions = flood->grid->tree.dimensions;
    const int32_t back[3] = {-box->low[0], -box->low[1], -box->low[2]};
    struct cell_box part = cell_box_moved(cell_box_overlap(box, &search->seeds), back);
    uint64_t seeds[CHUNK_WORDS];
    idm_bits_of_box(dimensions, &part, seeds);
    idm_flood_drop_marked(flood, MARK_SEEN, box->low, seeds);
    for (uint32_t word = 0; word < CHUNK_WORDS; word++) {
        for (seeds[word] &= chunk_word(chunk, word); seeds[word] != 0;) {
            int32_t cell[3];
            chunk_cell(dimensions, box, 64 * word + lowest_bit(seeds[word]), cell);
            if (!idm_flood_from(flood, cell) || !idm_flood_mark(flood, MARK_SEEN) ||
                (!flood->held && !note_piece(search))) {
                return false;
            }
            idm_flood_drop_marked(flood, MARK_SEEN, box->low, seeds);
        }
    }
    return true;
}

static bool search_block(void *context, const struct placed_block *placed) {
    struct search *search = context;
    int dimensions = search->flood.grid->tree.dimensions;
    if (!placed->block.asset && search->flood.holds &&
        !box_can_be_loose(&placed->box, search->options.max_side)) {
        return true;
    }
    struct cell_box part = cell_box_overlap(&placed->box, &search->seeds);
    struct cell_box first = block_around(dimensions, 0, part.low);
    int32_t side = chunk_side(dimensions), by[3];
    for (by[2] = 0; first.low[2] + by[2] < part.high[2]; by[2] += side) {
        for (by[1] = 0; first.low[1] + by[1] < part.high[1]; by[1] += side) {
            for (by[0] = 0; first.low[0] + by[0] < part.high[0]; by[0] += side) {
                struct cell_box box = cell_box_moved(first, by);
                if (!search_chunk(search, placed->block, &box)) {
                    return false;
                }
            }
        }
    }
    return true;
}

static bool search_around(void *context, const struct placed_block *changed) {
    struct search *search = context;
    const struct chunk_tree *tree = &search->flood.grid->tree;
    search->seeds = cell_box_grown(tree->dimensions, changed->box, 1);
    return idm_chunks_visit(tree, &search->seeds, search_block, search);
}

// With other options, a misfit might vanish or become a body.
static bool options_hold_alike(const struct island_cache *cache, const struct island_options *now) {
    const struct island_options *then = &cache->options;
    return then->sides == now->sides && then->max_side == now->max_side &&
           (!cache->has_misfits ||
            (then->min_cells == now->min_cells && then->max_volume.mantissa == now->max_volume.mantissa &&
             then->max_volume.exponent == now->max_volume.exponent));
}

static bool cache_applies(const struct island_cache *cache, const struct search *search) {
    const struct grid *grid = search->flood.grid, *held = cache && cache->held ? grid_of(cache->held) : NULL;
    return held && options_hold_alike(cache, &search->options) && held->cell_size == grid->cell_size &&
           held->tree.dimensions == grid->tree.dimensions &&
           memcmp(held->tree.size, grid->tree.size, sizeof grid->tree.size) == 0 &&
           idm_asset_equal(held->palette, grid->palette);
}

static bool find_pieces(struct search *search, const struct island_cache *cache) {
    const struct chunk_tree *tree = &search->flood.grid->tree;
    if (cache_applies(cache, search)) {
        search->has_misfits = cache->has_misfits;
        return idm_chunks_visit_changes(tree, &grid_of(cache->held)->tree, search_around, search);
    }
    search->seeds = search->whole;
    return idm_chunks_visit(tree, &search->whole, search_block, search);
}

// ---- Settling the piece that was flooded last ----

static bool has_indestructible(const struct flood *flood) {
    bool found = false;
    for (size_t i = 0; !found && i < flood_chunk_count(flood); i++) {
        const struct wet_chunk *wet = flood_chunk(flood, i);
        found = idm_any_cell_has(flood->grid, wet->placed.block, wet->cells, TRAIT_INDESTRUCTIBLE);
    }
    return found;
}

static void copy_piece(const struct flood *flood, uint8_t *cells) {
    memset(cells, 0, (size_t)cell_box_volume(&flood->bounds));
    for (size_t i = 0; i < flood_chunk_count(flood); i++) {
        const struct wet_chunk *wet = flood_chunk(flood, i);
        for (uint32_t word = 0; word < CHUNK_WORDS; word++) {
            for (uint64_t rest = wet->cells[word]; rest; rest &= rest - 1) {
                uint32_t index = 64 * word + lowest_bit(rest);
                int32_t cell[3];
                chunk_cell(flood->grid->tree.dimensions, &wet->placed.box, index, cell);
                cells[cell_box_index(&flood->bounds, cell[0], cell[1], cell[2])] =
                    (uint8_t)chunk_value(wet->placed.block, index);
            }
        }
    }
}

// IDEM_LIMIT if it has too many boxes.
static idem_status make_island(struct search *search, struct island *island, idem_error *error) {
    const struct flood *flood = &search->flood;
    if (!idm_buffer_reserve(&search->cells, flood->allocator, (size_t)cell_box_volume(&flood->bounds))) {
        return FAIL_MEMORY(error);
    }
    copy_piece(flood, search->cells.data);
    int32_t size[3];
    for (int axis = 0; axis < 3; axis++) {
        size[axis] = cell_box_side(&flood->bounds, axis);
        island->origin[axis] = flood->bounds.low[axis];
    }
    struct grid draft;
    TRY(idm_grid_start(&draft, flood->grid->tree.dimensions, size, flood->grid->cell_size, true, error));
    idm_grid_set_palette(&draft, flood->grid->palette);
    struct grid_edit edit = {.action = GRID_SET, .box = cell_box_of_size(size), .cells = search->cells.data};
    TRY(idm_grid_edit_tree(&draft, &edit, flood->allocator, &(struct grid_change){0}, error));
    idem_status status = idm_grid_create(&draft, flood->allocator, &island->grid, error);
    idem_asset_release(draft.tree.top.asset);
    return status;
}

// IDEM_LIMIT for a misfit.
static idem_status add_island(struct search *search, struct islands *found) {
    if (!idm_buffer_reserve(&found->memory, search->flood.allocator,
                            (found->count + 1) * sizeof(struct island))) {
        return IDEM_OUT_OF_MEMORY;
    }
    found->islands = (struct island *)found->memory.data;
    struct island *island = &found->islands[found->count];
    TRY(make_island(search, island, NULL));
    scaled limit = search->options.max_volume;
    if (limit.mantissa != 0 && idm_scaled_less(limit, grid_of(island->grid)->mass.volume)) {
        idem_asset_release(island->grid);
        return IDEM_LIMIT;
    }
    found->memory.size = ++found->count * sizeof *island;
    return IDEM_OK;
}

static bool take_piece(struct search *search, struct keyed piece, struct islands *found) {
    struct flood *flood = &search->flood;
    const int32_t *size = search->whole.high;
    int32_t index = (int32_t)piece.key;
    if (!idm_flood_from(flood, (const int32_t[3]){index % size[0], index / size[0] % size[1],
                                                  index / size[0] / size[1]})) {
        return false;
    }
    if (piece.item < search->options.min_cells && !has_indestructible(flood)) {
        return idm_flood_mark(flood, MARK_LEAVING);
    }
    if (found->count == search->options.max_islands) {
        return idm_flood_mark(flood, MARK_POSTPONED);
    }
    idem_status status = add_island(search, found);
    search->has_misfits = search->has_misfits || status == IDEM_LIMIT;
    return status == IDEM_LIMIT || (status == IDEM_OK && idm_flood_mark(flood, MARK_LEAVING));
}

static bool take_pieces(struct search *search, struct islands *found) {
    struct keyed *pieces = (struct keyed *)search->pieces.data;
    size_t count = search->pieces.size / sizeof *pieces, largest = 0;
    idm_sort_keyed(pieces, count);
    for (size_t i = 1; i < count; i++) {
        largest = pieces[i].item > pieces[largest].item ? i : largest;
    }
    search->flood.holds = NULL;
    for (size_t i = 0; i < count; i++) {
        if ((!search->rest.loose || i != largest) && !take_piece(search, pieces[i], found)) {
            return false;
        }
    }
    return true;
}

// ---- Erasing: each chunk once, however many pieces it loses ----

struct eraser {
    const struct flood *flood;
    enum mark mark;
    struct grid_change *change;
};

static idem_status erase_cells(void *context, const struct placed_block *placed, struct chunk_block *made,
                               idem_error *error) {
    const struct eraser *eraser = context;
    const struct flood *flood = eraser->flood;
    uint64_t cells[CHUNK_WORDS];
    memset(cells, 0xFF, sizeof cells);
    idm_flood_drop_marked(flood, eraser->mark, placed->box.low, cells);
    for (uint32_t word = 0; word < CHUNK_WORDS; word++) {
        cells[word] = chunk_word(placed->block, word) & ~cells[word];
    }
    return idm_grid_repaint(&flood->grid->tree, placed, cells, 0, flood->allocator, eraser->change, made,
                            error);
}

static idem_status erase(struct grid *grid, struct eraser eraser, idem_error *error) {
    const struct buffer *marked = &eraser.flood->marked[eraser.mark];
    for (size_t i = 0; i < marked->size / sizeof(struct cell_box); i++) {
        TRY(idm_grid_run_editor(grid, (const struct cell_box *)marked->data + i,
                                &(struct chunk_editor){NULL, erase_cells, &eraser}, eraser.flood->allocator,
                                error));
    }
    return IDEM_OK;
}

// ---- The search ----

static idem_status root_for(const struct grid *draft, const idem_asset *likely,
                            const idem_allocator *allocator, idem_asset **root, idem_error *error) {
    if (!block_is_same(draft->tree.top, grid_of(likely)->tree.top)) {
        return idm_grid_create(draft, allocator, root, error);
    }
    idem_asset_retain(likely);
    *root = (idem_asset *)likely;
    return IDEM_OK;
}

static idem_status run(struct search *search, const idem_asset *grid, struct island_cache *cache,
                       struct islands *found, idem_error *error) {
    if (!find_pieces(search, cache) || !take_pieces(search, found)) {
        return FAIL_MEMORY(error);
    }
    TRY(erase(&search->rest, (struct eraser){&search->flood, MARK_LEAVING, &found->change}, error));
    TRY(root_for(&search->rest, grid, search->flood.allocator, &found->rest, error));
    if (cache) {
        TRY(erase(&search->rest, (struct eraser){&search->flood, MARK_POSTPONED, &(struct grid_change){0}},
                  error));
        idem_asset *held;
        TRY(root_for(&search->rest, found->rest, search->flood.allocator, &held, error));
        idem_asset_release(cache->held);
        *cache = (struct island_cache){held, search->options, search->has_misfits, search->flood.steps};
    }
    return IDEM_OK;
}

idem_status idm_grid_find_islands(const idem_asset *grid, const struct island_options *options,
                                  struct island_cache *cache, const idem_allocator *allocator,
                                  struct islands *found, idem_error *error) {
    const struct grid *old = grid_of(grid);
    struct search search = {.flood = {.grid = old, .allocator = allocator},
                            .options = *options,
                            .whole = cell_box_of_size(old->tree.size),
                            .rest = *old};
    search.options.max_side =
        options->max_side < IDEM_LOOSE_MAX_SIDE ? options->max_side : IDEM_LOOSE_MAX_SIDE;
    search.flood.holds = old->loose ? NULL : &search.options;
    idem_asset_retain(search.rest.tree.top.asset);
    *found = (struct islands){0};

    idem_status status = run(&search, grid, old->loose ? NULL : cache, found, error);
    if (status != IDEM_OK) {
        idm_islands_release(found, allocator);
    }
    idem_asset_release(search.rest.tree.top.asset);
    idm_buffer_free(&search.pieces, allocator);
    idm_buffer_free(&search.cells, allocator);
    idm_flood_free(&search.flood);
    return status;
}

void idm_islands_release(struct islands *found, const idem_allocator *allocator) {
    for (uint32_t i = 0; i < found->count; i++) {
        idem_asset_release(found->islands[i].grid);
    }
    idem_asset_release(found->rest);
    idm_buffer_free(&found->memory, allocator);
    *found = (struct islands){0};
}

void idm_island_cache_clear(struct island_cache *cache) {
    idem_asset_release(cache->held);
    *cache = (struct island_cache){0};
}
