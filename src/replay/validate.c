// The checks on a state that follow from the descriptions of its tables.
#include "replay/validate.h"

#include <inttypes.h>
#include <stdlib.h>

struct validation {
    const struct store *store;
    struct field_scale scale;
    uint64_t *asset_users; // the references to each asset slot that were seen
    idem_error *error;
};

static bool is_zero(const unsigned char *bytes, size_t size) {
    return bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0;
}

static bool is_live(const struct store *store, const struct table *table, uint32_t index) {
    if (index >= table->count ||
        ((table->type->flags & TABLE_SLOTS) && is_zero(table_read(table, index), 4))) {
        return false;
    }
    return table->type->beside == 0 || is_live(store, &store->tables[table->type->beside], index);
}

static idem_status check_count(const struct validation *validation, const struct table *table) {
    const struct table_type *type = table->type;
    bool belongs = type->only_in == 0 || type->only_in == validation->scale.dimensions;
    uint32_t due = !belongs ? 0 : type->beside ? validation->store->tables[type->beside].count : table->count;
    if (table->count != due) {
        return FAIL(validation->error, IDEM_DAMAGED, "the %s table has %" PRIu32 " records, not %" PRIu32,
                    type->record.name, table->count, due);
    }
    if ((type->flags & TABLE_SLOTS) && due > 0 && !is_live(validation->store, table, due - 1)) {
        return FAIL(validation->error, IDEM_DAMAGED, "the %s table ends with a free slot", type->record.name);
    }
    return IDEM_OK;
}

static idem_status check_references(struct validation *validation, const struct field *field,
                                    const void *record) {
    const struct table *target = &validation->store->tables[field->refers];
    for (uint32_t element = 0; element < field_length(field); element++) {
        uint32_t index = (uint32_t)field_bits(field, record, element);
        if (index == NO_INDEX && (field->flags & FIELD_OPTIONAL)) {
            continue;
        }
        if (!is_live(validation->store, target, index)) {
            return FAIL(validation->error, IDEM_DAMAGED, "%s is %" PRIu32 ", which is none of the %s",
                        idm_element_name(field, element).text, index,
                        target->type ? target->type->record.name : "records");
        }
        if (field->refers == TABLE_ASSET_SLOTS) {
            validation->asset_users[index]++;
        }
    }
    return IDEM_OK;
}

static idem_status check_record(struct validation *validation, const struct table *table, uint32_t index) {
    const struct record_type *type = &table->type->record;
    const void *record = table_read(table, index);
    if (!is_live(validation->store, table, index)) {
        return is_zero(record, type->size)
                   ? IDEM_OK
                   : FAIL(validation->error, IDEM_DAMAGED, "it is free, but not all zero");
    }
    TRY(idm_record_check(type, record, validation->scale, validation->error));
    for (uint32_t i = 0; i < type->field_count; i++) {
        if (type->fields[i].refers != 0) {
            TRY(check_references(validation, &type->fields[i], record));
        }
    }
    return IDEM_OK;
}

static idem_status check_asset(const struct validation *validation, uint32_t slot) {
    const struct asset_slot *record = table_read(&validation->store->tables[TABLE_ASSET_SLOTS], slot);
    const idem_asset *asset = idm_store_asset(validation->store, slot);
    if (record->users != validation->asset_users[slot]) {
        return FAIL(validation->error, IDEM_DAMAGED, "users is %" PRIu32 ", but %" PRIu64 " refer to it",
                    record->users, validation->asset_users[slot]);
    }
    if (record->users == 0) {
        return IDEM_OK;
    }
    if (!asset) {
        return FAIL(validation->error, IDEM_DAMAGED, "its bytes are missing");
    }
    if (asset->hash != record->hash || asset->type->id != record->type) {
        return FAIL(validation->error, IDEM_DAMAGED, "its bytes do not match its hash and type");
    }
    if (asset->type->dimensions != 0 && asset->type->dimensions != validation->scale.dimensions) {
        return FAIL(validation->error, IDEM_DAMAGED, "it is of the other dimension");
    }
    return IDEM_OK;
}

static idem_status at_record(idem_status status, const struct table *table, uint32_t index,
                             idem_error *error) {
    if (status != IDEM_OK) {
        idm_error_prefix(error, "%s[%" PRIu32 "]: ", table->type->record.name, index);
    }
    return status;
}

static idem_status check_tables(struct validation *validation) {
    const struct store *store = validation->store;
    for (uint32_t id = 1; id < FIRST_CACHE_ID; id++) {
        if (store->tables[id].type) {
            TRY(check_count(validation, &store->tables[id]));
        }
    }
    for (const struct table *table = store->tables; table < store->tables + FIRST_CACHE_ID; table++) {
        for (uint32_t index = 0; index < table->count; index++) {
            TRY(at_record(check_record(validation, table, index), table, index, validation->error));
        }
    }
    const struct table *slots = &store->tables[TABLE_ASSET_SLOTS];
    for (uint32_t slot = 0; slot < slots->count; slot++) {
        TRY(at_record(check_asset(validation, slot), slots, slot, validation->error));
    }
    return IDEM_OK;
}

static int compare_assets(const void *a, const void *b) {
    return idm_asset_compare(*(const idem_asset *const *)a, *(const idem_asset *const *)b);
}

static idem_status check_assets_differ(const struct store *store, const idem_asset **sorted,
                                       idem_error *error) {
    size_t count = 0;
    for (uint32_t slot = 0; slot < store->tables[TABLE_ASSET_SLOTS].count; slot++) {
        if (idm_store_asset(store, slot)) {
            sorted[count++] = idm_store_asset(store, slot);
        }
    }
    qsort((void *)sorted, count, sizeof(const idem_asset *), compare_assets);
    for (size_t i = 1; i < count; i++) {
        if (idm_asset_equal(sorted[i - 1], sorted[i])) {
            return FAIL(error, IDEM_DAMAGED, "two slots hold the same asset, %016" PRIx64, sorted[i]->hash);
        }
    }
    return IDEM_OK;
}

static idem_status check_store(const idem_world *world, idem_error *error) {
    const struct store *store = &world->store;
    size_t slots = store->tables[TABLE_ASSET_SLOTS].count;
    size_t room = slots * (sizeof(uint64_t) + sizeof(const idem_asset *));
    uint64_t *users = idm_allocate_zeroed(&store->allocator, room);
    if (!users) {
        return FAIL_MEMORY(error);
    }
    struct validation validation = {store, world_field_scale(world), users, error};
    idem_status status = check_tables(&validation);
    if (status == IDEM_OK) {
        status = check_assets_differ(store, (const idem_asset **)(void *)(users + slots), error);
    }
    idm_release(&store->allocator, users, room);
    return status;
}

idem_status idm_world_validate(const idem_world *world, idem_error *error) {
    TRY(check_store(world, error));
    for (const struct layer *const *layer = world->engine->layers; *layer; layer++) {
        if ((*layer)->validate) {
            TRY((*layer)->validate(world, error));
        }
    }
    return IDEM_OK;
}
