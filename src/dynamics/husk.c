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

struct moving_husk idm_husk_moving(const idem_world *world, const struct husk *husk, const struct pose *start,
                                   idem_vec3 shift, idem_fx tolerance) {
    idem_fx size = vec3_largest(husk->centre) + vec3_largest(husk->half);
    struct moving_husk mover = {.centre = pose_apply(world->dimensions, start, husk->centre),
                                .radius = husk->radius + (size >> TURN_ERROR_BITS),
                                .tolerance = tolerance,
                                .shift = shift,
                                .heading = idem_vec3_normalize(shift)};
    const idem_vec3 arms[3] = {{husk->half.x, 0, 0}, {0, husk->half.y, 0}, {0, 0, husk->half.z}};
    for (int axis = 0; axis < world->dimensions; axis++) {
        if (!vec3_is_zero(arms[axis])) {
            mover.arms[mover.arm_count++] = rotate(world->dimensions, &start->rotation, arms[axis]);
        }
    }
    return mover;
}

// A facet, or else the husk of a convex part.
struct obstacle {
    const idem_vec3 *corners;
    int corner_count;
    struct husk husk;
};

static wide farthest_along(const struct obstacle *obstacle, idem_vec3 axis) {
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

// Whether the gap along an axis of unit length closes by the limit, and if so when it nearly has.
static bool closes_in_time(const struct moving_husk *mover, const struct obstacle *obstacle, idem_vec3 axis,
                           idem_fx limit, idem_fx *earliest) {
    idem_fx radii = mover->radius + obstacle->husk.radius;
    idem_fx room = radii + (radii >> TURN_ERROR_BITS) + mover->tolerance;
    wide gap = wide_sub(core_gap(mover, obstacle, axis), wide_mul(room, FX_ONE));
    if (wide_sign(gap) <= 0) {
        return true;
    }
    wide closing = wide_negate(vec3_dot_wide(mover->shift, axis));
    if (wide_less(wide_mul(wide_saturate(wide_floor_shift(closing, 32)) + 1, limit), gap)) {
        return false;
    }
    gap = wide_add(gap, wide_mul(mover->tolerance, FX_ONE - FX_ONE / 16));
    *earliest = wide_sign(closing) > 0 ? fx_clamp(idm_wide_ratio(gap, closing, 32) - 1, 0, FX_ONE) : 0;
    return true;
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

bool idm_husk_may_meet(const idem_world *world, const struct moving_husk *mover, const struct part *part,
                       idem_fx limit, idem_fx *earliest) {
    bool is_facet = part->geometry.kind == GEOMETRY_FACET;
    struct obstacle obstacle =
        is_facet ? (struct obstacle){.corners = part->geometry.corners, .corner_count = world->dimensions}
                 : (struct obstacle){.husk = idm_husk_of(world, &part->geometry)};
    idem_fx by_face = 0, by_heading = 0;
    if ((is_facet && !closes_in_time(mover, &obstacle, part->normal, limit, &by_face)) ||
        passes_by_obstacle(world->dimensions, mover, &obstacle) ||
        !closes_in_time(mover, &obstacle, vec3_negate(mover->heading), limit, &by_heading)) {
        return false;
    }
    *earliest = fx_max(by_face, by_heading);
    return true;
}
