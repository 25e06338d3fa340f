// Convex shapes against chains: no bumps at the joins, no cracks, and one side only.
#include "collision2d/assets.h"
#include "collision2d/figures.h"

#ifndef TRIALS
#define TRIALS 400 // raise it for a longer search
#endif

static struct geometry chain_from(const idem_vec2 *points, size_t count, bool loop) {
    idem_asset *asset = NULL;
    VERIFY(idem_chain_create(points, count, loop, NULL, &asset, NULL) == IDEM_OK, "no chain");
    return (struct geometry){.kind = IDEM_CHAIN, .asset = asset};
}

static struct twin segment_twin(idem_vec2 from, idem_vec2 to) {
    return (struct twin){2, {xy_of(vec3_from2(from)), xy_of(vec3_from2(to))}, 0};
}

// Straight ground of 40 segments at any slope, with a shape at any angle near one of its middle joins.
static void slide_once(int trial, uint64_t *seed) {
    static const double metres[] = {1, 1.0 / 64, 1024};
    static const double spacings[] = {0.1, 0.5, 2, 500};
    double metre = metres[trial % 3];
    double spacing = spacings[trial / 3 % 4] * metre;
    double slope = trial % 5 == 0 ? 0 : figure_draw(seed, -HALF_TURN, HALF_TURN);
    idem_vec2 points[41];
    for (int i = 0; i < 41; i++) {
        xy point = xy_turn((xy){(i - 20) * spacing, 0}, slope);
        points[i] = fixed2(point.x, point.y);
    }
    struct geometry chain = chain_from(points, 41, false);
    struct twin ground = segment_twin(points[0], points[40]);
    xy up = xy_turn((xy){0, 1}, slope);

    struct figure figure;
    figure_random(&figure, figure_kinds[trial / 12 % 4], metre / 2, seed);
    for (int step = 0; step < 12; step++) {
        double angle = slope + (step % 3 == 0 ? figure_draw(seed, -3, 3) : HALF_TURN / 2 * (step % 4));
        struct pose pose = figure_pose((xy){0, 0}, angle);
        struct twin turned = twin_at(&figure.twin, &pose);
        double gap = figure_draw(seed, -0.004, 0.019) * metre;
        // Often with a corner right at the join, or just to one side.
        double along = figure_draw(seed, -1, 1) * metre * (step < 4 ? 0.6 : step < 8 ? 0.004 : 0);
        along -= xy_turn(turned.corners[step % turned.count], -slope).x;
        pose = figure_pose(xy_turn((xy){along, gap - twin_gap_along(&ground, &turned, up)}, slope), angle);

        struct manifold_set set = figure_collide(&chain, &figure.geometry, pose, metre);
        if (figure.geometry.kind == IDEM_HULL && real(hull2_of(&figure.geometry)->mass.inner_radius) < -gap) {
            continue; // a sliver, sunk in past its centre
        }
        VERIFY(set.count == 1, "trial %d: %d manifolds", trial, set.count);
        VERIFY_NEAR(xy_turn(xy_of(set.manifolds[0].normal), -slope).x, 0.0, 1e-3, trial);
        VERIFY_NEAR(figure_least_separation(&set), gap, SLOP * metre / 12, trial);
        VERIFY(slope != 0 || set.manifolds[0].normal.x == 0, "trial %d: level ground pushes sideways", trial);
    }
    figure_free(&figure);
    idem_asset_release(chain.asset);
}

Test(chain2, straight_ground_pushes_only_along_its_normal) {
    uint64_t seed = 4;
    for (int trial = 0; trial < 10 * TRIALS; trial++) {
        slide_once(trial, &seed);
    }
}

#define HILL_POINTS 24

static double distance_to_hills(const idem_vec2 *points, const struct twin *twin) {
    double least = INFINITY;
    for (int i = 1; i < HILL_POINTS; i++) {
        struct twin segment = segment_twin(points[i - 1], points[i]);
        least = fmin(least, twin_distance(&segment, twin));
    }
    return least;
}

// Flats, ramps, walls, ridges and valleys, from left to right.
static void random_hills(idem_vec2 *points, uint64_t *seed) {
    xy at = {0, 0};
    double slope = 0;
    for (int i = 0; i < HILL_POINTS; i++) {
        points[i] = fixed2(at.x, at.y);
        double manner = figure_draw(seed, 0, 1);
        double next = manner < 0.25  ? slope
                      : manner < 0.6 ? floor(figure_draw(seed, -2, 3)) * HALF_TURN / 4
                                     : figure_draw(seed, -1.4, 1.4);
        slope = fabs(next - slope) < 3 ? next : 0;
        at = xy_step(at, xy_turn((xy){1, 0}, slope), figure_draw(seed, 0.1, 1.5));
    }
}

// Moves the shape along a line until it is `gap` from the hills. False if it passes them by.
static bool approach(const idem_vec2 *points, const struct twin *twin, xy *position, double angle, xy way,
                     double gap) {
    for (int i = 0; i < 60; i++) {
        struct pose pose = figure_pose(*position, angle);
        struct twin moved = twin_at(twin, &pose);
        double left = distance_to_hills(points, &moved) - gap;
        if (left < 1e-4) {
            return true;
        }
        *position = xy_step(*position, way, left);
    }
    return false;
}

static void check_reverse(const struct geometry *chain, const struct geometry *convex, struct pose pose,
                          const struct manifold_set *set, int trial) {
    struct pose identity = pose_identity(2);
    struct manifold_set other = figure_collide(convex, chain, pose_relative(2, &pose, &identity), 1);
    VERIFY_NEAR(figure_least_separation(&other), figure_least_separation(set), SLOP / 12, trial);
    if (set->count == 1 && other.count == 1 && convex->kind == IDEM_BALL) {
        const struct manifold *manifold = &other.manifolds[0];
        idem_vec3 normal = rotate(2, &pose.rotation, manifold->normal);
        idem_vec3 on_ball = pose_apply(2, &pose, manifold->points[0].on_a);
        idem_vec3 on_chain = vec3_add(on_ball, vec3_scale(normal, manifold->points[0].separation));
        VERIFY_NEAR(real(vec3_dot(normal, set->manifolds[0].normal)), -1.0, 1e-7, trial);
        VERIFY_NEAR(real(vec3_length(vec3_sub(on_chain, set->manifolds[0].points[0].on_a))), 0.0, 1e-6,
                    trial);
    }
}

Test(chain2, hills_meet_shapes_at_their_true_distance) {
    uint64_t seed = 5;
    int landed = 0;
    for (int trial = 0; trial < 4 * TRIALS; trial++) {
        idem_vec2 points[HILL_POINTS];
        random_hills(points, &seed);
        struct geometry chain = chain_from(points, HILL_POINTS, false);
        struct figure figure;
        figure_random(&figure, figure_kinds[trial % 4], 0.5, &seed);
        double angle = trial % 3 == 0 ? 0 : figure_draw(&seed, -3, 3);
        xy position = {figure_draw(&seed, real(points[0].x) + 1, real(points[HILL_POINTS - 1].x) - 1), 30};
        if (approach(points, &figure.twin, &position, angle, (xy){0, -1},
                     figure_draw(&seed, -0.003, 0.018))) {
            struct pose pose = figure_pose(position, angle);
            struct twin moved = twin_at(&figure.twin, &pose);
            struct manifold_set set = figure_collide(&chain, &figure.geometry, pose, 1);
            double distance = distance_to_hills(points, &moved);
            // Sunk in at a join, a shape may slide off one segment more easily than out of the ground.
            double extra = distance < 0 ? SLOP : 0;
            VERIFY_NEAR(figure_least_separation(&set), distance - extra / 2, SLOP / 12 + extra / 2, trial);
            check_reverse(&chain, &figure.geometry, pose, &set, trial);
            landed++;
        }
        figure_free(&figure);
        idem_asset_release(chain.asset);
    }
    cr_assert_gt(landed, 3 * TRIALS);
}

Test(chain2, only_the_open_side_is_met) {
    idem_vec2 points[] = {fixed2(-2, 0), fixed2(0, 0), fixed2(2, 0)};
    struct geometry chain = chain_from(points, 3, false);
    struct figure figures[3];
    figure_block(&figures[0], 0, 0, 0.5);
    figure_block(&figures[1], 0, 0.25, 0.25);
    figure_block(&figures[2], 0.5, 0.5, 0);
    for (int i = 0; i < 3; i++) {
        cr_assert_eq(figure_collide(&chain, &figures[i].geometry, figure_pose((xy){0, -0.01}, 0), 1).count,
                     0);
        struct manifold_set set =
            figure_collide(&chain, &figures[i].geometry, figure_pose((xy){0, 0.01}, 0), 1);
        cr_assert(set.count == 1 && set.manifolds[0].normal.y == FX_ONE);
        cr_assert_float_eq(figure_least_separation(&set), -0.49, 1e-9);
    }
    idem_asset_release(chain.asset);
}

Test(chain2, free_ends_push_sideways) {
    idem_vec2 points[] = {fixed2(-2, 0), fixed2(2, 0)};
    struct geometry chain = chain_from(points, 2, false);
    struct figure figures[3];
    figure_block(&figures[0], 0, 0, 0.5);
    figure_block(&figures[1], 0, 0.25, 0.5);
    figure_block(&figures[2], 0.5, 0.5, 0);
    for (int i = 0; i < 6; i++) {
        int side = i < 3 ? -1 : 1;
        struct pose pose = figure_pose((xy){side * 2.499, 0.001}, 0);
        struct manifold_set set = figure_collide(&chain, &figures[i % 3].geometry, pose, 1);
        cr_assert_eq(set.count, 1);
        cr_assert_float_eq(real(set.manifolds[0].normal.x), side, 1e-5);
        cr_assert_float_eq(figure_least_separation(&set), -0.001, 1e-5);
    }
    idem_asset_release(chain.asset);
}

Test(chain2, a_box_in_the_corner_of_a_room_meets_floor_and_wall) {
    idem_vec2 points[] = {fixed2(0, 0), fixed2(4, 0), fixed2(4, 4), fixed2(0, 4)};
    struct geometry room = chain_from(points, 4, true);
    struct figure box;
    figure_block(&box, 0.5, 0.5, 0);
    struct manifold_set set = figure_collide(&room, &box.geometry, figure_pose((xy){0.499, 0.499}, 0), 1);
    cr_assert_eq(set.count, 2);
    const struct manifold *floor = &set.manifolds[set.manifolds[0].feature != 0];
    const struct manifold *wall = &set.manifolds[set.manifolds[0].feature == 0];
    cr_assert(floor->feature == 0 && floor->normal.y == FX_ONE && floor->point_count == 2);
    cr_assert(wall->feature == 3 && wall->normal.x == FX_ONE && wall->point_count == 2);
    for (int i = 0; i < 4; i++) {
        cr_assert_neq(floor->points[i / 2].id, wall->points[i % 2].id);
    }
    idem_asset_release(room.asset);
}

Test(chain2, a_box_over_many_segments_stands_on_its_own_corners) {
    idem_vec2 points[31];
    for (int i = 0; i < 31; i++) {
        points[i] = fixed2(0.1 * i, 0);
    }
    struct geometry chain = chain_from(points, 31, false);
    struct figure box;
    figure_block(&box, 0.5, 0.5, 0);
    for (int step = 0; step < 200; step++) {
        double x = 1 + 0.001 * step;
        struct manifold_set set = figure_collide(&chain, &box.geometry, figure_pose((xy){x, 0.498}, 0), 1);
        const struct manifold_point *found = set.manifolds[0].points;
        VERIFY(set.count == 1 && set.manifolds[0].point_count == 2, "step %d: not two points", step);
        VERIFY_NEAR(fabs(real(found[0].on_a.x - found[1].on_a.x)), 1.0, 0.01, step);
    }
    idem_asset_release(chain.asset);
}

Test(chain2, a_segment_from_four_points_is_the_chains_own) {
    idem_vec2 points[] = {fixed2(0, 0), fixed2(1, 2), fixed2(3, 1), fixed2(7, 2)};
    struct geometry chain = chain_from(points, 4, false);
    for (uint32_t i = 0; i < 3; i++) {
        struct segment own = idm_chain_segment(chain_of(&chain), i);
        struct segment made =
            idm_segment(points[i == 0 ? 1 : i - 1], points[i], points[i + 1], points[i == 2 ? 2 : i + 2], i);
        cr_assert_arr_eq(&own, &made, sizeof own);
    }
    idem_asset_release(chain.asset);
}
