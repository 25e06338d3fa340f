// The event tracker: events that keep their identity through rollbacks, so that a sound plays once.
//
//     // Every tick, first run or not:
//     idem_tracker_add(tracker, SHOT, player, &muzzle, sizeof muzzle); // any events of the game's own
//     idem_world_step(world);
//     idem_tracker_commit(tracker, world, &error);
//
//     // Every frame:
//     idem_tracker_confirm(tracker, last_tick_with_all_inputs);
//     idem_tracker_deliver(tracker, &events, &count, &error);
//
// An event is delivered as predicted at most once, and then as confirmed or as cancelled exactly once. One
// whose tick is confirmed before it is first delivered comes as confirmed alone.
//
// After a rollback, an event is the same one if it is within `tolerance` ticks of where it was, and
//   of the world's: has the same type, zone, parties and joint. What has an owner is known by that,
//                   since what was made in a predicted tick may get another handle. Among those that
//                   share an owner, one that kept its handles is preferred;
//   of the game's:  has the same kind and key.
// The rest, such as a point or the data, may change. It is delivered as it then stands.
#ifndef IDEM_TRACKER_H
#define IDEM_TRACKER_H

#include "events.h"

IDEM_BEGIN_C

#define IDEM_EVENT_DATA_SIZE 64

typedef enum idem_event_fate { IDEM_PREDICTED = 1, IDEM_CONFIRMED = 2, IDEM_CANCELLED = 3 } idem_event_fate;

typedef struct idem_tracked_event {
    uint64_t id;   // from 1, in the order of first delivery; it means nothing to another tracker
    uint64_t tick; // that the world reached with it
    uint32_t fate; // an idem_event_fate
    bool is_first; // whether this is its first delivery: the moment to play its sound

    idem_event event; // of the world's; its type is 0 for one of the game's

    // Of the game's:
    uint32_t kind, data_size;
    uint64_t key;
    unsigned char data[IDEM_EVENT_DATA_SIZE];
} idem_tracked_event;

typedef struct idem_tracker_def {
    uint32_t size;
    uint32_t tolerance; // ticks, up to 64 (3)
    uint64_t types;     // the world's events to track: bit n for type n (all)
    idem_allocator allocator;
} idem_tracker_def;

IDEM_API void idem_tracker_def_init(idem_tracker_def *def, size_t size);

static inline idem_tracker_def idem_tracker_def_default(void) {
    idem_tracker_def def;
    idem_tracker_def_init(&def, sizeof def);
    return def;
}

typedef struct idem_tracker idem_tracker;

IDEM_API idem_status idem_tracker_create(const idem_tracker_def *def, idem_tracker **tracker,
                                         idem_error *error);
IDEM_API void idem_tracker_destroy(idem_tracker *tracker); // null is ignored

// Adds an event of the game's own to the tick being run, with up to IDEM_EVENT_DATA_SIZE bytes. A null
// tracker is ignored. A failure here is reported by the commit.
IDEM_API void idem_tracker_add(idem_tracker *tracker, uint32_t kind, uint64_t key, const void *data,
                               size_t size);

// Ends the tick that the world has just reached: takes the world's events, then those that were added. A tick
// that was committed before replaces that one and all after it, unless it is confirmed. If the call fails,
// the added events are lost: run the tick again.
IDEM_API idem_status idem_tracker_commit(idem_tracker *tracker, const idem_world *world, idem_error *error);

// Forgets what was added since the last commit: for a tick that failed halfway.
IDEM_API void idem_tracker_discard(idem_tracker *tracker);

// Says that the ticks up to this one, as far as they are committed, will not change any more.
IDEM_API void idem_tracker_confirm(idem_tracker *tracker, uint64_t tick);

// Cancels all that is not confirmed, and goes on from a tick of any timeline: for a load, or the end of a
// match.
IDEM_API void idem_tracker_restart(idem_tracker *tracker, uint64_t tick);

// What has changed since the last call: cancellations, then the rest by tick. Call it when the resimulation
// is done. An event that has vanished is cancelled once `tolerance` more ticks have passed without it, or
// nothing is predicted any more. The array lasts until the next call.
IDEM_API idem_status idem_tracker_deliver(idem_tracker *tracker, const idem_tracked_event **events,
                                          size_t *count, idem_error *error);

IDEM_END_C
#endif
