// Fills 2D terrain with polygons, up to the contours that the library gives.
#include "meshes.h"

#include <stdlib.h>

static void put_rectangle(point low, point high, int material) {
    put_polygon((point[]){low, {high.x, low.y, 0}, high, {low.x, high.y, 0}}, 4, material);
}

// ---- Bitmasks

enum { SIDE = IDEM_BITMASK_CHUNK_SIDE, ROW = SIDE + 2 }; // with a border

// The contour cuts a corner off a solid cell between two empty ones, and adds one to an empty cell among
// three solid ones.
static void put_quarter(const uint8_t *cell, point centre, int dx, int dy, double half) {
    uint8_t beside = cell[dx], above = cell[dy * ROW], across = cell[dx + dy * ROW];
    point corner = {centre.x + dx * half, centre.y + dy * half, 0};
    point middles[2] = {{corner.x, centre.y, 0}, {centre.x, corner.y, 0}};
    if (*cell && (beside || above)) {
        put_rectangle(centre, corner, *cell);
    } else if (*cell) {
        put_polygon((point[]){centre, middles[0], middles[1]}, 3, *cell);
    } else if (beside && above && across) {
        put_polygon((point[]){corner, middles[0], middles[1]}, 3, dy < 0 ? above : beside);
    }
}

static bool is_whole(const uint8_t *cell) {
    return *cell && ((cell[-1] && cell[1]) || (cell[-ROW] && cell[ROW]));
}

static void fill_bitmask_row(const uint8_t *cells, point start, double size) {
    for (int x = 0, end; x < SIDE; x = end) {
        for (end = x + 1;
             end < SIDE && is_whole(cells + x) && is_whole(cells + end) && cells[end] == cells[x];) {
            end++;
        }
        if (is_whole(cells + x)) {
            put_rectangle((point){start.x + x * size, start.y, 0},
                          (point){start.x + end * size, start.y + size, 0}, cells[x]);
            continue;
        }
        point centre = {start.x + (x + 0.5) * size, start.y + size / 2, 0};
        for (int quarter = 0; quarter < 4; quarter++) {
            put_quarter(cells + x, centre, quarter & 1 ? 1 : -1, quarter & 2 ? 1 : -1, size / 2);
        }
    }
}

static void outline_bitmask_chunk(const idem_asset *grid, idem_cell chunk) {
    LIST(idem_contour_segment, segments, idem_bitmask_chunk_contour, grid, chunk);
    for (size_t i = 0; i < segments_count; i++) {
        put_edge(point_of_vec2(segments[i].from), point_of_vec2(segments[i].to));
    }
    free(segments);
}

void put_bitmask_chunk(const idem_asset *grid, idem_cell chunk) {
    uint8_t cells[ROW * ROW] = {0};
    idem_cell low = {chunk.x * SIDE, chunk.y * SIDE, 0};
    idem_grid_read(grid, (idem_cell_range){{low.x - 1, low.y - 1, 0}, {ROW, ROW, 1}}, cells, sizeof cells,
                   NULL);
    double size = idem_fx_to_double(idem_grid_cell_size(grid));
    for (int y = 0; y < SIDE; y++) {
        fill_bitmask_row(&cells[(y + 1) * ROW + 1], (point){low.x * size, (low.y + y) * size, 0}, size);
    }
    outline_bitmask_chunk(grid, chunk);
}

// ---- Fields. Only the cells that the contour crosses are sampled: between them a row is solid or it is not.

typedef struct field_fill {
    const idem_asset *field;
    const idem_field_info *info;
    uint32_t columns, rows; // of cells
    uint8_t *crossed;       // a bit for each
} field_fill;

static uint32_t cell_along(double offset, double size, uint32_t cells) {
    return (uint32_t)clamp(offset / size, 0, cells - 1);
}

static void note_crossing(void *context, const idem_vec3 *ends, int count) {
    (void)count;
    const field_fill *fill = context;
    point from = point_of(ends[0]), to = point_of(ends[1]), min = point_of(fill->info->min);
    double size = idem_fx_to_double(fill->info->cell_size);
    uint32_t cell = cell_along((from.y + to.y) / 2 - min.y, size, fill->rows) * fill->columns +
                    cell_along((from.x + to.x) / 2 - min.x, size, fill->columns);
    fill->crossed[cell / 8] |= (uint8_t)(1U << cell % 8);
    put_edge(from, to);
}

static bool is_crossed(const field_fill *fill, uint32_t x, uint32_t y) {
    uint32_t cell = y * fill->columns + x;
    return fill->crossed[cell / 8] >> cell % 8 & 1;
}

static idem_vec3 lattice_point(const field_fill *fill, uint32_t x, uint32_t y) {
    idem_vec3 min = fill->info->min;
    return (idem_vec3){min.x + x * fill->info->cell_size, min.y + y * fill->info->cell_size, 0};
}

static double value_at(const field_fill *fill, idem_vec3 at) {
    idem_fx value = 0;
    idem_field_sample(fill->field, at, &value, NULL, NULL);
    return idem_fx_to_double(value);
}

static void fill_crossed_cell(const field_fill *fill, uint32_t x, uint32_t y) {
    const idem_vec3 corners[4] = {lattice_point(fill, x, y), lattice_point(fill, x + 1, y),
                                  lattice_point(fill, x + 1, y + 1), lattice_point(fill, x, y + 1)};
    point inside[8];
    size_t count = 0;
    for (int i = 0; i < 4; i++) {
        point from = point_of(corners[i]), to = point_of(corners[(i + 1) % 4]);
        double here = value_at(fill, corners[i]), next = value_at(fill, corners[(i + 1) % 4]);
        if (here < 0) {
            inside[count++] = from;
        }
        if ((here < 0) != (next < 0)) {
            inside[count++] = along(from, minus(to, from), here / (here - next));
        }
    }
    put_polygon(inside, count, 0);
}

static void fill_field_row(const field_fill *fill, uint32_t y) {
    for (uint32_t x = 0, end; x < fill->columns; x = end) {
        end = x + 1;
        if (is_crossed(fill, x, y)) {
            fill_crossed_cell(fill, x, y);
            continue;
        }
        while (end < fill->columns && !is_crossed(fill, end, y)) {
            end++;
        }
        idem_vec3 low = lattice_point(fill, x, y), high = lattice_point(fill, end, y + 1);
        if (value_at(fill, (idem_vec3){(low.x + high.x) / 2, (low.y + high.y) / 2, 0}) < 0) {
            put_rectangle(point_of(low), point_of(high), 0);
        }
    }
}

void put_field2(const idem_asset *field, const idem_field_info *info) {
    field_fill fill = {field, info, info->counts[0] - 1, info->counts[1] - 1, NULL};
    fill.crossed = calloc(fill.columns * fill.rows / 8 + 1, 1);
    if (!fill.crossed) {
        abort();
    }
    for (uint32_t chunk = 0; chunk < info->chunk_count; chunk++) {
        idem_field_chunk_surface(field, chunk, note_crossing, &fill, NULL);
    }
    for (uint32_t y = 0; y < fill.rows; y++) {
        fill_field_row(&fill, y);
    }
    free(fill.crossed);
}
