// A scene's blocks, and the actions on them. Each is an array of numbers of one type.
#include "stage.h"

#include "core/endian.h"
#include "json_exact.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const struct value_type {
    const char *name;
    idem_type field;
    uint32_t size;
    bool is_signed;
} value_types[] = {
    {"u8", IDEM_TYPE_U8, 1, false},   {"i8", IDEM_TYPE_I8, 1, true},    {"u16", IDEM_TYPE_U16, 2, false},
    {"i16", IDEM_TYPE_I16, 2, true},  {"u32", IDEM_TYPE_U32, 4, false}, {"i32", IDEM_TYPE_I32, 4, true},
    {"u64", IDEM_TYPE_U64, 8, false}, {"i64", IDEM_TYPE_I64, 8, true},  {"fx", IDEM_TYPE_FX, 8, true},
};

// ---- Values, held as their bits in a uint64_t

static uint64_t all_ones(const struct value_type *type) {
    return UINT64_MAX >> (64 - 8 * type->size);
}

static uint64_t as_value(node at, const struct value_type *type) {
    if (type->field == IDEM_TYPE_FX)
        return (uint64_t)as_number(at, 0);
    uint64_t most = all_ones(type) >> type->is_signed;
    const char *text = exact_number(at.json);
    if (!type->is_signed || !text || *text != '-')
        return as_whole(at, 0, most, 0);
    uint64_t size = 0;
    if (!parse_whole(text + 1, &size) || size > most + 1)
        refuse(at, "expected a whole number from -%" PRIu64 " to %" PRIu64 ", not %.60s", most + 1, most,
               text);
    return 0 - size;
}

static void put_value(buffer *out, const struct value_type *type, uint64_t bits) {
    bool negative = type->is_signed && bits > all_ones(type) >> 1;
    int64_t value = negative ? -1 - (int64_t)(all_ones(type) - bits) : (int64_t)(bits & INT64_MAX);
    char text[24];
    (void)snprintf(text, sizeof text, "%" PRId64, value);
    if (type->field == IDEM_TYPE_FX)
        put_number(out, NULL, value);
    else if (negative)
        put_verbatim(out, NULL, text);
    else
        put_whole(out, NULL, bits);
}

// Where the low `size` bytes of a uint64_t are, in this host's order.
static void *low_bytes(uint64_t *bits, size_t size) {
    return (char *)bits + (host_is_little_endian() ? 0 : sizeof *bits - size);
}

static uint64_t load_value(const char *values, size_t index, size_t size) {
    uint64_t bits = 0;
    memcpy(low_bytes(&bits, size), values + index * size, size);
    return bits;
}

// ---- Blocks

typedef struct named_block {
    const struct value_type *type; // null if no block has the name, so far
    idem_block handle;
    size_t count;
} named_block;

static named_block block_of(stage *at, object *keys) {
    node place = required(keys, "block");
    const char *name = as_declared_name(at, place, "block", at->scene->block_types);
    json_t *type = name ? json_object_get(at->scene->block_types, name) : NULL;
    named_block block = {type ? &value_types[json_integer_value(type)] : NULL, {0, 0}, SIZE_MAX};
    if (!block.type || !at->world)
        return block;
    idem_block_info info;
    block.handle = idem_block_find(at->world, name);
    if (idem_block_read_info(at->world, block.handle, &info, NULL) == IDEM_OK)
        block.count = info.size / block.type->size;
    else
        refuse(place, "the block \"%s\" does not exist", name);
    return block;
}

static size_t as_count(node at, size_t fallback) {
    return (size_t)as_whole(at, 0, IDEM_BLOCK_MAX_SIZE, fallback);
}

static bool fits(object *keys, named_block block, size_t first, size_t count) {
    return (first <= block.count && count <= block.count - first) ||
           refuse(keys->at, "%zu values from index %zu do not fit in a block of %zu", count, first,
                  block.count);
}

void make_block(stage *at, object *keys) {
    const char *type_names[LENGTH_OF(value_types)];
    for (size_t i = 0; i < LENGTH_OF(value_types); i++)
        type_names[i] = value_types[i].name;
    node place = required(keys, "name");
    const char *name = as_name(place);
    size_t type = as_choice(required(keys, "type"), "type of value", type_names, LENGTH_OF(type_names));
    size_t count = as_count(required(keys, "count"), 0);
    if (!object_finish(keys))
        return;
    json_t *earlier = json_object_get(at->scene->block_types, name);
    if (strncmp(name, TOOL_BLOCK_PREFIX, strlen(TOOL_BLOCK_PREFIX)) == 0)
        refuse(place, "a block whose name begins with \"" TOOL_BLOCK_PREFIX "\" is the tool's own");
    else if (earlier && (size_t)json_integer_value(earlier) != type)
        refuse(place, "another block named \"%s\" has another type", name);
    else if (json_object_set_new(at->scene->block_types, name, json_integer((json_int_t)type)) != 0)
        must_have(NULL);
    idem_block_field field = {.name = "values", .type = value_types[type].field, .count = IDEM_BLOCK_TO_END};
    if (ready(at, keys) &&
        idem_block_is_null(idem_block_create(at->world, name, count * value_types[type].size, &field, 1)))
        changed(at, keys, IDEM_INVALID);
}

static void destroy_block(stage *at, object *keys) {
    named_block block = block_of(at, keys);
    if (ready(at, keys))
        changed(at, keys, idem_block_destroy(at->world, block.handle));
}

static void resize_block(stage *at, object *keys) {
    named_block block = block_of(at, keys);
    size_t count = as_count(required(keys, "count"), 0);
    if (ready(at, keys) && block.type)
        changed(at, keys, idem_block_resize(at->world, block.handle, count * block.type->size));
}

// With "add", the values are added to those in the block, and wrap around.
static void write_block(stage *at, object *keys) {
    named_block block = block_of(at, keys);
    size_t first = as_count(optional(keys, "index"), 0);
    bool add = as_bool(optional(keys, "add"), false);
    node list = required(keys, "values");
    size_t count = list_length(list);
    if (!object_finish(keys) || !block.type || !fits(keys, block, first, count))
        return;
    size_t size = block.type->size;
    char *values = allocate_zeroed(count, size);
    if (at->world && add)
        answered(at, keys,
                 idem_block_read(at->world, block.handle, first * size, values, count * size, &at->error));
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = load_value(values, i, size) + as_value(list_item(&list, i), block.type);
        memcpy(values + i * size, low_bytes(&bits, size), size);
    }
    if (ready(at, keys))
        changed(at, keys, idem_block_write(at->world, block.handle, first * size, values, count * size));
    free(values);
}

static void read_block(stage *at, object *keys) {
    named_block block = block_of(at, keys);
    size_t first = as_count(optional(keys, "index"), 0);
    size_t count = as_count(optional(keys, "count"), first < block.count ? block.count - first : 0);
    if (!ready(at, keys) || !block.type || !fits(keys, block, first, count))
        return;
    size_t size = block.type->size;
    char *values = allocate_zeroed(count, size);
    answered(at, keys,
             idem_block_read(at->world, block.handle, first * size, values, count * size, &at->error));
    put_open(begin_result(at, keys), "values", '[');
    for (size_t i = 0; i < count; i++)
        put_value(at->results, block.type, load_value(values, i, size));
    buffer_add(at->results, "]}");
    free(values);
}

const action_type block_actions[] = {
    {"create_block", make_block}, {"destroy_block", destroy_block}, {"resize_block", resize_block},
    {"write_block", write_block}, {"read_block", read_block},       {NULL, NULL},
};
