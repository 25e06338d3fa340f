// The rules of the game that the tests of runs play. It is also built as a shared library, so it calls
// nothing but the public API.
#define _XOPEN_SOURCE 700
#include "replay/dig_game.h"

#include "core/error.h"
#include "idem.h"

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define ONE IDEM_FX_ONE

enum { MOST_COLUMNS = 16, COLUMN_CELLS = 8, HOG_BYTES = 256 << 20 };

struct dig_state {
    idem_shape ground;
    idem_body balls[DIG_SEATS];
    uint32_t dug, goal_tick, earlier_ticks, fault, is_poisoned;
    struct dig_input held[DIG_SEATS];
};

static struct dig_state state_of(const idem_world *world) {
    struct dig_state state = {0};
    idem_block_read(world, idem_block_find(world, "dig"), 0, &state, sizeof state, NULL);
    return state;
}

static idem_vec2 home_of(uint32_t player) {
    return (idem_vec2){(player + 2) * 3 * ONE, 10 * ONE};
}

static idem_status add_body(idem_world *world, idem_body_type type, idem_geometry geometry, idem_vec2 at,
                            idem_body *body, idem_shape *shape) {
    idem_body2_def def = idem_body2_def_of(type);
    def.position = at;
    idem_shape2_def shape_def = idem_shape2_def_of(geometry);
    *body = idem_body2_create(world, &def);
    *shape = idem_body_is_null(*body) ? (idem_shape){0} : idem_shape2_create(world, *body, &shape_def);
    return idem_shape_is_null(*shape) ? idem_world_error(world)->status : IDEM_OK;
}

static idem_status add_ground(idem_world *world, const idem_setup *setup, idem_shape *ground,
                              idem_error *error) {
    idem_cell_block columns[MOST_COLUMNS];
    idem_grid_def def = idem_grid_def_of(ONE / 4, MOST_COLUMNS * COLUMN_CELLS, 64, 1);
    def.blocks = columns;
    for (; def.block_count < setup->level_size && def.block_count < MOST_COLUMNS; def.block_count++) {
        int height = ((const unsigned char *)setup->level)[def.block_count] % 16 * 4;
        columns[def.block_count] =
            (idem_cell_block){{(int)def.block_count * COLUMN_CELLS, 0, 0}, {COLUMN_CELLS, height, 1}, 1};
    }
    idem_asset *grid;
    TRY(idem_bitmask_create(&def, &setup->allocator, &grid, error));
    idem_body body;
    idem_status status =
        add_body(world, IDEM_STATIC, idem_asset_geometry(grid), (idem_vec2){0, 0}, &body, ground);
    idem_asset_release(grid);
    return status;
}

static uint8_t setting(const idem_setup *setup, size_t index) {
    return index < setup->settings_size ? ((const uint8_t *)setup->settings)[index] : 0;
}

static idem_status define(void *context, const idem_setup *setup, idem_world_def *def, idem_error *error) {
    (void)context, (void)error;
    def->gravity.y -= setting(setup, 0) * ONE;
    return IDEM_OK;
}

static idem_status start(void *context, idem_world *world, const idem_setup *setup, idem_error *error) {
    (void)context;
    struct dig_state state = {.fault = setting(setup, 1)};
    if (setup->player_count > DIG_SEATS) {
        return IDEM_LIMIT;
    }
    if (setup->previous) {
        state.earlier_ticks = state_of(setup->previous).earlier_ticks + idem_world_tick(setup->previous);
    }
    TRY(add_ground(world, setup, &state.ground, error));
    for (uint32_t player = 0; player < setup->player_count; player++) {
        idem_shape shape;
        TRY(add_body(world, IDEM_DYNAMIC, idem_ball(ONE / 2), home_of(player), &state.balls[player], &shape));
    }
    idem_block block = idem_block_create(world, "dig", sizeof state, NULL, 0);
    return idem_block_is_null(block) ? idem_world_error(world)->status
                                     : idem_block_write(world, block, 0, &state, sizeof state);
}

static idem_status play(idem_world *world, const idem_tick *tick, struct dig_state *state, uint32_t player) {
    struct dig_input input = state->held[player] = ((const struct dig_input *)tick->inputs)[player];
    idem_body2_def ball = idem_body2_def_of(IDEM_DYNAMIC);
    TRY(idem_body2_read(world, state->balls[player], &ball, NULL));
    idem_geometry brush = idem_ball(ONE * 3 / 4);
    idem_pose2 pose = {{ball.position.x, ball.position.y - ONE / 2}, 0};
    if (input.tool == DIG_CARVE) {
        idem_edit_result carved;
        TRY(idem_terrain2_carve(world, state->ground, &brush, pose, &carved));
        state->dug += carved.cells;
    } else if (input.tool == DIG_FILL) {
        pose.position.y -= 2 * ONE;
        TRY(idem_terrain2_fill(world, state->ground, &brush, pose, 1, NULL));
    }
    ball.velocity.x += input.push * (ONE / 16);
    for (uint32_t i = 0; i < tick->server_input_count; i++) {
        ball.velocity.y += ((const uint8_t *)tick->server_inputs)[i] * (i + 1) * (ONE / 16);
    }
    if (ball.position.y < 0 || !tick->present[player]) {
        ball.velocity = (idem_vec2){0, 0};
        TRY(idem_body2_set_pose(world, state->balls[player], (idem_pose2){home_of(player), 0}));
    }
    return idem_body2_set_velocity(world, state->balls[player], ball.velocity);
}

static void hog_heap(void) {
    volatile char *memory = malloc(HOG_BYTES);
    for (size_t at = 0; memory && at < HOG_BYTES; at += 4096) {
        memory[at] = 1;
    }
    free((void *)memory);
}

static idem_status misbehave(idem_world *world, enum dig_fault fault) {
    switch (fault) {
    case DIG_CRASH:
        abort();
    case DIG_EXIT:
        _exit(0);
    case DIG_HOG_HEAP:
        hog_heap();
        return IDEM_OK;
    case DIG_HOG_WORLD:
        return idem_block_is_null(idem_block_create(world, "hog", HOG_BYTES, NULL, 0))
                   ? idem_world_error(world)->status
                   : IDEM_OK;
    case DIG_CHATTER:
        printf("hello from the game\n");
        return IDEM_OK;
    case DIG_AWAIT_GATE:
        while (access("gate", F_OK) != 0) {
            poll(NULL, 0, 10);
        }
        return IDEM_OK;
    default:
        return fault == DIG_FAIL ? IDEM_STALE_HANDLE : IDEM_OK;
    }
}

static idem_status run_tick(void *context, idem_world *world, const idem_tick *tick, idem_error *error) {
    (void)error;
    struct dig_build build = context ? *(const struct dig_build *)context : (struct dig_build){0};
    struct dig_state state = state_of(world);
    if (build.is_faulty && (state.is_poisoned || tick->number == DIG_FAULT_TICK)) {
        TRY(misbehave(world, state.is_poisoned ? DIG_CRASH : state.fault));
    }
    for (uint32_t player = 0; player < tick->player_count; player++) {
        TRY(play(world, tick, &state, player));
    }
    TRY(idem_world_step(world));
    if (tick->number == build.teleport_tick) {
        state.is_poisoned = build.poisons;
        TRY(idem_body2_set_pose(world, state.balls[0], (idem_pose2){home_of(1), 0}));
    }
    if (state.goal_tick == 0 && state.dug >= DIG_GOAL) {
        state.goal_tick = tick->number;
    }
    return idem_block_write(world, idem_block_find(world, "dig"), 0, &state, sizeof state);
}

static bool is_legal(void *context, uint32_t player, const void *bytes) {
    (void)context;
    const struct dig_input *input = bytes;
    return player == IDEM_SERVER ? *(const uint8_t *)bytes < 16
                                 : input->push >= -2 && input->push <= 2 && input->tool <= DIG_FILL;
}

static idem_status report(void *context, const idem_world *world, idem_result *result, idem_error *error) {
    (void)context, (void)error;
    struct dig_state state = state_of(world);
    result->finished = state.goal_tick > 0;
    idem_result_add_value(result, "dug", state.dug);
    idem_result_add_value(result, "time", state.earlier_ticks + idem_world_tick(world));
    if (result->finished) {
        idem_result_add_split(result, "goal", state.goal_tick);
    }
    return IDEM_OK;
}

idem_game dig_game(uint32_t revision, struct dig_build *build) {
    return (idem_game){
        sizeof(idem_game), "dig",    "1.0", revision, 2, sizeof(struct dig_input), 1, build, define, start,
        run_tick,          is_legal, report};
}
