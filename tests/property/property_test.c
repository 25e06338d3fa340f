// However a match is run, every turn of it gives the same hash, handles, events and answers.
//
// For a longer search, set IDEM_SEEDS to a number of matches and IDEM_FIRST_SEED to where they start.
// IDEM_SOAK=1 plays every match to its full length.
#include "core/geometry.h"
#include "property/fields.h"
#include "property/match.h"
#include "replay/tape.h"

#include <criterion/criterion.h>
#include <inttypes.h>

enum { TURNS = 300, RING = 8, USUAL_SEEDS = 6, MAX_LAYERS = 16, COMMAND_IDS = 256 };

struct outcome {
    uint64_t hash, results, events, answers;
};

struct trial {
    struct match match;
    struct outcome straight[TURNS];
    const char *hidden_table, *hidden_field; // unless null, left out of hashes, checkpoints and snapshots
    const char *difference;                  // the first that was found
    int turn;
};

// In a wild 3D match, fast bodies that are swept against terrain cost more than all the other matches
// together.
static int turns_of(const struct trial *trial) {
    bool is_costly = trial->match.wild && trial->match.dimensions == 3;
    return is_costly && !number_from_environment("IDEM_SOAK", 0) ? TURNS / 5 : TURNS;
}

#define MUST_WORK(call) cr_assert_eq(call, IDEM_OK, "%s", #call)

static void lose_hidden_field(const struct trial *trial, idem_world *world) {
    if (trial->hidden_table) {
        blank_field(world, trial->hidden_table, trial->hidden_field);
    }
}

static idem_world *fork_of(const idem_world *world) {
    idem_world *fork;
    MUST_WORK(idem_world_fork(world, &fork, NULL));
    return fork;
}

static uint64_t hash_of(const struct trial *trial, idem_world *world) {
    if (!trial->hidden_table) {
        return idem_world_hash(world);
    }
    idem_world *fork = fork_of(world);
    lose_hidden_field(trial, fork);
    uint64_t hash = idem_world_hash(fork);
    idem_world_destroy(fork);
    return hash;
}

static struct outcome outcome_of(const struct trial *trial, const idem_world *world, int turn, uint64_t hash,
                                 uint64_t results) {
    return (struct outcome){hash, results, observe_events(world),
                            observe_answers(&trial->match, world, turn)};
}

static void compare(struct trial *trial, int turn, struct outcome got) {
    const struct outcome *due = &trial->straight[turn];
    if (!trial->difference) {
        trial->turn = turn;
        trial->difference = got.results != due->results   ? "statuses or handles"
                            : got.events != due->events   ? "events"
                            : got.hash != due->hash       ? "hashes"
                            : got.answers != due->answers ? "answers"
                                                          : NULL;
    }
}

static void check(struct trial *trial, idem_world *world, int turn, uint64_t results) {
    compare(trial, turn, outcome_of(trial, world, turn, hash_of(trial, world), results));
}

// ---- Running straight, and counting what happens

static size_t commands_accepted[COMMAND_IDS], events_seen[IDEM_EVENT_BREAK + 1];
static uint32_t kinds_made;

static void count_command(idem_world *world, const struct command *command) {
    commands_accepted[command->type->id]++;
    idem_shape3_def def;
    if (strcmp(command->type->record.name, "create_shape") == 0) {
        MUST_WORK(twin_read_shape(world->dimensions, world, command->result.shape, &def, NULL));
        kinds_made |= 1U << def.geometry.kind;
    }
}

static void run_straight(struct trial *trial) {
    idem_world *world = match_world(&trial->match);
    static const struct layer counter = {.applied = count_command};
    const struct layer *layers[MAX_LAYERS] = {&counter};
    for (size_t i = 0; world->engine->layers[i]; i++) {
        layers[i + 1] = world->engine->layers[i];
    }
    const struct engine counting = {layers, world->engine->asset_types};
    world->engine = &counting;
    for (int turn = 0; turn < turns_of(trial); turn++) {
        uint64_t results = match_play(&trial->match, world, turn, !trial->hidden_table);
        trial->straight[turn] = outcome_of(trial, world, turn, hash_of(trial, world), results);
        size_t count;
        const idem_event *events = idem_world_events(world, &count);
        for (size_t i = 0; i < count; i++) {
            events_seen[events[i].type]++;
        }
    }
    idem_world_destroy(world);
}

// ---- The other ways to run

static void play_back(struct trial *trial, const struct tape *tape) {
    idem_replayer *player = open_tape(tape);
    for (int turn = 1; turn < turns_of(trial) && !trial->difference; turn += 2) {
        idem_error error;
        cr_assert_eq(idem_replayer_step(player, &error), IDEM_OK, "seed %" PRIu64 ": %s", trial->match.seed,
                     error.message);
        uint64_t hash = idem_replayer_get_state(player)->hash;
        compare(trial, turn, outcome_of(trial, idem_replayer_world(player), turn, hash, IDEM_OK));
    }
    cr_assert(trial->difference || idem_replayer_get_state(player)->at_end);
    idem_replayer_destroy(player);
}

// As with wrong predictions, the turns that are taken back are those of another script.
static void roll_back(struct trial *trial, idem_world *world) {
    struct dice dice = dice_for(&trial->match, world, UINT32_MAX);
    struct match mistaken = trial->match;
    mistaken.seed += 1000;
    idem_checkpoint *ring[RING];
    uint64_t results[RING];
    for (int i = 0; i < RING; i++) {
        MUST_WORK(idem_checkpoint_create(NULL, &ring[i], NULL));
    }
    for (int turn = 0, reached = 0; turn < turns_of(trial) && !trial->difference; turn++) {
        results[turn % RING] = match_play(&trial->match, world, turn, false);
        MUST_WORK(idem_world_checkpoint(world, ring[turn % RING]));
        check(trial, world, turn, results[turn % RING]);
        if (turn > reached) {
            reached = turn;
            for (int ahead = 1, most = dice_below(&dice, 3); ahead <= most; ahead++) {
                match_play(&mistaken, world, turn + ahead, false);
            }
            turn -= dice_one_in(&dice, 4) ? dice_below(&dice, turn < RING ? turn + 1 : RING) : 0;
            MUST_WORK(idem_world_restore(world, ring[turn % RING]));
            lose_hidden_field(trial, world);
            check(trial, world, turn, results[turn % RING]);
        }
    }
    for (int i = 0; i < RING; i++) {
        idem_checkpoint_destroy(ring[i]);
    }
}

static void run_rolling_back(struct trial *trial) {
    idem_world *world = match_world(&trial->match);
    struct tape tape = {0};
    idem_recorder *recorder = start_recording(world, tape_def(&tape, 40, 25));
    roll_back(trial, world);
    end_recording(recorder);
    if (!trial->hidden_table) {
        play_back(trial, &tape);
    }
    tape_free(&tape);
    idem_world_destroy(world);
}

// Something to do to a world after every turn, which may replace it.
typedef idem_world *ordeal(struct trial *trial, idem_world *world, int turn);

static void run_through(struct trial *trial, ordeal *undergo, idem_lanes lanes) {
    idem_world *world = match_world(&trial->match);
    MUST_WORK(idem_world_set_lanes(world, lanes));
    for (int turn = 0; turn < turns_of(trial) && !trial->difference; turn++) {
        uint64_t results = match_play(&trial->match, world, turn, false);
        world = undergo ? undergo(trial, world, turn) : world;
        check(trial, world, turn, results);
    }
    idem_world_destroy(world);
}

// The parent goes on a little, which must not reach the fork.
static idem_world *be_forked(struct trial *trial, idem_world *world, int turn) {
    idem_world *fork = fork_of(world);
    match_play(&trial->match, world, 2 * turn + 2, false);
    idem_world_destroy(world);
    return fork;
}

static idem_world *lose_caches(struct trial *trial, idem_world *world, int turn) {
    cr_assert_eq(idem_world_drop_caches(world), IDEM_OK, "seed %" PRIu64 ", turn %d: %s", trial->match.seed,
                 turn, idem_world_error(world)->message);
    return world;
}

static idem_bytes base; // the last whole snapshot

static idem_world *be_saved(struct trial *trial, idem_world *world, int turn) {
    lose_hidden_field(trial, world);
    if (turn % 3 == 0) {
        idem_bytes_free(&base);
        MUST_WORK(idem_world_save(world, &base, NULL));
        idem_world_destroy(world);
        MUST_WORK(idem_world_open(base.data, base.size, NULL, &world, NULL));
        return world;
    }
    idem_bytes delta;
    MUST_WORK(idem_world_save_delta(world, base.data, base.size, &delta, NULL));
    match_play(&trial->match, world, 2 * turn, false);
    MUST_WORK(idem_world_load_delta(world, base.data, base.size, delta.data, delta.size));
    idem_bytes_free(&delta);
    return world;
}

static void run_saving(struct trial *trial) {
    run_through(trial, be_saved, IDEM_LANES_BEST);
    idem_bytes_free(&base);
}

static void require_agreement(const struct trial *trial, const char *way) {
    cr_assert_null(trial->difference, "%dD seed %" PRIu64 ", turn %d: %s gives other %s",
                   trial->match.dimensions, trial->match.seed, trial->turn, way, trial->difference);
}

static void run_every_way(int dimensions, uint64_t seed) {
    struct trial trial = {.match = match_of(dimensions, seed)};
    run_straight(&trial);
    // The checked build is slow, and a straight run shows it the overflows: in 3D, one match goes every way.
    if (CHECKED_BUILD && dimensions == 3 && seed > 0 && !number_from_environment("IDEM_SOAK", 0)) {
        match_free(&trial.match);
        return;
    }
    run_through(&trial, lose_caches, IDEM_LANES_SCALAR);
    require_agreement(&trial, "dropping the caches");
    for (idem_lanes lanes = IDEM_LANES_SCALAR + 1; lanes <= IDEM_LANES_NEON; lanes++) {
        if (idem_lanes_available(lanes)) {
            run_through(&trial, NULL, lanes);
            require_agreement(&trial, idem_lanes_name(lanes));
        }
    }
    run_through(&trial, be_forked, IDEM_LANES_BEST);
    require_agreement(&trial, "forking");
    run_saving(&trial);
    require_agreement(&trial, "saving and loading");
    run_rolling_back(&trial);
    require_agreement(&trial, "rolling back, or its recording,");
    match_free(&trial.match);
}

static void require_coverage(int dimensions) {
    struct match match = match_of(dimensions, 0);
    idem_world *world = match_world(&match);
    for (uint32_t id = 0; id < COMMAND_IDS; id++) {
        const struct command_type *type = idm_command_type(world, id);
        if (type && strcmp(type->record.name, dimensions == 2 ? "set_gyroscopic" : "brush_polygon") != 0) {
            cr_expect_gt(commands_accepted[id], 0, "no move got %s accepted", type->record.name);
        }
    }
    for (size_t type = IDEM_EVENT_TOUCH; type < LENGTH_OF(events_seen); type++) {
        cr_expect_gt(events_seen[type], 0, "there was no event of type %zu", type);
    }
    cr_expect_eq(kinds_made, world->geometry->kinds, "a kind of shape was never made");
    idem_world_destroy(world);
    match_free(&match);
}

static void run_matches(int dimensions) {
    uint64_t first = number_from_environment("IDEM_FIRST_SEED", 0);
    uint64_t count = number_from_environment("IDEM_SEEDS", USUAL_SEEDS);
    for (uint64_t seed = first; seed < first + count; seed++) {
        run_every_way(dimensions, seed);
    }
    if (count >= USUAL_SEEDS) {
        require_coverage(dimensions);
    }
}

Test(property, every_way_of_running_agrees_in_2d) {
    run_matches(2);
}

Test(property, every_way_of_running_agrees_in_3d) {
    run_matches(3);
}

// The field is left out of the hash too, so only its effect on later turns can give it away.
static bool is_found_out(void (*run)(struct trial *), int dimensions, const char *table, const char *field) {
    bool found = false;
    for (uint64_t seed = 0; seed < USUAL_SEEDS && !found; seed++) {
        struct trial trial = {
            .match = match_of(dimensions, seed), .hidden_table = table, .hidden_field = field};
        run_straight(&trial);
        run_through(&trial, NULL, IDEM_LANES_BEST);
        require_agreement(&trial, "running again");
        run(&trial);
        found = trial.difference != NULL;
        match_free(&trial.match);
    }
    return found;
}

Test(property, fails_when_a_field_is_left_out_of_the_state) {
    static const char *const hidden[][2] = {
        {"bodies", "still_ticks"}, {"loads", "impulses"}, {"pairs", "allowance"}, {"clock", "random"}};
    for (size_t i = 0; i < LENGTH_OF(hidden); i++) {
        const char *table = hidden[i][0], *field = hidden[i][1];
        cr_expect(is_found_out(run_saving, 2 + i % 2, table, field), "snapshots without %s passed", field);
        cr_expect(is_found_out(run_rolling_back, 2 + i % 2, table, field), "checkpoints without %s passed",
                  field);
    }
}
