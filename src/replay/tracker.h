// What matches need of the event tracker, beyond its public functions.
#ifndef IDEM_REPLAY_TRACKER_H
#define IDEM_REPLAY_TRACKER_H

#include "idem/tracker.h"

#define MAX_EVENT_TOLERANCE 64

// Commits a tick again from a world that was loaded, not run: the game's own events of that tick are kept.
idem_status idm_tracker_amend(idem_tracker *tracker, const idem_world *world, idem_error *error);

#endif
