// Trigonometry on lanes, good to a few parts in 10^8.
#ifndef IDEM_CORE_LANES_ANGLES_H
#define IDEM_CORE_LANES_ANGLES_H

#include "core/lanes_wide_range.h"

#define LANE_ANGLE_BITS 24 // radians are Q7.24
#define LANE_PI 52707179

// All are Q1.30, and the highest coefficient is first.
ALWAYS_INLINE lane lane_polynomial(const int32_t *coefficients, int count, lane x) {
    lane value = lane_of(coefficients[0]);
    FOR_UP_TO (i, count - 1) {
        value = lane_add(lane_mul(value, x, LANE_UNIT_BITS), lane_of(coefficients[i + 1]));
    }
    return value;
}

// cos x and sin x / x, as Q1.30, from x² up to 3.3, as Q2.29.
ALWAYS_INLINE void lane_cos_and_sinc(lane square, lane *cosine, lane *sinc) {
    // Taylor's series in x² / 2, whose coefficients keep more bits than those in x².
    static const int32_t cosines[] = {-2, 143, -9469, 426088, -11930465, 178956971, -1073741824, 1073741824};
    static const int32_t sincs[] = {11, -861, 47343, -1704352, 35791394, -357913941, 1073741824};
    *cosine = lane_polynomial(cosines, COUNT_OF(cosines), square);
    *sinc = lane_polynomial(sincs, COUNT_OF(sincs), square);
}

// From -π to π, for parts of at most a little over 2^30. It is 0 at the origin.
static inline lane lane_atan2(lane y, lane x) {
    // atan t / t as a polynomial in t², through the Chebyshev nodes of 0 to 1.
    static const int32_t terms[] = {2970274,    -16891300, 45244929,   -80067369, 114013887,
                                    -152447693, 214661091, -357910756, 1073741804};
    lane across = lane_shift_right(lane_abs(x), lane_of(1));
    lane up = lane_shift_right(lane_abs(y), lane_of(1));
    struct lane_factor inverse = lane_inverse(lane_max(lane_max(across, up), lane_of(1)), LANE_UNIT_BITS);
    lane t = lane_times(lane_min(across, up), &inverse, LANE_UNIT);
    lane ratio = lane_polynomial(terms, COUNT_OF(terms), lane_mul(t, t, LANE_UNIT_BITS));
    lane angle =
        lane_shift_right(lane_add(lane_mul(t, ratio, 32), lane_of(8)), lane_of(28 - LANE_ANGLE_BITS));
    angle = lane_select(lane_greater(up, across), lane_sub(lane_of(LANE_PI / 2), angle), angle);
    angle = lane_select(lane_greater(lane_of(0), x), lane_sub(lane_of(LANE_PI), angle), angle);
    return lane_select(lane_greater(lane_of(0), y), lane_negate(angle), angle);
}

// From within ±3π to within ±π.
ALWAYS_INLINE lane lane_wrap_angle(lane angle) {
    angle = lane_sub(angle, lane_and(lane_greater(angle, lane_of(LANE_PI)), lane_of(2 * LANE_PI)));
    return lane_add(angle, lane_and(lane_greater(lane_of(-LANE_PI), angle), lane_of(2 * LANE_PI)));
}

#endif
