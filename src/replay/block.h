// What the layer needs of the copies that open blocks are changed in.
#ifndef IDEM_REPLAY_BLOCK_H
#define IDEM_REPLAY_BLOCK_H

#include "replay/layer.h"

idem_status idm_blocks_allow_step(idem_world *world);

// Discards the changes to every open block, but leaves the game its pointers.
void idm_blocks_abandon(struct replay_state *state);

void idm_blocks_release(struct replay_state *state, const idem_allocator *allocator);

#endif
