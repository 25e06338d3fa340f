// The public calls on blocks. The game changes a staging copy, so that every write passes the gate.
#include "replay/block.h"

#include "core/endian.h"
#include "replay/block_state.h"

#include <string.h>

enum staging_use { STAGING_FREE, STAGING_OPEN, STAGING_ABANDONED };

// Only a free one's memory may move: the game holds a pointer to the others'.
struct staging {
    idem_block block;
    enum staging_use use;
    struct buffer bytes;
};

static size_t staging_count(const struct replay_state *state) {
    return state ? state->stagings.size / sizeof(struct staging) : 0;
}

static struct staging *staging_at(const struct replay_state *state, size_t index) {
    return (struct staging *)(void *)state->stagings.data + index;
}

static bool is_staging_of(const struct staging *staging, idem_block block) {
    return staging->use != STAGING_FREE && staging->block.index == block.index &&
           staging->block.generation == block.generation;
}

static struct staging *open_staging(const idem_world *world, idem_block block) {
    for (size_t i = 0; i < staging_count(world->replay); i++) {
        struct staging *staging = staging_at(world->replay, i);
        if (staging->use == STAGING_OPEN && is_staging_of(staging, block)) {
            return staging;
        }
    }
    return NULL;
}

// Returns whether the block had any.
static bool free_stagings(idem_world *world, idem_block block) {
    bool had_any = false;
    for (size_t i = 0; i < staging_count(world->replay); i++) {
        struct staging *staging = staging_at(world->replay, i);
        if (is_staging_of(staging, block)) {
            staging->use = STAGING_FREE;
            had_any = true;
        }
    }
    return had_any;
}

// One with room for `size` bytes, or null. The block's own abandoned one comes first, so that a game that
// never closes after a restore does not pile them up.
static struct staging *take_staging(idem_world *world, idem_block block, size_t size) {
    struct replay_state *state = idm_replay_state(world);
    struct staging *taken = NULL;
    for (size_t i = 0; i < staging_count(state); i++) {
        struct staging *staging = staging_at(state, i);
        if (is_staging_of(staging, block) && staging->bytes.capacity >= size) {
            return staging;
        }
        if (staging->use == STAGING_FREE && !taken) {
            taken = staging;
        }
    }
    if (state && !taken) {
        taken = buffer_extend(&state->stagings, &world->store.allocator, sizeof *taken);
        if (taken) {
            *taken = (struct staging){.use = STAGING_FREE};
        }
    }
    return taken && idm_buffer_reserve(&taken->bytes, &world->store.allocator, size) ? taken : NULL;
}

idem_status idm_blocks_allow_step(idem_world *world) {
    for (size_t i = 0; i < staging_count(world->replay); i++) {
        const struct staging *staging = staging_at(world->replay, i);
        if (staging->use == STAGING_OPEN) {
            return FAIL(&world->error, IDEM_INVALID, "block \"%s\" is open: close it before stepping",
                        (const char *)idm_block_at(&world->store, staging->block.index)->name);
        }
    }
    return IDEM_OK;
}

void idm_blocks_abandon(struct replay_state *state) {
    for (size_t i = 0; i < staging_count(state); i++) {
        if (staging_at(state, i)->use == STAGING_OPEN) {
            staging_at(state, i)->use = STAGING_ABANDONED;
        }
    }
}

void idm_blocks_release(struct replay_state *state, const idem_allocator *allocator) {
    for (size_t i = 0; i < staging_count(state); i++) {
        idm_buffer_free(&staging_at(state, i)->bytes, allocator);
    }
    idm_buffer_free(&state->stagings, allocator);
    idm_buffer_free(&state->payload, allocator);
}

// Payloads

static idem_status begin_payload(idem_world *world) {
    struct replay_state *state = idm_replay_state(world);
    if (!state) {
        return FAIL_MEMORY(&world->error);
    }
    state->payload.size = 0;
    return IDEM_OK;
}

static idem_status submit_with_payload(idem_world *world, struct command *command) {
    command->payload_size = world->replay->payload.size;
    command->payload = command->payload_size > 0 ? world->replay->payload.data : NULL;
    return idm_submit(world, command);
}

// Returns the payload's copy of the bytes, or null.
static unsigned char *add_range(idem_world *world, uint32_t offset, const void *bytes, uint32_t size) {
    unsigned char *range =
        buffer_extend(&world->replay->payload, &world->store.allocator, BLOCK_RANGE_HEAD_SIZE + (size_t)size);
    if (!range) {
        return NULL;
    }
    store_u32(range, offset);
    store_u32(range + 4, size);
    return memcpy(range + BLOCK_RANGE_HEAD_SIZE, bytes, size);
}

static uint32_t next_difference(const unsigned char *a, const unsigned char *b, uint32_t at, uint32_t size) {
    while (size - at >= BLOCK_LINE_SIZE && memcmp(a + at, b + at, BLOCK_LINE_SIZE) == 0) {
        at += BLOCK_LINE_SIZE;
    }
    while (at < size && a[at] == b[at]) {
        at++;
    }
    return at;
}

// Changes that are closer together than a range's head share a range.
static idem_status add_changed_ranges(idem_world *world, const unsigned char *before,
                                      const unsigned char *after, uint32_t size) {
    for (uint32_t start = next_difference(before, after, 0, size); start < size;) {
        uint32_t end = start + 1;
        for (uint32_t at = end; at < size && at - end <= BLOCK_RANGE_HEAD_SIZE; at++) {
            end = before[at] != after[at] ? at + 1 : end;
        }
        if (!add_range(world, start, after + start, end - start)) {
            return FAIL_MEMORY(&world->error);
        }
        start = next_difference(before, after, end, size);
    }
    return IDEM_OK;
}

static idem_status submit_ranges(idem_world *world, idem_block block) {
    struct change_block change = {block};
    return submit_with_payload(world, &(struct command){.type = &idm_write_block, .record = &change});
}

static idem_status add_fields(idem_world *world, const idem_block_field *fields, size_t count, int depth) {
    struct buffer *payload = &world->replay->payload;
    if (count > IDEM_BLOCK_MAX_FIELDS) {
        return FAIL(&world->error, IDEM_INVALID, "%s is %zu, but a block's fields are no more than %d",
                    depth == 0 ? "field_count" : "member_count", count, IDEM_BLOCK_MAX_FIELDS);
    }
    for (size_t i = 0; i < count; i++) {
        TRY(require(fields, depth == 0 ? "fields" : "a struct's members", &world->error));
        TRY(require(fields[i].name, "a field's name", &world->error));
        if (depth > IDEM_BLOCK_MAX_DEPTH ||
            payload->size == IDEM_BLOCK_MAX_FIELDS * sizeof(struct block_field)) {
            return FAIL(&world->error, IDEM_INVALID, "fields are more than %d, or nest more than %d deep",
                        IDEM_BLOCK_MAX_FIELDS, IDEM_BLOCK_MAX_DEPTH);
        }
        size_t at = payload->size;
        if (!buffer_extend(payload, &world->store.allocator, sizeof(struct block_field))) {
            return FAIL_MEMORY(&world->error);
        }
        TRY(add_fields(world, fields[i].members, fields[i].member_count, depth + 1));
        struct block_field field = {.type = (uint32_t)fields[i].type,
                                    .offset = fields[i].offset,
                                    .count = fields[i].count,
                                    .struct_size = fields[i].struct_size,
                                    .descendants = (uint32_t)((payload->size - at) / sizeof field - 1)};
        idm_block_name_set(field.name, fields[i].name);
        idm_records_swap(&idm_block_fields_table.record, &field, 1);
        memcpy(payload->data + at, &field, sizeof field);
    }
    return IDEM_OK;
}

// The public calls

static idem_status check_size(idem_world *world, size_t size) {
    if (size > IDEM_BLOCK_MAX_SIZE) {
        return FAIL(&world->error, IDEM_INVALID, "size is %zu, outside 0 to %d", size, IDEM_BLOCK_MAX_SIZE);
    }
    return IDEM_OK;
}

// For the calls that change a block, none of which may find it open.
static idem_status get_closed(idem_world *world, idem_block block, const struct block_record **record) {
    TRY(require_sound(world, world ? &world->error : NULL));
    TRY(idm_block_get(&world->store, block, record, &world->error));
    if (open_staging(world, block)) {
        return FAIL(&world->error, IDEM_INVALID, "block \"%s\" is open: close it first",
                    (const char *)(*record)->name);
    }
    return IDEM_OK;
}

idem_block idem_block_create(idem_world *world, const char *name, size_t size, const idem_block_field *fields,
                             size_t field_count) {
    if (!world || require(name, "name", &world->error) != IDEM_OK || check_size(world, size) != IDEM_OK ||
        begin_payload(world) != IDEM_OK || add_fields(world, fields, field_count, 0) != IDEM_OK) {
        return (idem_block){0, 0};
    }
    struct create_block create = {.size = (uint32_t)size};
    idm_block_name_set(create.name, name);
    struct command command = {.type = &idm_create_block, .record = &create};
    if (submit_with_payload(world, &command) != IDEM_OK) {
        return (idem_block){0, 0};
    }
    return (idem_block){command.result.handle[0], command.result.handle[1]};
}

idem_status idem_block_destroy(idem_world *world, idem_block block) {
    const struct block_record *record;
    TRY(get_closed(world, block, &record));
    struct change_block destroy = {block};
    return idm_submit(world, &(struct command){.type = &idm_destroy_block, .record = &destroy});
}

idem_status idem_block_resize(idem_world *world, idem_block block, size_t size) {
    const struct block_record *record;
    TRY(get_closed(world, block, &record));
    TRY(check_size(world, size));
    struct resize_block resize = {block, (uint32_t)size};
    return idm_submit(world, &(struct command){.type = &idm_resize_block, .record = &resize});
}

idem_block idem_block_find(const idem_world *world, const char *name) {
    if (!world || !name) {
        return (idem_block){0, 0};
    }
    unsigned char padded[IDEM_BLOCK_NAME_SIZE];
    idm_block_name_set(padded, name);
    return idm_block_named(&world->store, padded);
}

bool idem_block_exists(const idem_world *world, idem_block block) {
    const struct block_record *record;
    return world && idm_block_get(&world->store, block, &record, NULL) == IDEM_OK;
}

idem_status idem_world_blocks(const idem_world *world, idem_block *blocks, size_t capacity, size_t *count,
                              idem_error *error) {
    TRY(require_sound(world, error));
    TRY(capacity > 0 ? require(blocks, "blocks", error) : IDEM_OK);
    TRY(require(count, "count", error));
    *count = 0;
    for (uint32_t index = 0; index < world->store.tables[TABLE_BLOCKS].count; index++) {
        const struct block_record *record = idm_block_at(&world->store, index);
        if (record && (*count)++ < capacity) {
            blocks[*count - 1] = (idem_block){index, record->generation};
        }
    }
    return IDEM_OK;
}

idem_status idem_block_read_info(const idem_world *world, idem_block block, idem_block_info *info,
                                 idem_error *error) {
    TRY(require(world, "world", error));
    TRY(require(info, "info", error));
    const struct block_record *record;
    TRY(idm_block_get(&world->store, block, &record, error));
    memcpy(info->name, record->name, sizeof info->name);
    info->size = record->size;
    return IDEM_OK;
}

static void copy_out(const struct store *store, const struct block_record *record, uint32_t offset,
                     void *bytes, uint32_t size) {
    memcpy(bytes, idm_block_bytes(store, record) + offset, size);
    idm_layout_swap(idm_block_layout(store, record), offset, bytes, size);
}

void *idem_block_open(idem_world *world, idem_block block) {
    const struct block_record *record;
    if (get_closed(world, block, &record) != IDEM_OK) {
        return NULL;
    }
    struct staging *staging = take_staging(world, block, record->size > 0 ? record->size : 1);
    if (!staging) {
        (void)FAIL_MEMORY(&world->error);
        return NULL;
    }
    staging->block = block;
    staging->use = STAGING_OPEN;
    copy_out(&world->store, record, 0, staging->bytes.data, record->size);
    return staging->bytes.data;
}

static idem_status store_staging(idem_world *world, const struct staging *staging) {
    const struct block_record *record = idm_block_at(&world->store, staging->block.index);
    struct layout layout = idm_block_layout(&world->store, record);
    TRY(begin_payload(world));
    idm_layout_swap(layout, 0, staging->bytes.data, record->size);
    idem_status status =
        add_changed_ranges(world, idm_block_bytes(&world->store, record), staging->bytes.data, record->size);
    idm_layout_swap(layout, 0, staging->bytes.data, record->size); // it stays open if this fails
    return status == IDEM_OK && world->replay->payload.size > 0 ? submit_ranges(world, staging->block)
                                                                : status;
}

idem_status idem_block_close(idem_world *world, idem_block block) {
    TRY(require_sound(world, world ? &world->error : NULL));
    const struct staging *staging = open_staging(world, block);
    if (staging) {
        TRY(store_staging(world, staging));
    }
    TRY(idem_block_discard(world, block));
    if (!staging) {
        return FAIL(&world->error, IDEM_INVALID, "block's changes were discarded by a restore or a load");
    }
    return IDEM_OK;
}

idem_status idem_block_discard(idem_world *world, idem_block block) {
    TRY(require(world, "world", NULL));
    if (free_stagings(world, block)) {
        return IDEM_OK;
    }
    const struct block_record *record;
    TRY(idm_block_get(&world->store, block, &record, &world->error));
    return FAIL(&world->error, IDEM_INVALID, "block is not open");
}

idem_status idem_block_read(const idem_world *world, idem_block block, size_t offset, void *bytes,
                            size_t size, idem_error *error) {
    TRY(require(world, "world", error));
    const struct block_record *record;
    TRY(idm_block_get(&world->store, block, &record, error));
    TRY(idm_layout_check_range(idm_block_layout(&world->store, record), offset, size, error));
    if (size > 0) {
        TRY(require(bytes, "bytes", error));
        copy_out(&world->store, record, (uint32_t)offset, bytes, (uint32_t)size);
    }
    return IDEM_OK;
}

idem_status idem_block_write(idem_world *world, idem_block block, size_t offset, const void *bytes,
                             size_t size) {
    const struct block_record *record;
    TRY(get_closed(world, block, &record));
    struct layout layout = idm_block_layout(&world->store, record);
    TRY(idm_layout_check_range(layout, offset, size, &world->error));
    if (size == 0) {
        return IDEM_OK;
    }
    TRY(require(bytes, "bytes", &world->error));
    TRY(begin_payload(world));
    unsigned char *copy = add_range(world, (uint32_t)offset, bytes, (uint32_t)size);
    if (!copy) {
        return FAIL_MEMORY(&world->error);
    }
    idm_layout_swap(layout, (uint32_t)offset, copy, (uint32_t)size);
    return submit_ranges(world, block);
}
