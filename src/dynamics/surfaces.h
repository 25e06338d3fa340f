// What depends on where a shape is touched: the cell and its material.
#ifndef IDEM_DYNAMICS_SURFACES_H
#define IDEM_DYNAMICS_SURFACES_H

#include "dynamics/motion.h"

idem_material idm_material_at(const idem_world *world, uint32_t shape, uint64_t feature);
uint64_t idm_cell_at(const idem_world *world, uint32_t shape, uint64_t feature); // 0 unless it is a grid

// The feature on one side of a pair, from that of one of its contacts.
uint64_t idm_feature_of(const idem_world *world, const uint32_t shapes[2], uint32_t side, uint64_t feature);

#endif
