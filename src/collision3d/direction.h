// Directions that keep 60 bits, so that a search is as sure of a 1 cm shape as of a 20 km one.
//
// A direction is a vector scaled by a power of two until its largest component has 60 bits. Its length is
// then 1 to 3.5 times 2^59, which does for signs and tolerances, and costs no square root.
#ifndef IDEM_COLLISION3D_DIRECTION_H
#define IDEM_COLLISION3D_DIRECTION_H

#include "core/share.h"

#define DIRECTION_BITS 60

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

#endif
