// Joints and ragdolls in scenes.
#ifndef IDEM_TOOL_SCENE_JOINT_H
#define IDEM_TOOL_SCENE_JOINT_H

#include "stage.h"

extern const action_type joint_actions[], ragdoll_actions[];

// Both take a list.
void make_joints(stage *at, node joints);
void make_ragdolls(stage *at, node ragdolls);

// What the keys leave out stays as it is. `force_key` names the motor's bound.
void read_drive(object *keys, const char *force_key, idem_joint_drive *drive);

// A direction, which must not be zero.
idem_vec3 as_axis(node at, idem_vec3 fallback);

#endif
