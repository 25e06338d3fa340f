// The manifolds of shapes at rest on each other, and the cases that are known to trouble fixed point.
#include "contact_reference.h"

#define SLOP 0.005
#define QUARTER 1.5707963267948966

static const real3 x_axis = {1, 0, 0};
static const real3 y_axis = {0, 1, 0};
static const real3 z_axis = {0, 0, 1};
static const real3 cube = {0.5, 0.5, 0.5};

static bool has_id(const struct manifold *manifold, uint32_t id) {
    bool found = false;
    for (int i = 0; i < manifold->point_count; i++) {
        found |= manifold->points[i].id == id;
    }
    return found;
}

static struct pose inverse_of(struct pose pose) {
    idem_quat back = quat_inverse(pose.rotation.spatial);
    return pose_at(rotated(back, times(to_real(pose.position), -1)), back);
}

struct rest {
    const char *name;
    struct geometry below, above;
    real3 position;
    idem_quat turn;
    int points;
};

// The shape above trembles by a tenth of a millimetre, and its points must keep their number and their ids.
static void check_steady(const struct rest *rest, bool swapped) {
    uint64_t seed = 5;
    struct manifold first;
    for (int tick = 0; tick < 100; tick++) {
        idem_quat tremble = turn_about(any_within(&seed, -1, 1), tick == 0 ? 0 : 4e-5);
        struct pose pose =
            pose_at(plus(rest->position, any_within(&seed, -5e-5, 5e-5), 1), quat_mul(tremble, rest->turn));
        struct manifold_set set = swapped ? collide(&rest->above, &rest->below, inverse_of(pose), 1)
                                          : collide(&rest->below, &rest->above, pose, 1);
        const struct manifold *manifold = &set.manifolds[0];
        cr_assert(set.count == 1 && manifold->point_count == rest->points, "%s at %d: %d points", rest->name,
                  tick, manifold->point_count);
        first = tick == 0 ? *manifold : first;
        bool same =
            ids_differ(manifold) && norm(minus(to_real(manifold->normal), to_real(first.normal))) < 1e-3;
        for (int i = 0; i < manifold->point_count; i++) {
            same &=
                has_id(&first, manifold->points[i].id) && fabs(real(manifold->points[i].separation)) < 2e-3;
        }
        cr_assert(same, "%s at %d: the points changed", rest->name, tick);
    }
}

Test(resting, points_and_ids_last) {
    uint64_t seed = 1;
    struct geometry slab = box_of((real3){100, 0.5, 100});
    struct geometry box = box_of(cube);
    struct geometry hull = hull_like(cube, 0, &seed);
    struct geometry capsule = rod_of(IDEM_CAPSULE, 0.5, 1);
    struct geometry drum = rod_of(IDEM_CYLINDER, 0.5, 0.5);
    struct geometry platform = rod_of(IDEM_CYLINDER, 50, 0.5);
    idem_quat lying = turn_about(z_axis, QUARTER);
    for (int sunk = 0; sunk < 2; sunk++) {
        double y = 1 - sunk * 0.001;
        const struct rest rests[] = {
            {"box on slab", slab, box, {3, y, 4}, turn_about(y_axis, 1), 4},
            {"box on its like", box, box, {0, y, 0}, QUAT_IDENTITY, 4},
            {"box on half a box", box, box, {0.5, y, 0}, QUAT_IDENTITY, 4},
            {"box twisted on a box", box, box, {0, y, 0}, turn_about(y_axis, 0.6), 4},
            {"box on its edge",
             slab,
             box,
             {0, y - 0.5 + sqrt(0.5), 0},
             turn_about(z_axis, QUARTER / 2 - 1e-3),
             2},
            {"hull on slab", slab, hull, {3, y, 4}, turn_about(y_axis, 1), 4},
            {"hull on its like", hull, hull, {0, y, 0}, QUAT_IDENTITY, 4},
            {"box on hull", hull, box, {0.2, y, 0.3}, QUAT_IDENTITY, 4},
            {"ball on slab", slab, ball_of(0.5), {3, y, 4}, lying, 1},
            {"capsule on slab", slab, capsule, {3, y, 4}, lying, 2},
            {"capsule over a box", box, capsule, {0, y, 0.1}, lying, 2},
            {"capsule on hull", hull, capsule, {0.8, y, 0.1}, lying, 2},
            {"capsule by capsule", capsule, capsule, {y, 0.3, 0}, QUAT_IDENTITY, 2},
            {"capsule across capsule", capsule, capsule, {0, 0.3, y}, lying, 1},
            {"capsule by cylinder", drum, capsule, {y, 0.1, 0}, QUAT_IDENTITY, 2},
            {"cylinder by cylinder", drum, drum, {0.6 * y, 0.3, 0.8 * y}, QUAT_IDENTITY, 2},
            {"cylinder lying", slab, drum, {3, y, 4}, lying, 2},
            {"cylinder standing", slab, drum, {3, y, 4}, turn_about(y_axis, 1), 4},
            {"cylinder on its like", drum, drum, {0, y, 0}, turn_about(y_axis, 0.3), 4},
            {"box at a platform's rim",
             platform,
             box,
             {49.3 * cos(0.4), y, 49.3 * sin(0.4)},
             QUAT_IDENTITY,
             4},
        };
        for (size_t i = 0; i < 2 * COUNT_OF(rests); i++) {
            check_steady(&rests[i / 2], i % 2);
        }
    }
    idem_asset_release(hull.asset);
}

Test(resting, a_cylinder_rolls_on_the_line_under_its_axis) {
    uint64_t seed = 1;
    struct geometry floors[] = {box_of((real3){5, 0.5, 5}), hull_like((real3){5, 0.5, 5}, 0, &seed)};
    struct geometry drum = rod_of(IDEM_CYLINDER, 0.3, 0.4);
    for (int step = 0; step < 200; step++) {
        idem_quat turn = quat_mul(turn_about(x_axis, QUARTER), turn_about(y_axis, step * 0.0317));
        struct manifold_set set =
            collide(&floors[step % 2], &drum, pose_at((real3){step * 0.01, 0.799, 0}, turn), 1);
        const struct manifold *manifold = &set.manifolds[0];
        cr_assert(set.count == 1 && manifold->point_count == 2 && manifold->normal.y == FX_ONE);
        for (int i = 0; i < 2; i++) {
            cr_assert_float_eq(real(manifold->points[i].on_a.x), step * 0.01, 1e-8);
            cr_assert_float_eq(real(manifold->points[i].separation), -0.001, 1e-8);
        }
    }
    idem_asset_release(floors[1].asset);
}

Test(resting, a_tilted_cylinder_stands_on_the_lowest_point_of_its_rim) {
    struct geometry floor = box_of((real3){5, 0.5, 5});
    struct geometry drum = rod_of(IDEM_CYLINDER, 0.3, 0.4);
    for (int step = 0; step < 80; step++) {
        double tilt = 0.001 * pow(1.096, step);
        idem_quat turn = quat_mul(turn_about(z_axis, tilt), turn_about(y_axis, step));
        double y = 0.5 + 0.4 * cos(tilt) + 0.3 * sin(tilt);
        struct manifold_set set = collide(&floor, &drum, pose_at((real3){0, y, 0}, turn), 1);
        cr_assert_eq(set.count, 1);
        // Of points that are level to within a part of the slop, any may be kept.
        cr_assert_float_eq(least_of(&set), 0, tilt < 0.005 ? SLOP / 16 : 1e-8);
        bool found = tilt < 0.005;
        for (int i = 0; i < set.manifolds[0].point_count; i++) {
            real3 lowest = {0.4 * sin(tilt) - 0.3 * cos(tilt), 0.5, 0};
            found |= norm(minus(to_real(set.manifolds[0].points[i].on_a), lowest)) < 1e-6;
        }
        cr_assert(found, "at a tilt of %g", tilt);
    }
}

Test(resting, neighbours_in_a_pyramid_do_not_push) {
    struct geometry box = box_of(cube);
    for (int step = -10; step <= 10; step++) {
        double sunk = step * 0.0003;
        struct manifold_set side = collide(&box, &box, pose_at((real3){1, sunk, 0}, QUAT_IDENTITY), 1);
        cr_assert(side.count == 1 && side.manifolds[0].normal.x == FX_ONE && least_of(&side) == 0);
        struct manifold_set edge = collide(&box, &box, pose_at((real3){1, 1 - sunk, 0}, QUAT_IDENTITY), 1);
        cr_assert(edge.count == 0 || (edge.manifolds[0].normal.x == FX_ONE && least_of(&edge) == 0));
        cr_assert_eq(collide(&box, &box, pose_at((real3){1, 1 - sunk, -1}, QUAT_IDENTITY), 1).count, 0);
    }
}

Test(resting, clearance_is_the_gap_between_faces) {
    struct geometry box = box_of(cube);
    struct geometry others[] = {box, ball_of(0.5), rod_of(IDEM_CAPSULE, 0.2, 0.3),
                                rod_of(IDEM_CYLINDER, 0.4, 0.5)};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        struct manifold_set set = collide(&box, &others[i], pose_at((real3){0.3, 1.25, 0}, QUAT_IDENTITY), 1);
        cr_assert_eq(set.count, 0);
        cr_assert_float_eq(real(set.clearance), 0.25, 1e-8);
    }
}

// Corner to corner, the first support point is already the nearest, and the second is the same one.
Test(resting, the_search_ends_on_meeting_a_support_point_twice) {
    uint64_t seed = 1;
    struct geometry hull = hull_like(cube, 0, &seed);
    for (idem_fx apart = 0; apart < FX_ONE; apart = 3 * apart + 1) {
        struct pose pose = {{FX_ONE + apart, FX_ONE + apart, FX_ONE + apart}, {.spatial = QUAT_IDENTITY}};
        struct separation separation = idm_separation3(&hull, &hull, &pose, fixed(SLOP));
        cr_assert_float_eq(real(separation.distance), real(apart) * sqrt(3), SLOP / 1000);
        cr_assert_leq(norm(minus(to_real(separation.point), cube)), SLOP / 1000);
    }
    idem_asset_release(hull.asset);
}

Test(resting, shapes_at_the_ends_of_the_world) {
    uint64_t seed = 1;
    double slop = SLOP * 1024;
    real3 half = {3e6, 1e7, 500};
    struct geometry shapes[] = {ball_of(0), rod_of(IDEM_CAPSULE, 10, 1e7), box_of(half),
                                rod_of(IDEM_CYLINDER, 1e7, 10), hull_like(half, 0.5, &seed)};
    for (int i = 0; i < 25 * 16; i++) {
        const struct geometry *a = &shapes[i % 5];
        const struct geometry *b = &shapes[i / 5 % 5];
        real3 direction = any_within(&seed, -1, 1);
        double range = exp2(30.99 - (i - i % 25) / 75.0) /
                       fmax(fmax(fabs(direction.x), fabs(direction.y)), fabs(direction.z));
        struct pose origin = pose_at((real3){0, 0, 0}, QUAT_IDENTITY);
        struct pose pose = pose_at(times(direction, range), turn_about(any_within(&seed, -1, 1), i));
        struct solid solid_a = solid_of(a, &origin);
        struct solid solid_b = solid_of(b, &pose);
        struct separation separation = idm_separation3(a, b, &pose, fixed(slop));
        double rounding = 2e7 * 8 * RAW; // of the rotation
        cr_assert_leq(real(separation.distance),
                      gap_along(&solid_a, &solid_b, to_real(separation.normal)) + rounding);
        cr_assert_geq(real(separation.distance),
                      fmin(reference_gap(&solid_a, &solid_b).gap, 0x1p31) - slop / 1000 - rounding);
        struct manifold_set set = collide(a, b, pose, 1024);
        cr_assert(set.count == 0 && set.clearance > 0 &&
                  real(set.clearance) <= real(separation.distance) + slop);
    }
    idem_asset_release(shapes[4].asset);
}

// The largest faces that a hull can have, which fill the clipper, and overlaps that outlast the polytope.
Test(resting, hulls_with_the_most_vertices) {
    enum { BASE = IDEM_HULL3_MAX_VERTICES - 1 };
    idem_vec3 points[BASE + 1] = {{0, FX_ONE, 0}};
    for (int i = 1; i <= BASE; i++) {
        points[i] = to_fixed((real3){cos(4 * QUARTER * i / BASE), 0, sin(4 * QUARTER * i / BASE)});
    }
    idem_asset *asset = hull_around(points, BASE + 1);
    struct geometry cone = {.kind = IDEM_HULL, .asset = asset};
    for (int step = 0; step < 20; step++) {
        idem_quat twist = turn_about(y_axis, step * 0.011);
        struct pose base_to_base =
            pose_at((real3){0, 0.001, 0}, quat_mul(twist, turn_about(x_axis, 2 * QUARTER)));
        struct manifold_set set = collide(&cone, &cone, base_to_base, 1);
        cr_assert(set.count == 1 && set.manifolds[0].point_count == 4 && ids_differ(&set.manifolds[0]));
        cr_assert_float_eq(least_of(&set), -0.001, 1e-8);

        // Coincident cones part soonest through the base.
        struct pose coincident = pose_at((real3){0, 0, 0}, twist);
        cr_assert_float_eq(real(idm_separation3(&cone, &cone, &coincident, set.slop).distance), -1,
                           SLOP / 1000);
    }
    idem_asset_release(asset);
}
