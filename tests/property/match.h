// A match: a crowded little world and a script of random commands, all made from one seed.
//
// Even turns issue commands and odd ones step. What a turn does depends on the seed, its number and the world
// alone, so it can be played again on any copy of that world.
//
// To cover a new command, write a move for it and add it to a list in a moves_*.c file. For a new list, see
// `move_lists` in match.c; for a new query, observe.c.
#ifndef TESTS_PROPERTY_MATCH_H
#define TESTS_PROPERTY_MATCH_H

#include "property/twins.h"

#include <stdlib.h>

#define LENGTH_OF(array) (sizeof(array) / sizeof((array)[0]))

enum {
    MATCH_HULLS = 3,
    MATCH_SURFACES = 2,
    MATCH_TERRAINS = 4,
    MATCH_MAX_BODIES = 24,
    MATCH_MAX_SHAPES = 48
};

struct match {
    uint64_t seed;
    int dimensions;
    bool wild; // whether it goes to the ends of the stated ranges
    idem_world_def def;
    double unit;      // units a metre
    double size;      // of a usual shape, in metres
    idem_vec3 centre; // of the room
    idem_asset *hulls[MATCH_HULLS], *surfaces[MATCH_SURFACES], *terrains[MATCH_TERRAINS];
};

struct match match_of(int dimensions, uint64_t seed); // odd seeds are wild
void match_free(struct match *match);

// An empty room.
idem_world *match_world(const struct match *match);

// ---- Drawing (dice.c). Now and then a number is far out of range, or a handle is stale.

struct dice {
    const struct match *match;
    const idem_world *world;
    idem_random random;
    uint64_t digest; // of all that was noted
};

struct dice dice_for(const struct match *match, const idem_world *world, uint64_t purpose);
void dice_note(struct dice *dice, const void *bytes, size_t size);
#define NOTE(dice, value) dice_note(dice, &(value), sizeof(value))

uint64_t dice_below(struct dice *dice, uint64_t bound);
bool dice_one_in(struct dice *dice, uint64_t odds);
idem_fx dice_between(struct dice *dice, double low, double high); // never out of range

// From `low` to `high`, but in a wild match sometimes anything from `least` to `most`, or one of those.
idem_fx dice_number(struct dice *dice, double low, double high, double least, double most);

// Each part is within ±usual, or in a wild match ±most.
idem_vec3 dice_vector(struct dice *dice, double usual, double most);
idem_vec3 dice_spin(struct dice *dice, double usual, double most);
idem_vec3 dice_offset(struct dice *dice, double sizes, double most_metres);
idem_vec3 dice_point(struct dice *dice); // mostly in the room
idem_pose3 dice_pose(struct dice *dice);
idem_quat dice_rotation(struct dice *dice);
idem_geometry dice_convex(struct dice *dice);
uint64_t dice_layers(struct dice *dice);
idem_body dice_body(struct dice *dice); // seldom the room
idem_shape dice_shape(struct dice *dice);

// ---- Moves

// A move issues one command, and notes what it gives back.
struct move {
    const char *name;
    int weight;
    idem_status (*play)(struct dice *dice, idem_world *world);
};

#define MOVE(weight, function) \
    { #function, weight, function }

extern const struct move body_moves[], shape_moves[], terrain_moves[], character_moves[], joint_moves[],
    world_moves[]; // each ends with {0}
extern const struct move rod_moves[], particle_moves[];

const struct move *dice_move(struct dice *dice);
void make_terrains(struct match *match, struct dice *dice); // a grid and a field, then loose ones
idem_body spawn_body(struct dice *dice, idem_world *world);
idem_shape spawn_shape(struct dice *dice, idem_world *world, idem_body body);

static inline idem_status status_of_creation(const idem_world *world, uint32_t generation) {
    return generation != 0 ? IDEM_OK : idem_world_error(world)->status;
}

// Returns a digest of the statuses and handles that the turn got. When `strict`, it also asserts after every
// move that the world is valid, and that a refusal gave a reason and left the hash alone; and after a step,
// that no cache is stale.
uint64_t match_play(const struct match *match, idem_world *world, int turn, bool strict);

// Names a cache that a load would make otherwise, or returns null (caches.c).
const char *stale_cache(const idem_world *world);

// ---- Observing (observe.c): digests of what a game can read

uint64_t observe_events(const idem_world *world);
void observe_joints(struct dice *dice); // moves_joint.c
uint64_t observe_answers(const struct match *match, const idem_world *world, int turn);

// For longer runs by hand: the number in an environment variable, or `usual`.
static inline uint64_t number_from_environment(const char *name, uint64_t usual) {
    const char *text = getenv(name);
    return text ? strtoull(text, NULL, 10) : usual;
}

#endif
