// An hour of the time trial as a run of inputs: its size, what a seek replays, and how fast it verifies.
#include "../../examples/trial/trial.h"
#include "bench/trials.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    HOUR = 3600 * TICK_RATE,
    SIDE = 128,

    SEEKS = 3,
    LEVEL_ROOM = 16384,
    FILE_ROOM = 16 << 20
};

typedef struct file {
    unsigned char *bytes;
    size_t size;
} file;

static bool append(void *context, const void *bytes, size_t size) {
    file *to = context;
    bench_require(size <= FILE_ROOM - to->size, "the run is far too large");
    memcpy(to->bytes + to->size, bytes, size);
    to->size += size;
    return true;
}

// Gates at random places in a block of earth. After `lap` of them, the same places come again.
static idem_setup make_level(char text[LEVEL_ROOM], int gates, int lap) {
    int size = snprintf(text, LEVEL_ROOM,
                        "earth %d 16 %d\npit 64 8 64 14 12 14\nrock 64 8 64 6\nstart 2 17 2\n", SIDE, SIDE);
    idem_random random = {0};
    for (int i = 0; i < gates; i++) {
        random = i % lap == 0 ? idem_random_seeded(1) : random;
        int x = (int)idem_random_int(&random, 4, SIDE - 4), y = (int)idem_random_int(&random, 2, 14);
        int z = (int)idem_random_int(&random, 4, SIDE - 4);
        size += snprintf(text + size, LEVEL_ROOM - (size_t)size, "gate %d %d %d\n", x, y, z);
    }
    idem_setup setup = idem_setup_default();
    setup.level = text;
    setup.level_size = (size_t)size;
    return setup;
}

// Returns in how many ticks the input differs from the one before.
static uint64_t record(const idem_setup *setup, file *to, trial *last) {
    idem_run_recorder_def def = idem_run_recorder_def_of((idem_writer){append, to});
    idem_run_recorder *recorder;
    idem_world *world;
    bench_check(idem_run_recorder_create(&trial_game, &def, &recorder, &bench_error));
    bench_check(idem_run_recorder_begin_level(recorder, setup, &world, &bench_error));
    trial_input input = {0};
    idem_tick tick = {
        .size = sizeof tick, .player_count = 1, .inputs = &input, .present = &(const bool){true}};
    uint64_t changes = 0;
    do {
        trial_input before = input;
        trial_bot(world, 0, &input);
        changes += memcmp(&before, &input, sizeof input) != 0;
        bench_require(++tick.number < 2 * HOUR, "the bot is stuck");
        bench_check(idem_run_recorder_tick(recorder, world, &tick, &bench_error));
        bench_require(LOAD(world, "trial", last) == IDEM_OK, "the trial has no state");
    } while (last->gates_passed < last->gate_count);
    bench_check(idem_run_recorder_finish(recorder, world, &bench_error));
    idem_run_recorder_destroy(recorder);
    idem_world_destroy(world);
    return changes;
}

// Seeks from the end to the start, so that none can play on from where the last one stood.
static void measure_seeks(const idem_run *run, const idem_rules *rules) {
    const idem_run_info *info = idem_run_get_info(run);
    idem_ghost *ghost;
    bench_check(idem_ghost_create(run, rules, &ghost, &bench_error));
    const idem_ghost_state *state = idem_ghost_get_state(ghost);
    double most = 0, start = bench_now_us();
    for (uint64_t i = SEEKS; i > 0; i--) {
        uint64_t played = state->ticks_played;
        bench_check(idem_ghost_seek(ghost, 0, info->ticks * i / SEEKS - 1, &bench_error));
        most = fmax(most, (double)(state->ticks_played - played));
    }
    double mean_ms = (bench_now_us() - start) / SEEKS / 1e3;
    bench_print_ratio("most ticks a seek replays / keyframe interval", most, (double)info->keyframe_interval,
                      "", 1);
    bench_print_ratio("a seek", mean_ms, 0, "ms", 0);
    idem_ghost_destroy(ghost);
}

static void measure_verifying(const file *from, const idem_rules *rules) {
    idem_verification outcome = {.size = sizeof outcome};
    double start = bench_now_us();
    bench_check(idem_verify(from->bytes, from->size, rules, &outcome, &bench_error));
    double seconds = (bench_now_us() - start) / 1e6;
    bench_require(outcome.verdict == IDEM_VERDICT_VERIFIED, outcome.reason);
    bench_print_ratio("verifying, on one thread", seconds, 0, "s", 0);
    bench_print_ratio("  times faster than real time", (double)outcome.ticks_checked / TICK_RATE / seconds, 0,
                      "", 0);
}

static void measure(const bench_settings *settings, const char *title, int gates, int lap) {
    static char level[LEVEL_ROOM];
    idem_setup setup = make_level(level, gates, lap);
    setup.lanes = settings->lanes;
    file recorded = {.bytes = bench_allocate(FILE_ROOM)};
    trial last;
    uint64_t changes = record(&setup, &recorded, &last);

    idem_run_def def = idem_run_def_of(recorded.bytes, recorded.size);
    idem_run *opened;
    bench_check(idem_run_open(&def, &opened, &bench_error));
    const idem_run_info *info = idem_run_get_info(opened);
    double ticks = (double)info->ticks;
    printf("\n%s: %.1f minutes, %u digs, and a new input in %.0f%% of the ticks.\n", title, 60 * ticks / HOUR,
           (unsigned)last.digs, 100 * (double)changes / ticks);
    bench_print_columns("against");
    bench_print_ratio("the file, for an hour / 1 MB", (double)recorded.size / 1e3 * HOUR / ticks, 1e3, "kB",
                      1);
    bench_print_ratio("  of that, keyframes", (double)info->keyframe_bytes / 1e3 * HOUR / ticks, 0, "kB", 0);
    bench_print_ratio("keyframes in the file", (double)info->keyframes, 0, "", 0);
    bench_print_ratio("the longest keyframe interval, in play", (double)info->keyframe_interval / TICK_RATE,
                      0, "s", 0);
    idem_rules rules = idem_rules_of(&trial_game, &setup, 1);
    measure_seeks(opened, &rules);
    measure_verifying(&recorded, &rules);
    idem_run_destroy(opened);
    free(recorded.bytes);
}

// Keyframes cost what was dug, so the second course asks far more of their budget than the first.
static void run(const bench_settings *settings) {
    puts("Runs: about an hour of the time trial, recorded at the default settings; each once.");
    measure(settings, "Laps of 4 gates", MAX_GATES, 4);
    measure(settings, "Fresh earth all the way", 165, 165);
}

const bench_section bench_runs = {"runs", "an hour of the time trial: its size, seeking and verifying", run};
