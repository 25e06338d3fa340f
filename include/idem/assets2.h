// Assets for 2D worlds: convex hulls and chains.
//
// Points are in the units of the worlds that will use the asset, within ±2^25 along each axis. The caller
// holds the one reference to a new asset; idem_asset_geometry makes geometry of it.
#ifndef IDEM_ASSETS2_H
#define IDEM_ASSETS2_H

#include "geometry.h"

IDEM_BEGIN_C

#define IDEM_HULL2_MAX_CORNERS 128
#define IDEM_CHAIN_MAX_SEGMENTS 1048576

// The convex hull of any number of points, which must not all lie on one line. Their order does not matter,
// and neither do repeats or points that are not corners.
IDEM_API idem_status idem_hull2_create(const idem_vec2 *points, size_t count, const idem_allocator *allocator,
                                       idem_asset **hull, idem_error *error);

// Segments from each point to the next, and in a loop from the last back to the first. Segment i starts at
// point i, and i is the feature that its hits and contacts report. Bodies cross the joins without a bump.
//
// A chain is solid on the right of its direction, and meets only what has its centre on the left. So ground
// runs left to right, a loop around an island clockwise, and a loop around a room counter-clockwise.
//
// It takes at least two points, or three for a loop, and no point may repeat the one before it.
IDEM_API idem_status idem_chain_create(const idem_vec2 *points, size_t count, bool loop,
                                       const idem_allocator *allocator, idem_asset **chain,
                                       idem_error *error);

// Lends the points of a chain, or the corners of a 2D hull counter-clockwise, for as long as the asset
// exists. For anything else it returns null and a count of 0. `count` may be null.
IDEM_API const idem_vec2 *idem_asset2_points(const idem_asset *asset, size_t *count);

// False for anything but a chain that is a loop.
IDEM_API bool idem_chain_is_loop(const idem_asset *chain);

IDEM_END_C
#endif
