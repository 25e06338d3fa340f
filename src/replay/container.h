// What all files share: a header, and compression into ordinary zstd frames.
#ifndef IDEM_REPLAY_CONTAINER_H
#define IDEM_REPLAY_CONTAINER_H

#include "core/endian.h"
#include "core/memory.h"
#include "idem/state.h"

// Bytes that someone else owns.
struct span {
    const unsigned char *data;
    size_t size;
};

static inline struct span span_of(const struct buffer *buffer) {
    return (struct span){buffer->data, buffer->size};
}

// Takes bytes off the front. Null if there are too few.
static inline const unsigned char *span_take(struct span *rest, size_t size) {
    if (size > rest->size) {
        return NULL;
    }
    *rest = (struct span){rest->data + size, rest->size - size};
    return rest->data - size;
}

// What would be a bad argument from a caller is damage in a file.
static inline idem_status as_file_fault(idem_status status) {
    return status == IDEM_OUT_OF_MEMORY || status == IDEM_UNSUPPORTED || status == IDEM_LIMIT ? status
                                                                                              : IDEM_DAMAGED;
}

// zstd passes over a skippable frame: one of sixteen magic numbers, the size of what follows, and that.
#define SKIPPABLE_MAGIC 0x184D2A50U
#define SKIPPABLE_HEAD_SIZE 8

// Added to SKIPPABLE_MAGIC. Permanent.
enum { FRAME_HEADER = 0, FRAME_PADDING = 1, FRAME_CHECKSUM = 2, FRAME_PACKET = 3 };

static inline void store_skippable_head(unsigned char *at, uint32_t frame, uint32_t size) {
    store_u32(at, SKIPPABLE_MAGIC + frame);
    store_u32(at + 4, size);
}

#define MAX_PACKING_RATIO 256 // beyond the first bytes of a frame or a recording

// The header is a skippable frame with a checksum of its own.
void idm_header_write(unsigned char header[IDEM_FILE_HEADER_SIZE], idem_file_kind kind, uint32_t revision);

// Checks that a file begins as one of this kind (or it is IDEM_INVALID) that this build can read.
idem_status idm_header_read(struct span file, idem_file_kind kind, uint32_t *revision, idem_error *error);

// Appends one zstd frame, and padding if idm_decompress would otherwise find it too dense. zstd's own checks
// miss some flipped bits, so a file needs a checksum over these bytes.
idem_status idm_compress(struct span bytes, struct buffer *packed, const idem_allocator *allocator,
                         idem_error *error);

// Where blocks of the frame should end, so that bytes of unlike kinds get codes of their own.
#define LEAST_CUT_BYTES 1024 // a shorter block does not repay its codes
struct cuts {
    size_t (*next)(struct cuts *cuts); // at least that far beyond the one before; 0 after the last
};
idem_status idm_compress_in_blocks(struct span bytes, struct cuts *cuts, struct buffer *packed,
                                   const idem_allocator *allocator, idem_error *error);

// Appends what one idm_compress was given. The bytes are untrusted, and may unpack to at most 64 MiB and 256
// times their size. More than `most` bytes, which is limits.bytes, are IDEM_LIMIT.
idem_status idm_decompress(struct span packed, uint64_t most, struct buffer *bytes,
                           const idem_allocator *allocator, idem_error *error);

// IDEM_LIMIT if `size` is above limits.bytes.
idem_status idm_limit_bytes(uint64_t size, uint64_t most, idem_error *error);

#endif
