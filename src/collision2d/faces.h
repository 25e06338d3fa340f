// Two faces that look at each other, and the manifold between them.
#ifndef IDEM_COLLISION2D_FACES_H
#define IDEM_COLLISION2D_FACES_H

#include "collision2d/plane.h"
#include "core/manifold.h"

// The numbers, below 128, of a face and of the corners at its ends.
struct side {
    int face, first, last;
};

// The incident face as seen from the reference face: x runs along that from 0 to `length`, and y is the
// height over it. Neither includes the radii.
struct faces {
    bool of_b;                // whose the reference face is
    idem_vec2 origin, normal; // of the reference face, in a's frame
    idem_fx length;
    idem_vec2 ends[2]; // the incident face's last corner and its first, which is the order of rising x
    idem_fx reference_radius, incident_radius;
    struct side reference, incident;
};

// A length that is above all rounding, and far below what shows. One face is preferred to another only if
// its gap is wider by this, and faces reach this far past their ends.
static inline idem_fx leeway(const struct manifold_set *set) {
    return set->slop / 256;
}

// Between a's frame and the reference face's. It is a reflection, so it serves both ways.
ALWAYS_INLINE idem_vec2 faces_turn(const struct faces *faces, idem_vec2 way) {
    return (idem_vec2){vec2_cross(faces->normal, way), vec2_dot(faces->normal, way)};
}

ALWAYS_INLINE idem_vec2 faces_measure(const struct faces *faces, idem_vec2 point) {
    return faces_turn(faces, vec2_sub(point, faces->origin));
}

ALWAYS_INLINE idem_vec2 faces_locate(const struct faces *faces, idem_vec2 measured) {
    return vec2_add(faces->origin, faces_turn(faces, measured));
}

// Which end of the incident face is the lower.
ALWAYS_INLINE int faces_deeper_end(const struct faces *faces) {
    return faces->ends[1].y < faces->ends[0].y;
}

// Cuts the incident face to its part over the reference face. False if there is none.
bool idm_faces_cut(const struct faces *faces, idem_fx reach, idem_vec2 cut[2]);

// The nearest points of two faces that do not cross.
struct nearest {
    idem_vec2 on_reference, on_incident;
    int end; // of the incident face, the nearer
};
struct nearest idm_faces_nearest(const struct faces *faces);

// The bytes of a point's id.
ALWAYS_INLINE uint32_t corner_code(int corner) {
    return (uint32_t)corner * 2;
}

ALWAYS_INLINE uint32_t face_code(int face) {
    return (uint32_t)face * 2 + 1;
}

enum meeting {
    MEET_NOWHERE,
    MEET_ON_FACE,   // along the reference face's normal
    MEET_AT_CORNER, // along the line between the nearest points
    MEET_BURIED     // the incident face is under the reference face's line, but beside the face
};

// Points have ids of 16 bits: a's corner or face in the high byte and b's in the low, whichever of the two
// has the reference face.
enum meeting idm_faces_meet(const struct faces *faces, const struct manifold_set *set,
                            struct manifold *manifold);

// The same, but only ever on the face.
enum meeting idm_faces_press(const struct faces *faces, const struct manifold_set *set,
                             struct manifold *manifold);

// Answers the set's question for two convex things, given the faces with the widest gap.
static inline void faces_collide(const struct faces *faces, idem_fx gap, struct manifold_set *set) {
    set->count = idm_faces_meet(faces, set, &set->manifolds[0]) != MEET_NOWHERE;
    set->clearance = set->count == 0 ? fx_max(gap - faces->reference_radius - faces->incident_radius, 0) : 0;
}

ALWAYS_INLINE void manifold_of_point(struct manifold *manifold, idem_vec2 normal, idem_vec2 on_a,
                                     idem_fx separation, uint32_t id) {
    manifold->normal = vec3_from2(normal);
    manifold->feature = 0;
    manifold->point_count = 1;
    manifold->points[0] = (struct manifold_point){vec3_from2(on_a), separation, id};
}

#endif
