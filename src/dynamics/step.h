// The phases of a step, in their order, and what they hand to each other through the scratch.
#ifndef IDEM_DYNAMICS_STEP_H
#define IDEM_DYNAMICS_STEP_H

#include "dynamics/motion.h"
#include "dynamics/scratch.h"

// A body that is awake, on its way through the step.
struct mover {
    uint32_t body;
    uint32_t lane;                      // its place among the solver's bodies, or 0 if it has no rows
    uint32_t joint_colours;             // not 0 if it has a joint to solve
    bool is_driven;                     // by a motor that is running
    idem_vec3 velocity, spin;           // after damping; from the solver on, at the end of the step
    idem_vec3 velocity_gain, spin_gain; // from gravity and forces
    idem_vec3 shift, turn;              // how far it goes
};

ALWAYS_INLINE struct mover *mover_at(const idem_world *world, size_t index) {
    return &ITEMS(world->scratch->movers, struct mover)[index];
}

// A body's place among the movers, or NO_INDEX.
ALWAYS_INLINE uint32_t mover_of(const idem_world *world, uint32_t body) {
    return is_awake(world, body) ? ITEMS(world->scratch->mover_of, uint32_t)[body] : NO_INDEX;
}

#define MOVER_GRAIN 64 // the fewest that are worth handing to a thread

// A contact, a joint or a rod between movers, or a mover and what stands still.
struct link {
    uint32_t index, bucket; // the index is the contact's or the joint's
    uint32_t movers[2];     // or NO_INDEX
};

// Where a mover started that may have passed through something.
struct path {
    uint32_t mover;
    struct motion start;
    idem_fx rim_travel;
};

// Any of them that fails leaves the reason in the world's error.
idem_status idm_pair_changed_shapes(idem_world *world);  // broad_phase.c
idem_status idm_update_contacts(idem_world *world);      // narrow_phase.c
void idm_colour_new_contacts(idem_world *world);         // contacts.c
void idm_wake_touched_bodies(idem_world *world);         // sleep.c
void idm_wake_joined_bodies(idem_world *world);          // joints.c
idem_status idm_apply_forces(idem_world *world);         // integrate.c
idem_status idm_solve(idem_world *world);                // solver.c
idem_status idm_report_touches(idem_world *world);       // touches.c
idem_status idm_move_bodies(idem_world *world);          // integrate.c
idem_status idm_sweep_fast_bodies(idem_world *world);    // continuous.c
idem_status idm_disable_strays(idem_world *world);       // bodies.c
idem_status idm_pair_moved_shapes(idem_world *world);    // broad_phase.c
idem_status idm_update_sensors(idem_world *world);       // sensors.c
idem_status idm_break_joints(idem_world *world);         // joints.c
idem_status idm_put_islands_to_sleep(idem_world *world); // sleep.c
idem_status idm_publish_events(idem_world *world);       // events.c

#endif
