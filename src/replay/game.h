// Running a game whose struct has been checked once.
#ifndef IDEM_REPLAY_GAME_H
#define IDEM_REPLAY_GAME_H

#include "core/error.h"
#include "replay/game_name.h"

// These check a caller's struct and copy it at this build's size. The functions below take only such copies.
idem_status idm_game_read(const idem_game *given, idem_game *game, idem_error *error);
idem_status idm_setup_read(const idem_setup *given, idem_setup *setup, idem_error *error);
idem_status idm_tick_read(const idem_game *game, const idem_tick *given, idem_tick *tick, idem_error *error);

// Makes the world at tick 0. On failure `world` is null.
idem_status idm_game_start(const idem_game *game, const idem_setup *setup, idem_world **world,
                           idem_error *error);

// An illegal input is IDEM_INVALID. The player may be IDEM_SERVER.
idem_status idm_game_check_input(const idem_game *game, uint32_t player, const void *input,
                                 idem_error *error);

// The same for all of a tick's, and an absent player's must be zero.
idem_status idm_game_check_inputs(const idem_game *game, const idem_tick *tick, idem_error *error);

// Runs one tick of inputs that are known to be legal. A failure may leave the world halfway through it.
idem_status idm_game_tick(const idem_game *game, idem_world *world, const idem_tick *tick, idem_error *error);

// The result has counts in range and valid names, or it is IDEM_INVALID.
idem_status idm_game_result(const idem_game *game, const idem_world *world, idem_result *result,
                            idem_error *error);

// IDEM_INVALID unless it is from `low` to `high`.
idem_status idm_require_count(uint64_t count, uint64_t low, uint64_t high, const char *name,
                              idem_error *error);

// Judges a call of the caller's function `name`, which was to step the world on from `before`. It returned
// `status`, and was given `said` for its error.
idem_status idm_check_advance(idem_status status, idem_error *said, const idem_world *world, uint64_t before,
                              const char *name, idem_error *error);

#endif
