// Translates between the one form of a joint and the library's two.
#include "either_joint.h"

const char *const joint_type_names[7] = {"hinge", "slider", "distance", "weld", "wheel", "target", "ball"};

#define COPY_SHARED(to, from) \
    (to).kind = (from).kind, (to).a = (from).a, (to).b = (from).b, (to).linear = (from).linear, \
    (to).angular = (from).angular, (to).break_force = (from).break_force, \
    (to).break_torque = (from).break_torque, (to).collide = (from).collide, (to).owner = (from).owner

static idem_joint2_def flatten(const either_joint *joint) {
    idem_joint2_def flat = idem_joint2_def_of(joint->def.kind, joint->def.a, joint->def.b);
    COPY_SHARED(flat, joint->def);
    flat.frame_a = (idem_pose2){xy(joint->def.frame_a.position), joint->angles[0]};
    flat.frame_b = (idem_pose2){xy(joint->def.frame_b.position), joint->angles[1]};
    return flat;
}

static either_joint widen(const idem_joint2_def *flat) {
    either_joint joint = {idem_joint3_def_of(flat->kind, flat->a, flat->b),
                          {flat->frame_a.angle, flat->frame_b.angle}};
    COPY_SHARED(joint.def, *flat);
    joint.def.frame_a.position = idem_vec3_from_xy(flat->frame_a.position);
    joint.def.frame_b.position = idem_vec3_from_xy(flat->frame_b.position);
    return joint;
}

idem_joint either_joint_create(idem_world *world, const either_joint *joint) {
    idem_joint2_def flat = flatten(joint);
    return is_flat(world) ? idem_joint2_create(world, &flat) : idem_joint3_create(world, &joint->def);
}

idem_status either_joint_set(idem_world *world, idem_joint handle, const either_joint *joint) {
    idem_joint2_def flat = flatten(joint);
    return is_flat(world) ? idem_joint2_set(world, handle, &flat)
                          : idem_joint3_set(world, handle, &joint->def);
}

either_joint either_joint_read(const idem_world *world, idem_joint handle) {
    idem_joint2_def flat = idem_joint2_def_of(IDEM_JOINT_HINGE, (idem_body){0}, (idem_body){0});
    if (is_flat(world))
        idem_joint2_read(world, handle, &flat, NULL);
    either_joint joint = widen(&flat);
    if (!is_flat(world))
        idem_joint3_read(world, handle, &joint.def, NULL);
    return joint;
}

idem_status either_joint_place(const idem_world *world, either_joint *joint, either_pose frame,
                               idem_error *error) {
    if (!is_flat(world))
        return idem_joint3_def_place(world, &joint->def, pose3_of(frame), error);
    idem_joint2_def flat = flatten(joint);
    idem_status status = idem_joint2_def_place(world, &flat, pose2_of(frame), error);
    *joint = widen(&flat);
    return status;
}
