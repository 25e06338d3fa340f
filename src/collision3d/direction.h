// Directions and shares that keep 60 bits, so that a search is as sure of a 1 cm shape as of a 20 km one.
//
// A direction is a vector scaled by a power of two until its largest component has 60 bits. Its length is
// then 1 to 3.5 times 2^59, which does for signs and tolerances, and costs no square root.
#ifndef IDEM_COLLISION3D_DIRECTION_H
#define IDEM_COLLISION3D_DIRECTION_H

#include "core/vec3.h"

#define DIRECTION_BITS 60
#define SHARE_BITS 62
#define WHOLE_SHARE (INT64_C(1) << SHARE_BITS)

// Zero stays zero.
ALWAYS_INLINE idem_vec3 direction_of(idem_vec3 v) {
    int spare = DIRECTION_BITS - bit_length(i64_magnitude(v.x) | i64_magnitude(v.y) | i64_magnitude(v.z));
    if (spare < 0) {
        return (idem_vec3){v.x / (1 << -spare), v.y / (1 << -spare), v.z / (1 << -spare)};
    }
    int64_t factor = INT64_C(1) << spare;
    return (idem_vec3){v.x * factor, v.y * factor, v.z * factor};
}

// Of a × b. It is zero only if they are exactly parallel.
static inline idem_vec3 direction_across(idem_vec3 a, idem_vec3 b) {
    wide x = wide_sub(wide_mul(a.y, b.z), wide_mul(a.z, b.y));
    wide y = wide_sub(wide_mul(a.z, b.x), wide_mul(a.x, b.z));
    wide z = wide_sub(wide_mul(a.x, b.y), wide_mul(a.y, b.x));
    wide size = wide_add(wide_add(wide_abs(x), wide_abs(y)), wide_abs(z));
    int excess = wide_bit_length(size) - DIRECTION_BITS;
    int shift = excess > 0 ? excess : 0;
    return direction_of((idem_vec3){i64_from_bits(wide_low(wide_floor_shift(x, shift))),
                                    i64_from_bits(wide_low(wide_floor_shift(y, shift))),
                                    i64_from_bits(wide_low(wide_floor_shift(z, shift)))});
}

// Some direction that is square to `v`, which is not zero.
static inline idem_vec3 direction_square_to(idem_vec3 v) {
    return direction_of(fx_abs(v.x) > fx_abs(v.z) ? (idem_vec3){-v.y, v.x, 0} : (idem_vec3){0, -v.z, v.y});
}

// How far `v` goes along a direction, overstated by 1 to 3.5 times.
ALWAYS_INLINE idem_fx rough_height(idem_vec3 direction, idem_vec3 v) {
    return wide_saturate(wide_floor_shift(vec3_dot_wide(direction, v), DIRECTION_BITS - 1));
}

static inline idem_fx true_height(idem_vec3 direction, idem_vec3 v) {
    return idm_wide_ratio(vec3_dot_wide(direction, v), wide_from(vec3_length(direction)), 0);
}

// part / whole, held between nothing and WHOLE_SHARE. The whole is not negative.
static inline int64_t share_of(wide part, wide whole) {
    if (wide_sign(part) <= 0) {
        return 0;
    }
    return wide_less(part, whole) ? idm_wide_ratio(part, whole, SHARE_BITS) : WHOLE_SHARE;
}

ALWAYS_INLINE idem_vec3 vec3_share(idem_vec3 v, int64_t share) {
    return (idem_vec3){wide_narrow(wide_mul(v.x, share), SHARE_BITS),
                       wide_narrow(wide_mul(v.y, share), SHARE_BITS),
                       wide_narrow(wide_mul(v.z, share), SHARE_BITS)};
}

ALWAYS_INLINE idem_vec3 vec3_between(idem_vec3 from, idem_vec3 to, int64_t share) {
    return vec3_add(from, vec3_share(vec3_sub(to, from), share));
}

ALWAYS_INLINE idem_vec3 vec3_advance(idem_vec3 from, idem_vec3 unit, idem_fx distance) {
    return vec3_add(from, vec3_scale(unit, distance));
}

ALWAYS_INLINE idem_vec3 vec3_on_axis(int axis, idem_fx length) {
    return (idem_vec3){axis == 0 ? length : 0, axis == 1 ? length : 0, axis == 2 ? length : 0};
}

// The first axis with the greatest component.
ALWAYS_INLINE int vec3_greatest_axis(idem_vec3 v) {
    if (v.x >= v.y && v.x >= v.z) {
        return 0;
    }
    return v.y >= v.z ? 1 : 2;
}

ALWAYS_INLINE idem_vec3 vec3_magnitudes(idem_vec3 v) {
    return (idem_vec3){fx_abs(v.x), fx_abs(v.y), fx_abs(v.z)};
}

#endif
