// What 3D geometry offers to the layers above it.
#ifndef IDEM_COLLISION3D_COLLISION3D_H
#define IDEM_COLLISION3D_COLLISION3D_H

#include "core/geometry.h"

extern const struct geometry_functions idm_geometry3;

extern const struct asset_type idm_hull3_asset;
extern const struct asset_type idm_mesh_asset;
extern const struct asset_type idm_height_field_asset;

#endif
