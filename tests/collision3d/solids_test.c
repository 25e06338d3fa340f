// Rays, bounds, reach, mass and outlines of convex solids, against distance functions in double precision.
#include "points3.h"

#define HULL_POINTS 10

struct solid {
    struct geometry geometry;
    double size, radius, half_length;
    real3 half, points[HULL_POINTS];
    int plane_count;
    real3 normals[2 * HULL_POINTS];
    double offsets[2 * HULL_POINTS];
};

static double support(const struct solid *solid, real3 d) {
    double most = -INFINITY;
    switch (solid->geometry.kind) {
    case IDEM_HULL:
        for (int i = 0; i < HULL_POINTS; i++) {
            most = fmax(most, dot(d, solid->points[i]));
        }
        return most;
    case IDEM_BOX:
        return dot(solid->half, (real3){fabs(d.x), fabs(d.y), fabs(d.z)});
    case IDEM_CYLINDER:
        return solid->half_length * fabs(d.y) + solid->radius * hypot(d.x, d.z);
    default:
        return solid->half_length * fabs(d.y) + solid->radius;
    }
}

// Convex, negative inside, and near the surface about the distance to it.
static double level(const struct solid *solid, real3 p) {
    double most = -INFINITY;
    switch (solid->geometry.kind) {
    case IDEM_HULL:
        for (int i = 0; i < solid->plane_count; i++) {
            most = fmax(most, dot(solid->normals[i], p) - solid->offsets[i]);
        }
        return most;
    case IDEM_BOX:
        return fmax(fmax(fabs(p.x) - solid->half.x, fabs(p.y) - solid->half.y), fabs(p.z) - solid->half.z);
    case IDEM_CYLINDER:
        return fmax(hypot(p.x, p.z) - solid->radius, fabs(p.y) - solid->half_length);
    default:
        return norm((real3){p.x, fmax(fabs(p.y) - solid->half_length, 0), p.z}) - solid->radius;
    }
}

// Tries every three points, and returns whether the hull has just those faces and vertices.
static bool make_hull(struct solid *solid, uint64_t *seed) {
    idem_vec3 points[HULL_POINTS];
    for (int i = 0; i < HULL_POINTS; i++) {
        points[i] = to_fixed(plus(times(solid->half, 0.3), any_direction(seed), solid->size));
        solid->points[i] = to_real(points[i]);
    }
    for (int i = 0; i < HULL_POINTS * HULL_POINTS * HULL_POINTS; i++) {
        int a = i % HULL_POINTS, b = i / HULL_POINTS % HULL_POINTS, c = i / HULL_POINTS / HULL_POINTS;
        real3 normal = normal_through(solid->points[a], solid->points[b], solid->points[c]);
        if (a < b && a < c && b != c &&
            support(solid, normal) < dot(normal, solid->points[a]) + 1e-11 * solid->size) {
            solid->normals[solid->plane_count] = normal;
            solid->offsets[solid->plane_count++] = support(solid, normal);
        }
    }
    solid->geometry.asset = hull_around(points, HULL_POINTS);
    idem_hull3_view view;
    return idem_hull3_read(solid->geometry.asset, &view, NULL) == IDEM_OK &&
           view.face_count == 2 * HULL_POINTS - 4;
}

static struct solid any_solid(uint64_t *seed, int round) {
    static const int kinds[] = {IDEM_BALL, IDEM_CAPSULE, IDEM_BOX, IDEM_CYLINDER, IDEM_HULL};
    static const double sizes[] = {0.005, 1, 10000, 0.0002, 1e7, 30};
    for (;;) {
        struct solid solid = {.geometry.kind = kinds[round % 5], .size = sizes[round / 5 % 6]};
        idem_vec3 half = to_fixed(times(plus((real3){0.6, 0.6, 0.6}, any_point(seed, 0.4), 1), solid.size));
        solid.half = to_real(half);
        if (solid.geometry.kind == IDEM_BOX) {
            solid.geometry.half_extents = half;
        } else if (solid.geometry.kind != IDEM_HULL) {
            solid.geometry.radius = half.x;
            solid.geometry.half_length = solid.geometry.kind == IDEM_BALL ? 0 : half.y;
            solid.radius = solid.half.x;
            solid.half_length = (double)solid.geometry.half_length * RAW;
        } else if (!make_hull(&solid, seed)) {
            idem_asset_release(solid.geometry.asset);
            continue;
        }
        return solid;
    }
}

static double lowest_level(const struct solid *solid, real3 from, real3 travel, double low, double high) {
    for (int i = 0; i < 90; i++) {
        double a = low + (high - low) * 0.45, b = low + (high - low) * 0.55;
        if (level(solid, plus(from, travel, a)) < level(solid, plus(from, travel, b))) {
            high = b;
        } else {
            low = a;
        }
    }
    return level(solid, plus(from, travel, low));
}

static bool check_ray(const struct solid *solid, idem_vec3 origin, idem_vec3 translation, int round) {
    real3 from = to_real(origin), travel = to_real(translation);
    double tolerance = 6 * RAW * (1 + solid->size), loose = tolerance + 1e-15 * norm(travel);
    struct ray_hit hit;
    if (!idm_geometry3.ray(&solid->geometry, origin, translation, &hit)) {
        HOLDS(level(solid, from) < loose || lowest_level(solid, from, travel, 0, 1) > -loose, round,
              norm(travel));
        return false;
    }
    real3 point = to_real(hit.point), normal = to_real(hit.normal);
    double fraction = (double)hit.fraction * RAW, normal_tolerance = 8 * RAW + tolerance / solid->size * 5;
    HOLDS(level(solid, from) > -loose, round, level(solid, from));
    HOLDS(fabs(level(solid, point)) < tolerance, round, level(solid, point) / RAW);
    HOLDS(norm(cross(minus(point, from), unit(travel))) < loose, round, fraction);
    HOLDS(norm(minus(plus(from, travel, fraction), point)) < 2 * loose + RAW * norm(travel), round, fraction);
    HOLDS(fabs(norm(normal) - 1) < 4 * RAW && dot(normal, unit(travel)) < normal_tolerance, round, fraction);
    HOLDS(support(solid, unit(normal)) - dot(unit(normal), point) < 2 * tolerance, round, fraction);
    return true;
}

Test(solids, rays_of_any_length_hit_the_surface_where_they_enter) {
    uint64_t seed = 1;
    int hits = 0, misses = 0;
    for (int round = 0; round < 120; round++) {
        struct solid solid = any_solid(&seed, round);
        for (int i = 0; i < 200; i++) {
            real3 target = any_point(&seed, 1.2 * solid.size), direction = any_direction(&seed);
            direction = i % 7 == 0 ? to_real(IDEM_VEC3(i % 3 == 0, i % 3 == 1, -(i % 3 == 2))) : direction;
            double length = i % 4 == 0 ? 1e5 : i % 4 == 1 ? 2e9 : 4 * solid.size;
            real3 from = plus(target, direction, -length * between(&seed, 0, 1));
            bool is_hit = check_ray(&solid, to_fixed(from), to_fixed(times(direction, length)), round);
            hits += is_hit;
            misses += !is_hit;
        }
        idem_asset_release(solid.geometry.asset);
    }
    cr_assert(hits > 4000 && misses > 4000, "%d hits, %d misses", hits, misses);
}

Test(solids, rays_that_start_or_end_on_the_surface) {
    const struct geometry solids[] = {{.kind = IDEM_BALL, .radius = FX_ONE},
                                      {.kind = IDEM_CAPSULE, .radius = FX_ONE / 2, .half_length = FX_ONE / 2},
                                      {.kind = IDEM_CYLINDER, .radius = FX_ONE, .half_length = FX_ONE},
                                      {.kind = IDEM_BOX, .half_extents = IDEM_VEC3(1, 1, 1)}};
    idem_vec3 up = IDEM_VEC3(0, 1, 0), down = IDEM_VEC3(0, -1, 0);
    for (size_t i = 0; i < COUNT_OF(solids); i++) {
        struct ray_hit hit;
        cr_assert(idm_geometry3.ray(&solids[i], up, down, &hit) && hit.fraction == 0 &&
                  hit.normal.y == FX_ONE);
        cr_assert(idm_geometry3.ray(&solids[i], IDEM_VEC3(0, 2, 0), down, &hit) && hit.fraction == FX_ONE);
        cr_assert_not(idm_geometry3.ray(&solids[i], up, up, &hit));
        cr_assert_not(idm_geometry3.ray(&solids[i], up, VEC3_ZERO, &hit));
        cr_assert_not(idm_geometry3.ray(&solids[i], VEC3_ZERO, IDEM_VEC3(5, 1, 0), &hit));
    }
}

Test(solids, bounds_and_reach_are_tight) {
    uint64_t seed = 2;
    for (int round = 0; round < 300; round++) {
        struct solid solid = any_solid(&seed, round);
        struct turn turn = any_turn(&seed), back = {turn.axis, -turn.angle};
        idem_vec3 half_axis = to_fixed(times(turn.axis, sin(turn.angle / 2)));
        struct pose pose = {
            to_fixed(any_point(&seed, 1000)),
            {.spatial = {half_axis.x, half_axis.y, half_axis.z, IDEM_FX(cos(turn.angle / 2))}}};
        struct bounds bounds = idm_geometry3.bounds(&solid.geometry, &pose);
        double tolerance = 12 * RAW * (1 + solid.size);
        for (int axis = 0; axis < 3; axis++) {
            real3 d = turned(back, (real3){axis == 0, axis == 1, axis == 2});
            double high = (double)vec3_at(vec3_sub(bounds.high, pose.position), axis) * RAW;
            double low = (double)vec3_at(vec3_sub(bounds.low, pose.position), axis) * RAW;
            HOLDS(fabs(high - support(&solid, d)) < tolerance, round, high);
            HOLDS(fabs(low + support(&solid, times(d, -1))) < tolerance, round, low);
        }
        idem_vec3 from = to_fixed(any_point(&seed, solid.size));
        double reach = (double)idm_geometry3.reach(&solid.geometry, from) * RAW, sampled = 0;
        for (int i = 0; i < 1500; i++) {
            real3 d = any_direction(&seed);
            sampled = fmax(sampled, support(&solid, d) - dot(d, to_real(from)));
        }
        HOLDS(sampled < reach + tolerance && sampled > 0.98 * reach, round, sampled / reach);
        idem_asset_release(solid.geometry.asset);
    }
}

static double unscaled(scaled value) {
    return ldexp((double)value.mantissa, value.exponent);
}

// Round solids are summed as thin discs.
static void check_round_mass(const struct solid *solid, const struct mass_properties *mass, int round) {
    enum { DISCS = 20000 };
    double top = support(solid, (real3){0, 1, 0}), volume = 0, axial = 0, along = 0;
    for (int i = 0; i < DISCS; i++) {
        double y = top * (i + 0.5) / DISCS, beyond = fmax(y - solid->half_length, 0);
        double rr = solid->radius * solid->radius - beyond * beyond, disc = 2 * HALF_TURN * rr * top / DISCS;
        volume += disc;
        axial += disc * rr / 2;
        along += disc * y * y;
    }
    HOLDS(fabs(unscaled(mass->volume) / volume - 1) < 1e-7, round, volume);
    HOLDS(fabs(unscaled(mass->inertia[1][1]) * volume / axial - 1) < 1e-7, round, axial);
    for (int axis = 0; axis < 3; axis += 2) {
        HOLDS(fabs(unscaled(mass->inertia[axis][axis]) * volume / (axial / 2 + along) - 1) < 1e-7, round,
              along);
    }
}

static void check_box_mass(const struct mass_properties *mass, real3 half, struct turn turn, double within,
                           int round) {
    HOLDS(fabs(unscaled(mass->volume) / (8 * half.x * half.y * half.z) - 1) < within, round,
          unscaled(mass->volume));
    struct turn back = {turn.axis, -turn.angle};
    for (int i = 0; i < 9; i++) {
        int row = i / 3, column = i % 3;
        real3 a = turned(back, (real3){row == 0, row == 1, row == 2}),
              b = turned(back, (real3){column == 0, column == 1, column == 2});
        double spread =
            a.x * b.x * half.x * half.x + a.y * b.y * half.y * half.y + a.z * b.z * half.z * half.z;
        double expected = ((row == column) * dot(half, half) - spread) / 3;
        HOLDS(fabs(unscaled(mass->inertia[row][column]) - expected) < within * dot(half, half), round,
              expected);
    }
}

Test(solids, mass_matches_integrals_and_closed_forms) {
    uint64_t seed = 3;
    for (int round = 0; round < 90; round++) {
        struct solid solid = any_solid(&seed, round);
        struct mass_properties mass;
        idm_geometry3.mass(&solid.geometry, &mass);
        double depth = -level(&solid, to_real(mass.centroid));
        HOLDS(fabs((double)mass.inner_radius * RAW - depth) < 4 * RAW * (1 + solid.size), round, depth);
        if (solid.geometry.kind == IDEM_BOX) {
            check_box_mass(&mass, solid.half, (struct turn){{1, 0, 0}, 0}, 1e-12, round);
        } else if (solid.geometry.kind != IDEM_HULL) {
            check_round_mass(&solid, &mass, round);
        }
        idem_asset_release(solid.geometry.asset);

        struct turn turn = any_turn(&seed);
        idem_vec3 centre = to_fixed(any_point(&seed, 1000)), corners[8];
        for (int i = 0; i < 8; i++) {
            corners[i] = vec3_add(centre, to_fixed(turned(turn, box_corner(solid.half, i))));
        }
        struct geometry hull = {.kind = IDEM_HULL, .asset = hull_around(corners, 8)};
        idm_geometry3.mass(&hull, &mass);
        check_box_mass(&mass, solid.half, turn, 1e-12 + 10 * RAW / solid.size, round);
        HOLDS(vec3_largest(vec3_sub(mass.centroid, centre)) <= 8, round, solid.size);
        idem_asset_release(hull.asset);
    }
}

Test(solids, a_pyramid_balances_at_a_quarter_of_its_height) {
    const idem_vec3 points[] = {IDEM_VEC3(-1, 0, -1), IDEM_VEC3(1, 0, -1), IDEM_VEC3(-1, 0, 1),
                                IDEM_VEC3(1, 0, 1), IDEM_VEC3(0, 6, 0)};
    struct geometry hull = {.kind = IDEM_HULL, .asset = hull_around(points, 5)};
    struct mass_properties mass;
    idm_geometry3.mass(&hull, &mass);
    cr_assert(vec3_is_zero(vec3_sub(mass.centroid, IDEM_VEC3(0, 1.5, 0))));
    cr_assert_float_eq(unscaled(mass.volume), 8, 1e-12);
    cr_assert_float_eq(unscaled(mass.inertia[1][1]), 4 / 10.0, 1e-12);
    cr_assert_float_eq(unscaled(mass.inertia[0][0]), 4 / 20.0 + 3 * 36 / 80.0, 1e-12);
    idem_asset_release(hull.asset);
}

struct drawing {
    const struct solid *solid;
    struct bounds bounds;
};

static void check_line(void *context, idem_vec3 from, idem_vec3 to) {
    struct drawing *drawing = context;
    double off = fmax(fabs(level(drawing->solid, to_real(from))), fabs(level(drawing->solid, to_real(to))));
    HOLDS(off < 6 * RAW * (1 + drawing->solid->size), drawing->solid->geometry.kind, off);
    drawing->bounds.low = vec3_min(drawing->bounds.low, vec3_min(from, to));
    drawing->bounds.high = vec3_max(drawing->bounds.high, vec3_max(from, to));
}

Test(solids, outlines_lie_on_the_surface_and_span_it) {
    uint64_t seed = 4;
    for (int round = 0; round < 30; round++) {
        struct solid solid = any_solid(&seed, round);
        struct drawing drawing = {&solid, {IDEM_VEC3(1e8, 1e8, 1e8), IDEM_VEC3(-1e8, -1e8, -1e8)}};
        idm_geometry3.outline(&solid.geometry, check_line, &drawing);
        struct pose pose = pose_identity(3);
        struct bounds bounds = idm_geometry3.bounds(&solid.geometry, &pose);
        cr_assert_leq(vec3_largest(vec3_sub(bounds.low, drawing.bounds.low)), 2 + 2 * solid.size);
        cr_assert_leq(vec3_largest(vec3_sub(bounds.high, drawing.bounds.high)), 2 + 2 * solid.size);
        idem_asset_release(solid.geometry.asset);
    }
}
