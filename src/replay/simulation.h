// A game that runs on the best inputs known, and rolls back when they change. It knows of no network.
#ifndef IDEM_REPLAY_SIMULATION_H
#define IDEM_REPLAY_SIMULATION_H

#include "idem/match.h"
#include "replay/input_queue.h"
#include "replay/tick_inputs.h"

// All zero can be freed.
struct simulation {
    idem_game game;
    idem_allocator allocator;
    uint32_t player_count;
    idem_world *world;
    idem_ring *ring;
    idem_tracker *tracker;

    struct input_queue *queues; // by player
    struct buffer issued;       // server inputs by rising tick, each after that tick as a uint64_t
    struct input_queue guesses; // a client's own inputs, which stand in until the server's word comes,
    uint32_t guessed_player;    // for this player or IDEM_NO_PLAYER

    uint32_t span;             // how far it can run past a tick that must stay in the ring
    uint32_t capacity;         // of the ring,
    struct tick_inputs *used;  // and of these, which its ticks ran with
    struct tick_inputs wanted; // scratch

    uint64_t tick; // the present, which the ring falls short of after a failure
    uint64_t confirmed_tick;
    bool is_torn; // the world is not the ring's last tick
    uint64_t rollbacks, rolled_back_ticks;
};

idem_status idm_simulation_init(struct simulation *simulation, const idem_game *game, const idem_setup *setup,
                                const idem_match_def *def, uint32_t span, idem_error *error);
void idm_simulation_free(struct simulation *simulation);

// Brings the world to a tick, no earlier than the confirmed one, and first rolls back what ran with other
// inputs.
idem_status idm_simulation_run(struct simulation *simulation, uint64_t tick, idem_error *error);

static inline const struct tick_inputs *inputs_used(const struct simulation *simulation, uint64_t tick) {
    return &simulation->used[tick % simulation->capacity];
}

// Drops the inputs that confirmed ticks no longer need.
void idm_simulation_forget(struct simulation *simulation);

// Server inputs, for a tick no earlier than any before.
idem_status idm_simulation_issue(struct simulation *simulation, uint64_t tick, const void *inputs,
                                 size_t count, idem_error *error);
size_t idm_simulation_issued_count(const struct simulation *simulation, uint64_t tick);

// These take over another world's state at its tick, and may be repeated after a failure. A correction is of
// the first tick that is not confirmed. A jump is to any tick, which then counts as confirmed.
idem_status idm_simulation_correct(struct simulation *simulation, idem_world *world, idem_error *error);
idem_status idm_simulation_jump(struct simulation *simulation, idem_world *world, idem_error *error);

// Goes back to the confirmed tick, and cancels what was predicted.
idem_status idm_simulation_stop(struct simulation *simulation, idem_error *error);

#endif
