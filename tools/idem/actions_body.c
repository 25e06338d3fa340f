// The actions that make, change and destroy bodies.
#include "stage.h"

static idem_body body_of(stage *at, object *keys) {
    return as_body(at, required(keys, "body"));
}

static void spawn(stage *at, object *keys) {
    make_from_key(at, keys, "body", make_body);
}

static void destroy(stage *at, object *keys) {
    idem_body body = body_of(at, keys);
    if (ready(at, keys))
        destroyed(at, keys, idem_body_destroy(at->world, body));
}

// ---- Pushing

typedef idem_status push2(idem_world *, idem_body, idem_vec2, const idem_vec2 *);
typedef idem_status push3(idem_world *, idem_body, idem_vec3, const idem_vec3 *);
typedef idem_status turn2(idem_world *, idem_body, idem_fx);
typedef idem_status turn3(idem_world *, idem_body, idem_vec3);

static void push(stage *at, object *keys, const char *key, push2 *flat, push3 *solid) {
    idem_body body = body_of(at, keys);
    idem_vec3 amount = as_vector(required(keys, key), (idem_vec3){0});
    node place = optional(keys, "point");
    idem_vec3 point = as_vector(place, (idem_vec3){0});
    idem_vec2 flat_point = xy(point);
    bool at_point = place.json && !at->rehearsing; // in a rehearsal the body is not where it will be
    if (ready(at, keys))
        changed(at, keys,
                is_flat(at->world) ? flat(at->world, body, xy(amount), at_point ? &flat_point : NULL)
                                   : solid(at->world, body, amount, at_point ? &point : NULL));
}

static void turn(stage *at, object *keys, const char *key, turn2 *flat, turn3 *solid) {
    idem_body body = body_of(at, keys);
    idem_vec3 amount = as_spin(required(keys, key));
    if (ready(at, keys))
        changed(at, keys,
                is_flat(at->world) ? flat(at->world, body, amount.z) : solid(at->world, body, amount));
}

static void impulse(stage *at, object *keys) {
    push(at, keys, "impulse", idem_body2_apply_impulse, idem_body3_apply_impulse);
}

static void force(stage *at, object *keys) {
    push(at, keys, "force", idem_body2_apply_force, idem_body3_apply_force);
}

static void angular_impulse(stage *at, object *keys) {
    turn(at, keys, "impulse", idem_body2_apply_angular_impulse, idem_body3_apply_angular_impulse);
}

static void torque(stage *at, object *keys) {
    turn(at, keys, "torque", idem_body2_apply_torque, idem_body3_apply_torque);
}

// ---- Motion

static void set_velocity(stage *at, object *keys) {
    idem_body body = body_of(at, keys);
    idem_vec3 velocity = as_vector(required(keys, "velocity"), (idem_vec3){0});
    if (ready(at, keys))
        changed(at, keys,
                is_flat(at->world) ? idem_body2_set_velocity(at->world, body, xy(velocity))
                                   : idem_body3_set_velocity(at->world, body, velocity));
}

static void set_angular_velocity(stage *at, object *keys) {
    turn(at, keys, "angular_velocity", idem_body2_set_angular_velocity, idem_body3_set_angular_velocity);
}

// What the action leaves out stays as the body has it. False unless it is ready to act.
static bool read_new_pose(stage *at, object *keys, idem_body body, either_pose *pose) {
    node position = optional(keys, "position");
    *pose = read_pose(keys, position);
    if (!ready(at, keys))
        return false;
    either_pose now = pose_of_body(at->world, body);
    if (!position.json)
        pose->position = now.position;
    if (!json_object_get(keys->at.json, "angle"))
        pose->angle = now.angle;
    if (!json_object_get(keys->at.json, "rotation"))
        pose->rotation = now.rotation;
    return true;
}

static bool teleport(stage *at, object *keys, idem_body body, either_pose pose) {
    return changed(at, keys,
                   is_flat(at->world) ? idem_body2_set_pose(at->world, body, pose2_of(pose))
                                      : idem_body3_set_pose(at->world, body, pose3_of(pose)));
}

static void set_pose(stage *at, object *keys) {
    idem_body body = body_of(at, keys);
    either_pose pose;
    if (read_new_pose(at, keys, body, &pose))
        teleport(at, keys, body, pose);
}

static void set_target(stage *at, object *keys) {
    idem_body body = body_of(at, keys);
    either_pose pose;
    // No step takes the body there in a rehearsal.
    if (read_new_pose(at, keys, body, &pose) && (!at->rehearsing || teleport(at, keys, body, pose)))
        changed(at, keys,
                is_flat(at->world) ? idem_body2_set_target(at->world, body, pose2_of(pose))
                                   : idem_body3_set_target(at->world, body, pose3_of(pose)));
}

// ---- Properties

static void set_flag(stage *at, object *keys, const char *key,
                     idem_status (*set)(idem_world *, idem_body, bool)) {
    idem_body body = body_of(at, keys);
    bool value = as_bool(required(keys, key), false);
    if (ready(at, keys))
        changed(at, keys, set(at->world, body, value));
}

static void set_bullet(stage *at, object *keys) {
    set_flag(at, keys, "bullet", idem_body_set_bullet);
}

static void set_can_sleep(stage *at, object *keys) {
    set_flag(at, keys, "can_sleep", idem_body_set_can_sleep);
}

static void set_awake(stage *at, object *keys) {
    set_flag(at, keys, "awake", idem_body_set_awake);
}

static void set_enabled(stage *at, object *keys) {
    set_flag(at, keys, "enabled", idem_body_set_enabled);
}

static void set_gyroscopic(stage *at, object *keys) {
    if (at->reader.dimensions == 2)
        refuse(keys->at, "set_gyroscopic is only for 3D scenes");
    set_flag(at, keys, "gyroscopic", idem_body3_set_gyroscopic);
}

static void set_type(stage *at, object *keys) {
    idem_body body = body_of(at, keys);
    idem_body_type type = as_body_type(required(keys, "type"));
    if (ready(at, keys))
        changed(at, keys, idem_body_set_type(at->world, body, type));
}

static void set_damping(stage *at, object *keys) {
    idem_body body = body_of(at, keys);
    either_body now = at->world && is_given(keys->at) ? either_body_read(at->world, body) : (either_body){0};
    idem_fx linear = as_number(optional(keys, "linear_damping"), now.def.linear_damping);
    idem_fx angular = as_number(optional(keys, "angular_damping"), now.def.angular_damping);
    if (ready(at, keys))
        changed(at, keys, idem_body_set_damping(at->world, body, linear, angular));
}

static void set_gravity_scale(stage *at, object *keys) {
    idem_body body = body_of(at, keys);
    idem_fx scale = as_number(required(keys, "gravity_scale"), 0);
    if (ready(at, keys))
        changed(at, keys, idem_body_set_gravity_scale(at->world, body, scale));
}

static void set_locks(stage *at, object *keys) {
    idem_body body = body_of(at, keys);
    uint32_t locks = as_locks(required(keys, "locks"));
    if (ready(at, keys))
        changed(at, keys, idem_body_set_locks(at->world, body, locks));
}

static void set_mass(stage *at, object *keys) {
    idem_body body = body_of(at, keys);
    node mass = required(keys, "mass");
    if (object_finish(keys))
        give_mass(at, mass, body);
}

static void set_owner(stage *at, object *keys) {
    idem_body body = body_of(at, keys);
    uint64_t owner = as_bits(required(keys, "owner"), 0);
    if (ready(at, keys))
        changed(at, keys, idem_body_set_owner(at->world, body, owner));
}

static void set_ignored(stage *at, object *keys) {
    idem_body a = as_body(at, required(keys, "a"));
    idem_body b = as_body(at, required(keys, "b"));
    bool ignored = as_bool(optional(keys, "ignored"), true);
    if (ready(at, keys))
        changed(at, keys, idem_body_set_ignored(at->world, a, b, ignored));
}

const action_type body_actions[] = {
    {"spawn", spawn},
    {"destroy", destroy},
    {"impulse", impulse},
    {"force", force},
    {"angular_impulse", angular_impulse},
    {"torque", torque},
    {"set_velocity", set_velocity},
    {"set_angular_velocity", set_angular_velocity},
    {"set_pose", set_pose},
    {"set_target", set_target},
    {"set_bullet", set_bullet},
    {"set_can_sleep", set_can_sleep},
    {"set_awake", set_awake},
    {"set_enabled", set_enabled},
    {"set_gyroscopic", set_gyroscopic},
    {"set_type", set_type},
    {"set_damping", set_damping},
    {"set_gravity_scale", set_gravity_scale},
    {"set_locks", set_locks},
    {"set_mass", set_mass},
    {"set_owner", set_owner},
    {"set_ignored", set_ignored},
    {NULL, NULL},
};
