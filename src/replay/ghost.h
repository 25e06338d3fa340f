// Ghosts from within: the verifier and the makers of branches and logs all play a run through one.
#ifndef IDEM_REPLAY_GHOST_H
#define IDEM_REPLAY_GHOST_H

#include "replay/memory_watch.h"
#include "replay/rules.h"
#include "replay/tick_inputs.h"

// All zero but for the run and the rules, which it fits, is ready for a seek.
struct idem_ghost {
    const idem_run *run;
    struct rules rules;
    uint32_t segment; // for keep_going

    // For a verifier, whose worlds have no fork that outlasts the ghost.
    bool watches_memory;
    atomic_bool was_refused_memory;
    struct buffer watches; // by level

    idem_world *world;
    idem_ghost_state state;
    struct keyframe_chain chain;
    struct tick_inputs inputs; // copied, to be aligned

    idem_error failure;
    idem_verdict verdict; // that the failure means

    // Where it last set out for, and so where a failure is.
    uint32_t goal_level;
    uint64_t goal_tick;

    bool has_result; // for the level that it stands at the end of
    idem_result result;
};

// Frees all but the struct.
void idm_ghost_clear(idem_ghost *ghost);

#endif
