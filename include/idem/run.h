// Runs: recordings of a game's inputs alone. Recording them, and reading what they say.
//
// A run holds no command and no starting state, so it plays only with the game and its levels at hand: see
// verify.h. Levels are numbered from 0, and each counts its own ticks from 0.
#ifndef IDEM_RUN_H
#define IDEM_RUN_H

#include "game.h"
#include "recording.h"

IDEM_BEGIN_C

#define IDEM_RUN_MAX_LEVELS 4096
#define IDEM_RUN_MAX_NOTE_BYTES 65536 // of all keys and values, with a zero byte after each

// Free metadata, such as "player" or "date", best in UTF-8. Nothing proves it. A key is not empty.
typedef struct idem_note {
    const char *key, *value;
} idem_note;

// Recording

typedef struct idem_run_recorder_def {
    uint32_t size;
    idem_writer writer;
    const idem_note *notes;
    uint32_t note_count;
    uint32_t flush_ticks;     // how many ticks at most wait in memory for the writer; at least 1 (300)
    uint32_t keyframe_ticks;  // the fewest from one keyframe to the next; 0 for no keyframes (600)
    uint32_t keyframe_budget; // bytes that keyframes may take for each 1,000 ticks, beyond 32 KiB (1,000)
    idem_allocator allocator;
} idem_run_recorder_def;

IDEM_API void idem_run_recorder_def_init(idem_run_recorder_def *def, size_t size, idem_writer writer);

static inline idem_run_recorder_def idem_run_recorder_def_of(idem_writer writer) {
    idem_run_recorder_def def;
    idem_run_recorder_def_init(&def, sizeof def, writer);
    return def;
}

// If the writer or one of the recorder's allocations fails, the recording ends unfinished and the game goes
// on: only status, flush and finish return that failure. It keeps the level's inputs in memory, and about 30
// bytes more for each tick.
typedef struct idem_run_recorder idem_run_recorder;

// The game's context and functions must outlast the recorder.
IDEM_API idem_status idem_run_recorder_create(const idem_game *game, const idem_run_recorder_def *def,
                                              idem_run_recorder **recorder, idem_error *error);

// Writes nothing more: without idem_run_recorder_finish the file is unfinished. Null is ignored.
IDEM_API void idem_run_recorder_destroy(idem_run_recorder *recorder);

// Begins a level, and gives its world as idem_game_start does. `world` may be null if a match has its own.
// After the first level, setup.previous must be the world in which the one before ended.
IDEM_API idem_status idem_run_recorder_begin_level(idem_run_recorder *recorder, const idem_setup *setup,
                                                   idem_world **world, idem_error *error);

// Runs a tick as idem_game_tick does, and records it. It follows rewinds: the world may have been restored or
// loaded to any state of this level that was recorded, even on a timeline that was since left. A world in any
// other state could never be verified, and is IDEM_INVALID.
IDEM_API idem_status idem_run_recorder_tick(idem_run_recorder *recorder, idem_world *world,
                                            const idem_tick *tick, idem_error *error);

// Records a tick that was run elsewhere, with the hash that it reached. `world` is that state, for keyframes,
// or null. A number that was recorded before rewinds to just before it; one that skips is IDEM_INVALID.
IDEM_API idem_status idem_run_recorder_add(idem_run_recorder *recorder, const idem_tick *tick, uint64_t hash,
                                           const idem_world *world, idem_error *error);

// Records a match's confirmed ticks: make it the def's on_confirm, with the recorder as the context. A tick
// that is missed, as by a client that joins late, ends the recording with IDEM_INVALID.
struct idem_match;
IDEM_API void idem_run_recorder_on_confirm(void *recorder, struct idem_match *match, const idem_tick *tick,
                                           uint64_t hash);

// IDEM_OK, or the failure that ended the recording.
IDEM_API idem_status idem_run_recorder_status(const idem_run_recorder *recorder, idem_error *error);
IDEM_API idem_status idem_run_recorder_flush(idem_run_recorder *recorder, idem_error *error);

// Ends the run at the world's state, which must be a recorded one, and claims the game's result for it. For a
// match, give the view of its last confirmed tick.
IDEM_API idem_status idem_run_recorder_finish(idem_run_recorder *recorder, const idem_world *world,
                                              idem_error *error);

// Reading

typedef struct idem_run_def {
    uint32_t size;
    const void *bytes; // the file; the run keeps no pointer to it
    size_t byte_count;
    idem_allocator allocator;
    idem_limits limits; // `ticks` are of all levels together, and `bytes` count keyframes as they are packed
} idem_run_def;

IDEM_API void idem_run_def_init(idem_run_def *def, size_t size, const void *bytes, size_t byte_count);

static inline idem_run_def idem_run_def_of(const void *bytes, size_t byte_count) {
    idem_run_def def;
    idem_run_def_init(&def, sizeof def, bytes, byte_count);
    return def;
}

// What a file says, with its rewinds resolved. None of it is proved. It never changes, so threads may share
// it, and what the functions below return lasts as long as it does.
typedef struct idem_run idem_run;

// The bytes need not be trusted, and are refused as by idem_replayer_create. A file without its end mark
// opens, unless it stops before its first level.
IDEM_API idem_status idem_run_open(const idem_run_def *def, idem_run **run, idem_error *error);
IDEM_API void idem_run_destroy(idem_run *run); // null is ignored

typedef struct idem_run_info {
    uint32_t size;
    char game[IDEM_GAME_NAME_SIZE], version[IDEM_GAME_NAME_SIZE];
    uint32_t revision, input_size, server_input_size;
    uint32_t level_count, note_count;
    const idem_note *notes;
    bool has_end; // the file has its end mark
    uint64_t ticks, keyframes;
    uint64_t keyframe_bytes;    // packed
    uint64_t keyframe_interval; // the most ticks that a level goes without one
    uint64_t rewinds, abandoned_ticks;
    unsigned char digest[16]; // of the inputs alone: notes, rewinds, keyframes and seeds do not change it
} idem_run_info;

typedef struct idem_run_level {
    uint32_t size;
    uint64_t level_hash; // XXH3 of the level's bytes: see idem_level_hash
    uint64_t seed;
    const void *settings;
    size_t settings_size;
    uint32_t player_count;
    bool has_end; // it has a final hash and a result
    uint64_t ticks, start_hash, final_hash;
    uint64_t server_input_count; // in all its ticks; nothing proves that a server issued them
} idem_run_level;

IDEM_API const idem_run_info *idem_run_get_info(const idem_run *run);                   // null for null
IDEM_API const idem_run_level *idem_run_get_level(const idem_run *run, uint32_t level); // or no such level

IDEM_API uint64_t idem_level_hash(const void *level, size_t size);

// The inputs that lead to a tick, from 1 to the level's last. The tick must have been initialised.
IDEM_API idem_status idem_run_inputs(const idem_run *run, uint32_t level, uint64_t number, idem_tick *tick,
                                     idem_error *error);

// The result that the file claims for a level, or IDEM_UNFINISHED.
IDEM_API idem_status idem_run_claim(const idem_run *run, uint32_t level, idem_result *result,
                                    idem_error *error);

IDEM_END_C
#endif
