// Lets bodies cross the seams between separate convex shapes that are flush, such as the tiles of a floor.
#ifndef IDEM_DYNAMICS_SEAMS_H
#define IDEM_DYNAMICS_SEAMS_H

#include "dynamics/pairs.h"

// Whether a pair's manifold is with an edge or a side of a tile that another tile keeps the body from.
bool idm_is_at_seam(const idem_world *world, const struct pair_frame *frame, const struct manifold *manifold);

#endif
