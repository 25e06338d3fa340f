// Walks the headers of a zstd frame (RFC 8878), which a build without zstd must do too.
#include "replay/zstd_frame.h"

enum { BLOCK_HEAD_SIZE = 3, BLOCK_OF_ONE_BYTE = 1, BLOCK_RESERVED = 3 };

static uint64_t little_endian(const unsigned char *at, size_t size) {
    uint64_t value = 0;
    while (size-- > 0) {
        value = value << 8 | at[size];
    }
    return value;
}

// Moves `at` past the last block.
static bool skip_blocks(struct span bytes, size_t *at) {
    for (bool is_last = false; !is_last;) {
        if (bytes.size - *at < BLOCK_HEAD_SIZE) {
            return false;
        }
        size_t head = (size_t)little_endian(bytes.data + *at, BLOCK_HEAD_SIZE);
        size_t type = head >> 1 & 3;
        size_t size = BLOCK_HEAD_SIZE + (type == BLOCK_OF_ONE_BYTE ? 1 : head >> 3);
        if (type == BLOCK_RESERVED || bytes.size - *at < size) {
            return false;
        }
        *at += size;
        is_last = (head & 1) != 0;
    }
    return true;
}

bool idm_zstd_measure(struct span bytes, size_t *frame_size, uint64_t *content_size) {
    if (bytes.size < 5 || load_u32(bytes.data) != ZSTD_FRAME_MAGIC) {
        return false;
    }
    unsigned flags = bytes.data[4];
    bool has_window = (flags & 0x20) == 0;
    size_t size_bytes = flags >> 6 == 0 ? !has_window : (size_t)1 << (flags >> 6);
    size_t at =
        5 + (size_t)has_window + ((size_t)1 << (flags & 3) >> 1) + size_bytes; // with a dictionary's id
    if (size_bytes == 0 || bytes.size < at) {
        return false;
    }
    *content_size = little_endian(bytes.data + at - size_bytes, size_bytes) + (size_bytes == 2 ? 256 : 0);
    size_t checksum_size = flags & 4;
    if (!skip_blocks(bytes, &at) || bytes.size - at < checksum_size) {
        return false;
    }
    *frame_size = at + checksum_size;
    return true;
}
