// 3D assets: convex hulls, triangle meshes and height fields.
//
// They are in the world's units, with coordinates within ±2^25 (33,554,432), and copy what they are given.
// The allocator may be null. Pass one to idem_asset_geometry to make a shape of it, and release it with
// idem_asset_release. On failure, `*asset` is left alone.
#ifndef IDEM_ASSETS3_H
#define IDEM_ASSETS3_H

#include "geometry.h"

IDEM_BEGIN_C

#define IDEM_HULL3_MAX_VERTICES 128
#define IDEM_HULL3_MAX_POINTS 16777216
#define IDEM_MESH_MAX_TRIANGLES 8388608
#define IDEM_MESH_MAX_VERTICES 25165824
#define IDEM_HEIGHT_FIELD_MAX_SIDE 8193

// The convex hull of a cloud of points, in any order and with any duplicates.
//
// Its vertices are points of the cloud. They are taken farthest first, so a cloud with more than
// IDEM_HULL3_MAX_VERTICES corners gives a slightly smaller hull with at most that many.
//
// The rounding of the input is forgiven: points that stand out by no more are left out, and faces that are
// that near one plane become one. Rounding is 2^-12 of a unit (of the width, if that is less than a unit) or
// 2^-21 of the largest coordinate, whichever is more, but at most a 64th of the thickness. Points at one
// place, on a line or in a plane are refused.
IDEM_API idem_status idem_hull3_create(const idem_vec3 *points, size_t count, const idem_allocator *allocator,
                                       idem_asset **asset, idem_error *error);

// A surface of triangles, each three `indices` into `vertices`, and solid only on the side from which they
// run counter-clockwise. The feature of a hit or a contact is the triangle's place in the list.
//
// Triangles are joined where their corners are at equal positions, whatever their indices, and bodies cross
// those joins without a bump. The surface may be open, branch, or be wound unevenly. Triangles without an
// area keep their number but are never hit; at least one must have an area.
IDEM_API idem_status idem_mesh_create(const idem_vec3 *vertices, size_t vertex_count, const uint32_t *indices,
                                      size_t triangle_count, const idem_allocator *allocator,
                                      idem_asset **asset, idem_error *error);

// Ground that is solid from above, through `columns` × `rows` samples, at least 2 × 2. Sample (i, j) is at
// (i × cell_size.x, heights[j × columns + i], j × cell_size.y).
//
// Cell (i, j) is cut from sample (i + 1, j) to sample (i, j + 1). Its triangles have the features
// 2 × (j × (columns − 1) + i), at the low corner, and the one after.
IDEM_API idem_status idem_height_field_create(const idem_fx *heights, uint32_t columns, uint32_t rows,
                                              idem_vec2 cell_size, const idem_allocator *allocator,
                                              idem_asset **asset, idem_error *error);

// Reading them back, for drawing. What these point to lasts as long as the asset.

// Any of the three as triangles, counter-clockwise from outside; 0 for any other asset.
IDEM_API size_t idem_asset_triangle_count(const idem_asset *asset);

// For a mesh or a height field, `index` is the feature.
IDEM_API idem_status idem_asset_triangle(const idem_asset *asset, size_t index, idem_vec3 corners[3],
                                         idem_error *error);

typedef struct idem_hull3_view {
    const idem_vec3 *vertices;
    size_t vertex_count;
    size_t face_count;
} idem_hull3_view;

typedef struct idem_hull3_face {
    idem_vec3 normal;
    const uint8_t *corners; // indices of vertices, counter-clockwise from outside
    size_t corner_count;
} idem_hull3_face;

IDEM_API idem_status idem_hull3_read(const idem_asset *asset, idem_hull3_view *view, idem_error *error);
IDEM_API idem_status idem_hull3_read_face(const idem_asset *asset, size_t index, idem_hull3_face *face,
                                          idem_error *error);

IDEM_END_C
#endif
