// Seeded random numbers and smooth noise, with the same bits on every machine. Neither is fit for secrets.
#ifndef IDEM_RANDOM_H
#define IDEM_RANDOM_H

#include "types.h"

IDEM_BEGIN_C

// A generator is a plain value: copy it to save it. It is xoshiro256**, by David Blackman and Sebastiano
// Vigna. Every state works; all zero runs as idem_random_seeded(0). Drawing from a null one gives the lowest
// value of the range.
typedef struct idem_random {
    uint64_t state[4];
} idem_random;

IDEM_API idem_random idem_random_seeded(uint64_t seed);

// 64 random bits.
IDEM_API uint64_t idem_random_next(idem_random *random);

// From 0 to bound - 1, without bias. 0 if the bound is.
IDEM_API uint64_t idem_random_below(idem_random *random, uint64_t bound);

// From `low` to `high`, both included and in either order, without bias.
IDEM_API int64_t idem_random_int(idem_random *random, int64_t low, int64_t high);
IDEM_API idem_fx idem_random_fx(idem_random *random, idem_fx low, idem_fx high);

// From 0 up to 1, which is left out: `idem_random_fraction(&random) < p` holds with chance p.
IDEM_API idem_fx idem_random_fraction(idem_random *random);

// A vector of unit length, with every direction as likely.
IDEM_API idem_vec2 idem_random_direction2(idem_random *random);
IDEM_API idem_vec3 idem_random_direction3(idem_random *random);

// Gradient noise, after Ken Perlin: from -1 to 1, with features about one unit across and a smooth slope.
// It is 0 where every coordinate is whole, and does not repeat within the range of idem_fx.
IDEM_API idem_fx idem_noise1(uint64_t seed, idem_fx x);
IDEM_API idem_fx idem_noise2(uint64_t seed, idem_vec2 point);
IDEM_API idem_fx idem_noise3(uint64_t seed, idem_vec3 point);

IDEM_END_C
#endif
