// The tables that hold blocks, and the commands that change them.
#include "replay/block_state.h"

#include "core/endian.h"

#include <inttypes.h>
#include <string.h>

#define MAX_LINES (4 * (IDEM_BLOCK_MAX_SIZE / BLOCK_LINE_SIZE))

struct block_counter {
    uint32_t last_generation;
};

struct block_line {
    unsigned char bytes[BLOCK_LINE_SIZE];
};

static const struct field counter_fields[] = {
    RANGE_FIELD(struct block_counter, last_generation, FIELD_U32, 1, UINT32_MAX),
};

static const struct field block_fields[] = {
    ANY_FIELD(struct block_record, generation, FIELD_U32),
    RANGE_FIELD(struct block_record, size, FIELD_U32, 0, IDEM_BLOCK_MAX_SIZE),
    ANY_FIELD(struct block_record, first_line, FIELD_U32),
    ANY_FIELD(struct block_record, first_field, FIELD_U32),
    RANGE_FIELD(struct block_record, field_count, FIELD_U32, 0, IDEM_BLOCK_MAX_FIELDS),
    ANY_FIELD(struct block_record, name, FIELD_U8),
};

static const struct field field_fields[] = {
    ANY_FIELD(struct block_field, name, FIELD_U8),
    ANY_FIELD(struct block_field, type, FIELD_U32),
    ANY_FIELD(struct block_field, offset, FIELD_U32),
    ANY_FIELD(struct block_field, count, FIELD_U32),
    ANY_FIELD(struct block_field, struct_size, FIELD_U32),
    ANY_FIELD(struct block_field, descendants, FIELD_U32),
};

static const struct field line_fields[] = {ANY_FIELD(struct block_line, bytes, FIELD_U8)};

const struct table_type idm_block_counter_table = {
    .id = TABLE_BLOCK_COUNTER, .record = RECORD_TYPE("block_counter", struct block_counter, counter_fields)};
const struct table_type idm_blocks_table = {.id = TABLE_BLOCKS,
                                            .flags = TABLE_SLOTS,
                                            .record =
                                                RECORD_TYPE("blocks", struct block_record, block_fields)};
const struct table_type idm_block_fields_table = {
    .id = TABLE_BLOCK_FIELDS, .record = RECORD_TYPE("block_fields", struct block_field, field_fields)};
const struct table_type idm_block_lines_table = {
    .id = TABLE_BLOCK_LINES, .record = RECORD_TYPE("block_lines", struct block_line, line_fields)};

// Reading

const struct block_record *idm_block_at(const struct store *store, uint32_t index) {
    const struct table *blocks = &store->tables[TABLE_BLOCKS];
    const struct block_record *record = index < blocks->count ? table_read(blocks, index) : NULL;
    return record && record->generation != 0 ? record : NULL;
}

idem_status idm_block_get(const struct store *store, idem_block block, const struct block_record **record,
                          idem_error *error) {
    *record = idm_block_at(store, block.index);
    if (!*record || (*record)->generation != block.generation) {
        return FAIL(error, IDEM_STALE_HANDLE, "block is null, or was destroyed");
    }
    return IDEM_OK;
}

idem_block idm_block_named(const struct store *store, const unsigned char name[IDEM_BLOCK_NAME_SIZE]) {
    for (uint32_t index = 0; index < store->tables[TABLE_BLOCKS].count; index++) {
        const struct block_record *record = idm_block_at(store, index);
        if (record && memcmp(record->name, name, sizeof record->name) == 0) {
            return (idem_block){index, record->generation};
        }
    }
    return (idem_block){0, 0};
}

struct layout idm_block_layout(const struct store *store, const struct block_record *record) {
    const struct table *fields = &store->tables[TABLE_BLOCK_FIELDS];
    return (struct layout){record->field_count > 0 ? table_read(fields, record->first_field) : NULL,
                           record->field_count, record->size};
}

const unsigned char *idm_block_bytes(const struct store *store, const struct block_record *record) {
    static const unsigned char nothing[1];
    return record->size > 0 ? table_read(&store->tables[TABLE_BLOCK_LINES], record->first_line) : nothing;
}

static uint32_t lines_for(uint32_t size) {
    return (size + BLOCK_LINE_SIZE - 1) / BLOCK_LINE_SIZE;
}

static uint32_t last_generation(const struct store *store) {
    const struct table *counter = &store->tables[TABLE_BLOCK_COUNTER];
    return counter->count > 0 ? ((const struct block_counter *)table_read(counter, 0))->last_generation : 0;
}

// Changing

// Makes the run of `from` records at `first` one of `to` records, moving those after it. New ones are zero.
static void resize_run(struct table *table, uint32_t first, uint32_t from, uint32_t to) {
    if (from == to) {
        return;
    }
    uint32_t after = table->count - first - from;
    uint32_t change = to > from ? to - from : from - to;
    size_t change_bytes = (size_t)change * table->record_size;
    size_t after_bytes = (size_t)after * table->record_size;
    if (to > from) {
        idm_table_set_count(table, table->count + change);
        unsigned char *gap = idm_table_write_range(table, first + from, change + after);
        memmove(gap + change_bytes, gap, after_bytes);
        memset(gap, 0, change_bytes);
    } else {
        unsigned char *gap = idm_table_write_range(table, first + to, change + after);
        memmove(gap, gap + change_bytes, after_bytes);
        idm_table_set_count(table, table->count - change);
    }
}

// Gives every block the place that follows from the sizes of those before it.
static void place_blocks(struct store *store) {
    uint32_t line = 0;
    uint32_t field = 0;
    for (uint32_t index = 0; index < store->tables[TABLE_BLOCKS].count; index++) {
        if (idm_block_at(store, index)) {
            struct block_record *record = table_write(&store->tables[TABLE_BLOCKS], index);
            record->first_line = line;
            record->first_field = field;
            line += lines_for(record->size);
            field += record->field_count;
        }
    }
}

// Of a range that is not empty.
static unsigned char *write_bytes(struct store *store, const struct block_record *record, uint32_t offset,
                                  uint32_t size) {
    uint32_t line = offset / BLOCK_LINE_SIZE;
    unsigned char *lines = idm_table_write_range(&store->tables[TABLE_BLOCK_LINES], record->first_line + line,
                                                 lines_for(offset + size) - line);
    return lines + offset % BLOCK_LINE_SIZE;
}

static idem_status reserve_lines(idem_world *world, uint32_t old_size, uint32_t size) {
    struct table *lines = &world->store.tables[TABLE_BLOCK_LINES];
    uint32_t count = lines->count - lines_for(old_size) + lines_for(size);
    if (count > MAX_LINES) {
        return FAIL(&world->error, IDEM_LIMIT, "size is %" PRIu32 ": the blocks together would exceed 1 GiB",
                    size);
    }
    uint64_t bytes = (uint64_t)count * BLOCK_LINE_SIZE;
    if (bytes > world->limits.bytes) {
        world->failed = true; // as at any limit of the host's, since another host would go on
        return FAIL(&world->error, IDEM_LIMIT,
                    "limits.bytes is %" PRIu64 ", and the blocks would take %" PRIu64, world->limits.bytes,
                    bytes);
    }
    return idm_table_reserve(lines, count) ? IDEM_OK : FAIL_MEMORY(&world->error);
}

static idem_status reserve_block(idem_world *world, uint32_t index, struct layout layout) {
    struct table *tables = world->store.tables;
    if (index == IDEM_BLOCK_MAX_COUNT || last_generation(&world->store) == UINT32_MAX) {
        return FAIL(&world->error, IDEM_LIMIT,
                    "a world has at most %d blocks at once, and 2^32 - 1 in its life", IDEM_BLOCK_MAX_COUNT);
    }
    if (!idm_table_reserve(&tables[TABLE_BLOCK_COUNTER], 1) ||
        !idm_table_reserve(&tables[TABLE_BLOCKS], index + 1) ||
        !idm_table_reserve(&tables[TABLE_BLOCK_FIELDS], tables[TABLE_BLOCK_FIELDS].count + layout.count)) {
        return FAIL_MEMORY(&world->error);
    }
    return reserve_lines(world, 0, layout.size);
}

static idem_status add_block(idem_world *world, struct command *command, struct layout layout) {
    const struct create_block *create = command->record;
    struct store *store = &world->store;
    TRY(idm_block_name_check(create->name, &world->error));
    if (!idem_block_is_null(idm_block_named(store, create->name))) {
        return FAIL(&world->error, IDEM_INVALID, "name is \"%s\", which another block has",
                    (const char *)create->name);
    }
    TRY(idm_layout_check(layout, &world->error));
    uint32_t index = 0;
    while (idm_block_at(store, index)) {
        index++;
    }
    TRY(reserve_block(world, index, layout));

    idm_table_set_count(&store->tables[TABLE_BLOCK_COUNTER], 1);
    struct block_counter *counter = table_write(&store->tables[TABLE_BLOCK_COUNTER], 0);
    if (index == store->tables[TABLE_BLOCKS].count) {
        idm_table_set_count(&store->tables[TABLE_BLOCKS], index + 1);
    }
    struct block_record *record = table_write(&store->tables[TABLE_BLOCKS], index);
    record->generation = ++counter->last_generation;
    record->size = layout.size;
    record->field_count = layout.count;
    memcpy(record->name, create->name, sizeof record->name);
    place_blocks(store);

    struct table *fields = &store->tables[TABLE_BLOCK_FIELDS];
    resize_run(&store->tables[TABLE_BLOCK_LINES], record->first_line, 0, lines_for(layout.size));
    resize_run(fields, record->first_field, 0, layout.count);
    for (uint32_t i = 0; i < layout.count; i++) {
        *(struct block_field *)table_write(fields, record->first_field + i) = layout.fields[i];
    }
    command->result.handle[0] = index;
    command->result.handle[1] = record->generation;
    return IDEM_OK;
}

static idem_status apply_create(idem_world *world, struct command *command) {
    size_t size = command->payload_size;
    size_t count = size / sizeof(struct block_field);
    if (size % sizeof(struct block_field) != 0 || count > IDEM_BLOCK_MAX_FIELDS) {
        return FAIL(&world->error, IDEM_INVALID, "fields are cut, or more than %d", IDEM_BLOCK_MAX_FIELDS);
    }
    struct block_field *fields = NULL;
    if (count > 0) {
        fields = idm_allocate(&world->store.allocator, size);
        if (!fields) {
            return FAIL_MEMORY(&world->error);
        }
        memcpy(fields, command->payload, size);
        idm_records_swap(&idm_block_fields_table.record, fields, count);
    }
    const struct create_block *create = command->record;
    idem_status status = add_block(world, command, (struct layout){fields, (uint32_t)count, create->size});
    idm_release(&world->store.allocator, fields, size);
    return status;
}

static idem_status apply_destroy(idem_world *world, struct command *command) {
    const struct change_block *destroy = command->record;
    struct store *store = &world->store;
    const struct block_record *record;
    TRY(idm_block_get(store, destroy->block, &record, &world->error));

    resize_run(&store->tables[TABLE_BLOCK_LINES], record->first_line, lines_for(record->size), 0);
    resize_run(&store->tables[TABLE_BLOCK_FIELDS], record->first_field, record->field_count, 0);
    struct table *blocks = &store->tables[TABLE_BLOCKS];
    memset(table_write(blocks, destroy->block.index), 0, sizeof *record);
    uint32_t count = blocks->count;
    while (count > 0 && !idm_block_at(store, count - 1)) {
        count--;
    }
    idm_table_set_count(blocks, count);
    place_blocks(store);
    return IDEM_OK;
}

static idem_status apply_resize(idem_world *world, struct command *command) {
    const struct resize_block *resize = command->record;
    struct store *store = &world->store;
    const struct block_record *record;
    TRY(idm_block_get(store, resize->block, &record, &world->error));
    struct layout layout = idm_block_layout(store, record);
    layout.size = resize->size;
    TRY(idm_layout_check(layout, &world->error));
    TRY(reserve_lines(world, record->size, resize->size));

    resize_run(&store->tables[TABLE_BLOCK_LINES], record->first_line, lines_for(record->size),
               lines_for(resize->size));
    uint32_t padding = lines_for(resize->size) * BLOCK_LINE_SIZE - resize->size;
    if (padding > 0) {
        memset(write_bytes(store, record, resize->size, padding), 0, padding);
    }
    ((struct block_record *)table_write(&store->tables[TABLE_BLOCKS], resize->block.index))->size =
        resize->size;
    place_blocks(store);
    return IDEM_OK;
}

static idem_status check_ranges(const struct command *command, uint32_t block_size, idem_error *error) {
    const unsigned char *payload = command->payload;
    for (size_t at = 0; at < command->payload_size;) {
        size_t left = command->payload_size - at;
        if (left < BLOCK_RANGE_HEAD_SIZE || load_u32(payload + at + 4) > left - BLOCK_RANGE_HEAD_SIZE) {
            return FAIL(error, IDEM_INVALID, "a range is cut");
        }
        uint32_t size = load_u32(payload + at + 4);
        if (size == 0 || (uint64_t)load_u32(payload + at) + size > block_size) {
            return FAIL(error, IDEM_INVALID, "a range is empty, or beyond the block's %" PRIu32 " bytes",
                        block_size);
        }
        at += BLOCK_RANGE_HEAD_SIZE + size;
    }
    return IDEM_OK;
}

static idem_status apply_write(idem_world *world, struct command *command) {
    const struct change_block *change = command->record;
    const struct block_record *record;
    TRY(idm_block_get(&world->store, change->block, &record, &world->error));
    TRY(check_ranges(command, record->size, &world->error));

    const unsigned char *payload = command->payload;
    for (size_t at = 0; at < command->payload_size;) {
        uint32_t size = load_u32(payload + at + 4);
        memcpy(write_bytes(&world->store, record, load_u32(payload + at), size),
               payload + at + BLOCK_RANGE_HEAD_SIZE, size);
        at += BLOCK_RANGE_HEAD_SIZE + size;
    }
    return IDEM_OK;
}

static const struct field create_fields[] = {
    RANGE_FIELD(struct create_block, size, FIELD_U32, 0, IDEM_BLOCK_MAX_SIZE),
    ANY_FIELD(struct create_block, name, FIELD_U8),
};

static const struct field resize_fields[] = {
    ANY_FIELD(struct resize_block, block, FIELD_U32),
    RANGE_FIELD(struct resize_block, size, FIELD_U32, 0, IDEM_BLOCK_MAX_SIZE),
};

static const struct field change_fields[] = {ANY_FIELD(struct change_block, block, FIELD_U32)};

const struct command_type idm_create_block = {
    .id = 192,
    .record = RECORD_TYPE("create_block", struct create_block, create_fields),
    .apply = apply_create,
    .takes_payload = true};
const struct command_type idm_destroy_block = {
    .id = 193,
    .record = RECORD_TYPE("destroy_block", struct change_block, change_fields),
    .apply = apply_destroy};
const struct command_type idm_resize_block = {
    .id = 194,
    .record = RECORD_TYPE("resize_block", struct resize_block, resize_fields),
    .apply = apply_resize};
const struct command_type idm_write_block = {
    .id = 195,
    .record = RECORD_TYPE("write_block", struct change_block, change_fields),
    .apply = apply_write,
    .takes_payload = true};

// Validating

// Of a block whose lines and fields are known to be there.
static idem_status validate_block(const struct store *store, uint32_t index, idem_error *error) {
    const struct block_record *record = idm_block_at(store, index);
    TRY(idm_block_name_check(record->name, error));
    if (idm_block_named(store, record->name).index != index) {
        return FAIL(error, IDEM_DAMAGED, "another block has its name");
    }
    if (record->generation > last_generation(store)) {
        return FAIL(error, IDEM_DAMAGED, "its generation was never given out");
    }
    const unsigned char *bytes = idm_block_bytes(store, record);
    for (uint32_t at = record->size; at % BLOCK_LINE_SIZE != 0; at++) {
        if (bytes[at] != 0) {
            return FAIL(error, IDEM_DAMAGED, "it has bytes beyond its size");
        }
    }
    return idm_layout_check(idm_block_layout(store, record), error);
}

static bool are_blocks_in_place(const struct store *store) {
    uint64_t line = 0;
    uint64_t field = 0;
    for (uint32_t index = 0; index < store->tables[TABLE_BLOCKS].count; index++) {
        const struct block_record *record = idm_block_at(store, index);
        if (record) {
            if (record->first_line != line || record->first_field != field) {
                return false;
            }
            line += lines_for(record->size);
            field += record->field_count;
        }
    }
    return line == store->tables[TABLE_BLOCK_LINES].count && line <= MAX_LINES &&
           field == store->tables[TABLE_BLOCK_FIELDS].count;
}

idem_status idm_blocks_validate(const idem_world *world, idem_error *error) {
    const struct store *store = &world->store;
    if (store->tables[TABLE_BLOCK_COUNTER].count > 1 ||
        store->tables[TABLE_BLOCKS].count > IDEM_BLOCK_MAX_COUNT || !are_blocks_in_place(store)) {
        return FAIL(error, IDEM_DAMAGED, "blocks do not match the sizes of their tables");
    }
    for (uint32_t index = 0; index < store->tables[TABLE_BLOCKS].count; index++) {
        idem_error cause;
        if (idm_block_at(store, index) && validate_block(store, index, &cause) != IDEM_OK) {
            return FAIL(error, IDEM_DAMAGED, "blocks[%" PRIu32 "]: %s", index, cause.message);
        }
    }
    return IDEM_OK;
}
