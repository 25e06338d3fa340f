// What depends on where a shape is touched: the cell and its material, being buried, and rolling.
#ifndef IDEM_DYNAMICS_SURFACES_H
#define IDEM_DYNAMICS_SURFACES_H

#include "dynamics/motion.h"

idem_material idm_material_at(const idem_world *world, uint32_t shape, uint64_t feature);
uint64_t idm_cell_at(const idem_world *world, uint32_t shape, uint64_t feature); // 0 unless it is a grid

// The feature on one side of a pair, from that of one of its contacts.
uint64_t idm_feature_of(const idem_world *world, const uint32_t shapes[2], uint32_t side, uint64_t feature);

// A solid shape of a dynamic body is buried if its centre is inside terrain that is not dynamic. If one shape
// of a pair is, this fills the empty set with manifolds that hold it still.
bool idm_hold_if_buried(const idem_world *world, const uint32_t shapes[2], struct manifold_set *set);

// It is wedged if it is deep in such terrain, and the way out is barred. This takes the depth out of those of
// a pair's manifolds, so that they do not force it into what bars the way; or if it is halfway to its centre,
// holds it still.
bool idm_ease_if_wedged(const idem_world *world, const uint32_t shapes[2], struct manifold_set *set);

// If one shape of a pair is a loose field that rolls, this rounds off the corners of its facets.
void idm_round_if_rolling(const idem_world *world, const uint32_t shapes[2], struct manifold_set *set);

#endif
