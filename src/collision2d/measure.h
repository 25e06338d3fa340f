// Questions about one geometry: see core/geometry.h.
#ifndef IDEM_COLLISION2D_MEASURE_H
#define IDEM_COLLISION2D_MEASURE_H

#include "collision2d/plane.h"

struct bounds idm_bounds2(const struct geometry *geometry, const struct pose *pose);
idem_fx idm_reach2(const struct geometry *geometry, idem_vec3 from);
void idm_mass2(const struct geometry *geometry, struct mass_properties *properties);
bool idm_ray2(const struct geometry *geometry, idem_vec3 origin, idem_vec3 translation, struct ray_hit *hit);

// Of at least one point, with `border` to spare all round.
struct bounds idm_points2_bounds(const idem_vec2 *points, int count, idem_fx border);

void idm_polygon_mass(const idem_vec2 *corners, const idem_vec2 *normals, int count,
                      struct mass_properties *properties);

#endif
