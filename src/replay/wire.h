// Reading untrusted bytes from the network or a run, and writing them.
#ifndef IDEM_REPLAY_WIRE_H
#define IDEM_REPLAY_WIRE_H

#include "replay/container.h"

#include <string.h>

#define VARINT_MAX_SIZE 10
#define WIRE_NUMBER_LIMIT \
    (UINT64_C(1) << 48) // ticks, beats and offsets are below it, so their sums cannot wrap

// A read that fails gives zero or null, and so do all after it.
struct wire_reader {
    struct span rest;
    bool has_failed;
};

static inline const unsigned char *take_bytes(struct wire_reader *reader, size_t size) {
    reader->has_failed |= size > reader->rest.size;
    return reader->has_failed ? NULL : span_take(&reader->rest, size);
}

static inline unsigned take_byte(struct wire_reader *reader) {
    const unsigned char *at = take_bytes(reader, 1);
    return at ? *at : 0;
}

static inline uint32_t take_u32(struct wire_reader *reader) {
    const unsigned char *at = take_bytes(reader, 4);
    return at ? load_u32(at) : 0;
}

static inline uint64_t take_u64(struct wire_reader *reader) {
    const unsigned char *at = take_bytes(reader, 8);
    return at ? load_u64(at) : 0;
}

// Seven bits a byte, the lowest first; the top bit says that more follow.
static inline uint64_t take_varint(struct wire_reader *reader) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint64_t byte = take_byte(reader);
        value |= (byte & 0x7F) << shift;
        if (byte < 0x80 && (shift < 63 || byte < 2)) {
            return reader->has_failed ? 0 : value;
        }
    }
    reader->has_failed = true;
    return 0;
}

static inline uint64_t take_number(struct wire_reader *reader) {
    uint64_t value = take_varint(reader);
    reader->has_failed |= value >= WIRE_NUMBER_LIMIT;
    return reader->has_failed ? 0 : value;
}

static inline int64_t take_signed(struct wire_reader *reader) {
    uint64_t value = take_number(reader);
    return value & 1 ? -(int64_t)(value >> 1) - 1 : (int64_t)(value >> 1);
}

static inline bool was_read_whole(const struct wire_reader *reader) {
    return !reader->has_failed && reader->rest.size == 0;
}

// Writers return the end of what they wrote.

static inline unsigned char *put_bytes(unsigned char *at, const void *bytes, size_t size) {
    if (size > 0) {
        memcpy(at, bytes, size);
    }
    return at + size;
}

static inline unsigned char *put_u32(unsigned char *at, uint32_t value) {
    store_u32(at, value);
    return at + 4;
}

static inline unsigned char *put_u64(unsigned char *at, uint64_t value) {
    store_u64(at, value);
    return at + 8;
}

static inline unsigned char *put_varint(unsigned char *at, uint64_t value) {
    for (; value >= 0x80; value >>= 7) {
        *at++ = (unsigned char)(value | 0x80);
    }
    *at = (unsigned char)value;
    return at + 1;
}

static inline unsigned char *put_signed(unsigned char *at, int64_t value) {
    return put_varint(at, value < 0 ? (uint64_t)(-(value + 1)) << 1 | 1 : (uint64_t)value << 1);
}

#endif
