// A match's beat, and the other calls that change it.
#include "replay/game.h"
#include "replay/match.h"

#include <inttypes.h>
#include <stdio.h>

#define BEATS_BETWEEN_WAITS 6 // so that slowing down is not felt as a halt

static idem_status require_idle(const idem_match *match, idem_error *error) {
    TRY(require(match, "match", error));
    return match->is_beating ? FAIL(error, IDEM_INVALID, "match is in a beat, and cannot be changed")
                             : IDEM_OK;
}

static idem_status require_link(const idem_match *match, uint32_t number, struct link **link,
                                idem_error *error) {
    TRY(require_idle(match, error));
    *link = idm_match_find_link(match, number);
    return *link ? IDEM_OK
                 : FAIL(error, IDEM_INVALID, "link is %" PRIu32 ", which this match does not have", number);
}

idem_status idem_match_receive(idem_match *match, uint32_t number, const void *bytes, size_t size,
                               idem_error *error) {
    struct link *link;
    TRY(require_link(match, number, &link, error));
    TRY(size > 0 ? require(bytes, "bytes", error) : IDEM_OK);
    return idm_link_receive(link, &match->endpoint, (struct span){bytes, size}, error);
}

idem_status idem_match_disconnect(idem_match *match, uint32_t number, idem_error *error) {
    struct link *link;
    TRY(require_link(match, number, &link, error));
    idm_link_close(link, IDEM_LINK_DROPPED, "it was disconnected");
    return IDEM_OK;
}

idem_status idem_match_leave(idem_match *match, idem_error *error) {
    TRY(require_idle(match, error));
    if (match->state.phase < IDEM_MATCH_LEAVING) {
        match->state.phase = IDEM_MATCH_LEAVING;
        match->endpoint.is_leaving = true;
    }
    return IDEM_OK;
}

idem_status idem_match_issue(idem_match *match, const void *server_input, idem_error *error) {
    TRY(require_idle(match, error));
    TRY(require(server_input, "server_input", error));
    struct simulation *simulation = &match->simulation;
    if (match->def.role != IDEM_ROLE_SERVER || match->state.phase != IDEM_MATCH_RUNNING) {
        return FAIL(error, IDEM_INVALID, "match is not a running server");
    }
    if (simulation->game.server_input_size == 0) {
        return FAIL(error, IDEM_INVALID, "game.server_input_size is 0");
    }
    TRY(idm_game_check_input(&simulation->game, IDEM_SERVER, server_input, error));
    if (idm_simulation_issued_count(simulation, simulation->tick + 1) == IDEM_MAX_SERVER_INPUTS) {
        return FAIL(error, IDEM_LIMIT, "the next tick has %d server inputs already", IDEM_MAX_SERVER_INPUTS);
    }
    return idm_simulation_issue(simulation, simulation->tick + 1, server_input, 1, error);
}

void idm_match_end(idem_match *match, idem_match_phase phase, const char *reason) {
    match->state.phase = phase;
    snprintf(match->state.reason, sizeof match->state.reason, "%s", reason);
    for (LINKS_OF(link, match)) {
        idm_link_close(link, IDEM_LINK_DROPPED, "the match has ended");
    }
}

void idm_match_confirm(idem_match *match, uint64_t tick) {
    struct simulation *simulation = &match->simulation;
    while (simulation->confirmed_tick < tick) {
        uint64_t number = ++simulation->confirmed_tick;
        match->state.confirmed_tick = number;
        match->state.confirmed_hash = idem_ring_hash(simulation->ring, number);
        if (match->def.on_confirm) {
            idem_tick inputs = tick_of_inputs(inputs_used(simulation, number), &simulation->game, number);
            match->def.on_confirm(match->def.context, match, &inputs, match->state.confirmed_hash);
        }
    }
    idem_tracker_confirm(simulation->tracker, simulation->confirmed_tick);
}

idem_status idm_match_take_input(idem_match *match, const void *input, idem_error *error) {
    struct input_queue *queue = &match->simulation.queues[match->def.player];
    if (queue->last_tick <= match->simulation.tick + match->def.input_delay) {
        TRY(idm_queue_push(queue, queue->last_tick + 1, input, &match->endpoint.allocator, error));
        match->state.input_tick = queue->last_tick;
    }
    return IDEM_OK;
}

static idem_status tell_links(idem_match *match, idem_error *error) {
    for (LINKS_OF(link, match)) {
        if (link_is_live(link) && !link->exchange.has_sent_leave) {
            TRY(match->role->tell(match, link, error));
        }
    }
    return IDEM_OK;
}

static idem_status hear_links(idem_match *match, idem_error *error) {
    for (LINKS_OF(link, match)) {
        if (match->endpoint.is_leaving) {
            link->in.bytes.size = 0;
        }
        TRY(idm_match_read_messages(match, link, error));
        if (link_is_open(link) && match->endpoint.beat - link->heard_beat > match->def.timeout) {
            idm_link_close(link, IDEM_LINK_TIMED_OUT, "it timed out");
        }
    }
    return IDEM_OK;
}

// A link is done with when it has acknowledged our goodbye, and so all before it.
static idem_status say_goodbye(idem_match *match, idem_error *error) {
    bool is_done = true;
    for (LINKS_OF(link, match)) {
        if (link_is_open(link) && !link->exchange.has_sent_leave) {
            TRY(idm_link_post(link, &match->endpoint, MESSAGE_LEAVE, (struct span){0}, error));
            link->exchange.has_sent_leave = true;
        }
        if (!link_is_open(link) || stream_backlog(&link->out) == 0) {
            idm_link_close(link, link_is_open(link) ? IDEM_LINK_LEFT : IDEM_LINK_DROPPED, "we left");
        }
        is_done &= !link_is_live(link);
    }
    if (is_done) {
        idm_match_end(match, IDEM_MATCH_ENDED, "we left");
    }
    return IDEM_OK;
}

static idem_status play(idem_match *match, const void *input, bool advances, idem_error *error) {
    if (match->state.phase < IDEM_MATCH_ENDED) {
        TRY(tell_links(match, error)); // what a failed beat left unsaid, while the ring still has it
        idm_simulation_forget(&match->simulation);
        TRY(hear_links(match, error));
        TRY(match->role->run(match, input, advances, error));
        TRY(tell_links(match, error));
    }
    if (match->state.phase == IDEM_MATCH_LEAVING) {
        TRY(say_goodbye(match, error));
    }
    if (match->state.phase >= IDEM_MATCH_ENDED) {
        TRY(idm_simulation_stop(&match->simulation, error));
    }
    return IDEM_OK;
}

static idem_status send_packets(idem_match *match, idem_error *error) {
    match->endpoint.tick = match->simulation.tick;
    for (LINKS_OF(link, match)) {
        if (!link_is_live(link)) {
            idm_link_free(link, &match->endpoint);
        }
        TRY(idm_link_send(link, &match->endpoint, error));
    }
    return IDEM_OK;
}

static void keep_pace(idem_match *match, bool advances) {
    bool has_waited = match->state.should_wait && !advances;
    bool is_ahead = false;
    if (has_waited) {
        match->waited_beat = match->endpoint.beat;
    }
    for (LINKS_OF(link, match)) {
        lead_shift(&link->lead, has_waited ? -1 : 0);
        is_ahead |= link_is_open(link) && lead_is_ahead(&link->lead);
    }
    match->state.should_wait = is_ahead && match->state.phase == IDEM_MATCH_RUNNING &&
                               match->endpoint.beat >= match->waited_beat + BEATS_BETWEEN_WAITS;
}

static void update_state(idem_match *match, bool advances) {
    const struct simulation *simulation = &match->simulation;
    idem_match_state *state = &match->state;
    uint64_t tick = idem_world_tick(simulation->world);
    state->is_stalled = advances && tick <= state->tick;
    state->tick = tick;
    state->confirmed_tick = simulation->confirmed_tick;
    state->confirmed_hash = idem_ring_hash(simulation->ring, simulation->confirmed_tick);
    state->rolled_back = (uint32_t)(simulation->rolled_back_ticks - state->resimulated_ticks);
    state->rollbacks = simulation->rollbacks;
    state->resimulated_ticks = simulation->rolled_back_ticks;
    keep_pace(match, advances);
}

// Packets go out even if the game fails, so that the links stay up. Events wait for a beat that succeeds.
static idem_status beat(idem_match *match, const void *input, bool advances, idem_error *error) {
    match->is_beating = true;
    match->endpoint.beat++;
    match->endpoint.packets.size = 0;
    match->event_count = 0;
    idem_status played = play(match, input, advances, error);
    idem_status sent = send_packets(match, played == IDEM_OK ? error : NULL);
    idem_status status = played == IDEM_OK ? sent : played;
    if (status == IDEM_OK) {
        status = idem_tracker_deliver(match->simulation.tracker, &match->events, &match->event_count, error);
    }
    update_state(match, advances);
    match->is_beating = false;
    return status;
}

idem_status idem_match_advance(idem_match *match, const void *input, idem_error *error) {
    TRY(require_idle(match, error));
    if (match->state.player == IDEM_NO_PLAYER) {
        return beat(match, NULL, true, error);
    }
    TRY(require(input, "input", error));
    TRY(idm_game_check_input(&match->simulation.game, match->state.player, input, error));
    return beat(match, input, true, error);
}

idem_status idem_match_wait(idem_match *match, idem_error *error) {
    TRY(require_idle(match, error));
    return beat(match, NULL, false, error);
}
