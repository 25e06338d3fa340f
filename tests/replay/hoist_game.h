// A game on the public API alone: characters walk, jump, and hoist crates on a rope and two weak joints.
#ifndef TESTS_REPLAY_HOIST_GAME_H
#define TESTS_REPLAY_HOIST_GAME_H

#include "idem.h"

enum { HOIST_SEATS = 4, HOIST_LEFT = 1, HOIST_RIGHT = 2, HOIST_JUMP = 4, HOIST_LIFT = 8 };

// An input's first byte is the buttons. The rest, and the server's inputs, count only towards the state.
// A lift is an event of the game's, and both its joints break in that same tick.
idem_game hoist_game(uint32_t dimensions, const uint32_t *input_size);

#endif
