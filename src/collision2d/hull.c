// Convex hulls in the plane: finding their corners exactly, and checking those that come from a file.
#include "collision2d/assets.h"
#include "collision2d/measure.h"
#include "core/arguments.h"
#include "core/error.h"

#include <string.h>

static idem_vec2 lowest_leftmost(const idem_vec2 *points, size_t count) {
    idem_vec2 best = points[0];
    for (size_t i = 1; i < count; i++) {
        if (points[i].x < best.x || (points[i].x == best.x && points[i].y < best.y)) {
            best = points[i];
        }
    }
    return best;
}

// The point that leaves none on its right as seen from a corner; of several in line, the farthest.
static idem_vec2 next_corner(const idem_vec2 *points, size_t count, idem_vec2 corner) {
    idem_vec2 best = {0, 0};
    for (size_t i = 0; i < count; i++) {
        idem_vec2 way = vec2_sub(points[i], corner);
        int side = wide_sign(vec2_cross_wide(best, way));
        if (side < 0 || (side == 0 && vec2_largest(way) > vec2_largest(best))) {
            best = way;
        }
    }
    return vec2_add(corner, best);
}

// Jarvis's gift wrapping, which needs no memory. Returns how many corners there are, or one more than fit.
static int wrap(const idem_vec2 *points, size_t count, idem_vec2 corners[IDEM_HULL2_MAX_CORNERS]) {
    idem_vec2 corner = lowest_leftmost(points, count);
    for (int found = 1; found <= IDEM_HULL2_MAX_CORNERS; found++) {
        corners[found - 1] = corner;
        corner = next_corner(points, count, corner);
        if (vec2_equal(corner, corners[0])) {
            return found;
        }
    }
    return IDEM_HULL2_MAX_CORNERS + 1;
}

static idem_status derive_hull(idem_asset *asset, idem_error *error) {
    size_t count = asset->size / POINT2_BYTES;
    if (asset->size % POINT2_BYTES != 0 || count < 3 || count > IDEM_HULL2_MAX_CORNERS) {
        return FAIL(error, IDEM_DAMAGED, "hull has %zu bytes, which are not 3 to %d corners", asset->size,
                    IDEM_HULL2_MAX_CORNERS);
    }
    size_t size = sizeof(struct hull2) + 2 * count * sizeof(idem_vec2);
    struct hull2 *hull = idm_allocate(&asset->allocator, size);
    if (hull == NULL) {
        return FAIL_MEMORY(error);
    }
    asset->derived = hull;
    asset->derived_size = size;

    hull->count = (int)count;
    idm_points2_load(hull->corners, asset->bytes, count);
    TRY(idm_points2_check(hull->corners, count, IDEM_DAMAGED, error));
    idem_vec2 wrapped[IDEM_HULL2_MAX_CORNERS];
    if (wrap(hull->corners, count, wrapped) != hull->count ||
        memcmp(wrapped, hull->corners, count * sizeof(idem_vec2)) != 0) {
        return FAIL(error, IDEM_DAMAGED, "hull has points that are not its corners in order");
    }

    idem_vec2 *normals = hull->corners + count;
    for (size_t i = 0; i < count; i++) {
        normals[i] = left_normal(hull->corners[(i + 1) % count], hull->corners[i]);
    }
    hull->normals = normals;
    idm_polygon_mass(hull->corners, normals, hull->count, &hull->mass);
    return IDEM_OK;
}

const struct asset_type idm_hull2_asset = {ASSET_HULL2, "2D hull", 2, IDEM_HULL, derive_hull};

idem_status idem_hull2_create(const idem_vec2 *points, size_t count, const idem_allocator *allocator,
                              idem_asset **hull, idem_error *error) {
    TRY(require(hull, "hull", error));
    TRY(require_allocator(allocator, "allocator", error));
    if (count < 3) {
        return FAIL(error, IDEM_INVALID, "points are too few: a hull needs 3, not %zu", count);
    }
    TRY(require_array(points, "points", count, "count", sizeof *points, error));
    TRY(idm_points2_check(points, count, IDEM_INVALID, error));

    idem_vec2 corners[IDEM_HULL2_MAX_CORNERS];
    size_t corner_count = (size_t)wrap(points, count, corners);
    if (corner_count < 3) {
        return FAIL(error, IDEM_INVALID, "points all lie on one line, so their hull is flat");
    }
    if (corner_count > IDEM_HULL2_MAX_CORNERS) {
        return FAIL(error, IDEM_INVALID, "points have a hull of more than %d corners",
                    IDEM_HULL2_MAX_CORNERS);
    }
    unsigned char bytes[IDEM_HULL2_MAX_CORNERS * POINT2_BYTES];
    idm_points2_store(bytes, corners, corner_count);
    return idm_asset_create(&idm_hull2_asset, bytes, corner_count * POINT2_BYTES, allocator, hull, error);
}
