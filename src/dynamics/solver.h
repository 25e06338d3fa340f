// What the parts of the solver share: solver.c has its contacts, solver_joints.c its joints and
// solver_bodies.c its bodies.
#ifndef IDEM_DYNAMICS_SOLVER_H
#define IDEM_DYNAMICS_SOLVER_H

#include "dynamics/kernels.h"
#include "dynamics/spin.h"
#include "dynamics/step.h"
#include "dynamics/team.h"

struct lane_bodies {
    const idem_world *world;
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

// Finds the joints to solve, and gives them colours.
idem_status idm_list_joints(idem_world *world);
idem_status idm_seat_joints(idem_world *world, struct solver_job *job);
void idm_unseat_joints(idem_world *world, const struct solver_job *job);

// How hard a body's joints pulled in the last step.
struct tension {
    int64_t sum;      // of their forces, each times its end's `sway`
    idem_fx gyration; // the least radius that is steady under it, or 0 if the body's own are (solver_taut.c)
};

idem_fx idm_taut_gyration(const idem_world *world, const struct mover *mover, int64_t tension);
void idm_raise_gyration(const idem_world *world, uint32_t body, idem_fx least, struct spin_frame *frame);

// With threads, bodies and contacts are ordered by regions of space, so that a thread seldom needs a body
// that another has just written. The order changes no result.
#define MAX_REGIONS 8

// A mover's place in the solver: lane 0 if it has no rows.
struct berth {
    uint32_t lane, region;
};

static inline uint32_t region_count(const idem_world *world) {
    return world->crew ? (uint32_t)fx_min(idm_worker_count(world), MAX_REGIONS) : 1;
}

ALWAYS_INLINE uint32_t lane_of_mover(const idem_world *world, uint32_t mover) {
    return mover == NO_INDEX ? 0 : ITEMS(world->scratch->berths, struct berth)[mover].lane;
}

// Numbers the movers that have rows from 1, the jointed ones first (solver_berths.c).
idem_status idm_give_berths(idem_world *world, struct solver_job *job);

// After the solver: that of a jointed body in 3D.
idem_quat idm_solved_rotation(const idem_world *world, const struct mover *mover);

// Once the job has its batches: makes the bodies' arrays, and fills them.
idem_status idm_load_bodies(idem_world *world, struct solver_job *job, struct lane_bodies *bodies);
void idm_spare_held_bodies(const struct lane_bodies *bodies); // after the warm start (solver_drag.c)
void idm_unload_bodies(idem_world *world, const struct solver_job *job, struct lane_bodies *bodies);

#endif
