// idem export, import, trim, branch and log: making one form of a run from another.
#include "commands.h"

#include "course.h"
#include "output.h"
#include "run_file.h"
#include "run_text.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// All zero but for the command line is empty.
typedef struct remake {
    const command_line *given;
    failure problem;
    idem_error error;
    course course;
    idem_run *run;
    run_text text;
    idem_note *notes;
    idem_run_recorder *recorder;
    idem_world *world; // of the level that is being recorded,
    uint32_t level;    // which has this number
    uint64_t tick;     // where the run is cut
    buffer out;
} remake;

static bool append_output(void *out, const void *bytes, size_t size) {
    buffer_append(out, bytes, size);
    return true;
}

static bool succeeded(remake *work, idem_status status) {
    return status == IDEM_OK || fail_library(&work->problem, work->given->files[0], &work->error);
}

static bool check_output(remake *work, const char *output) {
    const command_line *given = work->given;
    if (!output)
        return fail(&work->problem, EXIT_BAD_INPUT, "-o FILE is missing");
    bool is_input = would_overwrite(output, given->game.library);
    for (size_t i = 0; i < given->file_count; i++)
        is_input = is_input || would_overwrite(output, given->files[i]);
    for (size_t i = 0; i < given->game.level_count; i++)
        is_input = is_input || would_overwrite(output, given->game.levels[i]);
    if (is_input)
        return fail(&work->problem, EXIT_BAD_INPUT, "%s: the output may not be one of the inputs", output);
    return check_writable(output, &work->problem);
}

// Writes the output, whole, unless something has failed.
static int conclude(remake *work, const char *output) {
    if (!has_failed(&work->problem))
        write_whole(output, buffer_string(&work->out), work->out.size, &work->problem);
    idem_run_recorder_destroy(work->recorder);
    idem_world_destroy(work->world);
    idem_run_destroy(work->run);
    run_text_free(&work->text);
    course_close(&work->course);
    buffer_free(&work->out);
    free(work->notes);
    return failure_report(&work->problem);
}

static bool prepare(remake *work) {
    return check_output(work, work->given->output) && course_open(&work->course, work->given, &work->problem);
}

// Opens the run, and finds the level and the tick that the options mean.
static bool open_run(remake *work) {
    const command_line *given = work->given;
    if (!(work->run = run_of_file(given->files[0], &work->problem)))
        return false;
    uint32_t last = idem_run_get_info(work->run)->level_count - 1;
    if (given->level_number != NOT_GIVEN && given->level_number > last)
        return fail(&work->problem, EXIT_BAD_INPUT,
                    "%s: --level-number is %" PRIu64 ", but its last is %" PRIu32, given->files[0],
                    given->level_number, last);
    work->level = given->level_number != NOT_GIVEN ? (uint32_t)given->level_number : last;
    uint64_t ticks = idem_run_get_level(work->run, work->level)->ticks;
    work->tick = given->tick != NOT_GIVEN ? given->tick : ticks;
    if (work->tick > ticks)
        return fail(&work->problem, EXIT_BAD_INPUT,
                    "%s: --tick is %" PRIu64 ", but the level ends at %" PRIu64, given->files[0], work->tick,
                    ticks);
    return given->from <= work->tick ||
           fail(&work->problem, EXIT_BAD_INPUT, "%s: --from is %" PRIu64 ", after the last tick, %" PRIu64,
                given->files[0], given->from, work->tick);
}

static bool read_text(remake *work, const char *path) {
    uint64_t most = work->given->limits.ticks;
    return run_text_read(&work->text, path, work->course.rules.game, &work->problem) &&
           (work->text.ticks <= most ||
            fail(&work->problem, EXIT_OVER_LIMIT, "%s: it has %" PRIu64 " ticks, and --max-ticks is %" PRIu64,
                 path, work->text.ticks, most));
}

static bool has_note(const run_text *text, const char *key) {
    for (size_t i = 0; i < text->note_count; i++) {
        if (strcmp(text->notes[i].key, key) == 0)
            return true;
    }
    return false;
}

// The text's notes replace those of the run with the same keys.
static idem_run_recorder_def recorder_def(remake *work) {
    const idem_run_info *info = idem_run_get_info(work->run);
    size_t kept = info ? info->note_count : 0;
    idem_run_recorder_def def = idem_run_recorder_def_of((idem_writer){append_output, &work->out});
    def.flush_ticks = UINT32_MAX; // the file is written whole
    def.notes = work->notes = allocate_zeroed(kept + work->text.note_count, sizeof(idem_note));
    for (size_t i = 0; i < kept; i++) {
        if (!has_note(&work->text, info->notes[i].key))
            work->notes[def.note_count++] = info->notes[i];
    }
    for (size_t i = 0; i < work->text.note_count; i++)
        work->notes[def.note_count++] = work->text.notes[i];
    return def;
}

static bool branch(remake *work) {
    idem_run_recorder_def def = recorder_def(work);
    return succeeded(work, idem_run_branch(work->run, &work->course.rules, work->level, work->tick, &def,
                                           &work->recorder, &work->world, &work->error));
}

// Blames a line of the text for the library's last refusal.
static bool fail_line(remake *work, size_t line) {
    return fail(&work->problem, exit_status_for(work->error.status), "%s:%zu: %s", work->text.path, line,
                work->error.message);
}

static bool begin_level(remake *work, const text_level *level) {
    work->level = work->world ? work->level + 1 : 0;
    if (work->level >= work->course.rules.level_count)
        return fail(&work->problem, EXIT_BAD_INPUT,
                    "%s:%zu: another level begins here, but there is no --level for it", work->text.path,
                    level->line);
    idem_setup setup = work->course.setups[work->level];
    if (level->has_hash && level->hash != idem_level_hash(setup.level, setup.level_size))
        return fail(&work->problem, EXIT_BAD_INPUT,
                    "%s:%zu: the inputs are for another level than %s; remove the hash to use them anyway",
                    work->text.path, level->line, work->given->game.levels[work->level]);
    setup.seed = level->seed;
    setup.player_count = level->player_count ? level->player_count : 1;
    setup.settings = level->settings.bytes;
    setup.settings_size = level->settings.size;
    setup.previous = work->world;
    idem_world *world;
    if (idem_run_recorder_begin_level(work->recorder, &setup, &world, &work->error) != IDEM_OK)
        return fail_line(work, level->line);
    idem_world_destroy(work->world);
    work->world = world;
    return true;
}

static bool play_row(remake *work, const text_row *row) {
    idem_tick tick = {.size = sizeof tick,
                      .player_count = row->player_count,
                      .inputs = row->inputs.bytes,
                      .present = (const bool *)row->present.bytes,
                      .server_inputs = row->server_inputs.bytes,
                      .server_input_count = row->server_input_count};
    for (uint64_t i = 0; i < row->ticks; i++) {
        tick.number = idem_world_tick(work->world) + 1;
        if (idem_run_recorder_tick(work->recorder, work->world, &tick, &work->error) != IDEM_OK)
            return fail_line(work, row->line);
    }
    return true;
}

static bool play_text(remake *work) {
    for (size_t i = 0; i < work->text.level_count; i++) {
        const text_level *level = &work->text.levels[i];
        if ((level->is_stated || !work->world) && !begin_level(work, level))
            return false;
        for (size_t j = 0; j < level->row_count; j++) {
            if (!play_row(work, &level->rows[j]))
                return false;
        }
    }
    return true;
}

static void finish_run(remake *work) {
    succeeded(work, idem_run_recorder_finish(work->recorder, work->world, &work->error));
}

int command_export(const command_line *given) {
    remake work = {.given = given};
    const char *output = given->output ? given->output : "-";
    if (check_output(&work, output) && open_run(&work))
        run_text_write(&work.out, work.run);
    return conclude(&work, output);
}

int command_import(const command_line *given) {
    remake work = {.given = given};
    if (prepare(&work) && read_text(&work, given->files[0])) {
        idem_run_recorder_def def = recorder_def(&work);
        if (succeeded(&work,
                      idem_run_recorder_create(work.course.rules.game, &def, &work.recorder, &work.error)) &&
            play_text(&work))
            finish_run(&work);
    }
    return conclude(&work, given->output);
}

int command_trim(const command_line *given) {
    remake work = {.given = given};
    if (prepare(&work) && open_run(&work) && branch(&work))
        finish_run(&work);
    return conclude(&work, given->output);
}

int command_branch(const command_line *given) {
    remake work = {.given = given};
    if (prepare(&work) && open_run(&work) && read_text(&work, given->files[1]) && branch(&work) &&
        play_text(&work))
        finish_run(&work);
    return conclude(&work, given->output);
}

int command_log(const command_line *given) {
    remake work = {.given = given};
    idem_recorder_def def = idem_recorder_def_of((idem_writer){append_output, &work.out});
    if (prepare(&work) && open_run(&work))
        succeeded(&work, idem_run_write_log(work.run, &work.course.rules, work.level, given->from, work.tick,
                                            &def, &work.error));
    return conclude(&work, given->output);
}
