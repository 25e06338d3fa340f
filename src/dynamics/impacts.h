// Impacts, solved to the end before the substeps.
//
// A substep makes one pass over the contacts, and starts from the impulses of the last. That suits a steady
// load, but it would repeat an impact's impulse, and so throw back a stack that lands.
#ifndef IDEM_DYNAMICS_IMPACTS_H
#define IDEM_DYNAMICS_IMPACTS_H

#include "dynamics/kernels.h"

#define MAX_GROUP_CONTACTS 48

// Dynamic bodies that contacts join to each other, and all those contacts in an order that the state fixes.
struct impact_group {
    bool only_bounces; // dead stops are left to the substeps: it is large, or something else holds it too
    uint32_t body_count, contact_count;
    uint32_t lanes[MAX_GROUP_CONTACTS + 1];
    idem_fx masses[MAX_GROUP_CONTACTS + 1];
    struct solver_seat seats[MAX_GROUP_CONTACTS];
    int32_t strikes[MAX_GROUP_CONTACTS]; // the answer: the highest speed at which each was struck, or 0
};

// Changes the job's speeds and moves (kernel_impacts.h).
void idm_solve_impacts2(const struct solver_job *job, struct impact_group *group);
void idm_solve_impacts3(const struct solver_job *job, struct impact_group *group);

// Between a kernel's `prepare` and its `solve`. The notable contacts are those about to strike.
idem_status idm_resolve_impacts(idem_world *world, const struct solver_job *job);

// After the kernel, which saw no impulse in them: marks the contacts that were struck.
idem_status idm_record_impacts(idem_world *world);

#endif
