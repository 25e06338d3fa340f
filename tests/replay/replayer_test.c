// Playing, seeking and verifying, of sound recordings and of cut, damaged and forged ones.
#include "replay/game_block.h"
#include "replay/tape.h"

#include "core/endian.h"

enum { TICKS = 30, KEYFRAME_TICKS = 10, FLUSH_TICKS = 4 };
enum { WRITTEN_BYTE = 8 + 1 + 8 }; // in a command that writes a block: past its handle, asset and range head

static struct tape tape, entries;
static uint64_t first_tick, hashes[TICKS + 1], final_hash;

static void record_with_bodies(int bodies) {
    idem_world *world = game_world(2, bodies, NULL);
    idem_recorder *recorder = start_recording(world, tape_def(&tape, KEYFRAME_TICKS, FLUSH_TICKS));
    first_tick = idem_world_tick(world);
    for (int tick = 0; tick <= TICKS; tick++) {
        score_ticks(world, tick > 0, 1);
        hashes[tick] = idem_world_hash(world);
    }
    add_score(world, 1, 1);
    final_hash = idem_world_hash(world);
    end_recording(recorder);
    idem_world_destroy(world);
    entries = unpack_tape(&tape);
}

static void record_heap(void) {
    record_with_bodies(5);
}

static void record_small(void) {
    record_with_bodies(0);
}

static void tear_down(void) {
    tape_free(&tape);
    tape_free(&entries);
}

TestSuite(replayer, .init = record_heap, .fini = tear_down);
TestSuite(bad_recordings, .init = record_small, .fini = tear_down);

static void assert_at(const idem_replayer *player, uint64_t steps) {
    idem_replayer_state playback = *idem_replayer_get_state(player);
    cr_assert(playback.tick == first_tick + steps && playback.hash == hashes[steps], "at %d", (int)steps);
}

static void count_and_work(void *calls, idem_work *work, void *job, uint32_t workers) {
    (void)workers;
    ++*(int *)calls;
    work(job, 0);
}

Test(replayer, steps_with_its_task_system_even_after_a_seek) {
    int calls = 0;
    idem_tasks_def tasks = {.size = sizeof tasks, .workers = 0, .run = count_and_work, .context = &calls};
    idem_replayer_def def = idem_replayer_def_of_bytes(tape.data, tape.size);
    def.tasks = &tasks;
    idem_replayer *player;
    idem_error error;
    cr_assert(idem_replayer_create(&def, &player, &error) == IDEM_INVALID &&
              strstr(error.message, "def.tasks"));
    tasks.workers = 3;
    ASSERT_OK(idem_replayer_create(&def, &player, NULL));
    ASSERT_OK(idem_replayer_seek(player, first_tick + 25, NULL));
    assert_at(player, 25);
    calls = 0;
    ASSERT_OK(idem_replayer_verify(player, NULL));
    cr_assert_eq(calls, TICKS);
    idem_replayer_destroy(player);
}

Test(replayer, steps_to_the_end_in_every_set_of_lanes) {
    for (int lanes = IDEM_LANES_SCALAR; lanes <= IDEM_LANES_NEON; lanes++) {
        idem_replayer_def def = idem_replayer_def_of_bytes(tape.data, tape.size);
        def.lanes = (idem_lanes)lanes;
        idem_replayer *player = NULL;
        cr_assert_eq(idem_replayer_create(&def, &player, NULL) == IDEM_OK, idem_lanes_available(def.lanes));
        if (!player) {
            continue;
        }
        idem_world_def used = idem_world_def_2d();
        ASSERT_OK(idem_world_read(idem_replayer_world(player), &used, NULL));
        cr_assert_eq(used.lanes, def.lanes);
        for (int tick = 0; tick <= TICKS; tick++) {
            assert_at(player, tick);
            cr_assert(!idem_replayer_get_state(player)->at_end);
            ASSERT_OK(idem_replayer_step(player, NULL));
        }
        idem_replayer_state playback = *idem_replayer_get_state(player);
        cr_assert(playback.at_end && playback.hash == final_hash && playback.ticks_checked == TICKS);
        cr_assert_eq(idem_replayer_step(player, NULL), IDEM_INVALID);
        idem_replayer_destroy(player);
    }
}

Test(replayer, seeks_either_way_through_keyframes) {
    idem_replayer *player = open_tape(&tape);
    uint64_t seed = 3;
    for (int i = 0; i < 60; i++) {
        uint64_t steps = draw_below(&seed, TICKS + 1);
        ASSERT_OK(idem_replayer_seek(player, first_tick + steps, NULL));
        assert_at(player, steps);
        cr_assert_eq(idem_replayer_get_state(player)->ticks_checked, steps % KEYFRAME_TICKS);
    }
    idem_error error;
    cr_assert_eq(idem_replayer_seek(player, first_tick - 1, &error), IDEM_INVALID);
    cr_assert_eq(idem_replayer_seek(player, first_tick + TICKS + 1, &error), IDEM_INVALID);
    assert_says(&error, "outside 20 to 50");
    ASSERT_OK(idem_replayer_verify(player, NULL));
    cr_assert_eq(idem_replayer_get_state(player)->ticks_checked, TICKS);
    ASSERT_OK(idem_replayer_seek(player, first_tick + TICKS, NULL));
    assert_at(player, TICKS);
    idem_replayer_destroy(player);
}

Test(replayer, a_fork_goes_on_as_the_recording_did) {
    idem_replayer *player = open_tape(&tape);
    idem_world *fork;
    ASSERT_OK(idem_replayer_seek(player, first_tick + 13, NULL));
    ASSERT_OK(idem_replayer_fork(player, &fork, NULL));
    idem_replayer_destroy(player);
    score_ticks(fork, TICKS - 13, 1);
    cr_assert_eq(idem_world_hash(fork), hashes[TICKS]);
    idem_world_destroy(fork);
}

static bool read_tape(void *is_working, uint64_t offset, void *bytes, size_t size) {
    cr_assert_leq(offset + size, tape.size);
    memcpy(bytes, tape.data + offset, size);
    return *(bool *)is_working;
}

Test(replayer, a_reader_may_fail_and_a_file_change) {
    bool is_working = false;
    idem_replayer_def def = idem_replayer_def_of_reader((idem_reader){read_tape, &is_working, tape.size});
    idem_replayer *player = NULL;
    cr_assert_eq(idem_replayer_create(&def, &player, NULL), IDEM_IO);
    is_working = true;
    ASSERT_OK(idem_replayer_create(&def, &player, NULL));
    is_working = false;
    cr_assert_eq(idem_replayer_step(player, NULL), IDEM_IO);
    is_working = true;
    cr_assert_eq(idem_replayer_step(player, NULL), IDEM_IO);
    ASSERT_OK(idem_replayer_verify(player, NULL));
    tape.data[packet_offset(&tape, 1) - 1] ^= 1;
    cr_assert_eq(idem_replayer_seek(player, first_tick, NULL), IDEM_DAMAGED);
    idem_replayer_destroy(player);
}

Test(replayer, a_limit_is_not_divergence) {
    idem_replayer_def def = idem_replayer_def_of_bytes(tape.data, tape.size);
    def.limits.ticks = TICKS - 1;
    idem_replayer *player = NULL;
    cr_assert_eq(idem_replayer_create(&def, &player, NULL), IDEM_LIMIT);
}

// Packs the entries as they are now, and verifies that.
static struct verdict verify_forgery(void) {
    struct tape forged = pack_tape(&tape, &entries);
    struct verdict verdict = verify_tape(&forged);
    tape_free(&forged);
    tape_free(&entries);
    entries = unpack_tape(&tape);
    return verdict;
}

static void assert_diverges(struct verdict verdict, uint64_t steps, const char *words) {
    cr_assert_eq(verdict.status, IDEM_DIVERGED, "%s", verdict.error.message);
    cr_assert(verdict.playback.diverged && !verdict.playback.at_end);
    cr_assert_eq(verdict.playback.first_bad_tick, first_tick + steps);
    assert_says(&verdict.error, words);
}

static void assert_refused(struct verdict verdict, idem_status status, const char *words) {
    cr_assert_eq(verdict.status, status, "%s", verdict.error.message);
    assert_says(&verdict.error, words);
}

Test(replayer, an_altered_command_diverges_at_its_tick) {
    ASSERT_OK(verify_forgery().status);
    for (size_t steps = 0; steps <= TICKS; steps++) {
        struct tape altered = alter_command(&tape, steps, WRITTEN_BYTE);
        struct verdict verdict = verify_tape(&altered);
        assert_diverges(verdict, steps < TICKS ? steps + 1 : TICKS, "the hash is");
        cr_assert_eq(verdict.playback.ticks_checked, steps);
        tape_free(&altered);
    }
    struct tape stale = alter_command(&tape, 7, 5);
    assert_diverges(verify_tape(&stale), 8, "diverged at tick 28: the world refuses the command write_block");
    tape_free(&stale);
}

Test(replayer, a_forged_keyframe_or_final_hash_diverges) {
    unsigned char *keyframe = find_entry(&entries, KEYFRAME, 20);
    keyframe[entry_size(keyframe) - 1] ^= 1;
    assert_diverges(verify_forgery(), 20, "the keyframe is not");
    find_entry(&entries, END, TICKS)[ENTRY_BODY] ^= 1;
    assert_diverges(verify_forgery(), TICKS, "the hash is");
}

Test(bad_recordings, a_swapped_keyframe_fails_a_seek_too) {
    unsigned char *earlier = find_entry(&entries, KEYFRAME, 10);
    unsigned char *later = find_entry(&entries, KEYFRAME, 20);
    cr_assert_eq(entry_size(earlier), entry_size(later));
    memcpy(later, earlier, entry_size(earlier));
    struct tape forged = pack_tape(&tape, &entries);
    assert_diverges(verify_tape(&forged), 20, "the hash is");
    idem_replayer *player = open_tape(&forged);
    cr_assert_eq(idem_replayer_seek(player, 25, NULL), IDEM_DIVERGED);
    cr_assert_eq(idem_replayer_step(player, NULL), IDEM_DIVERGED);
    ASSERT_OK(idem_replayer_seek(player, 15, NULL));
    assert_at(player, 15);
    idem_replayer_destroy(player);
    tape_free(&forged);
}

Test(bad_recordings, every_cut_plays_its_whole_packets_and_says_so) {
    uint64_t reached = 0;
    for (size_t size = 0; size < tape.size; size++) {
        struct verdict verdict = verify_bytes(tape.data, size);
        cr_assert_eq(verdict.status, size < IDEM_FILE_HEADER_SIZE ? IDEM_DAMAGED : IDEM_UNFINISHED);
        cr_assert_eq(verdict.opened, size >= packet_offset(&tape, 1));
        cr_assert(verdict.playback.tick >= reached && verdict.playback.tick <= reached + FLUSH_TICKS);
        reached = verdict.playback.tick;
        cr_assert(!verdict.opened || verdict.playback.hash == hashes[reached]);
    }
    cr_assert_eq(reached, TICKS);
}

Test(bad_recordings, a_flipped_bit_in_any_byte_is_damage) {
    for (size_t at = 0; at < tape.size; at++) {
        tape.data[at] ^= 1 << at % 8;
        cr_assert_eq(verify_tape(&tape).status, IDEM_DAMAGED, "byte %zu", at);
        tape.data[at] ^= 1 << at % 8;
    }
}

// The file with `order` in the place of its packets 1 and 2.
static struct verdict verify_rearranged(const char *order) {
    struct tape file = {0};
    tape_append(&file, tape.data, packet_offset(&tape, 1));
    for (; *order; order++) {
        size_t start = packet_offset(&tape, *order - '0');
        tape_append(&file, tape.data + start, packet_offset(&tape, *order - '0' + 1) - start);
    }
    tape_append(&file, tape.data + packet_offset(&tape, 3), tape.size - packet_offset(&tape, 3));
    struct verdict verdict = verify_tape(&file);
    tape_free(&file);
    return verdict;
}

Test(bad_recordings, packets_cannot_be_dropped_repeated_or_reordered) {
    ASSERT_OK(verify_rearranged("12").status);
    assert_refused(verify_rearranged("2"), IDEM_DAMAGED, "out of its place");
    assert_refused(verify_rearranged("112"), IDEM_DAMAGED, "out of its place");
    assert_refused(verify_rearranged("21"), IDEM_DAMAGED, "out of its place");
    tape_append(&tape, "", 1);
    assert_refused(verify_tape(&tape), IDEM_DAMAGED, "stray bytes");
}

Test(bad_recordings, malformed_and_unknown_entries_are_told_apart) {
    *find_entry(&entries, KEYFRAME, 10) = 100;
    assert_refused(verify_forgery(), IDEM_UNSUPPORTED, "kind 100");
    *find_entry(&entries, KEYFRAME, 10) = 200;
    ASSERT_OK(verify_forgery().status);
    store_u32(find_entry(&entries, COMMAND, 3) + ENTRY_BODY, 9999);
    assert_refused(verify_forgery(), IDEM_UNSUPPORTED, "type 9999");
    store_u32(find_entry(&entries, COMMAND, 3) + ENTRY_BODY, 1);
    assert_refused(verify_forgery(), IDEM_DAMAGED, "step has no hash");
    *find_entry(&entries, STEP, 3) = RETURN;
    assert_refused(verify_forgery(), IDEM_DAMAGED, "never had");
    *find_entry(&entries, MARK, TICKS) = END;
    assert_refused(verify_forgery(), IDEM_DAMAGED, "follows a command");
    entries.data[0] = KEYFRAME;
    assert_refused(verify_forgery(), IDEM_DAMAGED, "does not begin with a state");
    entries.data[ENTRY_BODY] ^= 1;
    assert_refused(verify_forgery(), IDEM_DAMAGED, "does not match its hash");
    entries.size--;
    assert_refused(verify_forgery(), IDEM_DAMAGED, "cut short");
}

Test(bad_recordings, a_snapshot_is_of_another_kind) {
    idem_world *world = bare_world(2, NULL);
    idem_bytes snapshot;
    ASSERT_OK(idem_world_save(world, &snapshot, NULL));
    assert_refused(verify_bytes(snapshot.data, snapshot.size), IDEM_INVALID, "not a recording");
    idem_bytes_free(&snapshot);
    idem_world_destroy(world);
}

// A forgery may pass only where it changes nothing that is computed.
Test(bad_recordings, random_forgeries_never_verify_to_another_end) {
    uint64_t seed = 11;
    int refused = 0;
    for (int i = 0; i < 600; i++) {
        unsigned char *entry = find_entry(&entries, i % 3 == 0 ? STEP : COMMAND, draw_below(&seed, TICKS));
        entry = i % 7 == 0 ? entries.data : entry;
        size_t at = draw_below(&seed, entry_size(entry));
        entry[at] ^= 1 << draw_below(&seed, 8);
        struct verdict verdict = verify_forgery();
        cr_assert(verdict.status != IDEM_OK || verdict.playback.hash == final_hash);
        refused += verdict.status != IDEM_OK;
    }
    cr_assert_gt(refused, 580);
}
