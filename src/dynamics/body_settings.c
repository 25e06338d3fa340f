// The commands that change a body's settings.
#include "dynamics/bodies.h"
#include "dynamics/broad_phase.h"
#include "dynamics/commands.h"
#include "dynamics/forms.h"
#include "dynamics/pairs.h"
#include "dynamics/sleep.h"

// Every record here begins with its body.
static idem_status find_body(idem_world *world, const struct command *command, uint32_t *body) {
    const idem_body *handle = command->record;
    *body = handle->index;
    return idm_check_body(world, *handle, "body", &world->error);
}

static idem_status set_switch(idem_world *world, struct command *command) {
    uint32_t body;
    TRY(find_body(world, command, &body));
    uint8_t value = (uint8_t)((const struct body_choice *)command->record)->value;
    struct body *record = edit_body(world, body);
    if (command->type->id == COMMAND_SET_CAN_SLEEP) {
        record->can_sleep = value;
        if (!value) {
            idm_rouse(world, body);
        }
    } else {
        *(command->type->id == COMMAND_SET_BULLET ? &record->bullet : &record->gyroscopic) = value;
    }
    return IDEM_OK;
}

const struct command_type idm_set_bullet_command = COMMAND_TYPE(
    COMMAND_SET_BULLET, "set_bullet", set_switch, struct body_choice, BODY_CHOICE_FIELDS("bullet", 1));
const struct command_type idm_set_can_sleep_command =
    COMMAND_TYPE(COMMAND_SET_CAN_SLEEP, "set_can_sleep", set_switch, struct body_choice,
                 BODY_CHOICE_FIELDS("can_sleep", 1));
const struct command_type idm_set_gyroscopic_command =
    COMMAND_TYPE(COMMAND_SET_GYROSCOPIC, "set_gyroscopic", set_switch, struct body_choice,
                 BODY_CHOICE_FIELDS("gyroscopic", 1));

idem_status idem_body_set_bullet(idem_world *world, idem_body body, bool bullet) {
    return submit(world, &idm_set_bullet_command, &(struct body_choice){body, bullet});
}

idem_status idem_body_set_can_sleep(idem_world *world, idem_body body, bool can_sleep) {
    return submit(world, &idm_set_can_sleep_command, &(struct body_choice){body, can_sleep});
}

idem_status idem_body3_set_gyroscopic(idem_world *world, idem_body body, bool gyroscopic) {
    TRY(idm_check_dimensions(world, 3, world ? &world->error : NULL));
    return submit(world, &idm_set_gyroscopic_command, &(struct body_choice){body, gyroscopic});
}

static idem_status set_locks(idem_world *world, struct command *command) {
    uint32_t body;
    TRY(find_body(world, command, &body));
    struct body *record = edit_body(world, body);
    record->locks = (uint8_t)((const struct body_choice *)command->record)->value;
    idm_reshape_body(world, body, record->type, &record->mass);
    struct motion motion = read_motion(world, body);
    idm_set_motion(world, body, &motion);
    idm_rouse(world, body);
    return IDEM_OK;
}

const struct command_type idm_set_locks_command = COMMAND_TYPE(
    COMMAND_SET_LOCKS, "set_locks", set_locks, struct body_choice, BODY_CHOICE_FIELDS("locks", ALL_LOCKS));

idem_status idem_body_set_locks(idem_world *world, idem_body body, uint32_t locks) {
    return submit(world, &idm_set_locks_command, &(struct body_choice){body, locks});
}

struct body_damping {
    idem_body body;
    idem_fx linear_damping, angular_damping;
};

static idem_status set_damping(idem_world *world, struct command *command) {
    uint32_t body;
    TRY(find_body(world, command, &body));
    const struct body_damping *order = command->record;
    edit_body(world, body)->linear_damping = order->linear_damping;
    edit_body(world, body)->angular_damping = order->angular_damping;
    idm_update_figure(world, body);
    return IDEM_OK;
}

const struct command_type idm_set_damping_command =
    COMMAND_TYPE(COMMAND_SET_DAMPING, "set_damping", set_damping, struct body_damping,
                 HANDLE_FIELD(struct body_damping, body),
                 RANGE_FIELD(struct body_damping, linear_damping, FIELD_FX, 0, MAX_DAMPING),
                 RANGE_FIELD(struct body_damping, angular_damping, FIELD_FX, 0, MAX_DAMPING));

idem_status idem_body_set_damping(idem_world *world, idem_body body, idem_fx linear, idem_fx angular) {
    return submit(world, &idm_set_damping_command, &(struct body_damping){body, linear, angular});
}

struct body_gravity {
    idem_body body;
    idem_fx gravity_scale;
};

static idem_status set_gravity_scale(idem_world *world, struct command *command) {
    uint32_t body;
    TRY(find_body(world, command, &body));
    idem_fx scale = ((const struct body_gravity *)command->record)->gravity_scale;
    if (scale != body_at(world, body)->gravity_scale) {
        edit_body(world, body)->gravity_scale = scale;
        idm_rouse(world, body);
    }
    return IDEM_OK;
}

const struct command_type idm_set_gravity_scale_command = COMMAND_TYPE(
    COMMAND_SET_GRAVITY_SCALE, "set_gravity_scale", set_gravity_scale, struct body_gravity,
    HANDLE_FIELD(struct body_gravity, body),
    RANGE_FIELD(struct body_gravity, gravity_scale, FIELD_FX, -MAX_GRAVITY_SCALE, MAX_GRAVITY_SCALE));

idem_status idem_body_set_gravity_scale(idem_world *world, idem_body body, idem_fx scale) {
    return submit(world, &idm_set_gravity_scale_command, &(struct body_gravity){body, scale});
}

struct body_owner {
    idem_body body;
    uint64_t owner;
};

static idem_status set_owner(idem_world *world, struct command *command) {
    uint32_t body;
    TRY(find_body(world, command, &body));
    edit_body(world, body)->owner = ((const struct body_owner *)command->record)->owner;
    return IDEM_OK;
}

const struct command_type idm_set_body_owner_command =
    COMMAND_TYPE(COMMAND_SET_BODY_OWNER, "set_body_owner", set_owner, struct body_owner,
                 HANDLE_FIELD(struct body_owner, body), ANY_FIELD(struct body_owner, owner, FIELD_U64));

idem_status idem_body_set_owner(idem_world *world, idem_body body, uint64_t owner) {
    return submit(world, &idm_set_body_owner_command, &(struct body_owner){body, owner});
}

idem_status idm_check_mass(const idem_world *world, const struct mass *mass, idem_error *error) {
    if (!is_unit_quat(mass->axes)) {
        return FAIL(error, IDEM_INVALID, "axes are not a rotation of unit length");
    }
    TRY(idm_check_axial(world, mass->gyration, "gyration", error));
    return idm_check_axial(world, (idem_vec3){mass->axes.x, mass->axes.y, 0}, "axes", error);
}

static idem_status set_mass(idem_world *world, struct command *command) {
    uint32_t body;
    TRY(find_body(world, command, &body));
    const struct mass *mass = &((const struct body_mass *)command->record)->mass;
    TRY(idm_check_mass(world, mass, &world->error));
    if (mass->gyration.z == 0 ||
        (world->dimensions == 3 && (mass->gyration.x == 0 || mass->gyration.y == 0))) {
        return FAIL(&world->error, IDEM_INVALID,
                    "gyration is 0: to stop a body from turning, lock its rotation");
    }
    edit_body(world, body)->mass_by_hand = true;
    idm_reshape_body(world, body, body_at(world, body)->type, mass);
    return IDEM_OK;
}

const struct command_type idm_set_mass_command =
    COMMAND_TYPE(COMMAND_SET_MASS, "set_mass", set_mass, struct body_mass,
                 HANDLE_FIELD(struct body_mass, body), MASS_FIELDS(struct body_mass, mass));

static idem_status reset_mass(idem_world *world, struct command *command) {
    uint32_t body;
    TRY(find_body(world, command, &body));
    struct mass mass = idm_least_mass();
    if (is_dynamic(world, body)) {
        TRY(idm_weigh(world, body, NO_SHAPE_CHANGE, &mass, &world->error));
    }
    edit_body(world, body)->mass_by_hand = false;
    idm_reshape_body(world, body, body_at(world, body)->type, &mass);
    return IDEM_OK;
}

const struct command_type idm_reset_mass_command = COMMAND_TYPE(
    COMMAND_RESET_MASS, "reset_mass", reset_mass, struct body_only, HANDLE_FIELD(struct body_only, body));

struct body_couple {
    idem_body a, b;
    uint32_t ignored;
};

static void meet_anew(idem_world *world, uint32_t body) {
    FOR_EACH_SHAPE (shape, world, body) {
        idm_unpair_shape(world, shape);
    }
}

static idem_status set_ignored(idem_world *world, struct command *command) {
    const struct body_couple *order = command->record;
    TRY(idm_check_body(world, order->a, "a", &world->error));
    TRY(idm_check_body(world, order->b, "b", &world->error));
    uint32_t a = order->a.index;
    uint32_t b = order->b.index;
    if (a == b) {
        return FAIL(&world->error, IDEM_INVALID, "a and b are the same body");
    }
    if (idm_is_ignored(world, a, b) == (order->ignored != 0)) {
        return IDEM_OK;
    }
    struct table *table = edit_table(world, TABLE_IGNORED);
    if (!idm_table_reserve(table, table->count + 1)) {
        return FAIL_MEMORY(&world->error);
    }
    idm_set_ignored(world, a, b, order->ignored != 0);
    meet_anew(world, is_static(world, a) ? b : a);
    idm_rouse(world, a);
    idm_rouse(world, b);
    return IDEM_OK;
}

const struct command_type idm_set_ignored_command = COMMAND_TYPE(
    COMMAND_SET_IGNORED, "set_ignored", set_ignored, struct body_couple, HANDLE_FIELD(struct body_couple, a),
    HANDLE_FIELD(struct body_couple, b), FLAG_FIELD(struct body_couple, ignored));

idem_status idem_body_set_ignored(idem_world *world, idem_body a, idem_body b, bool ignored) {
    return submit(world, &idm_set_ignored_command, &(struct body_couple){a, b, ignored});
}

bool idem_body_is_ignored(const idem_world *world, idem_body a, idem_body b) {
    return idem_body_exists(world, a) && idem_body_exists(world, b) &&
           idm_is_ignored(world, a.index, b.index);
}
