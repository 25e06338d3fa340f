// Trigonometry, exp and log against MPFR, over the whole range.
#include "reference.h"

#include <math.h>
#include <mpfr.h>

#define PRECISION 128

typedef int real_function(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);

static void set_fx(mpfr_ptr real, idem_fx x) {
    mpfr_set_z_2exp(real, exact_of(x), -32, MPFR_RNDN);
}

// In raw units, from the truth or from the end of the range that the truth lies beyond.
static double error_of(idem_fx actual, mpfr_ptr truth) {
    MPFR_DECL_INIT(other, PRECISION);
    set_fx(other, IDEM_FX_MAX);
    mpfr_min(truth, truth, other, MPFR_RNDN);
    set_fx(other, IDEM_FX_MIN);
    mpfr_max(truth, truth, other, MPFR_RNDN);
    set_fx(other, actual);
    mpfr_sub(other, other, truth, MPFR_RNDN);
    return fabs(ldexp(mpfr_get_d(other, MPFR_RNDN), 32));
}

#define CHECK_AT(function, reference, x) check_at(function, reference, x, #function)

static void check_at(idem_fx (*function)(idem_fx), real_function *reference, idem_fx x, const char *name) {
    MPFR_DECL_INIT(truth, PRECISION);
    set_fx(truth, x);
    reference(truth, truth, MPFR_RNDN);
    double error = error_of(function(x), truth);
    if (!(error < 1)) {
        cr_assert_fail("%s of %" PRId64 " raw units is out by %g", name, x, error);
    }
}

static int wrapped(mpfr_ptr result, mpfr_srcptr angle, mpfr_rnd_t rounding) {
    MPFR_DECL_INIT(turn, PRECISION);
    mpfr_const_pi(turn, rounding);
    mpfr_mul_ui(turn, turn, 2, rounding);
    return mpfr_remainder(result, angle, turn, rounding);
}

// The number nearest to steps × pi / 256.
static idem_fx angle_of(int64_t steps) {
    MPFR_DECL_INIT(angle, PRECISION);
    mpz_ptr raw = fresh_exact();
    mpfr_const_pi(angle, MPFR_RNDN);
    mpfr_mul_z(angle, angle, exact_product(steps, 1 << 24), MPFR_RNDN);
    mpfr_get_z(raw, angle, MPFR_RNDN);
    return saturated(raw);
}

static void check_angle(idem_fx angle) {
    CHECK_AT(idem_fx_sin, mpfr_sin, angle);
    CHECK_AT(idem_fx_cos, mpfr_cos, angle);
    CHECK_AT(idem_fx_tan, mpfr_tan, angle);
    if (idem_fx_abs(angle) > IDEM_FX_PI) {
        CHECK_AT(idem_fx_wrap_angle, wrapped, angle);
    } else {
        ASSERT_SAME(idem_fx_wrap_angle(angle), angle);
    }
    ASSERT_SAME(idem_fx_abs(idem_fx_wrap_angle(angle)) <= IDEM_FX_PI, true);
    idem_rot2 turn = idem_rot2_from_angle(angle);
    ASSERT_SAME(idem_fx_max(idem_fx_abs(turn.sin), idem_fx_abs(turn.cos)) <= IDEM_FX_ONE, true);
    if (angle != INT64_MIN) {
        ASSERT_SAME(idem_fx_sin(-angle), -turn.sin);
        ASSERT_SAME(idem_fx_cos(-angle), turn.cos);
        ASSERT_SAME(idem_fx_tan(-angle), -idem_fx_tan(angle));
        ASSERT_SAME(idem_fx_wrap_angle(-angle), -idem_fx_wrap_angle(angle));
    }
}

Test(transcendental, circular_functions_hold_for_any_angle) {
    idem_random random = idem_random_seeded(1);
    for (int i = 0; i < 3000; i++) {
        check_angle(sample(&random));
        check_angle(idem_random_int(&random, INT64_MIN, INT64_MAX));
        check_angle(angle_of(i / 3) + i % 3 - 1); // the table's entries, and the seams between them
        check_angle(angle_of(128 * idem_random_int(&random, 0, 1367130550)) + i % 5 - 2); // zeros and poles
    }
    ASSERT_SAME(idem_fx_sin(0), 0);
    ASSERT_SAME(idem_fx_cos(0), IDEM_FX_ONE);
}

static void check_atan2(idem_fx y, idem_fx x) {
    MPFR_DECL_INIT(truth, PRECISION);
    MPFR_DECL_INIT(run, PRECISION);
    set_fx(truth, y);
    set_fx(run, x);
    mpfr_atan2(truth, truth, run, MPFR_RNDN);
    ASSERT_SAME(error_of(idem_fx_atan2(y, x), truth) < 1, true);
}

Test(transcendental, inverse_functions_hold_for_any_argument) {
    idem_random random = idem_random_seeded(2);
    for (int i = 0; i < 3000; i++) {
        idem_vec3 uneven = sample_vec3(&random);
        idem_vec3 even = even_vec3(&random, 1 + i % 63);
        check_atan2(uneven.y, uneven.x);
        check_atan2(even.y, even.x);
        idem_fx x =
            i % 2 ? sample_of(&random, 31) : (i % 4 - 1) * (IDEM_FX_ONE - llabs(sample_of(&random, 31)));
        CHECK_AT(idem_fx_asin, mpfr_asin, x);
        CHECK_AT(idem_fx_acos, mpfr_acos, x);
    }
    ASSERT_SAME(idem_fx_atan2(0, 0), 0);
    ASSERT_SAME(idem_fx_atan2(0, -1), IDEM_FX_PI);
    ASSERT_SAME(idem_fx_acos(INT64_MIN), IDEM_FX_PI);
    ASSERT_SAME(idem_fx_asin(INT64_MAX), idem_fx_asin(IDEM_FX_ONE));
}

Test(transcendental, exp_and_log_hold_for_any_argument) {
    idem_random random = idem_random_seeded(3);
    for (int i = 0; i < 5000; i++) {
        idem_fx x = sample(&random);
        CHECK_AT(idem_fx_exp, mpfr_exp, x);
        CHECK_AT(idem_fx_exp, mpfr_exp, idem_random_fx(&random, IDEM_FX(-25), IDEM_FX(23)));
        CHECK_AT(idem_fx_exp, mpfr_exp, idem_random_fx(&random, IDEM_FX(21), IDEM_FX(21.5)));
        CHECK_AT(idem_fx_log, mpfr_log, idem_fx_abs(x));
    }
    ASSERT_SAME(idem_fx_exp(0), IDEM_FX_ONE);
    ASSERT_SAME(idem_fx_log(IDEM_FX_ONE), 0);
    ASSERT_SAME(idem_fx_log(-1), IDEM_FX_MIN);
}
