// Queries: rays, sweeps, overlaps and closest points.
//
// They see every command and restore at once, and change nothing. A miss is IDEM_OK, with a null body in
// the hit. Ties go to the shape with the lowest index, then to the lowest feature. Lists have one hit a
// shape: they write the first `capacity` and set `count` to the number in all.
#ifndef IDEM_QUERY_H
#define IDEM_QUERY_H

#include "geometry.h"

IDEM_BEGIN_C

// Which shapes a query sees. A null pointer to one means the defaults.
typedef struct idem_query {
    uint32_t size;
    bool sensors;             // whether it sees sensors too (false)
    const idem_body *exclude; // bodies that it does not see
    size_t exclude_count;
    uint64_t mask; // the layers that it sees (all)
} idem_query;

IDEM_API void idem_query_init(idem_query *query, size_t size);

static inline idem_query idem_query_default(void) {
    idem_query query;
    idem_query_init(&query, sizeof query);
    return query;
}

typedef struct idem_hit {
    idem_body body;
    idem_shape shape;
    uint64_t body_owner, shape_owner;
    uint64_t material; // the material's id
    uint64_t feature;  // the segment or triangle of a chain, a mesh, a height field or terrain; otherwise 0
    uint64_t cell;     // of a bitmask or voxels: its index, x fastest; otherwise 0
    idem_vec3 point;   // on the shape's surface
    idem_vec3 normal;  // out of the shape
    idem_fx fraction;  // rays and sweeps: of the way, from 0 to 1
    idem_fx distance;  // rays and sweeps: travelled; the others: between the two, negative in an overlap
} idem_hit;

// Rays miss a shape that they start inside, and the back of a chain, mesh, height field or one-way shape.
// From inside terrain they pass out, and hit where they next go in.
IDEM_API idem_status idem_ray2_closest(const idem_world *world, idem_vec2 from, idem_vec2 to,
                                       const idem_query *query, idem_hit *hit, idem_error *error);
IDEM_API idem_status idem_ray3_closest(const idem_world *world, idem_vec3 from, idem_vec3 to,
                                       const idem_query *query, idem_hit *hit, idem_error *error);

// Stops at the first shape that it finds, so it only says whether there is one.
IDEM_API idem_status idem_ray2_any(const idem_world *world, idem_vec2 from, idem_vec2 to,
                                   const idem_query *query, bool *blocked, idem_error *error);
IDEM_API idem_status idem_ray3_any(const idem_world *world, idem_vec3 from, idem_vec3 to,
                                   const idem_query *query, bool *blocked, idem_error *error);

// Nearest first.
IDEM_API idem_status idem_ray2_all(const idem_world *world, idem_vec2 from, idem_vec2 to,
                                   const idem_query *query, idem_hit *hits, size_t capacity, size_t *count,
                                   idem_error *error);
IDEM_API idem_status idem_ray3_all(const idem_world *world, idem_vec3 from, idem_vec3 to,
                                   const idem_query *query, idem_hit *hits, size_t capacity, size_t *count,
                                   idem_error *error);

// Moves convex geometry in a line, without turning, to its first touch. What it touches or overlaps at the
// start is hit at fraction 0 if the move leads deeper into it, and otherwise not at all.
IDEM_API idem_status idem_sweep2(const idem_world *world, const idem_geometry *geometry, idem_pose2 from,
                                 idem_vec2 to, const idem_query *query, idem_hit *hit, idem_error *error);
IDEM_API idem_status idem_sweep3(const idem_world *world, const idem_geometry *geometry, idem_pose3 from,
                                 idem_vec3 to, const idem_query *query, idem_hit *hit, idem_error *error);

// The shapes that convex geometry touches or overlaps, by rising index.
IDEM_API idem_status idem_overlap2(const idem_world *world, const idem_geometry *geometry, idem_pose2 pose,
                                   const idem_query *query, idem_hit *hits, size_t capacity, size_t *count,
                                   idem_error *error);
IDEM_API idem_status idem_overlap3(const idem_world *world, const idem_geometry *geometry, idem_pose3 pose,
                                   const idem_query *query, idem_hit *hits, size_t capacity, size_t *count,
                                   idem_error *error);

// The shapes that a point is in or on, by rising index. Chains, meshes and height fields have no inside.
IDEM_API idem_status idem_point2_shapes(const idem_world *world, idem_vec2 point, const idem_query *query,
                                        idem_hit *hits, size_t capacity, size_t *count, idem_error *error);
IDEM_API idem_status idem_point3_shapes(const idem_world *world, idem_vec3 point, const idem_query *query,
                                        idem_hit *hits, size_t capacity, size_t *count, idem_error *error);

// The nearest surface within a distance of a point; from inside shapes, that of the one it is deepest in.
IDEM_API idem_status idem_point2_closest(const idem_world *world, idem_vec2 point, idem_fx within,
                                         const idem_query *query, idem_hit *hit, idem_error *error);
IDEM_API idem_status idem_point3_closest(const idem_world *world, idem_vec3 point, idem_fx within,
                                         const idem_query *query, idem_hit *hit, idem_error *error);

IDEM_END_C
#endif
