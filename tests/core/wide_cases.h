// Wide integers against GMP. It is included once for each form that they take.
#ifndef IDEM_TESTS_CORE_WIDE_CASES_H
#define IDEM_TESTS_CORE_WIDE_CASES_H

#include "core/inverse_root.h"
#include "reference.h"

static inline exact exact_wide(wide a) {
    return exact_from_words(wide_high(a), wide_low(a));
}

#define ASSERT_WIDE(actual, expected) ASSERT_SAME(mpz_cmp(exact_wide(actual), expected), 0)

// Its high word has up to `bits` bits; often it is a single word.
static inline wide sample_wide(idem_random *random, int bits) {
    int64_t low = sample(random);
    return idem_random_below(random, 4) == 0 ? wide_from(low) : wide_from_words(sample_of(random, bits), low);
}

static inline void check_primitives(void) {
    idem_random random = idem_random_seeded(1);
    for (int i = 0; i < 20000; i++) {
        wide a = sample_wide(&random, 61);
        wide b = sample_wide(&random, 61);
        int64_t x = sample(&random);
        int64_t y = sample(&random);
        exact big = exact_wide(a);
        ASSERT_WIDE(wide_add(a, b), exact_add(big, exact_wide(b)));
        ASSERT_WIDE(wide_sub(a, b), exact_sub(big, exact_wide(b)));
        ASSERT_WIDE(wide_abs(a), exact_mul(big, exact_of(mpz_sgn(big))));
        ASSERT_WIDE(wide_mul(x, y), exact_product(x, y));
        exact unsigned_product = exact_mul(exact_from_words(0, x), exact_from_words(0, y));
        ASSERT_SAME(mpz_congruent_2exp_p(exact_wide(wide_mul_unsigned(x, y)), unsigned_product, 128) != 0,
                    true);
        if (mpz_sizeinbase(exact_mul(big, exact_of(x)), 2) < 128) {
            ASSERT_WIDE(wide_scale(a, x), exact_mul(big, exact_of(x)));
        }
        ASSERT_SAME(wide_less(a, b), mpz_cmp(big, exact_wide(b)) < 0);
        ASSERT_SAME(wide_less(a, a), false);
        ASSERT_SAME(wide_sign(a), mpz_sgn(big));
        ASSERT_SAME(wide_bit_length(a), mpz_sgn(big) == 0 ? 0 : mpz_sizeinbase(big, 2));
        ASSERT_SAME(wide_saturate(a), saturated(big));

        int shift = i % 128;
        ASSERT_WIDE(wide_floor_shift(a, shift), exact_by(mpz_fdiv_q, big, exact_power(shift)));
        if (wide_bit_length(a) + shift < 128) {
            ASSERT_WIDE(wide_shift_left(a, shift), exact_mul(big, exact_power(shift)));
        }
        shift = 1 + i % 126;
        ASSERT_WIDE(wide_round_shift(a, shift), exact_ratio(big, exact_power(shift)));
        ASSERT_WIDE(wide_round_shift(wide_shift_left(wide_from(-1), shift - 1), shift), exact_of(-1));
    }
}

static inline void check_ratio(wide over, wide under, int shift) {
    exact expected = exact_ratio(exact_mul(exact_wide(over), exact_power(shift)), exact_wide(under));
    ASSERT_SAME(idm_wide_ratio(over, under, shift), saturated(expected));
}

static inline void check_ratios(void) {
    idem_random random = idem_random_seeded(2);
    wide lowest = wide_from_words(UINT64_C(1) << 63, 0);
    for (int i = 0; i < 40000; i++) {
        wide over = sample_wide(&random, 63);
        wide under = sample_wide(&random, 63);
        check_ratio(over, under, i % 65);
        check_ratio(i % 2 ? lowest : over, i % 3 ? lowest : under, i % 65);

        // At and beside whole quotients and ties, where a first guess is most often wrong.
        wide half = sample_wide(&random, 40);
        int room = 125 - wide_bit_length(half);
        wide multiple = wide_scale(half, sample_of(&random, room < 63 ? room : 63));
        check_ratio(wide_add(multiple, wide_from(i % 3 - 1)), wide_add(half, half), 0);
    }
}

static inline void check_root(wide square) {
    ASSERT_SAME(idm_wide_sqrt(square), saturated(exact_root(exact_wide(square))));
}

static inline void check_roots(void) {
    idem_random random = idem_random_seeded(3);
    for (int i = 0; i < 30000; i++) {
        check_root(wide_from(i));
        check_root(sample_wide(&random, 63));
        int64_t root = sample(&random);
        wide below_tie = wide_add(wide_mul(root, root), wide_from(root));
        check_root(below_tie);
        check_root(wide_add(below_tie, wide_from(1)));
    }
    // The first guess is worst at the ends of its interval.
    for (int shift = 0; shift < 119; shift++) {
        for (int start = 64; start < 256; start++) {
            wide edge = wide_shift_left(wide_from(start), shift);
            check_root(edge);
            check_root(wide_sub(edge, wide_from(1)));
        }
    }
}

#endif
