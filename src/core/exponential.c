// The exponential and the natural logarithm.
#include "core/series.h"

static const struct period log_of_two = {UINT64_C(0x2c5c85fdf473de6a), UINT64_C(0xf278ece600fcbdac),
                                         UINT64_C(0x171547652b82fe1)};

// e^x = 2^n e^2u for a small u, and e^2u = (u coth u + u) / (u coth u - u).
idem_fx idem_fx_exp(idem_fx x) {
    struct reduced reduced = take_out_periods(i64_magnitude(x), log_of_two);
    int64_t doublings = x < 0 ? -(int64_t)reduced.periods : (int64_t)reduced.periods;
    if (doublings > 31) {
        return IDEM_FX_MAX;
    }
    if (doublings < -33) {
        return 0;
    }
    wide u = wide_floor_shift(x < 0 ? wide_negate(reduced.rest) : reduced.rest, 1);
    wide u_coth_u = idm_x_cot_x(u, true);
    return idm_wide_ratio(wide_floor_shift(wide_add(u_coth_u, u), 1), wide_sub(u_coth_u, u),
                          (int)doublings + 33);
}

// log x = n log 2 + 2 atanh((x - 2^n) / (x + 2^n)), for the nearest power of two.
idem_fx idem_fx_log(idem_fx x) {
    if (x <= 0) {
        return IDEM_FX_MIN;
    }
    int power = bit_length(((uint64_t)x + (uint64_t)x / 3) / 2);
    wide nearest = wide_shift_left(wide_from(1), power);
    int64_t ratio = idm_wide_ratio(wide_sub(wide_from(x), nearest), wide_add(wide_from(x), nearest), 64);
    int64_t whole = (power - 32) * (int64_t)(log_of_two.high >> 6); // Q56
    return fx_round_shift(whole + idm_small_atan(ratio, true) / 128, 24);
}
