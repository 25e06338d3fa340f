// The changes to bodies and shapes that several commands, and the step, are made of.
#ifndef IDEM_DYNAMICS_BODIES_H
#define IDEM_DYNAMICS_BODIES_H

#include "dynamics/motion.h"

// Puts a shape that is in the state into its body's list, which stays in the order of indices.
void idm_link_shape(idem_world *world, uint32_t shape);

// After idm_reserve_partings: wakes what the shape touched, and frees it. Its body's mass stays as it is.
void idm_remove_shape(idem_world *world, uint32_t shape);

// Makes room for this many more shapes in the tree of a type of body.
idem_status idm_reserve_leaves(idem_world *world, idem_body_type type, uint32_t count);
uint32_t idm_count_shapes(const idem_world *world, uint32_t body);

// After its shapes have come into the world or jumped, with room reserved in their tree.
void idm_place_body(idem_world *world, uint32_t body);

// After idm_reserve_partings.
void idm_disable_body(idem_world *world, uint32_t body);

// Gives a body a type and a mass, which may move its centre but leave its origin, and brings up to date all
// that depends on them and on its shapes.
void idm_reshape_body(idem_world *world, uint32_t body, idem_body_type type, const struct mass *mass);

// Takes out of a body's velocity and spin what is locked or too fast, and writes its motion.
void idm_set_motion(idem_world *world, uint32_t body, struct motion *motion);

// An impulse at a point in the world, on an enabled dynamic body.
void idm_apply_impulse(idem_world *world, uint32_t body, idem_vec3 impulse, idem_vec3 point);

// What the ranges of its fields leave open.
idem_status idm_check_mass(const idem_world *world, const struct mass *mass, idem_error *error);

bool idm_is_in_range(const idem_world *world, uint32_t body);

#endif
