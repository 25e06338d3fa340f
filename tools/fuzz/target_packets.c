// The target of the netcode: three sides of a match in memory, and a script by which any of them lies.
//
// An honest side does the talking, so the fuzzer need not find checks, nonces and offsets. The script adds
// messages to a side's stream, alters its packets under a good check, and makes packets up.
#include "dynamics/tables.h"
#include "fuzz.h"
#include "replay/match.h"

enum { SIDES = 3, MOST_BEATS = 60, CHECK_SIZE = 4, SPECTATOR = 3 };

// The kinds of entry. But for the first, each body begins with a side, and one of that side's links.
enum order {
    SET_UP = 32, // whether there is a server, the window, the delay and the history
    BEAT,        // all sides beat: how often, a bit for each side that is not heard, and the input
    POST,        // a message's type and body
    POST_STATE,  // the side's world, with this tick and with this much more
    STREAM,      // bytes of the stream
    PACKET,      // a packet that arrives at the side, less its check
    ALTER,       // in the next beat's packets, at this place, this mask
    CALL         // which of the game's calls
};

struct side {
    idem_match *match;
    idem_match_def def;
    unsigned char drift, altered_at, alteration;
};

struct table_top {
    struct side sides[SIDES];
    bool has_server, has_forged_state;
    unsigned beats;
};

static void start_side(struct side *side) {
    idem_game game = tally_game(&side->drift);
    idem_setup setup = tally_setup();
    idem_match_destroy(side->match);
    side->def.nonce += SIDES;
    EXPECT_OK(idem_match_create(&game, &setup, &side->def, &side->match, NULL));
}

// With a server, on which player 0 plays, the others are player 1 and a spectator.
static void set_up(struct table_top *top, struct wire_reader body) {
    top->has_server = take_byte(&body) & 1;
    unsigned window = take_byte(&body) % 5, delay = take_byte(&body) % 3, history = take_byte(&body) % 8;
    for (uint32_t i = 0; i < SIDES; i++) {
        idem_role role = !top->has_server ? IDEM_ROLE_PEER : i == 0 ? IDEM_ROLE_SERVER : IDEM_ROLE_CLIENT;
        idem_match_def def = idem_match_def_of(role);
        def.player = role == IDEM_ROLE_CLIENT ? IDEM_NO_PLAYER : i;
        def.max_spectators = role == IDEM_ROLE_SERVER;
        def.window = window;
        def.input_delay = delay;
        def.history = history;
        def.timeout = 8;
        def.nonce = i;
        top->sides[i].def = def;
        start_side(&top->sides[i]);
    }
}

static uint32_t number_of(const struct table_top *top, uint32_t side) {
    return !top->has_server || side == 1 ? side : side == 0 ? IDEM_SERVER : SPECTATOR;
}

// Gives a packet the check that its link expects.
static void deliver_sealed(idem_match *match, const struct link *link, struct bytes unchecked) {
    bool is_hello = unchecked.size > 0 && unchecked.data[0] == PACKET_HELLO;
    struct bytes packet = {0};
    append_number(&packet, is_hello ? 0 : link->keys.sender, 8);
    append_number(&packet, is_hello ? 0 : link->keys.receiver, 8);
    size_t keys_size = packet.size;
    append(&packet, unchecked);
    append_number(&packet, idm_hash_bytes(packet.data, packet.size), CHECK_SIZE);
    replace_bytes(&packet, 0, keys_size, lend("", 0));
    idem_error error = {0};
    accepted(idem_match_receive(match, link->number, packet.data, packet.size, &error), &error);
    free(packet.data);
}

static void deliver(struct table_top *top, uint32_t from, idem_packet packet) {
    const struct side *sender = &top->sides[from];
    for (uint32_t to = 0; to < SIDES; to++) {
        idem_match *match = top->sides[to].match;
        if (number_of(top, to) != packet.link) {
            continue;
        }
        if (sender->alteration == 0) {
            idem_match_receive(match, number_of(top, from), packet.bytes, packet.size, NULL);
        } else {
            packet.bytes[sender->altered_at % (packet.size - CHECK_SIZE)] ^= sender->alteration;
            deliver_sealed(match, idm_match_find_link(match, number_of(top, from)),
                           lend(packet.bytes, packet.size - CHECK_SIZE));
        }
    }
}

static void beat(struct table_top *top, unsigned unheard, unsigned char input) {
    for (uint32_t i = 0; i < SIDES; i++) {
        idem_match *match = top->sides[i].match;
        const unsigned char inputs[TALLY_INPUT_SIZE] = {input & TALLY_MOST_LEGAL};
        idem_error error = {0};
        idem_status status = idem_match_get_state(match)->should_wait
                                 ? idem_match_wait(match, &error)
                                 : idem_match_advance(match, inputs, &error);
        // The game may fail in a world that a server made up. Nothing else that is sent may fail a beat.
        EXPECT(accepted(status, &error) || (top->has_forged_state && top->has_server && i > 0),
               error.message);
        size_t count;
        const idem_packet *packets = idem_match_packets(match, &count);
        for (size_t k = 0; k < count && !(unheard >> i & 1); k++) {
            deliver(top, i, packets[k]);
        }
        top->sides[i].alteration = 0;
    }
}

static void post_state(idem_match *match, struct link *link, struct wire_reader body) {
    idem_world *world = NULL;
    uint64_t tick = take_varint(&body);
    unsigned change = take_byte(&body);
    if (change % 4 == 3) {
        idem_world_def def = idem_world_def_3d();
        idem_world_create(&def, &world, NULL);
    } else {
        idem_world_fork(idem_match_world(match), &world, NULL);
    }
    if (change % 4 == 1) {
        idem_block_destroy(world, idem_block_find(world, "tally"));
    }
    if (world) {
        ((struct clock *)table_write(&world->store.tables[TABLE_CLOCK], 0))->tick = tick;
        EXPECT_OK(idm_match_post_state(match, link, world, NULL));
    }
    idem_world_destroy(world);
}

static void call(struct table_top *top, struct side *side, const struct link *link, unsigned which) {
    switch (which % 5) {
    case 0:
        side->drift = !side->drift;
        break;
    case 1:
        idem_match_issue(side->match, &(unsigned char){1}, NULL);
        break;
    case 2:
        idem_match_leave(side->match, NULL);
        break;
    case 3:
        idem_match_disconnect(side->match, link->number, NULL);
        break;
    default:
        top->beats += 4; // for what it costs
        start_side(side);
    }
}

static void obey(struct table_top *top, unsigned order, struct wire_reader body) {
    struct side *side = &top->sides[take_byte(&body) % SIDES];
    idem_match *match = side->match;
    struct link *link = &match->links[take_byte(&body) % match->link_count];
    if (order == BEAT) {
        unsigned count = take_byte(&body) % 20, unheard = take_byte(&body), input = take_byte(&body);
        for (; count > 0 && top->beats < MOST_BEATS; count--, top->beats++) {
            beat(top, unheard, (unsigned char)(input * count));
        }
    } else if (order == POST) {
        enum message_type type = (enum message_type)(take_byte(&body) % (1U << MESSAGE_TYPE_BITS));
        EXPECT_OK(idm_link_post(link, &match->endpoint, type, body.rest, NULL));
    } else if (order == POST_STATE) {
        top->has_forged_state = true;
        top->beats++;
        post_state(match, link, body);
    } else if (order == STREAM) {
        EXPECT_OK(
            list_append(&link->out.bytes, &match->endpoint.allocator, body.rest.data, body.rest.size, NULL));
    } else if (order == PACKET) {
        deliver_sealed(match, link, lend(body.rest.data, body.rest.size));
    } else if (order == ALTER) {
        side->altered_at = (unsigned char)take_byte(&body);
        side->alteration = (unsigned char)take_byte(&body);
    } else if (order == CALL) {
        call(top, side, link, take_byte(&body));
    }
}

static struct wire_reader reader_of(struct bytes bytes) {
    return (struct wire_reader){{bytes.data, bytes.size}, false};
}

static void play_script(struct bytes script) {
    struct table_top top = {0};
    struct piece piece;
    if (!take_piece(&script, &piece)) {
        return;
    }
    set_up(&top, reader_of(piece.body));
    while (top.beats < MOST_BEATS && take_piece(&script, &piece)) {
        obey(&top, piece.kind, reader_of(piece.body));
    }
    for (int i = 0; i < 3; i++) {
        beat(&top, 0, 0);
    }
    for (int i = 0; i < SIDES; i++) {
        idem_match_destroy(top.sides[i].match);
    }
}

const struct fuzz_target packet_target = {"packet", play_script, mutate_entries, cross_entries, true};

// ---- Seeds

struct deed {
    enum order order;
    unsigned char size, body[16];
};

void seed_packets(void) {
    static const struct deed deeds[] = {{POST, 5, {1, 0, MESSAGE_INPUT, 1, 2}},
                                        {POST, 7, {1, 0, MESSAGE_HASH, 1, 2, 3, 4}},
                                        {POST, 5, {1, 0, MESSAGE_GONE, 2, 9}},
                                        {POST, 4, {1, 0, MESSAGE_SKIP, 20}},
                                        {POST, 4, {1, 0, MESSAGE_DESYNC, 3}},
                                        {POST, 12, {0, 0, MESSAGE_TICK, 1, 0, 0, 0, 0, 3, 1, 1, 7}},
                                        {POST_STATE, 4, {0, 0, 4, 0}},
                                        {STREAM, 4, {1, 0, 0, 0}},
                                        {PACKET, 12, {0, 0, PACKET_DATA, 41, 4, 9, 0, 0, 0, 0, 90, 0}},
                                        {ALTER, 4, {1, 0, 3, 1}},
                                        {CALL, 3, {1, 0, 0}},
                                        {CALL, 3, {0, 0, 1}},
                                        {CALL, 3, {1, 0, 2}},
                                        {CALL, 3, {0, 0, 3}},
                                        {CALL, 3, {1, 0, 4}}};
    for (size_t i = 0; i < 2 * COUNT_OF(deeds); i++) {
        const struct deed *deed = &deeds[i / 2];
        struct bytes script = {0};
        append_piece(&script, SET_UP, lend((unsigned char[]){i % 2, 2, 1, 4}, 4));
        append_piece(&script, BEAT, lend((unsigned char[]){0, 0, 6, 0, 1}, 5));
        append_piece(&script, deed->order, lend(deed->body, deed->size));
        append_piece(&script, BEAT, lend((unsigned char[]){0, 0, deed->order == CALL ? 16 : 2, 0, 0}, 5));
        add_seed(&packet_target, script);
        free(script.data);
    }
}
