// A ray's way through a lattice.
#include "terrain/march.h"

// No ray reaches a grid from farther, and distances from there would overflow.
#define FARTHEST (INT64_MAX - (INT64_C(1) << 59))

ALWAYS_INLINE struct plane_crossing crossing_of(const struct march *march, int axis, int32_t plane) {
    idem_fx ahead = plane * march->cell_size - march->origin[axis];
    return (struct plane_crossing){march->way[axis] < 0 ? -ahead : ahead, fx_abs(march->way[axis]), axis};
}

ALWAYS_INLINE bool precedes(struct plane_crossing a, struct plane_crossing b) {
    wide first = wide_mul(a.distance, b.speed);
    wide second = wide_mul(b.distance, a.speed);
    return a.axis < b.axis ? !wide_less(second, first) : wide_less(first, second);
}

idem_fx idm_march_position(const struct march *march, int axis) {
    return fx_add_sat(march->origin[axis],
                      fx_mul_div(march->way[axis], march->last.distance, march->last.speed));
}

// After a leap along another axis. The rounded position is at most a cell out.
static void catch_up(struct march *march, int axis) {
    bool rises = march->way[axis] > 0;
    int32_t step = rises ? 1 : -1;
    int32_t end = rises ? march->size[axis] : -1;
    int32_t cell = cell_at(idm_march_position(march, axis), march->cell_size, march->size[axis]);
    if (cell != end && precedes(crossing_of(march, axis, cell + rises), march->last)) {
        cell += step;
    } else if (!precedes(crossing_of(march, axis, cell + !rises), march->last)) {
        cell -= step;
    }
    if ((cell - march->cell[axis]) * step > 0) {
        march->cell[axis] = cell;
    }
}

ALWAYS_INLINE bool cross(struct march *march, int axis, int32_t plane, bool is_leap) {
    march->last = crossing_of(march, axis, plane);
    if (march->last.distance > march->last.speed) {
        return false;
    }
    march->cell[axis] = plane - (march->way[axis] < 0);
    for (int other = 0; is_leap && other < march->dimensions; other++) {
        if (other != axis && march->way[other] != 0) {
            catch_up(march, other);
        }
    }
    return true;
}

static bool is_inside(const struct march *march) {
    return (uint32_t)march->cell[0] < (uint32_t)march->size[0] &&
           (uint32_t)march->cell[1] < (uint32_t)march->size[1] &&
           (uint32_t)march->cell[2] < (uint32_t)march->size[2];
}

bool idm_march_begin(struct march *march, const struct grid *grid, int32_t extra, idem_fx offset,
                     idem_vec3 origin, idem_vec3 translation) {
    *march =
        (struct march){.dimensions = grid->tree.dimensions, .cell_size = grid->cell_size, .size = {1, 1, 1}};
    for (int axis = 0; axis < march->dimensions; axis++) {
        if (vec3_at(origin, axis) < -FARTHEST || vec3_at(origin, axis) > FARTHEST) {
            return false;
        }
        march->size[axis] = grid->tree.size[axis] + extra;
        march->origin[axis] = vec3_at(origin, axis) + offset;
        march->way[axis] = fx_max(vec3_at(translation, axis), -INT64_MAX);
        march->cell[axis] = cell_at(march->origin[axis], march->cell_size, march->size[axis]);
    }
    for (int axis = 0; axis < march->dimensions; axis++) {
        bool is_before = march->cell[axis] < 0;
        if (!is_before && march->cell[axis] < march->size[axis]) {
            continue;
        }
        bool approaches = is_before ? march->way[axis] > 0 : march->way[axis] < 0;
        if (!approaches || !cross(march, axis, is_before ? 0 : march->size[axis], true)) {
            return false;
        }
    }
    return is_inside(march);
}

bool idm_march_leave(struct march *march, const struct cell_box *box) {
    struct plane_crossing first = {0, 0, 0};
    int32_t first_plane = 0;
    for (int axis = 0; axis < march->dimensions; axis++) {
        bool rises = march->way[axis] > 0;
        int32_t plane = !box    ? march->cell[axis] + rises
                        : rises ? (int32_t)fx_min(box->high[axis], march->size[axis])
                                : box->low[axis];
        struct plane_crossing crossing = crossing_of(march, axis, plane);
        if (crossing.speed != 0 && (first.speed == 0 || precedes(crossing, first))) {
            first = crossing;
            first_plane = plane;
        }
    }
    return first.speed != 0 && cross(march, first.axis, first_plane, box != NULL) && is_inside(march);
}
