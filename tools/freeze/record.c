// Plays what no scene can: the property test's random matches, which issue every command, and a run of the
// frozen game. Both go back in time on the way, so that their files have every kind of entry.
#include "freeze.h"

#include "property/match.h"

// A call that changes `world`.
#define CHANGE(call) insist(call, #call, idem_world_error(world))

enum { MATCHES = 6, MATCH_TICKS = 120, RUN_TICKS = 90, RETURN_FROM = 20, TICKS_BACK = 3 };

static void play_ticks(const struct match *match, idem_world *world, int first, int count) {
    for (int turn = 2 * first; turn < 2 * (first + count); turn++) {
        match_play(match, world, turn, false);
    }
}

// No command that is to be frozen may lie on a timeline that is left, which never plays.
static void take_detour(idem_world *world) {
    for (int tick = 0; tick < TICKS_BACK; tick++) {
        CHANGE(idem_world_step(world));
    }
}

// Goes back twice: to a checkpoint that follows a command, and to a snapshot.
static void play_with_detours(const struct match *match, idem_world *world) {
    idem_checkpoint *checkpoint;
    idem_bytes snapshot;
    INSIST(idem_checkpoint_create(NULL, &checkpoint, &error));
    play_ticks(match, world, 0, RETURN_FROM);
    CHANGE(idem_world_set_sleep(world, true));
    CHANGE(idem_world_checkpoint(world, checkpoint));
    take_detour(world);
    CHANGE(idem_world_restore(world, checkpoint));
    play_ticks(match, world, RETURN_FROM, RETURN_FROM);
    INSIST(idem_world_save(world, &snapshot, &error));
    take_detour(world);
    CHANGE(idem_world_load(world, snapshot.data, snapshot.size));
    play_ticks(match, world, 2 * RETURN_FROM, MATCH_TICKS - 2 * RETURN_FROM);
    idem_bytes_free(&snapshot);
    idem_checkpoint_destroy(checkpoint);
}

static void record_match(const char *folder, int dimensions, int seed) {
    char name[32];
    (void)snprintf(name, sizeof name, "random%dd-%d.idr", dimensions, seed);
    FILE *file = create_file(folder, name);
    struct match match = match_of(dimensions, (uint64_t)seed);
    idem_world *world = match_world(&match);
    idem_recorder_def def = idem_recorder_def_of(writer_of(file));
    def.keyframe_ticks = 100;
    def.flush_ticks = 30;
    idem_recorder *recorder;
    INSIST(idem_recorder_create(world, &def, &recorder, &error));
    play_with_detours(&match, world);
    INSIST(idem_recorder_finish(recorder, &error));
    idem_recorder_destroy(recorder);
    idem_world_destroy(world);
    match_free(&match);
    close_file(file);
}

void record_random_matches(const char *folder) {
    for (int seed = 0; seed < MATCHES; seed++) {
        record_match(folder, 2, seed);
        record_match(folder, 3, seed);
    }
}

static void add_static_ball(idem_world *world, int dimensions, idem_fx x, bool is_sensor) {
    idem_body3_def body = idem_body3_def_of(IDEM_STATIC);
    body.position.x = x;
    idem_shape3_def shape = idem_shape3_def_of(idem_ball(IDEM_FX(0.5)));
    shape.sensor = is_sensor;
    twin_create_shape(dimensions, world, twin_create_body(dimensions, world, &body), &shape);
}

// A character has just run through a sensor and into a ball. Only such a state has events that await a step.
void save_between_steps(const char *folder, int dimensions) {
    idem_world_def def = dimensions == 2 ? idem_world_def_2d() : idem_world_def_3d();
    idem_world *world;
    INSIST(idem_world_create(&def, &world, &error));
    add_static_ball(world, dimensions, IDEM_FX(2), true);
    add_static_ball(world, dimensions, IDEM_FX(5), false);
    idem_character_def runner = idem_character_def_of(world, idem_ball(IDEM_FX(0.5)));
    idem_move move = idem_move_by(IDEM_VEC3(6, 0, 0));
    CHANGE(idem_character_move(world, idem_character_create(world, &runner), &move, NULL));
    idem_bytes snapshot;
    INSIST(idem_world_save(world, &snapshot, &error));
    write_file(folder, dimensions == 2 ? "between2d.snapshot" : "between3d.snapshot", &snapshot);
    idem_bytes_free(&snapshot);
    idem_world_destroy(world);
}

// The second player is away for a while, and the server drops one ragdoll.
static void play_run_to(idem_run_recorder *recorder, idem_world *world, uint64_t last, idem_random *random) {
    while (idem_world_tick(world) < last) {
        uint64_t number = idem_world_tick(world) + 1;
        bool present[FROZEN_PLAYERS] = {true, number < 30 || number > 40};
        uint8_t inputs[FROZEN_PLAYERS] = {0}, height = 3;
        for (uint64_t player = 0; player < FROZEN_PLAYERS && present[player]; player++) {
            inputs[player] = (uint8_t)((number / 9 + player) % 5 + (idem_random_below(random, 30) ? 0 : 8));
        }
        idem_tick tick = idem_tick_after(world, FROZEN_PLAYERS, inputs, present);
        tick.server_inputs = &height;
        tick.server_input_count = number == 45;
        INSIST(idem_run_recorder_tick(recorder, world, &tick, &error));
    }
}

static idem_world *play_level(idem_run_recorder *recorder, uint32_t level, const idem_world *previous) {
    idem_setup setup = frozen_setup(level);
    setup.previous = previous;
    idem_random random = idem_random_seeded(level);
    idem_world *world;
    idem_checkpoint *checkpoint;
    INSIST(idem_checkpoint_create(NULL, &checkpoint, &error));
    INSIST(idem_run_recorder_begin_level(recorder, &setup, &world, &error));
    play_run_to(recorder, world, RETURN_FROM, &random);
    CHANGE(idem_world_checkpoint(world, checkpoint));
    play_run_to(recorder, world, 2 * RETURN_FROM, &random);
    CHANGE(idem_world_restore(world, checkpoint));
    play_run_to(recorder, world, RUN_TICKS, &random);
    idem_checkpoint_destroy(checkpoint);
    return world;
}

void record_frozen_run(const char *folder) {
    static const idem_note notes[] = {{"player", "bot"}, {"version", IDEM_VERSION}};
    FILE *file = create_file(folder, "frozen.run");
    idem_run_recorder_def def = idem_run_recorder_def_of(writer_of(file));
    def.notes = notes;
    def.note_count = LENGTH_OF(notes);
    def.flush_ticks = 16;
    def.keyframe_ticks = 30;
    idem_run_recorder *recorder;
    INSIST(idem_run_recorder_create(&frozen_game, &def, &recorder, &error));
    idem_world *world = NULL;
    for (uint32_t level = 0; level < FROZEN_LEVELS; level++) {
        idem_world *previous = world;
        world = play_level(recorder, level, previous);
        idem_world_destroy(previous);
    }
    INSIST(idem_run_recorder_finish(recorder, world, &error));
    idem_run_recorder_destroy(recorder);
    idem_world_destroy(world);
    close_file(file);
}
