// The primitives of wide.h on `__int128`, whose compilers all define shifts and conversions as two's
// complement.
#ifndef IDEM_CORE_WIDE_NATIVE_H
#define IDEM_CORE_WIDE_NATIVE_H

#include "core/check.h"

#include <stdbool.h>
#include <stdint.h>

#define WIDE_IS_NATIVE 1

__extension__ typedef __int128 wide;
__extension__ typedef unsigned __int128 wide_bits;

ALWAYS_INLINE wide wide_from(int64_t a) {
    return a;
}

ALWAYS_INLINE wide wide_from_words(uint64_t high, uint64_t low) {
    return (wide)((wide_bits)high << 32 << 32 | low);
}

ALWAYS_INLINE int64_t wide_high(wide a) {
    return (int64_t)(a >> 64);
}

ALWAYS_INLINE uint64_t wide_low(wide a) {
    return (uint64_t)a;
}

ALWAYS_INLINE wide wide_add(wide a, wide b) {
    return a + b;
}

ALWAYS_INLINE wide wide_sub(wide a, wide b) {
    return a - b;
}

ALWAYS_INLINE wide wide_mul(int64_t a, int64_t b) {
    return (wide)a * b;
}

// All 128 bits of the product, which from 2^127 up reads as negative.
ALWAYS_INLINE wide wide_mul_unsigned(uint64_t a, uint64_t b) {
    return (wide)((wide_bits)a * b);
}

// The product must fit.
ALWAYS_INLINE wide wide_scale(wide a, int64_t b) {
    return a * b;
}

ALWAYS_INLINE bool wide_less(wide a, wide b) {
    return a < b;
}

// Both shift by 0 to 127.
ALWAYS_INLINE wide wide_shift_left(wide a, int shift) {
    return (wide)((wide_bits)a << shift);
}

ALWAYS_INLINE wide wide_floor_shift(wide a, int shift) {
    return a >> shift;
}

#endif
