// The hash of a store: the sum of its pages' hashes, of which only those that changed are computed.
#include "core/pages.h"
#include "core/scramble.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t idm_hash_bytes(const void *bytes, size_t size) {
    return XXH3_64bits(bytes, size);
}

// Scrambled with its place, so that pages which trade places change the sum.
static uint64_t hash_page(const struct table *table, uint32_t page, hash_function *hash) {
    unsigned char spare[TABLE_PAGE_BYTES];
    size_t size = (size_t)page_records(table, page) * table->record_size;
    return scramble(hash(little_endian_page(table, page, spare), size),
                    (uint64_t)table->type->id << 32 | page);
}

static uint64_t sum_pages(struct table *table, uint32_t first, uint32_t end, hash_function *hash) {
    uint64_t sum = 0;
    for (uint32_t page = first; page < end; page++) {
        struct page_hash *known = &table->page_hashes[page];
        if (known->stamp != table->page_stamps[page]) {
            *known = (struct page_hash){table->page_stamps[page], hash_page(table, page, hash)};
        }
        sum += known->hash;
    }
    return sum;
}

static void update_sum(struct table *table, hash_function *hash) {
    uint32_t pages = pages_for(table, table->count), groups = groups_for(pages);
    for (uint32_t group = 0;
         (group = next_unequal_stamp(table->group_stamps, table->summed_stamps, group, groups)) < groups;
         group++) {
        uint32_t first = group * GROUP_PAGES;
        uint64_t sum = sum_pages(table, first, first + u32_min(pages - first, GROUP_PAGES), hash);
        table->sum += sum - table->group_sums[group];
        table->group_sums[group] = sum;
        table->summed_stamps[group] = table->group_stamps[group];
    }
    table->summed_stamp = table->stamp;
}

// False if a record was written without a stamp.
static bool sum_is_fresh(const struct table *table, hash_function *hash) {
    uint64_t sum = 0;
    for (uint32_t page = 0; page < pages_for(table, table->count); page++) {
        sum += hash_page(table, page, hash);
    }
    return sum == table->sum;
}

uint64_t idm_store_hash(struct store *store, hash_function *hash) {
    uint64_t sum = 0;
    for (uint32_t i = 0; i < store->table_count && store->ids[i] < FIRST_CACHE_ID; i++) {
        struct table *table = &store->tables[store->ids[i]];
        if (table->summed_stamp != table->stamp) {
            update_sum(table, hash);
        }
        bool no_page_hash_is_stale = !CHECKED_BUILD || sum_is_fresh(table, hash);
        CHECK(no_page_hash_is_stale);
        sum += table->sum;
    }
    idm_store_advance(store);
    return sum;
}

static uint64_t peek_sum(const struct table *table, hash_function *hash) {
    if (table->summed_stamp == table->stamp) {
        return table->sum;
    }
    uint64_t sum = 0;
    for (uint32_t page = 0; page < pages_for(table, table->count); page++) {
        const struct page_hash *known = &table->page_hashes[page];
        sum += known->stamp == table->page_stamps[page] ? known->hash : hash_page(table, page, hash);
    }
    return sum;
}

uint64_t idm_store_peek_hash(const struct store *store, hash_function *hash) {
    uint64_t sum = 0;
    for (uint32_t i = 0; i < store->table_count && store->ids[i] < FIRST_CACHE_ID; i++) {
        sum += peek_sum(&store->tables[store->ids[i]], hash);
    }
    return sum;
}
