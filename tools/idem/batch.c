// The processes of a batch: starting them, holding them to their limits, and gathering what they say.
#define _DEFAULT_SOURCE
#define _DARWIN_C_SOURCE
#include "batch.h"

#include "guard.h"
#include "output.h"
#include "progress.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_MILLISECONDS = 100, GRACE_SECONDS = 5 };

// What a process sends: this, and then its output.
typedef struct report_head {
    failure problem;
    size_t size;
} report_head;

// ---- In a file's process

typedef struct watch {
    job_board *board;
    pid_t parent;
    uint64_t most_kibibytes;
} watch;

// This also sees what a game allocates for itself.
static void enforce_memory(const watch *guard) {
    if (peak_kibibytes() > guard->most_kibibytes) {
        guard->board->is_out_of_memory = true;
        _exit(EXIT_OVER_LIMIT);
    }
}

// A process whose parent was killed has no one left to limit its time.
static void *keep_watch(void *context) {
    const watch *guard = context;
    while (getppid() == guard->parent) {
        enforce_memory(guard);
        poll(NULL, 0, WATCH_MILLISECONDS);
    }
    _exit(EXIT_BAD_INPUT);
}

static _Noreturn void do_job(const batch *work, job *file, pid_t parent, int pipe_end) {
    watch guard = {file->board, parent, peak_kibibytes() + work->given->limits.mebibytes * 1024};
    pthread_t watcher;
    int error =
        dup2(STDERR_FILENO, STDOUT_FILENO) < 0 ? errno : pthread_create(&watcher, NULL, keep_watch, &guard);
    if (error)
        fail_system(&file->problem, file->path, "watch its process", error);
    else
        work->treat(work, file);
    enforce_memory(&guard);
    (void)fflush(stdout);
    report_head head = {file->problem, file->out.size};
    FILE *parents = fdopen(pipe_end, "w");
    bool sent = parents && fwrite(&head, sizeof head, 1, parents) == 1 &&
                fwrite(buffer_string(&file->out), 1, head.size, parents) == head.size && fflush(parents) == 0;
    _exit(sent ? 0 : EXIT_BAD_INPUT);
}

// ---- In the parent

typedef struct worker {
    pid_t process; // 0 if it is idle
    size_t index;  // of its file
    job file;
    double deadline;
    buffer heard;
} worker;

// Kept until the files before it are printed.
typedef struct outcome {
    bool is_known;
    int exit_status;
    buffer out, message;
} outcome;

typedef struct crew {
    const batch *work;
    size_t size;
    worker *workers;
    struct pollfd *pipes; // beside the workers
    job_board *boards;    // likewise, and shared with their processes
    outcome *outcomes;
    size_t started, done, failed, printed; // files
    int highest_status;
    double start_time, next_showing;
    bool is_terminal, is_showing;
} crew;

static void keep_outcome(crew *team, worker *hand) {
    const failure *problem = &hand->file.problem;
    outcome *kept = &team->outcomes[hand->index];
    *kept = (outcome){true, problem->exit_status, hand->file.out, {0}};
    buffer_format(&kept->message, "%.*s", (int)sizeof problem->message - 1, problem->message);
    team->done++;
    team->failed += has_failed(problem);
}

static void lose(crew *team, worker *hand, const char *verdict) {
    job_board *board = hand->file.board;
    board->kind[sizeof board->kind - 1] = board->digest[sizeof board->digest - 1] = '\0';
    team->work->report_loss(team->work, &hand->file, verdict);
    keep_outcome(team, hand);
}

static void start(crew *team, size_t slot, size_t index, bool has_crashed_before) {
    const command_line *given = team->work->given;
    worker *hand = &team->workers[slot];
    *hand = (worker){.index = index,
                     .file = {given->files[index], has_crashed_before, &team->boards[slot], {0}, {0}},
                     .deadline = clock_seconds() + (double)given->limits.seconds};
    memset(hand->file.board, 0, sizeof *hand->file.board);
    (void)fflush(stdout); // or the process would have a copy to print
    int ends[2] = {-1, -1};
    pid_t parent = getpid(), process = pipe(ends) == 0 ? fork() : -1;
    if (process == 0)
        do_job(team->work, &hand->file, parent, ends[1]);
    if (process < 0) {
        fail(&hand->file.problem, EXIT_OVER_LIMIT, "%s: cannot start a process for it: %s", hand->file.path,
             strerror(errno));
        lose(team, hand, "over_limit");
        close(ends[0]);
    } else {
        hand->process = process;
        team->pipes[slot].fd = ends[0];
    }
    close(ends[1]);
}

static bool take_report(worker *hand) {
    report_head head;
    if (hand->heard.size < sizeof head)
        return false;
    memcpy(&head, hand->heard.bytes, sizeof head);
    if (head.size != hand->heard.size - sizeof head)
        return false;
    hand->file.problem = head.problem;
    buffer_append(&hand->file.out, hand->heard.bytes + sizeof head, head.size);
    return true;
}

// Returns whether it crashed, rather than met a limit.
static bool explain_loss(job *file, const limits *most, bool is_late, int status) {
    if (file->board->is_out_of_memory)
        return fail(&file->problem, EXIT_OVER_LIMIT, "%s: it takes more than %" PRIu64 " MiB of memory",
                    file->path, most->mebibytes);
    if (is_late)
        return fail(&file->problem, EXIT_OVER_LIMIT, "%s: it takes more than %" PRIu64 " s", file->path,
                    most->seconds);
    size_t ticks = file->board->ticks_done;
    if (WIFSIGNALED(status))
        fail(&file->problem, EXIT_GAME_FAILED, "%s: its process crashed with %zu ticks begun: %s", file->path,
             ticks, strsignal(WTERMSIG(status)));
    else
        fail(&file->problem, EXIT_GAME_FAILED, "%s: its process exited with status %d, with %zu ticks begun",
             file->path, WEXITSTATUS(status), ticks);
    return true;
}

static void finish(crew *team, size_t slot, bool is_late) {
    worker *hand = &team->workers[slot];
    int status = 0;
    kill(hand->process, SIGKILL);
    while (waitpid(hand->process, &status, 0) < 0 && errno == EINTR)
        continue;
    close(team->pipes[slot].fd);
    team->pipes[slot].fd = -1;
    hand->process = 0;
    bool has_reported = take_report(hand);
    buffer_free(&hand->heard);
    if (has_reported)
        keep_outcome(team, hand);
    else if (!explain_loss(&hand->file, &team->work->given->limits, is_late, status))
        lose(team, hand, "over_limit");
    else if (team->work->retries_crashes && !hand->file.has_crashed_before)
        start(team, slot, hand->index, true);
    else
        lose(team, hand, "crashed");
}

// A process that has begun its report gets time to end it, since the parent may have kept it waiting.
static void attend(crew *team, size_t slot) {
    worker *hand = &team->workers[slot];
    if (team->pipes[slot].revents == 0) {
        if (clock_seconds() > hand->deadline)
            finish(team, slot, true);
        return;
    }
    hand->deadline = fmax(hand->deadline, clock_seconds() + GRACE_SECONDS);
    char piece[16384];
    ssize_t got = read(team->pipes[slot].fd, piece, sizeof piece);
    if (got > 0)
        buffer_append(&hand->heard, piece, (size_t)got);
    else if (got == 0 || errno != EINTR)
        finish(team, slot, false);
}

static void wipe_progress(crew *team) {
    if (team->is_showing)
        progress_wipe();
    team->is_showing = false;
}

static void show_progress(crew *team) {
    size_t count = team->work->given->file_count;
    double now = clock_seconds(), files = (double)team->done;
    bool is_last_word = team->done == count && !team->is_terminal;
    if (!(team->is_terminal || team->work->given->progress) || (now < team->next_showing && !is_last_word))
        return;
    for (size_t slot = 0; slot < team->size; slot++) {
        size_t done = team->boards[slot].ticks_done, ticks = team->boards[slot].ticks;
        if (team->workers[slot].process && ticks > 0)
            files += done < ticks ? (double)done / (double)ticks : 1;
    }
    double share = files / (double)count;
    buffer line = {0};
    buffer_format(&line, "verifying: %zu of %zu files done, %zu failed (%.0f%%)", team->done, count,
                  team->failed, 100 * share);
    if (share > 0 && share < 1)
        buffer_format(&line, ", %.0f s left", (now - team->start_time) * (1 - share) / share);
    if (team->is_terminal)
        progress_print(buffer_string(&line));
    else
        (void)fprintf(stderr, "%s\n", buffer_string(&line));
    buffer_free(&line);
    team->is_showing = team->is_terminal;
    team->next_showing = now + (team->is_terminal ? 0.1 : 5);
}

static void print_outcomes(crew *team) {
    for (; team->printed < team->started && team->outcomes[team->printed].is_known; team->printed++) {
        outcome *kept = &team->outcomes[team->printed];
        wipe_progress(team);
        (void)fputs(buffer_string(&kept->out), stdout);
        (void)flush_standard_output(); // main reports a failure
        if (kept->exit_status != 0)
            print_failure(buffer_string(&kept->message));
        if (kept->exit_status > team->highest_status)
            team->highest_status = kept->exit_status;
        buffer_free(&kept->out);
        buffer_free(&kept->message);
    }
}

static void work_through(crew *team) {
    size_t count = team->work->given->file_count;
    while (team->printed < count) {
        for (size_t slot = 0; slot < team->size; slot++) {
            if (!team->workers[slot].process && team->started < count)
                start(team, slot, team->started++, false);
        }
        bool has_polled = poll(team->pipes, (nfds_t)team->size, POLL_MILLISECONDS) >= 0;
        for (size_t slot = 0; has_polled && slot < team->size; slot++) {
            if (team->workers[slot].process)
                attend(team, slot);
        }
        print_outcomes(team);
        show_progress(team);
    }
    wipe_progress(team);
}

int batch_run(const batch *work) {
    const command_line *given = work->given;
    size_t size = given->jobs < given->file_count ? (size_t)given->jobs : given->file_count;
    void *boards =
        mmap(NULL, size * sizeof(job_board), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    crew team = {.work = work,
                 .size = size,
                 .workers = allocate_zeroed(size, sizeof(worker)),
                 .pipes = allocate_zeroed(size, sizeof(struct pollfd)),
                 .boards = must_have(boards == MAP_FAILED ? NULL : boards),
                 .outcomes = allocate_zeroed(given->file_count, sizeof(outcome)),
                 .start_time = clock_seconds(),
                 .next_showing = clock_seconds() + 0.5,
                 .is_terminal = isatty(STDERR_FILENO) == 1};
    for (size_t slot = 0; slot < size; slot++)
        team.pipes[slot] = (struct pollfd){.fd = -1, .events = POLLIN};
    (void)signal(SIGCHLD, SIG_DFL); // if it was inherited as ignored, no status could be had
    work_through(&team);
    munmap(boards, size * sizeof(job_board));
    free(team.workers);
    free(team.pipes);
    free(team.outcomes);
    return team.highest_status;
}
