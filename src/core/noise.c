// Gradient noise: a random slope at each whole point, blended by Ken Perlin's quintic curve.
#include "idem/random.h"

#include "core/scramble.h"
#include "core/vec2.h"
#include "core/vec3.h"

// The steepest slopes with which the noise stays within ±1.
#define SLOPE_2D FX_RATIO(1414, 1000)
#define SLOPE_3D FX_RATIO(964, 1000) // along each of two axes

static idem_vec3 slope_of(int dimensions, uint64_t hash) {
    if (dimensions == 1) {
        return (idem_vec3){(idem_fx)(hash >> 30) - FX_INT(2), 0, 0};
    }
    if (dimensions == 2) {
        idem_rot2 turn = idem_rot2_from_angle(i64_from_bits(hash));
        return vec3_from2(vec2_scale((idem_vec2){turn.cos, turn.sin}, SLOPE_2D));
    }
    // Towards one of the twelve edges of a cube.
    idem_fx slope[3] = {0};
    uint32_t axis = (uint32_t)(hash >> 32) % 3;
    slope[axis] = (1 - (int64_t)(hash & 2)) * SLOPE_3D;
    slope[(axis + 1) % 3] = (1 - (int64_t)(hash >> 1 & 2)) * SLOPE_3D;
    return (idem_vec3){slope[0], slope[1], slope[2]};
}

// 6t^5 - 15t^4 + 10t^3, whose slope and curvature vanish at 0 and 1.
static idem_fx fade(idem_fx t) {
    return fx_mul(fx_mul(fx_mul(t, t), t), fx_mul(t, 6 * t - FX_INT(15)) + FX_INT(10));
}

static idem_fx fraction_of(idem_fx x) {
    return (idem_fx)((uint64_t)x & UINT32_MAX);
}

// What a corner of the point's cell, given as a bit for each axis, makes of the point.
ALWAYS_INLINE idem_fx corner_value(int dimensions, uint64_t hash, idem_vec3 point, int corner) {
    idem_fx offset[3] = {0};
    for (int axis = 0; axis < dimensions; axis++) {
        int64_t step = corner >> axis & 1;
        hash = scramble(hash, (uint64_t)(i64_floor_shift(vec3_at(point, axis), 32) + step));
        offset[axis] = fraction_of(vec3_at(point, axis)) - FX_INT(step);
    }
    return vec3_dot(slope_of(dimensions, hash), (idem_vec3){offset[0], offset[1], offset[2]});
}

ALWAYS_INLINE idem_fx noise(int dimensions, uint64_t seed, idem_vec3 point) {
    idem_fx values[8] = {0};
    for (int corner = 0; corner < 1 << dimensions; corner++) {
        values[corner] = corner_value(dimensions, scramble(seed, 0), point, corner);
    }
    for (int axis = dimensions - 1; axis >= 0; axis--) {
        idem_fx weight = fade(fraction_of(vec3_at(point, axis)));
        for (int i = 0; i < 1 << axis; i++) {
            values[i] += fx_mul(values[i + (1 << axis)] - values[i], weight);
        }
    }
    return fx_clamp(values[0], -FX_ONE, FX_ONE);
}

idem_fx idem_noise1(uint64_t seed, idem_fx x) {
    return noise(1, seed, (idem_vec3){x, 0, 0});
}

idem_fx idem_noise2(uint64_t seed, idem_vec2 point) {
    return noise(2, seed, vec3_from2(point));
}

idem_fx idem_noise3(uint64_t seed, idem_vec3 point) {
    return noise(3, seed, point);
}
