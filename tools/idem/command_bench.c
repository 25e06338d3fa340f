// idem bench: times the step, and the operations on the final state.
#include "commands.h"

#include "progress.h"
#include "timeline.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROUNDS = 11 }; // each operation's time is the median of these

typedef struct bench {
    idem_world *world;
    idem_checkpoint *final, *recent;
    idem_bytes snapshot; // of the final state
    idem_world *fork;    // these two are made by an operation, and freed after the clock has stopped
    idem_bytes saved;
    idem_error error;
} bench;

static bool changed_world(bench *work, idem_status status) {
    if (status != IDEM_OK)
        work->error = *idem_world_error(work->world);
    return status == IDEM_OK;
}

static bool checkpoint(bench *work) {
    return changed_world(work, idem_world_checkpoint(work->world, work->recent));
}

static bool restore(bench *work) {
    return changed_world(work, idem_world_restore(work->world, work->recent));
}

static bool hash(bench *work) {
    idem_world_hash(work->world);
    return true;
}

static bool make_fork(bench *work) {
    return idem_world_fork(work->world, &work->fork, &work->error) == IDEM_OK;
}

static bool save(bench *work) {
    return idem_world_save(work->world, &work->saved, &work->error) == IDEM_OK;
}

static bool load(bench *work) {
    return changed_world(work, idem_world_load(work->world, work->snapshot.data, work->snapshot.size));
}

static const struct operation {
    const char *name;
    bool (*perform)(bench *work);
} operations[] = {{"checkpoint", checkpoint}, {"restore", restore}, {"hash", hash},
                  {"fork", make_fork},        {"save", save},       {"load", load}};

// Leaves the world one step past the final state, and its hash and `recent` one step behind it.
static bool step_afresh(bench *work) {
    return changed_world(work, idem_world_restore(work->world, work->final)) && hash(work) &&
           checkpoint(work) && changed_world(work, idem_world_step(work->world));
}

static int compare_times(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static bool time_operation(bench *work, const struct operation *operation, double *seconds) {
    double times[ROUNDS];
    for (size_t round = 0; round < ROUNDS; round++) {
        if (!step_afresh(work))
            return false;
        double start = clock_seconds();
        if (!operation->perform(work))
            return false;
        times[round] = clock_seconds() - start;
        idem_world_destroy(work->fork);
        work->fork = NULL;
        idem_bytes_free(&work->saved);
    }
    qsort(times, ROUNDS, sizeof *times, compare_times);
    *seconds = times[ROUNDS / 2];
    return true;
}

typedef struct figures {
    uint64_t threads, ticks, hash;
    double step, operations[LENGTH_OF(operations)]; // in seconds
    size_t snapshot_bytes;
} figures;

static bool time_operations(timeline *line, figures *measured, failure *problem) {
    bench work = {.world = line->world};
    bool done = idem_checkpoint_create(NULL, &work.final, &work.error) == IDEM_OK &&
                idem_checkpoint_create(NULL, &work.recent, &work.error) == IDEM_OK &&
                changed_world(&work, idem_world_checkpoint(work.world, work.final)) &&
                idem_world_save(work.world, &work.snapshot, &work.error) == IDEM_OK;
    for (size_t i = 0; done && i < LENGTH_OF(operations); i++)
        done = time_operation(&work, &operations[i], &measured->operations[i]);
    measured->snapshot_bytes = work.snapshot.size;
    idem_bytes_free(&work.snapshot);
    idem_checkpoint_destroy(work.recent);
    idem_checkpoint_destroy(work.final);
    return done || fail_library(problem, line->file.path, &work.error);
}

static bool time_steps(timeline *line, figures *measured, failure *problem) {
    progress work = progress_start("timing", 0, measured->ticks);
    for (uint64_t done = 0; done < measured->ticks && timeline_act(line, NULL, problem); done++) {
        double start = clock_seconds();
        if (!timeline_step(line, problem))
            break;
        measured->step += (clock_seconds() - start) / (double)measured->ticks;
        progress_show(&work, done + 1);
    }
    progress_end(&work);
    measured->hash = timeline_hash(line);
    return !has_failed(problem);
}

static void print_json(const char *path, const char *lanes, const figures *measured) {
    buffer out = {0};
    put_open(&out, NULL, '{');
    put_string(&out, "file", path);
    put_whole(&out, "ticks", measured->ticks);
    put_hex(&out, "hash", measured->hash);
    put_string(&out, "lanes", lanes);
    put_whole(&out, "threads", measured->threads);
    printf("%s,\"step_us\":%.3f", buffer_string(&out), measured->step * 1e6);
    for (size_t i = 0; i < LENGTH_OF(operations); i++)
        printf(",\"%s_us\":%.3f", operations[i].name, measured->operations[i] * 1e6);
    printf(",\"snapshot_bytes\":%zu}\n", measured->snapshot_bytes);
    buffer_free(&out);
}

static void print_table(const char *path, const char *lanes, const figures *measured) {
    buffer name = {0};
    buffer_add_escaped(&name, path);
    printf("%s: %" PRIu64 " ticks (%s, %" PRIu64 " thread%s)\n", buffer_string(&name), measured->ticks, lanes,
           measured->threads, measured->threads == 1 ? "" : "s");
    buffer_free(&name);
    printf("  %-11s%12.1f us\n", "step", measured->step * 1e6);
    for (size_t i = 0; i < LENGTH_OF(operations); i++)
        printf("  %-11s%12.1f us\n", operations[i].name, measured->operations[i] * 1e6);
    printf("  %-11s%12zu bytes\n", "snapshot", measured->snapshot_bytes);
}

int command_bench(const command_line *given) {
    failure problem = {0};
    timeline line;
    const char *path = given->files[0];
    if (timeline_open(&line, path, given->lanes, given->threads, &problem)) {
        figures measured = {.ticks =
                                given->ticks == NOT_GIVEN ? line.last_tick - line.first_tick : given->ticks,
                            .threads = given->threads};
        if (timeline_prepare_run(&line, measured.ticks, &problem) && measured.ticks == 0)
            fail(&problem, EXIT_BAD_INPUT, "%s: there are no ticks to time; give --ticks", path);
        if (!has_failed(&problem) && time_steps(&line, &measured, &problem) &&
            time_operations(&line, &measured, &problem))
            (given->json ? print_json : print_table)(path, idem_lanes_name(timeline_settings(&line).lanes),
                                                     &measured);
    }
    timeline_close(&line);
    return failure_report(&problem);
}
