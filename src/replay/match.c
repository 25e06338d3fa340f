// Makes, reads and destroys matches.
#include "replay/match.h"

#include "core/store.h"
#include "replay/game.h"
#include "replay/tracker.h"

#define MAX_WINDOW 128
#define MAX_HISTORY 4096
#define MAX_SPECTATORS 4096
#define LEAST_TIMEOUT 8

void idem_match_def_init(idem_match_def *def, size_t size, idem_role role) {
    idem_tracker_def tracker = idem_tracker_def_default();
    idem_match_def defaults = {.role = role,
                               .player = role == IDEM_ROLE_PEER ? 0 : IDEM_NO_PLAYER,
                               .input_delay = 2,
                               .window = 8,
                               .history = role == IDEM_ROLE_SERVER ? 64 : 0,
                               .timeout = 300,
                               .max_state_size = 256U << 20,
                               .event_tolerance = tracker.tolerance,
                               .event_types = tracker.types};
    idm_def_write(def, size, &defaults, sizeof defaults);
}

static idem_status check_def(const idem_match_def *def, uint32_t player_count, idem_error *error) {
    TRY(idm_require_count((uint32_t)def->role, IDEM_ROLE_PEER, IDEM_ROLE_CLIENT, "role", error));
    if (def->role == IDEM_ROLE_CLIENT && def->player != IDEM_NO_PLAYER) {
        return FAIL(error, IDEM_INVALID, "player is set, but a client is given its number by the server");
    }
    if (def->role == IDEM_ROLE_PEER || def->player != IDEM_NO_PLAYER) {
        TRY(idm_require_count(def->player, 0, player_count - 1, "player", error));
    }
    TRY(idm_require_count(def->input_delay, 0, MAX_WINDOW, "input_delay", error));
    TRY(idm_require_count(def->window, 0, MAX_WINDOW, "window", error));
    TRY(idm_require_count(def->history, 0, MAX_HISTORY, "history", error));
    TRY(idm_require_count(def->max_spectators, 0, def->role == IDEM_ROLE_SERVER ? MAX_SPECTATORS : 0,
                          "max_spectators", error));
    TRY(idm_require_count(def->event_tolerance, 0, MAX_EVENT_TOLERANCE, "event_tolerance", error));
    TRY(idm_require_count(def->max_state_size, 1, INT32_MAX, "max_state_size", error));
    return idm_require_count(def->timeout, LEAST_TIMEOUT, UINT32_MAX, "timeout", error);
}

static struct terms terms_of(const idem_game *game, const idem_setup *setup, uint64_t start_hash) {
    struct terms terms = {.revision = game->revision,
                          .input_size = game->input_size,
                          .server_input_size = game->server_input_size,
                          .player_count = setup->player_count,
                          .level_hash = idm_hash_bytes(setup->level, setup->level_size),
                          .settings_hash = idm_hash_bytes(setup->settings, setup->settings_size),
                          .seed = setup->seed,
                          .start_hash = start_hash};
    idm_copy_name(terms.name, game->name);
    idm_copy_name(terms.version, game->version);
    return terms;
}

static idem_status make_links(idem_match *match, idem_error *error) {
    const idem_match_def *def = &match->def;
    bool is_client = def->role == IDEM_ROLE_CLIENT;
    uint32_t count =
        is_client ? 1
                  : match->simulation.player_count + def->max_spectators - (def->player != IDEM_NO_PLAYER);
    match->links = idm_allocate_zeroed(&match->endpoint.allocator, count * sizeof *match->links);
    if (!match->links) {
        return FAIL_MEMORY(error);
    }
    match->link_count = count;
    for (uint32_t i = 0; i < count; i++) {
        idm_link_init(&match->links[i], &match->endpoint, is_client ? IDEM_SERVER : i + (i >= def->player));
    }
    return IDEM_OK;
}

struct link *idm_match_find_link(const idem_match *match, uint32_t number) {
    uint32_t index = match->def.role == IDEM_ROLE_CLIENT ? 0 : number - (number > match->def.player);
    return index < match->link_count && match->links[index].number == number ? &match->links[index] : NULL;
}

// The ticks before the first input takes effect have inputs of zeros.
static idem_status seat_own_player(idem_match *match, idem_error *error) {
    static const unsigned char zeros[IDEM_MAX_INPUT_SIZE] = {0};
    struct input_queue *queue = &match->simulation.queues[match->def.player];
    idm_queue_set_last(queue, zeros);
    return idm_queue_push(queue, match->def.input_delay, zeros, &match->endpoint.allocator, error);
}

static idem_status fill_match(idem_match *match, const idem_game *game, const idem_setup *setup,
                              idem_error *error) {
    static const struct role *const roles[] = {[IDEM_ROLE_PEER] = &idm_peer_role,
                                               [IDEM_ROLE_SERVER] = &idm_server_role,
                                               [IDEM_ROLE_CLIENT] = &idm_client_role};
    const idem_match_def *def = &match->def;
    match->role = roles[def->role];
    TRY(idm_simulation_init(&match->simulation, game, setup, def, match->role->span(def), error));
    TRY(idem_world_save(match->simulation.world, &match->start, error));
    match->state = (idem_match_state){.size = sizeof match->state,
                                      .phase = def->role == IDEM_ROLE_SERVER ? IDEM_MATCH_RUNNING
                                                                             : IDEM_MATCH_CONNECTING,
                                      .player = def->player,
                                      .confirmed_hash = idem_ring_hash(match->simulation.ring, 0)};
    match->endpoint.terms = terms_of(game, setup, match->state.confirmed_hash);
    TRY(make_links(match, error));
    return def->player == IDEM_NO_PLAYER ? IDEM_OK : seat_own_player(match, error);
}

idem_status idem_match_create(const idem_game *given_game, const idem_setup *given_setup,
                              const idem_match_def *given_def, idem_match **match, idem_error *error) {
    TRY(require(match, "match", error));
    *match = NULL;
    idem_game game;
    idem_setup setup;
    idem_match_def def = idem_match_def_of(IDEM_ROLE_PEER);
    TRY(idm_game_read(given_game, &game, error));
    TRY(idm_setup_read(given_setup, &setup, error));
    TRY(idm_def_read(&def, sizeof def, sizeof def, given_def, "def", error));
    TRY(check_def(&def, setup.player_count, error));
    idem_match *made = idm_allocate_zeroed(&setup.allocator, sizeof *made);
    if (!made) {
        return FAIL_MEMORY(error);
    }
    made->def = def;
    made->endpoint = (struct endpoint){.allocator = setup.allocator,
                                       .role = def.role,
                                       .number = def.role == IDEM_ROLE_SERVER ? IDEM_SERVER : def.player,
                                       .nonce = def.nonce};
    idem_status status = fill_match(made, &game, &setup, error);
    if (status == IDEM_OK) {
        *match = made;
    } else {
        idem_match_destroy(made);
    }
    return status;
}

void idem_match_destroy(idem_match *match) {
    if (!match) {
        return;
    }
    idem_allocator allocator = match->endpoint.allocator;
    for (uint32_t i = 0; i < match->link_count; i++) {
        idm_link_free(&match->links[i], &match->endpoint);
    }
    idm_release(&allocator, match->links, match->link_count * sizeof *match->links);
    idm_buffer_free(&match->endpoint.packets, &allocator);
    idm_buffer_free(&match->scratch, &allocator);
    idem_bytes_free(&match->start);
    idm_desync_free(&match->desync);
    idm_simulation_free(&match->simulation);
    idm_release(&allocator, match, sizeof *match);
}

const idem_packet *idem_match_packets(const idem_match *match, size_t *count) {
    if (count) {
        *count = match ? LIST_COUNT(match->endpoint.packets, idem_packet) : 0;
    }
    return match ? LIST_ITEMS(match->endpoint.packets, idem_packet) : NULL;
}

const idem_tracked_event *idem_match_events(const idem_match *match, size_t *count) {
    if (count) {
        *count = match ? match->event_count : 0;
    }
    return match ? match->events : NULL;
}

const idem_world *idem_match_world(const idem_match *match) {
    return match ? match->simulation.world : NULL;
}

idem_status idem_match_view(idem_match *match, uint64_t tick, const idem_world **world, idem_error *error) {
    TRY(require(match, "match", error));
    return idem_ring_view(match->simulation.ring, tick, world, error);
}

const idem_match_state *idem_match_get_state(const idem_match *match) {
    return match ? &match->state : NULL;
}

const idem_link_state *idem_match_get_link(const idem_match *match, uint32_t link) {
    const struct link *found = match ? idm_match_find_link(match, link) : NULL;
    return found ? &found->state : NULL;
}

const idem_desync *idem_match_desync(const idem_match *match) {
    return match && match->desync.is_found ? &match->desync.report : NULL;
}
