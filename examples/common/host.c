// Options, files and results for the example programs.
#include "host.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

idem_error failure;

static void require_of(const char *subject, bool holds, const char *problem) {
    if (!holds) {
        fprintf(stderr, "%s: %s\n", subject, problem);
        exit(EXIT_FAILURE);
    }
}

void require(bool holds, const char *problem) {
    require_of("error", holds, problem);
}

void check(idem_status status) {
    require_of(idem_status_name(status), status == IDEM_OK, failure.message);
}

static FILE *open_file(const char *path, const char *mode) {
    FILE *file = fopen(path, mode);
    require_of(path, file != NULL, strerror(errno));
    return file;
}

static void read_level(const char *path, idem_setup *setup) {
    static char level[1 << 16];
    FILE *file = open_file(path, "rb");
    setup->level = level;
    setup->level_size = fread(level, 1, sizeof level, file);
    require_of(path, !ferror(file), strerror(errno));
    require_of(path, feof(file), "a level must be under 64 KiB");
    fclose(file);
}

static uint32_t number_of(char **option, uint32_t low, uint32_t high) {
    char *end, problem[64];
    unsigned long long number = strtoull(option[1], &end, 10);
    snprintf(problem, sizeof problem, "takes a whole number from %" PRIu32 " to %" PRIu32, low, high);
    require_of(option[0], end != option[1] && *end == '\0' && number >= low && number <= high, problem);
    return (uint32_t)number;
}

options read_options(char **arguments, uint32_t default_players, const char *usage) {
    require_of("usage", arguments[0] && arguments[1] && arguments[1][0] != '-', usage);
    options given = {.setup = idem_setup_default(), .rate = 60};
    given.setup.player_count = default_players;
    read_level(arguments[1], &given.setup);
    for (char **option = arguments + 2; *option; option += 2) {
        require_of("usage", option[1] && strstr(usage, *option), usage);
        if (strcmp(*option, "--players") == 0) {
            given.setup.player_count = number_of(option, 1, IDEM_MAX_PLAYERS);
        } else if (strcmp(*option, "--seed") == 0) {
            given.setup.seed = number_of(option, 0, UINT32_MAX);
        } else if (strcmp(*option, "--port") == 0) {
            given.port = number_of(option, 1, UINT16_MAX);
        } else if (strcmp(*option, "--rate") == 0) {
            given.rate = number_of(option, 1, 1000);
        } else if (strcmp(*option, "--sync-test") == 0) {
            given.sync_test = number_of(option, 1, 1024);
        } else if (strcmp(*option, "--run") == 0) {
            given.run = option[1];
        } else {
            require_of("usage", strcmp(*option, "--log") == 0, usage);
            given.log = option[1];
        }
    }
    return given;
}

static bool write_bytes(void *file, const void *bytes, size_t size) {
    return fwrite(bytes, 1, size, file) == size && fflush(file) == 0;
}

idem_writer create_file(const char *path) {
    return (idem_writer){write_bytes, open_file(path, "wb")};
}

idem_run_recorder *create_run(const idem_game *game, const char *path) {
    idem_run_recorder *recorder = NULL;
    if (path) {
        idem_run_recorder_def def = idem_run_recorder_def_of(create_file(path));
        def.notes = &(idem_note){"player", "a bot"};
        def.note_count = 1;
        check(idem_run_recorder_create(game, &def, &recorder, &failure));
    }
    return recorder;
}

bool is_finished(const idem_game *game, const idem_world *world) {
    idem_result result;
    check(idem_game_result(game, world, &result, &failure));
    require(result.finished || idem_world_tick(world) < MAX_TICKS, "the bots did not finish");
    return result.finished;
}

void print_result(const idem_game *game, const idem_world *world, uint64_t hash) {
    idem_result result;
    check(idem_game_result(game, world, &result, &failure));
    printf("tick %" PRIu64 ", hash %016" PRIx64, idem_world_tick(world), hash);
    for (uint32_t i = 0; i < result.value_count; i++) {
        printf(", %s %" PRId64, result.values[i].name, result.values[i].value);
    }
    for (uint32_t i = 0; i < result.split_count; i++) {
        printf(", %s at %" PRIu64, result.splits[i].name, result.splits[i].tick);
    }
    putchar('\n');
}
