// The rules of the game with characters, joints and ropes.
#include "replay/hoist_game.h"

#define ONE IDEM_FX_ONE

struct seat {
    idem_body walker, crate;
    idem_rod rope;
    uint64_t buttons;
};

struct hoist {
    uint64_t digest; // of all inputs so far
    struct seat seats[HOIST_SEATS];
};

static idem_body add_box(idem_world *world, idem_body_type type, idem_fx half, idem_vec3 at, uint64_t owner) {
    if (idem_world_dimensions(world) == 2) {
        idem_body2_def def = idem_body2_def_of(type);
        idem_shape2_def shape = idem_shape2_def_of(idem_box3((idem_vec3){half, half, 0}));
        def.position = (idem_vec2){at.x, at.y};
        def.owner = owner;
        idem_body body = idem_body2_create(world, &def);
        idem_shape2_create(world, body, &shape);
        return body;
    }
    idem_body3_def def = idem_body3_def_of(type);
    idem_shape3_def shape = idem_shape3_def_of(idem_box3((idem_vec3){half, half, half}));
    def.position = at;
    def.owner = owner;
    idem_body body = idem_body3_create(world, &def);
    idem_shape3_create(world, body, &shape);
    return body;
}

static void hang2(idem_world *world, struct seat *seat, idem_vec2 at, uint64_t owner) {
    idem_rod_def rope = idem_rod_def_default();
    idem_vec2 points[] = {at, {at.x + ONE, at.y}, {at.x + 2 * ONE, at.y}};
    idem_joint2_def def = idem_joint2_def_of(IDEM_JOINT_HINGE, (idem_body){0}, seat->crate);
    def.frame_a.position = at;
    def.break_force = ONE / 1024;
    def.owner = owner;
    idem_joint2_create(world, &def);
    idem_joint2_create(world, &def);
    seat->rope = idem_rod2_create(world, &rope, points, 3);
    idem_rod2_tie(world, seat->rope, 0, seat->crate, (idem_vec2){0});
    idem_rod2_pin(world, seat->rope, 2, points[2]);
}

static void hang3(idem_world *world, struct seat *seat, idem_vec3 at, uint64_t owner) {
    idem_rod_def rope = idem_rod_def_default();
    idem_vec3 points[] = {at, {at.x + ONE, at.y, 0}, {at.x + 2 * ONE, at.y, 0}};
    idem_joint3_def def = idem_joint3_def_of(IDEM_JOINT_BALL, (idem_body){0}, seat->crate);
    def.frame_a.position = at;
    def.break_force = ONE / 1024;
    def.owner = owner;
    idem_joint3_create(world, &def);
    idem_joint3_create(world, &def);
    seat->rope = idem_rod3_create(world, &rope, points, 3);
    idem_rod3_tie(world, seat->rope, 0, seat->crate, (idem_vec3){0});
    idem_rod3_pin(world, seat->rope, 2, points[2]);
}

static void lift(idem_world *world, struct seat *seat, uint32_t player) {
    idem_vec3 at = {player * ONE * 2 + ONE / 2, 2 * ONE, 0};
    if (!idem_body_is_null(seat->crate)) {
        idem_rod_destroy(world, seat->rope);
        idem_body_destroy(world, seat->crate);
    }
    seat->crate = add_box(world, IDEM_DYNAMIC, ONE / 4, at, 100 + player);
    if (idem_world_dimensions(world) == 2) {
        hang2(world, seat, (idem_vec2){at.x, at.y}, player);
    } else {
        hang3(world, seat, at, player);
    }
}

static void walk(idem_world *world, struct seat *seat, uint32_t player) {
    if (idem_body_is_null(seat->walker)) {
        idem_character_def def = idem_character_def_of(world, idem_ball(ONE / 2));
        def.position = (idem_vec3){player * ONE * 2, ONE * 3 / 4, 0};
        def.owner = 1 + player;
        seat->walker = idem_character_create(world, &def);
    }
    idem_character_state state = {0};
    idem_character_read_state(world, seat->walker, &state, NULL);
    idem_fx x = (seat->buttons & HOIST_RIGHT ? 2 * ONE : 0) - (seat->buttons & HOIST_LEFT ? 2 * ONE : 0);
    idem_fx y = state.on_floor && seat->buttons & HOIST_JUMP ? 3 * ONE : state.velocity.y - ONE / 3;
    idem_move move = idem_move_at((idem_vec3){x, y, 0});
    idem_character_move(world, seat->walker, &move, NULL);
}

static void digest(struct hoist *hoist, const unsigned char *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) {
        hoist->digest = hoist->digest * 31 + bytes[i];
    }
}

static idem_status start(void *context, idem_world *world, const idem_setup *setup, idem_error *error) {
    (void)context;
    (void)setup;
    (void)error;
    add_box(world, IDEM_STATIC, 50 * ONE, (idem_vec3){0, -50 * ONE, 0}, 0);
    idem_block_create(world, "hoist", sizeof(struct hoist), NULL, 0);
    return idem_world_error(world)->status;
}

// No command should fail, so the world's last error stands for them all.
static idem_status run_tick(void *context, idem_world *world, const idem_tick *tick, idem_error *error) {
    size_t input_size = *(const uint32_t *)context;
    const unsigned char *inputs = tick->inputs;
    idem_block block = idem_block_find(world, "hoist");
    struct hoist hoist = {0};
    idem_block_read(world, block, 0, &hoist, sizeof hoist, error);
    digest(&hoist, inputs, tick->player_count * input_size);
    digest(&hoist, tick->server_inputs, tick->server_input_count * input_size);
    for (uint32_t player = 0; player < tick->player_count; player++) {
        struct seat *seat = &hoist.seats[player];
        if (inputs[player * input_size] & ~seat->buttons & HOIST_LIFT) {
            lift(world, seat, player);
            idem_tracker_add(tick->tracker, HOIST_LIFT, player, NULL, 0);
        }
        seat->buttons = inputs[player * input_size];
        if (tick->present[player]) {
            walk(world, seat, player);
        } else if (!idem_body_is_null(seat->walker)) {
            idem_body_destroy(world, seat->walker);
            seat->walker = (idem_body){0};
        }
    }
    idem_block_write(world, block, 0, &hoist, sizeof hoist);
    idem_world_step(world);
    return idem_world_error(world)->status;
}

idem_game hoist_game(uint32_t dimensions, const uint32_t *input_size) {
    return (idem_game){.size = sizeof(idem_game),
                       .name = "hoist",
                       .version = "1",
                       .revision = 1,
                       .dimensions = dimensions,
                       .input_size = *input_size,
                       .server_input_size = *input_size,
                       .context = (void *)input_size,
                       .start = start,
                       .tick = run_tick};
}
