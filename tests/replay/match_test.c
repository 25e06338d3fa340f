// Matches, one behaviour at a time: windows, pace, refusals, departures, joining and desyncs.
#include "idem/state.h"
#include "replay/network.h"

#include <string.h>

static const struct weather calm = {2, 0, 0, 0};
static const struct weather storm = {12, 6, 20, 10};

static void assert_has(const char *text, const char *words) {
    cr_assert(strstr(text, words), "\"%s\" lacks \"%s\"", text, words);
}

static void finish(struct network *network) {
    network_check(network, &network->nodes[0]);
    network_destroy(network);
}

static struct network *peers(uint32_t players, struct weather weather) {
    struct network *network = network_create(1, players, weather);
    network_add_peers(network, 8);
    return network;
}

static struct network *served(uint32_t players, struct weather weather) {
    struct network *network = network_create(1, players, weather);
    network_add_server_and_clients(network);
    return network;
}

Test(match, rollback_predicts_as_far_as_its_window_and_then_stalls) {
    struct network *network = peers(2, (struct weather){5, 0, 0, 0});
    struct node *node = network->nodes;
    network_run_until(network, 10);
    uint32_t stalls = node->stalls;
    network_run(network, 100);
    cr_assert(node->stalls == stalls && node->state->rollbacks > 0 && node->predicted > 0);
    cr_assert_eq(link_between(node, node + 1)->round_trip, 10);
    node->deaf_to = 2;
    network_run(network, 30);
    cr_assert(node->state->is_stalled && node->state->tick == node->state->confirmed_tick + 8);
    node->deaf_to = 0;
    network_run_until(network, 160);
    finish(network);
}

Test(match, lockstep_runs_at_full_speed_when_its_delay_covers_the_network) {
    for (uint32_t players = 1; players <= 3; players++) {
        struct network *network = network_create(1, players, calm);
        network_add_peers(network, 0);
        for (uint32_t i = 0; i < players; i++) {
            network->nodes[i].def.input_delay = players == 3 ? 4 : 2;
        }
        network_run_until(network, 10);
        const idem_match_state *state = network->nodes[0].state;
        uint64_t tick = state->tick;
        network_run(network, 50);
        cr_assert(state->tick == tick + 50 &&
                  state->input_tick == state->tick + network->nodes[0].def.input_delay);
        finish(network);
    }
}

Test(match, a_peer_that_runs_ahead_is_told_to_slow_down) {
    for (int ignores = 0; ignores < 2; ignores++) {
        struct network *network = peers(2, (struct weather){3, 1, 5, 0});
        struct node *fast = &network->nodes[0];
        struct node *slow = &network->nodes[1];
        fast->ignores_pace = ignores;
        slow->slowness = 25;
        network_run_until(network, 10);
        uint32_t stalls = fast->stalls;
        network_run(network, 400);
        int64_t lead = (int64_t)(fast->state->tick - slow->state->tick);
        cr_assert(slow->waits == 0 && (ignores ? lead > 4 && fast->stalls > stalls
                                               : llabs(lead) <= 3 && fast->stalls == stalls),
                  "lead %d, %u waits, %u stalls", (int)lead, fast->waits, fast->stalls - stalls);
        finish(network);
    }
}

static const char *make_different(struct node *node, int how) {
    static const unsigned char other_level = 100;
    static const char *const reasons[] = {
        "another game", "another version",           "another level",          "other settings",
        "another seed", "another number of players", "another world at tick 0"};
    node->game.name = how == 0 ? "other" : node->game.name;
    node->game.version = how == 1 ? "1.1" : node->game.version;
    node->setup.level = how == 2 ? &other_level : node->setup.level;
    node->setup.settings = "x";
    node->setup.settings_size = how == 3;
    node->setup.seed += how == 4;
    node->setup.player_count += how == 5;
    node->game.dimensions += how == 6;
    return reasons[how];
}

Test(match, another_game_or_level_is_refused_with_the_reason) {
    for (int i = 0; i < 21; i++) {
        struct network *network = i % 3 == 2 ? served(2, storm) : peers(2 + i % 3, storm);
        struct node *first = &network->nodes[0];
        struct node *odd = &network->nodes[network->node_count - 1];
        const char *reason = make_different(odd, i / 3);
        network_run(network, 120);
        cr_assert(odd->state->phase == IDEM_MATCH_REFUSED && odd->state->tick == 0, "case %d", i);
        cr_assert_eq(link_between(first, odd)->phase, IDEM_LINK_REFUSED);
        assert_has(odd->state->reason, reason);
        assert_has(link_between(first, odd)->reason, reason);
        cr_assert_eq(first->state->phase, i % 3 == 0 ? IDEM_MATCH_REFUSED : IDEM_MATCH_RUNNING);
        network_run_until(network, 5);
        cr_assert(i % 3 == 0 || !first->log[1].present[odd->number]);
        network_destroy(network);
    }
}

static void assert_left_together(const struct network *network, uint32_t staying, uint32_t gone) {
    uint64_t tick = idem_match_get_link(network->nodes[0].match, gone)->left_tick;
    for (const struct node *node = network->nodes; node < network->nodes + staying; node++) {
        const idem_link_state *link = idem_match_get_link(node->match, gone);
        cr_assert(link->has_left && link->left_tick == tick && node->state->phase == IDEM_MATCH_RUNNING);
        cr_assert(node->log[tick].present[gone] && node->log[tick + 1].is_confirmed &&
                  !node->log[tick + 1].present[gone]);
    }
}

Test(match, all_agree_on_the_tick_at_which_a_player_left) {
    struct network *network = peers(5, calm);
    struct node *nodes = network->nodes;
    network_run_until(network, 20);
    idem_match_leave(nodes[4].match, NULL);
    uint64_t last_input = nodes[4].state->input_tick;
    network_run(network, 20); // far less than the timeout
    assert_left_together(network, 4, 4);
    cr_assert(nodes[4].state->phase == IDEM_MATCH_ENDED &&
              link_between(nodes, nodes + 4)->left_tick == last_input);

    nodes[1].deaf_to = 1 << 3; // so the others hold more of its inputs
    network_run(network, 6);
    nodes[3].is_crashed = true;
    network_run_until(network, 70);
    assert_left_together(network, 3, 3);
    cr_assert_lt(link_between(nodes, nodes + 3)->left_tick, link_between(nodes, nodes + 3)->input_tick);
    cr_assert_eq(link_between(nodes, nodes + 3)->phase, IDEM_LINK_TIMED_OUT);
    finish(network);
}

Test(match, of_two_peers_that_lose_each_other_one_must_go) {
    for (int is_mutual = 0; is_mutual < 2; is_mutual++) {
        struct network *network = peers(4, (struct weather){3, 3, 10, 0});
        network_run_until(network, 20);
        network->nodes[1].deaf_to = 1 << 3;
        network->nodes[3].deaf_to = is_mutual << 1;
        network_run_until(network, 60);
        assert_left_together(network, 3, 3);
        cr_assert_eq(network->nodes[3].state->phase, IDEM_MATCH_DROPPED);
        finish(network);
    }
}

Test(match, peers_start_without_one_that_never_comes) {
    struct network *network = network_create(1, 3, calm);
    struct node *first = network_add(network, IDEM_ROLE_PEER, 0);
    struct node *second = network_add(network, IDEM_ROLE_PEER, 1);
    network_run(network, 100);
    cr_assert(first->state->phase == IDEM_MATCH_CONNECTING && first->state->tick == 0);
    cr_assert(idem_match_disconnect(first->match, 2, NULL) == IDEM_OK &&
              idem_match_disconnect(second->match, 2, NULL) == IDEM_OK);
    struct node *late = network_add(network, IDEM_ROLE_PEER, 2);
    network_run_until(network, 20);
    cr_assert(late->state->phase == IDEM_MATCH_DROPPED && !first->log[1].present[2]);
    finish(network);
}

Test(match, forty_players_fit) {
    struct network *network = served(ARENA_SEATS, calm);
    network_run_until(network, 30);
    cr_assert(!memchr(network->nodes[0].log[30].present, false, ARENA_SEATS));
    finish(network);
}

// Whether each input that a client gave for those ticks is the one that counted.
static bool inputs_counted(const struct node *server, const struct node *client, uint64_t from, uint64_t to) {
    uint64_t given = 0;
    for (uint64_t tick = from; tick <= to; tick++) {
        const struct logged_tick *logged = &client->log[tick];
        given += logged->was_given &&
                 !memcmp(&logged->given, &server->log[tick].inputs[client->number], sizeof logged->given);
    }
    return given == to - from + 1;
}

Test(match, the_server_takes_late_inputs_within_its_window_and_never_waits) {
    struct network *network = served(2, calm);
    struct node *server = &network->nodes[0];
    struct node *client = &network->nodes[1];
    network_run_until(network, 40);
    uint64_t rollbacks = server->state->rollbacks;
    server->deaf_to = 2;
    network_run(network, 8);
    server->deaf_to = 0;
    network_run_until(network, 70);
    cr_assert(server->state->rollbacks > rollbacks && link_between(server, client)->late_inputs == 0);
    cr_assert(inputs_counted(server, client, 30, 70));

    server->deaf_to = 2;
    network_run(network, 30);
    server->deaf_to = 0;
    network_run_until(network, 160);
    cr_assert(link_between(server, client)->late_inputs > 0 && server->state->tick == network->beat);
    cr_assert(!inputs_counted(server, client, 70, 110) && inputs_counted(server, client, 120, 160));
    finish(network);
}

Test(match, a_round_trip_longer_than_the_window_loses_no_input) {
    struct network *network = served(2, (struct weather){15, 0, 0, 0});
    network_run_until(network, 250);
    cr_assert(inputs_counted(network->nodes, network->nodes + 1, 100, 250));
    finish(network);
}

Test(match, clients_keep_to_the_servers_clock) {
    for (int slow = 0; slow < 2; slow++) {
        struct network *network = served(1, (struct weather){4, 2, 5, 0});
        network->nodes[slow].slowness = 20;
        network_run_until(network, 400);
        const idem_link_state *link = link_between(network->nodes, network->nodes + 1);
        int64_t early = (int64_t)(link->input_tick - network->nodes[0].state->tick);
        cr_assert(link->late_inputs == 0 && early >= -3 && early <= 6, "%d ticks early", (int)early);
        cr_assert(slow ? network->nodes[1].waits <= 1 : network->nodes[1].waits >= 15, "%u waits",
                  network->nodes[1].waits);
        finish(network);
    }
}

Test(match, a_spectator_joins_late_through_a_large_state_and_sees_the_end) {
    struct network *network = served(1, storm);
    struct node *server = &network->nodes[0];
    server->faults.litter = network->nodes[1].faults.litter = 200000;
    network_run(network, 50);
    struct node *spectator = network_add(network, IDEM_ROLE_CLIENT, 2);
    network_run_until(network, 400);
    cr_assert(spectator->state->player == IDEM_NO_PLAYER && spectator->predicted == 0 &&
              !spectator->log[50].is_confirmed);
    cr_assert_lt(link_between(server, spectator)->bytes_sent,
                 200000 * 2 + network->beat * 2 * IDEM_PACKET_SIZE);
    idem_match_leave(server->match, NULL);
    uint64_t last = server->state->tick;
    network_run(network, 120);
    for (const struct node *node = server; node <= spectator; node++) {
        cr_assert(node->state->phase == IDEM_MATCH_ENDED && node->state->tick == last &&
                  node->last_logged == last);
    }
    finish(network);
}

Test(match, a_client_that_is_put_out_or_loses_the_server_knows_it) {
    struct network *network = served(2, calm);
    struct node *nodes = network->nodes;
    network_run_until(network, 30);
    idem_match_disconnect(nodes[0].match, 0, NULL);
    nodes[2].deaf_to = 1;
    network_run(network, 70);
    cr_assert(nodes[1].state->phase == IDEM_MATCH_DROPPED && nodes[2].state->phase == IDEM_MATCH_DROPPED);
    assert_has(nodes[1].state->reason, "dropped us");
    assert_has(nodes[2].state->reason, "timed out");
    struct node *again = network_add(network, IDEM_ROLE_CLIENT, 0);
    network_run_until(network, 130);
    cr_assert(again->state->player == 0 && !nodes[0].log[90].present[0] && nodes[0].log[130].present[0]);
    finish(network);
}

static void assert_traced(const struct node *node, uint32_t other, uint64_t tick, const char *field) {
    const idem_desync *desync = idem_match_desync(node->match);
    cr_assert(desync && desync->tick == tick && desync->link == other && desync->difference_count == 1);
    cr_assert(idem_world_tick(desync->ours) == tick && idem_world_tick(desync->theirs) == tick);
    assert_has(desync->first.path, field);
    assert_has(desync->text, field);
    const idem_difference *first = &desync->first;
    cr_assert_eq(first->a.kind == IDEM_VALUE_FX ? (uint64_t)(first->a.integer ^ first->b.integer)
                                                : first->a.natural ^ first->b.natural,
                 1);
}

Test(match, a_one_bit_desync_among_peers_is_traced_to_its_tick_and_field) {
    for (int i = 0; i < 4; i++) {
        struct network *network = network_create(i, 2 + i, storm);
        network_add_peers(network, i < 2 ? 8 : 0);
        struct node *odd = &network->nodes[network->players - 1];
        odd->faults = (struct arena_faults){.flip_tick = 7 + i, .flips_velocity = i % 2};
        network_run(network, 400);
        const char *field = i % 2 ? "bodies[1].velocity.x" : "blocks.arena.seats[1].score";
        for (const struct node *node = network->nodes; node <= odd; node++) {
            cr_assert(node->state->phase == IDEM_MATCH_DESYNCED && node->state->desyncs == 1);
            assert_traced(node, node == odd ? idem_match_desync(odd->match)->link : odd->number, 7 + i,
                          field);
        }
        for (const struct node *node = network->nodes; node < odd; node++) {
            idem_match_disconnect(node->match, odd->number, NULL);
        }
        network_run_until(network, 30);
        cr_assert_eq(network->nodes[0].state->phase, IDEM_MATCH_RUNNING);
        odd->is_crashed = true;
        memset(odd->log, 0, NETWORK_TICKS * sizeof *odd->log);
        finish(network);
    }
}

Test(match, the_server_corrects_a_client_that_has_gone_wrong) {
    for (int is_held = 0; is_held < 2; is_held++) {
        struct network *network = network_create(1, 2, storm);
        network->has_terrain = true;
        network_add_server_and_clients(network);
        struct node *server = &network->nodes[0];
        struct node *odd = &network->nodes[2];
        server->def.history *= is_held;
        odd->faults.flip_tick = 120;
        network_run_until(network, 260);
        cr_assert(odd->state->phase == IDEM_MATCH_RUNNING && odd->state->desyncs == 1 &&
                  server->state->desyncs == 1);
        cr_assert(odd->jumps == 2U - is_held && !idem_match_desync(network->nodes[1].match));
        if (is_held) {
            assert_traced(odd, IDEM_SERVER, 120, "blocks.arena.seats[1].score");
            assert_traced(server, 1, 120, "blocks.arena.seats[1].score");
        }
        cr_assert(idem_match_desync(server->match)->tick == 120 && idem_match_desync(odd->match)->ours);
        finish(network);
    }
}

Test(match, a_tick_that_fails_is_run_again) {
    struct network *network = peers(2, calm);
    struct node *node = network->nodes;
    node->faults.failing_tick = 20;
    node->tolerated = IDEM_LIMIT;
    network_run(network, 120); // longer than the timeout
    cr_assert(node->failures > 60 && node->state->tick == 19);
    node->faults.failing_tick = 0;
    network_run_until(network, 50);
    cr_assert_eq(link_between(node + 1, node)->phase, IDEM_LINK_OPEN);
    finish(network);
}

// One side's allocations fail now and then, through a join, a desync and a departure.
Test(match, running_out_of_memory_loses_nothing) {
    int rounds = getenv("IDEM_SOAK") ? 600 : 24;
    uint32_t failures = 0;
    for (int round = 0; round < rounds; round++) {
        struct network *network = round % 3 == 0 ? peers(3, calm) : served(2, calm);
        struct node *node = &network->nodes[round % 3 == 2];
        struct ledger ledger = {.failing_request = 1 + round / 3};
        idem_random random = idem_random_seeded(round);
        node->setup.allocator = ledger_allocator(&ledger);
        node->tolerated = IDEM_OUT_OF_MEMORY;
        network->nodes[1].faults.flip_tick = round % 3 == 0 ? 0 : 30;
        for (int beat = 0; beat < 120; beat++) {
            network_run(network, 1);
            if (ledger.requests >= ledger.failing_request) {
                ledger_fail(&ledger,
                            1 + idem_random_below(&random, idem_random_below(&random, 2) ? 12 : 200));
            }
            if (beat == 60) {
                idem_match_leave(network->nodes[2].match, NULL);
            }
        }
        ledger_fail(&ledger, 0);
        network_run_until(network, 130);
        cr_assert(node->state->phase == IDEM_MATCH_RUNNING &&
                  network->nodes[1].state->phase == IDEM_MATCH_RUNNING);
        failures += node->failures;
        finish(network);
        cr_assert_eq(ledger.bytes, 0);
    }
    cr_assert_gt(failures, 5U * rounds);
}

Test(match, bad_arguments_are_refused) {
    static const char *const reasons[] = {"role is 0", "player is 2",    "window is 129",   "input_delay",
                                          "timeout",   "max_spectators", "given its number"};
    idem_game game = arena_game(2, NULL);
    idem_setup setup = arena_setup(2, false);
    idem_match *match;
    idem_error error;
    for (int i = 0; i < 7; i++) {
        idem_match_def def = idem_match_def_of(i == 0 ? 0 : i == 6 ? IDEM_ROLE_CLIENT : IDEM_ROLE_PEER);
        def.player = i == 1 ? 2 : 0;
        def.window = i == 2 ? 129 : 8;
        def.input_delay = i == 3 ? 129 : 2;
        def.timeout *= i != 4;
        def.max_spectators = i == 5;
        cr_assert(idem_match_create(&game, &setup, &def, &match, &error) == IDEM_INVALID && !match);
        assert_has(error.message, reasons[i]);
    }
    idem_match_def def = idem_match_def_of(IDEM_ROLE_SERVER);
    def.player = 1;
    cr_assert_eq(idem_match_create(&game, &setup, &def, &match, NULL), IDEM_OK);
    const idem_world *world;
    const idem_status refusals[] = {idem_match_advance(NULL, "", NULL),
                                    idem_match_advance(match, NULL, NULL),
                                    idem_match_advance(match, &(struct arena_input){3, 0}, NULL),
                                    idem_match_issue(match, &(uint8_t){16}, NULL),
                                    idem_match_receive(match, 1, "hello", 5, NULL),
                                    idem_match_receive(match, 2, "hello", 5, NULL),
                                    idem_match_receive(match, 0, NULL, 5, NULL),
                                    idem_match_disconnect(match, IDEM_SERVER, NULL),
                                    idem_match_view(match, 1, &world, NULL)};
    for (size_t i = 0; i < sizeof refusals / sizeof *refusals; i++) {
        cr_assert_eq(refusals[i], IDEM_INVALID, "call %zu", i);
    }
    int issued = 0;
    while (idem_match_issue(match, &(uint8_t){1}, &error) == IDEM_OK) {
        issued++;
    }
    cr_assert(issued == IDEM_MAX_SERVER_INPUTS && error.status == IDEM_LIMIT &&
              idem_match_get_state(match)->tick == 0);
    cr_assert(!idem_match_get_state(NULL) && !idem_match_world(NULL) && !idem_match_get_link(match, 1));
    idem_match_destroy(match);
}
