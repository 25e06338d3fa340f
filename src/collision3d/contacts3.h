// How two solids lie to each other and where they touch: `separation` and `collide` of core/geometry.h.
#ifndef IDEM_COLLISION3D_CONTACTS3_H
#define IDEM_COLLISION3D_CONTACTS3_H

#include "core/geometry.h"
#include "core/manifold.h"

// The distance is never more than the gap between the two along the normal. It saturates.
struct separation idm_separation3(const struct geometry *a, const struct geometry *b,
                                  const struct pose *b_in_a, idem_fx slop);

void idm_collide3(const struct geometry *a, const struct geometry *b, const struct pose *b_in_a,
                  struct manifold_set *set);

#endif
