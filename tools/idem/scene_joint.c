// The joints of a scene, and the actions on them.
#include "scene_joint.h"

#include "either_joint.h"
#include "trace.h"

#include <stdlib.h>
#include <string.h>

#define ANY_KIND ((idem_joint_kind)0) // of a joint that an action names, until there is a world

// ---- Settings

static void read_number(object *keys, const char *key, idem_fx *value) {
    *value = as_number(optional(keys, key), *value);
}

static void read_limits(node limits, idem_joint_drive *drive) {
    if (!is_given(limits))
        return;
    idem_fx bounds[2] = {0, 0};
    drive->limited = !json_is_null(limits.json);
    if (drive->limited)
        as_numbers(limits, bounds, 2);
    if (bounds[0] > bounds[1])
        refuse(limits, "the lower limit, which comes first, is above the upper");
    drive->lower = bounds[0];
    drive->upper = bounds[1];
}

void read_drive(object *keys, const char *force_key, idem_joint_drive *drive) {
    read_limits(optional(keys, "limits"), drive);
    read_number(keys, "spring_hertz", &drive->spring_hertz);
    read_number(keys, "spring_damping_ratio", &drive->spring_damping_ratio);
    read_number(keys, "spring_target", &drive->spring_target);
    read_number(keys, "motor_speed", &drive->motor_speed);
    read_number(keys, force_key, &drive->max_force);
}

static void read_inner_drive(node place, const char *force_key, idem_joint_drive *drive) {
    if (!is_given(place))
        return;
    object keys = as_object(place);
    read_drive(&keys, force_key, drive);
    object_finish(&keys);
}

static void read_length(node length, idem_joint_drive *drive) {
    if (is_given(length))
        drive->lower = drive->upper = drive->spring_target = as_number(length, 0);
    if (is_given(length) && drive->lower < 0)
        refuse(length, "a length cannot be negative");
}

static void read_frame(node place, idem_pose3 *frame, idem_fx *angle) {
    if (!is_given(place))
        return;
    object keys = as_object(place);
    either_pose pose = read_pose(&keys, optional(&keys, "position"));
    object_finish(&keys);
    *frame = pose3_of(pose);
    *angle = pose.angle;
}

static void read_drives(object *keys, idem_joint3_def *def) {
    bool any = def->kind == ANY_KIND;
    if (any || def->kind == IDEM_JOINT_DISTANCE)
        read_length(optional(keys, "length"), &def->linear);
    if (any || has_two_drives(def->kind)) {
        read_inner_drive(optional(keys, "linear"), "motor_force", &def->linear);
        read_inner_drive(optional(keys, "angular"), "motor_torque", &def->angular);
    }
    if (any || only_turns(def->kind))
        read_drive(keys, "motor_torque", &def->angular);
    if (!only_turns(def->kind) && !has_two_drives(def->kind))
        read_drive(keys, "motor_force", &def->linear);
}

static void read_settings(stage *at, object *keys, either_joint *joint) {
    idem_joint3_def *def = &joint->def;
    read_frame(optional(keys, "frame_a"), &def->frame_a, &joint->angles[0]);
    read_frame(optional(keys, "frame_b"), &def->frame_b, &joint->angles[1]);
    read_drives(keys, def);
    read_number(keys, "break_force", &def->break_force);
    read_number(keys, "break_torque", &def->break_torque);
    def->collide = as_bool(optional(keys, "collide"), def->collide);
    def->owner = as_bits(optional(keys, "owner"), def->owner);
    if (at->reader.dimensions == 2)
        return;
    if (def->kind == ANY_KIND || def->kind == IDEM_JOINT_WHEEL)
        read_number(keys, "steering", &def->steering);
    if (def->kind == ANY_KIND || def->kind == IDEM_JOINT_BALL) {
        read_number(keys, "swing_limit", &def->swing_limit);
        def->target_rotation = as_rotation(optional(keys, "target_rotation"), def->target_rotation);
    }
}

// Where the library's name for a setting is not the scene's, the scene's key is still the place.
static void refuse_joint(stage *at, object *keys) {
    static const char *const renamed[][2] = {
        {".limited", "limits"},           {".lower", "limits"},           {".upper", "limits"},
        {".max_force", "motor_force"},    {".max_force", "motor_torque"}, {"frame_a.position", "anchor_a"},
        {"frame_b.position", "anchor_b"}, {".position", "anchor"}};
    const idem_error *error = idem_world_error(at->world);
    for (size_t i = 0; i < LENGTH_OF(renamed); i++) {
        if (strstr(error->message, renamed[i][0]) && json_object_get(keys->at.json, renamed[i][1]))
            refuse(optional(keys, renamed[i][1]), "%s", error->message);
    }
    refuse_for_library(keys->at, error);
}

// ---- Making

idem_vec3 as_axis(node at, idem_vec3 fallback) {
    idem_vec3 axis = as_vector(at, fallback);
    if (is_given(at) && (axis.x | axis.y | axis.z) == 0)
        refuse(at, "an axis cannot be zero");
    return axis;
}

static either_pose read_axes(stage *at, object *keys, idem_joint_kind kind) {
    idem_vec3 travel = {0};
    idem_vec3 turn = {0};
    bool is_solid = at->reader.dimensions == 3;
    if (kind == IDEM_JOINT_SLIDER)
        travel = as_axis(optional(keys, "axis"), (idem_vec3){IDEM_FX_ONE, 0, 0});
    if (is_solid && only_turns(kind))
        turn = as_axis(optional(keys, "axis"), (idem_vec3){0, 0, IDEM_FX_ONE});
    if (kind == IDEM_JOINT_WHEEL)
        travel = as_axis(optional(keys, "axis"), (idem_vec3){0, IDEM_FX_ONE, 0});
    if (kind == IDEM_JOINT_WHEEL && is_solid) {
        node axle = optional(keys, "axle");
        turn = as_axis(axle, (idem_vec3){0, 0, IDEM_FX_ONE});
        idem_vec3 across = idem_vec3_cross(idem_vec3_normalize(travel), idem_vec3_normalize(turn));
        if (idem_vec3_length(across) < IDEM_FX_ONE / 1000)
            refuse(axle.json ? axle : keys->at, "the axle lies along the axis of travel");
    }
    return (either_pose){{0}, idem_fx_atan2(travel.y, travel.x), idem_joint3_axes(travel, turn)};
}

static idem_vec3 origin_of(stage *at, idem_body body, idem_vec3 fallback) {
    return idem_body_exists(at->world, body) ? pose_of_body(at->world, body).position : fallback;
}

// Where an end of a joint lies in the world: at its anchor, unless the scene gives a frame in place of that.
static idem_vec3 end_of(stage *at, node frame, idem_body body, idem_vec3 anchor) {
    idem_pose3 local = {{0}, IDEM_QUAT_IDENTITY};
    read_frame(frame, &local, &(idem_fx){0});
    if (!frame.json || !idem_body_exists(at->world, body))
        return frame.json ? local.position : anchor;
    either_pose pose = pose_of_body(at->world, body);
    return is_flat(at->world) ? idem_vec3_from_xy(idem_pose2_apply(pose2_of(pose), xy(local.position)))
                              : idem_pose3_apply(pose3_of(pose), local.position);
}

// A distance joint begins as a rod of the length between its anchors.
static void place_joint(stage *at, object *keys, either_joint *joint) {
    idem_joint3_def *def = &joint->def;
    either_pose frames[2];
    frames[0] = frames[1] = read_axes(at, keys, def->kind);
    idem_vec3 origin = origin_of(at, def->b, (idem_vec3){0});
    bool spans = def->kind == IDEM_JOINT_DISTANCE;
    frames[1].position = as_vector(optional(keys, spans ? "anchor_b" : "anchor"), origin);
    frames[0].position = spans ? as_vector(optional(keys, "anchor_a"), origin_of(at, def->a, (idem_vec3){0}))
                               : frames[1].position;
    if (!at->world || has_failed(at->reader.problem))
        return;
    either_joint other = *joint;
    answered(at, keys, either_joint_place(at->world, joint, frames[0], &at->error));
    answered(at, keys, either_joint_place(at->world, &other, frames[1], &at->error));
    def->frame_b = other.def.frame_b;
    joint->angles[1] = other.angles[1];
    if (spans) {
        def->linear.limited = as_number(optional(keys, "spring_hertz"), 0) == 0;
        idem_vec3 from = end_of(at, optional(keys, "frame_a"), def->a, frames[0].position);
        idem_vec3 to = end_of(at, optional(keys, "frame_b"), def->b, frames[1].position);
        def->linear.lower = def->linear.upper = def->linear.spring_target = idem_vec3_distance(from, to);
    }
}

static idem_joint_kind as_joint_kind(stage *at, node type) {
    size_t chosen = as_choice(type, "joint type", joint_type_names, LENGTH_OF(joint_type_names));
    idem_joint_kind kind = (idem_joint_kind)(IDEM_JOINT_HINGE + chosen % LENGTH_OF(joint_type_names));
    if (kind == IDEM_JOINT_BALL && at->reader.dimensions == 2)
        refuse(type, "a ball joint is for 3D: in 2D, use a hinge");
    return kind;
}

static void make_joint(stage *at, node place) {
    object keys = as_object(place);
    const char *name = as_new_name(at, optional(&keys, "name"), NAME_JOINT);
    idem_joint_kind kind = as_joint_kind(at, required(&keys, "type"));
    node first = optional(&keys, "a");
    idem_body a = json_is_null(first.json) ? (idem_body){0} : as_body(at, first);
    either_joint joint = {idem_joint3_def_of(kind, a, as_body(at, required(&keys, "b"))), {0, 0}};
    place_joint(at, &keys, &joint);
    read_settings(at, &keys, &joint);
    if (!ready(at, &keys))
        return;
    idem_joint made = either_joint_create(at->world, &joint);
    if (idem_joint_is_null(made))
        refuse_joint(at, &keys);
    else if (name)
        names_add(&at->scene->names, NAME_JOINT, name, TARGET_OF(made));
}

static bool is_asleep(const idem_body3_def *body) {
    return body->type == IDEM_DYNAMIC && body->enabled && !body->awake;
}

// Falling asleep took its motion.
static void wake_as_it_was(idem_world *world, idem_body body, const idem_body3_def *was) {
    idem_body_set_awake(world, body, true);
    if (is_flat(world)) {
        idem_body2_set_velocity(world, body, xy(was->velocity));
        idem_body2_set_angular_velocity(world, body, was->angular_velocity.z);
    } else {
        idem_body3_set_velocity(world, body, was->velocity);
        idem_body3_set_angular_velocity(world, body, was->angular_velocity);
    }
}

// A joint wakes its bodies, but those that the scene has asleep stay so, unless one that is awake is joined
// to them. Putting one to sleep takes all that are joined to it along.
static void keep_asleep(idem_world *world, const idem_body *bodies, const idem_body3_def *before,
                        size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (is_asleep(&before[i]))
            idem_body_set_awake(world, bodies[i], false);
    }
    bool *was_taken_along = allocate_zeroed(count, sizeof *was_taken_along);
    for (size_t i = 0; i < count; i++) {
        either_body now = either_body_read(world, bodies[i]);
        was_taken_along[i] = !is_asleep(&before[i]) && is_asleep(&now.def);
    }
    for (size_t i = 0; i < count; i++) {
        if (was_taken_along[i])
            wake_as_it_was(world, bodies[i], &before[i]);
    }
    free(was_taken_along);
}

void make_joints(stage *at, node joints) {
    size_t count = 0;
    idem_body *bodies = at->world && list_length(joints) > 0 ? bodies_of(at->world, &count) : NULL;
    idem_body3_def *before = allocate_zeroed(count, sizeof *before);
    for (size_t i = 0; i < count; i++)
        before[i] = either_body_read(at->world, bodies[i]).def;
    for (size_t i = 0; i < list_length(joints); i++)
        make_joint(at, list_item(&joints, i));
    keep_asleep(at->world, bodies, before, count);
    free(bodies);
    free(before);
}

// ---- Actions

static idem_joint joint_of(stage *at, object *keys) {
    name_target target = look_up_name(at, required(keys, "joint"), NAME_JOINT);
    return (idem_joint){target.index, target.generation};
}

static void create_joint(stage *at, object *keys) {
    make_from_key(at, keys, "joint", make_joint);
    // By then its bodies may lie elsewhere, and a joint of its name may have broken.
    at->depends_on_motion |= at->rehearsing && has_failed(at->reader.problem);
}

static void set_joint(stage *at, object *keys) {
    idem_joint joint = joint_of(at, keys);
    either_joint now = {idem_joint3_def_of(ANY_KIND, (idem_body){0}, (idem_body){0}), {0, 0}};
    if (idem_joint_exists(at->world, joint))
        now = either_joint_read(at->world, joint);
    read_settings(at, keys, &now);
    if (ready(at, keys) && either_joint_set(at->world, joint, &now) != IDEM_OK)
        refuse_joint(at, keys);
}

static void drag(stage *at, object *keys) {
    idem_joint joint = joint_of(at, keys);
    idem_vec3 to = as_vector(required(keys, "to"), (idem_vec3){0});
    if (ready(at, keys))
        changed(at, keys,
                is_flat(at->world) ? idem_joint2_set_target(at->world, joint, xy(to))
                                   : idem_joint3_set_target(at->world, joint, to));
}

static void destroy_joint(stage *at, object *keys) {
    idem_joint joint = joint_of(at, keys);
    if (ready(at, keys))
        destroyed(at, keys, idem_joint_destroy(at->world, joint));
}

static void read_joint(stage *at, object *keys) {
    idem_joint joint = joint_of(at, keys);
    if (!ready(at, keys))
        return;
    put_joint(begin_result(at, keys), at->world, &at->scene->names, joint);
    put_close(at->results, '}');
}

static void list_joints(stage *at, object *keys) {
    idem_body body = as_body(at, required(keys, "body"));
    size_t count = 0;
    if (!ready(at, keys) ||
        !answered(at, keys, idem_body_joints(at->world, body, NULL, 0, &count, &at->error)))
        return;
    idem_joint *joints = allocate_zeroed(count, sizeof *joints);
    idem_body_joints(at->world, body, joints, count, &count, NULL);
    buffer *out = begin_result(at, keys);
    put_open(out, "joints", '[');
    for (size_t i = 0; i < count; i++) {
        put_open(out, NULL, '{');
        put_joint(out, at->world, &at->scene->names, joints[i]);
        put_close(out, '}');
    }
    put_close(out, ']');
    put_close(out, '}');
    free(joints);
}

const action_type joint_actions[] = {
    {"create_joint", create_joint},
    {"set_joint", set_joint},
    {"drag", drag},
    {"destroy_joint", destroy_joint},
    {"read_joint", read_joint},
    {"joints", list_joints},
    {NULL, NULL},
};
