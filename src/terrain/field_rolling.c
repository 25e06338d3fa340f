// Lets the round parts of a loose field roll. Its facets alone would make it a polyhedron, which loses speed
// at every corner that it lands on. They still say how deep it is, but the gradient says where it is pushed.
#include "terrain/field_surface.h"

// How much the normal may turn in a cell, in radians: more is an edge, and less a flat face.
#define SHARPEST FX_RATIO(2, 5)
#define FLATTEST FX_RATIO(1, 128)

#define MAX_SLIDE 8 // cells

struct rounding {
    const struct field_rolling *rolling;
    const struct sdf *field;
    idem_vec3 centre, half_turn, normal; // in the field's frame, as is all here
};

// A point of the surface, and how far it is from the plane of what the field rolls on.
struct foot {
    idem_vec3 point;
    idem_fx gap;
};

// How fast the surface draws away from that plane, going along a direction in it.
static idem_fx slope_at(const struct rounding *rounding, idem_vec3 point, idem_vec3 way) {
    idem_vec3 normal = idm_field_probe(rounding->field, point).normal;
    return fx_div(vec3_dot(normal, way), fx_max(vec3_dot(normal, rounding->normal), FX_ONE / 16));
}

// By how much that slope grows in a cell, or 0 unless the surface is evenly curved there.
static idem_fx bend_at(const struct rounding *rounding, idem_vec3 point, idem_vec3 way, idem_fx slope) {
    idem_vec3 step = vec3_scale(way, rounding->field->cell_size);
    idem_fx before = slope - slope_at(rounding, vec3_sub(point, step), way);
    idem_fx after = slope_at(rounding, vec3_add(point, step), way) - slope;
    idem_fx bend = (before + after) / 2;
    return bend >= FLATTEST && bend <= SHARPEST && fx_abs(after - before) <= bend ? bend : 0;
}

// Slides a foot to where the surface is level, by Newton's method. Returns the radius of the surface along
// that way, or 0 if it is not round and the foot stays.
static idem_fx slide(const struct rounding *rounding, struct foot *foot, idem_vec3 way) {
    idem_fx slope = slope_at(rounding, foot->point, way);
    idem_fx bend = bend_at(rounding, foot->point, way, slope);
    if (bend == 0 || fx_abs(slope) > MAX_SLIDE * bend) {
        return 0;
    }
    idem_fx radius = fx_div(rounding->field->cell_size, bend);
    struct foot slid = *foot;
    for (int round = 0; round < 3; round++) {
        idem_fx length = -fx_mul(slope, radius), rise = fx_mul(slope, length) / 2;
        slid.point =
            vec3_add(slid.point, vec3_sub(vec3_scale(way, length), vec3_scale(rounding->normal, rise)));
        slid.gap += rise;
        slope = slope_at(rounding, slid.point, way);
    }
    if (fx_abs(slope) > bend / 8) {
        return 0;
    }
    *foot = slid;
    return radius;
}

// On the rim of a wheel the gradient is too rough, so the foot goes with one that is further in on the tread.
static idem_fx slide_with_tread(const struct rounding *rounding, struct foot *foot, idem_vec3 way) {
    idem_vec3 across = vec3_cross(rounding->normal, way);
    idem_fx most = rounding->field->cell_size / 2 * 3;
    idem_vec3 inwards =
        vec3_scale(across, fx_clamp(vec3_dot(across, vec3_sub(rounding->centre, foot->point)), -most, most));
    struct foot tread = {vec3_add(foot->point, inwards), foot->gap};
    idem_fx radius = slide(rounding, &tread, way);
    *foot = (struct foot){vec3_sub(tread.point, inwards), tread.gap};
    return radius;
}

// A wheel is round one way and flat the other, so the two are taken in turn.
static bool round_foot(const struct rounding *rounding, struct foot *foot) {
    idem_vec3 stride = vec3_cross(rounding->half_turn, rounding->normal), way = idem_vec3_normalize(stride);
    idem_fx height = vec3_dot(rounding->normal, vec3_sub(foot->point, rounding->centre));
    bool rolls = fx_mul_sat(vec3_dot(stride, way), fx_abs(height)) > rounding->rolling->least_way;
    if (!rolls) {
        return false;
    }
    bool is_solid = rounding->field->tree.dimensions == 3;
    struct foot slid = *foot;
    idem_fx radius = slide(rounding, &slid, way);
    if (is_solid && radius == 0) {
        radius = slide_with_tread(rounding, &slid, way);
    } else if (is_solid) {
        slide(rounding, &slid, vec3_cross(rounding->normal, way));
    }
    // What is not round about its centre only rocks, and its corners help it to settle.
    if (radius == 0 || fx_abs(height - radius) > radius / 3) {
        return false;
    }
    *foot = slid;
    // The foot is taken halfway through its use. Were it to lag, a lopsided ball would rock ever more.
    idem_fx most = rounding->field->cell_size;
    idem_fx lead = fx_clamp(fx_mul_sat(vec3_dot(stride, way), height - radius), -most, most);
    foot->point = vec3_add(foot->point, vec3_scale(way, lead));
    return true;
}

static void round_manifold(struct rounding *rounding, const struct manifold_set *set,
                           struct manifold *manifold) {
    const struct pose *pose = &rounding->rolling->pose;
    int dimensions = set->dimensions;
    bool is_second = rounding->rolling->is_second, is_changed = false;
    idem_vec3 normal = manifold->normal;
    rounding->normal = unrotate(dimensions, &pose->rotation, is_second ? vec3_negate(normal) : normal);
    idem_fx least = IDEM_FX_MAX;
    for (int i = 0; i < manifold->point_count; i++) {
        least = fx_min(least, manifold->points[i].separation);
    }
    for (int i = 0; i < manifold->point_count; i++) {
        struct manifold_point *point = &manifold->points[i];
        idem_vec3 on_field = vec3_add(point->on_a, vec3_scale(normal, is_second ? point->separation : 0));
        struct foot foot = {pose_unapply(dimensions, pose, on_field), point->separation};
        if (round_foot(rounding, &foot)) {
            point->separation = fx_max(foot.gap, least);
            point->on_a = vec3_sub(pose_apply(dimensions, pose, foot.point),
                                   vec3_scale(normal, is_second ? point->separation : 0));
            is_changed = true;
        }
    }
    if (is_changed) {
        manifold->point_count = idm_manifold_choose(set, normal, manifold->points, manifold->point_count);
    }
}

void idm_field_round_contacts(const struct field_rolling *rolling, struct manifold_set *set) {
    struct rounding rounding = {.rolling = rolling,
                                .field = field_of(rolling->asset),
                                .centre = pose_unapply(set->dimensions, &rolling->pose, rolling->centre),
                                .half_turn = set->dimensions == 2
                                                 ? rolling->half_turn
                                                 : unrotate(3, &rolling->pose.rotation, rolling->half_turn)};
    for (int i = 0; i < set->count; i++) {
        round_manifold(&rounding, set, &set->manifolds[i]);
    }
}
