// A link: the connection to one other side of a match, from its hello to its end.
#ifndef IDEM_REPLAY_LINK_H
#define IDEM_REPLAY_LINK_H

#include "replay/list.h"
#include "replay/protocol.h"
#include "replay/time_sync.h"

// What all the links of a match share.
struct endpoint {
    idem_allocator allocator;
    idem_role role;
    uint32_t number; // a peer's own
    uint64_t nonce;
    struct terms terms;
    uint64_t beat;
    uint64_t tick, known_tick;
    bool is_leaving;
    struct buffer packets; // of idem_packet
};

// How far the match's role has got with the other side. It is all zero on a new connection.
struct exchange {
    struct buffer input;  // the last that it sent
    struct buffer hashes; // of uint32_t: those that it sent, and that are yet to be compared
    uint64_t sent_tick;   // the last whose input, or on a server whose inputs, we have posted
    uint64_t next_tick;   // that the client's next input is for; 0 before the first
    uint64_t bad_tick;    // whose hashes differ, until that is dealt with; or 0
    bool has_sent_state, expects_state, has_sent_leave;

    // Of a peer:
    uint64_t hashed_tick;   // the last whose hash we have posted
    uint64_t verified_tick; // the last whose hashes agree
    struct buffer gone; // of uint64_t, empty or by player: the last input that it holds of those it has lost
    uint32_t told_gone; // how many losses we have told it of
    uint64_t dispute_beat; // since when it has lost someone whom we have not; or 0

    // Of a server:
    bool has_sent_tick;
    uint64_t state_tick, state_beat; // of the last world that we posted
};

struct link {
    uint32_t number;
    idem_link_state state;
    uint64_t connections;

    struct packet_keys keys; // of what it sends
    bool is_heard;           // we have its nonce,
    bool is_acknowledged;    // and it has had data from us
    bool owes_hello, owes_close;
    uint32_t our_number; // as its hello gave it

    // From its newest packet:
    uint64_t heard_beat; // ours, when that came
    uint64_t beat, tick, known_tick;
    int64_t their_lead;

    struct average round_trip, lead;
    struct stream_out out;
    struct stream_in in;
    struct exchange exchange;
};

static inline bool link_is_live(const struct link *link) {
    return link->state.phase <= IDEM_LINK_OPEN;
}

static inline bool link_is_open(const struct link *link) {
    return link->state.phase == IDEM_LINK_OPEN;
}

// Whether a packet with news came since the last beat.
static inline bool link_is_fresh(const struct link *link, const struct endpoint *endpoint) {
    return link_is_open(link) && link->heard_beat + 1 == endpoint->beat;
}

void idm_link_init(struct link *link, const struct endpoint *endpoint, uint32_t number);
void idm_link_free(struct link *link, const struct endpoint *endpoint);

// Does nothing to a link that is closed already.
void idm_link_close(struct link *link, idem_link_phase phase, const char *reason);

idem_status idm_link_receive(struct link *link, const struct endpoint *endpoint, struct span packet,
                             idem_error *error);

// Adds this beat's packets to the endpoint's.
idem_status idm_link_send(struct link *link, struct endpoint *endpoint, idem_error *error);

// These add a message to the stream, whole or not at all. The second begins its body with a number.
idem_status idm_link_post(struct link *link, const struct endpoint *endpoint, enum message_type type,
                          struct span body, idem_error *error);
idem_status idm_link_post_number(struct link *link, const struct endpoint *endpoint, enum message_type type,
                                 uint64_t number, struct span rest, idem_error *error);

#endif
