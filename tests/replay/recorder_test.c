// What a recorder writes, as the player finds it.
#include "replay/recorder_fixture.h"

#include <zstd.h>

TestSuite(recorder, .init = set_up, .fini = tear_down);

Test(recorder, commands_and_assets_replay_in_both_dimensions) {
    for (uint32_t dimensions = 2; dimensions <= 3; dimensions++) {
        idem_world_destroy(world);
        tape_free(&tape);
        world = game_world(dimensions, 6, &ledger);
        idem_recorder *recorder = start_recording(world, tape_def(&tape, 10, 7));
        for (int i = 0; i < 8; i++) {
            idem_asset *hull = wedge(dimensions, ONE + i % 2 * ONE, NULL);
            idem_body body = add_body(world, IDEM_DYNAMIC, idem_asset_geometry(hull), -3 * ONE * i, 4 * ONE);
            idem_asset_release(hull);
            score_ticks(world, 3, i + 1);
            if (i % 3 == 0) {
                ASSERT_OK(idem_body_destroy(world, body));
            }
            cr_assert_neq(idem_body_set_gravity_scale(world, body, 5000 * ONE), IDEM_OK);
        }
        add_score(world, 1, 1);
        end_recording(recorder);
        idem_recording_info info = assert_plays(20, 44, idem_world_hash(world));
        cr_assert(info.dimensions == dimensions && info.keyframes == 2 && info.finished);
        cr_assert_eq(info.commands, 8 * 5 + 3 + 1);
    }
}

Test(recorder, zstd_reads_the_whole_file) {
    idem_recorder *recorder = start_recording(world, tape_def(&tape, 4, 3));
    score_ticks(world, 10, 1);
    end_recording(recorder);
    struct tape entries = unpack_tape(&tape);
    static unsigned char content[20000];
    cr_assert_eq(ZSTD_decompress(content, sizeof content, tape.data, tape.size), entries.size);
    tape_free(&entries);
}

Test(recorder, it_keeps_only_changed_ranges_and_new_assets) {
    idem_block large = idem_block_create(world, "large", 100000, NULL, 0);
    idem_asset *hull = wedge(2, ONE, NULL);
    idem_body body = add_body(world, IDEM_STATIC, idem_ball(ONE), 0, 0);
    idem_recorder *recorder = start_recording(world, tape_def(&tape, 0, 60));
    idem_shape2_def def = idem_shape2_def_of(idem_asset_geometry(hull));
    for (int i = 0; i < 2; i++) {
        idem_shape2_create(world, body, &def);
        run_ticks(world, 1);
    }
    unsigned char *bytes = idem_block_open(world, large);
    bytes[5] = bytes[7] = bytes[99999] = 1;
    ASSERT_OK(idem_block_close(world, large));
    add_score(world, 0, 0);
    end_recording(recorder);
    cr_assert_eq(assert_plays(0, 2, idem_world_hash(world)).commands, 3);

    struct tape entries = unpack_tape(&tape);
    cr_assert_geq(entry_size(find_entry(&entries, COMMAND, 0)),
                  entry_size(find_entry(&entries, COMMAND, 1)) + 48);
    cr_assert_eq(entry_size(find_entry(&entries, COMMAND, 2)), ENTRY_BODY + 4 + 8 + 1 + (8 + 3) + (8 + 1));
    tape_free(&entries);
    idem_asset_release(hull);
}

Test(recorder, its_memory_stays_flat) {
    for (int hold = 0; hold <= 1; hold++) {
        idem_recorder_def def = tape_def(&tape, 100, 50);
        def.hold = hold;
        idem_recorder *recorder = start_recording(world, def);
        size_t warm = 0;
        for (int round = 0; round < 300; round++) {
            score_ticks(world, 10, 1);
            ASSERT_OK(idem_recorder_confirm(recorder, idem_world_tick(world) - 5, NULL));
            warm = round == 50 ? ledger.bytes : warm;
        }
        cr_assert_leq(ledger.bytes, warm + 4096);
        idem_recorder_destroy(recorder);
    }
}

Test(recorder, a_killed_one_plays_to_its_last_flush) {
    idem_recorder *recorder = start_recording(world, tape_def(&tape, 0, 10));
    score_ticks(world, 25, 1);
    cr_assert_eq(verify_tape(&tape).playback.ticks_checked, 20);
    ASSERT_OK(idem_recorder_flush(recorder, NULL));
    score_ticks(world, 3, 1);
    idem_recorder_destroy(recorder);
    score_ticks(world, 30, 1);
    struct verdict verdict = verify_tape(&tape);
    cr_assert(verdict.status == IDEM_UNFINISHED && !verdict.info.finished);
    cr_assert_eq(verdict.playback.ticks_checked, 25);
    assert_says(&verdict.error, "unfinished: it stops at tick 25");
}

Test(recorder, a_failing_writer_ends_the_recording_not_the_game) {
    tape.failing_write = 5;
    idem_recorder *recorder = start_recording(world, tape_def(&tape, 0, 2));
    score_ticks(world, 20, 1);
    idem_error error;
    cr_assert_eq(idem_recorder_finish(recorder, &error), IDEM_IO);
    assert_says(&error, "writer failed at tick 6");
    cr_assert(score_of(world, 0) == 20 && tape.writes == 5);
    cr_assert_eq(verify_tape(&tape).playback.ticks_checked, 4);
    idem_recorder_destroy(recorder);
}

Test(recorder, it_outlives_its_world) {
    idem_recorder *recorder = start_recording(world, tape_def(&tape, 0, 60));
    score_ticks(world, 3, 1);
    add_score(world, 1, 1);
    uint64_t hash = idem_world_hash(world);
    idem_world_destroy(world);
    world = NULL;
    end_recording(recorder);
    assert_plays(0, 3, hash);
}

Test(recorder, a_failed_world_ends_at_its_last_good_tick) {
    idem_recorder *recorder = start_recording(world, tape_def(&tape, 0, 60));
    score_ticks(world, 3, 1);
    uint64_t hash = idem_world_hash(world);
    make_fail(world, &ledger);
    end_recording(recorder);
    assert_plays(0, 3, hash);
}

Test(recorder, misuse_is_refused) {
    idem_recorder *recorder = NULL;
    idem_error error;
    idem_recorder_def def = tape_def(&tape, 0, 0);
    cr_assert_eq(idem_recorder_create(world, &def, &recorder, &error), IDEM_INVALID);
    assert_says(&error, "flush_ticks");
    def = idem_recorder_def_of((idem_writer){0});
    cr_assert_eq(idem_recorder_create(world, &def, &recorder, &error), IDEM_INVALID);
    assert_says(&error, "writer.write is null");

    def = tape_def(&tape, 0, 1);
    recorder = start_recording(world, def);
    idem_recorder *second = NULL;
    cr_assert_eq(idem_recorder_create(world, &def, &second, &error), IDEM_INVALID);
    assert_says(&error, "has a recorder");
    idem_world *fork;
    ASSERT_OK(idem_world_fork(world, &fork, NULL));
    score_ticks(fork, 2, 1);
    idem_world_destroy(fork);
    ASSERT_OK(idem_recorder_finish(recorder, NULL));
    cr_assert_eq(idem_recorder_finish(recorder, &error), IDEM_INVALID);
    assert_plays(0, 0, idem_world_hash(world));

    second = start_recording(world, def);
    idem_recorder_destroy(recorder);
    size_t writes = tape.writes;
    run_ticks(world, 1);
    cr_assert_eq(tape.writes, writes + 1);
    idem_recorder_destroy(second);
}
