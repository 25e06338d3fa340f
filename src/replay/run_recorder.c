// The recorder of runs: checks what it is given, follows rewinds, and keeps its failures from the game.
#include "core/arguments.h"
#include "idem/match.h"
#include "replay/game.h"
#include "replay/run_writer.h"

#include <inttypes.h>

struct idem_run_recorder {
    idem_game game;
    struct run_writer writer;
    uint32_t level_count, player_count;
    bool is_finished;
};

static bool is_recording(const idem_run_recorder *recorder) {
    return recorder->writer.failure.status == IDEM_OK;
}

static idem_status require_open(const idem_run_recorder *recorder, idem_error *error) {
    TRY(require(recorder, "recorder", error));
    return recorder->is_finished ? FAIL(error, IDEM_INVALID, "recorder has finished") : IDEM_OK;
}

static idem_status require_level(const idem_run_recorder *recorder, idem_error *error) {
    TRY(require_open(recorder, error));
    return recorder->level_count > 0 ? IDEM_OK : FAIL(error, IDEM_INVALID, "recorder has not begun a level");
}

void idem_run_recorder_def_init(idem_run_recorder_def *def, size_t size, idem_writer writer) {
    idem_run_recorder_def filled = {
        .writer = writer, .flush_ticks = 300, .keyframe_ticks = 600, .keyframe_budget = 1000};
    idm_def_write(def, size, &filled, sizeof filled);
}

static idem_status check_notes(const idem_run_recorder_def *def, idem_error *error) {
    TRY(idm_require_count(def->note_count, 0, IDEM_RUN_MAX_NOTE_BYTES, "def.note_count", error));
    TRY(def->note_count > 0 ? require(def->notes, "def.notes", error) : IDEM_OK);
    uint64_t size = 0;
    for (uint32_t i = 0; i < def->note_count; i++) {
        idem_note note = def->notes[i];
        if (!note.key || note.key[0] == '\0' || !note.value) {
            return FAIL(error, IDEM_INVALID, "def.notes[%" PRIu32 "] lacks its key or its value", i);
        }
        size += (uint64_t)strlen(note.key) + strlen(note.value) + 2;
    }
    return idm_require_count(size, 0, IDEM_RUN_MAX_NOTE_BYTES, "the size of def.notes", error);
}

static idem_status read_def(const idem_run_recorder_def *given, idem_run_recorder_def *def,
                            idem_error *error) {
    *def = idem_run_recorder_def_of((idem_writer){NULL, NULL});
    TRY(idm_def_read(def, sizeof *def, sizeof *def, given, "def", error));
    if (!def->writer.write) {
        return FAIL(error, IDEM_INVALID, "def.writer.write is null");
    }
    TRY(idm_require_count(def->flush_ticks, 1, UINT32_MAX, "def.flush_ticks", error));
    TRY(require_allocator(&def->allocator, "def.allocator", error));
    return check_notes(def, error);
}

idem_status idem_run_recorder_create(const idem_game *game, const idem_run_recorder_def *def,
                                     idem_run_recorder **recorder, idem_error *error) {
    TRY(require(recorder, "recorder", error));
    idem_run_recorder checked = {0};
    TRY(idm_game_read(game, &checked.game, error));
    TRY(read_def(def, &checked.writer.def, error));
    idem_run_recorder *made = idm_allocate(&checked.writer.def.allocator, sizeof *made);
    if (!made) {
        return FAIL_MEMORY(error);
    }
    *made = checked;
    if (idm_run_write_game(&made->writer, &made->game) != IDEM_OK) {
        idem_status status = idem_run_recorder_status(made, error);
        idem_run_recorder_destroy(made);
        return status;
    }
    *recorder = made;
    return IDEM_OK;
}

void idem_run_recorder_destroy(idem_run_recorder *recorder) {
    if (recorder) {
        idem_allocator allocator = recorder->writer.def.allocator;
        idm_run_writer_free(&recorder->writer);
        idm_release(&allocator, recorder, sizeof *recorder);
    }
}

// Makes the recorded timeline the one that led to a state.
static idem_status follow(idem_run_recorder *recorder, uint64_t tick, uint64_t hash, const char *name,
                          idem_error *error) {
    if (!is_recording(recorder)) {
        return IDEM_OK;
    }
    uint32_t shared;
    if (!idm_tick_tree_return_to(&recorder->writer.tree, tick, hash, &shared)) {
        return FAIL(error, IDEM_INVALID,
                    "%s, at tick %" PRIu64 ", is in a state that no recorded inputs of this level lead to",
                    name, tick);
    }
    idm_run_writer_rewind(&recorder->writer, shared);
    return IDEM_OK;
}

static idem_status end_level(idem_run_recorder *recorder, const idem_world *world, const char *name,
                             idem_error *error) {
    TRY(require(world, name, error));
    idem_result result;
    TRY(idm_game_result(&recorder->game, world, &result, error));
    uint64_t hash = idem_world_peek_hash(world);
    TRY(follow(recorder, idem_world_tick(world), hash, name, error));
    if (is_recording(recorder)) {
        idm_run_write_result(&recorder->writer, hash, &result);
    }
    return IDEM_OK;
}

idem_status idem_run_recorder_begin_level(idem_run_recorder *recorder, const idem_setup *setup,
                                          idem_world **world, idem_error *error) {
    TRY(require_open(recorder, error));
    idem_setup checked;
    TRY(idm_setup_read(setup, &checked, error));
    if (recorder->level_count == IDEM_RUN_MAX_LEVELS) {
        return FAIL(error, IDEM_LIMIT, "the run has %d levels already", IDEM_RUN_MAX_LEVELS);
    }
    if ((recorder->level_count > 0) != (checked.previous != NULL)) {
        return FAIL(error, IDEM_INVALID,
                    "setup.previous must be null for the first level, and only for that");
    }
    idem_world *started;
    TRY(idm_game_start(&recorder->game, &checked, &started, error));
    idem_status status =
        checked.previous ? end_level(recorder, checked.previous, "setup.previous", error) : IDEM_OK;
    if (status == IDEM_OK) {
        recorder->level_count++;
        recorder->player_count = checked.player_count;
        if (is_recording(recorder)) {
            idm_run_write_level(&recorder->writer, &checked, started);
        }
    }
    if (status == IDEM_OK && world) {
        *world = started;
    } else {
        idem_world_destroy(started);
    }
    return status;
}

static idem_status read_tick(const idem_run_recorder *recorder, const idem_tick *given, idem_tick *tick,
                             idem_error *error) {
    TRY(require_level(recorder, error));
    TRY(idm_tick_read(&recorder->game, given, tick, error));
    TRY(idm_require_count(tick->player_count, recorder->player_count, recorder->player_count,
                          "tick.player_count", error));
    return idm_game_check_inputs(&recorder->game, tick, error);
}

idem_status idem_run_recorder_tick(idem_run_recorder *recorder, idem_world *world, const idem_tick *tick,
                                   idem_error *error) {
    idem_tick checked;
    TRY(read_tick(recorder, tick, &checked, error));
    TRY(require_sound(world, error));
    TRY(follow(recorder, idem_world_tick(world), idem_world_hash(world), "world", error));
    TRY(idm_game_tick(&recorder->game, world, &checked, error));
    if (is_recording(recorder)) {
        idm_run_write_tick(&recorder->writer, &checked, idem_world_hash(world), world);
    }
    return IDEM_OK;
}

idem_status idem_run_recorder_add(idem_run_recorder *recorder, const idem_tick *tick, uint64_t hash,
                                  const idem_world *world, idem_error *error) {
    idem_tick checked;
    TRY(read_tick(recorder, tick, &checked, error));
    TRY(world
            ? idm_require_count(idem_world_tick(world), checked.number, checked.number, "world's tick", error)
            : IDEM_OK);
    if (is_recording(recorder)) {
        struct run_writer *writer = &recorder->writer;
        TRY(idm_require_count(checked.number, 1, last_tick_of(&writer->tree) + 1, "tick.number", error));
        tick_tree_rewind(&writer->tree, (uint32_t)checked.number - 1);
        idm_run_writer_rewind(writer, (uint32_t)checked.number - 1);
        idm_run_write_tick(writer, &checked, hash, world);
    }
    return IDEM_OK;
}

void idem_run_recorder_on_confirm(void *context, idem_match *match, const idem_tick *tick, uint64_t hash) {
    idem_run_recorder *recorder = context;
    if (!recorder || recorder->is_finished || !is_recording(recorder)) {
        return;
    }
    idem_error error;
    const idem_world *world = NULL;
    if (idem_run_recorder_add(recorder, tick, hash, NULL, &error) != IDEM_OK) {
        idm_error_set(&recorder->writer.failure, error.status, "a confirmed tick cannot be recorded: %s",
                      error.message);
    } else if (is_recording(recorder) && idm_run_writer_wants_keyframe(&recorder->writer) &&
               idem_match_view(match, tick->number, &world, NULL) == IDEM_OK) { // a view costs a restore
        idm_run_write_keyframe(&recorder->writer, world);
    }
}

idem_status idem_run_recorder_status(const idem_run_recorder *recorder, idem_error *error) {
    TRY(require(recorder, "recorder", error));
    if (error && !is_recording(recorder)) {
        *error = recorder->writer.failure;
    }
    return recorder->writer.failure.status;
}

idem_status idem_run_recorder_flush(idem_run_recorder *recorder, idem_error *error) {
    TRY(idem_run_recorder_status(recorder, error));
    TRY(require_open(recorder, error));
    idm_run_writer_flush(&recorder->writer);
    return idem_run_recorder_status(recorder, error);
}

idem_status idem_run_recorder_finish(idem_run_recorder *recorder, const idem_world *world,
                                     idem_error *error) {
    TRY(idem_run_recorder_status(recorder, error));
    TRY(require_level(recorder, error));
    TRY(end_level(recorder, world, "world", error));
    recorder->is_finished = true;
    if (is_recording(recorder)) {
        idm_run_write_end(&recorder->writer);
    }
    return idem_run_recorder_status(recorder, error);
}
