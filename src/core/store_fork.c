// Forking a store. A small world's fork is nearly all fixed cost, so its tables share one allocation, and
// none has room to spare that would have to be zeroed.
#include "core/pages.h"

// A table that outgrows the nursery leaves a hole in it, so only those of one page start there.
static bool is_small(const struct table *table) {
    return table->count <= UINT32_C(1) << table->page_shift;
}

// The parent is only read, so its epoch goes on: what bears that stamp counts as the fork's own writing.
static uint64_t restamped(uint64_t stamp, const struct table *to, const struct table *from) {
    return stamp == from->epoch ? to->epoch : stamp;
}

static void fill_table(struct table *to, const struct table *from) {
    memcpy(to->records, from->records, (size_t)from->count * from->record_size);
    uint32_t pages = pages_for(from, from->count);
    for (uint32_t page = 0; page < pages; page++) {
        to->page_stamps[page] = restamped(from->page_stamps[page], to, from);
        to->page_hashes[page] = from->page_hashes[page];
    }
    for (uint32_t group = 0; group < groups_for(pages); group++) {
        to->group_stamps[group] = restamped(from->group_stamps[group], to, from);
        to->summed_stamps[group] = from->summed_stamps[group];
        to->group_sums[group] = from->group_sums[group];
    }
    to->stamp = restamped(from->stamp, to, from);
    to->summed_stamp = from->summed_stamp;
    to->count = from->count;
    for (uint32_t i = 0; (to->type->flags & TABLE_ASSETS) && i < to->count; i++) {
        idem_asset_retain(*(const idem_asset *const *)table_read(to, i));
    }
}

// Leaves every table without records or memory, and with the capacity that it will need. Lists those that
// need any, and returns how many they are.
static uint32_t disown_tables(struct store *fork, uint8_t used[TABLE_ID_LIMIT]) {
    uint32_t count = 0;
    for (uint32_t i = 0, tables = fork->table_count; i < tables; i++) {
        struct table *table = &fork->tables[fork->ids[i]];
        table->allocator = &fork->allocator;
        if (table->capacity > 0) {
            *table = (struct table){.capacity = table->count,
                                    .record_size = table->record_size,
                                    .page_shift = table->page_shift,
                                    .sum = table->sum,
                                    .type = table->type,
                                    .allocator = table->allocator};
            used[count] = fork->ids[i];
            count += table->capacity > 0;
        }
    }
    return count;
}

static bool fill_tables(struct store *fork, const struct store *store, const uint8_t *used, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        fork->nursery_size +=
            is_small(&store->tables[used[i]]) ? (size_t)table_block_size(&fork->tables[used[i]]) : 0;
    }
    unsigned char *spare = fork->nursery = idm_allocate(&fork->allocator, fork->nursery_size);
    for (uint32_t i = 0; spare && i < count; i++) {
        struct table *table = &fork->tables[used[i]];
        unsigned char *block = spare;
        if (is_small(&store->tables[used[i]])) {
            spare += (size_t)table_block_size(table);
        } else {
            block = table->block = idm_allocate(&fork->allocator, (size_t)table_block_size(table));
        }
        if (!block) {
            return false;
        }
        lay_out_table(table, next_cache_line(block));
        fill_table(table, &store->tables[used[i]]);
    }
    return spare != NULL;
}

bool idm_store_fork(struct store *fork, const struct store *store) {
    *fork = *store;
    fork->lineage = NULL;
    fork->nursery_size = 0;
    uint8_t used[TABLE_ID_LIMIT] = {0};
    uint32_t count = disown_tables(fork, used);
    idm_store_join_lineage(fork, store);
    if (!fill_tables(fork, store, used, count)) {
        idm_store_free(fork);
        return false;
    }
    return true;
}
