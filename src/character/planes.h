// The displacement nearest to a wanted one that enters none of some planes.
#ifndef IDEM_CHARACTER_PLANES_H
#define IDEM_CHARACTER_PLANES_H

#include "collision3d/direction.h"

// It allows the displacements d for which normal · d + room ≥ 0.
struct plane {
    idem_vec3 normal; // of unit length
    idem_fx room;
};

// The part of v that is square to a unit vector.
ALWAYS_INLINE idem_vec3 vec3_across(idem_vec3 v, idem_vec3 unit) {
    return vec3_advance(v, unit, -vec3_dot(v, unit));
}

// The most that rounding adds to a vector of this size on its way through a few planes.
static inline idem_fx rounding_at(idem_fx size) {
    return 16 + (size >> 24);
}

// By more than rounding could.
static inline bool enters_plane(const struct plane *plane, idem_vec3 displacement) {
    return vec3_dot(plane->normal, displacement) + plane->room < -rounding_at(vec3_largest(displacement));
}

// Changes the displacement as little as possible. Returns false if the planes leave no room within `reach` of
// it. With every z at 0 it serves 2D.
bool idm_keep_out_of_planes(const struct plane *planes, int count, idem_fx reach, idem_vec3 *displacement);

#endif
