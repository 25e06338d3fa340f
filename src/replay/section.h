// The sections that images and their deltas are made of: one for each table and asset, by rising id.
#ifndef IDEM_REPLAY_SECTION_H
#define IDEM_REPLAY_SECTION_H

#include "core/error.h"
#include "replay/container.h"

#define FIRST_ASSET_SECTION 256 // ids below are of tables; an asset's is this plus its slot

// `count` records of `width` bytes, in planes: the first byte of every record, then the second, and so on.
// Like bytes then lie together, which compresses far better. An asset is records of one byte.
struct section {
    uint32_t id, width, count;
    const unsigned char *planes;
};

static inline size_t section_size(const struct section *section) {
    return (size_t)section->width * section->count;
}

// Takes the next section from untrusted bytes. `section` comes in as the one before, or all zero.
idem_status idm_section_read(struct span *rest, struct section *section, idem_error *error);

// Appends a section's head, and returns the room for its planes, or null.
unsigned char *idm_section_add(struct buffer *out, const idem_allocator *allocator, struct section section);

// Writes `rows` rows of `columns` bytes as columns. The strides are the bytes from one row to the next.
void idm_transpose(unsigned char *to, size_t to_stride, const unsigned char *from, size_t from_stride,
                   size_t rows, size_t columns);

#endif
