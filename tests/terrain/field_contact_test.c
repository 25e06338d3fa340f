// Bodies on fixed fields, against mechanics.
#include "terrain/field_surface_kit.h"

#define ACROSS .turn = {PI / 2, 0, 0} // lays a capsule or a cylinder along z

static double level(vec p) {
    return p.y - 0.03;
}

static const vec slope_turn = {0.1, 0, -0.2};

static vec on_slope(const lab *t, vec v) {
    return vec_turn(v, t->d == 2 ? V(0, 0, slope_turn.z) : slope_turn);
}

static double slope(vec p) {
    return vec_dot(p, vec_turn(V(0, 1, 0), slope_turn));
}

static double slope_2d(vec p) {
    return vec_dot(p, vec_turn(V(0, 1, 0), V(0, 0, slope_turn.z)));
}

typedef struct resting {
    lab_shape shape;
    double height; // of its centre
} resting;

static size_t resting_shapes(const lab *t, resting *shapes, double friction) {
    const resting all[] = {{BALL(0.4), 0.4},           {BALL(0.04), 0.04},
                           {CUBE(0.4), 0.4},           {CUBE(0.05), 0.05},
                           {HULL(0.6, 0.1, 0.3), 0.1}, {CAPSULE(0.2, 0.4, .turn = {0, 0, PI / 2}), 0.2},
                           {CYLINDER(0.4, 0.2), 0.2},  {CYLINDER(0.3, 0.4, ACROSS), 0.3}};
    size_t count = LENGTH_OF(all) - (t->d == 2 ? 2 : 0);
    for (size_t i = 0; i < count; i++) {
        shapes[i] = all[i];
        shapes[i].shape.friction = friction;
    }
    return count;
}

TestInBoth(field_contact, everything_slides_down_an_oblique_plane_without_a_bump) {
    const idem_asset *field = FIELD(t, t->d == 2 ? slope_2d : slope, 0.25, {12, 4, 4});
    resting shapes[8];
    vec up = on_slope(t, V(0, 1, 0)), pull = vec_add(V(0, -10, 0), vec_scale(up, 10 * up.y));
    for (size_t i = resting_shapes(t, shapes, 0); i-- > 0;) {
        lab_note("shape %zu", i);
        RESET(t);
        STATIC(t, ASSET(again(field), .friction = 0));
        vec start = on_slope(t, V(5, 0, 0));
        idem_body body = DYNAMIC(t, shapes[i].shape, .at = on_slope(t, V(-10, shapes[i].height, 0)),
                                 .turn = t->d == 2 ? V(0, 0, slope_turn.z) : slope_turn, .velocity = start);
        double bump = 0;
        for (int tick = 0; tick < 120; tick++) {
            lab_run(t, 1);
            bump = fmax(bump, fabs(vec_dot(lab_position(t, body), up) - shapes[i].height));
        }
        NEAR(bump, 0, 0.001);
        NEAR_VEC(lab_velocity(t, body), vec_add(start, vec_scale(pull, 2)), 0.02);
    }
    idem_asset_release(field);
}

static double bowl(vec p) {
    return 3 - vec_length(vec_sub(p, V(0, 1.5, 0)));
}

static double trough(vec p) {
    return bowl(V(p.x, p.y));
}

static double energy(const lab *t, idem_body body) {
    return lab_kinetic_energy(t, body) / lab_mass(t, body) + 10 * lab_position(t, body).y;
}

TestInBoth(field_contact, round_things_keep_rolling_in_a_bowl) {
    const lab_shape shapes[] = {BALL(0.05), BALL(0.5), BALL(1.5), CAPSULE(0.4, 0.3, ACROSS),
                                CYLINDER(0.4, 0.3, ACROSS)};
    for (size_t i = 0; i < (t->d == 2 ? 3 : LENGTH_OF(shapes)); i++) {
        lab_note("shape %zu", i);
        RESET(t);
        STATIC(t, ASSET(FIELD(t, i < 3 ? bowl : trough, 0.125, {3.2, 1.75, 2})));
        double arm = 3 - shapes[i].radius, fall = 10 * arm * (1 - cos(0.6));
        idem_body body = DYNAMIC(t, shapes[i], .at = {arm * sin(0.6), 1.5 - arm * cos(0.6)});
        double before = energy(t, body), bump = 0;
        for (int tick = 0; tick < 300; tick++) {
            lab_run(t, 1);
            bump = fmax(bump, fabs(vec_distance(lab_position(t, body), V(0, 1.5)) - arm));
        }
        NEAR(bump, 0, 0.004);
        NEAR((before - energy(t, body)) / fall, 0.05, 0.05); // it gains none, and loses under a tenth
    }
}

static double hills(vec p) {
    return (p.y - 0.25 * sin(1.7 * p.x) * cos(1.3 * p.z) - 0.04 * sin(6 * p.x + 5 * p.z) - 0.02 * p.x * p.x -
            0.02 * p.z * p.z) /
           1.2;
}

TestInBoth(field_contact, what_is_thrown_on_dug_hills_falls_asleep_on_them) {
    const idem_asset *field = FIELD(t, hills, 0.2, {6, 2.4, 6});
    resting shapes[8];
    size_t count = resting_shapes(t, shapes, 0.6);
    for (size_t i = 0; i < (getenv("IDEM_SOAK") ? 40 : 2) * count; i++) {
        lab_note("throw %zu, shape %zu", i, i % count);
        RESET(t);
        idem_body ground = STATIC(t, ASSET(again(field)));
        land_brush(t, ground, BALL(0.9), V(1, 0.2, 0.5), 0);
        land_brush(t, ground, CUBE(0.7, .turn = {0, 0, 0.3}), V(-1.5, 0, -0.5), 0);
        vec at = lab_random_vec(t, 2);
        lab_shape shape = shapes[i % count].shape;
        shape.turn = V(0);
        shape.rolling_resistance = 0.05;
        idem_body body = DYNAMIC(t, shape, .at = {at.x, 2, at.z}, .turn = lab_random_turn(t),
                                 .velocity = lab_random_vec(t, 1), .angular_damping = 0.5);
        for (int second = 0; second < 20 && lab_awake(t, body); second++) {
            lab_run(t, 60);
        }
        cr_expect(!lab_awake(t, body), "%s is awake: %g", lab_noted(), vec_length(lab_velocity(t, body)));
        idem_hit deepest = {0};
        shape.turn = lab_read(t, body).turn;
        lab_overlap(t, shape, lab_position(t, body), NULL, &deepest, 1);
        NEAR(deepest.body.index == ground.index ? REAL(deepest.distance) : 0, 0, 0.01);
        cr_expect_gt(lab_position(t, body).y, -1);
    }
    idem_asset_release(field);
}

static double pimple(vec p) {
    return fmin(p.y, vec_length(vec_sub(p, V(0.31, 0, 0.04))) - 0.2);
}

TestInBoth(field_contact, a_small_bump_holds_up_a_wide_box) {
    const lab_shape slabs[] = {BOX(3, 0.02, 3), HULL(3, 0.5, 3), CYLINDER(3, 0.1)};
    for (size_t i = 0; i < (size_t)t->d; i++) {
        lab_note("slab %zu", i);
        RESET(t);
        STATIC(t, ASSET(FIELD(t, pimple, 0.125, {4, 0.5, 4})));
        double half = slabs[i].half.y + slabs[i].half_length;
        idem_body flat = DYNAMIC(t, slabs[i], .at = {0, 1 + half},
                                 .locks = t->d == 2 ? IDEM_LOCK_ROTATION_Z : IDEM_LOCK_ROTATION);
        lab_run(t, 90);
        NEAR(lab_position(t, flat).y - half, 0.19, 0.015);
        cr_expect(!lab_awake(t, flat));
    }
}

static double table(vec p) {
    return box_distance(vec_add(p, V(2, 1, 0)), V(2.07, 1.04, 3));
}

TestInBoth(field_contact, a_box_tips_over_an_edge_only_when_its_centre_is_past_it) {
    for (int i = 0; i < 6; i++) {
        lab_note("box %d", i);
        RESET(t);
        STATIC(t, ASSET(FIELD(t, table, 0.125, {3, 2.5, 2})));
        double half = i < 2 ? 1 : 0.4, x = i % 2 ? 0.2 : -0.2;
        idem_body box = DYNAMIC(t, BOX(half, 0.1, i < 4 ? half : 0.02), .at = {x, 0.14, 0.06},
                                .turn = {0, i < 4 ? 0.4 : 0, 0});
        lab_run(t, 120);
        cr_expect(i % 2 ? lab_position(t, box).y < -1 : !lab_awake(t, box), "%s", lab_noted());
        NEAR(i % 2 ? 0 : vec_distance(lab_position(t, box), V(x, 0.14, t->d == 3 ? 0.06 : 0)), 0, 0.003);
    }
}

static double corner(vec p) {
    return fmin(p.y - 0.03, 1.04 - p.x);
}

TestInBoth(field_contact, things_pressed_into_a_corner_rest_against_both_walls) {
    const lab_shape shapes[] = {BALL(0.2), BALL(1.2), CUBE(0.5), CAPSULE(0.3, 0.3, ACROSS)};
    for (size_t i = 0; i <= (size_t)t->d; i++) {
        lab_note("shape %zu", i);
        RESET(t, .gravity = {5, -10, 0});
        STATIC(t, ASSET(FIELD(t, corner, 0.1, {3, 3, 2}), .friction = 0));
        double size = shapes[i].radius + shapes[i].half.x;
        idem_body body = DYNAMIC(t, shapes[i], .at = {-1, size + 0.03});
        lab_run(t, 180);
        NEAR_VEC(lab_position(t, body), V(1.04 - size, size + 0.03), i == 2 ? 0.06 : 0.003);
        cr_expect(!lab_awake(t, body), "%s", lab_noted());
    }
}

TestInBoth(field_contact, the_sides_of_the_lattice_bear_and_stop_things) {
    STATIC(t, ASSET(FIELD(t, level, 0.25, {2, 1, 2})), .turn = {0, 0, PI}); // its bottom is up
    idem_body bodies[] = {DYNAMIC(t, BALL(0.3), .at = {-1.9, 2}), DYNAMIC(t, CUBE(0.3), .at = {1.9, 2}),
                          DYNAMIC(t, BOX(0.5, 0.3, 4), .at = {0, 2}),
                          DYNAMIC(t, BALL(0.3), .at = {1, 9}, .velocity = {0, -300})};
    lab_run(t, 120);
    EACH (i, bodies) {
        NEAR(lab_position(t, bodies[i]).y, 1.3, 0.002);
        cr_expect(!lab_awake(t, bodies[i]));
    }
}

static double wall(vec p) {
    return fabs(p.x) - 0.07;
}

static double pixel_crater(vec p) {
    return fmax(p.y, 150 - vec_length(p));
}

TestInBoth(field_contact, a_far_crater_in_pixels_holds_things) {
    RESET(t, .units_per_metre = 100, .gravity = {0, -1000, 0});
    vec far = {9e6, -7e6, 0};
    STATIC(t, ASSET(FIELD(t, pixel_crater, 12.5, {400, 200, 200})), .at = far);
    idem_body ball = DYNAMIC(t, BALL(25, .rolling_resistance = 0.1), .at = vec_add(far, V(20, -100)),
                             .angular_damping = 4);
    idem_body box = DYNAMIC(t, CUBE(50), .at = vec_add(far, V(300, 90)));
    lab_run(t, 300);
    NEAR(vec_distance(lab_position(t, ball), far), 125, 0.3);
    NEAR(lab_position(t, box).y - far.y, 50, 0.1);
    cr_expect(!lab_awake(t, ball) && !lab_awake(t, box));
}

TestInBoth(field_contact, fast_things_are_stopped_by_a_thin_wall) {
    const lab_shape shots[] = {BALL(0.05), CUBE(0.1), CAPSULE(0.05, 0.3)};
    for (size_t i = 0; i < 3 * LENGTH_OF(shots); i++) {
        lab_note("shot %zu", i);
        RESET(t, WEIGHTLESS);
        STATIC(t, ASSET(FIELD(t, wall, 0.125, {0.5, 2, 2})));
        idem_body shot = DYNAMIC(t, shots[i / 3], .at = {-3}, .turn = lab_random_turn(t),
                                 .velocity = {5 * pow(8, (double)(i % 3))});
        lab_run(t, 45);
        cr_expect_lt(lab_position(t, shot).x, -0.1, "%s", lab_noted());
    }
}

// As a character walks: it sweeps down, backs off by its skin, and then sweeps along the ground.
TestInBoth(field_contact, sweeps_keep_a_skin_from_a_dug_floor) {
    idem_body ground = STATIC(t, ASSET(land_plain_field(t)));
    for (int i = 0; i < 40; i++) {
        land_brush(t, ground, BALL(1.5), V(5 + 0.25 * i, 3.2 + 0.3 * sin(i * 0.2), 4), 0);
    }
    lab_shape walker = CAPSULE(0.3, 0.5);
    for (int i = 0; i < 150; i++) {
        vec from = {6 + 0.05 * i, 5, 4.1};
        idem_hit down = lab_sweep(t, walker, from, V(from.x, 0, from.z), NULL);
        vec normal = vec_of(down.normal), at = {from.x, 5 - 5 * REAL(down.fraction) + 0.01, from.z};
        cr_assert(normal.y > 0.9 && at.y < 3, "%g at %g", normal.y, at.y);
        idem_hit nearest = lab_closest(t, V(at.x, at.y - 0.5, at.z), 1, NULL);
        NEAR(REAL(nearest.distance), 0.31, 0.002);
        vec along = vec_scale(V(normal.y, -normal.x), 0.04);
        cr_expect(!idem_body_exists(t->world, lab_sweep(t, walker, at, vec_add(at, along), NULL).body));
    }
}
