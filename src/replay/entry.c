// Writing a recording's entries, reading them, and turning them back into commands.
#include "replay/entry.h"

#include "replay/image.h"
#include "replay/image_trees.h"

#include <inttypes.h>
#include <string.h>

#define MAX_ENTRY_SIZE 0xF0000000U // so that a packet's sizes fit 32 bits, even if it does not compress
#define HASH_SIZE 8

// How a command gives its asset.
enum { ASSET_NONE = 0, ASSET_IN_SLOT = 1, ASSET_IN_ENTRY = 2, ASSET_AS_TREE = 3 };

// Appends bytes; once memory has run out it does nothing.
struct builder {
    struct buffer *out;
    const idem_allocator *allocator;
    bool is_out_of_memory;
};

static void put(struct builder *builder, const void *bytes, size_t size) {
    if (size == 0 || builder->is_out_of_memory) {
        return;
    }
    void *room = buffer_extend(builder->out, builder->allocator, size);
    builder->is_out_of_memory = !room;
    if (room) {
        memcpy(room, bytes, size);
    }
}

static void put_number(struct builder *builder, uint64_t value, size_t size) {
    unsigned char bytes[8];
    store_u64(bytes, value);
    put(builder, bytes, size);
}

static struct builder begin_entry(struct buffer *out, const idem_allocator *allocator, enum entry_kind kind) {
    struct builder builder = {out, allocator, false};
    out->size = 0;
    put_number(&builder, (uint64_t)kind, ENTRY_HEAD_SIZE);
    return builder;
}

static idem_status end_entry(const struct builder *builder, idem_error *error) {
    if (builder->is_out_of_memory) {
        return FAIL_MEMORY(error);
    }
    if (builder->out->size > MAX_ENTRY_SIZE) {
        return FAIL(error, IDEM_LIMIT, "a state or command of %zu bytes is too large to record",
                    builder->out->size);
    }
    store_u32(builder->out->data + 1, (uint32_t)(builder->out->size - ENTRY_HEAD_SIZE));
    return IDEM_OK;
}

idem_status idm_entry_write_point(struct buffer *out, const idem_allocator *allocator, enum entry_kind kind,
                                  uint64_t hash, const idem_world *world, idem_error *error) {
    struct builder builder = begin_entry(out, allocator, kind);
    put_number(&builder, hash, HASH_SIZE);
    if (has_image(kind)) {
        TRY(idm_image_write(world, out, error));
    }
    return end_entry(&builder, error);
}

// A command adds at most one user to its asset, so one with more was in its slot before the command.
static void put_asset(struct builder *builder, const struct store *store, const idem_asset *asset) {
    uint32_t slot = asset ? idm_store_find_asset(store, asset) : NO_INDEX;
    const struct asset_slot *held =
        slot != NO_INDEX ? table_read(&store->tables[TABLE_ASSET_SLOTS], slot) : NULL;
    if (!asset) {
        put_number(builder, ASSET_NONE, 1);
    } else if (held && held->users > 1) {
        put_number(builder, ASSET_IN_SLOT, 1);
        put_number(builder, slot, 4);
    } else if (asset_id_has_children(asset->type->id)) {
        put_number(builder, ASSET_AS_TREE, 1);
        struct forest forest = {.allocator = builder->allocator};
        builder->is_out_of_memory |= !idm_forest_write(&forest, asset, builder->out);
        idm_forest_free(&forest);
    } else {
        put_number(builder, ASSET_IN_ENTRY, 1);
        put_number(builder, asset->type->id, 4);
        put_number(builder, asset->size, 4);
        put(builder, asset->bytes, asset->size);
    }
}

static void copy_record(void *to, const void *from, const struct record_type *type) {
    CHECK(type->size <= COMMAND_MAX_RECORD);
    if (type->size > 0) {
        memcpy(to, from, type->size);
        idm_records_swap(type, to, 1);
    }
}

idem_status idm_entry_write_command(struct buffer *out, const idem_world *world,
                                    const struct command *command, idem_error *error) {
    struct builder builder = begin_entry(out, &world->store.allocator, ENTRY_COMMAND);
    unsigned char record[COMMAND_MAX_RECORD];
    copy_record(record, command->record, &command->type->record);
    put_number(&builder, command->type->id, 4);
    put(&builder, record, command->type->record.size);
    put_asset(&builder, &world->store, command->asset);
    put(&builder, command->payload, command->payload_size);
    return end_entry(&builder, error);
}

static idem_status take(struct span *rest, size_t size, struct span *taken, idem_error *error) {
    *taken = (struct span){span_take(rest, size), size};
    return taken->data ? IDEM_OK : FAIL(error, IDEM_DAMAGED, "an entry is cut short");
}

static idem_status take_u32(struct span *rest, uint32_t *value, idem_error *error) {
    struct span bytes;
    TRY(take(rest, 4, &bytes, error));
    *value = load_u32(bytes.data);
    return IDEM_OK;
}

idem_status idm_entry_take(struct span *rest, struct entry *entry, idem_error *error) {
    struct span head;
    TRY(take(rest, ENTRY_HEAD_SIZE, &head, error));
    *entry = (struct entry){.kind = head.data[0]};
    return take(rest, load_u32(head.data + 1), &entry->body, error);
}

idem_status idm_entry_read(struct span *rest, struct entry *entry, idem_error *error) {
    TRY(idm_entry_take(rest, entry, error));
    if (is_point(entry->kind)) {
        struct span hash;
        TRY(take(&entry->body, HASH_SIZE, &hash, error));
        entry->hash = load_u64(hash.data);
        if (entry->body.size > 0 && !has_image(entry->kind)) {
            return FAIL(error, IDEM_DAMAGED, "an entry of kind %u is too long", entry->kind);
        }
    } else if (entry->kind != ENTRY_COMMAND && entry->kind < FIRST_OPTIONAL_ENTRY) {
        return FAIL(error, IDEM_UNSUPPORTED, "an entry is of kind %u, which this build lacks", entry->kind);
    }
    return IDEM_OK;
}

static idem_status take_asset_in_slot(const idem_world *world, struct span *rest, const idem_asset **asset,
                                      idem_error *error) {
    uint32_t slot;
    TRY(take_u32(rest, &slot, error));
    *asset =
        slot < world->store.tables[TABLE_ASSET_SLOTS].count ? idm_store_asset(&world->store, slot) : NULL;
    idem_asset_retain(*asset);
    return *asset ? IDEM_OK : FAIL(error, IDEM_DIVERGED, "the world has no asset %" PRIu32, slot);
}

static idem_status take_asset_in_entry(const idem_world *world, struct span *rest, const idem_asset **asset,
                                       idem_error *error) {
    uint32_t type_id;
    uint32_t size;
    struct span bytes;
    TRY(take_u32(rest, &type_id, error));
    TRY(take_u32(rest, &size, error));
    TRY(take(rest, size, &bytes, error));
    const struct asset_type *type = idm_find_asset_type(world->engine->asset_types, type_id);
    if (!type) {
        return FAIL(error, IDEM_UNSUPPORTED, "an asset is of type %" PRIu32 ", which this build lacks",
                    type_id);
    }
    if (asset_id_has_children(type_id)) {
        return FAIL(error, IDEM_DAMAGED, "a command's asset is not given as the tree that it is");
    }
    idem_asset *made = NULL;
    idem_error cause;
    idem_status status = idm_asset_create(type, bytes.data, size, &world->store.allocator, &made, &cause);
    if (status != IDEM_OK) {
        status = status == IDEM_OUT_OF_MEMORY ? status : IDEM_DAMAGED;
        return FAIL(error, status, "a command's asset: %s", cause.message);
    }
    *asset = made;
    return IDEM_OK;
}

static idem_status take_asset_as_tree(const idem_world *world, struct span *rest, const idem_asset **asset,
                                      idem_error *error) {
    struct forest forest = {
        .allocator = &world->store.allocator, .types = world->engine->asset_types, .limits = &world->limits};
    const idem_asset *root;
    idem_error cause;
    idem_status status = idm_forest_read(&forest, rest, &root, &cause);
    if (status == IDEM_OK) {
        idem_asset_retain(root);
        *asset = root;
    } else {
        status = as_file_fault(status);
        idm_error_set(error, status, "a command's asset: %s", cause.message);
    }
    idm_forest_free(&forest);
    return status;
}

// The caller releases the asset.
static idem_status take_asset(const idem_world *world, struct span *rest, const idem_asset **asset,
                              idem_error *error) {
    struct span form;
    TRY(take(rest, 1, &form, error));
    switch (form.data[0]) {
    case ASSET_NONE:
        return IDEM_OK;
    case ASSET_IN_SLOT:
        return take_asset_in_slot(world, rest, asset, error);
    case ASSET_IN_ENTRY:
        return take_asset_in_entry(world, rest, asset, error);
    case ASSET_AS_TREE:
        return take_asset_as_tree(world, rest, asset, error);
    default:
        return FAIL(error, IDEM_DAMAGED, "a command gives its asset in no known way");
    }
}

static idem_status submit(idem_world *world, struct command *command, idem_error *error) {
    const struct command_type *type = command->type;
    if ((command->asset && !type->takes_asset) || (command->payload && !type->takes_payload)) {
        return FAIL(error, IDEM_DAMAGED, "the command %s has an asset or a payload that it does not take",
                    type->record.name);
    }
    idem_status status = idm_submit(world, command);
    if (status == IDEM_OK) {
        return IDEM_OK;
    }
    status = status == IDEM_OUT_OF_MEMORY || world->limit_met.status != IDEM_OK ? status : IDEM_DIVERGED;
    return FAIL(error, status, "the world refuses the command %s: %s", type->record.name,
                world->error.message);
}

idem_status idm_entry_submit(idem_world *world, struct span body, idem_error *error) {
    uint32_t id;
    TRY(take_u32(&body, &id, error));
    if (id == COMMAND_STEP) {
        return FAIL(error, IDEM_DAMAGED, "a step has no hash");
    }
    struct command command = {.type = idm_command_type(world, id)};
    if (!command.type) {
        return FAIL(error, IDEM_UNSUPPORTED, "a command is of type %" PRIu32 ", which this build lacks", id);
    }
    struct span stored;
    TRY(take(&body, command.type->record.size, &stored, error));
    _Alignas(8) unsigned char record[COMMAND_MAX_RECORD];
    copy_record(record, stored.data, &command.type->record);
    command.record = stored.size > 0 ? record : NULL;
    TRY(take_asset(world, &body, &command.asset, error));
    command.payload = body.size > 0 ? body.data : NULL;
    command.payload_size = body.size;

    idem_status status = submit(world, &command, error);
    idem_asset_release(command.asset);
    return status;
}
