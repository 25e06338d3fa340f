// Whether a world's state is sound.
#ifndef IDEM_REPLAY_VALIDATE_H
#define IDEM_REPLAY_VALIDATE_H

#include "dynamics/world.h"

// Checks every table against its description, then the assets, then has each layer check the rest. It reads
// no cache but the asset pointers. Every world that has not failed passes, between any two commands.
idem_status idm_world_validate(const idem_world *world, idem_error *error);

#endif
