// Finds the cells of a field that its surface passes through.
#include "terrain/field_surface.h"

#include <string.h>

#define LEAF_SIDE 8 // cells, whose samples are read at once
#define LEAF_ROWS ((LEAF_SIDE + 1) * (LEAF_SIDE + 1))

struct cell_box idm_field_cells_in(const struct sdf *field, struct bounds bounds) {
    idem_fx rounding = FX_ONE / 1024;
    idem_vec3 low = field_place(field, field_nearest_in_extent(field, bounds.low));
    idem_vec3 high = field_place(field, field_nearest_in_extent(field, bounds.high));
    struct cell_box box = {{0, 0, 0}, {1, 1, 1}};
    for (int axis = 0; axis < field->tree.dimensions; axis++) {
        if (vec3_at(bounds.high, axis) < vec3_at(field->extent.low, axis) ||
            vec3_at(bounds.low, axis) > vec3_at(field->extent.high, axis)) {
            return (struct cell_box){{0}, {0}};
        }
        box.low[axis] = (int32_t)i64_floor_shift(vec3_at(low, axis) - rounding, 32);
        box.high[axis] = (int32_t)i64_floor_shift(vec3_at(high, axis) + rounding, 32) + 1;
    }
    return box;
}

static struct cell_box samples_of(const struct sdf *field, struct cell_box cells) {
    for (int axis = 0; axis < field->tree.dimensions; axis++) {
        cells.high[axis]++;
    }
    return cells;
}

struct survey {
    const struct sdf *field;
    struct cell_box samples;
    uint64_t inside;
};

static bool survey_block(void *context, const struct placed_block *placed) {
    struct survey *survey = context;
    struct cell_box part = cell_box_overlap(&placed->box, &survey->samples);
    if (field_decode(survey->field, placed->block.value) < 0) {
        survey->inside += cell_box_volume(&part);
    }
    return !placed->block.asset ||
           field_decode(
               survey->field,
               idm_block_summary(survey->field->tree.dimensions, placed->level, placed->block).greatest) > 0;
}

// By whole chunks, without reading a sample.
static bool is_all_one_side(const struct sdf *field, struct cell_box cells) {
    struct survey survey = {field, samples_of(field, cells), 0};
    return idm_chunks_visit(&field->tree, &survey.samples, survey_block, &survey) &&
           (survey.inside == 0 || survey.inside == cell_box_volume(&survey.samples));
}

struct leaf {
    struct cell_box samples;
    uint32_t values[LEAF_ROWS * (LEAF_SIDE + 1)];
    uint32_t inside[LEAF_ROWS]; // a bit for each sample of a row
};

static void read_leaf(const struct sdf *field, struct cell_box cells, struct leaf *leaf) {
    leaf->samples = samples_of(field, cells);
    memset(leaf->inside, 0, sizeof leaf->inside);
    idm_chunks_values(&field->tree, &leaf->samples, leaf->values);
    int32_t width = cell_box_side(&leaf->samples, 0);
    int32_t rows = cell_box_side(&leaf->samples, 1) * cell_box_side(&leaf->samples, 2);
    for (int32_t row = 0; row < rows; row++) {
        uint32_t inside = 0;
        for (int32_t x = 0; x < width; x++) {
            inside |= (uint32_t)(field_decode(field, leaf->values[row * width + x]) < 0) << x;
        }
        leaf->inside[row] = inside;
    }
}

static void search_row(const struct sdf *field, const struct leaf *leaf, int32_t y, int32_t z,
                       const struct field_search *search) {
    const int32_t *low = leaf->samples.low;
    int32_t width = cell_box_side(&leaf->samples, 0), height = cell_box_side(&leaf->samples, 1);
    int32_t first = (z - low[2]) * height + y - low[1];
    int32_t behind = field->tree.dimensions == 2 ? first : first + height;
    const int32_t rows[4] = {first, first + 1, behind, behind + 1};
    uint32_t any = 0, all = UINT32_MAX;
    for (int i = 0; i < 4; i++) {
        any |= leaf->inside[rows[i]];
        all &= leaf->inside[rows[i]];
    }
    uint64_t crossed = (any | any >> 1) & ~(all & all >> 1) & low_bits(width - 1);
    for (; crossed != 0; crossed &= crossed - 1) {
        int32_t x = (int32_t)lowest_bit(crossed);
        struct field_cell cell = {.at = {low[0] + x, y, z}};
        for (int i = 0; i < 8; i++) {
            cell.corners[i] = field_decode(field, leaf->values[rows[i / 2] * width + x + i % 2]);
        }
        search->visit(search->context, &cell);
    }
}

static void search_leaf(const struct sdf *field, struct cell_box box, const struct field_search *search) {
    struct leaf leaf; // too large to zero
    read_leaf(field, box, &leaf);
    for (int32_t z = box.low[2]; z < box.high[2]; z++) {
        for (int32_t y = box.low[1]; y < box.high[1]; y++) {
            search_row(field, &leaf, y, z, search);
        }
    }
}

static bool is_admitted(const struct sdf *field, struct cell_box box, const struct field_search *search) {
    if (!search->admits) {
        return true;
    }
    struct bounds bounds = {
        field_nearest_in_extent(field, field_sample_point(field, box.low[0], box.low[1], box.low[2])),
        field_nearest_in_extent(field, field_sample_point(field, box.high[0], box.high[1], box.high[2]))};
    return search->admits(search->context, &bounds);
}

void idm_field_search(const struct sdf *field, struct cell_box box, const struct field_search *search) {
    struct cell_box stack[48]; // a box is halved at most 14 times along each axis
    int32_t leaf_side = search->admits ? LEAF_SIDE / 4 * 3 : LEAF_SIDE;
    stack[0] = box;
    for (int height = !cell_box_is_empty(&box); height > 0;) {
        box = stack[--height];
        if (!is_admitted(field, box, search)) {
            continue;
        }
        struct cell_box halves[2];
        int axis = cell_box_halve(&box, halves);
        if (cell_box_side(&box, axis) <= leaf_side) {
            search_leaf(field, box, search);
        } else if (cell_box_side(&box, axis) <= LEAF_SIDE || !is_all_one_side(field, box)) {
            bool backwards = vec3_at(search->way, axis) < 0;
            stack[height++] = halves[!backwards];
            stack[height++] = halves[backwards];
        }
    }
}
