// Small files that ask for much are refused, within caps on memory and processor time.
#include "dynamics/lab.h"
#include "limits/bombs.h"
#include "limits/cap.h"
#include "replay/dig_runs.h"
#include "replay/match.h"
#include "replay/network.h"

#include <limits.h>
#include <string.h>

static void cap(void) {
    cap_seconds(10);
}

TestSuite(file_limits, .init = cap);

static idem_error error;

static idem_status load(const struct tape *file, idem_file_kind kind, idem_limits limits,
                        idem_allocator allocator) {
    idem_world_def def = idem_world_def_2d();
    def.limits = limits;
    def.allocator = allocator;
    idem_world *world = world_of(def);
    uint64_t hash = idem_world_hash(world);
    idem_bytes base;
    OK(idem_world_save(world, &base, NULL));
    idem_status status = kind == IDEM_FILE_DELTA
                             ? idem_world_load_delta(world, base.data, base.size, file->data, file->size)
                             : idem_world_load(world, file->data, file->size);
    cr_expect(status == IDEM_OK || idem_world_hash(world) == hash);
    error = *idem_world_error(world);
    idem_bytes_free(&base);
    idem_world_destroy(world);
    return status;
}

static idem_status open_file(const struct tape *file, idem_file_kind kind, idem_limits limits,
                             uint64_t bytes) {
    idem_allocator allocator = capped_allocator(bytes);
    if (kind == IDEM_FILE_RECORDING) {
        idem_replayer_def def = idem_replayer_def_of_bytes(file->data, file->size);
        def.limits = limits;
        def.allocator = allocator;
        idem_replayer *player = NULL;
        idem_status status = idem_replayer_create(&def, &player, &error);
        idem_replayer_destroy(player);
        return status;
    }
    if (kind == IDEM_FILE_RUN) {
        idem_run_def def = idem_run_def_of(file->data, file->size);
        def.limits = limits;
        def.allocator = allocator;
        idem_run *run = NULL;
        idem_status status = idem_run_open(&def, &run, &error);
        idem_run_destroy(run);
        return status;
    }
    return load(file, kind, limits, allocator);
}

static struct tape bomb(idem_file_kind kind, uint64_t size, bool is_padded) {
    return kind <= IDEM_FILE_DELTA ? state_bomb(kind, size, is_padded) : frame_bomb(kind, size, 1, is_padded);
}

#define EACH_KIND(kind) for (idem_file_kind kind = IDEM_FILE_SNAPSHOT; (kind) <= IDEM_FILE_RUN; (kind)++)
#define DEFAULTS ((idem_limits){0})

Test(file_limits, a_frame_of_gigabytes_is_refused_before_it_is_unpacked) {
    EACH_KIND(kind) {
        struct tape dense = bomb(kind, 4000 * MIB, false), padded = bomb(kind, 2000 * MIB, true);
        cr_assert(dense.size < MIB / 4 && padded.size < 8 * MIB);
        cr_expect_eq(open_file(&dense, kind, DEFAULTS, 4 * MIB), IDEM_DAMAGED);
        cr_expect(strstr(error.message, "more than the format allows"), "%s", error.message);
        EXPECT_LIMIT(open_file(&padded, kind, DEFAULTS, 16 * MIB), &error, "limits.bytes is 1073741824");
        tape_free(&dense);
        tape_free(&padded);
    }
}

Test(file_limits, a_limit_that_this_build_lacks_is_refused) {
    for (idem_file_kind kind = IDEM_FILE_RECORDING; kind <= IDEM_FILE_RUN; kind++) {
        cr_expect_eq(open_file(&(struct tape){0}, kind, (idem_limits){.reserved[3] = 1}, MIB), IDEM_INVALID);
        cr_expect(strstr(error.message, "limits.reserved"), "%s", error.message);
    }
}

Test(file_limits, a_lowered_limit_on_bytes_is_exact) {
    EACH_KIND(kind) {
        struct tape file = bomb(kind, 8 * MIB, false);
        EXPECT_LIMIT(open_file(&file, kind, (idem_limits){.bytes = 8 * MIB - 1}, 4 * MIB), &error,
                     "limits.bytes is 8388607");
        // Then it is unpacked, and found to hold nothing.
        idem_status status = open_file(&file, kind, (idem_limits){.bytes = 8 * MIB}, 32 * MIB);
        cr_expect(status != IDEM_LIMIT && status != IDEM_OUT_OF_MEMORY && !strstr(error.message, "zstd"),
                  "%s", error.message);
        tape_free(&file);
    }
}

// 8 MB of file, and 256 GiB unpacked.
Test(file_limits, many_dense_frames_are_refused_once_they_add_up) {
    for (idem_file_kind kind = IDEM_FILE_RECORDING; kind <= IDEM_FILE_RUN; kind++) {
        struct tape file = frame_bomb(kind, 64 * MIB, 4096, false);
        EXPECT_LIMIT(open_file(&file, kind, DEFAULTS, 160 * MIB), &error, "limits.bytes is 1073741824");
        long left = 2;
        EXPECT_LIMIT(open_file(&file, kind, out_of_time_after(&left), 160 * MIB), &error, "time is up");
        tape_free(&file);
    }
}

Test(file_limits, a_state_of_gigabytes_from_the_other_side_of_a_match_is_refused) {
    struct network *network = network_create(1, 1, (struct weather){2, 0, 0, 0});
    struct node *node = network_add(network, IDEM_ROLE_SERVER, IDEM_SERVER);
    node->setup.allocator = capped_allocator(32 * MIB);
    node->setup.limits.bytes = 4 * MIB;
    network_run(network, 1);
    const struct {
        uint64_t size;
        const char *words;
    } cases[] = {{4000 * MIB, "more than max_state_size"}, {64 * MIB, "limits.bytes is 4194304"}};
    EACH (i, cases) {
        struct tape delta = state_bomb(IDEM_FILE_DELTA, cases[i].size, false);
        struct message message = {MESSAGE_STATE, {{delta.data, delta.size}, false}};
        idem_world *world;
        cr_expect_neq(idm_match_read_state(node->match, &message, 0, 100, &world, &error), IDEM_OK);
        cr_expect(strstr(error.message, cases[i].words), "%s", error.message);
        tape_free(&delta);
    }
    network_destroy(network);
}

// Each of the 1,000 fields has 16 million samples to check.
Test(file_limits, one_chunk_shared_into_a_huge_map_is_refused_before_it_is_checked) {
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        struct tape file = terrain_bomb(dimensions, 2, 1000, false);
        cr_assert_lt(file.size, 64 << 10);
        EXPECT_LIMIT(open_file(&file, IDEM_FILE_SNAPSHOT, DEFAULTS, 8 * MIB), &error,
                     "limits.samples is 268435456");
        tape_free(&file);
    }
}

Test(file_limits, a_loose_fields_samples_count_sixteen_times) {
    struct tape file = terrain_bomb(3, 0, 2, true);
    uint64_t samples = UINT64_C(16) * 2 * 16 * 16 * 16;
    OK(open_file(&file, IDEM_FILE_SNAPSHOT, (idem_limits){.samples = samples}, 8 * MIB));
    EXPECT_LIMIT(open_file(&file, IDEM_FILE_SNAPSHOT, (idem_limits){.samples = samples - 1}, 8 * MIB), &error,
                 "limits.samples");
    tape_free(&file);
}

Test(file_limits, a_load_may_run_out_of_time_anywhere) {
    struct tape file = terrain_bomb(3, 1, 2, false);
    long stops = 0, left = 1;
    for (; open_file(&file, IDEM_FILE_SNAPSHOT, out_of_time_after(&left), 8 * MIB) != IDEM_OK;
         left = ++stops + 1) {
        cr_assert(error.status == IDEM_LIMIT && strstr(error.message, "time is up"), "%s", error.message);
    }
    cr_expect(left == 1 && stops > 10, "%ld", stops);
    tape_free(&file);
}

// Checkpoints cut a tick's commands into several points, which must not hide their number.
Test(file_limits, a_recordings_ticks_and_the_commands_of_one_are_counted_exactly) {
    idem_world *world = world_of(idem_world_def_2d());
    idem_checkpoint *checkpoint;
    OK(idem_checkpoint_create(NULL, &checkpoint, NULL));
    struct tape tape = {0};
    idem_recorder *recorder = start_recording(world, tape_def(&tape, 0, 60));
    for (int command = 1; command <= 3 * 10; command++) {
        OK(idem_world_random(world, &(uint64_t){0}));
        OK(command % 10 == 0 ? idem_world_step(world) : idem_world_checkpoint(world, checkpoint));
    }
    end_recording(recorder);
    OK(open_file(&tape, IDEM_FILE_RECORDING, (idem_limits){.commands = 10, .ticks = 3}, MIB));
    EXPECT_LIMIT(open_file(&tape, IDEM_FILE_RECORDING, (idem_limits){.commands = 9}, MIB), &error,
                 "limits.commands is 9");
    EXPECT_LIMIT(open_file(&tape, IDEM_FILE_RECORDING, (idem_limits){.ticks = 2}, MIB), &error,
                 "limits.ticks is 2");
    tape_free(&tape);
    idem_checkpoint_destroy(checkpoint);
    idem_world_destroy(world);
}

static idem_status play_within(const struct tape *tape, uint64_t bytes, uint64_t memory) {
    idem_replayer_def def = idem_replayer_def_of_bytes(tape->data, tape->size);
    def.limits.bytes = bytes;
    def.allocator = capped_allocator(memory);
    idem_replayer *player;
    OK(idem_replayer_create(&def, &player, NULL));
    idem_status status = idem_replayer_verify(player, &error);
    idem_replayer_destroy(player);
    return status;
}

// A command of a few bytes makes a block of any size, and no frame need ever hold it.
Test(file_limits, blocks_that_a_recording_makes_are_held_to_the_limit_on_bytes) {
    idem_world *world = world_of(idem_world_def_2d());
    struct tape tape = {0};
    idem_recorder *recorder = start_recording(world, tape_def(&tape, 0, 60));
    OK(idem_block_resize(world, idem_block_create(world, "large", MIB, NULL, 0), 8 * MIB));
    OK(idem_world_step(world));
    end_recording(recorder);
    cr_assert_lt(tape.size, 2000);
    OK(play_within(&tape, 8 * MIB, 64 * MIB));
    EXPECT_LIMIT(play_within(&tape, 8 * MIB - 1, 6 * MIB), &error, "limits.bytes is 8388607");
    EXPECT_LIMIT(play_within(&tape, MIB - 1, MIB), &error, "limits.bytes is 1048575");
    tape_free(&tape);
    idem_world_destroy(world);

    idem_world_def def = idem_world_def_2d();
    def.limits.bytes = MIB;
    world = world_of(def);
    cr_expect(!idem_block_is_null(idem_block_create(world, "first", MIB, NULL, 0)));
    cr_expect(idem_block_is_null(idem_block_create(world, "second", 1, NULL, 0)));
    cr_expect_eq(idem_world_step(world), IDEM_WORLD_FAILED);
    idem_world_destroy(world);
}

// ---- Runs

static idem_status (*honest_tick)(void *context, idem_world *world, const idem_tick *tick, idem_error *error);

static idem_status careless_tick(void *context, idem_world *world, const idem_tick *tick, idem_error *said) {
    honest_tick(context, world, tick, said);
    if (idem_world_tick(world) < tick->number) {
        idem_world_step(world); // which replaces the world's error
    }
    return IDEM_OK;
}

static idem_verification verify_within(const struct tape *tape, idem_limits limits) {
    idem_game game = dig_game(1, NULL);
    honest_tick = game.tick;
    game.tick = careless_tick;
    idem_setup setup = dig_setup(0);
    setup.limits = limits;
    idem_rules rules = idem_rules_of(&game, &setup, 1);
    idem_verification found = {.size = sizeof found};
    OK(idem_verify(tape->data, tape->size, &rules, &found, NULL));
    return found;
}

Test(file_limits, a_run_is_over_the_limit_wherever_time_ends_even_if_the_game_overlooks_it) {
    struct tape tape = dig_record((struct dig_plan){.ticks = DIG_KEYFRAME_TICKS + 2}).tape;
    long left = LONG_MAX;
    cr_assert_neq(verify_within(&tape, out_of_time_after(&left)).verdict, IDEM_VERDICT_OVER_LIMIT);
    long asked = LONG_MAX - left;
    cr_assert_gt(asked, DIG_KEYFRAME_TICKS);
    for (long stop = 1; stop <= asked; stop += 1 + stop / 16) {
        left = stop;
        idem_verification found = verify_within(&tape, out_of_time_after(&left));
        cr_assert(found.verdict == IDEM_VERDICT_OVER_LIMIT && strstr(found.reason, "time is up"), "%ld: %s",
                  stop, found.reason);
    }
    idem_verification found = verify_within(&tape, (idem_limits){.bodies = 1});
    cr_expect(found.verdict == IDEM_VERDICT_OVER_LIMIT && strstr(found.reason, "limits.bodies"), "%s",
              found.reason);
    tape_free(&tape);
}
