// Allocators that pass requests on, and note whether any was refused.
//
// A command that finds no memory changes nothing, and a game may overlook that. A run can choose the moment,
// since its own size counts towards the verifier's limit. So no verdict may rest on what follows a refusal.
#ifndef IDEM_REPLAY_MEMORY_WATCH_H
#define IDEM_REPLAY_MEMORY_WATCH_H

#include "replay/list.h"

#include <stdatomic.h>

// It and its flag must outlast all that is allocated through it.
struct memory_watch {
    idem_allocator watched;
    atomic_bool *was_refused;
};

static inline void *watch_allocate(void *context, size_t size) {
    const struct memory_watch *watch = context;
    void *memory = idm_allocate(&watch->watched, size);
    if (!memory) {
        atomic_store(watch->was_refused, true);
    }
    return memory;
}

static inline void watch_release(void *context, void *memory, size_t size) {
    idm_release(&((const struct memory_watch *)context)->watched, memory, size);
}

#endif
