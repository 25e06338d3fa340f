// Checks a game, starts its world and runs its ticks.
#include "replay/game.h"

#include "core/arguments.h"
#include "dynamics/host_limits.h"
#include "replay/block.h"
#include "replay/image.h"

#include <inttypes.h>
#include <string.h>

void idem_setup_init(idem_setup *setup, size_t size) {
    idem_setup defaults = {.player_count = 1};
    idm_def_write(setup, size, &defaults, sizeof defaults);
}

void idem_game_init(idem_game *game, size_t size) {
    idm_def_write(game, size, &(idem_game){0}, sizeof *game);
}

void idem_tick_init(idem_tick *tick, size_t size, const idem_world *world, uint32_t player_count,
                    const void *inputs, const bool *present) {
    idem_tick filled = {.player_count = player_count,
                        .number = idem_world_tick(world) + 1,
                        .inputs = inputs,
                        .present = present};
    idm_def_write(tick, size, &filled, sizeof filled);
}

idem_status idm_require_count(uint64_t count, uint64_t low, uint64_t high, const char *name,
                              idem_error *error) {
    if (count < low || count > high) {
        return FAIL(error, IDEM_INVALID, "%s is %" PRIu64 ", outside %" PRIu64 " to %" PRIu64, name, count,
                    low, high);
    }
    return IDEM_OK;
}

idem_status idm_game_read(const idem_game *given, idem_game *game, idem_error *error) {
    *game = (idem_game){.size = sizeof *game};
    TRY(idm_def_read(game, sizeof *game, sizeof *game, given, "game", error));
    TRY(idm_require_game_name(game->name, "game.name", error));
    TRY(idm_require_game_name(game->version, "game.version", error));
    TRY(idm_require_count(game->dimensions, 2, 3, "game.dimensions", error));
    TRY(idm_require_count(game->input_size, 1, IDEM_MAX_INPUT_SIZE, "game.input_size", error));
    TRY(idm_require_count(game->server_input_size, 0, IDEM_MAX_INPUT_SIZE, "game.server_input_size", error));
    if (game->revision == 0) {
        return FAIL(error, IDEM_UNSUPPORTED, "game.revision is 0, but revisions begin at 1");
    }
    if (!game->start || !game->tick) {
        return FAIL(error, IDEM_INVALID, "game.%s is null", game->start ? "tick" : "start");
    }
    return IDEM_OK;
}

idem_status idm_setup_read(const idem_setup *given, idem_setup *setup, idem_error *error) {
    *setup = idem_setup_default();
    TRY(idm_def_read(setup, sizeof *setup, sizeof *setup, given, "setup", error));
    TRY(idm_require_count(setup->player_count, 1, IDEM_MAX_PLAYERS, "setup.player_count", error));
    TRY(require_array(setup->level, "setup.level", setup->level_size, "setup.level_size", 1, error));
    TRY(require_array(setup->settings, "setup.settings", setup->settings_size, "setup.settings_size", 1,
                      error));
    if (!idem_lanes_available(setup->lanes)) { // or a verifier would blame the run
        return FAIL(error, IDEM_UNSUPPORTED, "setup.lanes are %s, which this build or processor lacks",
                    idem_lanes_name(setup->lanes));
    }
    TRY(idm_check_limits(&setup->limits, error));
    return require_allocator(&setup->allocator, "setup.allocator", error);
}

idem_status idm_tick_read(const idem_game *game, const idem_tick *given, idem_tick *tick, idem_error *error) {
    *tick = (idem_tick){.size = sizeof *tick};
    TRY(idm_def_read(tick, sizeof *tick, sizeof *tick, given, "tick", error));
    TRY(idm_require_count(tick->player_count, 1, IDEM_MAX_PLAYERS, "tick.player_count", error));
    TRY(require(tick->inputs, "tick.inputs", error));
    TRY(require(tick->present, "tick.present", error));
    TRY(idm_require_count(tick->server_input_count, 0,
                          game->server_input_size > 0 ? IDEM_MAX_SERVER_INPUTS : 0, "tick.server_input_count",
                          error));
    return tick->server_input_count > 0 ? require(tick->server_inputs, "tick.server_inputs", error) : IDEM_OK;
}

// Passes on how one of a game's functions ended: a failure in its own words, or else in the world's. A limit
// that failed the world is the cause of whatever the game made of it.
static idem_status blame_game(const char *function, idem_status status, idem_error *said,
                              const idem_world *world, idem_error *error) {
    if (world && world->limit_met.status != IDEM_OK) {
        return FAIL(error, IDEM_LIMIT, "%s%s", function, world->limit_met.message);
    }
    if (status == IDEM_OK) {
        return IDEM_OK;
    }
    said->message[sizeof said->message - 1] = '\0';
    const char *worlds =
        world && world->error.status == status ? world->error.message : idem_status_name(status);
    return FAIL(error, status, "%s%s", function, said->message[0] != '\0' ? said->message : worlds);
}

static idem_status require_world_of(const idem_game *game, const idem_world *world, idem_error *error) {
    TRY(require_sound(world, error));
    if (idem_world_dimensions(world) != game->dimensions) {
        return FAIL(error, IDEM_INVALID, "game.dimensions is %" PRIu32 ", but its world has %" PRIu32,
                    game->dimensions, idem_world_dimensions(world));
    }
    if (idm_world_revision(world) != game->revision) {
        return FAIL(error, IDEM_INVALID, "game.revision is %" PRIu32 ", but its world has %" PRIu32,
                    game->revision, idm_world_revision(world));
    }
    return IDEM_OK;
}

static idem_status fill_world(const idem_game *game, const idem_setup *setup, idem_world *world,
                              idem_error *error) {
    idem_error said = {0};
    TRY(blame_game("game.start: ", game->start(game->context, world, setup, &said), &said, world, error));
    TRY(require_world_of(game, world, error));
    if (idem_world_tick(world) != 0) {
        return FAIL(error, IDEM_INVALID, "game.start left the world at tick %" PRIu64 ", not 0",
                    idem_world_tick(world));
    }
    return IDEM_OK;
}

idem_status idm_game_start(const idem_game *game, const idem_setup *setup, idem_world **world,
                           idem_error *error) {
    *world = NULL;
    idem_world_def def;
    idem_world_def_init(&def, sizeof def, game->dimensions);
    def.revision = game->revision;
    def.seed = setup->seed;
    def.lanes = setup->lanes;
    def.allocator = setup->allocator;
    def.limits = setup->limits;
    if (game->define) {
        idem_error said = {0};
        TRY(blame_game("game.define: ", game->define(game->context, setup, &def, &said), &said, NULL, error));
    }
    TRY(idem_world_create(&def, world, error));
    idem_status status = fill_world(game, setup, *world, error);
    if (status != IDEM_OK) {
        idem_world_destroy(*world);
        *world = NULL;
    }
    return status;
}

idem_status idm_game_check_input(const idem_game *game, uint32_t player, const void *input,
                                 idem_error *error) {
    if (!game->is_legal || game->is_legal(game->context, player, input)) {
        return IDEM_OK;
    }
    return player == IDEM_SERVER
               ? FAIL(error, IDEM_INVALID, "an input of the server is illegal")
               : FAIL(error, IDEM_INVALID, "the input of player %" PRIu32 " is illegal", player);
}

idem_status idm_game_check_inputs(const idem_game *game, const idem_tick *tick, idem_error *error) {
    const unsigned char *input = tick->inputs;
    for (uint32_t player = 0; player < tick->player_count; player++, input += game->input_size) {
        if (tick->present[player]) {
            TRY(idm_game_check_input(game, player, input, error));
        } else if (input[0] != 0 || memcmp(input, input + 1, game->input_size - 1) != 0) {
            return FAIL(error, IDEM_INVALID, "the input of player %" PRIu32 ", who is absent, is not zero",
                        player);
        }
    }
    input = tick->server_inputs;
    for (uint32_t i = 0; i < tick->server_input_count; i++, input += game->server_input_size) {
        TRY(idm_game_check_input(game, IDEM_SERVER, input, error));
    }
    return IDEM_OK;
}

idem_status idm_check_advance(idem_status status, idem_error *said, const idem_world *world, uint64_t before,
                              const char *name, idem_error *error) {
    if (status == IDEM_OK && world->failed) {
        status = world->error.status == IDEM_OK ? IDEM_WORLD_FAILED : world->error.status;
    }
    if (status != IDEM_OK) {
        status = blame_game("", status, said, world, error);
        idm_error_prefix(error, "%s, for tick %" PRIu64 ": ", name, before + 1);
        return status;
    }
    if (idem_world_tick(world) != before + 1) {
        return FAIL(error, IDEM_INVALID,
                    "%s must step the world once, but took it from tick %" PRIu64 " to %" PRIu64, name,
                    before, idem_world_tick(world));
    }
    return IDEM_OK;
}

idem_status idm_game_tick(const idem_game *game, idem_world *world, const idem_tick *tick,
                          idem_error *error) {
    TRY(require_world_of(game, world, error));
    uint64_t before = idem_world_tick(world);
    if (tick->number != before + 1) {
        return FAIL(error, IDEM_INVALID, "tick.number is %" PRIu64 ", but the world's next is %" PRIu64,
                    tick->number, before + 1);
    }
    idem_error said = {0};
    idem_status status = game->tick(game->context, world, tick, &said);
    if (status == IDEM_OK) { // what is in a block that is still open would miss this tick's hash
        status = idm_blocks_allow_step(world);
    }
    return idm_check_advance(status, &said, world, before, "game.tick", error);
}

bool idem_result_add_value(idem_result *result, const char *name, int64_t value) {
    if (!result || result->value_count >= IDEM_RESULT_MAX_VALUES || !idm_is_game_name(name)) {
        return false;
    }
    idm_copy_name(result->values[result->value_count].name, name);
    result->values[result->value_count++].value = value;
    return true;
}

bool idem_result_add_split(idem_result *result, const char *name, uint64_t tick) {
    if (!result || result->split_count >= IDEM_RESULT_MAX_SPLITS || !idm_is_game_name(name)) {
        return false;
    }
    idm_copy_name(result->splits[result->split_count].name, name);
    result->splits[result->split_count++].tick = tick;
    return true;
}

idem_status idm_game_result(const idem_game *game, const idem_world *world, idem_result *result,
                            idem_error *error) {
    TRY(require_world_of(game, world, error));
    memset(result, 0, sizeof *result);
    if (game->report) {
        idem_error said = {0};
        TRY(blame_game("game.report: ", game->report(game->context, world, result, &said), &said, NULL,
                       error));
    }
    TRY(idm_require_count(result->value_count, 0, IDEM_RESULT_MAX_VALUES, "result.value_count", error));
    TRY(idm_require_count(result->split_count, 0, IDEM_RESULT_MAX_SPLITS, "result.split_count", error));
    for (uint32_t i = 0; i < result->value_count; i++) {
        TRY(idm_require_game_name(result->values[i].name, "the name of a result's value", error));
    }
    for (uint32_t i = 0; i < result->split_count; i++) {
        TRY(idm_require_game_name(result->splits[i].name, "the name of a result's split", error));
    }
    return IDEM_OK;
}

idem_status idem_game_start(const idem_game *game, const idem_setup *setup, idem_world **world,
                            idem_error *error) {
    TRY(require(world, "world", error));
    *world = NULL;
    idem_game checked_game;
    idem_setup checked_setup;
    TRY(idm_game_read(game, &checked_game, error));
    TRY(idm_setup_read(setup, &checked_setup, error));
    return idm_game_start(&checked_game, &checked_setup, world, error);
}

idem_status idem_game_tick(const idem_game *game, idem_world *world, const idem_tick *tick,
                           idem_error *error) {
    idem_game checked_game;
    idem_tick checked_tick;
    TRY(idm_game_read(game, &checked_game, error));
    TRY(idm_tick_read(&checked_game, tick, &checked_tick, error));
    TRY(idm_game_check_inputs(&checked_game, &checked_tick, error));
    return idm_game_tick(&checked_game, world, &checked_tick, error);
}

idem_status idem_game_result(const idem_game *game, const idem_world *world, idem_result *result,
                             idem_error *error) {
    idem_game checked;
    TRY(idm_game_read(game, &checked, error));
    TRY(require(result, "result", error));
    return idm_game_result(&checked, world, result, error);
}
