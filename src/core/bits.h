// Bit operations, and the conversions that C leaves to the implementation, defined for every target.
#ifndef IDEM_CORE_BITS_H
#define IDEM_CORE_BITS_H

#include <stdint.h>

#if defined(_MSC_VER) && defined(_WIN64)
#include <intrin.h>
#endif

static inline int64_t i64_from_bits(uint64_t bits) {
    return bits <= INT64_MAX ? (int64_t)bits : -(int64_t)~bits - 1;
}

static inline int32_t i32_from_bits(uint32_t bits) {
    return bits <= INT32_MAX ? (int32_t)bits : -(int32_t)~bits - 1;
}

// Rounds towards minus infinity; `shift` is 0 to 63.
static inline int64_t i64_floor_shift(int64_t value, int shift) {
    return value < 0 ? ~(~value >> shift) : value >> shift;
}

static inline uint64_t i64_magnitude(int64_t value) {
    return value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
}

// How many bits the value needs: 0 for 0.
static inline int bit_length(uint64_t value) {
#ifdef __GNUC__
    return value == 0 ? 0 : 64 - __builtin_clzll(value);
#elif defined(_MSC_VER) && defined(_WIN64)
    unsigned long highest;
    return _BitScanReverse64(&highest, value) ? (int)highest + 1 : 0;
#else
    int length = 0;
    for (; value != 0; value >>= 1) {
        length++;
    }
    return length;
#endif
}

// The position of the lowest set bit of a value that has one.
static inline uint32_t lowest_bit(uint64_t value) {
#ifdef __GNUC__
    return (uint32_t)__builtin_ctzll(value);
#else
    return (uint32_t)bit_length(value & (0 - value)) - 1;
#endif
}

static inline uint32_t count_bits(uint64_t value) {
    value -= value >> 1 & UINT64_C(0x5555555555555555);
    value = (value & UINT64_C(0x3333333333333333)) + (value >> 2 & UINT64_C(0x3333333333333333));
    return (uint32_t)(((value + (value >> 4)) & UINT64_C(0x0F0F0F0F0F0F0F0F)) *
                          UINT64_C(0x0101010101010101) >>
                      56);
}

// The lowest `count` bits, 0 to 64.
static inline uint64_t low_bits(int count) {
    return count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

#endif
