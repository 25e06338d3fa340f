// The names and values that visitors, diffs and `idem dump` give. The names are those of the records'
// members, so to rename one changes no hash, but breaks the scripts that read dumps.
#include "digests.h"
#include "sets.h"

static void note_name(uint64_t *digest, const char *name) {
    note(digest, name ? idem_level_hash(name, strlen(name)) : 0);
}

static bool begin(void *digest, const char *name, bool is_list) {
    note_name(digest, name);
    note(digest, is_list);
    return true;
}

static bool end(void *digest, bool is_list) {
    note(digest, is_list);
    return true;
}

static bool note_value(void *digest, const char *name, const idem_value *value) {
    note_name(digest, name);
    NOTE_ALL(digest, value->kind, value->integer, value->natural);
    return true;
}

static void note_state(void *digest, const char *folder, const char *name) {
    idem_world *world = open_frozen_state(folder, name);
    idem_visitor visitor = {begin, end, note_value, digest};
    INSIST(idem_world_visit(world, &visitor, &error));
    idem_world_destroy(world);
}

Test(frozen_names, of_every_table_and_field) {
    uint64_t digest = 0;
    visit_files(frozen_sets[0].folder, "*.snapshot", note_state, &digest);
    expect_digest("fields", 0xf9e0c8279723b1c9, digest);
}
