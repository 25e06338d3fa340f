// Finds the cells under the points of a grid's manifolds.
#include "terrain/grid_geometry.h"

#define MAX_WIDENINGS 12 // enough to span any grid

struct side_search {
    idem_vec3 point, normal;
    idem_fx least; // IDEM_FX_MAX until a side is found
    struct cell_side nearest;
};

// At an edge, the side that looks most along the normal is the nearer.
static void consider_side(void *context, const struct window *window, const struct cell_side *side) {
    struct side_search *search = context;
    idem_fx size = window->grid->cell_size;
    idem_fx facing = face_sign(side->face) * vec3_at(search->normal, side->face / 2);
    idem_fx distance = fx_mul(FX_ONE - facing, size / 1024);
    for (int axis = 0; axis < window->grid->tree.dimensions; axis++) {
        idem_fx offset = vec3_at(search->point, axis) - side->cell[axis] * size;
        distance +=
            fx_abs(offset - (axis == side->face / 2 ? (side->face & 1) * size : fx_clamp(offset, 0, size)));
    }
    if (distance < search->least) {
        search->least = distance;
        search->nearest = *side;
    }
}

// Nearly every point is on the surface, and the first look finds it.
static struct cell_side side_under(const struct grid *grid, idem_vec3 point, idem_vec3 normal) {
    struct side_search search = {point, normal, IDEM_FX_MAX, {{0, 0, 0}, 0}};
    idem_fx reach = grid->cell_size / 64;
    for (int i = 0; i < MAX_WIDENINGS && search.least == IDEM_FX_MAX; i++) {
        struct box_cast cast = {bounds_around(point, vec3_splat(reach)), VEC3_ZERO, 0};
        idm_visit_sides_near(grid, &cast, consider_side, &search);
        reach = fx_min(reach, FX_INT(1 << 24)) * 4;
    }
    return search.nearest;
}

// A point is drawn a little towards the others, so that a body flush with a border has its own side of it.
static idem_vec3 drawn_in(const struct grid *grid, const struct manifold *manifold, int index) {
    idem_vec3 point = manifold->points[index].on_a;
    idem_vec3 inwards = VEC3_ZERO;
    for (int i = 0; i < manifold->point_count; i++) {
        inwards = vec3_add(inwards, vec3_sub(manifold->points[i].on_a, point));
    }
    int excess = bit_length((uint64_t)vec3_largest(inwards)) - bit_length((uint64_t)grid->cell_size / 256);
    int64_t divisor = INT64_C(1) << (excess > 3 ? excess : 3);
    return vec3_add(point, (idem_vec3){inwards.x / divisor, inwards.y / divisor, inwards.z / divisor});
}

struct point_label {
    uint64_t feature;
    uint32_t material;
};

static struct point_label label_of(const struct grid *grid, const struct manifold *manifold, int index) {
    idem_vec3 point = drawn_in(grid, manifold, index);
    struct cell_side side = side_under(grid, point, manifold->normal);
    int half = grid->tree.dimensions == 2 ? idm_contour_half(grid, &side, point)
                                          : idm_voxel_half(grid, &side, point);
    return (struct point_label){side_feature(grid, &side, half), side_material(grid, &side)};
}

// Of the points that have a bit set. The lead keeps rounding from choosing between points that are level.
static int deepest_of(const struct manifold *manifold, uint32_t points, idem_fx slop) {
    int deepest = (int)lowest_bit(points);
    for (int i = deepest + 1; i < manifold->point_count; i++) {
        if (points >> i & 1 &&
            manifold->points[i].separation + slop / 1024 < manifold->points[deepest].separation) {
            deepest = i;
        }
    }
    return deepest;
}

// Those of the points that lie on the lowest material, so that the parts keep their order from tick to tick.
static uint32_t lowest_material(const struct point_label *labels, uint32_t points) {
    uint32_t lowest = UINT32_MAX;
    uint32_t found = 0;
    for (; points != 0; points &= points - 1) {
        uint32_t i = lowest_bit(points);
        if (labels[i].material <= lowest) {
            found = (labels[i].material == lowest ? found : 0) | 1U << i;
            lowest = labels[i].material;
        }
    }
    return found;
}

static void part_by_material(const struct grid *grid, struct manifold_set *set, struct manifold *manifold) {
    const struct manifold whole = *manifold;
    struct point_label labels[MANIFOLD_MAX_POINTS] = {{0, 0}};
    for (int i = 0; i < whole.point_count; i++) {
        labels[i] = label_of(grid, &whole, i);
    }
    for (uint32_t left = (1U << whole.point_count) - 1; left != 0;) {
        uint32_t taken = set->count < MAX_MANIFOLDS ? lowest_material(labels, left) : left;
        *manifold = whole;
        manifold->feature = labels[deepest_of(&whole, taken, set->slop)].feature;
        manifold->point_count = 0;
        for (left &= ~taken; taken != 0; taken &= taken - 1) {
            manifold->points[manifold->point_count++] = whole.points[lowest_bit(taken)];
        }
        if (left != 0) {
            manifold = &set->manifolds[set->count++];
        }
    }
}

void idm_grid_label_contacts(const struct grid *grid, struct manifold_set *set) {
    for (int i = 0, count = set->count; i < count; i++) {
        struct manifold *manifold = &set->manifolds[i];
        if (grid->material_count > 1) {
            part_by_material(grid, set, manifold);
        } else {
            int deepest = deepest_of(manifold, (1U << manifold->point_count) - 1, set->slop);
            manifold->feature = label_of(grid, manifold, deepest).feature;
        }
    }
}
