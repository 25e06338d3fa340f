// Ragdolls' table and commands.
#ifndef IDEM_CHARACTER_RAGDOLL_H
#define IDEM_CHARACTER_RAGDOLL_H

#include "dynamics/commands.h"
#include "dynamics/joints.h"
#include "idem/ragdoll.h"

// Permanent.
enum { TABLE_BONES = 55 };
enum { COMMAND_CREATE_RAGDOLL = 184, COMMAND_DESTROY_RAGDOLL };

#define MAX_BONE_MASS FX_INT(100000000)

// The table is sorted by ragdoll, whose bones follow each other in their order. A ragdoll's handle is the one
// that its first bone's body had. The other handles may be stale.
struct bone {
    idem_ragdoll ragdoll;
    idem_body body;
    idem_joint joint;
};

TABLE_ACCESS(bone, struct bone, TABLE_BONES)

struct bone_range {
    uint32_t first, count;
};

// ---- ragdoll_records.c

extern const struct layer idm_ragdoll_layer;

// Refuses a null world, and a handle that is null or stale.
idem_status idm_check_ragdoll(const idem_world *world, idem_ragdoll ragdoll, struct bone_range *bones,
                              idem_error *error);

void idm_insert_bones(idem_world *world, const struct bone *bones, uint32_t count); // after reserving
void idm_remove_bones(idem_world *world, struct bone_range bones);

// ---- ragdoll_commands.c

extern const struct command_type idm_create_ragdoll_command, idm_destroy_ragdoll_command;

// The payload is its bones, little-endian.
struct new_ragdoll {
    idem_body character;
    uint64_t self_collide;
    idem_vec3 angular_velocity;
    idem_fx linear_damping, angular_damping, gyration_scale;
    idem_material material;
    idem_filter filter;
    uint64_t owner;
};

struct new_bone {
    int32_t parent;
    uint32_t kind; // of its geometry
    idem_fx radius, half_length;
    idem_vec3 half_extents;
    struct placement offset;
    idem_fx mass;
    struct placement pose; // in the world
    idem_vec3 velocity;    // of its shape's centre
    struct joint_spec spec;
};

extern const struct record_type idm_new_bone_type;

#endif
