// Files whose checksums are good but whose contents are not.
#include "replay/heap_world.h"
#include "replay/image.h"
#include "replay/section.h"
#include "replay/validate.h"

#include <zstd.h>

static struct buffer image_of(const idem_world *world) {
    struct buffer image = {0};
    cr_assert_eq(idm_image_write(world, &image, NULL), IDEM_OK);
    return image;
}

// Where the planes of a section begin, or its head ends.
static unsigned char *planes_of(struct buffer *image, uint32_t id, uint32_t *count) {
    struct span rest = span_of(image);
    struct section section = {0};
    while (section.id != id) {
        cr_assert_eq(idm_section_read(&rest, &section, NULL), IDEM_OK);
    }
    *count = section.count;
    return image->data + (section.planes - image->data);
}

static void assert_refused(struct buffer image, idem_status status, const char *words) {
    idem_world *world = NULL;
    idem_error error;
    cr_assert_eq(idm_image_open(span_of(&image), IDEM_REVISION, NULL, &world, &error), status, "%s", words);
    cr_assert_eq(error.status, status);
    assert_says(&error, words);
    idm_buffer_free(&image, NULL);
}

Test(image, planes_are_the_bytes_of_records_in_turn) {
    unsigned char records[27 * 21], planes[21 * 30] = {0};
    for (size_t i = 0; i < sizeof records; i++) {
        records[i] = (unsigned char)(i * 7 + i / 256);
    }
    idm_transpose(planes, 30, records, 21, 27, 21);
    for (size_t i = 0; i < sizeof planes; i++) {
        cr_assert_eq(planes[i], i % 30 < 27 ? records[i % 30 * 21 + i / 30] : 0);
    }
}

Test(image, names_what_is_wrong_with_sections_and_assets) {
    static const struct {
        uint32_t section;
        int plane, offset; // of the byte to set
        unsigned char value;
        idem_status status;
        const char *words;
    } cases[] = {
        {TABLE_SETTINGS, 0, -12, 1, IDEM_DAMAGED, "out of order"},
        {TABLE_SETTINGS, 0, -12, 3, IDEM_UNSUPPORTED, "table 3"},
        {TABLE_SETTINGS, 0, -12, FIRST_CACHE_ID, IDEM_UNSUPPORTED, "table 64"},
        {TABLE_SETTINGS, 0, -8, 4, IDEM_DAMAGED, "records of 4 bytes"},
        {TABLE_BODIES, 0, -1, 0xFF, IDEM_DAMAGED, "more than are there"},
        {TABLE_ASSET_SLOTS, 0, 0, 9, IDEM_DAMAGED, "assets[0]: users is 9, but 2 refer to it"},
        {TABLE_ASSET_SLOTS, 0, 0, 0, IDEM_DAMAGED, "not the bytes of an asset in use"},
        {TABLE_ASSET_SLOTS, 4, 0, 99, IDEM_UNSUPPORTED, "type 99"},
        {TABLE_ASSET_SLOTS, 8, 0, 0, IDEM_DAMAGED, "do not match its hash"},
        {FIRST_ASSET_SECTION, 0, 3, 0x55, IDEM_DAMAGED, "assets[0]: "},
    };
    idem_world *world = heap_world(2, 8, NULL);
    uint32_t count;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct buffer image = image_of(world);
        unsigned char *planes = planes_of(&image, cases[i].section, &count);
        planes[cases[i].plane * (int)count + cases[i].offset] = cases[i].value;
        assert_refused(image, cases[i].status, cases[i].words);
    }
    struct buffer image = image_of(world);
    image.size = (size_t)(planes_of(&image, FIRST_ASSET_SECTION + 1, &count) - 12 - image.data);
    assert_refused(image, IDEM_DAMAGED, "assets[1]: its bytes are missing");

    struct table *pointers = &world->store.tables[CACHE_ASSET_POINTERS];
    idem_asset_retain(idm_store_asset(&world->store, 0));
    idem_asset_release(idm_store_asset(&world->store, 1));
    *(const idem_asset **)table_write(pointers, 1) = idm_store_asset(&world->store, 0);
    struct asset_slot *slots = idm_table_write_range(&world->store.tables[TABLE_ASSET_SLOTS], 0, 2);
    slots[1].hash = slots[0].hash;
    assert_refused(image_of(world), IDEM_DAMAGED, "the same asset");
    idem_world_destroy(world);
}

struct node {
    uint32_t generation, parent;
};
struct note {
    uint32_t level, node;
};
enum { NODES = 48, NOTES = 49, SOLIDS = 47 };

static const struct field node_fields[] = {ANY_FIELD(struct node, generation, FIELD_U32),
                                           INDEX_FIELD(struct node, parent, NODES, FIELD_OPTIONAL)};
static const struct field note_fields[] = {RANGE_FIELD(struct note, level, FIELD_U32, 1, 9),
                                           INDEX_FIELD(struct note, node, NOTES, 0)};
static const struct table_type own_tables[] = {
    {.id = NODES, .flags = TABLE_SLOTS, .record = RECORD_TYPE("nodes", struct node, node_fields)},
    {.id = NOTES, .beside = NODES, .record = RECORD_TYPE("notes", struct note, note_fields)},
    {.id = SOLIDS, .beside = NODES, .only_in = 3, .record = RECORD_TYPE("solids", struct note, note_fields)},
};

Test(image, validation_follows_the_descriptions) {
    static const struct {
        uint32_t counts[3], words[3][6];
        const char *message;
    } cases[] = {
        {{3, 3}, {{1, NO_INDEX, 0, 0, 1, 0}, {1, 2, 0, 0, 9, 0}}, ""},
        {{2, 2}, {{1, 0, 0, 0}, {1, 0, 0, 0}}, "the nodes table ends with a free slot"},
        {{2, 2}, {{0, 1, 1, 1}, {0, 0, 1, 1}}, "nodes[0]: it is free, but not all zero"},
        {{2, 2}, {{0, 0, 1, 1}, {1, 1, 1, 1}}, "notes[0]: it is free, but not all zero"},
        {{2, 2}, {{0, 0, 1, 0}, {0, 0, 1, 1}}, "nodes[1]: parent is 0, which is none of the nodes"},
        {{2, 2}, {{0, 0, 1, 1}, {0, 0, 1, 0}}, "notes[1]: node is 0, which is none of the notes"},
        {{1, 1}, {{1, 1}, {1, 0}}, "nodes[0]: parent is 1, which is none of the nodes"},
        {{1, 1}, {{1, 0}, {1, NO_INDEX}}, "notes[0]: node is 4294967295, which is none of the notes"},
        {{1, 1}, {{1, 0}, {0, 0}}, "notes[0]: level is 0, outside 1 to 9"},
        {{1, 0}, {{1, 0}}, "the notes table has 0 records, not 1"},
        {{1, 1, 1}, {{1, 0}, {1, 0}, {1, 0}}, "the solids table has 1 records, not 0"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        idem_world *world = bare_world(2, NULL);
        for (size_t which = 0; which < 3; which++) {
            idm_store_add_table(&world->store, &own_tables[which]);
            struct table *table = &world->store.tables[own_tables[which].id];
            uint32_t count = cases[i].counts[which];
            cr_assert(idm_table_reserve(table, 3));
            idm_table_set_count(table, count);
            memcpy(idm_table_write_range(table, 0, count), cases[i].words[which], count * table->record_size);
        }
        idem_error error = {0};
        cr_assert_eq(idm_world_validate(world, &error) == IDEM_OK, cases[i].message[0] == 0);
        cr_assert_str_eq(error.message, cases[i].message);
        idem_world_destroy(world);
    }
}

static void alter(struct buffer *bytes, idem_random *random) {
    static const unsigned char values[] = {0, 1, 2, 3, 0x7F, 0x80, 0xFF};
    unsigned char *at = bytes->data + idem_random_below(random, bytes->size);
    uint64_t choice = idem_random_below(random, COUNT_OF(values) + 2);
    *at = choice < COUNT_OF(values) ? values[choice] : *at ^ 1 << idem_random_below(random, 8);
}

// Whatever loads is canonical, can be stepped, and is still valid afterwards.
static bool survives(idem_world *world, struct buffer image) {
    idem_error error;
    idem_status status = idm_image_load(world, span_of(&image), IDEM_REVISION, &error);
    if (status != IDEM_OK) {
        cr_assert(status == IDEM_DAMAGED || status == IDEM_UNSUPPORTED, "%s", error.message);
        return false;
    }
    struct buffer again = image_of(world);
    cr_assert(again.size == image.size && memcmp(again.data, image.data, image.size) == 0);
    idm_buffer_free(&again, NULL);
    // Lanes may wrap on such a state, alike in every set, but the checked build's scalar ones would stop
    // there.
    bool may_step = !CHECKED_BUILD || idem_world_set_lanes(world, IDEM_LANES_AVX2) == IDEM_OK;
    for (int tick = 0; may_step && tick < 2 && status == IDEM_OK; tick++) {
        status = idem_world_step(world);
    }
    cr_assert(status != IDEM_OK || idm_world_validate(world, &error) == IDEM_OK, "%s", error.message);
    return true;
}

Test(image, an_altered_image_is_refused_or_runs) {
    idem_random random = idem_random_seeded(2);
    for (uint32_t dimensions = 2; dimensions <= 3; dimensions++) {
        idem_world *world = heap_world(dimensions, 6, NULL);
        struct buffer sound = image_of(world), image = image_of(world);
        int loads = 0, tries = 1500;
        for (int i = 0; i < tries; i++) {
            memcpy(image.data, sound.data, sound.size);
            alter(&image, &random);
            loads += survives(world, image);
        }
        cr_assert(loads > tries / 10 && loads < tries - tries / 10, "%d loaded", loads);
        idm_buffer_free(&sound, NULL);
        idm_buffer_free(&image, NULL);
        idem_world_destroy(world);
    }
}

Test(image, a_cut_or_altered_delta_stays_within_its_bytes) {
    idem_world *world = heap_world(2, 4, NULL);
    struct buffer base = image_of(world), delta = {0}, image = {0};
    run_ticks(world, 1);
    struct buffer next = image_of(world);
    idem_random random = idem_random_seeded(3);
    int refusals = 0;
    for (int i = 0; i < 3000; i++) {
        delta.size = image.size = 0;
        cr_assert_eq(idm_image_delta(span_of(&base), span_of(&next), &delta, NULL, NULL), IDEM_OK);
        alter(&delta, &random);
        delta.size = i % 2 ? delta.size : idem_random_below(&random, delta.size);
        bool patched = idm_image_patch(span_of(&base), span_of(&delta), &image, NULL, NULL) == IDEM_OK;
        cr_assert_leq(image.size, patched ? base.size + delta.size : 0);
        refusals += !patched;
    }
    cr_assert_gt(refusals, 1000);
    struct buffer *all[] = {&base, &delta, &image, &next};
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        idm_buffer_free(all[i], NULL);
    }
    idem_world_destroy(world);
}

Test(image, a_few_bytes_may_not_unpack_to_very_many) {
    size_t size = (size_t)72 << 20;
    struct span zeros = {calloc(size, 1), size};
    struct buffer packed = {0}, bytes = {0};
    cr_assert_eq(idm_compress(zeros, &packed, NULL, NULL), IDEM_OK);
    free((void *)zeros.data);

    struct ledger ledger = {0};
    idem_allocator allocator = ledger_allocator(&ledger);
    idem_error error;
    struct span unpadded = {packed.data, ZSTD_findFrameCompressedSize(packed.data, packed.size)};
    cr_assert_eq(idm_decompress(unpadded, UINT64_MAX, &bytes, &allocator, &error), IDEM_DAMAGED);
    assert_says(&error, "more than the format allows");
    cr_assert_eq(ledger.requests, 0);

    cr_assert_eq(idm_decompress(span_of(&packed), UINT64_MAX, &bytes, NULL, NULL), IDEM_OK);
    cr_assert_eq(bytes.size, size);
    idm_buffer_free(&packed, NULL);
    idm_buffer_free(&bytes, NULL);
}
