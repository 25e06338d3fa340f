// The commands of the dynamics layer, and the records of those that both dimensions' functions fill in.
#ifndef IDEM_DYNAMICS_COMMANDS_H
#define IDEM_DYNAMICS_COMMANDS_H

#include "dynamics/tables.h"

// Permanent.
enum {
    COMMAND_SET_GRAVITY = COMMAND_STEP + 1,
    COMMAND_SET_SLEEP,
    COMMAND_RANDOM,
    COMMAND_BLAST,

    COMMAND_CREATE_BODY = 16,
    COMMAND_DESTROY_BODY,
    COMMAND_SET_TYPE,
    COMMAND_SET_ENABLED,
    COMMAND_SET_AWAKE,
    COMMAND_SET_BULLET,
    COMMAND_SET_CAN_SLEEP,
    COMMAND_SET_GYROSCOPIC,
    COMMAND_SET_LOCKS,
    COMMAND_SET_DAMPING,
    COMMAND_SET_GRAVITY_SCALE,
    COMMAND_SET_BODY_OWNER,
    COMMAND_SET_MASS,
    COMMAND_RESET_MASS,
    COMMAND_SET_IGNORED,

    COMMAND_SET_POSE = 40,
    COMMAND_SET_TARGET,
    COMMAND_SET_VELOCITY,
    COMMAND_SET_SPIN,
    COMMAND_APPLY_IMPULSE,
    COMMAND_APPLY_FORCE,

    COMMAND_CREATE_SHAPE = 56,
    COMMAND_DESTROY_SHAPE,
    COMMAND_SET_DENSITY,
    COMMAND_SET_MATERIAL,
    COMMAND_SET_FILTER,
    COMMAND_SET_SHAPE_OWNER,
    COMMAND_SET_SURFACE_VELOCITY,
    COMMAND_SET_ONE_WAY
};

extern const struct command_type idm_step_command, idm_set_gravity_command, idm_set_sleep_command,
    idm_random_command, idm_blast_command;
extern const struct command_type idm_create_body_command, idm_destroy_body_command, idm_set_type_command,
    idm_set_enabled_command, idm_set_awake_command, idm_set_bullet_command, idm_set_can_sleep_command,
    idm_set_gyroscopic_command, idm_set_locks_command, idm_set_damping_command, idm_set_gravity_scale_command,
    idm_set_body_owner_command, idm_set_mass_command, idm_reset_mass_command, idm_set_ignored_command;
extern const struct command_type idm_set_pose_command, idm_set_target_command, idm_set_velocity_command,
    idm_set_spin_command, idm_apply_impulse_command, idm_apply_force_command;
extern const struct command_type idm_create_shape_command, idm_destroy_shape_command, idm_set_density_command,
    idm_set_material_command, idm_set_filter_command, idm_set_shape_owner_command,
    idm_set_surface_velocity_command, idm_set_one_way_command;

// Of a command with neither an asset nor a payload. Its last arguments are its fields.
#define COMMAND_TYPE(id, name, apply_function, record_struct, ...) \
    { \
        id, \
            {name, sizeof(record_struct), (const struct field[]){__VA_ARGS__}, \
             sizeof((const struct field[]){__VA_ARGS__}) / sizeof(struct field)}, \
            apply_function, false, false \
    }
#define HANDLE_FIELD(record, member) ANY_FIELD(record, member, FIELD_U32)

static inline idem_status submit(idem_world *world, const struct command_type *type, const void *record) {
    return idm_submit(world, &(struct command){.type = type, .record = record});
}

idem_status idm_refuse_handle(const char *name, uint32_t generation, idem_error *error);

// Both refuse a null world, and a handle that is null or stale.
idem_status idm_check_body(const idem_world *world, idem_body body, const char *name, idem_error *error);
idem_status idm_check_shape_handle(const idem_world *world, idem_shape shape, const char *name,
                                   idem_error *error);

// Refuses a null world, and one of other dimensions.
idem_status idm_check_dimensions(const idem_world *world, int dimensions, idem_error *error);

// Refuses a spin or a moment that leaves the plane of a 2D world.
idem_status idm_check_axial(const idem_world *world, idem_vec3 axial, const char *name, idem_error *error);

struct new_body {
    uint8_t type, locks, bullet, can_sleep;
    uint8_t awake, enabled, gyroscopic, reserved;
    struct placement pose;
    idem_vec3 velocity, angular_velocity;
    idem_fx linear_damping, angular_damping, gravity_scale;
    uint64_t owner;
};

struct body_only {
    idem_body body;
};

struct body_choice {
    idem_body body;
    uint32_t value;
};

#define BODY_CHOICE_FIELDS(name, high) \
    HANDLE_FIELD(struct body_choice, body), \
        NAMED_FIELD(name, struct body_choice, value, FIELD_U32, 0, 0, high)

struct body_pose_order {
    idem_body body;
    struct placement pose;
};

struct body_vector {
    idem_body body;
    idem_vec3 vector;
};

struct body_mass {
    idem_body body;
    struct mass mass;
};

// An impulse or a force at a point, and an angular impulse or a torque.
struct body_push {
    idem_body body;
    uint64_t has_point;
    idem_vec3 linear, point, angular;
};

struct new_shape {
    idem_body body;
    struct shape_spec spec;
};

struct shape_vector {
    idem_shape shape;
    idem_vec3 vector;
};

struct world_vector {
    idem_vec3 vector;
};

#endif
