// One over the square root of a wide number, without a division: the heart of square roots and of
// normalising.
#ifndef IDEM_CORE_INVERSE_ROOT_H
#define IDEM_CORE_INVERSE_ROOT_H

#include "core/wide.h"

// 1 / sqrt(x) in Q15, at the middle of each 256th from x = 1/4 to 1.
extern const uint16_t idm_inverse_root_guesses[192];

// A number as fraction × 4^root_bits.
struct inverse_root {
    int root_bits;
    uint64_t fraction; // Q64, from 1/4 up to 1
    uint64_t inverse;  // 1 / sqrt(fraction) in Q61, below 2 and good to 43 bits
};

// Of a positive number.
ALWAYS_INLINE struct inverse_root inverse_root_of(wide a) {
    uint64_t high = (uint64_t)wide_high(a);
    int root_bits = ((high != 0 ? 64 + bit_length(high) : bit_length(wide_low(a))) + 1) / 2;
    uint64_t x = (uint64_t)wide_high(wide_shift_left(a, 128 - 2 * root_bits));

    // A Newton step takes 8 bits to 15, in Q31. Rounding x up keeps it short, so what follows is unsigned.
    // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): it cannot see that x is at least 1/4
    uint64_t guess = idm_inverse_root_guesses[(x >> 56) - 64];
    uint64_t y = guess * (((UINT64_C(3) << 62) - ((x >> 32) + 1) * (guess * guess)) >> 32) >> 15;

    // With e = 1 - x y², the answer is y (1 + e/2 + 3e²/8 + ...).
    uint64_t e = (UINT64_C(1) << 62) - high_product_unsigned(x, y * y);
    uint64_t gain = (e >> 17) + (3 * (e >> 20) * (e >> 20) >> 41); // Q46
    return (struct inverse_root){root_bits, x, (y << 30) + (y * gain >> 16)};
}

#endif
