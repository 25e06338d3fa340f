// The slide core: moves a shape through whatever a sweep function tells it of. It knows no world, so it also
// serves games with collision of their own. character.h builds on it, and docs/characters.md explains both.
//
// It serves both dimensions: in 2D, every z is 0. It allocates nothing and keeps nothing.
#ifndef IDEM_SLIDE_H
#define IDEM_SLIDE_H

#include "types.h"

IDEM_BEGIN_C

#define IDEM_MAX_SLIDES 12
#define IDEM_SLIDE_PLANES 4      // that are remembered
#define IDEM_SLIDE_COLLISIONS 32 // more than one move can have

// How a shape moves. Lengths are in the world's units; the defaults are for metres.
typedef struct idem_slide_rules {
    idem_vec3 up;            // of any length but zero (y)
    idem_fx slope_limit;     // in radians, up to 89 degrees (45 degrees)
    idem_fx skin;            // the gap that it keeps to every surface (0.01)
    idem_fx step_height;     // 0 turns steps off (0.3)
    idem_fx roll_height;     // of the edges that a round shape rolls over, steep or not (0)
    idem_fx snap_distance;   // how far it follows the ground down in one move (0.3)
    idem_fx seam_distance;   // the widest gap in the floor that it walks across as if it were not there (0)
    uint32_t max_slides;     // how often it goes on after a collision, 1 to 12 (6)
    bool upright_walls;      // steep surfaces stop walking as upright walls would (true)
    bool keep_wall_velocity; // the returned velocity is not slid against walls (false)
    uint64_t reserved[4];    // zero
} idem_slide_rules;

// A question to the sweep function: what does the shape, grown by `skin`, first run into?
//
// A surface that it starts at is hit at fraction 0 if the move leads into it, and otherwise not at all. One
// that the move enters by less than skin / 256 is best left out, or seams between tiles will catch. Of
// several at one fraction, give the one that faces the move most.
typedef struct idem_slide_cast {
    idem_vec3 from, displacement;
    idem_fx skin;
    bool is_ray; // a point moves in place of the shape, with no skin, and misses what it starts inside
} idem_slide_cast;

typedef struct idem_slide_hit {
    idem_fx fraction;     // of the displacement, from 0 to 1
    idem_vec3 normal;     // of unit length, from the surface to the shape
    idem_vec3 point;      // on the surface
    uint64_t id, feature; // the sweep function's own; they come back in the collisions
} idem_slide_hit;

// Returns whether there is a hit.
typedef bool idem_slide_sweep(void *context, const idem_slide_cast *cast, idem_slide_hit *hit);

typedef struct idem_slide_def {
    uint32_t size;
    idem_slide_rules rules;
    idem_fx half_height; // from the shape's position down to its lowest point
    idem_fx radius;      // from its position to its side
    idem_slide_sweep *sweep;
    void *context;
    idem_vec3 position;     // within ±2^29 along each axis
    idem_vec3 displacement; // within ±2^20, as are the velocity and all lengths
    idem_vec3 velocity;     // it moves nothing, and comes back slid
} idem_slide_def;

IDEM_API void idem_slide_def_init(idem_slide_def *def, size_t size);

static inline idem_slide_def idem_slide_def_default(void) {
    idem_slide_def def;
    idem_slide_def_init(&def, sizeof def);
    return def;
}

// What one move leaves for the next. All zero is none: start with that, and go back to it after a teleport.
// It has no padding, so it can be hashed and saved with the game's state.
typedef struct idem_slide_memory {
    uint32_t footing; // an idem_footing
    uint32_t plane_count;
    idem_vec3 planes[IDEM_SLIDE_PLANES]; // the normals of those that it still touches
    idem_vec3 floor_normal;
    idem_fx floor_rise; // how far above its feet it touches the floor
} idem_slide_memory;

typedef enum idem_footing {
    IDEM_IN_AIR = 0,
    IDEM_STANDING = 1,
    IDEM_PERCHED = 2, // on the edge of a step, which counts as floor however steep the contact is
    IDEM_WEDGED = 3   // held up between walls: not on a floor, but it can step out
} idem_footing;

typedef enum idem_surface { IDEM_FLOOR = 1, IDEM_WALL = 2, IDEM_CEILING = 3 } idem_surface;

typedef struct idem_slide_collision {
    uint32_t surface;   // an idem_surface
    idem_vec3 position; // of the shape
    idem_slide_hit hit;
} idem_slide_collision;

typedef struct idem_slide_result {
    idem_vec3 position, velocity;
    bool on_floor, on_wall, on_ceiling;
    bool blocked; // it was asked to move and could not; standing on a floor is not that
    bool stepped;
    idem_slide_hit floor; // these three are zero unless it is on one
    idem_vec3 wall_normal, ceiling_normal;
    uint32_t collision_count;
    idem_slide_collision collisions[IDEM_SLIDE_COLLISIONS]; // in the order of the slides
} idem_slide_result;

// Makes one move and brings the memory up to date. It refuses a hit that is out of range, as it does a def.
IDEM_API idem_status idem_slide(const idem_slide_def *def, idem_slide_memory *memory,
                                idem_slide_result *result, idem_error *error);

IDEM_END_C
#endif
