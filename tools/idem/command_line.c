// The command line: commands, options and help.
#include "commands.h"

#include "reader.h"
#include "scene.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef enum option_id {
    TICKS,
    TICK,
    TRACE,
    RECORD,
    SAVE,
    LANES,
    THREADS,
    SYNC_TEST,
    LIMIT,
    OUTPUT,
    PICTURE_TICKS,
    SHEET,
    COLUMNS,
    SIZE,
    CENTRE,
    SPAN,
    ANGLES,
    EYE,
    SHOW,
    JSON,
    OPTION_COUNT
} option_id;

#define WITH(option) (1U << (option))

static const struct option {
    const char *name, *value, *help;
} options[OPTION_COUNT] = {
    [TICKS] = {"--ticks", "N", "run N ticks, in place of a scene's own number or onward from a snapshot"},
    [TICK] = {"--tick", "N", "the state after N steps (a scene's start, a recording's end)"},
    [TRACE] = {"--trace", "FILE", "write a line of JSON for every tick"},
    [RECORD] = {"--record", "FILE", "write a recording"},
    [SAVE] = {"--save", "FILE", "write a snapshot after the last tick"},
    [LANES] = {"--lanes", "SET", "scalar, avx2, avx512 or neon (the best that the processor has)"},
    [THREADS] = {"--threads", "N", "use up to N threads (1); no result changes"},
    [SYNC_TEST] = {"--sync-test", "DEPTH",
                   "at every tick, roll back DEPTH ticks, run them again and compare"},
    [LIMIT] = {"--limit", "N", "list at most N fields (10)"},
    [OUTPUT] = {"-o", "FILE", "write the PNG picture there; also --output"},
    [PICTURE_TICKS] = {"--tick", "N,...",
                       "the state after N steps (a scene's start, a recording's end); several make a sheet"},
    [SHEET] = {"--sheet", "N", "a sheet of N ticks, spread from the first to the last, or to --tick"},
    [COLUMNS] = {"--columns", "N", "frames in each row of a sheet"},
    [SIZE] = {"--size", "WxH", "pixels of each frame"},
    [CENTRE] = {"--centre", "X,Y[,Z]", "the point in the middle of the picture"},
    [SPAN] = {"--span", "LENGTH", "the width that is seen there"},
    [ANGLES] = {"--angles", "A,B", "3D: look from A degrees around (from +z to +x) and B above (30,25)"},
    [EYE] = {"--eye", "X,Y,Z", "3D: look from this point"},
    [SHOW] = {"--show", "LIST", "also draw any of contacts,bounds,centres"},
    [JSON] = {"--json", NULL, "print one JSON object for each file"},
};

static const struct command {
    const char *name, *files, *help;
    size_t file_count; // 0 for one or more
    unsigned options;
    int (*run)(const command_line *given);
} commands[] = {
    {"run", "SCENE|SNAPSHOT", "Simulate a scene, or go on from a snapshot", 1,
     WITH(TICKS) | WITH(TRACE) | WITH(RECORD) | WITH(SAVE) | WITH(LANES) | WITH(THREADS) | WITH(SYNC_TEST) |
         WITH(JSON),
     command_run},
    {"verify", "RECORDING...", "Play recordings again and check every hash", 0,
     WITH(LANES) | WITH(THREADS) | WITH(JSON), command_verify},
    {"bench", "SCENE|SNAPSHOT", "Time the step, and the operations on the final state", 1,
     WITH(TICKS) | WITH(LANES) | WITH(THREADS) | WITH(JSON), command_bench},
    {"info", "FILE...", "Describe scenes, snapshots and recordings", 0, WITH(JSON), command_info},
    {"dump", "FILE", "Print the whole state of a scene, snapshot or recording as JSON", 1, WITH(TICK),
     command_dump},
    {"diff", "FILE FILE", "Find the first tick and the fields at which two files differ", 2,
     WITH(LIMIT) | WITH(JSON), command_diff},
    {"render", "FILE", "Draw a scene, snapshot or recording at one tick, or a sheet of several", 1,
     WITH(OUTPUT) | WITH(PICTURE_TICKS) | WITH(SHEET) | WITH(COLUMNS) | WITH(SIZE) | WITH(CENTRE) |
         WITH(SPAN) | WITH(ANGLES) | WITH(EYE) | WITH(SHOW),
     command_render},
};

// ---- Help

static void print_overview(FILE *out) {
    (void)fputs("usage: idem COMMAND FILE... [OPTION...]\n\nIdem is deterministic fixed-point physics.\n\n",
                out);
    for (size_t i = 0; i < LENGTH_OF(commands); i++)
        (void)fprintf(out, "  %-7s%-16s%s\n", commands[i].name, commands[i].files, commands[i].help);
    (void)fputs(
        "\n`idem COMMAND --help` lists a command's options, and `idem --version` prints the versions.\n"
        "Exit status: 0 success; 1 diverged or different; 2 wrong usage or a bad file; 3 a file from a\n"
        "format or simulation revision that this build lacks.\n",
        out);
}

static void print_help(const struct command *command) {
    printf("usage: idem %s %s [OPTION...]\n\n%s.\n\n", command->name, command->files, command->help);
    for (unsigned id = 0; id < OPTION_COUNT; id++) {
        const struct option *option = &options[id];
        if (command->options & WITH(id))
            printf("  %s %-*s%s\n", option->name, 19 - (int)strlen(option->name),
                   option->value ? option->value : "", option->help);
    }
    printf("\nThe file - is standard input or output.\n");
}

static void print_version(void) {
    printf("idem %s (format %d, simulation revision %d, lanes", idem_version(), IDEM_FORMAT_VERSION,
           IDEM_REVISION);
    for (int lanes = IDEM_LANES_SCALAR; lanes <= IDEM_LANES_NEON; lanes++) {
        if (idem_lanes_available((idem_lanes)lanes))
            printf(" %s", idem_lanes_name((idem_lanes)lanes));
    }
    printf(")\n");
}

static bool asks_for_help(const char *argument) {
    return strcmp(argument, "--help") == 0 || strcmp(argument, "-h") == 0;
}

static void refuse_word(failure *problem, const char *what, const char *word, const char *const *choices,
                        size_t count) {
    const char *nearest = nearest_word(word, choices, count);
    if (nearest)
        fail(problem, EXIT_BAD_INPUT, "unknown %s \"%s\"; did you mean \"%s\"?", what, word, nearest);
    fail(problem, EXIT_BAD_INPUT, "unknown %s \"%s\"; --help lists them", what, word);
}

// ---- Options

static uint64_t read_count(option_id id, const char *text, uint64_t low, uint64_t high, failure *problem) {
    uint64_t value = 0;
    if (!parse_whole(text, &value) || value < low || value > high)
        fail(problem, EXIT_BAD_INPUT, "%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not \"%s\"",
             options[id].name, low, high, text);
    return value;
}

static idem_lanes read_lanes(const char *text, failure *problem) {
    int lanes = IDEM_LANES_BEST;
    while (lanes <= IDEM_LANES_NEON && strcmp(text, idem_lanes_name((idem_lanes)lanes)) != 0)
        lanes++;
    if (lanes > IDEM_LANES_NEON)
        fail(problem, EXIT_BAD_INPUT, "--lanes takes scalar, avx2, avx512, neon or best, not \"%s\"", text);
    else if (lanes != IDEM_LANES_BEST && !idem_lanes_available((idem_lanes)lanes))
        fail(problem, EXIT_BAD_INPUT, "--lanes: %s is not available on this processor or in this build",
             text);
    return has_failed(problem) ? IDEM_LANES_BEST : (idem_lanes)lanes;
}

// Where an option is kept if its value is plain text, or null.
static const char **text_of(command_line *given, option_id id) {
    picture_texts *picture = &given->picture;
    const char **const places[OPTION_COUNT] = {
        [TRACE] = &given->trace,     [RECORD] = &given->record,         [SAVE] = &given->save,
        [OUTPUT] = &picture->output, [PICTURE_TICKS] = &picture->ticks, [SIZE] = &picture->size,
        [CENTRE] = &picture->centre, [SPAN] = &picture->span,           [ANGLES] = &picture->angles,
        [EYE] = &picture->eye,       [SHOW] = &picture->show,
    };
    return places[id];
}

static void set_option(command_line *given, option_id id, const char *text, failure *problem) {
    switch (id) {
    case TICKS:
        given->ticks = read_count(id, text, 0, MOST_TICKS, problem);
        break;
    case TICK:
        given->tick = read_count(id, text, 0, NOT_GIVEN - 1, problem);
        break;
    case SHEET:
        given->sheet = read_count(id, text, 2, MOST_FRAMES, problem);
        break;
    case COLUMNS:
        given->columns = read_count(id, text, 1, MOST_FRAMES, problem);
        break;
    case LANES:
        given->lanes = read_lanes(text, problem);
        break;
    case THREADS:
        given->threads = read_count(id, text, 1, IDEM_MAX_WORKERS, problem);
        break;
    case SYNC_TEST:
        given->sync_depth = read_count(id, text, 1, 10000, problem);
        break;
    case LIMIT:
        given->limit = read_count(id, text, 1, 100000, problem);
        break;
    case JSON:
        given->json = true;
        break;
    default:
        *text_of(given, id) = text;
    }
}

// The option that an argument names, before any "=", or OPTION_COUNT.
static option_id find_option(const struct command *command, const char *argument, failure *problem) {
    char name[64];
    (void)snprintf(name, sizeof name, "%.*s", (int)strcspn(argument, "="), argument);
    const char *choices[OPTION_COUNT];
    size_t count = 0;
    for (unsigned id = 0; id < OPTION_COUNT; id++) {
        if (!(command->options & WITH(id)))
            continue;
        if (strcmp(name, options[id].name) == 0 || (id == OUTPUT && strcmp(name, "--output") == 0))
            return (option_id)id;
        choices[count++] = options[id].name;
    }
    refuse_word(problem, "option", name, choices, count);
    return OPTION_COUNT;
}

// Returns how many arguments the option took. They end with a null pointer.
static size_t read_option(const struct command *command, char **arguments, unsigned *seen,
                          command_line *given, failure *problem) {
    option_id id = find_option(command, arguments[0], problem);
    if (id == OPTION_COUNT)
        return 1;
    const char *equals = strchr(arguments[0], '=');
    bool takes_next = options[id].value && !equals && arguments[1] && strncmp(arguments[1], "--", 2) != 0;
    const char *text = takes_next ? arguments[1] : equals ? equals + 1 : "";
    if (*seen & WITH(id))
        fail(problem, EXIT_BAD_INPUT, "%s is given twice", options[id].name);
    else if (options[id].value && !*text)
        fail(problem, EXIT_BAD_INPUT, "%s needs a value: %s %s", options[id].name, options[id].name,
             options[id].value);
    else if (!options[id].value && equals)
        fail(problem, EXIT_BAD_INPUT, "%s takes no value", options[id].name);
    else
        set_option(given, id, text, problem);
    *seen |= WITH(id);
    return takes_next ? 2 : 1;
}

static int run_command(const struct command *command, size_t count, char **arguments) {
    command_line given = {allocate_zeroed(count, sizeof *given.files), .ticks = NOT_GIVEN, .tick = NOT_GIVEN,
                          .threads = 1, .limit = 10};
    failure problem = {0};
    unsigned seen = 0;
    bool only_files = false, help = false;
    for (size_t i = 0; i < count; i++) {
        if (only_files || arguments[i][0] != '-' || !arguments[i][1])
            given.files[given.file_count++] = arguments[i];
        else if (strcmp(arguments[i], "--") == 0)
            only_files = true;
        else if (asks_for_help(arguments[i]))
            help = true;
        else
            i += read_option(command, arguments + i, &seen, &given, &problem) - 1;
    }
    if (given.file_count == 0 || (command->file_count && given.file_count != command->file_count))
        fail(&problem, EXIT_BAD_INPUT, "too %s files; usage: idem %s %s [OPTION...]",
             given.file_count > command->file_count ? "many" : "few", command->name, command->files);
    int status = 0;
    if (help)
        print_help(command);
    else
        status = has_failed(&problem) ? failure_report(&problem) : command->run(&given);
    free(given.files);
    return status;
}

int run_command_line(size_t count, char **arguments) {
    if (count == 0) {
        print_overview(stderr);
        return EXIT_BAD_INPUT;
    }
    bool help = asks_for_help(arguments[0]) || strcmp(arguments[0], "help") == 0;
    if (help && count == 1) {
        print_overview(stdout);
        return 0;
    }
    if (strcmp(arguments[0], "--version") == 0) {
        print_version();
        return 0;
    }
    const char *wanted = arguments[help];
    const char *names[LENGTH_OF(commands)];
    for (size_t i = 0; i < LENGTH_OF(commands); i++) {
        names[i] = commands[i].name;
        if (strcmp(wanted, names[i]) != 0)
            continue;
        if (!help)
            return run_command(&commands[i], count - 1, arguments + 1);
        print_help(&commands[i]);
        return 0;
    }
    failure problem = {0};
    refuse_word(&problem, "command", wanted, names, LENGTH_OF(names));
    return failure_report(&problem);
}

int for_each_file(const command_line *given, void (*treat)(const command_line *, const char *, failure *)) {
    int highest = 0;
    for (size_t i = 0; i < given->file_count; i++) {
        failure problem = {0};
        treat(given, given->files[i], &problem);
        (void)fflush(stdout); // main reports a failure
        int status = failure_report(&problem);
        highest = status > highest ? status : highest;
    }
    return highest;
}
