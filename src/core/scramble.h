// The mixing function of SplitMix64 (Steele, Lea and Flood, with David Stafford's constants).
#ifndef IDEM_CORE_SCRAMBLE_H
#define IDEM_CORE_SCRAMBLE_H

#include <stdint.h>

// Value number `index` of the sequence that `seed` starts. Any one of them changes every bit with the seed.
static inline uint64_t scramble(uint64_t seed, uint64_t index) {
    uint64_t bits = seed + (index + 1) * UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

#endif
