// The inside of a match, and what its roles share.
#ifndef IDEM_REPLAY_MATCH_H
#define IDEM_REPLAY_MATCH_H

#include "replay/desync.h"
#include "replay/link.h"
#include "replay/simulation.h"

#define MATCH_MAX_LEAD 1024 // ticks that another side's inputs may be ahead of us

// What a peer, a server or a client does in a beat. Each may be called again after it has failed.
struct role {
    // Acts on a message. IDEM_UNFINISHED leaves it for a later beat, IDEM_OUT_OF_MEMORY fails this one, and
    // any other failure is the other side's fault and ends its link.
    idem_status (*hear)(idem_match *match, struct link *link, struct message *message, idem_error *error);
    // Takes the input, which may be null, runs ticks and confirms them.
    idem_status (*run)(idem_match *match, const void *input, bool advances, idem_error *error);
    // Posts what a live link has not been told yet.
    idem_status (*tell)(idem_match *match, struct link *link, idem_error *error);
    uint32_t (*span)(const idem_match_def *def); // for the simulation
};

extern const struct role idm_peer_role, idm_server_role, idm_client_role;

struct idem_match {
    idem_match_def def;
    const struct role *role;
    idem_match_state state;
    struct simulation simulation;
    struct endpoint endpoint;
    struct link *links; // by rising number
    uint32_t link_count;
    idem_bytes start; // a snapshot of tick 0, the base of every delta
    struct desync desync;
    struct buffer scratch; // for a message being made
    const idem_tracked_event *events;
    size_t event_count;
    uint64_t waited_beat; // when the caller last waited because it was told to
    bool is_beating;
};

// For the head of a `for` loop.
#define LINKS_OF(name, match) \
    struct link *name = (match)->links; \
    name < (match)->links + (match)->link_count; \
    name++

#define BREACH(error, ...) FAIL(error, IDEM_DAMAGED, __VA_ARGS__)

// Null if there is none of that number.
struct link *idm_match_find_link(const idem_match *match, uint32_t number);

// Enters a final phase.
void idm_match_end(idem_match *match, idem_match_phase phase, const char *reason);

// Confirms the ticks up to one that has run with its final inputs.
void idm_match_confirm(idem_match *match, uint64_t tick);

// Gives a peer's or a server's own player an input, unless the last one is still as far ahead as the delay.
idem_status idm_match_take_input(idem_match *match, const void *input, idem_error *error);

// Hashes travel as their low half.
static inline uint32_t short_hash(const idem_match *match, uint64_t tick) {
    return (uint32_t)idem_ring_hash(match->simulation.ring, tick);
}

// Messages that more than one role sends or reads (match_messages.c)

// Gives the role every whole message that has arrived.
idem_status idm_match_read_messages(idem_match *match, struct link *link, idem_error *error);

idem_status idm_match_post_input(idem_match *match, struct link *link, const void *input,
                                 const void *previous, idem_error *error);

// Checks an input, and leaves it in the link's exchange.
idem_status idm_match_read_input(idem_match *match, struct link *link, struct message *message,
                                 idem_error *error);

idem_status idm_match_post_state(idem_match *match, struct link *link, const idem_world *world,
                                 idem_error *error);

// Makes a new world of a state, whose tick must be in a range.
idem_status idm_match_read_state(idem_match *match, struct message *message, uint64_t first_tick,
                                 uint64_t last_tick, idem_world **world, idem_error *error);

// Completes the report with a link's state, unless it is about another desync by now.
idem_status idm_match_trace_desync(idem_match *match, const struct link *link, uint64_t tick,
                                   struct message *message, idem_error *error);

// How peers agree on when one of them left (match_departures.c)

idem_status idm_departures_hear(idem_match *match, struct link *link, struct message *message,
                                idem_error *error);
idem_status idm_departures_tell(idem_match *match, struct link *link, idem_error *error);

// Decides disputes, and settles the ticks at which the closed links' players left once all agree on who they
// are.
idem_status idm_departures_settle(idem_match *match, idem_error *error);

#endif
