// Joints: their records, and their life in a world.
#ifndef IDEM_DYNAMICS_JOINTS_H
#define IDEM_DYNAMICS_JOINTS_H

#include "dynamics/joint_rows.h"
#include "dynamics/motion.h"
#include "idem/joint.h"

// Permanent.
enum { COMMAND_CREATE_JOINT = 72, COMMAND_DESTROY_JOINT, COMMAND_SET_JOINT };

#define MAX_TRAVEL FX_INT(10000) // metres
#define MAX_JOINT_ANGLE FX_INT(1000000000)
#define MAX_HERTZ FX_INT(10000)
#define MAX_DAMPING_RATIO FX_INT(1000)

enum { DRIVE_LINEAR, DRIVE_ANGULAR };

struct drive {
    uint64_t limited;
    idem_fx lower, upper;
    idem_fx spring_hertz, spring_damping_ratio, spring_target;
    idem_fx motor_speed, max_force;
};

static inline struct drive drive_from(const idem_joint_drive *d) {
    return (struct drive){
        d->limited,       d->lower,       d->upper,    d->spring_hertz, d->spring_damping_ratio,
        d->spring_target, d->motor_speed, d->max_force};
}

// All that the caller chooses about a joint, but its bodies. In 2D the last three are as a def begins.
struct joint_spec {
    uint32_t kind, collide;
    struct placement frames[2];
    struct drive drives[2];
    idem_fx break_force, break_torque;
    uint64_t owner;
    idem_fx steering, swing_limit;
    idem_quat target_rotation;
};

struct joint {
    uint32_t generation;
    uint32_t bodies[2]; // the first is NO_INDEX for the world
    uint32_t reserved;
    struct joint_spec spec;
};

// A body's joints are a list of ends: twice a joint's index, plus the body's side. Links hold one more than
// that, so that 0 ends the list. Their order means nothing.
struct joint_links {
    uint32_t previous[2], next[2];
    uint32_t bodies[2];
    bool is_breakable;
    int32_t break_impulses[2]; // as the load has a force and a torque
    idem_fx lever;             // see struct end_words
};

TABLE_ACCESS(joint, struct joint, TABLE_JOINTS)
TABLE_ACCESS(joint_load, struct joint_load, TABLE_JOINT_LOADS)
TABLE_ACCESS(joint_links, struct joint_links, CACHE_JOINT_LINKS)
TABLE_ACCESS(rigging, struct rigging, CACHE_RIGGINGS)

// `end / 2` is the joint, and `end % 2` the body's side of it.
#define FOR_EACH_JOINT(end, world, body) \
    for (uint32_t end = body_links_at(world, body)->first_joint - 1; (end) != NO_INDEX; \
         (end) = joint_links_at(world, (end) / 2)->next[(end) % 2] - 1)

// NO_INDEX for the world.
ALWAYS_INLINE uint32_t joined_body(const idem_world *world, uint32_t end) {
    return joint_links_at(world, end / 2)->bodies[1 - end % 2];
}

ALWAYS_INLINE bool has_joints(const idem_world *world, uint32_t body) {
    return body_links_at(world, body)->first_joint != 0;
}

// Of one side of a joint, which may be the world.
ALWAYS_INLINE bool is_live_dynamic(const idem_world *world, uint32_t body) {
    return body != NO_INDEX && is_dynamic(world, body) && body_at(world, body)->enabled;
}

static inline bool can_move(const idem_world *world, uint32_t body) {
    return body != NO_INDEX && !is_static(world, body);
}

static inline idem_joint joint_handle(const idem_world *world, uint32_t joint) {
    return (idem_joint){joint, joint_at(world, joint)->generation};
}

// ---- joint_records.c

extern const struct layer idm_joint_layer;

// NOLINTBEGIN(bugprone-macro-parentheses): `at` is a member's name
#define DRIVE_FIELDS(name, record, at, flag_set, max_range, max_speed) \
    NAMED_FIELD(name ".limited", record, at.limited, FIELD_U64, 0, 0, 1), \
        NAMED_FIELD(name ".lower", record, at.lower, FIELD_FX, flag_set, -(max_range), max_range), \
        NAMED_FIELD(name ".upper", record, at.upper, FIELD_FX, flag_set, -(max_range), max_range), \
        NAMED_FIELD(name ".spring_hertz", record, at.spring_hertz, FIELD_FX, 0, 0, MAX_HERTZ), \
        NAMED_FIELD(name ".spring_damping_ratio", record, at.spring_damping_ratio, FIELD_FX, 0, 0, \
                    MAX_DAMPING_RATIO), \
        NAMED_FIELD(name ".spring_target", record, at.spring_target, FIELD_FX, flag_set, -(max_range), \
                    max_range), \
        NAMED_FIELD(name ".motor_speed", record, at.motor_speed, FIELD_FX, flag_set, -(max_speed), \
                    max_speed), \
        NAMED_FIELD(name ".max_force", record, at.max_force, FIELD_FX, 0, 0, IDEM_FX_MAX)

#define FRAME_FIELDS(name, record, at) \
    SPATIAL_FIELD(name ".position", record, at.position, FIELD_METRES, MAX_POSITION), \
        NAMED_FIELD(name ".angle", record, at.angle, FIELD_FX, 0, -IDEM_FX_PI, IDEM_FX_PI), \
        QUAT_FIELD(name ".rotation", record, at.rotation)

#define JOINT_SPEC_FIELDS(record) \
    NAMED_FIELD("kind", record, spec.kind, FIELD_U32, 0, IDEM_JOINT_HINGE, IDEM_JOINT_BALL), \
        NAMED_FIELD("collide", record, spec.collide, FIELD_U32, 0, 0, 1), \
        FRAME_FIELDS("frame_a", record, spec.frames[0]), FRAME_FIELDS("frame_b", record, spec.frames[1]), \
        DRIVE_FIELDS("linear", record, spec.drives[0], FIELD_METRES, MAX_TRAVEL, MAX_SPEED), \
        DRIVE_FIELDS("angular", record, spec.drives[1], 0, MAX_JOINT_ANGLE, MAX_SPIN), \
        NAMED_FIELD("break_force", record, spec.break_force, FIELD_FX, 0, 0, IDEM_FX_MAX), \
        NAMED_FIELD("break_torque", record, spec.break_torque, FIELD_FX, 0, 0, IDEM_FX_MAX), \
        NAMED_FIELD("owner", record, spec.owner, FIELD_U64, FIELD_ANY, 0, 0), \
        NAMED_FIELD("steering", record, spec.steering, FIELD_FX, 0, -IDEM_FX_PI, IDEM_FX_PI), \
        NAMED_FIELD("swing_limit", record, spec.swing_limit, FIELD_FX, 0, 0, IDEM_FX_PI), \
        QUAT_FIELD("target_rotation", record, spec.target_rotation)
// NOLINTEND(bugprone-macro-parentheses)

// ---- joint_checks.c

// Refuses a null world, and a handle that is null or stale.
idem_status idm_check_joint_handle(const idem_world *world, idem_joint joint, idem_error *error);

// What the ranges of its fields leave open. It reads no cache.
idem_status idm_check_joint(const idem_world *world, const uint32_t bodies[2], const struct joint_spec *spec,
                            idem_error *error);

// The same before there are bodies, of which `moves` tells whether each is other than static.
idem_status idm_check_joint_spec(const idem_world *world, const struct joint_spec *spec, const bool moves[2],
                                 idem_error *error);

// Whether a body's anchors allow it to be other than static.
idem_status idm_check_anchors(const idem_world *world, uint32_t body, idem_error *error);

// ---- joints.c

// Puts a joint that is in the state into its bodies' lists.
void idm_joint_link(idem_world *world, uint32_t joint);

// After a joint was made, or changed: `is_reshaped` if its frames or `collide` were.
void idm_joint_changed(idem_world *world, uint32_t joint, bool is_reshaped);

void idm_joint_destroy(idem_world *world, uint32_t joint);
void idm_destroy_joints_of(idem_world *world, uint32_t body);
void idm_wake_joined(idem_world *world, uint32_t body);

// Whether a joint keeps two bodies from colliding.
bool idm_are_held_apart(const idem_world *world, uint32_t body, uint32_t other);

// ---- joint_rigging.c

// From its record and its bodies' figures.
void idm_update_rigging(idem_world *world, uint32_t joint);

// One end's frame, steering included: from its body's centre of mass, and in the world.
struct pose idm_joint_end(const idem_world *world, uint32_t joint, int side);
struct pose idm_joint_frame(const idem_world *world, uint32_t joint, int side);

// The force in newtons for each unit of a load's. A torque is that at the joint's lever.
scaled idm_joint_force_unit(const idem_world *world, uint32_t joint);

void idm_rotor_words(int dimensions, const union rotation *rotation, int32_t words[4]);

// ---- joint_commands.c

extern const struct command_type idm_create_joint_command, idm_destroy_joint_command, idm_set_joint_command;

struct new_joint {
    idem_body a, b;
    struct joint_spec spec;
};

struct joint_order {
    idem_joint joint;
    struct joint_spec spec;
};

#endif
