// Wide integers in the form that this build chose, and the bit operations under them.
#include "wide_cases.h"

Test(wide, primitives_are_exact) {
    check_primitives();
}

Test(wide, ratios_are_correctly_rounded) {
    check_ratios();
}

Test(wide, roots_are_correctly_rounded) {
    check_roots();
}

Test(wide, bit_operations_are_exact) {
    idem_random random = idem_random_seeded(4);
    for (int i = 0; i < 5000; i++) {
        int64_t x = sample(&random);
        ASSERT_SAME(i64_from_bits((uint64_t)x), x);
        ASSERT_SAME((uint32_t)i32_from_bits((uint32_t)x), (uint32_t)x);
        ASSERT_SAME(mpz_cmpabs(exact_from_words(0, i64_magnitude(x)), exact_of(x)), 0);
        ASSERT_WIDE(wide_from(i64_floor_shift(x, i % 64)),
                    exact_by(mpz_fdiv_q, exact_of(x), exact_power(i % 64)));
        if (x != 0) {
            ASSERT_SAME(bit_length(x), mpz_sizeinbase(exact_from_words(0, x), 2));
            ASSERT_SAME(lowest_bit(x), mpz_scan1(exact_of(x), 0));
        }
    }
}
