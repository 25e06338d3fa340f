// The commands that create and destroy bodies, and change whether and how they take part.
#include "dynamics/bodies.h"
#include "dynamics/broad_phase.h"
#include "dynamics/commands.h"
#include "dynamics/events.h"
#include "dynamics/forms.h"
#include "dynamics/joints.h"
#include "dynamics/pairs.h"
#include "dynamics/sleep.h"
#include "dynamics/slots.h"

#define NEW_BODY_BYTE(member, high) RANGE_FIELD(struct new_body, member, FIELD_U8, 0, high)

static idem_status check_new_body(const idem_world *world, const struct new_body *order, idem_error *error) {
    TRY(idm_check_placement(world, &order->pose, error));
    TRY(idm_check_axial(world, order->angular_velocity, "angular_velocity", error));
    if (order->type == IDEM_STATIC &&
        !(vec3_is_zero(order->velocity) && vec3_is_zero(order->angular_velocity))) {
        return FAIL(error, IDEM_INVALID, "%s is not zero, but the body is static",
                    vec3_is_zero(order->velocity) ? "angular_velocity" : "velocity");
    }
    return IDEM_OK;
}

static idem_status create_body(idem_world *world, struct command *command) {
    const struct new_body *order = command->record;
    TRY(check_new_body(world, order, &world->error));
    TRY(idm_slot_reserve(world, BODY_SLOTS));
    uint32_t body = idm_slot_take(world, BODY_SLOTS);
    *edit_body(world, body) = (struct body){.generation = idm_next_generation(world),
                                            .type = order->type,
                                            .locks = order->locks,
                                            .bullet = order->bullet,
                                            .can_sleep = order->can_sleep,
                                            .enabled = order->enabled,
                                            .gyroscopic = order->gyroscopic,
                                            .owner = order->owner,
                                            .linear_damping = order->linear_damping,
                                            .angular_damping = order->angular_damping,
                                            .gravity_scale = order->gravity_scale,
                                            .mass = idm_least_mass()};
    *edit_body_links(world, body) = (struct body_links){.first_shape = NO_INDEX, .last_shape = NO_INDEX};
    idm_update_figure(world, body);
    struct motion motion = {.velocity = order->velocity, .spin = order->angular_velocity};
    place(world->dimensions, &motion, &order->pose, VEC3_ZERO);
    idm_set_motion(world, body, &motion);
    bool has_speed = !vec3_is_zero(motion.velocity) || !vec3_is_zero(motion.spin);
    if (order->awake || has_speed || !order->can_sleep || !settings_at(world, 0)->sleep) {
        idm_rouse(world, body);
    }
    command->result.body = body_handle(world, body);
    return IDEM_OK;
}

const struct command_type idm_create_body_command = COMMAND_TYPE(
    COMMAND_CREATE_BODY, "create_body", create_body, struct new_body, NEW_BODY_BYTE(type, IDEM_DYNAMIC),
    NEW_BODY_BYTE(locks, ALL_LOCKS), NEW_BODY_BYTE(bullet, 1), NEW_BODY_BYTE(can_sleep, 1),
    NEW_BODY_BYTE(awake, 1), NEW_BODY_BYTE(enabled, 1), NEW_BODY_BYTE(gyroscopic, 1),
    NEW_BODY_BYTE(reserved, 0), PLACEMENT_FIELDS("position", struct new_body, pose, MAX_POSITION),
    VECTOR_FIELD(struct new_body, velocity, FIELD_METRES | FIELD_SPATIAL, MAX_SPEED),
    VECTOR_FIELD(struct new_body, angular_velocity, 0, MAX_SPIN),
    RANGE_FIELD(struct new_body, linear_damping, FIELD_FX, 0, MAX_DAMPING),
    RANGE_FIELD(struct new_body, angular_damping, FIELD_FX, 0, MAX_DAMPING),
    RANGE_FIELD(struct new_body, gravity_scale, FIELD_FX, -MAX_GRAVITY_SCALE, MAX_GRAVITY_SCALE),
    ANY_FIELD(struct new_body, owner, FIELD_U64));

static idem_status destroy_body(idem_world *world, struct command *command) {
    const struct body_only *order = command->record;
    TRY(idm_check_body(world, order->body, "body", &world->error));
    uint32_t body = order->body.index;
    TRY(idm_reserve_partings(world, body, NO_INDEX));
    idm_destroy_joints_of(world, body);
    while (body_links_at(world, body)->first_shape != NO_INDEX) {
        idm_remove_shape(world, body_links_at(world, body)->first_shape);
    }
    idm_forget_ignored(world, body);
    idm_slot_free(world, BODY_SLOTS, body);
    return IDEM_OK;
}

const struct command_type idm_destroy_body_command =
    COMMAND_TYPE(COMMAND_DESTROY_BODY, "destroy_body", destroy_body, struct body_only,
                 HANDLE_FIELD(struct body_only, body));

idem_status idem_body_destroy(idem_world *world, idem_body body) {
    return submit(world, &idm_destroy_body_command, &(struct body_only){body});
}

static idem_status check_type(idem_world *world, uint32_t body, idem_body_type type, struct mass *mass) {
    FOR_EACH_SHAPE (shape, world, body) {
        idem_status status = idm_check_shape(world, &shape_at(world, shape)->spec,
                                             idm_shape_asset(world, shape), type, &world->error);
        if (status != IDEM_OK) {
            idm_error_prefix(&world->error, "type does not suit shape %lu: ", (unsigned long)shape);
            return status;
        }
    }
    TRY(type == IDEM_STATIC ? IDEM_OK : idm_check_anchors(world, body, &world->error));
    *mass = body_at(world, body)->mass_by_hand ? body_at(world, body)->mass : idm_least_mass();
    if (type == IDEM_DYNAMIC && !body_at(world, body)->mass_by_hand) {
        TRY(idm_weigh(world, body, NO_SHAPE_CHANGE, mass, &world->error));
    }
    return idm_reserve_leaves(world, type, idm_count_shapes(world, body));
}

// Colours depend on which bodies are dynamic, so its contacts start anew. Its pairs stay, and make no events.
static void leave_type(idem_world *world, uint32_t body) {
    FOR_EACH_SHAPE (shape, world, body) {
        idm_wake_touching(world, shape);
        FOR_EACH_PAIR (end, world, shape) {
            idm_destroy_contacts(world, end / 2);
        }
        idm_lift_shape(world, shape);
    }
    struct body *record = edit_body(world, body);
    record->awake = false;
    record->target = TARGET_NONE;
    bitset_put(edit_table(world, CACHE_AWAKE_BODIES), body, false);
    *edit_force(world, body) = (struct force){VEC3_ZERO, VEC3_ZERO};
    bitset_put(edit_table(world, CACHE_FORCED_BODIES), body, false);
}

static idem_status set_type(idem_world *world, struct command *command) {
    const struct body_choice *order = command->record;
    TRY(idm_check_body(world, order->body, "body", &world->error));
    uint32_t body = order->body.index;
    idem_body_type type = (idem_body_type)order->value;
    if (body_at(world, body)->type == type) {
        return IDEM_OK;
    }
    struct mass mass;
    TRY(check_type(world, body, type, &mass));
    leave_type(world, body);
    idm_reshape_body(world, body, type, &mass);
    struct motion motion = read_motion(world, body);
    if (type == IDEM_STATIC) {
        motion.velocity = motion.spin = VEC3_ZERO;
    }
    idm_set_motion(world, body, &motion);
    if (body_at(world, body)->enabled) {
        idm_place_body(world, body);
    }
    return IDEM_OK;
}

const struct command_type idm_set_type_command = COMMAND_TYPE(
    COMMAND_SET_TYPE, "set_type", set_type, struct body_choice, BODY_CHOICE_FIELDS("type", IDEM_DYNAMIC));

idem_status idem_body_set_type(idem_world *world, idem_body body, idem_body_type type) {
    return submit(world, &idm_set_type_command, &(struct body_choice){body, (uint32_t)type});
}

static idem_status set_enabled(idem_world *world, struct command *command) {
    const struct body_choice *order = command->record;
    TRY(idm_check_body(world, order->body, "body", &world->error));
    uint32_t body = order->body.index;
    if (body_at(world, body)->enabled == order->value) {
        return IDEM_OK;
    }
    if (!order->value) {
        TRY(idm_reserve_partings(world, body, NO_INDEX));
        idm_disable_body(world, body);
        return IDEM_OK;
    }
    if (!idm_is_in_range(world, body)) {
        return FAIL(&world->error, IDEM_INVALID, "body is out of range: set its pose before enabling it");
    }
    TRY(idm_reserve_leaves(world, body_at(world, body)->type, idm_count_shapes(world, body)));
    edit_body(world, body)->enabled = true;
    idm_place_body(world, body);
    return IDEM_OK;
}

const struct command_type idm_set_enabled_command = COMMAND_TYPE(
    COMMAND_SET_ENABLED, "set_enabled", set_enabled, struct body_choice, BODY_CHOICE_FIELDS("enabled", 1));

idem_status idem_body_set_enabled(idem_world *world, idem_body body, bool enabled) {
    return submit(world, &idm_set_enabled_command, &(struct body_choice){body, enabled});
}

static idem_status set_awake(idem_world *world, struct command *command) {
    const struct body_choice *order = command->record;
    TRY(idm_check_body(world, order->body, "body", &world->error));
    const struct body *record = body_at(world, order->body.index);
    if (order->value) {
        idm_rouse(world, order->body.index);
    } else if (!settings_at(world, 0)->sleep || !record->can_sleep) {
        return FAIL(&world->error, IDEM_INVALID, "awake is false, but sleep is off for this %s",
                    record->can_sleep ? "world" : "body");
    } else if (!idm_lull_island(world, order->body.index)) {
        return FAIL(&world->error, IDEM_INVALID, "awake is false, but sleep is off for a body in its island");
    }
    return IDEM_OK;
}

const struct command_type idm_set_awake_command = COMMAND_TYPE(
    COMMAND_SET_AWAKE, "set_awake", set_awake, struct body_choice, BODY_CHOICE_FIELDS("awake", 1));

idem_status idem_body_set_awake(idem_world *world, idem_body body, bool awake) {
    return submit(world, &idm_set_awake_command, &(struct body_choice){body, awake});
}
