// Cells, sizes and patterns of cells, as scenes write them.
#include "scene_terrain.h"

#include "json_exact.h"

#include <string.h>

enum { FURTHEST_CELL = 1 << 24, MOST_PATTERN_CELLS = 1 << 28 };

static idem_cell as_whole_vector(node at, int32_t lowest, int32_t flat_z) {
    idem_vec3 value = as_vector(at, (idem_vec3){0, 0, idem_fx_from_int(flat_z)});
    const idem_fx parts[3] = {value.x, value.y, value.z};
    for (size_t i = 0; i < 3 && is_given(at); i++) {
        if (parts[i] != idem_fx_floor(parts[i]) || parts[i] < idem_fx_from_int(lowest) ||
            parts[i] > idem_fx_from_int(FURTHEST_CELL))
            refuse(list_item(&at, i), "expected a whole number of cells, from %d to %d", lowest,
                   FURTHEST_CELL);
    }
    return (idem_cell){idem_fx_to_int(value.x), idem_fx_to_int(value.y), idem_fx_to_int(value.z)};
}

idem_cell as_cell(node at) {
    return as_whole_vector(at, -FURTHEST_CELL, 0);
}

idem_cell as_extent(node at) {
    return as_whole_vector(at, 1, 1);
}

uint8_t as_cell_material(node at, uint8_t lowest, uint8_t fallback) {
    return (uint8_t)as_whole(at, lowest, IDEM_GRID_MAX_MATERIALS, fallback);
}

static void add_row(node row, size_t width, buffer *cells) {
    const char *text = exact_string(row.json);
    if (!text || width == 0)
        refuse(row, "expected a row of cells, such as \"..##2.\"");
    else if (strlen(text) != width)
        refuse(row, "expected %zu cells, as in the first row, not %zu", width, strlen(text));
    else if (strspn(text, ".#0123456789") != width)
        refuse(row, "character %zu is not \".\", \"#\" or a digit", strspn(text, ".#0123456789") + 1);
    else if (cells->size + width > MOST_PATTERN_CELLS)
        refuse(row, "a pattern has at most %d cells", MOST_PATTERN_CELLS);
    for (size_t x = 0; text && x < width && is_given(row); x++)
        buffer_append(cells,
                      &(uint8_t){(uint8_t)(text[x] == '.'   ? 0
                                           : text[x] == '#' ? 1
                                                            : text[x] - '0')},
                      1);
}

static void add_layer(node rows, size_t width, size_t height, buffer *cells) {
    if (list_length(rows) == 0)
        refuse(rows, "the list is empty");
    else if (list_length(rows) != height)
        refuse(rows, "expected %zu rows, as in the first layer", height);
    for (size_t y = height; y-- > 0 && is_given(rows);)
        add_row(list_item(&rows, y), width, cells);
}

cell_file as_pattern(node at) {
    if (!is_given(at))
        return (cell_file){.cells = NULL};
    bool flat = at.reader->dimensions == 2;
    json_t *first_layer = flat ? at.json : json_array_get(at.json, 0);
    const char *first_row = exact_string(json_array_get(first_layer, 0));
    size_t width = first_row ? strlen(first_row) : 0, height = json_array_size(first_layer);
    size_t depth = flat ? 1 : list_length(at);
    if (depth == 0)
        refuse(at, "the list is empty");
    buffer cells = {0};
    for (size_t z = 0; z < depth; z++)
        add_layer(flat ? at : list_item(&at, z), width, height, &cells);
    return (cell_file){{(int32_t)width, (int32_t)height, (int32_t)depth}, .cells = (uint8_t *)cells.bytes};
}
