// What the server and the client share: a match of artillery whose packets go over ENet, on loopback.
#ifndef EXAMPLES_NET_H
#define EXAMPLES_NET_H

#include "../artillery/artillery.h"
#include "../common/host.h"

#include <enet/enet.h>

typedef struct side {
    idem_role role;
    idem_match *match;
    idem_run_recorder *run; // or null
    ENetHost *host;
    uint32_t beat_ms, next_beat;
    bool is_over; // the game's last tick is confirmed, and its result printed
} side;

// 127.0.0.1. To play across a network, give the address here, and authenticate the clients.
ENetAddress loopback(uint32_t port);

// Binds a port that the system picks, and creates the match.
void open_side(side *self, idem_role role, const options *given);
void close_side(side *self);

// Gives the match what arrives, until the next beat is due.
void receive(side *self);

// Makes a beat, and sends its packets.
void beat(side *self, bool waits, const artillery_input *input);

#endif
