// Walking a set, whose long empty stretches are skipped, against asking about every index.
#include "core/bitset.h"

#include <criterion/criterion.h>

static uint32_t next_by_asking(const struct table *set, uint32_t index, uint32_t end) {
    while (index < end && !bitset_has(set, index)) {
        index++;
    }
    return index < end ? index : NO_INDEX;
}

static bool walks_agree(const struct table *set, uint32_t first_word, uint32_t end_word) {
    bool agree = true;
    uint32_t from = 0;
    FOR_EACH_BIT (index, set) {
        agree &= index == next_by_asking(set, from, 64 * set->count);
        from = index + 1;
    }
    agree &= next_by_asking(set, from, 64 * set->count) == NO_INDEX;
    from = 64 * first_word;
    FOR_EACH_BIT_IN_WORDS (index, set, first_word, end_word) {
        agree &= index == next_by_asking(set, from, 64 * end_word);
        from = index + 1;
    }
    return agree && next_by_asking(set, from, 64 * end_word) == NO_INDEX;
}

Test(bitset, a_walk_finds_a_member_in_any_word) {
    static const struct table_type type = CACHE_TABLE(70, "set", uint64_t);
    for (uint32_t words = 47; words <= 49; words++) {
        struct table set;
        idm_table_init(&set, &type, NULL);
        cr_assert(idm_table_reserve(&set, words));
        idm_table_set_count(&set, words);
        for (uint32_t index = 0; index < 64 * words; index += 21) {
            bitset_put(&set, index, true);
            bitset_put(&set, index / 3, true);
            cr_assert(walks_agree(&set, index % 17, words - index % 19), "%u of %u words", index, words);
            bitset_put(&set, index, false);
            bitset_put(&set, index / 3, false);
        }
        idm_table_free(&set);
    }
}
