// Vectors and rotations in space, for the engine's own use: see fx.h.
#ifndef IDEM_CORE_VEC3_H
#define IDEM_CORE_VEC3_H

#include "core/fx.h"
#include "idem/vec.h"

#define VEC3_ZERO ((idem_vec3){0, 0, 0})
#define QUAT_IDENTITY ((idem_quat){0, 0, 0, FX_ONE})

ALWAYS_INLINE idem_vec3 vec3_from2(idem_vec2 a) {
    return (idem_vec3){a.x, a.y, 0};
}

ALWAYS_INLINE idem_vec2 vec3_xy(idem_vec3 a) {
    return (idem_vec2){a.x, a.y};
}

ALWAYS_INLINE idem_vec3 vec3_splat(idem_fx value) {
    return (idem_vec3){value, value, value};
}

ALWAYS_INLINE idem_vec3 vec3_on_axis(int axis, idem_fx length) {
    return (idem_vec3){axis == 0 ? length : 0, axis == 1 ? length : 0, axis == 2 ? length : 0};
}

ALWAYS_INLINE idem_fx vec3_at(idem_vec3 a, int axis) {
    return axis == 0 ? a.x : axis == 1 ? a.y : a.z;
}

ALWAYS_INLINE bool vec3_is_zero(idem_vec3 a) {
    return a.x == 0 && a.y == 0 && a.z == 0;
}

ALWAYS_INLINE bool vec3_equal(idem_vec3 a, idem_vec3 b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

ALWAYS_INLINE idem_vec3 vec3_add(idem_vec3 a, idem_vec3 b) {
    return (idem_vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

ALWAYS_INLINE idem_vec3 vec3_sub(idem_vec3 a, idem_vec3 b) {
    return (idem_vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

ALWAYS_INLINE idem_vec3 vec3_negate(idem_vec3 a) {
    return (idem_vec3){-a.x, -a.y, -a.z};
}

ALWAYS_INLINE idem_vec3 vec3_min(idem_vec3 a, idem_vec3 b) {
    return (idem_vec3){fx_min(a.x, b.x), fx_min(a.y, b.y), fx_min(a.z, b.z)};
}

ALWAYS_INLINE idem_vec3 vec3_max(idem_vec3 a, idem_vec3 b) {
    return (idem_vec3){fx_max(a.x, b.x), fx_max(a.y, b.y), fx_max(a.z, b.z)};
}

ALWAYS_INLINE idem_vec3 vec3_magnitudes(idem_vec3 v) {
    return (idem_vec3){fx_abs(v.x), fx_abs(v.y), fx_abs(v.z)};
}

// The first axis with the greatest component.
ALWAYS_INLINE int vec3_greatest_axis(idem_vec3 v) {
    if (v.x >= v.y && v.x >= v.z) {
        return 0;
    }
    return v.y >= v.z ? 1 : 2;
}

// The first axis along which it goes farthest, either way.
ALWAYS_INLINE int vec3_dominant_axis(idem_vec3 v) {
    return vec3_greatest_axis(vec3_magnitudes(v));
}

// The largest magnitude of a component.
ALWAYS_INLINE idem_fx vec3_largest(idem_vec3 a) {
    return fx_max(fx_max(fx_abs(a.x), fx_abs(a.y)), fx_abs(a.z));
}

ALWAYS_INLINE idem_vec3 vec3_scale(idem_vec3 a, idem_fx factor) {
    return (idem_vec3){fx_mul(a.x, factor), fx_mul(a.y, factor), fx_mul(a.z, factor)};
}

ALWAYS_INLINE idem_vec3 vec3_advance(idem_vec3 from, idem_vec3 direction, idem_fx distance) {
    return vec3_add(from, vec3_scale(direction, distance));
}

ALWAYS_INLINE wide vec3_dot_wide(idem_vec3 a, idem_vec3 b) {
    return wide_add(wide_add(wide_mul(a.x, b.x), wide_mul(a.y, b.y)), wide_mul(a.z, b.z));
}

ALWAYS_INLINE idem_fx vec3_dot(idem_vec3 a, idem_vec3 b) {
    return fx_from_wide(vec3_dot_wide(a, b));
}

ALWAYS_INLINE idem_vec3 vec3_cross(idem_vec3 a, idem_vec3 b) {
    return (idem_vec3){fx_from_wide(wide_sub(wide_mul(a.y, b.z), wide_mul(a.z, b.y))),
                       fx_from_wide(wide_sub(wide_mul(a.z, b.x), wide_mul(a.x, b.z))),
                       fx_from_wide(wide_sub(wide_mul(a.x, b.y), wide_mul(a.y, b.x)))};
}

static inline idem_fx vec3_length(idem_vec3 a) {
    return idm_wide_sqrt(vec3_dot_wide(a, a));
}

ALWAYS_INLINE idem_quat quat_inverse(idem_quat q) {
    return (idem_quat){-q.x, -q.y, -q.z, q.w};
}

ALWAYS_INLINE wide quat_dot_wide(idem_quat a, idem_quat b) {
    return wide_add(wide_add(wide_mul(a.x, b.x), wide_mul(a.y, b.y)),
                    wide_add(wide_mul(a.z, b.z), wide_mul(a.w, b.w)));
}

ALWAYS_INLINE idem_fx quat_dot(idem_quat a, idem_quat b) {
    return fx_from_wide(quat_dot_wide(a, b));
}

// First b, then a.
static inline idem_quat quat_mul(idem_quat a, idem_quat b) {
    return (idem_quat){
        quat_dot((idem_quat){a.w, -a.z, a.y, a.x}, b), quat_dot((idem_quat){a.z, a.w, -a.x, a.y}, b),
        quat_dot((idem_quat){-a.y, a.x, a.w, a.z}, b), quat_dot((idem_quat){-a.x, -a.y, -a.z, a.w}, b)};
}

// A rotation as the images of the three axes: quicker than a quaternion for more than one vector.
struct mat3 {
    idem_vec3 x, y, z;
};

ALWAYS_INLINE idem_fx twice_sum(idem_fx a, idem_fx b, idem_fx c, idem_fx d) {
    return wide_narrow(wide_add(wide_mul(a, b), wide_mul(c, d)), 31);
}

static inline struct mat3 mat3_from_quat(idem_quat q) {
    return (struct mat3){{FX_ONE - twice_sum(q.y, q.y, q.z, q.z), twice_sum(q.x, q.y, q.z, q.w),
                          twice_sum(q.x, q.z, -q.y, q.w)},
                         {twice_sum(q.x, q.y, -q.z, q.w), FX_ONE - twice_sum(q.x, q.x, q.z, q.z),
                          twice_sum(q.y, q.z, q.x, q.w)},
                         {twice_sum(q.x, q.z, q.y, q.w), twice_sum(q.y, q.z, -q.x, q.w),
                          FX_ONE - twice_sum(q.x, q.x, q.y, q.y)}};
}

ALWAYS_INLINE idem_vec3 mat3_apply(const struct mat3 *m, idem_vec3 v) {
    return (idem_vec3){vec3_dot((idem_vec3){m->x.x, m->y.x, m->z.x}, v),
                       vec3_dot((idem_vec3){m->x.y, m->y.y, m->z.y}, v),
                       vec3_dot((idem_vec3){m->x.z, m->y.z, m->z.z}, v)};
}

ALWAYS_INLINE idem_vec3 mat3_unapply(const struct mat3 *m, idem_vec3 v) {
    return (idem_vec3){vec3_dot(m->x, v), vec3_dot(m->y, v), vec3_dot(m->z, v)};
}

static inline idem_vec3 quat_apply(idem_quat q, idem_vec3 v) {
    struct mat3 m = mat3_from_quat(q);
    return mat3_apply(&m, v);
}

static inline idem_vec3 quat_unapply(idem_quat q, idem_vec3 v) {
    return quat_apply(quat_inverse(q), v);
}

#endif
