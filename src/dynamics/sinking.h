// What keeps a body on the facets of a curved surface from gaining energy.
#ifndef IDEM_DYNAMICS_SINKING_H
#define IDEM_DYNAMICS_SINKING_H

#include "dynamics/pairs.h"

// The smallest inner radius of a pair's convex shapes.
static inline idem_fx thinnest(const struct form *a, const struct form *b) {
    return a->inner_radius == 0 || b->inner_radius == 0 ? a->inner_radius + b->inner_radius
                                                        : fx_min(a->inner_radius, b->inner_radius);
}

// How far a pair may drift before a ramp is laid anew.
static inline idem_fx ramp_allowance(const struct tuning *tuning) {
    return tuning->slop / 8;
}

// Adjusts the new manifolds of a pair that has a compound and has contacts. Returns whether any is now a
// ramp.
bool idm_undo_sinking(const idem_world *world, const struct pair_frame *frame, struct manifold_set *set);

#endif
