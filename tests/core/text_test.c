// Decimal text against exact arithmetic.
#include "reference.h"

#include <stdio.h>
#include <string.h>

static idem_fx read_text(const char *text) {
    idem_fx value = 0;
    idem_error error;
    if (idem_fx_from_text(text, strlen(text), &value, &error) != IDEM_OK) {
        cr_assert_fail("%s", error.message);
    }
    return value;
}

static exact power_of_ten(int exponent) {
    mpz_ptr power = fresh_exact();
    mpz_ui_pow_ui(power, 10, exponent);
    return power;
}

// digits / 10^places, in raw units.
static exact raw_of(exact digits, int places) {
    return exact_ratio(exact_mul(digits, exact_power(32)), power_of_ten(places));
}

// The digits of a text without its point, and how many followed that.
static exact digits_of(const char *text, int *places) {
    char joined[IDEM_FX_TEXT_SIZE];
    int point = (int)strcspn(text, ".");
    const char *fraction = text + point + (text[point] == '.');
    snprintf(joined, sizeof joined, "%.*s%s", point, text, fraction);
    *places = (int)strlen(fraction);
    mpz_ptr digits = fresh_exact();
    ASSERT_SAME(mpz_set_str(digits, joined, 10), 0);
    return digits;
}

Test(fx_text, written_text_is_exact_or_the_shortest_that_reads_back) {
    idem_random random = idem_random_seeded(1);
    for (int i = 0; i < 10000; i++) {
        idem_fx value = i % 2 ? sample(&random) : saturated(raw_of(exact_of(sample_of(&random, 30)), i % 11));
        char text[IDEM_FX_TEXT_SIZE];
        int places = 0;
        size_t length = idem_fx_to_exact_text(value, text);
        ASSERT_SAME(length, strlen(text));
        ASSERT_SAME(read_text(text), value);
        exact digits = digits_of(text, &places);
        ASSERT_SAME(
            mpz_cmp(exact_mul(digits, exact_power(32)), exact_mul(exact_of(value), power_of_ten(places))), 0);

        length = idem_fx_to_text(value, text);
        ASSERT_SAME(length, strlen(text));
        ASSERT_SAME(idem_fx_to_text(value, NULL), length);
        ASSERT_SAME(read_text(text), value);
        exact shorter = exact_by(mpz_fdiv_q, digits_of(text, &places), exact_of(10));
        for (int up = 0; up < 2 && places > 0; up++) {
            ASSERT_SAME(mpz_cmp(raw_of(exact_add(shorter, exact_of(up)), places - 1), exact_of(value)) != 0,
                        true);
        }
    }
}

Test(fx_text, reading_is_correctly_rounded_beside_ties) {
    idem_random random = idem_random_seeded(2);
    for (int i = 0; i < 10000; i++) {
        int places = i % 97;
        exact halves = exact_add(exact_product(sample_of(&random, 62), 2), exact_of(1));
        exact tie = exact_ratio(exact_mul(halves, power_of_ten(places)), exact_power(33));
        exact digits = exact_add(tie, exact_of(i % 3 - 1));
        char text[160];
        gmp_snprintf(text, sizeof text, i % 2 ? "%Zde-%d" : "%+Zd.0E-0%d", digits, places);
        ASSERT_SAME(read_text(text), saturated(raw_of(digits, places)));
    }
}

Test(fx_text, every_form_is_read) {
    ASSERT_SAME(read_text("-.5"), -IDEM_FX_HALF);
    ASSERT_SAME(read_text("5."), IDEM_FX(5));
    ASSERT_SAME(read_text("-0"), 0);
    ASSERT_SAME(read_text("00000000000000000000012"), IDEM_FX(12));
    ASSERT_SAME(read_text("0.00000000000000000000000000000000000000125e+41"), IDEM_FX(125));
    ASSERT_SAME(read_text("0e99999999999999999999999999"), 0);
    ASSERT_SAME(read_text("9e-99999999999999999999999999"), 0);
    ASSERT_SAME(read_text("2147483647.9999999998"), INT64_MAX);
    idem_fx value = 0;
    cr_assert_eq(idem_fx_from_text("1.25", 3, &value, NULL), IDEM_OK);
    char text[IDEM_FX_TEXT_SIZE];
    idem_fx_to_text(-value, text);
    cr_assert_str_eq(text, "-1.2");
}

static void check_refused(const char *text, const char *message) {
    idem_fx value = 7;
    idem_error error;
    cr_assert_eq(idem_fx_from_text(text, text ? strlen(text) : 0, &value, &error), IDEM_INVALID, "%s", text);
    cr_assert_not_null(strstr(error.message, message), "%s", error.message);
    cr_assert_eq(value, 7);
}

Test(fx_text, bad_text_is_refused_with_its_cause) {
    const char *malformed[] = {"",   "-",  ".",   "e5",   "1e",  "1e+",  "1.2.3",
                               " 1", "1 ", "+-1", "0x10", "nan", "1e1.5"};
    for (size_t i = 0; i < sizeof malformed / sizeof *malformed; i++) {
        check_refused(malformed[i], "is not a decimal number");
    }
    const char *large[] = {"2147483648", "2147483647.9999999999",    "-2147483648.0000000002", "4294967296",
                           "1e10",       "1e99999999999999999999999"};
    for (size_t i = 0; i < sizeof large / sizeof *large; i++) {
        check_refused(large[i], "is outside -2147483648 to");
    }
    check_refused("1,5\n\xff", "text \"1,5??\" is");
    check_refused("12345678901234567890123456789012345678901234567890", "7890...\" is outside");
    check_refused(NULL, "text is null");
    cr_assert_eq(idem_fx_from_text("1", 1, NULL, NULL), IDEM_INVALID);
}
