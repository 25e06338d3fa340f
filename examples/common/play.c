// Has bots play a game to its end, and records it as a run of inputs, as a command log, or both.
#include "host.h"

#include <stdlib.h>

static const char usage[] = "LEVEL [--players N] [--seed N] [--run FILE] [--log FILE] [--sync-test DEPTH]";

static void play_to_end(const idem_game *game, bot_function *bot, const options *given, idem_world *world,
                        idem_run_recorder *run) {
    idem_sync_test *test = NULL;
    if (given->sync_test) {
        check(idem_sync_test_create(given->sync_test, NULL, &test, &failure));
    }
    uint32_t players = given->setup.player_count;
    unsigned char *inputs = calloc(players, game->input_size);
    bool *present = calloc(players, sizeof *present);
    require(inputs && present, "out of memory");
    idem_tick tick = {.size = sizeof tick, .player_count = players, .inputs = inputs, .present = present};

    while (!is_finished(game, world)) {
        for (uint32_t player = 0; player < players; player++) {
            bot(world, player, inputs + player * game->input_size);
            present[player] = true;
        }
        tick.number = idem_world_tick(world) + 1;
        check(test ? idem_sync_test_tick(test, game, world, &tick, &failure)
                   : idem_game_tick(game, world, &tick, &failure));
        if (run) {
            check(idem_run_recorder_add(run, &tick, idem_world_hash(world), world, &failure));
        }
    }
    free(inputs);
    free(present);
    idem_sync_test_destroy(test);
}

int play(const idem_game *game, bot_function *bot, uint32_t default_players, char **arguments) {
    options given = read_options(arguments, default_players, usage);
    idem_world *world;
    idem_run_recorder *run = create_run(game, given.run);
    check(run ? idem_run_recorder_begin_level(run, &given.setup, &world, &failure)
              : idem_game_start(game, &given.setup, &world, &failure));
    idem_recorder *log = NULL;
    if (given.log) {
        idem_recorder_def def = idem_recorder_def_of(create_file(given.log));
        check(idem_recorder_create(world, &def, &log, &failure));
    }

    play_to_end(game, bot, &given, world, run);

    check(run ? idem_run_recorder_finish(run, world, &failure) : IDEM_OK);
    check(log ? idem_recorder_finish(log, &failure) : IDEM_OK);
    print_result(game, world, idem_world_hash(world));
    idem_run_recorder_destroy(run);
    idem_recorder_destroy(log);
    idem_world_destroy(world);
    return close_files();
}
