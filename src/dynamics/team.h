// Shares a step's loops between threads, so that they leave exactly what one thread would.
//
// Each worker gets a view of the world, with page stamps and lists of its own. Afterwards the stamps are
// merged, and the lists are joined in the order of the loop.
#ifndef IDEM_DYNAMICS_TEAM_H
#define IDEM_DYNAMICS_TEAM_H

#include "core/crew.h"
#include "dynamics/scratch.h"

// Does the items from `first` up to `end`. It may write records that no other item touches, in the tables
// that team.c names, and append to the lists that it names. It adds and removes no record.
typedef idem_status loop_function(idem_world *world, const void *context, uint32_t first, uint32_t end);

idem_status idm_share_between_views(idem_world *world, uint32_t count, uint32_t grain,
                                    loop_function *function, const void *context);

// `grain` is the fewest items that are worth handing to a thread.
ALWAYS_INLINE idem_status share_loop(idem_world *world, size_t count, uint32_t grain, loop_function *function,
                                     const void *context) {
    return world->crew ? idm_share_between_views(world, (uint32_t)count, grain, function, context)
                       : function(world, context, 0, (uint32_t)count);
}

// Runs the phases with a crew in the world, if it has threads and enough to do.
idem_status idm_run_with_team(idem_world *world, idem_status (*phases)(idem_world *world));

uint32_t idm_worker_count(const idem_world *world); // in this step
uint32_t idm_grain(const idem_world *world, uint32_t usual);
void idm_release_team(idem_world *world);

#endif
