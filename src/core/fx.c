// The public arithmetic, which saturates and is defined for every argument.
#include "core/sum.h"

// INT64_MIN is the one argument that lies outside the range of results.
static idem_fx in_range(idem_fx x) {
    return fx_max(x, IDEM_FX_MIN);
}

idem_fx idem_fx_from_int(int64_t whole) {
    return wide_saturate(wide_mul(whole, FX_ONE));
}

int32_t idem_fx_to_int(idem_fx x) {
    return (int32_t)(x / FX_ONE);
}

idem_fx idem_fx_add(idem_fx a, idem_fx b) {
    return fx_add_sat(a, b);
}

idem_fx idem_fx_sub(idem_fx a, idem_fx b) {
    return wide_saturate(wide_sub(wide_from(a), wide_from(b)));
}

idem_fx idem_fx_mul(idem_fx a, idem_fx b) {
    return fx_mul_sat(a, b);
}

idem_fx idem_fx_div(idem_fx a, idem_fx b) {
    return fx_div_sat(a, b);
}

idem_fx idem_fx_mul_div(idem_fx a, idem_fx b, idem_fx c) {
    return fx_mul_div(a, b, c);
}

idem_fx idem_fx_remainder(idem_fx a, idem_fx b) {
    return b == 0 || b == -1 ? 0 : a % b; // INT64_MIN % -1 is undefined
}

idem_fx idem_fx_modulo(idem_fx a, idem_fx b) {
    idem_fx rest = idem_fx_remainder(a, b);
    if (rest >= 0) {
        return rest;
    }
    return b < 0 ? rest - b : rest + b;
}

idem_fx idem_fx_sqrt(idem_fx x) {
    return fx_sqrt(x);
}

idem_fx idem_fx_lerp(idem_fx a, idem_fx b, idem_fx t) {
    return sum_to_fx(sum_add(sum_product(a, FX_ONE), sum_sub(sum_product(b, t), sum_product(a, t))));
}

idem_fx idem_fx_negate(idem_fx x) {
    return -in_range(x);
}

idem_fx idem_fx_abs(idem_fx x) {
    return fx_abs(in_range(x));
}

idem_fx idem_fx_min(idem_fx a, idem_fx b) {
    return fx_min(a, b);
}

idem_fx idem_fx_max(idem_fx a, idem_fx b) {
    return fx_max(a, b);
}

idem_fx idem_fx_clamp(idem_fx x, idem_fx low, idem_fx high) {
    return fx_clamp(x, low, high);
}

idem_fx idem_fx_floor(idem_fx x) {
    return idem_fx_from_int(i64_floor_shift(x, 32));
}

idem_fx idem_fx_ceil(idem_fx x) {
    return idem_fx_from_int(i64_floor_shift(x, 32) + (x % FX_ONE != 0));
}

idem_fx idem_fx_round(idem_fx x) {
    return idem_fx_from_int(fx_from_wide(wide_from(x)));
}
