// The server: runs on its own clock, rolls back for late inputs, and tells its clients each confirmed tick.
#include "replay/match.h"

#include <inttypes.h>

#define BEATS_BETWEEN_STATES 15   // to one client, since each costs a snapshot
#define SPARE_BACKLOG (16U << 20) // bytes that a client may leave unacknowledged, beside a state

static idem_status hear_skip(struct link *link, struct message *message, idem_error *error) {
    uint64_t tick = take_number(&message->body);
    if (!was_read_whole(&message->body) || tick == 0 || tick < link->exchange.next_tick) {
        return BREACH(error, "its inputs go back in time");
    }
    link->exchange.next_tick = tick;
    return IDEM_OK;
}

static idem_status hear_input(idem_match *match, struct link *link, struct message *message,
                              idem_error *error) {
    uint64_t tick = link->exchange.next_tick;
    if (tick == 0 || tick > match->simulation.tick + MATCH_MAX_LEAD) {
        return BREACH(error, "an input is for no tick, or over %d ticks ahead", MATCH_MAX_LEAD);
    }
    TRY(idm_match_read_input(match, link, message, error));
    struct input_queue *queue = &match->simulation.queues[link->number];
    if (tick > queue->last_tick) {
        TRY(idm_queue_push(queue, tick, link->exchange.input.data, &match->endpoint.allocator, error));
    } else if (queue->last_tick == match->simulation.confirmed_tick) {
        // Too late for its own tick, but it is the best guess for the next.
        idm_queue_set_last(queue, link->exchange.input.data);
        link->state.late_inputs++;
    }
    link->state.input_tick = link->exchange.next_tick++;
    link->state.has_left = false;
    return IDEM_OK;
}

static idem_status hear_desync(struct link *link, struct message *message, idem_error *error) {
    struct exchange *exchange = &link->exchange;
    uint64_t tick = take_number(&message->body);
    if (!was_read_whole(&message->body) || tick <= exchange->state_tick || tick > exchange->sent_tick ||
        exchange->bad_tick != 0 || exchange->expects_state) {
        return BREACH(error, "it reports a desync out of turn, at tick %" PRIu64, tick);
    }
    exchange->bad_tick = tick;
    return IDEM_OK;
}

static idem_status hear(idem_match *match, struct link *link, struct message *message, idem_error *error) {
    if (link->number >= match->simulation.player_count &&
        (message->type == MESSAGE_SKIP || message->type == MESSAGE_INPUT)) {
        return BREACH(error, "a spectator sent an input or a skip");
    }
    switch (message->type) {
    case MESSAGE_SKIP:
        return hear_skip(link, message, error);
    case MESSAGE_INPUT:
        return hear_input(match, link, message, error);
    case MESSAGE_DESYNC:
        return hear_desync(link, message, error);
    case MESSAGE_STATE:
        if (!link->exchange.expects_state) {
            return BREACH(error, "it sent a state unasked");
        }
        TRY(idm_match_trace_desync(match, link, link->exchange.state_tick, message, error));
        link->exchange.expects_state = false;
        return IDEM_OK;
    case MESSAGE_LEAVE:
        idm_link_close(link, IDEM_LINK_LEFT, "it left");
        return IDEM_OK;
    default:
        return BREACH(error, "a client may not send a message of type %d", (int)message->type);
    }
}

// A player whose connection has ended is absent after the last input that counts.
static idem_status see_off_players(idem_match *match, idem_error *error) {
    for (LINKS_OF(link, match)) {
        if (link->number >= match->simulation.player_count ||
            (link_is_open(link) && link->exchange.next_tick != 0)) {
            continue;
        }
        struct input_queue *queue = &match->simulation.queues[link->number];
        uint64_t last = queue->last_tick;
        if (queue_is_present(queue, last)) {
            TRY(idm_queue_push(queue, last + 1, NULL, &match->endpoint.allocator, error));
            link->state.has_left = true;
            link->state.left_tick = last;
        }
    }
    return IDEM_OK;
}

// A tick is final when every player who is there has given an input for it, or when it leaves the window.
static uint64_t find_final_tick(const idem_match *match) {
    const struct simulation *simulation = &match->simulation;
    uint64_t tick = simulation->tick;
    for (uint32_t player = 0; player < simulation->player_count && !match->endpoint.is_leaving; player++) {
        const struct input_queue *queue = &simulation->queues[player];
        if (queue_is_present(queue, queue->last_tick)) {
            tick = earlier(tick, queue->last_tick);
        }
    }
    return later(tick, simulation->tick - earlier(simulation->tick, match->def.window));
}

static idem_status run(idem_match *match, const void *input, bool advances, idem_error *error) {
    struct simulation *simulation = &match->simulation;
    // After a failed beat there may be no room in the ring for another tick yet.
    advances &=
        !match->endpoint.is_leaving && simulation->tick < simulation->confirmed_tick + simulation->span;
    TRY(see_off_players(match, error));
    TRY(advances && input ? idm_match_take_input(match, input, error) : IDEM_OK);
    TRY(idm_simulation_run(simulation, simulation->tick + advances, error));
    idm_match_confirm(match, find_final_tick(match));
    match->endpoint.known_tick = simulation->confirmed_tick;
    return IDEM_OK;
}

// With no tick before it, all the players were absent.
static bool has_changed(const struct tick_inputs *now, const struct tick_inputs *before, uint32_t player,
                        size_t input_size) {
    bool is_present = LIST_ITEMS(now->present, bool)[player];
    size_t at = player * input_size;
    return before ? is_present != LIST_ITEMS(before->present, bool)[player] ||
                        memcmp(now->inputs.data + at, before->inputs.data + at, input_size) != 0
                  : is_present;
}

static idem_status post_tick(idem_match *match, struct link *link, uint64_t tick, idem_error *error) {
    const struct simulation *simulation = &match->simulation;
    const struct tick_inputs *now = inputs_used(simulation, tick);
    const struct tick_inputs *before =
        link->exchange.has_sent_tick ? inputs_used(simulation, tick - 1) : NULL;
    size_t input_size = simulation->game.input_size;
    match->scratch.size = 0;
    TRY(list_make_room(
        &match->scratch, &match->endpoint.allocator,
        4 + simulation->player_count * (VARINT_MAX_SIZE + input_size) + now->server_inputs.size, error));
    unsigned char *at = put_u32(match->scratch.data, short_hash(match, tick));
    uint64_t changes = 0;
    for (uint32_t player = 0; player < simulation->player_count; player++) {
        if (has_changed(now, before, player, input_size)) {
            bool is_present = LIST_ITEMS(now->present, bool)[player];
            at = put_varint(at, (uint64_t)player << 1 | is_present);
            at = put_bytes(at, now->inputs.data + player * input_size, is_present ? input_size : 0);
            changes++;
        }
    }
    at = put_bytes(at, now->server_inputs.data, now->server_inputs.size);
    struct span rest = {match->scratch.data, (size_t)(at - match->scratch.data)};
    return idm_link_post_number(link, &match->endpoint, MESSAGE_TICK, changes, rest, error);
}

static idem_status post_state(idem_match *match, struct link *link, uint64_t tick, idem_error *error) {
    const idem_world *world;
    TRY(idem_ring_view(match->simulation.ring, tick, &world, error));
    TRY(idm_match_post_state(match, link, world, error));
    link->exchange.state_tick = tick;
    link->exchange.state_beat = match->endpoint.beat;
    return IDEM_OK;
}

// While we still hold the tick that went wrong, both sides can compare it, and the client loses no tick.
static idem_status correct(idem_match *match, struct link *link, idem_error *error) {
    struct exchange *exchange = &link->exchange;
    bool is_held = idem_ring_holds(match->simulation.ring, exchange->bad_tick);
    TRY(idm_desync_begin(&match->desync, match->simulation.ring, exchange->bad_tick, link->number, error));
    TRY(post_state(match, link, is_held ? exchange->bad_tick : exchange->sent_tick, error));
    exchange->expects_state = is_held;
    exchange->bad_tick = 0;
    match->state.desyncs++;
    return IDEM_OK;
}

static idem_status tell(idem_match *match, struct link *link, idem_error *error) {
    struct exchange *exchange = &link->exchange;
    uint64_t confirmed = match->simulation.confirmed_tick;
    if (!link_is_open(link)) {
        return IDEM_OK;
    }
    if (!exchange->has_sent_state) {
        TRY(post_state(match, link, confirmed, error));
        exchange->has_sent_state = true;
        exchange->sent_tick = confirmed;
    }
    for (; exchange->sent_tick < confirmed; exchange->sent_tick++) {
        TRY(post_tick(match, link, exchange->sent_tick + 1, error));
        exchange->has_sent_tick = true;
    }
    if (exchange->bad_tick != 0 && match->endpoint.beat >= exchange->state_beat + BEATS_BETWEEN_STATES) {
        TRY(correct(match, link, error));
    }
    if (stream_backlog(&link->out) > (uint64_t)match->def.max_state_size + SPARE_BACKLOG) {
        idm_link_close(link, IDEM_LINK_DROPPED, "it has fallen too far behind");
    }
    return IDEM_OK;
}

static uint32_t span(const idem_match_def *def) {
    return def->window + 1;
}

const struct role idm_server_role = {hear, run, tell, span};
