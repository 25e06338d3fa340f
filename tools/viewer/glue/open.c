// Opening files, with the games, levels and bases that they need.
#include "replay.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Ticks cross to the page as doubles.
#define LAST_EXACT_TICK (UINT64_C(1) << 52)

// Any file may be a run's level or a delta's base.
static struct file {
    const void *bytes;
    size_t size;
    bool is_needed; // by the file being opened
} * files;
static size_t file_count;

static idem_game *games;
static size_t game_count;

// Whether the file being opened would open with one more.
static bool lacks_file;

void EXPORT(add_file)(const void *bytes, size_t size) {
    files = resize(files, file_count + 1, sizeof *files);
    files[file_count++] = (struct file){bytes, size, false};
}

void EXPORT(add_game)(const idem_game *game) {
    games = resize(games, game_count + 1, sizeof *games);
    games[game_count++] = *game;
}

uint32_t EXPORT(game_abi_version)(void) {
    return IDEM_GAME_ABI_VERSION;
}

__attribute__((format(printf, 2, 3))) static idem_status refuse(idem_error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return error->status = IDEM_INVALID;
}

static idem_status open_delta(replay *opened, const struct file *delta, idem_error *error) {
    for (struct file *base = files; base < files + file_count; base++) {
        if (idem_world_open(base->bytes, base->size, NULL, &opened->saved, NULL) != IDEM_OK) {
            continue;
        }
        idem_status status =
            idem_world_load_delta(opened->saved, base->bytes, base->size, delta->bytes, delta->size);
        if (status != IDEM_INVALID) { // which is the answer for any other base
            base->is_needed = true;
            *error = *idem_world_error(opened->saved);
            return status;
        }
        idem_world_destroy(opened->saved);
        opened->saved = NULL;
    }
    lacks_file = true;
    return refuse(error, "it is a delta, which needs the snapshot that it was saved from");
}

static idem_status open_state(replay *opened, const struct file *file, idem_error *error) {
    idem_status status = opened->kind == IDEM_FILE_DELTA
                             ? open_delta(opened, file, error)
                             : idem_world_open(file->bytes, file->size, NULL, &opened->saved, error);
    return status == IDEM_OK ? idem_world_fork(opened->saved, &opened->world, error) : status;
}

// Another version will do if there is no better, since the library then says how they differ.
static const idem_game *game_of(const idem_run_info *info) {
    const idem_game *found = NULL;
    for (const idem_game *game = games; game < games + game_count; game++) {
        if (strcmp(game->name, info->game) == 0 && (!found || strcmp(game->version, info->version) == 0)) {
            found = game;
        }
    }
    return found;
}

static void find_level(uint64_t hash, idem_setup *setup, idem_error *error) {
    *setup = idem_setup_default();
    for (struct file *file = files; file < files + file_count; file++) {
        if (idem_level_hash(file->bytes, file->size) == hash) {
            file->is_needed = true;
            setup->level = file->bytes;
            setup->level_size = file->size;
            return;
        }
    }
    if (idem_level_hash("", 0) != hash) {
        lacks_file = true;
        refuse(error, "it is a run, which needs the level that it was played on (hash %016" PRIx64 ")", hash);
    }
}

static idem_status open_run(replay *opened, const struct file *file, idem_error *error) {
    idem_run_def def = idem_run_def_of(file->bytes, file->size);
    if (idem_run_open(&def, &opened->run, error) != IDEM_OK) {
        return error->status;
    }
    const idem_run_info *info = idem_run_get_info(opened->run);
    opened->game = game_of(info);
    if (!opened->game) {
        return refuse(error,
                      "it is a run of the game %s %s, which this viewer was built without. Add the game to "
                      "VIEWER_GAMES, or turn the run into a recording with `idem log`",
                      info->game, info->version);
    }
    opened->levels = resize(NULL, info->level_count, sizeof *opened->levels);
    // All are sought, so that the page keeps those that it has. The first that is missing is named.
    for (uint32_t level = info->level_count; level-- > 0;) {
        find_level(idem_run_get_level(opened->run, level)->level_hash, &opened->levels[level], error);
    }
    if (lacks_file) {
        return error->status;
    }
    idem_rules rules = idem_rules_of(opened->game, opened->levels, info->level_count);
    return idem_ghost_create(opened->run, &rules, &opened->ghost, error);
}

static idem_status open_kind(replay *opened, const struct file *file, idem_error *error) {
    idem_file_info info;
    if (idem_file_identify(file->bytes, file->size, &info, error) != IDEM_OK) {
        return error->status;
    }
    opened->kind = info.kind;
    if (info.kind == IDEM_FILE_RECORDING) {
        idem_replayer_def def = idem_replayer_def_of_bytes(file->bytes, file->size);
        return idem_replayer_create(&def, &opened->player, error);
    }
    return info.kind == IDEM_FILE_RUN ? open_run(opened, file, error) : open_state(opened, file, error);
}

static void close_replay(replay *opened) {
    idem_world_destroy(opened->saved);
    idem_world_destroy(opened->world);
    idem_replayer_destroy(opened->player);
    idem_ghost_destroy(opened->ghost);
    idem_run_destroy(opened->run);
    free(opened->levels);
    free(opened);
}

// Gives null if the file is refused. Its answer is an Attempt.
replay *EXPORT(open_replay)(size_t file) {
    replay *opened = resize(NULL, 1, sizeof *opened);
    *opened = (replay){0};
    idem_error error = {0};
    lacks_file = false;
    idem_status status = open_kind(opened, &files[file], &error);
    if (status == IDEM_OK && idem_world_tick(world_of(opened)) > LAST_EXACT_TICK) {
        status = refuse(&error, "its tick is beyond 2^52, which is as far as the viewer counts");
    }
    begin_output();
    json_open(NULL, '{');
    json_bool("isForeign", opened->kind == 0);
    json_bool("lacksFile", lacks_file);
    json_string("message", status == IDEM_OK ? "" : error.message);
    json_open("needs", '[');
    for (size_t i = 0; i < file_count; i++) {
        if (files[i].is_needed) {
            json_whole(NULL, i);
        }
        files[i].is_needed = false;
    }
    json_close(']');
    json_close('}');
    if (status != IDEM_OK) {
        close_replay(opened);
        return NULL;
    }
    return opened;
}
