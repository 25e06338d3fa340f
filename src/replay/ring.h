// The inside of a ring of checkpoints.
#ifndef IDEM_REPLAY_RING_H
#define IDEM_REPLAY_RING_H

#include "dynamics/world.h"
#include "idem/ring.h"

struct ring_slot {
    idem_checkpoint *checkpoint; // made on first use
    uint64_t hash;
};

struct idem_ring {
    idem_allocator allocator;
    uint32_t capacity;
    uint64_t first, end; // it holds the ticks from `first`, up to but without `end`

    // For the view, which is made on first use like the world that was last saved.
    const struct engine *engine;
    idem_lanes lanes;
    idem_limits limits;
    idem_world *view;

    struct ring_slot slots[]; // by tick, modulo the capacity
};

// Restores a world to a tick that is held, and forgets nothing.
idem_status idm_ring_restore(const idem_ring *ring, idem_world *world, uint64_t tick, idem_error *error);

// Calls a caller's function, and checks that it took the world one tick on.
idem_status idm_advance(idem_advance_function *advance, void *context, idem_world *world, idem_error *error);

// Passes on the outcome of a call that leaves its error in the world.
static inline idem_status with_error_of(const idem_world *world, idem_status status, idem_error *error) {
    return status == IDEM_OK ? IDEM_OK : FAIL(error, status, "%s", world->error.message);
}

#endif
