// Convex polyhedra, as collision sees them: the derived form of a hull asset, and boxes in the same form.
#ifndef IDEM_COLLISION3D_HULL_H
#define IDEM_COLLISION3D_HULL_H

#include "core/geometry.h"
#include "idem/assets3.h"

#define HULL3_MAX_VERTICES IDEM_HULL3_MAX_VERTICES // 128; one face may have all but one of them
#define HULL3_MAX_EDGES (3 * HULL3_MAX_VERTICES - 6)

// A convex polygon. No vertex of the hull is above its plane, dot(normal, point) = offset. Its own corners
// may be below it by as much as the rounding that was forgiven when it was merged.
struct hull_face {
    idem_vec3 normal; // outwards, of unit length
    idem_fx offset;
    uint16_t first, count; // its run in `corners`
};

// It runs from vertices[0] to vertices[1] counter-clockwise around faces[0], and back around faces[1].
struct hull_edge {
    uint8_t vertices[2], faces[2];
};

struct hull {
    int vertex_count, edge_count, face_count;
    const idem_vec3 *vertices;
    const struct hull_edge *edges;
    const struct hull_face *faces;

    const uint8_t *corners; // the vertices of each face, counter-clockwise from outside

    // Vertex v has the run from first_neighbour[v] to first_neighbour[v + 1] in the two arrays after it.
    const uint16_t *first_neighbour;
    const uint8_t *neighbours;
    const uint16_t *neighbour_edges;

    idem_vec3 centroid;
};

static inline const struct hull *hull_of(const idem_asset *asset) {
    return asset->derived;
}

// Vertex v of a box is on the positive side of each axis whose bit is set in v (x is bit 0). Face 2 × axis
// is on the positive side of that axis, and the next face on the negative side.
struct box_hull {
    struct hull hull;
    idem_vec3 vertices[8];
    struct hull_face faces[6];
};

// The polyhedron of a hull or of a box. A box's is written to `storage`, which must outlive its use.
const struct hull *idm_polyhedron(const struct geometry *geometry, struct box_hull *storage);

// The block that a hull asset derives. The arrays that `hull` points to follow it.
struct hull_asset {
    struct hull hull;
    struct mass_properties mass;
};

#endif
