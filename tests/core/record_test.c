// Checking records against descriptions, errors, definition structs and buffers.
#include "core/error.h"
#include "core/ledger.h"
#include "core/memory.h"
#include "core/record.h"

struct sample {
    idem_vec3 place;
    idem_fx radius;
    uint64_t big;
    int32_t steps[2];
    uint32_t link;
    uint8_t grades[4];
};

static const struct field sample_fields[] = {
    VECTOR_FIELD(struct sample, place, FIELD_SPATIAL, 10 * IDEM_FX_ONE),
    LENGTH_FIELD(struct sample, radius, 0, 2 * IDEM_FX_ONE),
    RANGE_FIELD(struct sample, big, FIELD_U64, 0, 5),
    RANGE_FIELD(struct sample, steps, FIELD_I32, -3, 3),
    INDEX_FIELD(struct sample, link, 4, 0),
    RANGE_FIELD(struct sample, grades, FIELD_U8, 0, 200),
};
static const struct record_type sample_type = RECORD_TYPE("sample", struct sample, sample_fields);

Test(record, names_the_field_value_and_range) {
    static const struct {
        struct sample sample;
        struct field_scale scale;
        const char *message;
    } cases[] = {
        {{{-10 * IDEM_FX_ONE, 0, 1}, 2 * IDEM_FX_ONE, 5, {-3, 3}, 99, {200}}, {3, IDEM_FX_ONE}, ""},
        {{.radius = 64 * IDEM_FX_ONE}, {2, 32 * IDEM_FX_ONE}, ""},
        {{.radius = 65 * IDEM_FX_ONE}, {2, 32 * IDEM_FX_ONE}, "radius is 65, outside 0 to 64"},
        {{.radius = -IDEM_FX_HALF}, {2, IDEM_FX_ONE}, "radius is -0.5, outside 0 to 2"},
        {{.place.y = INT64_MIN}, {3, IDEM_FX_ONE}, "place.y is -2147483648, outside -10 to 10"},
        {{.place.z = IDEM_FX_ONE}, {2, IDEM_FX_ONE}, "place.z is 1, but must be 0 in 2D"},
        {{.big = UINT64_MAX}, {2, IDEM_FX_ONE}, "big is 18446744073709551615, outside 0 to 5"},
        {{.steps = {0, -4}}, {2, IDEM_FX_ONE}, "steps[1] is -4, outside -3 to 3"},
        {{.grades = {0, 0, 0, 201}}, {2, IDEM_FX_ONE}, "grades[3] is 201, outside 0 to 200"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        idem_error error = {0};
        idem_status status = idm_record_check(&sample_type, &cases[i].sample, cases[i].scale, &error);
        cr_assert_eq(status, cases[i].message[0] ? IDEM_INVALID : IDEM_OK);
        cr_assert_str_eq(error.message, cases[i].message);
    }
}

Test(record, a_prefix_keeps_the_status_and_cuts_what_does_not_fit) {
    idem_error error;
    cr_assert_eq(idm_require_range(0, IDEM_FX_HALF, IDEM_FX_ONE, "mass", &error), IDEM_INVALID);
    idm_error_prefix(&error, "body %d: ", 3);
    cr_assert_str_eq(error.message, "body 3: mass is 0, outside 0.5 to 1");
    idm_error_prefix(&error, "%245s", "");
    cr_assert_str_eq(error.message + 245, "body 3");
    cr_assert_str_eq(idem_status_name(error.status), "invalid argument");
    cr_assert_str_eq(idem_status_name((idem_status)99), "unknown status");
}

struct def {
    uint32_t size, first, later;
};

Test(record, an_older_def_gets_defaults_and_is_not_overrun) {
    struct def older = {8, 1, 2}, read = {12, 5, 6};
    cr_assert_eq(idm_def_read(&read, sizeof read, 8, &older, "def", NULL), IDEM_OK);
    cr_assert(read.first == 1 && read.later == 6);

    idm_def_write(&older, 8, &(struct def){12, 7, 8}, sizeof older);
    cr_assert(older.size == 8 && older.first == 7 && older.later == 2);

    cr_assert_eq(idm_def_read(&read, sizeof read, 8, &(struct def){0}, "def", NULL), IDEM_INVALID);
    cr_assert_eq(idm_def_read(&read, sizeof read, 8, &(struct def){.size = 16}, "def", NULL), IDEM_INVALID);
    cr_assert_eq(idm_def_read(&read, sizeof read, 8, NULL, "def", NULL), IDEM_INVALID);
}

Test(record, a_buffer_keeps_its_bytes_when_it_grows_or_cannot) {
    struct ledger ledger = {0};
    idem_allocator allocator = ledger_allocator(&ledger);
    struct buffer buffer = {0};
    for (int i = 0; i < 10000; i++) {
        *(unsigned char *)buffer_extend(&buffer, &allocator, 1) = (unsigned char)i;
    }
    cr_assert_lt(ledger.requests, 12);
    ledger_fail(&ledger, 1);
    cr_assert_null(buffer_extend(&buffer, &allocator, 100000));
    cr_assert_null(buffer_extend(&buffer, &allocator, SIZE_MAX));
    cr_assert(buffer.size == 10000 && buffer.data[1] == 1 && buffer.data[9999] == 9999 % 256);
    idm_buffer_free(&buffer, &allocator);
    cr_assert_eq(ledger.bytes, 0);
}
