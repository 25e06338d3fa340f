// What keeps a body on a distance field, or a loose field on anything, from rocking or gaining speed.
#ifndef IDEM_DYNAMICS_FIELD_CONTACTS_H
#define IDEM_DYNAMICS_FIELD_CONTACTS_H

#include "dynamics/motion.h"

static inline bool is_loose_field(const struct form *form) {
    return form->geometry.kind == IDEM_FIELD && form->inner_radius > 0;
}

// Reused for longer, a field's normals would keep a ball rocking in a bowl, and the few vertices that stand
// for a loose field would keep it rocking on a floor.
static inline idem_fx field_allowance(const struct tuning *tuning) {
    return tuning->slop / 8;
}

// A field's normals are taken halfway through their use. Were they to lag, a ball in a bowl would gain speed.
idem_vec3 idm_lead_on_field(const idem_world *world, const uint32_t shapes[2]);

// If one shape of a pair is a loose field that rolls, this rounds off the corners of its facets.
void idm_round_if_rolling(const idem_world *world, const uint32_t shapes[2], struct manifold_set *set);

#endif
