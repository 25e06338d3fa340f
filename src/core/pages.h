// The pages and groups of a table, for the code that hashes and copies them.
#ifndef IDEM_CORE_PAGES_H
#define IDEM_CORE_PAGES_H

#include "core/endian.h"
#include "core/store.h"

#define GROUP_PAGES (UINT32_C(1) << TABLE_GROUP_SHIFT)
#define CACHE_LINE 64

static inline uint32_t u32_min(uint32_t a, uint32_t b) {
    return a < b ? a : b;
}

static inline uint32_t pages_for(const struct table *table, uint32_t records) {
    return records == 0 ? 0 : ((records - 1) >> table->page_shift) + 1;
}

static inline uint32_t groups_for(uint32_t pages) {
    return pages == 0 ? 0 : ((pages - 1) >> TABLE_GROUP_SHIFT) + 1;
}

// A table is one block: its records, from the start of a cache line, and then the rows that track them.
static inline uint64_t tracking_offset(const struct table *table) {
    return ((uint64_t)table->capacity * table->record_size + 7) / 8 * 8;
}

static inline uint64_t table_block_size(const struct table *table) {
    uint32_t pages = pages_for(table, table->capacity);
    return CACHE_LINE + tracking_offset(table) +
           (uint64_t)pages * (sizeof(uint64_t) + sizeof(struct page_hash)) +
           (uint64_t)groups_for(pages) * 3 * sizeof(uint64_t);
}

static inline unsigned char *next_cache_line(unsigned char *at) {
    return at + (CACHE_LINE - (uintptr_t)at % CACHE_LINE);
}

static inline void lay_out_table(struct table *table, unsigned char *records) {
    uint32_t pages = pages_for(table, table->capacity);
    uint32_t groups = groups_for(pages);
    table->records = records;
    table->group_stamps = (void *)(records + (size_t)tracking_offset(table));
    table->summed_stamps = table->group_stamps + groups;
    table->group_sums = table->summed_stamps + groups;
    table->page_stamps = table->group_sums + groups;
    table->page_hashes = (void *)(table->page_stamps + pages);
}

// How many records a page that is in use holds.
static inline uint32_t page_records(const struct table *table, uint32_t page) {
    return u32_min(table->count - (page << table->page_shift), UINT32_C(1) << table->page_shift);
}

static inline unsigned char *page_bytes(const struct table *table, uint32_t page) {
    return table->records + (size_t)(page << table->page_shift) * table->record_size;
}

// A page of state as hashes and files take it: in place, or on a big-endian host in `spare`.
static inline const unsigned char *little_endian_page(const struct table *table, uint32_t page,
                                                      unsigned char spare[TABLE_PAGE_BYTES]) {
    if (host_is_little_endian()) {
        return page_bytes(table, page);
    }
    memcpy(spare, page_bytes(table, page), (size_t)page_records(table, page) * table->record_size);
    idm_records_swap(&table->type->record, spare, page_records(table, page));
    return spare;
}

// The first place from `at` on where two rows of stamps differ, or `end`. Equal stretches, which are all that
// a resting world has, pass many at a time.
static inline uint32_t next_unequal_stamp(const uint64_t *a, const uint64_t *b, uint32_t at, uint32_t end) {
    enum { STRETCH = 16 };
    while (end - at >= STRETCH && a[at] == b[at] && memcmp(a + at, b + at, STRETCH * sizeof *a) == 0) {
        at += STRETCH;
    }
    while (at < end && a[at] == b[at]) {
        at++;
    }
    return at;
}

// Drops the records from `count` on, with the stamps and hashes of the pages that empties. It stamps nothing.
void idm_table_truncate(struct table *table, uint32_t count);

// Ends the epoch: its stamps now stand for what their pages hold.
void idm_store_advance(struct store *store);

// Gives a store a lineage if it has none; false without memory.
bool idm_store_found_lineage(struct store *store);

// Makes the stamps of `kin` valid in an empty store.
void idm_store_join_lineage(struct store *store, const struct store *kin);

#endif
