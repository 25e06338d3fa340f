// Signed 128-bit integers, in which products are summed before their one rounding.
//
// They are `__int128` where there is one, unless IDEM_NO_INT128 is defined, and two words elsewhere, with the
// same bits. Use them only through these functions.
#ifndef IDEM_CORE_WIDE_H
#define IDEM_CORE_WIDE_H

#include "core/bits.h"
#include "core/check.h"

#include <stdbool.h>

#if defined(__SIZEOF_INT128__) && !defined(IDEM_NO_INT128)
#include "core/wide_native.h"
#else
#include "core/wide_portable.h"
#endif

ALWAYS_INLINE wide wide_negate(wide a) {
    return wide_sub(wide_from(0), a);
}

// a × b / 2^64, rounded down.
ALWAYS_INLINE int64_t high_product(int64_t a, int64_t b) {
    return wide_high(wide_mul(a, b));
}

ALWAYS_INLINE uint64_t high_product_unsigned(uint64_t a, uint64_t b) {
    return (uint64_t)wide_high(wide_mul_unsigned(a, b));
}

// -1, 0 or 1.
ALWAYS_INLINE int wide_sign(wide a) {
    return wide_high(a) < 0 ? -1 : (wide_high(a) != 0 || wide_low(a) != 0);
}

ALWAYS_INLINE wide wide_abs(wide a) {
    return wide_high(a) < 0 ? wide_negate(a) : a;
}

// Of the magnitude.
static inline int wide_bit_length(wide a) {
    wide size = wide_abs(a);
    return wide_high(size) != 0 ? 64 + bit_length((uint64_t)wide_high(size)) : bit_length(wide_low(size));
}

ALWAYS_INLINE bool wide_fits(wide a) {
    return wide_high(a) == i64_floor_shift(i64_from_bits(wide_low(a)), 63);
}

// a / 2^shift, to nearest with ties away from zero; `shift` is 1 to 126.
ALWAYS_INLINE wide wide_round_shift(wide a, int shift) {
    uint64_t negative = (uint64_t)wide_high(a) >> 63;
    wide half = shift <= 64 ? wide_from_words(0, (UINT64_C(1) << (shift - 1)) - negative)
                            : wide_from_words((UINT64_C(1) << (shift - 65)) - negative, 0 - negative);
    return wide_floor_shift(wide_add(a, half), shift);
}

// To ±INT64_MAX.
ALWAYS_INLINE int64_t wide_saturate(wide a) {
    if (wide_fits(a) && wide_low(a) != UINT64_C(1) << 63) {
        return i64_from_bits(wide_low(a));
    }
    return wide_high(a) < 0 ? -INT64_MAX : INT64_MAX;
}

// Rounds as wide_round_shift, where the result is known to fit.
ALWAYS_INLINE int64_t wide_narrow(wide a, int shift) {
    wide rounded = wide_round_shift(a, shift);
    CHECK(wide_fits(rounded));
    return i64_from_bits(wide_low(rounded));
}

// numerator × 2^shift / denominator, to nearest with ties away from zero, saturating; `shift` is 0 to 64.
// Dividing by zero saturates with the numerator's sign, and 0 / 0 is 0.
int64_t idm_wide_ratio(wide numerator, wide denominator, int shift);

// To nearest, saturating; 0 for a negative value.
int64_t idm_wide_sqrt(wide a);

#endif
