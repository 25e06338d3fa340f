// Carries packets between matches, badly, and checks what the matches do.
#include "replay/network.h"

#include "core/store.h"
#include "idem/state.h"

#include <string.h>

// Cheaper than an assertion that passes.
#define REQUIRE(condition, node) \
    do { \
        if (!(condition)) { \
            give_up(#condition, node); \
        } \
    } while (0)

struct flight {
    uint64_t arrival;
    uint32_t sender;
    idem_packet packet;
};

static void give_up(const char *condition, const struct node *node) {
    cr_assert_fail("%s: seed %llu, role %d, number %u, phase %d, tick %llu, confirmed %llu; %s", condition,
                   (unsigned long long)node->setup.seed, node->def.role, node->number, node->state->phase,
                   (unsigned long long)node->state->tick, (unsigned long long)node->state->confirmed_tick,
                   node->state->reason);
}

struct network *network_create(uint64_t seed, uint32_t players, struct weather weather) {
    struct network *network = idm_allocate_zeroed(NULL, sizeof *network);
    network->seed = seed;
    network->random = idem_random_seeded(seed);
    network->weather = weather;
    network->dimensions = 2;
    network->players = players;
    return network;
}

void network_destroy(struct network *network) {
    for (struct node *node = network->nodes; node < network->nodes + network->node_count; node++) {
        idem_match_destroy(node->match);
        idm_buffer_free(&node->fates, NULL);
        free(node->log);
    }
    idm_buffer_free(&network->in_flight, NULL);
    free(network);
}

static void log_tick(void *context, idem_match *match, const idem_tick *tick, uint64_t hash) {
    struct node *node = context;
    if (node->is_unchecked) {
        return;
    }
    REQUIRE(tick->number < NETWORK_TICKS && tick->number > node->last_logged && tick->server_input_count <= 4,
            node);
    node->jumps += tick->number != node->last_logged + 1;
    node->last_logged = tick->number;
    struct logged_tick *logged = &node->log[tick->number];
    logged->is_confirmed = true;
    logged->hash = hash;
    logged->gust_count = tick->server_input_count;
    memcpy(logged->inputs, tick->inputs, tick->player_count * sizeof *logged->inputs);
    memcpy(logged->present, tick->present, tick->player_count);
    for (uint32_t i = 0; i < tick->server_input_count; i++) {
        logged->gusts[i] = ((const uint8_t *)tick->server_inputs)[i];
    }
    const idem_world *world;
    if (tick->number % 32 == 0 && node->tolerated == IDEM_OK) {
        REQUIRE(idem_match_view(match, tick->number, &world, NULL) == IDEM_OK, node);
        REQUIRE(idem_world_hash((idem_world *)world) == hash, node);
        REQUIRE(idem_match_wait(match, NULL) == IDEM_INVALID, node);
    }
}

struct node *network_add(struct network *network, idem_role role, uint32_t number) {
    cr_assert_lt(network->node_count, NETWORK_NODES);
    struct node *node = &network->nodes[network->node_count++];
    *node = (struct node){.number = number,
                          .game = arena_game(network->dimensions, &node->faults),
                          .setup = arena_setup(network->players, network->has_terrain),
                          .def = idem_match_def_of(role),
                          .log = idm_allocate_zeroed(NULL, NETWORK_TICKS * sizeof *node->log)};
    node->setup.seed = network->seed;
    node->def.player = role == IDEM_ROLE_PEER ? number : IDEM_NO_PLAYER;
    node->def.timeout = 60;
    node->def.on_confirm = log_tick;
    node->def.context = node;
    return node;
}

void network_add_peers(struct network *network, uint32_t window) {
    for (uint32_t player = 0; player < network->players; player++) {
        network_add(network, IDEM_ROLE_PEER, player)->def.window = window;
    }
}

void network_add_server_and_clients(struct network *network) {
    network_add(network, IDEM_ROLE_SERVER, IDEM_SERVER)->def.max_spectators = 2;
    for (uint32_t player = 0; player < network->players; player++) {
        network_add(network, IDEM_ROLE_CLIENT, player);
    }
}

const idem_link_state *link_between(const struct node *node, const struct node *other) {
    return idem_match_get_link(node->match, other->number);
}

static bool by_chance(struct network *network, uint32_t per_cent) {
    return idem_random_below(&network->random, 100) < per_cent;
}

static void send_packets(struct network *network, const struct node *node) {
    size_t count;
    const idem_packet *packets = idem_match_packets(node->match, &count);
    for (size_t i = 0; i < count; i++) {
        REQUIRE(packets[i].size <= IDEM_PACKET_SIZE, node);
        for (int copies = 1 + by_chance(network, network->weather.duplicates); copies > 0; copies--) {
            if (!by_chance(network, network->weather.loss)) {
                struct flight *flight = buffer_extend(&network->in_flight, NULL, sizeof *flight);
                uint64_t delay =
                    network->weather.delay + idem_random_below(&network->random, network->weather.jitter + 1);
                *flight =
                    (struct flight){network->beat + delay, (uint32_t)(node - network->nodes), packets[i]};
            }
        }
    }
}

static void arrive(struct network *network, struct flight *flight) {
    struct node *from = &network->nodes[flight->sender];
    struct node *to = NULL;
    for (struct node *node = network->nodes; node < network->nodes + network->node_count; node++) {
        to = node->number == flight->packet.link ? node : to;
    }
    if (!to || !to->match || to->is_crashed || to->deaf_to >> flight->sender & 1) {
        return;
    }
    if (network->tamper) {
        network->tamper(network, from, to, &flight->packet);
    }
    idem_status status =
        idem_match_receive(to->match, from->number, flight->packet.bytes, flight->packet.size, NULL);
    REQUIRE(status == IDEM_OK || status == IDEM_DAMAGED || status == to->tolerated, to);
}

static void deliver_packets(struct network *network) {
    struct flight *flights = (struct flight *)network->in_flight.data;
    for (size_t i = 0; i < network->in_flight.size / sizeof *flights;) {
        if (flights[i].arrival > network->beat) {
            i++;
            continue;
        }
        arrive(network, &flights[i]);
        network->in_flight.size -= sizeof *flights;
        memmove(&flights[i], &flights[network->in_flight.size / sizeof *flights], sizeof *flights);
    }
}

static uint64_t digest_of(const idem_event *event) {
    return idm_hash_bytes(event, sizeof *event);
}

static void log_event(struct node *node, const idem_tracked_event *event) {
    if (event->is_first) {
        REQUIRE(event->id == node->fates.size + 1 && event->fate != IDEM_CANCELLED, node);
        buffer_extend(&node->fates, NULL, 1);
    } else {
        REQUIRE(event->id <= node->fates.size && node->fates.data[event->id - 1] == IDEM_PREDICTED, node);
        REQUIRE(event->fate != IDEM_PREDICTED, node);
    }
    node->fates.data[event->id - 1] = (unsigned char)event->fate;
    node->predicted += event->fate == IDEM_PREDICTED;
    node->cancelled += event->fate == IDEM_CANCELLED;
    if (event->fate == IDEM_CONFIRMED) {
        uint32_t score;
        memcpy(&score, event->data, sizeof score);
        REQUIRE(event->tick <= node->state->confirmed_tick, node);
        node->log[event->tick].event_digest +=
            event->event.type != 0 ? digest_of(&event->event) : arena_shot_digest(event->key, score);
    }
}

static void check_window(const struct network *network, const struct node *node) {
    const idem_match_state *state = node->state;
    if (node->def.role == IDEM_ROLE_SERVER || (node->def.role == IDEM_ROLE_PEER && node->def.window == 0)) {
        REQUIRE(state->tick <= state->confirmed_tick + node->def.window, node);
    }
    if (node->def.window == 0 && state->desyncs == 0 && node->tolerated == IDEM_OK) {
        REQUIRE(state->rollbacks == 0 && node->predicted == 0, node);
    }
    for (uint32_t player = 0; node->def.role == IDEM_ROLE_PEER && player < network->players; player++) {
        const idem_link_state *link = idem_match_get_link(node->match, player);
        REQUIRE(!link || link->has_left || state->tick <= link->input_tick + node->def.window, node);
    }
}

static void run_node(struct network *network, struct node *node) {
    struct arena_input input = arena_bot(network->seed, node->number, network->beat);
    uint64_t input_tick = node->state->input_tick;
    bool waits = node->is_paused || (node->state->should_wait && !node->ignores_pace);
    idem_error error;
    idem_status status =
        waits ? idem_match_wait(node->match, &error) : idem_match_advance(node->match, &input, &error);
    if (status != IDEM_OK && status != node->tolerated) {
        give_up(error.message, node);
    }
    node->failures += status != IDEM_OK;
    node->waits += waits;
    node->stalls += node->state->is_stalled;
    if (node->state->input_tick != input_tick && node->state->input_tick < NETWORK_TICKS) {
        node->log[node->state->input_tick].given = input;
        node->log[node->state->input_tick].was_given = true;
    }
    size_t count;
    const idem_tracked_event *events = idem_match_events(node->match, &count);
    for (size_t i = 0; i < count && !node->is_unchecked; i++) {
        log_event(node, &events[i]);
    }
    if (status == IDEM_OK && !node->is_unchecked) {
        check_window(network, node);
    }
    send_packets(network, node);
}

static void start_node(struct node *node) {
    idem_error error;
    idem_status status = idem_match_create(&node->game, &node->setup, &node->def, &node->match, &error);
    if (status != IDEM_OK && status == node->tolerated) {
        node->failures++;
        status = idem_match_create(&node->game, &node->setup, &node->def, &node->match, &error);
    }
    cr_assert_eq(status, IDEM_OK, "%s", error.message);
    node->state = idem_match_get_state(node->match);
}

void network_run(struct network *network, uint32_t beats) {
    for (; beats > 0; beats--) {
        network->beat++;
        deliver_packets(network);
        for (struct node *node = network->nodes; node < network->nodes + network->node_count; node++) {
            if (!node->match) {
                start_node(node);
            }
            if (!node->is_crashed && (node->slowness == 0 || network->beat % node->slowness != 0)) {
                run_node(network, node);
            }
        }
    }
}

void network_run_until(struct network *network, uint64_t tick) {
    for (uint64_t beats = 0;; beats++) {
        network_run(network, 1);
        const struct node *slow = NULL;
        for (const struct node *node = network->nodes; node < network->nodes + network->node_count; node++) {
            bool is_playing = !node->is_crashed && node->state->phase < IDEM_MATCH_ENDED;
            slow = is_playing && node->state->confirmed_tick < tick ? node : slow;
        }
        if (!slow) {
            return;
        }
        REQUIRE(beats < 100 * tick + 1000, slow);
    }
}

// A peer that has gone may have confirmed more than the others counted.
static uint64_t last_shared_tick(const struct node *reference, const struct node *node) {
    const idem_link_state *link = link_between(reference, node);
    return node->def.role == IDEM_ROLE_PEER && link && link->has_left ? link->left_tick : UINT64_MAX;
}

static void check_tick(const struct node *node, const struct logged_tick *expected, uint64_t tick,
                       uint64_t hash, uint64_t events) {
    const struct logged_tick *logged = &node->log[tick];
    REQUIRE(logged->hash == hash, node);
    REQUIRE(memcmp(logged->inputs, expected->inputs, sizeof logged->inputs) == 0, node);
    REQUIRE(memcmp(logged->present, expected->present, sizeof logged->present) == 0, node);
    REQUIRE(logged->gust_count == expected->gust_count && memcmp(logged->gusts, expected->gusts, 4) == 0,
            node);
    REQUIRE(logged->event_digest == events, node);
    if (node->def.role != IDEM_ROLE_CLIENT && node->def.player != IDEM_NO_PLAYER) {
        REQUIRE(logged->present[node->def.player], node);
        REQUIRE(memcmp(&logged->inputs[node->def.player], &logged->given, sizeof logged->given) == 0, node);
    }
}

void network_check(const struct network *network, const struct node *reference) {
    struct arena_faults faults = {.litter = reference->faults.litter};
    idem_game game = arena_game(network->dimensions, &faults);
    idem_setup setup = arena_setup(network->players, network->has_terrain);
    setup.seed = network->seed;
    idem_world *world;
    cr_assert_eq(idem_game_start(&game, &setup, &world, NULL), IDEM_OK);
    REQUIRE(reference->last_logged > 0 && reference->jumps == 0, reference);
    for (uint64_t number = 1; number <= reference->last_logged; number++) {
        const struct logged_tick *logged = &reference->log[number];
        idem_tick tick = {sizeof tick,   network->players,   number, logged->inputs, logged->present,
                          logged->gusts, logged->gust_count, NULL};
        REQUIRE(idem_game_tick(&game, world, &tick, NULL) == IDEM_OK, reference);
        size_t count;
        const idem_event *events = idem_world_events(world, &count);
        uint64_t digest = arena_read(world).shot_digest;
        for (size_t i = 0; i < count; i++) {
            digest += digest_of(&events[i]);
        }
        for (const struct node *node = network->nodes; node < network->nodes + network->node_count; node++) {
            if (node->log[number].is_confirmed && number <= last_shared_tick(reference, node)) {
                check_tick(node, logged, number, idem_world_hash(world), digest);
            }
        }
    }
    for (const struct node *node = network->nodes; node < network->nodes + network->node_count; node++) {
        bool has_ended = node->state->phase >= IDEM_MATCH_ENDED;
        REQUIRE(!has_ended || node->fates.size == 0 ||
                    !memchr(node->fates.data, IDEM_PREDICTED, node->fates.size),
                node);
    }
    idem_world_destroy(world);
}
