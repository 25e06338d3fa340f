// Arithmetic on integers with an exponent. A result's mantissa is 0, or has exactly MANTISSA_BITS bits.
#include "core/scaled.h"

#define MANTISSA_BITS 62

scaled idm_scaled_from_wide(wide value, int exponent) {
    if (wide_sign(value) == 0) {
        return (scaled){0, 0};
    }
    int excess = wide_bit_length(value) - MANTISSA_BITS;
    if (excess <= 0) {
        return (scaled){wide_saturate(wide_shift_left(value, -excess)), exponent + excess};
    }
    int64_t mantissa = idm_wide_ratio(value, wide_shift_left(wide_from(1), excess), 0);
    if (bit_length(i64_magnitude(mantissa)) > MANTISSA_BITS) { // it rounded up to a power of two
        return (scaled){mantissa / 2, exponent + excess + 1};
    }
    return (scaled){mantissa, exponent + excess};
}

scaled idm_scaled_from_fx(idem_fx value) {
    return idm_scaled_from_wide(wide_from(value), -32);
}

// Callers may write small constants by hand.
static scaled normalized(scaled a) {
    return idm_scaled_from_wide(wide_from(a.mantissa), a.exponent);
}

idem_fx idm_scaled_to_fx(scaled a) {
    int shift = (int)fx_clamp(a.exponent + INT64_C(32), -65, 63);
    wide mantissa = wide_from(a.mantissa);
    return wide_saturate(shift < 0 ? wide_round_shift(mantissa, -shift) : wide_shift_left(mantissa, shift));
}

scaled idm_scaled_add(scaled a, scaled b) {
    a = normalized(a);
    b = normalized(b);
    if (a.mantissa == 0 || b.mantissa == 0) {
        return a.mantissa == 0 ? b : a;
    }
    scaled large = a.exponent < b.exponent ? b : a;
    scaled small = a.exponent < b.exponent ? a : b;
    int gap = large.exponent - small.exponent;
    if (gap > MANTISSA_BITS + 2) {
        return large;
    }
    wide sum = wide_add(wide_shift_left(wide_from(large.mantissa), gap), wide_from(small.mantissa));
    return idm_scaled_from_wide(sum, small.exponent);
}

scaled idm_scaled_sub(scaled a, scaled b) {
    b = normalized(b);
    return idm_scaled_add(a, (scaled){-b.mantissa, b.exponent});
}

scaled idm_scaled_mul(scaled a, scaled b) {
    return idm_scaled_from_wide(wide_mul(a.mantissa, b.mantissa), a.exponent + b.exponent);
}

scaled idm_scaled_div(scaled a, scaled b) {
    if (b.mantissa == 0) {
        return (scaled){0, 0};
    }
    a = normalized(a);
    b = normalized(b);
    int shift = MANTISSA_BITS - (fx_abs(a.mantissa) >= fx_abs(b.mantissa));
    int64_t quotient = idm_wide_ratio(wide_from(a.mantissa), wide_from(b.mantissa), shift);
    return normalized((scaled){quotient, a.exponent - b.exponent - shift});
}

scaled idm_scaled_sqrt(scaled a) {
    a = normalized(a);
    int shift = MANTISSA_BITS - (a.exponent % 2 != 0);
    int64_t root = idm_wide_sqrt(wide_shift_left(wide_from(a.mantissa), shift));
    return normalized((scaled){root, (a.exponent - shift) / 2});
}

bool idm_scaled_less(scaled a, scaled b) {
    return idm_scaled_sub(a, b).mantissa < 0;
}
