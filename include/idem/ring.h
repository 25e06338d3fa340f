// A ring of checkpoints by tick: rolling back, resimulating, and looking at the past.
//
//     idem_ring_save(ring, world, &error);                           // at the start, and after every tick
//     idem_ring_resimulate(ring, world, t - 1, advance, game, &error); // when the input for tick t was wrong
//
// A ring holds an unbroken run of ticks. Once it is warm it allocates only when the world grows.
#ifndef IDEM_RING_H
#define IDEM_RING_H

#include "state.h"

IDEM_BEGIN_C

typedef struct idem_ring idem_ring;

// It holds up to `capacity` ticks, from 1 to 65,536: to roll back n ticks it needs n + 1. The allocator may
// be null.
IDEM_API idem_status idem_ring_create(uint32_t capacity, const idem_allocator *allocator, idem_ring **ring,
                                      idem_error *error);
IDEM_API void idem_ring_destroy(idem_ring *ring); // null is ignored

// Hashes the world and keeps it under its tick. Later ticks are forgotten, and so is the oldest if the ring
// is full. A tick that is neither held nor the next starts the ring anew.
IDEM_API idem_status idem_ring_save(idem_ring *ring, idem_world *world, idem_error *error);

// Forgets the ticks before this one.
IDEM_API void idem_ring_forget(idem_ring *ring, uint64_t tick);

IDEM_API bool idem_ring_holds(const idem_ring *ring, uint64_t tick);
IDEM_API uint64_t idem_ring_first_tick(const idem_ring *ring); // both are 0 if it is empty
IDEM_API uint64_t idem_ring_last_tick(const idem_ring *ring);

// 0 and null for a tick that is not held. The checkpoint is for idem_world_preview_restore, or to restore
// other worlds from.
IDEM_API uint64_t idem_ring_hash(const idem_ring *ring, uint64_t tick);
IDEM_API const idem_checkpoint *idem_ring_checkpoint(const idem_ring *ring, uint64_t tick);

// Restores the world to a tick, and forgets the later ones.
IDEM_API idem_status idem_ring_rollback(idem_ring *ring, idem_world *world, uint64_t tick, idem_error *error);

// Takes a world to its next tick, with the inputs of that tick. It may say why it failed in `error`, which is
// never null.
typedef idem_status idem_advance_function(void *context, idem_world *world, idem_error *error);

// Rolls back to a tick, then advances and saves until the ring's last tick is reached again. If a tick fails,
// the ring ends at the one before: roll back to that before you go on.
IDEM_API idem_status idem_ring_resimulate(idem_ring *ring, idem_world *world, uint64_t tick,
                                          idem_advance_function *advance, void *context, idem_error *error);

// The world as it was at a tick, for any query or other reading: to judge a shot as the shooter saw it. The
// live world is not touched. The ring has one such view, which shows that tick until the next call of this
// function; it costs what differs between the two ticks.
IDEM_API idem_status idem_ring_view(idem_ring *ring, uint64_t tick, const idem_world **world,
                                    idem_error *error);

IDEM_END_C
#endif
