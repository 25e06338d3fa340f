// Rods against mechanics.
#include "dynamics/rope_kit.h"

static idem_body crate_at(lab *t, double mass, vec at) {
    return DYNAMIC(t, CUBE(0.25, .density = mass / pow(0.5, t->d)), .at = at);
}

// A rope of 1 kg from a pin at the origin to a crate's centre.
static idem_rod hang(lab *t, idem_rod_def def, idem_body crate, int count) {
    idem_rod rod = rope_between(t, def, V(0), lab_position(t, crate), count);
    OK(rope_pin(t, rod, 0, V(0)));
    OK(rope_tie(t, rod, (uint32_t)count - 1, crate, V(0)));
    return rod;
}

TestInBoth(rods, sag_as_a_catenary) {
    static const double units[] = {1, 1.0 / 64, 100};
    EACH (i, units) {
        double u = units[i], a = 4, length = 2 * a * sinh(5 / a);
        lab_note("%g units a metre", u);
        RESET(t, .units_per_metre = u, .gravity = {0, -10 * u, 0});
        idem_rod_def def = idem_rod_def_default();
        def.length = FIXED(length * u);
        def.damping = FIXED(3);
        idem_rod rod = rope_between(t, def, V(-5 * u), V(5 * u), 41);
        OK(rope_pin(t, rod, 0, V(-5 * u)));
        OK(rope_pin(t, rod, 40, V(5 * u)));
        lab_run(t, 600);
        rope now = rope_read(t, rod);
        for (int point = 0; point <= 40; point += 5)
            NEAR(now.at[point].y / u, a * (cosh(now.at[point].x / u / a) - cosh(5 / a)), 0.005);
        NEAR(now.tension[20] / u, 10 * a / length, u < 1 ? 0.06 : 0.01);
        cr_expect_not(idem_rod_is_awake(t->world, rod));
    }
}

TestInBoth(rods, stretch_by_hookes_law) {
    idem_body crate = crate_at(t, 20, V(0, -4));
    OK(idem_body_set_damping(t->world, crate, FIXED(6), 0));
    idem_rod_def def = idem_rod_def_default();
    def.stretch_stiffness = FIXED(2000);
    idem_rod rod = hang(t, def, crate, 11);
    lab_run(t, 300);
    double weight = 200 + 5; // the crate's, and half the rod's
    NEAR(rope_read(t, rod).length, 4 * (1 + weight / 2000), 0.002);
}

TestInBoth(rods, wake_when_their_load_changes) {
    idem_body crate = crate_at(t, 20, V(0, -4));
    OK(idem_body_set_damping(t->world, crate, FIXED(6), 0));
    idem_rod rod = hang(t, idem_rod_def_default(), crate, 5);
    lab_run(t, 90);
    cr_assert_not(idem_rod_is_awake(t->world, rod));
    double load = rope_read(t, rod).tension[3];
    idem_shape shape;
    size_t count;
    OK(idem_body_shapes(t->world, crate, &shape, 1, &count, NULL));
    OK(idem_shape_set_density(t->world, shape, FIXED(60 / pow(0.5, t->d))));
    lab_run(t, 20);
    NEAR(rope_read(t, rod).tension[3] / load, 3, 0.05);
}

TestInBoth(rods, ride_a_conveyor) {
    STATIC(t, BOX(20, 0.5, 4, .surface_velocity = {1}), .at = {0, -0.5});
    idem_rod rod = rope_between(t, idem_rod_def_default(), V(0, 0.02), V(1, 0.02), 5);
    lab_run(t, 60);
    double before = rope_read(t, rod).at[2].x;
    lab_run(t, 60);
    NEAR(rope_read(t, rod).at[2].x - before, 1, 0.005);
}

TestInBoth(rods, rise_through_a_one_way_shape_and_lie_on_it) {
    STATIC(t, BOX(20, 0.05, 4, .one_way = {0, 1}), .at = {0, -0.05});
    idem_rod rod = rope_between(t, idem_rod_def_default(), V(0, -0.5), V(1, -0.5), 5);
    for (uint32_t point = 0; point < 5; point++)
        OK(t->d == 2 ? idem_rod2_set_velocity(t->world, rod, point, fixed2(V(0, 6)))
                     : idem_rod3_set_velocity(t->world, rod, point, fixed3(V(0, 6))));
    lab_run(t, 120);
    NEAR(rope_read(t, rod).lowest, 0.02, 0.002);
}

TestInBoth(rods, droop_as_a_beam) {
    idem_rod_def def = idem_rod_def_default();
    def.bend_stiffness = FIXED(200);
    def.damping = FIXED(10);
    idem_rod rod = rope_between(t, def, V(-0.025), V(2.025), 42);
    OK(rope_pin(t, rod, 0, V(-0.025)));
    OK(rope_pin(t, rod, 1, V(0.025)));
    lab_run(t, 200);
    NEAR(rope_read(t, rod).at[41].y, -(10 / 2.05) * pow(2.025, 4) / (8 * 200), 0.001);
}

TestInBoth(rods, hold_a_heavy_crate_still_and_sleep) {
    idem_body crate = crate_at(t, 1000, V(0, -5));
    idem_rod rod = hang(t, idem_rod_def_default(), crate, 31);
    lab_run(t, 20);
    NEAR_VEC(lab_velocity(t, crate), V(0), 1e-3);
    NEAR(rope_read(t, rod).tension[0], 10010, 20);
    lab_run(t, 60);
    NEAR_VEC(lab_position(t, crate), V(0, -5), 1e-3);
    cr_expect(!lab_awake(t, crate) && !idem_rod_is_awake(t->world, rod));
    OK(idem_rod_release(t->world, rod, 0));
    lab_run(t, 30);
    NEAR(lab_velocity(t, crate).y, -5, 0.05);
}

TestInBoth(rods, swing_a_crate_as_a_pendulum) {
    static const double cases[][2] = {{100, 0.2}, {1000, 0.2}, {100, PI / 2}, {1000, PI / 2}};
    EACH (i, cases) {
        double mass = cases[i][0], angle = cases[i][1], before = 1, crossings[2] = {0};
        lab_note("%g kg from %g", mass, angle);
        RESET(t);
        idem_body crate = crate_at(t, mass, V(3 * sin(angle), -3 * cos(angle)));
        idem_rod rod = hang(t, idem_rod_def_default(), crate, 21);
        double start = 30 * (1 - cos(angle)), energy = 0, most = 0, longest = 0;
        for (int tick = 1, crossed = 0; tick <= 240; tick++) {
            lab_run(t, 1);
            vec at = lab_position(t, crate);
            energy = lab_kinetic_energy(t, crate) / mass + 10 * (at.y + 3);
            most = fmax(most, energy);
            longest = fmax(longest, rope_read(t, rod).length);
            if (at.x * before < 0 && crossed < 2)
                crossings[crossed++] = (tick - at.x / (at.x - before)) / 60;
            before = at.x;
        }
        double period = 2 * PI * sqrt(0.3) * (1 + pow(angle, 2) / 16 + 11 * pow(angle, 4) / 3072);
        NEAR(2 * (crossings[1] - crossings[0]) / period, 1, 0.015);
        NEAR(most / start, 1, 0.01);
        NEAR(energy / start, 1, 0.08);
        NEAR(longest, 3, 0.01);
    }
}

TestInBoth(rods, go_slack_and_catch_a_crate_without_gain) {
    static const double throws[][2] = {{0, 6}, {2, 6}, {-5, 9}};
    EACH (i, throws) {
        lab_note("throw %zu", i);
        RESET(t);
        idem_body crate = crate_at(t, 1000, V(0, -4));
        idem_rod rod = rope_between(t, idem_rod_def_default(), V(0), V(0, -3.75), 21);
        OK(rope_pin(t, rod, 0, V(0)));
        OK(rope_tie(t, rod, 20, crate, V(0, 0.25)));
        OK(lab_set_velocity(t, crate, V(throws[i][0], throws[i][1], throws[i][0] / 2)));
        double start = lab_kinetic_energy(t, crate) / 1000, most = 0, longest = 0, highest = -4;
        for (int tick = 0; tick < 300; tick++) {
            lab_run(t, 1);
            highest = fmax(highest, lab_position(t, crate).y);
            most = fmax(most, lab_kinetic_energy(t, crate) / 1000 + 10 * (lab_position(t, crate).y + 4));
            longest = fmax(longest, rope_read(t, rod).length);
        }
        NEAR(highest, -4 + pow(throws[i][1], 2) / 20, 0.6);
        NEAR(most / start, 1, 0.02);
        NEAR(longest, 3.75, 0.08);
    }
}

TestInBoth(rods, share_a_load) {
    idem_body crate = crate_at(t, 500, V(0, -3));
    idem_rod rods[2] = {{0, 0}};
    for (int i = 0; i < 2; i++) {
        double side = i * 2 - 1;
        rods[i] = rope_between(t, idem_rod_def_default(), V(3.25 * side, 0.25), V(0.25 * side, -2.75), 11);
        OK(rope_pin(t, rods[i], 0, V(3.25 * side, 0.25)));
        OK(rope_tie(t, rods[i], 10, crate, V(0.25 * side, 0.25)));
    }
    lab_run(t, 240);
    NEAR_VEC(lab_position(t, crate), V(0, -3), 0.01);
    NEAR(rope_read(t, rods[1]).tension[5], 5010 / sqrt(2), 40);
    cr_expect_not(lab_awake(t, crate));
}

TestInBoth(rods, tow_a_body_after_a_moving_pin) {
    FLOOR(t);
    idem_body crate = crate_at(t, 100, V(0, 0.25));
    idem_rod rod = rope_between(t, idem_rod_def_default(), V(3.25, 0.2), V(0.25, 0.2), 13);
    OK(rope_tie(t, rod, 12, crate, V(0.25, -0.05)));
    double tension = 0;
    for (int tick = 1; tick <= 180; tick++) {
        OK(rope_pin(t, rod, 0, V(3.25 + tick / 60.0, 0.2)));
        lab_run(t, 1);
        tension += tick > 120 ? rope_read(t, rod).tension[6] / 60 : 0;
    }
    NEAR_VEC(lab_position(t, crate), V(3, 0.25), 0.02);
    NEAR(lab_velocity(t, crate).x, 1, 0.02);
    NEAR(tension, 600, 20);
    lab_run(t, 400);
    cr_expect(!lab_awake(t, crate) && !idem_rod_is_awake(t->world, rod));
}

TestInBoth(rods, follow_a_body_that_is_moved_or_destroyed) {
    idem_body beam = STATIC(t, CUBE(0.5));
    idem_body crate = crate_at(t, 50, V(0, -3));
    idem_rod rod = hang(t, idem_rod_def_default(), crate, 16);
    OK(rope_tie(t, rod, 0, beam, V(0)));
    lab_run(t, 90);
    cr_expect_not(idem_rod_is_awake(t->world, rod));
    OK(lab_set_pose(t, beam, V(0, 1), V(0)));
    double highest = -3;
    for (int tick = 0; tick < 180; tick++) {
        lab_run(t, 1);
        highest = fmax(highest, lab_position(t, crate).y);
    }
    NEAR(highest, -2, 0.3);
    NEAR(lab_position(t, crate).y, -2, 0.02);
    OK(idem_body_destroy(t->world, beam));
    lab_run(t, 60);
    NEAR(lab_position(t, crate).y, -7, 0.2);
}

TestInBoth(rods, rest_on_every_ground_and_notice_edits) {
    for (int kind = 0; kind < GROUND_KINDS; kind++) {
        RESET(t);
        idem_body ground = ground_of_kind(t, kind);
        idem_rod rod = rope_between(t, idem_rod_def_default(), V(18, 3.5, 3.6), V(22, 4.5, 4.2), 17);
        lab_run(t, 150);
        rope now = rope_read(t, rod);
        NEAR(now.lowest, 3.02, 0.002);
        NEAR(now.at[16].y, 3.02, 0.002);
        cr_expect_not(idem_rod_is_awake(t->world, rod), "%s", lab_noted());
        if (kind >= GROUND_GRID)
            land_brush(t, ground, BOX(3, 3, 3), V(20, 3, 4), 0);
        else
            OK(idem_body_destroy(t->world, ground));
        lab_run(t, 30);
        NEAR(rope_read(t, rod).at[8].y, 1.85, 0.1);
    }
}

TestInBoth(rods, do_not_tunnel) {
    for (int kind = 0; kind < GROUND_KINDS; kind++) {
        RESET(t, .gravity = {0, -2000, 0});
        ground_of_kind(t, kind);
        idem_rod rod = rope_between(t, idem_rod_def_default(), V(19, 13, 4), V(21, 14, 4), 7);
        for (int tick = 0; tick < 12; tick++) {
            lab_run(t, 1);
            rope now = rope_read(t, rod);
            cr_expect_gt(now.lowest, 3, "%s: %g", lab_noted(), now.lowest);
        }
    }
}

// The cell is shorter than a segment, and lies under the middle of one.
TestInBoth(rods, hang_over_one_cell) {
    STATIC(t, ASSET(GRID(t, .cell = 0.125, .extent = {8, 8, 8}, .blocks = {CELLS(4, 4, 0, 1, 1, 8, 1)})));
    idem_rod_def def = idem_rod_def_default();
    def.damping = FIXED(1.5);
    idem_rod rod = rope_between(t, def, V(0.5625 - 1.8, 3, 0.5), V(0.5625 + 1.8, 3, 0.5), 10);
    lab_run(t, 700);
    rope now = rope_read(t, rod);
    NEAR((now.at[4].y + now.at[5].y) / 2, 0.645, 0.01);
    cr_expect_not(idem_rod_is_awake(t->world, rod));
}

TestInBoth(rods, carry_a_load_over_a_box) {
    STATIC(t, CUBE(1), .at = {-1, -1.02});
    idem_body crate = crate_at(t, 300, V(2, 0));
    idem_rod rod = rope_between(t, idem_rod_def_default(), V(-1.5), V(2), 22);
    OK(idem_body_set_damping(t->world, crate, FIXED(1), FIXED(1)));
    OK(rope_pin(t, rod, 0, V(-1.5)));
    OK(rope_tie(t, rod, 21, crate, V(0)));
    lab_run(t, 500);
    NEAR(lab_position(t, crate).y, -1.97, 0.06);
    NEAR(rope_read(t, rod).length, 3.5, 0.01);
    cr_expect_not(lab_awake(t, crate));
}

TestInBoth(rods, wake_for_a_body_and_bear_it) {
    idem_rod rods[2] = {{0, 0}};
    idem_rod_def def = idem_rod_def_default();
    def.damping = FIXED(2);
    for (int i = 0; i < t->d - 1; i++) {
        double z = i * 0.3 - 0.15;
        rods[i] = rope_between(t, def, V(-2, 0, z), V(2, 0, z), 21);
        OK(rope_pin(t, rods[i], 0, V(-1.95, 0, z)));
        OK(rope_pin(t, rods[i], 20, V(1.95, 0, z)));
    }
    lab_run(t, 600);
    cr_expect_not(idem_rod_is_awake(t->world, rods[0]));
    idem_body crate = crate_at(t, 20, V(0, 1));
    lab_run(t, 600);
    NEAR(lab_position(t, crate).y, -0.14, 0.05);
    cr_expect_not(lab_awake(t, crate));
    OK(idem_rod_destroy(t->world, rods[0]));
    cr_expect(lab_awake(t, crate));
}

TestInBoth(rods, refuse_bad_input_and_change_nothing) {
    idem_rod_def def = idem_rod_def_default();
    idem_rod first = rope_between(t, def, V(0), V(1), 3), second = rope_between(t, def, V(5), V(7), 5);
    uint64_t hash = idem_world_hash(t->world);
    cr_expect_eq(rope_pin(t, first, 3, V(0)), IDEM_INVALID);
    cr_expect_str_eq(idem_world_error(t->world)->message, "point is 3, outside 0 to 2");
    cr_expect_eq(rope_tie(t, first, 0, (idem_body){0, 0}, V(0)), IDEM_STALE_HANDLE);
    cr_expect(idem_rod_is_null(idem_rod2_create(t->world, &def, (idem_vec2[2]){{0, 0}, {0, 0}}, 2)));
    cr_expect(idem_rod_is_null(idem_rod3_create(t->world, &def, NULL, 2)));
    cr_expect_eq(idem_rod_set(NULL, first, &def), IDEM_INVALID);
    def.mass = 0;
    cr_expect_eq(idem_rod_set(t->world, first, &def), IDEM_INVALID);
    cr_expect_eq(idem_world_hash(t->world), hash);
    OK(idem_rod_destroy(t->world, first));
    cr_expect_eq(idem_rod_destroy(t->world, first), IDEM_STALE_HANDLE);
    OK(idem_rod_read(t->world, second, &def, NULL));
    NEAR(REAL(def.length), 2, 1e-9);
    NEAR_VEC(rope_read(t, second).at[4], V(7), 0);
}
