// The commands that create characters and change them, but for the move.
#include "character/surroundings.h"
#include "dynamics/bodies.h"
#include "dynamics/forms.h"
#include "dynamics/slots.h"

struct outline {
    uint32_t kind, reserved;
    idem_fx radius, half_length;
    idem_vec3 half_extents;
};

// Sizes are checked with the shape.
#define OUTLINE_FIELDS(record) \
    NAMED_FIELD("kind", record, outline.kind, FIELD_U32, 0, IDEM_BALL, IDEM_BOX), \
        NAMED_FIELD("reserved", record, outline.reserved, FIELD_U32, 0, 0, 0), \
        NAMED_FIELD("radius", record, outline.radius, FIELD_FX, FIELD_ANY, 0, 0), \
        NAMED_FIELD("half_length", record, outline.half_length, FIELD_FX, FIELD_ANY, 0, 0), \
        NAMED_FIELD("half_extents", record, outline.half_extents, FIELD_FX, FIELD_ANY | FIELD_VECTOR, 0, 0)

static idem_status outline_of(const idem_geometry *geometry, struct outline *outline, idem_error *error) {
    TRY(require(geometry, "geometry", error));
    if (geometry->kind < IDEM_BALL || geometry->kind > IDEM_BOX || geometry->asset) {
        return FAIL(error, IDEM_INVALID,
                    "geometry is not a ball, a capsule or a box, as a character's must be");
    }
    *outline = (struct outline){(uint32_t)geometry->kind, 0, geometry->radius, geometry->half_length,
                                geometry->half_extents};
    return IDEM_OK;
}

static idem_status take_outline(idem_world *world, const struct outline *outline, struct shape_spec *spec) {
    spec->kind = outline->kind;
    spec->radius = outline->radius;
    spec->half_length = outline->half_length;
    spec->half_extents = outline->half_extents;
    return idm_check_shape(world, spec, NULL, IDEM_KINEMATIC, &world->error);
}

static struct manner manner_of(const idem_character_def *def) {
    const idem_slide_rules *rules = &def->rules;
    bool is_unit = idm_is_unit(rules->up) && idm_check_up(rules->up, NULL) == IDEM_OK;
    return (struct manner){.up = is_unit ? rules->up : idem_vec3_normalize(rules->up),
                           .slope_limit = rules->slope_limit,
                           .skin = rules->skin,
                           .step_height = rules->step_height,
                           .roll_height = rules->roll_height,
                           .snap_distance = rules->snap_distance,
                           .seam_distance = rules->seam_distance,
                           .max_slides = rules->max_slides,
                           .upright_walls = rules->upright_walls,
                           .keep_wall_velocity = rules->keep_wall_velocity,
                           .mass = def->mass,
                           .push_factor = def->push_factor,
                           .max_push = def->max_push};
}

static idem_status read_def(idem_world *world, const idem_character_def *given, idem_character_def *def) {
    if (!world) {
        return IDEM_INVALID;
    }
    idem_character_def_init(def, sizeof *def, world);
    TRY(idm_def_read(def, sizeof *def, sizeof *def, given, "def", &world->error));
    return idm_require_zeros(def->rules.reserved, COUNT_OF(def->rules.reserved), "rules", &world->error);
}

// ---- Creating

struct new_character {
    struct outline outline;
    struct placement pose;
    idem_material material;
    idem_filter filter;
    uint64_t owner;
    struct manner manner;
};

// With everything checked and reserved, the commands for its body and its shape cannot fail halfway.
static idem_status create_character(idem_world *world, struct command *command) {
    const struct new_character *order = command->record;
    struct new_shape shape = {
        .spec = {.offset.rotation = world->dimensions == 3 ? QUAT_IDENTITY : (idem_quat){0},
                 .density = FX_ONE,
                 .material = order->material,
                 .filter = order->filter,
                 .owner = order->owner}};
    TRY(take_outline(world, &order->outline, &shape.spec));
    TRY(idm_check_up(order->manner.up, &world->error));
    TRY(idm_slot_reserve(world, SHAPE_SLOTS));
    TRY(idm_reserve_leaves(world, IDEM_KINEMATIC, 1));
    TRY(idm_reserve_records(world, TABLE_CHARACTERS, 1));
    struct new_body body = {.type = IDEM_KINEMATIC,
                            .can_sleep = true,
                            .enabled = true,
                            .gyroscopic = true,
                            .pose = order->pose,
                            .gravity_scale = FX_ONE,
                            .owner = order->owner};
    struct command part = {.type = &idm_create_body_command, .record = &body};
    TRY(part.type->apply(world, &part));
    shape.body = command->result.body = part.result.body;
    part = (struct command){.type = &idm_create_shape_command, .record = &shape};
    TRY(part.type->apply(world, &part));
    struct character *character = idm_insert_records(edit_table(world, TABLE_CHARACTERS),
                                                     idm_character_place(world, shape.body.index), 1);
    *character = (struct character){.body = shape.body.index, .flags = IS_FRESH, .manner = order->manner};
    return IDEM_OK;
}

const struct command_type idm_create_character_command = COMMAND_TYPE(
    COMMAND_CREATE_CHARACTER, "create_character", create_character, struct new_character,
    OUTLINE_FIELDS(struct new_character),
    PLACEMENT_FIELDS("position", struct new_character, pose, MAX_POSITION),
    MATERIAL_FIELDS(struct new_character, material), FILTER_FIELDS(struct new_character, filter),
    ANY_FIELD(struct new_character, owner, FIELD_U64), MANNER_FIELDS(struct new_character, manner));

idem_body idem_character_create(idem_world *world, const idem_character_def *given) {
    idem_character_def def;
    struct new_character order = {0};
    if (read_def(world, given, &def) != IDEM_OK ||
        outline_of(&def.geometry, &order.outline, &world->error) != IDEM_OK) {
        return (idem_body){0, 0};
    }
    order.pose.position = def.position;
    if (world->dimensions == 2) {
        order.pose.angle = idem_fx_wrap_angle(def.angle);
    } else {
        order.pose.rotation = as_rotation(def.rotation);
    }
    order.material = def.material;
    order.filter = def.filter;
    order.owner = def.owner;
    order.manner = manner_of(&def);
    struct command command = {.type = &idm_create_character_command, .record = &order};
    return idm_submit(world, &command) == IDEM_OK ? command.result.body : (idem_body){0, 0};
}

// ---- Changing. Every record here begins with its character.

static idem_status find_character(idem_world *world, const struct command *command, uint32_t *index) {
    return idm_check_character(world, *(const idem_body *)command->record, index, &world->error);
}

struct character_manner {
    idem_body body;
    struct manner manner;
};

// What was floor under another up is no longer.
static idem_status configure(idem_world *world, struct command *command) {
    const struct character_manner *order = command->record;
    uint32_t index;
    TRY(find_character(world, command, &index));
    TRY(idm_check_up(order->manner.up, &world->error));
    struct character *character = edit_character(world, index);
    if (vec3_dot(character->manner.up, order->manner.up) < floor_cosine(order->manner.slope_limit)) {
        character->last.memory = (idem_slide_memory){0};
        character->last.floor = (idem_shape){0, 0};
    }
    character->manner = order->manner;
    return IDEM_OK;
}

const struct command_type idm_configure_character_command =
    COMMAND_TYPE(COMMAND_CONFIGURE_CHARACTER, "configure_character", configure, struct character_manner,
                 HANDLE_FIELD(struct character_manner, body), MANNER_FIELDS(struct character_manner, manner));

idem_status idem_character_configure(idem_world *world, idem_body character,
                                     const idem_character_def *given) {
    idem_character_def def;
    TRY(read_def(world, given, &def));
    return submit(world, &idm_configure_character_command,
                  &(struct character_manner){character, manner_of(&def)});
}

struct character_outline {
    idem_body body;
    struct outline outline;
};

static bool is_no_larger(const struct geometry *a, const struct geometry *b) {
    return a->kind == b->kind && a->radius <= b->radius && a->half_length <= b->half_length &&
           vec3_is_zero(vec3_max(vec3_sub(a->half_extents, b->half_extents), VEC3_ZERO));
}

// A shape that is wider, or of another kind, may give way by as much as that makes it stand out.
static idem_status find_room(idem_world *world, const struct character *character,
                             const struct geometry *geometry, idem_vec3 *position) {
    struct surroundings before;
    struct surroundings around;
    idm_surround(&before, world, world->scratch->characters, character, NULL);
    idm_surround(&around, world, world->scratch->characters, character, geometry);
    *position = around.origin =
        vec3_advance(before.origin, character->manner.up, around.half_height - before.half_height);
    if (!is_no_larger(geometry, &before.geometry) && body_at(world, character->body)->enabled) {
        around.all_push = true;
        idem_fx give = geometry->kind == IDEM_BOX && before.geometry.kind != IDEM_BOX
                           ? around.radius
                           : fx_max(around.radius - before.radius, 0);
        struct relief relief = idm_find_relief(&around, VEC3_ZERO, give + give / 2 + character->manner.skin);
        TRY(around.lacks_memory ? FAIL_MEMORY(&world->error) : IDEM_OK);
        if (relief.is_embedded) {
            return FAIL(&world->error, IDEM_NO_ROOM, "geometry has no room where the character is");
        }
        *position = vec3_add(*position, relief.push);
    }
    if (vec3_largest(*position) > world->tuning.max_position) {
        return FAIL(&world->error, IDEM_NO_ROOM,
                    "geometry would take the character out of the world's range");
    }
    return IDEM_OK;
}

static idem_status reshape(idem_world *world, struct command *command) {
    const struct character_outline *order = command->record;
    uint32_t index;
    TRY(find_character(world, command, &index));
    uint32_t body = order->body.index;
    uint32_t shape = shape_of_character(world, body);
    struct shape_spec spec = shape_at(world, shape)->spec;
    TRY(take_outline(world, &order->outline, &spec));
    struct geometry geometry = idm_geometry_of(&spec, NULL);
    struct motion motion = read_motion(world, body);
    TRY(find_room(world, character_at(world, index), &geometry, &motion.pose.position));
    edit_shape(world, shape)->spec = spec;
    write_motion(world, body, &motion);
    idm_update_form(world, shape);
    idm_reshape_body(world, body, IDEM_KINEMATIC, &body_at(world, body)->mass);
    if (body_at(world, body)->enabled) {
        idm_place_body(world, body);
    }
    return IDEM_OK;
}

const struct command_type idm_reshape_character_command =
    COMMAND_TYPE(COMMAND_RESHAPE_CHARACTER, "reshape_character", reshape, struct character_outline,
                 HANDLE_FIELD(struct character_outline, body), OUTLINE_FIELDS(struct character_outline));

idem_status idem_character_set_geometry(idem_world *world, idem_body character,
                                        const idem_geometry *geometry) {
    struct character_outline order = {.body = character};
    TRY(world ? outline_of(geometry, &order.outline, &world->error) : IDEM_INVALID);
    return submit(world, &idm_reshape_character_command, &order);
}

struct character_turn {
    idem_body body;
    idem_fx angle;
    idem_quat rotation;
};

static idem_status turn(idem_world *world, struct command *command) {
    const struct character_turn *order = command->record;
    uint32_t index;
    TRY(find_character(world, command, &index));
    struct body_pose_order pose = {
        order->body, {body_pose(world, order->body.index).position, order->angle, order->rotation}};
    return idm_set_pose_command.apply(world,
                                      &(struct command){.type = &idm_set_pose_command, .record = &pose});
}

const struct command_type idm_turn_character_command =
    COMMAND_TYPE(COMMAND_TURN_CHARACTER, "turn_character", turn, struct character_turn,
                 HANDLE_FIELD(struct character_turn, body),
                 RANGE_FIELD(struct character_turn, angle, FIELD_FX, -IDEM_FX_PI, IDEM_FX_PI),
                 QUAT_FIELD("rotation", struct character_turn, rotation));

static idem_status submit_turn(idem_world *world, int dimensions, struct character_turn order) {
    TRY(idm_check_dimensions(world, dimensions, world ? &world->error : NULL));
    return submit(world, &idm_turn_character_command, &order);
}

idem_status idem_character2_set_angle(idem_world *world, idem_body character, idem_fx angle) {
    return submit_turn(world, 2,
                       (struct character_turn){.body = character, .angle = idem_fx_wrap_angle(angle)});
}

idem_status idem_character3_set_rotation(idem_world *world, idem_body character, idem_quat rotation) {
    return submit_turn(world, 3,
                       (struct character_turn){.body = character, .rotation = as_rotation(rotation)});
}

void idm_forget_ground(struct character *character) {
    character->flags = IS_FRESH;
    character->last = (struct outcome){0};
}

static idem_status reset_or_drop(idem_world *world, struct command *command) {
    uint32_t index;
    TRY(find_character(world, command, &index));
    if (command->type->id == COMMAND_RESET_CHARACTER) {
        idm_forget_ground(edit_character(world, index));
    } else {
        edit_character(world, index)->flags |= IS_DROPPING;
    }
    return IDEM_OK;
}

const struct command_type idm_reset_character_command =
    COMMAND_TYPE(COMMAND_RESET_CHARACTER, "reset_character", reset_or_drop, struct body_only,
                 HANDLE_FIELD(struct body_only, body));
const struct command_type idm_drop_character_command =
    COMMAND_TYPE(COMMAND_DROP_CHARACTER, "drop_character", reset_or_drop, struct body_only,
                 HANDLE_FIELD(struct body_only, body));

idem_status idem_character_reset(idem_world *world, idem_body character) {
    return submit(world, &idm_reset_character_command, &(struct body_only){character});
}

idem_status idem_character_drop_through(idem_world *world, idem_body character) {
    return submit(world, &idm_drop_character_command, &(struct body_only){character});
}
