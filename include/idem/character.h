// Characters: shapes that a game walks about, and that slide, climb steps and ride platforms.
//
// A character is a kinematic body with one shape, and its handle is the body's. So idem_body_destroy,
// idem_body_set_enabled, idem_body_set_owner and idem_shape_set_filter serve it too, and setting its pose is
// a teleport. Commands that would give it a velocity, a target, another type or other shapes are refused.
//
// These structs serve both dimensions: in 2D, every z is 0. docs/characters.md has the whole story.
#ifndef IDEM_CHARACTER_H
#define IDEM_CHARACTER_H

#include "events.h"
#include "query.h"
#include "shape.h"
#include "slide.h"

IDEM_BEGIN_C

typedef struct idem_character_def {
    uint32_t size;
    idem_geometry geometry; // a capsule, a box or a ball
    idem_vec3 position;     // of its centre
    idem_fx angle;          // 2D only
    idem_quat rotation;     // 3D only
    idem_material material; // for the bodies that hit it
    idem_filter filter;
    uint64_t owner; // of its body and its shape

    // idem_character_configure changes these.
    idem_slide_rules rules; // the skin is 1 mm to 1 m, and the other lengths are up to 250 m
    idem_fx mass;           // counts only in pushing (70)
    idem_fx push_factor;    // 0 to 100, where 0 turns pushing off (1)
    idem_fx max_push;       // the farthest that one move takes it out of an overlap (0.5 m)
} idem_character_def;

// The default lengths are in the world's units, or in metres if it is null.
IDEM_API void idem_character_def_init(idem_character_def *def, size_t size, const idem_world *world);

static inline idem_character_def idem_character_def_of(const idem_world *world, idem_geometry geometry) {
    idem_character_def def;
    idem_character_def_init(&def, sizeof def, world);
    def.geometry = geometry;
    return def;
}

// Returns the null handle on failure.
IDEM_API idem_body idem_character_create(idem_world *world, const idem_character_def *def);

IDEM_API bool idem_body_is_character(const idem_world *world, idem_body body);

// Writes at most `capacity`, by rising index, and sets `count` to how many there are in all.
IDEM_API idem_status idem_world_characters(const idem_world *world, idem_body *characters, size_t capacity,
                                           size_t *count, idem_error *error);

// Reads the character as it is now into an initialised def.
IDEM_API idem_status idem_character_read(const idem_world *world, idem_body character,
                                         idem_character_def *def, idem_error *error);

// Takes the def's rules, mass, push_factor and max_push, and leaves the rest.
IDEM_API idem_status idem_character_configure(idem_world *world, idem_body character,
                                              const idem_character_def *def);

// Keeps its feet where they are. Where there is no room, it changes nothing and returns IDEM_NO_ROOM.
IDEM_API idem_status idem_character_set_geometry(idem_world *world, idem_body character,
                                                 const idem_geometry *geometry);

// Turns it about its centre, and keeps its memory. The next move resolves any overlap.
IDEM_API idem_status idem_character2_set_angle(idem_world *world, idem_body character, idem_fx angle);
IDEM_API idem_status idem_character3_set_rotation(idem_world *world, idem_body character, idem_quat rotation);

// Forgets the floor and the planes that it touched, as a teleport does.
IDEM_API idem_status idem_character_reset(idem_world *world, idem_body character);

// Lets it fall through the one-way shapes that it stands on.
IDEM_API idem_status idem_character_drop_through(idem_world *world, idem_body character);

// ---- Moving

// Whether what the character has run into stops it. It is asked once a move about a shape, or a cell of a
// grid. It must not change the world. A recording keeps its answers, and so replays without it.
typedef bool idem_move_filter(void *context, const idem_world *world, const idem_hit *hit);

// Give a velocity or a displacement, not both. Either is relative to the floor, and gravity is not added.
typedef struct idem_move {
    uint32_t size;
    idem_vec3 velocity;
    idem_vec3 displacement; // within ±500 m along each axis
    idem_fx ticks;          // how long the move takes, from 1/1024 to 10 ticks (1)
    idem_move_filter *filter;
    void *context;
} idem_move;

IDEM_API void idem_move_init(idem_move *move, size_t size);

static inline idem_move idem_move_at(idem_vec3 velocity) {
    idem_move move;
    idem_move_init(&move, sizeof move);
    move.velocity = velocity;
    return move;
}

static inline idem_move idem_move_by(idem_vec3 displacement) {
    idem_move move;
    idem_move_init(&move, sizeof move);
    move.displacement = displacement;
    return move;
}

// As the last move left it. This is world state, so it rolls back.
typedef struct idem_character_state {
    idem_vec3 position;
    idem_vec3 velocity; // what was asked for, slid against every plane that it met
    bool on_floor, on_wall, on_ceiling;
    bool blocked;  // it was asked to move and could not; standing on a floor is not that
    bool embedded; // it is inside something, and was not pushed all the way out
    bool crushed;  // that is because something that moves presses it against something else
    bool landed, stepped;
    idem_vec3 floor_normal, wall_normal, ceiling_normal; // zero unless it is on one
    idem_body floor;                                     // the body that carries it, or null
    idem_vec3 floor_velocity;                            // underfoot, now; a jump may add it
    uint64_t reserved[4];
} idem_character_state;

typedef struct idem_collision {
    uint32_t surface; // an idem_surface
    uint32_t reserved;
    idem_party a, b;    // the character, and what it met
    idem_vec3 position; // the character's
    idem_vec3 point;    // on b
    idem_vec3 normal;   // out of b
    idem_fx speed;      // of approach along the normal, relative to b, before any sliding
} idem_collision;

// The lists stay valid through other commands, until the next move in this world.
typedef struct idem_move_result {
    idem_character_state state;
    const idem_collision *collisions; // all, in the order of the slides
    const idem_collision *touched;    // the first with each body
    const idem_collision *supports;   // one for each body that it stands on
    size_t collision_count, touched_count, support_count;
} idem_move_result;

// The result may be null. The next step reports the move's touch, part and land events.
IDEM_API idem_status idem_character_move(idem_world *world, idem_body character, const idem_move *move,
                                         idem_move_result *result);

IDEM_API idem_status idem_character_read_state(const idem_world *world, idem_body character,
                                               idem_character_state *state, idem_error *error);

// Finds the floor that it would come to stand on within a distance straight down, and changes nothing. A wall
// in the way is a miss, with a null body in the hit.
IDEM_API idem_status idem_character_probe_floor(const idem_world *world, idem_body character,
                                                idem_fx distance, idem_hit *hit, idem_error *error);

IDEM_END_C
#endif
