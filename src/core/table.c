// Growing, shrinking and stamping tables.
#include "core/pages.h"

#define SMALLEST_CAPACITY 8

void idm_table_init(struct table *table, const struct table_type *type, const idem_allocator *allocator) {
    uint32_t size = type->record.size;
    CHECK(size > 0 && ((type->flags & TABLE_CACHE) || size <= TABLE_PAGE_BYTES));
    *table = (struct table){.record_size = size, .epoch = 1, .type = type, .allocator = allocator};
    while (size << (table->page_shift + 1) <= TABLE_PAGE_BYTES) {
        table->page_shift++;
    }
}

static void move_contents(struct table *to, const struct table *from) {
    uint32_t pages = pages_for(from, from->count);
    size_t group_row = groups_for(pages) * sizeof(uint64_t);
    memcpy(to->records, from->records, (size_t)from->count * from->record_size);
    memcpy(to->group_stamps, from->group_stamps, group_row);
    memcpy(to->summed_stamps, from->summed_stamps, group_row);
    memcpy(to->group_sums, from->group_sums, group_row);
    memcpy(to->page_stamps, from->page_stamps, pages * sizeof(uint64_t));
    memcpy(to->page_hashes, from->page_hashes, pages * sizeof(struct page_hash));
}

bool idm_table_reserve(struct table *table, uint32_t capacity) {
    if (capacity <= table->capacity) {
        return true;
    }
    struct table grown = *table;
    grown.capacity = table->capacity <= UINT32_MAX / 2 ? 2 * table->capacity : UINT32_MAX;
    if (grown.capacity < SMALLEST_CAPACITY) {
        grown.capacity = SMALLEST_CAPACITY;
    }
    if (grown.capacity < capacity) {
        grown.capacity = capacity;
    }
    uint64_t size = table_block_size(&grown);
    unsigned char *block = size <= SIZE_MAX / 2 ? idm_allocate_zeroed(table->allocator, (size_t)size) : NULL;
    if (!block) {
        return false;
    }
    grown.block = block;
    lay_out_table(&grown, next_cache_line(block));
    if (table->count > 0) {
        move_contents(&grown, table);
    }
    idm_release(table->allocator, table->block, (size_t)table_block_size(table));
    *table = grown;
    return true;
}

static void release_assets_from(struct table *table, uint32_t first) {
    if (table->type->flags & TABLE_ASSETS) {
        for (uint32_t index = first; index < table->count; index++) {
            idem_asset_release(*(const idem_asset *const *)table_read(table, index));
        }
    }
}

void idm_table_free(struct table *table) {
    release_assets_from(table, 0);
    idm_release(table->allocator, table->block, (size_t)table_block_size(table));
    idm_table_init(table, table->type, table->allocator);
}

void idm_table_truncate(struct table *table, uint32_t count) {
    if (count >= table->count) {
        return;
    }
    release_assets_from(table, count);
    memset(table->records + (size_t)count * table->record_size, 0,
           (size_t)(table->count - count) * table->record_size);

    uint32_t kept = pages_for(table, count), pages = pages_for(table, table->count);
    for (uint32_t page = kept; page < pages; page++) {
        table->page_stamps[page] = 0;
        table->page_hashes[page] = (struct page_hash){0};
    }
    for (uint32_t group = groups_for(kept); group < groups_for(pages); group++) {
        table->sum -= table->group_sums[group];
        table->group_stamps[group] = table->summed_stamps[group] = table->group_sums[group] = 0;
    }
    table->count = count;
    if (count == 0) {
        table->stamp = table->summed_stamp = 0;
    }
}

void idm_table_set_count(struct table *table, uint32_t count) {
    CHECK(count <= table->capacity);
    uint32_t before = table->count;
    if (count > before) {
        table->count = count;
        idm_table_write_range(table, before, count - before);
    } else if (count < before) {
        idm_table_truncate(table, count);
        if (count > 0) {
            table_stamp(table, count - 1);
        }
    }
}

void *idm_table_write_range(struct table *table, uint32_t first, uint32_t count) {
    CHECK(first <= table->count && count <= table->count - first);
    if (count > 0) {
        uint32_t end = pages_for(table, first + count);
        table->stamp = table->epoch;
        for (uint32_t page = first >> table->page_shift; page < end; page++) {
            table->page_stamps[page] = table->epoch;
            table->group_stamps[page >> TABLE_GROUP_SHIFT] = table->epoch;
        }
    }
    return table->records ? table->records + (size_t)first * table->record_size : NULL;
}
