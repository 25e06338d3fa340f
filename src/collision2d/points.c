// The points of 2D assets: their range, their bytes and reading them back.
#include "collision2d/assets.h"
#include "core/endian.h"
#include "core/error.h"

#define MAX_COORDINATE FX_INT(1 << 25)

void idm_points2_store(unsigned char *bytes, const idem_vec2 *points, size_t count) {
    for (size_t i = 0; i < count; i++, bytes += POINT2_BYTES) {
        store_u64(bytes, (uint64_t)points[i].x);
        store_u64(bytes + 8, (uint64_t)points[i].y);
    }
}

void idm_points2_load(idem_vec2 *points, const unsigned char *bytes, size_t count) {
    for (size_t i = 0; i < count; i++, bytes += POINT2_BYTES) {
        points[i] = (idem_vec2){load_i64(bytes), load_i64(bytes + 8)};
    }
}

idem_status idm_points2_check(const idem_vec2 *points, size_t count, idem_status status, idem_error *error) {
    for (size_t i = 0; i < count; i++) {
        if (i64_magnitude(points[i].x) > MAX_COORDINATE || i64_magnitude(points[i].y) > MAX_COORDINATE) {
            return FAIL(error, status, "points[%zu] is (%s, %s), outside -33554432 to 33554432", i,
                        idm_show(points[i].x).text, idm_show(points[i].y).text);
        }
    }
    return IDEM_OK;
}

const idem_vec2 *idem_asset2_points(const idem_asset *asset, size_t *count) {
    const idem_vec2 *points = NULL;
    size_t found = 0;
    if (asset != NULL && asset->type == &idm_hull2_asset) {
        const struct hull2 *hull = asset->derived;
        points = hull->corners;
        found = (size_t)hull->count;
    } else if (asset != NULL && asset->type == &idm_chain_asset) {
        const struct chain *chain = asset->derived;
        points = chain->points;
        found = chain->point_count;
    }
    if (count != NULL) {
        *count = found;
    }
    return points;
}
