// Assets as triangles and edges. protocol.ts has the layout of a vertex.
#ifndef VIEWER_MESHES_H
#define VIEWER_MESHES_H

#include "output.h"

// A material of 0 takes the body's colour. The grain, from -1 to 1, tells neighbouring cells apart.
void put_vertex(point at, point normal, int material, double grain) SHARED(put_vertex);
void put_edge(point from, point to) SHARED(put_edge);

// A convex polygon in the plane.
void put_polygon(const point *corners, size_t count, int material) SHARED(put_polygon);

void put_bitmask_chunk(const idem_asset *grid, idem_cell chunk) SHARED(put_bitmask_chunk);
void put_field2(const idem_asset *field, const idem_field_info *info) SHARED(put_field2);

#endif
