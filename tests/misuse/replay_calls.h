// The functions of state, recordings, games, runs and matches.
#ifndef IDEM_TESTS_MISUSE_REPLAY_CALLS_H
#define IDEM_TESTS_MISUSE_REPLAY_CALLS_H

#include "misuse/world_calls.h"

#define THE(object) GIVEN(object, stage.object)
#define BYTES(name, size_name, file) GIVEN(name, stage.file.data), COUNT(size_name, stage.file.size)
#define RUN_FILE GIVEN(bytes, stage.run_file.bytes), COUNT(size, stage.run_file.size)
#define PLAYED world_argument(stage.played, "world", ONE_DIMENSION)
#define GAME IN(game, game, game)
#define SETUP IN(setup, setup, level)
#define TICK IN(tick, tick, next_tick(stage.played))
#define RULES IN(rules, rules, idem_rules_of(&game, &level, 1))
#define REPLAYER GIVEN(replayer, stage.replayer)
#define RUN_RECORDER GIVEN(recorder, stage.run_recorder)
#define SYNC_TEST GIVEN(test, stage.sync_test)
#define RECORDER_DEF IN(recorder_def, def, idem_recorder_def_of(writer_to(&stage.written)))
#define RUN_RECORDER_DEF \
    IN(run_recorder_def, def, \
       WITH(idem_run_recorder_def_of(writer_to(&stage.written)), def.notes = &note, def.note_count = 1))

static const idem_note note = {"player", "nobody"};

static void destroy_bytes(void *data) {
    free(data); // the first member of an idem_bytes from malloc
}

static idem_bytes *new_bytes(const char *name) {
    void *place = lend(NULL, sizeof(idem_bytes), name);
    trial.loans[trial.loan_count - 1].destroy = destroy_bytes;
    return hand_over(place, name, IDEM_INVALID);
}

static bool visit_begin(void *context, const char *name, bool is_list) {
    (void)context, (void)name, (void)is_list;
    return true;
}

static bool visit_end(void *context, bool is_list) {
    return visit_begin(context, NULL, is_list);
}

static bool visit_value(void *context, const char *name, const idem_value *value) {
    return visit_begin(context, name, value == NULL);
}

SPOILER(visitor, idem_visitor) {
    BAD(v->begin, NULL);
    BAD(v->end, NULL);
    BAD(v->value, NULL);
}

static void state_calls(void) {
    CALL(idem_checkpoint_create, ALLOCATOR, NEW(checkpoint, checkpoint), ERROR);
    ASK(idem_checkpoint_tick, THE(checkpoint));
    CALL(idem_world_checkpoint, WORLD, THE(checkpoint));
    CALL(idem_world_restore, world_to_replace(), THE(checkpoint));
    CALL(idem_world_preview_restore, ANY_WORLD, THE(checkpoint), LIST(idem_body_change, changes), ERROR);
    CALL(idem_world_fork, WORLD, NEW(fork, world), ERROR);
    CALL(idem_world_save, WORLD, new_bytes("snapshot"), ERROR);
    CALL(idem_world_save_delta, WORLD, BYTES(base, base_size, snapshot), new_bytes("delta"), ERROR);
    CALL(idem_world_load, world_to_replace(), BYTES(bytes, size, snapshot));
    CALL(idem_world_load_delta, world_to_replace(), BYTES(base, base_size, snapshot),
         BYTES(delta, delta_size, delta));
    CALL(idem_world_open, BYTES(bytes, size, snapshot), ALLOCATOR, NEW(world, world), ERROR);
    CALL(idem_file_identify, BYTES(bytes, size, snapshot), OUT(idem_file_info, info), ERROR);
    CALL(idem_world_visit, ANY_WORLD,
         IN(visitor, visitor, (idem_visitor){visit_begin, visit_end, visit_value, NULL}), ERROR);
    CALL(idem_world_diff, world_argument(stage.world, "a is", EVEN_FAILED),
         world_argument(stage.world, "b is", EVEN_FAILED), LIST(idem_difference, differences), ERROR);
}

static void rollback_calls(void) {
    CALL(idem_ring_create, ARG(positive, capacity, (uint32_t)2), ALLOCATOR, NEW(ring, ring), ERROR);
    CALL(idem_ring_save, THE(ring), WORLD, ERROR);
    TELL(idem_ring_forget, THE(ring), UINT64_MAX);
    ASK(idem_ring_holds, THE(ring), U64(tick, 1));
    ASK(idem_ring_first_tick, THE(ring));
    ASK(idem_ring_last_tick, THE(ring));
    ASK(idem_ring_hash, THE(ring), U64(tick, 1));
    ASK(idem_ring_checkpoint, THE(ring), U64(tick, 1));
    CALL(idem_ring_rollback, THE(ring), world_to_replace(), U64(tick, 1), ERROR);
    CALL(idem_ring_resimulate, THE(ring), world_to_replace(), U64(tick, 1), GIVEN(advance, advance), NULL,
         ERROR);
    CALL(idem_ring_view, THE(ring), U64(tick, 1), NEW(world, lent), ERROR);
    CALL(idem_sync_test_create, ARG(positive, depth, (uint32_t)2), ALLOCATOR, NEW(test, sync_test), ERROR);
    CALL(idem_sync_test_watch, SYNC_TEST, GIVEN(name, "faces"), GIVEN(memory, faces), COUNT(size, 4), ERROR);
    CALL(idem_sync_test_step, SYNC_TEST, WORLD, GIVEN(advance, advance), NULL, ERROR);
    CALL(idem_sync_test_tick, SYNC_TEST, GAME, PLAYED, TICK, ERROR);
    ASK_IF(!result && must_refuse(), idem_sync_test_desync, SYNC_TEST);
    INIT(idem_tracker_def_init, idem_tracker_def);
    CALL(idem_tracker_create, IN(tracker_def, def, idem_tracker_def_default()), NEW(tracker, tracker), ERROR);
    TELL(idem_tracker_add, THE(tracker), UINT32_MAX, UINT64_MAX, GIVEN(data, faces), COUNT(size, 4));
    CALL(idem_tracker_commit, THE(tracker), WORLD, ERROR);
    TELL(idem_tracker_discard, THE(tracker));
    TELL(idem_tracker_confirm, THE(tracker), UINT64_MAX);
    TELL(idem_tracker_restart, THE(tracker), UINT64_MAX);
    CALL(idem_tracker_deliver, THE(tracker), NEW(events, lent), OUT(size_t, count), ERROR);
}

static void recording_calls(void) {
    idem_tasks_def tasks = idem_tasks_def_of_pool(NULL, 2);
    INIT(idem_recorder_def_init, idem_recorder_def, (idem_writer){0});
    CALL(idem_recorder_create, world_argument(stage.played, "world", ANY_DIMENSION), RECORDER_DEF,
         NEW(recorder, recorder), ERROR);
    CALL(idem_recorder_status, THE(recorder), ERROR);
    CALL(idem_recorder_confirm, THE(recorder), 1, ERROR);
    CALL(idem_recorder_flush, THE(recorder), ERROR);
    CALL(idem_recorder_finish, THE(recorder), ERROR);
    INIT(idem_replayer_def_init, idem_replayer_def);
    CALL(idem_replayer_create,
         IN(replayer_def, def,
            WITH(idem_replayer_def_of_bytes(stage.log.bytes, stage.log.size), def.tasks = &tasks)),
         NEW(replayer, replayer), ERROR);
    ASK(idem_replayer_get_info, REPLAYER);
    ASK(idem_replayer_get_state, REPLAYER);
    ASK(idem_replayer_world, REPLAYER);
    CALL(idem_replayer_step, REPLAYER, ERROR);
    CALL(idem_replayer_seek, REPLAYER, U64(tick, 1), ERROR);
    CALL(idem_replayer_verify, REPLAYER, ERROR);
    CALL(idem_replayer_fork, REPLAYER, NEW(fork, world), ERROR);
}

SPOILER(result_name, const char *) {
    BAD(*v, NULL);
    BAD(*v, "");
    BAD(*v, "thirty-two characters is too long");
}

SPOILER(result, idem_result) {
    BAD(v->value_count = v->split_count, UINT32_MAX);
}

static void game_calls(void) {
    INIT(idem_setup_init, idem_setup);
    INIT(idem_game_init, idem_game);
    INIT(idem_tick_init, idem_tick, NULL, UINT32_MAX, NULL, NULL);
    ASK(idem_result_add_value, IN(result, result, (idem_result){0}),
        ARG(result_name, name, (const char *)"x"), 1);
    ASK(idem_result_add_split, IN(result, result, (idem_result){0}),
        ARG(result_name, name, (const char *)"x"), 1);
    CALL(idem_game_start, GAME, SETUP, NEW(world, world), ERROR);
    CALL(idem_game_tick, GAME, PLAYED, TICK, ERROR);
    CALL(idem_game_result, GAME, PLAYED, OUT(idem_result, result), ERROR);
}

static void run_calls(void) {
    INIT(idem_run_recorder_def_init, idem_run_recorder_def, (idem_writer){0});
    CALL(idem_run_recorder_create, GAME, RUN_RECORDER_DEF, NEW(recorder, run_recorder), ERROR);
    CALL(idem_run_recorder_begin_level, GIVEN(recorder, stage.new_run_recorder), SETUP,
         place_for("world", destroy_world, IDEM_OK), ERROR);
    CALL(idem_run_recorder_tick, RUN_RECORDER, PLAYED, TICK, ERROR);
    CALL(idem_run_recorder_add, RUN_RECORDER, TICK, 1, NULL, ERROR);
    TELL(idem_run_recorder_on_confirm, NULL, stage.match, TICK, 1);
    TELL(idem_run_recorder_on_confirm, stage.run_recorder, NULL, NULL, 1);
    CALL(idem_run_recorder_status, RUN_RECORDER, ERROR);
    CALL(idem_run_recorder_flush, RUN_RECORDER, ERROR);
    CALL(idem_run_recorder_finish, RUN_RECORDER, PLAYED, ERROR);
    INIT(idem_run_def_init, idem_run_def, NULL, SIZE_MAX);
    CALL(idem_run_open, IN(run_def, def, idem_run_def_of(stage.run_file.bytes, stage.run_file.size)),
         NEW(run, run), ERROR);
    ASK(idem_run_get_info, THE(run));
    ASK(idem_run_get_level, THE(run), U32(level, 0));
    ASK_IF(result == idem_level_hash("", 0), idem_level_hash, GIVEN(level, "level"), COUNT(size, 5));
    CALL(idem_run_inputs, THE(run), U32(level, 0), U64(number, 1), DEF_TO_FILL(tick, next_tick(NULL)), ERROR);
    CALL(idem_run_claim, THE(run), U32(level, 0), OUT(idem_result, result), ERROR);
    CALL(idem_run_branch, THE(run), RULES, U32(level, 0), U64(tick, 1), RUN_RECORDER_DEF,
         NEW(recorder, run_recorder), NEW(world, world), ERROR);
    CALL(idem_run_write_log, THE(run), RULES, U32(level, 0), U64(first, 1), U64(last, 2), RECORDER_DEF,
         ERROR);
}

static void verifying_calls(void) {
    idem_verification blank;
    idem_verification_init(&blank, sizeof blank);
    INIT(idem_rules_init, idem_rules, NULL, NULL, UINT32_MAX);
    INIT(idem_verification_init, idem_verification);
    CALL(idem_verify, RUN_FILE, RULES, DEF_TO_FILL(verification, blank), ERROR);
    CALL(idem_verifier_create, RUN_FILE, RULES, ARG(any_u32, max_segments, (uint32_t)1),
         NEW(verifier, verifier), ERROR);
    ASK(idem_verifier_segments, THE(verifier));
    ASK(idem_verifier_check, THE(verifier), U32(segment, 0));
    CALL(idem_verifier_conclude, THE(verifier), DEF_TO_FILL(verification, blank), ERROR);
    ASK(idem_verifier_get_run, THE(verifier));
    ASK(idem_verifier_get_result, THE(verifier), U32(level, 0));
    CALL(idem_ghost_create, THE(run), RULES, NEW(ghost, ghost), ERROR);
    ASK(idem_ghost_get_state, THE(ghost));
    ASK(idem_ghost_world, THE(ghost));
    CALL(idem_ghost_step, THE(ghost), ERROR);
    CALL(idem_ghost_seek, THE(ghost), U32(level, 0), U64(tick, 1), ERROR);
}

static void match_calls(void) {
    INIT(idem_match_def_init, idem_match_def, (idem_role)99);
    CALL(idem_match_create, GAME, SETUP, IN(match_def, def, idem_match_def_of(IDEM_ROLE_SERVER)),
         NEW(match, match), ERROR);
    CALL(idem_match_receive, THE(match), U32(link, 0), GIVEN(bytes, stage.packet.bytes),
         turn(IDEM_DAMAGED, "bytes", "SIZE_MAX") ? SIZE_MAX : stage.packet.size, ERROR);
    CALL(idem_match_advance, THE(match), NULL, ERROR);
    CALL(idem_match_wait, THE(match), ERROR);
    ASK_IF(!result && counted == 0 && must_refuse(), idem_match_packets, THE(match), COUNTED);
    ASK_IF(!result && counted == 0 && must_refuse(), idem_match_events, THE(match), COUNTED);
    CALL(idem_match_issue, THE(match), IN(input, server_input, (uint8_t)1), ERROR);
    CALL(idem_match_disconnect, THE(match), U32(link, 0), ERROR);
    CALL(idem_match_leave, THE(match), ERROR);
    ASK(idem_match_world, THE(match));
    CALL(idem_match_view, THE(match), U64(tick, 0), NEW(world, lent), ERROR);
    ASK(idem_match_get_state, THE(match));
    ASK(idem_match_get_link, THE(match), U32(link, 0));
    ASK_IF(!result && must_refuse(), idem_match_desync, THE(match));
}

static void all_replay_calls(void) {
    state_calls();
    rollback_calls();
    recording_calls();
    game_calls();
    run_calls();
    verifying_calls();
    match_calls();
}

#endif
