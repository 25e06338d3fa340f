// Distances and manifolds of every pair of convex kinds, against the twins in double precision.
#include "collision2d/figures.h"

#ifndef TRIALS
#define TRIALS 400 // raise it for a longer search
#endif

struct scale {
    double metre, a_size, b_size; // the sizes in metres
};

static const struct scale scales[] = {
    {1, 1, 1},       {1, 0.02, 0.02},    {1.0 / 64, 0.02, 0.02}, {1024, 100, 3},
    {1, 7000, 0.01}, {1024, 7000, 0.01}, {1.0 / 64, 0.01, 7000}, {1024, 0.01, 7000},
};

struct pair {
    struct figure a, b;
    struct pose pose;
    struct twin moved;
    double metre, distance;
    int trial;
};

static void place(struct pair *pair, xy position, double angle) {
    pair->pose = figure_pose(position, angle);
    pair->moved = twin_at(&pair->b.twin, &pair->pose);
    pair->distance = twin_distance(&pair->a.twin, &pair->moved);
}

static struct separation separation_of(const struct pair *pair) {
    return idm_geometry2.separation(&pair->a.geometry, &pair->b.geometry, &pair->pose,
                                    fixed(SLOP * pair->metre));
}

// Anywhere, coincident, on a grid, parallel or nearly so; and half the time moved to touch, or nearly.
static void arrange(struct pair *pair, double size, uint64_t *seed) {
    xy position = {figure_draw(seed, -2, 2), 0};
    position.y = figure_draw(seed, -2, 2);
    double angle = figure_draw(seed, -HALF_TURN, HALF_TURN);
    int manner = (int)figure_draw(seed, 0, 8);
    if (manner < 5) {
        angle = round(angle / (HALF_TURN / 2)) * HALF_TURN / 2;
        angle += manner == 4 ? figure_draw(seed, -1, 1) * 1e-3 : manner == 3 ? HALF_TURN / 6 : 0;
    }
    if (manner < 2) {
        position = (xy){round(position.x * 4) / 4 * manner, round(position.y * 4) / 4 * manner};
    }
    position = xy_step((xy){0, 0}, position, size);
    place(pair, position, angle);
    double wish = figure_draw(seed, 0, 1);
    if (wish < 0.6) {
        double gap = wish < 0.15 ? 0 : figure_draw(seed, -SLOP, 1.5 * MARGIN) * pair->metre;
        place(pair, xy_step(position, xy_of(separation_of(pair).normal), gap - pair->distance), angle);
    }
}

static void for_every_pair(void (*check)(const struct pair *pair)) {
    uint64_t seed = 1;
    struct pair pair = {.trial = 0};
    for (int kinds = 0; kinds < FIGURE_KINDS * FIGURE_KINDS - 1; kinds++) {
        for (size_t i = 0; i < TRIALS * COUNT_OF(scales); i++, pair.trial++) {
            struct scale scale = scales[i % COUNT_OF(scales)];
            pair.metre = scale.metre;
            figure_random(&pair.a, figure_kinds[kinds / FIGURE_KINDS], scale.a_size * scale.metre, &seed);
            figure_random(&pair.b, figure_kinds[kinds % FIGURE_KINDS], scale.b_size * scale.metre, &seed);
            arrange(&pair, fmax(scale.a_size, scale.b_size) * scale.metre, &seed);
            check(&pair);
            figure_free(&pair.a);
            figure_free(&pair.b);
        }
    }
}

static void check_separation(const struct pair *pair) {
    struct separation found = separation_of(pair);
    double tolerance = SLOP * pair->metre / 1000;
    xy normal = xy_of(found.normal);
    xy on_b = xy_step(xy_of(found.point), normal, real(found.distance));
    VERIFY_NEAR(real(found.distance), pair->distance, tolerance, pair->trial);
    VERIFY_NEAR(hypot(normal.x, normal.y), 1.0, 1e-9, pair->trial);
    VERIFY_NEAR(twin_gap_along(&pair->a.twin, &pair->moved, normal), pair->distance, 2 * tolerance,
                pair->trial);
    VERIFY_NEAR(twin_distance_to(&pair->a.twin, xy_of(found.point)), 0.0, 2 * tolerance, pair->trial);
    VERIFY_NEAR(twin_distance_to(&pair->moved, on_b), 0.0, 2 * tolerance, pair->trial);
}

Test(pairs2, separations_agree_with_the_reference) {
    for_every_pair(check_separation);
}

static void check_point(const struct pair *pair, xy normal, const struct manifold_point *point) {
    double tolerance = SLOP * pair->metre / 50;
    double separation = real(point->separation);
    VERIFY(point->separation <= fixed(MARGIN * pair->metre), "trial %d: beyond the margin", pair->trial);
    VERIFY(separation >= pair->distance - tolerance, "trial %d: too deep", pair->trial);
    // A point of a capsule's side is put straight under its core, which is inside when the side is tilted.
    double off_a = twin_distance_to(&pair->a.twin, xy_of(point->on_a));
    double off_b = twin_distance_to(&pair->moved, xy_step(xy_of(point->on_a), normal, separation));
    VERIFY(off_a <= tolerance && off_a >= -pair->a.twin.radius - tolerance, "trial %d: off a", pair->trial);
    VERIFY(off_b <= tolerance && off_b >= -pair->moved.radius - tolerance, "trial %d: off b", pair->trial);
}

static void check_manifold(const struct pair *pair) {
    struct manifold_set set = figure_collide(&pair->a.geometry, &pair->b.geometry, pair->pose, pair->metre);
    double tolerance = SLOP * pair->metre / 12;
    if (set.count == 0) {
        VERIFY(pair->distance > MARGIN * pair->metre - tolerance, "trial %d: none at %g", pair->trial,
               pair->distance);
        VERIFY(real(set.clearance) <= pair->distance + tolerance / 50, "trial %d: clearance", pair->trial);
        return;
    }
    const struct manifold *manifold = &set.manifolds[0];
    xy normal = xy_of(manifold->normal);
    VERIFY(set.count == 1 && manifold->point_count >= 1 && manifold->point_count <= 2, "counts");
    VERIFY(manifold->point_count == 1 || manifold->points[0].id != manifold->points[1].id, "ids");
    VERIFY_NEAR(hypot(normal.x, normal.y), 1.0, 1e-9, pair->trial);
    VERIFY_NEAR(figure_least_separation(&set), pair->distance, tolerance, pair->trial);
    VERIFY_NEAR(twin_gap_along(&pair->a.twin, &pair->moved, normal), pair->distance, tolerance, pair->trial);
    for (int i = 0; i < manifold->point_count; i++) {
        check_point(pair, normal, &manifold->points[i]);
    }
}

Test(pairs2, manifolds_agree_with_the_reference) {
    for_every_pair(check_manifold);
}

Test(pairs2, distances_hold_across_the_whole_world) {
    uint64_t seed = 2;
    for (int trial = 0; trial < 4000; trial++) {
        struct pair pair = {.metre = 1024};
        figure_random(&pair.a, figure_kinds[trial % 5], trial % 3 == 0 ? 1e7 : 10, &seed);
        figure_random(&pair.b, figure_kinds[trial / 5 % 4], trial % 7 == 0 ? 1e7 : 10, &seed);
        xy position = {pow(2, figure_draw(&seed, 26, 30.9)), 0};
        position = xy_turn(position, HALF_TURN / 12 * floor(figure_draw(&seed, 0, 24)));
        place(&pair, position, trial % 2 == 0 ? 0 : figure_draw(&seed, -3, 3));
        struct separation found = separation_of(&pair);
        VERIFY_NEAR(real(found.distance), pair.distance, SLOP * 1.024, trial);
        VERIFY_NEAR(twin_gap_along(&pair.a.twin, &pair.moved, xy_of(found.normal)), pair.distance, 0.02,
                    trial);
        VERIFY_NEAR(twin_distance_to(&pair.a.twin, xy_of(found.point)), 0.0, 0.02, trial);
        struct manifold_set set = figure_collide(&pair.a.geometry, &pair.b.geometry, pair.pose, 1024);
        VERIFY(set.count == 0 && set.clearance > 0 && real(set.clearance) <= pair.distance + 1, "clearance");
        figure_free(&pair.a);
        figure_free(&pair.b);
    }
}

Test(pairs2, a_distance_too_long_to_hold_saturates) {
    struct geometry box = {.kind = IDEM_BOX, .half_extents = {FX_ONE, FX_ONE, 0}};
    struct pose pose = {{IDEM_FX_MAX, IDEM_FX_MIN, 0}, .rotation.planar = {FX_ONE, 0}};
    struct separation found = idm_geometry2.separation(&box, &box, &pose, fixed(SLOP));
    cr_assert_eq(found.distance, IDEM_FX_MAX);
    cr_assert_float_eq(real(found.normal.y), -sqrt(0.5), 1e-9);
}

Test(pairs2, a_point_on_a_box_is_at_exactly_zero) {
    struct geometry box = {.kind = IDEM_BOX, .half_extents = {FX_ONE, FX_ONE, 0}};
    struct geometry point = {.kind = IDEM_BALL};
    for (int step = -1; step <= 1; step++) {
        for (int corner = 0; corner < 2; corner++) {
            struct pose pose = {{FX_ONE + step, corner * FX_ONE, 0}, .rotation.planar = {FX_ONE, 0}};
            idem_fx want = corner && step < 0 ? 0 : step;
            cr_assert_eq(idm_geometry2.separation(&box, &point, &pose, fixed(SLOP)).distance, want);
        }
    }
    struct pose same = pose_identity(2);
    struct separation found = idm_geometry2.separation(&point, &point, &same, fixed(SLOP));
    cr_assert(found.distance == 0 && vec3_length(found.normal) == FX_ONE);
}

static bool has_id(const struct manifold *manifold, uint32_t id) {
    return manifold->points[0].id == id || manifold->points[1].id == id;
}

// The shapes lie side by side along x, half a metre each, and are shaken.
static void check_rest(const struct figure *a, const struct figure *b, double offset) {
    uint64_t seed = 3;
    struct manifold first = {.point_count = 0};
    for (int trial = 0; trial < 300; trial++) {
        xy position = {1 + figure_draw(&seed, -0.003, 0.003), 0};
        position.y = offset + figure_draw(&seed, -0.0005, 0.0005);
        struct pose pose = figure_pose(position, trial == 0 ? 0 : figure_draw(&seed, -0.001, 0.001));
        struct manifold_set set = figure_collide(&a->geometry, &b->geometry, pose, 1);
        const struct manifold *manifold = &set.manifolds[0];
        VERIFY(set.count == 1 && manifold->point_count == 2, "trial %d: not two points", trial);
        first = trial == 0 ? *manifold : first;
        VERIFY(has_id(manifold, first.points[0].id) && has_id(manifold, first.points[1].id), "ids changed");
        VERIFY_NEAR(real(manifold->normal.y), 0.0, 0.0011, trial);
        VERIFY_NEAR(fabs(real(manifold->points[0].on_a.y - manifold->points[1].on_a.y)), 1 - fabs(offset),
                    0.003, trial);
    }
}

Test(pairs2, resting_faces_keep_two_points_and_their_ids) {
    struct figure figures[4];
    figure_block(&figures[0], 0.5, 0.5, 0);
    figure_block(&figures[1], 0, 0.5, 0.5);
    // The second hull has a corner in the middle of two sides, out of line by one raw unit.
    idem_fx half = FX_ONE / 2;
    idem_vec2 points[] = {{half, half},  {-half, half}, {-half, -half},
                          {half, -half}, {half + 1, 0}, {-half - 1, 0}};
    figure_hull(&figures[2], points, 4);
    figure_hull(&figures[3], points, 6);
    for (int i = 0; i < 4 * 4 * 3; i++) {
        check_rest(&figures[i % 4], &figures[i / 4 % 4], (i % 3 - 1) * 0.5);
    }
    figure_free(&figures[2]);
    figure_free(&figures[3]);
}

Test(pairs2, neighbours_in_a_wall_of_boxes_do_not_push) {
    struct figure box;
    figure_block(&box, 0.5, 0.5, 0);
    for (int side = -1; side <= 1; side += 2) {
        for (int row = -1; row <= 1; row++) {
            for (int sunk = 0; sunk < 5; sunk++) {
                struct pose pose = figure_pose((xy){side, row * (1 - 0.001 * sunk)}, 0);
                struct manifold_set set = figure_collide(&box.geometry, &box.geometry, pose, 1);
                cr_assert(set.count == 1 && figure_least_separation(&set) == 0);
                cr_assert(set.manifolds[0].normal.x == side * FX_ONE && set.manifolds[0].normal.y == 0);
            }
        }
    }
}
