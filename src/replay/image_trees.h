// Assets that have children, as bytes: each tree from the top down, with whatever came before as a number.
#ifndef IDEM_REPLAY_IMAGE_TREES_H
#define IDEM_REPLAY_IMAGE_TREES_H

#include "core/asset.h"
#include "core/endian.h"
#include "dynamics/host_limits.h"
#include "replay/asset_index.h"
#include "replay/section.h"

#define TREES_SECTION UINT32_MAX // the last of an image: the trees of all slots that have one, in turn

static inline bool begin_trees(struct buffer *out, const idem_allocator *allocator) {
    return idm_section_add(out, allocator, (struct section){TREES_SECTION, 1, 0, NULL}) != NULL;
}

// Gives the section that began at `start` all bytes since. Returns false if they are too many.
static inline bool end_trees(struct buffer *out, size_t start) {
    enum { COUNT_AT = 8, PLANES_AT = 12 };
    uint64_t count = out->size - start - PLANES_AT;
    store_u32(out->data + start + COUNT_AT, (uint32_t)count);
    return count >> 32 == 0;
}

// The assets that were written or read so far, numbered from 0, no two of them equal. It holds a reference to
// each. Set the first three fields, and leave the rest zero.
struct forest {
    const idem_allocator *allocator;
    const struct asset_type *const *types; // for reading; ends with null
    const idem_limits *limits;             // for reading; may be null

    struct asset_index assets;
    uint32_t last_named; // numbers are given as differences from this
    uint32_t base_count; // the first assets are those of a delta's base
    uint64_t bytes_read, bytes_derived;
    struct terrain_tally terrain;
};

const struct asset_type *idm_find_asset_type(const struct asset_type *const *types, uint32_t id);

// Appends a tree. Returns false when memory runs out.
bool idm_forest_write(struct forest *forest, const idem_asset *root, struct buffer *out);

// Takes a tree of geometry from untrusted bytes. The forest lends its root.
idem_status idm_forest_read(struct forest *forest, struct span *rest, const idem_asset **root,
                            idem_error *error);

void idm_forest_free(struct forest *forest);

// Appends a run of trees as it differs from a base's run, or the reverse. Both are untrusted.
idem_status idm_trees_delta(struct span base, struct span trees, struct buffer *out,
                            const idem_allocator *allocator, idem_error *error);
idem_status idm_trees_patch(struct span base, struct span delta, struct buffer *out,
                            const idem_allocator *allocator, idem_error *error);

#endif
