// What the joints of a scene share with those of its ragdolls.
#ifndef IDEM_TOOL_SCENE_JOINT_H
#define IDEM_TOOL_SCENE_JOINT_H

#include "stage.h"

// What the keys leave out stays as it is. `force_key` names the motor's bound.
void read_drive(object *keys, const char *force_key, idem_joint_drive *drive);

// A direction, which must not be zero.
idem_vec3 as_axis(node at, idem_vec3 fallback);

#endif
