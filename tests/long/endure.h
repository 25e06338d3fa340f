// Runs one world for a long time, as a rollback game would, and requires that its memory levels off.
#ifndef IDEM_TESTS_ENDURE_H
#define IDEM_TESTS_ENDURE_H

#include "core/ledger.h"
#include "idem.h"

typedef struct endurance {
    const char *name;
    idem_world *world;
    struct ledger *ledger;                          // the world's allocator
    void (*tick)(idem_world *world, void *context); // steps once
    void *context;
    uint64_t quick_ticks; // IDEM_SOAK=1 makes it a million
} endurance;

// Destroys the world, and returns how many ticks it ran.
uint64_t endure(endurance run);

#endif
