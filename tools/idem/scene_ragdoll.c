// The ragdolls of a scene, and the actions on them. A bone's body and its joint are named RAGDOLL.BONE.
#include "scene_joint.h"

#include "either_joint.h"
#include "trace.h"

#include <stdlib.h>
#include <string.h>

static const char *const humanoid_names[IDEM_HUMANOID_BONES] = {
    "hips",          "chest",      "head",      "left_upper_arm", "left_forearm", "right_upper_arm",
    "right_forearm", "left_thigh", "left_shin", "right_thigh",    "right_shin"};

typedef struct skeleton {
    uint32_t count;
    const char *names[IDEM_MAX_BONES];
    idem_bone bones[IDEM_MAX_BONES];
    idem_pose2 poses2[IDEM_MAX_BONES];
    idem_pose3 poses3[IDEM_MAX_BONES];
} skeleton;

// ---- Bones

static void read_humanoid(stage *at, node place, skeleton *out) {
    idem_humanoid_def def;
    idem_humanoid_def_init(&def, sizeof def, at->world);
    object keys = as_object(place);
    def.height = as_number(optional(&keys, "height"), def.height);
    def.mass = as_number(optional(&keys, "mass"), def.mass);
    def.joint_friction = as_number(optional(&keys, "joint_friction"), def.joint_friction);
    def.faces_back = as_bool(optional(&keys, "faces_back"), def.faces_back);
    out->count = IDEM_HUMANOID_BONES;
    memcpy(out->names, humanoid_names, sizeof humanoid_names);
    if (ready(at, &keys))
        answered(at, &keys, idem_humanoid_bones(at->world, &def, out->bones, sizeof *out->bones, &at->error));
}

static void read_bone_shape(stage *at, node shape, idem_bone *bone) {
    object keys = as_object(shape);
    bone->geometry = read_geometry(at, &keys);
    either_pose pose = read_pose(&keys, optional(&keys, "offset"));
    bone->offset = pose.position;
    bone->offset_angle = pose.angle;
    bone->offset_rotation = pose.rotation;
    object_finish(&keys);
}

static void read_bone_joint(stage *at, node joint, idem_bone *bone) {
    static const char *const names[] = {"hinge", "weld", "ball"};
    static const idem_joint_kind kinds[] = {IDEM_JOINT_HINGE, IDEM_JOINT_WELD, IDEM_JOINT_BALL};
    object keys = as_object(joint);
    size_t count = at->reader.dimensions;
    bone->kind = kinds[as_choice(optional(&keys, "type"), "joint type", names, count) % count];
    read_drive(&keys, "motor_torque", &bone->angular);
    bone->break_force = as_number(optional(&keys, "break_force"), 0);
    bone->break_torque = as_number(optional(&keys, "break_torque"), 0);
    if (at->reader.dimensions == 3)
        bone->axis = as_axis(optional(&keys, "axis"), bone->axis);
    if (bone->kind == IDEM_JOINT_BALL) {
        bone->cone_axis = as_axis(optional(&keys, "cone_axis"), bone->cone_axis);
        bone->swing_limit = as_number(optional(&keys, "swing_limit"), bone->swing_limit);
    }
    object_finish(&keys);
}

static void read_bone(stage *at, node place, skeleton *out) {
    idem_bone *bone = &out->bones[out->count];
    idem_bone_init(bone, sizeof *bone);
    object keys = as_object(place);
    node name = required(&keys, "name");
    const char *text = as_name(name);
    for (uint32_t i = 0; text && i < out->count; i++) {
        if (strcmp(text, out->names[i]) == 0)
            refuse(name, "there is a bone named \"%s\" already", text);
    }
    if (out->count > 0) {
        bone->parent = (int32_t)as_choice(required(&keys, "parent"), "earlier bone", out->names, out->count);
        read_bone_joint(at, optional(&keys, "joint"), bone);
    }
    either_pose pose = read_pose(&keys, optional(&keys, "position"));
    bone->position = pose.position;
    bone->angle = pose.angle;
    bone->rotation = pose.rotation;
    bone->mass = as_number(optional(&keys, "mass"), bone->mass);
    read_bone_shape(at, required(&keys, "shape"), bone);
    if (object_finish(&keys))
        out->names[out->count++] = text;
}

static void read_skeleton(stage *at, object *keys, skeleton *out) {
    node humanoid = optional(keys, "humanoid");
    node bones = optional(keys, "bones");
    if (!bones.json)
        read_humanoid(at, humanoid, out);
    else if (humanoid.json)
        refuse(humanoid, "a ragdoll has \"bones\" or is a humanoid, not both");
    else if (list_length(bones) < 1 || list_length(bones) > IDEM_MAX_BONES)
        refuse(bones, "expected a list of 1 to %d bones", IDEM_MAX_BONES);
    for (size_t i = 0; is_given(bones) && i < list_length(bones); i++)
        read_bone(at, list_item(&bones, i), out);
}

static void read_poses(stage *at, node poses, skeleton *out, idem_ragdoll_def *def) {
    if (!is_given(poses))
        return;
    if (list_length(poses) != out->count)
        refuse(poses, "expected a list of %u poses, one for each bone", (unsigned)out->count);
    for (uint32_t i = 0; is_given(poses) && i < out->count; i++) {
        object keys = as_object(list_item(&poses, i));
        either_pose pose = read_pose(&keys, required(&keys, "position"));
        object_finish(&keys);
        out->poses2[i] = pose2_of(pose);
        out->poses3[i] = pose3_of(pose);
    }
    def->poses2 = at->reader.dimensions == 2 ? out->poses2 : NULL;
    def->poses3 = at->reader.dimensions == 3 ? out->poses3 : NULL;
}

// ---- Making

static void read_def(stage *at, object *keys, idem_ragdoll_def *def) {
    node character = optional(keys, "character");
    idem_body body = as_body(at, character);
    if (at->world && is_given(character))
        answered(at, keys, idem_ragdoll_def_take_over(at->world, def, body, &at->error));
    def->position = as_vector(optional(keys, "position"), def->position);
    if (at->reader.dimensions == 2)
        def->angle = as_number(optional(keys, "angle"), def->angle);
    else
        def->rotation = as_rotation(optional(keys, "rotation"), def->rotation);
    def->velocity = as_vector(optional(keys, "velocity"), def->velocity);
    def->angular_velocity = as_spin(optional(keys, "angular_velocity"));
    def->linear_damping = as_number(optional(keys, "linear_damping"), def->linear_damping);
    def->angular_damping = as_number(optional(keys, "angular_damping"), def->angular_damping);
    def->gyration_scale = as_number(optional(keys, "gyration_scale"), def->gyration_scale);
    def->material = read_material(keys, def->material);
    def->filter = read_filter(keys, def->filter);
    def->self_collide = as_bool(optional(keys, "self_collide"), def->self_collide);
    def->owner = as_bits(optional(keys, "owner"), def->owner);
}

// Declares the names of a bone's body and joint, and gives them unless the handles are null.
static void name_part(stage *at, node name, const char *bone, name_kind kind, name_target target) {
    buffer whole = {0};
    buffer_format(&whole, "%s.%s", as_name(name), bone);
    name_target taken;
    if (!at->all_declared && json_object_set_new(at->scene->declared[kind], whole.bytes, json_true()) != 0)
        must_have(NULL);
    if (at->world && names_find(&at->scene->names, at->world, kind, whole.bytes, &taken))
        refuse(name, "the name \"%s\", for one of its bones, is taken", whole.bytes);
    else if (target.generation != 0)
        names_add(&at->scene->names, kind, whole.bytes, target);
    buffer_free(&whole);
}

static void name_bones(stage *at, node name, const skeleton *bones, idem_ragdoll ragdoll) {
    idem_body bodies[IDEM_MAX_BONES] = {0};
    idem_joint joints[IDEM_MAX_BONES] = {0};
    size_t count = 0;
    idem_ragdoll_bodies(at->world, ragdoll, bodies, IDEM_MAX_BONES, &count, NULL);
    idem_ragdoll_joints(at->world, ragdoll, joints, IDEM_MAX_BONES, &count, NULL);
    for (uint32_t i = 0; is_given(name) && i < bones->count; i++) {
        name_part(at, name, bones->names[i], NAME_BODY, TARGET_OF(bodies[i]));
        if (i > 0 && is_given(name))
            name_part(at, name, bones->names[i], NAME_JOINT, TARGET_OF(joints[i]));
    }
}

void make_ragdoll(stage *at, node place) {
    object keys = as_object(place);
    node name = optional(&keys, "name");
    const char *text = as_new_name(at, name, NAME_RAGDOLL);
    skeleton *bones = allocate_zeroed(1, sizeof *bones);
    read_skeleton(at, &keys, bones);
    idem_ragdoll_def def = idem_ragdoll_def_of(at->world, bones->bones, bones->count);
    read_def(at, &keys, &def);
    read_poses(at, optional(&keys, "poses"), bones, &def);
    idem_ragdoll made = {0, 0};
    if (ready(at, &keys)) {
        made = idem_ragdoll_create(at->world, &def);
        created(at, &keys, NAME_RAGDOLL, text, TARGET_OF(made));
    }
    name_bones(at, name, bones, made);
    free(bones);
}

// ---- Actions

static idem_ragdoll ragdoll_of(stage *at, object *keys) {
    name_target target = look_up_name(at, required(keys, "ragdoll"), NAME_RAGDOLL);
    return (idem_ragdoll){target.index, target.generation};
}

static void spawn_ragdoll(stage *at, object *keys) {
    make_from_key(at, keys, "ragdoll", make_ragdoll);
}

static void destroy_ragdoll(stage *at, object *keys) {
    idem_ragdoll ragdoll = ragdoll_of(at, keys);
    if (ready(at, keys))
        destroyed(at, keys, idem_ragdoll_destroy(at->world, ragdoll));
}

static void read_ragdoll(stage *at, object *keys) {
    idem_ragdoll ragdoll = ragdoll_of(at, keys);
    idem_body bodies[IDEM_MAX_BONES];
    size_t count = 0;
    if (!ready(at, keys) ||
        !answered(at, keys,
                  idem_ragdoll_bodies(at->world, ragdoll, bodies, IDEM_MAX_BONES, &count, &at->error)))
        return;
    buffer *out = begin_result(at, keys);
    put_open(out, "bones", '[');
    for (size_t i = 0; i < count; i++) {
        put_open(out, NULL, '{');
        if (idem_body_is_null(bodies[i]))
            put_string(out, "body", NULL);
        else
            put_body(out, at->world, &at->scene->names, bodies[i]);
        put_close(out, '}');
    }
    put_close(out, ']');
    put_close(out, '}');
}

const action_type ragdoll_actions[] = {
    {"spawn_ragdoll", spawn_ragdoll},
    {"destroy_ragdoll", destroy_ragdoll},
    {"read_ragdoll", read_ragdoll},
    {NULL, NULL},
};
