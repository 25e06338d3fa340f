// The bounds, reach and parts of solids, and the table of all 3D geometry's functions.
#include "collision3d/collision3d.h"

#include "collision3d/contacts3.h"
#include "collision3d/solids.h"
#include "collision3d/space.h"
#include "collision3d/surface.h"

static idem_vec3 turned_box_extents(const struct mat3 *turn, idem_vec3 half) {
    struct mat3 spread = {vec3_magnitudes(turn->x), vec3_magnitudes(turn->y), vec3_magnitudes(turn->z)};
    return mat3_apply(&spread, half);
}

// Of a disc across the turned y axis.
static idem_vec3 turned_disc_extents(const struct mat3 *turn, idem_fx radius) {
    idem_vec3 spread = {vec3_length((idem_vec3){turn->x.x, 0, turn->z.x}),
                        vec3_length((idem_vec3){turn->x.y, 0, turn->z.y}),
                        vec3_length((idem_vec3){turn->x.z, 0, turn->z.z})};
    return vec3_scale(spread, radius);
}

static struct bounds turned_points_bounds(const struct mat3 *turn, const idem_vec3 *points, int count) {
    struct bounds bounds = {vec3_splat(IDEM_FX_MAX), vec3_splat(IDEM_FX_MIN)};
    for (int i = 0; i < count; i++) {
        bounds = bounds_with(bounds, mat3_apply(turn, points[i]));
    }
    return bounds;
}

static struct bounds turned_surface_bounds(const struct mat3 *turn, struct bounds box) {
    idem_vec3 corners[8];
    for (int i = 0; i < 8; i++) {
        corners[i] = (idem_vec3){i & 1 ? box.high.x : box.low.x, i & 2 ? box.high.y : box.low.y,
                                 i & 4 ? box.high.z : box.low.z};
    }
    return turned_points_bounds(turn, corners, 8);
}

static struct bounds turned_bounds(const struct geometry *geometry, const struct mat3 *turn) {
    switch (geometry->kind) {
    case IDEM_BOX:
        return bounds_around(VEC3_ZERO, turned_box_extents(turn, geometry->half_extents));
    case IDEM_HULL:
        return turned_points_bounds(turn, hull_of(geometry->asset)->vertices,
                                    hull_of(geometry->asset)->vertex_count);
    case GEOMETRY_FACET:
        return turned_points_bounds(turn, geometry->corners, 3);
    case IDEM_MESH:
    case IDEM_HEIGHT_FIELD:
        return turned_surface_bounds(turn, surface_of(geometry->asset)->bounds);
    default: {
        idem_vec3 girth = geometry->kind == IDEM_CYLINDER ? turned_disc_extents(turn, geometry->radius)
                                                          : vec3_splat(geometry->radius);
        return bounds_around(VEC3_ZERO,
                             vec3_add(girth, vec3_scale(vec3_magnitudes(turn->y), geometry->half_length)));
    }
    }
}

static struct bounds bounds3(const struct geometry *geometry, const struct pose *pose) {
    if (geometry->kind == IDEM_BALL) {
        return bounds_around(pose->position, vec3_splat(geometry->radius));
    }
    struct mat3 turn = mat3_from_quat(pose->rotation.spatial);
    struct bounds turned = turned_bounds(geometry, &turn);
    return (struct bounds){vec3_add(pose->position, turned.low), vec3_add(pose->position, turned.high)};
}

static idem_fx reach_of_points(const idem_vec3 *points, int count, idem_vec3 from) {
    wide most = wide_from(0);
    for (int i = 0; i < count; i++) {
        idem_vec3 offset = vec3_sub(points[i], from);
        wide square = vec3_dot_wide(offset, offset);
        most = wide_less(most, square) ? square : most;
    }
    return idm_wide_sqrt(most);
}

static idem_fx reach_of_box(struct bounds box, idem_vec3 from) {
    return vec3_length(vec3_max(vec3_sub(box.high, from), vec3_sub(from, box.low)));
}

static idem_fx reach3(const struct geometry *geometry, idem_vec3 from) {
    idem_fx to_far_end = fx_abs(from.y) + geometry->half_length;
    switch (geometry->kind) {
    case IDEM_BOX:
        return reach_of_box(bounds_around(VEC3_ZERO, geometry->half_extents), from);
    case IDEM_HULL:
        return reach_of_points(hull_of(geometry->asset)->vertices, hull_of(geometry->asset)->vertex_count,
                               from);
    case GEOMETRY_FACET:
        return reach_of_points(geometry->corners, 3, from);
    case IDEM_MESH:
    case IDEM_HEIGHT_FIELD:
        return reach_of_box(surface_of(geometry->asset)->bounds, from);
    case IDEM_CYLINDER:
        return vec3_length(
            (idem_vec3){vec3_length((idem_vec3){from.x, 0, from.z}) + geometry->radius, to_far_end, 0});
    default:
        return vec3_length((idem_vec3){from.x, to_far_end, from.z}) + geometry->radius;
    }
}

struct part_search {
    part_visitor *visit;
    void *context;
};

static void visit_as_part(void *context, const struct triangle *triangle) {
    const struct part_search *search = context;
    struct part part = {
        {.kind = GEOMETRY_FACET, .corners = triangle->corners}, triangle->feature, triangle->normal};
    search->visit(search->context, &part);
}

static void visit_parts3(const struct geometry *compound, struct box_cast *cast, part_visitor *visit,
                         void *context) {
    struct part_search search = {visit, context};
    idm_visit_triangles(compound, cast, visit_as_part, &search);
}

const struct geometry_functions idm_geometry3 = {
    .kinds = 1U << IDEM_BALL | 1U << IDEM_CAPSULE | 1U << IDEM_BOX | 1U << IDEM_HULL | 1U << IDEM_CYLINDER |
             1U << IDEM_MESH | 1U << IDEM_HEIGHT_FIELD,
    .bounds = bounds3,
    .reach = reach3,
    .mass = idm_mass3,
    .separation = idm_separation3,
    .ray = idm_ray3,
    .visit_parts = visit_parts3,
    .collide = idm_collide3,
    .outline = idm_outline3,
};
