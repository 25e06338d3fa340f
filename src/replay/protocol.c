// Writes and reads the packets of a match.
#include "replay/protocol.h"

#include "core/check.h"
#include "core/error.h"
#include "core/store.h"
#include "replay/game_name.h"

#include <inttypes.h>

#define CHECK_SIZE 4
#define KEYS_SIZE 16

_Static_assert(3 + 7 * VARINT_MAX_SIZE + STREAM_BLOCK + CHECK_SIZE <= IDEM_PACKET_SIZE, "a piece must fit");

static uint32_t check_of(const unsigned char *bytes, size_t size, struct packet_keys keys) {
    unsigned char keyed[KEYS_SIZE + IDEM_PACKET_SIZE];
    put_bytes(put_u64(put_u64(keyed, keys.sender), keys.receiver), bytes, size);
    return (uint32_t)idm_hash_bytes(keyed, KEYS_SIZE + size);
}

static void seal(idem_packet *packet, unsigned char *end, struct packet_keys keys) {
    size_t size = (size_t)(end - packet->bytes);
    store_u32(end, check_of(packet->bytes, size, keys));
    packet->size = (uint32_t)size + CHECK_SIZE;
}

void idm_write_hello(idem_packet *packet, const struct hello *hello) {
    const struct terms *terms = &hello->terms;
    unsigned char *at = packet->bytes;
    *at++ = PACKET_HELLO;
    at = put_u32(at, hello->protocol);
    *at++ = hello->is_final;
    *at++ = (unsigned char)hello->role;
    at = put_u32(at, hello->from);
    at = put_u32(at, hello->to);
    at = put_u64(at, hello->nonce);
    at = put_bytes(at, terms->name, sizeof terms->name);
    at = put_bytes(at, terms->version, sizeof terms->version);
    at = put_u32(at, terms->revision);
    at = put_u32(at, terms->input_size);
    at = put_u32(at, terms->server_input_size);
    at = put_u32(at, terms->player_count);
    at = put_u64(at, terms->level_hash);
    at = put_u64(at, terms->settings_hash);
    at = put_u64(at, terms->seed);
    at = put_u64(at, terms->start_hash);
    seal(packet, at, (struct packet_keys){0});
}

idem_status idm_read_hello(struct wire_reader body, struct hello *hello, idem_error *error) {
    *hello = (struct hello){0};
    struct terms *terms = &hello->terms;
    hello->protocol = take_u32(&body);
    hello->is_final = take_byte(&body) != 0;
    if (!body.has_failed && hello->protocol != IDEM_PROTOCOL_VERSION) {
        return IDEM_OK;
    }
    hello->role = take_byte(&body);
    hello->from = take_u32(&body);
    hello->to = take_u32(&body);
    hello->nonce = take_u64(&body);
    idm_take_name(&body, terms->name);
    idm_take_name(&body, terms->version);
    terms->revision = take_u32(&body);
    terms->input_size = take_u32(&body);
    terms->server_input_size = take_u32(&body);
    terms->player_count = take_u32(&body);
    terms->level_hash = take_u64(&body);
    terms->settings_hash = take_u64(&body);
    terms->seed = take_u64(&body);
    terms->start_hash = take_u64(&body);
    return was_read_whole(&body) && hello->role >= IDEM_ROLE_PEER && hello->role <= IDEM_ROLE_CLIENT
               ? IDEM_OK
               : FAIL(error, IDEM_DAMAGED, "the packet is a malformed hello");
}

void idm_write_data(idem_packet *packet, const struct data_packet *data, struct packet_keys keys) {
    unsigned char *at = packet->bytes;
    *at++ = PACKET_DATA;
    at = put_varint(at, data->beat << 1 | data->is_open);
    *at++ = data->echo;
    at = put_varint(at, data->tick);
    at = put_signed(at, (int64_t)data->known_tick - (int64_t)data->tick);
    at = put_signed(at, data->lead);
    at = put_varint(at, data->receipt.offset);
    at = put_varint(at, data->receipt.blocks);
    at = put_varint(at, data->piece.offset);
    seal(packet, put_bytes(at, data->piece.bytes.data, data->piece.bytes.size), keys);
}

idem_status idm_read_data(struct wire_reader body, struct data_packet *data, idem_error *error) {
    uint64_t beat_and_flag = take_number(&body);
    data->beat = beat_and_flag >> 1;
    data->is_open = beat_and_flag & 1;
    data->echo = (uint8_t)take_byte(&body);
    data->tick = take_number(&body);
    int64_t known_tick = (int64_t)data->tick + take_signed(&body);
    data->known_tick = (uint64_t)known_tick;
    data->lead = take_signed(&body);
    data->receipt.offset = take_number(&body);
    data->receipt.blocks = take_varint(&body);
    data->piece.offset = take_number(&body);
    data->piece.bytes = body.rest;
    return body.has_failed || known_tick < 0 ? FAIL(error, IDEM_DAMAGED, "the packet is malformed") : IDEM_OK;
}

void idm_write_close(idem_packet *packet, enum packet_kind kind, struct packet_keys keys) {
    packet->bytes[0] = (unsigned char)kind;
    seal(packet, packet->bytes + 1, keys);
}

idem_status idm_unwrap_packet(struct span packet, const struct packet_keys *keys, enum packet_kind *kind,
                              struct wire_reader *body, idem_error *error) {
    if (packet.size <= CHECK_SIZE || packet.size > IDEM_PACKET_SIZE) {
        return FAIL(error, IDEM_DAMAGED, "the packet has %zu bytes, outside %d to %d", packet.size,
                    CHECK_SIZE + 1, IDEM_PACKET_SIZE);
    }
    size_t size = packet.size - CHECK_SIZE;
    unsigned first = packet.data[0];
    if (first < PACKET_HELLO || first > PACKET_DROP || (first > PACKET_DATA && size != 1)) {
        return FAIL(error, IDEM_DAMAGED, "the packet is of no known kind");
    }
    const struct packet_keys none = {0};
    keys = first == PACKET_HELLO ? &none : keys;
    if (!keys || load_u32(packet.data + size) != check_of(packet.data, size, *keys)) {
        return FAIL(error, IDEM_DAMAGED, "the packet is altered, or of another connection");
    }
    *kind = (enum packet_kind)first;
    *body = (struct wire_reader){{packet.data + 1, size - 1}, false};
    return IDEM_OK;
}

static idem_status compare_terms(const struct terms *ours, const struct terms *theirs, idem_error *error) {
    if (strcmp(ours->name, theirs->name) != 0) {
        return FAIL(error, IDEM_UNSUPPORTED, "another game: theirs is %s, ours %s", theirs->name, ours->name);
    }
    if (strcmp(ours->version, theirs->version) != 0) {
        return FAIL(error, IDEM_UNSUPPORTED, "another version of the game: theirs is %s, ours %s",
                    theirs->version, ours->version);
    }
    const struct {
        const char *what;
        uint64_t ours, theirs;
    } numbers[] = {
        {"another revision: theirs", ours->revision, theirs->revision},
        {"another size of input: theirs", ours->input_size, theirs->input_size},
        {"another size of server input: theirs", ours->server_input_size, theirs->server_input_size},
        {"another level: the hash of theirs", ours->level_hash, theirs->level_hash},
        {"other settings: the hash of theirs", ours->settings_hash, theirs->settings_hash},
        {"another number of players: theirs", ours->player_count, theirs->player_count},
        {"another seed: theirs", ours->seed, theirs->seed},
        {"another world at tick 0: the hash of theirs", ours->start_hash, theirs->start_hash}};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        if (numbers[i].ours != numbers[i].theirs) {
            return FAIL(error, IDEM_UNSUPPORTED, "%s is %" PRIu64 ", ours %" PRIu64, numbers[i].what,
                        numbers[i].theirs, numbers[i].ours);
        }
    }
    return IDEM_OK;
}

idem_status idm_compare_hellos(const struct hello *ours, const struct hello *theirs, idem_error *error) {
    static const char *const roles[] = {
        [IDEM_ROLE_PEER] = "peer", [IDEM_ROLE_SERVER] = "server", [IDEM_ROLE_CLIENT] = "client"};
    if (theirs->protocol != ours->protocol) {
        return FAIL(error, IDEM_UNSUPPORTED, "another protocol: theirs is %" PRIu32 ", ours %" PRIu32,
                    theirs->protocol, ours->protocol);
    }
    bool is_peer = ours->role == IDEM_ROLE_PEER;
    if (is_peer ? theirs->role != IDEM_ROLE_PEER
                : theirs->role == IDEM_ROLE_PEER || theirs->role == ours->role) {
        return FAIL(error, IDEM_UNSUPPORTED, "a %s cannot play with a %s", roles[ours->role],
                    roles[theirs->role]);
    }
    TRY(compare_terms(&ours->terms, &theirs->terms, error));
    if (is_peer && (theirs->from != ours->to || theirs->to != ours->from)) {
        return FAIL(error, IDEM_UNSUPPORTED,
                    "other numbers: it speaks as player %" PRIu32 " to %" PRIu32 ", not as %" PRIu32
                    " to %" PRIu32,
                    theirs->from, theirs->to, ours->to, ours->from);
    }
    return IDEM_OK;
}
