// The functions of one solid that idm_geometry3 gathers. See core/geometry.h.
#ifndef IDEM_COLLISION3D_SOLIDS_H
#define IDEM_COLLISION3D_SOLIDS_H

#include "collision3d/hull.h"

void idm_mass3(const struct geometry *geometry, struct mass_properties *properties);
bool idm_ray3(const struct geometry *geometry, idem_vec3 origin, idem_vec3 translation, struct ray_hit *hit);
void idm_outline3(const struct geometry *geometry, line_visitor *visit, void *context);

// Integrates over the faces, which a hull asset does once.
void idm_hull_mass(const struct hull *hull, struct mass_properties *properties);

#endif
