// Sets of indices, as tables of 64-bit words. Walking one goes by rising index, so its order is stable.
#ifndef IDEM_CORE_BITSET_H
#define IDEM_CORE_BITSET_H

#include "core/bits.h"
#include "core/table.h"

static inline uint32_t bitset_words_for(uint32_t indices) {
    return (indices + 63) / 64;
}

ALWAYS_INLINE uint64_t bitset_word(const struct table *set, uint32_t word) {
    CHECK(word < set->count);
    return ((const uint64_t *)(const void *)set->records)[word];
}

ALWAYS_INLINE bool bitset_has(const struct table *set, uint32_t index) {
    return (bitset_word(set, index / 64) >> (index % 64) & 1) != 0;
}

ALWAYS_INLINE void bitset_put(struct table *set, uint32_t index, bool present) {
    if (bitset_has(set, index) != present) {
        *(uint64_t *)table_write(set, index / 64) ^= UINT64_C(1) << (index % 64);
    }
}

// The lowest member from `index` on, or NO_INDEX.
ALWAYS_INLINE uint32_t bitset_next(const struct table *set, uint32_t index) {
    uint64_t wanted = UINT64_MAX << (index % 64);
    for (uint32_t word = index / 64; word < set->count; word++) {
        uint64_t bits = bitset_word(set, word) & wanted;
        if (bits != 0) {
            return word * 64 + lowest_bit(bits);
        }
        wanted = UINT64_MAX;
    }
    return NO_INDEX;
}

// The set may change on the way.
#define FOR_EACH_BIT(index, set) \
    for (uint32_t index = bitset_next(set, 0); (index) != NO_INDEX; (index) = bitset_next(set, (index) + 1))

// The members in the words from `first` up to `end`; it reads no other word. It is two loops, so `break` does
// not leave it.
#define FOR_EACH_BIT_IN_WORDS(index, set, first, end) \
    for (uint32_t index##_word = (first), index = 0; index##_word < (end); index##_word++) \
        for (uint64_t index##_bits = bitset_word(set, index##_word); \
             index##_bits != 0 && ((index) = index##_word * 64 + lowest_bit(index##_bits), true); \
             index##_bits &= index##_bits - 1)

#endif
