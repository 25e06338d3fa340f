// Mutators of bytes, words and fields.
#include "core/bits.h"
#include "core/endian.h"
#include "records.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

const idem_world *model_world(void) {
    static idem_world *world;
    if (!world) {
        idem_world_def def = idem_world_def_2d();
        EXPECT_OK(idem_world_create(&def, &world, NULL));
    }
    return world;
}

void mutate_bytes(struct bytes *input, idem_random *random) {
    static const unsigned char room[64];
    size_t size = input->size;
    append(input, lend(room, 1 + below(random, sizeof room)));
    input->size = LLVMFuzzerMutate(input->data, size, input->size);
}

// A number of `width` bits that is near the given one in some way, or at an end of its type.
static uint64_t altered(uint64_t bits, unsigned width, idem_random *random) {
    unsigned shift = (unsigned)below(random, width);
    uint64_t top = UINT64_C(1) << (width - 1) % 64, sign = one_in(random, 2) ? 1 : UINT64_MAX;
    switch (below(random, 10)) {
    case 0:
        return below(random, 4);
    case 1:
        return (one_in(random, 2) ? top : 0) + below(random, 4) - 2;
    case 2:
        return sign << shift;
    case 3:
        return 0 - bits;
    case 4:
        return bits << (1 + below(random, 12));
    case 5:
        return (uint64_t)i64_floor_shift(i64_from_bits(bits), (int)(1 + below(random, 24)));
    case 6:
        return bits ^ UINT64_C(1) << shift;
    case 7:
        return bits + sign * (idem_random_next(random) >> (63 - shift));
    default:
        return bits + sign;
    }
}

static void store_bits(unsigned char *at, size_t width, uint64_t bits) {
    unsigned char stored[8];
    store_u64(stored, bits);
    memcpy(at, stored, width);
}

void mutate_word(struct bytes bytes, idem_random *random) {
    size_t width = (size_t)1 << below(random, 4);
    if (bytes.size < width) {
        return;
    }
    // Counts and sizes come first.
    size_t words = one_in(random, 3) && bytes.size > 32 ? 32 / width : bytes.size / width;
    unsigned char *at = bytes.data + width * below(random, words), stored[8];
    memset(stored, at[width - 1] >> 7 ? 0xFF : 0, sizeof stored);
    memcpy(stored, one_in(random, 6) ? bytes.data + width * below(random, words) : at, width);
    store_bits(at, width, altered(load_u64(stored), 8 * (unsigned)width, random));
}

static uint64_t choose_value(const struct field *field, uint64_t bits, struct field_scale scale,
                             idem_random *random) {
    if (field->refers != 0) {
        return one_in(random, 2) ? below(random, 8) - 1 : bits + below(random, 7) - 3;
    }
    uint64_t value = altered(bits, 8 * field_width(field), random);
    if ((field->flags & FIELD_ANY) || one_in(random, 32)) {
        return value;
    }
    idem_fx unit = field->flags & FIELD_METRES ? scale.units_per_metre : IDEM_FX_ONE;
    uint64_t low = (uint64_t)idem_fx_mul(field->min, unit), high = (uint64_t)idem_fx_mul(field->max, unit);
    if (one_in(random, 3) || value - low > high - low) {
        return one_in(random, 2) ? low : high;
    }
    return one_in(random, 8) ? low + idem_random_next(random) % ((high - low) | 1) : value;
}

// Few rotations that are not of unit length would get further than the first check.
static void normalize_if_rotation(const struct field *field, unsigned char *record) {
    if (field->type == FIELD_FX && (field->flags & FIELD_VECTOR) && field->size == sizeof(idem_quat)) {
        idem_quat rotation;
        memcpy(&rotation, record + field->offset, sizeof rotation);
        rotation = idem_quat_normalize(rotation);
        memcpy(record + field->offset, &rotation, sizeof rotation);
    }
}

void mutate_field(const struct record_type *type, unsigned char *record, const unsigned char *other,
                  struct field_scale scale, idem_random *random) {
    if (type->field_count == 0) {
        return;
    }
    const struct field *field = &type->fields[below(random, type->field_count)];
    if (other != record && one_in(random, 6)) {
        memcpy(record + field->offset, other + field->offset, field->size);
        return;
    }
    uint32_t length = field_length(field), width = field_width(field),
             first = (uint32_t)below(random, length);
    bool changes_all = one_in(random, 3), is_flat = (field->flags & FIELD_SPATIAL) && scale.dimensions == 2;
    for (uint32_t element = 0; element < length; element++) {
        if ((changes_all || element == first) && !(is_flat && element % 3 == 2)) {
            uint64_t value = choose_value(field, field_bits(field, record, element), scale, random);
            store_bits(record + field->offset + element * width, width, value);
        }
    }
    if (!one_in(random, 8)) {
        normalize_if_rotation(field, record);
    }
}
