// Between the tool's one form of a definition and the library's two.
#include "either.h"

#include "failure.h"

const char *const body_type_names[3] = {"static", "kinematic", "dynamic"};

// The members that are alike in both dimensions.
#define COPY_BODY(to, from) \
    ((to).type = (from).type, (to).linear_damping = (from).linear_damping, \
     (to).angular_damping = (from).angular_damping, (to).gravity_scale = (from).gravity_scale, \
     (to).locks = (from).locks, (to).bullet = (from).bullet, (to).can_sleep = (from).can_sleep, \
     (to).awake = (from).awake, (to).enabled = (from).enabled, (to).owner = (from).owner)
#define COPY_SHAPE(to, from) \
    ((to).sensor = (from).sensor, (to).geometry = (from).geometry, (to).density = (from).density, \
     (to).material = (from).material, (to).filter = (from).filter, (to).zone = (from).zone, \
     (to).owner = (from).owner)

idem_body either_body_create(idem_world *world, const either_body *body) {
    if (!is_flat(world))
        return idem_body3_create(world, &body->def);
    idem_body2_def flat = idem_body2_def_of(body->def.type);
    COPY_BODY(flat, body->def);
    flat.position = xy(body->def.position);
    flat.angle = body->angle;
    flat.velocity = xy(body->def.velocity);
    flat.angular_velocity = body->def.angular_velocity.z;
    return idem_body2_create(world, &flat);
}

either_body either_body_read(const idem_world *world, idem_body handle) {
    either_body body = {idem_body3_def_of(IDEM_STATIC), 0};
    if (!is_flat(world)) {
        idem_body3_read(world, handle, &body.def, NULL);
        return body;
    }
    idem_body2_def flat = idem_body2_def_of(IDEM_STATIC);
    idem_body2_read(world, handle, &flat, NULL);
    COPY_BODY(body.def, flat);
    body.def.position = idem_vec3_from_xy(flat.position);
    body.angle = flat.angle;
    body.def.velocity = idem_vec3_from_xy(flat.velocity);
    body.def.angular_velocity.z = flat.angular_velocity;
    return body;
}

either_pose pose_of_body(const idem_world *world, idem_body handle) {
    either_body body = either_body_read(world, handle);
    return (either_pose){body.def.position, body.angle, body.def.rotation};
}

idem_shape either_shape_create(idem_world *world, idem_body body, const either_shape *shape) {
    if (!is_flat(world))
        return idem_shape3_create(world, body, &shape->def);
    idem_shape2_def flat = idem_shape2_def_of(shape->def.geometry);
    COPY_SHAPE(flat, shape->def);
    flat.offset = xy(shape->def.offset);
    flat.angle = shape->angle;
    flat.surface_velocity = xy(shape->def.surface_velocity);
    flat.one_way = xy(shape->def.one_way);
    return idem_shape2_create(world, body, &flat);
}

either_shape either_shape_read(const idem_world *world, idem_shape handle) {
    either_shape shape = {idem_shape3_def_of((idem_geometry){0}), 0};
    if (!is_flat(world)) {
        idem_shape3_read(world, handle, &shape.def, NULL);
        return shape;
    }
    idem_shape2_def flat = idem_shape2_def_of((idem_geometry){0});
    idem_shape2_read(world, handle, &flat, NULL);
    COPY_SHAPE(shape.def, flat);
    shape.def.offset = idem_vec3_from_xy(flat.offset);
    shape.angle = flat.angle;
    shape.def.surface_velocity = idem_vec3_from_xy(flat.surface_velocity);
    shape.def.one_way = idem_vec3_from_xy(flat.one_way);
    return shape;
}

idem_world_def settings_of(const idem_world *world) {
    idem_world_def def;
    idem_world_def_init(&def, sizeof def, idem_world_dimensions(world));
    idem_world_read(world, &def, NULL);
    return def;
}

idem_body *bodies_of(const idem_world *world, size_t *count) {
    *count = 0;
    idem_world_bodies(world, NULL, 0, count, NULL);
    idem_body *bodies = allocate_zeroed(*count, sizeof *bodies);
    idem_world_bodies(world, bodies, *count, count, NULL);
    return bodies;
}

idem_shape *shapes_of(const idem_world *world, idem_body body, size_t *count) {
    *count = 0;
    idem_body_shapes(world, body, NULL, 0, count, NULL);
    idem_shape *shapes = allocate_zeroed(*count, sizeof *shapes);
    idem_body_shapes(world, body, shapes, *count, count, NULL);
    return shapes;
}

idem_mass3 either_mass_read(const idem_world *world, idem_body body) {
    idem_mass3 mass = {0};
    if (!is_flat(world)) {
        idem_body3_read_mass(world, body, &mass, NULL);
        return mass;
    }
    idem_mass2 flat = {0};
    idem_body2_read_mass(world, body, &flat, NULL);
    return (idem_mass3){flat.mass, idem_vec3_from_xy(flat.centre), {0, 0, flat.gyration}, IDEM_QUAT_IDENTITY};
}

idem_status either_mass_set(idem_world *world, idem_body body, const idem_mass3 *mass) {
    if (!is_flat(world))
        return idem_body3_set_mass(world, body, mass);
    return idem_body2_set_mass(world, body,
                               mass ? &(idem_mass2){mass->mass, xy(mass->centre), mass->gyration.z} : NULL);
}
