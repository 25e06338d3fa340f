// A one-sided segment against a convex shape.
//
// A segment pushes only along its own normal or, at a convex join, along one between that and its
// neighbour's. Those are the normals of the whole surface, so no join can catch. The use of ghost vertices
// is from Erin Catto's work on ghost collisions.
#include "collision2d/segment.h"

#define ID_BITS 10 // a segment's face or corner, and a polygon's

struct segment idm_segment(idem_vec2 before, idem_vec2 from, idem_vec2 to, idem_vec2 after,
                           uint64_t feature) {
    return (struct segment){from,
                            to,
                            left_normal(from, to),
                            {before, left_normal(before, from)},
                            {after, left_normal(to, after)},
                            feature};
}

// Whether a point lies past the end of the way from `from` to `to`.
static bool is_past(idem_vec2 from, idem_vec2 to, idem_vec2 point) {
    return wide_sign(vec2_dot_wide(vec2_sub(to, from), vec2_sub(point, to))) > 0;
}

static bool is_convex(idem_vec2 from, idem_vec2 join, idem_vec2 to) {
    int side = vec2_side_of(from, join, to);
    return side < 0 || (side == 0 && !is_past(from, join, to));
}

// All the tests of where the centre lies are exact, so neighbours agree and leave no crack between them.
static bool meet_ball(const struct segment *segment, const struct polygon *ball, idem_fx margin,
                      struct manifold *manifold) {
    idem_vec2 centre = ball->corners[0];
    idem_vec2 before = segment->before.point;
    idem_vec2 after = segment->after.point;
    idem_vec2 base = segment->from;
    idem_vec2 normal = segment->normal;
    if (is_past(segment->from, segment->to, centre)) {
        if (!is_convex(segment->from, segment->to, after) || !is_past(after, segment->to, centre)) {
            return false;
        }
        base = segment->to;
        normal = idem_vec2_normalize(vec2_sub(centre, base));
    } else if (is_past(segment->to, segment->from, centre)) {
        // A corner belongs to the segment that ends there, if that one faces the ball.
        if (!is_convex(before, segment->from, segment->to) || !is_past(before, segment->from, centre) ||
            vec2_side_of(before, segment->from, centre) > 0) {
            return false;
        }
        normal = idem_vec2_normalize(vec2_sub(centre, base));
    }
    idem_fx distance = vec2_dot(vec2_sub(centre, base), normal);
    manifold_of_point(manifold, normal, vec2_sub(centre, vec2_scale(normal, distance)),
                      distance - ball->radius, 0);
    return distance - ball->radius <= margin;
}

struct joins {
    const struct segment *segment;
    bool convex_before, convex_after;
};

// Whether a normal lies in the fan at a convex join.
static bool in_fan(const struct joins *joins, idem_vec2 normal) {
    const struct segment *segment = joins->segment;
    int lean = wide_sign(vec2_cross_wide(normal, segment->normal));
    if (lean > 0) {
        return joins->convex_after && wide_sign(vec2_cross_wide(normal, segment->after.normal)) <= 0;
    }
    return lean < 0 && joins->convex_before &&
           wide_sign(vec2_cross_wide(normal, segment->before.normal)) >= 0;
}

// The widest gap along a normal that the segment may push along; `bound` is the widest along any.
static struct axis allowed_axis(const struct joins *joins, const struct polygon *line,
                                const struct polygon *polygon, idem_fx bias, idem_fx *bound) {
    idem_vec2 own = joins->segment->normal;
    struct axis best = {*bound, 0, false};
    idem_fx bar = best.gap + bias;
    for (int i = 0; i < polygon->count; i++) {
        idem_fx gap = polygon_gap(line, polygon->corners[i], polygon->normals[i]);
        idem_vec2 push = vec2_negate(polygon->normals[i]);
        *bound = fx_max(*bound, gap);
        // What overlaps a free end is never pushed out through the back.
        if (gap > bar && in_fan(joins, push) && (gap > 0 || vec2_dot(push, own) > -FX_ONE / 4 * 3)) {
            best = (struct axis){gap, i, true};
            bar = gap;
        }
    }
    return best;
}

// Whether the polygon is around a convex join, where the neighbour parts it better than this segment can.
static bool is_around_join(const struct joins *joins, const struct polygon *polygon, idem_fx gap) {
    const struct segment *segment = joins->segment;
    return (joins->convex_before && vec2_side_of(segment->before.point, segment->from, polygon->centre) > 0 &&
            polygon_gap(polygon, segment->from, segment->before.normal) > gap) ||
           (joins->convex_after && vec2_side_of(segment->to, segment->after.point, polygon->centre) > 0 &&
            polygon_gap(polygon, segment->to, segment->after.normal) > gap);
}

static bool is_straight(const struct segment *segment, const struct ghost *ghost) {
    return vec2_largest(vec2_sub(ghost->normal, segment->normal)) <= FX_ONE >> 22;
}

// Where the ground runs straight on, the neighbours find the polygon's own corners, and a point at the join
// would only compete with those. It stays if the polygon is so deep that its corners might be passed over.
static void drop_straight_joins(const struct segment *segment, idem_fx margin, struct manifold *manifold) {
    int count = 0;
    for (int i = 0; i < manifold->point_count; i++) {
        struct manifold_point point = manifold->points[i];
        uint32_t code = point.id >> 8;
        const struct ghost *ghost = code == corner_code(0) ? &segment->after : &segment->before;
        if (code == face_code(0) || !is_straight(segment, ghost) || point.separation < -margin / 2) {
            manifold->points[count++] = point;
        }
    }
    manifold->point_count = count;
}

static bool meet_polygon(const struct segment *segment, const struct polygon *polygon,
                         const struct manifold_set *set, struct manifold *manifold) {
    idem_fx reach = polygon->radius + set->margin;
    idem_fx bound = polygon_gap(polygon, segment->from, segment->normal);
    if (bound > reach) {
        return false;
    }
    const idem_vec2 corners[2] = {segment->to, segment->from};
    const idem_vec2 normals[2] = {segment->normal, vec2_negate(segment->normal)};
    struct polygon line = {.count = 2, .corners = corners, .normals = normals};
    struct joins joins = {segment, is_convex(segment->before.point, segment->from, segment->to),
                          is_convex(segment->from, segment->to, segment->after.point)};
    struct axis axis = allowed_axis(&joins, &line, polygon, leeway(set), &bound);
    if (bound > reach || is_around_join(&joins, polygon, axis.gap + 4 * leeway(set))) {
        return false;
    }

    struct faces faces;
    idm_polygons_faces(&line, polygon, axis, set->slop, &faces);
    enum meeting meeting = idm_faces_meet(&faces, set, manifold);
    if (meeting == MEET_AT_CORNER && !in_fan(&joins, vec3_xy(manifold->normal))) {
        meeting = idm_faces_press(&faces, set, manifold);
    }
    if (meeting == MEET_ON_FACE && !axis.of_b) {
        drop_straight_joins(segment, set->margin, manifold);
    }
    if (meeting == MEET_NOWHERE || meeting == MEET_BURIED || manifold->point_count == 0) {
        return false;
    }
    // What passes well under the segment without touching it is not to be pulled up through it.
    idem_fx least =
        fx_min(manifold->points[0].separation, manifold->points[manifold->point_count - 1].separation);
    return bound <= polygon->radius || least >= -set->margin;
}

void idm_collide_segment(const struct segment *segment, const struct polygon *polygon,
                         struct manifold_set *set) {
    struct manifold manifold;
    if (vec2_side_of(segment->from, segment->to, polygon->centre) < 0 ||
        !(polygon->count == 1 ? meet_ball(segment, polygon, set->margin, &manifold)
                              : meet_polygon(segment, polygon, set, &manifold))) {
        return;
    }
    manifold.feature = segment->feature;
    for (int i = 0; i < manifold.point_count; i++) {
        manifold.points[i].id |= (uint32_t)(segment->feature << ID_BITS);
    }
    idm_manifold_set_add(set, &manifold);
}
