// What the ways of making and editing a field share.
#ifndef IDEM_TERRAIN_FIELD_SOURCE_H
#define IDEM_TERRAIN_FIELD_SOURCE_H

#include "terrain/field.h"

// A solid, as its signed distance at each sample.
struct field_source {
    idem_fx (*distance)(const void *context, const int32_t at[3], idem_vec3 point);
    const void *context;
    bool is_bound; // it reads only `point`, and changes no faster than that moves: whole blocks can be skipped
};

idem_fx idm_brush_source(const void *brush, const int32_t at[3], idem_vec3 point);

// Reads a def, for a maker of the given dimensions, or of either if that is 0.
idem_status idm_field_read_def(const idem_field_def *given, int dimensions, idem_field_def *def,
                               idem_error *error);

// The settings of an empty field. `fit`, unless it is null, stands in for a `min` and `max` of zero.
idem_status idm_field_lay_out(const idem_field_def *def, const struct bounds *fit, struct field *field,
                              idem_error *error);

idem_status idm_field_build(const struct field *empty, const struct field_source *source,
                            const idem_allocator *allocator, idem_asset **field, idem_error *error);

struct mesh_input {
    const idem_vec3 *vertices;
    const uint32_t *indices;
    uint32_t vertex_count, triangle_count;
};

// Refuses a mesh that is open or inconsistently wound, or has a triangle without an area.
idem_status idm_check_closed_mesh(const struct mesh_input *mesh, const idem_allocator *allocator,
                                  idem_error *error);

// A point for a message.
struct shown_point {
    char text[3 * IDEM_FX_TEXT_SIZE];
};
struct shown_point idm_show_point(idem_vec3 point);

#endif
