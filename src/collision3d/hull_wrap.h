// Building a hull: a cloud of points is wrapped in triangles, which are then merged into faces.
#ifndef IDEM_COLLISION3D_HULL_WRAP_H
#define IDEM_COLLISION3D_HULL_WRAP_H

#include "collision3d/hull.h"
#include "collision3d/space.h"

// More than a hull keeps, since some of the points that were once outermost do not stay so.
#define WRAP_MAX_VERTICES 255
#define WRAP_MAX_TRIANGLES (2 * WRAP_MAX_VERTICES - 4)

struct wrap_triangle {
    struct wide_vec3 area;
    idem_vec3 normal;
    uint8_t corners[3];
    bool is_live;
};

// A closed surface that is exactly convex on its grid. The grid has 2^40 steps across the cloud at most, so
// that a determinant fits in 128 bits, and is that of the raw units if the cloud is under 256 units wide.
struct wrap {
    int vertex_count;   // with some that no triangle uses any more
    int triangle_count; // with some that are not live
    idem_vec3 points[WRAP_MAX_VERTICES], on_grid[WRAP_MAX_VERTICES];
    struct wrap_triangle triangles[WRAP_MAX_TRIANGLES];
    idem_vec3 origin;
    int shift;
    idem_fx rounding; // what is forgiven, in steps of the grid
};

// Wraps all of up to WRAP_MAX_VERTICES points, and keeps those that the triangles use.
idem_status idm_wrap_exactly(struct wrap *wrap, const idem_vec3 *points, size_t count, idem_error *error);

// Leaves in `wrap->points` the at most HULL3_MAX_VERTICES corners that stand for a cloud, in an order that
// does not depend on the cloud's.
idem_status idm_wrap_corners(struct wrap *wrap, const idem_vec3 *points, size_t count,
                             const idem_allocator *allocator, idem_error *error);

// Merges the triangles of a wrap of at most HULL3_MAX_VERTICES into the faces of a hull,
// which becomes the asset's derived block.
idem_status idm_hull_from_wrap(const struct wrap *wrap, idem_asset *asset, idem_error *error);

#endif
