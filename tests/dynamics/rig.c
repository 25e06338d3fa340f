// Joints for the kit of lab.h.
#include "dynamics/rig.h"

static void take_drive(idem_joint_drive *drive, rig_drive given) {
    if (given.limited || given.hertz != 0 || given.force != 0) {
        *drive = (idem_joint_drive){given.limited,      FIXED(given.lower),   FIXED(given.upper),
                                    FIXED(given.hertz), FIXED(given.damping), FIXED(given.target),
                                    FIXED(given.speed), FIXED(given.force)};
    }
}

#define TAKE_SETTINGS(def, joint) \
    take_drive(&(def).linear, (joint).linear); \
    take_drive(&(def).angular, (joint).angular); \
    (def).break_force = FIXED((joint).break_force); \
    (def).break_torque = FIXED((joint).break_torque); \
    (def).collide = (joint).collide; \
    (def).owner = (joint).owner

idem_joint rig_try(lab *t, idem_joint_kind kind, idem_body a, idem_body b, rig_joint joint) {
    bool spans = kind == IDEM_JOINT_DISTANCE;
    if (t->d == 2) {
        idem_joint2_def def = idem_joint2_def_of(kind == IDEM_JOINT_BALL ? IDEM_JOINT_HINGE : kind, a, b);
        OK(spans ? idem_joint2_def_span(t->world, &def, fixed2(joint.at), fixed2(joint.to), NULL)
                 : idem_joint2_def_place(t->world, &def, fixed_pose2(joint.at, joint.turn), NULL));
        TAKE_SETTINGS(def, joint);
        return idem_joint2_create(t->world, &def);
    }
    idem_joint3_def def = idem_joint3_def_of(kind, a, b);
    OK(spans ? idem_joint3_def_span(t->world, &def, fixed3(joint.at), fixed3(joint.to), NULL)
             : idem_joint3_def_place(t->world, &def, fixed_pose3(joint.at, joint.turn), NULL));
    TAKE_SETTINGS(def, joint);
    def.steering = FIXED(joint.steering);
    def.swing_limit = joint.swing_limit == 0 ? IDEM_FX_PI : FIXED(joint.swing_limit);
    def.target_rotation = fixed_pose3(V(0), joint.target_turn).rotation;
    return idem_joint3_create(t->world, &def);
}

idem_joint rig_add(lab *t, idem_joint_kind kind, idem_body a, idem_body b, rig_joint joint) {
    idem_joint made = rig_try(t, kind, a, b, joint);
    cr_assert_not(idem_joint_is_null(made), "%s", idem_world_error(t->world)->message);
    return made;
}

idem_joint_reading rig_measure(const lab *t, idem_joint joint) {
    idem_joint_reading reading;
    OK(idem_joint_measure(t->world, joint, &reading, NULL));
    return reading;
}

double rig_gap(const lab *t, idem_joint joint) {
    idem_joint_reading reading = rig_measure(t, joint);
    return vec_distance(vec_of(reading.anchor_a), vec_of(reading.anchor_b));
}

idem_status rig_set_target(lab *t, idem_joint joint, vec point) {
    return t->d == 2 ? idem_joint2_set_target(t->world, joint, fixed2(point))
                     : idem_joint3_set_target(t->world, joint, fixed3(point));
}
