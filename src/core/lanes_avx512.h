// The lanes of lanes_scalar.h, 16 wide, for AVX-512. It opens a target that END_LANES closes.
#ifndef IDEM_CORE_LANES_AVX512_H
#define IDEM_CORE_LANES_AVX512_H

#include "core/check.h"
#include "core/lanes_x86.h"

#include <stdbool.h>
#include <stdint.h>

// IDEM_EMULATE_AVX512 builds it over SIMDe, so that its bits can be tested on any processor.
#ifdef IDEM_EMULATE_AVX512
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>
#define END_LANES
#else
#include <immintrin.h>
BEGIN_TARGET("avx512f")
#define END_LANES END_TARGET
#endif

#define LANE_COUNT 16

typedef __m512i lane;

// The multiplier takes every second lane.
typedef struct lane_sum {
    __m512i even, odd;
} lane_sum;

ALWAYS_INLINE lane lane_of(int32_t value) {
    return _mm512_set1_epi32(value);
}

ALWAYS_INLINE lane lane_load(const int32_t *words) {
    return _mm512_loadu_si512((const void *)words);
}

ALWAYS_INLINE void lane_store(int32_t *words, lane a) {
    _mm512_storeu_si512((void *)words, a);
}

ALWAYS_INLINE lane lane_add(lane a, lane b) {
    return _mm512_add_epi32(a, b);
}

ALWAYS_INLINE lane lane_sub(lane a, lane b) {
    return _mm512_sub_epi32(a, b);
}

ALWAYS_INLINE lane lane_min(lane a, lane b) {
    return _mm512_min_epi32(a, b);
}

ALWAYS_INLINE lane lane_max(lane a, lane b) {
    return _mm512_max_epi32(a, b);
}

ALWAYS_INLINE lane lane_and(lane a, lane b) {
    return _mm512_and_si512(a, b);
}

ALWAYS_INLINE lane lane_or(lane a, lane b) {
    return _mm512_or_si512(a, b);
}

ALWAYS_INLINE lane lane_greater(lane a, lane b) {
    return _mm512_maskz_mov_epi32(_mm512_cmpgt_epi32_mask(a, b), lane_of(-1));
}

ALWAYS_INLINE lane lane_select(lane mask, lane yes, lane no) {
    return _mm512_ternarylogic_epi32(mask, yes, no, 0xCA);
}

ALWAYS_INLINE uint32_t lane_bits(lane mask) {
    return _mm512_test_epi32_mask(mask, mask);
}

ALWAYS_INLINE lane lane_shift_left(lane a, lane shift) {
    return _mm512_sllv_epi32(a, shift);
}

#ifdef IDEM_EMULATE_AVX512 // SIMDe 0.7 lacks the arithmetic shift
ALWAYS_INLINE lane lane_shift_right(lane a, lane shift) {
    lane sign = lane_greater(lane_of(0), a);
    return _mm512_xor_si512(_mm512_srlv_epi32(_mm512_xor_si512(a, sign), shift), sign);
}
#else
ALWAYS_INLINE lane lane_shift_right(lane a, lane shift) {
    return _mm512_srav_epi32(a, shift);
}
#endif

ALWAYS_INLINE lane odd_lanes(lane a) {
    return _mm512_srli_epi64(a, 32);
}

ALWAYS_INLINE lane interleave(lane even, lane odd) {
    return _mm512_mask_blend_epi32(0xAAAA, even, odd);
}

ALWAYS_INLINE lane_sum lane_product(lane a, lane b) {
    return (lane_sum){_mm512_mul_epi32(a, b), _mm512_mul_epi32(odd_lanes(a), odd_lanes(b))};
}

ALWAYS_INLINE lane_sum sum_add(lane_sum a, lane_sum b) {
    return (lane_sum){_mm512_add_epi64(a.even, b.even), _mm512_add_epi64(a.odd, b.odd)};
}

ALWAYS_INLINE lane_sum sum_sub(lane_sum a, lane_sum b) {
    return (lane_sum){_mm512_sub_epi64(a.even, b.even), _mm512_sub_epi64(a.odd, b.odd)};
}

ALWAYS_INLINE lane sum_is_negative(lane_sum a) {
    return lane_greater(lane_of(0), interleave(odd_lanes(a.even), a.odd));
}

ALWAYS_INLINE lane sum_narrow(lane_sum a, int shift) {
    lane half = _mm512_set1_epi64(1LL << (shift - 1));
    return interleave(_mm512_srli_epi64(_mm512_add_epi64(a.even, half), (unsigned char)shift),
                      _mm512_slli_epi64(_mm512_add_epi64(a.odd, half), (unsigned char)(32 - shift)));
}

ALWAYS_INLINE lane sum_narrow_wrapping(lane_sum a, int shift) {
    return sum_narrow(a, shift);
}

// Within each 128 bits.
ALWAYS_INLINE void transpose(const lane in[4], lane out[4]) {
    lane low01 = _mm512_unpacklo_epi32(in[0], in[1]);
    lane high01 = _mm512_unpackhi_epi32(in[0], in[1]);
    lane low23 = _mm512_unpacklo_epi32(in[2], in[3]);
    lane high23 = _mm512_unpackhi_epi32(in[2], in[3]);
    out[0] = _mm512_unpacklo_epi64(low01, low23);
    out[1] = _mm512_unpackhi_epi64(low01, low23);
    out[2] = _mm512_unpacklo_epi64(high01, high23);
    out[3] = _mm512_unpackhi_epi64(high01, high23);
}

ALWAYS_INLINE lane load_every_fourth(const int32_t *base, const uint32_t *offsets) {
    lane row = _mm512_castsi128_si512(_mm_loadu_si128((const void *)(base + offsets[0])));
    row = _mm512_inserti32x4(row, _mm_loadu_si128((const void *)(base + offsets[4])), 1);
    row = _mm512_inserti32x4(row, _mm_loadu_si128((const void *)(base + offsets[8])), 2);
    return _mm512_inserti32x4(row, _mm_loadu_si128((const void *)(base + offsets[12])), 3);
}

ALWAYS_INLINE void store_every_fourth(int32_t *base, const uint32_t *offsets, lane row) {
    _mm_storeu_si128((void *)(base + offsets[0]), _mm512_extracti32x4_epi32(row, 0));
    _mm_storeu_si128((void *)(base + offsets[4]), _mm512_extracti32x4_epi32(row, 1));
    _mm_storeu_si128((void *)(base + offsets[8]), _mm512_extracti32x4_epi32(row, 2));
    _mm_storeu_si128((void *)(base + offsets[12]), _mm512_extracti32x4_epi32(row, 3));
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
