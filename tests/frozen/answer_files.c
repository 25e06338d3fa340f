// Opens the files of a frozen set, which it tells apart by their endings.
#include "answers.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TICKS_ONWARD = 5 };

static void answer_recording(struct answers *answers, const char *folder, const char *name) {
    struct frozen_file file = read_frozen_file(folder, name);
    idem_replayer_def def = idem_replayer_def_of_bytes(file.data, file.size);
    def.lanes = answers->lanes;
    idem_replayer *replayer = NULL;
    idem_error error = {0};
    insist(idem_replayer_create(&def, &replayer, &error), name, &error);
    insist(idem_replayer_verify(replayer, &error), name, &error);
    *add_answer(answers, name, "") = idem_world_peek_hash(idem_replayer_world(replayer));
    idem_replayer_destroy(replayer);
    free(file.data);
}

idem_world *open_frozen_state(const char *folder, const char *name) {
    char base_name[64];
    (void)snprintf(base_name, sizeof base_name, "%.*s.snapshot", (int)strcspn(name, "."), name);
    struct frozen_file base = read_frozen_file(folder, base_name);
    idem_world *world = NULL;
    idem_error error = {0};
    insist(idem_world_open(base.data, base.size, NULL, &world, &error), base_name, &error);
    if (has_ending(name, ".delta")) {
        struct frozen_file delta = read_frozen_file(folder, name);
        insist(idem_world_load_delta(world, base.data, base.size, delta.data, delta.size), name,
               idem_world_error(world));
        free(delta.data);
    }
    free(base.data);
    return world;
}

static void answer_state(struct answers *answers, const char *folder, const char *name) {
    idem_world *world = open_frozen_state(folder, name);
    insist(idem_world_set_lanes(world, answers->lanes), name, idem_world_error(world));
    *add_answer(answers, name, "") = idem_world_hash(world);
    note_queries(add_answer(answers, name, ":queries"), world);
    for (int tick = 0; tick < TICKS_ONWARD; tick++) {
        insist(idem_world_step(world), name, idem_world_error(world));
    }
    *add_answer(answers, name, ":onward") = idem_world_hash(world);
    idem_world_destroy(world);
}

static void note_verification(uint64_t *digest, const idem_verification *verification) {
    note(digest, verification->ticks_checked);
    note(digest, verification->hash);
    for (size_t i = 0; i < sizeof verification->digest; i++) {
        note(digest, verification->digest[i]);
    }
    for (uint32_t i = 0; i < verification->result.value_count; i++) {
        NOTE_NUMBERS(digest, verification->result.values[i].value);
    }
}

// In segments, which begin at its keyframes.
static void answer_run(struct answers *answers, const char *folder, const char *name) {
    struct frozen_file file = read_frozen_file(folder, name);
    idem_setup levels[FROZEN_LEVELS];
    for (uint32_t i = 0; i < FROZEN_LEVELS; i++) {
        levels[i] = frozen_setup(i);
        levels[i].lanes = answers->lanes;
    }
    idem_rules rules = idem_rules_of(&frozen_game, levels, FROZEN_LEVELS);
    idem_verifier *verifier = NULL;
    INSIST(idem_verifier_create(file.data, file.size, &rules, 4, &verifier, &error));
    for (uint32_t segment = 0; segment < idem_verifier_segments(verifier); segment++) {
        idem_verifier_check(verifier, segment);
    }
    idem_verification verification;
    idem_verification_init(&verification, sizeof verification);
    INSIST(idem_verifier_conclude(verifier, &verification, &error));
    idem_error reason = {0};
    (void)snprintf(reason.message, sizeof reason.message, "%.200s", verification.reason);
    insist(verification.verdict == IDEM_VERDICT_VERIFIED ? IDEM_OK : IDEM_DIVERGED, name, &reason);
    note_verification(add_answer(answers, name, ""), &verification);
    idem_verifier_destroy(verifier);
    free(file.data);
}

void answer_file(struct answers *answers, const char *folder, const char *name) {
    if (has_ending(name, ".idr")) {
        answer_recording(answers, folder, name);
    } else if (has_ending(name, ".snapshot") || has_ending(name, ".delta")) {
        answer_state(answers, folder, name);
    } else if (strcmp(name, "frozen.run") == 0) {
        answer_run(answers, folder, name);
    }
}
