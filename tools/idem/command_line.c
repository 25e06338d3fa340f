// The command line: commands, options and help.
#include "commands.h"

#include "guard.h"
#include "idem/run.h"
#include "output.h"
#include "scene.h"
#include "words.h"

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
    PICTURE_FILE,
    PICTURE_TICKS,
    SHEET,
    COLUMNS,
    SIZE,
    CENTRE,
    SPAN,
    ANGLES,
    EYE,
    SHOW,
    GAME,
    LEVEL,
    SEED,
    SETTINGS,
    PLAYERS,
    SEGMENT_THREADS,
    JOBS,
    MAX,
    MAX_TICKS,
    MAX_SECONDS,
    MAX_MEMORY,
    PROGRESS,
    LEVEL_NUMBER,
    FROM,
    LAST_TICK,
    OUTPUT_FILE,
    JSON,
    OPTION_COUNT
} option_id;

#define WITH(option) (UINT64_C(1) << (option))
#define WORLD_LIMITS (WITH(MAX) | WITH(MAX_SECONDS) | WITH(MAX_MEMORY))
#define ALL_LIMITS (WORLD_LIMITS | WITH(MAX_TICKS))
#define BATCH_OPTIONS (WITH(JOBS) | ALL_LIMITS | WITH(PROGRESS))
#define REMAKING_OPTIONS (WITH(GAME) | WITH(LEVEL) | WITH(OUTPUT_FILE) | ALL_LIMITS)

static const struct option {
    const char *name, *value, *help;
} options[OPTION_COUNT] = {
    [TICKS] = {"--ticks", "N", "run N ticks, in place of a scene's own number or onward from a snapshot"},
    [TICK] = {"--tick", "N", "the state after N steps (a scene's start, a recording's end)"},
    [TRACE] = {"--trace", "FILE", "write a line of JSON for every tick"},
    [RECORD] = {"--record", "FILE", "write a recording"},
    [SAVE] = {"--save", "FILE", "write a snapshot after the last tick"},
    [LANES] = {"--lanes", "SET", "scalar, avx2, avx512, neon or best (best); no result changes"},
    [THREADS] = {"--threads", "N", "use up to N threads (1); no result changes"},
    [SYNC_TEST] = {"--sync-test", "DEPTH",
                   "at every tick, roll back DEPTH ticks, run them again and compare"},
    [LIMIT] = {"--limit", "N", "list at most N fields (10)"},
    [PICTURE_FILE] = {"-o", "FILE", "write the PNG picture there; also --output"},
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
    [GAME] = {"--game", "LIB", "the game that runs are played with, as a shared library"},
    [LEVEL] = {"--level", "FILE", "the level; for a run over several, give each in the order of play"},
    [SEED] = {"--seed", "N", "accept only runs with this seed"},
    [SETTINGS] = {"--settings", "FILE", "accept only runs whose settings are the bytes of this file"},
    [PLAYERS] = {"--players", "N", "accept only runs with places for N players"},
    [SEGMENT_THREADS] = {"--threads", "N", "check each file on up to N threads (1); no verdict changes"},
    [JOBS] = {"--jobs", "N", "check N files at once (1); this, --progress or a limit makes a batch"},
    [MAX] = {"--max", "NAME=N,...", "limit bodies, shapes, pairs, contacts, joints, cells, bytes and others"},
    [MAX_TICKS] = {"--max-ticks", "N", "fail a recording or run with more ticks (16777216)"},
    [MAX_SECONDS] = {"--max-seconds", "N",
                     "fail if it takes longer (600 with a game or in a batch, else no limit)"},
    [MAX_MEMORY] = {"--max-memory", "MIB",
                    "fail if it takes more memory (2048 with a game or in a batch, else no limit)"},
    [PROGRESS] = {"--progress", NULL, "report progress even if standard error is no terminal"},
    [LEVEL_NUMBER] = {"--level-number", "N", "the level that ticks are of, counted from 0 (the last)"},
    [FROM] = {"--from", "N", "begin at tick N (0)"},
    [LAST_TICK] = {"--tick", "N", "end at tick N (the level's last)"},
    [OUTPUT_FILE] = {"-o", "FILE", "write it there; also --output"},
    [JSON] = {"--json", NULL, "print one JSON object for each file"},
};

static const struct command {
    const char *name, *files, *help;
    size_t file_count; // 0 for one or more
    uint64_t options;
    int (*run)(const command_line *given);
} commands[] = {
    {"run", "SCENE|SNAPSHOT", "Simulate a scene, or go on from a snapshot", 1,
     WITH(TICKS) | WITH(TRACE) | WITH(RECORD) | WITH(SAVE) | WITH(LANES) | WITH(THREADS) | WITH(SYNC_TEST) |
         WORLD_LIMITS | WITH(JSON),
     command_run},
    {"verify", "FILE...", "Prove runs with their game, or check that recordings are consistent", 0,
     WITH(GAME) | WITH(LEVEL) | WITH(SEED) | WITH(SETTINGS) | WITH(PLAYERS) | BATCH_OPTIONS | WITH(LANES) |
         WITH(SEGMENT_THREADS) | WITH(JSON),
     command_verify},
    {"bench", "SCENE|SNAPSHOT", "Time the step, and the operations on the final state", 1,
     WITH(TICKS) | WITH(LANES) | WITH(THREADS) | WORLD_LIMITS | WITH(JSON), command_bench},
    {"info", "FILE...", "Describe scenes, snapshots, recordings and runs", 0, ALL_LIMITS | WITH(JSON),
     command_info},
    {"dump", "FILE", "Print the whole state of a scene, snapshot or recording as JSON", 1,
     WITH(TICK) | ALL_LIMITS, command_dump},
    {"diff", "FILE FILE", "Find the first tick and the fields at which two files differ", 2,
     WITH(LIMIT) | ALL_LIMITS | WITH(JSON), command_diff},
    {"render", "FILE", "Draw a scene, snapshot or recording at one tick, or a sheet of several", 1,
     WITH(PICTURE_FILE) | WITH(PICTURE_TICKS) | WITH(SHEET) | WITH(COLUMNS) | WITH(SIZE) | WITH(CENTRE) |
         WITH(SPAN) | WITH(ANGLES) | WITH(EYE) | WITH(SHOW) | ALL_LIMITS,
     command_render},
    {"export", "RUN", "Print a run's inputs as text to edit", 1, WITH(OUTPUT_FILE) | ALL_LIMITS,
     command_export},
    {"import", "TEXT", "Play inputs from text, and record them as a run", 1, REMAKING_OPTIONS,
     command_import},
    {"trim", "RUN", "Cut a run off after a tick, and drop what it abandoned", 1,
     REMAKING_OPTIONS | WITH(LEVEL_NUMBER) | WITH(LAST_TICK), command_trim},
    {"branch", "RUN TEXT", "Keep a run up to a tick, and go on with inputs from text", 2,
     REMAKING_OPTIONS | WITH(LEVEL_NUMBER) | WITH(LAST_TICK), command_branch},
    {"log", "RUN", "Turn a level of a run into a recording, which plays without the game", 1,
     REMAKING_OPTIONS | WITH(LEVEL_NUMBER) | WITH(FROM) | WITH(LAST_TICK), command_log},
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
        "format or simulation revision that this build lacks; 6 over a limit. With a game, `verify` has\n"
        "more: 3 also for another game, level or setup; 4 illegal input; 5 unfinished; 7 the game failed.\n",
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
    printf("\nThe file - is standard input or output. After --, every argument is a file.\n");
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
        [TRACE] = &given->trace,
        [RECORD] = &given->record,
        [SAVE] = &given->save,
        [PICTURE_FILE] = &given->output,
        [PICTURE_TICKS] = &picture->ticks,
        [SIZE] = &picture->size,
        [CENTRE] = &picture->centre,
        [SPAN] = &picture->span,
        [ANGLES] = &picture->angles,
        [EYE] = &picture->eye,
        [SHOW] = &picture->show,
        [GAME] = &given->game.library,
        [SETTINGS] = &given->game.settings,
        [OUTPUT_FILE] = &given->output,
    };
    return places[id];
}

typedef struct count_option {
    uint64_t *place, low, high;
} count_option;

// The same for a whole number, with its range.
static count_option count_of(command_line *given, option_id id) {
    const count_option counts[OPTION_COUNT] = {
        [TICKS] = {&given->ticks, 0, MOST_TICKS},
        [TICK] = {&given->tick, 0, NOT_GIVEN - 1},
        [SHEET] = {&given->sheet, 2, MOST_FRAMES},
        [COLUMNS] = {&given->columns, 1, MOST_FRAMES},
        [THREADS] = {&given->threads, 1, IDEM_MAX_WORKERS},
        [SYNC_TEST] = {&given->sync_depth, 1, 10000},
        [LIMIT] = {&given->limit, 1, 100000},
        [SEED] = {&given->game.seed, 0, UINT64_MAX},
        [PLAYERS] = {&given->game.players, 1, IDEM_MAX_PLAYERS},
        [SEGMENT_THREADS] = {&given->threads, 1, 1024},
        [JOBS] = {&given->jobs, 1, 512},
        [MAX_TICKS] = {&given->limits.ticks, 1, UINT64_MAX},
        [MAX_SECONDS] = {&given->limits.seconds, 1, UINT32_MAX},
        [MAX_MEMORY] = {&given->limits.mebibytes, 1, UINT32_MAX},
        [LEVEL_NUMBER] = {&given->level_number, 0, IDEM_RUN_MAX_LEVELS - 1},
        [FROM] = {&given->from, 0, NOT_GIVEN - 1},
        [LAST_TICK] = {&given->tick, 0, NOT_GIVEN - 1},
    };
    return counts[id];
}

static void set_option(command_line *given, option_id id, const char *text, failure *problem) {
    count_option count = count_of(given, id);
    const char **place = text_of(given, id);
    if (count.place)
        *count.place = read_count(id, text, count.low, count.high, problem);
    else if (place)
        *place = text;
    else if (id == LEVEL)
        given->game.levels[given->game.level_count++] = text;
    else if (id == MAX)
        read_limits(text, &given->most, problem);
    else if (id == LANES)
        given->lanes = read_lanes(text, problem);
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
        if (strcmp(name, options[id].name) == 0 ||
            (strcmp(options[id].name, "-o") == 0 && strcmp(name, "--output") == 0))
            return (option_id)id;
        choices[count++] = options[id].name;
    }
    refuse_word(problem, "option", name, choices, count);
    return OPTION_COUNT;
}

// Returns how many arguments the option took. They end with a null pointer.
static size_t read_option(const struct command *command, char **arguments, uint64_t *seen,
                          command_line *given, failure *problem) {
    option_id id = find_option(command, arguments[0], problem);
    if (id == OPTION_COUNT)
        return 1;
    const char *equals = strchr(arguments[0], '=');
    bool takes_next = options[id].value && !equals && arguments[1] && strncmp(arguments[1], "--", 2) != 0;
    const char *text = takes_next ? arguments[1] : equals ? equals + 1 : "";
    if ((*seen & WITH(id)) && id != LEVEL)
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

// A batch holds each of its processes to the limits itself. One's own scene may well take hours, so commands
// without a game have only the limits on time and memory that are asked for.
static bool guard(const struct command *command, uint64_t seen, command_line *given, failure *problem) {
    given->most.ticks = given->limits.ticks;
    guard_files(&given->most);
    uint64_t in_force = command->options & WITH(JOBS) ? 0 : command->options & WITH(GAME) ? ALL_LIMITS : seen;
    return guard_process(in_force & WITH(MAX_SECONDS) ? given->limits.seconds : 0,
                         in_force & WITH(MAX_MEMORY) ? given->limits.mebibytes : 0, problem);
}

static int run_command(const struct command *command, size_t count, char **arguments) {
    command_line given = {allocate_zeroed(count, sizeof *given.files),
                          .ticks = NOT_GIVEN,
                          .tick = NOT_GIVEN,
                          .threads = 1,
                          .limit = 10,
                          .jobs = 1,
                          .level_number = NOT_GIVEN,
                          .game.levels = allocate_zeroed(count, sizeof *given.game.levels),
                          .limits = {DEFAULT_MAX_TICKS, DEFAULT_MAX_SECONDS, DEFAULT_MAX_MEBIBYTES}};
    failure problem = {0};
    uint64_t seen = 0;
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
    given.json = seen & WITH(JSON);
    given.progress = seen & WITH(PROGRESS);
    given.game.has_seed = seen & WITH(SEED);
    given.is_batch = seen & BATCH_OPTIONS;
    if (given.file_count == 0 || (command->file_count && given.file_count != command->file_count))
        fail(&problem, EXIT_BAD_INPUT, "too %s files; usage: idem %s %s [OPTION...]",
             given.file_count > command->file_count ? "many" : "few", command->name, command->files);
    int status = 0;
    if (help)
        print_help(command);
    else
        status = has_failed(&problem) || !guard(command, seen, &given, &problem) ? failure_report(&problem)
                                                                                 : command->run(&given);
    free(given.files);
    free(given.game.levels);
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
        (void)flush_standard_output(); // main reports a failure
        int status = failure_report(&problem);
        highest = status > highest ? status : highest;
    }
    return highest;
}
