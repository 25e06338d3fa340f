// The limits of the command line, and the thread that holds the process to its time and memory.
#define _DEFAULT_SOURCE
#define _DARWIN_C_SOURCE
#include "guard.h"

#include "progress.h"
#include "words.h"

#include <inttypes.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { LONGEST_ITEM = 64 };

// ---- The library's limits

static idem_limits for_files;

void guard_files(const idem_limits *most) {
    for_files = *most;
}

idem_limits guarded_limits(void) {
    return for_files;
}

bool are_too_many_cells(uint64_t cells) {
    return for_files.cells != 0 && cells > for_files.cells;
}

static bool set_limit(idem_limits *most, const char *name, const char *text, failure *problem) {
    const struct {
        const char *name;
        uint32_t *narrow;
        uint64_t *wide;
    } members[] = {{"bodies", &most->bodies, NULL},
                   {"shapes", &most->shapes, NULL},
                   {"pairs", &most->pairs, NULL},
                   {"contacts", &most->contacts, NULL},
                   {"joints", &most->joints, NULL},
                   {"particles", &most->particles, NULL},
                   {"rod_points", &most->rod_points, NULL},
                   {"commands", &most->commands, NULL},
                   {"cells", NULL, &most->cells},
                   {"samples", NULL, &most->samples},
                   {"bytes", NULL, &most->bytes}};
    size_t at = 0;
    while (at < LENGTH_OF(members) && strcmp(name, members[at].name) != 0)
        at++;
    if (at == LENGTH_OF(members))
        return fail(problem, EXIT_BAD_INPUT,
                    "--max has no limit \"%s\"; it has bodies, shapes, pairs, contacts, joints, particles, "
                    "rod_points, commands, cells, samples and bytes",
                    name);
    uint64_t value = 0, highest = members[at].wide ? UINT64_MAX : UINT32_MAX;
    if (!parse_whole(text, &value) || value < 1 || value > highest)
        return fail(problem, EXIT_BAD_INPUT,
                    "--max %s takes a whole number from 1 to %" PRIu64 ", not \"%s\"", name, highest, text);
    if (members[at].wide)
        *members[at].wide = value;
    else
        *members[at].narrow = (uint32_t)value;
    return true;
}

bool read_limits(const char *text, idem_limits *most, failure *problem) {
    for (;; text++) {
        size_t length = strcspn(text, ",");
        char item[LONGEST_ITEM];
        (void)snprintf(item, sizeof item, "%.*s", (int)length, text);
        char *equals = strchr(item, '=');
        if (!equals || length >= sizeof item)
            return fail(problem, EXIT_BAD_INPUT, "--max takes NAME=N,..., not \"%s\"", item);
        *equals = '\0';
        if (!set_limit(most, item, equals + 1, problem))
            return false;
        text += length;
        if (*text == '\0')
            return true;
    }
}

// ---- Time and memory

uint64_t peak_kibibytes(void) {
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
#ifdef __APPLE__
    return (uint64_t)usage.ru_maxrss / 1024;
#else
    return (uint64_t)usage.ru_maxrss;
#endif
}

typedef struct budget {
    uint64_t seconds, mebibytes;
    double start_time;
    uint64_t start_kibibytes;
} budget;

// The other threads may be anywhere, so it touches no stream that they could have locked.
static _Noreturn void give_up(uint64_t limit, const char *unit) {
    dprintf(STDERR_FILENO, "idem: it takes more than %" PRIu64 " %s\n", limit, unit);
    _exit(EXIT_OVER_LIMIT);
}

static void *keep_watch(void *context) {
    const budget *most = context;
    for (;; poll(NULL, 0, WATCH_MILLISECONDS)) {
        if (most->mebibytes != 0 && peak_kibibytes() - most->start_kibibytes > most->mebibytes * 1024)
            give_up(most->mebibytes, "MiB of memory (--max-memory)");
        if (most->seconds != 0 && clock_seconds() - most->start_time > (double)most->seconds)
            give_up(most->seconds, "s (--max-seconds)");
    }
    return NULL;
}

bool guard_process(uint64_t seconds, uint64_t mebibytes, failure *problem) {
    if (seconds == 0 && mebibytes == 0)
        return true;
    static budget most;
    most = (budget){seconds, mebibytes, clock_seconds(), peak_kibibytes()};
    pthread_t watcher;
    int error = pthread_create(&watcher, NULL, keep_watch, &most);
    if (error != 0)
        return fail(problem, EXIT_BAD_INPUT, "cannot watch the limits on time and memory: %s",
                    strerror(error));
    pthread_detach(watcher);
    return true;
}
