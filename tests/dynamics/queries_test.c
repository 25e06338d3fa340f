// Queries against closed forms, and against brute force over balls and boxes.
#include "dynamics/lab.h"

static bool is_on(idem_hit hit, idem_body body) {
    return idem_body_equal(hit.body, body);
}
static bool is_miss(idem_hit hit) {
    return idem_body_is_null(hit.body);
}

// ---- Brute force

enum { THINGS = 60 };

// Each has the owner and the layer of its place in the list.
struct thing {
    idem_body body;
    lab_shape shape;
};

static struct thing make_thing(lab *t, int i) {
    vec half = vec_add(V(0.8, 0.8, 0.8), lab_random_vec(t, 0.6));
    lab_shape shape = i % 3 == 0   ? BALL(half.x)
                      : i % 3 == 1 ? BOX(half.x, half.y, half.z)
                                   : HULL(half.x, half.y, half.z);
    shape.offset = lab_random_vec(t, 1);
    shape.layers = IDEM_LAYER(i + 1);
    shape.mask = 0;
    shape.owner = i;
    shape.sensor = i % 7 == 0;
    vec at = lab_random_vec(t, t->d == 2 ? 12 : 6), turn = lab_random_turn(t);
    idem_body_type type = i / 3 % 3;
    return (struct thing){
        BODY(t, shape, .type = type, .at = at, .turn = turn, .velocity = {type == IDEM_STATIC ? 0 : 4}),
        shape};
}

// Signed, from a body in the state `now`.
static double distance_to(const lab *t, const lab_shape *shape, const lab_body *now, vec point) {
    vec p = vec_sub(vec_turn(vec_sub(point, now->at), vec_scale(now->turn, -1)), shape->offset);
    if (shape->kind == IDEM_BALL) {
        return vec_length(p) - shape->radius;
    }
    vec out = {fabs(p.x) - shape->half.x, fabs(p.y) - shape->half.y,
               t->d == 2 ? -1e9 : fabs(p.z) - shape->half.z};
    return vec_length(V(fmax(out.x, 0), fmax(out.y, 0), fmax(out.z, 0))) +
           fmin(fmax(out.x, fmax(out.y, out.z)), 0);
}

// How far a ball goes before it touches, by marching; negative for a miss.
static double march(const lab *t, const lab_shape *shape, const lab_body *now, vec from, vec to,
                    double radius) {
    double length = vec_distance(from, to), gone = 0;
    while (gone <= length) {
        double gap =
            distance_to(t, shape, now, vec_add(from, vec_scale(vec_sub(to, from), gone / length))) - radius;
        if (gap < 1e-8) {
            return gap < -1e-6 ? -1 : gone;
        }
        gone += gap;
    }
    return -1;
}

struct expectation {
    double distances[THINGS], ray[THINGS], sweep[THINGS]; // infinite for what is missed or not seen
};

static size_t count_below(const double values[THINGS], double bound, double *least) {
    size_t count = 0;
    *least = INFINITY;
    for (int i = 0; i < THINGS; i++) {
        count += values[i] < bound;
        *least = fmin(*least, values[i]);
    }
    return count;
}

static void check_list(const idem_hit *hits, size_t count, const double wanted[THINGS], double bound,
                       double offset, bool by_index) {
    double least;
    cr_assert_eq(count, count_below(wanted, bound, &least), "%s", lab_noted());
    for (size_t i = 0; i < count; i++) {
        NEAR(REAL(hits[i].distance), wanted[hits[i].shape_owner] - offset, 1e-4);
        cr_expect(i == 0 || (by_index ? hits[i - 1].shape.index < hits[i].shape.index
                                      : hits[i - 1].fraction <= hits[i].fraction));
    }
}

static void check_best(idem_hit hit, const double wanted[THINGS], double bound, double tolerance) {
    double least;
    cr_assert_eq(is_miss(hit), count_below(wanted, bound, &least) == 0, "%s", lab_noted());
    if (!is_miss(hit)) {
        NEAR(REAL(hit.distance), least, tolerance);
        NEAR(wanted[hit.shape_owner], least, tolerance);
    }
}

static void check_queries(lab *t, const struct thing things[THINGS]) {
    vec from = lab_random_vec(t, 8), to = lab_random_vec(t, 14);
    double radius = lab_random(t, 0.05, 1), least;
    int excluded = lab_random(t, 0, THINGS);
    idem_query query = idem_query_default();
    query.mask = t->random | t->random >> 7;
    query.sensors = excluded % 2;
    query.exclude = &things[excluded].body;
    query.exclude_count = 1;
    struct expectation wanted;
    for (int i = 0; i < THINGS; i++) {
        const lab_shape *shape = &things[i].shape;
        lab_body now = lab_read(t, things[i].body);
        bool is_seen = i != excluded && !now.disabled && (query.mask & shape->layers) &&
                       (query.sensors || !shape->sensor);
        double ray = march(t, shape, &now, from, to, 0), sweep = march(t, shape, &now, from, to, radius);
        wanted.distances[i] = is_seen ? distance_to(t, shape, &now, from) : INFINITY;
        wanted.ray[i] = is_seen && ray >= 0 ? ray : INFINITY;
        wanted.sweep[i] = is_seen && sweep >= 0 ? sweep : INFINITY;
    }
    idem_hit hits[THINGS];
    check_best(lab_ray(t, from, to, &query), wanted.ray, INFINITY, 1e-4);
    cr_expect_eq(lab_ray_any(t, from, to, &query), count_below(wanted.ray, INFINITY, &least) > 0);
    check_list(hits, lab_ray_all(t, from, to, &query, hits, THINGS), wanted.ray, INFINITY, 0, false);
    check_list(hits, lab_shapes_at(t, from, &query, hits, THINGS), wanted.distances, 0, 0, true);
    check_list(hits, lab_overlap(t, BALL(radius), from, &query, hits, THINGS), wanted.distances, radius,
               radius, true);
    check_best(lab_closest(t, from, 2 * radius, &query), wanted.distances, 2 * radius, 1e-4);
    if (count_below(wanted.distances, radius, &least) == 0) {
        check_best(lab_sweep(t, BALL(radius), from, to, &query), wanted.sweep, INFINITY, 1e-3);
    }
}

static void change_something(lab *t, struct thing things[THINGS], int round) {
    int i = lab_random(t, 0, THINGS);
    vec at = lab_random_vec(t, 6);
    if (round % 4 == 0) {
        OK(lab_set_pose(t, things[i].body, at, lab_random_turn(t)));
    } else if (round % 4 == 1) {
        OK(idem_body_destroy(t->world, things[i].body));
        things[i] = make_thing(t, i);
    } else if (round % 8 == 2) {
        OK(idem_body_set_enabled(t->world, things[i].body, lab_read(t, things[i].body).disabled));
    } else {
        OK(idem_body_set_type(t->world, things[i].body, round % 3));
    }
}

TestInBoth(queries, all_agree_with_brute_force_after_commands_steps_and_restores) {
    RESET(t, WEIGHTLESS);
    struct thing things[THINGS];
    for (int i = 0; i < THINGS; i++) {
        things[i] = make_thing(t, i);
    }
    idem_checkpoint *checkpoint = NULL;
    OK(idem_checkpoint_create(NULL, &checkpoint, NULL));
    for (int round = 0; round < 300; round++) {
        lab_note("round %d", round);
        change_something(t, things, round);
        check_queries(t, things);
        OK(idem_world_checkpoint(t->world, checkpoint));
        uint64_t hash = idem_world_hash(t->world);
        lab_run(t, 5);
        check_queries(t, things);
        OK(idem_world_restore(t->world, checkpoint));
        check_queries(t, things);
        cr_assert_eq(idem_world_hash(t->world), hash);
    }
    idem_checkpoint_destroy(checkpoint);
}

// ---- Closed forms

TestInBoth(queries, a_hit_has_all_its_fields_in_any_units_and_place) {
    const double cases[][2] = {{1, 0}, {1, -990000}, {1.0 / 64, 1000}, {1024, 800000}};
    EACH (i, cases) {
        double m = cases[i][0], x = cases[i][1] * m;
        RESET(t, .units_per_metre = m);
        lab_note("case %zu", i);
        idem_body body = STATIC(t, BALL(5 * m, .owner = 1, .material = 2), .at = {x}, .owner = 3);
        idem_hit hit = lab_ray(t, V(x + 70004 * m, 3 * m), V(x - 9996 * m, 3 * m), NULL);
        cr_expect(is_on(hit, body) && idem_shape_equal(hit.shape, lab_shape_of(t, body)));
        cr_expect(hit.shape_owner == 1 && hit.material == 2 && hit.body_owner == 3 && hit.feature == 0);
        NEAR_VEC(vec_of(hit.point), V(x + 4 * m, 3 * m), 1e-4 * m);
        NEAR_VEC(vec_of(hit.normal), V(0.8, 0.6), 1e-4);
        NEAR(REAL(hit.fraction), 0.875, 1e-8);
        NEAR(REAL(hit.distance), 70000 * m, 1e-4 * m);
        cr_expect(is_miss(lab_ray(t, V(x + 70000 * m, 5.001 * m), V(x - 9000 * m, 5.001 * m), NULL)));
        hit = lab_sweep(t, CUBE(m), V(x + 70005 * m, 4 * m), V(x - 9995 * m, 4 * m), NULL);
        NEAR_VEC(vec_of(hit.point), V(x + 4 * m, 3 * m), 1e-3 * m);
        NEAR(REAL(hit.distance), 70000 * m, 1e-3 * m);
    }
}

TestInBoth(queries, ties_go_to_the_lowest_shape_and_short_lists_keep_the_first) {
    idem_body bodies[9];
    EACH (i, bodies) {
        bodies[i] = BODY(t, BOX(1, 1 + i, 1), .type = 2 - i % 3, .at = {5});
    }
    idem_query query = idem_query_default();
    query.exclude = bodies;
    EACH (i, bodies) {
        query.exclude_count = i;
        idem_hit hits[2] = {0};
        cr_expect(is_on(lab_ray(t, V(0), V(9), &query), bodies[i]));
        cr_expect(is_on(lab_sweep(t, CUBE(0.5), V(0), V(9), &query), bodies[i]));
        cr_expect(is_on(lab_closest(t, V(0), 9, &query), bodies[i]));
        cr_expect(lab_ray_all(t, V(0), V(9), &query, hits, 1) == 9 - i && is_on(hits[0], bodies[i]));
        cr_expect(lab_shapes_at(t, V(4), &query, hits, 1) == 9 - i && is_on(hits[0], bodies[i]));
        cr_expect(lab_overlap(t, CUBE(1), V(3), &query, NULL, 0) == 9 - i && is_miss(hits[1]));
    }
}

TestInBoth(queries, sheets_have_features_a_front_and_no_inside) {
    for (int is_field = 0; is_field <= t->d - 2; is_field++) {
        RESET(t);
        STATIC(t, ASSET(is_field ? lab_field(4, 2) : lab_sheet(t, 4, 2)),
               .at = {is_field ? -4 : 0, 0, is_field ? -4 : 0});
        uint64_t feature = t->d == 2 ? 2 : 2 * (4 + 2) + 1;
        vec above = {1.5, 3, -0.5}, below = {1.5, -3, -0.5};
        idem_hit hit;
        cr_expect_eq(lab_ray(t, above, below, NULL).feature, feature);
        cr_expect_eq(lab_sweep(t, BALL(0.1), above, below, NULL).feature, feature);
        cr_expect_eq(lab_closest(t, above, 4, NULL).feature, feature);
        NEAR(REAL(lab_closest(t, below, 4, NULL).distance), 3, 1e-5);
        cr_expect(lab_overlap(t, BALL(3.5), above, NULL, &hit, 1) == 1 && hit.feature == feature);
        cr_expect_eq(lab_ray_all(t, V(0, 3), V(0, -3), NULL, &hit, 1), 1);
        cr_expect_eq(hit.feature, t->d == 2 ? 1 : 2 * (4 + 1) + 1); // the lowest at the vertex
        cr_expect(!lab_ray_any(t, below, above, NULL) &&
                  is_miss(lab_sweep(t, BALL(0.1), below, above, NULL)));
        cr_expect_eq(lab_shapes_at(t, V(1), NULL, NULL, 0), 0);
    }
}

TestInBoth(queries, casts_miss_the_back_of_a_one_way_shape) {
    STATIC(t, BOX(2, 0.2, 2, .one_way = {0, 1}));
    NEAR(REAL(lab_ray(t, V(0, 3), V(0, -3), NULL).distance), 2.8, 1e-6);
    NEAR(REAL(lab_sweep(t, CUBE(0.5), V(0, 3), V(0, -3), NULL).distance), 2.3, 1e-4);
    cr_expect(!lab_ray_any(t, V(0, -3), V(0, 3), NULL) && !lab_ray_any(t, V(-5), V(5), NULL));
    cr_expect(is_miss(lab_sweep(t, CUBE(0.5), V(0, -3), V(0, 3), NULL)));
    cr_expect(is_miss(lab_sweep(t, CUBE(0.5), V(0, 0.4), V(0, -3), NULL)));
}

TestInBoth(queries, a_sweep_from_a_touch_hits_only_if_it_leads_deeper) {
    for (int i = 0; i < 2 * 4 * 2; i++) {
        RESET(t);
        lab_note("case %d", i);
        idem_body ground = i % 2 ? FLOOR(t) : STATIC(t, ASSET(lab_sheet(t, 20, 1)));
        lab_shape shapes[] = {BALL(0.5), CUBE(0.5), CAPSULE(0.2, 0.3), HULL(0.3, 0.5, 0.2)};
        lab_shape shape = shapes[i / 2 % 4];
        vec from = {0.3, i < 8 ? 0.5 : 0.498, 0.4};
        idem_hit hit = lab_sweep(t, shape, from, vec_add(from, V(3, -0.1)), NULL);
        cr_expect(is_on(hit, ground) && hit.fraction == 0, "case %d", i);
        NEAR_VEC(vec_of(hit.normal), V(0, 1), 1e-4);
        NEAR(is_miss(lab_sweep(t, shape, from, vec_add(from, V(3, 0.1)), NULL)), true, 0);
        NEAR(is_miss(lab_sweep(t, shape, from, vec_add(from, V(7, 0, 2)), NULL)), true, 0);
        NEAR(is_miss(lab_sweep(t, shape, from, from, NULL)), true, 0);
    }
}

TestInBoth(queries, a_sweep_along_a_sheet_hits_its_open_border) {
    STATIC(t, ASSET(lab_sheet(t, 4, 1)));
    NEAR(REAL(lab_sweep(t, BALL(0.5), V(-5, 0.3, 0.4), V(0, 0.3, 0.4), NULL).distance), 2.6, 1e-3);
}

TestInBoth(queries, turned_geometry_reaches_with_its_corner) {
    FLOOR(t);
    lab_shape diamond = CUBE(1, .turn = {0, 0, PI / 4});
    idem_hit hit = lab_sweep(t, diamond, V(0, 5), V(10, -5), NULL);
    NEAR(REAL(hit.fraction), (5 - sqrt(2)) / 10, 1e-5);
    NEAR(REAL(hit.point.x), 5 - sqrt(2), 1e-4);
    cr_expect_eq(lab_overlap(t, diamond, V(0, 1.42), NULL, &hit, 1), 0);
    cr_expect_eq(lab_overlap(t, diamond, V(0, 1.4), NULL, &hit, 1), 1);
    NEAR(REAL(hit.distance), 1.4 - sqrt(2), 1e-5);
    NEAR(REAL(lab_closest(t, V(0, 1e5), 2e9, NULL).distance), 1e5, 1e-4);
}
