// What meets what: layers, ignored pairs and one-way shapes.
#include "dynamics/lab.h"

TestInBoth(filters, shapes_meet_only_if_each_mask_has_the_other) {
    for (int i = 0; i < 8; i++) {
        RESET(t);
        FLOOR(t, .layers = IDEM_LAYER(64), .mask = i & 1 ? IDEM_LAYER(33) : ~IDEM_LAYER(33));
        idem_body ball =
            DYNAMIC(t, BALL(0.5, .layers = IDEM_LAYER(33), .mask = i & 2 ? IDEM_LAYER(64) : ~IDEM_LAYER(64)),
                    .at = {0, 1}, .velocity = {0, i & 4 ? -200 : 0});
        lab_run(t, 60);
        cr_expect_eq(lab_position(t, ball).y > 0, i % 4 == 3, "case %d", i);
    }
}

Test(filters, layers_are_numbered_from_one) {
    cr_expect(idem_layer(1) == 1 && idem_layer(64) == UINT64_C(1) << 63);
    cr_expect(idem_layer(0) == 0 && idem_layer(65) == 0 && idem_layer(-1) == 0);
    cr_expect(idem_layers_have(4, 3) && !idem_layers_have(4, 2) && !idem_layers_have(IDEM_ALL_LAYERS, 0));
    cr_expect(idem_layers_with(1, 3, true) == 5 && idem_layers_with(5, 1, false) == 4);
}

TestInBoth(filters, a_new_filter_parts_and_joins_sleepers) {
    FLOOR(t);
    idem_body shelf = STATIC(t, BOX(2, 0.1, 2), .at = {0, 3});
    idem_body box = DYNAMIC(t, CUBE(0.5), .at = {0, 3.6});
    lab_run(t, 60);
    OK(idem_shape_set_filter(t->world, lab_shape_of(t, shelf), (idem_filter){1, 2}));
    lab_run(t, 120);
    NEAR(lab_position(t, box).y, 0.5, 0.005);
    cr_expect_eq(lab_count(t, IDEM_EVENT_PART), 1);

    idem_body kerb = STATIC(t, CUBE(0.5, .mask = 0), .at = {0.9, 0.5});
    lab_run(t, 5);
    OK(idem_shape_set_filter(t->world, lab_shape_of(t, kerb), (idem_filter){1, 1}));
    lab_run(t, 120);
    NEAR(lab_position(t, box).x, -0.1, 0.01);
}

TestInBoth(filters, a_grenade_ignores_only_its_thrower) {
    RESET(t, WEIGHTLESS);
    idem_body thrower = DYNAMIC(t, CUBE(0.5));
    lab_attach(t, thrower, BALL(2, .sensor = true));
    idem_body grenade = DYNAMIC(t, BALL(0.1, .restitution = 1), .velocity = {60}, .bullet = true);
    STATIC(t, CUBE(1), .at = {6});
    OK(idem_body_set_ignored(t->world, grenade, thrower, true));
    cr_expect(idem_body_is_ignored(t->world, thrower, grenade));
    lab_run(t, 20);
    NEAR_VEC(lab_velocity(t, grenade), V(-60), 0.1);
    NEAR_VEC(lab_position(t, thrower), V(0), 0);
    cr_expect_eq(lab_count(t, IDEM_EVENT_ENTER), 0);

    OK(idem_body_set_ignored(t->world, thrower, grenade, false));
    OK(lab_set_velocity(t, grenade, V(60)));
    lab_run(t, 20);
    cr_expect_gt(lab_velocity(t, thrower).x, 0.1);
    cr_expect_eq(lab_count(t, IDEM_EVENT_ENTER), 1);
}

TestInBoth(filters, a_one_way_platform_is_jumped_through_and_landed_on) {
    const double speeds[] = {7.5, 12, 40};
    for (int i = 0; i < 3 * 3 * 2; i++) {
        RESET(t);
        lab_note("case %d", i);
        double speed = speeds[i % 3], peak = 0;
        lab_shape shapes[] = {BALL(0.3), CUBE(0.3), CAPSULE(0.1, 0.2)};
        BODY(t, BOX(0.05, 3, 3, .one_way = {5}), .type = i < 9 ? IDEM_STATIC : IDEM_KINEMATIC,
             .at = {0, 1.95}, .turn = {0, 0, PI / 2});
        idem_body jumper = DYNAMIC(t, shapes[i / 3 % 3], .velocity = {0, speed}, .bullet = i >= 9,
                                   .locks = t->d == 2 ? IDEM_LOCK_ROTATION_Z : IDEM_LOCK_ROTATION);
        for (int tick = 0; tick < speed * 12 + 60; tick++) {
            lab_run(t, 1);
            peak = fmax(peak, lab_position(t, jumper).y);
        }
        NEAR(peak, speed * speed / 20, speed / 240 + 0.01);
        NEAR(lab_position(t, jumper).y, 2.3, 0.005);
        cr_expect_eq(lab_count(t, IDEM_EVENT_TOUCH), 1, "case %d", i);
    }
}

TestInBoth(filters, a_short_jump_and_a_side_pass_never_touch_a_one_way_platform) {
    STATIC(t, BOX(1, 0.05, 1, .one_way = {0, 1}), .at = {0, 1.95});
    for (int i = 0; i < 10; i++) {
        double peak = 1.8 + 0.05 * i;
        DYNAMIC(t, CUBE(0.3, .layers = 2, .mask = 1), .velocity = {0, sqrt(20 * peak)});
        DYNAMIC(t, CUBE(0.3, .layers = 2, .mask = 1), .at = {-2, peak}, .velocity = {2 + i * i},
                .gravity_scale = 0);
    }
    lab_run(t, 120);
    cr_expect_eq(t->log_count, 0);
}

TestInBoth(filters, a_one_way_platform_holds_what_is_put_a_little_into_it) {
    STATIC(t, BOX(3, 0.05, 3, .one_way = {0, 1}), .at = {0, -0.05});
    idem_body crate = DYNAMIC(t, CUBE(0.3), .at = {0, 0.26});
    lab_run(t, 60);
    NEAR(lab_position(t, crate).y, 0.3, 0.005);
}

TestInBoth(filters, a_one_way_platform_holds_what_falls_at_any_speed) {
    for (int i = 0; i < 40; i++) {
        RESET(t);
        lab_note("case %d", i);
        STATIC(t, i % 2 ? BOX(9, 0.01, 9, .one_way = {0, 1}, .offset = {0, -0.01})
                        : ASSET(lab_sheet(t, 6, 3), .one_way = {0, 1}));
        idem_body body = DYNAMIC(t, i / 2 % 2 ? BALL(0.5) : CUBE(0.5), .at = {0, lab_random(t, 0.6, 1.5)},
                                 .velocity = {0, -0.2 * i * i}, .locks = t->d == 2 ? 0 : IDEM_LOCK_ROTATION);
        lab_run(t, 60);
        NEAR(lab_position(t, body).y, 0.5, 0.005);
    }
}
