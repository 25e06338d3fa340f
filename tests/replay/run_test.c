// Recording runs: rewinds, matches and keyframes; and ghosts, branches and logs of them.
#include "idem/match.h"
#include "replay/dig_runs.h"

#include <criterion/criterion.h>
#include <string.h>

// Criterion gives each test a process of its own.
static idem_game game;
static idem_setup setups[2];
static idem_rules rules;
static struct tape tape;
static idem_run_recorder_def def;
static idem_run_recorder *recorder;
static idem_world *world;
static idem_run *run;

static void set_up(void) {
    game = dig_game(1, NULL);
    setups[0] = dig_setup(0);
    setups[1] = dig_setup(1);
    rules = idem_rules_of(&game, setups, 2);
    def = dig_recorder_def(&tape);
}

static void clear(void) {
    idem_run_recorder_destroy(recorder);
    idem_world_destroy(world);
    idem_run_destroy(run);
    tape_free(&tape);
    recorder = NULL;
    world = NULL;
    run = NULL;
}

TestSuite(runs, .init = set_up, .fini = clear);

static void begin(void) {
    MUST(idem_run_recorder_create(&game, &def, &recorder, NULL));
    MUST(idem_run_recorder_begin_level(recorder, &setups[0], &world, NULL));
}

// The run must verify, whole and in segments, as far as the world has come.
static const idem_run_info *finish(uint32_t levels) {
    MUST(idem_run_recorder_finish(recorder, world, NULL));
    for (uint32_t segments = 1; segments <= 4; segments += 3) {
        idem_verification found = dig_verify(&tape, levels, segments);
        cr_assert(found.verdict == IDEM_VERDICT_VERIFIED && found.tick == idem_world_tick(world) &&
                      found.hash == idem_world_hash(world),
                  "%s", found.reason);
    }
    idem_run_destroy(run);
    run = dig_open(&tape);
    return idem_run_get_info(run);
}

static int64_t cells_dug(void) {
    idem_result result;
    MUST(idem_game_result(&game, world, &result, NULL));
    return result.values[0].value;
}

Test(runs, five_hundred_rewinds_across_terrain_edits_verify_from_tick_0) {
    enum { SLOTS = 6 };
    idem_checkpoint *slots[SLOTS];
    idem_random random = idem_random_seeded(3);
    def.flush_ticks = 5;
    def.keyframe_budget = 1000000;
    begin();
    for (size_t i = 0; i < SLOTS; i++) {
        MUST(idem_checkpoint_create(NULL, &slots[i], NULL));
        MUST(idem_world_checkpoint(world, slots[i]));
    }
    // Slots are loaded at random, so many are of a timeline that was left.
    int across_edits = 0, forwards = 0;
    for (uint64_t style = 1; across_edits < 500; style++) {
        dig_play(recorder, world, style, 1 + idem_random_below(&random, 12));
        MUST(idem_world_checkpoint(world, slots[idem_random_below(&random, SLOTS)]));
        dig_play(recorder, world, style, idem_random_below(&random, 9));
        int64_t dug = cells_dug();
        uint64_t tick = idem_world_tick(world);
        MUST(idem_world_restore(world, slots[idem_random_below(&random, SLOTS)]));
        across_edits += cells_dug() != dug && idem_world_tick(world) < tick;
        forwards += idem_world_tick(world) > tick;
    }
    const idem_run_info *info = finish(1);
    cr_assert(info->rewinds >= 500 && forwards > 20 && info->keyframe_interval == DIG_KEYFRAME_TICKS &&
                  info->ticks > 500,
              "%d, %d, %d", (int)info->rewinds, forwards, (int)info->ticks);
    for (size_t i = 0; i < SLOTS; i++) {
        idem_checkpoint_destroy(slots[i]);
    }
}

Test(runs, the_digest_is_of_the_inputs_alone) {
    struct tape plain = dig_record((struct dig_plan){.ticks = 200, .flush_ticks = 1}).tape;
    struct tape other = dig_change_input(&plain, 200, 0, 2);
    idem_bytes save;
    def.note_count = def.keyframe_ticks = 0;
    def.flush_ticks = 7;
    setups[0].seed++;
    begin();
    dig_play(recorder, world, 0, 60);
    MUST(idem_world_save(world, &save, NULL));
    dig_play(recorder, world, 1, 31);
    MUST(idem_world_load(world, save.data, save.size));
    dig_play(recorder, world, 0, 140);
    const idem_run_info *info = finish(1);
    cr_assert(info->rewinds == 1 && info->abandoned_ticks == 31 && info->keyframes == 0);
    cr_assert(memcmp(info->digest, dig_verify(&plain, 1, 1).digest, 16) == 0 &&
              memcmp(info->digest, dig_verify(&other, 1, 1).digest, 16) != 0);
    idem_bytes_free(&save);
    tape_free(&plain);
    tape_free(&other);
}

Test(runs, what_could_not_be_verified_is_refused_and_changes_nothing) {
    struct dig_move move;
    idem_checkpoint *saved;
    idem_error error;
    uint64_t bits;
    begin();
    dig_play(recorder, world, 0, 100);
    MUST(idem_checkpoint_create(NULL, &saved, NULL));
    MUST(idem_world_checkpoint(world, saved));
    MUST(idem_world_random(world, &bits));
    dig_choose(&move, 0, 101);
    cr_assert(idem_run_recorder_tick(recorder, world, &move.tick, &error) == IDEM_INVALID &&
              strstr(error.message, "no recorded inputs"));
    cr_assert(idem_run_recorder_finish(recorder, world, NULL) == IDEM_INVALID &&
              idem_run_recorder_begin_level(recorder, &setups[1], NULL, NULL) == IDEM_INVALID);
    MUST(idem_world_restore(world, saved));
    move.inputs[0].tool = 9;
    cr_assert_eq(idem_run_recorder_tick(recorder, world, &move.tick, NULL), IDEM_INVALID);
    dig_choose(&move, 0, 102);
    cr_assert_eq(idem_run_recorder_add(recorder, &move.tick, 0, NULL, NULL), IDEM_INVALID);
    dig_play(recorder, world, 0, 100);
    cr_assert_eq(finish(1)->ticks, 200);
    cr_assert_eq(idem_run_recorder_finish(recorder, world, NULL), IDEM_INVALID);
    idem_checkpoint_destroy(saved);
}

// Two peers with rollback, whose packets take five beats. With `skips`, the recorder misses a tick.
static void play_match(bool skips) {
    enum { BEATS = 240, DELAY = 5, MOST = 4 };
    static idem_packet sent[BEATS][2][MOST];
    idem_match *peers[2];
    MUST(idem_run_recorder_create(&game, &def, &recorder, NULL));
    MUST(idem_run_recorder_begin_level(recorder, &setups[0], NULL, NULL));
    for (uint32_t player = 0; player < 2; player++) {
        idem_match_def match_def = idem_match_def_of(IDEM_ROLE_PEER);
        match_def.player = player;
        match_def.on_confirm = player == 0 ? idem_run_recorder_on_confirm : NULL;
        match_def.context = recorder;
        MUST(idem_match_create(&game, &setups[0], &match_def, &peers[player], NULL));
    }
    for (uint32_t i = 0; i < 2 * BEATS; i++) {
        uint32_t beat = i / 2, player = i % 2;
        for (size_t n = 0; beat >= DELAY && n < MOST && sent[beat - DELAY][1 - player][n].size > 0; n++) {
            const idem_packet *arrived = &sent[beat - DELAY][1 - player][n];
            MUST(idem_match_receive(peers[player], 1 - player, arrived->bytes, arrived->size, NULL));
        }
        struct dig_move move;
        dig_choose(&move, 0, beat);
        MUST(idem_match_advance(peers[player], &move.inputs[player], NULL));
        size_t count;
        const idem_packet *packets = idem_match_packets(peers[player], &count);
        for (size_t n = 0; n < MOST; n++) {
            sent[beat][player][n] = n < count ? packets[n] : (idem_packet){0};
        }
        if (skips && i == BEATS) {
            dig_choose(&move, 0, BEATS);
            idem_run_recorder_on_confirm(recorder, peers[0], &move.tick, 0);
        }
    }
    const idem_match_state *state = idem_match_get_state(peers[0]);
    const idem_world *confirmed;
    MUST(idem_match_view(peers[0], state->confirmed_tick, &confirmed, NULL));
    MUST(idem_world_fork(confirmed, &world, NULL));
    cr_assert(state->rollbacks > 20 && state->confirmed_tick > 200 && state->confirmed_tick < state->tick,
              "%d rollbacks, %d of %d ticks", (int)state->rollbacks, (int)state->confirmed_tick,
              (int)state->tick);
    idem_match_destroy(peers[0]);
    idem_match_destroy(peers[1]);
}

Test(runs, a_match_records_its_confirmed_ticks) {
    play_match(false);
    const idem_run_info *info = finish(1);
    cr_assert(info->rewinds == 0 && info->keyframes == 4);
    clear();
    play_match(true);
    cr_assert_eq(idem_run_recorder_finish(recorder, world, NULL), IDEM_INVALID);
    cr_assert_eq(dig_verify(&tape, 1, 1).verdict, IDEM_VERDICT_UNFINISHED);
}

Test(runs, keyframes_keep_to_their_budget) {
    def = idem_run_recorder_def_of(def.writer);
    def.keyframe_ticks = 10;
    begin();
    dig_play(recorder, world, 0, 3000);
    uint64_t spent = finish(1)->keyframe_bytes, budget = 32768 + 3000;
    cr_assert(spent <= budget && spent > budget - 2000, "%d", (int)spent);
}

// An hour has 216,000 ticks.
Test(runs, at_the_defaults_a_run_takes_under_a_megabyte_an_hour) {
    uint64_t ticks = getenv("IDEM_SOAK") ? 216000 : 3000;
    def = idem_run_recorder_def_of(def.writer);
    begin();
    dig_play(recorder, world, 0, ticks);
    const idem_run_info *info = finish(1);
    cr_log_info("%zu bytes, %d in %d keyframes at most %d ticks apart", tape.size, (int)info->keyframe_bytes,
                (int)info->keyframes, (int)info->keyframe_interval);
    cr_assert(info->keyframes > 0 && tape.size * 216000 / ticks < 1000000);
}

Test(runs, a_ghost_keeps_pace_with_a_live_world_and_seeks_through_keyframes) {
    enum { TICKS = 170 };
    static uint64_t hashes[2][TICKS + 1];
    tape = dig_record((struct dig_plan){.levels = 2, .ticks = TICKS}).tape;
    run = dig_open(&tape);
    idem_ghost *ghost;
    MUST(idem_ghost_create(run, &rules, &ghost, NULL));
    const idem_ghost_state *state = idem_ghost_get_state(ghost);
    for (uint32_t i = 0; i < 2 * (TICKS + 1); i++) {
        uint32_t level = i / (TICKS + 1), tick = i % (TICKS + 1);
        struct dig_move move;
        idem_world *previous = world;
        dig_choose(&move, 0, tick);
        setups[level].previous = previous;
        MUST(tick == 0 ? idem_game_start(&game, &setups[level], &world, NULL)
                       : idem_game_tick(&game, world, &move.tick, NULL));
        idem_world_destroy(tick == 0 ? previous : NULL);
        MUST(i > 0 ? idem_ghost_step(ghost, NULL) : IDEM_OK);
        hashes[level][tick] = idem_world_hash(world);
        cr_assert(state->level == level && state->tick == tick && state->hash == hashes[level][tick]);
    }
    cr_assert(state->at_end && idem_ghost_step(ghost, NULL) == IDEM_INVALID);
    cr_assert_eq(idem_run_get_info(run)->keyframe_interval, DIG_KEYFRAME_TICKS);
    idem_random random = idem_random_seeded(5);
    for (uint32_t i = 0; i < 60; i++) {
        uint32_t level = i / 10 % 2, tick = i % 7 == 3 ? 0 : idem_random_below(&random, TICKS + 1);
        uint64_t most = state->ticks_played + tick % DIG_KEYFRAME_TICKS + (level > state->level ? 20 : 0);
        MUST(idem_ghost_seek(ghost, level, tick, NULL));
        cr_assert(state->hash == hashes[level][tick] && state->ticks_played <= most &&
                  idem_world_tick(idem_ghost_world(ghost)) == tick);
    }
    cr_assert(idem_ghost_seek(ghost, 2, 0, NULL) == IDEM_INVALID &&
              idem_ghost_seek(ghost, 0, TICKS + 1, NULL) == IDEM_INVALID);
    idem_ghost_destroy(ghost);
    setups[1] = setups[0];
    cr_assert_eq(idem_ghost_create(run, &rules, &ghost, NULL), IDEM_INVALID);
}

static idem_status tick_astray(void *context, idem_world *played, const idem_tick *tick, idem_error *error) {
    uint64_t bits;
    MUST(tick->number == 60 ? idem_world_random(played, &bits) : IDEM_OK);
    return dig_game(1, NULL).tick(context, played, tick, error);
}

Test(runs, a_ghost_tells_where_it_diverged_until_a_seek_succeeds) {
    tape = dig_record((struct dig_plan){.levels = 2, .ticks = 70}).tape;
    run = dig_open(&tape);
    game.tick = tick_astray;
    idem_ghost *ghost;
    MUST(idem_ghost_create(run, &rules, &ghost, NULL));
    const idem_ghost_state *state = idem_ghost_get_state(ghost);
    while (idem_ghost_step(ghost, NULL) == IDEM_OK) {
        cr_assert(!state->diverged);
    }
    cr_assert(state->diverged && state->level == 0 && state->first_bad_tick == 60);
    MUST(idem_ghost_seek(ghost, 0, 5, NULL));
    cr_assert(!state->diverged && state->first_bad_tick == 0);
    cr_assert(state->size == sizeof *state && idem_run_get_info(run)->size == sizeof(idem_run_info) &&
              idem_run_get_level(run, 1)->size == sizeof(idem_run_level));
    idem_ghost_destroy(ghost);
}

Test(runs, a_branch_keeps_the_past_and_records_on) {
    struct tape original = dig_record((struct dig_plan){.levels = 2, .ticks = 200}).tape;
    for (uint32_t level = 0; level < 2; level++) {
        run = dig_open(&original);
        MUST(idem_run_branch(run, &rules, level, 73, &def, &recorder, &world, NULL));
        dig_play(recorder, world, 9, 150);
        cr_assert_eq(finish(level + 1)->ticks, level * 200 + 223);
        for (uint64_t number = 1; number <= 223; number++) {
            struct dig_move move;
            idem_tick tick = {.size = sizeof tick};
            dig_choose(&move, number <= 73 ? 0 : 9, number);
            MUST(idem_run_inputs(run, level, number, &tick, NULL));
            cr_assert(memcmp(tick.inputs, move.inputs, sizeof move.inputs) == 0 &&
                      tick.present[1] == move.present[1] &&
                      tick.server_input_count == move.tick.server_input_count);
        }
        clear();
    }
    tape_free(&original);
}

Test(runs, a_log_of_a_run_plays_without_the_game) {
    struct dig_run original = dig_record((struct dig_plan){.levels = 2, .ticks = 120});
    run = dig_open(&original.tape);
    idem_recorder_def log_def = tape_def(&tape, 30, 60);
    MUST(idem_run_write_log(run, &rules, 1, 45, 120, &log_def, NULL));
    struct verdict played = verify_tape(&tape);
    cr_assert(played.status == IDEM_OK && played.info.first_tick == 45 && played.playback.tick == 120 &&
              played.playback.hash == original.hash);
    tape_free(&original.tape);
}
