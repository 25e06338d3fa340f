// Questions about two geometries: see core/geometry.h.
#ifndef IDEM_COLLISION2D_PAIRS_H
#define IDEM_COLLISION2D_PAIRS_H

#include "collision2d/plane.h"
#include "core/manifold.h"

struct separation idm_separation2(const struct geometry *a, const struct geometry *b,
                                  const struct pose *b_in_a, idem_fx slop);

void idm_collide2(const struct geometry *a, const struct geometry *b, const struct pose *b_in_a,
                  struct manifold_set *set);

// The quick path for balls, capsules and boxes.
void idm_collide_blocks(const struct block *a, const struct block *b, const struct place *b_in_a,
                        struct manifold_set *set);

#endif
