// Q32.32 arithmetic for the engine's own use.
//
// Unlike the public functions, these expect a result that fits, and the checked build stops where one does
// not. Those named _sat saturate on purpose. Sums and differences are written with + and -.
#ifndef IDEM_CORE_FX_H
#define IDEM_CORE_FX_H

#include "core/wide.h"
#include "idem/fx.h"

#define FX_ONE IDEM_FX_ONE
#define FX_INT(whole) ((idem_fx)(whole)*FX_ONE)
#define FX_RATIO(over, under) ((FX_INT(over) + (under) / 2) / (under)) // for positive constants

ALWAYS_INLINE idem_fx fx_abs(idem_fx a) {
    return a < 0 ? -a : a;
}

ALWAYS_INLINE idem_fx fx_min(idem_fx a, idem_fx b) {
    return a < b ? a : b;
}

ALWAYS_INLINE idem_fx fx_max(idem_fx a, idem_fx b) {
    return a > b ? a : b;
}

ALWAYS_INLINE idem_fx fx_clamp(idem_fx a, idem_fx low, idem_fx high) {
    return fx_min(fx_max(a, low), high);
}

// a / 2^shift, to nearest with ties away from zero; `shift` is 1 to 62.
ALWAYS_INLINE int64_t fx_round_shift(int64_t a, int shift) {
    return i64_floor_shift(a + (INT64_C(1) << (shift - 1)) - (a < 0), shift);
}

// From a sum of products, which is Q64.64.
ALWAYS_INLINE idem_fx fx_from_wide(wide products) {
    return wide_narrow(products, 32);
}

ALWAYS_INLINE idem_fx fx_mul(idem_fx a, idem_fx b) {
    return fx_from_wide(wide_mul(a, b));
}

ALWAYS_INLINE idem_fx fx_mul_sat(idem_fx a, idem_fx b) {
    return wide_saturate(wide_round_shift(wide_mul(a, b), 32));
}

ALWAYS_INLINE idem_fx fx_add_sat(idem_fx a, idem_fx b) {
    return wide_saturate(wide_add(wide_from(a), wide_from(b)));
}

static inline idem_fx fx_div_sat(idem_fx a, idem_fx b) {
    return idm_wide_ratio(wide_from(a), wide_from(b), 32);
}

static inline idem_fx fx_div(idem_fx a, idem_fx b) {
    idem_fx quotient = fx_div_sat(a, b);
    CHECK(b != 0 && fx_abs(quotient) != IDEM_FX_MAX);
    return quotient;
}

// a × b / c with one rounding, saturating.
static inline idem_fx fx_mul_div(idem_fx a, idem_fx b, idem_fx c) {
    return idm_wide_ratio(wide_mul(a, b), wide_from(c), 0);
}

static inline idem_fx fx_sqrt(idem_fx a) {
    return idm_wide_sqrt(wide_mul(a, FX_ONE));
}

#endif
