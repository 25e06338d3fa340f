// Options, files and results for the example programs.
#define _XOPEN_SOURCE 700
#include "host.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

idem_error failure;

// A file that exists is replaced only by a whole one: until then the bytes go to a draft beside it.
typedef struct output {
    const char *path;
    FILE *file;
    char *target;              // with its links followed
    char draft[PATH_MAX + 16]; // empty for a new file or a device
} output;

static output outputs[2];
static size_t output_count;

static void print_escaped(const char *text) {
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        fprintf(stderr, *at < ' ' || *at == 0x7F ? "\\x%02x" : "%c", *at);
    }
}

static void complain(const char *subject, const char *problem) {
    print_escaped(subject);
    fputs(": ", stderr);
    print_escaped(problem);
    fputc('\n', stderr);
}

static _Noreturn void give_up(const char *subject, const char *problem) {
    complain(subject, problem);
    for (const output *out = outputs; out < outputs + output_count; out++) {
        if (*out->draft) {
            complain(out->draft, "this has what was written, and the old file is as it was");
        }
    }
    exit(EXIT_FAILURE);
}

static void require_of(const char *subject, bool holds, const char *problem) {
    if (!holds) {
        give_up(subject, problem);
    }
}

// For a call that sets errno.
static void require_done(const char *path, bool done) {
    require_of(path, done, strerror(errno));
}

void require(bool holds, const char *problem) {
    require_of("error", holds, problem);
}

void check(idem_status status) {
    require_of(idem_status_name(status), status == IDEM_OK, failure.message);
}

static FILE *open_file(const char *path, const char *mode) {
    FILE *file = fopen(path, mode);
    require_done(path, file != NULL);
    return file;
}

static void read_level(const char *path, idem_setup *setup) {
    static char level[1 << 16];
    FILE *file = open_file(path, "rb");
    setup->level = level;
    setup->level_size = fread(level, 1, sizeof level, file);
    require_done(path, !ferror(file));
    require_of(path, feof(file), "a level must be under 64 KiB");
    fclose(file);
}

static uint32_t number_of(char **option, uint32_t low, uint32_t high) {
    char *end, problem[64];
    unsigned long long number = strtoull(option[1], &end, 10);
    snprintf(problem, sizeof problem, "takes a whole number from %" PRIu32 " to %" PRIu32, low, high);
    require_of(option[0], end != option[1] && *end == '\0' && number >= low && number <= high, problem);
    return (uint32_t)number;
}

// Two paths of a file that is still to be made count as one only if they are spelt alike.
static bool is_same_file(const char *a, const char *b) {
    struct stat first, second;
    return a && b &&
           (strcmp(a, b) == 0 || (stat(a, &first) == 0 && stat(b, &second) == 0 &&
                                  first.st_dev == second.st_dev && first.st_ino == second.st_ino));
}

options read_options(char **arguments, uint32_t default_players, const char *usage) {
    require_of("usage", arguments[0] && arguments[1] && arguments[1][0] != '-', usage);
    signal(SIGXFSZ, SIG_IGN); // a limit on file size is then a failed write like any other
    options given = {.setup = idem_setup_default(), .rate = 60};
    given.setup.player_count = default_players;
    read_level(arguments[1], &given.setup);
    for (char **option = arguments + 2; *option; option += 2) {
        require_of("usage", option[1] && strstr(usage, *option), usage);
        if (strcmp(*option, "--players") == 0) {
            given.setup.player_count = number_of(option, 1, IDEM_MAX_PLAYERS);
        } else if (strcmp(*option, "--seed") == 0) {
            given.setup.seed = number_of(option, 0, UINT32_MAX);
        } else if (strcmp(*option, "--port") == 0) {
            given.port = number_of(option, 1, UINT16_MAX);
        } else if (strcmp(*option, "--rate") == 0) {
            given.rate = number_of(option, 1, 1000);
        } else if (strcmp(*option, "--sync-test") == 0) {
            given.sync_test = number_of(option, 1, 1024);
        } else if (strcmp(*option, "--run") == 0) {
            given.run = option[1];
        } else {
            require_of("usage", strcmp(*option, "--log") == 0, usage);
            given.log = option[1];
        }
    }
    require(!is_same_file(given.run, given.log), "--run and --log name the same file");
    require(!is_same_file(given.run, arguments[1]) && !is_same_file(given.log, arguments[1]),
            "an output would overwrite the level");
    return given;
}

// The game goes on after a failure, and hears of it when it finishes the recording.
static bool write_bytes(void *context, const void *bytes, size_t size) {
    const output *out = context;
    bool written = fwrite(bytes, 1, size, out->file) == size && fflush(out->file) == 0;
    if (!written) {
        complain(out->path, strerror(errno));
    }
    return written;
}

static FILE *open_draft(output *out, const struct stat *old) {
    require_done(out->path, access(out->path, W_OK) == 0 && (out->target = realpath(out->path, NULL)));
    snprintf(out->draft, sizeof out->draft, "%s.partial-XXXXXX", out->target);
    int descriptor = mkstemp(out->draft);
    require_done(out->path, descriptor >= 0);
    bool has_group = fchown(descriptor, old->st_uid, old->st_gid) == 0 || // only root may give a file away
                     fchown(descriptor, (uid_t)-1, old->st_gid) == 0;
    fchmod(descriptor, old->st_mode & (has_group ? 0777 : 0707));
    return fdopen(descriptor, "wb");
}

idem_writer create_file(const char *path) {
    require(output_count < sizeof outputs / sizeof *outputs, "too many files");
    output *out = &outputs[output_count];
    struct stat old;
    out->path = path;
    out->file = stat(path, &old) == 0 && S_ISREG(old.st_mode) ? open_draft(out, &old) : fopen(path, "wb");
    require_done(path, out->file != NULL);
    output_count++;
    return (idem_writer){write_bytes, out};
}

int close_files(void) {
    for (; output_count > 0; output_count--) {
        const output *out = &outputs[output_count - 1];
        require_done(out->path, !*out->draft || fsync(fileno(out->file)) == 0);
        require_done(out->path, fclose(out->file) == 0);
        require_done(out->path, !*out->draft || rename(out->draft, out->target) == 0);
        free(out->target);
    }
    require_done("standard output", fflush(stdout) == 0 && !ferror(stdout));
    return EXIT_SUCCESS;
}

idem_run_recorder *create_run(const idem_game *game, const char *path) {
    idem_run_recorder *recorder = NULL;
    if (path) {
        idem_run_recorder_def def = idem_run_recorder_def_of(create_file(path));
        def.notes = &(idem_note){"player", "a bot"};
        def.note_count = 1;
        check(idem_run_recorder_create(game, &def, &recorder, &failure));
    }
    return recorder;
}

bool is_finished(const idem_game *game, const idem_world *world) {
    idem_result result;
    check(idem_game_result(game, world, &result, &failure));
    require(result.finished || idem_world_tick(world) < MAX_TICKS, "the bots did not finish");
    return result.finished;
}

void print_result(const idem_game *game, const idem_world *world, uint64_t hash) {
    idem_result result;
    check(idem_game_result(game, world, &result, &failure));
    printf("tick %" PRIu64 ", hash %016" PRIx64, idem_world_tick(world), hash);
    for (uint32_t i = 0; i < result.value_count; i++) {
        printf(", %s %" PRId64, result.values[i].name, result.values[i].value);
    }
    for (uint32_t i = 0; i < result.split_count; i++) {
        printf(", %s at %" PRIu64, result.splits[i].name, result.splits[i].tick);
    }
    putchar('\n');
}
