// Opens, keeps and closes the connection to one other side.
#include "replay/link.h"

#include "core/store.h"

#include <stdio.h>

#define LONGEST_ROUND_TRIP 240 // beats; an echo beyond it has wrapped around

void idm_link_init(struct link *link, const struct endpoint *endpoint, uint32_t number) {
    uint64_t connections = link->connections + 1;
    unsigned char seed[24];
    put_u64(put_u32(put_u32(put_u64(seed, endpoint->nonce), endpoint->number), number), connections);
    *link = (struct link){.number = number,
                          .state = {.size = sizeof(idem_link_state), .phase = IDEM_LINK_WAITING},
                          .connections = connections,
                          .keys = {.receiver = idm_hash_bytes(seed, sizeof seed)}};
}

void idm_link_free(struct link *link, const struct endpoint *endpoint) {
    idm_stream_free(&link->out, &link->in, &endpoint->allocator);
    idm_buffer_free(&link->exchange.input, &endpoint->allocator);
    idm_buffer_free(&link->exchange.hashes, &endpoint->allocator);
    idm_buffer_free(&link->exchange.gone, &endpoint->allocator);
}

static void set_phase(struct link *link, idem_link_phase phase, const char *reason) {
    link->state.phase = phase;
    snprintf(link->state.reason, sizeof link->state.reason, "%s", reason);
}

void idm_link_close(struct link *link, idem_link_phase phase, const char *reason) {
    if (link_is_live(link)) {
        link->owes_close = link->is_heard && phase != IDEM_LINK_DROPPED_US;
        set_phase(link, phase, reason);
    }
}

static struct hello our_hello(const struct link *link, const struct endpoint *endpoint) {
    return (struct hello){IDEM_PROTOCOL_VERSION, !link_is_live(link), endpoint->role, endpoint->number,
                          link->number,          link->keys.receiver, endpoint->terms};
}

static idem_status receive_hello(struct link *link, const struct endpoint *endpoint, struct wire_reader body,
                                 idem_error *error) {
    struct hello theirs;
    TRY(idm_read_hello(body, &theirs, error));
    if (link_is_open(link) || (!link_is_live(link) && theirs.is_final)) {
        return IDEM_OK;
    }
    struct hello ours = our_hello(link, endpoint);
    idem_error refusal;
    if (idm_compare_hellos(&ours, &theirs, &refusal) != IDEM_OK) {
        // A peer that has played keeps the reason why it stopped.
        if (endpoint->role == IDEM_ROLE_SERVER || link->beat == 0) {
            set_phase(link, IDEM_LINK_REFUSED, refusal.message);
            link->heard_beat = endpoint->beat;
        }
    } else if (theirs.is_final) {
        if (endpoint->role == IDEM_ROLE_PEER) {
            idm_link_close(link, IDEM_LINK_DROPPED_US, "it plays without us");
        }
    } else {
        if (!link_is_live(link) && endpoint->role == IDEM_ROLE_SERVER && !endpoint->is_leaving) {
            idm_link_free(link, endpoint);
            idm_link_init(link, endpoint, link->number);
        }
        if (link_is_live(link)) {
            link->keys.sender = theirs.nonce;
            link->our_number = theirs.to;
            link->is_heard = true;
        }
    }
    link->owes_hello = !theirs.is_final;
    return IDEM_OK;
}

static void take_news(struct link *link, const struct endpoint *endpoint, const struct data_packet *data) {
    link->heard_beat = endpoint->beat;
    link->beat = data->beat;
    link->tick = data->tick;
    link->known_tick = later(link->known_tick, data->known_tick);
    link->their_lead = data->lead;
    uint64_t round_trip = (endpoint->beat + 1 - data->echo) & 0xFF;
    if (data->is_open) {
        link->is_acknowledged = true;
        average_add(&link->round_trip, round_trip <= LONGEST_ROUND_TRIP ? 2 * (int64_t)round_trip : 0);
        link->state.round_trip = (uint32_t)((link->round_trip.value + PACE_UNIT / 2) / PACE_UNIT);
    }
}

static idem_status receive_data(struct link *link, const struct endpoint *endpoint, struct wire_reader body,
                                idem_error *error) {
    struct data_packet data;
    TRY(idm_read_data(body, &data, error));
    if (!link_is_live(link)) {
        link->owes_close = true;
        return IDEM_OK;
    }
    if (data.beat == 0 || !idm_stream_is_plausible(&link->out, &link->in, data.receipt, data.piece)) {
        return FAIL(error, IDEM_DAMAGED, "the packet does not fit what has been sent");
    }
    TRY(idm_stream_accept(&link->in, data.piece, &endpoint->allocator, error));
    idm_stream_acknowledge(&link->out, data.receipt);
    link->state.phase = IDEM_LINK_OPEN;
    if (data.beat > link->beat) {
        take_news(link, endpoint, &data);
    }
    return IDEM_OK;
}

idem_status idm_link_receive(struct link *link, const struct endpoint *endpoint, struct span packet,
                             idem_error *error) {
    enum packet_kind kind;
    struct wire_reader body;
    TRY(idm_unwrap_packet(packet, link->is_heard ? &link->keys : NULL, &kind, &body, error));
    if (kind == PACKET_HELLO) {
        TRY(receive_hello(link, endpoint, body, error));
    } else if (kind == PACKET_DATA) {
        TRY(receive_data(link, endpoint, body, error));
    } else if (kind == PACKET_DROP) {
        idm_link_close(link, IDEM_LINK_DROPPED_US, "it dropped us");
    } else if (endpoint->is_leaving) { // otherwise its goodbye is still to be read in the stream
        idm_link_close(link, IDEM_LINK_LEFT, "we left");
    }
    link->state.bytes_received += packet.size;
    return IDEM_OK;
}

static struct packet_keys our_keys(const struct link *link) {
    return (struct packet_keys){link->keys.receiver, link->keys.sender};
}

static size_t write_data(struct link *link, const struct endpoint *endpoint, idem_packet *packets) {
    struct data_packet data = {.is_open = link_is_open(link),
                               .beat = endpoint->beat,
                               .echo = (uint8_t)(link->beat + (endpoint->beat - 1 - link->heard_beat)),
                               .tick = endpoint->tick,
                               .known_tick = endpoint->known_tick,
                               .receipt = idm_stream_receipt(&link->in)};
    if (endpoint->role == IDEM_ROLE_PEER) {
        data.lead = (int64_t)endpoint->tick - (int64_t)earlier(link->tick, endpoint->tick + PACE_LIMIT);
    }
    struct stream_piece pieces[STREAM_MAX_PIECES];
    uint64_t patience = link->state.round_trip + link->state.round_trip / 4 + 3;
    size_t count = idm_stream_next_pieces(&link->out, endpoint->beat, patience, pieces);
    for (size_t i = 0; i < count; i++) {
        data.piece = pieces[i];
        idm_write_data(&packets[i], &data, our_keys(link));
    }
    return count;
}

static size_t write_packets(struct link *link, const struct endpoint *endpoint, idem_packet *packets) {
    // Until a client has shown that it hears us, a server only answers.
    bool speaks =
        link_is_open(link) || link->owes_hello || (link_is_live(link) && endpoint->role != IDEM_ROLE_SERVER);
    size_t count = 0;
    if (speaks && !(link_is_open(link) && link->is_acknowledged)) {
        struct hello hello = our_hello(link, endpoint);
        idm_write_hello(&packets[count++], &hello);
    }
    if (speaks && link_is_live(link) && link->is_heard) {
        count += write_data(link, endpoint, packets + count);
    } else if (link->owes_close) {
        idm_write_close(&packets[count++],
                        link->state.phase == IDEM_LINK_LEFT ? PACKET_FAREWELL : PACKET_DROP, our_keys(link));
    }
    return count;
}

idem_status idm_link_send(struct link *link, struct endpoint *endpoint, idem_error *error) {
    TRY(list_make_room(&endpoint->packets, &endpoint->allocator,
                       (1 + STREAM_MAX_PIECES) * sizeof(idem_packet), error));
    idem_packet *packets =
        LIST_ITEMS(endpoint->packets, idem_packet) + LIST_COUNT(endpoint->packets, idem_packet);
    size_t count = write_packets(link, endpoint, packets);
    for (size_t i = 0; i < count; i++) {
        packets[i].link = link->number;
        link->state.bytes_sent += packets[i].size;
    }
    endpoint->packets.size += count * sizeof *packets;
    link->owes_hello = link->owes_close = false;
    return IDEM_OK;
}

static idem_status post(struct link *link, const struct endpoint *endpoint, enum message_type type,
                        struct span front, struct span back, idem_error *error) {
    unsigned char head[VARINT_MAX_SIZE];
    size_t size = front.size + back.size;
    size_t head_size =
        (size_t)(put_varint(head, (uint64_t)size << MESSAGE_TYPE_BITS | (uint64_t)type) - head);
    TRY(list_make_room(&link->out.bytes, &endpoint->allocator, head_size + size, error));
    list_put(&link->out.bytes, head, head_size);
    list_put(&link->out.bytes, front.data, front.size);
    list_put(&link->out.bytes, back.data, back.size);
    return IDEM_OK;
}

idem_status idm_link_post(struct link *link, const struct endpoint *endpoint, enum message_type type,
                          struct span body, idem_error *error) {
    return post(link, endpoint, type, body, (struct span){0}, error);
}

idem_status idm_link_post_number(struct link *link, const struct endpoint *endpoint, enum message_type type,
                                 uint64_t number, struct span rest, idem_error *error) {
    unsigned char bytes[VARINT_MAX_SIZE];
    return post(link, endpoint, type, (struct span){bytes, (size_t)(put_varint(bytes, number) - bytes)}, rest,
                error);
}
