// Matches: a game played over a network, in lockstep or with rollback, among peers or through a server.
//
// A match has no socket and no clock. It takes bytes and gives bytes, and its time is counted in beats: the
// calls of idem_match_advance and idem_match_wait, one of which you make at the game's tick rate.
//
//     while (arrived(&from, bytes, &size)) {
//         idem_match_receive(match, from, bytes, size, NULL);
//     }
//     if (idem_match_get_state(match)->should_wait) {
//         idem_match_wait(match, &error);
//     } else {
//         idem_match_advance(match, &input, &error);
//     }
//     const idem_packet *packets = idem_match_packets(match, &count); // send each, unreliably
//     const idem_tracked_event *events = idem_match_events(match, &count);
//     draw(idem_match_world(match));
//
// The other sides are its links. A peer has one to each other player, under that player's number. A client
// has one, IDEM_SERVER. A server has one for each player, and after those numbers, one for each spectator:
// the number that you give a client's packets decides who it is.
//
// A match belongs to one thread at a time.
#ifndef IDEM_MATCH_H
#define IDEM_MATCH_H

#include "desync.h"
#include "tracker.h"

IDEM_BEGIN_C

#define IDEM_PROTOCOL_VERSION 1
#define IDEM_PACKET_SIZE 1200 // bytes, at most
#define IDEM_NO_PLAYER (UINT32_MAX - 1)

typedef struct idem_match idem_match;

typedef enum idem_role {
    IDEM_ROLE_PEER = 1,   // exchanges inputs with every other player
    IDEM_ROLE_SERVER = 2, // decides each tick's inputs, and never waits for a client
    IDEM_ROLE_CLIENT = 3  // a player or a spectator; it may join at any time
} idem_role;

// Is told of each tick once, in order, when nothing can change it any more. It may read the match, and get
// that tick's world from idem_match_view, but not change the match. Numbers skip only on a client: to where
// it joined, and past the ticks that a late correction replaces. Then the world before this tick can be
// viewed too.
typedef void idem_confirm_function(void *context, idem_match *match, const idem_tick *tick, uint64_t hash);

typedef struct idem_match_def {
    uint32_t size;
    idem_role role;
    uint32_t player;          // a peer's own number (0); a server's, if someone plays on it (IDEM_NO_PLAYER)
    uint32_t input_delay;     // ticks from giving an input to seeing it, up to 128 (2)
    uint32_t window;          // ticks that may be predicted, up to 128 (8); 0 is lockstep
    uint32_t history;         // confirmed ticks kept before the last, up to 4,096 (64 on a server, else 0)
    uint32_t max_spectators;  // of a server, up to 4,096 (0)
    uint32_t timeout;         // beats of silence that end a link, at least 8 (300)
    uint32_t max_state_size;  // bytes that a world from another side may unpack to (256 MiB)
    uint32_t event_tolerance; // see idem_tracker_def (3)
    uint64_t event_types;     // (all)
    uint64_t nonce;           // different in each match, so that no stray packet of an earlier one counts
    idem_confirm_function *on_confirm; // optional
    void *context;                     // for it
} idem_match_def;

IDEM_API void idem_match_def_init(idem_match_def *def, size_t size, idem_role role);

static inline idem_match_def idem_match_def_of(idem_role role) {
    idem_match_def def;
    idem_match_def_init(&def, sizeof def, role);
    return def;
}

// Every side must have the same game and setup; their defs may differ. The match keeps no pointer to any of
// the three, but the game's context and functions must outlast it. It uses the setup's allocator.
IDEM_API idem_status idem_match_create(const idem_game *game, const idem_setup *setup,
                                       const idem_match_def *def, idem_match **match, idem_error *error);
IDEM_API void idem_match_destroy(idem_match *match); // null is ignored

// Playing

// Takes a packet, which need not be trusted. It can speak only for the link that you name, so name the one
// that your transport knows it came from. One that is malformed, altered or of another connection is
// IDEM_DAMAGED and changes nothing: go on. A side that breaks the protocol or gives an illegal input loses
// its link at the next beat.
IDEM_API idem_status idem_match_receive(idem_match *match, uint32_t link, const void *bytes, size_t size,
                                        idem_error *error);

// A beat: acts on what has arrived, rolls back if a prediction was wrong, and runs the next tick if it can. A
// client may run several, to catch up. `input` is the local player's, and may be null if there is none. It is
// not taken while the match cannot go on: see `input_tick`. An illegal one is IDEM_INVALID.
//
// After a failure of the game or for want of memory, the next beat takes the work up again.
IDEM_API idem_status idem_match_advance(idem_match *match, const void *input, idem_error *error);

// A beat that takes no input and runs no new tick: to slow down, to pause, or on a server, to wait for
// players.
IDEM_API idem_status idem_match_wait(idem_match *match, idem_error *error);

typedef struct idem_packet {
    uint32_t link;
    uint32_t size;
    unsigned char bytes[IDEM_PACKET_SIZE];
} idem_packet;

// What the last beat has to send, and the events that it delivered. Both last until the next.
IDEM_API const idem_packet *idem_match_packets(const idem_match *match, size_t *count);
IDEM_API const idem_tracked_event *idem_match_events(const idem_match *match, size_t *count);

// On a server: adds an input of its own to the next tick, such as the start of a round.
IDEM_API idem_status idem_match_issue(idem_match *match, const void *server_input, idem_error *error);

// Ends a link at once: its transport is gone, it never came, or it is unwelcome. To put out a peer that still
// answers, all the others must do so. A server's link can then be used again.
IDEM_API idem_status idem_match_disconnect(idem_match *match, uint32_t link, idem_error *error);

// Says goodbye. Go on beating until the phase is IDEM_MATCH_ENDED, and no one has to wait for a timeout.
IDEM_API idem_status idem_match_leave(idem_match *match, idem_error *error);

// Reading

// The present world, predictions included. The pointer lasts as long as the match.
IDEM_API const idem_world *idem_match_world(const idem_match *match);

// The world at a tick from `history` before the last confirmed one to the present, as far as this side has
// run them: see idem_ring_view. It shows that tick until the next beat or view.
IDEM_API idem_status idem_match_view(idem_match *match, uint64_t tick, const idem_world **world,
                                     idem_error *error);

typedef enum idem_match_phase {
    IDEM_MATCH_CONNECTING = 1, // a peer waits for all the others, a client for the server's world
    IDEM_MATCH_RUNNING = 2,
    IDEM_MATCH_DESYNCED = 3, // a client waits to be corrected; a peer stops while its link to the other lasts
    IDEM_MATCH_LEAVING = 4,
    // From here on they are final, and the world is at the last confirmed tick:
    IDEM_MATCH_ENDED = 5,   // we left, or the server did
    IDEM_MATCH_REFUSED = 6, // no other side has our game, level and revision
    IDEM_MATCH_DROPPED = 7  // the others put us out, or the server is lost
} idem_match_phase;

typedef struct idem_match_state {
    uint32_t size;
    idem_match_phase phase;
    uint32_t player;     // the local one, or IDEM_NO_PLAYER; a client learns it from the server
    uint64_t tick;       // of the present world
    uint64_t input_tick; // that the last input taken is for
    uint64_t confirmed_tick, confirmed_hash;
    bool should_wait;     // we are ahead of the others: make the next beat idem_match_wait
    bool is_stalled;      // the last beat was to run a tick, and could not
    uint32_t rolled_back; // ticks, in the last beat
    uint64_t rollbacks, resimulated_ticks, desyncs;
    char reason[252]; // for a final phase
} idem_match_state;

typedef enum idem_link_phase {
    IDEM_LINK_WAITING = 1,
    IDEM_LINK_OPEN = 2,
    // From here on it is closed:
    IDEM_LINK_LEFT = 3, // either side said goodbye
    IDEM_LINK_TIMED_OUT = 4,
    IDEM_LINK_REFUSED = 5,
    IDEM_LINK_DROPPED = 6,   // by us
    IDEM_LINK_DROPPED_US = 7 //
} idem_link_phase;

typedef struct idem_link_state {
    uint32_t size;
    idem_link_phase phase;
    uint32_t round_trip;  // beats, smoothed
    uint64_t input_tick;  // the last that it has sent an input for
    bool has_left;        // whether it is settled when its player left,
    uint64_t left_tick;   // and then the last tick with that player present: the same on every side
    uint64_t late_inputs; // on a server: those that came after their tick was confirmed
    uint64_t bytes_sent, bytes_received;
    char reason[252]; // why it is closed
} idem_link_state;

// These last as long as the match, and are kept up to date. They are null for no match, and for no such link.
IDEM_API const idem_match_state *idem_match_get_state(const idem_match *match);
IDEM_API const idem_link_state *idem_match_get_link(const idem_match *match, uint32_t link);

// The last desync, or null. Only confirmed ticks are compared. The other side's world follows a round trip
// later, and with it the field.
IDEM_API const idem_desync *idem_match_desync(const idem_match *match);

IDEM_END_C
#endif
