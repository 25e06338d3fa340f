// The public functions that have a twin, with the dimension as an argument, so that tests are written once.
//
// All take the 3D form. In 2D, z is dropped from vectors, spins are along z, and a rotation stands for the
// angle that is twice its z: exact, and enough for tests that do not measure it.
#ifndef TESTS_PROPERTY_TWINS_H
#define TESTS_PROPERTY_TWINS_H

#include "idem.h"

static inline idem_vec2 flat_vector(idem_vec3 v) {
    return (idem_vec2){v.x, v.y};
}

static inline idem_pose2 flat_pose(idem_pose3 pose) {
    return (idem_pose2){flat_vector(pose.position), idem_fx_add(pose.rotation.z, pose.rotation.z)};
}

static inline idem_quat rotation_for(idem_fx angle) {
    return (idem_quat){0, 0, angle / 2, IDEM_FX_ONE};
}

#define SETTER_TWIN(noun, verb, type, flattened) \
    static inline idem_status twin_##verb(int d, idem_world *world, idem_##noun handle, type value) { \
        return d == 2 ? idem_##noun##2_##verb(world, handle, flattened) \
                      : idem_##noun##3_##verb(world, handle, value); \
    }

SETTER_TWIN(body, set_pose, idem_pose3, flat_pose(value))
SETTER_TWIN(body, set_target, idem_pose3, flat_pose(value))
SETTER_TWIN(body, set_velocity, idem_vec3, flat_vector(value))
SETTER_TWIN(body, set_angular_velocity, idem_vec3, value.z)
SETTER_TWIN(body, apply_angular_impulse, idem_vec3, value.z)
SETTER_TWIN(body, apply_torque, idem_vec3, value.z)
SETTER_TWIN(shape, set_surface_velocity, idem_vec3, flat_vector(value))
SETTER_TWIN(shape, set_one_way, idem_vec3, flat_vector(value))

#define PUSH_TWIN(verb) \
    static inline idem_status twin_##verb(int d, idem_world *world, idem_body body, idem_vec3 push, \
                                          const idem_vec3 *point) { \
        idem_vec2 flat = point ? flat_vector(*point) : (idem_vec2){0, 0}; \
        return d == 2 ? idem_body2_##verb(world, body, flat_vector(push), point ? &flat : NULL) \
                      : idem_body3_##verb(world, body, push, point); \
    }

PUSH_TWIN(apply_impulse)
PUSH_TWIN(apply_force)

static inline idem_status twin_set_gravity(int d, idem_world *world, idem_vec3 gravity) {
    return d == 2 ? idem_world2_set_gravity(world, flat_vector(gravity))
                  : idem_world3_set_gravity(world, gravity);
}

static inline idem_status twin_set_mass(int d, idem_world *world, idem_body body, const idem_mass3 *mass) {
    if (d == 3) {
        return idem_body3_set_mass(world, body, mass);
    }
    return idem_body2_set_mass(
        world, body, mass ? &(idem_mass2){mass->mass, flat_vector(mass->centre), mass->gyration.z} : NULL);
}

static inline idem_status twin_read_mass(int d, const idem_world *world, idem_body body, idem_mass3 *mass,
                                         idem_error *error) {
    if (d == 3) {
        return idem_body3_read_mass(world, body, mass, error);
    }
    idem_mass2 flat = {0};
    idem_status status = idem_body2_read_mass(world, body, mass ? &flat : NULL, error);
    if (mass) {
        *mass = (idem_mass3){
            flat.mass, idem_vec3_from_xy(flat.centre), {0, 0, flat.gyration}, IDEM_QUAT_IDENTITY};
    }
    return status;
}

#define BODY_MEMBERS(from) \
    .type = (from).type, .linear_damping = (from).linear_damping, .angular_damping = (from).angular_damping, \
    .gravity_scale = (from).gravity_scale, .locks = (from).locks, .bullet = (from).bullet, \
    .can_sleep = (from).can_sleep, .awake = (from).awake, .enabled = (from).enabled, .owner = (from).owner

static inline idem_body twin_create_body(int d, idem_world *world, const idem_body3_def *def) {
    if (d == 3 || !def) {
        return d == 3 ? idem_body3_create(world, def) : idem_body2_create(world, NULL);
    }
    idem_pose2 pose = flat_pose((idem_pose3){def->position, def->rotation});
    idem_body2_def flat = {def->size ? sizeof flat : 0,
                           BODY_MEMBERS(*def),
                           .position = pose.position,
                           .angle = pose.angle,
                           .velocity = flat_vector(def->velocity),
                           .angular_velocity = def->angular_velocity.z};
    return idem_body2_create(world, &flat);
}

static inline idem_status twin_read_body(int d, const idem_world *world, idem_body body, idem_body3_def *def,
                                         idem_error *error) {
    idem_body3_def_init(def, sizeof *def, IDEM_STATIC);
    if (d == 3) {
        return idem_body3_read(world, body, def, error);
    }
    idem_body2_def flat = idem_body2_def_of(IDEM_STATIC);
    idem_status status = idem_body2_read(world, body, def ? &flat : NULL, error);
    if (def) {
        *def = (idem_body3_def){sizeof *def,
                                BODY_MEMBERS(flat),
                                .position = idem_vec3_from_xy(flat.position),
                                .rotation = rotation_for(flat.angle),
                                .velocity = idem_vec3_from_xy(flat.velocity),
                                .angular_velocity.z = flat.angular_velocity};
    }
    return status;
}

#define SHAPE_MEMBERS(from, convert) \
    .sensor = (from).sensor, .geometry = (from).geometry, .offset = convert((from).offset), \
    .density = (from).density, .material = (from).material, .filter = (from).filter, \
    .surface_velocity = convert((from).surface_velocity), .one_way = convert((from).one_way), \
    .zone = (from).zone, .owner = (from).owner

static inline idem_shape twin_create_shape(int d, idem_world *world, idem_body body,
                                           const idem_shape3_def *def) {
    if (d == 3 || !def) {
        return d == 3 ? idem_shape3_create(world, body, def) : idem_shape2_create(world, body, NULL);
    }
    idem_shape2_def flat = {def->size ? sizeof flat : 0, SHAPE_MEMBERS(*def, flat_vector),
                            .angle = flat_pose((idem_pose3){def->offset, def->rotation}).angle};
    return idem_shape2_create(world, body, &flat);
}

static inline idem_status twin_read_shape(int d, const idem_world *world, idem_shape shape,
                                          idem_shape3_def *def, idem_error *error) {
    idem_shape3_def_init(def, sizeof *def);
    if (d == 3) {
        return idem_shape3_read(world, shape, def, error);
    }
    idem_shape2_def flat = idem_shape2_def_of(idem_ball(0));
    idem_status status = idem_shape2_read(world, shape, def ? &flat : NULL, error);
    if (def) {
        *def = (idem_shape3_def){sizeof *def, SHAPE_MEMBERS(flat, idem_vec3_from_xy),
                                 .rotation = rotation_for(flat.angle)};
    }
    return status;
}

static inline idem_geometry twin_box(int d, idem_vec3 half_extents) {
    return d == 2 ? idem_box2(flat_vector(half_extents)) : idem_box3(half_extents);
}

// Queries. The last arguments are those that both dimensions share.
#define TWIN_RAY(d, verb, world, from, to, ...) \
    ((d) == 2 ? idem_ray2_##verb(world, flat_vector(from), flat_vector(to), __VA_ARGS__) \
              : idem_ray3_##verb(world, from, to, __VA_ARGS__))
#define TWIN_POINT(d, verb, world, point, ...) \
    ((d) == 2 ? idem_point2_##verb(world, flat_vector(point), __VA_ARGS__) \
              : idem_point3_##verb(world, point, __VA_ARGS__))
#define TWIN_SWEEP(d, world, geometry, from, to, ...) \
    ((d) == 2 ? idem_sweep2(world, geometry, flat_pose(from), flat_vector(to), __VA_ARGS__) \
              : idem_sweep3(world, geometry, from, to, __VA_ARGS__))
#define TWIN_OVERLAP(d, world, geometry, pose, ...) \
    ((d) == 2 ? idem_overlap2(world, geometry, flat_pose(pose), __VA_ARGS__) \
              : idem_overlap3(world, geometry, pose, __VA_ARGS__))

#endif
