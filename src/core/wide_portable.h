// The primitives of wide.h on two words, for compilers without `__int128`.
#ifndef IDEM_CORE_WIDE_PORTABLE_H
#define IDEM_CORE_WIDE_PORTABLE_H

#include "core/bits.h"
#include "core/check.h"

#include <stdbool.h>

#define WIDE_IS_NATIVE 0

// Two's complement.
typedef struct wide {
    uint64_t low, high;
} wide;

ALWAYS_INLINE wide wide_from(int64_t a) {
    return (wide){(uint64_t)a, a < 0 ? UINT64_MAX : 0};
}

ALWAYS_INLINE wide wide_from_words(uint64_t high, uint64_t low) {
    return (wide){low, high};
}

ALWAYS_INLINE int64_t wide_high(wide a) {
    return i64_from_bits(a.high);
}

ALWAYS_INLINE uint64_t wide_low(wide a) {
    return a.low;
}

ALWAYS_INLINE wide wide_add(wide a, wide b) {
    uint64_t low = a.low + b.low;
    uint64_t high = a.high + b.high + (low < a.low);
    CHECK(((a.high ^ high) & (b.high ^ high)) >> 63 == 0);
    return (wide){low, high};
}

ALWAYS_INLINE wide wide_sub(wide a, wide b) {
    uint64_t high = a.high - b.high - (a.low < b.low);
    CHECK(((a.high ^ b.high) & (a.high ^ high)) >> 63 == 0);
    return (wide){a.low - b.low, high};
}

// All 128 bits of the product, which from 2^127 up reads as negative.
static inline wide wide_mul_unsigned(uint64_t a, uint64_t b) {
    uint64_t lowest = (a & UINT32_MAX) * (b & UINT32_MAX);
    uint64_t first = (a >> 32) * (b & UINT32_MAX) + (lowest >> 32);
    uint64_t second = (a & UINT32_MAX) * (b >> 32) + (first & UINT32_MAX);
    return (wide){second << 32 | (lowest & UINT32_MAX),
                  (a >> 32) * (b >> 32) + (first >> 32) + (second >> 32)};
}

// The product must fit.
static inline wide wide_scale(wide a, int64_t b) {
    wide product = wide_mul_unsigned(a.low, (uint64_t)b);
    product.high += a.high * (uint64_t)b - (b < 0 ? a.low : 0);
    return product;
}

static inline wide wide_mul(int64_t a, int64_t b) {
    wide product = wide_mul_unsigned((uint64_t)a, (uint64_t)b);
    product.high -= (a < 0 ? (uint64_t)b : 0) + (b < 0 ? (uint64_t)a : 0);
    return product;
}

ALWAYS_INLINE bool wide_less(wide a, wide b) {
    return a.high != b.high ? wide_high(a) < wide_high(b) : a.low < b.low;
}

// Both shift by 0 to 127.
ALWAYS_INLINE wide wide_shift_left(wide a, int shift) {
    if (shift >= 64) {
        return (wide){0, a.low << (shift - 64)};
    }
    return (wide){a.low << shift, a.high << shift | a.low >> 1 >> (63 - shift)};
}

ALWAYS_INLINE wide wide_floor_shift(wide a, int shift) {
    if (shift >= 64) {
        return wide_from(i64_floor_shift(wide_high(a), shift - 64));
    }
    return (wide){a.low >> shift | a.high << 1 << (63 - shift),
                  (uint64_t)i64_floor_shift(wide_high(a), shift)};
}

#endif
