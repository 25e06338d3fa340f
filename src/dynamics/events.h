// Making events.
#ifndef IDEM_DYNAMICS_EVENTS_H
#define IDEM_DYNAMICS_EVENTS_H

#include "dynamics/motion.h"

// ---- events.c

// One side of a pair, at the feature of one of its contacts or at IDEM_NO_FEATURE.
idem_party idm_party_of(const idem_world *world, const uint32_t shapes[2], uint32_t side, uint64_t of_pair);

// A body with no shape; all zero for NO_INDEX.
idem_party idm_body_party(const idem_world *world, uint32_t body);

// Within a step.
idem_status idm_report(idem_world *world, const idem_event *event);
idem_status idm_report_body(idem_world *world, idem_event_type type, uint32_t body);

// ---- touches.c

// Sorts the scratch's changed pairs, tells which now `are_touching`, and destroys those that are over. It
// empties the list.
typedef bool touch_test(const idem_world *world, uint32_t pair);
idem_status idm_settle_changed_pairs(idem_world *world, touch_test *are_touching);

// For commands: makes room for the partings of a body's shape, or of all its shapes (NO_INDEX).
idem_status idm_reserve_partings(idem_world *world, uint32_t body, uint32_t shape);

// After reserving: destroys the shape's pairs. The next step reports their partings.
void idm_part_from_all(idem_world *world, uint32_t shape);

#endif
