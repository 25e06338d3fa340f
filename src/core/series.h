// What the transcendental functions share: taking whole periods out of an argument, and power series.
#ifndef IDEM_CORE_SERIES_H
#define IDEM_CORE_SERIES_H

#include "core/fx.h"

struct period {
    uint64_t high, low; // its length, in Q126
    uint64_t inverse;   // in Q56
};

struct reduced {
    uint64_t periods;
    wide rest; // Q126, within about half a period of zero
};

// The rest is small, so the upper bits of the long products cancel and are never computed.
ALWAYS_INLINE struct reduced take_out_periods(uint64_t size, struct period period) {
    uint64_t periods = (high_product_unsigned(size, period.inverse) + (1U << 23)) >> 24;
    wide fine = wide_mul_unsigned(periods, period.low);
    uint64_t high = (size << 30) - periods * period.high - (uint64_t)wide_high(fine) - (wide_low(fine) != 0);
    return (struct reduced){periods, wide_from_words(high, 0 - wide_low(fine))};
}

// terms[0] + terms[1] z + terms[2] z² + ..., in the format of the terms, for z in Q64.
ALWAYS_INLINE int64_t power_series(const int64_t *terms, int count, int64_t z) {
    int64_t sum = terms[count - 1];
    for (int i = count - 2; i >= 0; i--) {
        sum = terms[i] + high_product(sum, z);
    }
    return sum;
}

// x cot x, for x within ±pi/4, or x coth x, for x within ±1/4. Both are in Q126.
wide idm_x_cot_x(wide x, bool hyperbolic);

// atan x or atanh x, for x within ±0.42. Both are in Q64.
int64_t idm_small_atan(int64_t x, bool hyperbolic);

// The angle of the vector (x, y) in Q61, good to 2^-43. 0 for (0, 0).
int64_t idm_first_quadrant_angle(uint64_t y, uint64_t x);

#endif
