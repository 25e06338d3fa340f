// The random generator, and unbiased draws from it.
#include "idem/random.h"

#include "core/scramble.h"
#include "core/vec2.h"

#define MOST_DRAWS 128 // each is refused with a chance below a half

idem_random idem_random_seeded(uint64_t seed) {
    return (idem_random){{scramble(seed, 0), scramble(seed, 1), scramble(seed, 2), scramble(seed, 3)}};
}

static uint64_t rotate_left(uint64_t bits, int count) {
    return bits << count | bits >> (64 - count);
}

uint64_t idem_random_next(idem_random *random) {
    if (!random) {
        return 0;
    }
    const uint64_t *state = random->state;
    if ((state[0] | state[1] | state[2] | state[3]) == 0) { // the one state that would never change
        *random = idem_random_seeded(0);
    }
    uint64_t result = rotate_left(state[1] * 5, 7) * 9;
    uint64_t evens = state[0] ^ state[2];
    uint64_t odds = state[1] ^ state[3];
    *random =
        (idem_random){{state[0] ^ odds, state[1] ^ evens, evens ^ state[1] << 17, rotate_left(odds, 45)}};
    return result;
}

// Daniel Lemire's method: scale a draw, and refuse the few that would make some results likelier.
uint64_t idem_random_below(idem_random *random, uint64_t bound) {
    wide scaled = wide_mul_unsigned(idem_random_next(random), bound);
    if (wide_low(scaled) < bound) {
        uint64_t surplus = (0 - bound) % bound;
        for (int i = 0; i < MOST_DRAWS && wide_low(scaled) < surplus; i++) {
            scaled = wide_mul_unsigned(idem_random_next(random), bound);
        }
    }
    return (uint64_t)wide_high(scaled);
}

int64_t idem_random_int(idem_random *random, int64_t low, int64_t high) {
    uint64_t first = (uint64_t)fx_min(low, high);
    uint64_t count = (uint64_t)fx_max(low, high) - first + 1; // 0 for the whole range
    return i64_from_bits(first + (count == 0 ? idem_random_next(random) : idem_random_below(random, count)));
}

idem_fx idem_random_fx(idem_random *random, idem_fx low, idem_fx high) {
    return idem_random_int(random, low, high);
}

idem_fx idem_random_fraction(idem_random *random) {
    return (idem_fx)(idem_random_next(random) >> 32);
}

idem_vec2 idem_random_direction2(idem_random *random) {
    idem_rot2 turn = idem_rot2_from_angle(idem_random_int(random, 1 - IDEM_FX_PI, IDEM_FX_PI - 1));
    return (idem_vec2){turn.cos, turn.sin};
}

// Slices of a sphere that are equally thick have equal areas.
idem_vec3 idem_random_direction3(idem_random *random) {
    idem_fx z = idem_random_int(random, -FX_ONE, FX_ONE);
    idem_fx radius = idm_wide_sqrt(wide_mul(FX_ONE - z, FX_ONE + z));
    idem_vec2 around = vec2_scale(idem_random_direction2(random), radius);
    return (idem_vec3){around.x, around.y, z};
}
