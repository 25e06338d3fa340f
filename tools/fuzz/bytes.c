// Runs of bytes, and of entries.
#include "core/endian.h"
#include "fuzz.h"

enum { PIECE_HEAD_SIZE = 5 };

// The block is always as long as the bytes, so that ASan sees a reader pass their end.
void replace_bytes(struct bytes *bytes, size_t at, size_t size, struct bytes with) {
    size_t after = bytes->size - at - size, whole = at + with.size + after;
    unsigned char *data = malloc(whole > 0 ? whole : 1);
    EXPECT(data, "");
    if (bytes->size > 0) {
        memcpy(data, bytes->data, at);
        memcpy(data + at + with.size, bytes->data + at + size, after);
    }
    if (with.size > 0) {
        memcpy(data + at, with.data, with.size);
    }
    free(bytes->data);
    *bytes = (struct bytes){data, whole};
}

void append(struct bytes *bytes, struct bytes more) {
    replace_bytes(bytes, bytes->size, 0, more);
}

void append_number(struct bytes *bytes, uint64_t number, size_t size) {
    unsigned char stored[8];
    store_u64(stored, number);
    append(bytes, lend(stored, size));
}

struct bytes copy_of(struct bytes bytes) {
    struct bytes copy = {0};
    append(&copy, bytes);
    return copy;
}

bool has_bytes(struct bytes bytes, struct bytes part) {
    for (size_t at = 0; at + part.size <= bytes.size; at++) {
        if (bytes.data[at] == part.data[0] && memcmp(bytes.data + at, part.data, part.size) == 0) {
            return true;
        }
    }
    return false;
}

static bool write_bytes(void *bytes, const void *data, size_t size) {
    append(bytes, lend(data, size));
    return true;
}

idem_writer writer_to(struct bytes *bytes) {
    return (idem_writer){write_bytes, bytes};
}

bool take_piece(struct bytes *rest, struct piece *piece) {
    if (rest->size < PIECE_HEAD_SIZE || load_u32(rest->data + 1) > rest->size - PIECE_HEAD_SIZE) {
        return false;
    }
    *piece = (struct piece){rest->data[0], lend(rest->data + PIECE_HEAD_SIZE, load_u32(rest->data + 1))};
    *rest = lend(piece->body.data + piece->body.size, rest->size - PIECE_HEAD_SIZE - piece->body.size);
    return true;
}

void append_piece(struct bytes *bytes, unsigned kind, struct bytes body) {
    append_number(bytes, kind | (uint64_t)body.size << 8, PIECE_HEAD_SIZE);
    append(bytes, body);
}
