// A crew: threads that stand by while one leads, and share the loops that it hands out.
#ifndef IDEM_CORE_CREW_H
#define IDEM_CORE_CREW_H

#include "idem/tasks.h"

#define MAX_CREW_BLOCKS 256

struct crew;

// Does the items from `first` up to `end`, which are one block of a loop.
struct loop_block {
    uint32_t first, end;
    uint32_t index, worker;
};
typedef void loop_block_function(void *context, const struct loop_block *block);

// Calls `lead` once, on this thread, with the others at hand.
void idm_crew_gather(const idem_tasks_def *tasks, void (*lead)(void *context, struct crew *crew),
                     void *context);

// Runs a loop in blocks of at least `grain` items, and returns how many it made when all are done. A worker
// gets the same part of every loop unless it falls behind, so its data stays in its core's cache.
uint32_t idm_crew_share(struct crew *crew, uint32_t count, uint32_t grain, loop_block_function *function,
                        void *context);

#endif
