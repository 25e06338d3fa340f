// A peer: sends its inputs and hashes to every other, and confirms the ticks whose inputs all of them hold.
#include "replay/match.h"

static struct input_queue *own_queue(idem_match *match) {
    return &match->simulation.queues[match->def.player];
}

static idem_status hear_input(idem_match *match, struct link *link, struct message *message,
                              idem_error *error) {
    struct input_queue *queue = &match->simulation.queues[link->number];
    if (queue->last_tick >= match->simulation.tick + MATCH_MAX_LEAD) {
        return BREACH(error, "its inputs are over %d ticks ahead", MATCH_MAX_LEAD);
    }
    TRY(idm_match_read_input(match, link, message, error));
    TRY(idm_queue_push(queue, queue->last_tick + 1, link->exchange.input.data, &match->endpoint.allocator,
                       error));
    link->state.input_tick = queue->last_tick;
    return IDEM_OK;
}

static idem_status hear_hash(idem_match *match, struct link *link, struct message *message,
                             idem_error *error) {
    struct exchange *exchange = &link->exchange;
    uint32_t hash = take_u32(&message->body);
    uint64_t tick = exchange->verified_tick + LIST_COUNT(exchange->hashes, uint32_t) + 1;
    if (!was_read_whole(&message->body) || tick > exchange->sent_tick) {
        return BREACH(error, "a hash is malformed, or of a tick that it lacks our input for");
    }
    TRY(list_append(&exchange->hashes, &match->endpoint.allocator, &hash, sizeof hash, error));
    // A state follows a hash that differs, and it may see that before we can.
    exchange->expects_state |= exchange->bad_tick == 0;
    return IDEM_OK;
}

static idem_status hear_state(idem_match *match, struct link *link, struct message *message,
                              idem_error *error) {
    struct exchange *exchange = &link->exchange;
    if (!exchange->expects_state || exchange->hashes.size == 0) {
        return BREACH(error, "it sent a state, though no hash differs");
    }
    if (exchange->bad_tick == 0) {
        return IDEM_UNFINISHED;
    }
    TRY(idm_match_trace_desync(match, link, exchange->bad_tick, message, error));
    exchange->expects_state = false;
    return IDEM_OK;
}

static idem_status hear(idem_match *match, struct link *link, struct message *message, idem_error *error) {
    switch (message->type) {
    case MESSAGE_INPUT:
        return hear_input(match, link, message, error);
    case MESSAGE_HASH:
        return hear_hash(match, link, message, error);
    case MESSAGE_GONE:
        return idm_departures_hear(match, link, message, error);
    case MESSAGE_STATE:
        return hear_state(match, link, message, error);
    case MESSAGE_LEAVE:
        idm_link_close(link, IDEM_LINK_LEFT, "it left");
        return IDEM_OK;
    default:
        return BREACH(error, "a peer may not send a message of type %d", (int)message->type);
    }
}

static bool has_differing_link(const idem_match *match) {
    for (LINKS_OF(link, match)) {
        if (link_is_live(link) && link->exchange.bad_tick != 0) {
            return true;
        }
    }
    return false;
}

static idem_status compare_hashes(idem_match *match, struct link *link, idem_error *error) {
    struct exchange *exchange = &link->exchange;
    while (exchange->bad_tick == 0 && exchange->hashes.size > 0 &&
           exchange->verified_tick < match->simulation.confirmed_tick) {
        uint64_t tick = exchange->verified_tick + 1;
        if (LIST_ITEMS(exchange->hashes, uint32_t)[0] == short_hash(match, tick)) {
            list_drop_front(&exchange->hashes, sizeof(uint32_t));
            exchange->verified_tick = tick;
            continue;
        }
        if (!has_differing_link(match)) {
            TRY(idm_desync_begin(&match->desync, match->simulation.ring, tick, link->number, error));
            match->state.desyncs++;
        }
        exchange->bad_tick = tick;
    }
    return IDEM_OK;
}

// With no link left, a peer plays on alone, unless it is the one that the others turned away. After a refusal
// it does not wait for ever for the rest, who may exist only in its own setup.
static void end_if_shut_out(idem_match *match) {
    const struct link *refusing = NULL;
    bool is_dropped = false;
    bool is_waiting = false;
    for (LINKS_OF(link, match)) {
        if (link_is_open(link)) {
            return;
        }
        is_waiting |= link_is_live(link);
        is_dropped |= link->state.phase == IDEM_LINK_DROPPED_US && !link->state.has_left;
        refusing = link->state.phase == IDEM_LINK_REFUSED ? link : refusing;
    }
    if (refusing && match->state.phase == IDEM_MATCH_CONNECTING) {
        if (!is_waiting || match->endpoint.beat - refusing->heard_beat > match->def.timeout) {
            idm_match_end(match, IDEM_MATCH_REFUSED, refusing->state.reason);
        }
    } else if (is_dropped && !is_waiting) {
        idm_match_end(match, IDEM_MATCH_DROPPED, "the others dropped us");
    }
}

static idem_status update_phase(idem_match *match, idem_error *error) {
    bool is_waiting = false;
    for (LINKS_OF(link, match)) {
        is_waiting |= link->state.phase == IDEM_LINK_WAITING;
        TRY(link_is_live(link) ? compare_hashes(match, link, error) : IDEM_OK);
    }
    if (!is_waiting) {
        match->state.phase = has_differing_link(match) ? IDEM_MATCH_DESYNCED : IDEM_MATCH_RUNNING;
    }
    return IDEM_OK;
}

struct horizon {
    uint64_t known;  // we hold everyone's inputs up to this tick,
    uint64_t final;  // and so does every other peer, so no departure can take them back
    uint64_t needed; // the oldest tick that must stay in the ring
};

static struct horizon find_horizon(idem_match *match) {
    const struct simulation *simulation = &match->simulation;
    struct horizon horizon = {own_queue(match)->last_tick, UINT64_MAX, simulation->confirmed_tick};
    uint32_t others = 0;
    bool is_settled = true;
    for (LINKS_OF(link, match)) {
        if (!link->state.has_left) {
            horizon.known = earlier(horizon.known, simulation->queues[link->number].last_tick);
            is_settled &= link_is_live(link);
        }
        if (link_is_live(link)) {
            horizon.final = earlier(horizon.final, link->known_tick);
            horizon.needed = earlier(horizon.needed, link->exchange.verified_tick);
            others++;
        }
    }
    // With one other peer there is no third to disagree about it.
    horizon.final = others < 2 ? horizon.known : earlier(horizon.final, horizon.known);
    horizon.final =
        is_settled ? later(horizon.final, simulation->confirmed_tick) : simulation->confirmed_tick;
    return horizon;
}

static idem_status run_ticks(idem_match *match, const void *input, bool advances, idem_error *error) {
    struct simulation *simulation = &match->simulation;
    TRY(advances ? idm_match_take_input(match, input, error) : IDEM_OK);
    struct horizon horizon = find_horizon(match);
    uint64_t limit = match->def.window > 0 ? horizon.known + match->def.window : horizon.final;
    limit = earlier(limit, horizon.needed + simulation->span);
    TRY(idm_simulation_run(simulation, simulation->tick + (advances && simulation->tick < limit), error));
    idm_match_confirm(match, earlier(horizon.final, simulation->tick));
    return IDEM_OK;
}

static idem_status run(idem_match *match, const void *input, bool advances, idem_error *error) {
    if (match->state.phase == IDEM_MATCH_LEAVING) {
        return IDEM_OK;
    }
    end_if_shut_out(match);
    if (match->state.phase >= IDEM_MATCH_ENDED) {
        return IDEM_OK;
    }
    TRY(idm_departures_settle(match, error));
    TRY(update_phase(match, error));
    if (match->state.phase == IDEM_MATCH_RUNNING) {
        TRY(run_ticks(match, input, advances, error));
        TRY(update_phase(match, error));
    }
    match->endpoint.known_tick = find_horizon(match).known;
    for (LINKS_OF(link, match)) {
        if (link_is_fresh(link, &match->endpoint) && link->is_acknowledged) {
            lead_add_mutual(&link->lead, (int64_t)match->simulation.tick - (int64_t)link->tick,
                            link->their_lead);
        }
    }
    return IDEM_OK;
}

static idem_status tell(idem_match *match, struct link *link, idem_error *error) {
    struct exchange *exchange = &link->exchange;
    const struct input_queue *queue = own_queue(match);
    for (; exchange->sent_tick < queue->last_tick; exchange->sent_tick++) {
        TRY(idm_match_post_input(match, link, idm_queue_input(queue, exchange->sent_tick + 1),
                                 idm_queue_input(queue, exchange->sent_tick), error));
    }
    for (; exchange->hashed_tick < match->simulation.confirmed_tick; exchange->hashed_tick++) {
        unsigned char hash[4];
        store_u32(hash, short_hash(match, exchange->hashed_tick + 1));
        TRY(idm_link_post(link, &match->endpoint, MESSAGE_HASH, (struct span){hash, sizeof hash}, error));
    }
    if (exchange->bad_tick != 0 && !exchange->has_sent_state) {
        const idem_world *ours;
        TRY(idem_ring_view(match->simulation.ring, exchange->bad_tick, &ours, error));
        TRY(idm_match_post_state(match, link, ours, error));
        exchange->has_sent_state = true;
    }
    return match->endpoint.is_leaving ? IDEM_OK : idm_departures_tell(match, link, error);
}

// A tick's hash is back after three trips: of its inputs, of the word that all hold them, and its own.
static uint32_t span(const idem_match_def *def) {
    return 3 * (def->window + def->input_delay) + 8;
}

const struct role idm_peer_role = {hear, run, tell, span};
