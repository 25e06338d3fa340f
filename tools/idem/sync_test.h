// The sync test: after every tick, roll back, run the same ticks again and expect the same.
#ifndef IDEM_TOOL_SYNC_TEST_H
#define IDEM_TOOL_SYNC_TEST_H

#include "buffer.h"
#include "idem/state.h"

// Runs one tick, actions and step, and appends the actions' results.
typedef bool tick_runner(void *context, buffer *results, failure *problem);

typedef struct sync_slot {
    idem_checkpoint *checkpoint;
    uint64_t hash;
    buffer results; // of the tick that led here
} sync_slot;

// The caller fills in the first part, and zeroes the rest.
typedef struct sync_test {
    idem_world *world;
    const char *path; // for messages
    size_t depth;
    tick_runner *run_tick;
    void *context;

    sync_slot *slots; // tick t is in slot t % (depth + 1)
    uint64_t first_tick, resimulated_ticks;
} sync_test;

bool sync_test_start(sync_test *test, failure *problem);

// Call it after each tick, with that tick's results. A mismatch is EXIT_DIVERGED.
bool sync_test_check(sync_test *test, const buffer *results, failure *problem);

// The tick before which the world will not be rolled back any more.
uint64_t sync_test_settled_tick(const sync_test *test);

void sync_test_free(sync_test *test);

#endif
