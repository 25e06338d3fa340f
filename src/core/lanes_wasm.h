// The lanes of lanes_scalar.h, 4 wide, for WebAssembly's SIMD.
#ifndef IDEM_CORE_LANES_WASM_H
#define IDEM_CORE_LANES_WASM_H

#include "core/check.h"

#include <stdbool.h>
#include <stdint.h>

#include <wasm_simd128.h>

#define LANE_COUNT 4

typedef v128_t lane;

typedef struct lane_sum {
    v128_t low, high;
} lane_sum;

#define lane_of wasm_i32x4_splat
#define lane_load wasm_v128_load
#define lane_store wasm_v128_store
#define lane_add wasm_i32x4_add
#define lane_sub wasm_i32x4_sub
#define lane_min wasm_i32x4_min
#define lane_max wasm_i32x4_max
#define lane_and wasm_v128_and
#define lane_or wasm_v128_or
#define lane_greater wasm_i32x4_gt
#define lane_bits (uint32_t) wasm_i32x4_bitmask

ALWAYS_INLINE lane lane_select(lane mask, lane yes, lane no) {
    return wasm_v128_bitselect(yes, no, mask);
}

// No instruction shifts each lane by its own count. Clang's operators use one where the counts are known to
// be the same, and otherwise go lane by lane.
typedef uint32_t unsigned_lane __attribute__((vector_size(16)));

ALWAYS_INLINE lane lane_shift_left(lane a, lane shift) {
    return (lane)((unsigned_lane)a << (unsigned_lane)shift);
}

ALWAYS_INLINE lane lane_shift_right(lane a, lane shift) {
    return a >> shift;
}

ALWAYS_INLINE lane_sum lane_product(lane a, lane b) {
    return (lane_sum){wasm_i64x2_extmul_low_i32x4(a, b), wasm_i64x2_extmul_high_i32x4(a, b)};
}

ALWAYS_INLINE lane_sum sum_add(lane_sum a, lane_sum b) {
    return (lane_sum){wasm_i64x2_add(a.low, b.low), wasm_i64x2_add(a.high, b.high)};
}

ALWAYS_INLINE lane_sum sum_sub(lane_sum a, lane_sum b) {
    return (lane_sum){wasm_i64x2_sub(a.low, b.low), wasm_i64x2_sub(a.high, b.high)};
}

ALWAYS_INLINE lane sum_is_negative(lane_sum a) {
    return lane_greater(lane_of(0), wasm_i32x4_shuffle(a.low, a.high, 1, 3, 5, 7));
}

ALWAYS_INLINE lane sum_narrow(lane_sum a, int shift) {
    v128_t half = wasm_i64x2_splat(INT64_C(1) << (shift - 1));
    v128_t low = wasm_u64x2_shr(wasm_i64x2_add(a.low, half), (uint32_t)shift);
    v128_t high = wasm_u64x2_shr(wasm_i64x2_add(a.high, half), (uint32_t)shift);
    return wasm_i32x4_shuffle(low, high, 0, 2, 4, 6);
}

#define sum_narrow_wrapping sum_narrow

ALWAYS_INLINE void transpose(const lane in[4], lane out[4]) {
    lane low01 = wasm_i32x4_shuffle(in[0], in[1], 0, 4, 1, 5);
    lane high01 = wasm_i32x4_shuffle(in[0], in[1], 2, 6, 3, 7);
    lane low23 = wasm_i32x4_shuffle(in[2], in[3], 0, 4, 1, 5);
    lane high23 = wasm_i32x4_shuffle(in[2], in[3], 2, 6, 3, 7);
    out[0] = wasm_i64x2_shuffle(low01, low23, 0, 2);
    out[1] = wasm_i64x2_shuffle(low01, low23, 1, 3);
    out[2] = wasm_i64x2_shuffle(high01, high23, 0, 2);
    out[3] = wasm_i64x2_shuffle(high01, high23, 1, 3);
}

#include "core/lanes_four.h"

#endif
