// Sines, cosines, tangents and their inverses. Each works on magnitudes, which makes its symmetry exact.
#include "core/series.h"
#include "idem/vec.h"

#define PI_Q61 INT64_C(0x6487ed5110b4611a)
#define STEPS 64 // of the table, in a quarter turn

static const struct period quarter_turn = {UINT64_C(0x6487ed5110b4611a), UINT64_C(0x62633145c06e0e69),
                                           UINT64_C(0xa2f9836e4e4415)};
static const struct period table_step = {UINT64_C(0x01921fb54442d184), UINT64_C(0x69898cc51701b83a),
                                         UINT64_C(0x28be60db9391054a)};

// In Q62.
static const int64_t sines[STEPS + 1] = {
    0x0000000000000000, 0x0192155f7a3667e0, 0x0323ecbe21bb027d, 0x04b54824b3867d73, 0x0645e9af0a6d0af8,
    0x07d59395aa5cc38d, 0x0964083747309d11, 0x0af10a22459fe32a, 0x0c7c5c1e34d3055b, 0x0e05c1353f27b17e,
    0x0f8cfcbd90af8d58, 0x1111d262b1f67761, 0x1294062ed59f05a9, 0x14135c9417660143, 0x158f9a75ab1fdcfe,
    0x17088530fa459eaf, 0x187de2a6aea962d2, 0x19ef7943a8ed8a2e, 0x1b5d1009e15cc02b, 0x1cc66e9931c45e17,
    0x1e2b5d3806f63b1e, 0x1f8ba4dbf89ab9fb, 0x20e70f3245ffdb2d, 0x223d66a836964508, 0x238e76735cd190d9,
    0x24da0a99ba25bd51, 0x261feff9c2e069c2, 0x275ff45240a17279, 0x2899e64a123bac30, 0x29cd9577c7cbd228,
    0x2afad26919d93f45, 0x2c216eaa3a59bdb7, 0x2d413cccfe779921, 0x2e5a106fdfff2c87, 0x2f6bbe44d55f5dbc,
    0x30761c17ff2edba4, 0x317900d62a2e816a, 0x3274449324c7f69f, 0x3367c08fe70e8168, 0x34534f408c4f03bb,
    0x3536cc521d434606, 0x361214b02a03ff37, 0x36e5068a32dc7b22, 0x37af8158df2a533f, 0x387165e3017b61a4,
    0x392a96426823e9ed, 0x39daf5e8798ee5e2, 0x3a8269a29b927359, 0x3b20d79e651a8c51, 0x3bb6276d998478c2,
    0x3c424209ed0dc97f, 0x3cc511d891c223dd, 0x3d3e82ad8c5bb4bb, 0x3dae81ced092c67a, 0x3e14fdf72461ae55,
    0x3e71e758c9cb118a, 0x3ec52f9feeb96056, 0x3f0ec9f4e297526b, 0x3f4eaafe114a2d43, 0x3f84c8e1c33fa68f,
    0x3fb11b47a24a4b3c, 0x3fd39b5a0310742a, 0x3fec43c6f2dafbc7, 0x3ffb10c1099a1976, 0x4000000000000000};

static idem_fx with_sign(idem_fx size, bool negative) {
    return negative ? -size : size;
}

// Turns the nearest entry of the table by the small angle that is left.
idem_rot2 idem_rot2_from_angle(idem_fx angle) {
    struct reduced reduced = take_out_periods(i64_magnitude(angle), table_step);
    int64_t rest = wide_high(reduced.rest) * 4; // Q64, as are the next three
    int64_t square = high_product(rest, rest);
    int64_t rest_sin = rest - high_product(square, high_product(rest, INT64_MAX / 3));
    int64_t rest_fall = (square >> 1) - high_product(square, high_product(square, INT64_MAX / 12)); // 1 - cos

    int64_t near_sin = sines[reduced.periods % STEPS];
    int64_t near_cos = sines[STEPS - reduced.periods % STEPS];
    idem_fx both[2] = {
        fx_round_shift(near_cos - high_product(near_cos, rest_fall) - high_product(near_sin, rest_sin), 30),
        fx_round_shift(near_sin - high_product(near_sin, rest_fall) + high_product(near_cos, rest_sin), 30)};

    // Indices and factors, since branches on the quadrant would be mispredicted.
    uint64_t quadrant = reduced.periods / STEPS;
    int64_t cos_sign = 1 - (int64_t)((quadrant + 1) & 2);
    int64_t sin_sign = 1 - (int64_t)((quadrant ^ (uint64_t)angle >> 62) & 2);
    return (idem_rot2){both[quadrant & 1] * cos_sign, both[~quadrant & 1] * sin_sign};
}

idem_fx idem_fx_sin(idem_fx angle) {
    return idem_rot2_from_angle(angle).sin;
}

idem_fx idem_fx_cos(idem_fx angle) {
    return idem_rot2_from_angle(angle).cos;
}

idem_fx idem_fx_tan(idem_fx angle) {
    struct reduced reduced = take_out_periods(i64_magnitude(angle), quarter_turn);
    wide x_cot_x = idm_x_cot_x(reduced.rest, false);
    idem_fx tangent = reduced.periods % 2 == 0 ? idm_wide_ratio(reduced.rest, x_cot_x, 32)
                                               : -idm_wide_ratio(x_cot_x, reduced.rest, 32);
    return with_sign(tangent, angle < 0);
}

idem_fx idem_fx_wrap_angle(idem_fx angle) {
    if (angle >= -IDEM_FX_PI && angle <= IDEM_FX_PI) {
        return angle;
    }
    struct reduced reduced = take_out_periods(i64_magnitude(angle), quarter_turn);
    int64_t rest = wide_high(reduced.rest) / 2; // Q61
    int64_t quarters = (int64_t)(reduced.periods % 4);
    if (quarters == 3 || (quarters == 2 && rest > 0)) {
        quarters -= 4;
    }
    return with_sign(fx_round_shift(rest + quarters * (PI_Q61 / 2), 29), angle < 0);
}

// For y <= x. Beyond half of this octant it measures back from the diagonal, to keep the series short.
static int64_t first_octant_angle(uint64_t y, uint64_t x) {
    wide rise = wide_from_words(0, y);
    wide run = wide_from_words(0, x);
    if (y <= high_product_unsigned(x, UINT64_C(0x6a09e667f3bcc909))) { // tan(pi/8)
        return idm_small_atan(idm_wide_ratio(rise, run, 64), false) / 8;
    }
    return PI_Q61 / 4 -
           idm_small_atan(idm_wide_ratio(wide_sub(run, rise), wide_add(run, rise), 64), false) / 8;
}

int64_t idm_first_quadrant_angle(uint64_t y, uint64_t x) {
    bool steep = y > x;
    int64_t angle = first_octant_angle(steep ? x : y, steep ? y : x);
    return steep ? PI_Q61 / 2 - angle : angle;
}

idem_fx idem_fx_atan2(idem_fx y, idem_fx x) {
    int64_t angle = idm_first_quadrant_angle(i64_magnitude(y), i64_magnitude(x));
    return with_sign(fx_round_shift(x < 0 ? PI_Q61 - angle : angle, 29), y < 0);
}

// The point of the upper unit circle at x, in Q62: near ±1 its height needs the extra bits.
static idem_vec2 circle_point(idem_fx x) {
    int64_t fine = fx_clamp(x, -FX_ONE, FX_ONE) * (INT64_C(1) << 30);
    return (idem_vec2){fine,
                       idm_wide_sqrt(wide_sub(wide_shift_left(wide_from(1), 124), wide_mul(fine, fine)))};
}

idem_fx idem_fx_asin(idem_fx x) {
    idem_vec2 point = circle_point(x);
    return idem_fx_atan2(point.x, point.y);
}

idem_fx idem_fx_acos(idem_fx x) {
    idem_vec2 point = circle_point(x);
    return idem_fx_atan2(point.y, point.x);
}
