// Sensors and zones, and who is in them.
#include "dynamics/lab.h"

static void expect_visits(const lab *t, size_t enters, size_t leaves) {
    NEAR(lab_count(t, IDEM_EVENT_ENTER), enters, 0);
    NEAR(lab_count(t, IDEM_EVENT_LEAVE), leaves, 0);
}

static size_t occupants_of(const lab *t, idem_body body) {
    size_t count = 0;
    OK(idem_sensor_occupants(t->world, lab_shape_of(t, body), NULL, 0, &count, NULL));
    return count;
}

TestInBoth(sensors, a_visit_is_reported_on_its_ticks_with_its_parties) {
    RESET(t, WEIGHTLESS);
    idem_body ball =
        DYNAMIC(t, BALL(0.25, .owner = 1, .material = 2), .at = {-2.025}, .velocity = {3}, .owner = 3);
    idem_body gate = STATIC(t, CUBE(1, .sensor = true, .zone = 4, .owner = 5, .material = 6), .owner = 7);
    for (int tick = 1; tick < 90; tick++) {
        lab_run(t, 1);
        expect_visits(t, tick >= 16, tick >= 66);
        cr_expect_eq(occupants_of(t, gate), tick >= 16 && tick < 66);
    }
    idem_event wanted = {.type = IDEM_EVENT_ENTER,
                         .a = {gate, lab_shape_of(t, gate), 7, 5, 6},
                         .b = {ball, lab_shape_of(t, ball), 3, 1, 2},
                         .zone = 4};
    cr_assert_eq(t->log_count, 2);
    cr_expect_arr_eq(&t->log[0], &wanted, sizeof wanted);
    wanted.type = IDEM_EVENT_LEAVE;
    cr_expect_arr_eq(&t->log[1], &wanted, sizeof wanted);
    NEAR_VEC(lab_velocity(t, ball), V(3), 0);
}

TestInBoth(sensors, they_see_solid_shapes_that_are_not_static) {
    RESET(t, WEIGHTLESS);
    idem_body aura = DYNAMIC(t, BALL(0.1, .density = 100));
    double mass = lab_mass(t, aura);
    lab_attach(t, aura, BALL(5, .sensor = true, .mask = 1));
    NEAR(lab_mass(t, aura), mass, 0);
    STATIC(t, BALL(0.1), .at = {1});
    DYNAMIC(t, BALL(0.1, .sensor = true), .at = {2});
    DYNAMIC(t, BALL(0.1, .layers = 2), .at = {3});
    DYNAMIC(t, BALL(0.1), .at = {4}, .disabled = true);
    idem_body still = KINEMATIC(t, BALL(0.1), .at = {-1});
    idem_body sleeper = DYNAMIC(t, BALL(0.1), .at = {-2}, .asleep = true);
    idem_body sheet = KINEMATIC(t, ASSET(lab_sheet(t, 4, 1)), .at = {0, -4});
    lab_run(t, 60);
    expect_visits(t, 3, 0);
    idem_body wanted[] = {still, sleeper, sheet};
    EACH (i, wanted) {
        cr_expect(idem_body_equal(lab_event(t, IDEM_EVENT_ENTER, i).b.body, wanted[i]));
    }
}

TestInBoth(sensors, a_zone_is_one_sensor_and_a_body_one_visitor) {
    const double speeds[] = {5, 45, 130, 480};
    for (int i = 0; i < 8; i++) {
        RESET(t, WEIGHTLESS);
        lab_note("case %d", i);
        uint64_t zone = i < 4 ? 77 : 0;
        for (int tile = 0; tile < 6; tile++) {
            STATIC(t, CUBE(0.5, .sensor = true, .zone = zone), .at = {3 + tile});
        }
        idem_body body = DYNAMIC(t, BALL(0.1), .velocity = {speeds[i % 4]});
        lab_attach(t, body, BALL(0.1, .offset = {-0.6}));
        lab_run(t, 150);
        expect_visits(t, zone ? 1 : 6, zone ? 1 : 6);
    }
}

TestInBoth(sensors, a_thin_sensor_is_crossed_within_one_step) {
    for (int i = 0; i < 60; i++) {
        RESET(t, WEIGHTLESS);
        lab_note("case %d", i);
        bool is_moving = i % 3 == 0;
        BODY(t, BOX(0.005, 3, 3, .sensor = true), .type = is_moving ? IDEM_KINEMATIC : IDEM_STATIC,
             .at = {lab_random(t, 1, 2)}, .velocity = {is_moving ? -5 : 0});
        STATIC(t, BOX(0.005, 3, 3), .at = {3.5});
        STATIC(t, BOX(0.005, 3, 3, .sensor = true), .at = {4.5}); // behind the wall
        vec spin = vec_scale(lab_random_turn(t), i % 4 * 100);
        idem_body body = DYNAMIC(t, i % 2 ? BALL(0.02) : BOX(0.3, 0.02, 0.1),
                                 .velocity = {lab_random(t, 200, 500)}, .spin = spin, .bullet = is_moving);
        lab_run(t, 1);
        expect_visits(t, 1, 0);
        OK(lab_set_velocity(t, body, V(0)));
        OK(lab_set_spin(t, body, V(0)));
        lab_run(t, 1);
        expect_visits(t, 1, 1);
    }
}

TestInBoth(sensors, a_shot_from_inside_is_seen) {
    STATIC(t, CUBE(1, .sensor = true));
    DYNAMIC(t, BALL(0.02), .velocity = {300});
    lab_run(t, 3);
    expect_visits(t, 1, 1);
}

#define ENDS_VISIT(change) \
    RESET(t); \
    lab_note("%s", #change); \
    FLOOR(t); \
    gate = STATIC(t, CUBE(2, .sensor = true)); \
    box = DYNAMIC(t, CUBE(0.5), .at = {0, 0.5}); \
    lab_run(t, 60); \
    expect_visits(t, 1, 0); \
    OK(change); \
    lab_run(t, 1); \
    expect_visits(t, 1, 1)

TestInBoth(sensors, commands_end_the_visit_of_a_sleeper) {
    idem_body gate, box;
    ENDS_VISIT(idem_body_destroy(t->world, box));
    ENDS_VISIT(idem_body_destroy(t->world, gate));
    ENDS_VISIT(idem_shape_destroy(t->world, lab_shape_of(t, box)));
    ENDS_VISIT(idem_body_set_enabled(t->world, box, false));
    ENDS_VISIT(idem_body_set_enabled(t->world, gate, false));
    ENDS_VISIT(idem_body_set_type(t->world, box, IDEM_STATIC));
    ENDS_VISIT(idem_body_set_ignored(t->world, box, gate, true));
    ENDS_VISIT(idem_shape_set_filter(t->world, lab_shape_of(t, gate), (idem_filter){1, 0}));
    ENDS_VISIT(lab_set_pose(t, box, V(50, 0.5), V(0)));
    ENDS_VISIT(lab_set_pose(t, gate, V(2.51), V(0)));
}

TestInBoth(sensors, a_change_of_type_does_not_interrupt_a_visit) {
    RESET(t, WEIGHTLESS);
    idem_body gate = STATIC(t, CUBE(2, .sensor = true));
    idem_body box = DYNAMIC(t, CUBE(0.5));
    lab_run(t, 2);
    OK(idem_body_set_type(t->world, box, IDEM_KINEMATIC));
    OK(idem_body_set_type(t->world, gate, IDEM_KINEMATIC));
    lab_run(t, 2);
    expect_visits(t, 1, 0);
}

// Balls wander through two overlapping balls of one zone, and each tick is checked by their distances.
TestInBoth(sensors, occupants_agree_with_geometry_and_events) {
    RESET(t, WEIGHTLESS);
    STATIC(t, BALL(1.5, .sensor = true, .zone = 8), .at = {-1});
    KINEMATIC(t, BALL(1.5, .sensor = true, .zone = 8), .at = {1});
    STATIC(t, BALL(9, .sensor = true, .zone = 9, .mask = 0));
    idem_body balls[16], listed[16], inside[16];
    EACH (i, balls) {
        balls[i] = DYNAMIC(t, BALL(0.5, .layers = 2, .mask = 1), .at = lab_random_vec(t, 3));
    }
    for (int tick = 0; tick < 300; tick++) {
        idem_body steered = balls[tick % 16];
        OK(lab_set_velocity(t, steered, vec_sub(lab_random_vec(t, 5), lab_position(t, steered))));
        lab_run(t, 1);
        size_t count = 0, wanted = 0, capacity = tick % 2 ? 16 : 3;
        EACH (i, balls) {
            vec at = lab_position(t, balls[i]);
            if (fmin(vec_distance(at, V(-1)), vec_distance(at, V(1))) < 2) {
                inside[wanted++] = balls[i];
            }
        }
        OK(idem_zone_occupants(t->world, 8, listed, capacity, &count, NULL));
        cr_assert_eq(count, wanted, "tick %d", tick);
        cr_assert_arr_eq(listed, inside, (count < capacity ? count : capacity) * sizeof *listed);
        cr_assert_eq(lab_count(t, IDEM_EVENT_ENTER) - lab_count(t, IDEM_EVENT_LEAVE), wanted);
    }
    cr_expect_gt(lab_count(t, IDEM_EVENT_LEAVE), 10);
}
