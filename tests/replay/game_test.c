// Running a game by hand, and the sync test.
#include "replay/arena_game.h"
#include "replay/heap_world.h"

static const idem_game offered = {.size = sizeof offered, .name = "offered"};
IDEM_EXPORT_GAME(offered)

static const bool both[2] = {true, true};

static idem_tick bots_tick(const idem_world *world, struct arena_input inputs[2]) {
    uint64_t number = idem_world_tick(world) + 1;
    inputs[0] = arena_bot(1, 0, number);
    inputs[1] = arena_bot(1, 1, number);
    return idem_tick_after(world, 2, inputs, both);
}

static idem_world *start(const idem_game *game) {
    idem_setup setup = arena_setup(2, false);
    idem_world *world;
    cr_assert_eq(idem_game_start(game, &setup, &world, NULL), IDEM_OK);
    return world;
}

static idem_status define_slow(void *context, const idem_setup *setup, idem_world_def *def,
                               idem_error *error) {
    (void)context, (void)error;
    def->tick_rate = 10 * setup->player_count;
    return IDEM_OK;
}

static idem_status start_stepping(void *context, idem_world *world, const idem_setup *setup,
                                  idem_error *error) {
    (void)context, (void)setup, (void)error;
    return idem_world_step(world);
}

Test(game, a_game_runs_and_reports) {
    idem_game_entry_function *entry = idem_game_entry;
    cr_assert(entry(IDEM_GAME_ABI_VERSION) == &offered && !entry(IDEM_GAME_ABI_VERSION + 1));
    idem_game game = arena_game(3, NULL);
    game.define = define_slow;
    idem_world *world = start(&game);
    idem_world_def def = idem_world_def_2d();
    cr_assert(idem_world_read(world, &def, NULL) == IDEM_OK && def.tick_rate == 20 && def.dimensions == 3);
    for (uint8_t i = 0; i < 3; i++) {
        struct arena_input inputs[2];
        idem_tick tick = bots_tick(world, inputs);
        inputs[0].buttons = i == 1 ? 0 : ARENA_FIRE;
        cr_assert_eq(idem_game_tick(&game, world, &tick, NULL), IDEM_OK);
    }
    static idem_result result;
    cr_assert(idem_game_result(&game, world, &result, NULL) == IDEM_OK && result.finished &&
              result.value_count == 1);
    cr_assert(!strcmp(result.values[0].name, "score") && result.values[0].value == 2 &&
              result.splits[0].tick == 3);
    cr_assert(!idem_result_add_value(&result, "", 1) &&
              !idem_result_add_split(&result, "a name that is too long to be one", 1));
    while (idem_result_add_value(&result, "more", 1) || idem_result_add_split(&result, "more", 1)) {
    }
    cr_assert(result.value_count == IDEM_RESULT_MAX_VALUES && result.split_count == IDEM_RESULT_MAX_SPLITS);
    idem_world_destroy(world);
}

Test(game, bad_games_and_setups_are_refused) {
    static const char *const reasons[] = {"game.size",
                                          "game.version",
                                          "game.input_size",
                                          "game.tick is null",
                                          "revision is 9",
                                          "setup.player_count",
                                          "game.start: the level is not",
                                          "at tick 1, not 0"};
    for (int i = 0; i < 8; i++) {
        idem_game game = arena_game(2, NULL);
        idem_setup setup = arena_setup(i == 5 ? 0 : 2, false);
        game.size -= i == 0;
        game.version = i == 1 ? "new\nline" : game.version;
        game.input_size *= i != 2;
        game.tick = i == 3 ? NULL : game.tick;
        game.revision = i == 4 ? 9 : 1;
        setup.level_size = i != 6;
        game.start = i == 7 ? start_stepping : game.start;
        idem_world *world;
        idem_error error;
        cr_assert(idem_game_start(&game, &setup, &world, &error) != IDEM_OK && !world);
        assert_says(&error, reasons[i]);
    }
}

Test(game, bad_ticks_are_refused_and_change_nothing) {
    static const char *const reasons[] = {"player 1 is illegal", "who is absent", "the server is illegal",
                                          "tick.number is 2"};
    idem_game game = arena_game(2, NULL);
    idem_world *world = start(&game);
    uint64_t hash = idem_world_hash(world);
    for (int i = 0; i < 4; i++) {
        struct arena_input inputs[2];
        idem_tick tick = bots_tick(world, inputs);
        const bool present[2] = {true, i != 1};
        const uint8_t gusts[2] = {1, i == 2 ? 16 : 1};
        inputs[1].push = i == 0 ? 3 : 1;
        tick = (idem_tick){sizeof tick, 2, 1 + (i == 3), inputs, present, gusts, 2, NULL};
        idem_error error;
        cr_assert(idem_game_tick(&game, world, &tick, &error) == IDEM_INVALID &&
                  idem_world_hash(world) == hash);
        assert_says(&error, reasons[i]);
    }
    idem_world_destroy(world);
}

static idem_status advance_bots(void *game, idem_world *world, idem_error *error) {
    struct arena_input inputs[2];
    idem_tick tick = bots_tick(world, inputs);
    return idem_game_tick(game, world, &tick, error);
}

static idem_status test_tick(idem_sync_test *test, idem_game *game, idem_world *world, bool by_parts,
                             idem_error *error) {
    struct arena_input inputs[2];
    idem_tick tick = bots_tick(world, inputs);
    return by_parts ? idem_sync_test_step(test, world, advance_bots, game, error)
                    : idem_sync_test_tick(test, game, world, &tick, error);
}

Test(sync_test, catches_a_counter_outside_the_world) {
    for (int by_parts = 0; by_parts < 2; by_parts++) {
        struct arena_faults faults = {.leaking_tick = 30};
        idem_game game = arena_game(2 + by_parts, &faults);
        idem_game sound = arena_game(2 + by_parts, NULL);
        idem_world *world = start(&game);
        idem_world *expected = start(&sound);
        idem_sync_test *test;
        idem_error error;
        cr_assert(idem_sync_test_create(8, NULL, &test, NULL) == IDEM_OK &&
                  idem_sync_test_watch(test, "constants", both, sizeof both, NULL) == IDEM_OK &&
                  idem_sync_test_watch(test, "counter", &faults.counter, 8, NULL) == IDEM_OK);
        for (int tick = 1; tick < 30; tick++) {
            if (tick == 15) { // a change between ticks is no desync
                idem_world_set_sleep(world, false);
                idem_world_set_sleep(expected, false);
            }
            cr_assert(test_tick(test, &game, world, by_parts, NULL) == IDEM_OK &&
                      advance_bots(&sound, expected, NULL) == IDEM_OK);
        }
        cr_assert(idem_world_hash(world) == idem_world_hash(expected) && !idem_sync_test_desync(test));

        cr_assert_eq(test_tick(test, &game, world, by_parts, &error), IDEM_DIVERGED);
        assert_says(&error, "tick 30 differs: blocks.arena.counted is 1 on one side and 2 on the other");
        assert_says(&error, "of counter changed");
        const idem_desync *desync = idem_sync_test_desync(test);
        cr_assert(desync->tick == 30 && desync->difference_count == 1 &&
                  arena_read(desync->theirs).counted == 2);
        cr_assert(idem_world_tick(world) == 30 && arena_read(world).counted == 1);
        idem_sync_test_destroy(test);
        idem_world_destroy(world);
        idem_world_destroy(expected);
    }
}

static idem_status define_badly(void *context, const idem_setup *setup, idem_world_def *def,
                                idem_error *error) {
    (void)context, (void)setup, (void)def;
    strcpy(error->message, "no such mode");
    return IDEM_UNSUPPORTED;
}

static idem_status report_badly(void *context, const idem_world *world, idem_result *result,
                                idem_error *error) {
    (void)context, (void)result;
    return idem_block_read(world, IDEM_NULL(idem_block), 0, result, 1, error);
}

static idem_status leave_open(void *context, idem_world *world, const idem_tick *tick, idem_error *error) {
    (void)context, (void)tick, (void)error;
    idem_status status = idem_world_step(world);
    idem_block_open(world, idem_block_create(world, "forgotten", 4, NULL, 0));
    return status;
}

Test(game, each_function_can_fail_and_is_named) {
    idem_game game = arena_game(2, NULL);
    idem_world *world = start(&game), *none;
    idem_error error;
    game.define = define_badly;
    idem_setup setup = arena_setup(2, false);
    cr_expect_eq(idem_game_start(&game, &setup, &none, &error), IDEM_UNSUPPORTED);
    cr_expect_str_eq(error.message, "game.define: no such mode");

    game.report = report_badly;
    cr_expect_eq(idem_game_result(&game, world, &(idem_result){0}, &error), IDEM_STALE_HANDLE);
    cr_expect(strstr(error.message, "game.report: "), "%s", error.message);

    game.tick = leave_open;
    struct arena_input inputs[2];
    idem_tick tick = bots_tick(world, inputs);
    cr_expect_eq(idem_game_tick(&game, world, &tick, &error), IDEM_INVALID);
    cr_expect(strstr(error.message, "for tick 1: block \"forgotten\" is open"), "%s", error.message);
    idem_world_destroy(world);
}
