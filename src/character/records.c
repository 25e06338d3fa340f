// Describes the character layer's tables, keeps them in order, and checks them after a load.
#include "character/records.h"

#include "dynamics/layer.h"

#define DIRECTION_FIELD(name, member) SPATIAL_FIELD(name, struct character, member, 0, 2 * FX_ONE)

static const struct field character_fields[] = {
    INDEX_FIELD(struct character, body, TABLE_BODIES, 0),
    RANGE_FIELD(struct character, flags, FIELD_U32, 0, ALL_CHARACTER_FLAGS),
    MANNER_FIELDS(struct character, manner),
    NAMED_FIELD("footing", struct character, last.memory.footing, FIELD_U32, 0, IDEM_IN_AIR, IDEM_WEDGED),
    NAMED_FIELD("plane_count", struct character, last.memory.plane_count, FIELD_U32, 0, 0, IDEM_SLIDE_PLANES),
    DIRECTION_FIELD("plane_0", last.memory.planes[0]),
    DIRECTION_FIELD("plane_1", last.memory.planes[1]),
    DIRECTION_FIELD("plane_2", last.memory.planes[2]),
    DIRECTION_FIELD("plane_3", last.memory.planes[3]),
    DIRECTION_FIELD("floor_normal", last.memory.floor_normal),
    NAMED_FIELD("floor_rise", struct character, last.memory.floor_rise, FIELD_FX, FIELD_METRES, 0,
                2 * MAX_MOVING_SIDE),
    SPATIAL_FIELD("velocity", struct character, last.velocity, FIELD_METRES, MAX_SPEED + FX_ONE),
    DIRECTION_FIELD("wall_normal", last.wall_normal),
    DIRECTION_FIELD("ceiling_normal", last.ceiling_normal),
    NAMED_FIELD("floor", struct character, last.floor, FIELD_U32, FIELD_ANY, 0, 0),
    NAMED_FIELD("flight", struct character, last.flight, FIELD_FX, FIELD_METRES, 0, 2 * MAX_SKIN),
};

// NOLINTBEGIN(bugprone-macro-parentheses): `side` is a member's name
#define MEETING_FIELDS(side) \
    ANY_FIELD(struct meeting, side.body, FIELD_U32), ANY_FIELD(struct meeting, side.shape, FIELD_U32), \
        ANY_FIELD(struct meeting, side.body_owner, FIELD_U64), \
        ANY_FIELD(struct meeting, side.shape_owner, FIELD_U64), \
        ANY_FIELD(struct meeting, side.material, FIELD_U64), \
        ANY_FIELD(struct meeting, side.feature, FIELD_U64), ANY_FIELD(struct meeting, side.cell, FIELD_U64)
// NOLINTEND(bugprone-macro-parentheses)

static const struct field meeting_fields[] = {MEETING_FIELDS(character), MEETING_FIELDS(other)};

static const struct field crossing_fields[] = {HANDLE_FIELD(struct sensor_crossing, sensor),
                                               HANDLE_FIELD(struct sensor_crossing, visitor)};

const struct table_type *const idm_character_tables[] = {
    &(const struct table_type){TABLE_CHARACTERS, 0, 0, 0,
                               RECORD_TYPE("characters", struct character, character_fields)},
    &(const struct table_type){TABLE_MEETINGS, 0, 0, 0,
                               RECORD_TYPE("meetings", struct meeting, meeting_fields)},
    &(const struct table_type){TABLE_CROSSINGS, 0, 0, 0,
                               RECORD_TYPE("crossings", struct sensor_crossing, crossing_fields)},
    NULL};

uint32_t idm_character_place(const idem_world *world, uint32_t body) {
    uint32_t low = 0;
    for (uint32_t high = table_of(world, TABLE_CHARACTERS)->count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (character_at(world, middle)->body < body) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

uint32_t idm_find_character(const idem_world *world, uint32_t body) {
    uint32_t index = idm_character_place(world, body);
    bool is_there =
        index < table_of(world, TABLE_CHARACTERS)->count && character_at(world, index)->body == body;
    return is_there ? index : NO_INDEX;
}

idem_status idm_check_character(const idem_world *world, idem_body body, uint32_t *index, idem_error *error) {
    TRY(idm_check_body(world, body, "character", error));
    *index = idm_find_character(world, body.index);
    return *index != NO_INDEX ? IDEM_OK : FAIL(error, IDEM_INVALID, "character is a body, but no character");
}

idem_status idm_check_up(idem_vec3 up, idem_error *error) {
    if (fx_abs(vec3_dot(up, up) - FX_ONE) > 64) {
        return FAIL(error, IDEM_INVALID, "up is %s", vec3_is_zero(up) ? "zero" : "not of unit length");
    }
    return IDEM_OK;
}

idem_status idm_reserve_records(idem_world *world, int id, size_t more) {
    struct table *table = edit_table(world, id);
    bool has_room =
        more < UINT32_MAX - table->count && idm_table_reserve(table, table->count + (uint32_t)more);
    return has_room ? IDEM_OK : FAIL_MEMORY(&world->error);
}

void *idm_insert_records(struct table *table, uint32_t first, uint32_t count) {
    uint32_t after = table->count - first;
    idm_table_set_count(table, table->count + count);
    unsigned char *place = idm_table_write_range(table, first, count + after);
    memmove(place + (size_t)count * table->record_size, place, (size_t)after * table->record_size);
    return place;
}

void idm_remove_records(struct table *table, uint32_t first, uint32_t count) {
    if (count == 0) {
        return;
    }
    uint32_t after = table->count - first - count;
    unsigned char *place = idm_table_write_range(table, first, count + after);
    memmove(place, place + (size_t)count * table->record_size, (size_t)after * table->record_size);
    idm_table_set_count(table, table->count - count);
}

idem_status idm_validate_characters(const idem_world *world, idem_error *error) {
    for (uint32_t i = 0; i < table_of(world, TABLE_CHARACTERS)->count; i++) {
        const struct character *character = character_at(world, i);
        const struct body *body = body_at(world, character->body);
        struct motion motion = read_motion(world, character->body);
        MUST(i == 0 || character_at(world, i - 1)->body < character->body,
             "characters: they are out of order");
        MUST(body->type == IDEM_KINEMATIC && body->target == TARGET_NONE && vec3_is_zero(motion.velocity) &&
                 vec3_is_zero(motion.spin),
             "characters: the body of one is not kinematic, or moves by itself");
        MUST(idm_check_up(character->manner.up, NULL) == IDEM_OK &&
                 idm_is_slide_memory(&character->last.memory),
             "characters: a direction of one is not of unit length");
    }
    for (uint32_t i = 0; i < table_of(world, TABLE_MEETINGS)->count; i++) {
        uint32_t body = meeting_at(world, i)->character.body.index;
        MUST(idm_find_character(world, body) != NO_INDEX &&
                 (i == 0 || meeting_at(world, i - 1)->character.body.index <= body),
             "meetings: they are out of order, or not of characters");
    }
    return IDEM_OK;
}

idem_status idm_check_character_shapes(idem_world *world, idem_error *error) {
    for (uint32_t i = 0; i < table_of(world, TABLE_CHARACTERS)->count; i++) {
        const struct body_links *links = body_links_at(world, character_at(world, i)->body);
        MUST(links->first_shape != NO_INDEX && links->first_shape == links->last_shape,
             "characters: one has no shape, or several");
        const struct form *form = form_at(world, links->first_shape);
        MUST(form->geometry.kind <= IDEM_BOX && form->centred && !form->sensor,
             "characters: the shape of one is not a solid ball, capsule or box at its centre");
    }
    return IDEM_OK;
}
