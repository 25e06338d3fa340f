// Making other files of a run: branches of it, and command logs.
#include "replay/game.h"
#include "replay/ghost.h"

// Steps the ghost and tells the recorder, which must see the end of a level before the ghost leaves it.
static idem_status copy_step(idem_ghost *ghost, idem_run_recorder *recorder, idem_error *error) {
    const idem_ghost_state *state = &ghost->state;
    if (state->at_level_end) {
        idem_setup setup = idm_rules_setup(&ghost->rules, ghost->run, state->level + 1, ghost->world);
        TRY(idem_run_recorder_begin_level(recorder, &setup, NULL, error));
        return idem_ghost_step(ghost, error);
    }
    TRY(idem_ghost_step(ghost, error));
    idem_tick tick = tick_of_inputs(&ghost->inputs, &ghost->rules.game, state->tick);
    return idem_run_recorder_add(recorder, &tick, state->hash, ghost->world, error);
}

static idem_status copy_until(idem_ghost *ghost, idem_run_recorder *recorder, uint32_t level, uint64_t tick,
                              idem_world **world, idem_error *error) {
    idem_setup setup = idm_rules_setup(&ghost->rules, ghost->run, 0, NULL);
    TRY(idem_run_recorder_begin_level(recorder, &setup, NULL, error));
    while (ghost->state.level < level || ghost->state.tick < tick) {
        TRY(idem_run_recorder_status(recorder, error));
        TRY(copy_step(ghost, recorder, error));
    }
    TRY(idem_run_recorder_status(recorder, error));
    return idem_world_fork(ghost->world, world, error);
}

idem_status idem_run_branch(const idem_run *run, const idem_rules *rules, uint32_t level, uint64_t tick,
                            const idem_run_recorder_def *def, idem_run_recorder **recorder,
                            idem_world **world, idem_error *error) {
    TRY(idm_run_require_tick(run, level, tick, "tick", error));
    TRY(require(recorder, "recorder", error));
    TRY(require(world, "world", error));
    idem_ghost *ghost;
    TRY(idem_ghost_create(run, rules, &ghost, error));
    idem_run_recorder *made = NULL;
    idem_status status = idem_run_recorder_create(&ghost->rules.game, def, &made, error);
    if (status == IDEM_OK) {
        status = copy_until(ghost, made, level, tick, world, error);
    }
    if (status == IDEM_OK) {
        *recorder = made;
    } else {
        idem_run_recorder_destroy(made);
    }
    idem_ghost_destroy(ghost);
    return status;
}

static idem_status log_until(idem_ghost *ghost, idem_recorder *recorder, uint64_t last, idem_error *error) {
    while (ghost->state.tick < last) {
        TRY(idem_ghost_step(ghost, error));
        TRY(idem_recorder_confirm(recorder, ghost->state.tick, error));
    }
    return idem_recorder_finish(recorder, error);
}

idem_status idem_run_write_log(const idem_run *run, const idem_rules *rules, uint32_t level, uint64_t first,
                               uint64_t last, const idem_recorder_def *def, idem_error *error) {
    TRY(idm_run_require_tick(run, level, last, "last", error));
    TRY(idm_require_count(first, 0, last, "first", error));
    idem_ghost *ghost;
    TRY(idem_ghost_create(run, rules, &ghost, error));
    idem_recorder *recorder = NULL;
    idem_status status = IDEM_OK;
    while (status == IDEM_OK && (ghost->state.level < level || ghost->state.tick < first)) {
        status = idem_ghost_step(ghost, error); // not a seek: a log is evidence, and trusts no keyframe
    }
    if (status == IDEM_OK) {
        status = idem_recorder_create(ghost->world, def, &recorder, error);
    }
    if (status == IDEM_OK) {
        status = log_until(ghost, recorder, last, error);
    }
    idem_recorder_destroy(recorder);
    idem_ghost_destroy(ghost);
    return status;
}
