// Separating axes between a moving husk and a part. Any axis gives a true answer, so only the projections
// need be exact, and they are wide.
#include "dynamics/husk.h"

#define TURN_ERROR_BITS 24 // turning a vector moves its end by less than this share of its length

struct husk idm_husk_of(const idem_world *world, const struct geometry *convex) {
    if (convex->kind == IDEM_BALL || convex->kind == IDEM_CAPSULE) {
        return (struct husk){.half.y = convex->kind == IDEM_BALL ? 0 : convex->half_length,
                             .radius = convex->radius};
    }
    if (convex->kind == IDEM_BOX) {
        return (struct husk){.half = convex->half_extents};
    }
    struct pose own = pose_identity(world->dimensions);
    struct bounds bounds = world->geometry->bounds(convex, &own);
    idem_vec3 half = vec3_scale(vec3_sub(bounds.high, bounds.low), FX_ONE / 2);
    return (struct husk){.centre = vec3_add(bounds.low, half), .half = half};
}

// The images of the axes.
static struct mat3 axes_of(int dimensions, const union rotation *rotation) {
    if (dimensions == 3) {
        return mat3_from_quat(rotation->spatial);
    }
    idem_vec2 x = {rotation->planar.cos, rotation->planar.sin};
    return (struct mat3){vec3_from2(x), vec3_from2(vec2_left(x)), VEC3_ZERO};
}

ALWAYS_INLINE void add_arm(struct moving_husk *mover, idem_vec3 axis, idem_fx length) {
    if (length > 0) {
        mover->arms[mover->arm_count++] = vec3_scale(axis, length);
    }
}

void idm_move_husk(struct moving_husk *mover, const idem_world *world, const struct husk *husk,
                   const struct pose *start, idem_vec3 shift, idem_fx tolerance) {
    struct mat3 axes = axes_of(world->dimensions, &start->rotation);
    idem_fx size = vec3_largest(husk->centre) + vec3_largest(husk->half);
    mover->centre = vec3_is_zero(husk->centre) ? start->position
                                               : vec3_add(start->position, mat3_apply(&axes, husk->centre));
    mover->arm_count = 0;
    add_arm(mover, axes.x, husk->half.x);
    add_arm(mover, axes.y, husk->half.y);
    add_arm(mover, axes.z, husk->half.z);
    mover->x_axis = vec3_xy(axes.x);
    mover->half = vec3_xy(husk->half);
    mover->radius = husk->radius + (size >> TURN_ERROR_BITS);
    mover->tolerance = tolerance;
    mover->shift = shift;
    mover->heading = idem_vec3_normalize(shift);
}

// A facet, or else the husk of a convex part.
struct obstacle {
    const idem_vec3 *corners;
    int corner_count;
    struct husk husk;
};

ALWAYS_INLINE wide farthest_along(const struct obstacle *obstacle, idem_vec3 axis) {
    if (!obstacle->corners) {
        idem_vec3 outward = {fx_abs(axis.x), fx_abs(axis.y), fx_abs(axis.z)};
        return wide_add(vec3_dot_wide(obstacle->husk.centre, axis),
                        vec3_dot_wide(obstacle->husk.half, outward));
    }
    wide farthest = vec3_dot_wide(obstacle->corners[0], axis);
    for (int i = 1; i < obstacle->corner_count; i++) {
        wide next = vec3_dot_wide(obstacle->corners[i], axis);
        farthest = wide_less(farthest, next) ? next : farthest;
    }
    return farthest;
}

// From the obstacle to the mover at its start, without their radii, and times the length of the axis.
static wide core_gap(const struct moving_husk *mover, const struct obstacle *obstacle, idem_vec3 axis) {
    wide gap = wide_sub(vec3_dot_wide(mover->centre, axis), farthest_along(obstacle, axis));
    for (int i = 0; i < mover->arm_count; i++) {
        gap = wide_sub(gap, wide_abs(vec3_dot_wide(mover->arms[i], axis)));
    }
    return gap;
}

// Along an axis of unit length: the gap beyond the tolerance, and how much of it the whole shift closes.
struct closure {
    wide gap, closing;
};

static struct closure closure_along(const struct moving_husk *mover, const struct obstacle *obstacle,
                                    idem_vec3 axis) {
    idem_fx radii = mover->radius + obstacle->husk.radius;
    idem_fx room = radii + (radii >> TURN_ERROR_BITS) + mover->tolerance;
    return (struct closure){wide_sub(core_gap(mover, obstacle, axis), wide_mul(room, FX_ONE)),
                            wide_negate(vec3_dot_wide(mover->shift, axis))};
}

ALWAYS_INLINE bool stays_open(struct closure closure, idem_fx limit) {
    return wide_sign(closure.gap) > 0 &&
           wide_less(wide_mul(wide_saturate(wide_floor_shift(closure.closing, 32)) + 1, limit), closure.gap);
}

// The fraction at which a sixteenth of the tolerance is left.
static idem_fx nearly_closed_at(struct closure closure, idem_fx tolerance) {
    if (wide_sign(closure.gap) <= 0 || wide_sign(closure.closing) <= 0) {
        return 0;
    }
    wide gap = wide_add(closure.gap, wide_mul(tolerance, FX_ONE - FX_ONE / 16));
    return fx_clamp(idm_wide_ratio(gap, closure.closing, 32) - 1, 0, FX_ONE);
}

// With its largest part just under a half.
static idem_vec3 scaled_axis(idem_vec3 v) {
    int excess = bit_length((uint64_t)vec3_largest(v)) - 31;
    int64_t gain = excess < 0 ? INT64_C(1) << -excess : 1;
    excess = excess < 0 ? 0 : excess;
    return (idem_vec3){i64_floor_shift(v.x * gain, excess), i64_floor_shift(v.y * gain, excess),
                       i64_floor_shift(v.z * gain, excess)};
}

// Whether the mover keeps to one side all the way, along an axis no longer than 1 that lies across its path.
static bool passes_by(const struct moving_husk *mover, const struct obstacle *obstacle, idem_vec3 axis) {
    wide gap = core_gap(mover, obstacle, axis), drift = vec3_dot_wide(mover->shift, axis);
    gap = wide_sign(drift) < 0 ? wide_add(gap, drift) : gap;
    idem_fx least = wide_saturate(wide_floor_shift(gap, 32));
    if (least <= 2) {
        return false;
    }
    idem_vec3 room = vec3_scale(axis, mover->radius + obstacle->husk.radius + mover->tolerance);
    return wide_less(vec3_dot_wide(room, room), wide_mul(least - 2, least - 2));
}

static bool passes_by_obstacle(int dimensions, const struct moving_husk *mover,
                               const struct obstacle *obstacle) {
    idem_vec3 heading = mover->heading;
    if (obstacle->corner_count == 3) {
        for (int i = 0; i < 3; i++) {
            idem_vec3 edge = scaled_axis(vec3_sub(obstacle->corners[(i + 1) % 3], obstacle->corners[i]));
            if (passes_by(mover, obstacle, vec3_cross(heading, edge))) {
                return true;
            }
        }
        return false;
    }
    idem_vec3 offset =
        vec3_sub(mover->centre, obstacle->corners ? obstacle->corners[0] : obstacle->husk.centre);
    if (dimensions == 2) {
        idem_vec3 left = {-heading.y, heading.x, 0};
        return passes_by(mover, obstacle,
                         wide_sign(vec3_dot_wide(offset, left)) > 0 ? left : vec3_negate(left));
    }
    return passes_by(mover, obstacle,
                     scaled_axis(vec3_cross(heading, vec3_cross(scaled_axis(offset), heading))));
}

// ---- In the plane, the way of the first touch has a closed form. The mover's centre meets the sum of the
// two husks: a rounded polygon that has a face for each arm of either.

struct face {
    idem_vec2 normal; // x is to the mover's left, and y against its heading
    idem_fx half_width;
};

struct outline {
    struct face faces[4]; // those that look at the mover
    int count;
};

// Of an arm's unit direction, x is along the heading and y to its left.
ALWAYS_INLINE struct face face_of(idem_vec2 direction, idem_fx width) {
    return (struct face){{direction.y < 0 ? -direction.x : direction.x, fx_abs(direction.y)}, fx_abs(width)};
}

ALWAYS_INLINE void add_face(struct outline *outline, idem_vec2 heading, idem_vec2 direction, idem_fx length) {
    idem_vec2 seen = {vec2_dot(heading, direction), vec2_cross(heading, direction)};
    outline->faces[outline->count] = face_of(seen, fx_mul(length, seen.y));
    outline->count += length > 0;
}

// The normal where the outline is `offset` to the left of its middle. Its faces lie in the order of their
// normals.
static idem_vec2 normal_at(const struct outline *outline, idem_fx radius, idem_fx offset) {
    idem_fx corner = 0;
    for (int i = 0; i < outline->count; i++) {
        const struct face *face = &outline->faces[i];
        idem_fx beside = offset - fx_mul(radius, face->normal.x);
        for (int j = 0; j < outline->count; j++) {
            const struct face *other = &outline->faces[j];
            bool is_before = other->normal.x < face->normal.x + (j < i);
            beside -= (2 * is_before - (j != i)) * other->half_width;
        }
        if (fx_abs(beside) <= face->half_width) {
            return face->normal;
        }
        corner += beside > 0 ? face->half_width : -face->half_width;
    }
    idem_fx sine = fx_clamp(fx_div_sat(offset - corner, radius), -FX_ONE, FX_ONE);
    return (idem_vec2){sine, idm_wide_sqrt(wide_mul(FX_ONE - sine, FX_ONE + sine))};
}

static idem_vec3 way_of_touch(const struct moving_husk *mover, const struct obstacle *obstacle,
                              idem_vec3 normal) {
    idem_vec2 heading = vec3_xy(mover->heading), centre = vec3_xy(obstacle->husk.centre);
    struct outline outline;
    outline.count = 0;
    add_face(&outline, heading, mover->x_axis, mover->half.x);
    add_face(&outline, heading, vec2_left(mover->x_axis), mover->half.y);
    if (obstacle->corners) {
        idem_vec2 edge = vec3_xy(vec3_sub(obstacle->corners[1], obstacle->corners[0]));
        idem_vec2 half = {edge.x / 2, edge.y / 2}, direction = vec2_left(vec3_xy(normal));
        centre = vec2_add(vec3_xy(obstacle->corners[0]), half);
        add_face(&outline, heading, direction, fx_abs(vec2_dot(half, direction)));
    } else {
        add_face(&outline, heading, (idem_vec2){FX_ONE, 0}, obstacle->husk.half.x);
        add_face(&outline, heading, (idem_vec2){0, FX_ONE}, obstacle->husk.half.y);
    }
    idem_vec2 way = normal_at(&outline, mover->radius + obstacle->husk.radius,
                              vec2_cross(heading, vec2_sub(vec3_xy(mover->centre), centre)));
    return vec3_from2(rot2_apply((idem_rot2){heading.x, heading.y}, (idem_vec2){-way.y, way.x}));
}

// Seen along an edge of unit length, the edge is a point and the mover is flat.
static idem_vec3 way_to_edge(const struct moving_husk *mover, idem_vec3 corner, idem_vec3 edge) {
    idem_vec3 left = idem_vec3_normalize(vec3_cross(mover->heading, edge)), ahead = vec3_cross(edge, left);
    struct outline outline;
    outline.count = mover->arm_count;
    for (int i = 0; i < mover->arm_count; i++) {
        idem_vec2 arm = {vec3_dot(mover->arms[i], ahead), vec3_dot(mover->arms[i], left)};
        outline.faces[i] = face_of(idem_vec2_normalize(arm), arm.y);
    }
    idem_vec2 way = normal_at(&outline, mover->radius, vec3_dot(vec3_sub(mover->centre, corner), left));
    return vec3_sub(vec3_scale(left, way.x), vec3_scale(ahead, way.y));
}

// Whether the gap along an axis closes by the limit. If so, the touch comes no earlier than that.
static bool closes_in_time(const struct moving_husk *mover, const struct obstacle *obstacle, idem_vec3 axis,
                           idem_fx limit, idem_fx *earliest) {
    struct closure closure = closure_along(mover, obstacle, axis);
    if (stays_open(closure, limit)) {
        return false;
    }
    *earliest = fx_max(*earliest, nearly_closed_at(closure, mover->tolerance));
    return true;
}

// If the mover's lowest corner comes down beside the triangle, it is an edge that it meets, if anything.
static bool edges_close_in_time(const struct moving_husk *mover, const struct obstacle *triangle,
                                idem_vec3 normal, idem_fx limit, idem_fx *earliest) {
    idem_vec3 lowest = vec3_add(mover->centre, vec3_scale(mover->shift, *earliest));
    for (int i = 0; i < mover->arm_count; i++) {
        bool rises = wide_sign(vec3_dot_wide(mover->arms[i], normal)) > 0;
        lowest = rises ? vec3_sub(lowest, mover->arms[i]) : vec3_add(lowest, mover->arms[i]);
    }
    for (int i = 0; i < 3; i++) {
        idem_vec3 corner = triangle->corners[i], edge = vec3_sub(triangle->corners[(i + 1) % 3], corner);
        if (wide_sign(vec3_dot_wide(vec3_cross(edge, normal), vec3_sub(lowest, corner))) > 0 &&
            !closes_in_time(mover, triangle, way_to_edge(mover, corner, idem_vec3_normalize(edge)), limit,
                            earliest)) {
            return false;
        }
    }
    return true;
}

bool idm_husk_may_meet(const idem_world *world, const struct moving_husk *mover, const struct part *part,
                       idem_fx limit, idem_fx *earliest) {
    bool is_facet = part->geometry.kind == GEOMETRY_FACET;
    struct obstacle obstacle =
        is_facet ? (struct obstacle){.corners = part->geometry.corners, .corner_count = world->dimensions}
                 : (struct obstacle){.husk = idm_husk_of(world, &part->geometry)};
    struct closure by_face = {wide_from(0), wide_from(0)};
    if (is_facet) {
        by_face = closure_along(mover, &obstacle, part->normal);
    }
    if (stays_open(by_face, limit) || passes_by_obstacle(world->dimensions, mover, &obstacle)) {
        return false;
    }
    *earliest = 0;
    if (world->dimensions == 2) {
        return closes_in_time(mover, &obstacle, way_of_touch(mover, &obstacle, part->normal), limit,
                              earliest);
    }
    *earliest = nearly_closed_at(by_face, mover->tolerance);
    return (!is_facet || edges_close_in_time(mover, &obstacle, part->normal, limit, earliest)) &&
           closes_in_time(mover, &obstacle, vec3_negate(mover->heading), limit, earliest);
}
