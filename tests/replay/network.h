// A seeded network in memory, with matches of the arena game on it, and a check of what they confirmed.
#ifndef TESTS_REPLAY_NETWORK_H
#define TESTS_REPLAY_NETWORK_H

#include "core/ledger.h"
#include "core/memory.h"
#include "idem/random.h"
#include "replay/arena_game.h"

enum { NETWORK_NODES = 48, NETWORK_TICKS = 2048 };

struct weather {
    uint32_t delay, jitter;    // beats: each packet takes the first, and up to the second more
    uint32_t loss, duplicates; // per cent
};

struct logged_tick {
    bool is_confirmed, was_given;
    struct arena_input given; // by the local player
    uint64_t hash, event_digest;
    struct arena_input inputs[ARENA_SEATS];
    bool present[ARENA_SEATS];
    uint8_t gusts[4];
    uint32_t gust_count;
};

// One run of one match.
struct node {
    uint32_t number; // by which the others know it
    idem_game game;
    idem_setup setup;
    idem_match_def def;
    struct arena_faults faults;
    idem_match *match;
    const idem_match_state *state;

    bool is_crashed, is_paused, ignores_pace;
    bool is_unchecked;     // it is fed nonsense, so only its calls have to succeed
    uint64_t deaf_to;      // bit n: nothing from node n arrives
    uint32_t slowness;     // it misses one beat in so many
    idem_status tolerated; // from a beat
    uint32_t failures, waits, stalls, jumps;

    struct logged_tick *log; // by tick
    uint64_t last_logged;
    struct buffer fates; // by event id: the last that was delivered
    uint32_t predicted, cancelled;
};

struct network {
    uint64_t seed, beat;
    idem_random random;
    struct weather weather;
    uint32_t dimensions, players;
    bool has_terrain;
    struct node nodes[NETWORK_NODES];
    uint32_t node_count;
    struct buffer in_flight;
    // Optional: sees each packet before it arrives, and may change it.
    void (*tamper)(struct network *network, struct node *from, struct node *to, idem_packet *packet);
};

struct network *network_create(uint64_t seed, uint32_t players, struct weather weather);
void network_destroy(struct network *network);

// Its game, setup and def may be changed until the next beat, which starts it. A client's number is its link
// at the server; the latest node of a number gets that number's packets.
struct node *network_add(struct network *network, idem_role role, uint32_t number);

// All the players as peers, or as clients after a server.
void network_add_peers(struct network *network, uint32_t window);
void network_add_server_and_clients(struct network *network);

void network_run(struct network *network, uint32_t beats);

// Until every node that is still playing has confirmed a tick. It fails the test if that takes too long.
void network_run_until(struct network *network, uint64_t tick);

// Runs the reference's confirmed inputs offline. Every node must have confirmed the same inputs and hashes,
// and have been delivered each event of those ticks once.
void network_check(const struct network *network, const struct node *reference);

const idem_link_state *link_between(const struct node *node, const struct node *other);

#endif
