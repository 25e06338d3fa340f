// The targets of command logs. A player stops at the first hash that differs, so one target gives it the
// timeline, and another takes the commands past their hashes.
#include "fuzz.h"
#include "replay/entry.h"

enum { HASH_SIZE = 8, MOST_ENTRIES = 24, MOST_STEPS = 6 };

// A few bytes of a command may rightly ask for hundreds of megabytes, as for a block. That only costs time.
static void *allocate_modestly(void *context, size_t size) {
    (void)context;
    return size <= 2 << 20 ? malloc(size) : NULL;
}

static void release(void *context, void *memory, size_t size) {
    (void)context, (void)size;
    free(memory);
}

static const idem_allocator modest = {allocate_modestly, release, NULL};

// ---- commands: the entry of a snapshot, and then of commands and steps

static void submit(idem_world *world, struct bytes body) {
    struct bytes alone = copy_of(body);
    uint64_t before = idem_world_hash(world);
    idem_error error = {0};
    if (!accepted(idm_entry_submit(world, (struct span){alone.data, alone.size}, &error), &error)) {
        EXPECT(idem_world_hash(world) == before, error.message);
    }
    free(alone.data);
}

static void apply_commands(struct bytes entries) {
    struct piece piece;
    idem_world *world =
        take_piece(&entries, &piece) ? world_of(bytes_from(piece.body, HASH_SIZE), &modest) : NULL;
    bool is_sound = world != NULL;
    for (int count = 0, steps = 0; is_sound && count < MOST_ENTRIES && take_piece(&entries, &piece);
         count++) {
        if (piece.kind == ENTRY_COMMAND) {
            submit(world, piece.body);
        } else if (steps++ < MOST_STEPS) {
            is_sound = accepted(idem_world_step(world), idem_world_error(world));
        }
    }
    if (is_sound) {
        idem_world_destroy(reload(world));
        exercise(world);
    }
    idem_world_destroy(world);
}

const struct fuzz_target commands_target = {"commands", apply_commands, mutate_entries, cross_entries, true};

// ---- recording: its entries

static void play(idem_replayer *player) {
    idem_recording_info info = *idem_replayer_get_info(player);
    idem_error error = {0};
    idem_status stepped = IDEM_OK;
    while (stepped == IDEM_OK && !idem_replayer_get_state(player)->at_end) {
        stepped = idem_replayer_step(player, &error);
    }
    accepted(stepped, &error);
    accepted(idem_replayer_seek(player, info.last_tick, &error), &error);
    accepted(idem_replayer_seek(player, info.first_tick + (info.last_tick - info.first_tick) / 2, &error),
             &error);
    if (accepted(idem_replayer_verify(player, &error), &error)) {
        EXPECT(stepped == IDEM_OK && idem_replayer_get_state(player)->hash == info.final_hash, "");
    } else {
        EXPECT(stepped != IDEM_OK || !info.finished, error.message);
    }
    idem_world *fork = NULL;
    if (idem_replayer_fork(player, &fork, NULL) == IDEM_OK) {
        exercise(fork);
    }
    idem_world_destroy(fork);
}

static void play_recording(struct bytes entries) {
    struct bytes file = seal_entries(IDEM_FILE_RECORDING, entries);
    idem_replayer_def def = idem_replayer_def_of_bytes(file.data, file.size);
    def.allocator = modest;
    idem_replayer *player = NULL;
    idem_error error = {0};
    if (accepted(idem_replayer_create(&def, &player, &error), &error)) {
        play(player);
    }
    idem_replayer_destroy(player);
    free(file.data);
}

const struct fuzz_target recording_target = {"recording", play_recording, mutate_entries, cross_entries,
                                             true};

// The script's letters: command, step, keep a checkpoint, return to it, and load a world that is not
// recorded.
static void seed_recording(const char *script) {
    idem_world_def def = idem_world_def_2d();
    idem_world *world;
    idem_checkpoint *kept;
    EXPECT_OK(idem_world_create(&def, &world, NULL));
    EXPECT_OK(idem_checkpoint_create(NULL, &kept, NULL));
    idem_bytes other;
    EXPECT_OK(idem_world_save(world, &other, NULL));
    EXPECT_OK(idem_world_step(world));

    struct bytes file = {0};
    idem_recorder_def recorder_def = idem_recorder_def_of(writer_to(&file));
    recorder_def.keyframe_ticks = 3;
    recorder_def.flush_ticks = 2;
    idem_recorder *recorder;
    EXPECT_OK(idem_recorder_create(world, &recorder_def, &recorder, NULL));
    for (; *script; script++) {
        EXPECT_OK(*script == 'c'   ? idem_world_random(world, &(uint64_t){0})
                  : *script == 's' ? idem_world_step(world)
                  : *script == 'k' ? idem_world_checkpoint(world, kept)
                  : *script == 'r' ? idem_world_restore(world, kept)
                                   : idem_world_load(world, other.data, other.size));
    }
    EXPECT_OK(idem_recorder_finish(recorder, NULL));
    struct bytes entries = unseal_packets(bytes_from(file, IDEM_FILE_HEADER_SIZE));
    add_seed(&recording_target, entries);
    add_seed(&container_target, file);
    free(entries.data);
    free(file.data);
    idem_bytes_free(&other);
    idem_recorder_destroy(recorder);
    idem_checkpoint_destroy(kept);
    idem_world_destroy(world);
}

void seed_recordings(void) {
    static const char *const scripts[] = {"", "cscssc", "skcssrss", "ckcsrsksr", "kslcsrs", "slsks"};
    for (size_t i = 0; i < COUNT_OF(scripts); i++) {
        seed_recording(scripts[i]);
    }
}
