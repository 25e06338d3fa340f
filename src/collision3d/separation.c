// The separation of the pairs that have a closed form. The rest, and the cases in which a closed form is
// badly conditioned, go to the searches.
#include "collision3d/search.h"

static const idem_vec3 up = {0, FX_ONE, 0};

ALWAYS_INLINE struct separation reversed(struct separation s) {
    return (struct separation){s.distance, vec3_negate(s.normal),
                               vec3_advance(s.point, s.normal, s.distance)};
}

// From a point of a core to a point outside it.
ALWAYS_INLINE struct separation between_points(idem_vec3 on_core, idem_vec3 point, idem_vec3 if_equal) {
    idem_vec3 offset = vec3_sub(point, on_core);
    idem_vec3 normal = vec3_is_zero(offset) ? if_equal : idem_vec3_normalize(offset);
    return (struct separation){vec3_dot(normal, offset), normal, on_core};
}

ALWAYS_INLINE idem_vec3 clamped(idem_vec3 point, idem_vec3 half) {
    return vec3_max(vec3_negate(half), vec3_min(point, half));
}

ALWAYS_INLINE struct separation from_box_face(idem_vec3 half, int axis, bool negative, idem_vec3 point) {
    idem_fx sign = negative ? -1 : 1;
    idem_fx distance = sign * vec3_at(point, axis) - vec3_at(half, axis);
    return (struct separation){distance, vec3_on_axis(axis, sign * FX_ONE),
                               vec3_sub(point, vec3_on_axis(axis, sign * distance))};
}

ALWAYS_INLINE struct separation box_to_point(idem_vec3 half, idem_vec3 point) {
    idem_vec3 beyond = vec3_sub(vec3_magnitudes(point), half);
    if ((beyond.x > 0) + (beyond.y > 0) + (beyond.z > 0) > 1) {
        return between_points(clamped(point, half), point, up);
    }
    int axis = vec3_greatest_axis(beyond);
    return from_box_face(half, axis, vec3_at(point, axis) < 0, point);
}

static struct separation cylinder_to_point(idem_vec3 half, idem_vec3 point) {
    struct separation side = between_points((idem_vec3){0, point.y, 0}, point, (idem_vec3){FX_ONE, 0, 0});
    side.distance -= half.x;
    side.point = vec3_advance(side.point, side.normal, half.x);
    struct separation cap = from_box_face(half, 1, point.y < 0, point);
    if (side.distance <= 0 || cap.distance <= 0) {
        return side.distance > cap.distance ? side : cap;
    }
    // In the plane of the axis, so that the normal stays true however near the rim the point is.
    idem_vec3 flat = idem_vec3_normalize((idem_vec3){side.distance, point.y - cap.point.y, 0});
    idem_vec3 normal = vec3_scale(side.normal, flat.x);
    normal.y = flat.y;
    idem_vec3 rim = {side.point.x, cap.point.y, side.point.z};
    return (struct separation){vec3_dot(normal, vec3_sub(point, rim)), normal, rim};
}

static bool has_point_form(const struct convex *convex) {
    return convex->kind != IDEM_HULL && convex->kind != GEOMETRY_FACET;
}

// A separation of cores in the shape's own frame, as that of the whole shapes.
ALWAYS_INLINE struct separation placed(const struct convex *shape, idem_fx other_radius,
                                       struct separation own) {
    idem_vec3 normal = convex_turn(shape, own.normal);
    return (struct separation){own.distance - shape->radius - other_radius, normal,
                               vec3_advance(convex_place(shape, own.point), normal, shape->radius)};
}

ALWAYS_INLINE struct separation to_ball(const struct convex *shape, const struct convex *ball) {
    idem_vec3 centre = convex_unplace(shape, ball->position);
    struct separation own;
    if (shape->kind == IDEM_BOX) {
        own = box_to_point(shape->half_extents, centre);
    } else if (shape->kind == IDEM_CYLINDER) {
        own = cylinder_to_point(shape->half_extents, centre);
    } else {
        own = between_points(clamped(centre, shape->half_extents), centre,
                             shape->kind == IDEM_BALL ? up : (idem_vec3){FX_ONE, 0, 0});
    }
    return placed(shape, ball->radius, own);
}

// From the centre of a box or a capsule.
ALWAYS_INLINE idem_fx reach_along(const struct convex *convex, idem_vec3 unit) {
    if (convex->kind == IDEM_CAPSULE) {
        return fx_mul(fx_abs(vec3_dot(convex->axes.y, unit)), convex->half_extents.y) + convex->radius;
    }
    return vec3_dot(vec3_magnitudes(convex_unturn(convex, unit)), convex->half_extents);
}

// From the nearest points of two cores. Fails if they are too near each other to give a good normal.
ALWAYS_INLINE bool from_nearest_points(const struct convex_pair *pair, idem_vec3 on_a, idem_vec3 on_b,
                                       struct separation *separation) {
    struct separation cores = between_points(on_a, on_b, up);
    idem_fx gap = vec3_dot(cores.normal, vec3_sub(pair->b->position, pair->a->position)) -
                  reach_along(pair->a, cores.normal) - reach_along(pair->b, cores.normal);
    *separation = (struct separation){gap, cores.normal, vec3_advance(on_a, cores.normal, pair->a->radius)};
    return cores.distance - pair->a->radius - pair->b->radius - gap <= search_tolerance(pair);
}

static bool capsule_to_capsule(const struct convex_pair *pair, struct separation *separation) {
    struct segment a = convex_spine(pair->a);
    struct segment b = convex_spine(pair->b);
    idem_vec3 on_a;
    idem_vec3 on_b;
    idm_segments_nearest(&a, &b, &on_a, &on_b);
    return from_nearest_points(pair, on_a, on_b, separation);
}

// Half the rate at which the squared distance from a box grows, at a point that moves along `span`.
ALWAYS_INLINE wide slope_at(idem_vec3 half, idem_vec3 point, idem_vec3 span) {
    return vec3_dot_wide(vec3_sub(point, clamped(point, half)), span);
}

// The slope only grows along the segment, and is linear between the planes of the box's faces. So cut the
// segment down at each plane, to the piece in which the slope passes zero.
static idem_vec3 nearest_to_box(idem_vec3 half, idem_vec3 from, idem_vec3 to) {
    idem_vec3 span = vec3_sub(to, from);
    if (wide_sign(slope_at(half, from, span)) >= 0) {
        return from;
    }
    if (wide_sign(slope_at(half, to, span)) <= 0) {
        return to;
    }
    for (int face = 0; face < 6; face++) {
        idem_fx level = face % 2 == 0 ? vec3_at(half, face / 2) : -vec3_at(half, face / 2);
        idem_fx before = vec3_at(from, face / 2) - level;
        idem_fx after = vec3_at(to, face / 2) - level;
        if ((before < 0) != (after < 0)) {
            idem_vec3 cut = vec3_between(
                from, to, share_of(wide_from(fx_abs(before)), wide_from(fx_abs(after - before))));
            *(wide_sign(slope_at(half, cut, span)) < 0 ? &from : &to) = cut;
        }
    }
    wide falling = wide_negate(slope_at(half, from, span));
    return vec3_between(from, to, share_of(falling, wide_add(falling, slope_at(half, to, span))));
}

static bool box_to_capsule(const struct convex_pair *pair, struct separation *separation) {
    const struct convex *box = pair->a;
    struct segment spine = convex_spine(pair->b);
    idem_vec3 point =
        nearest_to_box(box->half_extents, convex_unplace(box, spine.from), convex_unplace(box, spine.to));
    return from_nearest_points(pair, convex_place(box, clamped(point, box->half_extents)),
                               convex_place(box, point), separation);
}

// Anything over the middle of a box's face, as on the ground. If its lowest point is no nearer to another
// face than to this one, no way out is shorter.
static bool box_face_to_any(const struct convex_pair *pair, struct separation *separation) {
    const struct convex *box = pair->a;
    idem_vec3 half = box->half_extents;
    idem_vec3 centre = convex_unplace(box, convex_centre(pair->b));
    int axis = vec3_greatest_axis(vec3_sub(vec3_magnitudes(centre), half));
    bool negative = vec3_at(centre, axis) < 0;
    idem_vec3 down = negative ? convex_axis(box, axis) : vec3_negate(convex_axis(box, axis));
    idem_vec3 lowest = convex_unplace(box, convex_support(pair->b, down));
    struct separation own = from_box_face(half, axis, negative, lowest);

    idem_vec3 room = vec3_sub(half, vec3_magnitudes(lowest));
    idem_fx depth = fx_max(-own.distance, 0);
    bool exact = depth <= vec3_at(half, axis) && vec3_at(room, (axis + 1) % 3) >= depth &&
                 vec3_at(room, (axis + 2) % 3) >= depth;
    if (!exact && own.distance - pair->b->radius <= pair->limit) {
        return false;
    }
    *separation = placed(box, pair->b->radius, own);
    return true;
}

// Fails if the centre is in the facet, where the direction means nothing.
static bool facet_to_ball(const struct convex_pair *pair, struct separation *separation) {
    struct simplex simplex = {.count = 3};
    for (int i = 0; i < 3; i++) {
        idem_vec3 corner = convex_place(pair->a, pair->a->corners[i]);
        simplex.vertices[i] = (struct simplex_vertex){vec3_sub(pair->b->position, corner), corner};
    }
    idem_vec3 normal = idem_vec3_normalize(idm_simplex_reduce(&simplex));
    *separation =
        (struct separation){convex_gap(pair->a, pair->b, normal), normal, idm_simplex_nearest(&simplex).on_a};
    return !vec3_is_zero(normal) && separation->distance + pair->b->radius > search_tolerance(pair);
}

// For a pair whose first shape has the higher rank.
static bool closed_form(const struct convex_pair *pair, struct separation *separation) {
    if (pair->a->kind == IDEM_BOX) {
        return box_face_to_any(pair, separation) ||
               (pair->b->kind == IDEM_CAPSULE && box_to_capsule(pair, separation));
    }
    if (pair->a->kind == GEOMETRY_FACET && pair->b->kind == IDEM_BALL) {
        return facet_to_ball(pair, separation);
    }
    return pair->a->kind == IDEM_CAPSULE && pair->b->kind == IDEM_CAPSULE &&
           capsule_to_capsule(pair, separation);
}

// Boxes come first, the larger before the smaller.
static idem_fx rank(const struct convex *convex) {
    return convex->kind == IDEM_BOX ? vec3_largest(convex->half_extents) : -1;
}

struct separation idm_convex_separation(const struct convex_pair *pair) {
    if (is_remote(pair)) {
        return idm_search_separation(pair);
    }
    if (pair->b->kind == IDEM_BALL && has_point_form(pair->a)) {
        return to_ball(pair->a, pair->b);
    }
    if (pair->a->kind == IDEM_BALL && has_point_form(pair->b)) {
        return reversed(to_ball(pair->b, pair->a));
    }
    struct separation separation;
    if (rank(pair->a) >= rank(pair->b)) {
        if (closed_form(pair, &separation)) {
            return separation;
        }
    } else if (closed_form(&(struct convex_pair){pair->b, pair->a, pair->slop, pair->limit}, &separation)) {
        return reversed(separation);
    }
    return idm_search_separation(pair);
}
