// Convex solids inside loose terrain, which stand for it when it moves fast.
#ifndef IDEM_TERRAIN_CORES_H
#define IDEM_TERRAIN_CORES_H

#include "terrain/terrain.h"

struct core {
    struct geometry geometry;
    idem_vec3 offset;     // of its origin in the terrain's frame; it is not turned
    idem_vec3 centroid;   // from that origin
    idem_fx inner_radius; // above 0
};

typedef void core_visitor(void *context, const struct core *core);

// A grid's boxes, a 2D field's pieces, or balls in a 3D field, in an order fixed by the asset.
void idm_visit_cores(const struct geometry *terrain, core_visitor *visit, void *context);

// The least of their inner radii; 0 if nothing is solid.
idem_fx idm_thinnest_core(const struct geometry *terrain);

#endif
