// Walking every field of a world's state.
#include "replay/inspection.h"

#define BYTES_A_LINE 32

// Once a callback has ended the walk, the others are not called.
struct walk {
    const idem_visitor *visitor;
    const struct store *store;
    bool is_going;
};

enum { OBJECT = 0, LIST = 1 };

static const char *const axes[] = {"x", "y", "z", "w"};

static void begin(struct walk *walk, const char *name, bool is_list) {
    walk->is_going = walk->is_going && walk->visitor->begin(walk->visitor->context, name, is_list);
}

static void end(struct walk *walk, bool is_list) {
    walk->is_going = walk->is_going && walk->visitor->end(walk->visitor->context, is_list);
}

static void give(struct walk *walk, const char *name, idem_value value) {
    walk->is_going = walk->is_going && walk->visitor->value(walk->visitor->context, name, &value);
}

static void visit_field(struct walk *walk, const struct field *field, const void *record) {
    uint32_t length = field_length(field);
    if (length == 1) {
        give(walk, field->name, idm_field_value(field, record, 0));
        return;
    }
    bool is_list = !(field->flags & FIELD_VECTOR) || length > COUNT_OF(axes);
    begin(walk, field->name, is_list);
    for (uint32_t element = 0; element < length; element++) {
        give(walk, is_list ? NULL : axes[element], idm_field_value(field, record, element));
    }
    end(walk, is_list);
}

static void visit_record(struct walk *walk, uint32_t id, uint32_t index) {
    for (uint32_t part = id; part != 0; part = idm_next_part(walk->store, id, part)) {
        const struct table *table = &walk->store->tables[part];
        if (index >= table->count) { // it is of the other dimension
            continue;
        }
        const char *group = idm_part_name(walk->store, id, part);
        if (group) {
            begin(walk, group, OBJECT);
        }
        for (uint32_t i = 0; i < table->type->record.field_count; i++) {
            visit_field(walk, &table->type->record.fields[i], table_read(table, index));
        }
        if (group) {
            end(walk, OBJECT);
        }
    }
}

// As lines of hexadecimal digits.
static void visit_bytes(struct walk *walk, const unsigned char *bytes, size_t size) {
    static const char digits[] = "0123456789abcdef";
    begin(walk, "bytes", LIST);
    for (size_t start = 0; start < size && walk->is_going; start += BYTES_A_LINE) {
        char line[2 * BYTES_A_LINE + 1] = {0};
        for (size_t i = 0; i < BYTES_A_LINE && start + i < size; i++) {
            line[2 * i] = digits[bytes[start + i] >> 4];
            line[2 * i + 1] = digits[bytes[start + i] & 15];
        }
        give(walk, NULL, idm_text_value(line));
    }
    end(walk, LIST);
}

static void visit_asset(struct walk *walk, uint32_t id, uint32_t index) {
    const struct asset_slot *slot = table_read(&walk->store->tables[id], index);
    const idem_asset *asset = idm_store_asset(walk->store, index);
    give(walk, "type", idm_text_value(asset->type->name));
    give(walk, "users", idm_unsigned_value(slot->users));
    give(walk, "hash", idm_hash_value(asset->hash));
    give(walk, "size", idm_unsigned_value(asset->size));
    visit_bytes(walk, asset->bytes, asset->size);
}

static uint32_t visit_layout(struct walk *walk, const char *name, struct layout layout,
                             const unsigned char *bytes);

// This and visit_layout return how many of the bytes they showed.
static uint32_t visit_element(struct walk *walk, const char *name, const struct block_field *field,
                              const unsigned char *bytes) {
    if (field->type == IDEM_TYPE_STRUCT) {
        return visit_layout(walk, name, field_members(field), bytes);
    }
    uint32_t size = idm_field_element_size(field);
    const struct plain_type *plain = idm_plain_type(field);
    if (plain->part_count > 0) {
        begin(walk, name, OBJECT);
        for (uint32_t part = 0; part < plain->part_count; part++) {
            struct leaf leaf = {plain->width * part, plain->width, plain->part_type};
            give(walk, plain->parts[part], idm_leaf_value(leaf, bytes));
        }
        end(walk, OBJECT);
    } else {
        give(walk, name, idm_leaf_value((struct leaf){0, size, field->type}, bytes));
    }
    return size;
}

static uint32_t visit_layout(struct walk *walk, const char *name, struct layout layout,
                             const unsigned char *bytes) {
    uint32_t shown = 0;
    begin(walk, name, OBJECT);
    for (uint32_t i = 0; i < layout.count; i += 1 + layout.fields[i].descendants) {
        const struct block_field *field = &layout.fields[i];
        if (field->count == 0) {
            shown += visit_element(walk, (const char *)field->name, field, bytes + field->offset);
            continue;
        }
        begin(walk, (const char *)field->name, LIST);
        uint32_t count = idm_field_element_count(field, layout.size);
        for (uint32_t element = 0; element < count && walk->is_going; element++) {
            uint32_t offset = field->offset + element * idm_field_element_size(field);
            shown += visit_element(walk, NULL, field, bytes + offset);
        }
        end(walk, LIST);
    }
    end(walk, OBJECT);
    return shown;
}

static void visit_block(struct walk *walk, uint32_t id, uint32_t index) {
    const struct block_record *block = table_read(&walk->store->tables[id], index);
    const unsigned char *bytes = idm_block_bytes(walk->store, block);
    give(walk, "generation", idm_unsigned_value(block->generation));
    give(walk, "name", idm_text_value((const char *)block->name));
    give(walk, "size", idm_unsigned_value(block->size));
    struct layout layout = idm_block_layout(walk->store, block);
    if (layout.count == 0 || visit_layout(walk, "fields", layout, bytes) < block->size) {
        visit_bytes(walk, bytes, block->size);
    }
}

typedef void record_visitor(struct walk *walk, uint32_t id, uint32_t index);

static void visit_table(struct walk *walk, const char *name, uint32_t id, record_visitor *visit) {
    const struct table *table = &walk->store->tables[id];
    if (table->count == 0) {
        return;
    }
    begin(walk, name, LIST);
    for (uint32_t index = 0; index < table->count && walk->is_going; index++) {
        if (idm_live_record(table, index)) {
            begin(walk, NULL, OBJECT);
            if (table->type->flags & TABLE_SLOTS) {
                give(walk, "index", idm_unsigned_value(index));
            }
            visit(walk, id, index);
            end(walk, OBJECT);
        }
    }
    end(walk, LIST);
}

idem_status idem_world_visit(const idem_world *world, const idem_visitor *visitor, idem_error *error) {
    TRY(require(world, "world", error));
    TRY(require(visitor, "visitor", error));
    if (!visitor->begin || !visitor->end || !visitor->value) {
        return FAIL(error, IDEM_INVALID, "visitor lacks one of begin, end and value");
    }
    struct walk walk = {visitor, &world->store, true};
    for (uint32_t id = 1; id < FIRST_CACHE_ID; id++) {
        if (idm_is_listed_table(walk.store, id)) {
            visit_table(&walk, walk.store->tables[id].type->record.name, id, visit_record);
        }
    }
    visit_table(&walk, "assets", TABLE_ASSET_SLOTS, visit_asset);
    visit_table(&walk, "blocks", TABLE_BLOCKS, visit_block);
    return walk.is_going ? IDEM_OK : FAIL(error, IDEM_IO, "visitor ended the walk");
}
