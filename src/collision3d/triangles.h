// The triangles of meshes and height fields, and how they join.
#ifndef IDEM_COLLISION3D_TRIANGLES_H
#define IDEM_COLLISION3D_TRIANGLES_H

#include "core/geometry.h"

// In the compound's frame. It has an area, though it may be a sliver.
struct triangle {
    idem_vec3 corners[3]; // counter-clockwise from the solid face
    idem_vec3 normal;     // of unit length
    uint64_t feature;
};

enum edge_kind {
    EDGE_OPEN,    // no triangle continues the surface: a border, or a neighbour wound the other way
    EDGE_FLAT,    // the normals are within EDGE_FLAT_SINE of each other
    EDGE_CONCAVE, // a valley
    EDGE_CONVEX   // a ridge: contact normals between the two triangles' are real
};

#define EDGE_FLAT_SINE (FX_ONE >> 12)

struct triangle_edge {
    enum edge_kind kind;
    idem_vec3 neighbour_normal; // of unit length; at an open edge, the opposite of the triangle's own
};

typedef void triangle_visitor(void *context, const struct triangle *triangle);

// Visits, once each, at least the triangles of a mesh or height field that the cast touches, roughly nearest
// first. The visitor may lower the cast's limit.
void idm_visit_triangles(const struct geometry *compound, const struct box_cast *cast,
                         triangle_visitor *visit, void *context);

// Edge i runs from corner i to the next. A height field works its neighbours' normals out anew, so ask only
// about triangles that turn out to be near.
void idm_triangle_edges(const struct geometry *compound, const struct triangle *triangle,
                        struct triangle_edge edges[3]);

// The unit normal of the side from which the corners run counter-clockwise, or zero if they are in a line.
// It is as precise for a sliver as for any other triangle.
idem_vec3 idm_triangle_normal(const idem_vec3 corners[3]);

#endif
