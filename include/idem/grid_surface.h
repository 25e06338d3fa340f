// The surfaces of bitmasks and voxels, a chunk at a time, for drawing.
//
// Each side of a solid cell that faces an empty one is two segments or two triangles, which belong to that
// cell's chunk. Sides are numbered from 0 for -x, +x, -y, +y, -z and +z. Hits and contacts report the same
// ids, and no edit changes the id of what it leaves. idem_grid_chunk_hash tells when to ask again.
#ifndef IDEM_GRID_SURFACE_H
#define IDEM_GRID_SURFACE_H

#include "grid.h"

IDEM_BEGIN_C

// The contour is that of marching squares: it passes through the middle of each such side, cuts corners at
// 45 degrees, and keeps diagonal neighbours apart. Half 0 ends at that middle, and half 1 starts there.
typedef struct idem_contour_segment {
    idem_vec2 from, to; // the solid is on the right
    uint64_t id;        // 8 × cell + 2 × side + half
    uint8_t material;
} idem_contour_segment;

// Both halves of a side share the diagonal from its lowest corner to its highest. Half 0 has the corner that
// is high only on the next axis (y for the x sides, z for the y sides, x for the z sides).
typedef struct idem_voxel_triangle {
    idem_vec3 corners[3]; // counter-clockwise from outside
    uint64_t id;          // 12 × cell + 2 × side + half
    uint8_t material;
} idem_voxel_triangle;

// These set `*count` to how many the chunk has, and write the first `capacity` of them, in the grid's frame.
// With a capacity of 0, the array may be null.
IDEM_API idem_status idem_bitmask_chunk_contour(const idem_asset *grid, idem_cell chunk,
                                                idem_contour_segment *segments, size_t capacity,
                                                size_t *count, idem_error *error);
IDEM_API idem_status idem_voxels_chunk_triangles(const idem_asset *grid, idem_cell chunk,
                                                 idem_voxel_triangle *triangles, size_t capacity,
                                                 size_t *count, idem_error *error);

IDEM_END_C
#endif
