// The character layer: its turns in a step, and what the commands for bodies do to characters.
#include "character/records.h"

_Static_assert(BUFFER_RIDERS < COUNT_OF(((struct scratch *)0)->characters),
               "the scratch has a buffer for each");

static idem_status join_step(idem_world *world, enum step_moment moment) {
    if (moment == BEFORE_CONTACTS) {
        TRY(idm_hand_over_crossings(world));
        return idm_board_riders(world);
    }
    if (moment == BEFORE_EVENTS) {
        idm_drop_repeated_events(world);
    }
    return moment == AFTER_MOTION ? idm_carry_riders(world) : IDEM_OK;
}

static idem_status refuse_for_character(idem_world *world, idem_body body, const char *name,
                                        const char *reason) {
    if (idem_body_is_character(world, body)) {
        return FAIL(&world->error, IDEM_INVALID, "%s a character, which %s", name, reason);
    }
    return IDEM_OK;
}

// The records of all these commands begin with their body or shape.
static idem_status allow_command(idem_world *world, const struct command *command) {
    if (table_of(world, TABLE_CHARACTERS)->count == 0) {
        return IDEM_OK;
    }
    const idem_body *body = command->record;
    switch (command->type->id) {
    case COMMAND_SET_TYPE:
        return refuse_for_character(world, *body, "body is", "stays kinematic");
    case COMMAND_SET_TARGET:
    case COMMAND_SET_VELOCITY:
    case COMMAND_SET_SPIN:
        return refuse_for_character(world, *body, "body is", "only its own moves take anywhere");
    case COMMAND_CREATE_SHAPE:
        return refuse_for_character(world, *body, "body is", "has one shape");
    case COMMAND_DESTROY_SHAPE:
        return refuse_for_character(world, idem_shape_body(world, *(const idem_shape *)command->record),
                                    "shape is that of", "keeps it");
    case COMMAND_DESTROY_BODY:
    case COMMAND_SET_ENABLED:
        return idem_body_exists(world, *body) ? idm_reserve_farewells(world, body->index) : IDEM_OK;
    default:
        return IDEM_OK;
    }
}

static void applied(idem_world *world, const struct command *command) {
    uint32_t id = command->type->id;
    bool is_gone = id == COMMAND_DESTROY_BODY ||
                   (id == COMMAND_SET_ENABLED && !((const struct body_choice *)command->record)->value);
    if (!is_gone && id != COMMAND_SET_POSE) {
        return;
    }
    idem_body body = *(const idem_body *)command->record;
    if (is_gone) {
        idm_end_meetings_with(world, body);
    }
    uint32_t index = idm_find_character(world, body.index);
    if (index != NO_INDEX && id == COMMAND_DESTROY_BODY) {
        idm_remove_records(edit_table(world, TABLE_CHARACTERS), index, 1);
    } else if (index != NO_INDEX) {
        idm_forget_ground(edit_character(world, index));
    }
}

static const struct command_type *const commands[] = {
    &idm_create_character_command,  &idm_configure_character_command,
    &idm_reshape_character_command, &idm_turn_character_command,
    &idm_reset_character_command,   &idm_drop_character_command,
    &idm_move_character_command,    NULL};

const struct layer idm_character_layer = {.tables = idm_character_tables,
                                          .commands = commands,
                                          .validate = idm_validate_characters,
                                          .rebuild = idm_check_character_shapes,
                                          .join_step = join_step,
                                          .allow_command = allow_command,
                                          .applied = applied};
