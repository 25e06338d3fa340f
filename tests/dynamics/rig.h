// Joints for the kit of lab.h.
#ifndef IDEM_TESTS_RIG_H
#define IDEM_TESTS_RIG_H

#include "dynamics/lab.h"

#define WORLD ((idem_body){0, 0})

typedef struct rig_drive {
    bool limited;
    double lower, upper, hertz, damping, target, speed, force;
} rig_drive;

// Frames are in the world. `to` is b's anchor, for a distance joint, which is a rod unless it has a drive.
typedef struct rig_joint {
    vec at, turn, to;
    rig_drive linear, angular;
    double break_force, break_torque, steering, swing_limit; // a swing limit of 0 is none
    vec target_turn;
    bool collide;
    uint64_t owner;
} rig_joint;

// JOINT(t, HINGE, WORLD, door, .at = {0, 1}). In 2D a ball joint is a hinge.
#define JOINT(t, kind, a, b, ...) rig_add(t, IDEM_JOINT_##kind, a, b, (rig_joint){__VA_ARGS__})
#define LIMITS(low, high) .limited = true, .lower = (low), .upper = (high)

idem_joint rig_add(lab *t, idem_joint_kind kind, idem_body a, idem_body b, rig_joint joint);
idem_joint rig_try(lab *t, idem_joint_kind kind, idem_body a, idem_body b,
                   rig_joint joint); // null if refused
idem_joint_reading rig_measure(const lab *t, idem_joint joint);
double rig_gap(const lab *t, idem_joint joint); // between its anchors
idem_status rig_set_target(lab *t, idem_joint joint, vec point);

#endif
