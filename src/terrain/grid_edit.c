// Carving, filling and setting the cells of a grid.
#include "terrain/grid_parts.h"

#include "core/error.h"

#include <inttypes.h>
#include <string.h>

struct painter {
    const struct grid *grid;
    const struct grid_edit *edit;
    uint32_t material;
    struct cell_box box; // within the grid
    const idem_allocator *allocator;
    struct grid_change *change;
};

static void tally(struct grid_change *change, uint32_t had, uint32_t got, uint64_t count) {
    change->cells += count;
    change->by_material[had] += had ? count : 0;
    change->by_material[got] += got ? count : 0;
}

static void include_bits(struct grid_change *change, int dimensions, const struct placed_block *placed,
                         const uint64_t cells[CHUNK_WORDS]) {
    struct cell_box bounds = cell_box_moved(idm_bits_bounds(dimensions, cells), placed->box.low);
    cell_box_include(&change->bounds, &bounds);
}

idem_status idm_grid_repaint(const struct chunk_tree *tree, const struct placed_block *placed,
                             const uint64_t cells[CHUNK_WORDS], uint32_t material,
                             const idem_allocator *allocator, struct grid_change *change,
                             struct chunk_block *made, idem_error *error) {
    struct chunk_block chunk = placed->block;
    uint64_t bits[CHUNK_WORDS], count = 0;
    for (uint32_t word = 0; word < CHUNK_WORDS; word++) {
        bits[word] = chunk_word(chunk, word) ^ cells[word];
        count += count_bits(cells[word]);
    }
    if (count == 0) {
        return IDEM_OK;
    }
    include_bits(change, tree->dimensions, placed, cells);
    uint32_t sole = chunk_sole_value(chunk);
    if (sole ? material == 0 || material == sole : !chunk.asset) {
        tally(change, material ? 0 : sole, material, count);
        return idm_chunk_from_bits(tree, bits, material ? material : sole, allocator, made, error);
    }
    uint32_t values[CHUNK_CELLS];
    idm_chunk_values(chunk, values);
    for (uint32_t word = 0; word < CHUNK_WORDS; word++) {
        for (uint64_t rest = cells[word]; rest; rest &= rest - 1) {
            uint32_t *value = &values[64 * word + lowest_bit(rest)];
            tally(change, *value, material, 1);
            *value = material;
        }
    }
    return idm_chunk_from_values(tree, values, allocator, made, error);
}

// ---- Which cells an edit is aimed at ----

static uint64_t mask_row(const uint8_t *mask, uint64_t first, int count) {
    uint64_t row = 0;
    for (int done = 0; done < count;) {
        uint64_t at = first + (uint64_t)done;
        row |= (uint64_t)(mask[at >> 3] >> (at & 7)) << done;
        done += 8 - (int)(at & 7);
    }
    return row & low_bits(count);
}

static uint64_t aimed_row(const struct painter *painter, int32_t x, int32_t y, int32_t z, int count) {
    const struct grid_edit *edit = painter->edit;
    if (edit->brush) {
        return idm_brush_row(edit->brush, painter->grid->cell_size, x, y, z, count);
    }
    uint64_t first = cell_box_index(&edit->box, x, y, z), row = 0;
    for (int i = 0; edit->cells && i < count; i++) {
        row |= (uint64_t)(edit->cells[first + (uint64_t)i] != 0) << i;
    }
    return edit->cells ? row : mask_row(edit->mask, first, count);
}

static enum brush_cover cover_of(const struct painter *painter, const struct cell_box *part) {
    const struct grid_edit *edit = painter->edit;
    if (edit->brush) {
        return idm_brush_cover(edit->brush, painter->grid->cell_size, part);
    }
    return edit->mask || edit->cells ? BRUSH_SOME : BRUSH_ALL;
}

// Leaves out rows that the edit could not change.
static void aim(const struct painter *painter, const struct placed_block *placed,
                uint64_t cells[CHUNK_WORDS]) {
    int dimensions = painter->grid->tree.dimensions;
    struct cell_box part = cell_box_overlap(&painter->box, &placed->box);
    bool whole = cover_of(painter, &part) == BRUSH_ALL;
    enum grid_action action = painter->edit->action;
    int count = cell_box_side(&part, 0);
    memset(cells, 0, CHUNK_WORDS * sizeof *cells);
    for (int32_t z = part.low[2]; z < part.high[2]; z++) {
        for (int32_t y = part.low[1]; y < part.high[1]; y++) {
            uint32_t index = chunk_index(dimensions, part.low[0], y, z);
            uint64_t solid = chunk_word(placed->block, index >> 6) >> (index & 63);
            uint64_t row = low_bits(count) & (painter->material == 0 ? solid
                                              : action == GRID_FILL  ? ~solid
                                                                     : UINT64_MAX);
            if (row && !whole) {
                row &= aimed_row(painter, part.low[0], y, z, count);
            }
            cells[index >> 6] |= row << (index & 63);
        }
    }
}

// ---- One material for all ----

static bool changes(const struct painter *painter, uint32_t value) {
    enum grid_action action = painter->edit->action;
    const idem_cell_material *material = grid_material(painter->grid, value);
    return value != painter->material && !(action == GRID_FILL && value != 0) &&
           !(action == GRID_CARVE && material && material->indestructible);
}

static enum block_fate survey(void *context, const struct placed_block *placed, uint32_t *value) {
    const struct painter *painter = context;
    if (!placed->block.asset && !changes(painter, placed->block.value)) {
        return BLOCK_KEEP;
    }
    struct cell_box part = cell_box_overlap(&painter->box, &placed->box);
    enum brush_cover cover = cover_of(painter, &part);
    if (cover != BRUSH_ALL || placed->block.asset || !cell_box_holds(&part, &placed->box)) {
        return cover == BRUSH_NONE ? BLOCK_KEEP : BLOCK_OPEN;
    }
    tally(painter->change, placed->block.value, painter->material, cell_box_volume(&part));
    cell_box_include(&painter->change->bounds, &part);
    *value = painter->material;
    return BLOCK_UNIFORM;
}

static idem_status paint(void *context, const struct placed_block *placed, struct chunk_block *made,
                         idem_error *error) {
    const struct painter *painter = context;
    struct chunk_block chunk = placed->block;
    uint64_t cells[CHUNK_WORDS];
    aim(painter, placed, cells);
    uint32_t sole = chunk_sole_value(chunk);
    for (uint32_t word = 0; word < CHUNK_WORDS; word++) {
        uint64_t solid = cells[word] & chunk_word(chunk, word);
        cells[word] ^= sole && !changes(painter, sole) ? solid : 0;
        for (uint64_t rest = sole ? 0 : solid; rest; rest &= rest - 1) {
            uint32_t bit = lowest_bit(rest);
            cells[word] ^= (uint64_t)!changes(painter, chunk_value(chunk, 64 * word + bit)) << bit;
        }
    }
    return idm_grid_repaint(&painter->grid->tree, placed, cells, painter->material, painter->allocator,
                            painter->change, made, error);
}

// ---- A material for each ----

static idem_status require_material(const struct grid *grid, uint32_t material, uint32_t least,
                                    idem_error *error) {
    uint32_t most = grid->material_count > 1 ? grid->material_count : 1;
    if (material < least || material > most) {
        return FAIL(error, IDEM_INVALID, "material is %" PRIu32 ", outside %" PRIu32 " to %" PRIu32, material,
                    least, most);
    }
    return IDEM_OK;
}

static const uint8_t *given_row(const struct grid_edit *edit, int32_t x, int32_t y, int32_t z) {
    return edit->cells + cell_box_index(&edit->box, x, y, z);
}

static bool is_given_alike(const struct grid_edit *edit, const struct cell_box *part) {
    const uint8_t *first = given_row(edit, part->low[0], part->low[1], part->low[2]);
    size_t count = (size_t)cell_box_side(part, 0);
    bool alike = memcmp(first, first + 1, count - 1) == 0;
    for (int32_t z = part->low[2]; alike && z < part->high[2]; z++) {
        for (int32_t y = part->low[1]; alike && y < part->high[1]; y++) {
            alike = memcmp(first, given_row(edit, part->low[0], y, z), count) == 0;
        }
    }
    return alike;
}

static idem_status paint_alike(const struct painter *painter, const struct placed_block *placed,
                               uint32_t material, struct chunk_block *made, idem_error *error) {
    TRY(require_material(painter->grid, material, 0, error));
    struct painter plain = *painter;
    plain.edit = &(struct grid_edit){.action = GRID_SET};
    plain.material = material;
    uint32_t value = 0;
    enum block_fate fate = survey(&plain, placed, &value);
    if (fate == BLOCK_UNIFORM) {
        *made = (struct chunk_block){NULL, value};
    }
    return fate == BLOCK_OPEN ? paint(&plain, placed, made, error) : IDEM_OK;
}

static idem_status paint_each(void *context, const struct placed_block *placed, struct chunk_block *made,
                              idem_error *error) {
    const struct painter *painter = context;
    const struct chunk_tree *tree = &painter->grid->tree;
    struct cell_box part = cell_box_overlap(&painter->box, &placed->box);
    if (is_given_alike(painter->edit, &part)) {
        return paint_alike(painter, placed, *given_row(painter->edit, part.low[0], part.low[1], part.low[2]),
                           made, error);
    }
    uint32_t values[CHUNK_CELLS], greatest = 0;
    uint64_t changed[CHUNK_WORDS] = {0};
    idm_chunk_values(placed->block, values);
    for (int32_t z = part.low[2]; z < part.high[2]; z++) {
        for (int32_t y = part.low[1]; y < part.high[1]; y++) {
            const uint8_t *given = given_row(painter->edit, part.low[0], y, z);
            uint32_t index = chunk_index(tree->dimensions, part.low[0], y, z);
            for (int32_t i = 0; i < cell_box_side(&part, 0); i++, index++) {
                if (values[index] != given[i]) {
                    tally(painter->change, values[index], given[i], 1);
                    changed[index >> 6] |= UINT64_C(1) << (index & 63);
                    values[index] = given[i];
                    greatest = given[i] > greatest ? given[i] : greatest;
                }
            }
        }
    }
    TRY(require_material(painter->grid, greatest, 0, error));
    include_bits(painter->change, tree->dimensions, placed, changed);
    return idm_chunk_from_values(tree, values, painter->allocator, made, error);
}

// ---- Whole edits ----

idem_status idm_grid_run_editor(struct grid *grid, const struct cell_box *box,
                                const struct chunk_editor *editor, const idem_allocator *allocator,
                                idem_error *error) {
    struct chunk_block top;
    TRY(idm_chunks_edit(&grid->tree, box, editor, allocator, &top, error));
    idem_asset_release(grid->tree.top.asset);
    grid->tree.top = top;
    return IDEM_OK;
}

idem_status idm_grid_edit_tree(struct grid *grid, const struct grid_edit *edit,
                               const idem_allocator *allocator, struct grid_change *change,
                               idem_error *error) {
    bool each = edit->action == GRID_SET && edit->cells;
    struct cell_box whole = cell_box_of_size(grid->tree.size);
    struct painter painter = {grid,
                              edit,
                              edit->action == GRID_CARVE || each ? 0 : edit->material,
                              edit->brush ? idm_brush_cells(edit->brush, grid->cell_size, grid->tree.size)
                                          : cell_box_overlap(&edit->box, &whole),
                              allocator,
                              change};
    TRY(require_material(grid, painter.material, edit->action == GRID_FILL, error));
    struct chunk_editor editor = {each ? NULL : survey, each ? paint_each : paint, &painter};
    return idm_grid_run_editor(grid, &painter.box, &editor, allocator, error);
}

idem_status idm_grid_edit(const idem_asset *grid, const struct grid_edit *edit,
                          const idem_allocator *allocator, idem_asset **edited, struct grid_change *change,
                          idem_error *error) {
    struct grid draft = *grid_of(grid);
    idem_asset_retain(draft.tree.top.asset);
    *change = (struct grid_change){0};
    idem_status status = idm_grid_edit_tree(&draft, edit, allocator, change, error);
    if (status == IDEM_OK && change->cells == 0) {
        idem_asset_retain(grid);
        *edited = (idem_asset *)grid;
    } else if (status == IDEM_OK) {
        status = idm_grid_create(&draft, allocator, edited, error);
    }
    idem_asset_release(draft.tree.top.asset);
    return status;
}
