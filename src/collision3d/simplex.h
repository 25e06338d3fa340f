// Simplices of the difference b − a of two cores, and their points that are nearest to the origin.
#ifndef IDEM_COLLISION3D_SIMPLEX_H
#define IDEM_COLLISION3D_SIMPLEX_H

#include "collision3d/direction.h"

struct simplex_vertex {
    idem_vec3 at;   // a point of b less a point of a
    idem_vec3 on_a; // that point of a
};

struct simplex {
    int count;
    struct simplex_vertex vertices[4];
};

// Keeps only the vertices around the nearest point, and returns the direction in which that lies. The
// direction is zero if a vertex, an edge or the whole tetrahedron holds the origin. Of four vertices, the
// last must be on the origin's side of the others.
idem_vec3 idm_simplex_reduce(struct simplex *simplex);

// The nearest point of a simplex of up to three vertices that has been reduced.
struct simplex_vertex idm_simplex_nearest(const struct simplex *simplex);

#endif
