// Signed distance fields, in 2D and 3D: making and reading them. terrain.h digs and fills them in a world.
//
// A field is a lattice of samples, negative inside, between which it is bilinear or trilinear. Nothing beyond
// the lattice is solid: where the inside reaches a side, that side closes it. Lengths are in the world's
// units, and in 2D every z is 0. Pass a field to idem_asset_geometry to make a shape of it, and release it
// with idem_asset_release. The allocator may be null. On failure, `*field` is left alone.
#ifndef IDEM_FIELD_H
#define IDEM_FIELD_H

#include "geometry.h"

IDEM_BEGIN_C

#define IDEM_FIELD_MAX_SAMPLES 67108864 // 2^26
#define IDEM_FIELD2_MAX_SIDE 65536      // in samples
#define IDEM_FIELD3_MAX_SIDE 4096
#define IDEM_LOOSE_FIELD_MAX_SAMPLES 8388608
#define IDEM_LOOSE_FIELD_MAX_SIDE 512
#define IDEM_LOOSE_FIELD_MAX_PIECES 4096 // convex, in 2D
#define IDEM_FIELD_MAX_NODES 4096
#define IDEM_FIELD_MAX_DEPTH 32
#define IDEM_FIELD_MAX_TRIANGLES 4194304

typedef struct idem_field_def {
    uint32_t size;
    uint32_t dimensions;
    idem_fx cell_size; // from one sample to the next

    // Sample 0 is at `min`, and the last at `max`, but for rounding, or less than a cell beyond. For a mesh
    // or a polygon they may both be left at zero, to fit it with two cells to spare.
    idem_vec3 min, max;

    // Distances are kept up to this many cells from the surface (8), and are cut off there, so that chunks
    // farther in or out cost next to nothing. An edit rewrites the samples this near its brush. 2 to 4,096.
    uint32_t band;

    bool loose; // whether it may be on a dynamic body. It then has a mass, and cannot be dug or filled
} idem_field_def;

IDEM_API void idem_field_def_init(idem_field_def *def, size_t size);

static inline idem_field_def idem_field_def_of(uint32_t dimensions, idem_fx cell_size) {
    idem_field_def def;
    idem_field_def_init(&def, sizeof def);
    def.dimensions = dimensions;
    def.cell_size = cell_size;
    return def;
}

// ---- Making ----

typedef enum idem_field_node_kind {
    IDEM_FIELD_PRIMITIVE = 1,    // `geometry`, a ball, capsule, box or cylinder, at `position` and turned
    IDEM_FIELD_HALF_SPACE = 2,   // all that is behind the outward `normal` at `position`
    IDEM_FIELD_UNION = 3,        // of the `children`
    IDEM_FIELD_INTERSECTION = 4, // of the `children`
    IDEM_FIELD_DIFFERENCE = 5    // the first of the `children` without the others
} idem_field_node_kind;

// A solid as an expression. Members that the kind does not use are zero.
typedef struct idem_field_node {
    idem_field_node_kind kind;
    idem_geometry geometry;
    idem_vec3 position; // of a node with children, it moves them, as a turn turns them
    idem_fx angle;      // in 2D
    idem_quat rotation; // in 3D; all zero is not turned
    idem_vec3 normal;   // of any length but zero
    const struct idem_field_node *children;
    size_t child_count;
} idem_field_node;

IDEM_API idem_status idem_field_create(const idem_field_def *def, const idem_field_node *solid,
                                       const idem_allocator *allocator, idem_asset **field,
                                       idem_error *error);

// The signed distance of a point from the surface, or an estimate of it.
typedef idem_fx idem_field_function(void *context, idem_vec3 point);

// Calls the function once for each sample, in no promised order.
IDEM_API idem_status idem_field_from_function(const idem_field_def *def, idem_field_function *function,
                                              void *context, const idem_allocator *allocator,
                                              idem_asset **field, idem_error *error);

// `counts` samples along each axis (1 along z in 2D), x fastest, then y. The def's `max` is not read.
IDEM_API idem_status idem_field_from_samples(const idem_field_def *def, const idem_fx *samples,
                                             const uint32_t counts[3], const idem_allocator *allocator,
                                             idem_asset **field, idem_error *error);

// 2D: the inside of a simple polygon of up to 1,024 corners, wound either way.
IDEM_API idem_status idem_field_from_polygon(const idem_field_def *def, const idem_vec2 *points, size_t count,
                                             const idem_allocator *allocator, idem_asset **field,
                                             idem_error *error);

// 3D: the inside of a closed mesh, whose triangles run counter-clockwise from outside. Vertices at equal
// positions are welded first. A mesh that is open, inconsistently wound, inside-out or degenerate is refused
// with the defect and its place. It may have several shells, and one that faces inwards inside another is a
// cavity. What lies beyond `min` and `max` is cut off, and must be within 16,384 cells of `min`.
IDEM_API idem_status idem_field_from_mesh(const idem_field_def *def, const idem_vec3 *vertices,
                                          size_t vertex_count, const uint32_t *indices, size_t triangle_count,
                                          const idem_allocator *allocator, idem_asset **field,
                                          idem_error *error);

// ---- Reading, in the field's own frame ----

typedef struct idem_field_info {
    uint32_t dimensions;
    idem_fx cell_size;
    idem_vec3 min, max; // the first sample and the last
    uint32_t counts[3]; // of samples
    uint32_t band, chunk_count;
    bool loose;
} idem_field_info;

IDEM_API idem_status idem_field_read(const idem_asset *field, idem_field_info *info, idem_error *error);

// The value at any point, and its gradient, which is not normalised; either may be null. Beyond the lattice
// the value is that of the nearest point of it, or 0 if that is solid, plus the distance from there.
IDEM_API idem_status idem_field_sample(const idem_asset *field, idem_vec3 point, idem_fx *value,
                                       idem_vec3 *gradient, idem_error *error);

// A piece of the surface: in 3D a triangle, counter-clockwise from outside; in 2D a segment, with the solid
// on its right.
typedef void idem_field_facet_visitor(void *context, const idem_vec3 *corners, int corner_count);

// The part of the surface that belongs to one chunk. Those of all the chunks join without cracks.
IDEM_API idem_status idem_field_chunk_surface(const idem_asset *field, uint32_t chunk,
                                              idem_field_facet_visitor *visit, void *context,
                                              idem_error *error);

// It changes when that chunk's surface does. 0 for anything but a chunk of a field.
IDEM_API uint64_t idem_field_chunk_hash(const idem_asset *field, uint32_t chunk);

IDEM_END_C
#endif
