// What the files behind grid.h share.
#ifndef IDEM_TERRAIN_GRID_PARTS_H
#define IDEM_TERRAIN_GRID_PARTS_H

#include "terrain/grid.h"

// Checks the size and the cell size, and starts a grid that is empty and has no palette.
idem_status idm_grid_start(struct grid *grid, int dimensions, const int32_t size[3], idem_fx cell_size,
                           bool loose, idem_error *error);
void idm_grid_set_palette(struct grid *grid, const idem_asset *palette);

static inline bool box_can_be_loose(const struct cell_box *box, int32_t max_side) {
    return cell_box_side(box, 0) <= max_side && cell_box_side(box, 1) <= max_side &&
           cell_box_side(box, 2) <= max_side && cell_box_volume(box) <= IDEM_LOOSE_MAX_CELLS;
}

// Appends the merged boxes of a loose grid.
idem_status idm_grid_merge_boxes(const struct grid *grid, const idem_allocator *allocator,
                                 struct buffer *boxes, idem_error *error);
void idm_grid_weigh(struct grid *grid); // from its boxes

// Edits the tree of a grid in the making, which holds a reference to its top, and adds to `change`.
idem_status idm_grid_edit_tree(struct grid *grid, const struct grid_edit *edit,
                               const idem_allocator *allocator, struct grid_change *change,
                               idem_error *error);
idem_status idm_grid_run_editor(struct grid *grid, const struct cell_box *box,
                                const struct chunk_editor *editor, const idem_allocator *allocator,
                                idem_error *error);

// Gives a material to some cells of a chunk, each of which had another, and adds to `change`.
idem_status idm_grid_repaint(const struct chunk_tree *tree, const struct placed_block *placed,
                             const uint64_t cells[CHUNK_WORDS], uint32_t material,
                             const idem_allocator *allocator, struct grid_change *change,
                             struct chunk_block *made, idem_error *error);

#endif
