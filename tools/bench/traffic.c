// The bytes a second that a player sends, when bots play the artillery example in each kind of match.
#include "../../examples/artillery/artillery.h"
#include "bench/sections.h"

#include <stdlib.h>

enum {
    BEATS = 240,
    WARM_UP = 60,
    TRIP = 3,
    MOST_SIDES = MAX_FIGHTERS + 1,
    MOST_PACKETS = 256,
    UDP_HEADERS = 28
};

static const char level[] = "hill 10 0 9\nhill 25 0 9\nhill 39 0 9\nhill 54 0 9\n"
                            "start 10 10\nstart 54 10\nstart 25 10\nstart 39 10\n";

typedef struct flight {
    uint32_t from, to; // the server is the side after the last player
    idem_packet packet;
} flight;

// It loses nothing, and every packet takes TRIP beats.
typedef struct network {
    uint32_t players, sides;
    idem_match *matches[MOST_SIDES];
    flight flights[TRIP + 1][MOST_PACKETS];
    size_t counts[TRIP + 1];
    double bytes[MOST_SIDES], packets[MOST_SIDES]; // sent since the warm-up
} network;

static void beat(network *net, uint32_t side, int now) {
    idem_match *match = net->matches[side];
    const idem_match_state *state = idem_match_get_state(match);
    artillery_input input;
    artillery_bot(idem_match_world(match), state->player, &input);
    bench_check(state->should_wait
                    ? idem_match_wait(match, &bench_error)
                    : idem_match_advance(match, side < net->players ? &input : NULL, &bench_error));
    size_t count, slot = (size_t)(now + TRIP) % (TRIP + 1);
    const idem_packet *packets = idem_match_packets(match, &count);
    for (size_t i = 0; i < count; i++) {
        bench_require(net->counts[slot] < MOST_PACKETS, "too many packets in one beat");
        uint32_t to = packets[i].link == IDEM_SERVER ? net->players : packets[i].link;
        net->flights[slot][net->counts[slot]++] = (flight){side, to, packets[i]};
        net->bytes[side] += now >= WARM_UP ? packets[i].size : 0;
        net->packets[side] += now >= WARM_UP;
    }
}

static void play(network *net) {
    for (int now = 0; now < WARM_UP + BEATS; now++) {
        size_t slot = (size_t)now % (TRIP + 1);
        for (size_t i = 0; i < net->counts[slot]; i++) {
            const flight *landed = &net->flights[slot][i];
            uint32_t link = landed->from == net->players ? IDEM_SERVER : landed->from;
            idem_match_receive(net->matches[landed->to], link, landed->packet.bytes, landed->packet.size,
                               NULL);
        }
        net->counts[slot] = 0;
        for (uint32_t side = 0; side < net->sides; side++) {
            beat(net, side, now);
        }
    }
}

static void measure(const char *title, idem_role role, uint32_t players, uint32_t window, uint32_t delay) {
    network *net = bench_allocate(sizeof *net);
    net->players = players;
    net->sides = players + (role == IDEM_ROLE_CLIENT);
    idem_setup setup = idem_setup_default();
    setup.player_count = players;
    setup.level = level;
    setup.level_size = sizeof level - 1;
    for (uint32_t side = 0; side < net->sides; side++) {
        idem_match_def def = idem_match_def_of(side < players ? role : IDEM_ROLE_SERVER);
        def.player = role == IDEM_ROLE_PEER ? side : def.player;
        def.window = window;
        def.input_delay = delay;
        def.nonce = side + 1;
        bench_check(idem_match_create(&artillery_game, &setup, &def, &net->matches[side], &bench_error));
    }
    play(net);
    double bytes = 0, packets = 0, a_second = (double)TICK_RATE / BEATS;
    for (uint32_t side = 0; side < net->sides; side++) {
        const idem_match_state *state = idem_match_get_state(net->matches[side]);
        bench_require(state->desyncs == 0 && state->confirmed_tick > BEATS, "a match did not keep its pace");
        battle last;
        bench_require(LOAD(idem_match_world(net->matches[side]), "battle", &last) == IDEM_OK &&
                          last.fighters[side % players].health > 0,
                      "a bot was out too soon, and its inputs stood still");
        bytes += side < players ? net->bytes[side] * a_second / players : 0;
        packets += side < players ? net->packets[side] * a_second / players : 0;
        idem_match_destroy(net->matches[side]);
    }
    printf("%-24s %7u %9.0f %9.0f %13.0f", title, (unsigned)players, packets, bytes,
           bytes + UDP_HEADERS * packets);
    if (role == IDEM_ROLE_CLIENT) {
        printf(" %16.0f", net->bytes[players] * a_second / players);
    }
    puts("");
    free(net);
}

static void run(const bench_settings *settings) {
    (void)settings; // nothing is timed
    printf("Traffic: what a player of artillery sends in a second, with a round trip of %d ms.\n\n",
           2 * TRIP * 1000 / TICK_RATE);
    printf("%-24s %7s %9s %9s %13s %16s\n", "", "players", "packets", "bytes", "with UDP/IPv4",
           "server's, to it");
    for (uint32_t players = 2; players <= MAX_FIGHTERS; players += 2) {
        measure("peers in lockstep", IDEM_ROLE_PEER, players, 0, 2 * TRIP + 1);
        measure("peers with rollback", IDEM_ROLE_PEER, players, 8, 2);
        measure("clients of a server", IDEM_ROLE_CLIENT, players, 8, 2);
    }
}

const bench_section bench_traffic = {"traffic", "the bytes a second that a player sends", run};
