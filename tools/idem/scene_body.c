// The bodies and shapes of a scene.
#include "stage.h"

#include <stdlib.h>

// ---- Values that actions take too

either_pose read_pose(object *keys, node position) {
    either_pose pose = {as_vector(position, (idem_vec3){0}), 0, IDEM_QUAT_IDENTITY};
    if (position.reader->dimensions == 2)
        pose.angle = as_number(optional(keys, "angle"), 0);
    else
        pose.rotation = as_rotation(optional(keys, "rotation"), pose.rotation);
    return pose;
}

idem_material read_material(object *keys, idem_material material) {
    material.friction = as_number(optional(keys, "friction"), material.friction);
    material.restitution = as_number(optional(keys, "restitution"), material.restitution);
    material.rolling_resistance =
        as_number(optional(keys, "rolling_resistance"), material.rolling_resistance);
    material.id = as_bits(optional(keys, "material"), material.id);
    return material;
}

idem_filter read_filter(object *keys, idem_filter filter) {
    filter.layers = as_layers(optional(keys, "layers"), filter.layers);
    filter.mask = as_layers(optional(keys, "mask"), filter.mask);
    return filter;
}

idem_vec3 as_one_way(node at) {
    if (json_is_array(at.json))
        return as_vector(at, (idem_vec3){0});
    return (idem_vec3){0, as_bool(at, false) ? IDEM_FX_ONE : 0, 0};
}

uint32_t as_locks(node at) {
    // The first three are all that 2D has.
    static const char *const names[] = {"x", "y", "rotation", "z", "rotation_x", "rotation_y", "rotation_z"};
    bool flat = at.reader->dimensions == 2;
    const uint32_t bits[] = {
        IDEM_LOCK_X,         IDEM_LOCK_Y,          flat ? IDEM_LOCK_ROTATION_Z : IDEM_LOCK_ROTATION,
        IDEM_LOCK_Z,         IDEM_LOCK_ROTATION_X, IDEM_LOCK_ROTATION_Y,
        IDEM_LOCK_ROTATION_Z};
    size_t count = flat ? 3 : LENGTH_OF(names);
    uint32_t locks = 0;
    for (size_t i = 0; i < list_length(at); i++) {
        size_t chosen = as_choice(list_item(&at, i), "lock", names, count);
        locks |= chosen < count ? bits[chosen] : 0;
    }
    return locks;
}

idem_body_type as_body_type(node at) {
    size_t chosen = as_choice(at, "type of body", body_type_names, LENGTH_OF(body_type_names));
    return chosen < LENGTH_OF(body_type_names) ? (idem_body_type)chosen : IDEM_DYNAMIC;
}

// ---- Mass

static void read_inertia(stage *at, object *keys, idem_mass3 *mass) {
    node inertia = optional(keys, "inertia_per_mass");
    if (!is_given(inertia))
        return;
    if (json_object_get(keys->at.json, "gyration") || json_object_get(keys->at.json, "axes"))
        refuse(inertia, "give this or \"gyration\" and \"axes\", not both");
    if (json_array_size(inertia.json) != 3)
        refuse(inertia, "expected a list of 3 rows");
    idem_vec3 rows[3];
    for (size_t i = 0; i < 3; i++)
        rows[i] = as_vector(list_item(&inertia, i), (idem_vec3){0});
    if (is_given(inertia) && idem_mass3_set_inertia(mass, rows, &at->error) != IDEM_OK)
        refuse_for_library(inertia, &at->error);
}

static void read_mass(stage *at, node place, idem_mass3 *mass) {
    object keys = as_object(place);
    mass->mass = as_number(optional(&keys, "mass"), mass->mass);
    mass->centre = as_vector(optional(&keys, "centre"), mass->centre);
    if (at->reader.dimensions == 2) {
        mass->gyration.z = as_number(optional(&keys, "gyration"), mass->gyration.z);
    } else {
        mass->gyration = as_vector(optional(&keys, "gyration"), mass->gyration);
        mass->axes = as_rotation(optional(&keys, "axes"), mass->axes);
        read_inertia(at, &keys, mass);
    }
    object_finish(&keys);
}

// What is not given stays as it is. Null goes back to the mass of the shapes.
void give_mass(stage *at, node mass, idem_body body) {
    if (!is_given(mass))
        return;
    idem_mass3 value = at->world ? either_mass_read(at->world, body) : (idem_mass3){0};
    if (json_is_object(mass.json))
        read_mass(at, mass, &value);
    else if (!json_is_null(mass.json))
        value.mass = as_number(mass, 0);
    if (at->world && is_given(mass) &&
        either_mass_set(at->world, body, json_is_null(mass.json) ? NULL : &value) != IDEM_OK)
        refuse_for_library(mass, idem_world_error(at->world));
}

// ---- Shapes and bodies

static either_shape read_shape(stage *at, object *keys) {
    either_shape shape = {idem_shape3_def_of(read_geometry(at, keys)), 0};
    idem_shape3_def *def = &shape.def;
    either_pose pose = read_pose(keys, optional(keys, "offset"));
    def->offset = pose.position;
    def->rotation = pose.rotation;
    shape.angle = pose.angle;
    def->density = as_number(optional(keys, "density"), def->density);
    def->material = read_material(keys, def->material);
    def->filter = read_filter(keys, def->filter);
    def->surface_velocity = as_vector(optional(keys, "surface_velocity"), def->surface_velocity);
    def->one_way = as_one_way(optional(keys, "one_way"));
    def->owner = as_bits(optional(keys, "owner"), def->owner);
    def->sensor = as_bool(optional(keys, "sensor"), def->sensor);
    node zone = optional(keys, "zone");
    if (zone.json && !def->sensor)
        refuse(zone, "only a sensor can be in a zone: add \"sensor\": true");
    def->zone = as_new_zone(at, zone);
    return shape;
}

void make_shape(stage *at, node shape, idem_body body) {
    object keys = as_object(shape);
    const char *name = as_new_name(at, optional(&keys, "name"), NAME_SHAPE);
    either_shape def = read_shape(at, &keys);
    if (!ready(at, &keys))
        return;
    idem_shape made = either_shape_create(at->world, body, &def);
    created(at, &keys, NAME_SHAPE, name, TARGET_OF(made));
}

static either_body read_body(stage *at, object *keys) {
    either_body body = {idem_body3_def_of(as_body_type(optional(keys, "type"))), 0};
    idem_body3_def *def = &body.def;
    either_pose pose = read_pose(keys, optional(keys, "position"));
    def->position = pose.position;
    def->rotation = pose.rotation;
    body.angle = pose.angle;
    def->velocity = as_vector(optional(keys, "velocity"), def->velocity);
    def->angular_velocity = as_spin(optional(keys, "angular_velocity"));
    def->linear_damping = as_number(optional(keys, "linear_damping"), def->linear_damping);
    def->angular_damping = as_number(optional(keys, "angular_damping"), def->angular_damping);
    def->gravity_scale = as_number(optional(keys, "gravity_scale"), def->gravity_scale);
    def->locks = as_locks(optional(keys, "locks"));
    def->bullet = as_bool(optional(keys, "bullet"), def->bullet);
    def->can_sleep = as_bool(optional(keys, "can_sleep"), def->can_sleep);
    def->awake = as_bool(optional(keys, "awake"), def->awake);
    def->enabled = as_bool(optional(keys, "enabled"), def->enabled);
    def->owner = as_bits(optional(keys, "owner"), def->owner);
    if (at->reader.dimensions == 3)
        def->gyroscopic = as_bool(optional(keys, "gyroscopic"), def->gyroscopic);
    return body;
}

// Returns the body if it began asleep, and otherwise the null handle.
static idem_body build_body(stage *at, node body) {
    object keys = as_object(body);
    const char *name = as_new_name(at, optional(&keys, "name"), NAME_BODY);
    either_body def = read_body(at, &keys);
    node shapes = optional(&keys, "shapes");
    node mass = optional(&keys, "mass");
    idem_body made = {0};
    if (ready(at, &keys)) {
        made = either_body_create(at->world, &def);
        created(at, &keys, NAME_BODY, name, TARGET_OF(made));
    }
    bool asleep = !idem_body_is_null(made) && def.def.type == IDEM_DYNAMIC &&
                  !either_body_read(at->world, made).def.awake;
    at->on_dynamic_body = def.def.type == IDEM_DYNAMIC;
    for (size_t i = 0; i < list_length(shapes); i++)
        make_shape(at, list_item(&shapes, i), made);
    give_mass(at, mass, made);
    return asleep ? made : (idem_body){0};
}

// Being given a mass wakes a body, and so does ground that is made after it.
static void put_back_to_sleep(stage *at, node place, idem_body sleeper) {
    if (is_given(place) && !idem_body_is_null(sleeper) && either_body_read(at->world, sleeper).def.awake &&
        idem_body_set_awake(at->world, sleeper, false) != IDEM_OK)
        refuse_for_library(place, idem_world_error(at->world));
}

void make_body(stage *at, node body) {
    put_back_to_sleep(at, body, build_body(at, body));
}

void make_bodies(stage *at, node bodies) {
    size_t count = list_length(bodies);
    idem_body *sleepers = allocate_zeroed(count, sizeof *sleepers);
    for (size_t i = 0; i < count; i++)
        sleepers[i] = build_body(at, list_item(&bodies, i));
    for (size_t i = 0; i < count; i++)
        put_back_to_sleep(at, list_item(&bodies, i), sleepers[i]);
    free(sleepers);
}
