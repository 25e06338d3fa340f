// Progress on a terminal.
#define _XOPEN_SOURCE 700
#include "progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { LINE_WIDTH = 76 };

static const double first_wait = 0.5, later_waits = 0.1;

double clock_seconds(void) {
    struct timespec now = {0, 0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

void progress_print(const char *line) {
    (void)fprintf(stderr, "\r%-*.*s", LINE_WIDTH, LINE_WIDTH, line);
}

void progress_wipe(void) {
    (void)fprintf(stderr, "\r%*s\r", LINE_WIDTH, "");
}

progress progress_start(const char *doing, uint64_t first_tick, uint64_t last_tick) {
    double now = clock_seconds();
    return (progress){doing, first_tick, last_tick, now, now + first_wait, isatty(STDERR_FILENO) == 1, false};
}

void progress_show(progress *work, uint64_t tick) {
    double now = work->wanted ? clock_seconds() : 0;
    if (!work->wanted || now < work->next_showing || tick <= work->first || tick > work->last)
        return;
    double share = (double)(tick - work->first) / (double)(work->last - work->first);
    char line[2 * LINE_WIDTH];
    (void)snprintf(line, sizeof line, "%s: tick %" PRIu64 " of %" PRIu64 " (%.0f%%), %.0f s left",
                   work->doing, tick, work->last, 100 * share, (now - work->started) * (1 - share) / share);
    progress_print(line);
    work->next_showing = now + later_waits;
    work->shown = true;
}

void progress_end(progress *work) {
    if (work->shown)
        progress_wipe();
    work->shown = false;
}
