// Sets up matches, and plays their turns.
#include "property/match.h"

#include "replay/validate.h"

#include <criterion/criterion.h>
#include <inttypes.h>

#define PICK(dice, ...) \
    ((const double[]){__VA_ARGS__}[dice_below(dice, LENGTH_OF(((const double[]){__VA_ARGS__})))])

enum { SETTING_UP = 1 << 30, GRID = 5, FIRST_SPAWNS = 14 };

static const struct move *const move_lists[] = {body_moves,  shape_moves, terrain_moves, character_moves,
                                                joint_moves, world_moves, rod_moves,     particle_moves};

static void choose_settings(struct match *match, struct dice *dice) {
    idem_world_def *def = &match->def;
    idem_world_def_init(def, sizeof *def, match->dimensions);
    match->unit = match->wild ? PICK(dice, 1, 1.0 / 64, 1024, 0.3, 33) : PICK(dice, 1, 1, 32, 100);
    match->size = match->wild ? PICK(dice, 0.02, 0.5, 0.5, 20) : 0.5;
    def->units_per_metre = IDEM_FX(match->unit);
    def->tick_rate = match->wild ? PICK(dice, 10, 10, 60, 1000) : PICK(dice, 20, 30, 60);
    def->substeps = match->wild ? PICK(dice, 1, 1, 3, 4, 8, 64) : PICK(dice, 2, 4, 5);
    def->gravity.y = IDEM_FX(-10 * match->unit);
    def->bounce_metres_a_second = IDEM_FX(0.25) * dice_below(dice, 5);
    def->hit_metres_a_second = IDEM_FX(0.25) * dice_below(dice, 5);
    def->seed = match->seed;
    def->max_bodies = MATCH_MAX_BODIES;
    def->max_shapes = MATCH_MAX_SHAPES;
    def->lanes = IDEM_LANES_SCALAR; // the only ones in which the checked build sees an overflow
    double far = match->wild ? PICK(dice, 0, 1e6 - 5 * match->size, 5 * match->size - 1e6) : 0;
    match->centre = (idem_vec3){IDEM_FX(far * match->unit), IDEM_FX(far * match->unit), 0};
}

static idem_asset *make_hull(struct dice *dice, size_t count) {
    const struct match *match = dice->match;
    idem_vec2 flat[20];
    idem_vec3 points[20];
    for (size_t i = 0; i < count; i++) {
        idem_fx radius = IDEM_FX(match->size * match->unit);
        flat[i] = idem_vec2_scale(idem_random_direction2(&dice->random), radius);
        points[i] = idem_vec3_scale(idem_random_direction3(&dice->random), radius);
    }
    idem_asset *hull = NULL;
    cr_assert_eq(match->dimensions == 2 ? idem_hull2_create(flat, count, NULL, &hull, NULL)
                                        : idem_hull3_create(points, count, NULL, &hull, NULL),
                 IDEM_OK);
    return hull;
}

// Rough ground: an open chain and a loop, or a height field and a mesh.
static void make_surfaces(struct match *match, struct dice *dice) {
    double size = match->size * match->unit;
    idem_fx cell = IDEM_FX(1.5 * size);
    idem_fx heights[GRID * GRID];
    idem_vec2 line[GRID + 1] = {[GRID] = {0, -2 * cell}};
    idem_vec3 vertices[GRID * GRID];
    uint32_t indices[6 * GRID * GRID];
    size_t used = 0;
    for (uint32_t i = 0; i < GRID * GRID; i++) {
        heights[i] = dice_between(dice, 0, size);
        vertices[i] = (idem_vec3){((int)i % GRID - 2) * cell, heights[i], ((int)i / GRID - 2) * cell};
        line[i % GRID] = flat_vector(vertices[i]);
        if (i % GRID < GRID - 1 && i / GRID < GRID - 1) {
            const uint32_t corners[6] = {i, i + GRID, i + 1, i + 1, i + GRID, i + GRID + 1};
            memcpy(indices + used, corners, sizeof corners);
            used += 6;
        }
    }
    idem_asset **made = match->surfaces;
    if (match->dimensions == 2) {
        idem_chain_create(line, GRID, false, NULL, &made[0], NULL);
        idem_chain_create(line, GRID + 1, true, NULL, &made[1], NULL);
    } else {
        idem_mesh_create(vertices, GRID * GRID, indices, used / 3, NULL, &made[0], NULL);
        idem_height_field_create(heights, GRID, GRID, (idem_vec2){cell, cell}, NULL, &made[1], NULL);
    }
    cr_assert(made[0] && made[1]);
}

struct match match_of(int dimensions, uint64_t seed) {
    struct match match = {.seed = seed, .dimensions = dimensions, .wild = seed % 2 == 1};
    struct dice dice = dice_for(&match, NULL, SETTING_UP);
    choose_settings(&match, &dice);
    for (size_t i = 0; i < MATCH_HULLS; i++) {
        match.hulls[i] = make_hull(&dice, 6 + 7 * i);
    }
    make_surfaces(&match, &dice);
    make_terrains(&match, &dice);
    return match;
}

void match_free(struct match *match) {
    for (size_t i = 0; i < MATCH_HULLS + MATCH_SURFACES; i++) {
        idem_asset_release(i < MATCH_HULLS ? match->hulls[i] : match->surfaces[i - MATCH_HULLS]);
    }
    for (size_t i = 0; i < MATCH_TERRAINS; i++) {
        idem_asset_release(match->terrains[i]);
    }
}

idem_world *match_world(const struct match *match) {
    int d = match->dimensions;
    idem_world *world;
    idem_error error;
    cr_assert_eq(idem_world_create(&match->def, &world, &error), IDEM_OK, "%s", error.message);
    idem_body3_def def = idem_body3_def_of(IDEM_STATIC);
    def.position = match->centre;
    idem_body room = twin_create_body(d, world, &def);
    idem_fx half = IDEM_FX(3.5 * match->size * match->unit);
    for (int side = 0; side < 2 * d; side++) {
        idem_fx at[3] = {0, 0, 0};
        at[side / 2] = side % 2 ? 2 * half : -2 * half;
        idem_shape3_def wall = idem_shape3_def_of(twin_box(d, (idem_vec3){half, half, half}));
        wall.offset = (idem_vec3){at[0], at[1], at[2]};
        if (at[1] > 0) { // rough ground in place of a ceiling
            wall.geometry = idem_asset_geometry(match->surfaces[0]);
            wall.offset.y = -half;
        }
        cr_assert_not(idem_shape_is_null(twin_create_shape(d, world, room, &wall)), "%s",
                      idem_world_error(world)->message);
    }
    idem_shape3_def ground = idem_shape3_def_of(idem_asset_geometry(match->terrains[match->seed % 3 == 1]));
    ground.offset = (idem_vec3){-half, -half - half / 2, 0};
    ground.density = IDEM_FX(0.001);
    cr_assert_not(idem_shape_is_null(twin_create_shape(d, world, room, &ground)));
    return world;
}

const struct move *dice_move(struct dice *dice) {
    const struct move *chosen = NULL;
    uint64_t total = 0;
    for (size_t list = 0; list < LENGTH_OF(move_lists); list++) {
        for (const struct move *move = move_lists[list]; move->play; move++) {
            total += move->weight;
            chosen = dice_below(dice, total) < (uint64_t)move->weight ? move : chosen;
        }
    }
    return chosen;
}

static void require_valid(const struct match *match, const idem_world *world, int turn, const char *after) {
    idem_error error;
    if (idm_world_validate(world, &error) != IDEM_OK) {
        cr_assert_fail("%dD seed %" PRIu64 ", turn %d, after %s: %s", match->dimensions, match->seed, turn,
                       after, error.message);
    }
}

static void play_move(struct dice *dice, idem_world *world, int turn, bool strict) {
    const struct move *move = dice_move(dice);
    uint64_t before = strict ? idem_world_hash(world) : 0;
    idem_status status = move->play(dice, world);
    NOTE(dice, status);
    if (!strict) {
        return;
    }
    const idem_error *error = idem_world_error(world);
    if (status != IDEM_OK &&
        (idem_world_hash(world) != before || error->status != status || !error->message[0])) {
        cr_assert_fail("%dD seed %" PRIu64 ", turn %d: %s was refused (%s), but not cleanly",
                       dice->match->dimensions, dice->match->seed, turn, move->name, error->message);
    }
    require_valid(dice->match, world, turn, move->name);
}

uint64_t match_play(const struct match *match, idem_world *world, int turn, bool strict) {
    if (turn % 2 == 1) {
        idem_status status = idem_world_step(world);
        if (strict) {
            cr_assert_eq(status, IDEM_OK, "%s", idem_world_error(world)->message);
            require_valid(match, world, turn, "a step");
            const char *stale = stale_cache(world);
            cr_assert_null(stale, "%dD seed %" PRIu64 ", turn %d: %s is stale", match->dimensions,
                           match->seed, turn, stale);
        }
        return status;
    }
    struct dice dice = dice_for(match, world, turn);
    uint64_t spawns = turn == 0 ? FIRST_SPAWNS : 0;
    bool is_lull = turn / 60 % 3 == 1; // in which bodies can fall asleep
    uint64_t moves = is_lull ? dice_one_in(&dice, 10) : dice_below(&dice, 8);
    spawns += !is_lull && dice_one_in(&dice, 5);
    for (uint64_t i = 0; i < spawns; i++) {
        spawn_shape(&dice, world, spawn_body(&dice, world));
    }
    for (uint64_t i = 0; i < moves; i++) {
        play_move(&dice, world, turn, strict);
    }
    return dice.digest;
}
