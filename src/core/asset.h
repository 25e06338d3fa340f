// Assets: immutable, counted, and hashed once.
//
// An asset is its canonical bytes, which are little-endian, and its children, which are other assets. That is
// all that a file keeps of it. Its type checks them and derives the form that the engine works with.
#ifndef IDEM_CORE_ASSET_H
#define IDEM_CORE_ASSET_H

#include "core/memory.h"
#include "idem/geometry.h"

#include <stdatomic.h>

#define ASSET_MAX_SIZE 0x7FFFFFFF // bytes
#define ASSET_MAX_CHILDREN 64
#define ASSET_MAX_HEIGHT 7 // generations below an asset, which bounds every walk

// Permanent.
enum asset_id {
    ASSET_HULL2 = 1,
    ASSET_CHAIN = 2,
    ASSET_HULL3 = 3,
    ASSET_MESH = 4,
    ASSET_HEIGHT_FIELD = 5,
    ASSET_CHUNK = 6,
    ASSET_BRANCH = 7,
    ASSET_PALETTE = 8,
    ASSET_BITMASK = 9,
    ASSET_VOXELS = 10,
    ASSET_FIELD2 = 11,
    ASSET_FIELD3 = 12
};

// The types from ASSET_CHUNK on count their children themselves. The others have none.
static inline bool asset_id_has_children(uint32_t id) {
    return id >= ASSET_CHUNK;
}

struct asset_type {
    uint32_t id;
    const char *name;
    int dimensions; // 0, as is `kind`, for what is only ever a child
    idem_geometry_kind kind;
    // Checks the bytes, which are untrusted, and sets `derived` to one block from the asset's allocator.
    idem_status (*derive)(idem_asset *asset, idem_error *error);
};

struct idem_asset {
    atomic_uint references;
    const struct asset_type *type;
    idem_allocator allocator;
    uint64_t hash; // of the bytes and the children's hashes
    const unsigned char *bytes;
    size_t size;
    const idem_asset *const *children; // it holds a reference to each
    uint32_t child_count, height;
    void *derived; // released with the asset, also if `derive` fails
    size_t derived_size;
};

// Copies the bytes. The caller holds the one reference.
idem_status idm_asset_create(const struct asset_type *type, const void *bytes, size_t size,
                             const idem_allocator *allocator, idem_asset **asset, idem_error *error);

// The same with children, none of them null, which it retains.
idem_status idm_asset_create_parent(const struct asset_type *type, const void *bytes, size_t size,
                                    const idem_asset *const *children, uint32_t child_count,
                                    const idem_allocator *allocator, idem_asset **asset, idem_error *error);

// A total order on contents.
int idm_asset_compare(const idem_asset *a, const idem_asset *b);

// By content, never by hash alone.
bool idm_asset_equal(const idem_asset *a, const idem_asset *b);

#endif
