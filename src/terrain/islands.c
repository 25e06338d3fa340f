// Finding the pieces of a grid that nothing holds, and taking them out of it.
//
// The cache is a grid in which every piece is held. A piece of the searched grid that has no cell in or
// beside a block where the two differ is a piece of the cache too, so only the others are flooded.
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
    struct grid rest, held; // in the making; `held` also lacks the pieces that stay
    struct grid_change *change;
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
    idm_flood_drop_remembered(flood, box->low, seeds);
    for (uint32_t word = 0; word < CHUNK_WORDS; word++) {
        for (seeds[word] &= chunk_word(chunk, word); seeds[word] != 0;) {
            int32_t cell[3];
            chunk_cell(dimensions, box, 64 * word + lowest_bit(seeds[word]), cell);
            if (!idm_flood_from(flood, cell) || !idm_flood_remember(flood) ||
                (!flood->held && !note_piece(search))) {
                return false;
            }
            idm_flood_drop_remembered(flood, box->low, seeds);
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
    struct cell_box first = chunk_box(dimensions, part.low);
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
    search->seeds = changed->box;
    for (int axis = 0; axis < tree->dimensions; axis++) {
        search->seeds.low[axis]--;
        search->seeds.high[axis]++;
    }
    return idm_chunks_visit(tree, &search->seeds, search_block, search);
}

static bool cache_applies(const struct island_cache *cache, const struct search *search) {
    const struct grid *grid = search->flood.grid, *held = cache && cache->held ? grid_of(cache->held) : NULL;
    return held && cache->sides == search->options.sides && cache->max_side == search->options.max_side &&
           held->tree.dimensions == grid->tree.dimensions &&
           memcmp(held->tree.size, grid->tree.size, sizeof grid->tree.size) == 0 &&
           idm_asset_equal(held->palette, grid->palette);
}

static bool find_pieces(struct search *search, const struct island_cache *cache) {
    const struct chunk_tree *tree = &search->flood.grid->tree;
    if (cache_applies(cache, search)) {
        return idm_chunks_visit_changes(tree, &grid_of(cache->held)->tree, search_around, search);
    }
    search->seeds = search->whole;
    return idm_chunks_visit(tree, &search->whole, search_block, search);
}

// ---- Taking out the piece that was flooded last ----

static idem_status erase_cells(void *context, const struct placed_block *placed, struct chunk_block *made,
                               idem_error *error) {
    const struct search *search = context;
    const struct flood *flood = &search->flood;
    const struct wet_chunk *wet = idm_flood_find(flood, placed->box.low);
    return wet ? idm_grid_repaint(&flood->grid->tree, placed, wet->cells, 0, flood->allocator, search->change,
                                  made, error)
               : IDEM_OK;
}

static idem_status erase_piece(struct search *search, struct grid *grid, struct grid_change *change,
                               idem_error *error) {
    search->change = change;
    return idm_grid_run_editor(grid, &search->flood.bounds, &(struct chunk_editor){NULL, erase_cells, search},
                               search->flood.allocator, error);
}

static bool has_indestructible(const struct flood *flood) {
    uint64_t found = 0, cells[CHUNK_WORDS];
    for (size_t i = 0; i < flood_chunk_count(flood); i++) {
        const struct wet_chunk *wet = flood_chunk(flood, i);
        bool any = idm_cells_with_trait(flood->grid, wet->placed.block, TRAIT_INDESTRUCTIBLE, cells);
        for (int word = 0; any && word < CHUNK_WORDS; word++) {
            found |= cells[word] & wet->cells[word];
        }
    }
    return found != 0;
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

static idem_status add_island(struct search *search, struct islands *found, bool *added, idem_error *error) {
    if (!idm_buffer_reserve(&found->memory, search->flood.allocator,
                            (found->count + 1) * sizeof(struct island))) {
        return FAIL_MEMORY(error);
    }
    found->islands = (struct island *)found->memory.data;
    idem_status status = make_island(search, &found->islands[found->count], NULL);
    *added = status == IDEM_OK;
    found->count += *added;
    return status == IDEM_OUT_OF_MEMORY ? FAIL_MEMORY(error) : IDEM_OK;
}

static void set_top(struct grid *grid, struct chunk_block top) {
    idem_asset_retain(top.asset);
    idem_asset_release(grid->tree.top.asset);
    grid->tree.top = top;
}

static idem_status take_piece(struct search *search, struct keyed piece, struct islands *found,
                              idem_error *error) {
    const int32_t *size = search->whole.high;
    int32_t index = (int32_t)piece.key;
    if (!idm_flood_from(&search->flood, (const int32_t[3]){index % size[0], index / size[0] % size[1],
                                                           index / size[0] / size[1]})) {
        return FAIL_MEMORY(error);
    }
    bool leaves = piece.item < search->options.min_cells && !has_indestructible(&search->flood);
    if (!leaves && found->count < search->options.max_islands) {
        TRY(add_island(search, found, &leaves, error));
    }
    bool alike = block_is_same(search->rest.tree.top, search->held.tree.top);
    if (leaves) {
        TRY(erase_piece(search, &search->rest, &found->change, error));
    }
    if (leaves && alike) {
        set_top(&search->held, search->rest.tree.top);
        return IDEM_OK;
    }
    return erase_piece(search, &search->held, &(struct grid_change){0}, error);
}

static idem_status take_pieces(struct search *search, struct islands *found, idem_error *error) {
    struct keyed *pieces = (struct keyed *)search->pieces.data;
    size_t count = search->pieces.size / sizeof *pieces, largest = 0;
    idm_sort_keyed(pieces, count);
    for (size_t i = 1; i < count; i++) {
        largest = pieces[i].item > pieces[largest].item ? i : largest;
    }
    search->flood.holds = NULL;
    for (size_t i = 0; i < count; i++) {
        if (!search->rest.loose || i != largest) {
            TRY(take_piece(search, pieces[i], found, error));
        }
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
    if (!find_pieces(search, cache)) {
        return FAIL_MEMORY(error);
    }
    TRY(take_pieces(search, found, error));
    TRY(root_for(&search->rest, grid, search->flood.allocator, &found->rest, error));
    if (cache) {
        idem_asset *held;
        TRY(root_for(&search->held, found->rest, search->flood.allocator, &held, error));
        idem_asset_release(cache->held);
        *cache =
            (struct island_cache){held, search->options.sides, search->options.max_side, search->flood.steps};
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
                            .rest = *old,
                            .held = *old};
    search.options.max_side =
        options->max_side < IDEM_LOOSE_MAX_SIDE ? options->max_side : IDEM_LOOSE_MAX_SIDE;
    search.flood.holds = old->loose ? NULL : &search.options;
    idem_asset_retain(search.rest.tree.top.asset);
    idem_asset_retain(search.held.tree.top.asset);
    *found = (struct islands){0};

    idem_status status = run(&search, grid, old->loose ? NULL : cache, found, error);
    if (status != IDEM_OK) {
        idm_islands_release(found, allocator);
    }
    idem_asset_release(search.rest.tree.top.asset);
    idem_asset_release(search.held.tree.top.asset);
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
