// Clips one shape's face by the sides of another's, after Sutherland and Hodgman.
#include "collision3d/clip.h"

#include "collision3d/triangles.h"

#define HALF_ROOT_2 INT64_C(3037000500)
#define CAP_CORNERS 8
#define MAX_TANGENTS 24

ALWAYS_INLINE void add_corner(struct polygon *polygon, idem_vec3 at, int edge_in, int edge_out) {
    if (polygon->count < POLYGON_MAX_CORNERS) {
        polygon->corners[polygon->count++] = (struct polygon_corner){at, (uint8_t)edge_in, (uint8_t)edge_out};
    }
}

ALWAYS_INLINE void add_face_corner(struct polygon *polygon, const struct clip_side *side, idem_vec3 at,
                                   int index, int count) {
    add_corner(polygon, at, side->first_edge + (index == 0 ? count : index) - 1, side->first_edge + index);
}

// Its edges are on the sides +u, +v, −u and −v, in that order, where u and v are the axes after the face's.
static void outline_box_face(const struct clip_side *side, struct polygon *polygon) {
    const struct convex *box = side->convex;
    int u = (side->face->index / 2 + 1) % 3;
    int v = (side->face->index / 2 + 2) % 3;
    idem_vec3 along_u = vec3_scale(convex_axis(box, u), vec3_at(box->half_extents, u));
    idem_vec3 along_v = vec3_scale(convex_axis(box, v), vec3_at(box->half_extents, v));
    idem_vec3 ahead = vec3_add(side->face->point, along_u);
    idem_vec3 behind = vec3_sub(side->face->point, along_u);
    add_face_corner(polygon, side, vec3_sub(ahead, along_v), 0, 4);
    add_face_corner(polygon, side, vec3_add(ahead, along_v), 1, 4);
    add_face_corner(polygon, side, vec3_add(behind, along_v), 2, 4);
    add_face_corner(polygon, side, vec3_sub(behind, along_v), 3, 4);
}

// An eighth of a turn about y, counter-clockwise from above for a positive `sine`.
static idem_vec3 next_spoke(idem_vec3 spoke, idem_fx sine) {
    return (idem_vec3){fx_mul(spoke.x, HALF_ROOT_2) + fx_mul(spoke.z, sine), 0,
                       fx_mul(spoke.z, HALF_ROOT_2) - fx_mul(spoke.x, sine)};
}

// An octagon stands for the cap. It is fixed to the cylinder while that stands level, and otherwise turns by
// the least angle that puts a corner at the lowest point of the rim.
static void outline_cap(const struct clip_side *side, idem_fx slop, struct polygon *polygon) {
    const struct convex *cylinder = side->convex;
    idem_fx radius = cylinder->half_extents.x;
    idem_fx sine = side->face->index == 0 ? HALF_ROOT_2 : -HALF_ROOT_2;
    idem_vec3 lean = convex_unturn(cylinder, side->toward);
    lean.y = 0;
    idem_vec3 spoke = {FX_ONE, 0, 0};
    if (fx_mul(vec3_largest(lean), radius) > slop / 64) {
        idem_vec3 turned = idem_vec3_normalize(lean);
        spoke = turned;
        for (int i = 1; i < CAP_CORNERS; i++) {
            turned = next_spoke(turned, sine);
            spoke = turned.x > spoke.x ? turned : spoke;
        }
    }
    idem_vec3 arms[CAP_CORNERS / 2];
    for (int i = 0; i < CAP_CORNERS / 2; i++) {
        arms[i] = convex_turn(cylinder, vec3_scale(spoke, radius));
        spoke = next_spoke(spoke, sine);
    }
    for (int i = 0; i < CAP_CORNERS; i++) {
        idem_vec3 arm = i < CAP_CORNERS / 2 ? arms[i] : vec3_negate(arms[i - CAP_CORNERS / 2]);
        add_face_corner(polygon, side, vec3_add(side->face->point, arm), i, CAP_CORNERS);
    }
}

static void outline_round(const struct clip_side *side, struct polygon *polygon) {
    struct segment line = idm_convex_surface_line(side->convex, side->toward);
    add_corner(polygon, line.from, side->first_edge + 1, side->first_edge);
    if (side->convex->half_extents.y > 0) {
        add_corner(polygon, line.to, side->first_edge, side->first_edge + 2);
    }
}

static void outline(const struct clip_side *side, idem_fx slop, struct polygon *polygon) {
    const struct convex *convex = side->convex;
    polygon->count = 0;
    if (side->face == NULL) {
        outline_round(side, polygon);
    } else if (convex->kind == IDEM_BOX) {
        outline_box_face(side, polygon);
    } else if (convex->kind == IDEM_CYLINDER) {
        outline_cap(side, slop, polygon);
    } else if (convex->kind == IDEM_HULL) {
        const struct hull_face *face = &convex->hull->faces[side->face->index];
        for (int i = 0; i < face->count; i++) {
            idem_vec3 vertex = convex->hull->vertices[convex->hull->corners[face->first + i]];
            add_face_corner(polygon, side, convex_place(convex, vertex), i, face->count);
        }
    } else {
        for (int i = 0; i < 3; i++) {
            add_face_corner(polygon, side, convex_place(convex, convex->corners[i]), i, 3);
        }
    }
}

// Removes what is above a plane, given the heights of the corners, of which at least one is above it.
static void cut(struct polygon *polygon, const idem_fx *heights, int edge) {
    struct polygon_corner old[POLYGON_MAX_CORNERS];
    int count = polygon->count;
    for (int i = 0; i < count; i++) {
        old[i] = polygon->corners[i];
    }
    polygon->count = 0;
    for (int i = 0; i < count; i++) {
        int next = i + 1 == count ? 0 : i + 1;
        bool has_edge = count > 2 || next > i;
        if (heights[i] <= 0) {
            bool leaves_here = heights[i] == 0 && heights[next] > 0 && count > 2;
            add_corner(polygon, old[i].at, old[i].edge_in, leaves_here ? edge : old[i].edge_out);
        }
        bool leaves = heights[i] < 0 && heights[next] > 0;
        bool returns = heights[i] > 0 && heights[next] < 0;
        if (has_edge && (leaves || returns)) {
            int64_t share =
                share_of(wide_from(fx_abs(heights[i])), wide_from(fx_abs(heights[i] - heights[next])));
            add_corner(polygon, vec3_between(old[i].at, old[next].at, share), leaves ? old[i].edge_out : edge,
                       leaves ? edge : old[i].edge_out);
        }
    }
}

// Corners within the tolerance count as on the plane. Otherwise rounding would rename those of a box that is
// stacked on its like at every tick. `outward` is 1 to 3.5 long. Returns the least height, if negative.
ALWAYS_INLINE idem_fx clip_by_plane(struct polygon *polygon, idem_vec3 outward, idem_vec3 origin,
                                    idem_fx level, int edge, idem_fx tolerance) {
    idem_fx heights[POLYGON_MAX_CORNERS];
    idem_fx lowest = 0;
    bool any_above = false;
    for (int i = 0; i < polygon->count; i++) {
        idem_fx height = vec3_dot(outward, vec3_sub(polygon->corners[i].at, origin)) - level;
        heights[i] = fx_abs(height) <= tolerance ? 0 : height;
        any_above |= height > tolerance;
        lowest = fx_min(lowest, height);
    }
    if (any_above) {
        cut(polygon, heights, edge);
    }
    return lowest;
}

static void clip_by_box(const struct clip_side *side, idem_fx tolerance, struct polygon *polygon) {
    const struct convex *box = side->convex;
    for (int edge = 0; edge < 2; edge++) {
        int axis = (side->face->index / 2 + 1 + edge) % 3;
        idem_vec3 outward = convex_axis(box, axis);
        idem_fx half = vec3_at(box->half_extents, axis);
        idem_fx lowest =
            clip_by_plane(polygon, outward, box->position, half, side->first_edge + edge, tolerance);
        if (lowest < -2 * half - tolerance) {
            clip_by_plane(polygon, vec3_negate(outward), box->position, half, side->first_edge + edge + 2,
                          tolerance);
        }
    }
}

static void clip_by_outline(const struct clip_side *side, idem_fx slop, idem_fx tolerance,
                            struct polygon *polygon) {
    struct polygon sides;
    outline(side, slop, &sides);
    for (int from = sides.count - 1, to = 0; to < sides.count && polygon->count > 0; from = to++) {
        const struct polygon_corner *start = &sides.corners[from];
        idem_vec3 direction = direction_across(vec3_sub(sides.corners[to].at, start->at), side->face->normal);
        idem_vec3 outward = vec3_scale(direction, INT64_C(1) << (64 - (DIRECTION_BITS - 1)));
        clip_by_plane(polygon, outward, start->at, 0, start->edge_out, tolerance);
    }
}

// From the axis to the corner that is farthest beyond the rim; zero if none is beyond it.
static idem_vec3 outermost_arm(const struct convex *cylinder, idem_fx tolerance,
                               const struct polygon *polygon) {
    idem_fx radius = cylinder->half_extents.x + tolerance;
    wide farthest = wide_mul(radius, radius);
    idem_vec3 outermost = VEC3_ZERO;
    for (int i = 0; i < polygon->count; i++) {
        idem_vec3 arm = convex_unplace(cylinder, polygon->corners[i].at);
        arm.y = 0;
        if (wide_less(farthest, vec3_dot_wide(arm, arm))) {
            farthest = vec3_dot_wide(arm, arm);
            outermost = arm;
        }
    }
    return outermost;
}

static idem_fx size_of(const struct polygon *polygon) {
    idem_fx size = 0;
    for (int i = 1; i < polygon->count; i++) {
        size = fx_max(size, vec3_largest(vec3_sub(polygon->corners[i].at, polygon->corners[0].at)));
    }
    return size;
}

// An octagon would cut too much from a polygon that is wholly on the cap, or that is small beside it. Those
// are cut by tangents of the rim instead.
static void clip_by_cap(const struct clip_side *side, idem_fx slop, idem_fx tolerance,
                        struct polygon *polygon) {
    const struct convex *cylinder = side->convex;
    for (int tangent = 0; tangent < MAX_TANGENTS; tangent++) {
        idem_vec3 arm = outermost_arm(cylinder, tolerance, polygon);
        if (vec3_is_zero(arm)) {
            return;
        }
        if (polygon->count > 2 && size_of(polygon) > cylinder->half_extents.x / 2) {
            break;
        }
        clip_by_plane(polygon, convex_turn(cylinder, idem_vec3_normalize(arm)), cylinder->position,
                      cylinder->half_extents.x, side->first_edge + CAP_CORNERS + tangent, tolerance / 2);
    }
    clip_by_outline(side, slop, tolerance, polygon);
}

void idm_clip(const struct clip_side *reference, const struct clip_side *incident, idem_fx slop,
              struct polygon *polygon) {
    outline(incident, slop, polygon);
    idem_fx tolerance = slop / 16;
    if (reference->convex->kind == GEOMETRY_FACET && incident->face == NULL) {
        // An edge that counts as flat may be a slight ridge, and something round must not drop into the wedge
        // between the two triangles' prisms.
        tolerance += fx_mul(incident->convex->radius + incident->convex->half_extents.x, 4 * EDGE_FLAT_SINE);
    }
    if (reference->convex->kind == IDEM_BOX) {
        clip_by_box(reference, tolerance, polygon);
    } else if (reference->convex->kind == IDEM_CYLINDER) {
        clip_by_cap(reference, slop, tolerance, polygon);
    } else {
        clip_by_outline(reference, slop, tolerance, polygon);
    }
}
