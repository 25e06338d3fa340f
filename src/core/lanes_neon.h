// The lanes of lanes_scalar.h, 4 wide, for 64-bit ARM's NEON.
#ifndef IDEM_CORE_LANES_NEON_H
#define IDEM_CORE_LANES_NEON_H

#include "core/check.h"

#include <stdbool.h>
#include <stdint.h>

#include <arm_neon.h>

#define LANE_COUNT 4

typedef int32x4_t lane;

typedef struct lane_sum {
    uint64x2_t low, high;
} lane_sum;

ALWAYS_INLINE lane lane_of(int32_t value) {
    return vdupq_n_s32(value);
}

ALWAYS_INLINE lane lane_load(const int32_t *words) {
    return vld1q_s32(words);
}

ALWAYS_INLINE void lane_store(int32_t *words, lane a) {
    vst1q_s32(words, a);
}

// Compilers take signed vectors, like signed integers, not to overflow.
ALWAYS_INLINE lane lane_add(lane a, lane b) {
    return vreinterpretq_s32_u32(vaddq_u32(vreinterpretq_u32_s32(a), vreinterpretq_u32_s32(b)));
}

ALWAYS_INLINE lane lane_sub(lane a, lane b) {
    return vreinterpretq_s32_u32(vsubq_u32(vreinterpretq_u32_s32(a), vreinterpretq_u32_s32(b)));
}

#define lane_min vminq_s32
#define lane_max vmaxq_s32
#define lane_and vandq_s32
#define lane_or vorrq_s32
#define lane_shift_left vshlq_s32

ALWAYS_INLINE lane lane_greater(lane a, lane b) {
    return vreinterpretq_s32_u32(vcgtq_s32(a, b));
}

ALWAYS_INLINE lane lane_select(lane mask, lane yes, lane no) {
    return vbslq_s32(vreinterpretq_u32_s32(mask), yes, no);
}

ALWAYS_INLINE uint32_t lane_bits(lane mask) {
    static const int32_t bits[4] = {1, 2, 4, 8};
    return (uint32_t)vaddvq_s32(vandq_s32(mask, vld1q_s32(bits)));
}

ALWAYS_INLINE lane lane_shift_right(lane a, lane shift) {
    return vshlq_s32(a, vnegq_s32(shift));
}

ALWAYS_INLINE lane_sum lane_product(lane a, lane b) {
    return (lane_sum){vreinterpretq_u64_s64(vmull_s32(vget_low_s32(a), vget_low_s32(b))),
                      vreinterpretq_u64_s64(vmull_high_s32(a, b))};
}

ALWAYS_INLINE lane_sum sum_add(lane_sum a, lane_sum b) {
    return (lane_sum){vaddq_u64(a.low, b.low), vaddq_u64(a.high, b.high)};
}

ALWAYS_INLINE lane_sum sum_sub(lane_sum a, lane_sum b) {
    return (lane_sum){vsubq_u64(a.low, b.low), vsubq_u64(a.high, b.high)};
}

ALWAYS_INLINE lane sum_is_negative(lane_sum a) {
    return lane_greater(lane_of(0), vuzp2q_s32(vreinterpretq_s32_u64(a.low), vreinterpretq_s32_u64(a.high)));
}

ALWAYS_INLINE lane sum_narrow(lane_sum a, int shift) {
    int64x2_t down = vdupq_n_s64(-shift);
    return vuzp1q_s32(vreinterpretq_s32_u64(vrshlq_u64(a.low, down)),
                      vreinterpretq_s32_u64(vrshlq_u64(a.high, down)));
}

#define sum_narrow_wrapping sum_narrow

ALWAYS_INLINE void transpose(const lane in[4], lane out[4]) {
    int32x4x2_t even = vzipq_s32(in[0], in[2]);
    int32x4x2_t odd = vzipq_s32(in[1], in[3]);
    for (int half = 0; half < 2; half++) {
        int32x4x2_t both = vzipq_s32(even.val[half], odd.val[half]);
        out[2 * half] = both.val[0];
        out[2 * half + 1] = both.val[1];
    }
}

#include "core/lanes_four.h"

#endif
