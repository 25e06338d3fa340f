// What becomes of a shape that is too deep in terrain to be pushed out.
#ifndef IDEM_DYNAMICS_BURIAL_H
#define IDEM_DYNAMICS_BURIAL_H

#include "dynamics/motion.h"

// A solid shape of a dynamic body is buried if its centre is inside terrain that is not dynamic. If one shape
// of a pair is, this fills the empty set with manifolds that hold it still.
bool idm_hold_if_buried(const idem_world *world, const uint32_t shapes[2], struct manifold_set *set);

// It is wedged if it is deep in such terrain, and the way out is barred. This takes the depth out of those of
// a pair's manifolds, so that they do not force it into what bars the way; or if it is halfway to its centre,
// holds it still.
bool idm_ease_if_wedged(const idem_world *world, const uint32_t shapes[2], struct manifold_set *set);

#endif
