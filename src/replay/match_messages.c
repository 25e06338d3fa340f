// Splits a link's stream into messages, and handles the inputs and states that several roles exchange.
#include "replay/game.h"
#include "replay/match.h"
#include "replay/ring.h"
#include "replay/zstd_frame.h"

#include <inttypes.h>

static uint64_t largest_body(const idem_match *match, const struct link *link, enum message_type type) {
    const idem_game *game = &match->simulation.game;
    uint64_t players = match->simulation.player_count;
    switch (type) {
    case MESSAGE_INPUT:
        return game->input_size;
    case MESSAGE_GONE:
        return players * 2 * VARINT_MAX_SIZE;
    case MESSAGE_LEAVE:
        return 0;
    case MESSAGE_STATE:
        return link->exchange.expects_state ? match->def.max_state_size : 0;
    case MESSAGE_TICK:
        return match->def.role != IDEM_ROLE_CLIENT
                   ? 0
                   : (2 + players) * VARINT_MAX_SIZE + players * game->input_size +
                         (uint64_t)IDEM_MAX_SERVER_INPUTS * game->server_input_size;
    default:
        return VARINT_MAX_SIZE;
    }
}

// IDEM_UNFINISHED if it has not all arrived.
static idem_status take_message(const idem_match *match, struct link *link, struct wire_reader *stream,
                                struct message *message, idem_error *error) {
    size_t available = stream->rest.size;
    uint64_t head = take_varint(stream);
    if (stream->has_failed) {
        return available < VARINT_MAX_SIZE ? IDEM_UNFINISHED : BREACH(error, "a message has no valid head");
    }
    message->type = (enum message_type)(head & ((1U << MESSAGE_TYPE_BITS) - 1));
    uint64_t size = head >> MESSAGE_TYPE_BITS;
    if (size > largest_body(match, link, message->type)) {
        return BREACH(error, "a message of type %d has %" PRIu64 " bytes, too many", (int)message->type,
                      size);
    }
    link->in.awaited = (size_t)size;
    const unsigned char *body = take_bytes(stream, (size_t)size);
    message->body = (struct wire_reader){{body, (size_t)size}, false};
    return body ? IDEM_OK : IDEM_UNFINISHED;
}

idem_status idm_match_read_messages(idem_match *match, struct link *link, idem_error *error) {
    struct span unread = span_of(&link->in.bytes);
    idem_error fault = {0};
    idem_status status = IDEM_OK;
    while (status == IDEM_OK && link_is_open(link) && unread.size > 0) {
        struct wire_reader stream = {unread, false};
        struct message message;
        status = take_message(match, link, &stream, &message, &fault);
        status = status == IDEM_OK ? match->role->hear(match, link, &message, &fault) : status;
        if (status == IDEM_OK) {
            unread = stream.rest;
            link->in.awaited = 0;
        }
    }
    list_drop_front(&link->in.bytes, link->in.bytes.size - unread.size);
    if (status == IDEM_OUT_OF_MEMORY) {
        return FAIL_MEMORY(error);
    }
    if (status != IDEM_OK && status != IDEM_UNFINISHED) {
        idm_error_prefix(&fault, "it broke the rules: ");
        idm_link_close(link, IDEM_LINK_DROPPED, fault.message);
    }
    return IDEM_OK;
}

idem_status idm_match_post_input(idem_match *match, struct link *link, const void *input,
                                 const void *previous, idem_error *error) {
    size_t size = match->simulation.game.input_size;
    struct span body = {input, memcmp(input, previous, size) == 0 ? 0 : size};
    return idm_link_post(link, &match->endpoint, MESSAGE_INPUT, body, error);
}

idem_status idm_match_read_input(idem_match *match, struct link *link, struct message *message,
                                 idem_error *error) {
    const idem_game *game = &match->simulation.game;
    struct buffer *input = &link->exchange.input;
    if (input->size == 0) {
        if (!buffer_extend(input, &match->endpoint.allocator, game->input_size)) {
            return FAIL_MEMORY(error);
        }
        memset(input->data, 0, input->size);
    }
    if (message->body.rest.size == 0) {
        return IDEM_OK;
    }
    if (message->body.rest.size != input->size) {
        return BREACH(error, "an input has %zu bytes, not %zu", message->body.rest.size, input->size);
    }
    memcpy(input->data, message->body.rest.data, input->size);
    return idm_game_check_input(game, link->number, input->data, error);
}

idem_status idm_match_post_state(idem_match *match, struct link *link, const idem_world *world,
                                 idem_error *error) {
    idem_bytes delta;
    TRY(idem_world_save_delta(world, match->start.data, match->start.size, &delta, error));
    idem_status status =
        idm_link_post(link, &match->endpoint, MESSAGE_STATE, (struct span){delta.data, delta.size}, error);
    idem_bytes_free(&delta);
    return status;
}

static idem_status load_state(const idem_match *match, struct span delta, idem_world *world,
                              idem_error *error) {
    if (delta.size > IDEM_FILE_HEADER_SIZE) {
        struct span packed = {delta.data + IDEM_FILE_HEADER_SIZE, delta.size - IDEM_FILE_HEADER_SIZE};
        size_t frame_size;
        uint64_t size;
        if (idm_zstd_measure(packed, &frame_size, &size) && size > match->def.max_state_size) {
            return BREACH(error, "its state unpacks to %" PRIu64 " bytes, more than max_state_size", size);
        }
    }
    idem_status status =
        idem_world_load_delta(world, match->start.data, match->start.size, delta.data, delta.size);
    if (status != IDEM_OK && status != IDEM_OUT_OF_MEMORY) {
        return BREACH(error, "its state does not load: %s", world->error.message);
    }
    return with_error_of(world, status, error);
}

idem_status idm_match_read_state(idem_match *match, struct message *message, uint64_t first_tick,
                                 uint64_t last_tick, idem_world **world, idem_error *error) {
    const idem_world *ours = match->simulation.world;
    *world = idm_world_create_empty(ours->engine, &match->endpoint.allocator, ours->lanes);
    if (!*world) {
        return FAIL_MEMORY(error);
    }
    (*world)->limits = ours->limits;
    idem_status status = load_state(match, message->body.rest, *world, error);
    if (status == IDEM_OK) {
        status =
            idm_require_count(idem_world_tick(*world), first_tick, last_tick, "the tick of its state", error);
    }
    if (status != IDEM_OK) {
        idem_world_destroy(*world);
        *world = NULL;
    }
    return status;
}

idem_status idm_match_trace_desync(idem_match *match, const struct link *link, uint64_t tick,
                                   struct message *message, idem_error *error) {
    if (match->desync.report.link == link->number && match->desync.report.tick == tick) {
        idem_world *theirs;
        TRY(idm_match_read_state(match, message, tick, tick, &theirs, error));
        idm_desync_trace(&match->desync, theirs);
    }
    return IDEM_OK;
}
