// The life of a store, and the epochs that it stamps its writes with.
#include "core/pages.h"

// Stores that were copied from one another. They draw their epochs from one counter, so a stamp stands for
// the same content in all of them. The counter is shared between threads, and no result depends on it.
struct lineage {
    atomic_uint references;
    atomic_uint_least64_t next_epoch;
    idem_allocator allocator;
};

#define EPOCHS_A_DRAW 4096

static void set_epoch(struct store *store, uint64_t epoch) {
    store->epoch = epoch;
    for (uint32_t i = 0, count = store->table_count; i < count; i++) {
        store->tables[store->ids[i]].epoch = epoch;
    }
}

static void draw_epochs(struct store *store) {
    set_epoch(store,
              atomic_fetch_add_explicit(&store->lineage->next_epoch, EPOCHS_A_DRAW, memory_order_relaxed));
    store->epoch_end = store->epoch + EPOCHS_A_DRAW;
}

void idm_store_advance(struct store *store) {
    if (store->lineage && store->epoch + 1 == store->epoch_end) {
        draw_epochs(store);
    } else {
        set_epoch(store, store->epoch + 1);
    }
}

bool idm_store_found_lineage(struct store *store) {
    if (store->lineage) {
        return true;
    }
    store->lineage = idm_allocate(&store->allocator, sizeof *store->lineage);
    if (!store->lineage) {
        return false;
    }
    store->epoch_end = store->epoch + EPOCHS_A_DRAW;
    atomic_init(&store->lineage->references, 1);
    atomic_init(&store->lineage->next_epoch, store->epoch_end);
    store->lineage->allocator = store->allocator;
    return true;
}

static void leave_lineage(struct store *store) {
    struct lineage *lineage = store->lineage;
    store->lineage = NULL;
    if (lineage && atomic_fetch_sub_explicit(&lineage->references, 1, memory_order_acq_rel) == 1) {
        idem_allocator allocator = lineage->allocator;
        idm_release(&allocator, lineage, sizeof *lineage);
    }
}

void idm_store_join_lineage(struct store *store, const struct store *kin) {
    leave_lineage(store);
    if (kin->lineage) {
        atomic_fetch_add_explicit(&kin->lineage->references, 1, memory_order_relaxed);
        store->lineage = kin->lineage;
        draw_epochs(store);
    } else {
        set_epoch(store, kin->epoch); // each goes on alone from here
    }
}

void idm_store_init(struct store *store, const idem_allocator *allocator) {
    memset(store, 0, sizeof *store);
    store->epoch = 1;
    if (allocator) {
        store->allocator = *allocator;
    }
}

void idm_store_add_table(struct store *store, const struct table_type *type) {
    CHECK(type->id > 0 && type->id < TABLE_ID_LIMIT && !store->tables[type->id].type);
    CHECK((type->id >= FIRST_CACHE_ID) == ((type->flags & TABLE_CACHE) != 0));
    idm_table_init(&store->tables[type->id], type, &store->allocator);
    store->tables[type->id].epoch = store->epoch;

    uint32_t place = store->table_count++;
    for (; place > 0 && store->ids[place - 1] > type->id; place--) {
        store->ids[place] = store->ids[place - 1];
    }
    store->ids[place] = type->id;
}

void idm_store_free(struct store *store) {
    for (uint32_t i = 0; i < store->table_count; i++) {
        idm_table_free(&store->tables[store->ids[i]]);
    }
    idm_release(&store->allocator, store->nursery, store->nursery_size);
    store->nursery = NULL;
    leave_lineage(store);
    set_epoch(store, 1);
}

static void point_tables_at_allocator(struct store *store) {
    for (uint32_t i = 0; i < store->table_count; i++) {
        store->tables[store->ids[i]].allocator = &store->allocator;
    }
}

void idm_store_swap(struct store *a, struct store *b) {
    struct store held = *a;
    *a = *b;
    *b = held;
    point_tables_at_allocator(a);
    point_tables_at_allocator(b);
}
