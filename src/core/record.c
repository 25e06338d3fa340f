// Checking records against their descriptions, and changing their byte order.
#include "core/record.h"

#include "core/endian.h"
#include "core/error.h"
#include "core/fx.h"

#include <inttypes.h>
#include <stdio.h>

struct element_name idm_element_name(const struct field *field, uint32_t element) {
    struct element_name name;
    if (field_length(field) == 1) {
        snprintf(name.text, sizeof name.text, "%s", field->name);
    } else if ((field->flags & FIELD_VECTOR) && field_length(field) <= 4) {
        snprintf(name.text, sizeof name.text, "%s.%c", field->name, "xyzw"[element]);
    } else {
        snprintf(name.text, sizeof name.text, "%s[%" PRIu32 "]", field->name, element);
    }
    return name;
}

static struct shown show_bits(const struct field *field, uint64_t bits) {
    struct shown shown;
    if (field->type == FIELD_FX) {
        shown = idm_show(i64_from_bits(bits));
    } else if (field->type == FIELD_U64) {
        snprintf(shown.text, sizeof shown.text, "%" PRIu64, bits);
    } else {
        snprintf(shown.text, sizeof shown.text, "%" PRId64, i64_from_bits(bits));
    }
    return shown;
}

static idem_status check_range(const struct field *field, const void *record, struct field_scale scale,
                               idem_error *error) {
    bool scales = (field->flags & FIELD_METRES) && scale.units_per_metre != IDEM_FX_ONE;
    uint64_t low = (uint64_t)(scales ? fx_mul(field->min, scale.units_per_metre) : field->min);
    uint64_t high = (uint64_t)(scales ? fx_mul(field->max, scale.units_per_metre) : field->max);
    for (uint32_t element = 0, length = field_length(field); element < length; element++) {
        uint64_t bits = field_bits(field, record, element);
        if (bits - low > high - low) { // wraps, and so serves signed and unsigned fields alike
            return FAIL(error, IDEM_INVALID, "%s is %s, outside %s to %s",
                        idm_element_name(field, element).text, show_bits(field, bits).text,
                        show_bits(field, low).text, show_bits(field, high).text);
        }
    }
    return IDEM_OK;
}

static idem_status check_flat(const struct field *field, const void *record, idem_error *error) {
    for (uint32_t z = 2; z < field_length(field); z += 3) {
        uint64_t bits = field_bits(field, record, z);
        if (bits != 0) {
            return FAIL(error, IDEM_INVALID, "%s is %s, but must be 0 in 2D", idm_element_name(field, z).text,
                        show_bits(field, bits).text);
        }
    }
    return IDEM_OK;
}

idem_status idm_record_check(const struct record_type *type, const void *record, struct field_scale scale,
                             idem_error *error) {
    for (uint32_t i = 0; i < type->field_count; i++) {
        const struct field *field = &type->fields[i];
        if (!(field->flags & FIELD_ANY) && field->refers == 0) {
            TRY(check_range(field, record, scale, error));
        }
        if ((field->flags & FIELD_SPATIAL) && scale.dimensions == 2) {
            TRY(check_flat(field, record, error));
        }
    }
    return IDEM_OK;
}

static void swap_field(const struct field *field, unsigned char *record) {
    uint32_t width = field_width(field);
    for (uint32_t element = 0; element < field_length(field); element++) {
        unsigned char *at = record + field->offset + element * width;
        if (width == 4) {
            store_u32(at, (uint32_t)field_bits(field, record, element));
        } else if (width == 8) {
            store_u64(at, field_bits(field, record, element));
        }
    }
}

void idm_records_swap(const struct record_type *type, void *records, size_t count) {
    if (host_is_little_endian()) {
        return;
    }
    for (size_t index = 0; index < count; index++) {
        for (uint32_t i = 0; i < type->field_count; i++) {
            swap_field(&type->fields[i], (unsigned char *)records + index * type->size);
        }
    }
}
