// Points in the canonical bytes of 3D assets, and the checks that those assets share.
#ifndef IDEM_COLLISION3D_ASSET_BYTES_H
#define IDEM_COLLISION3D_ASSET_BYTES_H

#include "core/endian.h"
#include "core/error.h"
#include "core/geometry.h"

#define POINT_BYTES 24
#define MAX_ASSET_COORDINATE FX_INT(1 << 25)

static inline idem_vec3 load_point(const unsigned char *at) {
    return (idem_vec3){load_i64(at), load_i64(at + 8), load_i64(at + 16)};
}

static inline void store_point(unsigned char *at, idem_vec3 point) {
    store_u64(at, (uint64_t)point.x);
    store_u64(at + 8, (uint64_t)point.y);
    store_u64(at + 16, (uint64_t)point.z);
}

// For the element `index` of the argument `list`; `member` is such as ".x", or empty.
static inline idem_status require_coordinate(idem_fx value, const char *list, size_t index,
                                             const char *member, idem_error *error) {
    if (value < -MAX_ASSET_COORDINATE || value > MAX_ASSET_COORDINATE) {
        return FAIL(error, IDEM_INVALID, "%s[%zu]%s is %s, outside -33554432 to 33554432", list, index,
                    member, idm_show(value).text);
    }
    return IDEM_OK;
}

static inline idem_status require_point(idem_vec3 point, const char *list, size_t index, idem_error *error) {
    TRY(require_coordinate(point.x, list, index, ".x", error));
    TRY(require_coordinate(point.y, list, index, ".y", error));
    return require_coordinate(point.z, list, index, ".z", error);
}

static inline idem_status require_count(size_t count, size_t least, size_t most, const char *name,
                                        idem_error *error) {
    if (count < least || count > most) {
        return FAIL(error, IDEM_INVALID, "%s is %zu, outside %zu to %zu", name, count, least, most);
    }
    return IDEM_OK;
}

static inline idem_status fail_asset_size(const idem_asset *asset, idem_error *error) {
    return FAIL(error, IDEM_DAMAGED, "%zu bytes are not a whole %s", asset->size, asset->type->name);
}

// Gives the asset its derived block, zeroed, or returns null.
static inline void *allocate_derived(idem_asset *asset, size_t size) {
    asset->derived = idm_allocate_zeroed(&asset->allocator, size);
    asset->derived_size = asset->derived ? size : 0;
    return asset->derived;
}

#endif
