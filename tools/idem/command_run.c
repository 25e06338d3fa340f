// idem run: simulates a scene or goes on from a snapshot, and writes what was asked for.
#include "commands.h"

#include "output.h"
#include "progress.h"
#include "sync_test.h"
#include "timeline.h"
#include "trace.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct run {
    const command_line *given;
    failure *problem;
    timeline line;
    uint64_t ticks;
    buffer results; // of the last tick
    stream trace, recording;
    buffer trace_line;
    name_book names;
    idem_recorder *recorder;
    sync_test sync;
} run;

// ---- Outputs

// Nothing is written until all of them are known to be good.
static bool check_outputs(const run *work) {
    const char *paths[] = {work->given->trace, work->given->record, work->given->save};
    static const char *const options[] = {"--trace", "--record", "--save"};

    for (size_t i = 0; i < LENGTH_OF(paths); i++) {
        if (!timeline_spares_inputs(&work->line, paths[i], options[i], work->problem))
            return false;
        for (size_t k = 0; k < i; k++) {
            if (is_same_file(paths[i], paths[k]))
                return fail(work->problem, EXIT_BAD_INPUT, "%s: %s and %s name the same file", paths[i],
                            options[k], options[i]);
        }
    }
    return check_writable(paths[0], work->problem) && check_writable(paths[1], work->problem) &&
           check_writable(paths[2], work->problem);
}

static bool write_trace_line(run *work) {
    if (!work->given->trace)
        return true;
    if (!names_load(&work->names, work->line.world, work->line.file.path, work->problem))
        return false;
    buffer_clear(&work->trace_line);
    put_trace_line(&work->trace_line, work->line.world, &work->names, &work->results);
    return stream_write(&work->trace, work->trace_line.bytes, work->trace_line.size);
}

static bool write_recording(void *file, const void *bytes, size_t size) {
    return stream_write(file, bytes, size);
}

static bool recorded(run *work, idem_status status, const idem_error *error) {
    return status == IDEM_OK || fail_library(work->problem, work->given->record, error);
}

static bool start_recording(run *work) {
    idem_recorder_def def = idem_recorder_def_of((idem_writer){write_recording, &work->recording});
    def.hold = work->given->sync_depth > 0; // ticks that are run again then stay out of the file
    idem_error error;
    return stream_open(&work->recording, work->given->record, work->problem) &&
           recorded(work, idem_recorder_create(work->line.world, &def, &work->recorder, &error), &error);
}

// This also finds out whether the recording has failed.
static bool confirm(run *work, uint64_t tick) {
    idem_error error;
    return !work->recorder || recorded(work, idem_recorder_confirm(work->recorder, tick, &error), &error);
}

static bool finish_recording(run *work) {
    idem_error error;
    return !work->recorder || (confirm(work, timeline_tick(&work->line)) &&
                               recorded(work, idem_recorder_finish(work->recorder, &error), &error));
}

static bool save(run *work) {
    idem_bytes snapshot = {0};
    idem_error error;
    if (idem_world_save(work->line.world, &snapshot, &error) != IDEM_OK)
        return fail_library(work->problem, work->given->save, &error);
    bool saved = write_whole(work->given->save, snapshot.data, snapshot.size, work->problem);
    idem_bytes_free(&snapshot);
    return saved;
}

static void print_summary(run *work) {
    const command_line *given = work->given;
    const char *lanes = idem_lanes_name(timeline_settings(&work->line).lanes);
    uint64_t tick = timeline_tick(&work->line), hash = timeline_hash(&work->line);
    buffer out = {0};
    if (given->json) {
        put_open(&out, NULL, '{');
        put_string(&out, "file", given->files[0]);
        put_whole(&out, "ticks", tick);
        put_hex(&out, "hash", hash);
        put_string(&out, "lanes", lanes);
        put_whole(&out, "threads", given->threads);
        put_whole(&out, "resimulated_ticks", work->sync.resimulated_ticks);
        put_close(&out, '}');
    } else {
        buffer_add_escaped(&out, given->files[0]);
        buffer_format(&out, ": tick %" PRIu64 ", hash %016" PRIx64 " (%s, %" PRIu64 " thread%s)", tick, hash,
                      lanes, given->threads, given->threads == 1 ? "" : "s");
        if (given->sync_depth)
            buffer_format(&out, "; %" PRIu64 " ticks were run again and matched",
                          work->sync.resimulated_ticks);
    }
    // It must not spoil a file that goes to standard output, but JSON may follow a trace.
    bool taken = is_standard_output(given->record) || is_standard_output(given->save) ||
                 (is_standard_output(given->trace) && !given->json);
    (void)fprintf(taken ? stderr : stdout, "%s\n", buffer_string(&out));
    buffer_free(&out);
}

// ---- The run

static bool advance(void *line, buffer *results, failure *problem) {
    return timeline_advance(line, results, problem);
}

static bool start(run *work) {
    const command_line *given = work->given;
    if (!timeline_open(&work->line, given->files[0], given->lanes, given->threads, work->problem))
        return false;
    work->ticks = given->ticks == NOT_GIVEN ? work->line.last_tick - work->line.first_tick : given->ticks;
    work->sync = (sync_test){work->line.world, given->files[0], (size_t)given->sync_depth, advance,
                             .context = &work->line};
    return timeline_prepare_run(&work->line, work->ticks, work->problem) && check_outputs(work) &&
           (!given->trace || stream_open(&work->trace, given->trace, work->problem)) &&
           (!given->record || start_recording(work)) &&
           (!given->sync_depth || sync_test_start(&work->sync, work->problem)) && write_trace_line(work);
}

static bool run_tick(run *work) {
    buffer_clear(&work->results);
    if (!timeline_advance(&work->line, &work->results, work->problem) || !write_trace_line(work))
        return false;
    if (!work->given->sync_depth)
        return confirm(work, timeline_tick(&work->line));
    return sync_test_check(&work->sync, &work->results, work->problem) &&
           confirm(work, sync_test_settled_tick(&work->sync));
}

static bool run_ticks(run *work) {
    uint64_t first = timeline_tick(&work->line);
    progress shown = progress_start("running", first, first + work->ticks);
    for (uint64_t done = 0; done < work->ticks && run_tick(work); done++)
        progress_show(&shown, first + done + 1);
    progress_end(&shown);
    return !has_failed(work->problem);
}

int command_run(const command_line *given) {
    failure problem = {0};
    run work = {.given = given, .problem = &problem};
    // A run that fails leaves its recording unfinished, and good up to there.
    if (!(start(&work) && run_ticks(&work) && finish_recording(&work)) && work.recorder)
        idem_recorder_flush(work.recorder, NULL);
    idem_recorder_destroy(work.recorder);
    stream_close(&work.recording);
    stream_close(&work.trace);
    if (!has_failed(&problem) && (!given->save || save(&work)))
        print_summary(&work);
    sync_test_free(&work.sync);
    names_free(&work.names);
    buffer_free(&work.trace_line);
    buffer_free(&work.results);
    timeline_close(&work.line);
    return failure_report(&problem);
}
