// Recordings: a starting state, every command and a hash for each tick, to play, seek in and verify.
#ifndef IDEM_RECORDING_H
#define IDEM_RECORDING_H

#include "tasks.h"
#include "world.h"

IDEM_BEGIN_C

// Recording

// Takes the next bytes of the file: all of them, or it returns false. It is given whole frames, and what it
// has stored at any time is a recording that plays. It must not call the world or the recorder.
typedef struct idem_writer {
    bool (*write)(void *context, const void *bytes, size_t size);
    void *context;
} idem_writer;

typedef struct idem_recorder_def {
    uint32_t size;
    idem_writer writer;
    uint32_t keyframe_ticks; // a whole state at every multiple of this tick, for seeking; 0 for none (600)
    uint32_t flush_ticks;    // how many ticks at most wait in memory for the writer; at least 1 (60)
    bool hold;               // whether ticks are kept back until idem_recorder_confirm (false)
} idem_recorder_def;

IDEM_API void idem_recorder_def_init(idem_recorder_def *def, size_t size, idem_writer writer);

static inline idem_recorder_def idem_recorder_def_of(idem_writer writer) {
    idem_recorder_def def;
    idem_recorder_def_init(&def, sizeof def, writer);
    return def;
}

// Records a world from its present state on. A world has one recorder at most, and its forks have none. The
// recorder uses the world's allocator and belongs to the world's thread. Either may be destroyed first.
//
// It follows restores and loads, and what plays is the timeline that led to the last state. Going back to a
// recorded tick or checkpoint keeps all that led to it. Any other state starts the timeline anew.
//
// If the writer or an allocation fails, the recording ends unfinished and the world goes on unharmed.
typedef struct idem_recorder idem_recorder;

IDEM_API idem_status idem_recorder_create(idem_world *world, const idem_recorder_def *def,
                                          idem_recorder **recorder, idem_error *error);

// Writes nothing more: without idem_recorder_finish the file is unfinished. Null is ignored.
IDEM_API void idem_recorder_destroy(idem_recorder *recorder);

// IDEM_OK, or the failure that ended the recording. The three calls below return that failure too.
IDEM_API idem_status idem_recorder_status(const idem_recorder *recorder, idem_error *error);

// With `hold`: says that the steps up to `tick`, which the world has reached, will not be rolled back. They
// are recorded, and the timelines that they rule out are forgotten. Without `hold` it does nothing.
IDEM_API idem_status idem_recorder_confirm(idem_recorder *recorder, uint64_t tick, idem_error *error);

// Gives the writer all that is recorded and not held.
IDEM_API idem_status idem_recorder_flush(idem_recorder *recorder, idem_error *error);

// Writes the end mark and lets go of the world. The recording ends at the present state; if ticks are still
// held, at the last one confirmed; if the world has failed, at its last good tick or checkpoint.
IDEM_API idem_status idem_recorder_finish(idem_recorder *recorder, idem_error *error);

// Playing

// Gives bytes from anywhere in a file of `size` bytes: all that are asked for, or it returns false.
typedef struct idem_reader {
    bool (*read)(void *context, uint64_t offset, void *bytes, size_t size);
    void *context;
    uint64_t size;
} idem_reader;

typedef struct idem_replayer_def {
    uint32_t size;
    // The file: through `reader` if that has a function, else these bytes. Either must outlast the replayer.
    idem_reader reader;
    const void *bytes;
    size_t byte_count;
    idem_lanes lanes;
    idem_allocator allocator;
    idem_limits limits;          // for the file and the world; abandoned ticks count
    const idem_tasks_def *tasks; // as for idem_world_set_tasks; its context must outlast the replayer (null)
} idem_replayer_def;

IDEM_API void idem_replayer_def_init(idem_replayer_def *def, size_t size);

static inline idem_replayer_def idem_replayer_def_of_reader(idem_reader reader) {
    idem_replayer_def def;
    idem_replayer_def_init(&def, sizeof def);
    def.reader = reader;
    return def;
}

static inline idem_replayer_def idem_replayer_def_of_bytes(const void *bytes, size_t byte_count) {
    idem_replayer_def def;
    idem_replayer_def_init(&def, sizeof def);
    def.bytes = bytes;
    def.byte_count = byte_count;
    return def;
}

// The bytes need not be trusted. A replayer's calls tell these apart:
//   IDEM_DIVERGED     a hash or keyframe is not what was recomputed, or the world refuses a recorded command
//   IDEM_DAMAGED      bytes are altered, or frames are dropped, repeated or out of order
//   IDEM_UNFINISHED   the file stops before its end mark; all before that plays
//   IDEM_UNSUPPORTED  it needs a format version, revision, command or type of asset that this build lacks
//   IDEM_LIMIT        it is beyond the limits, or a step is beyond the world's max_pairs or max_contacts
//   IDEM_INVALID      it is a sound file of another kind
typedef struct idem_replayer idem_replayer;

// Reads the file through once, checks its frames, and stands at the first tick. An unfinished recording
// opens, unless it stops within its starting state.
IDEM_API idem_status idem_replayer_create(const idem_replayer_def *def, idem_replayer **replayer,
                                          idem_error *error);
IDEM_API void idem_replayer_destroy(idem_replayer *replayer); // null is ignored

typedef struct idem_recording_info {
    uint32_t size;
    uint32_t format_version, revision, dimensions;
    bool finished;
    // Of the timeline that plays:
    uint64_t first_tick, last_tick;
    uint64_t final_hash; // as recorded
    uint64_t commands;   // steps aside
    uint64_t keyframes;  // the starting state aside
    // Of the rest:
    uint64_t abandoned_ticks;
} idem_recording_info;

typedef struct idem_replayer_state {
    uint32_t size;
    uint64_t tick, hash;     // of the replayer's world
    uint64_t ticks_checked;  // steps that gave the recorded hash, since the last seek to a keyframe
    bool at_end;             // nothing is left to play
    bool diverged;           //
    uint64_t first_bad_tick; // if so: the first tick whose recorded state was not reached
} idem_replayer_state;

// These last as long as the replayer, and the state is kept up to date. Both are null for null.
IDEM_API const idem_recording_info *idem_replayer_get_info(const idem_replayer *replayer);
IDEM_API const idem_replayer_state *idem_replayer_get_state(const idem_replayer *replayer);

// The world being played, to read, draw, save or compare. The pointer lasts as long as the replayer. After a
// divergence it holds what was recomputed.
IDEM_API const idem_world *idem_replayer_world(const idem_replayer *replayer);

// Applies a tick's commands, steps, and checks the hash and any keyframe. Commands that were recorded after
// the last step take one more call, which leaves the tick as it is. At the end it is IDEM_INVALID, or
// IDEM_UNFINISHED. After any other failure it repeats that failure, until a seek succeeds.
IDEM_API idem_status idem_replayer_step(idem_replayer *replayer, idem_error *error);

// Goes to just after the step that reached `tick`, playing on from the nearest keyframe, which it trusts.
IDEM_API idem_status idem_replayer_seek(idem_replayer *replayer, uint64_t tick, idem_error *error);

// Plays to the end, having first gone back to the start unless all so far was played from there. IDEM_OK
// means that the recording is finished, and that every hash and keyframe follows from its starting state.
IDEM_API idem_status idem_replayer_verify(idem_replayer *replayer, idem_error *error);

// A world of the caller's own, to go on from where the replayer stands.
IDEM_API idem_status idem_replayer_fork(const idem_replayer *replayer, idem_world **fork, idem_error *error);

IDEM_END_C
#endif
