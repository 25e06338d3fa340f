// Rollback from the parts, without a match: a ring of checkpoints, an event tracker and a sync test.
//
// Two sides play artillery in one process. Each has its own input at once and the other's some ticks later,
// so it predicts, and rolls back when it was wrong. The loop needs only a function that runs one tick: an
// idem_game happens to be at hand, but any will do.
#include "../artillery/artillery.h"
#include "../common/host.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { PLAYERS = 2, WINDOW = 8, LAST_TICK = MAX_TICKS + WINDOW };

// What each player pressed, by tick. This stands for the network: a side reads only what has arrived.
static artillery_input pressed[LAST_TICK + 1][PLAYERS];

typedef struct side {
    uint32_t player;
    idem_world *world;
    idem_ring *ring;
    idem_tracker *tracker;
    uint64_t arrived;   // the last tick for which it has the other's input
    uint64_t confirmed; // the last tick that can no longer change
    uint64_t hashes[LAST_TICK + 1];
    uint64_t rollbacks, sounds, cancelled, blasts;
} side;

static void open_side(side *self, uint32_t player, const idem_setup *setup) {
    self->player = player;
    check(idem_game_start(&artillery_game, setup, &self->world, &failure));
    check(idem_ring_create(WINDOW + 1, NULL, &self->ring, &failure));
    check(idem_ring_save(self->ring, self->world, &failure));
    idem_tracker_def def = idem_tracker_def_default();
    def.types = 0; // only the game's own events
    check(idem_tracker_create(&def, &self->tracker, &failure));
}

static void close_side(side *self) {
    idem_tracker_destroy(self->tracker);
    idem_ring_destroy(self->ring);
    idem_world_destroy(self->world);
}

// Runs a tick, for the first time or again. An input that has not arrived is taken to be like the last.
static idem_status advance(void *context, idem_world *world, idem_error *error) {
    const side *self = context;
    uint64_t number = idem_world_tick(world) + 1;
    artillery_input inputs[PLAYERS];
    for (uint32_t player = 0; player < PLAYERS; player++) {
        inputs[player] =
            pressed[player == self->player || number < self->arrived ? number : self->arrived][player];
    }
    idem_tick tick = {.size = sizeof tick,
                      .player_count = PLAYERS,
                      .number = number,
                      .inputs = inputs,
                      .present = (const bool[PLAYERS]){true, true},
                      .tracker = self->tracker};
    TRY(idem_game_tick(&artillery_game, world, &tick, error));
    return self->tracker ? idem_tracker_commit(self->tracker, world, error) : IDEM_OK;
}

// Takes the other's inputs up to a tick, and runs again from the first that was predicted wrongly.
static void receive(side *self, uint64_t last) {
    uint32_t other = 1 - self->player;
    const artillery_input *predicted = &pressed[self->arrived][other];
    uint64_t right = self->arrived;
    while (right < last && memcmp(&pressed[right + 1][other], predicted, sizeof *predicted) == 0) {
        right++;
    }
    self->arrived = last;
    if (right < last) {
        check(idem_ring_resimulate(self->ring, self->world, right, advance, self, &failure));
        self->rollbacks++;
    }
}

static void deliver_events(side *self) {
    idem_tracker_confirm(self->tracker, self->confirmed);
    const idem_tracked_event *events;
    size_t count;
    check(idem_tracker_deliver(self->tracker, &events, &count, &failure));
    for (size_t i = 0; i < count; i++) {
        self->sounds += events[i].is_first;                  // start its sound
        self->cancelled += events[i].fate == IDEM_CANCELLED; // stop it
        self->blasts += events[i].fate == IDEM_CONFIRMED && events[i].kind == EVENT_BLAST;
    }
}

// Confirms the ticks whose inputs are all here. Returns false once one of them has ended the game.
static bool confirm(side *self) {
    bool is_over = false;
    while (!is_over && self->confirmed < self->arrived) {
        self->confirmed++;
        self->hashes[self->confirmed] = idem_ring_hash(self->ring, self->confirmed); // to send and compare
        const idem_world *past;
        check(idem_ring_view(self->ring, self->confirmed, &past, &failure));
        is_over = is_finished(&artillery_game, past);
    }
    deliver_events(self);
    return !is_over;
}

static void play_frame(side *self, uint64_t number) {
    artillery_bot(self->world, self->player, &pressed[number][self->player]);
    check(advance(self, self->world, &failure));
    check(idem_ring_save(self->ring, self->world, &failure));
}

// Both sides go on until the later of them has confirmed the end. Real netcode would stall at the window.
static void play_online(side sides[PLAYERS], uint64_t seed) {
    idem_random network = idem_random_seeded(seed);
    bool is_playing[PLAYERS] = {true, true};
    for (uint64_t number = 1; is_playing[0] || is_playing[1]; number++) {
        play_frame(&sides[0], number);
        play_frame(&sides[1], number);
        for (int i = 0; i < PLAYERS; i++) {
            uint64_t delay = (uint64_t)idem_random_int(&network, 3, WINDOW - 1);
            if (number > sides[i].arrived + delay) {
                receive(&sides[i], number - delay);
            }
            is_playing[i] = is_playing[i] && confirm(&sides[i]);
        }
    }
}

// Plays the same inputs with no prediction, under the sync test, and compares every confirmed tick.
static void check_offline(const side sides[PLAYERS], const idem_setup *setup) {
    static side offline = {.arrived = LAST_TICK};
    idem_sync_test *test;
    check(idem_game_start(&artillery_game, setup, &offline.world, &failure));
    check(idem_sync_test_create(2, NULL, &test, &failure));
    while (!is_finished(&artillery_game, offline.world)) {
        check(idem_sync_test_step(test, offline.world, advance, &offline, &failure));
        uint64_t tick = idem_world_tick(offline.world), hash = idem_world_hash(offline.world);
        require(sides[0].hashes[tick] == hash && sides[1].hashes[tick] == hash, "a confirmed hash is wrong");
    }
    require(sides[0].blasts == sides[1].blasts, "the sides confirmed different events");
    print_result(&artillery_game, offline.world, idem_world_hash(offline.world));
    idem_sync_test_destroy(test);
    close_side(&offline);
}

int main(int count, char **arguments) {
    (void)count;
    options given = read_options(arguments, PLAYERS, "LEVEL [--seed N]");
    static side sides[PLAYERS];
    open_side(&sides[0], 0, &given.setup);
    open_side(&sides[1], 1, &given.setup);
    play_online(sides, given.setup.seed);
    check_offline(sides, &given.setup);
    for (side *self = sides; self < sides + PLAYERS; self++) {
        printf("player %" PRIu32 ": %" PRIu64 " rollbacks, %" PRIu64 " sounds started, %" PRIu64
               " cancelled, %" PRIu64 " blasts confirmed\n",
               self->player, self->rollbacks, self->sounds, self->cancelled, self->blasts);
        close_side(self);
    }
    return close_files();
}
