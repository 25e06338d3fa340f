// Assets, and the geometry values that name them or a plain form.
#include "core/asset.h"

#include "core/error.h"
#include "core/store.h"

#include <string.h>

// The bytes follow the asset in one block.
idem_status idm_asset_create(const struct asset_type *type, const void *bytes, size_t size,
                             const idem_allocator *allocator, idem_asset **asset, idem_error *error) {
    if (size > ASSET_MAX_SIZE) {
        return FAIL(error, IDEM_LIMIT, "%s takes %zu bytes, and an asset at most %d", type->name, size,
                    ASSET_MAX_SIZE);
    }
    idem_asset *made = idm_allocate(allocator, sizeof *made + size);
    if (!made) {
        return FAIL_MEMORY(error);
    }
    if (size > 0) {
        memcpy(made + 1, bytes, size);
    }
    atomic_init(&made->references, 1);
    made->type = type;
    made->allocator = allocator ? *allocator : (idem_allocator){0};
    made->bytes = (const unsigned char *)(made + 1);
    made->size = size;
    made->hash = idm_hash_bytes(made->bytes, size);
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
    return a == b ? 0 : memcmp(a->bytes, b->bytes, a->size);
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
    idem_allocator allocator = owned->allocator;
    idm_release(&allocator, owned->derived, owned->derived_size);
    idm_release(&allocator, owned, sizeof *owned + owned->size);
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
