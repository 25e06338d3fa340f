// Copying one store over another, moving only the pages whose stamps differ.
#include "core/pages.h"
#include "core/prefetch.h"

static bool are_kin(const struct store *a, const struct store *b) {
    return a->lineage && a->lineage == b->lineage;
}

static void move_references(const void *leaving, const void *coming, uint32_t count) {
    const idem_asset *const *old_assets = leaving, *const *new_assets = coming;
    for (uint32_t i = 0; i < count; i++) {
        if (old_assets[i] != new_assets[i]) {
            idem_asset_retain(new_assets[i]);
            idem_asset_release(old_assets[i]);
        }
    }
}

// A ring of checkpoints does not fit the processor's nearer caches. Asking for their lines ahead, and moving
// small pieces, is quicker then than one call of memcpy.
static void copy_to_cold_memory(unsigned char *to, const unsigned char *from, size_t size) {
    enum { PIECE = 128, AHEAD = 1024 };
    size_t done = 0;
    for (; done + PIECE <= size; done += PIECE) {
        prefetch(to, done + AHEAD);
        prefetch(to, done + AHEAD + PIECE / 2);
        memcpy(to + done, from + done, PIECE);
    }
    memcpy(to + done, from + done, size - done);
}

// Neighbouring pages go in one piece, which memory moves much faster.
static void copy_pages(struct table *to, const struct table *from, uint32_t first, uint32_t end) {
    while ((first = next_unequal_stamp(to->page_stamps, from->page_stamps, first, end)) < end) {
        uint32_t page = first, records = 0;
        for (; page < end && to->page_stamps[page] != from->page_stamps[page]; page++) {
            records += page_records(from, page);
            to->page_stamps[page] = from->page_stamps[page];
            to->page_hashes[page] = from->page_hashes[page];
        }
        if (from->type->flags & TABLE_ASSETS) {
            move_references(page_bytes(to, first), page_bytes(from, first), records);
        }
        copy_to_cold_memory(page_bytes(to, first), page_bytes(from, first),
                            (size_t)records * from->record_size);
        first = page;
    }
}

// Hashes carry the stamp of what they were made from, so those that are left behind do no harm.
static void copy_table(struct table *to, const struct table *from) {
    if (to->count > from->count) {
        idm_table_truncate(to, from->count);
    }
    to->count = from->count;
    to->stamp = from->stamp;
    to->summed_stamp = 0; // a group that is not copied may not have been summed here
    uint32_t pages = pages_for(from, from->count), groups = groups_for(pages);
    for (uint32_t group = 0;
         (group = next_unequal_stamp(to->group_stamps, from->group_stamps, group, groups)) < groups;
         group++) {
        uint32_t first = group * GROUP_PAGES;
        copy_pages(to, from, first, first + u32_min(pages - first, GROUP_PAGES));
        to->group_stamps[group] = from->group_stamps[group];
        to->summed_stamps[group] = from->summed_stamps[group];
        to->sum += from->group_sums[group] - to->group_sums[group];
        to->group_sums[group] = from->group_sums[group];
    }
}

static bool reserve_like(struct store *to, const struct store *from) {
    CHECK(to->table_count == from->table_count);
    for (uint32_t i = 0; i < from->table_count; i++) {
        struct table *table = &to->tables[from->ids[i]];
        const struct table *model = &from->tables[from->ids[i]];
        CHECK(table->type == model->type);
        if (model->count > table->capacity && !idm_table_reserve(table, model->count)) {
            return false;
        }
        if (table->stamp != model->stamp) { // a checkpoint has long left the processor's cache
            prefetch(table->group_stamps, 0);
            prefetch(table->page_stamps, 0);
        }
    }
    return true;
}

static bool copy_store(struct store *to, const struct store *from) {
    if (!reserve_like(to, from)) {
        return false;
    }
    if (!are_kin(to, from)) {
        for (uint32_t i = 0; i < to->table_count; i++) {
            idm_table_truncate(&to->tables[to->ids[i]], 0);
        }
        idm_store_join_lineage(to, from);
    }
    for (uint32_t i = 0; i < from->table_count; i++) {
        struct table *table = &to->tables[from->ids[i]];
        const struct table *model = &from->tables[from->ids[i]];
        if (table->stamp != model->stamp) {
            copy_table(table, model);
        }
        // A difference here is a record that was written without a stamp.
        CHECK(table->count == model->count &&
              (model->count == 0 ||
               memcmp(table->records, model->records, (size_t)model->count * model->record_size) == 0));
    }
    return true;
}

bool idm_store_checkpoint(struct store *checkpoint, struct store *store) {
    if (!idm_store_found_lineage(store) || !copy_store(checkpoint, store)) {
        return false;
    }
    idm_store_advance(store);
    return true;
}

bool idm_store_restore(struct store *store, const struct store *checkpoint) {
    return copy_store(store, checkpoint);
}

// The first page from `page` on whose stamps differ, or `end`. Both tables have that many.
static uint32_t next_unequal_page(const struct table *a, const struct table *b, uint32_t page, uint32_t end) {
    while (page < end) {
        uint32_t group =
            next_unequal_stamp(a->group_stamps, b->group_stamps, page / GROUP_PAGES, groups_for(end));
        if (group == groups_for(end)) {
            break;
        }
        uint32_t first = group * GROUP_PAGES, group_end = first + u32_min(end - first, GROUP_PAGES);
        page = next_unequal_stamp(a->page_stamps, b->page_stamps, page > first ? page : first, group_end);
        if (page < group_end) {
            return page;
        }
    }
    return end;
}

struct record_run idm_store_next_difference(const struct store *a, const struct store *b, uint32_t table_id,
                                            uint32_t from) {
    const struct table *one = &a->tables[table_id], *other = &b->tables[table_id];
    const struct table *longer = one->count > other->count ? one : other;
    struct record_run run = {from, longer->count};
    uint32_t shared_pages = pages_for(one, u32_min(one->count, other->count));
    if (are_kin(a, b) && from >> one->page_shift < shared_pages) {
        uint32_t page = next_unequal_page(one, other, from >> one->page_shift, shared_pages);
        uint32_t first = page << one->page_shift;
        run.first = first > from ? first : from;
        if (page < shared_pages) {
            run.end = first + page_records(longer, page);
        }
    }
    return run.first < run.end ? run : (struct record_run){NO_INDEX, NO_INDEX};
}
