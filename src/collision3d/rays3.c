// Rays against convex solids, triangles, meshes and height fields.
//
// A hit's point is found first and its fraction last, since a fraction's 32 bits cannot place a point on a
// long ray.
#include "collision3d/solids.h"
#include "collision3d/space.h"
#include "collision3d/triangles.h"

#include <string.h>

struct ray {
    idem_vec3 origin, translation;
};

static bool hit_at_entry(struct ray ray, const struct stretch *stretch, struct ray_hit *hit) {
    if (stretch->enter < 0) {
        return false;
    }
    hit->point = point_along(ray.origin, ray.translation, stretch->enter);
    hit->normal = stretch->normal;
    return true;
}

static bool ray_box(idem_vec3 half, struct ray ray, struct ray_hit *hit) {
    struct stretch stretch = WHOLE_STRETCH;
    return idm_stretch_clip_box(&stretch, ray.origin, ray.translation,
                                (struct bounds){vec3_negate(half), half}) &&
           hit_at_entry(ray, &stretch, hit);
}

static bool ray_hull(const struct hull *hull, struct ray ray, struct ray_hit *hit) {
    struct stretch stretch = WHOLE_STRETCH;
    for (int i = 0; i < hull->face_count; i++) {
        const struct hull_face *face = &hull->faces[i];
        wide height = wide_sub(vec3_dot_wide(face->normal, ray.origin), wide_mul(face->offset, FX_ONE));
        if (!idm_stretch_clip(&stretch, height, vec3_dot_wide(face->normal, ray.translation), face->normal)) {
            return false;
        }
    }
    return hit_at_entry(ray, &stretch, hit);
}

// ---- Round solids ----

// Cuts a ray down to its part near the origin, where the rounding of a unit direction is harmless.
static bool trim(struct ray *ray, idem_fx reach) {
    struct stretch stretch = WHOLE_STRETCH;
    struct bounds near_origin = {vec3_splat(-2 * reach), vec3_splat(2 * reach)};
    if (!idm_stretch_clip_box(&stretch, ray->origin, ray->translation, near_origin)) {
        return false;
    }
    idem_vec3 from = point_along(ray->origin, ray->translation, fx_max(stretch.enter, 0));
    *ray = (struct ray){from, vec3_sub(point_along(ray->origin, ray->translation, stretch.leave), from)};
    return true;
}

// The stretch of a ray that is within a radius of the origin, if there is one.
static bool pass_through_ball(struct ray ray, idem_fx radius, struct stretch *stretch) {
    *stretch = WHOLE_STRETCH;
    wide square = wide_mul(radius, radius);
    int outside = wide_sign(wide_sub(vec3_dot_wide(ray.origin, ray.origin), square));
    idem_fx length = vec3_length(ray.translation);
    if (length == 0) {
        return outside <= 0;
    }
    idem_vec3 direction = idem_vec3_normalize(ray.translation);
    idem_fx to_nearest = -vec3_dot(ray.origin, direction);
    idem_vec3 nearest = vec3_add(ray.origin, vec3_scale(direction, to_nearest));
    wide room = wide_sub(square, vec3_dot_wide(nearest, nearest));
    idem_fx half_chord = idm_wide_sqrt(room);
    if (outside >= 0) {
        idem_fx to_entry = fx_max(to_nearest - half_chord, 0);
        if (to_nearest <= 0 || wide_sign(room) < 0 || to_entry > length) {
            return false;
        }
        stretch->enter = fx_mul_div(to_entry, WHOLE_SHARE, length);
        stretch->normal = idem_vec3_normalize(point_along(ray.origin, ray.translation, stretch->enter));
    }
    stretch->leave = fx_mul_div(fx_clamp(to_nearest + half_chord, 0, length), WHOLE_SHARE, length);
    return true;
}

// The same for a radius about the y axis.
static bool pass_through_tube(struct ray ray, idem_fx radius, struct stretch *stretch) {
    ray.origin.y = ray.translation.y = 0;
    return pass_through_ball(ray, radius, stretch);
}

static bool ray_cylinder(idem_fx radius, idem_fx half_length, struct ray ray, struct ray_hit *hit) {
    struct stretch stretch;
    return trim(&ray, radius + half_length) && pass_through_tube(ray, radius, &stretch) &&
           idm_stretch_clip_axis(&stretch, 1, ray.origin.y, ray.translation.y, -half_length, half_length) &&
           hit_at_entry(ray, &stretch, hit);
}

// A ray that is in the tube beyond one end of the straight part can meet only that end's cap first.
static bool ray_capsule(idem_fx radius, idem_fx half_length, struct ray ray, struct ray_hit *hit) {
    struct stretch stretch;
    if (radius == 0 || !trim(&ray, radius + half_length)) {
        return false;
    }
    struct ray from_cap = ray;
    if (half_length > 0) {
        if (!pass_through_tube(ray, radius, &stretch)) {
            return false;
        }
        idem_fx y = point_along(ray.origin, ray.translation, fx_max(stretch.enter, 0)).y;
        if (fx_abs(y) <= half_length) {
            return hit_at_entry(ray, &stretch, hit);
        }
        from_cap.origin.y -= y > 0 ? half_length : -half_length;
    }
    return pass_through_ball(from_cap, radius, &stretch) && hit_at_entry(ray, &stretch, hit);
}

// ---- Triangles ----
//
// Each corner is projected along the ray, to the same place for every triangle that shares it, and exact
// signs then say which triangle covers the ray (Woop, Benthin and Wald, 2013). A ray within the projection's
// rounding of an edge also hits, which closes T-junctions and the rims of open meshes.

#define EDGE_ROUNDING 2
#define FAR_ASIDE (INT64_C(1) << 61) // more than any triangle is wide

// The ray's axes, in the order that makes a triangle that faces it run counter-clockwise, and its travel
// along them. That is scaled until the last fills 63 bits, so that projecting needs only a constant shift.
struct sight {
    size_t offsets[3]; // into a vector
    idem_fx origin[3], travel[3];
    idem_fx length; // of the travel along the last, as it was
};

// Unlike vec3_at it has no branch, and the axis of a ray is as good as random.
ALWAYS_INLINE idem_fx part_at(const idem_vec3 *v, size_t offset) {
    idem_fx part;
    memcpy(&part, (const unsigned char *)v + offset, sizeof part);
    return part;
}

ALWAYS_INLINE void sight_along(struct sight *sight, int place, const struct ray *ray, int axis, int gain) {
    static const size_t offsets[] = {offsetof(idem_vec3, x), offsetof(idem_vec3, y), offsetof(idem_vec3, z),
                                     offsetof(idem_vec3, x), offsetof(idem_vec3, y)};
    sight->offsets[place] = offsets[axis];
    sight->origin[place] = part_at(&ray->origin, offsets[axis]);
    sight->travel[place] = i64_from_bits((uint64_t)part_at(&ray->translation, offsets[axis]) << gain);
}

ALWAYS_INLINE idem_fx aside(const struct sight *sight, int place, const idem_vec3 *point) {
    idem_fx offset = part_at(point, sight->offsets[place]) - sight->origin[place];
    idem_fx depth = part_at(point, sight->offsets[2]) - sight->origin[2];
    wide skew = wide_sub(wide_mul(offset, sight->travel[2]), wide_mul(depth, sight->travel[place]));
    return wide_saturate(wide_round_shift(skew, 63));
}

ALWAYS_INLINE struct sight sight_of(const struct ray *ray) {
    struct sight sight;
    int axis = vec3_dominant_axis(ray->translation);
    sight_along(&sight, 2, ray, axis, 0);
    sight.length = fx_abs(sight.travel[2]);
    int gain = 63 - bit_length((uint64_t)sight.length), is_forward = sight.travel[2] > 0;
    sight_along(&sight, 0, ray, axis + 1 + is_forward, gain);
    sight_along(&sight, 1, ray, axis + 2 - is_forward, gain);
    sight_along(&sight, 2, ray, axis, gain);
    return sight;
}

// The ray is at (0, 0).
ALWAYS_INLINE idem_vec2 project(const struct sight *sight, const idem_vec3 *point) {
    return (idem_vec2){aside(sight, 0, point), aside(sight, 1, point)};
}

ALWAYS_INLINE bool is_all_aside(idem_fx a, idem_fx b, idem_fx c) {
    idem_fx least = fx_min(fx_min(a, b), c), most = fx_max(fx_max(a, b), c);
    return (least > EDGE_ROUNDING) | (most < -EDGE_ROUNDING) | (least < -FAR_ASIDE) | (most > FAR_ASIDE);
}

// Whether the ray grazes the edge between two projected corners, and at what share of it.
static bool grazes(idem_vec2 from, idem_vec2 to, int64_t *along) {
    idem_vec3 start = vec3_from2(from), edge = vec3_sub(vec3_from2(to), start);
    wide progress = wide_negate(vec3_dot_wide(start, edge));
    *along = fx_clamp(idm_wide_ratio(progress, vec3_dot_wide(edge, edge), SHARE_BITS), 0, WHOLE_SHARE);
    return vec3_largest(point_along(start, edge, *along)) <= EDGE_ROUNDING;
}

// Whether the ray is too far outside an edge's line to graze it, given the area that they span.
ALWAYS_INLINE bool is_well_outside(idem_vec2 from, idem_vec2 to, wide area) {
    idem_fx length = fx_max(fx_abs(to.x - from.x), fx_abs(to.y - from.y));
    return wide_less(area, wide_mul(length, -2 * (EDGE_ROUNDING + 1)));
}

// Where the ray's whole line meets the front of the triangle.
static bool pierce(const idem_vec3 *corners, const idem_vec2 *seen, idem_vec3 *point) {
    wide weights[3], total = wide_from(0);
    bool is_clear = false;
    for (int i = 0; i < 3; i++) {
        idem_vec2 a = seen[(i + 1) % 3], b = seen[(i + 2) % 3];
        weights[i] = wide_sub(wide_mul(a.x, b.y), wide_mul(a.y, b.x));
        total = wide_add(total, weights[i]);
        is_clear |= is_well_outside(a, b, weights[i]);
    }
    if (is_clear || wide_sign(total) <= 0) {
        return false;
    }
    bool is_inside = true;
    for (int i = 0; i < 3; i++) {
        int from = (i + 1) % 3, to = (i + 2) % 3;
        int64_t along;
        if (wide_sign(weights[i]) >= 0) {
            continue;
        }
        if (grazes(seen[from], seen[to], &along)) {
            *point = point_along(corners[from], vec3_sub(corners[to], corners[from]), along);
            return true;
        }
        is_inside = false;
    }
    *point = corners[0];
    for (int i = 1; i < 3 && is_inside; i++) {
        *point = point_along(*point, vec3_sub(corners[i], corners[0]),
                             idm_wide_ratio(weights[i], total, SHARE_BITS));
    }
    return is_inside;
}

// Finds the hit's point and fraction.
static bool meets_triangle(const struct sight *sight, const idem_vec3 *corners, struct ray_hit *hit) {
    idem_vec2 seen[3] = {project(sight, &corners[0]), project(sight, &corners[1]),
                         project(sight, &corners[2])};
    if (is_all_aside(seen[0].x, seen[1].x, seen[2].x) || is_all_aside(seen[0].y, seen[1].y, seen[2].y) ||
        !pierce(corners, seen, &hit->point)) {
        return false;
    }
    idem_fx depth = part_at(&hit->point, sight->offsets[2]) - sight->origin[2];
    idem_fx ahead = sight->travel[2] < 0 ? -depth : depth;
    hit->fraction = fx_clamp(fx_div_sat(ahead, sight->length), 0, FX_ONE);
    return ahead >= -EDGE_ROUNDING && ahead - EDGE_ROUNDING <= sight->length;
}

static bool ray_triangle(const idem_vec3 *corners, struct ray ray, struct ray_hit *hit) {
    struct sight sight = sight_of(&ray);
    if (!meets_triangle(&sight, corners, hit)) {
        return false;
    }
    hit->normal = idm_triangle_normal(corners);
    return !vec3_is_zero(hit->normal);
}

struct surface_ray {
    struct sight sight;
    struct box_cast cast;
    struct ray_hit *best;
};

static void meet_triangle(void *context, const struct triangle *triangle) {
    struct surface_ray *ray = context;
    struct ray_hit hit, *best = ray->best;
    if (meets_triangle(&ray->sight, triangle->corners, &hit) &&
        (hit.fraction != best->fraction ? hit.fraction < best->fraction
                                        : triangle->feature < best->feature)) {
        *best = (struct ray_hit){hit.fraction, hit.point, triangle->normal, triangle->feature};
        ray->cast.limit = fx_min(hit.fraction + CAST_GRACE, FX_ONE);
    }
}

static bool ray_surface(const struct geometry *surface, struct ray ray, struct ray_hit *hit) {
    struct surface_ray search = {sight_of(&ray), {{ray.origin, ray.origin}, ray.translation, FX_ONE}, hit};
    hit->fraction = IDEM_FX_MAX;
    idm_visit_triangles(surface, &search.cast, meet_triangle, &search);
    return hit->fraction <= FX_ONE;
}

// ---- Any geometry ----

static bool find_entry(const struct geometry *geometry, struct ray ray, struct ray_hit *hit) {
    switch (geometry->kind) {
    case IDEM_BOX:
        return ray_box(geometry->half_extents, ray, hit);
    case IDEM_HULL:
        return ray_hull(hull_of(geometry->asset), ray, hit);
    case IDEM_CYLINDER:
        return ray_cylinder(geometry->radius, geometry->half_length, ray, hit);
    default:
        CHECK(geometry->kind == IDEM_BALL || geometry->kind == IDEM_CAPSULE);
        return ray_capsule(geometry->radius, geometry->half_length, ray, hit);
    }
}

static bool ray_solid(const struct geometry *geometry, struct ray ray, struct ray_hit *hit) {
    if (!find_entry(geometry, ray, hit)) {
        return false;
    }
    int axis = vec3_dominant_axis(ray.translation);
    idem_fx depth = vec3_at(hit->point, axis) - vec3_at(ray.origin, axis);
    hit->fraction = fx_clamp(fx_div_sat(depth, vec3_at(ray.translation, axis)), 0, FX_ONE);
    return true;
}

bool idm_ray3(const struct geometry *geometry, idem_vec3 origin, idem_vec3 translation, struct ray_hit *hit) {
    if (vec3_is_zero(translation)) {
        return false;
    }
    struct ray ray = {origin, translation};
    struct ray_hit found = {0};
    bool is_hit = geometry->kind == GEOMETRY_FACET ? ray_triangle(geometry->corners, ray, &found)
                  : geometry_is_compound(geometry) ? ray_surface(geometry, ray, &found)
                                                   : ray_solid(geometry, ray, &found);
    if (is_hit) {
        *hit = found;
    }
    return is_hit;
}
