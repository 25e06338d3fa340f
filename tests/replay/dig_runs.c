// Runs of the digging game in memory.
#include "replay/dig_runs.h"

#include <criterion/criterion.h>
#include <stdlib.h>

void must(idem_status status, const char *call) {
    if (status != IDEM_OK) {
        cr_assert_fail("%s: %s", call, idem_status_name(status));
        abort();
    }
}

idem_setup dig_setup(uint32_t level) {
    idem_setup setup = idem_setup_default();
    setup.player_count = DIG_PLAYERS;
    setup.level = level == 0 ? DIG_LEVEL : DIG_NEXT_LEVEL;
    setup.level_size = sizeof DIG_LEVEL - 1;
    setup.settings = "\x02";
    setup.settings_size = 2;
    setup.seed = DIG_SEED;
    return setup;
}

idem_run_recorder_def dig_recorder_def(struct tape *tape) {
    static const idem_note notes[] = {{"player", "Zoë"}, {"a \"b\" #1", "line\nand \\"}};
    idem_run_recorder_def def = idem_run_recorder_def_of(tape_def(tape, 0, 1).writer);
    def.notes = notes;
    def.note_count = 2;
    def.keyframe_ticks = DIG_KEYFRAME_TICKS;
    def.keyframe_budget = 100000;
    return def;
}

void dig_choose(struct dig_move *move, uint64_t style, uint64_t number) {
    *move = (struct dig_move){.present = {true, number % 100 < 90}, .gusts = {3, 12}};
    for (uint64_t player = 0; player < DIG_PLAYERS && move->present[player]; player++) {
        idem_random random = idem_random_seeded(style << 32 ^ player << 28 ^ number / 6);
        move->inputs[player].push = (int8_t)idem_random_int(&random, -1, 1);
        move->inputs[player].tool = number % 6 == 3 ? (uint8_t)idem_random_below(&random, 3) : 0;
    }
    move->tick =
        (idem_tick){sizeof(idem_tick),        DIG_PLAYERS, number, move->inputs, move->present, move->gusts,
                    number % 41 == 0 ? 2 : 0, NULL};
}

void dig_play(idem_run_recorder *recorder, idem_world *world, uint64_t style, uint64_t ticks) {
    for (; ticks > 0; ticks--) {
        struct dig_move move;
        dig_choose(&move, style, idem_world_tick(world) + 1);
        MUST(idem_run_recorder_tick(recorder, world, &move.tick, NULL));
    }
}

struct dig_run dig_record(struct dig_plan plan) {
    struct dig_run run = {0};
    idem_game game = dig_game(1, &plan.build);
    idem_run_recorder_def def = dig_recorder_def(&run.tape);
    def.flush_ticks = plan.flush_ticks ? plan.flush_ticks : def.flush_ticks;
    idem_run_recorder *recorder;
    MUST(idem_run_recorder_create(&game, &def, &recorder, NULL));
    idem_world *world = NULL;
    for (uint32_t level = 0; level == 0 || level < plan.levels; level++) {
        idem_setup setup = dig_setup(level);
        setup.settings = (uint8_t[]){2, plan.fault};
        idem_world *previous = world;
        setup.previous = previous;
        MUST(idem_run_recorder_begin_level(recorder, &setup, &world, NULL));
        idem_world_destroy(previous);
        dig_play(recorder, world, plan.style, plan.ticks);
    }
    MUST(idem_run_recorder_finish(recorder, world, NULL));
    run.hash = idem_world_hash(world);
    idem_run_recorder_destroy(recorder);
    idem_world_destroy(world);
    return run;
}

void record_no_ticks(const idem_game *game, const idem_setup *setup, const idem_run_recorder_def *def) {
    idem_run_recorder *recorder;
    idem_world *world;
    MUST(idem_run_recorder_create(game, def, &recorder, NULL));
    MUST(idem_run_recorder_begin_level(recorder, setup, &world, NULL));
    MUST(idem_run_recorder_finish(recorder, world, NULL));
    idem_run_recorder_destroy(recorder);
    idem_world_destroy(world);
}

idem_verification dig_verify(const struct tape *tape, uint32_t levels, uint32_t segments) {
    idem_game game = dig_game(1, NULL);
    idem_setup setups[] = {dig_setup(0), dig_setup(1), dig_setup(2)};
    idem_rules rules = idem_rules_of(&game, setups, levels);
    idem_verifier *verifier;
    MUST(idem_verifier_create(tape->data, tape->size, &rules, segments, &verifier, NULL));
    for (uint32_t segment = idem_verifier_segments(verifier); segment-- > 0;) {
        idem_verifier_check(verifier, segment);
    }
    idem_verification found = {.size = sizeof found};
    MUST(idem_verifier_conclude(verifier, &found, NULL));
    idem_verifier_destroy(verifier);
    return found;
}

idem_run *dig_open(const struct tape *tape) {
    idem_run_def def = idem_run_def_of(tape->data, tape->size);
    idem_run *run;
    MUST(idem_run_open(&def, &run, NULL));
    return run;
}

unsigned char *nth_entry(const struct tape *entries, int kind, size_t index) {
    for (size_t at = 0; at < entries->size; at += entry_size(entries->data + at)) {
        if (entries->data[at] == kind && index-- == 0) {
            return entries->data + at;
        }
    }
    abort();
}

struct tape dig_change_input(const struct tape *tape, size_t tick, size_t byte, uint8_t value) {
    struct tape entries = unpack_tape(tape);
    nth_entry(&entries, TICKS_ENTRY, tick - 1)[ENTRY_BODY + 4 + byte] = value;
    struct tape changed = pack_tape(tape, &entries);
    tape_free(&entries);
    return changed;
}
