// How far 2D geometry extends.
#include "collision2d/assets.h"
#include "collision2d/measure.h"

ALWAYS_INLINE struct bounds around(idem_vec2 centre, idem_vec2 half) {
    return bounds_around(vec3_from2(centre), vec3_from2(half));
}

struct bounds idm_points2_bounds(const idem_vec2 *points, int count, idem_fx border) {
    struct bounds bounds = {vec3_from2(points[0]), vec3_from2(points[0])};
    for (int i = 1; i < count; i++) {
        bounds = bounds_with(bounds, vec3_from2(points[i]));
    }
    return bounds_padded(2, bounds, border);
}

struct corners {
    const idem_vec2 *points;
    int count;
};

// Those of a hull, a facet or the box around a chain.
static struct corners corners_of(const struct geometry *geometry, idem_vec2 room[4]) {
    if (geometry->kind == IDEM_HULL) {
        return (struct corners){hull2_of(geometry)->corners, hull2_of(geometry)->count};
    }
    if (geometry->kind == GEOMETRY_FACET) {
        room[0] = vec3_xy(geometry->corners[0]);
        room[1] = vec3_xy(geometry->corners[1]);
        return (struct corners){room, 2};
    }
    struct bounds box = chain_of(geometry)->bvh.bounds;
    for (int i = 0; i < 4; i++) {
        room[i] = (idem_vec2){i % 2 == 0 ? box.low.x : box.high.x, i < 2 ? box.low.y : box.high.y};
    }
    return (struct corners){room, 4};
}

static struct bounds bounds_of_corners(const struct geometry *geometry, const struct place *place) {
    idem_vec2 room[4];
    struct corners corners = corners_of(geometry, room);
    struct bounds bounds = around(place_apply(place, corners.points[0]), (idem_vec2){0, 0});
    for (int i = 1; i < corners.count; i++) {
        bounds = bounds_with(bounds, vec3_from2(place_apply(place, corners.points[i])));
    }
    return bounds;
}

struct bounds idm_bounds2(const struct geometry *geometry, const struct pose *pose) {
    struct place place = place_of(pose);
    if (!is_block(geometry)) {
        return bounds_of_corners(geometry, &place);
    }
    struct block block = block_of(geometry);
    idem_vec2 rim = {block.radius, block.radius};
    return around(place.position,
                  block.half.y == 0 ? rim : vec2_add(rim, turned_half(block.half, place.rotation)));
}

idem_fx idm_reach2(const struct geometry *geometry, idem_vec3 from) {
    if (is_block(geometry)) {
        struct block block = block_of(geometry);
        return vec2_length(vec2_add(vec2_abs(vec3_xy(from)), block.half)) + block.radius;
    }
    idem_vec2 room[4];
    struct corners corners = corners_of(geometry, room);
    wide farthest = wide_from(0);
    for (int i = 0; i < corners.count; i++) {
        idem_vec2 way = vec2_sub(corners.points[i], vec3_xy(from));
        wide squared = vec2_dot_wide(way, way);
        farthest = wide_less(farthest, squared) ? squared : farthest;
    }
    return idm_wide_sqrt(farthest);
}
