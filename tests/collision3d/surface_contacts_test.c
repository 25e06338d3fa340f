// Convex shapes on facets, meshes and height fields.
#include "contact_reference.h"

#ifndef ROUNDS
#define ROUNDS 1
#endif

#define SLOP 0.005
#define MAX_SIDE 33
#define BODY_KINDS 5

typedef double height_function(double x, double z);

// Ground over the square from 0 to 4 metres, with this many cells a side. The caller releases the asset.
static struct geometry ground_of(int kind, int cells, height_function *height, double unit) {
    static idem_fx heights[MAX_SIDE * MAX_SIDE];
    static idem_vec3 vertices[MAX_SIDE * MAX_SIDE];
    static uint32_t indices[6 * MAX_SIDE * MAX_SIDE];
    uint32_t side = (uint32_t)cells + 1;
    double cell = 4.0 / cells;
    size_t count = 0;
    for (uint32_t i = 0; i < side * side; i++) {
        uint32_t row = i / side;
        real3 at = {i % side * cell, 0, row * cell};
        at.y = height(at.x, at.z);
        vertices[i] = to_fixed(times(at, unit));
        heights[i] = vertices[i].y;
        const uint32_t corners[6] = {i, i + side, i + side + 1, i, i + side + 1, i + 1};
        for (int k = 0; k < 6 && i % side + 1 < side && row + 1 < side; k++) {
            indices[count++] = corners[k];
        }
    }
    idem_asset *asset = NULL;
    idem_vec2 size = {fixed(cell * unit), fixed(cell * unit)};
    cr_assert_eq(kind == IDEM_MESH
                     ? idem_mesh_create(vertices, side * side, indices, count / 3, NULL, &asset, NULL)
                     : idem_height_field_create(heights, side, side, size, NULL, &asset, NULL),
                 IDEM_OK);
    return (struct geometry){.kind = kind, .asset = asset};
}

static double level(double x, double z) {
    return 0 * (x + z);
}

static double slope(double x, double z) {
    return 0.3 * x - 0.2 * z;
}

static double valley(double x, double z) {
    return 0.5 * fabs(x - 2) + level(x, z);
}

static double roof(double x, double z) {
    return -valley(x, z);
}

static double peak(double x, double z) {
    return -fabs(x - 2) - fabs(z - 2);
}

static double pit(double x, double z) {
    return -0.4 * peak(x, z);
}

static double saddle(double x, double z) {
    return 0.4 * (fabs(x - 2) - fabs(z - 2));
}

static double hills(double x, double z) {
    return 0.15 * sin(3 * x) * cos(4 * z + x);
}

static struct geometry body_of(int index, double unit, uint64_t *seed) {
    real3 half = times((real3){0.3, 0.2, 0.4}, unit);
    switch (index % BODY_KINDS) {
    case 0:
        return ball_of(half.x);
    case 1:
        return rod_of(IDEM_CAPSULE, half.y, half.x);
    case 2:
        return box_of(half);
    case 3:
        return rod_of(IDEM_CYLINDER, half.x, half.y);
    default:
        return hull_like(half, index % 2 * 0.5, seed);
    }
}

// Upright, lying, nearly so, or anyhow, on ground that has this normal.
static idem_quat random_stance(real3 normal, uint64_t *seed) {
    int stance = (int)between(seed, 0, 5);
    idem_quat turn = turn_about((real3){0, 0, 1}, stance % 2 * acos(0));
    turn =
        quat_mul(turn_about((real3){0, 1, 0}, between(seed, 0, 1) < 0.3 ? 0 : between(seed, 0, 6.3)), turn);
    real3 axis = any_within(seed, -1, 1);
    turn = quat_mul(turn_about(axis, stance < 2 ? 0 : between(seed, 0, stance < 4 ? 0.02 : 3)), turn);
    return idem_quat_normalize(
        quat_mul(turn_about((real3){normal.z, 1e-30, -normal.x}, acos(normal.y)), turn));
}

// The set runs from the surface to the body, in the surface's frame, whichever went first.
static struct manifold_set collide_in_order(const struct geometry *surface, const struct geometry *body,
                                            struct pose pose, double unit, bool body_first) {
    if (!body_first) {
        return collide(surface, body, pose, unit);
    }
    idem_quat back = quat_inverse(pose.rotation.spatial);
    struct manifold_set set =
        collide(body, surface, pose_at(rotated(back, times(to_real(pose.position), -1)), back), unit);
    for (int m = 0; m < set.count; m++) {
        struct manifold *manifold = &set.manifolds[m];
        real3 normal = to_real(manifold->normal);
        for (int i = 0; i < manifold->point_count; i++) {
            real3 twin =
                plus(to_real(manifold->points[i].on_a), normal, real(manifold->points[i].separation));
            manifold->points[i].on_a =
                to_fixed(plus(to_real(pose.position), rotated(pose.rotation.spatial, twin), 1));
        }
        manifold->normal = to_fixed(rotated(pose.rotation.spatial, times(normal, -1)));
    }
    return set;
}

// Moves a pose along a unit normal until the body is that high over the plane through the origin.
static struct pose set_down(const struct geometry *body, real3 position, idem_quat turn, real3 normal,
                            double height) {
    struct pose pose = pose_at(position, turn);
    struct solid solid = solid_of(body, &pose);
    return pose_at(plus(position, normal, height + reach_along(&solid, times(normal, -1))), turn);
}

static void slide_over(const struct geometry *ground, real3 normal, double unit) {
    uint64_t seed = 3;
    for (int i = 0; i < 300 * ROUNDS; i++) {
        struct geometry body = body_of(i, unit, &seed);
        real3 position = any_within(&seed, 1.2, 2.8);
        if (between(&seed, 0, 1) < 0.3) { // with its middle or its side near a vertex
            position = plus((real3){i % 3 * 0.3 + 1.7, 0, 2}, any_within(&seed, -0.01, 0.01), i % 2);
        }
        position.y = -(position.x * normal.x + position.z * normal.z) / normal.y;
        double height = between(&seed, -0.008, 0.019) * unit;
        struct pose pose =
            set_down(&body, times(position, unit), random_stance(normal, &seed), normal, height);
        struct manifold_set set = collide_in_order(ground, &body, pose, unit, i / 10 % 2);
        cr_assert(set.count == 1 && norm(minus(to_real(set.manifolds[0].normal), normal)) < 1e-6 &&
                      fabs(least_of(&set) - height) < SLOP * unit / 8 && ids_differ(&set.manifolds[0]),
                  "case %d: %d manifolds, at %g for %g", i, set.count, least_of(&set), height);
        idem_asset_release(body.asset);
    }
}

Test(surface_contacts, coplanar_triangles_give_only_their_normal) {
    static const int cells[] = {1, 2, 8, 32};
    static const double units[] = {1, 1.0 / 64, 1024};
    for (int i = 0; i < 16; i++) {
        bool sloped = i / 8;
        double unit = units[i % 3];
        struct geometry ground =
            ground_of(i / 4 % 2 ? IDEM_MESH : IDEM_HEIGHT_FIELD, cells[i % 4], sloped ? slope : level, unit);
        real3 normal = sloped ? (real3){-0.3, 1, 0.2} : (real3){0, 1, 0};
        slide_over(&ground, times(normal, 1 / norm(normal)), unit);
        idem_asset_release(ground.asset);
    }
}

// Where inner edges end at a border or a ridge, their corners must not stand in the way either.
Test(surface_contacts, nothing_catches_along_a_border_or_a_ridge) {
    struct geometry grounds[] = {ground_of(IDEM_MESH, 8, level, 1), ground_of(IDEM_HEIGHT_FIELD, 8, roof, 1)};
    uint64_t seed = 4;
    for (int i = 0; i < 2000 * ROUNDS; i++) {
        bool on_ridge = i / 10 % 2;
        struct geometry body = body_of(i, 1, &seed);
        double height = between(&seed, -0.004, 0.015);
        idem_quat turn = turn_about((real3){1, 0, 0}, i % BODY_KINDS == 1 || i / 20 % 2 ? acos(0) : 0);
        real3 position = {on_ridge ? 2 : between(&seed, 0, 0.1), 0, between(&seed, 1, 3)};
        struct pose pose = set_down(&body, position, turn, (real3){0, 1, 0}, height);
        struct manifold_set set = collide(&grounds[on_ridge], &body, pose, 1);
        bool is_rough_hull = i % 10 == 9; // its own faces slope along the way
        for (int m = 0; m < set.count && !is_rough_hull; m++) {
            cr_assert_leq(fabs(real(set.manifolds[m].normal.z)), 1e-6, "case %d", i);
        }
        cr_assert(is_rough_hull || fabs(least_of(&set) - height) < SLOP / 8, "case %d", i);
        idem_asset_release(body.asset);
    }
    idem_asset_release(grounds[0].asset);
    idem_asset_release(grounds[1].asset);
}

// The least separation from any one triangle, which convex_pairs_test.c holds to the reference.
static double distance_from(const struct geometry *ground, const struct geometry *body,
                            const struct pose *pose) {
    double least = INFINITY;
    for (size_t i = 0; i < idem_asset_triangle_count(ground->asset); i++) {
        idem_vec3 corners[3];
        idem_asset_triangle(ground->asset, i, corners, NULL);
        real3 offset = minus(to_real(corners[0]), to_real(pose->position));
        if (hypot(offset.x, offset.z) < 0.6 + 1.5 * norm(minus(to_real(corners[1]), to_real(corners[0])))) {
            struct geometry facet = {.kind = GEOMETRY_FACET, .corners = corners};
            least = fmin(least, real(idm_separation3(&facet, body, pose, fixed(SLOP)).distance));
        }
    }
    return least;
}

static void drop_on(const struct geometry *ground, height_function *height, int count) {
    uint64_t seed = 6;
    for (int i = 0; i < count; i++) {
        struct geometry body = body_of(i, 1, &seed);
        real3 position = plus((real3){2, 0, 2}, any_within(&seed, -0.3, 0.3), i % 3);
        position.y = height(position.x, position.z) + 1.5;
        struct pose pose = pose_at(position, random_stance((real3){0, 1, 0}, &seed));
        double wanted = between(&seed, 0.0001, 0.015);
        double distance = distance_from(ground, &body, &pose);
        for (int step = 0; step < 30 && distance > wanted + 1e-4; step++) {
            pose.position.y -= fixed(distance - wanted);
            distance = distance_from(ground, &body, &pose);
        }
        struct manifold_set set = collide_in_order(ground, &body, pose, 1, i / 10 % 2);
        cr_assert(fabs(least_of(&set) - distance) < SLOP / 4, "case %d: %g for %g", i, least_of(&set),
                  distance);

        // Pressed in, it is pushed back up, by no more than it was pressed.
        pose.position.y -= fixed(2 * distance + 0.004);
        distance = distance_from(ground, &body, &pose);
        set = collide_in_order(ground, &body, pose, 1, i / 10 % 2);
        cr_assert(least_of(&set) < distance + SLOP / 4 && least_of(&set) > -2 * wanted - 0.004 - SLOP / 4,
                  "case %d, pressed: %g for %g", i, least_of(&set), distance);
        for (int m = 0; m < set.count; m++) {
            cr_assert(set.manifolds[m].normal.y > 0 && ids_differ(&set.manifolds[m]),
                      "case %d: a normal points down", i);
        }
        idem_asset_release(body.asset);
    }
}

Test(surface_contacts, nothing_falls_through_at_edges_or_vertices) {
    static height_function *const heights[] = {valley, roof, peak, pit, saddle, hills};
    for (size_t i = 0; i < 2 * COUNT_OF(heights); i++) {
        struct geometry ground =
            ground_of(i % 2 ? IDEM_MESH : IDEM_HEIGHT_FIELD, i % 2 ? 16 : 4, heights[i / 2], 1);
        drop_on(&ground, heights[i / 2], (i % 2 ? 30 : 90) * ROUNDS);
        idem_asset_release(ground.asset);
    }
}

Test(surface_contacts, a_ball_in_a_valley_rests_on_both_sides) {
    struct geometry ground = ground_of(IDEM_MESH, 8, valley, 1);
    struct geometry ball = ball_of(0.3);
    struct manifold_set set =
        collide(&ground, &ball, pose_at((real3){2, 0.3 * sqrt(1.25), 2}, QUAT_IDENTITY), 1);
    cr_assert(set.count == 2 && set.manifolds[0].normal.x == -set.manifolds[1].normal.x);
    cr_assert(set.manifolds[0].point_count == 1 && set.manifolds[1].point_count == 1);
    cr_assert_float_eq(least_of(&set), 0, 1e-8);
    idem_asset_release(ground.asset);
}

Test(surface_contacts, a_box_on_small_triangles_stands_on_its_corners) {
    struct geometry ground = ground_of(IDEM_MESH, 32, level, 1);
    struct geometry box = box_of((real3){0.5, 0.5, 0.5});
    for (int step = 0; step < 50; step++) {
        real3 position = {1.5 + step * 0.013, 0.499, 2};
        struct manifold_set set =
            collide(&ground, &box, pose_at(position, turn_about((real3){0, 1, 0}, step * 0.1)), 1);
        cr_assert(set.count == 1 && set.manifolds[0].point_count == 4);
        for (int i = 0; i < 4; i++) {
            real3 arm = minus(to_real(set.manifolds[0].points[i].on_a), position);
            cr_assert_float_eq(hypot(arm.x, arm.z), sqrt(0.5), 0.05, "step %d: %g", step,
                               hypot(arm.x, arm.z));
        }
    }
    idem_asset_release(ground.asset);
}

Test(surface_contacts, every_surface_meets_every_body_from_the_front_only) {
    const idem_vec3 corners[3] = {{0, 0, 0}, {0, 0, FX_INT(8)}, {FX_INT(8), 0, 0}};
    struct geometry surfaces[] = {{.kind = GEOMETRY_FACET, .corners = corners},
                                  ground_of(IDEM_MESH, 4, level, 1),
                                  ground_of(IDEM_HEIGHT_FIELD, 4, level, 1)};
    uint64_t seed = 7;
    for (int i = 0; i < 3 * 2 * BODY_KINDS; i++) {
        const struct geometry *surface = &surfaces[i / (2 * BODY_KINDS)];
        struct geometry body = body_of(i, 1, &seed);
        bool body_first = i / BODY_KINDS % 2;
        struct pose pose = set_down(&body, (real3){2.1, 0, 1.8}, QUAT_IDENTITY, (real3){0, 1, 0}, -0.1);
        struct manifold_set set = collide_in_order(surface, &body, pose, 1, body_first);
        cr_assert(set.count == 1 && set.manifolds[0].normal.y == FX_ONE, "case %d", i);
        cr_assert_float_eq(least_of(&set), -0.1, SLOP / 8, "case %d", i);
        pose.position.y = fixed(-0.1);
        cr_assert_eq(collide_in_order(surface, &body, pose, 1, body_first).count, 0, "case %d", i);
        idem_asset_release(body.asset);
    }
    idem_asset_release(surfaces[1].asset);
    idem_asset_release(surfaces[2].asset);
}

// Its centre is over the plane and its low end is under the triangles, yet it is clear of them.
Test(surface_contacts, a_plank_that_reaches_under_a_table_is_not_lifted) {
    struct geometry table = ground_of(IDEM_MESH, 16, level, 1);
    struct geometry plank = box_of((real3){2, 0.02, 0.2});
    struct pose pose = pose_at((real3){-0.5, 0.1, 2}, turn_about((real3){0, 0, 1}, -0.5));
    cr_assert_eq(collide(&table, &plank, pose, 1).count, 0);
    idem_asset_release(table.asset);
}

static double cliff(double x, double z) {
    return x > 2.01 ? -1000 : level(x, z);
}

// The body's centre is above the top, and its lower part reaches a little way into the top's prisms.
Test(surface_contacts, a_body_pressed_against_a_cliff_is_not_thrown_onto_it) {
    struct geometry ground = ground_of(IDEM_MESH, 32, cliff, 1);
    uint64_t seed = 8;
    for (int i = 0; i < 200 * ROUNDS; i++) {
        struct geometry body = body_of(i, 1, &seed);
        real3 position = {0, 0.02, between(&seed, 1, 3)};
        struct pose pose =
            set_down(&body, position, random_stance((real3){0, 1, 0}, &seed), (real3){1, 0, 0}, 2 - 0.003);
        struct manifold_set set = collide(&ground, &body, pose, 1);
        cr_assert_gt(least_of(&set), -2 * SLOP, "case %d: %g", i, least_of(&set));
        idem_asset_release(body.asset);
    }
    idem_asset_release(ground.asset);
}
