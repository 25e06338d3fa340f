// Limits for worlds and files that come from strangers.
#ifndef IDEM_LIMITS_H
#define IDEM_LIMITS_H

#include "base.h"

IDEM_BEGIN_C

// What this host spends at most on a world or a file, whatever the file's own settings say. A member that is
// 0 has its default. They are no part of the state, and change no result: a load past one is refused with
// IDEM_LIMIT, and a command or step past one returns that and marks the world failed. See docs/limits.md.
typedef struct idem_limits {
    // In a world. The default is that of idem_world_def's max_ member, or the def's own value if it is
    // higher.
    uint32_t bodies, shapes, pairs, contacts, joints, particles, rod_points;
    uint32_t commands; // of a recording, in one tick (4,194,304)
    uint64_t cells;    // of a world's different bitmasks and voxel grids, empty ones included (2^32)
    uint64_t samples;  // of its different distance fields, a loose one's 16 times (2^28)
    uint64_t bytes;    // that a state, a run or a recording's frame unpacks to, or blocks take (1 GiB)
    uint64_t ticks;    // of a recording or a run (16,777,216)

    // Optional: the library has no clock. This is asked before each command, and very often within a step or
    // a load, on any thread that takes part, so let it read a flag or a coarse clock. It may not call the
    // world.
    bool (*is_out_of_time)(void *context);
    void *context;

    uint64_t reserved[4]; // for later limits: leave them 0
} idem_limits;

IDEM_END_C
#endif
