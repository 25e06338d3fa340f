// Cells of a grid, and boxes of them. In 2D, z is 0 and a box is one cell deep.
#ifndef IDEM_TERRAIN_CELLS_H
#define IDEM_TERRAIN_CELLS_H

#include <stdbool.h>
#include <stdint.h>

// From `low` up to but not including `high`. All zero is empty.
struct cell_box {
    int32_t low[3], high[3];
};

static inline struct cell_box cell_box_of_size(const int32_t size[3]) {
    return (struct cell_box){{0, 0, 0}, {size[0], size[1], size[2]}};
}

static inline bool cell_box_is_empty(const struct cell_box *box) {
    return box->low[0] >= box->high[0] || box->low[1] >= box->high[1] || box->low[2] >= box->high[2];
}

static inline int32_t cell_box_side(const struct cell_box *box, int axis) {
    return box->high[axis] - box->low[axis];
}

static inline uint64_t cell_box_volume(const struct cell_box *box) {
    return cell_box_is_empty(box) ? 0
                                  : (uint64_t)cell_box_side(box, 0) * (uint64_t)cell_box_side(box, 1) *
                                        (uint64_t)cell_box_side(box, 2);
}

// The place of a cell in an array of the box's cells: x fastest, then y.
static inline uint64_t cell_box_index(const struct cell_box *box, int32_t x, int32_t y, int32_t z) {
    uint64_t row =
        (uint64_t)(z - box->low[2]) * (uint64_t)cell_box_side(box, 1) + (uint64_t)(y - box->low[1]);
    return row * (uint64_t)cell_box_side(box, 0) + (uint64_t)(x - box->low[0]);
}

static inline struct cell_box cell_box_overlap(const struct cell_box *a, const struct cell_box *b) {
    struct cell_box both;
    for (int axis = 0; axis < 3; axis++) {
        both.low[axis] = a->low[axis] > b->low[axis] ? a->low[axis] : b->low[axis];
        both.high[axis] = a->high[axis] < b->high[axis] ? a->high[axis] : b->high[axis];
    }
    return cell_box_is_empty(&both) ? (struct cell_box){{0}, {0}} : both;
}

static inline bool cell_box_holds(const struct cell_box *outer, const struct cell_box *inner) {
    bool holds = true;
    for (int axis = 0; axis < 3; axis++) {
        holds = holds && outer->low[axis] <= inner->low[axis] && inner->high[axis] <= outer->high[axis];
    }
    return holds;
}

// Grows `box` to hold `other`. Either may be empty.
static inline void cell_box_include(struct cell_box *box, const struct cell_box *other) {
    if (cell_box_is_empty(other)) {
        return;
    }
    if (cell_box_is_empty(box)) {
        *box = *other;
    }
    for (int axis = 0; axis < 3; axis++) {
        box->low[axis] = box->low[axis] < other->low[axis] ? box->low[axis] : other->low[axis];
        box->high[axis] = box->high[axis] > other->high[axis] ? box->high[axis] : other->high[axis];
    }
}

static inline struct cell_box cell_box_moved(struct cell_box box, const int32_t by[3]) {
    for (int axis = 0; axis < 3; axis++) {
        box.low[axis] += by[axis];
        box.high[axis] += by[axis];
    }
    return box;
}

static inline struct cell_box cell_box_grown(int dimensions, struct cell_box box, int32_t by) {
    for (int axis = 0; axis < dimensions; axis++) {
        box.low[axis] -= by;
        box.high[axis] += by;
    }
    return box;
}

#endif
