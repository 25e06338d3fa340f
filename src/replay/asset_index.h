// Assets numbered from 0, no two of them equal, and found by their contents.
#ifndef IDEM_REPLAY_ASSET_INDEX_H
#define IDEM_REPLAY_ASSET_INDEX_H

#include "core/asset.h"
#include "core/memory.h"

#define NO_NUMBER UINT32_MAX

// All zero is empty. It holds a reference to each asset.
struct asset_index {
    struct buffer nodes;
    uint32_t *buckets;
    uint32_t count, bucket_count;
};

const idem_asset *idm_index_asset(const struct asset_index *index, uint32_t number);

// Or NO_NUMBER. This and the next take logarithmic time at worst, whatever the hashes are.
uint32_t idm_index_find(const struct asset_index *index, const idem_asset *asset);

// Gives the next number to an asset that has none. Returns false when memory runs out.
bool idm_index_add(struct asset_index *index, const idem_asset *asset, const idem_allocator *allocator);

void idm_index_free(struct asset_index *index, const idem_allocator *allocator);

#endif
