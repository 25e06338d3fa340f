// The packets of a match, and the messages in their stream. docs/protocol.md specifies the bytes.
#ifndef IDEM_REPLAY_PROTOCOL_H
#define IDEM_REPLAY_PROTOCOL_H

#include "idem/match.h"
#include "replay/stream.h"
#include "replay/wire.h"

enum packet_kind { PACKET_HELLO = 1, PACKET_DATA = 2, PACKET_FAREWELL = 3, PACKET_DROP = 4 };

enum message_type {
    MESSAGE_INPUT = 0,
    MESSAGE_HASH = 1,
    MESSAGE_GONE = 2,
    MESSAGE_LEAVE = 3,
    MESSAGE_STATE = 4,
    MESSAGE_SKIP = 5,
    MESSAGE_TICK = 6,
    MESSAGE_DESYNC = 7
};

#define MESSAGE_TYPE_BITS 3

struct message {
    enum message_type type;
    struct wire_reader body;
};

// What both sides must share.
struct terms {
    char name[IDEM_GAME_NAME_SIZE], version[IDEM_GAME_NAME_SIZE]; // filled up with zeros
    uint32_t revision, input_size, server_input_size, player_count;
    uint64_t level_hash, settings_hash, seed, start_hash;
};

struct hello {
    uint32_t protocol; // of any other than ours, only `is_final` is read
    bool is_final;     // the sender will not talk, and wants no answer
    uint32_t role, from, to;
    uint64_t nonce;
    struct terms terms;
};

// The nonces of a connection, in one direction. They are in each packet's check, but not in its bytes.
struct packet_keys {
    uint64_t sender, receiver;
};

struct data_packet {
    bool is_open; // the sender has had one from us, so `echo` is valid
    uint64_t beat;
    uint8_t echo; // the latest of our beats that it has heard of, plus the beats since then
    uint64_t tick;
    uint64_t known_tick; // it has everyone's inputs up to this
    int64_t lead;        // its tick less ours, as far as it knows
    struct stream_receipt receipt;
    struct stream_piece piece;
};

void idm_write_hello(idem_packet *packet, const struct hello *hello);
void idm_write_data(idem_packet *packet, const struct data_packet *data, struct packet_keys keys);
void idm_write_close(idem_packet *packet, enum packet_kind kind, struct packet_keys keys);

// Checks a packet's size and check, and gives what follows its kind. `keys` is null before a hello.
idem_status idm_unwrap_packet(struct span packet, const struct packet_keys *keys, enum packet_kind *kind,
                              struct wire_reader *body, idem_error *error);
idem_status idm_read_hello(struct wire_reader body, struct hello *hello, idem_error *error);
idem_status idm_read_data(struct wire_reader body, struct data_packet *data, idem_error *error);

// IDEM_UNSUPPORTED with the first reason why the two cannot play together, if there is one.
idem_status idm_compare_hellos(const struct hello *ours, const struct hello *theirs, idem_error *error);

#endif
