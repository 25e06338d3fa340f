// Reads the cells of a grid from a PNG picture or a MagicaVoxel file.
#ifndef IDEM_TOOL_CELL_FILE_H
#define IDEM_TOOL_CELL_FILE_H

#include "buffer.h"
#include "idem/grid.h"

// As idem_grid_def takes them: with `bits` or with `cells`. All zero is empty.
typedef struct cell_file {
    idem_cell extent;
    uint8_t *bits, *cells;
} cell_file;

// On failure the message begins with the path. Free the cells whether or not these succeed.
bool cells_from_png(const char *path, const buffer *bytes, cell_file *grid, failure *problem);

// `materials` gives the material of each of the 256 colours, in `cells`. If it is null, the result is `bits`.
bool cells_from_vox(const char *path, const buffer *bytes, const uint8_t *materials, cell_file *grid,
                    failure *problem);

void cell_file_free(cell_file *grid);

// ---- For the readers

bool fail_at_offset(failure *problem, const char *path, size_t offset, const char *format, ...)
    FORMATTED(4, 5);

static inline size_t cell_count(idem_cell extent) {
    return (size_t)extent.x * (size_t)extent.y * (size_t)extent.z;
}

static inline void set_bit(uint8_t *bits, size_t index) {
    bits[index / 8] |= (uint8_t)(1U << index % 8);
}

#endif
