// Lanes of 32-bit integers, one wide: the reference for every other set, which must give the same bits.
//
// All arithmetic wraps, so that results are defined whatever the input. The kernels are scaled so that it
// does not have to, and the checked build stops where it does.
#ifndef IDEM_CORE_LANES_SCALAR_H
#define IDEM_CORE_LANES_SCALAR_H

#include "core/bits.h"
#include "core/check.h"

#include <stdbool.h>

#define LANE_COUNT 1

typedef int32_t lane;      // a mask is all ones or all zeros
typedef uint64_t lane_sum; // products, summed at full width until their one rounding

ALWAYS_INLINE lane lane_wrap(int64_t value) {
    CHECK(value >= INT32_MIN && value <= INT32_MAX);
    return i32_from_bits((uint32_t)value);
}

ALWAYS_INLINE lane lane_of(int32_t value) {
    return value;
}

ALWAYS_INLINE lane lane_load(const int32_t *words) {
    return *words;
}

ALWAYS_INLINE void lane_store(int32_t *words, lane a) {
    *words = a;
}

ALWAYS_INLINE lane lane_add(lane a, lane b) {
    return lane_wrap((int64_t)a + b);
}

ALWAYS_INLINE lane lane_sub(lane a, lane b) {
    return lane_wrap((int64_t)a - b);
}

ALWAYS_INLINE lane lane_min(lane a, lane b) {
    return a < b ? a : b;
}

ALWAYS_INLINE lane lane_max(lane a, lane b) {
    return a > b ? a : b;
}

ALWAYS_INLINE lane lane_and(lane a, lane b) {
    return a & b;
}

ALWAYS_INLINE lane lane_or(lane a, lane b) {
    return a | b;
}

ALWAYS_INLINE lane lane_greater(lane a, lane b) {
    return a > b ? -1 : 0;
}

ALWAYS_INLINE lane lane_select(lane mask, lane yes, lane no) {
    return mask ? yes : no;
}

// A bit for each lane of a mask.
ALWAYS_INLINE uint32_t lane_bits(lane mask) {
    return mask != 0;
}

// Both shift by 0 to 31; to the right, they round down.
ALWAYS_INLINE lane lane_shift_left(lane a, lane shift) {
    return lane_wrap(a * (INT64_C(1) << shift));
}

ALWAYS_INLINE lane lane_shift_right(lane a, lane shift) {
    return (lane)i64_floor_shift(a, shift);
}

ALWAYS_INLINE lane_sum lane_product(lane a, lane b) {
    return (uint64_t)((int64_t)a * b);
}

ALWAYS_INLINE lane_sum sum_add(lane_sum a, lane_sum b) {
    return a + b;
}

ALWAYS_INLINE lane_sum sum_sub(lane_sum a, lane_sum b) {
    return a - b;
}

ALWAYS_INLINE lane sum_is_negative(lane_sum a) {
    return a >> 63 ? -1 : 0;
}

// Divides by 2^shift, for 1 to 32, to nearest with ties up. The caller does not use it if it wraps.
ALWAYS_INLINE lane sum_narrow_wrapping(lane_sum a, int shift) {
    return i32_from_bits((uint32_t)((a + (UINT64_C(1) << (shift - 1))) >> shift));
}

ALWAYS_INLINE lane sum_narrow(lane_sum a, int shift) {
    return lane_wrap(i64_floor_shift(i64_from_bits(a + (UINT64_C(1) << (shift - 1))), shift));
}

// Four words from base + offsets[i] go to lane i of the four results, and back. Lanes that scatter to the
// same place hold the same values.
ALWAYS_INLINE void lanes_gather(const int32_t *base, const uint32_t *offsets, lane words[4]) {
    for (int i = 0; i < 4; i++) {
        words[i] = base[offsets[0] + (uint32_t)i];
    }
}

ALWAYS_INLINE void lanes_scatter(int32_t *base, const uint32_t *offsets, const lane words[4]) {
    for (int i = 0; i < 4; i++) {
        base[offsets[0] + (uint32_t)i] = words[i];
    }
}

#endif
