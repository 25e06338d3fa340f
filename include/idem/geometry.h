// Geometry: the form of a shape or of a query, without a place or a material.
#ifndef IDEM_GEOMETRY_H
#define IDEM_GEOMETRY_H

#include "types.h"

IDEM_BEGIN_C

// Immutable data that any number of shapes, worlds and threads share. It is counted: whoever creates or
// retains an asset releases it, and worlds hold their own references.
typedef struct idem_asset idem_asset;

IDEM_API void idem_asset_retain(const idem_asset *asset);
IDEM_API void idem_asset_release(const idem_asset *asset); // null is ignored
IDEM_API uint64_t idem_asset_hash(const idem_asset *asset);

typedef enum idem_geometry_kind {
    IDEM_BALL = 1,         // radius
    IDEM_CAPSULE = 2,      // radius, and half_length of the straight part, along y
    IDEM_BOX = 3,          // half_extents
    IDEM_HULL = 4,         // asset
    IDEM_CHAIN = 5,        // asset; 2D, not on dynamic bodies
    IDEM_CYLINDER = 6,     // radius and half_length, along y; 3D
    IDEM_MESH = 7,         // asset; 3D, not on dynamic bodies
    IDEM_HEIGHT_FIELD = 8, // asset; 3D, not on dynamic bodies
    IDEM_BITMASK = 9,      // asset; 2D, on dynamic bodies only if it is loose
    IDEM_VOXELS = 10,      // asset; 3D, likewise
    IDEM_FIELD = 11        // asset; a distance field, likewise
} idem_geometry_kind;

// The feature and the cell of terrain where no part of its surface is meant: around a buried body, at a
// parting.
#define IDEM_NO_FEATURE UINT64_MAX

// Members that the kind does not use are zero.
typedef struct idem_geometry {
    idem_geometry_kind kind;
    idem_fx radius, half_length;
    idem_vec3 half_extents;
    const idem_asset *asset;
} idem_geometry;

IDEM_API idem_geometry idem_ball(idem_fx radius);
IDEM_API idem_geometry idem_capsule(idem_fx radius, idem_fx half_length);
IDEM_API idem_geometry idem_cylinder(idem_fx radius, idem_fx half_length);
IDEM_API idem_geometry idem_box2(idem_vec2 half_extents);
IDEM_API idem_geometry idem_box3(idem_vec3 half_extents);

// The hull, chain, mesh, height field or terrain that an asset holds. It takes no reference.
IDEM_API idem_geometry idem_asset_geometry(const idem_asset *asset);

IDEM_END_C
#endif
