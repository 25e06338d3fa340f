// A field's value and gradient between its samples and beyond them.
#include "terrain/field.h"

#include "core/arguments.h"
#include "core/error.h"

void idm_field_read_cell(const struct sdf *field, struct field_cell *cell) {
    const struct chunk_tree *tree = &field->tree;
    const int32_t *at = cell->at;
    int dimensions = tree->dimensions, count = dimensions == 2 ? 4 : 8;
    uint32_t side = (uint32_t)chunk_side(dimensions), first = chunk_index(dimensions, at[0], at[1], at[2]);
    int leaving = 0; // the axes along which a step leaves the chunk
    for (int axis = 0; axis < dimensions; axis++) {
        leaving |= (((uint32_t)at[axis] + 1) % side == 0) << axis;
    }
    struct chunk_block chunk = chunks_find(tree, at[0], at[1], at[2], NULL);
    for (int i = 0; i < count; i++) {
        int32_t x = i & 1, y = i >> 1 & 1, z = i >> 2;
        cell->corners[i] =
            i & leaving ? field_sample(field, at[0] + x, at[1] + y, at[2] + z)
                        : field_decode(field, chunk_value(chunk, first + chunk_index(dimensions, x, y, z)));
    }
    for (int i = count; i < 8; i++) {
        cell->corners[i] = cell->corners[i - 4];
    }
}

idem_vec3 idm_field_locate(const struct sdf *field, idem_vec3 place, int32_t at[3]) {
    idem_fx within[3];
    for (int axis = 0; axis < 3; axis++) {
        int32_t last = field->tree.size[axis] - 1;
        idem_fx along = fx_clamp(vec3_at(place, axis), 0, FX_INT(last));
        at[axis] = (int32_t)fx_clamp(along / FX_ONE, 0, fx_max(last - 1, 0));
        within[axis] = along - FX_INT(at[axis]);
    }
    return (idem_vec3){within[0], within[1], within[2]};
}

static idem_fx blend(idem_fx from, idem_fx to, idem_fx share) {
    return from + fx_mul(to - from, share);
}

static idem_fx blend_square(const int64_t samples[4], idem_fx u, idem_fx v) {
    return blend(blend(sample_in_cells(samples[0]), sample_in_cells(samples[1]), u),
                 blend(sample_in_cells(samples[2]), sample_in_cells(samples[3]), u), v);
}

idem_fx idm_cell_value(const struct field_cell *cell, idem_vec3 within) {
    const int32_t *c = cell->corners;
    idem_fx back = blend_square((const int64_t[]){c[0], c[1], c[2], c[3]}, within.x, within.y);
    return within.z == 0
               ? back
               : blend(back, blend_square((const int64_t[]){c[4], c[5], c[6], c[7]}, within.x, within.y),
                       within.z);
}

idem_vec3 idm_cell_gradient(const struct field_cell *cell, idem_vec3 within) {
    const int32_t *c = cell->corners;
    return (idem_vec3){blend_square((const int64_t[]){c[1] - c[0], c[3] - c[2], c[5] - c[4], c[7] - c[6]},
                                    within.y, within.z),
                       blend_square((const int64_t[]){c[2] - c[0], c[3] - c[1], c[6] - c[4], c[7] - c[5]},
                                    within.x, within.z),
                       blend_square((const int64_t[]){c[4] - c[0], c[5] - c[1], c[6] - c[2], c[7] - c[3]},
                                    within.x, within.y)};
}

// The field at the point of the lattice that is nearest to some point.
struct reading {
    struct field_cell cell;
    idem_vec3 within;
    idem_vec3 beyond; // from there to the point
    idem_fx value;
};

static void read_near(const struct sdf *field, idem_vec3 point, struct reading *reading) {
    idem_vec3 nearest = field_nearest_in_extent(field, point);
    reading->beyond = (idem_vec3){fx_add_sat(point.x, -nearest.x), fx_add_sat(point.y, -nearest.y),
                                  field->tree.dimensions == 2 ? 0 : fx_add_sat(point.z, -nearest.z)};
    reading->within = field_read_cell_at(field, nearest, &reading->cell);
    reading->value = fx_mul(idm_cell_value(&reading->cell, reading->within), field->cell_size);
}

// The part of the gradient along the side that a point is beyond, or 0 where that side is solid.
static idem_vec3 gradient_along_side(const struct reading *reading) {
    idem_vec3 own = reading->value > 0 ? idm_cell_gradient(&reading->cell, reading->within) : VEC3_ZERO;
    idem_vec3 beyond = reading->beyond;
    return (idem_vec3){beyond.x == 0 ? own.x : 0, beyond.y == 0 ? own.y : 0, beyond.z == 0 ? own.z : 0};
}

void idm_field_sample(const struct sdf *field, idem_vec3 point, idem_fx *value, idem_vec3 *gradient) {
    struct reading reading;
    read_near(field, point, &reading);
    bool is_within = vec3_is_zero(reading.beyond);
    if (value) {
        *value = is_within ? reading.value
                           : fx_add_sat(fx_max(reading.value, 0), idem_vec3_length(reading.beyond));
    }
    if (gradient) {
        *gradient = is_within ? idm_cell_gradient(&reading.cell, reading.within)
                              : vec3_add(gradient_along_side(&reading), idem_vec3_normalize(reading.beyond));
    }
}

idem_status idem_field_sample(const idem_asset *field, idem_vec3 point, idem_fx *value, idem_vec3 *gradient,
                              idem_error *error) {
    TRY(idm_require_field(field, error));
    TRY(require_flat(field_of(field)->tree.dimensions, point.z, "point", error));
    idm_field_sample(field_of(field), point, value, gradient);
    return IDEM_OK;
}

// How far a point within the lattice is from the nearest side.
static idem_fx side_depth(const struct sdf *field, idem_vec3 point) {
    idem_vec3 depths = vec3_min(vec3_sub(point, field->extent.low), vec3_sub(field->extent.high, point));
    return fx_min(fx_min(depths.x, depths.y), field->tree.dimensions == 2 ? depths.y : depths.z);
}

// Beyond the lattice the two distances add at a right angle, which never overstates the way to the solid.
idem_fx idm_field_distance(const struct sdf *field, idem_vec3 point) {
    struct reading reading;
    read_near(field, point, &reading);
    if (vec3_is_zero(reading.beyond)) {
        return fx_max(reading.value, -side_depth(field, point));
    }
    idem_fx clear = fx_max(reading.value, 0);
    return idm_wide_sqrt(wide_add(wide_mul(clear, clear), vec3_dot_wide(reading.beyond, reading.beyond)));
}
