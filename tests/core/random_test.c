// The generator against its published values, the evenness of its draws, and the smoothness of noise.
#include "reference.h"

#include <math.h>

#define DRAWS 40000
#define BINS 10

Test(random, it_is_xoshiro256_star_star_seeded_by_splitmix64) {
    idem_random random = {{1, 2, 3, 4}};
    ASSERT_SAME(idem_random_next(&random), 11520);
    ASSERT_SAME(idem_random_next(&random), 0);
    ASSERT_SAME(idem_random_next(&random), 1509978240);
    ASSERT_SAME(idem_random_next(&random), 1215971899390074240);
    ASSERT_SAME(idem_random_next(&random), 1216172134540287360);
    cr_assert_eq(idem_random_seeded(0).state[0], 0xe220a8397b1dcdaf);
    cr_assert_eq(idem_random_seeded(0).state[1], 0x6e789e6aa1b965f4);
}

Test(random, zero_and_null_generators_work) {
    idem_random zero = {{0}};
    idem_random seeded = idem_random_seeded(0);
    for (int i = 0; i < 8; i++) {
        ASSERT_SAME(idem_random_below(&zero, 1000003), idem_random_below(&seeded, 1000003));
    }
    ASSERT_SAME(idem_random_int(NULL, 3, 9), 3);
    ASSERT_SAME(idem_random_below(&seeded, 0), 0);
    ASSERT_SAME(idem_random_int(&seeded, INT64_MIN, INT64_MIN), INT64_MIN);
}

// From 0 up to 1.
static double draw(idem_random *random, int kind) {
    const double turn = 2 * acos(-1);
    switch (kind) {
    case 0:
        return idem_fx_to_double(idem_random_fraction(random));
    case 1:
        return ((double)idem_random_int(random, 6, -3) + 3.5) / 10;
    case 2:
        return ldexp((double)idem_random_int(random, INT64_MIN, INT64_MAX), -64) + 0.5;
    case 3:
        return idem_fx_to_double(idem_random_fx(random, IDEM_FX(-0.25), IDEM_FX(0.75))) + 0.25;
    case 4: // without refusing any draws, multiples of 5 would come a third more often than the rest
        return ((double)(idem_random_below(random, UINT64_C(5) << 60) % 10) + 0.5) / 10;
    case 5: {
        idem_vec2 v = idem_random_direction2(random);
        ASSERT_SAME(llabs(idem_vec2_length(v) - IDEM_FX_ONE) <= 1, true);
        return atan2((double)v.y, (double)v.x) / turn + 0.5;
    }
    default: {
        idem_vec3 v = idem_random_direction3(random);
        ASSERT_SAME(llabs(idem_vec3_length(v) - IDEM_FX_ONE) <= 2, true);
        return (idem_fx_to_double(idem_vec3_dot(v, IDEM_VEC3(0.48, 0.6, 0.64))) + 1) / 2;
    }
    }
}

Test(random, draws_are_even) {
    idem_random random = idem_random_seeded(1);
    for (int kind = 0; kind < 7; kind++) {
        int counts[BINS] = {0};
        for (int i = 0; i < DRAWS; i++) {
            double value = draw(&random, kind);
            ASSERT_SAME(value >= 0 && value < 1, true);
            counts[(int)(value * BINS)]++;
        }
        double expected = (double)DRAWS / BINS;
        double chi_squared = 0;
        for (int bin = 0; bin < BINS; bin++) {
            chi_squared += pow(counts[bin] - expected, 2) / expected;
        }
        cr_assert_lt(chi_squared, 33.7, "kind %d", kind); // passed by all but 1 in 10,000 even samples
    }
}

static double noise_at(int dimensions, uint64_t seed, idem_vec3 p) {
    return idem_fx_to_double(dimensions == 1   ? idem_noise1(seed, p.x)
                             : dimensions == 2 ? idem_noise2(seed, idem_vec3_xy(p))
                                               : idem_noise3(seed, p));
}

Test(random, noise_is_bounded_centred_and_depends_on_its_seed) {
    idem_random random = idem_random_seeded(2);
    for (int dimensions = 1; dimensions <= 3; dimensions++) {
        double sum = 0;
        double squares = 0;
        double products = 0;
        for (int i = 0; i < 10000; i++) {
            idem_vec3 p = even_vec3(&random, 63);
            double value = noise_at(dimensions, 7, p);
            ASSERT_SAME(fabs(value) < 1, true);
            sum += value;
            squares += value * value;
            products += value * noise_at(dimensions, 8, p);
        }
        cr_assert_lt(fabs(sum / 10000), 0.015);
        cr_assert_gt(sqrt(squares / 10000), 0.2);
        cr_assert_lt(fabs(products / squares), 0.05);
        cr_assert_eq(noise_at(dimensions, 7, (idem_vec3){INT64_MIN, IDEM_FX(-3), IDEM_FX(5)}), 0);
        cr_assert_lt(fabs(noise_at(dimensions, 7, (idem_vec3){INT64_MAX, INT64_MAX, INT64_MAX})), 1e-8);
    }
}

// A jump or a kink at a cell's wall would show as a second difference far above step² × curvature.
Test(random, noise_is_smooth_across_cells) {
    const double step = 1.0 / 1024;
    for (int dimensions = 1; dimensions <= 3; dimensions++) {
        double recent[3] = {0};
        for (int i = 0; i < 8192; i++) {
            double t = i * step - 4;
            recent[0] = recent[1];
            recent[1] = recent[2];
            recent[2] = noise_at(dimensions, 3, IDEM_VEC3(0.6 * t, 0.3 - 0.64 * t, 0.48 * t + 0.7));
            ASSERT_SAME(i < 2 || fabs(recent[0] - 2 * recent[1] + recent[2]) < 30 * step * step, true);
        }
    }
}
