// The whole state of a world: hashing it, rolling it back, forking, saving and loading it.
//
// None of these changes a result, a hash or a handle. Worlds, forks and checkpoints share assets and
// bookkeeping, so an allocator must stay usable until everything that state has passed into is destroyed.
#ifndef IDEM_STATE_H
#define IDEM_STATE_H

#include "base.h"

IDEM_BEGIN_C

// A hash of all the state, the same on every machine; 0 for a null or failed world. It costs what changed
// since the last one and never allocates. It detects accidents, not forgery.
IDEM_API uint64_t idem_world_hash(idem_world *world);

// The same for a world that may only be read, such as a match's. It remembers nothing, so every call costs
// what changed since the last idem_world_hash.
IDEM_API uint64_t idem_world_peek_hash(const idem_world *world);

// Checkpoints

// A world's state, kept in memory. Reuse them: taking or restoring one copies only what differs, and
// allocates only when the world has outgrown it. Any checkpoint works with any world.
typedef struct idem_checkpoint idem_checkpoint;

IDEM_API idem_status idem_checkpoint_create(const idem_allocator *allocator, idem_checkpoint **checkpoint,
                                            idem_error *error);
IDEM_API void idem_checkpoint_destroy(idem_checkpoint *checkpoint); // null is ignored

// The tick that it holds; 0 if it is null or holds nothing yet.
IDEM_API uint64_t idem_checkpoint_tick(const idem_checkpoint *checkpoint);

// Replaces what the checkpoint holds with the world's state.
IDEM_API idem_status idem_world_checkpoint(idem_world *world, idem_checkpoint *checkpoint);

// Replaces the world's state, its last events included, and revives a failed world. Several threads may
// restore their own worlds from one checkpoint at once.
IDEM_API idem_status idem_world_restore(idem_world *world, const idem_checkpoint *checkpoint);

typedef enum idem_body_change_kind {
    IDEM_BODY_MOVED = 1,        // it is there before and after, at different poses
    IDEM_BODY_BROUGHT_BACK = 2, // it is there only after
    IDEM_BODY_REMOVED = 3       // it is there only before
} idem_body_change_kind;

typedef struct idem_body_change {
    idem_body body;
    idem_body_change_kind kind;
} idem_body_change;

// Tells what restoring the checkpoint will do to the bodies: call it just before. Writes up to `capacity`
// changes, by rising index and a removal first, and sets `count` to how many there are in all. It costs what
// changed, and never allocates.
IDEM_API idem_status idem_world_preview_restore(const idem_world *world, const idem_checkpoint *checkpoint,
                                                idem_body_change *changes, size_t capacity, size_t *count,
                                                idem_error *error);

// Forks

// Makes an independent world with the same state, lanes, allocator and limits, in which the parent's handles
// work. Several threads may fork one world at once, and a fork may be used on any thread.
IDEM_API idem_status idem_world_fork(const idem_world *world, idem_world **fork, idem_error *error);

// Snapshots

// Bytes that the library allocated, and the caller frees.
typedef struct idem_bytes {
    void *data;
    size_t size;
    size_t capacity; // these two are for idem_bytes_free
    idem_allocator allocator;
} idem_bytes;

IDEM_API void idem_bytes_free(idem_bytes *bytes); // and zeroes them; null and all zero are ignored

// Writes the state in its portable form: compressed, versioned and checksummed. `snapshot` is overwritten,
// and only on success.
IDEM_API idem_status idem_world_save(const idem_world *world, idem_bytes *snapshot, idem_error *error);

// Writes how the state differs from `base`, a whole snapshot of any world.
IDEM_API idem_status idem_world_save_delta(const idem_world *world, const void *base, size_t base_size,
                                           idem_bytes *delta, idem_error *error);

// Replaces the world's state, whatever its dimension, and revives a failed world. The world keeps its lanes,
// allocator and limits. The bytes need not be trusted: a refusal leaves the world as it was, and is
//   IDEM_DAMAGED      for bytes that are cut, altered or not a valid world,
//   IDEM_UNSUPPORTED  for a format version, revision, table or type of asset that this build lacks,
//   IDEM_LIMIT        for a state beyond the world's idem_limits,
//   IDEM_INVALID      for a sound file of another kind.
IDEM_API idem_status idem_world_load(idem_world *world, const void *bytes, size_t size);

// The same for a delta. Any base but the one that it was saved from is IDEM_INVALID.
IDEM_API idem_status idem_world_load_delta(idem_world *world, const void *base, size_t base_size,
                                           const void *delta, size_t delta_size);

// Makes a new world from a snapshot, with the default limits. The allocator may be null. For other limits,
// create a world with them and load into it.
IDEM_API idem_status idem_world_open(const void *bytes, size_t size, const idem_allocator *allocator,
                                     idem_world **world, idem_error *error);

// Files

#define IDEM_FILE_HEADER_SIZE 32

typedef enum idem_file_kind {
    IDEM_FILE_SNAPSHOT = 1,
    IDEM_FILE_DELTA = 2,
    IDEM_FILE_RECORDING = 3, // of commands
    IDEM_FILE_RUN = 4        // of inputs
} idem_file_kind;

typedef struct idem_file_info {
    idem_file_kind kind;
    uint32_t format_version, revision; // they may be newer than this build
} idem_file_info;

// Tells what a file is from its first IDEM_FILE_HEADER_SIZE bytes. The rest may still be damaged.
IDEM_API idem_status idem_file_identify(const void *bytes, size_t size, idem_file_info *info,
                                        idem_error *error);

IDEM_END_C
#endif
