// Recording, playing, verifying and matches when memory runs out, a writer or a reader fails, or the process
// is killed.
#define _DEFAULT_SOURCE
#include "faults/faults.h"
#include "property/match.h"
#include "replay/dig_runs.h"
#include "replay/network.h"

#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TICKS = 6, RUN_TICKS = 12, MOST_TRIES = 24 };

static struct match match;
static idem_world *start;
static struct tape whole;

static void set_up(void) {
    match = match_of(2, 0);
    match.def.allocator = faulty_memory;
    start = match_world(&match);
    match_play(&match, start, 0, false);
}

static void tear_down(void) {
    tape_free(&whole);
    idem_world_destroy(start);
    match_free(&match);
    cr_assert_eq(faulty_bytes_held(), 0);
}

TestSuite(recording_faults, .init = set_up, .fini = tear_down);

// ---- Command logs

static idem_status play_move(idem_world *world, uint64_t purpose) {
    struct dice dice = dice_for(&match, world, purpose);
    return dice_move(&dice)->play(&dice, world);
}

static void play_ticks(idem_world *world, uint64_t script, int ticks) {
    for (int tick = 0; tick < ticks; tick++) {
        for (uint64_t move = 0; move < 4; move++) {
            ATTEMPT(world, play_move(world, script << 16 | idem_world_tick(world) << 4 | move));
        }
        endure_step(world);
    }
}

// An asset that the recording has not seen.
static void add_hull(idem_world *world) {
    const idem_vec2 corners[] = {{0, 0}, {match.def.units_per_metre, 0}, {0, match.def.units_per_metre}};
    idem_asset *hull;
    MUST(idem_hull2_create(corners, 3, NULL, &hull, NULL));
    idem_shape2_def def = idem_shape2_def_of(idem_asset_geometry(hull));
    idem_body room;
    MUST(idem_world_bodies(world, &room, 1, &(size_t){0}, NULL));
    ENDURE(world, status_of_creation(world, idem_shape2_create(world, room, &def).generation));
    idem_asset_release(hull);
}

// What was written plays as far as it goes, and is finished only if the recorder said so.
static void check_log(const struct tape *tape, idem_status status, uint64_t hash) {
    struct verdict verdict = verify_tape(tape);
    cr_assert_eq(verdict.status, status == IDEM_OK ? IDEM_OK : IDEM_UNFINISHED, "%s", verdict.error.message);
    cr_assert(status != IDEM_OK || verdict.playback.hash == hash);
}

// With a rollback, and a load that starts the timeline anew.
static void record(const void *hold) {
    struct tape tape = {0};
    idem_recorder_def def = idem_recorder_def_of(faulty_writer(&tape));
    def.keyframe_ticks = 4;
    def.flush_ticks = 2;
    def.hold = hold != NULL;
    idem_world *world;
    idem_checkpoint *checkpoint;
    idem_recorder *recorder = NULL;
    idem_bytes saved;
    MUST(idem_world_fork(start, &world, NULL));
    MUST(idem_checkpoint_create(NULL, &checkpoint, NULL));
    ENDURE(world, (tape_free(&tape), idem_recorder_create(world, &def, &recorder, &fault_error)));
    MUST(idem_world_save(start, &saved, NULL));
    play_ticks(world, 3, 1);
    ENDURE(world, idem_world_load(world, saved.data, saved.size));
    play_ticks(world, 1, 2);
    ENDURE(world, idem_world_checkpoint(world, checkpoint));
    play_ticks(world, 2, 1);
    ENDURE(world, idem_world_restore(world, checkpoint));
    add_hull(world);
    play_ticks(world, 1, TICKS - 2);
    fault_begin(world);
    idem_recorder_confirm(recorder, idem_world_tick(world), NULL);
    idem_status status = idem_recorder_finish(recorder, &fault_error);
    cr_assert(fault_is_refusal(status, "idem_recorder_finish") || status == IDEM_OK, "%s",
              fault_error.message);
    fault_conclude(IDEM_OK);
    check_log(&tape, status, idem_world_hash(world));
    idem_recorder_destroy(recorder);
    idem_checkpoint_destroy(checkpoint);
    idem_bytes_free(&saved);
    idem_world_destroy(world);
    tape_free(&whole);
    whole = tape;
}

Test(recording_faults, a_fault_may_end_a_recording_but_not_its_game) {
    cr_assert_gt(fail_some_requests(record, NULL, MOST_TRIES), 100);
    cr_assert_gt(fail_some_requests(record, &match, MOST_TRIES), 100);
}

// A failed step repeats its failure until a seek.
static void step_player(idem_replayer *player) {
    uint64_t tick = idem_replayer_get_state(player)->tick;
    fault_begin(NULL);
    idem_status status = idem_replayer_step(player, &fault_error);
    if (fault_is_refusal(status, "idem_replayer_step")) {
        cr_assert(!idem_replayer_get_state(player)->diverged);
        MUST(idem_replayer_seek(player, tick, NULL));
        status = idem_replayer_step(player, NULL);
    }
    MUST(fault_conclude(status));
    fault_note_number(idem_replayer_get_state(player)->hash);
}

static void play_back(const void *context) {
    (void)context;
    idem_replayer_def def = idem_replayer_def_of_reader(faulty_reader(&whole));
    def.allocator = faulty_memory;
    idem_replayer *player = NULL;
    idem_world *fork = NULL;
    ENDURE(NULL, idem_replayer_create(&def, &player, &fault_error));
    step_player(player);
    ENDURE(NULL, idem_replayer_seek(player, TICKS - 1, &fault_error));
    step_player(player);
    ENDURE(NULL, idem_replayer_verify(player, &fault_error));
    ENDURE(NULL, idem_replayer_fork(player, &fork, &fault_error));
    fault_note_number(idem_world_hash(fork));
    fault_note_number(idem_replayer_get_state(player)->ticks_checked);
    idem_world_destroy(fork);
    idem_replayer_destroy(player);
}

Test(recording_faults, a_fault_in_playing_is_no_verdict_and_a_retry_succeeds) {
    record(NULL);
    cr_assert_gt(fail_some_requests(play_back, NULL, 2 * MOST_TRIES), 100);
}

// ---- Runs

static idem_game game;
static idem_setup setups[2];

static idem_rules faulty_rules(void) {
    game = dig_game(1, NULL);
    for (uint32_t level = 0; level < 2; level++) {
        setups[level] = dig_setup(level);
        setups[level].allocator = faulty_memory;
    }
    return idem_rules_of(&game, setups, 2);
}

static idem_run_recorder_def faulty_run_def(struct tape *tape) {
    idem_run_recorder_def def = dig_recorder_def(tape);
    def.writer = faulty_writer(tape);
    def.allocator = faulty_memory;
    def.keyframe_ticks = def.flush_ticks = 5;
    return def;
}

// A tick that fails may have run halfway, so it is taken back.
static void record_tick(idem_run_recorder *recorder, idem_world *world, idem_checkpoint *before) {
    struct dig_move move;
    dig_choose(&move, 0, idem_world_tick(world) + 1);
    MUST(idem_world_checkpoint(world, before));
    fault_begin(world);
    idem_status status = idem_run_recorder_tick(recorder, world, &move.tick, &fault_error);
    if (fault_is_refusal(status, "idem_run_recorder_tick")) {
        MUST(idem_world_restore(world, before));
        status = idem_run_recorder_tick(recorder, world, &move.tick, NULL);
    }
    MUST(fault_conclude(status));
}

// The game is too short to finish, so the tape is judged by its end mark and by how far it checks.
static void finish_run(idem_run_recorder *recorder, idem_world *world, const struct tape *tape) {
    fault_begin(world);
    idem_status status = idem_run_recorder_finish(recorder, world, &fault_error);
    cr_assert(fault_is_refusal(status, "finishing") || status == IDEM_OK, "%s", fault_error.message);
    fault_conclude(IDEM_OK);
    idem_verification found = dig_verify(tape, 2, 1);
    cr_assert_eq(found.verdict, IDEM_VERDICT_UNFINISHED, "%s", found.reason);
    cr_assert(status != IDEM_OK || found.hash == idem_world_hash(world), "%s", found.reason);
    idem_run_recorder_destroy(recorder);
    idem_world_destroy(world);
}

static void record_run(const void *context) {
    (void)context;
    faulty_rules();
    tape_free(&whole);
    idem_run_recorder_def def = faulty_run_def(&whole);
    idem_run_recorder *recorder = NULL;
    idem_world *world = NULL;
    idem_checkpoint *before;
    MUST(idem_checkpoint_create(NULL, &before, NULL));
    ENDURE(NULL, (tape_free(&whole), idem_run_recorder_create(&game, &def, &recorder, &fault_error)));
    ENDURE(NULL, idem_run_recorder_begin_level(recorder, &setups[0], &world, &fault_error));
    for (int tick = 0; tick <= RUN_TICKS; tick++) {
        record_tick(recorder, world, before);
        if (tick == 7) {
            MUST(idem_world_restore(world, before));
        }
    }
    idem_checkpoint_destroy(before);
    finish_run(recorder, world, &whole);
}

Test(recording_faults, a_fault_may_end_a_run_but_not_its_game) {
    cr_assert_gt(fail_some_requests(record_run, NULL, MOST_TRIES), 50);
}

// Want of memory is a limit, and no verdict on the run.
static idem_status verify_in(uint32_t segments, idem_verification *found) {
    idem_rules rules = faulty_rules();
    idem_verifier *verifier = NULL;
    idem_status status = segments == 1 ? idem_verify(whole.data, whole.size, &rules, found, &fault_error)
                                       : idem_verifier_create(whole.data, whole.size, &rules, segments,
                                                              &verifier, &fault_error);
    for (uint32_t i = 0; i < idem_verifier_segments(verifier); i++) {
        idem_verifier_check(verifier, i);
    }
    status = verifier ? idem_verifier_conclude(verifier, found, &fault_error) : status;
    idem_verifier_destroy(verifier);
    if (status == IDEM_OK && found->verdict == IDEM_VERDICT_OVER_LIMIT) {
        fault_error.status = status = IDEM_OUT_OF_MEMORY;
        strcpy(fault_error.message, found->reason);
    }
    return status;
}

static void verify_run(const void *segments) {
    idem_verification found = {.size = sizeof found};
    ENDURE(NULL, verify_in(*(const uint32_t *)segments, &found));
    fault_note((uint64_t[]){found.verdict, found.hash, found.ticks_checked}, 24);
}

Test(recording_faults, want_of_memory_is_no_verdict_on_a_run) {
    whole = dig_record((struct dig_plan){.levels = 2, .ticks = DIG_KEYFRAME_TICKS + 1}).tape;
    cr_assert_gt(fail_some_requests(verify_run, &(uint32_t){1}, MOST_TRIES / 2), 100);
    cr_assert_gt(fail_some_requests(verify_run, &(uint32_t){4}, MOST_TRIES / 2), 100);
}

static idem_run *open_run(void) {
    idem_run_def def = idem_run_def_of(whole.data, whole.size);
    def.allocator = faulty_memory;
    idem_run *run = NULL;
    ENDURE(NULL, idem_run_open(&def, &run, &fault_error));
    fault_note(idem_run_get_info(run)->digest, sizeof idem_run_get_info(run)->digest);
    return run;
}

static void step_ghost(idem_ghost *ghost) {
    idem_ghost_state before = *idem_ghost_get_state(ghost);
    fault_begin(NULL);
    idem_status status = idem_ghost_step(ghost, &fault_error);
    if (fault_is_refusal(status, "idem_ghost_step")) {
        MUST(idem_ghost_seek(ghost, before.level, before.tick, NULL));
        status = idem_ghost_step(ghost, NULL);
    }
    MUST(fault_conclude(status));
    fault_note_number(idem_ghost_get_state(ghost)->hash);
}

static void race_ghost(const void *context) {
    (void)context;
    idem_rules rules = faulty_rules();
    idem_run *run = open_run();
    idem_ghost *ghost = NULL;
    ENDURE(NULL, idem_ghost_create(run, &rules, &ghost, &fault_error));
    step_ghost(ghost);
    ENDURE(NULL, idem_ghost_seek(ghost, 0, DIG_KEYFRAME_TICKS + 1, &fault_error));
    step_ghost(ghost);
    ENDURE(NULL, idem_ghost_seek(ghost, 1, DIG_KEYFRAME_TICKS, &fault_error));
    step_ghost(ghost);
    idem_ghost_destroy(ghost);
    idem_run_destroy(run);
}

static void remake_run(const void *context) {
    (void)context;
    idem_rules rules = faulty_rules();
    idem_run *run = open_run();
    struct tape tape = {0};
    idem_recorder_def log = idem_recorder_def_of(faulty_writer(&tape));
    ENDURE(NULL, (tape_free(&tape), idem_run_write_log(run, &rules, 0, 2, 6, &log, &fault_error)));
    fault_note(tape.data, tape.size);
    idem_run_recorder_def def = faulty_run_def(&tape);
    idem_run_recorder *recorder = NULL;
    idem_world *world = NULL;
    ENDURE(NULL,
           (tape_free(&tape), idem_run_branch(run, &rules, 0, 7, &def, &recorder, &world, &fault_error)));
    finish_run(recorder, world, &tape);
    tape_free(&tape);
    idem_run_destroy(run);
}

Test(recording_faults, ghosts_branches_and_logs_survive_any_fault) {
    whole = dig_record((struct dig_plan){.levels = 2, .ticks = DIG_KEYFRAME_TICKS + 1}).tape;
    cr_assert_gt(fail_some_requests(race_ghost, NULL, MOST_TRIES), 100);
    cr_assert_gt(fail_some_requests(remake_run, NULL, MOST_TRIES), 100);
}

// ---- Matches

// A peer, a server or a client, while one player desyncs and another leaves. All must confirm what the
// inputs give offline.
static void play_match(const void *context) {
    idem_role role = *(const idem_role *)context;
    struct network *network = network_create(1, role == IDEM_ROLE_PEER ? 3 : 2, (struct weather){2, 0, 0, 0});
    if (role == IDEM_ROLE_PEER) {
        network_add_peers(network, 4);
    } else {
        network_add_server_and_clients(network);
        network->nodes[1].faults.flip_tick = 10;
    }
    struct node *node = &network->nodes[role == IDEM_ROLE_CLIENT];
    node->setup.allocator = faulty_memory;
    node->tolerated = IDEM_OUT_OF_MEMORY;
    fault_end_drought(); // the network tries only twice to start a node
    fault_begin(NULL);
    network_run_until(network, 20);
    MUST(idem_match_leave(network->nodes[2].match, NULL));
    if (role == IDEM_ROLE_SERVER) {
        ENDURE(NULL, idem_match_issue(node->match, &(uint8_t){1}, &fault_error));
    }
    network_run_until(network, 50);
    fault_conclude(IDEM_OK);
    cr_assert(node->state->phase == IDEM_MATCH_RUNNING && node->failures <= fault_has_struck());
    network_check(network, &network->nodes[0]);
    network_destroy(network);
}

Test(recording_faults, any_allocation_of_a_match_may_fail) {
    static const idem_role roles[] = {IDEM_ROLE_PEER, IDEM_ROLE_SERVER, IDEM_ROLE_CLIENT};
    for (size_t i = 0; i < LENGTH_OF(roles); i++) {
        cr_assert_gt(fail_some_requests(play_match, &roles[i], MOST_TRIES / 3), 100);
    }
}

// ---- Being killed

struct victim {
    int file;
    _Atomic uint64_t flushed_tick;
};

// In small pieces, so that the kill often falls within a frame.
static bool write_slowly(void *context, const void *bytes, size_t size) {
    for (size_t done = 0; done < size; done += 16) {
        if (write(((struct victim *)context)->file, (const char *)bytes + done,
                  size - done < 16 ? size - done : 16) < 0) {
            _exit(1);
        }
    }
    return true;
}

// It stops by itself, should its parent be gone.
static void record_until_killed(struct victim *victim, bool is_run) {
    idem_writer writer = {write_slowly, victim};
    idem_recorder_def log_def = idem_recorder_def_of(writer);
    idem_run_recorder_def run_def = idem_run_recorder_def_of(writer);
    log_def.keyframe_ticks = run_def.keyframe_ticks = 7;
    idem_run_recorder *run = NULL;
    idem_recorder *log = NULL;
    idem_world *world = NULL;
    faulty_rules();
    idem_run_recorder_create(&game, &run_def, is_run ? &run : NULL, NULL);
    if (run) {
        idem_run_recorder_begin_level(run, &setups[0], &world, NULL);
    } else if (idem_game_start(&game, &setups[0], &world, NULL) == IDEM_OK) {
        idem_recorder_create(world, &log_def, &log, NULL);
    }
    for (uint64_t tick = 1; tick < 20000; tick++) {
        struct dig_move move;
        dig_choose(&move, 0, tick);
        if ((run ? idem_run_recorder_tick(run, world, &move.tick, NULL)
                 : idem_game_tick(&game, world, &move.tick, NULL)) != IDEM_OK) {
            _exit(1);
        }
        if (tick % 3 == 0 &&
            (run ? idem_run_recorder_flush(run, NULL) : idem_recorder_flush(log, NULL)) == 0) {
            victim->flushed_tick = tick;
        }
    }
    for (alarm(60);;) {
        pause();
    }
}

static struct tape kill_recorder(struct victim *victim, bool is_run, idem_random *random) {
    FILE *file = tmpfile();
    *victim = (struct victim){fileno(file), 0};
    pid_t child = fork();
    if (child == 0) {
        record_until_killed(victim, is_run);
    }
    cr_assert_gt(child, 0);
    int status;
    for (uint64_t awaited = 1 + idem_random_below(random, 30); victim->flushed_tick < awaited; usleep(100)) {
        cr_assert_eq(waitpid(child, &status, WNOHANG), 0, "the recorder ended by itself");
    }
    usleep(idem_random_below(random, 500));
    cr_assert(kill(child, SIGKILL) == 0 && waitpid(child, &status, 0) == child && WIFSIGNALED(status));
    struct tape tape = {0};
    char piece[4096];
    rewind(file);
    for (size_t got; (got = fread(piece, 1, sizeof piece, file)) > 0;) {
        tape_append(&tape, piece, got);
    }
    fclose(file);
    return tape;
}

Test(recording_faults, all_that_a_killed_recorder_had_flushed_plays) {
    struct victim *victim =
        mmap(NULL, sizeof *victim, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    cr_assert_neq(victim, MAP_FAILED);
    idem_random random = idem_random_seeded(1);
    for (int round = 0; round < (getenv("IDEM_SOAK") ? 400 : 16); round++) {
        struct tape tape = kill_recorder(victim, round % 2, &random);
        if (round % 2) {
            idem_verification found = dig_verify(&tape, 1, 1);
            cr_assert_eq(found.verdict, IDEM_VERDICT_UNFINISHED, "%s", found.reason);
            cr_assert_geq(found.ticks_checked, victim->flushed_tick);
        } else {
            struct verdict found = verify_tape(&tape);
            cr_assert_eq(found.status, IDEM_UNFINISHED, "%s", found.error.message);
            cr_assert_geq(found.playback.ticks_checked, victim->flushed_tick);
        }
        tape_free(&tape);
    }
    munmap(victim, sizeof *victim);
}
