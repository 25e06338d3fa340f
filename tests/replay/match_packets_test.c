// Matches that are sent altered, misdirected and rule-breaking packets, all in memory.
#include "core/store.h"
#include "replay/match.h"
#include "replay/network.h"

static const struct weather calm = {1, 0, 0, 0};

static struct network *started(uint64_t seed, bool is_served) {
    struct network *network = network_create(seed, 3, calm);
    if (is_served) {
        network_add_server_and_clients(network);
        network_add(network, IDEM_ROLE_CLIENT, 3);
    } else {
        network_add_peers(network, 8);
    }
    return network;
}

// Gives a packet the check that docs/protocol.md asks for.
static void reseal(idem_packet *packet, const struct node *from, const struct node *to) {
    unsigned char keyed[16 + IDEM_PACKET_SIZE] = {0};
    if (packet->bytes[0] != PACKET_HELLO) {
        struct packet_keys keys = idm_match_find_link(to->match, from->number)->keys;
        put_u64(put_u64(keyed, keys.sender), keys.receiver);
    }
    memcpy(keyed + 16, packet->bytes, packet->size - 4);
    store_u32(packet->bytes + packet->size - 4, (uint32_t)idm_hash_bytes(keyed, 12 + packet->size));
}

static void mutate(struct network *network, idem_packet *packet) {
    uint32_t at = (uint32_t)idem_random_below(&network->random, packet->size);
    switch (idem_random_below(&network->random, 4)) {
    case 0:
        packet->size = at;
        break;
    case 1:
        memset(packet->bytes + packet->size, (int)at, IDEM_PACKET_SIZE - packet->size);
        packet->size +=
            1 + (uint32_t)idem_random_below(&network->random, at % 2 ? 8 : IDEM_PACKET_SIZE - packet->size);
        break;
    case 2:
        packet->bytes[at] += 1 + idem_random_below(&network->random, 255);
        break;
    default:
        packet->bytes[at] ^= 1 << idem_random_below(&network->random, 8);
    }
}

static void offer(const struct node *to, uint32_t link, const idem_packet *packet) {
    if (idem_match_get_link(to->match, link) &&
        idem_match_receive(to->match, link, packet->bytes, packet->size, NULL) != IDEM_DAMAGED) {
        cr_assert_fail("%u took a bad packet as from %u", to->number, link);
    }
}

static void add_bad_copies(struct network *network, struct node *from, struct node *to, idem_packet *packet) {
    for (int i = 0; i < 8; i++) {
        idem_packet copy = *packet;
        mutate(network, &copy);
        offer(to, from->number, &copy);
    }
    if (packet->bytes[0] == PACKET_DATA) {
        offer(from, to->number, packet);
        offer(to, (from->number + 1) % 3, packet);
        offer(to, (from->number + 2) % 3, packet);
    }
}

Test(match_packets, altered_reflected_and_misattributed_packets_change_nothing) {
    for (int is_served = 0; is_served < 2; is_served++) {
        uint64_t hashes[2];
        for (int is_tampered = 0; is_tampered < 2; is_tampered++) {
            struct network *network = started(1, is_served);
            network->tamper = is_tampered ? add_bad_copies : NULL;
            network_run_until(network, 60);
            network_check(network, &network->nodes[0]);
            hashes[is_tampered] = network->nodes[0].log[60].hash;
            network_destroy(network);
        }
        cr_assert_eq(hashes[0], hashes[1]);
    }
}

static void claim_another_revision(struct network *network, struct node *from, struct node *to,
                                   idem_packet *packet) {
    if (packet->bytes[0] == PACKET_HELLO && from->number == 2) {
        packet->bytes[network->seed] = 2;
        reseal(packet, from, to);
    }
}

Test(match_packets, a_hello_of_another_protocol_revision_role_or_player_is_refused) {
    static const struct {
        uint64_t offset;
        const char *reason;
    } cases[] = {{1, "another protocol: theirs is 2, ours 1"},
                 {6, "a peer cannot play with a server"},
                 {11, "it speaks as player 2 to 2, not as 2 to 0"},
                 {87, "another revision: theirs is 2, ours 1"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct network *network = started(cases[i].offset, false);
        network->tamper = claim_another_revision;
        network_run(network, 20);
        const idem_link_state *link = idem_match_get_link(network->nodes[0].match, 2);
        cr_assert(link->phase == IDEM_LINK_REFUSED && strstr(link->reason, cases[i].reason), "%s",
                  link->reason);
        network_destroy(network);
    }
}

// Puts bytes into the stream from one node to another, as a changed program could.
static void smuggle(const struct node *from, const struct node *to, const void *bytes, size_t size,
                    int times) {
    struct link *link = idm_match_find_link(from->match, to->number);
    for (; times > 0; times--) {
        list_append(&link->out.bytes, NULL, bytes, size, NULL);
    }
}

#define HEAD(type, size) ((size) << MESSAGE_TYPE_BITS | MESSAGE_##type)

Test(match_packets, a_side_that_breaks_the_rules_loses_its_link) {
    enum { PEER = 2, SERVER = 0, PLAYER = 1, SPECTATOR = 4 }; // nodes
    static const struct {
        int from, times;
        const char *reason;
        size_t size;
        unsigned char bytes[12];
    } cases[] = {
        {PEER, 1, "player 2 is illegal", 3, {HEAD(INPUT, 2), 3, 0}},
        {PEER, 1, "1 bytes, not 2", 2, {HEAD(INPUT, 1), 1}},
        {PEER, 1100, "ticks ahead", 1, {HEAD(INPUT, 0)}},
        {PEER, 20, "lacks our input", 5, {HEAD(HASH, 4)}},
        {PEER, 1, "denies confirmed inputs", 3, {HEAD(GONE, 2), 1, 3}},
        {PEER, 1, "lost players is malformed", 3, {HEAD(GONE, 2), 0, 100}},
        {PEER, 1, "lost players is malformed", 3, {HEAD(GONE, 2), 9, 100}},
        {PEER, 1, "no hash differs", 2, {HEAD(STATE, 1), 0}},
        {PEER, 1, "too many", 6, {0x80 | MESSAGE_STATE, 0x80, 0x80, 0x80, 0x80, 1}},
        {PEER, 1, "too many", 2, {HEAD(LEAVE, 1), 0}},
        {PEER, 1, "may not send", 2, {HEAD(SKIP, 1), 100}},
        {PEER, 11, "no valid head", 1, {0xFF}},
        {PLAYER, 1, "player 0 is illegal", 3, {HEAD(INPUT, 2), 0, 4}},
        {PLAYER, 1, "back in time", 2, {HEAD(SKIP, 1), 1}},
        {PLAYER, 1, "ticks ahead", 5, {HEAD(SKIP, 3), 0x80, 0x80, 1, HEAD(INPUT, 0)}},
        {PLAYER, 1, "too many", 2, {HEAD(TICK, 1), 0}},
        {PLAYER, 1, "too many", 2, {HEAD(STATE, 1), 0}},
        {PLAYER, 1, "may not send", 3, {HEAD(GONE, 2), 1, 100}},
        {PLAYER, 1, "out of turn", 2, {HEAD(DESYNC, 1), 127}},
        {PLAYER, 2, "out of turn", 2, {HEAD(DESYNC, 1), 15}},
        {SPECTATOR, 1, "a spectator sent", 2, {HEAD(SKIP, 1), 50}},
        {SPECTATOR, 1, "a spectator sent", 1, {HEAD(INPUT, 0)}},
        {SERVER, 1, "inputs are malformed", 7, {HEAD(TICK, 6), 1, 0, 0, 0, 0, 3 << 1}},
        {SERVER, 1, "player 1 is illegal", 9, {HEAD(TICK, 8), 1, 0, 0, 0, 0, 1 << 1 | 1, 9, 9}},
        {SERVER, 1, "the server is illegal", 7, {HEAD(TICK, 6), 0, 0, 0, 0, 0, 16}},
        {SERVER, 1, "cut short", 2, {HEAD(TICK, 1), 0}},
        {SERVER, 1, "state unasked", 1, {HEAD(STATE, 0)}},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct network *network = started(1, cases[i].from != PEER);
        struct node *from = &network->nodes[cases[i].from];
        struct node *to = &network->nodes[cases[i].from == SERVER];
        network_run_until(network, 20);
        from->is_paused = true;
        network_run(network, 1);
        smuggle(from, to, cases[i].bytes, cases[i].size, cases[i].times);
        network_run(network, 6);
        const idem_link_state *link = link_between(to, from);
        cr_assert(link->phase == IDEM_LINK_DROPPED && strstr(link->reason, cases[i].reason), "case %zu: %s",
                  i, link->reason);
        cr_assert_eq(to->state->phase, cases[i].from == SERVER ? IDEM_MATCH_DROPPED : IDEM_MATCH_RUNNING);
        network_destroy(network);
    }
}

Test(match_packets, a_peer_that_says_another_has_left_puts_only_itself_out) {
    struct network *network = started(1, false);
    struct node *nodes = network->nodes;
    network_run_until(network, 20);
    smuggle(&nodes[1], &nodes[0], (unsigned char[]){HEAD(GONE, 2), 2, 30}, 3, 1);
    network_run_until(network, 200);
    cr_assert(nodes[1].state->phase == IDEM_MATCH_DROPPED && nodes[2].state->phase == IDEM_MATCH_RUNNING);
    cr_assert(nodes[0].log[200].present[2] && !nodes[0].log[200].present[1]);
    network_check(network, nodes);
    network_destroy(network);
}

Test(match_packets, a_two_faced_peer_stops_the_match_but_changes_no_input_of_another) {
    struct network *network = started(1, false);
    struct node *nodes = network->nodes;
    network_run_until(network, 20);
    smuggle(&nodes[2], &nodes[0], (unsigned char[]){HEAD(INPUT, 2), 2, 3}, 3, 1);
    network_run(network, 60);
    for (int i = 0; i < 2; i++) {
        cr_assert_eq(idem_match_disconnect(nodes[i].match, 2, NULL), IDEM_OK);
    }
    network_run(network, 10);
    for (int i = 0; i < 2; i++) {
        cr_assert_eq(nodes[i].state->phase, IDEM_MATCH_DESYNCED);
        for (uint64_t tick = 1; tick <= nodes[i].last_logged; tick++) {
            const struct logged_tick *logged = &nodes[i].log[tick];
            cr_assert(logged->present[1 - i] && memcmp(&logged->inputs[1 - i], &nodes[1 - i].log[tick].given,
                                                       sizeof logged->given) == 0);
        }
    }
    network_destroy(network);
}

Test(match_packets, a_peer_stalls_the_others_until_they_disconnect_it_and_cannot_come_back) {
    struct network *network = started(1, false);
    struct node *nodes = network->nodes;
    network_run_until(network, 20);
    nodes[2].is_paused = true;
    network_run(network, 200);
    cr_assert(nodes[0].state->is_stalled && nodes[0].state->tick < 40);
    for (int i = 0; i < 2; i++) {
        cr_assert_eq(idem_match_disconnect(nodes[i].match, 2, NULL), IDEM_OK);
    }
    network_run_until(network, 60);
    struct node *again = network_add(network, IDEM_ROLE_PEER, 2);
    again->def.nonce = 1;
    network_run_until(network, 80);
    cr_assert(nodes[2].state->phase == IDEM_MATCH_DROPPED && again->state->phase == IDEM_MATCH_DROPPED);
    cr_assert(!nodes[0].log[80].present[2] && again->last_logged == 0);
    network_check(network, nodes);
    network_destroy(network);
}

Test(match_packets, a_state_that_unpacks_past_the_limit_is_refused) {
    struct network *network = network_create(1, 1, calm);
    network_add(network, IDEM_ROLE_SERVER, IDEM_SERVER);
    network_run(network, 5);
    struct node *client = network_add(network, IDEM_ROLE_CLIENT, 0);
    client->def.max_state_size = 400;
    network_run(network, 10);
    cr_assert(client->state->phase == IDEM_MATCH_DROPPED && strstr(client->state->reason, "max_state_size"),
              "%s", client->state->reason);
    network_destroy(network);
}

// One node's packets are changed and then sealed, so that they get past the check.
static void garble(struct network *network, struct node *from, struct node *to, idem_packet *packet) {
    if (from == &network->nodes[network->seed % 3 == 0 ? 0 : 2] &&
        idem_random_below(&network->random, 2 + network->seed % 29) == 0) {
        mutate(network, packet);
        if (packet->size > 4 && packet->size <= IDEM_PACKET_SIZE) {
            reseal(packet, from, to);
        }
    }
}

Test(match_packets, sealed_nonsense_harms_no_one_else) {
    uint64_t rounds = getenv("IDEM_SOAK") ? 1500 : 48;
    for (uint64_t seed = 0; seed < rounds; seed++) {
        struct network *network = started(seed, seed % 3 != 2);
        struct node *nodes = network->nodes;
        nodes[2].faults.flip_tick = seed % 2 * 25; // so that states are sent too
        network->tamper = garble;
        for (uint32_t i = 0; i < network->node_count; i++) {
            nodes[i].is_unchecked = seed % 3 == 0 ? i > 0 : i == 2;
        }
        network_run(network, 80);
        if (seed % 3 == 1) {
            cr_assert(nodes[0].state->tick == 80 && nodes[1].state->confirmed_tick > 60 &&
                      nodes[1].state->desyncs == 0);
            network_check(network, nodes);
        }
        network_destroy(network);
    }
}
