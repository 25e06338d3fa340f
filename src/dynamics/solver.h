// What the parts of the solver share: solver.c has its contacts, solver_joints.c its joints and
// solver_bodies.c its bodies.
#ifndef IDEM_DYNAMICS_SOLVER_H
#define IDEM_DYNAMICS_SOLVER_H

#include "dynamics/kernels.h"
#include "dynamics/scratch.h"
#include "dynamics/step.h"

struct lane_bodies {
    int32_t *speeds, *moves, *unsolved, *pulls, *caps, *frames;
    int32_t *unhindered; // the speeds that the step would end with if there were no contacts
};

ALWAYS_INLINE uint32_t mover_of(const idem_world *world, uint32_t body) {
    return is_awake(world, body) ? ITEMS(world->scratch->mover_of, uint32_t)[body] : NO_INDEX;
}

static inline unsigned char *aligned(const struct buffer *buffer) {
    return buffer->data + (LANE_ALIGNMENT - (uintptr_t)buffer->data % LANE_ALIGNMENT) % LANE_ALIGNMENT;
}

static inline idem_status resize_aligned(idem_world *world, struct buffer *buffer, size_t count,
                                         size_t size) {
    return scratch_resize(world, buffer, count + LANE_ALIGNMENT / size + 1, size);
}

// Finds the joints to solve, and gives them colours.
idem_status idm_list_joints(idem_world *world);
idem_status idm_seat_joints(idem_world *world, struct solver_job *job);
void idm_unseat_joints(idem_world *world, const struct solver_job *job);

// Numbers the movers that have rows, the jointed ones first. Returns how many bodies the lanes have, with the
// one for all the rest.
uint32_t idm_give_lanes(idem_world *world, uint32_t *jointed_count);

// After the solver: that of a jointed body in 3D.
idem_quat idm_solved_rotation(const idem_world *world, const struct mover *mover);

// Makes the arrays, all zero, and begins the job with them.
idem_status idm_make_lane_bodies(idem_world *world, uint32_t count, uint32_t jointed_count,
                                 struct solver_job *job, struct lane_bodies *bodies);

void idm_load_bodies(idem_world *world, const struct lane_bodies *bodies);
void idm_unload_bodies(idem_world *world, const struct lane_bodies *bodies);

#endif
