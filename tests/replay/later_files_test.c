// What today's build makes of the additions that formats.md leaves to later releases.
#include "replay/dig_runs.h"
#include "replay/image.h"
#include "replay/image_trees.h"

#include <criterion/criterion.h>

static idem_verification verify_with_entry(const struct tape *run, unsigned char kind) {
    struct tape entries = unpack_tape(run), more = {0};
    size_t at = (size_t)(nth_entry(&entries, TICKS_ENTRY, 0) - entries.data);
    tape_append(&more, entries.data, at);
    tape_append(&more, (unsigned char[]){kind, 2, 0, 0, 0, 7, 7}, ENTRY_BODY + 2);
    tape_append(&more, entries.data + at, entries.size - at);
    struct tape file = pack_tape(run, &more);
    idem_verification found = dig_verify(&file, 1, 1);
    tape_free(&entries);
    tape_free(&more);
    tape_free(&file);
    return found;
}

Test(later_files, a_runs_unknown_entry_is_refused_unless_it_is_optional) {
    struct dig_run run = dig_record((struct dig_plan){.ticks = 5});
    idem_verification plain = dig_verify(&run.tape, 1, 1), optional = verify_with_entry(&run.tape, 128);
    cr_assert(plain.ticks_checked == 5 && optional.ticks_checked == 5 && optional.verdict == plain.verdict);
    cr_assert_arr_eq(optional.digest, plain.digest, sizeof plain.digest);
    cr_assert_eq(verify_with_entry(&run.tape, END_ENTRY + 1).verdict, IDEM_VERDICT_OTHER_REVISION);
    cr_assert_eq(verify_with_entry(&run.tape, 127).verdict, IDEM_VERDICT_OTHER_REVISION);
    cr_assert_eq(verify_with_entry(&run.tape, RUN_GAME_ENTRY - 1).verdict, IDEM_VERDICT_DAMAGED);
    tape_free(&run.tape);
}

static void add_section(struct buffer *image, uint32_t id, uint32_t width, const void *bytes, uint32_t size) {
    memcpy(idm_section_add(image, NULL, (struct section){id, width, size / width, NULL}), bytes, size);
}

// Through a delta from an empty world, which must pass on what it does not know.
static void expect_unsupported(struct buffer *image, const char *words) {
    idem_world_def def = idem_world_def_2d();
    idem_world *world;
    struct buffer base = {0}, delta = {0}, patched = {0};
    idem_error error;
    MUST(idem_world_create(&def, &world, NULL));
    MUST(idm_image_write(world, &base, NULL));
    MUST(idm_image_delta(span_of(&base), span_of(image), &delta, NULL, NULL));
    MUST(idm_image_patch(span_of(&base), span_of(&delta), &patched, NULL, NULL));
    cr_expect_eq(idm_image_load(world, span_of(&patched), 1, &error), IDEM_UNSUPPORTED);
    cr_expect(strstr(error.message, words), "%s", error.message);
    idem_world_destroy(world);
    idm_buffer_free(&base, NULL);
    idm_buffer_free(&delta, NULL);
    idm_buffer_free(&patched, NULL);
    idm_buffer_free(image, NULL);
}

Test(later_files, a_delta_with_an_unknown_table_or_tree_is_unsupported) {
    struct buffer image = {0};
    add_section(&image, 255, 4, "abcd", 4);
    expect_unsupported(&image, "table 255");
    add_section(&image, TABLE_ASSET_SLOTS, 16, (unsigned char[16]){1, 0, 0, 0, 200}, 16);
    add_section(&image, TREES_SECTION, 1, (unsigned char[]){1, 200, 0, 1, 0, 0, 0, 7}, 8);
    expect_unsupported(&image, "type 200");
}
