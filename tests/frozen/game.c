// The game of the frozen runs. It leaves all that it can at the defaults, which its runs therefore pin.
//
// A level is one byte, the height of the ground. A player's input is a direction from 0 to 4, plus 8 to dig;
// the server's is how high to drop a ragdoll from.
#include "answers.h"

#define ONE IDEM_FX_ONE

#define TRY(call) \
    do { \
        idem_status tried = (call); \
        if (tried != IDEM_OK) { \
            return tried; \
        } \
    } while (0)

#define CREATED(world, handle) ((handle).generation != 0 ? IDEM_OK : idem_world_error(world)->status)

enum { WIDTH = 24, DIG = 8, GOAL = 20 };

struct state {
    idem_shape ground;
    idem_body walkers[FROZEN_PLAYERS];
    uint64_t dug, goal_tick;
};

static const idem_block_field fields[] = {
    IDEM_BLOCK_FIELD(struct state, ground, IDEM_TYPE_HANDLE),
    IDEM_BLOCK_ARRAY(struct state, walkers, IDEM_TYPE_HANDLE, FROZEN_PLAYERS),
    IDEM_BLOCK_FIELD(struct state, dug, IDEM_TYPE_U64),
    IDEM_BLOCK_FIELD(struct state, goal_tick, IDEM_TYPE_U64)};

static idem_status read_state(const idem_world *world, struct state *state, idem_error *error) {
    return idem_block_read(world, idem_block_find(world, "state"), 0, state, sizeof *state, error);
}

static idem_status add_ground(idem_world *world, int height, struct state *state, idem_error *error) {
    idem_cell_block slab = {{0, 0, 0}, {WIDTH, height, WIDTH}, 1};
    idem_grid_def def = idem_grid_def_of(ONE / 4, WIDTH, 8, WIDTH);
    def.blocks = &slab;
    def.block_count = 1;
    idem_asset *grid;
    TRY(idem_voxels_create(&def, NULL, &grid, error));
    idem_body3_def body = idem_body3_def_of(IDEM_STATIC);
    idem_shape3_def shape = idem_shape3_def_of(idem_asset_geometry(grid));
    state->ground = idem_shape3_create(world, idem_body3_create(world, &body), &shape);
    idem_asset_release(grid);
    return CREATED(world, state->ground);
}

static idem_status start(void *context, idem_world *world, const idem_setup *setup, idem_error *error) {
    (void)context;
    struct state state = {.dug = setup->previous ? 1 : 0};
    int height = *(const uint8_t *)setup->level;
    TRY(add_ground(world, height, &state, error));
    for (int player = 0; player < FROZEN_PLAYERS; player++) {
        idem_character_def def = idem_character_def_of(world, idem_capsule(ONE / 4, ONE / 2));
        def.position = idem_vec3_of((2 + 2 * player) * ONE, height * ONE / 4 + ONE, 3 * ONE);
        state.walkers[player] = idem_character_create(world, &def);
        TRY(CREATED(world, state.walkers[player]));
    }
    idem_block block = idem_block_create(world, "state", sizeof state, fields, LENGTH_OF(fields));
    return idem_block_write(world, block, 0, &state, sizeof state);
}

static idem_status play(idem_world *world, idem_body walker, uint8_t input, struct state *state) {
    static const int ways[5][2] = {{0, 0}, {2, 0}, {0, 2}, {-2, 0}, {0, -2}};
    const int *way = ways[input % DIG];
    idem_move move = idem_move_at(idem_vec3_of(way[0] * ONE, -3 * ONE, way[1] * ONE));
    idem_move_result moved;
    TRY(idem_character_move(world, walker, &move, &moved));
    if (input < DIG) {
        return IDEM_OK;
    }
    idem_geometry brush = idem_ball(ONE / 2);
    idem_pose3 feet = idem_pose3_at(idem_vec3_sub(moved.state.position, IDEM_VEC3(0, 0.6, 0)));
    idem_edit_result carved;
    TRY(idem_terrain3_carve(world, state->ground, &brush, feet, &carved));
    state->dug += carved.cells;
    return IDEM_OK;
}

static idem_status drop_ragdoll(idem_world *world, uint8_t height, idem_error *error) {
    idem_bone bones[IDEM_HUMANOID_BONES];
    TRY(idem_humanoid_bones(world, NULL, bones, sizeof *bones, error));
    idem_ragdoll_def def = idem_ragdoll_def_of(world, bones, IDEM_HUMANOID_BONES);
    def.position = idem_vec3_of(3 * ONE, height * ONE, (2 + height % 2) * ONE);
    return CREATED(world, idem_ragdoll_create(world, &def));
}

static idem_status run_tick(void *context, idem_world *world, const idem_tick *tick, idem_error *error) {
    (void)context;
    struct state state;
    TRY(read_state(world, &state, error));
    for (uint32_t player = 0; player < FROZEN_PLAYERS; player++) {
        if (tick->present[player]) {
            TRY(play(world, state.walkers[player], ((const uint8_t *)tick->inputs)[player], &state));
        }
    }
    for (uint32_t i = 0; i < tick->server_input_count; i++) {
        TRY(drop_ragdoll(world, ((const uint8_t *)tick->server_inputs)[i], error));
    }
    if (state.goal_tick == 0 && state.dug >= GOAL) {
        state.goal_tick = tick->number;
    }
    TRY(idem_block_write(world, idem_block_find(world, "state"), 0, &state, sizeof state));
    return idem_world_step(world);
}

static bool is_legal(void *context, uint32_t player, const void *input) {
    (void)context;
    uint8_t byte = *(const uint8_t *)input;
    return player == IDEM_SERVER || (byte < 2 * DIG && byte % DIG <= 4);
}

static idem_status report(void *context, const idem_world *world, idem_result *result, idem_error *error) {
    (void)context;
    struct state state;
    TRY(read_state(world, &state, error));
    result->finished = state.goal_tick > 0;
    idem_result_add_value(result, "dug", (int64_t)state.dug);
    idem_result_add_split(result, "goal", state.goal_tick);
    return IDEM_OK;
}

const idem_game frozen_game = {.size = sizeof frozen_game,
                               .name = "frozen",
                               .version = "1",
                               .revision = 1,
                               .dimensions = 3,
                               .input_size = 1,
                               .server_input_size = 1,
                               .start = start,
                               .tick = run_tick,
                               .is_legal = is_legal,
                               .report = report};

idem_setup frozen_setup(uint32_t level) {
    static const uint8_t heights[FROZEN_LEVELS] = {6, 8};
    idem_setup setup = idem_setup_default();
    setup.player_count = FROZEN_PLAYERS;
    setup.level = &heights[level];
    setup.level_size = 1;
    setup.settings = "unused";
    setup.settings_size = 6;
    setup.seed = 7 + level;
    return setup;
}
