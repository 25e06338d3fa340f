// A hash table of assets. A forger can choose their hashes, so each bucket is a balanced tree (Arne
// Andersson's).
#include "replay/asset_index.h"

#define FIRST_BUCKETS 64
#define MOST_ASSETS (1U << 27)

// Buckets and children hold links: 1 plus a number, or 0 for none.
struct node {
    const idem_asset *asset;
    uint32_t children[2];
    uint32_t level; // a left child's is lower, and so is a right grandchild's
};

static struct node *node_at(const struct asset_index *index, uint32_t link) {
    return (struct node *)(void *)index->nodes.data + (link - 1);
}

static uint32_t level_of(const struct asset_index *index, uint32_t link) {
    return link != 0 ? node_at(index, link)->level : 0;
}

static uint32_t *bucket_of(const struct asset_index *index, const idem_asset *asset) {
    return &index->buckets[asset->hash & (index->bucket_count - 1)];
}

const idem_asset *idm_index_asset(const struct asset_index *index, uint32_t number) {
    return node_at(index, number + 1)->asset;
}

uint32_t idm_index_find(const struct asset_index *index, const idem_asset *asset) {
    for (uint32_t link = index->buckets ? *bucket_of(index, asset) : 0; link != 0;) {
        int order = idm_asset_compare(asset, node_at(index, link)->asset);
        if (order == 0) {
            return link - 1;
        }
        link = node_at(index, link)->children[order > 0];
    }
    return NO_NUMBER;
}

// Puts a node's child in its place.
static void rotate(struct asset_index *index, uint32_t *place, int side) {
    struct node *top = node_at(index, *place);
    uint32_t child = top->children[side];
    top->children[side] = node_at(index, child)->children[!side];
    node_at(index, child)->children[!side] = *place;
    *place = child;
}

static void insert(struct asset_index *index, uint32_t *place, uint32_t link) {
    const idem_asset *asset = node_at(index, link)->asset;
    if (*place == 0) {
        *node_at(index, link) = (struct node){asset, {0, 0}, 1};
        *place = link;
        return;
    }
    struct node *top = node_at(index, *place);
    insert(index, &top->children[idm_asset_compare(asset, top->asset) > 0], link);
    if (level_of(index, top->children[0]) == top->level) {
        rotate(index, place, 0);
        top = node_at(index, *place);
    }
    if (top->children[1] != 0 &&
        level_of(index, node_at(index, top->children[1])->children[1]) == top->level) {
        rotate(index, place, 1);
        node_at(index, *place)->level++;
    }
}

static void put_in_bucket(struct asset_index *index, uint32_t number) {
    insert(index, bucket_of(index, idm_index_asset(index, number)), number + 1);
}

static bool grow(struct asset_index *index, const idem_allocator *allocator) {
    uint32_t count = index->buckets ? 2 * index->bucket_count : FIRST_BUCKETS;
    uint32_t *buckets = idm_allocate_zeroed(allocator, count * sizeof *buckets);
    if (!buckets) {
        return false;
    }
    idm_release(allocator, index->buckets, index->bucket_count * sizeof *buckets);
    index->buckets = buckets;
    index->bucket_count = count;
    for (uint32_t number = 0; number < index->count; number++) {
        put_in_bucket(index, number);
    }
    return true;
}

bool idm_index_add(struct asset_index *index, const idem_asset *asset, const idem_allocator *allocator) {
    if (index->count == MOST_ASSETS || (2 * index->count >= index->bucket_count && !grow(index, allocator)) ||
        !buffer_extend(&index->nodes, allocator, sizeof(struct node))) {
        return false;
    }
    idem_asset_retain(asset);
    node_at(index, index->count + 1)->asset = asset;
    put_in_bucket(index, index->count++);
    return true;
}

void idm_index_free(struct asset_index *index, const idem_allocator *allocator) {
    for (uint32_t number = 0; number < index->count; number++) {
        idem_asset_release(idm_index_asset(index, number));
    }
    idm_buffer_free(&index->nodes, allocator);
    idm_release(allocator, index->buckets, index->bucket_count * sizeof *index->buckets);
    *index = (struct asset_index){0};
}
