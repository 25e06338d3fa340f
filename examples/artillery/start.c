// Builds a battle from a level: see islands.level.
#include "artillery.h"

static const idem_block_field fighter_fields[] = {
    IDEM_BLOCK_FIELD(fighter, body, IDEM_TYPE_HANDLE),
    IDEM_BLOCK_FIELD(fighter, knock, IDEM_TYPE_VEC2),
    IDEM_BLOCK_FIELD(fighter, health, IDEM_TYPE_U32),
    IDEM_BLOCK_FIELD(fighter, reload, IDEM_TYPE_U32),
};

// With these, the hash is the same in either byte order, and a desync is reported by name.
static const idem_block_field battle_fields[] = {
    IDEM_BLOCK_FIELD(battle, ground, IDEM_TYPE_HANDLE),
    IDEM_BLOCK_FIELD(battle, fighter_count, IDEM_TYPE_U32),
    IDEM_BLOCK_FIELD(battle, shots, IDEM_TYPE_U32),
    IDEM_BLOCK_STRUCTS(battle, fighters, fighter, MAX_FIGHTERS, fighter_fields),
};

typedef struct building {
    battle state;
    uint32_t player_count;
    idem_random random;
} building;

// Returns the null handle on failure.
static idem_shape add_body(idem_world *world, idem_body_type type, idem_vec2 position,
                           const idem_shape2_def *shape) {
    idem_body2_def def = idem_body2_def_of(type);
    def.position = position;
    idem_body body = idem_body2_create(world, &def);
    return idem_body_is_null(body) ? (idem_shape){0} : idem_shape2_create(world, body, shape);
}

// An empty map of 64 by 32 metres, over a sea that swallows what falls in.
static idem_status add_map(idem_world *world, battle *state, const idem_allocator *allocator,
                           idem_error *error) {
    idem_grid_def grid = idem_grid_def_of(IDEM_FX(0.125), 512, 256, 1);
    idem_asset *bitmask;
    TRY(idem_bitmask_create(&grid, allocator, &bitmask, error));
    idem_shape2_def ground = idem_shape2_def_of(idem_asset_geometry(bitmask));
    ground.density = IDEM_FX(100);
    state->ground = add_body(world, IDEM_STATIC, IDEM_VEC2(0, 0), &ground);
    idem_asset_release(bitmask);
    TRY(CREATED(world, state->ground));

    idem_shape2_def sea = idem_shape2_def_of(idem_box2(IDEM_VEC2(300, 4)));
    sea.sensor = true;
    return CREATED(world, add_body(world, IDEM_STATIC, IDEM_VEC2(32, -4.5), &sea));
}

static idem_status add_hill(idem_world *world, void *context, const idem_fx *n, idem_error *error) {
    (void)error;
    const building *site = context;
    idem_geometry brush = idem_ball(n[2]);
    return idem_terrain2_fill(world, site->state.ground, &brush, (idem_pose2){{n[0], n[1]}, 0}, 1, NULL);
}

static idem_status add_cave(idem_world *world, void *context, const idem_fx *n, idem_error *error) {
    (void)error;
    const building *site = context;
    idem_geometry brush = idem_ball(n[2]);
    return idem_terrain2_carve(world, site->state.ground, &brush, (idem_pose2){{n[0], n[1]}, 0}, NULL);
}

static idem_status add_ledge(idem_world *world, void *context, const idem_fx *n, idem_error *error) {
    (void)context, (void)error;
    idem_shape2_def ledge = idem_shape2_def_of(idem_box2((idem_vec2){n[2] / 2, IDEM_FX(0.1)}));
    ledge.one_way = IDEM_VEC2(0, 1);
    return CREATED(world, add_body(world, IDEM_STATIC, (idem_vec2){n[0], n[1]}, &ledge));
}

static idem_status add_crate(idem_world *world, void *context, const idem_fx *n, idem_error *error) {
    (void)context, (void)error;
    idem_shape2_def crate = idem_shape2_def_of(idem_box2(IDEM_VEC2(0.4, 0.4)));
    crate.density = IDEM_FX(30);
    return CREATED(world, add_body(world, IDEM_DYNAMIC, (idem_vec2){n[0], n[1]}, &crate));
}

static idem_status add_fighter(idem_world *world, void *context, const idem_fx *n, idem_error *error) {
    (void)error;
    building *site = context;
    if (site->state.fighter_count == site->player_count) {
        return IDEM_OK;
    }
    idem_character_def def = idem_character_def_of(world, idem_capsule(IDEM_FX(0.35), IDEM_FX(0.3)));
    def.position = (idem_vec3){n[0] + idem_random_fx(&site->random, -IDEM_FX_ONE, IDEM_FX_ONE), n[1], 0};
    def.owner = FIRST_FIGHTER + site->state.fighter_count;
    fighter *added = &site->state.fighters[site->state.fighter_count++];
    *added = (fighter){.body = idem_character_create(world, &def), .health = 100, .reload = TICK_RATE};
    return CREATED(world, added->body);
}

idem_status artillery_start(void *context, idem_world *world, const idem_setup *setup, idem_error *error) {
    (void)context;
    static const level_word words[] = {{"hill", 3, add_hill},
                                       {"cave", 3, add_cave},
                                       {"ledge", 3, add_ledge},
                                       {"crate", 2, add_crate},
                                       {"start", 2, add_fighter}};
    if (setup->player_count < 2 || setup->player_count > MAX_FIGHTERS) {
        return refuse_setup(error, "artillery is for 2 to 4 players");
    }
    building site = {.player_count = setup->player_count, .random = idem_random_seeded(setup->seed)};
    TRY(add_map(world, &site.state, &setup->allocator, error));
    TRY(build_level(setup, words, COUNT(words), world, &site, error));
    if (site.state.fighter_count < setup->player_count) {
        return refuse_setup(error, "the level has fewer starts than there are players");
    }
    TRY(CREATED(world,
                idem_block_create(world, "battle", sizeof(battle), battle_fields, COUNT(battle_fields))));
    return STORE(world, "battle", &site.state);
}
