// Little-endian integers at any alignment.
#ifndef IDEM_CORE_ENDIAN_H
#define IDEM_CORE_ENDIAN_H

#include "core/bits.h"

#include <stdbool.h>

static inline bool host_is_little_endian(void) {
    const uint16_t one = 1;
    return *(const unsigned char *)&one == 1;
}

static inline uint32_t load_u32(const unsigned char *at) {
    return at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
}

static inline uint64_t load_u64(const unsigned char *at) {
    return load_u32(at) | (uint64_t)load_u32(at + 4) << 32;
}

static inline int64_t load_i64(const unsigned char *at) {
    return i64_from_bits(load_u64(at));
}

static inline void store_u32(unsigned char *at, uint32_t value) {
    at[0] = (unsigned char)value;
    at[1] = (unsigned char)(value >> 8);
    at[2] = (unsigned char)(value >> 16);
    at[3] = (unsigned char)(value >> 24);
}

static inline void store_u64(unsigned char *at, uint64_t value) {
    store_u32(at, (uint32_t)value);
    store_u32(at + 4, (uint32_t)(value >> 32));
}

#endif
