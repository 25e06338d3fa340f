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

// The first word from `word` on that has a member, or `end`. The long empty stretches of a resting world pass
// a cache line or two at a time.
ALWAYS_INLINE uint32_t bitset_next_word(const struct table *set, uint32_t word, uint32_t end) {
    enum { STRETCH = 16 };
    while (word < end && bitset_word(set, word) == 0) {
        for (word++; word % STRETCH == 0 && end - word >= STRETCH; word += STRETCH) {
            const uint64_t *words = table_read(set, word);
            uint64_t any = 0;
            for (size_t i = 0; i < STRETCH / 4; i++) {
                any |= words[i] | words[i + 4] | words[i + 8] | words[i + 12];
            }
            if (any != 0) {
                break;
            }
        }
    }
    return word;
}

// The lowest member from `index` on, or NO_INDEX.
ALWAYS_INLINE uint32_t bitset_next(const struct table *set, uint32_t index) {
    uint32_t word = index / 64;
    if (word >= set->count) {
        return NO_INDEX;
    }
    uint64_t bits = bitset_word(set, word) & UINT64_MAX << (index % 64);
    if (bits != 0) {
        return word * 64 + lowest_bit(bits);
    }
    word = bitset_next_word(set, word + 1, set->count);
    return word < set->count ? word * 64 + lowest_bit(bitset_word(set, word)) : NO_INDEX;
}

// The set may change on the way.
#define FOR_EACH_BIT(index, set) \
    for (uint32_t index = bitset_next(set, 0); (index) != NO_INDEX; (index) = bitset_next(set, (index) + 1))

// The members in the words from `first` up to `end`; it reads no other word. It is two loops, so `break` does
// not leave it.
#define FOR_EACH_BIT_IN_WORDS(index, set, first, end) \
    for (uint32_t index##_word = (first), index = 0; \
         (index##_word = bitset_next_word(set, index##_word, end)) < (end); index##_word++) \
        for (uint64_t index##_bits = bitset_word(set, index##_word); \
             index##_bits != 0 && ((index) = index##_word * 64 + lowest_bit(index##_bits), true); \
             index##_bits &= index##_bits - 1)

#endif
