// The lanes of lanes_scalar.h, 8 wide, for AVX2. It opens a target that END_LANES closes.
#ifndef IDEM_CORE_LANES_AVX2_H
#define IDEM_CORE_LANES_AVX2_H

#include "core/check.h"
#include "core/lanes_x86.h"

#include <stdbool.h>
#include <stdint.h>

#include <immintrin.h>

BEGIN_TARGET("avx2")
#define END_LANES END_TARGET

#define LANE_COUNT 8

typedef __m256i lane;

// The multiplier takes every second lane.
typedef struct lane_sum {
    __m256i even, odd;
} lane_sum;

ALWAYS_INLINE lane lane_of(int32_t value) {
    return _mm256_set1_epi32(value);
}

ALWAYS_INLINE lane lane_load(const int32_t *words) {
    return _mm256_loadu_si256((const void *)words);
}

ALWAYS_INLINE void lane_store(int32_t *words, lane a) {
    _mm256_storeu_si256((void *)words, a);
}

ALWAYS_INLINE lane lane_add(lane a, lane b) {
    return _mm256_add_epi32(a, b);
}

ALWAYS_INLINE lane lane_sub(lane a, lane b) {
    return _mm256_sub_epi32(a, b);
}

ALWAYS_INLINE lane lane_min(lane a, lane b) {
    return _mm256_min_epi32(a, b);
}

ALWAYS_INLINE lane lane_max(lane a, lane b) {
    return _mm256_max_epi32(a, b);
}

ALWAYS_INLINE lane lane_and(lane a, lane b) {
    return _mm256_and_si256(a, b);
}

ALWAYS_INLINE lane lane_or(lane a, lane b) {
    return _mm256_or_si256(a, b);
}

ALWAYS_INLINE lane lane_greater(lane a, lane b) {
    return _mm256_cmpgt_epi32(a, b);
}

ALWAYS_INLINE lane lane_select(lane mask, lane yes, lane no) {
#ifdef __CHAR_UNSIGNED__ // GCC 12 then finds no byte of a mask negative, so its blend always gives `no`
    return _mm256_or_si256(_mm256_and_si256(mask, yes), _mm256_andnot_si256(mask, no));
#else
    return _mm256_blendv_epi8(no, yes, mask);
#endif
}

ALWAYS_INLINE uint32_t lane_bits(lane mask) {
    lane bytes = _mm256_packs_epi16(_mm256_packs_epi32(mask, mask), mask);
    uint32_t bits = (uint32_t)_mm256_movemask_epi8(bytes);
    return (bits & 0xFU) | (bits >> 12 & 0xF0U);
}

ALWAYS_INLINE lane lane_shift_left(lane a, lane shift) {
    return _mm256_sllv_epi32(a, shift);
}

ALWAYS_INLINE lane lane_shift_right(lane a, lane shift) {
    return _mm256_srav_epi32(a, shift);
}

ALWAYS_INLINE lane odd_lanes(lane a) {
    return _mm256_shuffle_epi32(a, 0xF5);
}

ALWAYS_INLINE lane interleave(lane even, lane odd) {
    return _mm256_blend_epi32(even, odd, 0xAA);
}

ALWAYS_INLINE lane_sum lane_product(lane a, lane b) {
    return (lane_sum){_mm256_mul_epi32(a, b), _mm256_mul_epi32(odd_lanes(a), odd_lanes(b))};
}

ALWAYS_INLINE lane_sum sum_add(lane_sum a, lane_sum b) {
    return (lane_sum){_mm256_add_epi64(a.even, b.even), _mm256_add_epi64(a.odd, b.odd)};
}

ALWAYS_INLINE lane_sum sum_sub(lane_sum a, lane_sum b) {
    return (lane_sum){_mm256_sub_epi64(a.even, b.even), _mm256_sub_epi64(a.odd, b.odd)};
}

ALWAYS_INLINE lane sum_is_negative(lane_sum a) {
    return lane_greater(lane_of(0), interleave(odd_lanes(a.even), a.odd));
}

ALWAYS_INLINE lane sum_narrow(lane_sum a, int shift) {
    lane half = _mm256_set1_epi64x(1LL << (shift - 1));
    return interleave(_mm256_srli_epi64(_mm256_add_epi64(a.even, half), shift),
                      _mm256_slli_epi64(_mm256_add_epi64(a.odd, half), (32 - shift)));
}

ALWAYS_INLINE lane sum_narrow_wrapping(lane_sum a, int shift) {
    return sum_narrow(a, shift);
}

// Within each 128 bits.
ALWAYS_INLINE void transpose(const lane in[4], lane out[4]) {
    lane low01 = _mm256_unpacklo_epi32(in[0], in[1]);
    lane high01 = _mm256_unpackhi_epi32(in[0], in[1]);
    lane low23 = _mm256_unpacklo_epi32(in[2], in[3]);
    lane high23 = _mm256_unpackhi_epi32(in[2], in[3]);
    out[0] = _mm256_unpacklo_epi64(low01, low23);
    out[1] = _mm256_unpackhi_epi64(low01, low23);
    out[2] = _mm256_unpacklo_epi64(high01, high23);
    out[3] = _mm256_unpackhi_epi64(high01, high23);
}

ALWAYS_INLINE lane load_every_fourth(const int32_t *base, const uint32_t *offsets) {
    return _mm256_inserti128_si256(_mm256_castsi128_si256(_mm_loadu_si128((const void *)(base + offsets[0]))),
                                   _mm_loadu_si128((const void *)(base + offsets[4])), 1);
}

ALWAYS_INLINE void store_every_fourth(int32_t *base, const uint32_t *offsets, lane row) {
    _mm_storeu_si128((void *)(base + offsets[0]), _mm256_castsi256_si128(row));
    _mm_storeu_si128((void *)(base + offsets[4]), _mm256_extracti128_si256(row, 1));
}

ALWAYS_INLINE void lanes_gather(const int32_t *base, const uint32_t *offsets, lane words[4]) {
    lane rows[4] = {load_every_fourth(base, offsets), load_every_fourth(base, offsets + 1),
                    load_every_fourth(base, offsets + 2), load_every_fourth(base, offsets + 3)};
    transpose(rows, words);
}

ALWAYS_INLINE void lanes_scatter(int32_t *base, const uint32_t *offsets, const lane words[4]) {
    lane rows[4];
    transpose(words, rows);
    store_every_fourth(base, offsets, rows[0]);
    store_every_fourth(base, offsets + 1, rows[1]);
    store_every_fourth(base, offsets + 2, rows[2]);
    store_every_fourth(base, offsets + 3, rows[3]);
}

#endif
