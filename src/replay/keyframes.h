// The keyframes of a run's level. Each is a packed delta from the one before, and the first from the level's
// start, which no file holds.
#ifndef IDEM_REPLAY_KEYFRAMES_H
#define IDEM_REPLAY_KEYFRAMES_H

#include "replay/image.h"
#include "replay/list.h"

// All zero is empty. They are numbered from 1, and 0 stands for the level's start.
struct keyframes {
    struct buffer places, bytes;
};

size_t idm_keyframe_count(const struct keyframes *keyframes);
uint64_t idm_keyframe_tick(const struct keyframes *keyframes, size_t number);
struct span idm_keyframe_bytes(const struct keyframes *keyframes, size_t number);

// The number of the last one at or before the tick.
size_t idm_keyframe_before(const struct keyframes *keyframes, uint64_t tick);

idem_status idm_keyframes_add(struct keyframes *keyframes, uint64_t tick, struct span packed,
                              const idem_allocator *allocator, idem_error *error);
void idm_keyframes_rewind(struct keyframes *keyframes, uint64_t tick);
void idm_keyframes_free(struct keyframes *keyframes, const idem_allocator *allocator);

// Works out keyframes' images, and keeps the last for the next one's sake. All zero is empty.
struct keyframe_chain {
    idem_allocator allocator; // these two are the world's
    idem_limits limits;
    struct buffer start, image, spare, delta;
    size_t number; // of `image`; 0 if that holds nothing
};

// Begins anew from a world at its level's start.
idem_status idm_chain_start(struct keyframe_chain *chain, const idem_world *world, idem_error *error);

// The keyframes are untrusted. The image lasts until the chain is next used.
idem_status idm_chain_reach(struct keyframe_chain *chain, const struct keyframes *keyframes, size_t number,
                            struct span *image, idem_error *error);

// IDEM_DIVERGED unless that keyframe is the world's state, byte for byte.
idem_status idm_chain_compare(struct keyframe_chain *chain, const struct keyframes *keyframes, size_t number,
                              const idem_world *world, idem_error *error);

// Packs the world as the keyframe that would follow these. That lasts until the chain is next used.
idem_status idm_chain_pack(struct keyframe_chain *chain, const struct keyframes *keyframes,
                           const idem_world *world, struct span *packed, idem_error *error);

void idm_chain_free(struct keyframe_chain *chain);

#endif
