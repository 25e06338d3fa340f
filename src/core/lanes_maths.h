// Maths on whichever lanes were included before this file.
#ifndef IDEM_CORE_LANES_MATHS_H
#define IDEM_CORE_LANES_MATHS_H

#ifndef LANE_COUNT
#include "core/lanes_scalar.h"
#endif

#define LANE_UNIT_BITS 30 // directions and fractions are Q1.30
#define LANE_UNIT (1 << LANE_UNIT_BITS)

// Loops over axes must unroll, or their arrays stay in memory.
#if defined(__clang__) && defined(__OPTIMIZE__) && !defined(IDEM_CHECKED)
#define UNROLLED _Pragma("unroll")
#elif defined(__GNUC__) && defined(__OPTIMIZE__) && !defined(IDEM_CHECKED)
#define UNROLLED _Pragma("GCC unroll 16")
#else
#define UNROLLED
#endif
#define FOR_UP_TO(index, count) UNROLLED for (int index = 0; index < (count); index++)

ALWAYS_INLINE lane lane_negate(lane a) {
    return lane_sub(lane_of(0), a);
}

ALWAYS_INLINE lane lane_abs(lane a) {
    return lane_max(a, lane_negate(a));
}

// To within ±bound.
ALWAYS_INLINE lane lane_limit(lane a, lane bound) {
    return lane_max(lane_min(a, bound), lane_negate(bound));
}

ALWAYS_INLINE lane lane_is_positive(lane a) {
    return lane_greater(a, lane_of(0));
}

ALWAYS_INLINE lane lane_mul(lane a, lane b, int shift) {
    return sum_narrow(lane_product(a, b), shift);
}

// The same for factors that are not negative, up to a cap. The product must fit at a shift of 32.
ALWAYS_INLINE lane lane_mul_capped(lane a, lane b, int shift, lane cap) {
    lane_sum product = lane_product(a, b);
    lane is_large = lane_greater(sum_narrow(product, 32), lane_of(1 << (shift - 2)));
    return lane_select(is_large, cap, lane_min(sum_narrow_wrapping(product, shift), cap));
}

ALWAYS_INLINE lane_sum lane_dot(const lane *a, const lane *b, int count) {
    lane_sum sum = lane_product(a[0], b[0]);
    FOR_UP_TO (i, count - 1) {
        sum = sum_add(sum, lane_product(a[i + 1], b[i + 1]));
    }
    return sum;
}

ALWAYS_INLINE lane lane_perp_dot(lane ax, lane ay, lane bx, lane by) {
    return sum_narrow(sum_sub(lane_product(ax, by), lane_product(ay, bx)), LANE_UNIT_BITS);
}

// Shifts a value from 1 to 2^30 - 1 up into [2^29, 2^30), and tells how far.
ALWAYS_INLINE lane lane_normalize(lane a, lane *shift) {
    *shift = lane_of(0);
    FOR_UP_TO (i, 5) {
        int bits = 16 >> i;
        lane step = lane_and(lane_greater(lane_of(LANE_UNIT >> bits), a), lane_of(bits));
        a = lane_shift_left(a, step);
        *shift = lane_add(*shift, step);
    }
    return a;
}

// 1 / m in Q2.29, for m from 1/2 to 1 in Q1.30: the best line through it, 48/17 - 32/17 m, then two of
// Newton's steps. It is a little too small, by at most 2 parts in 10^5.
ALWAYS_INLINE lane lane_first_reciprocal(lane m) {
    lane x = lane_sub(lane_of(1515870810), lane_mul(m, lane_of(1010580540), 30));
    FOR_UP_TO (step, 2) {
        x = lane_mul(x, lane_sub(lane_of(1 << 30), lane_mul(m, x, 30)), 29);
    }
    return x;
}

// 2^bits / a, for `a` from 2^(bits - 30) to 2^30 - 1, to the same precision.
ALWAYS_INLINE lane lane_reciprocal(lane a, int bits) {
    lane shift;
    lane m = lane_normalize(a, &shift);
    return lane_shift_right(lane_first_reciprocal(m), lane_sub(lane_of(59 - bits), shift));
}

// Shortens the vectors (x, y) that are longer than `radius` to it. Components are below 2^30.
ALWAYS_INLINE void lane_limit_to_circle(lane v[2], lane radius) {
    lane has_room = lane_is_positive(radius);
    v[0] = lane_and(v[0], has_room);
    v[1] = lane_and(v[1], has_room);
    lane outside = sum_is_negative(sum_sub(lane_product(radius, radius), lane_dot(v, v, 2)));
    if (lane_bits(outside) == 0) {
        return;
    }
    lane inner[2] = {lane_select(outside, v[0], lane_of(1)), lane_and(outside, v[1])};
    lane shift;
    lane_normalize(lane_max(lane_abs(inner[0]), lane_abs(inner[1])), &shift);
    lane large[2] = {lane_shift_left(inner[0], shift), lane_shift_left(inner[1], shift)};
    // In Q2.29: the square is from 1/4 to 2, and a line through 1/√ of it is good enough for Newton's steps.
    lane square = sum_narrow(lane_dot(large, large, 2), 31);
    lane x = lane_sub(lane_of(961000000), lane_mul(square, lane_of(327500000), 29));
    FOR_UP_TO (step, 3) {
        x = lane_mul(x, lane_sub(lane_of(3 << 29), lane_mul(lane_mul(square, x, 29), x, 29)), 30);
    }
    FOR_UP_TO (i, 2) {
        v[i] = lane_select(outside, lane_mul(lane_mul(large[i], x, 29), radius, 30), v[i]);
    }
}

#endif
