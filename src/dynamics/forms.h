// Shapes as geometry, and what a body's shapes make of it: its mass and its figure.
#ifndef IDEM_DYNAMICS_FORMS_H
#define IDEM_DYNAMICS_FORMS_H

#include "dynamics/motion.h"

struct geometry idm_geometry_of(const struct shape_spec *spec, const idem_asset *asset);
const idem_asset *idm_shape_asset(const idem_world *world, uint32_t shape);

static inline bool is_round(const struct geometry *geometry) {
    return geometry->kind == IDEM_BALL || geometry->kind == IDEM_CAPSULE || geometry->kind == IDEM_CYLINDER;
}

// ---- Checks (shape_checks.c)

// The kind is of this dimension, its members agree with it, and it is from `min_half` × 2 to `max_side` a
// side.
idem_status idm_check_geometry(const idem_world *world, const struct geometry *geometry, idem_fx min_half,
                               idem_fx max_side, idem_error *error);

idem_status idm_check_placement(const idem_world *world, const struct placement *placement,
                                idem_error *error);

// Whether a body of this type can have the shape. The spec's fields are in range.
idem_status idm_check_shape(const idem_world *world, const struct shape_spec *spec, const idem_asset *asset,
                            idem_body_type type, idem_error *error);

// ---- Mass (mass.c)

// A change to a body's shapes that is yet to be made.
struct shape_change {
    uint32_t without; // or NO_INDEX
    const struct shape_spec *with;
    const idem_asset *asset;
};

#define NO_SHAPE_CHANGE ((struct shape_change){NO_INDEX, NULL, NULL})

// The mass of a body without any.
struct mass idm_least_mass(void);

// What the body's shapes would give. It fails if that is too much.
idem_status idm_weigh(const idem_world *world, uint32_t body, struct shape_change change, struct mass *mass,
                      idem_error *error);

// ---- Caches (figure.c)

void idm_update_form(idem_world *world, uint32_t shape);

// From the body's record and its shapes' forms.
void idm_update_figure(idem_world *world, uint32_t body);

#endif
