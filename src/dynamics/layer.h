// The two hooks by which the dynamics layer takes in a state that was loaded. See struct layer.
#ifndef IDEM_DYNAMICS_LAYER_H
#define IDEM_DYNAMICS_LAYER_H

#include "dynamics/world.h"

idem_status idm_validate_dynamics(const idem_world *world, idem_error *error); // validation.c
idem_status idm_rebuild_dynamics(idem_world *world, idem_error *error);        // rebuild.c

// Returns from a function that has an `error` unless the state is as it must be.
#define MUST(holds, problem) TRY((holds) ? IDEM_OK : FAIL(error, IDEM_DAMAGED, problem))

#endif
