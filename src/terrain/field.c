// The root assets of distance fields.
//
// A root's bytes: its size, in three times four bytes; its band, steepness and top block's value, in four
// each; its cell size and origin, in four times eight; and a byte for whether it is loose. Its child, if it
// has one, is the top block.
#include "terrain/field_surface.h"

#include "core/error.h"

#include <inttypes.h>

enum {
    BAND_AT = 12,
    STEEPNESS_AT = 16,
    TOP_VALUE_AT = 20,
    CELL_SIZE_AT = 24,
    ORIGIN_AT = 32,
    LOOSE_AT = 56,
    ROOT_SIZE
};

#define MIN_CELL_SIZE (FX_ONE >> 13)
#define MAX_CELL_SIZE FX_INT(1 << 16)
#define MIN_BAND 2
#define MAX_BAND 4096

idem_status idm_field_check_cell_size(idem_fx cell_size, idem_error *error) {
    return idm_require_range(cell_size, MIN_CELL_SIZE, MAX_CELL_SIZE, "cell_size", error);
}

idem_status idm_field_check_point(int dimensions, idem_vec3 point, const char *name, idem_error *error) {
    static const char *const axes[] = {".x", ".y", ".z"};
    for (int axis = 0; axis < (dimensions == 2 ? 2 : 3); axis++) {
        if (idm_require_range(vec3_at(point, axis), -FIELD_MAX_COORDINATE, FIELD_MAX_COORDINATE, axes[axis],
                              error) != IDEM_OK) {
            idm_error_prefix(error, "%s", name);
            return IDEM_INVALID;
        }
    }
    return IDEM_OK;
}

static idem_status check_counts(int dimensions, const int64_t counts[3], bool loose, idem_error *error) {
    const char *whose = loose ? " for a loose field" : "";
    int64_t max_side = loose             ? IDEM_LOOSE_FIELD_MAX_SIDE
                       : dimensions == 2 ? IDEM_FIELD2_MAX_SIDE
                                         : IDEM_FIELD3_MAX_SIDE;
    for (int axis = 0; axis < 3; axis++) {
        int64_t least = axis < dimensions ? 2 : 1, most = axis < dimensions ? max_side : 1;
        if (counts[axis] < least || counts[axis] > most) {
            return FAIL(error, IDEM_INVALID,
                        "the field has %" PRId64 " samples along %c, outside %" PRId64 " to %" PRId64 "%s",
                        counts[axis], "xyz"[axis], least, most, whose);
        }
    }
    int64_t total = counts[0] * counts[1] * counts[2];
    int64_t max_total = loose ? IDEM_LOOSE_FIELD_MAX_SAMPLES : IDEM_FIELD_MAX_SAMPLES;
    if (total > max_total) {
        return FAIL(error, IDEM_INVALID, "the field has %" PRId64 " samples, above %" PRId64 "%s", total,
                    max_total, whose);
    }
    return IDEM_OK;
}

static idem_status settle_extent(struct sdf *field, idem_error *error) {
    const struct chunk_tree *tree = &field->tree;
    TRY(idm_field_check_point(tree->dimensions, field->origin, "min", error));
    for (int axis = 0; axis < tree->dimensions; axis++) {
        if (tree->size[axis] - 1 > (FIELD_MAX_COORDINATE - vec3_at(field->origin, axis)) / field->cell_size) {
            return FAIL(error, IDEM_INVALID, "the last sample along %c is beyond %s", "xyz"[axis],
                        idm_show(FIELD_MAX_COORDINATE).text);
        }
    }
    field->extent = (struct bounds){
        field->origin, field_sample_point(field, tree->size[0] - 1, tree->size[1] - 1, tree->size[2] - 1)};
    return IDEM_OK;
}

idem_status idm_field_settle(struct sdf *field, int dimensions, const int64_t counts[3], idem_error *error) {
    TRY(idm_field_check_cell_size(field->cell_size, error));
    TRY(check_counts(dimensions, counts, field->loose, error));
    if (field->band < MIN_BAND || field->band > MAX_BAND) {
        return FAIL(error, IDEM_INVALID, "band is %" PRIu32 ", outside %d to %d", field->band, MIN_BAND,
                    MAX_BAND);
    }
    if (field->steepness < 1 || field->steepness > 2 * field->band) {
        return FAIL(error, IDEM_INVALID, "steepness is %" PRIu32 ", outside 1 to twice the band",
                    field->steepness);
    }
    const int32_t size[3] = {(int32_t)counts[0], (int32_t)counts[1], (int32_t)counts[2]};
    field->tree = idm_chunks_empty(dimensions, (int)sizeof(uint32_t), size);
    field->limit = (int32_t)field->band * SAMPLE_CELL - 1;
    field->inverse_shift = bit_length((uint64_t)field->cell_size) + 61;
    field->inverse_cell = idm_wide_ratio(wide_shift_left(wide_from(1), field->inverse_shift - 61),
                                         wide_from(field->cell_size), 61);
    return settle_extent(field, error);
}

static idem_status read_root(const idem_asset *asset, struct sdf *field, idem_error *error) {
    const unsigned char *bytes = asset->bytes;
    int dimensions = asset->type->dimensions;
    if (asset->size != ROOT_SIZE || asset->child_count > 1 || bytes[LOOSE_AT] > 1 ||
        (dimensions == 2 && load_i64(bytes + ORIGIN_AT + 16) != 0)) {
        return FAIL(error, IDEM_INVALID, "a field has a bad header");
    }
    *field = (struct sdf){
        .cell_size = load_i64(bytes + CELL_SIZE_AT),
        .origin = {load_i64(bytes + ORIGIN_AT), load_i64(bytes + ORIGIN_AT + 8),
                   load_i64(bytes + ORIGIN_AT + 16)},
        .band = load_u32(bytes + BAND_AT),
        .steepness = load_u32(bytes + STEEPNESS_AT),
        .loose = bytes[LOOSE_AT] != 0,
    };
    const int64_t counts[3] = {load_u32(bytes), load_u32(bytes + 4), load_u32(bytes + 8)};
    TRY(idm_field_settle(field, dimensions, counts, error));
    struct chunk_block top = {asset->child_count > 0 ? asset->children[0] : NULL,
                              load_u32(bytes + TOP_VALUE_AT)};
    TRY(idm_chunks_adopt(&field->tree, top, error));
    if (idm_block_summary(dimensions, field->tree.level, top).greatest > (uint32_t)field->limit) {
        return FAIL(error, IDEM_INVALID, "a field has a sample beyond its band");
    }
    return IDEM_OK;
}

static idem_status derive_field(idem_asset *asset, idem_error *error) {
    struct sdf field;
    TRY(read_root(asset, &field, error));
    if (field.loose) {
        idm_field_mass(&field, &field.mass);
    }
    if (field.loose && field.tree.dimensions == 2) {
        return idm_field_derive_pieces(&field, asset, error);
    }
    struct sdf *kept = idm_allocate(&asset->allocator, sizeof *kept);
    if (!kept) {
        return FAIL_MEMORY(error);
    }
    *kept = field;
    asset->derived = kept;
    asset->derived_size = sizeof *kept;
    return IDEM_OK;
}

const struct asset_type idm_field2_asset = {ASSET_FIELD2, "2D field", 2, IDEM_FIELD, derive_field};
const struct asset_type idm_field3_asset = {ASSET_FIELD3, "3D field", 3, IDEM_FIELD, derive_field};

idem_status idm_field_create(const struct sdf *settings, const idem_allocator *allocator, idem_asset **field,
                             idem_error *error) {
    const struct chunk_tree *tree = &settings->tree;
    unsigned char bytes[ROOT_SIZE];
    for (size_t axis = 0; axis < 3; axis++) {
        store_u32(bytes + 4 * axis, (uint32_t)tree->size[axis]);
        store_u64(bytes + ORIGIN_AT + 8 * axis, (uint64_t)vec3_at(settings->origin, (int)axis));
    }
    store_u32(bytes + BAND_AT, settings->band);
    store_u32(bytes + STEEPNESS_AT, settings->steepness);
    store_u32(bytes + TOP_VALUE_AT, tree->top.value);
    store_u64(bytes + CELL_SIZE_AT, (uint64_t)settings->cell_size);
    bytes[LOOSE_AT] = settings->loose;
    return idm_asset_create_parent(tree->dimensions == 2 ? &idm_field2_asset : &idm_field3_asset, bytes,
                                   sizeof bytes, &tree->top.asset, tree->top.asset != NULL, allocator, field,
                                   error);
}

idem_status idm_require_field(const idem_asset *field, idem_error *error) {
    TRY(require(field, "field", error));
    return asset_is_field(field)
               ? IDEM_OK
               : FAIL(error, IDEM_INVALID, "field is a %s, not a distance field", field->type->name);
}

idem_status idem_field_read(const idem_asset *field, idem_field_info *info, idem_error *error) {
    TRY(idm_require_field(field, error));
    TRY(require(info, "info", error));
    const struct sdf *root = field_of(field);
    *info = (idem_field_info){.dimensions = (uint32_t)root->tree.dimensions,
                              .cell_size = root->cell_size,
                              .min = root->extent.low,
                              .max = root->extent.high,
                              .band = root->band,
                              .chunk_count = 1,
                              .loose = root->loose};
    uint32_t side = (uint32_t)chunk_side(root->tree.dimensions);
    for (int axis = 0; axis < 3; axis++) {
        info->counts[axis] = (uint32_t)root->tree.size[axis];
        info->chunk_count *= (info->counts[axis] + side - 1) / side;
    }
    return IDEM_OK;
}
