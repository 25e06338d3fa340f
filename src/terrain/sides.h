// The open sides of a grid's solid cells, which its surface is made from, and the search for those near a
// cast.
#ifndef IDEM_TERRAIN_SIDES_H
#define IDEM_TERRAIN_SIDES_H

#include "core/geometry.h"
#include "terrain/grid.h"

// The faces are -x, +x, -y, +y, -z and +z, so that `face ^ 1` is the opposite one.
struct cell_side {
    int32_t cell[3];
    int face;
};

static inline int face_sign(int face) {
    return face & 1 ? 1 : -1;
}

static inline idem_vec3 vec3_of(const idem_fx at[3]) {
    return (idem_vec3){at[0], at[1], at[2]};
}

static inline idem_vec3 face_normal(int face) {
    return vec3_on_axis(face / 2, face_sign(face) * FX_ONE);
}

// The same side of the next cell that way.
static inline struct cell_side side_moved(struct cell_side side, int towards) {
    side.cell[towards / 2] += face_sign(towards);
    return side;
}

static inline uint64_t features_a_cell(const struct grid *grid) {
    return 4 * (uint64_t)grid->tree.dimensions;
}

static inline uint64_t side_feature(const struct grid *grid, const struct cell_side *side, int half) {
    struct cell_box all = cell_box_of_size(grid->tree.size);
    return cell_box_index(&all, side->cell[0], side->cell[1], side->cell[2]) * features_a_cell(grid) +
           (uint64_t)(2 * side->face + half);
}

static inline uint8_t side_material(const struct grid *grid, const struct cell_side *side) {
    return (uint8_t)chunks_value(&grid->tree, side->cell[0], side->cell[1], side->cell[2]);
}

// Which of `count` cells a coordinate is in, or -1 or `count` if it is beyond them.
static inline int32_t cell_at(idem_fx coordinate, idem_fx cell_size, int32_t count) {
    return coordinate < 0 ? -1 : (int32_t)fx_min(coordinate / cell_size, count);
}

#define WINDOW_SIDE3 32

// Which cells of a box are solid, and which of those around it: two deep in 2D and one in 3D.
struct window {
    const struct grid *grid;
    struct cell_box box, outer;
    uint64_t rows[WINDOW_SIDE3 * WINDOW_SIDE3];
};

// Bit 0 is the lowest cell of `outer`.
static inline uint64_t window_row(const struct window *window, int32_t y, int32_t z) {
    const struct cell_box *outer = &window->outer;
    return window->rows[(z - outer->low[2]) * cell_box_side(outer, 1) + y - outer->low[1]];
}

static inline bool window_has(const struct window *window, struct cell_side side) {
    return window_row(window, side.cell[1], side.cell[2]) >> (side.cell[0] - window->outer.low[0]) & 1;
}

// The cells of a row of `box` that are solid and open at a face, as in window_row.
static inline uint64_t window_open_row(const struct window *window, int32_t y, int32_t z, int face) {
    uint64_t row = window_row(window, y, z);
    struct cell_side next = side_moved((struct cell_side){{0, y, z}, face}, face);
    uint64_t covers = face == 0   ? row << 1
                      : face == 1 ? row >> 1
                                  : window_row(window, next.cell[1], next.cell[2]);
    uint64_t inside = (UINT64_C(1) << cell_box_side(&window->box, 0)) - 1;
    return row & ~covers & inside << (window->box.low[0] - window->outer.low[0]);
}

typedef void window_visitor(void *context, const struct window *window);
typedef void side_visitor(void *context, const struct window *window, const struct cell_side *side);

// Visits windows that hold, once each, at least the cells whose surface is in the bounds. How they are cut
// depends only on the bounds and the grid's size.
void idm_visit_windows(const struct grid *grid, const struct bounds *bounds, window_visitor *visit,
                       void *context);

// Visits at least the open sides whose surface the cast touches, roughly nearest first.
void idm_visit_sides_near(const struct grid *grid, const struct box_cast *cast, side_visitor *visit,
                          void *context);

// Visits the open sides of a box of cells, or of a window's.
void idm_visit_sides_in(const struct grid *grid, const struct cell_box *box, side_visitor *visit,
                        void *context);
void idm_visit_window_sides(const struct window *window, side_visitor *visit, void *context);

#endif
