// Measures how fast a field's samples change. Rays and contacts skip ahead by what its root says of that.
#include "terrain/field_source.h"

#include "core/error.h"

#include <inttypes.h>

// Edits keep the steepness but for their rounding, and no sound file may be refused for that.
#define LEEWAY (SAMPLE_CELL / 64)

// The greatest difference of stored values, from a sample of one chunk to the next along an axis.
static int64_t steepest_in_chunk(const struct chunk_tree *tree, const int32_t low[3]) {
    int32_t side = chunk_side(tree->dimensions) + 1;
    struct cell_box whole = cell_box_of_size(tree->size);
    struct cell_box box = cell_box_moved(cell_box_of_size((const int32_t[]){side, side, side}), low);
    box = cell_box_overlap(&box, &whole);
    uint32_t values[17 * 17 * 17]; // which is more than 65 × 65
    idm_chunks_values(tree, &box, values);
    int64_t steepest = 0;
    size_t total = (size_t)cell_box_volume(&box), stride = 1;
    for (int axis = 0; axis < tree->dimensions; axis++) {
        size_t span = stride * (size_t)cell_box_side(&box, axis);
        for (size_t start = 0; start < total; start += span) {
            for (size_t i = start + stride; i < start + span; i++) {
                steepest = fx_max(steepest, fx_abs((int64_t)values[i] - values[i - stride]));
            }
        }
        stride = span;
    }
    return steepest;
}

// Whether a chunk has one value, and so have those that follow it.
static bool is_level(const struct chunk_tree *tree, const int32_t low[3]) {
    struct chunk_block own = chunks_find(tree, low[0], low[1], low[2], NULL);
    bool is_same = !own.asset;
    for (int axis = 0; axis < 3 && is_same; axis++) {
        int32_t next[3] = {low[0], low[1], low[2]};
        next[axis] += chunk_side(tree->dimensions);
        is_same = next[axis] >= tree->size[axis] ||
                  block_is_same(own, chunks_find(tree, next[0], next[1], next[2], NULL));
    }
    return is_same;
}

static int64_t steepest_step(const struct chunk_tree *tree) {
    int32_t side = chunk_side(tree->dimensions);
    int64_t steepest = 0;
    for (int32_t z = 0; z < tree->size[2]; z += side) {
        for (int32_t y = 0; y < tree->size[1]; y += side) {
            for (int32_t x = 0; x < tree->size[0]; x += side) {
                const int32_t low[3] = {x, y, z};
                steepest = fx_max(steepest, is_level(tree, low) ? 0 : 2 * steepest_in_chunk(tree, low));
            }
        }
    }
    return steepest;
}

uint32_t idm_field_measure_steepness(const struct sdf *field) {
    return (uint32_t)fx_max((steepest_step(&field->tree) - SAMPLE_ROUNDING + SAMPLE_CELL - 1) / SAMPLE_CELL,
                            1);
}

idem_status idm_field_check_steepness(const idem_asset *asset, idem_error *error) {
    const struct sdf *field = asset_is_field(asset) ? field_of(asset) : NULL;
    if (field && steepest_step(&field->tree) > field_steepest_step(field) + LEEWAY) {
        return FAIL(error, IDEM_DAMAGED, "a field's samples change faster than its steepness of %" PRIu32,
                    field->steepness);
    }
    return IDEM_OK;
}
