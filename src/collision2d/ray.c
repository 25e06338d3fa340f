// Rays against convex 2D geometry. Each hit is built on the surface itself, so a long ray loses nothing.
#include "collision2d/measure.h"
#include "collision2d/polygon.h"

struct ray {
    idem_vec2 origin, translation;
    idem_vec2 heading; // the translation, scaled by a power of two to 62 bits
    wide offset;       // heading × origin
};

static idem_vec2 heading_of(idem_vec2 translation) {
    int spare = SHARE_BITS - bit_length((uint64_t)vec2_largest(translation));
    if (spare < 0) {
        return (idem_vec2){translation.x / 2, translation.y / 2};
    }
    return (idem_vec2){translation.x * (INT64_C(1) << spare), translation.y * (INT64_C(1) << spare)};
}

// How far a point is to the left of the ray's line, times the heading's length. It is exact, so two faces
// that share a corner agree on which side of it the ray passes.
static wide leftness(const struct ray *ray, idem_vec2 point) {
    return wide_sub(vec2_cross_wide(ray->heading, point), ray->offset);
}

// (point - origin) · way, though the difference might not fit.
static wide ahead(const struct ray *ray, idem_vec2 point, idem_vec2 way) {
    return wide_sub(vec2_dot_wide(point, way), vec2_dot_wide(ray->origin, way));
}

// The face runs counter-clockwise around what it bounds. The hit's normal is left to the caller.
static bool hit_face(const struct ray *ray, idem_vec2 from, idem_vec2 to, struct ray_hit *hit) {
    wide left = leftness(ray, from);
    wide right = wide_negate(leftness(ray, to));
    if (wide_sign(left) < 0 || wide_sign(right) < 0) {
        return false;
    }
    idem_vec2 way = vec2_sub(to, from);
    wide distance = ahead(ray, from, vec2_left(way));
    wide travel = vec2_dot_wide(ray->translation, vec2_left(way));
    if (wide_sign(travel) <= 0 || wide_sign(distance) < 0 || wide_less(travel, distance)) {
        return false;
    }
    int64_t share = idm_wide_ratio(left, wide_add(left, right), SHARE_BITS);
    hit->fraction = idm_wide_ratio(distance, travel, 32);
    hit->point = vec3_from2(vec2_add(from, vec2_share(way, share)));
    return true;
}

static bool hit_polygon(const struct ray *ray, const struct polygon *polygon, int face_count,
                        struct ray_hit *hit) {
    for (int i = 0; i < face_count; i++) {
        idem_vec2 rim = vec2_scale(polygon->normals[i], polygon->radius);
        idem_vec2 to = polygon->corners[i + 1 < polygon->count ? i + 1 : 0];
        if (hit_face(ray, vec2_add(polygon->corners[i], rim), vec2_add(to, rim), hit)) {
            hit->normal = vec3_from2(polygon->normals[i]);
            return true;
        }
    }
    return false;
}

// The ray starts outside the ball, or on it.
static bool hit_ball(const struct ray *ray, idem_vec2 centre, idem_fx radius, struct ray_hit *hit) {
    if (wide_sign(ahead(ray, centre, ray->heading)) <= 0) {
        return false;
    }
    wide length = wide_from(vec2_length(ray->heading));
    idem_fx aside = idm_wide_ratio(leftness(ray, centre), length, 0);
    if (fx_abs(aside) > radius) {
        return false;
    }
    idem_fx half_chord = idm_wide_sqrt(wide_mul(radius - aside, radius + aside));
    idem_vec2 back = {idm_wide_ratio(wide_from(-ray->heading.x), length, SHARE_BITS),
                      idm_wide_ratio(wide_from(-ray->heading.y), length, SHARE_BITS)};
    idem_vec2 rim = {wide_narrow(vec2_dot_wide(back, (idem_vec2){half_chord, -aside}), SHARE_BITS),
                     wide_narrow(vec2_dot_wide(back, (idem_vec2){aside, half_chord}), SHARE_BITS)};
    idem_vec2 point = vec2_add(centre, rim);
    idem_fx fraction =
        idm_wide_ratio(ahead(ray, point, ray->heading), vec2_dot_wide(ray->translation, ray->heading), 32);
    if (fraction > FX_ONE) {
        return false;
    }
    *hit = (struct ray_hit){fx_max(fraction, 0), vec3_from2(point), vec3_from2(idem_vec2_normalize(rim)), 0};
    return true;
}

static bool starts_inside(const struct ray *ray, struct block block) {
    idem_vec2 gap = {fx_abs(ray->origin.x), fx_max(fx_abs(ray->origin.y) - block.half.y, 0)};
    return wide_less(vec2_dot_wide(gap, gap), wide_mul(block.radius, block.radius));
}

// A ball or the ends of a capsule. Their fractions may be too coarse to tell which comes first.
static bool hit_ends(const struct ray *ray, const struct polygon *polygon, struct ray_hit *hit) {
    bool found = false;
    for (int i = 0; i < polygon->count; i++) {
        struct ray_hit next;
        if (hit_ball(ray, polygon->corners[i], polygon->radius, &next) &&
            (!found ||
             wide_sign(vec2_dot_wide(vec3_xy(vec3_sub(next.point, hit->point)), ray->heading)) < 0)) {
            *hit = next;
            found = true;
        }
    }
    return found;
}

bool idm_ray2(const struct geometry *geometry, idem_vec3 origin, idem_vec3 translation, struct ray_hit *hit) {
    struct ray ray = {vec3_xy(origin), vec3_xy(translation), heading_of(vec3_xy(translation)), wide_from(0)};
    ray.offset = vec2_cross_wide(ray.heading, ray.origin);
    struct polygon_room room;
    struct polygon polygon = idm_polygon(geometry, NULL, &room);
    if (polygon.radius == 0) {
        return hit_polygon(&ray, &polygon, geometry->kind == GEOMETRY_FACET ? 1 : polygon.count, hit);
    }
    return !starts_inside(&ray, block_of(geometry)) &&
           ((polygon.count == 2 && hit_polygon(&ray, &polygon, 2, hit)) || hit_ends(&ray, &polygon, hit));
}
