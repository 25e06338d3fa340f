// Recordings that span restores and loads, and those that hold ticks back.
#include "replay/recorder_fixture.h"

TestSuite(recorded_rollback, .init = set_up, .fini = tear_down);

static idem_recorder *start_holding(void) {
    idem_recorder_def def = tape_def(&tape, 8, 1);
    def.hold = true;
    return start_recording(world, def);
}

Test(recorded_rollback, it_returns_between_commands_and_to_abandoned_timelines) {
    for (int hold = 0; hold <= 1; hold++) {
        tape_free(&tape);
        uint64_t first = idem_world_tick(world);
        idem_recorder *recorder = hold ? start_holding() : start_recording(world, tape_def(&tape, 8, 5));
        score_ticks(world, 5, 1);
        add_score(world, 1, 1);
        idem_checkpoint *between = checkpoint_of(world);
        score_ticks(world, 10, 2);
        add_score(world, 1, 1);
        idem_checkpoint *left = checkpoint_of(world);
        score_ticks(world, 3, 3);
        ASSERT_OK(idem_world_restore(world, between));
        score_ticks(world, 20, 4);
        add_score(world, 2, 1);
        ASSERT_OK(idem_world_restore(world, left));
        score_ticks(world, 2, 5);
        ASSERT_OK(idem_recorder_confirm(recorder, first + 17, NULL));
        end_recording(recorder);

        idem_recording_info info = assert_plays(first, first + 17, idem_world_hash(world));
        cr_assert_eq(info.abandoned_ticks, hold ? 0 : 23);
        cr_assert_eq(info.commands, 19);
        cr_assert_eq(count_recorded(SNAPSHOT), 1);
        idem_checkpoint_destroy(between);
        idem_checkpoint_destroy(left);
    }
}

Test(recorded_rollback, loading_a_recorded_tick_keeps_its_past_however_old) {
    idem_recorder *recorder = start_recording(world, tape_def(&tape, 0, 600));
    score_ticks(world, 5, 1);
    idem_bytes saved;
    ASSERT_OK(idem_world_save(world, &saved, NULL));
    score_ticks(world, 3, 2);
    ASSERT_OK(idem_world_load(world, saved.data, saved.size));
    run_ticks(world, 5000);
    ASSERT_OK(idem_world_load(world, saved.data, saved.size));
    score_ticks(world, 4, 3);
    end_recording(recorder);
    cr_assert_eq(assert_plays(0, 9, idem_world_hash(world)).abandoned_ticks, 5003);
    cr_assert(count_recorded(RETURN) == 1 && count_recorded(SNAPSHOT) == 2);
    idem_bytes_free(&saved);
}

Test(recorded_rollback, a_state_from_elsewhere_starts_the_timeline_anew) {
    idem_world *other = game_world(3, 2, NULL);
    score_ticks(world, 2, 1);
    idem_checkpoint *sources[] = {checkpoint_of(world), checkpoint_of(other)};
    for (int i = 0; i < 2; i++) {
        tape_free(&tape);
        score_ticks(world, 2, 1);
        idem_recorder *recorder = start_recording(world, tape_def(&tape, 4, 4));
        score_ticks(world, 6, 1);
        ASSERT_OK(idem_world_restore(world, sources[i]));
        score_ticks(world, 3, 2);
        end_recording(recorder);
        uint64_t first = idem_checkpoint_tick(sources[i]);
        cr_assert_eq(assert_plays(first, first + 3, idem_world_hash(world)).abandoned_ticks, 6);
        idem_checkpoint_destroy(sources[i]);
    }
    idem_world_destroy(other);
}

enum { TICKS = 150, RING = 8 };

// What a tick's input does. A wrong guess at it differs in `guess`.
static void play_input(idem_world *target, int half, int32_t guess) {
    uint64_t tick = idem_world_tick(target);
    add_score(target, half, (int32_t)tick + guess + 1);
    if (half == 1 && (tick + (uint64_t)guess) % 25 == 0) {
        add_body(target, IDEM_DYNAMIC, idem_ball(ONE / 2), (idem_fx)tick * (ONE / 64), 3 * ONE);
    }
}

// Runs ahead on guesses, and rolls back to a checkpoint between the two halves of a tick's input.
static void play_with_rollbacks(idem_recorder *recorder, uint64_t last_tick, uint64_t seed) {
    idem_checkpoint *ring[RING];
    for (int i = 0; i < RING; i++) {
        ASSERT_OK(idem_checkpoint_create(NULL, &ring[i], NULL));
    }
    while (idem_world_tick(world) < last_tick) {
        uint64_t tick = idem_world_tick(world);
        play_input(world, 0, 0);
        ASSERT_OK(idem_world_checkpoint(world, ring[tick % RING]));
        for (uint32_t ahead = draw_below(&seed, 5); ahead > 0; ahead--) {
            play_input(world, 1, (int32_t)draw_below(&seed, 3));
            run_ticks(world, 1);
            ASSERT_OK(idem_world_checkpoint(world, ring[idem_world_tick(world) % RING]));
        }
        ASSERT_OK(idem_world_restore(world, ring[tick % RING]));
        play_input(world, 1, 0);
        run_ticks(world, 1);
        ASSERT_OK(idem_recorder_confirm(recorder, tick - draw_below(&seed, 6), NULL));
    }
    ASSERT_OK(idem_recorder_confirm(recorder, last_tick, NULL));
    for (int i = 0; i < RING; i++) {
        idem_checkpoint_destroy(ring[i]);
    }
}

Test(recorded_rollback, random_rollbacks_play_as_the_straight_run) {
    for (int hold = 0; hold <= 1; hold++) {
        idem_world_destroy(world);
        tape_free(&tape);
        world = game_world(2, 4, &ledger);
        idem_recorder *recorder = hold ? start_holding() : start_recording(world, tape_def(&tape, 16, 10));
        play_with_rollbacks(recorder, TICKS, 7 + hold);
        end_recording(recorder);

        idem_world *straight = game_world(2, 4, NULL);
        idem_replayer *player = open_tape(&tape);
        while (idem_world_tick(straight) < TICKS) {
            play_input(straight, 0, 0);
            play_input(straight, 1, 0);
            run_ticks(straight, 1);
            ASSERT_OK(idem_replayer_step(player, NULL));
            cr_assert_eq(idem_replayer_get_state(player)->hash, idem_world_hash(straight));
        }
        cr_assert(idem_replayer_get_state(player)->at_end);
        cr_assert_eq(idem_replayer_get_info(player)->abandoned_ticks > 0, !hold);
        idem_replayer_destroy(player);
        idem_world_destroy(straight);
    }
}

enum { MOVES = 300, BRANCHES = 12 };

// The hashes of the ticks that led to a state.
struct history {
    uint64_t ticks, hashes[MOVES];
};

struct branch {
    idem_checkpoint *checkpoint;
    struct history history;
};

static bool shares_ticks(const struct history *a, const struct history *b, uint64_t ticks) {
    return a->ticks >= ticks && (ticks == 0 || a->hashes[ticks - 1] == b->hashes[ticks - 1]);
}

// Jumps among checkpoints of any timeline that `confirm` has not ruled out. No two timelines meet again.
static void wander(idem_recorder *recorder, struct history *history, uint64_t seed, bool confirm) {
    static struct branch branches[BRANCHES];
    for (int i = 0; i < BRANCHES; i++) {
        branches[i] = (struct branch){.checkpoint = checkpoint_of(world)};
    }
    uint64_t confirmed = 0;
    for (int move = 0; move < MOVES; move++) {
        struct branch *branch = &branches[draw_below(&seed, BRANCHES)];
        uint32_t action = draw_below(&seed, 10);
        if (action < 2) {
            ASSERT_OK(idem_world_checkpoint(world, branch->checkpoint));
            branch->history = *history;
        } else if (action < 4 && shares_ticks(&branch->history, history, confirmed)) {
            ASSERT_OK(idem_world_restore(world, branch->checkpoint));
            *history = branch->history;
        } else if (action == 4 && confirm && history->ticks > confirmed + 6) {
            confirmed += draw_below(&seed, 6);
            ASSERT_OK(idem_recorder_confirm(recorder, confirmed, NULL));
        } else {
            add_score(world, 0, 1 + (int32_t)draw_below(&seed, 1000000));
            if (action > 6) {
                run_ticks(world, 1);
                history->hashes[history->ticks++] = idem_world_hash(world);
            }
        }
    }
    for (int i = 0; i < BRANCHES; i++) {
        idem_checkpoint_destroy(branches[i].checkpoint);
    }
}

Test(recorded_rollback, random_jumps_among_timelines_play_the_last) {
    for (uint64_t seed = 0; seed < 20; seed++) {
        idem_world_destroy(world);
        tape_free(&tape);
        world = game_world(2, 0, &ledger);
        bool hold = seed % 2 == 1;
        idem_recorder *recorder = hold ? start_holding() : start_recording(world, tape_def(&tape, 4, 10));
        struct history history = {0};
        wander(recorder, &history, seed, hold);
        ASSERT_OK(idem_recorder_confirm(recorder, history.ticks, NULL));
        end_recording(recorder);

        cr_assert_eq(assert_plays(0, history.ticks, idem_world_hash(world)).abandoned_ticks > 0, !hold);
        idem_replayer *player = open_tape(&tape);
        for (uint64_t tick = history.ticks; tick > 0; tick--) {
            ASSERT_OK(idem_replayer_seek(player, tick, NULL));
            cr_assert_eq(idem_replayer_get_state(player)->hash, history.hashes[tick - 1]);
        }
        idem_replayer_destroy(player);
    }
}

Test(recorded_rollback, held_ticks_are_written_only_when_confirmed) {
    idem_recorder *recorder = start_holding();
    score_ticks(world, 4, 1);
    uint64_t confirmed = idem_world_hash(world);
    score_ticks(world, 6, 1);
    ASSERT_OK(idem_recorder_flush(recorder, NULL));
    cr_assert_eq(count_recorded(STEP), 0);
    idem_error error;
    cr_assert_eq(idem_recorder_confirm(recorder, 11, &error), IDEM_INVALID);
    assert_says(&error, "beyond the world's 10");
    ASSERT_OK(idem_recorder_confirm(recorder, 4, NULL));
    cr_assert_eq(count_recorded(STEP), 4);
    end_recording(recorder);
    assert_plays(0, 4, confirmed);
}
