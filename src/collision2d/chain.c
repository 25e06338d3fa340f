// Chains: one-sided segments from point to point, with a hierarchy to find them by.
#include "collision2d/assets.h"
#include "core/arguments.h"
#include "core/endian.h"
#include "core/error.h"

#define HEADER_BYTES 8

static idem_status check_count(size_t count, bool loop, idem_status status, idem_error *error) {
    size_t least = loop ? 3 : 2;
    size_t most = loop ? IDEM_CHAIN_MAX_SEGMENTS : IDEM_CHAIN_MAX_SEGMENTS + 1;
    if (count < least || count > most) {
        return FAIL(error, status, "the count of points is %zu, outside %zu to %zu for %s", count, least,
                    most, loop ? "a loop" : "an open chain");
    }
    return IDEM_OK;
}

static idem_status check_points(const idem_vec2 *points, size_t count, bool loop, idem_status status,
                                idem_error *error) {
    TRY(idm_points2_check(points, count, status, error));
    for (size_t i = 1; i < count; i++) {
        if (vec2_equal(points[i], points[i - 1])) {
            return FAIL(error, status, "points[%zu] repeats the point before it", i);
        }
    }
    if (loop && vec2_equal(points[count - 1], points[0])) {
        return FAIL(error, status, "points[%zu] repeats the first point, but a loop closes itself",
                    count - 1);
    }
    return IDEM_OK;
}

static struct bounds segment_bounds(const void *context, uint32_t index) {
    const struct chain *chain = context;
    idem_vec3 from = vec3_from2(chain->points[index]);
    idem_vec3 to = vec3_from2(chain->points[chain_next(chain, index)]);
    return (struct bounds){vec3_min(from, to), vec3_max(from, to)};
}

static idem_status derive_chain(idem_asset *asset, idem_error *error) {
    if (asset->size % POINT2_BYTES != HEADER_BYTES || load_u64(asset->bytes) > 1) {
        return FAIL(error, IDEM_DAMAGED, "chain is not a flag of 0 or 1 followed by whole points");
    }
    bool loop = load_u64(asset->bytes) == 1;
    size_t count = asset->size / POINT2_BYTES;
    TRY(check_count(count, loop, IDEM_DAMAGED, error));
    uint32_t segment_count = (uint32_t)(loop ? count : count - 1);
    size_t size =
        sizeof(struct chain) + (count + segment_count) * sizeof(idem_vec2) + idm_bvh_size(segment_count);
    struct chain *chain = idm_allocate(&asset->allocator, size);
    if (chain == NULL) {
        return FAIL_MEMORY(error);
    }
    asset->derived = chain;
    asset->derived_size = size;

    chain->point_count = (uint32_t)count;
    chain->segment_count = segment_count;
    idm_points2_load(chain->points, asset->bytes + HEADER_BYTES, count);
    TRY(check_points(chain->points, count, loop, IDEM_DAMAGED, error));

    idem_vec2 *normals = chain->points + count;
    for (uint32_t i = 0; i < segment_count; i++) {
        normals[i] = left_normal(chain->points[i], chain->points[chain_next(chain, i)]);
    }
    chain->normals = normals;
    idm_bvh_build(&chain->bvh, normals + segment_count, segment_count, segment_bounds, chain);
    return IDEM_OK;
}

const struct asset_type idm_chain_asset = {ASSET_CHAIN, "chain", 2, IDEM_CHAIN, derive_chain};

idem_status idem_chain_create(const idem_vec2 *points, size_t count, bool loop,
                              const idem_allocator *allocator, idem_asset **chain, idem_error *error) {
    TRY(require(chain, "chain", error));
    TRY(require_allocator(allocator, "allocator", error));
    TRY(check_count(count, loop, IDEM_INVALID, error));
    TRY(require(points, "points", error));
    TRY(check_points(points, count, loop, IDEM_INVALID, error));

    size_t size = HEADER_BYTES + count * POINT2_BYTES;
    unsigned char *bytes = idm_allocate(allocator, size);
    if (bytes == NULL) {
        return FAIL_MEMORY(error);
    }
    store_u64(bytes, loop);
    idm_points2_store(bytes + HEADER_BYTES, points, count);
    idem_status status = idm_asset_create(&idm_chain_asset, bytes, size, allocator, chain, error);
    idm_release(allocator, bytes, size);
    return status;
}

static bool is_loop(const struct chain *chain) {
    return chain->point_count == chain->segment_count;
}

bool idem_chain_is_loop(const idem_asset *chain) {
    return chain != NULL && chain->type == &idm_chain_asset && is_loop(chain->derived);
}

struct segment idm_chain_segment(const struct chain *chain, uint32_t index) {
    uint32_t next = chain_next(chain, index);
    struct segment segment = {chain->points[index], chain->points[next], chain->normals[index],
                              .feature = index};
    segment.before = (struct ghost){segment.to, vec2_negate(segment.normal)};
    segment.after = (struct ghost){segment.from, vec2_negate(segment.normal)};
    if (index > 0 || is_loop(chain)) {
        uint32_t previous = (index > 0 ? index : chain->point_count) - 1;
        segment.before = (struct ghost){chain->points[previous], chain->normals[previous]};
    }
    if (next < chain->segment_count) {
        segment.after = (struct ghost){chain->points[chain_next(chain, next)], chain->normals[next]};
    }
    return segment;
}
