// Keeping both sides of a desync, and reporting on them.
#ifndef IDEM_REPLAY_DESYNC_H
#define IDEM_REPLAY_DESYNC_H

#include "idem/desync.h"

// All zero is none.
struct desync {
    idem_desync report;
    idem_world *ours, *theirs;
    bool is_found;
};

// Replaces what it held with a desync at a tick, and keeps our state then if the ring has it.
idem_status idm_desync_begin(struct desync *desync, idem_ring *ring, uint64_t tick, uint32_t link,
                             idem_error *error);

// Takes over the other side's world, and compares it with ours.
void idm_desync_trace(struct desync *desync, idem_world *theirs);

void idm_desync_free(struct desync *desync);

#endif
