// Exact sums of a few products of any size, for the public functions, whose arguments can overflow a wide.
#ifndef IDEM_CORE_SUM_H
#define IDEM_CORE_SUM_H

#include "core/fx.h"

// upper × 2^64 + lower.
struct sum {
    wide upper, lower;
};

ALWAYS_INLINE struct sum sum_product(int64_t a, int64_t b) {
    wide product = wide_mul(a, b);
    return (struct sum){wide_from(wide_high(product)), wide_from_words(0, wide_low(product))};
}

// (a - b)².
ALWAYS_INLINE struct sum sum_squared_gap(int64_t a, int64_t b) {
    uint64_t gap = a < b ? (uint64_t)b - (uint64_t)a : (uint64_t)a - (uint64_t)b;
    wide square = wide_mul_unsigned(gap, gap);
    return (struct sum){wide_from_words(0, (uint64_t)wide_high(square)),
                        wide_from_words(0, wide_low(square))};
}

ALWAYS_INLINE struct sum sum_add(struct sum a, struct sum b) {
    return (struct sum){wide_add(a.upper, b.upper), wide_add(a.lower, b.lower)};
}

ALWAYS_INLINE struct sum sum_sub(struct sum a, struct sum b) {
    return (struct sum){wide_sub(a.upper, b.upper), wide_sub(a.lower, b.lower)};
}

// Saturates near ±2^126, where even the square root is out of range.
ALWAYS_INLINE wide sum_total(struct sum sum) {
    int64_t upper = wide_saturate(wide_add(sum.upper, wide_floor_shift(sum.lower, 64)));
    int64_t limit = INT64_C(1) << 62;
    return wide_from_words((uint64_t)fx_clamp(upper, -limit, limit), wide_low(sum.lower));
}

ALWAYS_INLINE idem_fx sum_to_fx(struct sum sum) {
    return wide_saturate(wide_round_shift(sum_total(sum), 32));
}

// a × b + c × d, and a × b - c × d.
static inline idem_fx add_products(idem_fx a, idem_fx b, idem_fx c, idem_fx d) {
    return sum_to_fx(sum_add(sum_product(a, b), sum_product(c, d)));
}

static inline idem_fx sub_products(idem_fx a, idem_fx b, idem_fx c, idem_fx d) {
    return sum_to_fx(sum_sub(sum_product(a, b), sum_product(c, d)));
}

#endif
