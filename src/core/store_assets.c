// The slots through which a store's records refer to assets.
#include "core/store.h"

static const struct field slot_fields[] = {
    RANGE_FIELD(struct asset_slot, users, FIELD_U32, 1, UINT32_MAX),
    ANY_FIELD(struct asset_slot, type, FIELD_U32),
    ANY_FIELD(struct asset_slot, hash, FIELD_U64),
};

const struct table_type idm_asset_slots_table = {
    .id = TABLE_ASSET_SLOTS,
    .flags = TABLE_SLOTS,
    .record = RECORD_TYPE("assets", struct asset_slot, slot_fields),
};

const struct table_type idm_asset_pointers_table = {
    .id = CACHE_ASSET_POINTERS,
    .flags = TABLE_CACHE | TABLE_ASSETS,
    .record = {"asset pointers", sizeof(const idem_asset *), NULL, 0},
};

static const struct asset_slot *read_slot(const struct store *store, uint32_t slot) {
    return table_read(&store->tables[TABLE_ASSET_SLOTS], slot);
}

static void set_slot_count(struct store *store, uint32_t count) {
    idm_table_set_count(&store->tables[TABLE_ASSET_SLOTS], count);
    idm_table_set_count(&store->tables[CACHE_ASSET_POINTERS], count);
}

const idem_asset *idm_store_asset(const struct store *store, uint32_t slot) {
    return *(const idem_asset *const *)table_read(&store->tables[CACHE_ASSET_POINTERS], slot);
}

bool idm_store_reserve_asset(struct store *store) {
    uint32_t capacity = store->tables[TABLE_ASSET_SLOTS].count + 1;
    return idm_table_reserve(&store->tables[TABLE_ASSET_SLOTS], capacity) &&
           idm_table_reserve(&store->tables[CACHE_ASSET_POINTERS], capacity);
}

uint32_t idm_store_find_asset(const struct store *store, const idem_asset *asset) {
    for (uint32_t slot = 0; slot < store->tables[TABLE_ASSET_SLOTS].count; slot++) {
        if (read_slot(store, slot)->hash == asset->hash &&
            idm_asset_equal(idm_store_asset(store, slot), asset)) {
            return slot;
        }
    }
    return NO_INDEX;
}

static uint32_t fill_lowest_free_slot(struct store *store, const idem_asset *asset) {
    struct table *slots = &store->tables[TABLE_ASSET_SLOTS];
    uint32_t slot = 0;
    while (slot < slots->count && read_slot(store, slot)->users != 0) {
        slot++;
    }
    if (slot == slots->count) {
        set_slot_count(store, slot + 1);
    }
    *(struct asset_slot *)table_write(slots, slot) = (struct asset_slot){0, asset->type->id, asset->hash};
    *(const idem_asset **)table_write(&store->tables[CACHE_ASSET_POINTERS], slot) = asset;
    idem_asset_retain(asset);
    return slot;
}

uint32_t idm_store_use_asset(struct store *store, const idem_asset *asset) {
    uint32_t slot = idm_store_find_asset(store, asset);
    if (slot == NO_INDEX) {
        slot = fill_lowest_free_slot(store, asset);
    }
    struct asset_slot *record = table_write(&store->tables[TABLE_ASSET_SLOTS], slot);
    record->users++;
    return slot;
}

void idm_store_drop_asset(struct store *store, uint32_t slot) {
    struct table *slots = &store->tables[TABLE_ASSET_SLOTS];
    struct asset_slot *record = table_write(slots, slot);
    CHECK(record->users > 0);
    if (--record->users > 0) {
        return;
    }
    *record = (struct asset_slot){0};
    const idem_asset **pointer = table_write(&store->tables[CACHE_ASSET_POINTERS], slot);
    idem_asset_release(*pointer);
    *pointer = NULL;

    uint32_t count = slots->count;
    while (count > 0 && read_slot(store, count - 1)->users == 0) {
        count--;
    }
    set_slot_count(store, count);
}
