// Checking rules, and comparing a run's game and levels with them.
#include "replay/rules.h"

#include "replay/game.h"

#include <inttypes.h>

#define ALL_PINS (IDEM_PIN_SEED | IDEM_PIN_SETTINGS | IDEM_PIN_PLAYER_COUNT)

// Sets the error and has the value of the verdict.
#define MISFIT(error, verdict, ...) (idm_error_set(error, IDEM_INVALID, __VA_ARGS__), verdict)

void idem_rules_init(idem_rules *rules, size_t size, const idem_game *game, const idem_setup *levels,
                     uint32_t level_count) {
    idem_rules filled = {.game = game, .levels = levels, .level_count = level_count};
    idm_def_write(rules, size, &filled, sizeof filled);
}

// The caller's setups are as far apart as the first says that it is large.
static idem_status read_level(const idem_rules *rules, uint32_t level, idem_setup *setup, idem_error *error) {
    const void *given = (const unsigned char *)rules->levels + (size_t)level * rules->levels->size;
    idem_status status = idm_setup_read(given, setup, error);
    if (status != IDEM_OK) {
        idm_error_prefix(error, "rules.levels[%" PRIu32 "]: ", level);
    }
    return status;
}

idem_status idm_rules_read(const idem_rules *given, struct rules *rules, idem_error *error) {
    rules->given = idem_rules_of(NULL, NULL, 0);
    TRY(idm_def_read(&rules->given, sizeof rules->given, sizeof rules->given, given, "rules", error));
    TRY(idm_game_read(rules->given.game, &rules->game, error));
    TRY(require(rules->given.levels, "rules.levels", error));
    TRY(idm_require_count(rules->given.level_count, 1, IDEM_RUN_MAX_LEVELS, "rules.level_count", error));
    TRY(idm_require_count(rules->given.pins, 0, ALL_PINS, "rules.pins", error));
    idem_setup setup;
    for (uint32_t level = 0; level < rules->given.level_count; level++) {
        TRY(read_level(&rules->given, level, &setup, error));
        rules->allocator = level == 0 ? setup.allocator : rules->allocator;
        rules->limits = level == 0 ? setup.limits : rules->limits;
    }
    return IDEM_OK;
}

static idem_verdict fit_game(const idem_game *game, const idem_run_info *run, idem_error *error) {
    if (strcmp(run->game, game->name) != 0 || strcmp(run->version, game->version) != 0) {
        return MISFIT(error, IDEM_VERDICT_OTHER_GAME, "the run is of the game %s %s, not %s %s", run->game,
                      run->version, game->name, game->version);
    }
    if (run->input_size != game->input_size || run->server_input_size != game->server_input_size) {
        return MISFIT(error, IDEM_VERDICT_OTHER_GAME, "the run's inputs are of another size than the game's");
    }
    if (run->revision != game->revision) {
        return MISFIT(error, IDEM_VERDICT_OTHER_REVISION,
                      "the run has revision %" PRIu32 ", but the game has %" PRIu32, run->revision,
                      game->revision);
    }
    return IDEM_VERDICT_VERIFIED;
}

static idem_verdict fit_level(const idem_setup *ours, uint32_t pins, const idem_run_level *theirs,
                              idem_error *error) {
    uint64_t hash = idem_level_hash(ours->level, ours->level_size);
    if (theirs->level_hash != hash) {
        return MISFIT(error, IDEM_VERDICT_OTHER_LEVEL,
                      "the run is of the level with the hash %016" PRIx64 ", not %016" PRIx64,
                      theirs->level_hash, hash);
    }
    if ((pins & IDEM_PIN_SEED) && theirs->seed != ours->seed) {
        return MISFIT(error, IDEM_VERDICT_OTHER_SETUP, "the run has the seed %" PRIu64 ", not %" PRIu64,
                      theirs->seed, ours->seed);
    }
    if ((pins & IDEM_PIN_SETTINGS) &&
        (theirs->settings_size != ours->settings_size ||
         (ours->settings_size > 0 && memcmp(theirs->settings, ours->settings, ours->settings_size) != 0))) {
        return MISFIT(error, IDEM_VERDICT_OTHER_SETUP, "the run has other settings");
    }
    if ((pins & IDEM_PIN_PLAYER_COUNT) && theirs->player_count != ours->player_count) {
        return MISFIT(error, IDEM_VERDICT_OTHER_SETUP,
                      "the run has places for %" PRIu32 " players, not %" PRIu32, theirs->player_count,
                      ours->player_count);
    }
    return IDEM_VERDICT_VERIFIED;
}

idem_verdict idm_rules_fit(const struct rules *rules, const idem_run *run, idem_error *error) {
    idem_verdict verdict = fit_game(&rules->game, &run->info, error);
    if (verdict == IDEM_VERDICT_VERIFIED && run->info.level_count > rules->given.level_count) {
        return MISFIT(error, IDEM_VERDICT_OTHER_LEVEL, "the run has %" PRIu32 " levels, not %" PRIu32,
                      run->info.level_count, rules->given.level_count);
    }
    for (uint32_t level = 0; verdict == IDEM_VERDICT_VERIFIED && level < run->info.level_count; level++) {
        idem_setup setup;
        read_level(&rules->given, level, &setup, NULL);
        verdict = fit_level(&setup, rules->given.pins, &run_level_at(run, level)->info, error);
        if (verdict != IDEM_VERDICT_VERIFIED && rules->given.level_count > 1) {
            idm_error_prefix(error, "level %" PRIu32 ": ", level);
        }
    }
    return verdict;
}

idem_setup idm_rules_setup(const struct rules *rules, const idem_run *run, uint32_t level,
                           const idem_world *previous) {
    const idem_run_level *recorded = &run_level_at(run, level)->info;
    idem_setup setup;
    read_level(&rules->given, level, &setup, NULL);
    setup.seed = recorded->seed;
    setup.settings = recorded->settings;
    setup.settings_size = recorded->settings_size;
    setup.player_count = recorded->player_count;
    setup.previous = previous;
    return setup;
}
