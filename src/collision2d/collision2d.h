// What the rest of the engine sees of 2D geometry.
#ifndef IDEM_COLLISION2D_COLLISION2D_H
#define IDEM_COLLISION2D_COLLISION2D_H

#include "core/geometry.h"

// A facet has two corners, and its open side is on the left of the way from the first to the second.
extern const struct geometry_functions idm_geometry2;

extern const struct asset_type idm_hull2_asset;
extern const struct asset_type idm_chain_asset;

#endif
