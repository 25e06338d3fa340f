// Exact arithmetic from GMP, and samples that favour the ends of the range, for the tests of numbers.
#ifndef IDEM_TESTS_CORE_REFERENCE_H
#define IDEM_TESTS_CORE_REFERENCE_H

#include "idem/random.h"
#include "idem/vec.h"

#include <criterion/criterion.h>
#include <gmp.h>
#include <inttypes.h>

// Of any length up to `bits`: random, or within a few units of a power of two.
static inline int64_t sample_of(idem_random *random, int bits) {
    int64_t top = INT64_MAX >> idem_random_int(random, 63 - bits, 63);
    int64_t size = idem_random_int(random, 0, top);
    switch (idem_random_below(random, 8)) {
    case 0:
        size = top - size % 3;
        break;
    case 1:
        size = top / 2 + (size % 3 < top ? size % 3 : top);
        break;
    default:
        break;
    }
    return idem_random_below(random, 2) ? size : -size;
}

static inline int64_t sample(idem_random *random) {
    static const int64_t ends[] = {INT64_MIN,    -INT64_MAX,   INT64_MAX, IDEM_FX_ONE,
                                   -IDEM_FX_ONE, IDEM_FX_HALF, 0,         -1};
    uint64_t pick = idem_random_below(random, 48);
    return pick < 8 ? ends[pick] : sample_of(random, 63);
}

static inline idem_vec3 sample_vec3(idem_random *random) {
    idem_vec3 v;
    v.x = sample(random);
    v.y = sample(random);
    v.z = sample(random);
    return v;
}

// Each component is within ±2^bits.
static inline idem_vec3 even_vec3(idem_random *random, int bits) {
    int64_t top = INT64_MAX >> (63 - bits);
    idem_vec3 v;
    v.x = idem_random_int(random, -top, top);
    v.y = idem_random_int(random, -top, top);
    v.z = idem_random_int(random, -top, top);
    return v;
}

// An exact integer that is valid until the next 255 have been made, so that they nest as expressions.
typedef mpz_srcptr exact;

static inline mpz_ptr fresh_exact(void) {
    static mpz_t ring[256];
    static size_t made;
    if (made < 256) {
        mpz_init(ring[made]);
    }
    return ring[made++ % 256];
}

static inline exact exact_from_words(int64_t high, uint64_t low) {
    mpz_ptr result = fresh_exact();
    uint64_t words[2] = {high < 0 ? ~(uint64_t)high : (uint64_t)high, high < 0 ? ~low : low};
    mpz_import(result, 2, 1, sizeof words[0], 0, 0, words);
    if (high < 0) {
        mpz_com(result, result);
    }
    return result;
}

static inline exact exact_of(int64_t value) {
    return exact_from_words(value < 0 ? -1 : 0, (uint64_t)value);
}

static inline exact exact_by(void (*operation)(mpz_ptr, mpz_srcptr, mpz_srcptr), exact a, exact b) {
    mpz_ptr result = fresh_exact();
    operation(result, a, b);
    return result;
}

static inline exact exact_add(exact a, exact b) {
    return exact_by(mpz_add, a, b);
}

static inline exact exact_sub(exact a, exact b) {
    return exact_by(mpz_sub, a, b);
}

static inline exact exact_mul(exact a, exact b) {
    return exact_by(mpz_mul, a, b);
}

static inline exact exact_product(int64_t a, int64_t b) {
    return exact_mul(exact_of(a), exact_of(b));
}

static inline exact exact_power(int bits) {
    mpz_ptr result = fresh_exact();
    mpz_ui_pow_ui(result, 2, bits);
    return result;
}

// To nearest, with ties away from zero. Dividing by zero gives a huge number of the numerator's sign.
static inline exact exact_ratio(exact over, exact under) {
    if (mpz_sgn(under) == 0) {
        return exact_mul(over, exact_power(200));
    }
    exact rest = exact_by(mpz_tdiv_r, over, under);
    return exact_by(mpz_tdiv_q, exact_add(over, rest), under);
}

// To nearest; 0 for a negative number.
static inline exact exact_root(exact square) {
    mpz_ptr doubled = fresh_exact();
    mpz_sqrt(doubled, exact_mul(square, exact_of(mpz_sgn(square) > 0 ? 4 : 0)));
    return exact_ratio(doubled, exact_of(2));
}

static inline int64_t saturated(exact value) {
    uint64_t size = INT64_MAX;
    if (mpz_sizeinbase(value, 2) <= 63) {
        mpz_export(&size, NULL, 1, sizeof size, 0, 0, value);
    }
    return mpz_sgn(value) * (int64_t)size;
}

// From a sum of products of fixed-point numbers.
static inline idem_fx rounded(exact products) {
    return saturated(exact_ratio(products, exact_power(32)));
}

#define ASSERT_SAME(actual, expected) assert_same(actual, expected, #actual, __LINE__)

static inline void assert_same(int64_t actual, int64_t expected, const char *what, int line) {
    if (actual != expected) {
        cr_assert_fail("line %d: %s is %" PRId64 ", not %" PRId64, line, what, actual, expected);
    }
}

#endif
