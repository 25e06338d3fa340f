// Writes to the fields of a world's state through their descriptions, behind the commands' back.
#ifndef TESTS_PROPERTY_FIELDS_H
#define TESTS_PROPERTY_FIELDS_H

#include "dynamics/world.h"

static inline void set_field_bits(const struct field *field, void *record, uint32_t element, uint64_t bits) {
    uint8_t byte = (uint8_t)bits;
    uint32_t word = (uint32_t)bits;
    uint32_t width = field_width(field);
    const void *from = width == 1 ? (const void *)&byte : width == 4 ? (const void *)&word : &bits;
    memcpy((unsigned char *)record + field->offset + element * width, from, width);
}

// Zeroes a field in every record of every table of that name.
static inline void blank_field(idem_world *world, const char *table_name, const char *field_name) {
    for (struct table *table = world->store.tables; table < world->store.tables + FIRST_CACHE_ID; table++) {
        for (uint32_t i = 0; table->count > 0 && i < table->type->record.field_count; i++) {
            const struct field *field = &table->type->record.fields[i];
            bool is_it =
                strcmp(table->type->record.name, table_name) == 0 && strcmp(field->name, field_name) == 0;
            for (uint32_t index = 0; is_it && index < table->count; index++) {
                memset((unsigned char *)table_write(table, index) + field->offset, 0, field->size);
            }
        }
    }
}

#endif
