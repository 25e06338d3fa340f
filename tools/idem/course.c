// Loading a game's shared library, and its levels.
#define _XOPEN_SOURCE 700
#include "course.h"

#include "input.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

static void *load_library(const char *path, failure *problem) {
    buffer whole = {0};
    buffer_format(&whole, "%s%s", strchr(path, '/') ? "" : "./", path); // or the system's would be searched
    void *library = dlopen(buffer_string(&whole), RTLD_NOW | RTLD_LOCAL);
    buffer_free(&whole);
    if (!library)
        fail(problem, EXIT_BAD_INPUT, "%s: cannot load the game: %s", path, dlerror());
    return library;
}

static const idem_game *load_game(const char *path, failure *problem) {
    void *library = load_library(path, problem);
    if (!library)
        return NULL;
    void *symbol = dlsym(library, IDEM_GAME_ENTRY);
    idem_game_entry_function *entry;
    memcpy((void *)&entry, (const void *)&symbol, sizeof entry);
    const idem_game *game = NULL;
    if (!symbol)
        fail(problem, EXIT_BAD_INPUT, "%s: it has no %s; see IDEM_EXPORT_GAME", path, IDEM_GAME_ENTRY);
    else if (dlsym(library, "idem_world_step"))
        fail(problem, EXIT_BAD_INPUT,
             "%s: it has its own copy of the engine; link it without libidem, and it will use the tool's",
             path);
    else if (!(game = entry(IDEM_GAME_ABI_VERSION)))
        fail(problem, EXIT_BAD_INPUT, "%s: it is not built for version %d of the games' ABI", path,
             IDEM_GAME_ABI_VERSION);
    return game;
}

// A verifier of no bytes has nothing to do but check its rules.
static bool check_rules(const idem_rules *rules, const char *path, failure *problem) {
    idem_verifier *verifier = NULL;
    idem_error error;
    idem_status status = idem_verifier_create(NULL, 0, rules, 1, &verifier, &error);
    idem_verifier_destroy(verifier);
    return status == IDEM_OK || fail_library(problem, path, &error);
}

static bool read_level(course *chosen, const command_line *given, size_t index, failure *problem) {
    if (!read_whole_file(given->game.levels[index], &chosen->levels[index], problem))
        return false;
    idem_setup setup = idem_setup_default();
    setup.level = buffer_string(&chosen->levels[index]);
    setup.level_size = chosen->levels[index].size;
    setup.settings = buffer_string(&chosen->settings);
    setup.settings_size = chosen->settings.size;
    setup.seed = given->game.seed;
    setup.player_count = given->game.players ? (uint32_t)given->game.players : 1;
    setup.lanes = given->lanes;
    setup.limits = given->most;
    chosen->setups[index] = setup;
    return true;
}

bool course_open(course *chosen, const command_line *given, failure *problem) {
    const game_options *options = &given->game;
    *chosen = (course){.setups = allocate_zeroed(options->level_count, sizeof(idem_setup)),
                       .levels = allocate_zeroed(options->level_count, sizeof(buffer))};
    chosen->rules = idem_rules_of(NULL, chosen->setups, (uint32_t)options->level_count);
    chosen->rules.pins = (options->has_seed ? IDEM_PIN_SEED : 0U) |
                         (options->settings ? IDEM_PIN_SETTINGS : 0U) |
                         (options->players ? IDEM_PIN_PLAYER_COUNT : 0U);
    if (!options->library || options->level_count == 0)
        return fail(problem, EXIT_BAD_INPUT, "%s is missing: a run plays only with its game and its level",
                    options->library ? "--level FILE" : "--game LIB");
    if (options->settings && !read_whole_file(options->settings, &chosen->settings, problem))
        return false;
    for (size_t i = 0; i < options->level_count; i++) {
        if (!read_level(chosen, given, i, problem))
            return false;
    }
    chosen->rules.game = load_game(options->library, problem);
    return chosen->rules.game && check_rules(&chosen->rules, options->library, problem);
}

void course_close(course *chosen) {
    for (size_t i = 0; i < chosen->rules.level_count; i++)
        buffer_free(&chosen->levels[i]);
    buffer_free(&chosen->settings);
    free(chosen->levels);
    free(chosen->setups);
}
