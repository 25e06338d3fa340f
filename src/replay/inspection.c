// The records of a world and their values, as people see them.
#include "replay/inspection.h"

#include "core/endian.h"
#include "idem/fx.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

bool idm_is_listed_table(const struct store *store, uint32_t id) {
    const struct table_type *type = store->tables[id].type;
    return type && type->beside == 0 && id != TABLE_ASSET_SLOTS && id != TABLE_BLOCKS &&
           id != TABLE_BLOCK_FIELDS && id != TABLE_BLOCK_LINES;
}

uint32_t idm_next_part(const struct store *store, uint32_t listed_id, uint32_t after) {
    if (after == 0) {
        return listed_id;
    }
    for (uint32_t id = after == listed_id ? 1 : after + 1; id < FIRST_CACHE_ID; id++) {
        if (store->tables[id].type && store->tables[id].type->beside == listed_id) {
            return id;
        }
    }
    return 0;
}

const char *idm_part_name(const struct store *store, uint32_t listed_id, uint32_t part) {
    const char *name = store->tables[part].type->record.name;
    return strcmp(name, store->tables[listed_id].type->record.name) != 0 ? name : NULL;
}

const void *idm_live_record(const struct table *table, uint32_t index) {
    const unsigned char *record = index < table->count ? table_read(table, index) : NULL;
    return record && (table->type->flags & TABLE_SLOTS) && load_u32(record) == 0 ? NULL : record;
}

idem_value idm_unsigned_value(uint64_t natural) {
    idem_value value = {.kind = IDEM_VALUE_UNSIGNED, .natural = natural};
    snprintf(value.text, sizeof value.text, "%" PRIu64, natural);
    return value;
}

static idem_value signed_value(uint64_t bits) {
    idem_value value = {.kind = IDEM_VALUE_SIGNED, .integer = i64_from_bits(bits)};
    snprintf(value.text, sizeof value.text, "%" PRId64, value.integer);
    return value;
}

static idem_value fx_value(uint64_t bits) {
    idem_value value = {.kind = IDEM_VALUE_FX, .integer = i64_from_bits(bits)};
    idem_fx_to_text(value.integer, value.text);
    return value;
}

idem_value idm_text_value(const char *text) {
    idem_value value = {.kind = IDEM_VALUE_TEXT};
    snprintf(value.text, sizeof value.text, "%s", text);
    return value;
}

idem_value idm_hash_value(uint64_t hash) {
    idem_value value = {.kind = IDEM_VALUE_TEXT};
    snprintf(value.text, sizeof value.text, "%016" PRIx64, hash);
    return value;
}

idem_value idm_absent_value(void) {
    return (idem_value){.kind = IDEM_VALUE_ABSENT, .text = "none"};
}

idem_value idm_field_value(const struct field *field, const void *record, uint32_t element) {
    uint64_t bits = field_bits(field, record, element);
    if ((field->flags & FIELD_OPTIONAL) && bits == NO_INDEX) {
        return idm_absent_value();
    }
    if (field->type == FIELD_FX) {
        return fx_value(bits);
    }
    return field->type == FIELD_I32 || field->type == FIELD_I64 ? signed_value(bits)
                                                                : idm_unsigned_value(bits);
}

idem_value idm_leaf_value(struct leaf leaf, const unsigned char *block_bytes) {
    const unsigned char *bytes = block_bytes + leaf.offset;
    bool is_signed = leaf.type == IDEM_TYPE_I8 || leaf.type == IDEM_TYPE_I16 || leaf.type == IDEM_TYPE_I32 ||
                     leaf.type == IDEM_TYPE_I64;
    uint64_t bits = is_signed && bytes[leaf.size - 1] >= 0x80 ? UINT64_MAX : 0;
    for (uint32_t i = leaf.size; i-- > 0;) {
        bits = bits << 8 | bytes[i];
    }
    if (leaf.type == IDEM_TYPE_FX) {
        return fx_value(bits);
    }
    return is_signed ? signed_value(bits) : idm_unsigned_value(bits);
}
