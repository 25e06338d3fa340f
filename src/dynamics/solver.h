// What the two halves of the solver share: solver.c has its contacts, and solver_bodies.c its bodies.
#ifndef IDEM_DYNAMICS_SOLVER_H
#define IDEM_DYNAMICS_SOLVER_H

#include "dynamics/kernels.h"
#include "dynamics/scratch.h"

struct lane_bodies {
    int32_t *speeds, *moves, *unsolved, *pulls, *caps, *frames;
    int32_t *unhindered; // the speeds that the step would end with if there were no contacts
};

static inline unsigned char *aligned(const struct buffer *buffer) {
    return buffer->data + (LANE_ALIGNMENT - (uintptr_t)buffer->data % LANE_ALIGNMENT) % LANE_ALIGNMENT;
}

static inline idem_status resize_aligned(idem_world *world, struct buffer *buffer, size_t count,
                                         size_t size) {
    return scratch_resize(world, buffer, count + LANE_ALIGNMENT / size + 1, size);
}

// Numbers the movers that have contacts. Returns how many bodies the lanes have, with the one for all the
// rest.
uint32_t idm_give_lanes(idem_world *world);

// Makes the arrays, all zero, and begins the job with them.
idem_status idm_make_lane_bodies(idem_world *world, uint32_t count, struct solver_job *job,
                                 struct lane_bodies *bodies);

void idm_load_bodies(idem_world *world, const struct lane_bodies *bodies);
void idm_unload_bodies(idem_world *world, const struct lane_bodies *bodies);

#endif
