// Vectors and rotations in the plane, for the engine's own use: see fx.h.
#ifndef IDEM_CORE_VEC2_H
#define IDEM_CORE_VEC2_H

#include "core/fx.h"
#include "idem/vec.h"

ALWAYS_INLINE idem_vec2 vec2_add(idem_vec2 a, idem_vec2 b) {
    return (idem_vec2){a.x + b.x, a.y + b.y};
}

ALWAYS_INLINE idem_vec2 vec2_sub(idem_vec2 a, idem_vec2 b) {
    return (idem_vec2){a.x - b.x, a.y - b.y};
}

ALWAYS_INLINE idem_vec2 vec2_negate(idem_vec2 a) {
    return (idem_vec2){-a.x, -a.y};
}

ALWAYS_INLINE bool vec2_equal(idem_vec2 a, idem_vec2 b) {
    return a.x == b.x && a.y == b.y;
}

ALWAYS_INLINE idem_vec2 vec2_abs(idem_vec2 a) {
    return (idem_vec2){fx_abs(a.x), fx_abs(a.y)};
}

// The larger magnitude of a component.
ALWAYS_INLINE idem_fx vec2_largest(idem_vec2 a) {
    return fx_max(fx_abs(a.x), fx_abs(a.y));
}

// A quarter turn counter-clockwise.
ALWAYS_INLINE idem_vec2 vec2_left(idem_vec2 a) {
    return (idem_vec2){-a.y, a.x};
}

ALWAYS_INLINE idem_vec2 vec2_scale(idem_vec2 a, idem_fx factor) {
    return (idem_vec2){fx_mul(a.x, factor), fx_mul(a.y, factor)};
}

ALWAYS_INLINE wide vec2_dot_wide(idem_vec2 a, idem_vec2 b) {
    return wide_add(wide_mul(a.x, b.x), wide_mul(a.y, b.y));
}

ALWAYS_INLINE wide vec2_cross_wide(idem_vec2 a, idem_vec2 b) {
    return wide_sub(wide_mul(a.x, b.y), wide_mul(a.y, b.x));
}

ALWAYS_INLINE idem_fx vec2_dot(idem_vec2 a, idem_vec2 b) {
    return fx_from_wide(vec2_dot_wide(a, b));
}

ALWAYS_INLINE idem_fx vec2_cross(idem_vec2 a, idem_vec2 b) {
    return fx_from_wide(vec2_cross_wide(a, b));
}

// Exactly: 1 if the point is on the left of the way from `from` to `to`, -1 on its right, and 0 in line.
static inline int vec2_side_of(idem_vec2 from, idem_vec2 to, idem_vec2 point) {
    return wide_sign(vec2_cross_wide(vec2_sub(to, from), vec2_sub(point, from)));
}

static inline idem_fx vec2_length(idem_vec2 a) {
    return idm_wide_sqrt(vec2_dot_wide(a, a));
}

ALWAYS_INLINE idem_vec2 rot2_apply(idem_rot2 r, idem_vec2 v) {
    idem_vec2 row = {r.cos, -r.sin};
    return (idem_vec2){vec2_dot(row, v), vec2_cross(row, v)};
}

ALWAYS_INLINE idem_rot2 rot2_inverse(idem_rot2 r) {
    return (idem_rot2){r.cos, -r.sin};
}

ALWAYS_INLINE idem_vec2 rot2_unapply(idem_rot2 r, idem_vec2 v) {
    return rot2_apply(rot2_inverse(r), v);
}

// First b, then a.
ALWAYS_INLINE idem_rot2 rot2_mul(idem_rot2 a, idem_rot2 b) {
    idem_vec2 turned = rot2_apply(a, (idem_vec2){b.cos, b.sin});
    return (idem_rot2){turned.x, turned.y};
}

#endif
