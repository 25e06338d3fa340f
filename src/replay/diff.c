// Comparing two worlds, field by field.
#include "replay/inspection.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

struct comparison {
    const struct store *a, *b;
    idem_difference *differences;
    size_t capacity, count;
    char object[64]; // the path of the one in hand
    idem_body body;  // and its body
};

// Whether the next difference will be written. Those that are only counted need no text.
static bool has_room(const struct comparison *comparison) {
    return comparison->count < comparison->capacity;
}

static void add(struct comparison *comparison, const char *member, idem_value a, idem_value b) {
    if (has_room(comparison)) {
        idem_difference *difference = &comparison->differences[comparison->count];
        *difference = (idem_difference){.a = a, .b = b, .body = comparison->body};
        size_t length = strlen(comparison->object);
        size_t room = sizeof difference->path - 1 - length;
        memcpy(difference->path, comparison->object, length);
        memcpy(difference->path + length, member, strlen(member) < room ? strlen(member) : room);
    }
    comparison->count++;
}

static void compare_numbers(struct comparison *comparison, const char *member, uint64_t a, uint64_t b) {
    if (a != b) {
        add(comparison, member, idm_unsigned_value(a), idm_unsigned_value(b));
    }
}

static void compare_field(struct comparison *comparison, const char *group, const struct field *field,
                          const void *a, const void *b) {
    for (uint32_t element = 0; element < field_length(field); element++) {
        if (a && b && field_bits(field, a, element) == field_bits(field, b, element)) {
            continue;
        }
        if (!has_room(comparison)) {
            comparison->count++;
            continue;
        }
        char member[2 * sizeof(struct element_name)];
        snprintf(member, sizeof member, ".%s%s%s", group ? group : "", group ? "." : "",
                 idm_element_name(field, element).text);
        add(comparison, member, a ? idm_field_value(field, a, element) : idm_absent_value(),
            b ? idm_field_value(field, b, element) : idm_absent_value());
    }
}

// A part is missing from a world of the other dimension.
static void compare_record(struct comparison *comparison, uint32_t id, uint32_t index) {
    for (uint32_t part = id; part != 0; part = idm_next_part(comparison->a, id, part)) {
        const struct record_type *type = &comparison->a->tables[part].type->record;
        const char *group = idm_part_name(comparison->a, id, part);
        const void *a = idm_live_record(&comparison->a->tables[part], index);
        const void *b = idm_live_record(&comparison->b->tables[part], index);
        for (uint32_t i = 0; (a || b) && i < type->field_count; i++) {
            compare_field(comparison, group, &type->fields[i], a, b);
        }
    }
}

static void compare_bytes(struct comparison *comparison, struct layout layout, const unsigned char *a,
                          const unsigned char *b, uint32_t size) {
    for (uint32_t at = 0; at < size; at++) {
        if (a[at] == b[at]) {
            continue;
        }
        char member[LEAF_PATH_SIZE];
        struct leaf leaf = idm_layout_leaf(layout, at, has_room(comparison) ? member : NULL);
        if (has_room(comparison)) {
            add(comparison, member, idm_leaf_value(leaf, a), idm_leaf_value(leaf, b));
        } else {
            comparison->count++;
        }
        at = leaf.offset + leaf.size - 1;
    }
}

static void compare_asset(struct comparison *comparison, uint32_t id, uint32_t index) {
    const struct asset_slot *slot_a = table_read(&comparison->a->tables[id], index);
    const struct asset_slot *slot_b = table_read(&comparison->b->tables[id], index);
    const idem_asset *a = idm_store_asset(comparison->a, index);
    const idem_asset *b = idm_store_asset(comparison->b, index);
    compare_numbers(comparison, ".users", slot_a->users, slot_b->users);
    if (a->type != b->type) {
        add(comparison, ".type", idm_text_value(a->type->name), idm_text_value(b->type->name));
    } else if (asset_id_has_children(a->type->id)) {
        if (!idm_asset_equal(a, b)) {
            add(comparison, ".hash", idm_hash_value(a->hash), idm_hash_value(b->hash));
        }
    } else if (a->size != b->size) {
        compare_numbers(comparison, ".size", a->size, b->size);
    } else if (a != b) {
        uint32_t size = (uint32_t)a->size;
        compare_bytes(comparison, (struct layout){NULL, 0, size}, a->bytes, b->bytes, size);
    }
}

// Layouts that differ are told by their first field that does, and the blocks are then compared as plain
// bytes.
static struct layout compare_layouts(struct comparison *comparison, struct layout a, struct layout b) {
    for (uint32_t i = 0; i < a.count || i < b.count; i++) {
        if (i >= a.count || i >= b.count || memcmp(&a.fields[i], &b.fields[i], sizeof a.fields[i]) != 0) {
            add(comparison, ".description",
                i < a.count ? idm_text_value((const char *)a.fields[i].name) : idm_absent_value(),
                i < b.count ? idm_text_value((const char *)b.fields[i].name) : idm_absent_value());
            a.count = 0;
            break;
        }
    }
    a.size = a.size < b.size ? a.size : b.size;
    return a;
}

static void compare_block(struct comparison *comparison, uint32_t id, uint32_t index) {
    const struct block_record *a = table_read(&comparison->a->tables[id], index);
    const struct block_record *b = table_read(&comparison->b->tables[id], index);
    if (memcmp(a->name, b->name, sizeof a->name) != 0) {
        add(comparison, ".name", idm_text_value((const char *)a->name),
            idm_text_value((const char *)b->name));
        return;
    }
    snprintf(comparison->object, sizeof comparison->object, "blocks.%s", (const char *)a->name);
    compare_numbers(comparison, ".generation", a->generation, b->generation);
    compare_numbers(comparison, ".size", a->size, b->size);
    struct layout layout =
        compare_layouts(comparison, idm_block_layout(comparison->a, a), idm_block_layout(comparison->b, b));
    compare_bytes(comparison, layout, idm_block_bytes(comparison->a, a), idm_block_bytes(comparison->b, b),
                  layout.size);
}

static idem_value presence(uint32_t id, const void *record) {
    if (!record) {
        return idm_absent_value();
    }
    return idm_text_value(id == TABLE_BLOCKS ? (const char *)((const struct block_record *)record)->name
                                             : "present");
}

// Follows references, which lead from a contact to its pair, a shape and a body, and never in a circle. In a
// failed world they may lead nowhere.
static idem_body body_of(const struct store *store, uint32_t id, uint32_t index) {
    const void *record = idm_live_record(&store->tables[id], index);
    if (record && id == TABLE_BODIES) {
        return (idem_body){index, ((const struct body *)record)->generation};
    }
    const struct record_type *type = &store->tables[id].type->record;
    idem_body body = {0, 0};
    for (uint32_t i = 0; record && i < type->field_count && idem_body_is_null(body); i++) {
        const struct field *field = &type->fields[i];
        if (field->refers != 0) {
            body = body_of(store, field->refers, (uint32_t)field_bits(field, record, 0));
        }
    }
    return body;
}

typedef void record_comparer(struct comparison *comparison, uint32_t id, uint32_t index);

static void compare_table(struct comparison *comparison, const char *name, uint32_t id,
                          record_comparer *compare) {
    const struct table *table_a = &comparison->a->tables[id];
    const struct table *table_b = &comparison->b->tables[id];
    for (uint32_t index = 0; index < table_a->count || index < table_b->count; index++) {
        const void *a = idm_live_record(table_a, index);
        const void *b = idm_live_record(table_b, index);
        if (has_room(comparison)) {
            snprintf(comparison->object, sizeof comparison->object, "%s[%" PRIu32 "]", name, index);
            comparison->body = body_of(a ? comparison->a : comparison->b, id, index);
        }
        if (a && b) {
            compare(comparison, id, index);
        } else if (a || b) {
            add(comparison, "", presence(id, a), presence(id, b));
        }
    }
}

idem_status idem_world_diff(const idem_world *a, const idem_world *b, idem_difference *differences,
                            size_t capacity, size_t *count, idem_error *error) {
    TRY(require(a, "a", error));
    TRY(require(b, "b", error));
    TRY(require(count, "count", error));
    TRY(capacity > 0 ? require(differences, "differences", error) : IDEM_OK);
    struct comparison comparison = {&a->store, &b->store, differences, capacity, 0, "", {0, 0}};
    for (uint32_t id = 1; id < FIRST_CACHE_ID; id++) {
        if (idm_is_listed_table(&a->store, id)) {
            compare_table(&comparison, a->store.tables[id].type->record.name, id, compare_record);
        }
    }
    compare_table(&comparison, "assets", TABLE_ASSET_SLOTS, compare_asset);
    compare_table(&comparison, "blocks", TABLE_BLOCKS, compare_block);
    *count = comparison.count;
    return IDEM_OK;
}
