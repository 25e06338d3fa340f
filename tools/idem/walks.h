// How the tool walks characters. What each was told is kept in a block of the world, so it rolls back with it
// and reaches its snapshots.
#ifndef IDEM_TOOL_WALKS_H
#define IDEM_TOOL_WALKS_H

#include "failure.h"
#include "idem.h"

// These leave a refusal in the world's error.
bool set_walk(idem_world *world, idem_body character, idem_vec3 velocity);
bool set_jump(idem_world *world, idem_body character, idem_fx speed); // for its next move

// Makes one tick's move for each character that is enabled, by rising index.
bool move_characters(idem_world *world, const char *path, failure *problem);

#endif
