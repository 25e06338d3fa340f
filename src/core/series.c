// The series behind the tangent and the arctangent, which with one sign changed give exp and log.
#include "core/series.h"

// 1/3, 1/45, 2/945, ...: 2 zeta(2k) / pi^2k, in Q64.
static const int64_t cotangent_terms[] = {
    0x5555555555555555, 0x05b05b05b05b05b0, 0x008ab355e008ab35, 0x000ddebbc99a7785, 0x000166a8f2bf70ec,
    0x000024500bac884d, 0x000003adb6589c12, 0x0000005f69387de6, 0x00000009aac38eb3, 0x00000000fabecb46};

#define ONE_OVER(n) ((int64_t)(UINT64_MAX / (n))) // Q64

static const int64_t arctangent_terms[] = {
    ONE_OVER(3),  ONE_OVER(5),  ONE_OVER(7),  ONE_OVER(9),  ONE_OVER(11), ONE_OVER(13), ONE_OVER(15),
    ONE_OVER(17), ONE_OVER(19), ONE_OVER(21), ONE_OVER(23), ONE_OVER(25), ONE_OVER(27), ONE_OVER(29)};

// x cot x = 1 - x² (1/3 + x²/45 + ...). The last product stays wide, which keeps the tangent exact at its
// poles.
wide idm_x_cot_x(wide x, bool hyperbolic) {
    int64_t narrow = wide_narrow(x, 63);
    int64_t sign = hyperbolic ? -1 : 1;
    int64_t square = wide_narrow(wide_mul(narrow, narrow), 63) * sign; // Q63, as it may pass 1/2
    int64_t sum = 0;
    for (size_t i = COUNT_OF(cotangent_terms); i-- > 0;) {
        sum = cotangent_terms[i] + wide_narrow(wide_mul(sum, square), 63);
    }
    int64_t slope = wide_narrow(wide_mul(narrow, sum), 64) * sign;
    return wide_sub(wide_shift_left(wide_from(1), 126), wide_mul(narrow, slope));
}

int64_t idm_small_atan(int64_t x, bool hyperbolic) {
    int64_t z = hyperbolic ? high_product(x, x) : -high_product(x, x);
    int64_t sum = power_series(arctangent_terms, (int)COUNT_OF(arctangent_terms), z);
    return x + high_product(high_product(x, z), sum);
}
