// A small game for the tests of runs: each player rolls a ball over a bitmask, and digs until enough is dug.
//
// Its level is a digit for the height of each column. The first byte of its settings adds to gravity.
#ifndef TESTS_REPLAY_DIG_GAME_H
#define TESTS_REPLAY_DIG_GAME_H

#include "idem/game.h"

#define DIG_LEVEL "78899887"
#define DIG_NEXT_LEVEL "99877899"

enum { DIG_SEATS = 4, DIG_GOAL = 40, DIG_CARVE = 1, DIG_FILL = 2 };

// The second byte of its settings. At DIG_FAULT_TICK, the game does this if it is faulty.
enum dig_fault {
    DIG_CRASH = 1,
    DIG_EXIT,
    DIG_HOG_HEAP,
    DIG_HOG_WORLD,
    DIG_CHATTER,
    DIG_FAIL,
    DIG_AWAIT_GATE
};
enum { DIG_FAULT_TICK = 5 };

struct dig_input {
    int8_t push;  // legal from -2 to 2
    uint8_t tool; // legal up to DIG_FILL
};

// The game's context. All zero is honest and sound.
struct dig_build {
    uint64_t teleport_tick; // a cheat: after this step it moves player 0,
    bool poisons;           // and may leave a state that crashes a faulty game
    bool is_faulty;
};

idem_game dig_game(uint32_t revision, struct dig_build *build);

#endif
