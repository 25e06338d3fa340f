// Waking bodies and putting them to sleep. Dynamic bodies that have a contact or a joint are awake or asleep
// together, so islands need no record of their own.
#ifndef IDEM_DYNAMICS_SLEEP_H
#define IDEM_DYNAMICS_SLEEP_H

#include "dynamics/motion.h"

// Of one body, whatever it touches. One that goes to sleep stops.
void idm_set_awake(idem_world *world, uint32_t body, bool awake);

// An island is an enabled dynamic body and all that are in touch with it.
void idm_wake_island(idem_world *world, uint32_t body);

// Puts it to sleep. False if one of its bodies cannot sleep, and then nothing changes.
bool idm_lull_island(idem_world *world, uint32_t body);

// After a change to any body: a dynamic one wakes with its island and starts its wait for sleep anew, and a
// kinematic one wakes if it has somewhere to go.
void idm_rouse(idem_world *world, uint32_t body);

// Wakes the bodies that have a contact with the shape.
void idm_wake_touching(idem_world *world, uint32_t shape);

// Wakes the bodies that the shape, which is in its tree, may come to have a contact with.
void idm_wake_near(idem_world *world, uint32_t shape);

#endif
