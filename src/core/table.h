// Tables: flat arrays of records whose writes are tracked in pages.
//
// A write stamps its page, the page's group and the table with the store's epoch. Hashing and copying move
// the epoch on, so a stamp stands for one content, and they skip what has the stamp they last saw. A page's
// content includes how many records it has; past the last record, every stamp and hash is 0.
#ifndef IDEM_CORE_TABLE_H
#define IDEM_CORE_TABLE_H

#include "core/memory.h"
#include "core/record.h"

#define TABLE_PAGE_BYTES 2048 // a page is the largest power of two of records that fits, and at least one
#define TABLE_GROUP_SHIFT 5   // pages in a group, as a power of two

enum table_flag {
    TABLE_CACHE = 1, // derived: copied by checkpoints and forks, but never hashed or saved; it has no fields
    TABLE_SLOTS = 2, // a record whose first four bytes are zero is free, and all zero; the last one is live
    TABLE_ASSETS = 4 // a cache of `const idem_asset *`, each null or holding a reference
};

struct table_type {
    uint8_t id; // permanent, for state
    uint8_t flags;
    uint8_t beside;  // unless 0, it has a record for each one of this table, and zeros for its free slots
    uint8_t only_in; // unless 0, it is empty in worlds of other dimensions
    struct record_type record;
};

#define CACHE_TABLE(id, name, record) \
    { \
        id, TABLE_CACHE, 0, 0, { \
            name, sizeof(record), NULL, 0 \
        } \
    }

struct page_hash {
    uint64_t stamp; // of the content that was hashed
    uint64_t hash;
};

struct table {
    unsigned char *records; // zero from `count` up to `capacity`
    uint32_t count, capacity;
    uint32_t record_size, page_shift;
    uint64_t epoch; // the store's
    uint64_t stamp; // 0 while it is empty
    uint64_t *page_stamps, *group_stamps;
    struct page_hash *page_hashes;
    uint64_t *summed_stamps, *group_sums; // the same for groups: the sum of their pages' hashes
    uint64_t summed_stamp, sum;           // and for the table: the sum of the groups' sums
    const struct table_type *type;
    const idem_allocator *allocator;
    void *block; // that all of the above lie in; null while that is the store's nursery
};

// It starts empty, and does not allocate. A store does this for its own tables.
void idm_table_init(struct table *table, const struct table_type *type, const idem_allocator *allocator);
void idm_table_free(struct table *table);

// Makes room for `capacity` records. It may move them, but changes no content, even when it fails.
bool idm_table_reserve(struct table *table, uint32_t capacity);

// Within the capacity. New records are zero; dropped ones of TABLE_ASSETS are released.
void idm_table_set_count(struct table *table, uint32_t count);

// Stamps a run of records, which may be empty, and returns the first.
void *idm_table_write_range(struct table *table, uint32_t first, uint32_t count);

ALWAYS_INLINE void table_stamp(struct table *table, uint32_t index) {
    CHECK(index < table->count);
    uint32_t page = index >> table->page_shift;
    uint64_t epoch = table->epoch;
    table->page_stamps[page] = epoch;
    table->group_stamps[page >> TABLE_GROUP_SHIFT] = epoch;
    table->stamp = epoch;
}

ALWAYS_INLINE const void *table_read(const struct table *table, uint32_t index) {
    CHECK(index < table->count);
    return table->records + (size_t)index * table->record_size;
}

// The pointer may be written through until the store is next hashed or copied, or the table grows.
ALWAYS_INLINE void *table_write(struct table *table, uint32_t index) {
    table_stamp(table, index);
    return table->records + (size_t)index * table->record_size;
}

#endif
