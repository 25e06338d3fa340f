// The verifier's verdicts on honest runs and on forged ones, whole and in segments.
#include "core/endian.h"
#include "core/ledger.h"
#include "replay/dig_runs.h"

#include <string.h>

enum { TICKS = 230 };

// The verdict may not depend on the segments. This frees the tape.
static idem_verification expect(struct tape tape, uint32_t levels, idem_verdict verdict, uint64_t tick,
                                const char *words) {
    idem_verification whole = dig_verify(&tape, levels, 1), split = dig_verify(&tape, levels, 3);
    cr_assert(whole.verdict == verdict && whole.tick == tick && strstr(whole.reason, words),
              "%s at %d, not %s: %s", idem_verdict_name(whole.verdict), (int)whole.tick, words, whole.reason);
    cr_assert(split.verdict == verdict && split.level == whole.level && split.tick == tick &&
                  split.hash == whole.hash && split.ticks_checked == whole.ticks_checked &&
                  split.has_result == whole.has_result && strcmp(split.reason, whole.reason) == 0,
              "in segments it is %s at %d: %s", idem_verdict_name(split.verdict), (int)split.tick,
              split.reason);
    tape_free(&tape);
    return whole;
}

static struct tape honest(void) {
    return dig_record((struct dig_plan){.ticks = TICKS, .flush_ticks = 1}).tape;
}

// Frees both.
static struct tape repack(struct tape *tape, struct tape *entries) {
    struct tape packed = pack_tape(tape, entries);
    tape_free(tape);
    tape_free(entries);
    return packed;
}

Test(verifier, an_honest_run_gives_the_result_of_playing_it_by_hand) {
    idem_game game = dig_game(1, NULL);
    idem_setup setup = dig_setup(0);
    idem_world *world;
    MUST(idem_game_start(&game, &setup, &world, NULL));
    for (uint64_t number = 1; number <= TICKS; number++) {
        struct dig_move move;
        dig_choose(&move, 0, number);
        MUST(idem_game_tick(&game, world, &move.tick, NULL));
    }
    idem_result result;
    MUST(idem_game_result(&game, world, &result, NULL));
    idem_verification found = expect(honest(), 1, IDEM_VERDICT_VERIFIED, TICKS, "");
    cr_assert(found.ticks_checked == TICKS && found.hash == idem_world_hash(world) && !found.reason[0]);
    cr_assert(found.has_result && result.finished && result.split_count == 1);
    cr_assert_arr_eq(&found.result, &result, sizeof result);
    idem_world_destroy(world);
}

Test(verifier, a_changed_input_diverges_at_its_tick) {
    struct tape tape = honest();
    const size_t ticks[] = {1, 117, TICKS};
    for (size_t i = 0; i < 3; i++) {
        idem_verification found = expect(dig_change_input(&tape, ticks[i], 0, 2), 1, IDEM_VERDICT_DIVERGED,
                                         ticks[i], "the hash is");
        cr_assert(found.ticks_checked == ticks[i] - 1 && !found.has_result);
        expect(dig_change_input(&tape, ticks[i], 0, 100), 1, IDEM_VERDICT_ILLEGAL_INPUT, ticks[i],
               "player 0");
    }
    expect(dig_change_input(&tape, 95, 2, 1), 1, IDEM_VERDICT_ILLEGAL_INPUT, 95, "absent");
    tape_free(&tape);
}

Test(verifier, a_forged_result_or_hash_diverges) {
    static const struct {
        int kind;
        size_t index, offset;
        uint64_t tick;
        const char *words;
    } cases[] = {{RESULT_ENTRY, 0, 0, TICKS, "was recorded"},
                 {RESULT_ENTRY, 0, 8, TICKS, "claims otherwise"},
                 {RESULT_ENTRY, 0, 17 + 40 + 32, TICKS, "has time 230, but the file claims time 231"},
                 {RESULT_ENTRY, 0, 17 + 80 + 32, TICKS, "the split goal"},
                 {LEVEL_ENTRY, 0, 8, 0, "was recorded"},  // the seed
                 {LEVEL_ENTRY, 0, 32, 0, "was recorded"}, // the settings
                 {TICKS_ENTRY, 6, 4 + 6 + 1, 7, "check byte"},
                 {TICKS_ENTRY, 119, 4 + 6 + 1 + 1 + 7, 120, "was recorded"}};
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        struct tape tape = honest(), entries = unpack_tape(&tape);
        nth_entry(&entries, cases[i].kind, cases[i].index)[ENTRY_BODY + cases[i].offset] ^= 1;
        idem_verification found =
            expect(repack(&tape, &entries), 1, IDEM_VERDICT_DIVERGED, cases[i].tick, cases[i].words);
        cr_assert(!found.has_result || (found.result.finished && found.result.values[1].value == TICKS));
    }
}

Test(verifier, a_swapped_keyframe_diverges) {
    // One of another run, which follows from the same start; and a later one of this run.
    for (size_t i = 0; i < 2; i++) {
        struct tape tape = honest(),
                    other = dig_record((struct dig_plan){.ticks = TICKS, .style = 1 - i}).tape;
        struct tape entries = unpack_tape(&tape), others = unpack_tape(&other), forged = {0};
        unsigned char *old = nth_entry(&entries, KEYFRAME_ENTRY, i), *rest = old + entry_size(old);
        unsigned char *swapped = nth_entry(&others, KEYFRAME_ENTRY, 2 * i);
        tape_append(&forged, entries.data, old - entries.data);
        tape_append(&forged, swapped, entry_size(swapped));
        tape_append(&forged, rest, entries.data + entries.size - rest);
        expect(repack(&tape, &forged), 1, IDEM_VERDICT_DIVERGED, (i + 1) * DIG_KEYFRAME_TICKS,
               i == 0 ? "the keyframe is not the state" : "does not follow");
        tape_free(&other);
        tape_free(&others);
        tape_free(&entries);
    }
}

Test(verifier, a_teleport_fails_though_the_segments_after_it_are_sound) {
    struct tape tape = dig_record((struct dig_plan){.ticks = TICKS, .build.teleport_tick = 100}).tape;
    idem_game game = dig_game(1, NULL);
    idem_setup setup = dig_setup(0);
    idem_rules rules = idem_rules_of(&game, &setup, 1);
    idem_verifier *verifier;
    idem_verification found = {.size = sizeof found};
    MUST(idem_verifier_create(tape.data, tape.size, &rules, 3, &verifier, NULL));
    cr_assert_eq(idem_verifier_segments(verifier), 3);
    cr_assert(idem_verifier_check(verifier, 1) && idem_verifier_check(verifier, 2));
    cr_assert_eq(idem_verifier_conclude(verifier, &found, NULL), IDEM_INVALID);
    cr_assert(!idem_verifier_check(verifier, 0) && !idem_verifier_get_result(verifier, 0));
    idem_verifier_destroy(verifier);
    cr_assert_eq(expect(tape, 1, IDEM_VERDICT_DIVERGED, 100, "diverged at tick 100").ticks_checked, 99);
}

Test(verifier, a_cut_file_is_unfinished_and_an_altered_one_damaged) {
    struct tape tape = dig_record((struct dig_plan){.ticks = 110, .flush_ticks = 20}).tape;
    uint64_t reached = 0;
    for (size_t at = 0; at<tape.size; at += at + 40> tape.size ? 3 : 37) {
        idem_verification cut = dig_verify(&(struct tape){tape.data, at, 0, 0}, 1, 1);
        cr_assert(cut.verdict ==
                          (at < IDEM_FILE_HEADER_SIZE ? IDEM_VERDICT_DAMAGED : IDEM_VERDICT_UNFINISHED) &&
                      cut.ticks_checked >= reached,
                  "%zu: %s", at, cut.reason);
        reached = cut.ticks_checked;
        tape.data[at] ^= 16;
        cr_assert_eq(dig_verify(&tape, 1, 1).verdict, IDEM_VERDICT_DAMAGED, "%zu", at);
        tape.data[at] ^= 16;
    }
    cr_assert_eq(reached, 110);
    tape_append(&tape, "", 1);
    expect(tape, 1, IDEM_VERDICT_DAMAGED, 0, "stray");
    expect(dig_record((struct dig_plan){.ticks = 4}).tape, 1, IDEM_VERDICT_UNFINISHED, 4, "the game says");
    cr_assert(
        expect(dig_record((struct dig_plan){0}).tape, 1, IDEM_VERDICT_UNFINISHED, 0, "the game").has_result);
}

// With good checksums, so that the entries' own checks are reached.
Test(verifier, no_altered_entry_changes_what_is_verified) {
    struct tape tape = dig_record((struct dig_plan){.levels = 2, .ticks = 52}).tape;
    struct tape entries = unpack_tape(&tape);
    idem_verification truth = dig_verify(&tape, 2, 1);
    idem_random random = idem_random_seeded(1);
    unsigned verdicts = 0;
    for (int round = 0; round < (getenv("IDEM_SOAK") ? 30000 : 300); round++) {
        unsigned char *byte = entries.data + idem_random_below(&random, entries.size), was = *byte;
        *byte ^= 1 << idem_random_below(&random, 8);
        struct tape forged = pack_tape(&tape, &entries);
        idem_verification found = dig_verify(&forged, 2, 1 + round % 2);
        verdicts |= 1U << found.verdict;
        if (found.verdict == truth.verdict && (found.hash != truth.hash || found.ticks_checked != 104)) {
            cr_assert_fail("byte %d: %s", (int)(byte - entries.data), found.reason);
        }
        *byte = was;
        tape_free(&forged);
    }
    cr_assert(verdicts >> IDEM_VERDICT_DIVERGED & verdicts >> IDEM_VERDICT_DAMAGED & 1);
    tape_free(&entries);
    tape_free(&tape);
}

Test(verifier, a_command_proves_nothing) {
    struct tape tape = honest(), entries = unpack_tape(&tape), log = {0};
    *nth_entry(&entries, KEYFRAME_ENTRY, 0) = COMMAND;
    expect(repack(&tape, &entries), 1, IDEM_VERDICT_DAMAGED, 0, "command log");
    idem_world_def def = idem_world_def_2d();
    idem_world *world;
    MUST(idem_world_create(&def, &world, NULL));
    end_recording(start_recording(world, tape_def(&log, 0, 1)));
    expect(log, 1, IDEM_VERDICT_NOT_A_RUN, 0, "recording of commands");
    idem_world_destroy(world);
}

static bool count_down(void *left, uint32_t segment) {
    return segment == 0 && (*(int *)left)-- > 0;
}

Test(verifier, holds_a_run_to_its_rules) {
    struct tape tape = honest();
    idem_game game;
    idem_setup setup;
    idem_rules rules;
    idem_verification found = {.size = sizeof found};
    int left = 10;
#define JUDGE(change, expected) \
    (game = dig_game(1, NULL), setup = dig_setup(0), rules = idem_rules_of(&game, &setup, 1), change, \
     MUST(idem_verify(tape.data, tape.size, &rules, &found, NULL)), \
     found.verdict == IDEM_VERDICT_##expected)
    cr_assert(JUDGE(game.name = "dog", OTHER_GAME) && JUDGE(game.version = "1.1", OTHER_GAME) &&
              JUDGE(game.input_size = 3, OTHER_GAME) && JUDGE(game.revision = 2, OTHER_REVISION));
    cr_assert(JUDGE(setup.level = "78899886", OTHER_LEVEL) && JUDGE(setup.level_size = 7, OTHER_LEVEL));
    cr_assert(JUDGE((setup.seed = 1, setup.settings_size = 0, setup.player_count = 1), VERIFIED) &&
              JUDGE(rules.pins = IDEM_PIN_SEED | IDEM_PIN_SETTINGS | IDEM_PIN_PLAYER_COUNT, VERIFIED));
    cr_assert(JUDGE((setup.seed = 1, rules.pins = IDEM_PIN_SEED), OTHER_SETUP) &&
              JUDGE((setup.settings = "\x03", rules.pins = IDEM_PIN_SETTINGS), OTHER_SETUP) &&
              JUDGE((setup.player_count = 1, rules.pins = IDEM_PIN_PLAYER_COUNT), OTHER_SETUP));
    cr_assert(JUDGE(setup.limits.ticks = TICKS, VERIFIED) &&
              JUDGE(setup.limits.ticks = TICKS - 1, OVER_LIMIT) &&
              JUDGE(setup.limits.bytes = 1000, OVER_LIMIT));
    cr_assert(JUDGE((rules.keep_going = count_down, rules.context = &left), OVER_LIMIT) &&
              found.ticks_checked == 10);
    cr_assert(idem_verify(tape.data, tape.size, NULL, &found, NULL) == IDEM_INVALID &&
              idem_verify(NULL, 1, &rules, &found, NULL) == IDEM_INVALID &&
              idem_verify(tape.data, tape.size, &rules, &(idem_verification){0}, NULL) == IDEM_INVALID);

    // Nor does it help a run on an edited level to name the right one.
    struct tape entries = unpack_tape(&tape);
    store_u64(nth_entry(&entries, LEVEL_ENTRY, 0) + ENTRY_BODY, idem_level_hash("78899886", 8));
    tape = repack(&tape, &entries);
    cr_assert(JUDGE(setup.level = "78899886", DIVERGED) && found.tick == 0);
    tape_free(&tape);
}

Test(verifier, levels_follow_from_one_another) {
    struct dig_plan plan = {.levels = 2, .ticks = 200, .flush_ticks = 1};
    struct dig_run run = dig_record(plan);
    idem_verification found =
        expect(dig_change_input(&run.tape, 310, 0, 2), 2, IDEM_VERDICT_DIVERGED, 110, "level 1");
    cr_assert(found.level == 1 && found.ticks_checked == 309);
    found = expect(run.tape, 2, IDEM_VERDICT_VERIFIED, 200, "");
    cr_assert(found.ticks_checked == 400 && found.hash == run.hash && found.result.values[1].value == 400);
    expect(dig_record(plan).tape, 1, IDEM_VERDICT_OTHER_LEVEL, 0, "2 levels, not 1");
    expect(dig_record(plan).tape, 3, IDEM_VERDICT_UNFINISHED, 200, "2 of 3 levels");
}

enum { WALL_BYTES = 1 << 20 };

static void *refuse_a_wall(void *context, size_t size) {
    return size >= WALL_BYTES ? NULL : ledger_allocate(context, size);
}

// It overlooks a failure to make its wall, and without the wall the level is won.
static idem_status start_carelessly(void *context, idem_world *world, const idem_setup *setup,
                                    idem_error *error) {
    (void)context, (void)error;
    void *wall = setup->allocator.allocate(setup->allocator.context, WALL_BYTES);
    if (wall) {
        setup->allocator.release(setup->allocator.context, wall, WALL_BYTES);
        idem_block_create(world, "wall", 4, NULL, 0);
    }
    return IDEM_OK;
}

static idem_status report_wall(void *context, const idem_world *world, idem_result *result,
                               idem_error *error) {
    (void)context, (void)error;
    result->finished = idem_block_is_null(idem_block_find(world, "wall"));
    return IDEM_OK;
}

Test(verifier, no_result_rests_on_a_refusal_of_memory_that_the_game_overlooks) {
    idem_game game = dig_game(1, NULL);
    game.start = start_carelessly;
    game.report = report_wall;
    struct ledger ledger = {0};
    idem_setup setup = dig_setup(0);
    setup.allocator = (idem_allocator){refuse_a_wall, ledger_release, &ledger};
    struct tape tape = {0};
    idem_run_recorder_def def = dig_recorder_def(&tape);
    record_no_ticks(&game, &setup, &def);

    idem_rules rules = idem_rules_of(&game, &setup, 1);
    idem_verification found = {.size = sizeof found};
    MUST(idem_verify(tape.data, tape.size, &rules, &found, NULL));
    cr_assert(found.verdict == IDEM_VERDICT_OVER_LIMIT && !found.has_result && ledger.bytes == 0, "%s",
              idem_verdict_name(found.verdict));
    setup.allocator = ledger_allocator(&ledger);
    MUST(idem_verify(tape.data, tape.size, &rules, &found, NULL));
    cr_assert_eq(found.verdict, IDEM_VERDICT_DIVERGED);
    tape_free(&tape);
}
