// Laying out a field from its def, and making one from a function, samples or a polygon.
#include "terrain/field_source.h"

#include "core/arguments.h"
#include "core/error.h"

#define DEFAULT_BAND 8
#define SPARE_CELLS 2 // around what a field is fitted to

static const idem_field_def defaults = {
    .size = sizeof defaults, .dimensions = 3, .cell_size = FX_ONE, .band = DEFAULT_BAND};

void idem_field_def_init(idem_field_def *def, size_t size) {
    idm_def_write(def, size, &defaults, sizeof defaults);
}

idem_status idm_field_read_def(const idem_field_def *given, int dimensions, idem_field_def *def,
                               idem_error *error) {
    *def = defaults;
    TRY(idm_def_read(def, sizeof *def, sizeof *def, given, "def", error));
    if (dimensions != 0 ? def->dimensions != (uint32_t)dimensions
                        : def->dimensions != 2 && def->dimensions != 3) {
        return FAIL(error, IDEM_INVALID, "dimensions is %lu, not %s", (unsigned long)def->dimensions,
                    dimensions == 0   ? "2 or 3"
                    : dimensions == 2 ? "2"
                                      : "3");
    }
    TRY(require_flat((int)def->dimensions, def->min.z, "min", error));
    TRY(require_flat((int)def->dimensions, def->max.z, "max", error));
    return idm_field_check_cell_size(def->cell_size, error);
}

static struct sdf settings_of(const idem_field_def *def, idem_vec3 origin) {
    return (struct sdf){.cell_size = def->cell_size,
                        .origin = origin,
                        .band = def->band,
                        .steepness = 1,
                        .loose = def->loose};
}

idem_status idm_field_lay_out(const idem_field_def *def, const struct bounds *fit, struct sdf *field,
                              idem_error *error) {
    struct bounds extent = {def->min, def->max};
    if (fit && vec3_is_zero(def->min) && vec3_is_zero(def->max)) {
        idem_fx spare = SPARE_CELLS * def->cell_size;
        idem_vec3 margin = {spare, spare, def->dimensions == 2 ? 0 : spare};
        extent = (struct bounds){vec3_sub(fit->low, margin), vec3_add(fit->high, margin)};
    }
    TRY(idm_field_check_point((int)def->dimensions, extent.low, "min", error));
    TRY(idm_field_check_point((int)def->dimensions, extent.high, "max", error));
    int64_t counts[3] = {1, 1, 1};
    for (int axis = 0; axis < (int)def->dimensions; axis++) {
        idem_fx low = vec3_at(extent.low, axis), high = vec3_at(extent.high, axis);
        if (high <= low) {
            return FAIL(error, IDEM_INVALID, "max.%c is %s, not above min's %s", "xyz"[axis],
                        idm_show(high).text, idm_show(low).text);
        }
        // The rounding of a cell size such as 0.1, up to a raw unit a cell, must not add a sample.
        int64_t cells = (high - low) / def->cell_size;
        counts[axis] = cells + 1 + (cells == 0 || (high - low) % def->cell_size > cells + 1);
    }
    *field = settings_of(def, extent.low);
    return idm_field_settle(field, (int)def->dimensions, counts, error);
}

// ---- From a function ----

struct callback {
    idem_field_function *function;
    void *context;
};

static idem_fx call_function(const void *context, const int32_t at[3], idem_vec3 point) {
    (void)at;
    const struct callback *callback = context;
    return callback->function(callback->context, point);
}

idem_status idem_field_from_function(const idem_field_def *def, idem_field_function *function, void *context,
                                     const idem_allocator *allocator, idem_asset **field, idem_error *error) {
    idem_field_def settings;
    TRY(idm_field_read_def(def, 0, &settings, error));
    TRY(require_allocator(allocator, "allocator", error));
    if (!function) {
        return FAIL(error, IDEM_INVALID, "function is null");
    }
    struct sdf empty;
    TRY(idm_field_lay_out(&settings, NULL, &empty, error));
    struct callback callback = {function, context};
    return idm_field_build(&empty, &(struct field_source){.distance = call_function, .context = &callback},
                           allocator, field, error);
}

// ---- From samples ----

struct sample_array {
    const idem_fx *samples;
    struct cell_box box;
};

static idem_fx look_up_sample(const void *context, const int32_t at[3], idem_vec3 point) {
    (void)point;
    const struct sample_array *array = context;
    return array->samples[cell_box_index(&array->box, at[0], at[1], at[2])];
}

idem_status idem_field_from_samples(const idem_field_def *def, const idem_fx *samples,
                                    const uint32_t counts[3], const idem_allocator *allocator,
                                    idem_asset **field, idem_error *error) {
    idem_field_def settings;
    TRY(idm_field_read_def(def, 0, &settings, error));
    TRY(require_allocator(allocator, "allocator", error));
    TRY(require(samples, "samples", error));
    TRY(require(counts, "counts", error));
    struct sdf empty = settings_of(&settings, settings.min);
    TRY(idm_field_settle(&empty, (int)settings.dimensions, (const int64_t[]){counts[0], counts[1], counts[2]},
                         error));
    struct sample_array array = {samples, cell_box_of_size(empty.tree.size)};
    return idm_field_build(&empty, &(struct field_source){.distance = look_up_sample, .context = &array},
                           allocator, field, error);
}

// ---- From a polygon ----

idem_status idem_field_from_polygon(const idem_field_def *def, const idem_vec2 *points, size_t count,
                                    const idem_allocator *allocator, idem_asset **field, idem_error *error) {
    idem_field_def settings;
    TRY(idm_field_read_def(def, 2, &settings, error));
    TRY(require_allocator(allocator, "allocator", error));
    TRY(require(points, "points", error));
    struct brush polygon;
    struct pose unmoved = pose_identity(2);
    TRY(idm_brush_from_polygon(&polygon, points, count, &unmoved, error));
    struct sdf empty;
    TRY(idm_field_lay_out(&settings, &polygon.bounds, &empty, error));
    struct field_source source = {.distance = idm_brush_source,
                                  .context = &polygon,
                                  .is_bound = !idm_is_brush_coarse(&empty, &polygon)};
    return idm_field_build(&empty, &source, allocator, field, error);
}
