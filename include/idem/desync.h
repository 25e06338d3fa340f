// Desyncs: the report on two runs that should have been the same, and a test that provokes them.
#ifndef IDEM_DESYNC_H
#define IDEM_DESYNC_H

#include "game.h"
#include "inspect.h"
#include "ring.h"

IDEM_BEGIN_C

// It belongs to the match or the test that made it, worlds included, and lasts until their next tick.
typedef struct idem_desync {
    uint32_t size;
    uint64_t tick;            // the first whose states differ
    uint32_t link;            // in a match: who the other side is
    const idem_world *ours;   // at that tick, to save or to compare; null if it was no longer held
    const idem_world *theirs; // null until it has arrived; in a sync test, the second run
    size_t difference_count;  // 0 until both are there
    idem_difference first;    // its path names the object and the field; `a` is ours
    char text[512];           // all this in a sentence, for a log
} idem_desync;

// The sync test runs every tick several times over, on one machine. Whatever a game keeps outside the world
// is not rolled back, so the runs differ, and the report names the first field that it reached.
typedef struct idem_sync_test idem_sync_test;

// Every tick is rolled back `depth` ticks, from 1 to 1,024. The allocator may be null.
IDEM_API idem_status idem_sync_test_create(uint32_t depth, const idem_allocator *allocator,
                                           idem_sync_test **test, idem_error *error);
IDEM_API void idem_sync_test_destroy(idem_sync_test *test); // null is ignored

// Optional: names memory outside the world that is under suspicion, such as the game's context. If running
// ticks again changes it, the report gives its name and the first such byte. It must outlast the test.
IDEM_API idem_status idem_sync_test_watch(idem_sync_test *test, const char *name, const void *memory,
                                          size_t size, idem_error *error);

// Advances the world by a tick, rolls back, runs the ticks again and compares each. `advance` must find the
// inputs of those ticks by the world's tick. If they differ it is IDEM_DIVERGED, and the world is left as the
// first run made it. A world that was changed between calls is tested from there on.
IDEM_API idem_status idem_sync_test_step(idem_sync_test *test, idem_world *world,
                                         idem_advance_function *advance, void *context, idem_error *error);

// The same in place of idem_game_tick; the test keeps the inputs. Only the first run is given the tick's
// tracker.
IDEM_API idem_status idem_sync_test_tick(idem_sync_test *test, const idem_game *game, idem_world *world,
                                         const idem_tick *tick, idem_error *error);

// The last desync that it found, or null.
IDEM_API const idem_desync *idem_sync_test_desync(const idem_sync_test *test);

IDEM_END_C
#endif
