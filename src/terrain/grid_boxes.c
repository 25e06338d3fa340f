// What a loose grid needs to move: its cells merged into boxes, and its mass.
#include "terrain/grid_parts.h"

#include "core/error.h"

#include <string.h>

// The cells that no box has yet.
struct remainder {
    struct cell_box bounds;
    uint8_t *cells;
};

static uint8_t *cell_at(const struct remainder *rest, int32_t x, int32_t y, int32_t z) {
    return rest->cells + cell_box_index(&rest->bounds, x, y, z);
}

// Whether a layer of rows is all like the box's first row.
static bool layer_matches(const struct remainder *rest, const struct cell_box *box, int32_t from_y,
                          int32_t to_y, int32_t z) {
    const uint8_t *first = cell_at(rest, box->low[0], box->low[1], box->low[2]);
    for (int32_t y = from_y; y < to_y; y++) {
        if (memcmp(cell_at(rest, box->low[0], y, z), first, (size_t)cell_box_side(box, 0)) != 0) {
            return false;
        }
    }
    return true;
}

// Grows a box from a cell along x, then y, then z, and takes its cells.
static struct merged_box take_box(struct remainder *rest, int32_t x, int32_t y, int32_t z) {
    const uint8_t *first = cell_at(rest, x, y, z);
    const int32_t *end = rest->bounds.high;
    struct cell_box box = {{x, y, z}, {x + 1, y + 1, z + 1}};
    while (box.high[0] < end[0] && first[box.high[0] - x] == *first) {
        box.high[0]++;
    }
    while (box.high[1] < end[1] && layer_matches(rest, &box, box.high[1], box.high[1] + 1, z)) {
        box.high[1]++;
    }
    while (box.high[2] < end[2] && layer_matches(rest, &box, y, box.high[1], box.high[2])) {
        box.high[2]++;
    }
    struct merged_box merged = {.material = *first};
    for (int axis = 0; axis < 3; axis++) {
        merged.low[axis] = (uint16_t)box.low[axis];
        merged.high[axis] = (uint16_t)box.high[axis];
    }
    for (int32_t k = z; k < box.high[2]; k++) {
        for (int32_t j = y; j < box.high[1]; j++) {
            memset(cell_at(rest, x, j, k), 0, (size_t)cell_box_side(&box, 0));
        }
    }
    return merged;
}

static idem_status take_boxes(struct remainder *rest, const idem_allocator *allocator, struct buffer *boxes,
                              idem_error *error) {
    const int32_t *low = rest->bounds.low;
    size_t count = (size_t)cell_box_volume(&rest->bounds);
    int32_t width = cell_box_side(&rest->bounds, 0), height = cell_box_side(&rest->bounds, 1);
    for (size_t i = 0; i < count; i++) {
        while (i + 8 < count && load_u64(rest->cells + i) == 0) {
            i += 8;
        }
        if (rest->cells[i] == 0) {
            continue;
        }
        if (boxes->size == IDEM_LOOSE_MAX_BOXES * sizeof(struct merged_box)) {
            return FAIL(error, IDEM_LIMIT, "the cells of a loose grid merge into more than %d boxes",
                        IDEM_LOOSE_MAX_BOXES);
        }
        struct merged_box *box = buffer_extend(boxes, allocator, sizeof *box);
        if (!box) {
            return FAIL_MEMORY(error);
        }
        int32_t row = (int32_t)i / width;
        *box = take_box(rest, low[0] + (int32_t)i % width, low[1] + row % height, low[2] + row / height);
    }
    return IDEM_OK;
}

idem_status idm_grid_merge_boxes(const struct grid *grid, const idem_allocator *allocator,
                                 struct buffer *boxes, idem_error *error) {
    size_t count = (size_t)cell_box_volume(&grid->solid_bounds);
    if (count == 0) {
        return IDEM_OK;
    }
    struct remainder rest = {grid->solid_bounds, idm_allocate(allocator, count)};
    if (!rest.cells) {
        return FAIL_MEMORY(error);
    }
    idm_chunks_bytes(&grid->tree, &rest.bounds, rest.cells);
    idem_status status = take_boxes(&rest, allocator, boxes, error);
    idm_release(allocator, rest.cells, count);
    return status;
}

// ---- Mass ----

// Exact sums over cells, times their densities: of 1, of twice a coordinate, and of 12 times a product of
// two.
struct moments {
    wide weight, first[3], second[3][3];
};

static void add_box(struct moments *sums, const struct merged_box *box, idem_fx density) {
    int64_t side[3], middle[3], cells = 1;
    for (int axis = 0; axis < 3; axis++) {
        side[axis] = box->high[axis] - box->low[axis];
        middle[axis] = box->high[axis] + box->low[axis];
        cells *= side[axis];
    }
    sums->weight = wide_add(sums->weight, wide_mul(cells, density));
    for (int i = 0; i < 3; i++) {
        sums->first[i] = wide_add(sums->first[i], wide_mul(cells * middle[i], density));
        for (int j = 0; j < 3; j++) {
            int64_t product = 3 * middle[i] * middle[j] + (i == j ? side[i] * side[i] : 0);
            sums->second[i][j] = wide_add(sums->second[i][j], wide_mul(cells * product, density));
        }
    }
}

// The mean product of two coordinates about the centroid, in square units.
static scaled covariance(const struct moments *sums, int i, int j, idem_fx cell_size) {
    scaled weight = idm_scaled_from_wide(sums->weight, 0);
    scaled means = idm_scaled_mul(idm_scaled_div(idm_scaled_from_wide(sums->first[i], -1), weight),
                                  idm_scaled_div(idm_scaled_from_wide(sums->first[j], -1), weight));
    scaled product =
        idm_scaled_div(idm_scaled_from_wide(sums->second[i][j], 0), scaled_times(weight, FX_INT(12)));
    return idm_scaled_mul(idm_scaled_sub(product, means), scaled_product(cell_size, cell_size));
}

static void find_inner_ball(struct grid *grid) {
    int widest = 0;
    for (uint32_t i = 0; i < grid->box_count; i++) {
        const struct merged_box *box = &grid->boxes[i];
        idem_fx middle[3] = {0};
        int width = IDEM_LOOSE_MAX_SIDE;
        for (int axis = 0; axis < grid->tree.dimensions; axis++) {
            int side = box->high[axis] - box->low[axis];
            width = side < width ? side : width;
            middle[axis] = (box->high[axis] + box->low[axis]) * grid->cell_size / 2;
        }
        if (width > widest) {
            widest = width;
            grid->mass.inner_radius = width * grid->cell_size / 2;
            grid->mass.inner_centre = (idem_vec3){middle[0], middle[1], middle[2]};
        }
    }
}

void idm_grid_weigh(struct grid *grid) {
    struct moments sums = {0};
    for (uint32_t i = 0; i < grid->box_count; i++) {
        const idem_cell_material *material = grid_material(grid, grid->boxes[i].material);
        add_box(&sums, &grid->boxes[i], material ? material->density : FX_ONE);
    }
    struct mass_properties *mass = &grid->mass;
    int dimensions = grid->tree.dimensions;
    idem_fx centroid[3] = {0};
    scaled spread[3] = {{0, 0}};
    mass->volume = idm_scaled_from_wide(sums.weight, -32);
    for (int axis = 0; axis < dimensions; axis++) {
        scaled mean =
            idm_scaled_div(idm_scaled_from_wide(sums.first[axis], -1), idm_scaled_from_wide(sums.weight, 0));
        centroid[axis] = idm_scaled_to_fx(scaled_times(mean, grid->cell_size));
        spread[axis] = covariance(&sums, axis, axis, grid->cell_size);
        mass->volume = scaled_times(mass->volume, grid->cell_size);
    }
    mass->centroid = (idem_vec3){centroid[0], centroid[1], centroid[2]};
    for (int i = dimensions == 2 ? 2 : 0; i < 3; i++) {
        int j = (i + 1) % 3, k = (i + 2) % 3;
        mass->inertia[i][i] = idm_scaled_add(spread[j], spread[k]);
        if (dimensions == 3) {
            mass->inertia[j][k] = mass->inertia[k][j] =
                idm_scaled_sub((scaled){0, 0}, covariance(&sums, j, k, grid->cell_size));
        }
    }
    find_inner_ball(grid);
}
