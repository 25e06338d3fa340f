// Seeded matches of every kind on a bad network, each compared with an offline run of its inputs.
#include "replay/network.h"

#include <stdio.h>

#define TICKS 120

struct tally {
    uint64_t nodes, ticks, rollbacks, cancelled, departures, rejoins;
};

static uint32_t below(struct network *network, uint32_t bound) {
    return (uint32_t)idem_random_below(&network->random, bound);
}

// At 60 ticks a second, 15 beats are 250 ms. One match in four has the worst of everything.
static struct network *random_network(uint64_t seed) {
    struct network *network = network_create(seed, 0, (struct weather){15, 6, 20, 10});
    if (seed / 3 % 4 != 0) {
        network->weather.delay = below(network, 16);
        network->weather.jitter = below(network, 7);
        network->weather.loss = below(network, 21);
    }
    network->players = seed % 48 < 3 ? 16 : 2 + below(network, seed % 5 == 0 ? 14 : 4);
    network->dimensions = seed % 7 == 3 ? 3 : 2;
    network->has_terrain = seed % 4 == 2 || seed % 14 == 3;
    return network;
}

static void vary(struct network *network, struct node *node) {
    node->def.input_delay = below(network, 5);
    node->slowness = below(network, 4) == 0 ? 20 + below(network, 60) : 0;
    node->ignores_pace = below(network, 4) == 0;
}

static void depart(struct network *network, struct node *node, struct tally *tally) {
    if (below(network, 2)) {
        node->is_crashed = true;
    } else {
        cr_assert_eq(idem_match_leave(node->match, NULL), IDEM_OK);
    }
    tally->departures++;
}

// Peer 0 stays. The others go one by one, often before the last departure is settled.
static void play_as_peers(struct network *network, bool is_lockstep, struct tally *tally) {
    network_add_peers(network, is_lockstep ? 0 : 8);
    for (uint32_t i = 0; i < network->players; i++) {
        vary(network, &network->nodes[i]);
        network->nodes[i].def.input_delay += is_lockstep ? network->weather.delay : 0;
        network->nodes[i].def.window += is_lockstep ? 0 : below(network, 3) * 4;
    }
    network_run_until(network, 1 + below(network, TICKS / 2));
    uint32_t staying = network->players;
    for (uint32_t count = below(network, 4); count > 0 && staying > 1; count--) {
        depart(network, &network->nodes[--staying], tally);
        network_run(network, below(network, 90));
    }
    network_run_until(network, network->nodes[0].state->input_tick + TICKS / 2);
    for (const struct node *node = network->nodes; node < network->nodes + staying; node++) {
        cr_assert_eq(node->state->phase, IDEM_MATCH_RUNNING, "seed %d", (int)network->seed);
        for (uint32_t other = 0; other < network->players; other++) {
            const idem_link_state *link = idem_match_get_link(node->match, other);
            if (link &&
                (link->has_left != (other >= staying) ||
                 (link->has_left &&
                  link->left_tick != idem_match_get_link(network->nodes[0].match, other)->left_tick))) {
                cr_assert_fail("seed %d: %u is wrong about %u", (int)network->seed, node->number, other);
            }
        }
    }
}

static void run_with_gusts(struct network *network, uint32_t beats) {
    for (; beats > 0; beats--) {
        for (uint32_t count = below(network, 16) == 0 && network->beat > 0 ? 1 + below(network, 2) : 0;
             count > 0; count--) {
            cr_assert_eq(idem_match_issue(network->nodes[0].match, &(uint8_t){below(network, 16)}, NULL),
                         IDEM_OK);
        }
        network_run(network, 1);
    }
}

static void play_on_server(struct network *network, struct tally *tally) {
    struct node *server = network_add(network, IDEM_ROLE_SERVER, IDEM_SERVER);
    server->def.max_spectators = 2;
    server->def.window = below(network, 4) == 0 ? 0 : 8;
    server->def.player = below(network, 3) == 0 ? 0 : IDEM_NO_PLAYER;
    uint32_t links = network->players + below(network, 3);
    for (uint32_t link = server->def.player == 0; link < links; link++) {
        struct node *client = network_add(network, IDEM_ROLE_CLIENT, link);
        vary(network, client);
        client->def.window = below(network, 4) == 0 ? 0 : 8;
        run_with_gusts(network, below(network, 3) == 0 ? below(network, 160 / links) : 0);
    }
    run_with_gusts(network, TICKS);
    uint32_t first_clients = network->node_count;
    for (uint32_t i = 1 + below(network, 3); i < first_clients; i += 1 + below(network, 6)) {
        depart(network, &network->nodes[i], tally);
        run_with_gusts(network, below(network, 50));
        if (below(network, 4) != 0) {
            network->nodes[i].is_crashed = true;
            network_add(network, IDEM_ROLE_CLIENT, network->nodes[i].number)->def.nonce = below(network, 2);
            tally->rejoins++;
        }
    }
    network_run_until(network, server->state->tick + 1);
    network_run_until(network, server->state->tick + TICKS / 2);
    for (const struct node *node = server + 1; node < network->nodes + network->node_count; node++) {
        if (!node->is_crashed && node->state->phase != IDEM_MATCH_LEAVING &&
            node->state->phase != IDEM_MATCH_ENDED) {
            bool plays = node->number < network->players;
            cr_assert(node->state->phase == IDEM_MATCH_RUNNING && node->jumps <= 1 &&
                          server->log[server->last_logged].present[node->number] == plays,
                      "seed %d, client %u: %s", (int)network->seed, node->number, node->state->reason);
        }
    }
}

static void play(uint64_t seed, struct tally *tally) {
    struct network *network = random_network(seed);
    if (seed % 3 == 2) {
        play_on_server(network, tally);
    } else {
        play_as_peers(network, seed % 3 == 0, tally);
    }
    network_check(network, &network->nodes[0]);
    for (const struct node *node = network->nodes; node < network->nodes + network->node_count; node++) {
        cr_assert(!idem_match_desync(node->match), "seed %d raised an alarm", (int)seed);
        tally->nodes++;
        tally->ticks += node->last_logged;
        tally->rollbacks += node->state->rollbacks;
        tally->cancelled += node->cancelled;
    }
    network_destroy(network);
}

// IDEM_SOAK=1 plays 1,000 matches, and IDEM_SEED=n that one alone.
Test(network, matches_confirm_what_an_offline_run_gives) {
    const char *chosen = getenv("IDEM_SEED");
    uint64_t first = chosen ? strtoull(chosen, NULL, 10) : 0;
    uint64_t count = chosen ? 1 : getenv("IDEM_SOAK") ? 1000 : 12;
    struct tally tally = {0};
    for (uint64_t seed = first; seed < first + count; seed++) {
        play(seed, &tally);
    }
    if (getenv("IDEM_SOAK")) {
        printf(
            "%llu sides, %llu ticks, %llu rollbacks, %llu cancelled events, %llu departures, %llu rejoins\n",
            (unsigned long long)tally.nodes, (unsigned long long)tally.ticks,
            (unsigned long long)tally.rollbacks, (unsigned long long)tally.cancelled,
            (unsigned long long)tally.departures, (unsigned long long)tally.rejoins);
    }
    cr_assert(chosen ||
              (tally.rollbacks > 0 && tally.cancelled > 0 && tally.departures > 0 && tally.rejoins > 0));
}
