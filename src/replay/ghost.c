// Plays a run with the rules' game and levels, and checks each state against what was recorded.
#include "replay/ghost.h"

#include "replay/game.h"

#include <inttypes.h>

static const struct run_level *level_of(const idem_ghost *ghost) {
    return run_level_at(ghost->run, ghost->state.level);
}

// Notes the verdict that a failure means. Want of memory is a limit, whoever meets it.
static idem_status judge(idem_ghost *ghost, idem_status status, idem_verdict verdict) {
    if (status != IDEM_OUT_OF_MEMORY && atomic_load(&ghost->was_refused_memory)) {
        status = FAIL_MEMORY(&ghost->failure);
    }
    if (status != IDEM_OK) {
        ghost->verdict =
            status == IDEM_OUT_OF_MEMORY || status == IDEM_LIMIT ? IDEM_VERDICT_OVER_LIMIT : verdict;
    }
    return status;
}

static idem_status compare_hash(idem_ghost *ghost, uint64_t recorded) {
    if (ghost->state.hash != recorded) {
        return FAIL(&ghost->failure, IDEM_DIVERGED,
                    "the hash is %016" PRIx64 ", but %016" PRIx64 " was recorded", ghost->state.hash,
                    recorded);
    }
    return IDEM_OK;
}

static idem_status compare_state(idem_ghost *ghost) {
    const struct run_level *level = level_of(ghost);
    size_t tick = (size_t)ghost->state.tick;
    if (tick == 0) {
        return compare_hash(ghost, level->info.start_hash);
    }
    if (tick % level->hash_ticks == 0) {
        TRY(compare_hash(ghost, load_u64(level->hashes.data + (tick / level->hash_ticks - 1) * 8)));
    }
    if (check_byte_of(ghost->state.hash) != level->checks.data[tick - 1]) {
        return FAIL(&ghost->failure, IDEM_DIVERGED, "the hash is %016" PRIx64 ", but the check byte is %02x",
                    ghost->state.hash, level->checks.data[tick - 1]);
    }
    size_t keyframe = idm_keyframe_before(&level->keyframes, tick);
    return idm_keyframe_tick(&level->keyframes, keyframe) == tick
               ? idm_chain_compare(&ghost->chain, &level->keyframes, keyframe, ghost->world, &ghost->failure)
               : IDEM_OK;
}

static idem_status compare_ending(idem_ghost *ghost) {
    idem_result claimed;
    if (idem_run_claim(ghost->run, ghost->state.level, &claimed, NULL) != IDEM_OK) {
        return IDEM_OK; // the file is cut before it
    }
    TRY(compare_hash(ghost, level_of(ghost)->info.final_hash));
    return idm_compare_results(&claimed, &ghost->result, &ghost->failure);
}

// Takes note of the world's new state, and checks it.
static idem_status arrive(idem_ghost *ghost) {
    idem_ghost_state *state = &ghost->state;
    state->tick = ghost->goal_tick;
    state->hash = idem_world_hash(ghost->world);
    state->at_level_end = state->tick == level_of(ghost)->info.ticks;
    state->at_end = state->at_level_end && state->level + 1 == ghost->run->info.level_count;
    TRY(judge(ghost, compare_state(ghost), IDEM_VERDICT_DIVERGED));
    if (!state->at_level_end) {
        return IDEM_OK;
    }
    TRY(judge(ghost, idm_game_result(&ghost->rules.game, ghost->world, &ghost->result, &ghost->failure),
              IDEM_VERDICT_GAME_FAILED));
    ghost->has_result = true;
    return judge(ghost, compare_ending(ghost), IDEM_VERDICT_DIVERGED);
}

static void head_for(idem_ghost *ghost, uint32_t level, uint64_t tick) {
    ghost->goal_level = level;
    ghost->goal_tick = tick;
    ghost->has_result = false;
}

// Each level keeps its own watch, since its assets may live on in the next.
static idem_status watch_memory(idem_ghost *ghost, uint32_t level, idem_allocator *allocator) {
    size_t size = ghost->run->info.level_count * sizeof(struct memory_watch);
    if (ghost->watches.size == 0 && !buffer_extend(&ghost->watches, &ghost->rules.allocator, size)) {
        return FAIL_MEMORY(&ghost->failure);
    }
    struct memory_watch *watch = LIST_ITEMS(ghost->watches, struct memory_watch) + level;
    *watch = (struct memory_watch){*allocator, &ghost->was_refused_memory};
    *allocator = (idem_allocator){watch_allocate, watch_release, watch};
    return IDEM_OK;
}

static idem_status replace_world(idem_ghost *ghost, uint32_t level) {
    idem_setup setup = idm_rules_setup(&ghost->rules, ghost->run, level, level > 0 ? ghost->world : NULL);
    TRY(ghost->watches_memory ? watch_memory(ghost, level, &setup.allocator) : IDEM_OK);
    idem_world *world;
    TRY(idm_game_start(&ghost->rules.game, &setup, &world, &ghost->failure));
    idem_world_destroy(ghost->world);
    ghost->world = world;
    ghost->state.level = level;
    return idm_chain_start(&ghost->chain, world, &ghost->failure);
}

// Any level but the first follows from the world as it is.
static idem_status start_level(idem_ghost *ghost, uint32_t level) {
    head_for(ghost, level, 0);
    TRY(judge(ghost, replace_world(ghost, level), IDEM_VERDICT_GAME_FAILED));
    return arrive(ghost);
}

static idem_status ask_to_go_on(idem_ghost *ghost) {
    const idem_rules *rules = &ghost->rules.given;
    return !rules->keep_going || rules->keep_going(rules->context, ghost->segment)
               ? IDEM_OK
               : FAIL(&ghost->failure, IDEM_LIMIT, "the check was stopped by keep_going");
}

static idem_status play_tick(idem_ghost *ghost) {
    const idem_game *game = &ghost->rules.game;
    head_for(ghost, ghost->state.level, ghost->state.tick + 1);
    TRY(judge(ghost, ask_to_go_on(ghost), IDEM_VERDICT_OVER_LIMIT));
    idem_tick tick = idm_run_tick(ghost->run, level_of(ghost), ghost->state.tick + 1);
    TRY(judge(ghost, tick_inputs_copy(&ghost->inputs, &ghost->rules.allocator, game, &tick, &ghost->failure),
              IDEM_VERDICT_OVER_LIMIT));
    tick = tick_of_inputs(&ghost->inputs, game, tick.number);
    TRY(judge(ghost, idm_game_check_inputs(game, &tick, &ghost->failure), IDEM_VERDICT_ILLEGAL_INPUT));
    TRY(judge(ghost, idm_game_tick(game, ghost->world, &tick, &ghost->failure), IDEM_VERDICT_GAME_FAILED));
    ghost->state.ticks_played++;
    return arrive(ghost);
}

static idem_status load_image(idem_ghost *ghost, size_t keyframe) {
    struct span image;
    TRY(idm_chain_reach(&ghost->chain, &level_of(ghost)->keyframes, keyframe, &image, &ghost->failure));
    TRY(idm_image_load(ghost->world, image, ghost->run->info.revision, &ghost->failure));
    if (idem_world_tick(ghost->world) != ghost->goal_tick) {
        return FAIL(&ghost->failure, IDEM_DIVERGED, "the keyframe is of tick %" PRIu64,
                    idem_world_tick(ghost->world));
    }
    return IDEM_OK;
}

// Within the present level. A world that may be halfway through a tick cannot play on.
static idem_status go_to_tick(idem_ghost *ghost, uint64_t tick, bool can_play_on) {
    const struct keyframes *keyframes = &level_of(ghost)->keyframes;
    size_t keyframe = idm_keyframe_before(keyframes, tick);
    uint64_t keyframe_tick = idm_keyframe_tick(keyframes, keyframe);
    if (!can_play_on || ghost->state.tick < keyframe_tick || ghost->state.tick > tick) {
        head_for(ghost, ghost->state.level, keyframe_tick);
        TRY(judge(ghost, load_image(ghost, keyframe), IDEM_VERDICT_DIVERGED));
        TRY(arrive(ghost));
    }
    while (ghost->state.tick < tick) {
        TRY(play_tick(ghost));
    }
    return IDEM_OK;
}

static idem_status go_to(idem_ghost *ghost, uint32_t level, uint64_t tick) {
    bool is_sound = ghost->failure.status == IDEM_OK;
    ghost->failure = (idem_error){0};
    if (ghost->chain.start.size == 0 || level < ghost->state.level) {
        TRY(start_level(ghost, 0));
        is_sound = true;
    }
    for (; ghost->state.level < level; is_sound = true) {
        TRY(go_to_tick(ghost, level_of(ghost)->info.ticks, is_sound));
        TRY(start_level(ghost, ghost->state.level + 1));
    }
    return go_to_tick(ghost, tick, is_sound);
}

static idem_status report(const idem_ghost *ghost, idem_error *error) {
    idem_status status = ghost->failure.status;
    if (status == IDEM_OK) {
        return IDEM_OK;
    }
    idm_error_set(error, status, "%s tick %" PRIu64 ": %s", status == IDEM_DIVERGED ? "diverged at" : "at",
                  ghost->goal_tick, ghost->failure.message);
    if (ghost->run->info.level_count > 1) {
        idm_error_prefix(error, "level %" PRIu32 ": ", ghost->goal_level);
    }
    return status;
}

static idem_status conclude(idem_ghost *ghost, idem_error *error) {
    ghost->state.diverged = ghost->failure.status == IDEM_DIVERGED;
    ghost->state.first_bad_tick = ghost->state.diverged ? ghost->goal_tick : 0;
    return report(ghost, error);
}

idem_status idem_ghost_step(idem_ghost *ghost, idem_error *error) {
    TRY(require(ghost, "ghost", error));
    TRY(report(ghost, error));
    if (ghost->state.at_end) {
        return FAIL(error, IDEM_INVALID, "ghost is at the end of the run");
    }
    if (ghost->state.at_level_end) {
        start_level(ghost, ghost->state.level + 1);
    } else {
        play_tick(ghost);
    }
    return conclude(ghost, error);
}

idem_status idem_ghost_seek(idem_ghost *ghost, uint32_t level, uint64_t tick, idem_error *error) {
    TRY(require(ghost, "ghost", error));
    TRY(idm_run_require_tick(ghost->run, level, tick, "tick", error));
    go_to(ghost, level, tick);
    return conclude(ghost, error);
}

idem_status idem_ghost_create(const idem_run *run, const idem_rules *rules, idem_ghost **ghost,
                              idem_error *error) {
    TRY(require(run, "run", error));
    TRY(require(ghost, "ghost", error));
    struct rules checked;
    TRY(idm_rules_read(rules, &checked, error));
    if (idm_rules_fit(&checked, run, error) != IDEM_VERDICT_VERIFIED) {
        return IDEM_INVALID;
    }
    idem_ghost *made = idm_allocate_zeroed(&checked.allocator, sizeof *made);
    if (!made) {
        return FAIL_MEMORY(error);
    }
    made->state.size = sizeof made->state;
    made->run = run;
    made->rules = checked;
    made->rules.given.keep_going = NULL;
    idem_status status = idem_ghost_seek(made, 0, 0, error);
    if (status != IDEM_OK) {
        idem_ghost_destroy(made);
        return status;
    }
    *ghost = made;
    return IDEM_OK;
}

void idm_ghost_clear(idem_ghost *ghost) {
    idem_world_destroy(ghost->world);
    idm_chain_free(&ghost->chain);
    tick_inputs_free(&ghost->inputs, &ghost->rules.allocator);
    idm_buffer_free(&ghost->watches, &ghost->rules.allocator);
}

void idem_ghost_destroy(idem_ghost *ghost) {
    if (ghost) {
        idem_allocator allocator = ghost->rules.allocator;
        idm_ghost_clear(ghost);
        idm_release(&allocator, ghost, sizeof *ghost);
    }
}

const idem_ghost_state *idem_ghost_get_state(const idem_ghost *ghost) {
    return ghost ? &ghost->state : NULL;
}

const idem_world *idem_ghost_world(const idem_ghost *ghost) {
    return ghost ? ghost->world : NULL;
}
