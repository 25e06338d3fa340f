// Loose fields on and under every other kind of shape.
#include "terrain/field_surface_kit.h"

enum ground { BOX_GROUND, HULL_GROUND, SHEET, GRID_GROUND, FIELD_GROUND, HEIGHT_FIELD, GROUNDS };

// Its top is at y = 0, for at least 4 m all round the origin and 15 m along x.
static void add_ground(lab *t, int ground, double friction) {
    const idem_asset *asset = ground == SHEET          ? lab_sheet(t, 60, 0.7)
                              : ground == GRID_GROUND  ? PLAIN(t)
                              : ground == FIELD_GROUND ? land_plain_field(t)
                              : ground == HEIGHT_FIELD ? lab_field(40, 0.6)
                                                       : NULL;
    lab_shape shape = asset ? ASSET(asset) : ground == BOX_GROUND ? BOX(24, 1, 8) : HULL(24, 1, 8);
    shape.friction = friction;
    STATIC(t, shape,
           .at = !asset            ? V(0, -1)
                 : ground == SHEET ? V(0)
                                   : V(-4, ground == HEIGHT_FIELD ? 0 : -3, -4));
}

static double brick(vec p) {
    return box_distance(p, V(0.6, 0.33, 0.4));
}

static double cup(vec p) {
    return fmax(box_distance(p, V(1, 0.5, 1)), 0.8 - vec_length(vec_sub(p, V(0, 0.6))));
}

static double peanut(vec p) {
    return fmin(vec_length(vec_sub(p, V(0.35))) - 0.4, vec_length(vec_add(p, V(0.3, 0.1))) - 0.3);
}

static const idem_asset *loose(const lab *t, formula *distance) {
    return FIELD(t, distance, 0.1, {1.2, 0.8, 1.2}, true);
}

typedef struct plumb {
    lab_body pose;
    double lowest;
} plumb;

static void lower_plumb(void *context, const idem_vec3 *corners, int count) {
    plumb *line = context;
    for (int i = 0; i < count; i++) {
        line->lowest = fmin(line->lowest, line->pose.at.y + vec_turn(vec_of(corners[i]), line->pose.turn).y);
    }
}

static double lowest_point(const lab *t, idem_body body) {
    const idem_asset *field = idem_shape_terrain(t->world, lab_shape_of(t, body));
    plumb line = {lab_read(t, body), 1000};
    uint32_t chunk = 0;
    while (idem_field_chunk_surface(field, chunk, lower_plumb, &line, NULL) == IDEM_OK) {
        chunk++;
    }
    return line.lowest;
}

TestInBoth(field_loose, tumbles_to_rest_on_every_ground) {
    formula *const solids[] = {brick, peanut};
    for (int i = 0; i < (getenv("IDEM_SOAK") ? 20 : 2) * GROUNDS; i++) {
        int ground = i / 2 % GROUNDS;
        lab_note("throw %d, ground %d, solid %d", i, ground, i % 2);
        RESET(t);
        add_ground(t, t->d == 2 && ground == HEIGHT_FIELD ? SHEET : ground, 0.6);
        idem_body body = DYNAMIC(t, ASSET(loose(t, solids[i % 2])), .at = {0.1, 2, 0.2},
                                 .turn = lab_random_turn(t), .angular_damping = 2);
        for (int second = 0; second < 10 && lab_awake(t, body); second++) {
            lab_run(t, 60);
        }
        cr_expect(!lab_awake(t, body), "%s", lab_noted());
        NEAR(lowest_point(t, body), 0, 0.004);
    }
}

TestInBoth(field_loose, slides_over_every_ground_without_a_bump) {
    for (int ground = 0; ground < GROUNDS - (t->d == 2); ground++) {
        lab_note("ground %d", ground);
        RESET(t);
        add_ground(t, ground, 0);
        idem_body body =
            DYNAMIC(t, ASSET(loose(t, ground % 2 ? brick : cup)), .at = {0, ground % 2 ? 0.33 : 0.5},
                    .turn = {0, 0.3, 0}, .velocity = {6, 0, 0.3});
        double height = lab_position(t, body).y, bump = 0;
        for (int tick = 0; tick < 90; tick++) {
            lab_run(t, 1);
            bump = fmax(bump, fabs(lab_position(t, body).y - height));
        }
        NEAR(bump, 0, 0.002);
        NEAR(lab_velocity(t, body).x, 6, 0.02);
    }
}

static const idem_asset *ball_field(const lab *t) {
    return FIELD(t, unit_ball, 0.1, {1.3, 1.3, 1.3}, true);
}

TestInBoth(field_loose, a_ball_keeps_rolling_on_every_ground) {
    const idem_asset *ball = ball_field(t);
    int grounds = GROUNDS - (t->d == 2);
    for (int i = 0; i < grounds * (getenv("IDEM_SOAK") ? 3 : 1); i++) {
        int ground = i % grounds;
        double speed = (const double[]){2, 0.4, 10}[(ground + i / grounds) % 3];
        lab_note("ground %d at %g", ground, speed);
        RESET(t);
        add_ground(t, ground, 0.6);
        idem_body body = DYNAMIC(t, ASSET(again(ball)), .at = {0, 1}, .turn = lab_random_turn(t),
                                 .velocity = {speed}, .spin = {0, 0, -speed});
        lab_run(t, speed > 2 ? 80 : 150);
        NEAR_VEC(lab_velocity(t, body), V(speed), 0.01 * speed + 0.025); // its gradient is not exact
        NEAR(lab_position(t, body).y, 1, 0.005);
    }
    idem_asset_release(ball);
}

TestInBoth(field_loose, rolling_resistance_slows_a_ball_as_it_does_a_true_one) {
    FLOOR(t, .rolling_resistance = 0.05);
    idem_body balls[] = {DYNAMIC(t, ASSET(ball_field(t)), .at = {0, 1}, .velocity = {2}, .spin = {0, 0, -2}),
                         DYNAMIC(t, BALL(1), .at = {9, 1}, .velocity = {2}, .spin = {0, 0, -2})};
    lab_run(t, 120);
    NEAR(lab_velocity(t, balls[0]).x, lab_velocity(t, balls[1]).x, 0.1);
    cr_expect_lt(lab_velocity(t, balls[1]).x, 1.5);
}

static double wheel(vec p) {
    return fmax(hypot(p.x, p.y) - 1, fabs(p.z) - 0.33);
}

TestInBoth(field_loose, round_ones_gather_speed_down_a_ramp_by_their_inertia) {
    for (int is_wheel = 0; is_wheel < t->d - 1; is_wheel++) {
        RESET(t);
        RAMP(t, 0.1);
        idem_body body =
            DYNAMIC(t, ASSET(is_wheel ? FIELD(t, wheel, 0.1, {1.3, 1.3, 0.6}, true) : ball_field(t)),
                    .at = {-sin(0.1), cos(0.1)});
        lab_run(t, 180);
        double speed = 3 * 10 * sin(0.1) / (t->d == 3 && !is_wheel ? 1.4 : 1.5);
        NEAR(vec_length(lab_velocity(t, body)), speed, 0.04 * speed);
    }
}

static double egg(vec p) {
    return 0.5 * (vec_length(V(p.x / 0.55, p.y / 0.5, p.z / 0.5)) - 1);
}

TestInBoth(field_loose, a_rocking_egg_gains_no_energy) {
    FLOOR(t);
    idem_body body =
        DYNAMIC(t, ASSET(loose(t, egg)), .at = {0, 0.5}, .velocity = {0.4}, .spin = {0, 0, -0.8});
    double before = lab_kinetic_energy(t, body), most = 0;
    lab_run(t, 300);
    for (int tick = 0; tick < 120; tick++) {
        lab_run(t, 1);
        most = fmax(most, lab_kinetic_energy(t, body));
    }
    cr_expect_lt(most, before);
}

TestInBoth(field_loose, a_cup_holds_every_kind_of_body) {
    const lab_shape shapes[] = {BALL(0.3),
                                CUBE(0.2),
                                HULL(0.3, 0.1, 0.2),
                                CAPSULE(0.15, 0.2),
                                ASSET(land_rock(t, 0.3)),
                                ASSET(GRID(t, .cell = 0.1, .extent = {3, 3, 3},
                                           .blocks = {CELLS(0, 0, 0, 3, 3, 3, 1)}, .loose = true),
                                      .offset = {-0.15, -0.15, -0.15}),
                                CYLINDER(0.25, 0.1)};
    for (size_t i = 0; i < LENGTH_OF(shapes) - (t->d == 2); i++) {
        lab_note("shape %zu", i);
        RESET(t);
        FLOOR(t);
        idem_body holder = DYNAMIC(t, ASSET(loose(t, cup)), .at = {0, 0.5});
        idem_body held =
            DYNAMIC(t, shapes[i], .at = {0.1, 1.5, 0.05}, .turn = {0.3, 0, 0.9}, .angular_damping = 4);
        lab_run(t, 420);
        NEAR_VEC(lab_position(t, holder), V(0, 0.5), 0.02);
        NEAR(lab_position(t, held).y, 0.53, 0.13);
        cr_expect(!lab_awake(t, held), "%s", lab_noted());
    }
}

TestInBoth(field_loose, bricks_stack) {
    FLOOR(t);
    idem_body top = {0};
    for (int i = 0; i < 4; i++) {
        top = DYNAMIC(t, ASSET(loose(t, brick)), .at = {0.07 * (i % 2), 0.33 + 0.67 * i},
                      .turn = {0, 0.4 * i, 0});
    }
    lab_run(t, 180);
    NEAR_VEC(lab_position(t, top), V(0.07, 0.33 + 3 * 0.66), 0.01);
    cr_expect(!lab_awake(t, top));
}

// Both are finer than the field's cells, so none of its vertices finds them.
Test(field_loose, rests_on_the_tips_and_ridges_of_a_mesh) {
    lab t = {.d = 3};
    for (int is_ridge = 0; is_ridge < 2; is_ridge++) {
        RESET(&t);
        double length = is_ridge ? 3 : 0.001;
        const idem_vec3 corners[] = {fixed3(V(0.04, 1, -length + 0.04)), fixed3(V(0.04, 1, length + 0.04)),
                                     fixed3(V(0.06, 0, 0.04)), fixed3(V(0.02, 0, 0.04))};
        const uint32_t indices[] = {0, 1, 2, 1, 0, 3, 0, 2, 3, 1, 3, 2};
        idem_asset *blade = NULL;
        OK(idem_mesh_create(corners, 4, indices, 4, NULL, &blade, NULL));
        STATIC(&t, ASSET(blade));
        idem_body body = DYNAMIC(&t, ASSET(loose(&t, brick)), .at = {0, 1.5}, .locks = IDEM_LOCK_ROTATION);
        lab_run(&t, 90);
        NEAR_VEC(lab_position(&t, body), V(0, 1.33), 0.003);
    }
    lab_close(&t);
}

TestInBoth(field_loose, a_fast_one_is_stopped_by_every_ground) {
    for (int ground = 0; ground < GROUNDS - (t->d == 2); ground++) {
        lab_note("ground %d", ground);
        RESET(t);
        add_ground(t, ground, 0.6);
        idem_body body = DYNAMIC(t, ASSET(loose(t, brick)), .at = {0, 7}, .velocity = {0, -100});
        lab_run(t, 120);
        NEAR(lowest_point(t, body), 0, 0.004);
    }
}
