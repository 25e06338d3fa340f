// zstd frames. Only zstd_seam.c knows who packs and unpacks them.
#ifndef IDEM_REPLAY_ZSTD_FRAME_H
#define IDEM_REPLAY_ZSTD_FRAME_H

#include "replay/container.h"

#define ZSTD_FRAME_MAGIC 0xFD2FB528U

// The size of the frame that the bytes begin with, and of its content. False if it is cut short, malformed or
// of no stated size.
bool idm_zstd_measure(struct span bytes, size_t *frame_size, uint64_t *content_size);

// Returns the frame's size, or 0 without memory. `cuts` may be null.
size_t idm_zstd_pack(struct span bytes, struct cuts *cuts, void *frame, size_t capacity,
                     const idem_allocator *allocator);

// The content must be of exactly this size.
idem_status idm_zstd_unpack(struct span frame, void *bytes, size_t size, const idem_allocator *allocator,
                            idem_error *error);

#endif
