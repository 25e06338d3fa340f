// idem verify --game: proves runs with the verifier's own game and levels, a line of JSON for each.
#define _XOPEN_SOURCE 700
#include "verify_runs.h"

#include "course.h"
#include "run_file.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

// What the threads of one file share.
typedef struct check {
    idem_verifier *verifier;
    job_board *board;
    atomic_uint next_segment, first_unsound;
    atomic_size_t bytes;
    size_t most_bytes;
    atomic_bool was_refused_memory;
} check;

static void *allocate_within_limit(void *context, size_t size) {
    check *shared = context;
    size_t held = shared->bytes;
    do {
        if (size > shared->most_bytes - held) {
            shared->was_refused_memory = true;
            return NULL;
        }
    } while (!atomic_compare_exchange_weak(&shared->bytes, &held, held + size));
    void *memory = malloc(size);
    if (!memory)
        shared->bytes -= size;
    return memory;
}

static void release_within_limit(void *context, void *memory, size_t size) {
    ((check *)context)->bytes -= size;
    free(memory);
}

static bool keep_going(void *context, uint32_t segment) {
    check *shared = context;
    atomic_fetch_add_explicit(&shared->board->ticks_done, 1, memory_order_relaxed);
    return segment < shared->first_unsound;
}

static void *check_segments(void *context) {
    check *shared = context;
    uint32_t count = idem_verifier_segments(shared->verifier);
    for (unsigned segment; (segment = shared->next_segment++) < count && segment < shared->first_unsound;) {
        if (idem_verifier_check(shared->verifier, segment))
            continue;
        unsigned first = shared->first_unsound;
        while (segment < first && !atomic_compare_exchange_weak(&shared->first_unsound, &first, segment))
            continue;
    }
    return NULL;
}

// The segments of a thread that does not start are left to the others.
static void check_on_threads(check *shared) {
    uint32_t count = idem_verifier_segments(shared->verifier), started = 0;
    pthread_t *threads = allocate_zeroed(count, sizeof *threads);
    while (started + 1 < count && pthread_create(&threads[started], NULL, check_segments, shared) == 0)
        started++;
    check_segments(shared);
    while (started > 0)
        pthread_join(threads[--started], NULL);
    free((void *)threads);
}

// ---- The line

static int exit_status_of(idem_verdict verdict) {
    static const int statuses[] = {[IDEM_VERDICT_VERIFIED] = 0,
                                   [IDEM_VERDICT_DIVERGED] = EXIT_DIVERGED,
                                   [IDEM_VERDICT_ILLEGAL_INPUT] = EXIT_ILLEGAL_INPUT,
                                   [IDEM_VERDICT_UNFINISHED] = EXIT_UNFINISHED,
                                   [IDEM_VERDICT_DAMAGED] = EXIT_BAD_INPUT,
                                   [IDEM_VERDICT_OVER_LIMIT] = EXIT_OVER_LIMIT,
                                   [IDEM_VERDICT_OTHER_GAME] = EXIT_UNSUPPORTED,
                                   [IDEM_VERDICT_OTHER_LEVEL] = EXIT_UNSUPPORTED,
                                   [IDEM_VERDICT_OTHER_SETUP] = EXIT_UNSUPPORTED,
                                   [IDEM_VERDICT_OTHER_REVISION] = EXIT_UNSUPPORTED,
                                   [IDEM_VERDICT_NOT_A_RUN] = EXIT_BAD_INPUT,
                                   [IDEM_VERDICT_GAME_FAILED] = EXIT_GAME_FAILED};
    return verdict > 0 && (size_t)verdict < LENGTH_OF(statuses) ? statuses[verdict] : EXIT_BAD_INPUT;
}

void note_kind(job *file, const input *opened) {
    (void)snprintf(file->board->kind, sizeof file->board->kind, "%s", input_kind_name(opened));
}

void begin_verdict(job *file, const char *verdict, const char *checked) {
    put_open(&file->out, NULL, '{');
    put_string(&file->out, "file", file->path);
    put_string(&file->out, "kind", *file->board->kind ? file->board->kind : NULL);
    put_string(&file->out, "verdict", verdict);
    put_bool(&file->out, "ok", !has_failed(&file->problem));
    put_string(&file->out, "checked", checked);
}

void end_verdict(job *file) {
    if (has_failed(&file->problem))
        put_string(&file->out, "error", file->problem.message);
    buffer_add(&file->out, "}\n");
}

static void report_unchecked(const batch *work, job *file, const char *verdict) {
    (void)work;
    begin_verdict(file, verdict, "inputs");
    put_whole(&file->out, "ticks", 0);
    put_string(&file->out, "hash", NULL);
    put_result(&file->out, "result", "splits", NULL);
    put_string(&file->out, "digest", *file->board->digest ? file->board->digest : NULL);
    end_verdict(file);
}

static void put_run(buffer *out, const idem_verifier *verifier) {
    const idem_run *run = idem_verifier_get_run(verifier);
    const idem_run_info *info = idem_run_get_info(run);
    put_string(out, "game", info->game);
    put_string(out, "game_version", info->version);
    put_whole(out, "revision", info->revision);
    put_whole(out, "rewinds", info->rewinds);
    put_notes(out, "notes", info);
    put_open(out, "levels", '[');
    for (uint32_t i = 0; i < info->level_count; i++) {
        put_open(out, NULL, '{');
        put_run_level(out, idem_run_get_level(run, i));
        put_result(out, "result", "splits", idem_verifier_get_result(verifier, i));
        put_close(out, '}');
    }
    put_close(out, ']');
}

static void report(job *file, const idem_verifier *verifier, const idem_verification *found) {
    uint32_t segments = idem_verifier_segments(verifier);
    buffer *out = &file->out;
    begin_verdict(file, idem_verdict_name(found->verdict), "inputs");
    put_whole(out, "ticks", found->ticks_checked);
    if (segments > 0)
        put_hex(out, "hash", found->hash);
    else
        put_string(out, "hash", NULL);
    if (found->verdict == IDEM_VERDICT_DIVERGED || found->verdict == IDEM_VERDICT_ILLEGAL_INPUT ||
        found->verdict == IDEM_VERDICT_GAME_FAILED) {
        put_whole(out, "first_bad_level", found->level);
        put_whole(out, "first_bad_tick", found->tick);
    }
    put_result(out, "result", "splits", found->has_result ? &found->result : NULL);
    put_string(out, "digest", *file->board->digest ? file->board->digest : NULL);
    put_whole(out, "segments", segments);
    if (idem_verifier_get_run(verifier))
        put_run(out, verifier);
    end_verdict(file);
}

// ---- One file

static void judge(const batch *work, job *file, const check *shared, const idem_verification *found) {
    int status = exit_status_of(found->verdict);
    if (found->verdict == IDEM_VERDICT_OVER_LIMIT && shared->was_refused_memory)
        fail(&file->problem, status, "%s: it takes more than %" PRIu64 " MiB of memory", file->path,
             work->given->limits.mebibytes);
    else if (found->verdict == IDEM_VERDICT_NOT_A_RUN)
        fail(&file->problem, status, "%s: %s; only inputs can be proved", file->path, found->reason);
    else if (status != 0)
        fail(&file->problem, status, "%s: %s", file->path, found->reason);
}

static void announce(job_board *board, const idem_run_info *info) {
    if (info) {
        board->ticks = (size_t)info->ticks;
        (void)snprintf(board->digest, sizeof board->digest, "%s", digest_text(info->digest).text);
    }
}

static void verify_bytes(const batch *work, job *file, const buffer *bytes) {
    course *chosen = work->context; // this process has its own copy
    uint64_t most_bytes = work->given->limits.mebibytes << 20;
    check shared = {.board = file->board,
                    .first_unsound = UINT32_MAX,
                    .most_bytes = most_bytes < SIZE_MAX ? (size_t)most_bytes : SIZE_MAX};
    idem_rules rules = chosen->rules;
    for (size_t i = 0; i < rules.level_count; i++) {
        chosen->setups[i].allocator = (idem_allocator){allocate_within_limit, release_within_limit, &shared};
        if (chosen->setups[i].limits.bytes == 0)
            chosen->setups[i].limits.bytes = most_bytes;
    }
    rules.keep_going = keep_going;
    rules.context = &shared;

    // A forged keyframe may have caused the crash, and one segment loads none.
    uint32_t segments = file->has_crashed_before ? 1 : (uint32_t)work->given->threads;
    idem_verification found = {.size = sizeof found};
    idem_error error;
    idem_status status =
        idem_verifier_create(bytes->bytes, bytes->size, &rules, segments, &shared.verifier, &error);
    if (status == IDEM_OK) {
        announce(file->board, idem_run_get_info(idem_verifier_get_run(shared.verifier)));
        check_on_threads(&shared);
        status = idem_verifier_conclude(shared.verifier, &found, &error);
    }
    if (status == IDEM_OK) {
        judge(work, file, &shared, &found);
        report(file, shared.verifier, &found);
    } else {
        fail(&file->problem, EXIT_OVER_LIMIT, "%s: %s", file->path, error.message);
        report_unchecked(work, file, "over_limit");
    }
    idem_verifier_destroy(shared.verifier);
}

static void verify_run(const batch *work, job *file) {
    input whole = {0};
    if (!read_whole_file(file->path, &whole.bytes, &file->problem)) {
        report_unchecked(work, file, "unreadable");
    } else {
        if (idem_file_identify(whole.bytes.bytes, whole.bytes.size, &whole.info, NULL) == IDEM_OK)
            note_kind(file, &whole);
        verify_bytes(work, file, &whole.bytes);
    }
    buffer_free(&whole.bytes);
}

int verify_runs(const command_line *given) {
    course chosen;
    failure problem = {0};
    batch work = {given, &chosen, given->threads > 1, verify_run, report_unchecked};
    int status = course_open(&chosen, given, &problem) ? batch_run(&work) : failure_report(&problem);
    course_close(&chosen);
    return status;
}
