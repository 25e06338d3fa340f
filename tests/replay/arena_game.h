// A small game for the tests of netcode: each player rolls a ball, jumps and shoots; the server sends gusts.
#ifndef TESTS_REPLAY_ARENA_GAME_H
#define TESTS_REPLAY_ARENA_GAME_H

#include "idem/match.h"

enum { ARENA_SEATS = 40, ARENA_JUMP = 1, ARENA_FIRE = 2, ARENA_SHOT = 7 };

struct arena_input {
    int8_t push;     // legal from -2 to 2
    uint8_t buttons; // legal up to 3
};

struct arena_seat {
    idem_body ball, shot;
    uint32_t score, buttons;
};

struct arena_state {
    uint64_t shot_digest; // of the last tick's shots: see arena_shot_digest
    uint64_t counted;
    struct arena_seat seats[ARENA_SEATS];
};

// The game's context. All zero is a sound game.
struct arena_faults {
    uint64_t flip_tick;    // flips the lowest bit of player 1's score,
    bool flips_velocity;   // or of the x of player 0's velocity
    uint64_t failing_tick; // fails halfway
    uint64_t leaking_tick; // from here on, it counts ticks outside the world, in `counter`
    uint64_t counter;
    uint32_t litter; // bytes of noise that tick 1 adds to the state
};

idem_game arena_game(uint32_t dimensions, struct arena_faults *faults);
idem_setup arena_setup(uint32_t players, bool has_terrain); // in which shots dig
struct arena_state arena_read(const idem_world *world);

// What a bot does at a moment. It holds each input for a few ticks.
struct arena_input arena_bot(uint64_t seed, uint32_t player, uint64_t moment);

uint64_t arena_shot_digest(uint64_t player, uint64_t score);

#endif
