// What the world asks of geometry, in terms that both dimensions share. In 2D, every z is 0.
//
// Geometry is convex, or a compound of convex parts (a chain, a mesh, a height field, terrain). Lengths are
// in the world's units: shapes span 2^-13 to 2^25 of them, and rays up to 2^31 along each axis.
#ifndef IDEM_CORE_GEOMETRY_H
#define IDEM_CORE_GEOMETRY_H

#include "core/asset.h"
#include "core/bounds.h"
#include "core/pose.h"
#include "core/scaled.h"

// The kind of a compound's parts: a segment in 2D, a triangle in 3D.
#define GEOMETRY_FACET 15

// Shapes whose origins are farther apart than this along an axis cannot touch, and sums of their coordinates
// could overflow.
#define FAR_APART FX_INT(1 << 28)

// As idem_geometry, with facets. A ball may have no radius, which makes it a point.
struct geometry {
    int kind;
    idem_fx radius, half_length;
    idem_vec3 half_extents;
    const idem_asset *asset;
    const idem_vec3 *corners; // of a facet
};

// Terrain is a compound that has an inside.
static inline bool geometry_is_terrain(const struct geometry *geometry) {
    return geometry->kind >= IDEM_BITMASK && geometry->kind <= IDEM_FIELD;
}

static inline bool geometry_is_compound(const struct geometry *geometry) {
    return geometry->kind == IDEM_CHAIN || geometry->kind == IDEM_MESH ||
           geometry->kind == IDEM_HEIGHT_FIELD || geometry_is_terrain(geometry);
}

struct mass_properties {
    scaled volume; // the area, in 2D
    idem_vec3 centroid;
    scaled inertia[3][3];   // about the centroid, per unit of mass; in 2D only [2][2] is set
    idem_fx inner_radius;   // from the centroid to the nearest point of the surface
    idem_vec3 inner_centre; // terrain only: where inner_radius is measured from instead
};

// How two convex things lie to each other. The nearest or deepest point of b is point + normal × distance.
struct separation {
    idem_fx distance; // negative in an overlap: the shortest way out
    idem_vec3 normal; // of unit length, from a to b
    idem_vec3 point;  // on a
};

struct ray_hit {
    idem_fx fraction;
    idem_vec3 point, normal;
    uint64_t feature; // set only by a compound
};

struct part {
    struct geometry geometry; // in the compound's frame
    uint64_t feature;
    idem_vec3 normal; // of its solid face: it meets only what is on that side
};

// A box that moves by translation × limit. A visitor may lower the limit, or make it negative to stop.
struct box_cast {
    struct bounds bounds;
    idem_vec3 translation;
    idem_fx limit;
};

// Parts and shapes are passed over only when they lie this far beyond the best hit, so that ties and near
// ties are settled by their fractions and never by the order of a tree.
#define CAST_GRACE (FX_ONE >> 16)

typedef void part_visitor(void *context, const struct part *part);
typedef void line_visitor(void *context, idem_vec3 from, idem_vec3 to);

struct manifold_set;

// Functions of two geometries take b's pose in a's frame, and answer in a's frame. None allocates.
struct geometry_functions {
    uint32_t kinds; // a bit for each idem_geometry_kind of this dimension

    // Encloses the geometry at a pose; tightly, unless it is a compound that is turned.
    struct bounds (*bounds)(const struct geometry *geometry, const struct pose *pose);

    // The distance from a point of its frame to its farthest point; for a compound, an upper bound.
    idem_fx (*reach)(const struct geometry *geometry, idem_vec3 from);

    // Convex only, and not facets; or loose terrain, whose volume is weighted by its materials' densities.
    void (*mass)(const struct geometry *geometry, struct mass_properties *properties);

    // Convex only, and at most one a facet, which counts as two-sided. `slop` is the length that is too
    // small to matter, 5 mm in the world's units; the answer is good to a thousandth of it.
    struct separation (*separation)(const struct geometry *a, const struct geometry *b,
                                    const struct pose *b_in_a, idem_fx slop);

    // Any but a chain. It misses from inside and from behind a facet, and cannot slip between joined facets.
    bool (*ray)(const struct geometry *geometry, idem_vec3 origin, idem_vec3 translation,
                struct ray_hit *hit);

    // Compounds only. Visits at least the parts that the cast touches, in an order fixed by the asset.
    void (*visit_parts)(const struct geometry *compound, struct box_cast *cast, part_visitor *visit,
                        void *context);

    // Any two, in either order; of two compounds, one must be loose terrain. Fills in an empty set.
    void (*collide)(const struct geometry *a, const struct geometry *b, const struct pose *b_in_a,
                    struct manifold_set *set);

    // Lines that show it, in its own frame.
    void (*outline)(const struct geometry *geometry, line_visitor *visit, void *context);
};

#endif
