// The lanes' maths against the real thing. Other lane sets are held to these by whole worlds' hashes.
#include "core/lanes_angles.h"
#include "idem/random.h"

#include <criterion/criterion.h>
#include <math.h>

// Of any magnitude below 2^30.
static int32_t any_size(idem_random *random) {
    uint64_t bits = idem_random_next(random);
    return (int32_t)(bits >> 34 >> bits % 30);
}

Test(lanes, reciprocals_are_close_and_never_much_too_large) {
    idem_random random = idem_random_seeded(1);
    for (int i = 0; i < 100000; i++) {
        int32_t value = any_size(&random);
        value = value < 1 << 18 ? value + (1 << 18) : value;
        double wanted = ldexp(1, 48) / value;
        double found = lane_reciprocal(value, 48);
        cr_assert(found <= wanted + 4 && found >= wanted * (1 - 2e-5) - 4, "1 / %d", value);
    }
}

Test(lanes, a_vector_is_limited_to_its_circle_without_turning) {
    idem_random random = idem_random_seeded(2);
    for (int i = 0; i < 100000; i++) {
        int32_t x = any_size(&random) * (i % 2 ? 1 : -1);
        int32_t y = any_size(&random) * (i % 3 ? 1 : -1);
        int32_t radius = any_size(&random);
        lane v[2] = {x, y};
        lane_limit_to_circle(v, radius);
        double share = hypot(x, y) <= radius ? 1 : radius / hypot(x, y);
        cr_assert_leq(hypot(v[0] - x * share, v[1] - y * share), share == 1 ? 0 : 1 + 5e-5 * radius,
                      "(%d, %d) to %d", x, y, radius);
    }
}

Test(lanes, a_capped_product_is_exact_below_its_cap) {
    idem_random random = idem_random_seeded(3);
    for (int i = 0; i < 100000; i++) {
        int32_t a = 2 * any_size(&random);
        int32_t b = 2 * any_size(&random);
        int32_t cap = any_size(&random);
        int64_t product = ((int64_t)a * b + (1 << 23)) >> 24;
        cr_assert_eq(lane_mul_capped(a, b, 24, cap), product < cap ? product : cap);
    }
}

Test(lanes, angles_lengths_and_quotients_are_good_to_their_last_bits) {
    idem_random random = idem_random_seeded(4);
    double angle = 0, length = 0, direction = 0, quotient = 0, sine = 0;
    for (int i = 0; i < 100000; i++) {
        double turn = (i - 50000) * (3.14159 / 50000);
        lane v[3] = {any_size(&random) / 2, -any_size(&random) / 2, any_size(&random) / 2};
        double size = sqrt((double)v[0] * v[0] + (double)v[1] * v[1] + (double)v[2] * v[2]);
        double share = size == 0 ? 0 : v[1] / size;
        length = fmax(length, fabs(lane_make_unit(v, 3) - size) / (1 + size * 1e-8));
        direction = fmax(direction, fabs(ldexp(v[1], -30) - share));
        lane found = lane_atan2((lane)ldexp(sin(turn), 30), (lane)ldexp(cos(turn), 30));
        angle = fmax(angle, fabs(ldexp(found, -24) - turn));
        lane cosine, sinc;
        lane_cos_and_sinc((lane)ldexp(turn * turn / 3, 29), &cosine, &sinc);
        sine = fmax(sine, hypot(ldexp(cosine, -30) - cos(turn / sqrt(3)),
                                ldexp(sinc, -30) * turn / sqrt(3) - sin(turn / sqrt(3))));
        int32_t over = any_size(&random), under = any_size(&random) | 1 << 18;
        struct lane_factor inverse = lane_inverse(under, 18);
        double wanted = ldexp(over, 18) / under;
        quotient = fmax(quotient, fabs(lane_times(over, &inverse, 1 << 30) - wanted) / (2 + wanted * 1e-8));
    }
    cr_expect(angle < 1e-7 && sine < 1e-7 && direction < 1e-8, "%g %g %g", angle, sine, direction);
    cr_expect(length <= 1 && quotient <= 1, "%g %g", length, quotient);
}
