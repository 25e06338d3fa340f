// Characters, joints, ropes and the largest inputs in every kind of match, through the public API alone.
#include "replay/hoist_game.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

enum { TICKS = 240, SIDES = HOIST_SEATS + 2, FLIGHTS = 8192, EVENT_TYPES = IDEM_EVENT_BREAK + 1 };

struct plan {
    idem_role role; // of the first side
    uint32_t window, dimensions, players, input_size;
    uint32_t delay; // beats; up to 4 more are added, and a fifth of the packets are lost
};

struct side {
    struct table *table;
    idem_match *match;
    uint32_t number;
    uint64_t hashes[TICKS + 1];
    uint32_t events[TICKS + 1][EVENT_TYPES]; // confirmed; type 0 is a lift
    int64_t pending;                         // predicted, and not yet confirmed or cancelled
};

struct flight {
    uint64_t arrival; // 0 if it is free
    uint32_t sender;
    idem_packet packet;
};

struct table {
    struct plan plan;
    idem_game game;
    idem_setup setup;
    idem_random random;
    uint64_t beat, playing_beats;
    struct side sides[SIDES];
    uint32_t side_count, next_flight;
    struct flight flights[FLIGHTS];

    // Runs the first side's confirmed ticks under the sync test.
    idem_world *offline;
    idem_sync_test *sync_test;
    struct side expected;
};

static void run_offline(struct table *table, const idem_tick *tick) {
    idem_error error = {0};
    idem_sync_test_tick(table->sync_test, &table->game, table->offline, tick, &error);
    cr_assert_eq(error.status, IDEM_OK, "%s", error.message);
    table->expected.hashes[tick->number] = idem_world_hash(table->offline);
    size_t count;
    const idem_event *events = idem_world_events(table->offline, &count);
    uint32_t *counts = table->expected.events[tick->number];
    for (size_t i = 0; i < count; i++) {
        counts[events[i].type]++;
    }
    counts[0] = counts[IDEM_EVENT_BREAK] / 2;
}

static void note_tick(void *context, idem_match *match, const idem_tick *tick, uint64_t hash) {
    (void)match;
    struct side *side = context;
    if (tick->number <= TICKS) {
        side->hashes[tick->number] = hash;
        if (side == side->table->sides) {
            run_offline(side->table, tick);
        }
    }
}

static void join(struct table *table, idem_role role, uint32_t number) {
    struct side *side = &table->sides[table->side_count++];
    idem_match_def def = idem_match_def_of(role);
    def.player = role == IDEM_ROLE_PEER ? number : IDEM_NO_PLAYER;
    def.window = table->plan.window;
    def.input_delay = def.window == 0 ? 2 * table->plan.delay : 2;
    def.max_spectators = role == IDEM_ROLE_SERVER;
    def.on_confirm = note_tick;
    def.context = side;
    side->table = table;
    side->number = number;
    idem_error error;
    cr_assert_eq(idem_match_create(&table->game, &table->setup, &def, &side->match, &error), IDEM_OK, "%s",
                 error.message);
}

static void take_packets(struct table *table, struct side *side) {
    for (struct flight *flight = table->flights; flight < table->flights + FLIGHTS; flight++) {
        if (flight->arrival == table->beat && flight->packet.link == side->number) {
            idem_match_receive(side->match, flight->sender, flight->packet.bytes, flight->packet.size, NULL);
        }
    }
}

static void give_packets(struct table *table, const struct side *side) {
    size_t count;
    const idem_packet *packets = idem_match_packets(side->match, &count);
    for (size_t i = 0; i < count; i++) {
        if (idem_random_below(&table->random, 5) != 0) {
            uint64_t arrival = table->beat + table->plan.delay + idem_random_below(&table->random, 5);
            table->flights[table->next_flight++ % FLIGHTS] =
                (struct flight){arrival, side->number, packets[i]};
        }
    }
}

static void note_events(struct side *side) {
    size_t count;
    const idem_tracked_event *events = idem_match_events(side->match, &count);
    for (size_t i = 0; i < count; i++) {
        side->pending += events[i].is_first - (events[i].fate != IDEM_PREDICTED);
        if (events[i].fate == IDEM_CONFIRMED && events[i].tick <= TICKS) {
            side->events[events[i].tick][events[i].event.type]++;
        }
    }
}

// The buttons are held for a while, but a large input changes in every beat.
static void run_side(struct table *table, struct side *side) {
    unsigned char input[IDEM_MAX_INPUT_SIZE];
    idem_random held = idem_random_seeded(table->beat / 13 * SIDES + side->number);
    memset(input, (unsigned char)table->beat, sizeof input);
    input[0] = (unsigned char)idem_random_below(&held, 16);
    take_packets(table, side);
    if (side->number == IDEM_SERVER && table->beat % 50 == 0 && table->beat < TICKS) {
        cr_assert_eq(idem_match_issue(side->match, input, NULL), IDEM_OK);
    }
    idem_error error;
    if ((idem_match_get_state(side->match)->should_wait
             ? idem_match_wait(side->match, &error)
             : idem_match_advance(side->match, input, &error)) != IDEM_OK) {
        cr_assert_fail("%s", error.message);
    }
    note_events(side);
    give_packets(table, side);
}

// A side leaves once all have confirmed the last tick. On a server, a spectator comes halfway.
static void run_to_the_end(struct table *table) {
    bool is_over = false;
    while (!is_over) {
        if (++table->beat == TICKS / 2 && table->plan.role == IDEM_ROLE_SERVER) {
            join(table, IDEM_ROLE_CLIENT, table->plan.players);
        }
        bool has_played = true;
        is_over = true;
        for (struct side *side = table->sides; side < table->sides + table->side_count; side++) {
            run_side(table, side);
            has_played &= idem_match_get_state(side->match)->confirmed_tick >= TICKS;
            is_over &= idem_match_get_state(side->match)->phase == IDEM_MATCH_ENDED;
        }
        table->playing_beats += !has_played;
        for (uint32_t i = 0; has_played && i < table->side_count; i++) {
            idem_match_leave(table->sides[i].match, NULL);
        }
        if (table->beat > 20 * (uint64_t)TICKS) {
            cr_assert_fail("the match does not end");
        }
    }
}

static void check_side(const struct side *side, const struct side *expected) {
    uint32_t lands = 0;
    uint32_t breaks = 0;
    for (uint64_t tick = 1; tick <= TICKS; tick++) {
        if ((side->hashes[tick] != 0 || side->hashes[tick - 1] != 0) &&
            (side->hashes[tick] != expected->hashes[tick] ||
             memcmp(side->events[tick], expected->events[tick], sizeof *side->events) != 0)) {
            cr_assert_fail("side %u is wrong at tick %d", side->number, (int)tick);
        }
        lands += side->events[tick][IDEM_EVENT_LAND];
        breaks += side->events[tick][IDEM_EVENT_BREAK];
    }
    cr_assert(side->hashes[TICKS] != 0 && lands > 0 && breaks > 0, "side %u: %u lands, %u breaks",
              side->number, lands, breaks);
    cr_assert(side->pending == 0 && !idem_match_desync(side->match));
}

// Returns the beats until all had confirmed the last tick.
static uint64_t play(struct plan plan) {
    struct table *table = calloc(1, sizeof *table);
    table->plan = plan;
    table->game = hoist_game(plan.dimensions, &table->plan.input_size);
    table->setup = idem_setup_default();
    table->setup.player_count = plan.players;
    table->random = idem_random_seeded(plan.input_size + plan.window);
    cr_assert(idem_game_start(&table->game, &table->setup, &table->offline, NULL) == IDEM_OK &&
              idem_sync_test_create(2, NULL, &table->sync_test, NULL) == IDEM_OK);
    if (plan.role == IDEM_ROLE_SERVER) {
        join(table, IDEM_ROLE_SERVER, IDEM_SERVER);
    }
    for (uint32_t player = 0; player < plan.players; player++) {
        join(table, plan.role == IDEM_ROLE_PEER ? IDEM_ROLE_PEER : IDEM_ROLE_CLIENT, player);
    }
    run_to_the_end(table);
    if (plan.role == IDEM_ROLE_SERVER && plan.delay < plan.window) {
        cr_assert_lt(idem_match_get_link(table->sides[0].match, 1)->late_inputs, TICKS / 8);
    }
    cr_assert_eq(idem_match_get_state(table->sides[0].match)->rollbacks > 0,
                 plan.window > 0 && plan.players > 1);
    for (struct side *side = table->sides; side < table->sides + table->side_count; side++) {
        check_side(side, &table->expected);
        idem_match_destroy(side->match);
    }
    idem_sync_test_destroy(table->sync_test);
    idem_world_destroy(table->offline);
    uint64_t beats = table->playing_beats;
    free(table);
    return beats;
}

Test(hoist, characters_joints_and_ropes_play_in_every_kind_of_match) {
    for (uint32_t dimensions = 2; dimensions <= 3; dimensions++) {
        play((struct plan){IDEM_ROLE_PEER, 0, dimensions, 3, 1, 5});
        play((struct plan){IDEM_ROLE_PEER, 8, dimensions, 3, 1, 5});
        play((struct plan){IDEM_ROLE_SERVER, 8, dimensions, 3, 1, 5});
    }
}

Test(hoist, a_peer_plays_alone) {
    play((struct plan){IDEM_ROLE_PEER, 8, 2, 1, 1, 1});
}

Test(hoist, the_largest_inputs_keep_pace_on_a_lossy_link) {
    cr_assert_lt(play((struct plan){IDEM_ROLE_PEER, 0, 2, 2, IDEM_MAX_INPUT_SIZE, 15}), TICKS * 3 / 2);
    cr_assert_lt(play((struct plan){IDEM_ROLE_PEER, 8, 2, 3, IDEM_MAX_INPUT_SIZE, 3}), TICKS * 3 / 2);
    play((struct plan){IDEM_ROLE_SERVER, 8, 2, 2, IDEM_MAX_INPUT_SIZE, 3});
}

Test(hoist, clients_that_are_sent_more_than_a_link_carries_still_get_every_tick) {
    play((struct plan){IDEM_ROLE_SERVER, 8, 2, 2, IDEM_MAX_INPUT_SIZE, 15});
}
