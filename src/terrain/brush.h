// Brushes: the forms that carve and fill terrain, at a pose in the terrain's frame.
#ifndef IDEM_TERRAIN_BRUSH_H
#define IDEM_TERRAIN_BRUSH_H

#include "core/geometry.h"
#include "terrain/cells.h"

#define BRUSH_POLYGON 14 // a kind, beside IDEM_BALL, IDEM_CAPSULE and IDEM_BOX
#define BRUSH_MAX_CORNERS 1024
#define BRUSH_MAX_EXTENT FX_INT(1 << 25)
#define BRUSH_MAX_POSITION FX_INT(1 << 30)

struct brush {
    int dimensions, kind;
    idem_fx radius, half_length;
    idem_vec3 half_extents;
    idem_vec3 position;
    struct mat3 axes;
    struct bounds bounds; // in the terrain's frame
    uint32_t corner_count;
    idem_vec2 corners[BRUSH_MAX_CORNERS]; // from `position`, along the terrain's axes
};

// Both check their arguments, but for the rotation, which must be of unit length.
idem_status idm_brush_from_geometry(struct brush *brush, int dimensions, const idem_geometry *geometry,
                                    const struct pose *pose, idem_error *error);
// A simple polygon, wound either way.
idem_status idm_brush_from_polygon(struct brush *brush, const idem_vec2 *corners, size_t count,
                                   const struct pose *pose, idem_error *error);

// From the surface, negative inside. The point is within 2^30 units of the brush.
idem_fx idm_brush_distance(const struct brush *brush, idem_vec3 point);

// In what follows, cell 0 has its low corner at the frame's origin, and a grid spans at most 2^26 units.

// The cells of a grid whose centres may be in the brush.
struct cell_box idm_brush_cells(const struct brush *brush, idem_fx cell_size, const int32_t size[3]);

// Which of `count` cells (1 to 64) from x on have their centres in the brush or on its boundary, with x in
// bit 0. They are among idm_brush_cells.
uint64_t idm_brush_row(const struct brush *brush, idem_fx cell_size, int32_t x, int32_t y, int32_t z,
                       int count);

// Whether it has all of a box's centres or none. It may say BRUSH_SOME of any box.
enum brush_cover { BRUSH_NONE, BRUSH_SOME, BRUSH_ALL };
enum brush_cover idm_brush_cover(const struct brush *brush, idem_fx cell_size, const struct cell_box *box);

#endif
