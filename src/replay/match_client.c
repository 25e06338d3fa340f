// A client: follows the server's confirmed ticks, predicts past them, and sends its inputs in time for their
// ticks.
#include "replay/game.h"
#include "replay/match.h"

#define CATCH_UP 16            // ticks beyond the window that it may run in a beat
#define MAX_BACKLOG (1U << 16) // ticks that it keeps while it waits for a correction
#define MARGIN 2               // ticks by which an input should be early
#define MOST_DRIFT 12          // ticks by which the inputs may be off that, before they stop or jump
#define LONGEST_SILENCE 30     // beats for which the server is taken to run on unheard

static uint64_t known_tick(const idem_match *match) {
    return match->simulation.queues[0].last_tick;
}

// The game is given inputs that are aligned.
static idem_status check_input(idem_match *match, uint32_t player, const unsigned char *input, size_t size,
                               idem_error *error) {
    match->scratch.size = 0;
    TRY(list_append(&match->scratch, &match->endpoint.allocator, input, size, error));
    return idm_game_check_input(&match->simulation.game, player, match->scratch.data, error);
}

// Reads the players' changes, and either checks them or applies them to the last entries of the queues.
static idem_status read_changes(idem_match *match, struct wire_reader *body, uint64_t count, bool applies,
                                idem_error *error) {
    size_t size = match->simulation.game.input_size;
    for (uint64_t i = 0; i < count; i++) {
        uint64_t head = take_number(body);
        const unsigned char *input = head & 1 ? take_bytes(body, size) : NULL;
        if (body->has_failed || head >> 1 >= match->simulation.player_count) {
            return BREACH(error, "a tick's inputs are malformed");
        }
        if (applies) {
            idm_queue_set_last(&match->simulation.queues[head >> 1], input);
        } else if (input) {
            TRY(check_input(match, (uint32_t)(head >> 1), input, size, error));
        }
    }
    return IDEM_OK;
}

static idem_status take_server_inputs(idem_match *match, struct span inputs, idem_error *error) {
    size_t size = match->simulation.game.server_input_size;
    size_t count = size > 0 ? inputs.size / size : 0;
    if (count * size != inputs.size || count > IDEM_MAX_SERVER_INPUTS) {
        return BREACH(error, "a tick's server inputs are malformed");
    }
    for (size_t i = 0; i < count; i++) {
        TRY(check_input(match, IDEM_SERVER, inputs.data + i * size, size, error));
    }
    return idm_simulation_issue(&match->simulation, known_tick(match) + 1, inputs.data, count, error);
}

static idem_status hear_tick(idem_match *match, struct link *link, struct message *message,
                             idem_error *error) {
    struct simulation *simulation = &match->simulation;
    uint64_t tick = known_tick(match) + 1;
    uint64_t backlog = tick - simulation->confirmed_tick;
    if (match->state.phase == IDEM_MATCH_CONNECTING || backlog > MAX_BACKLOG) {
        return BREACH(error, "it sent ticks, and not the state that they follow");
    }
    if (match->state.phase == IDEM_MATCH_RUNNING && backlog > MATCH_MAX_LEAD) {
        return IDEM_UNFINISHED;
    }
    uint64_t count = take_number(&message->body);
    uint32_t hash = take_u32(&message->body);
    if (message->body.has_failed) {
        return BREACH(error, "a tick is cut short");
    }
    struct wire_reader checked = message->body;
    TRY(read_changes(match, &checked, count, false, error));
    TRY(list_make_room(&link->exchange.hashes, &match->endpoint.allocator, sizeof hash, error));
    for (uint32_t player = 0; player < simulation->player_count; player++) {
        TRY(idm_queue_reserve(&simulation->queues[player], tick, &match->endpoint.allocator, error));
    }
    TRY(take_server_inputs(match, checked.rest, error));
    list_put(&link->exchange.hashes, &hash, sizeof hash);
    for (uint32_t player = 0; player < simulation->player_count; player++) {
        idm_queue_extend(&simulation->queues[player], tick);
    }
    return read_changes(match, &message->body, count, true, error);
}

// Takes over the server's world, and the world itself if it goes into the report.
static idem_status adopt_state(idem_match *match, struct link *link, idem_world **world, idem_error *error) {
    struct exchange *exchange = &link->exchange;
    if (match->state.phase == IDEM_MATCH_CONNECTING) {
        return idm_simulation_jump(&match->simulation, *world, error);
    }
    size_t skipped = (size_t)(idem_world_tick(*world) - exchange->bad_tick);
    if (LIST_ITEMS(exchange->hashes, uint32_t)[skipped] != (uint32_t)idem_world_hash(*world)) {
        return BREACH(error, "its state does not have the hash that it gave");
    }
    if (skipped > 0) {
        TRY(idm_simulation_jump(&match->simulation, *world, error));
        list_drop_front(&exchange->hashes, (skipped + 1) * sizeof(uint32_t));
        return IDEM_OK;
    }
    TRY(idm_simulation_correct(&match->simulation, *world, error));
    TRY(idm_match_post_state(match, link, match->desync.ours, error));
    idm_desync_trace(&match->desync, *world);
    *world = NULL;
    return IDEM_OK;
}

static idem_status hear_state(idem_match *match, struct link *link, struct message *message,
                              idem_error *error) {
    struct exchange *exchange = &link->exchange;
    if (!exchange->expects_state) {
        return BREACH(error, "it sent a state unasked");
    }
    uint64_t last = match->state.phase == IDEM_MATCH_CONNECTING ? WIRE_NUMBER_LIMIT / 4 : known_tick(match);
    idem_world *world;
    TRY(idm_match_read_state(match, message, exchange->bad_tick, last, &world, error));
    idem_status status = adopt_state(match, link, &world, error);
    idem_world_destroy(world);
    TRY(status);
    exchange->expects_state = false;
    exchange->bad_tick = 0;
    match->state.phase = IDEM_MATCH_RUNNING;
    return IDEM_OK;
}

static idem_status hear(idem_match *match, struct link *link, struct message *message, idem_error *error) {
    switch (message->type) {
    case MESSAGE_TICK:
        return hear_tick(match, link, message, error);
    case MESSAGE_STATE:
        return hear_state(match, link, message, error);
    case MESSAGE_LEAVE:
        if (match->state.phase == IDEM_MATCH_RUNNING &&
            match->simulation.confirmed_tick < known_tick(match)) {
            return IDEM_UNFINISHED;
        }
        idm_link_close(link, IDEM_LINK_LEFT, "it left");
        return IDEM_OK;
    default:
        return BREACH(error, "a server may not send a message of type %d", (int)message->type);
    }
}

// The tick that the next input is for, or 0 if it is too early for one. Inputs keep to the server's clock,
// not to our world's, so a round trip longer than the window adds delay and loses nothing.
static uint64_t choose_input_tick(idem_match *match, struct link *link) {
    const struct simulation *simulation = &match->simulation;
    uint64_t silence = earlier(match->endpoint.beat - 1 - link->heard_beat, LONGEST_SILENCE);
    uint64_t due =
        earlier(link->tick, known_tick(match) + MAX_BACKLOG) + silence + link->state.round_trip + MARGIN;
    uint64_t next = simulation->guesses.last_tick + 1;
    if (link->exchange.next_tick == 0 || next + MOST_DRIFT < due) {
        link->lead = (struct average){.is_known = true};
        return later(next, due);
    }
    if (link_is_fresh(link, &match->endpoint)) {
        average_add(&link->lead, 2 * ((int64_t)next - (int64_t)due));
    }
    if (next > due + MOST_DRIFT) {
        return 0;
    }
    uint64_t behind = lead_ticks_behind(&link->lead);
    lead_shift(&link->lead, (int64_t)behind);
    return next + behind;
}

static idem_status send_input(idem_match *match, struct link *link, const void *input, idem_error *error) {
    struct input_queue *guesses = &match->simulation.guesses;
    uint64_t tick = choose_input_tick(match, link);
    if (tick == 0) {
        return IDEM_OK;
    }
    TRY(idm_queue_reserve(guesses, tick, &match->endpoint.allocator, error));
    if (tick != link->exchange.next_tick) {
        TRY(idm_link_post_number(link, &match->endpoint, MESSAGE_SKIP, tick, (struct span){0}, error));
        link->exchange.next_tick = tick;
        idm_queue_extend(guesses, tick - 1);
    }
    TRY(idm_match_post_input(match, link, input, idm_queue_input(guesses, tick - 1), error));
    idm_queue_extend(guesses, tick);
    idm_queue_set_last(guesses, input);
    match->state.input_tick = link->exchange.next_tick++;
    return IDEM_OK;
}

// A spectator predicts nothing, and works off a backlog gently.
static uint64_t choose_tick(const idem_match *match) {
    const struct simulation *simulation = &match->simulation;
    uint64_t known = known_tick(match);
    uint64_t tick = earlier(known, simulation->tick + 1 + (known - earlier(known, simulation->tick)) / 8);
    if (match->state.player != IDEM_NO_PLAYER) {
        uint64_t last_input = simulation->guesses.last_tick;
        uint64_t shown = last_input - earlier(last_input, match->def.input_delay);
        tick = later(known, earlier(shown, known + match->def.window));
    }
    return later(simulation->tick, earlier(tick, simulation->confirmed_tick + simulation->span));
}

// Confirms the ticks that have the server's hash, and asks for a correction at the first that has not.
static idem_status confirm_ticks(idem_match *match, struct link *link, idem_error *error) {
    struct simulation *simulation = &match->simulation;
    const uint32_t *hashes = LIST_ITEMS(link->exchange.hashes, uint32_t);
    size_t count = (size_t)(earlier(known_tick(match), simulation->tick) - simulation->confirmed_tick);
    size_t good = 0;
    while (good < count && hashes[good] == short_hash(match, simulation->confirmed_tick + 1 + good)) {
        good++;
    }
    list_drop_front(&link->exchange.hashes, good * sizeof *hashes);
    idm_match_confirm(match, simulation->confirmed_tick + good);
    if (good < count) {
        uint64_t tick = simulation->confirmed_tick + 1;
        TRY(idm_desync_begin(&match->desync, simulation->ring, tick, IDEM_SERVER, error));
        TRY(idm_link_post_number(link, &match->endpoint, MESSAGE_DESYNC, tick, (struct span){0}, error));
        link->exchange.bad_tick = tick;
        link->exchange.expects_state = true;
        match->state.phase = IDEM_MATCH_DESYNCED;
        match->state.desyncs++;
    }
    return IDEM_OK;
}

static void end_with_link(idem_match *match, const struct link *link) {
    idem_error reason;
    idem_link_phase phase = link->state.phase;
    idm_error_set(&reason, IDEM_OK, "the server: %s", link->state.reason);
    idm_match_end(match,
                  phase == IDEM_LINK_LEFT      ? IDEM_MATCH_ENDED
                  : phase == IDEM_LINK_REFUSED ? IDEM_MATCH_REFUSED
                                               : IDEM_MATCH_DROPPED,
                  reason.message);
}

static idem_status run(idem_match *match, const void *input, bool advances, idem_error *error) {
    struct simulation *simulation = &match->simulation;
    struct link *link = match->links;
    if (match->state.phase != IDEM_MATCH_LEAVING && !link_is_live(link)) {
        end_with_link(match, link);
    }
    if (match->state.phase != IDEM_MATCH_RUNNING && match->state.phase != IDEM_MATCH_DESYNCED) {
        return IDEM_OK;
    }
    if (link->our_number < simulation->player_count) {
        match->state.player = simulation->guessed_player = link->our_number;
    }
    TRY(input && link->is_acknowledged ? send_input(match, link, input, error) : IDEM_OK);
    if (match->state.phase == IDEM_MATCH_DESYNCED) {
        return IDEM_OK;
    }
    match->endpoint.known_tick = known_tick(match);
    TRY(idm_simulation_run(simulation, advances ? choose_tick(match) : simulation->tick, error));
    return confirm_ticks(match, link, error);
}

// The first thing that a server sends is its world.
static idem_status tell(idem_match *match, struct link *link, idem_error *error) {
    (void)error;
    link->exchange.expects_state |= match->state.phase == IDEM_MATCH_CONNECTING;
    return IDEM_OK;
}

static uint32_t span(const idem_match_def *def) {
    return def->window + CATCH_UP;
}

const struct role idm_client_role = {hear, run, tell, span};
