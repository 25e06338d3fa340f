// Lanes' arithmetic for values whose size is not known beforehand: it saturates, and divides to full
// precision.
#ifndef IDEM_CORE_LANES_WIDE_RANGE_H
#define IDEM_CORE_LANES_WIDE_RANGE_H

#include "core/lanes_maths.h"

// As sum_narrow, to within ±cap, which is at most 2^30. `shift` is 2 to 31.
ALWAYS_INLINE lane sum_narrow_limited(lane_sum sum, int shift, int32_t cap) {
    lane high = sum_narrow_wrapping(sum, 32);
    lane value = sum_narrow_wrapping(sum, shift);
    value = lane_select(lane_greater(high, lane_of(1 << (shift - 2))), lane_of(cap), value);
    value = lane_select(lane_greater(lane_of(-(1 << (shift - 2))), high), lane_of(-cap), value);
    return lane_limit(value, lane_of(cap));
}

// a × 2^shift, for either sign of the shift, rounded alike for both signs. Both `a` and the cap are at most
// 2^30, and a result that would pass the cap stops just short of it.
ALWAYS_INLINE lane lane_scale(lane a, lane shift, int32_t cap) {
    lane up = lane_min(lane_max(shift, lane_of(0)), lane_of(24));
    lane down = lane_min(lane_max(lane_negate(shift), lane_of(0)), lane_of(31));
    lane half = lane_shift_right(lane_of(1 << 30), lane_sub(lane_of(31), down));
    lane size = lane_shift_right(lane_add(lane_min(lane_abs(a), lane_of((1 << 30) - 1)), half), down);
    size = lane_shift_left(lane_min(size, lane_shift_right(lane_of(cap), up)), up);
    return lane_select(lane_greater(lane_of(0), a), lane_negate(size), size);
}

// mantissa / 2^31 × 2^shift, for a mantissa of at most 2^30.
struct lane_factor {
    lane mantissa, shift;
};

ALWAYS_INLINE lane lane_times(lane a, const struct lane_factor *factor, int32_t cap) {
    return lane_scale(lane_mul(a, factor->mantissa, 31), factor->shift, cap);
}

// 2^bits / a, for `a` from 1 to 2^30 - 1, to a part in 10^8.
ALWAYS_INLINE struct lane_factor lane_inverse(lane a, int bits) {
    lane shift;
    lane m = lane_normalize(a, &shift);
    lane x = lane_first_reciprocal(m);
    x = lane_mul(x, lane_sub(lane_of(1 << 30), lane_mul(m, x, 30)), 29);
    return (struct lane_factor){x, lane_add(shift, lane_of(bits - 28))};
}

// Makes a vector of up to three parts, each below 2^29, of unit length (Q1.30) and returns its length. Zero
// becomes the first axis.
static inline lane lane_make_unit(lane *v, int count) {
    lane largest = lane_of(0);
    for (int i = 0; i < count; i++) {
        largest = lane_max(largest, lane_abs(v[i]));
    }
    lane is_there = lane_is_positive(largest);
    v[0] = lane_select(is_there, v[0], lane_of(1));
    lane shift;
    lane_normalize(lane_max(largest, lane_of(1)), &shift);
    lane_sum sum = lane_product(lane_of(0), lane_of(0));
    for (int i = 0; i < count; i++) {
        v[i] = lane_shift_left(v[i], shift);
        sum = sum_add(sum, lane_product(v[i], v[i]));
    }
    // In Q2.29 the square is from 1/4 to 3: a line under 1/√ of it, then Newton's steps.
    lane square = sum_narrow(sum, 31);
    lane x = lane_sub(lane_of(800000000), lane_mul(square, lane_of(185000000), 29));
    for (int step = 0; step < 5; step++) {
        x = lane_mul(x, lane_sub(lane_of(3 << 29), lane_mul(lane_mul(square, x, 29), x, 29)), 30);
    }
    for (int i = 0; i < count; i++) {
        v[i] = lane_mul(v[i], x, 29);
    }
    lane length = lane_scale(lane_mul(square, x, 29), lane_sub(lane_of(1), shift), 1 << 30);
    return lane_and(is_there, length);
}

#endif
