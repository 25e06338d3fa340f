// Assets, and the geometry values that name them or a plain form.
#include "core/asset.h"

#include "core/endian.h"
#include "core/error.h"
#include "core/store.h"

#include <string.h>

// The children and then the bytes follow the asset in one block.
static size_t block_size(uint32_t child_count, size_t size) {
    return sizeof(idem_asset) + child_count * sizeof(const idem_asset *) + size;
}

static uint64_t hash_contents(const idem_asset *asset) {
    uint64_t own = idm_hash_bytes(asset->bytes, asset->size);
    if (asset->child_count == 0) {
        return own;
    }
    unsigned char hashes[8 * (ASSET_MAX_CHILDREN + 1)];
    store_u64(hashes, own);
    for (size_t i = 0; i < asset->child_count; i++) {
        store_u64(hashes + 8 * (i + 1), asset->children[i]->hash);
    }
    return idm_hash_bytes(hashes, 8 * ((size_t)asset->child_count + 1));
}

idem_status idm_asset_create(const struct asset_type *type, const void *bytes, size_t size,
                             const idem_allocator *allocator, idem_asset **asset, idem_error *error) {
    return idm_asset_create_parent(type, bytes, size, NULL, 0, allocator, asset, error);
}

idem_status idm_asset_create_parent(const struct asset_type *type, const void *bytes, size_t size,
                                    const idem_asset *const *children, uint32_t child_count,
                                    const idem_allocator *allocator, idem_asset **asset, idem_error *error) {
    if (size > ASSET_MAX_SIZE) {
        return FAIL(error, IDEM_LIMIT, "%s takes %zu bytes, and an asset at most %d", type->name, size,
                    ASSET_MAX_SIZE);
    }
    if (child_count > (asset_id_has_children(type->id) ? ASSET_MAX_CHILDREN : 0)) {
        return FAIL(error, IDEM_INVALID, "%s cannot have %u children", type->name, (unsigned)child_count);
    }
    uint32_t height = 0;
    for (uint32_t i = 0; i < child_count; i++) {
        height = children[i]->height < height ? height : children[i]->height + 1;
    }
    if (height > ASSET_MAX_HEIGHT) {
        return FAIL(error, IDEM_INVALID, "%s is nested more than %d deep", type->name, ASSET_MAX_HEIGHT);
    }
    idem_asset *made = idm_allocate(allocator, block_size(child_count, size));
    if (!made) {
        return FAIL_MEMORY(error);
    }
    const idem_asset **held = (const idem_asset **)(made + 1);
    for (uint32_t i = 0; i < child_count; i++) {
        held[i] = children[i];
        idem_asset_retain(held[i]);
    }
    if (size > 0) {
        memcpy((void *)(held + child_count), bytes, size);
    }
    atomic_init(&made->references, 1);
    made->type = type;
    made->allocator = allocator ? *allocator : (idem_allocator){0};
    made->bytes = (const unsigned char *)(held + child_count);
    made->size = size;
    made->children = held;
    made->child_count = child_count;
    made->height = height;
    made->hash = hash_contents(made);
    made->derived = NULL;
    made->derived_size = 0;

    idem_status status = type->derive(made, error);
    if (status != IDEM_OK) {
        idem_asset_release(made);
        return status;
    }
    *asset = made;
    return IDEM_OK;
}

int idm_asset_compare(const idem_asset *a, const idem_asset *b) {
    if (a->hash != b->hash) {
        return a->hash < b->hash ? -1 : 1;
    }
    if (a->type->id != b->type->id) {
        return a->type->id < b->type->id ? -1 : 1;
    }
    if (a->size != b->size) {
        return a->size < b->size ? -1 : 1;
    }
    if (a->child_count != b->child_count) {
        return a->child_count < b->child_count ? -1 : 1;
    }
    if (a == b) {
        return 0;
    }
    int order = memcmp(a->bytes, b->bytes, a->size);
    for (uint32_t i = 0; order == 0 && i < a->child_count; i++) {
        order = a->children[i] == b->children[i] ? 0 : idm_asset_compare(a->children[i], b->children[i]);
    }
    return order;
}

bool idm_asset_equal(const idem_asset *a, const idem_asset *b) {
    return a == b || (a && b && idm_asset_compare(a, b) == 0);
}

void idem_asset_retain(const idem_asset *asset) {
    if (asset) {
        atomic_fetch_add_explicit(&((idem_asset *)asset)->references, 1, memory_order_relaxed);
    }
}

void idem_asset_release(const idem_asset *asset) {
    idem_asset *owned = (idem_asset *)asset;
    if (!owned || atomic_fetch_sub_explicit(&owned->references, 1, memory_order_acq_rel) != 1) {
        return;
    }
    for (uint32_t i = 0; i < owned->child_count; i++) {
        idem_asset_release(owned->children[i]);
    }
    idem_allocator allocator = owned->allocator;
    idm_release(&allocator, owned->derived, owned->derived_size);
    idm_release(&allocator, owned, block_size(owned->child_count, owned->size));
}

uint64_t idem_asset_hash(const idem_asset *asset) {
    return asset ? asset->hash : 0;
}

idem_geometry idem_asset_geometry(const idem_asset *asset) {
    return (idem_geometry){.kind = asset ? asset->type->kind : IDEM_HULL, .asset = asset};
}

idem_geometry idem_ball(idem_fx radius) {
    return (idem_geometry){.kind = IDEM_BALL, .radius = radius};
}

idem_geometry idem_capsule(idem_fx radius, idem_fx half_length) {
    return (idem_geometry){.kind = IDEM_CAPSULE, .radius = radius, .half_length = half_length};
}

idem_geometry idem_cylinder(idem_fx radius, idem_fx half_length) {
    return (idem_geometry){.kind = IDEM_CYLINDER, .radius = radius, .half_length = half_length};
}

idem_geometry idem_box2(idem_vec2 half_extents) {
    return idem_box3((idem_vec3){half_extents.x, half_extents.y, 0});
}

idem_geometry idem_box3(idem_vec3 half_extents) {
    return (idem_geometry){.kind = IDEM_BOX, .half_extents = half_extents};
}
