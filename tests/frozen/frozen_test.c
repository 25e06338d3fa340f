// What earlier releases stored and computed: their files open and verify, and their programs get the same
// bits.
#include "sets.h"

#include "../../examples/artillery/artillery.h"
#include "../../examples/trial/trial.h"
#include "tools/scene_kit.h"

#include <criterion/redirect.h>
#include <inttypes.h>

Test(frozen, every_answer_is_the_same) {
    FOR_EACH_SET(set) {
        cr_expect_eq(check_frozen_set(set->folder, IDEM_LANES_BEST), 0, "%s", set->folder);
    }
}

Test(frozen, a_changed_or_missing_answer_is_noticed, .init = cr_redirect_stdout) {
    struct answers *frozen = read_answers(frozen_sets[0].folder),
                   *present = read_answers(frozen_sets[0].folder);
    cr_expect_eq(count_differences(frozen, present), 0);
    present->items[7].value ^= UINT64_C(1) << 63;
    cr_expect_eq(count_differences(frozen, present), 1);
    present->count--;
    cr_expect_eq(count_differences(frozen, present), 2);
    free(frozen);
    free(present);
}

static void seal_file(void *seal, const char *folder, const char *name) {
    struct frozen_file file = read_frozen_file(folder, name);
    note(seal, idem_level_hash(name, strlen(name)));
    note(seal, idem_level_hash(file.data, file.size));
    free(file.data);
}

Test(frozen, no_set_was_altered_or_left_out) {
    FOR_EACH_SET(set) {
        uint64_t seal = 0;
        visit_files(set->folder, "*", seal_file, &seal);
        cr_expect_eq(seal, set->seal, "%s has the seal 0x%016" PRIx64, set->folder, seal);
    }
    glob_t folders;
    cr_assert_eq(glob("tests/frozen/*/answers.txt", 0, NULL, &folders), 0);
    cr_expect_eq(folders.gl_pathc, LENGTH_OF(frozen_sets));
    globfree(&folders);
}

static void expect_verified(const idem_game *game, const char *folder, const char *run, const char *level) {
    struct frozen_file run_file = read_frozen_file(folder, run), level_file = read_frozen_file(folder, level);
    idem_setup setup = idem_setup_default();
    setup.level = level_file.data;
    setup.level_size = level_file.size;
    idem_rules rules = idem_rules_of(game, &setup, 1);
    idem_verification verification = {.size = sizeof verification};
    cr_assert_eq(idem_verify(run_file.data, run_file.size, &rules, &verification, NULL), IDEM_OK);
    cr_expect_eq(verification.verdict, IDEM_VERDICT_VERIFIED, "%s/%s: %s", folder, run, verification.reason);
    free(run_file.data);
    free(level_file.data);
}

Test(frozen, the_example_games_runs_verify) {
    FOR_EACH_SET(set) {
        expect_verified(&artillery_game, set->folder, "artillery.run", "islands.level");
        expect_verified(&trial_game, set->folder, "trial.run", "quarry.level");
    }
}

KIT_SUITE(frozen_scenes);

// NAME.json was recorded as NAME.idr.
static void expect_recorded_hash(void *frozen, const char *folder, const char *name) {
    char path[256], recording[64];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    snprintf(recording, sizeof recording, "%.*s.idr", (int)strcspn(name, "."), name);
    const struct answer *answer = find_answer(frozen, recording);
    cr_assert_not_null(answer, "%s", recording);
    cr_expect_eq(strtoull(KIT_HASH("run", project_path(path)), NULL, 16), answer->value, "%s", path);
}

Test(frozen_scenes, run_to_the_same_hash) {
    FOR_EACH_SET(set) {
        struct answers *frozen = read_answers(set->folder);
        visit_files(set->folder, "*.json", expect_recorded_hash, frozen);
        free(frozen);
    }
}
