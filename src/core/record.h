// Descriptions of records. A table's or a command's fields are described once, and hashing, saving,
// validating, diffing and dumping all read that description.
#ifndef IDEM_CORE_RECORD_H
#define IDEM_CORE_RECORD_H

#include "core/check.h"
#include "idem/types.h"

#include <string.h>

enum field_type { FIELD_U8, FIELD_I32, FIELD_U32, FIELD_I64, FIELD_U64, FIELD_FX };

enum field_flag {
    FIELD_ANY = 1,      // every value is valid, whatever `min` and `max` are
    FIELD_METRES = 2,   // `min` and `max` are in metres, and scale with the world's unit
    FIELD_VECTOR = 4,   // its elements are named x, y, z, w
    FIELD_SPATIAL = 8,  // a vector whose z is 0 in 2D
    FIELD_OPTIONAL = 16 // a reference that may be NO_INDEX
};

#define NO_INDEX UINT32_MAX

struct field {
    const char *name;
    uint16_t offset, size; // in bytes; a size above that of the type makes it an array
    uint8_t type, flags;
    uint8_t refers; // unless 0, the field is the index of a live record in the table with this id
    int64_t min, max;
};

// The fields cover every byte of the record, in order: it has no padding, on any target.
struct record_type {
    const char *name;
    uint32_t size;
    const struct field *fields;
    uint32_t field_count;
};

#define FIELD_OF(record, member, kind, flag_set, table, low, high) \
    { #member, offsetof(record, member), sizeof(((record *)0)->member), kind, flag_set, table, low, high }
#define ANY_FIELD(record, member, kind) FIELD_OF(record, member, kind, FIELD_ANY, 0, 0, 0)
#define RANGE_FIELD(record, member, kind, low, high) FIELD_OF(record, member, kind, 0, 0, low, high)
#define FLAG_FIELD(record, member) RANGE_FIELD(record, member, FIELD_U32, 0, 1)
#define LENGTH_FIELD(record, member, low, high) FIELD_OF(record, member, FIELD_FX, FIELD_METRES, 0, low, high)
#define VECTOR_FIELD(record, member, flag_set, bound) \
    FIELD_OF(record, member, FIELD_FX, FIELD_VECTOR | (flag_set), 0, -(bound), bound)
#define INDEX_FIELD(record, member, table, flag_set) \
    FIELD_OF(record, member, FIELD_U32, flag_set, table, 0, 0)
#define RECORD_TYPE(name, record, fields) \
    { name, sizeof(record), fields, COUNT_OF(fields) }

// The bytes of one element.
static inline uint32_t field_width(const struct field *field) {
    return field->type == FIELD_U8 ? 1 : field->type <= FIELD_U32 ? 4 : 8;
}

static inline uint32_t field_length(const struct field *field) {
    return field->size / field_width(field);
}

// One element of a field, as 64 bits of two's complement.
static inline uint64_t field_bits(const struct field *field, const void *record, uint32_t element) {
    const unsigned char *at = (const unsigned char *)record + field->offset + element * field_width(field);
    if (field->type == FIELD_U8) {
        return *at;
    }
    if (field->type <= FIELD_U32) {
        uint32_t narrow;
        memcpy(&narrow, at, sizeof narrow);
        bool negative = field->type == FIELD_I32 && narrow > INT32_MAX;
        return negative ? narrow | ~(uint64_t)UINT32_MAX : narrow;
    }
    uint64_t bits;
    memcpy(&bits, at, sizeof bits);
    return bits;
}

// For messages: "mass", "position.y" or "links[2]".
struct element_name {
    char text[80];
};
struct element_name idm_element_name(const struct field *field, uint32_t element);

// What ranges depend on.
struct field_scale {
    int dimensions;
    idem_fx units_per_metre;
};

// Checks every field against its range, but not references. The message names the field, value and range.
idem_status idm_record_check(const struct record_type *type, const void *record, struct field_scale scale,
                             idem_error *error);

// Converts records in place between the host's byte order and little-endian, either way.
void idm_records_swap(const struct record_type *type, void *records, size_t count);

#endif
