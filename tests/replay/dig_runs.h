// Runs of the digging game in memory: recording them with a bot, forging them, and verifying them.
#ifndef TESTS_REPLAY_DIG_RUNS_H
#define TESTS_REPLAY_DIG_RUNS_H

#include "idem/verify.h"
#include "replay/dig_game.h"
#include "replay/tape.h"

enum { RUN_GAME_ENTRY = 16, LEVEL_ENTRY, TICKS_ENTRY, REWIND_ENTRY, KEYFRAME_ENTRY, RESULT_ENTRY, END_ENTRY };
enum { DIG_PLAYERS = 2, DIG_SEED = 7, DIG_KEYFRAME_TICKS = 50 };

#define MUST(call) must((call), #call)
void must(idem_status status, const char *call);

// The first level or the second, for two players.
idem_setup dig_setup(uint32_t level);

// A keyframe every DIG_KEYFRAME_TICKS, and a note that the player is "Zoë".
idem_run_recorder_def dig_recorder_def(struct tape *tape);

struct dig_move {
    struct dig_input inputs[DIG_PLAYERS];
    bool present[DIG_PLAYERS];
    uint8_t gusts[2];
    idem_tick tick; // points to the above
};

// What the bots do to reach a tick. Player 1 is absent now and then.
void dig_choose(struct dig_move *move, uint64_t style, uint64_t number);
void dig_play(idem_run_recorder *recorder, idem_world *world, uint64_t style, uint64_t ticks);

struct dig_plan {
    uint32_t levels; // 0 is 1
    uint64_t ticks;  // of each
    uint64_t style;
    struct dig_build build;
    uint8_t fault;
    uint32_t flush_ticks; // 0 is the default
};

struct dig_run {
    struct tape tape;
    uint64_t hash; // the last
};

struct dig_run dig_record(struct dig_plan plan);

// A run that ends where it starts.
void record_no_ticks(const idem_game *game, const idem_setup *setup, const idem_run_recorder_def *def);

// By the honest game. Segments are checked last to first.
idem_verification dig_verify(const struct tape *tape, uint32_t levels, uint32_t segments);

idem_run *dig_open(const struct tape *tape);

unsigned char *nth_entry(const struct tape *entries, int kind, size_t index);

// Sets a byte of player 0's input, in a run that has an entry for each tick, and makes the checksums good.
struct tape dig_change_input(const struct tape *tape, size_t tick, size_t byte, uint8_t value);

#endif
