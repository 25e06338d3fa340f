// Convex shapes against bitmasks and voxels.
#include "collision2d/collision2d.h"
#include "idem/assets2.h"
#include "surface_model.h"

#define SLOP (FX_ONE / 200)
#define MARGIN (4 * SLOP)
#define KINDS 5

static const struct geometry_functions *functions_of(const struct model *m) {
    return m->dimensions == 2 ? &idm_geometry2 : &idm_geometry3;
}

// Each reaches `size` below its origin. Release the asset of a hull.
static struct geometry convex_of(int dimensions, int kind, idem_fx size, idem_asset **hull) {
    idem_fx deep = dimensions == 3 ? size : 0;
    *hull = NULL;
    if (kind == 0) {
        return (struct geometry){.kind = IDEM_BALL, .radius = size};
    }
    if (kind == 1) {
        return (struct geometry){.kind = IDEM_CAPSULE, .radius = size / 2, .half_length = size - size / 2};
    }
    if (kind == 2 && dimensions == 3) {
        return (struct geometry){.kind = IDEM_CYLINDER, .radius = size, .half_length = size};
    }
    if (kind < 4) {
        return (struct geometry){.kind = IDEM_BOX, .half_extents = {size, size, deep}};
    }
    idem_vec2 flat[4] = {{-size, -size}, {size, -size}, {size / 2, size}, {-size, size / 2}};
    idem_vec3 solid[5] = {
        {-size, -size, -size}, {size, -size, -size}, {0, -size, size}, {0, size, 0}, {size, size, size}};
    cr_assert_eq(dimensions == 2 ? idem_hull2_create(flat, 4, NULL, hull, NULL)
                                 : idem_hull3_create(solid, 5, NULL, hull, NULL),
                 IDEM_OK);
    return (struct geometry){.kind = IDEM_HULL, .asset = *hull};
}

static struct manifold_set collide(const struct model *m, const struct geometry *convex,
                                   const struct pose *pose) {
    struct manifold_set set = {.dimensions = m->dimensions, .margin = MARGIN, .slop = SLOP};
    m->terrain->collide(&m->geometry, convex, pose, &set);
    return set;
}

static idem_fx least_of(const struct manifold_set *set) {
    idem_fx least = IDEM_FX_MAX;
    for (int i = 0; i < set->count; i++) {
        for (int j = 0; j < set->manifolds[i].point_count; j++) {
            least = fx_min(least, set->manifolds[i].points[j].separation);
        }
    }
    return least;
}

// To the nearest of all facets, as far as that is within a unit.
static struct separation nearest_of(const struct model *m, const struct geometry *convex,
                                    const struct pose *pose) {
    struct separation nearest = {.distance = FX_ONE};
    struct bounds near = functions_of(m)->bounds(convex, pose);
    for (size_t i = 0; i < m->facet_count; i++) {
        struct bounds box = facet_bounds(m, &m->facets[i]);
        idem_vec3 gap = vec3_max(vec3_sub(box.low, near.high), vec3_sub(near.low, box.high));
        if (vec3_largest(vec3_max(gap, VEC3_ZERO)) <= fx_max(nearest.distance, 0)) {
            struct geometry facet = {.kind = GEOMETRY_FACET, .corners = m->facets[i].corners};
            struct separation found = functions_of(m)->separation(&facet, convex, pose, SLOP);
            nearest = found.distance < nearest.distance ? found : nearest;
        }
    }
    return nearest;
}

static struct pose random_pose(const struct model *m, idem_random *random, bool turned) {
    struct pose pose = pose_identity(m->dimensions);
    idem_vec2 turn = idem_random_direction2(random);
    idem_vec3 axis = vec3_scale(idem_random_direction3(random), turn.y);
    if (turned && m->dimensions == 2) {
        pose.rotation.planar = (idem_rot2){turn.x, turn.y};
    } else if (turned) {
        pose.rotation.spatial = (idem_quat){axis.x, axis.y, axis.z, turn.x};
    }
    pose.position = model_point(m, random, 2, 0);
    return pose;
}

// A corner just under a face is pushed out through that face, even if a ridge beside it is the shorter way.
static bool is_depth_under_a_face(const struct model *m, const struct manifold_set *set,
                                  struct bounds shape) {
    for (int i = 0; i < set->count; i++) {
        for (int axis = 0; axis < 3; axis++) {
            idem_fx sign = vec3_at(set->manifolds[i].normal, axis) / FX_ONE;
            idem_fx end = vec3_at(sign > 0 ? shape.low : shape.high, axis);
            idem_fx plane = (end + m->cell_size / 2) / m->cell_size * m->cell_size;
            if (sign != 0 && fx_abs(sign * (end - plane) - least_of(set)) < SLOP / 100) {
                return least_of(set) >= -2 * SLOP;
            }
        }
    }
    return false;
}

// Each shape is moved to a chosen distance from the nearest facet, and then measured again.
static void check_depths(int dimensions) {
    int checked = 0;
    for (int run = 0; run < 2; run++) {
        struct model m = model_random(dimensions, run);
        idem_random random = idem_random_seeded(run);
        for (int i = 0; i < (dimensions == 2 ? 1200 : 400) * soak_factor(); i++) {
            idem_asset *hull;
            struct geometry convex =
                convex_of(dimensions, i % KINDS, idem_random_fx(&random, FX_ONE / 16, FX_ONE * 3 / 4), &hull);
            struct pose pose = random_pose(&m, &random, i % 4 != 0);
            struct separation nearest = model_contains(&m, to_real(pose.position))
                                            ? (struct separation){0}
                                            : nearest_of(&m, &convex, &pose);
            if (nearest.distance > 0 && nearest.distance < FX_ONE) {
                idem_fx goal = idem_random_fx(&random, -SLOP, 2 * SLOP);
                pose.position = vec3_add(pose.position, vec3_scale(nearest.normal, goal - nearest.distance));
                idem_fx distance = nearest_of(&m, &convex, &pose).distance;
                struct manifold_set set = collide(&m, &convex, &pose);
                MUST(set.count > 0 &&
                         (fx_abs(least_of(&set) - distance) < SLOP / 4 ||
                          (dimensions == 3 && least_of(&set) < distance && distance < 0 &&
                           is_depth_under_a_face(&m, &set, functions_of(&m)->bounds(&convex, &pose)))),
                     "run %d, pose %d: %g, not %g", run, i, (double)least_of(&set) * RAW,
                     (double)distance * RAW);
                for (int j = 0; j < set.count; j++) {
                    const struct manifold *manifold = &set.manifolds[j];
                    double away = INFINITY;
                    for (int k = 0; k < manifold->point_count; k++) {
                        away = fmin(away, facet_distance(&m, model_facet(&m, manifold->feature),
                                                         to_real(manifold->points[k].on_a)));
                    }
                    MUST(away < 0.02, "run %d, pose %d: the feature is %g from the points", run, i, away);
                }
                checked++;
            }
            idem_asset_release(hull);
        }
        model_free(&m);
    }
    cr_assert_gt(checked, 100);
}

Test(grid_contacts, depths_in_2d_are_those_of_the_nearest_facet) {
    check_depths(2);
}

Test(grid_contacts, depths_in_3d_are_those_of_the_nearest_facet) {
    check_depths(3);
}

// A ledge whose ridge runs along z, at x = y = 2.
static struct model ledge(void) {
    struct model m = model_empty(3, FX_ONE / 4, 16, 16, 16);
    model_set(&m, (idem_cell){0, 0, 0}, (idem_cell){8, 8, 16}, 1);
    model_set(&m, (idem_cell){7, 0, 9}, (idem_cell){8, 7, 16}, 0); // which cuts the faces into rectangles
    model_build(&m, 0, false);
    return m;
}

Test(grid_contacts, a_box_that_grazes_a_ridge_from_beside_is_not_pushed_over_it) {
    struct model m = ledge();
    struct geometry box = {.kind = IDEM_BOX, .half_extents = IDEM_VEC3(0.25, 0.25, 0.25)};
    for (int gap = -8; gap <= 8; gap++) {
        struct pose pose = pose_identity(3);
        pose.position = (idem_vec3){IDEM_FX(2.25) + gap * SLOP / 50, IDEM_FX(2.25) - SLOP * 3 / 2, FX_ONE};
        struct manifold_set set = collide(&m, &box, &pose);
        cr_expect_lt(fx_abs(least_of(&set) - gap * SLOP / 50), SLOP / 100, "gap %d", gap);
    }
    model_free(&m);
}

Test(grid_contacts, a_log_across_a_ridge_bears_only_on_the_ridge) {
    struct model m = ledge();
    struct geometry log = {.kind = IDEM_CYLINDER, .radius = FX_ONE / 2, .half_length = FX_ONE};
    for (int i = 0; i < 60; i++) {
        // Its axis is square to (1, 1, 0), and turned by `skew` from straight across.
        double skew = 0.2 + 0.02 * i, across = cos(skew) * sqrt(0.5), lift = 0.5 * sqrt(0.5);
        idem_vec3 half_way = idem_vec3_normalize(IDEM_VEC3(-across, 1 + across, sin(skew)));
        struct pose pose = {IDEM_VEC3(2 + lift, 2 + lift, 2.2),
                            {.spatial = {half_way.z, 0, -half_way.x, half_way.y}}};
        struct manifold_set set = collide(&m, &log, &pose);
        MUST(set.count > 0 && fx_abs(least_of(&set)) < SLOP / 4, "skew %g: no contact", skew);
        for (int j = 0; j < set.count * MANIFOLD_MAX_POINTS; j++) {
            const struct manifold *manifold = &set.manifolds[j / MANIFOLD_MAX_POINTS];
            const struct manifold_point *point = &manifold->points[j % MANIFOLD_MAX_POINTS];
            MUST(j % MANIFOLD_MAX_POINTS >= manifold->point_count || point->separation > SLOP / 8 ||
                     fx_abs(point->on_a.x - point->on_a.y) < MARGIN,
                 "skew %g: it bears on air", skew);
        }
    }
    model_free(&m);
}

// Over the middle of a floor, along its edge, and along the foot of a wall; small, and larger than a window.
Test(grid_contacts, borders_of_cells_chunks_and_windows_cause_no_bumps) {
    for (int run = 0; run < 2 * 2 * KINDS; run++) {
        int dimensions = 2 + run % 2;
        struct model m = model_empty(dimensions, FX_ONE / 16, 200, 64, 130);
        model_set(&m, (idem_cell){0, 0, 0}, (idem_cell){200, 16, 130}, 1);
        model_set(&m, (idem_cell){0, 0, 0}, (idem_cell){dimensions == 3 ? 200 : 0, 64, 16}, 1);
        model_build(&m, 0, false);
        idem_fx size = run / 2 % 2 ? FX_ONE * 2 : FX_ONE * 2 / 5;
        idem_asset *hull;
        struct geometry convex = convex_of(dimensions, run / 4, size, &hull);
        const idem_fx lanes[3] = {FX_INT(4), 130 * m.cell_size - size / 8, FX_ONE + size - SLOP / 2};
        for (int i = 0; i < 240; i++) {
            struct pose pose = pose_identity(dimensions);
            idem_fx gap = (i % 4 - 2) * SLOP / 2;
            pose.position = (idem_vec3){FX_INT(3) + i * (FX_ONE / 40), FX_ONE + size + gap,
                                        dimensions == 3 ? lanes[i % 3] : 0};
            struct manifold_set set = collide(&m, &convex, &pose);
            int floors = 0;
            for (int j = 0; j < set.count; j++) {
                const struct manifold *manifold = &set.manifolds[j];
                MUST(fx_abs(manifold->normal.x) < FX_ONE >> 12, "run %d, step %d: a normal has x %g", run, i,
                     (double)manifold->normal.x * RAW);
                if (manifold->normal.y > FX_ONE - 16) {
                    floors++;
                    MUST(fx_abs(manifold->points[0].separation - gap) < SLOP / 64,
                         "run %d, step %d: a wrong gap", run, i);
                    MUST(convex.kind != IDEM_BOX || manifold->point_count == 2 * dimensions - 2,
                         "run %d, step %d: few points", run, i);
                }
            }
            MUST(floors == 1, "run %d, step %d: %d floors", run, i, floors);
        }
        idem_asset_release(hull);
        model_free(&m);
    }
}

Test(grid_contacts, a_staircase_of_bits_is_one_slope) {
    struct model m = model_empty(2, FX_ONE / 5 | 1, 100, 100, 1);
    for (int x = 0; x < 100; x++) {
        model_set(&m, (idem_cell){x, 0, 0}, (idem_cell){x + 1, x + 1, 1}, 1);
    }
    model_build(&m, 0, false);
    struct geometry box = {.kind = IDEM_BOX, .half_extents = {FX_ONE, FX_ONE, 0}};
    for (int i = 0; i < 500; i++) {
        struct pose pose = {IDEM_VEC3(3 + i * 0.027, 3 + i * 0.027 + 0.1 + sqrt(2), 0),
                            {.planar = {IDEM_FX(sqrt(0.5)), IDEM_FX(sqrt(0.5))}}};
        struct manifold_set set = collide(&m, &box, &pose);
        MUST(set.count == 1 && set.manifolds[0].point_count == 2 && fx_abs(least_of(&set)) < 1000 &&
                 fx_abs(set.manifolds[0].normal.x + set.manifolds[0].normal.y) < 1000,
             "step %d", i);
    }
    model_free(&m);
}

Test(grid_contacts, a_ball_at_a_corner_that_cells_share_is_pushed_straight_back) {
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        struct model m = model_empty(dimensions, FX_ONE / 8, 70, 70, 70);
        model_set(&m, (idem_cell){32, 0, 0}, (idem_cell){33, 70, 70}, 1);
        model_build(&m, 0, false);
        struct pose pose = pose_identity(dimensions);
        for (int depth = -3; depth < 18; depth++) {
            pose.position = (idem_vec3){FX_INT(4) - FX_ONE / 10 + depth * SLOP, FX_INT(8),
                                        dimensions == 3 ? FX_INT(4) : 0};
            struct manifold_set set =
                collide(&m, &(struct geometry){.kind = IDEM_BALL, .radius = FX_ONE / 10}, &pose);
            cr_assert(set.count == 1 && set.manifolds[0].point_count == 1);
            cr_assert(vec3_is_zero(vec3_add(set.manifolds[0].normal, (idem_vec3){FX_ONE, 0, 0})));
            cr_assert_eq(least_of(&set), -depth * SLOP);
        }
        model_free(&m);
    }
}

Test(grid_contacts, a_box_has_a_manifold_for_each_material_under_it) {
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        struct model m = model_empty(dimensions, FX_ONE / 4, 32, 8, 32);
        model_set(&m, (idem_cell){0, 0, 0}, (idem_cell){16, 4, 32}, 2);
        model_set(&m, (idem_cell){16, 0, 0}, (idem_cell){32, 4, 32}, 3);
        model_build(&m, 3, false);
        struct geometry box = {.kind = IDEM_BOX,
                               .half_extents = {FX_ONE, FX_ONE, dimensions == 3 ? FX_ONE : 0}};
        struct pose pose = pose_identity(dimensions);
        for (int eighths = 20; eighths <= 44; eighths++) {
            pose.position = (idem_vec3){eighths * FX_ONE / 8, FX_INT(2), dimensions == 3 ? FX_INT(4) : 0};
            struct manifold_set set = collide(&m, &box, &pose);
            cr_assert_eq(set.count, eighths > 24 && eighths < 40 ? 2 : 1, "at %d", eighths);
            for (int i = 0; i < set.count; i++) {
                const struct manifold *manifold = &set.manifolds[i];
                cr_assert_eq(model_facet(&m, manifold->feature)->material, eighths >= 40 ? 3 : 2 + i);
                cr_assert_eq(manifold->point_count * set.count, 2 * dimensions - 2);
                cr_assert(set.count == 1 || (manifold->points[0].on_a.x > FX_INT(4)) == i);
            }
        }
        model_free(&m);
    }
}
