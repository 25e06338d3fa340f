// One 2D geometry at a time: bounds, reach, mass, outlines and rays.
#include "collision2d/figures.h"

Test(measure2, bounds_and_reach_are_tight) {
    uint64_t seed = 6;
    for (int trial = 0; trial < 2000; trial++) {
        struct figure figure;
        figure_random(&figure, figure_kinds[trial % FIGURE_KINDS], trial % 2 == 0 ? 1 : 1e4, &seed);
        struct pose pose = figure_pose((xy){3, -7}, figure_draw(&seed, -4, 4));
        struct twin moved = twin_at(&figure.twin, &pose);
        struct twin origin = {.count = 1};
        struct bounds bounds = idm_geometry2.bounds(&figure.geometry, &pose);
        VERIFY_NEAR(real(bounds.low.x), twin_gap_along(&origin, &moved, (xy){1, 0}), 1e-9, trial);
        VERIFY_NEAR(real(bounds.low.y), twin_gap_along(&origin, &moved, (xy){0, 1}), 1e-9, trial);
        VERIFY_NEAR(real(bounds.high.x), -twin_gap_along(&origin, &moved, (xy){-1, 0}), 1e-9, trial);
        VERIFY_NEAR(real(bounds.high.y), -twin_gap_along(&origin, &moved, (xy){0, -1}), 1e-9, trial);
        double farthest = 0;
        for (int i = 0; i < figure.twin.count; i++) {
            farthest = fmax(farthest, hypot(figure.twin.corners[i].x - 3, figure.twin.corners[i].y + 7));
        }
        VERIFY_NEAR(real(idm_geometry2.reach(&figure.geometry, pose.position)), farthest + moved.radius, 1e-9,
                    trial);
        figure_free(&figure);
    }
}

struct closed_form {
    double area, inertia, inner_radius;
    xy centroid;
};

static void check_mass(struct figure *figure, struct closed_form want, double precision) {
    struct mass_properties found;
    idm_geometry2.mass(&figure->geometry, &found);
    scaled inertia = found.inertia[2][2];
    cr_assert_float_eq(ldexp((double)found.volume.mantissa, found.volume.exponent) / want.area, 1, precision);
    cr_assert_float_eq(ldexp((double)inertia.mantissa, inertia.exponent) / want.inertia, 1, precision);
    cr_assert_float_eq(real(found.inner_radius), want.inner_radius, 1e-9 * (1 + want.inner_radius));
    cr_assert_float_eq(real(found.centroid.x), want.centroid.x, 1e-8);
    cr_assert_float_eq(real(found.centroid.y), want.centroid.y, 1e-8);
    figure_free(figure);
}

Test(measure2, masses_match_closed_forms_at_every_size) {
    for (int exponent = -13; exponent <= 22; exponent += 5) {
        double s = ldexp(1, exponent);
        struct figure figure;
        figure_block(&figure, 0, 0, s);
        check_mass(&figure, (struct closed_form){HALF_TURN * s * s, s * s / 2, s, {0, 0}}, 1e-10);
        figure_block(&figure, s, 3 * s, 0);
        check_mass(&figure, (struct closed_form){12 * s * s, 40 * s * s / 12, s, {0, 0}}, 1e-14);

        // A rectangle of 2 by 4, and two half discs moved out by the parallel-axis theorem.
        double lever = 4 / (3 * HALF_TURN);
        double moment = 8 * 20.0 / 12 + HALF_TURN * (0.5 - lever * lever + (2 + lever) * (2 + lever));
        double area = 8 + HALF_TURN;
        figure_block(&figure, 0, 2 * s, s);
        check_mass(&figure, (struct closed_form){area * s * s, moment / area * s * s, s, {0, 0}}, 1e-10);

        // A right triangle with legs of 3 and 6, far from the origin.
        idem_vec2 points[] = {fixed2(1e6, 0), fixed2(1e6 + 3 * s, 0), fixed2(1e6, 6 * s)};
        figure_hull(&figure, points, 3);
        check_mass(&figure, (struct closed_form){9 * s * s, 2.5 * s * s, 2 * s / sqrt(5), {1e6 + s, 2 * s}},
                   1e-14);
        idem_vec2 square[] = {fixed2(s, 0), fixed2(0, s), fixed2(-s, 0), fixed2(0, -s)};
        figure_hull(&figure, square, 4);
        check_mass(&figure, (struct closed_form){2 * s * s, s * s / 3, s / sqrt(2), {0, 0}}, 1e-14);
    }
}

struct tracing {
    const struct twin *twin;
    double length;
};

static void trace(void *context, idem_vec3 from, idem_vec3 to) {
    struct tracing *tracing = context;
    VERIFY_NEAR(twin_distance_to(tracing->twin, xy_of(to)), 0.0, 1e-7, 0);
    tracing->length += real(vec3_length(vec3_sub(to, from)));
}

Test(measure2, outlines_go_once_around) {
    const double blocks[][4] = {{0, 0, 1, 2 * HALF_TURN + 1}, {0, 2, 1, 2 * HALF_TURN + 8}, {1, 2, 0, 12}};
    for (int i = 0; i < 3; i++) {
        struct figure figure;
        figure_block(&figure, blocks[i][0], blocks[i][1], blocks[i][2]);
        struct tracing tracing = {&figure.twin, 0};
        idm_geometry2.outline(&figure.geometry, trace, &tracing);
        cr_assert_float_eq(tracing.length, blocks[i][3], 0.02);
    }
}

static bool cast(const struct geometry *geometry, idem_vec2 origin, idem_vec2 translation,
                 struct ray_hit *hit) {
    return idm_geometry2.ray(geometry, vec3_from2(origin), vec3_from2(translation), hit);
}

Test(rays2, hits_agree_with_the_reference) {
    uint64_t seed = 7;
    int hits = 0;
    for (int trial = 0; trial < 20000; trial++) {
        struct figure figure;
        figure_random(&figure, figure_kinds[trial % 4], 1, &seed);
        idem_vec2 ends[2];
        for (int i = 0; i < 2; i++) {
            ends[i].x = fixed(figure_draw(&seed, -2, 2));
            ends[i].y = i == 1 && trial % 5 == 0 ? ends[0].y : fixed(figure_draw(&seed, -2, 2));
        }
        struct twin path = {2, {xy_of(vec3_from2(ends[0])), xy_of(vec3_from2(ends[1]))}, 0};
        bool want =
            twin_distance_to(&figure.twin, path.corners[0]) > 0 && twin_distance(&figure.twin, &path) < 0;
        struct ray_hit hit;
        VERIFY(cast(&figure.geometry, ends[0], vec2_sub(ends[1], ends[0]), &hit) == want, "trial %d", trial);
        if (want) {
            xy way = xy_step(path.corners[1], path.corners[0], -1);
            xy miss = xy_step(xy_step(path.corners[0], way, real(hit.fraction)), xy_of(hit.point), -1);
            struct twin point = {1, {xy_of(hit.point)}, 0};
            VERIFY_NEAR(hypot(miss.x, miss.y), 0.0, 2e-9, trial);
            VERIFY_NEAR(twin_distance(&figure.twin, &point), 0.0, 1e-9, trial);
            VERIFY_NEAR(twin_gap_along(&figure.twin, &point, xy_of(hit.normal)), 0.0, 1e-8, trial);
            VERIFY(xy_dot(xy_of(hit.normal), way) < 0, "trial %d: hit on the way out", trial);
            hits++;
        }
        figure_free(&figure);
    }
    cr_assert_gt(hits, 3000);
}

Test(rays2, the_longest_rays_hit_small_shapes_on_their_surface) {
    uint64_t seed = 8;
    for (int trial = 0; trial < 3000; trial++) {
        struct figure figure;
        figure_random(&figure, figure_kinds[trial % 3], 0.05, &seed);
        // From far away, exactly through a point just off the centre, and on for a 64th as far again.
        double length = trial % 2 == 0 ? 1e5 : 2.1e9;
        idem_vec2 step = {fixed(figure_draw(&seed, -length, length) / 64), fixed(length / 64)};
        step = trial % 5 == 0 ? vec2_left(step) : step;
        idem_vec2 aim = fixed2(0.003, -0.002);
        idem_vec2 origin = {aim.x - 64 * step.x, aim.y - 64 * step.y};
        struct ray_hit hit;
        VERIFY(cast(&figure.geometry, origin, (idem_vec2){65 * step.x, 65 * step.y}, &hit), "trial %d",
               trial);
        xy way = xy_of(vec3_from2(step));
        xy offset = xy_of(vec3_sub(hit.point, vec3_from2(aim)));
        VERIFY_NEAR(twin_distance_to(&figure.twin, xy_of(hit.point)), 0.0, real(2), trial);
        VERIFY_NEAR((offset.x * way.y - offset.y * way.x) / hypot(way.x, way.y), 0.0, real(4), trial);
        VERIFY_NEAR(real(hit.fraction), (64 + xy_dot(offset, way) / xy_dot(way, way)) / 65, real(1), trial);
        VERIFY(xy_dot(offset, way) < 0, "trial %d: hit on the way out", trial);
    }
}

Test(rays2, the_ends_of_the_range_and_no_length_at_all_are_safe) {
    const idem_fx values[] = {IDEM_FX_MIN, 0, IDEM_FX_MAX};
    uint64_t seed = 9;
    for (int kind = 0; kind < 3; kind++) {
        struct figure figure;
        figure_random(&figure, figure_kinds[kind], 3e7, &seed);
        for (int i = 0; i < 81; i++) {
            idem_vec2 origin = {values[i % 3], values[i / 3 % 3]};
            idem_vec2 translation = {values[i / 9 % 3], values[i / 27]};
            bool want = origin.x == -translation.x && origin.y == -translation.y && (origin.x || origin.y);
            struct ray_hit hit;
            cr_assert_eq(cast(&figure.geometry, origin, translation, &hit), want);
        }
    }
}

Test(rays2, facets_have_one_side_and_no_crack_between_them) {
    uint64_t seed = 10;
    for (int trial = 0; trial < 5000; trial++) {
        idem_vec3 corners[3];
        for (int i = 0; i < 3; i++) {
            corners[i] = vec3_from2(fixed2(i + figure_draw(&seed, 0, 0.3), 0));
            corners[i].y = fixed(figure_draw(&seed, 0, 0.3));
        }
        struct geometry left = {.kind = GEOMETRY_FACET, .corners = corners};
        struct geometry right = {.kind = GEOMETRY_FACET, .corners = corners + 1};
        idem_vec2 down = fixed2(figure_draw(&seed, -1e4, 1e4), -1e4);
        idem_vec2 join = {corners[1].x + trial % 3 - 1, corners[1].y};
        idem_vec2 twice = vec2_add(down, down);
        struct ray_hit hit;
        VERIFY(cast(&left, vec2_sub(join, down), twice, &hit) ||
                   cast(&right, vec2_sub(join, down), twice, &hit),
               "trial %d slipped through", trial);
        VERIFY(hit.normal.y > 0 && vec3_length(vec3_sub(hit.point, corners[1])) < 8, "trial %d", trial);
        VERIFY(!cast(&left, vec2_add(join, down), vec2_negate(twice), &hit), "trial %d hit the back", trial);
    }
}
