// The library's 2D and 3D joints in one form, as either.h has bodies.
#ifndef IDEM_TOOL_EITHER_JOINT_H
#define IDEM_TOOL_EITHER_JOINT_H

#include "either.h"

typedef struct either_joint {
    idem_joint3_def def;
    idem_fx angles[2]; // of its frames
} either_joint;

extern const char *const joint_type_names[7]; // from IDEM_JOINT_HINGE

idem_joint either_joint_create(idem_world *world, const either_joint *joint);
idem_status either_joint_set(idem_world *world, idem_joint handle, const either_joint *joint);
either_joint either_joint_read(const idem_world *world, idem_joint handle); // it must exist

// Puts both frames at a pose in the world.
idem_status either_joint_place(const idem_world *world, either_joint *joint, either_pose frame,
                               idem_error *error);

// A wheel and a weld have two drives, each under a key of its own. The others' keys are the joint's.
static inline bool has_two_drives(idem_joint_kind kind) {
    return kind == IDEM_JOINT_WELD || kind == IDEM_JOINT_WHEEL;
}

static inline bool only_turns(idem_joint_kind kind) {
    return kind == IDEM_JOINT_HINGE || kind == IDEM_JOINT_BALL;
}

#endif
