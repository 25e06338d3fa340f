// What the ways of making and editing a field share.
#ifndef IDEM_TERRAIN_FIELD_SOURCE_H
#define IDEM_TERRAIN_FIELD_SOURCE_H

#include "terrain/field.h"

// Primitives grow by this many raw units, so that rounding opens no gap between two that abut.
#define FIELD_SEAM 4

// A solid, as its signed distance at each sample. It has one of the two functions.
struct field_source {
    idem_fx (*distance)(const void *context, const int32_t at[3], idem_vec3 point);

    // The samples of a box within one chunk, each at its chunk_index. It may leave them beyond the band.
    void (*samples)(const void *context, const struct cell_box *box, int32_t samples[CHUNK_CELLS]);

    const void *context;

    // `distance` changes no faster than the point moves, and does not read `at`: so what is far from the
    // surface can be skipped.
    bool is_bound;
};

idem_fx idm_brush_source(const void *brush, const int32_t at[3], idem_vec3 point);

// Whether a brush is so large that the rounding of its distances may make the field steeper.
bool idm_is_brush_coarse(const struct sdf *field, const struct brush *brush);

// Reads a def, for a maker of the given dimensions, or of either if that is 0.
idem_status idm_field_read_def(const idem_field_def *given, int dimensions, idem_field_def *def,
                               idem_error *error);

// The settings of an empty field. `fit`, unless it is null, stands in for a `min` and `max` of zero.
idem_status idm_field_lay_out(const idem_field_def *def, const struct bounds *fit, struct sdf *field,
                              idem_error *error);

uint32_t idm_field_measure_steepness(const struct sdf *field);

idem_status idm_field_build(const struct sdf *empty, const struct field_source *source,
                            const idem_allocator *allocator, idem_asset **field, idem_error *error);

#endif
