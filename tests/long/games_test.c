// The example games, played by their bots in one world for a long time. A referee keeps them from ending.
#include "long/endure.h"

#include "../../examples/artillery/artillery.h"
#include "../../examples/trial/trial.h"

#include <stdio.h>

#define DO(call) cr_assert_eq(call, IDEM_OK, "%s: %s", #call, idem_world_error(world)->message)

static idem_world *start(const idem_game *game, const char *path, uint32_t players, struct ledger *ledger) {
    static char level[1 << 12];
    FILE *file = fopen(path, "rb");
    cr_assert_not_null(file, "%s: run the tests from the project's root", path);
    idem_setup setup = idem_setup_default();
    setup.level = level;
    setup.level_size = fread(level, 1, sizeof level, file);
    fclose(file);
    setup.player_count = players;
    setup.allocator = ledger_allocator(ledger);
    idem_world *world = NULL;
    idem_error error;
    cr_assert_eq(idem_game_start(game, &setup, &world, &error), IDEM_OK, "%s", error.message);
    return world;
}

static void play(const idem_game *game, idem_world *world, const void *inputs, uint32_t players) {
    static const bool present[MAX_FIGHTERS] = {true, true, true, true};
    idem_tick tick = {.size = sizeof tick,
                      .player_count = players,
                      .number = idem_world_tick(world) + 1,
                      .inputs = inputs,
                      .present = present};
    idem_error error;
    if (idem_game_tick(game, world, &tick, &error) != IDEM_OK) {
        cr_assert_fail("tick %llu: %s", (unsigned long long)tick.number, error.message);
    }
}

// ---- Artillery

enum { TICKS_A_ROUND = 600 };

static void clear_rubble(idem_world *world) {
    idem_body bodies[256];
    size_t count = 0;
    DO(idem_world_bodies(world, bodies, COUNT(bodies), &count, NULL));
    cr_assert_leq(count, COUNT(bodies));
    for (size_t i = 0; i < count; i++) {
        idem_body2_def def = idem_body2_def_of(IDEM_STATIC);
        DO(idem_body2_read(world, bodies[i], &def, NULL));
        if (def.type == IDEM_DYNAMIC) {
            DO(idem_body_destroy(world, bodies[i]));
        }
    }
}

// Heaps the islands up again, each with a knob on a thin neck that a shell can cut.
static void raise_islands(idem_world *world, idem_shape ground) {
    idem_geometry hill = idem_ball(IDEM_FX(9)), neck = idem_box2(IDEM_VEC2(0.3, 2)),
                  knob = idem_ball(IDEM_FX(1));
    for (int x = 10; x <= 54; x += 11) {
        idem_fx at = idem_fx_from_int(x), beside = at + IDEM_FX(4);
        DO(idem_terrain2_fill(world, ground, &hill, (idem_pose2){{at, 0}, 0}, 1, NULL));
        DO(idem_terrain2_fill(world, ground, &neck, (idem_pose2){{beside, IDEM_FX(9)}, 0}, 1, NULL));
        DO(idem_terrain2_fill(world, ground, &knob, (idem_pose2){{beside, IDEM_FX(11.5)}, 0}, 1, NULL));
    }
}

static void tick_artillery(idem_world *world, void *shots) {
    battle state;
    LOAD(world, "battle", &state);
    bool is_new_round = idem_world_tick(world) % TICKS_A_ROUND == 0;
    if (is_new_round) {
        clear_rubble(world);
        raise_islands(world, state.ground);
    }
    artillery_input inputs[MAX_FIGHTERS];
    for (uint32_t player = 0; player < MAX_FIGHTERS; player++) {
        fighter *self = &state.fighters[player];
        idem_pose2 pose = {0};
        if (idem_body2_poses(world, &self->body, 1, &pose, NULL) != IDEM_OK) {
            cr_assert_fail("fighter %u is out", player);
        }
        if (is_new_round || pose.position.y < IDEM_FX(2)) {
            idem_pose2 sky = {{idem_fx_from_int(10 + 11 * (int)player), IDEM_FX(14)}, 0};
            DO(idem_body2_set_pose(world, self->body, sky));
        }
        self->health = 1000;
        artillery_bot(world, player, &inputs[player]);
    }
    STORE(world, "battle", &state);
    *(uint64_t *)shots = state.shots;
    play(&artillery_game, world, inputs, MAX_FIGHTERS);
}

Test(long_games, artillery) {
    struct ledger ledger = {0};
    uint64_t shots = 0;
    idem_world *world = start(&artillery_game, "examples/artillery/islands.level", MAX_FIGHTERS, &ledger);
    uint64_t ticks =
        endure((endurance){"artillery", world, &ledger, tick_artillery, &shots, 6 * TICKS_A_ROUND});
    cr_expect_gt(shots, ticks / 25, "each of four fighters fires every 76 ticks");
}

// ---- The time trial

// Fills in the floor, the wall of earth and the rock, and puts the runner back at the start.
static void mend_course(idem_world *world, trial *state) {
    idem_geometry floor = idem_box3(IDEM_VEC3(14, 1, 5)), wall = idem_box3(IDEM_VEC3(4, 3, 5));
    idem_geometry rock = idem_ball(IDEM_FX(3));
    idem_quat level = IDEM_QUAT_IDENTITY;
    DO(idem_terrain3_fill(world, state->earth, &floor, (idem_pose3){IDEM_VEC3(14, 1, 5), level}, 1, NULL));
    DO(idem_terrain3_fill(world, state->earth, &wall, (idem_pose3){IDEM_VEC3(10, 3, 5), level}, 1, NULL));
    DO(idem_terrain3_fill(world, state->rock, &rock, (idem_pose3){IDEM_VEC3(22, 3.5, 5), level}, 1, NULL));
    DO(idem_body3_set_pose(world, state->runner, (idem_pose3){IDEM_VEC3(1, 3, 5), level}));
    state->gates_passed = 0;
    DO(STORE(world, "trial", state));
}

static void tick_trial(idem_world *world, void *laps) {
    trial state;
    LOAD(world, "trial", &state);
    if (state.gates_passed == state.gate_count) {
        mend_course(world, &state);
        ++*(uint64_t *)laps;
    }
    trial_input input;
    trial_bot(world, 0, &input);
    play(&trial_game, world, &input, 1);
}

Test(long_games, trial) {
    struct ledger ledger = {0};
    uint64_t laps = 0;
    idem_world *world = start(&trial_game, "examples/trial/quarry.level", 1, &ledger);
    uint64_t ticks = endure((endurance){"trial", world, &ledger, tick_trial, &laps, 4000});
    cr_expect_geq(laps, ticks / 2000, "the runner got stuck after %llu laps", (unsigned long long)laps);
}
