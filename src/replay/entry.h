// The entries that a recording is a sequence of: a kind, a size and a body.
#ifndef IDEM_REPLAY_ENTRY_H
#define IDEM_REPLAY_ENTRY_H

#include "dynamics/world.h"
#include "replay/container.h"

// Permanent. Those from ENTRY_STEP to ENTRY_END are points: their bodies begin with the hash of a state.
enum entry_kind {
    ENTRY_COMMAND = 1,
    ENTRY_STEP = 2,
    ENTRY_MARK = 3,            // names the state between two commands, so that it can be returned to
    ENTRY_KEYFRAME = 4,        // the image of the state that was reached
    ENTRY_SNAPSHOT = 5,        // the state was replaced by this image
    ENTRY_RETURN = 6,          // the state was replaced by that of an earlier point
    ENTRY_END = 7,             // the state is the last
    FIRST_OPTIONAL_ENTRY = 128 // a reader passes over those from here on that it does not know
};

#define ENTRY_HEAD_SIZE 5

struct entry {
    unsigned kind;
    uint64_t hash;    // of a point
    struct span body; // what follows the hash
};

static inline bool is_point(unsigned kind) {
    return kind >= ENTRY_STEP && kind <= ENTRY_END;
}

static inline bool has_image(unsigned kind) {
    return kind == ENTRY_KEYFRAME || kind == ENTRY_SNAPSHOT;
}

// Whether the state of such a point does not follow from the entry before it.
static inline bool is_jump(unsigned kind) {
    return kind == ENTRY_SNAPSHOT || kind == ENTRY_RETURN;
}

// Both make an entry the whole of `out`. The world gives the image, for kinds that have one.
idem_status idm_entry_write_point(struct buffer *out, const idem_allocator *allocator, enum entry_kind kind,
                                  uint64_t hash, const idem_world *world, idem_error *error);
// The command must have just been applied to the world.
idem_status idm_entry_write_command(struct buffer *out, const idem_world *world,
                                    const struct command *command, idem_error *error);

// Takes the next entry from untrusted bytes: the first whole, whatever its kind, and the second as one of a
// recording of commands.
idem_status idm_entry_take(struct span *rest, struct entry *entry, idem_error *error);
idem_status idm_entry_read(struct span *rest, struct entry *entry, idem_error *error);

// Submits the untrusted body of a command entry. If the world refuses it, that is IDEM_DIVERGED.
idem_status idm_entry_submit(idem_world *world, struct span body, idem_error *error);

#endif
