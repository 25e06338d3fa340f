// Describes the joints' tables, and checks those that were loaded.
#include "dynamics/joints.h"

static const struct field joint_fields[] = {
    ANY_FIELD(struct joint, generation, FIELD_U32),
    {"a", offsetof(struct joint, bodies[0]), 4, FIELD_U32, FIELD_OPTIONAL, TABLE_BODIES, 0, 0},
    {"b", offsetof(struct joint, bodies[1]), 4, FIELD_U32, 0, TABLE_BODIES, 0, 0},
    RANGE_FIELD(struct joint, reserved, FIELD_U32, 0, 0),
    JOINT_SPEC_FIELDS(struct joint),
};

static const struct field load_fields[] = {
    RANGE_FIELD(struct joint_load, impulses, FIELD_I32, -MAX_JOINT_IMPULSE, MAX_JOINT_IMPULSE),
    RANGE_FIELD(struct joint_load, force, FIELD_I32, -MAX_IMPULSE, MAX_IMPULSE),
    RANGE_FIELD(struct joint_load, torque, FIELD_I32, -MAX_IMPULSE, MAX_IMPULSE),
    RANGE_FIELD(struct joint_load, angle, FIELD_FX, -MAX_JOINT_ANGLE, MAX_JOINT_ANGLE),
};

static const struct table_type *const tables[] = {
    &(const struct table_type){TABLE_JOINTS, TABLE_SLOTS, 0, 0,
                               RECORD_TYPE("joints", struct joint, joint_fields)},
    &(const struct table_type){TABLE_JOINT_LOADS, 0, TABLE_JOINTS, 0,
                               RECORD_TYPE("joint_loads", struct joint_load, load_fields)},
    &(const struct table_type)CACHE_TABLE(CACHE_USED_JOINTS, "used joints", uint64_t),
    &(const struct table_type)CACHE_TABLE(CACHE_ACTIVE_JOINTS, "active joints", uint64_t),
    &(const struct table_type)CACHE_TABLE(CACHE_JOINT_LINKS, "joint links", struct joint_links),
    &(const struct table_type)CACHE_TABLE(CACHE_RIGGINGS, "riggings", struct rigging),
    NULL,
};

static idem_status validate(const idem_world *world, idem_error *error) {
    for (uint32_t index = 0; index < table_of(world, TABLE_JOINTS)->count; index++) {
        const struct joint *joint = joint_at(world, index);
        idem_error found;
        if (joint->generation != 0 &&
            idm_check_joint(world, joint->bodies, &joint->spec, &found) != IDEM_OK) {
            return FAIL(error, IDEM_DAMAGED, "joints[%lu]: %.200s", (unsigned long)index, found.message);
        }
    }
    return IDEM_OK;
}

static const struct command_type *const commands[] = {&idm_create_joint_command, &idm_destroy_joint_command,
                                                      &idm_set_joint_command, NULL};

// Bodies' figures depend on their joints, so rebuild.c makes the caches of both.
const struct layer idm_joint_layer = {.tables = tables, .commands = commands, .validate = validate};
