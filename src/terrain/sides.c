// Finds the open sides near a cast by halving boxes of cells, and dropping those that it misses or that are
// uniform.
#include "terrain/sides.h"

#define TIME_BITS 60 // of a fraction of a cast, which tell cells apart even on the longest
#define MOVING_WINDOW_SIDE 8

struct walk {
    const struct grid *grid;
    const struct box_cast *cast; // null for every cell
    int32_t window_side;
    window_visitor *visit_window; // or else
    side_visitor *visit_side;
    void *context;
};

struct interval {
    int64_t enter, leave;
};

static int32_t border_of(const struct grid *grid) {
    return grid->tree.dimensions == 2 ? 2 : 1;
}

// How far a cell's surface may stand out of it, as the contour does in an inner corner.
static idem_fx overhang_of(const struct grid *grid) {
    return grid->tree.dimensions == 2 ? grid->cell_size / 4 + 1 : 0;
}

// When the cast touches a box of cells, if it does.
static bool find_interval(const struct walk *walk, const struct cell_box *box, struct interval *when) {
    const struct box_cast *cast = walk->cast;
    idem_fx size = walk->grid->cell_size;
    idem_fx overhang = overhang_of(walk->grid);
    if (cast->limit < 0) {
        return false;
    }
    *when = (struct interval){0, fx_min(cast->limit, FX_ONE) << (TIME_BITS - 32)};
    for (int axis = 0; axis < walk->grid->tree.dimensions; axis++) {
        idem_fx way = vec3_at(cast->translation, axis);
        wide low = wide_sub(wide_from(box->low[axis] * size - overhang),
                            wide_from(vec3_at(cast->bounds.high, axis)));
        wide high = wide_sub(wide_from(box->high[axis] * size + overhang),
                             wide_from(vec3_at(cast->bounds.low, axis)));
        wide to_enter = way < 0 ? wide_negate(high) : low;
        wide to_leave = way < 0 ? wide_negate(low) : high;
        wide speed = wide_abs(wide_from(way));
        if (wide_sign(to_leave) < 0 || wide_less(speed, to_enter)) {
            return false;
        }
        if (wide_sign(to_enter) > 0) {
            when->enter = fx_max(when->enter, idm_wide_ratio(to_enter, speed, TIME_BITS) - 1);
        }
        if (wide_less(to_leave, speed)) {
            when->leave = fx_min(when->leave, idm_wide_ratio(to_leave, speed, TIME_BITS) + 1);
        }
    }
    return when->enter <= when->leave;
}

static int32_t cell_reached(const struct walk *walk, int axis, idem_fx start, int64_t time, idem_fx more) {
    wide travel = wide_floor_shift(wide_mul(vec3_at(walk->cast->translation, axis), time), TIME_BITS);
    idem_fx end = wide_saturate(wide_add(wide_add(wide_from(start), travel), wide_from(more)));
    return cell_at(end, walk->grid->cell_size, walk->grid->tree.size[axis]);
}

// Shrinks a box to what the cast sweeps while it is there. Returns whether any is left.
static bool narrow(const struct walk *walk, struct cell_box *box) {
    struct interval when;
    if (!find_interval(walk, box, &when)) {
        return false;
    }
    const struct bounds *bounds = &walk->cast->bounds;
    idem_fx more = overhang_of(walk->grid) + 1;
    struct cell_box swept = *box;
    for (int axis = 0; axis < walk->grid->tree.dimensions; axis++) {
        bool falls = vec3_at(walk->cast->translation, axis) < 0;
        swept.low[axis] =
            cell_reached(walk, axis, vec3_at(bounds->low, axis), falls ? when.leave : when.enter, -more);
        swept.high[axis] =
            cell_reached(walk, axis, vec3_at(bounds->high, axis), falls ? when.enter : when.leave, more) + 1;
    }
    *box = cell_box_overlap(box, &swept);
    return !cell_box_is_empty(box);
}

static bool is_featureless(const struct grid *grid, const struct cell_box *box) {
    int level;
    struct chunk_block block = chunks_find(&grid->tree, box->low[0], box->low[1], box->low[2], &level);
    if (block.asset) {
        return false;
    }
    struct cell_box uniform = block_around(grid->tree.dimensions, level, box->low);
    struct cell_box needed = cell_box_grown(grid->tree.dimensions, *box, block.value != 0);
    return cell_box_holds(&uniform, &needed);
}

void idm_visit_window_sides(const struct window *window, side_visitor *visit, void *context) {
    for (int32_t z = window->box.low[2]; z < window->box.high[2]; z++) {
        for (int32_t y = window->box.low[1]; y < window->box.high[1]; y++) {
            int faces = window_row(window, y, z) != 0 ? 2 * window->grid->tree.dimensions : 0;
            for (int face = 0; face < faces; face++) {
                for (uint64_t open = window_open_row(window, y, z, face); open != 0; open &= open - 1) {
                    int32_t x = window->outer.low[0] + (int32_t)lowest_bit(open);
                    visit(context, window, &(struct cell_side){{x, y, z}, face});
                }
            }
        }
    }
}

static void visit_if_touched(void *context, const struct window *window, const struct cell_side *side) {
    const struct walk *walk = context;
    const int32_t *cell = side->cell;
    struct cell_box flat = {{cell[0], cell[1], cell[2]}, {cell[0] + 1, cell[1] + 1, cell[2] + 1}};
    int axis = side->face / 2;
    flat.low[axis] = flat.high[axis] = cell[axis] + (side->face & 1);
    struct interval when;
    if (!walk->cast || find_interval(walk, &flat, &when)) {
        walk->visit_side(walk->context, window, side);
    }
}

static void open_window(struct walk *walk, const struct cell_box *box) {
    struct cell_box outer = cell_box_grown(walk->grid->tree.dimensions, *box, border_of(walk->grid));
    struct window window;
    window.grid = walk->grid;
    window.box = *box;
    window.outer = outer;
    idm_chunks_rows(&walk->grid->tree, &outer, window.rows);
    if (walk->visit_window) {
        walk->visit_window(walk->context, &window);
    } else {
        idm_visit_window_sides(&window, visit_if_touched, walk);
    }
}

// Cuts a box where the tree's largest blocks part, with the half that the cast meets first at the top of the
// stack. False if it fits a window as it is.
static bool halve(const struct walk *walk, struct cell_box halves[2]) {
    struct cell_box box = halves[0];
    bool fits = true;
    int axis = 0;
    int bits = 0;
    for (int i = 0; i < 3; i++) {
        fits = fits && cell_box_side(&box, i) <= walk->window_side;
        int differing = bit_length((uint64_t)(box.low[i] ^ (box.high[i] - 1)));
        axis = differing > bits ? i : axis;
        bits = differing > bits ? differing : bits;
    }
    if (fits || bits == 0) {
        return false;
    }
    bool falls = walk->cast && vec3_at(walk->cast->translation, axis) < 0;
    halves[1] = box;
    halves[!falls].high[axis] = halves[falls].low[axis] = (box.high[axis] - 1) >> (bits - 1) << (bits - 1);
    return true;
}

static void run(struct walk *walk, const struct cell_box *box) {
    // Each cut settles a bit of one coordinate.
    struct cell_box stack[3 * 16];
    struct cell_box all = cell_box_of_size(walk->grid->tree.size);
    stack[0] = cell_box_overlap(box, &all);
    for (int count = !cell_box_is_empty(&stack[0]); count > 0;) {
        struct cell_box *top = &stack[--count];
        if ((walk->cast && !narrow(walk, top)) || is_featureless(walk->grid, top)) {
            continue;
        }
        if (halve(walk, top)) {
            count += 2;
        } else {
            open_window(walk, top);
        }
    }
}

static int32_t largest_window(const struct grid *grid) {
    return (grid->tree.dimensions == 2 ? 64 : WINDOW_SIDE3) - 2 * border_of(grid);
}

void idm_visit_windows(const struct grid *grid, const struct bounds *bounds, window_visitor *visit,
                       void *context) {
    struct box_cast cast = {*bounds, VEC3_ZERO, 0};
    struct cell_box all = cell_box_of_size(grid->tree.size);
    run(&(struct walk){grid, &cast, largest_window(grid), visit, NULL, context}, &all);
}

void idm_visit_sides_near(const struct grid *grid, const struct box_cast *cast, side_visitor *visit,
                          void *context) {
    int32_t side = vec3_is_zero(cast->translation) ? largest_window(grid) : MOVING_WINDOW_SIDE;
    struct cell_box all = cell_box_of_size(grid->tree.size);
    run(&(struct walk){grid, cast, side, NULL, visit, context}, &all);
}

void idm_visit_sides_in(const struct grid *grid, const struct cell_box *box, side_visitor *visit,
                        void *context) {
    run(&(struct walk){grid, NULL, largest_window(grid), NULL, visit, context}, box);
}
