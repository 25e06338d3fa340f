// The character layer's tables, commands and buffers. records.c describes the tables' fields.
#ifndef IDEM_CHARACTER_RECORDS_H
#define IDEM_CHARACTER_RECORDS_H

#include "character/slide.h"
#include "dynamics/commands.h"
#include "dynamics/motion.h"
#include "dynamics/scratch.h"
#include "idem/character.h"

// Permanent.
enum { TABLE_CHARACTERS = 50, TABLE_MEETINGS = 51, TABLE_CROSSINGS = 52 };
enum {
    COMMAND_CREATE_CHARACTER = 160,
    COMMAND_CONFIGURE_CHARACTER,
    COMMAND_RESHAPE_CHARACTER,
    COMMAND_TURN_CHARACTER,
    COMMAND_RESET_CHARACTER,
    COMMAND_DROP_CHARACTER,
    COMMAND_MOVE_CHARACTER
};

extern const struct table_type *const idm_character_tables[];
extern const struct command_type idm_create_character_command, idm_configure_character_command,
    idm_reshape_character_command, idm_turn_character_command, idm_reset_character_command,
    idm_drop_character_command, idm_move_character_command;
extern const struct layer idm_character_layer;

// In metres.
#define MIN_SKIN (FX_RATIO(1, 1000) - 2)
#define MAX_SKIN FX_ONE
#define MAX_MOVE FX_INT(500)

// What idem_character_configure sets.
struct manner {
    idem_vec3 up; // of unit length
    idem_fx slope_limit, skin, step_height, roll_height, snap_distance, seam_distance;
    uint32_t max_slides;
    uint8_t upright_walls, keep_wall_velocity, reserved[2];
    idem_fx mass, push_factor, max_push;
};

// NOLINTBEGIN(bugprone-macro-parentheses): `at` is a member's name
#define REACH_FIELD(record, at, member) \
    NAMED_FIELD(#member, record, at.member, FIELD_FX, FIELD_METRES, 0, MAX_MOVING_SIDE)
#define MANNER_FIELDS(record, at) \
    SPATIAL_FIELD("up", record, at.up, 0, FX_ONE + 64), \
        NAMED_FIELD("slope_limit", record, at.slope_limit, FIELD_FX, 0, 0, MAX_SLOPE_LIMIT), \
        NAMED_FIELD("skin", record, at.skin, FIELD_FX, FIELD_METRES, MIN_SKIN, MAX_SKIN), \
        REACH_FIELD(record, at, step_height), REACH_FIELD(record, at, roll_height), \
        REACH_FIELD(record, at, snap_distance), REACH_FIELD(record, at, seam_distance), \
        NAMED_FIELD("max_slides", record, at.max_slides, FIELD_U32, 0, 1, IDEM_MAX_SLIDES), \
        NAMED_FIELD("upright_walls", record, at.upright_walls, FIELD_U8, 0, 0, 1), \
        NAMED_FIELD("keep_wall_velocity", record, at.keep_wall_velocity, FIELD_U8, 0, 0, 1), \
        NAMED_FIELD("reserved", record, at.reserved, FIELD_U8, 0, 0, 0), \
        NAMED_FIELD("mass", record, at.mass, FIELD_FX, 0, MIN_MASS, MAX_MASS), \
        NAMED_FIELD("push_factor", record, at.push_factor, FIELD_FX, 0, 0, FX_INT(100)), \
        REACH_FIELD(record, at, max_push)
// NOLINTEND(bugprone-macro-parentheses)

enum character_flag {
    IS_FRESH = 1,    // it has not come clear of everything since it was created or teleported
    IS_DROPPING = 2, // through the one-way shapes that it stands on
    ON_WALL = 4,
    ON_CEILING = 8,
    IS_BLOCKED = 16,
    IS_EMBEDDED = 32,
    IS_CRUSHED = 64,
    HAS_LANDED = 128,
    HAS_STEPPED = 256,
    ALL_CHARACTER_FLAGS = 511
};

// What a move leaves.
struct outcome {
    idem_slide_memory memory;
    idem_vec3 velocity, wall_normal, ceiling_normal;
    idem_shape floor; // it may be stale
    idem_fx flight;   // how far it has risen and fallen since it left the floor, up to 2 m
};

// The table is sorted by body. Between steps that body is kinematic, still, and has one centred shape.
struct character {
    uint32_t body, flags;
    struct manner manner;
    struct outcome last;
};

// A body that a character's moves touch, as the events have told it. The table is sorted by character.
struct meeting {
    idem_party character, other;
};

// A sensor that a move went through since the last step.
struct sensor_crossing {
    idem_shape sensor, visitor;
};

TABLE_ACCESS(character, struct character, TABLE_CHARACTERS)
TABLE_ACCESS(meeting, struct meeting, TABLE_MEETINGS)
TABLE_ACCESS(crossing, struct sensor_crossing, TABLE_CROSSINGS)

// The scratch's buffers. The first are those of struct surroundings.
enum character_buffer {
    BUFFER_SHAPES,    // keyed
    BUFFER_OBSTACLES, // struct obstacle
    BUFFER_PARTS,     // struct near_part
    BUFFER_VERDICTS,  // struct verdict
    BUFFER_ANSWERS,   // a byte for each question to a move's filter
    SURROUNDING_BUFFERS,
    BUFFER_REPORT = SURROUNDING_BUFFERS, // idem_collision: the lists of the last move
    BUFFER_NEXT_REPORT,                  // those of the move in hand
    BUFFER_SENSORS,                      // keyed: those that it crossed
    BUFFER_RIDERS                        // struct rider
};

static inline struct buffer *character_buffer(idem_world *world, enum character_buffer which) {
    return &world->scratch->characters[which];
}

static inline uint32_t shape_of_character(const idem_world *world, uint32_t body) {
    return body_links_at(world, body)->first_shape;
}

// ---- records.c

// Where the body's record is or would be, and its index or NO_INDEX.
uint32_t idm_character_place(const idem_world *world, uint32_t body);
uint32_t idm_find_character(const idem_world *world, uint32_t body);

// Refuses a null world, and a handle that is not that of a character.
idem_status idm_check_character(const idem_world *world, idem_body body, uint32_t *index, idem_error *error);

idem_status idm_check_up(idem_vec3 up, idem_error *error);
idem_status idm_reserve_records(idem_world *world, int id, size_t more);
void *idm_insert_records(struct table *table, uint32_t first, uint32_t count); // after reserving
void idm_remove_records(struct table *table, uint32_t first, uint32_t count);

idem_status idm_validate_characters(const idem_world *world, idem_error *error);
idem_status idm_check_character_shapes(idem_world *world, idem_error *error); // once the caches are there

// ---- meetings.c

// Makes room for this many new meetings, and for the events of as many and of all the character's old ones.
idem_status idm_reserve_meetings(idem_world *world, uint32_t body, size_t count);
void idm_queue_event(idem_world *world, const idem_event *event); // after reserving

idem_event idm_event_of(idem_event_type type, const idem_collision *collision);
bool idm_is_meeting(const idem_world *world, idem_body character, idem_body other);

// These tell what begins and ends.
void idm_meet(idem_world *world, const idem_collision *collision);
void idm_end_meetings_but(idem_world *world, uint32_t body, const idem_collision *kept, size_t count);

// For a body that is about to be destroyed or disabled, and once it has been.
idem_status idm_reserve_farewells(idem_world *world, uint32_t body);
void idm_end_meetings_with(idem_world *world, idem_body body);

// Takes out of a step's events the touches and partings of contacts that moves have told already.
void idm_drop_repeated_events(idem_world *world);

// ---- carry.c

// Of a shape's surface at a point: its body's, and its own if it is a conveyor.
idem_vec3 idm_surface_velocity(const idem_world *world, uint32_t shape, idem_vec3 point, idem_vec3 normal);

// That of the floor that carries a character, underfoot.
idem_vec3 idm_floor_velocity(const idem_world *world, const struct character *character);

// Puts a character's body at a position that is in range. It cannot fail.
void idm_shift_character(idem_world *world, uint32_t body, idem_vec3 position);

idem_status idm_board_riders(idem_world *world);
idem_status idm_carry_riders(idem_world *world);

// ---- crossings.c

// Adds to BUFFER_SENSORS those that the character's shape enters on a straight way.
idem_status idm_find_crossings(idem_world *world, uint32_t body, idem_vec3 from, idem_vec3 to);
void idm_keep_crossings(idem_world *world, uint32_t body); // after reserving
idem_status idm_hand_over_crossings(idem_world *world);    // to the step

// ---- commands.c

void idm_forget_ground(struct character *character);

// ---- reading.c

idem_slide_rules idm_rules_of(const struct manner *manner);
idem_character_state idm_character_state(const idem_world *world, const struct character *character);

#endif
