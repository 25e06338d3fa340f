// What src/replay adds to every world: the game's blocks, and the recorder's view of commands and restores.
#ifndef IDEM_REPLAY_LAYER_H
#define IDEM_REPLAY_LAYER_H

#include "dynamics/world.h"

extern const struct layer idm_replay_layer;

// A checkpoint's place in a recording. It is plain data and no part of the state. All zero is no place.
struct timeline_mark {
    uint64_t hash;
    bool is_known;
};

// Call it when a checkpoint has been taken. It may hash the world, and does nothing unless that is recorded.
struct timeline_mark idm_replay_mark(idem_world *world);

// Call it when a restore (with the checkpoint's mark) or a load (with null) has succeeded, after
// idm_world_adopt.
void idm_replay_replaced(idem_world *world, const struct timeline_mark *mark);

// What the layer keeps outside the store. All zero is empty.
struct replay_state {
    struct idem_recorder *recorder;
    struct buffer stagings; // of struct staging
    struct buffer payload;  // of the block command being made
};

// The world's, made on first use. Null without memory.
struct replay_state *idm_replay_state(idem_world *world);

#endif
