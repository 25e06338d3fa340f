// Joints between two bodies, or between a body and the world.
//
// A joint has a frame on each body. Its anchors are the frames' origins, its travel is along the x axis of
// a's frame, and its angle is about z. Both are 0 where the frames coincide. Joined bodies sleep and wake
// together, and destroying either destroys the joint. It is idle while either is disabled.
#ifndef IDEM_JOINT_H
#define IDEM_JOINT_H

#include "types.h"

IDEM_BEGIN_C

// With the drives that each takes. A setting that the kind does not take is refused.
typedef enum idem_joint_kind {
    IDEM_JOINT_HINGE = 1,    // turns about z: `angular`
    IDEM_JOINT_SLIDER = 2,   // travels along x: `linear`
    IDEM_JOINT_DISTANCE = 3, // its travel is the distance between the anchors: `linear`
    IDEM_JOINT_WELD = 4,     // rigid, but where `linear` or `angular` has a spring
    IDEM_JOINT_WHEEL = 5,    // b travels along x and turns about z: `linear`, `angular`, in 3D `steering`
    IDEM_JOINT_TARGET = 6,   // drags b's anchor to a's: the spring of `linear`, up to its max_force unless 0
    IDEM_JOINT_BALL = 7      // 3D: `angular` limits the twist; its spring and motor act about all three axes
} idem_joint_kind;

// What acts on a joint's travel, in units and newtons, or on its angle, in radians and newton metres.
// All zero leaves it free. An angle counts whole turns, so limits and a target may lie beyond ±π.
typedef struct idem_joint_drive {
    bool limited;
    idem_fx lower, upper;

    // The frequency is that of the two bodies on this spring alone, whatever their masses; 0 is no spring.
    idem_fx spring_hertz, spring_damping_ratio;
    idem_fx spring_target;

    idem_fx motor_speed; // at 0, the motor is friction
    idem_fx max_force;   // the motor's, or its torque; 0 is no motor
} idem_joint_drive;

typedef struct idem_joint2_def {
    uint32_t size;
    idem_joint_kind kind;
    idem_body a, b; // a may be null, for the world

    // In each body's own frame. On a body that is not static, an anchor is within 500 m of its origin.
    idem_pose2 frame_a, frame_b;
    idem_joint_drive linear, angular;

    // It breaks, with an event, when its reaction over a step exceeds either; 0 is never (0).
    idem_fx break_force, break_torque;
    bool collide;   // whether the two bodies still collide (false)
    uint64_t owner; // the game's own
} idem_joint2_def;

typedef struct idem_joint3_def {
    uint32_t size;
    idem_joint_kind kind;
    idem_body a, b;
    idem_pose3 frame_a, frame_b;
    idem_joint_drive linear, angular;
    idem_fx break_force, break_torque;
    bool collide;
    uint64_t owner;

    idem_fx steering;          // a wheel's: how far its axle is turned about x, within ±π (0)
    idem_fx swing_limit;       // a ball's: how far the two z axes may part; π is no limit (π)
    idem_quat target_rotation; // a ball's: where its spring takes b's frame, in a's (the identity)
} idem_joint3_def;

// A target joint begins with a spring of 5 Hz and a damping ratio of 0.7; all else is free.
IDEM_API void idem_joint2_def_init(idem_joint2_def *def, size_t size, idem_joint_kind kind);
IDEM_API void idem_joint3_def_init(idem_joint3_def *def, size_t size, idem_joint_kind kind);

static inline idem_joint2_def idem_joint2_def_of(idem_joint_kind kind, idem_body a, idem_body b) {
    idem_joint2_def def;
    idem_joint2_def_init(&def, sizeof def, kind);
    def.a = a;
    def.b = b;
    return def;
}

static inline idem_joint3_def idem_joint3_def_of(idem_joint_kind kind, idem_body a, idem_body b) {
    idem_joint3_def def;
    idem_joint3_def_init(&def, sizeof def, kind);
    def.a = a;
    def.b = b;
    return def;
}

// Puts both frames at one pose in the world, as the def's bodies lie now.
IDEM_API idem_status idem_joint2_def_place(const idem_world *world, idem_joint2_def *def, idem_pose2 frame,
                                           idem_error *error);
IDEM_API idem_status idem_joint3_def_place(const idem_world *world, idem_joint3_def *def, idem_pose3 frame,
                                           idem_error *error);

// The rotation of a frame whose x and z lie along these, of any length. Either may be zero, for any
// direction; if they are not at right angles, x gives way.
IDEM_API idem_quat idem_joint3_axes(idem_vec3 travel_axis, idem_vec3 turn_axis);

// For a distance joint: puts its anchors at two points in the world, and makes it a rod of that length, which
// becomes its lower and upper limit and its spring's target. For a rope, set `lower` to 0; for a spring,
// clear `limited` and set `spring_hertz`.
IDEM_API idem_status idem_joint2_def_span(const idem_world *world, idem_joint2_def *def, idem_vec2 anchor_a,
                                          idem_vec2 anchor_b, idem_error *error);
IDEM_API idem_status idem_joint3_def_span(const idem_world *world, idem_joint3_def *def, idem_vec3 anchor_a,
                                          idem_vec3 anchor_b, idem_error *error);

// These return the null handle on failure.
IDEM_API idem_joint idem_joint2_create(idem_world *world, const idem_joint2_def *def);
IDEM_API idem_joint idem_joint3_create(idem_world *world, const idem_joint3_def *def);

IDEM_API idem_status idem_joint_destroy(idem_world *world, idem_joint joint);

// ---- Changing. A change wakes the bodies; setting what is set already does not.

// Takes all of a def, such as one that was read. Its kind and bodies must be the joint's.
IDEM_API idem_status idem_joint2_set(idem_world *world, idem_joint joint, const idem_joint2_def *def);
IDEM_API idem_status idem_joint3_set(idem_world *world, idem_joint joint, const idem_joint3_def *def);

IDEM_API idem_status idem_joint_set_linear_motor(idem_world *world, idem_joint joint, idem_fx speed,
                                                 idem_fx max_force);
IDEM_API idem_status idem_joint_set_angular_motor(idem_world *world, idem_joint joint, idem_fx speed,
                                                  idem_fx max_torque);

// Moves a's anchor to a point in the world: the pointer's, for a target joint.
IDEM_API idem_status idem_joint2_set_target(idem_world *world, idem_joint joint, idem_vec2 point);
IDEM_API idem_status idem_joint3_set_target(idem_world *world, idem_joint joint, idem_vec3 point);

// ---- Reading

IDEM_API bool idem_joint_exists(const idem_world *world, idem_joint joint);

// Lists write at most `capacity` items, by rising index, and set `count` to how many there are in all.
IDEM_API idem_status idem_world_joints(const idem_world *world, idem_joint *joints, size_t capacity,
                                       size_t *count, idem_error *error);
IDEM_API idem_status idem_body_joints(const idem_world *world, idem_body body, idem_joint *joints,
                                      size_t capacity, size_t *count, idem_error *error);

// Reads the joint's settings into an initialised def.
IDEM_API idem_status idem_joint2_read(const idem_world *world, idem_joint joint, idem_joint2_def *def,
                                      idem_error *error);
IDEM_API idem_status idem_joint3_read(const idem_world *world, idem_joint joint, idem_joint3_def *def,
                                      idem_error *error);

// How a joint stands now. Vectors are in the world's frame; in 2D a torque is about z. It never grows.
typedef struct idem_joint_reading {
    idem_vec3 anchor_a, anchor_b;
    idem_fx travel, speed;        // along x; of a distance or target joint, between the anchors
    idem_fx angle, angular_speed; // about z, with whole turns
    idem_fx swing;                // 3D: the angle between the two z axes

    // What it did to b, at b's anchor, on average over the last step in which it was awake; saturating.
    idem_vec3 force, torque;
} idem_joint_reading;

IDEM_API idem_status idem_joint_measure(const idem_world *world, idem_joint joint,
                                        idem_joint_reading *reading, idem_error *error);

static inline bool idem_joint_is_null(idem_joint joint) {
    return joint.generation == 0;
}

static inline bool idem_joint_equal(idem_joint a, idem_joint b) {
    return a.index == b.index && a.generation == b.generation;
}

IDEM_END_C
#endif
