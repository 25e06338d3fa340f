// The rules of the game that the tests of netcode play.
#include "replay/arena_game.h"

#include "core/error.h"
#include "idem.h"

#include <string.h>

#define ONE IDEM_FX_ONE

static idem_status add_body(idem_world *world, idem_body_type type, idem_geometry geometry, idem_vec2 at,
                            uint64_t owner, idem_body *body) {
    idem_shape shape;
    if (idem_world_dimensions(world) == 2) {
        idem_body2_def def = idem_body2_def_of(type);
        def.position = at;
        def.owner = owner;
        idem_shape2_def shape_def = idem_shape2_def_of(geometry);
        *body = idem_body2_create(world, &def);
        shape = idem_body_is_null(*body) ? (idem_shape){0} : idem_shape2_create(world, *body, &shape_def);
    } else {
        idem_body3_def def = idem_body3_def_of(type);
        def.position = (idem_vec3){at.x, at.y, 0};
        def.owner = owner;
        idem_shape3_def shape_def = idem_shape3_def_of(geometry);
        *body = idem_body3_create(world, &def);
        shape = idem_body_is_null(*body) ? (idem_shape){0} : idem_shape3_create(world, *body, &shape_def);
    }
    return idem_shape_is_null(shape) ? idem_world_error(world)->status : IDEM_OK;
}

static idem_status nudge(idem_world *world, idem_body body, idem_fx x, idem_fx y, idem_fx flip) {
    if (idem_world_dimensions(world) == 2) {
        idem_body2_def def = idem_body2_def_of(IDEM_DYNAMIC);
        TRY(idem_body2_read(world, body, &def, NULL));
        return idem_body2_set_velocity(world, body,
                                       (idem_vec2){(def.velocity.x + x) ^ flip, def.velocity.y + y});
    }
    idem_body3_def def = idem_body3_def_of(IDEM_DYNAMIC);
    TRY(idem_body3_read(world, body, &def, NULL));
    return idem_body3_set_velocity(world, body,
                                   (idem_vec3){(def.velocity.x + x) ^ flip, def.velocity.y + y, 0});
}

static idem_status make_block(idem_world *world, const char *name, size_t size,
                              const idem_block_field *fields, size_t count) {
    return idem_block_is_null(idem_block_create(world, name, size, fields, count))
               ? idem_world_error(world)->status
               : IDEM_OK;
}

static idem_status add_terrain(idem_world *world, const idem_allocator *allocator) {
    int32_t depth = idem_world_dimensions(world) == 3 ? 2 : 1;
    idem_cell_block all = {{0, 0, 0}, {64, 2, depth}, 1};
    idem_grid_def def = idem_grid_def_of(ONE, 64, 2, depth);
    def.blocks = &all;
    def.block_count = 1;
    idem_asset *grid;
    idem_body floor;
    TRY((depth == 1 ? idem_bitmask_create : idem_voxels_create)(&def, allocator, &grid, NULL));
    idem_status status =
        add_body(world, IDEM_STATIC, idem_asset_geometry(grid), (idem_vec2){-4 * ONE, -2 * ONE}, 0, &floor);
    idem_asset_release(grid);
    return status;
}

// If the floor is terrain, takes a cell out of its top, or puts it back.
static idem_status dig(idem_world *world, uint32_t player, uint32_t score) {
    idem_body floor;
    idem_shape shape;
    size_t count;
    TRY(idem_world_bodies(world, &floor, 1, &count, NULL));
    TRY(idem_body_shapes(world, floor, &shape, 1, &count, NULL));
    int32_t x = (int32_t)(4 + player + score % 3);
    return idem_shape_terrain(world, shape)
               ? idem_terrain_set_cell(world, shape, (idem_cell){x, 1, 0}, score % 4 == 0, NULL)
               : IDEM_OK;
}

static idem_status start(void *context, idem_world *world, const idem_setup *setup, idem_error *error) {
    static const idem_block_field seat_fields[] = {
        IDEM_BLOCK_ARRAY(struct arena_seat, ball, IDEM_TYPE_U32, 2),
        IDEM_BLOCK_ARRAY(struct arena_seat, shot, IDEM_TYPE_U32, 2),
        IDEM_BLOCK_FIELD(struct arena_seat, score, IDEM_TYPE_U32),
        IDEM_BLOCK_FIELD(struct arena_seat, buttons, IDEM_TYPE_U32)};
    static const idem_block_field fields[] = {
        IDEM_BLOCK_FIELD(struct arena_state, shot_digest, IDEM_TYPE_U64),
        IDEM_BLOCK_FIELD(struct arena_state, counted, IDEM_TYPE_U64),
        IDEM_BLOCK_STRUCTS(struct arena_state, seats, struct arena_seat, ARENA_SEATS, seat_fields)};
    (void)context;
    if (setup->level_size != 1) {
        return FAIL(error, IDEM_DAMAGED, "the level is not one byte");
    }
    idem_fx width = *(const unsigned char *)setup->level * ONE;
    idem_body floor;
    idem_vec3 slab = {width, ONE, idem_world_dimensions(world) == 3 ? width : 0};
    TRY(width == 0 ? add_terrain(world, &setup->allocator)
                   : add_body(world, IDEM_STATIC, idem_box3(slab), (idem_vec2){0, -ONE}, 0, &floor));
    return make_block(world, "arena", sizeof(struct arena_state), fields, 3);
}

static idem_status remove_body(idem_world *world, idem_body *body) {
    idem_status status = idem_body_is_null(*body) ? IDEM_OK : idem_body_destroy(world, *body);
    *body = (idem_body){0};
    return status;
}

uint64_t arena_shot_digest(uint64_t player, uint64_t score) {
    idem_random random = idem_random_seeded(player << 32 | score);
    return idem_random_next(&random);
}

static idem_status play(idem_world *world, const idem_tick *tick, struct arena_state *state,
                        uint32_t player) {
    struct arena_seat *seat = &state->seats[player];
    struct arena_input input = ((const struct arena_input *)tick->inputs)[player];
    idem_vec2 home = {player * ONE * 5 / 4, ONE * 5 / 8};
    unsigned pressed = input.buttons & ~seat->buttons;
    seat->buttons = input.buttons;
    if (!tick->present[player]) {
        return remove_body(world, &seat->ball);
    }
    if (idem_body_is_null(seat->ball)) {
        TRY(add_body(world, IDEM_DYNAMIC, idem_ball(ONE / 2), home, player + 1, &seat->ball));
    }
    if (pressed & ARENA_FIRE) {
        TRY(remove_body(world, &seat->shot));
        TRY(add_body(world, IDEM_DYNAMIC, idem_ball(ONE / 8), (idem_vec2){home.x + ONE / 2, ONE * 3 / 2}, 0,
                     &seat->shot));
        state->shot_digest += arena_shot_digest(player, ++seat->score);
        idem_tracker_add(tick->tracker, ARENA_SHOT, player, &seat->score, sizeof seat->score);
        TRY(dig(world, player, seat->score));
    }
    idem_fx lift = pressed & ARENA_JUMP ? 2 * ONE : 0;
    for (uint32_t i = 0; i < tick->server_input_count; i++) {
        lift += ((const uint8_t *)tick->server_inputs)[i] * (i + 1) * (ONE / 16);
    }
    return nudge(world, seat->ball, input.push * (ONE / 8), lift, 0);
}

static idem_status add_litter(idem_world *world, uint32_t size) {
    TRY(make_block(world, "litter", size, NULL, 0));
    idem_block block = idem_block_find(world, "litter");
    unsigned char *bytes = idem_block_open(world, block);
    idem_random random = idem_random_seeded(size);
    for (uint32_t i = 0; bytes && i < size; i++) {
        bytes[i] = (unsigned char)idem_random_next(&random);
    }
    return bytes ? idem_block_close(world, block) : idem_world_error(world)->status;
}

static idem_status misbehave(struct arena_faults *faults, idem_world *world, struct arena_state *state) {
    uint64_t number = idem_world_tick(world);
    if (faults->leaking_tick != 0 && number >= faults->leaking_tick) {
        state->counted = ++faults->counter;
    }
    if (number == faults->flip_tick && faults->flips_velocity) {
        TRY(nudge(world, state->seats[0].ball, 0, 0, 1));
    }
    state->seats[1].score ^= number == faults->flip_tick && !faults->flips_velocity;
    TRY(number == 1 && faults->litter > 0 ? add_litter(world, faults->litter) : IDEM_OK);
    return number == faults->failing_tick ? IDEM_LIMIT : IDEM_OK;
}

struct arena_state arena_read(const idem_world *world) {
    struct arena_state state = {0};
    idem_block_read(world, idem_block_find(world, "arena"), 0, &state, sizeof state, NULL);
    return state;
}

static idem_status run_tick(void *context, idem_world *world, const idem_tick *tick, idem_error *error) {
    (void)error;
    struct arena_state state = arena_read(world);
    state.shot_digest = 0;
    for (uint32_t player = 0; player < tick->player_count; player++) {
        TRY(play(world, tick, &state, player));
    }
    TRY(idem_world_step(world));
    TRY(context ? misbehave(context, world, &state) : IDEM_OK);
    return idem_block_write(world, idem_block_find(world, "arena"), 0, &state, sizeof state);
}

static bool is_legal(void *context, uint32_t player, const void *bytes) {
    (void)context;
    const struct arena_input *input = bytes;
    return player == IDEM_SERVER ? *(const uint8_t *)bytes < 16
                                 : input->push >= -2 && input->push <= 2 && input->buttons <= 3;
}

static idem_status report(void *context, const idem_world *world, idem_result *result, idem_error *error) {
    (void)context, (void)error;
    uint32_t score = arena_read(world).seats[0].score;
    result->finished = score >= 2;
    idem_result_add_value(result, "score", score);
    idem_result_add_split(result, "now", idem_world_tick(world));
    return IDEM_OK;
}

idem_game arena_game(uint32_t dimensions, struct arena_faults *faults) {
    return (idem_game){.size = sizeof(idem_game),
                       .name = "arena",
                       .version = "1.0",
                       .revision = 1,
                       .dimensions = dimensions,
                       .input_size = sizeof(struct arena_input),
                       .server_input_size = 1,
                       .context = faults,
                       .start = start,
                       .tick = run_tick,
                       .is_legal = is_legal,
                       .report = report};
}

idem_setup arena_setup(uint32_t players, bool has_terrain) {
    static const unsigned char widths[] = {200, 0};
    idem_setup setup = idem_setup_default();
    setup.player_count = players;
    setup.level = &widths[has_terrain];
    setup.level_size = 1;
    return setup;
}

struct arena_input arena_bot(uint64_t seed, uint32_t player, uint64_t moment) {
    idem_random random = idem_random_seeded(seed << 32 ^ (uint64_t)player << 20 ^ (moment + player * 3) / 7);
    int8_t push = (int8_t)idem_random_int(&random, -2, 2);
    return (struct arena_input){push, (uint8_t)idem_random_below(&random, 4)};
}
