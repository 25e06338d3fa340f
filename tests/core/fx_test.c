// Fixed-point arithmetic, public and inline, and scaled numbers, against GMP.
#include "core/scaled.h"
#include "reference.h"

#include <math.h>

Test(fx, arithmetic_is_correctly_rounded_and_saturates) {
    idem_random random = idem_random_seeded(1);
    for (int i = 0; i < 40000; i++) {
        idem_vec3 v = sample_vec3(&random);
        exact a = exact_of(v.x);
        exact b = exact_of(v.y);
        exact raised = exact_product(v.x, FX_ONE);
        ASSERT_SAME(idem_fx_add(v.x, v.y), saturated(exact_add(a, b)));
        ASSERT_SAME(idem_fx_sub(v.x, v.y), saturated(exact_sub(a, b)));
        ASSERT_SAME(idem_fx_mul(v.x, v.y), rounded(exact_mul(a, b)));
        ASSERT_SAME(idem_fx_div(v.x, v.y), saturated(exact_ratio(raised, b)));
        ASSERT_SAME(idem_fx_mul_div(v.x, v.y, v.z), saturated(exact_ratio(exact_mul(a, b), exact_of(v.z))));
        ASSERT_SAME(idem_fx_sqrt(v.x), saturated(exact_root(raised)));
        ASSERT_SAME(idem_fx_lerp(v.x, v.y, v.z),
                    rounded(exact_add(raised, exact_mul(exact_sub(b, a), exact_of(v.z)))));
        ASSERT_SAME(idem_fx_remainder(v.x, v.y), v.y == 0 ? 0 : saturated(exact_by(mpz_tdiv_r, a, b)));
        ASSERT_SAME(idem_fx_modulo(v.x, v.y), v.y == 0 ? 0 : saturated(exact_by(mpz_mod, a, b)));
    }
}

Test(fx, whole_numbers_and_signs) {
    idem_random random = idem_random_seeded(2);
    for (int i = 0; i < 10000; i++) {
        idem_fx x = sample(&random);
        exact a = exact_of(x);
        exact one = exact_of(FX_ONE);
        ASSERT_SAME(idem_fx_from_int(x), saturated(exact_mul(a, one)));
        ASSERT_SAME(idem_fx_to_int(x), saturated(exact_by(mpz_tdiv_q, a, one)));
        ASSERT_SAME(idem_fx_floor(x), saturated(exact_mul(exact_by(mpz_fdiv_q, a, one), one)));
        ASSERT_SAME(idem_fx_ceil(x), saturated(exact_mul(exact_by(mpz_cdiv_q, a, one), one)));
        ASSERT_SAME(idem_fx_round(x), saturated(exact_mul(exact_ratio(a, one), one)));
        ASSERT_SAME(idem_fx_negate(x), -saturated(a));
        ASSERT_SAME(idem_fx_abs(x), saturated(a) * mpz_sgn(a));
    }
    ASSERT_SAME(idem_fx_min(-3, 2), -3);
    ASSERT_SAME(idem_fx_max(-3, 2), 2);
    ASSERT_SAME(idem_fx_clamp(-5, -3, 2), -3);
    ASSERT_SAME(idem_fx_clamp(1, -3, 2), 1);
    ASSERT_SAME(idem_fx_clamp(5, -3, 2), 2);
    ASSERT_SAME(idem_fx_clamp(0, 2, -3), -3);
}

Test(fx, inline_forms_agree_where_results_fit) {
    idem_random random = idem_random_seeded(3);
    for (int i = 0; i < 10000; i++) {
        idem_fx a = sample_of(&random, 46);
        idem_fx b = sample_of(&random, 46);
        int shift = 1 + i % 62;
        ASSERT_SAME(fx_mul(a, b), idem_fx_mul(a, b));
        ASSERT_SAME(fx_round_shift(a, shift), saturated(exact_ratio(exact_of(a), exact_power(shift))));
        if (fx_abs(b) > 1 << 16) {
            ASSERT_SAME(fx_div(a, b), idem_fx_div(a, b));
        }
    }
    ASSERT_SAME(FX_RATIO(2, 3), idem_fx_div(FX_INT(2), FX_INT(3)));
}

Test(fx, doubles_convert_to_the_nearest) {
    static const idem_fx constant = IDEM_FX(-1.5);
    ASSERT_SAME(constant, -3 * IDEM_FX_HALF);
    ASSERT_SAME(IDEM_FX(3.14159265358979), IDEM_FX_PI);
    ASSERT_SAME(idem_fx_from_double(NAN), 0);
    ASSERT_SAME(idem_fx_from_double(INFINITY), IDEM_FX_MAX);
    ASSERT_SAME(idem_fx_from_double(2147483648.0), IDEM_FX_MAX);
    ASSERT_SAME(idem_fx_from_double(-2147483648.0), IDEM_FX_MIN);
    ASSERT_SAME(idem_fx_from_double(ldexp(nextafter(0.5, 0), -32)), 0);
    idem_random random = idem_random_seeded(4);
    for (int i = 0; i < 10000; i++) {
        int64_t digits = sample_of(&random, 52);
        double raw = ldexp((double)digits, i % 30 - 20);
        ASSERT_SAME(idem_fx_from_double(ldexp(raw, -32)), llround(raw));
        ASSERT_SAME(idem_fx_from_double(idem_fx_to_double(digits)), digits);
    }
}

#define SCALED_POINT 600

static exact exact_scaled(scaled a) {
    return exact_mul(exact_of(a.mantissa), exact_power(a.exponent + SCALED_POINT));
}

// It must have 62 bits, and be within half of the last.
static void check_scaled(scaled actual, exact expected) {
    if (mpz_sgn(expected) == 0) {
        ASSERT_SAME(actual.mantissa, 0);
        return;
    }
    ASSERT_SAME(bit_length(i64_magnitude(actual.mantissa)), 62);
    exact error = exact_sub(exact_scaled(actual), expected);
    ASSERT_SAME(mpz_cmpabs(error, exact_power(actual.exponent + SCALED_POINT - 1)) <= 0, true);
}

static scaled sample_scaled(idem_random *random) {
    idem_fx value = sample(random);
    scaled a = idm_scaled_from_wide(wide_from(value), (int)idem_random_int(random, -60, 30));
    check_scaled(idm_scaled_from_fx(value), exact_scaled((scaled){value, -32}));
    return a;
}

Test(fx, scaled_numbers_round_to_nearest) {
    idem_random random = idem_random_seeded(5);
    for (int i = 0; i < 10000; i++) {
        scaled a = sample_scaled(&random);
        scaled b = sample_scaled(&random);
        exact x = exact_scaled(a);
        exact y = exact_scaled(b);
        exact one = exact_power(SCALED_POINT);
        check_scaled(idm_scaled_add(a, b), exact_add(x, y));
        check_scaled(idm_scaled_sub(a, b), exact_sub(x, y));
        check_scaled(idm_scaled_mul(a, b), exact_ratio(exact_mul(x, y), one));
        check_scaled(idm_scaled_div(a, b), b.mantissa == 0 ? y : exact_ratio(exact_mul(x, one), y));
        check_scaled(idm_scaled_sqrt(a), exact_root(exact_mul(x, one)));
        ASSERT_SAME(idm_scaled_less(a, b), mpz_cmp(x, y) < 0);
        ASSERT_SAME(idm_scaled_to_fx(a), saturated(exact_ratio(x, exact_power(SCALED_POINT - 32))));
    }
}
