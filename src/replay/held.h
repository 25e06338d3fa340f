// The entries that a recorder holds back. They form a tree, since a game may roll back and later return to
// the timeline that it left.
#ifndef IDEM_REPLAY_HELD_H
#define IDEM_REPLAY_HELD_H

#include "replay/entry.h"

// Entries are numbered from 1; 0 stands for the last one that was recorded. All zero is empty.
struct held_entries {
    struct buffer nodes;
    struct buffer bytes;
    size_t head; // the one that left the world as it is
};

// Adds an entry after the head, to be released once the tick `due` is confirmed.
bool idm_held_add(struct held_entries *held, struct span entry, uint64_t due,
                  const idem_allocator *allocator);

// Moves the head to the latest point with this hash, if there is one.
bool idm_held_return_to(struct held_entries *held, uint64_t hash);

typedef idem_status entry_consumer(void *context, struct span entry);

// Passes on, in order, the entries that lead to the head and are due by `tick`. Those that do not follow from
// them are forgotten.
idem_status idm_held_release(struct held_entries *held, uint64_t tick, entry_consumer *consume,
                             void *context);

void idm_held_free(struct held_entries *held, const idem_allocator *allocator);

#endif
