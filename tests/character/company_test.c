// Characters among things that move: platforms, presses, crates, sensors and each other.
#include "character/walker.h"
#include "dynamics/rig.h"

TestInBoth(company, rides_platforms_without_lag_whichever_came_first) {
    const vec velocities[] = {{0, 3, 0}, {5, 0, 1}, {2, -6, 0}};
    EACH (i, velocities) {
        RESET(t);
        walker first = walker_add(t, PERSON, V(0, 0, 0), NULL);
        idem_body lift = KINEMATIC(t, BOX(3, 0.1, 3), .at = {0, -0.1});
        walker second = walker_add(t, ROBOT, V(0.61, 0, 0), NULL);
        for (int tick = 0; tick < 90; tick++) {
            OK(lab_set_velocity(t, lift, vec_scale(velocities[i], tick / 20 % 2 ? -1 : 1)));
            walker_walk(t, &first, V(0), 0);
            walker_walk(t, &first, V(0), 0); // it is carried once a tick, not once a move
            cr_assert_eq(walker_run(t, &second, V(0), 1).in_air, 0);
            NEAR_VEC(vec_sub(walker_feet(t, &first), lab_position(t, lift)), V(0, 0.1, 0), 1e-6);
            NEAR_VEC(vec_sub(walker_feet(t, &second), lab_position(t, lift)), V(0.61, 0.1, 0), 1e-6);
        }
        size_t moved = 0;
        idem_world_moved_bodies(t->world, &moved);
        cr_assert_eq(moved, 3);
        NEAR_VEC(vec_of(first.last.state.floor_velocity), lab_velocity(t, lift), 1e-6);
    }
}

Test(company, goes_round_with_a_turntable) {
    lab *t = &(lab){.d = 3};
    RESET(t);
    KINEMATIC(t, CYLINDER(4, 0.1), .at = {0, -0.1}, .spin = {0, 3, 0});
    walker who = walker_add(t, ROBOT, V(2, 0, 0), NULL);
    walker_run(t, &who, V(0), 200);
    NEAR_VEC(walker_feet(t, &who), vec_turn(V(2, 0, 0), V(0, 10, 0)), 1e-4);
    lab_close(t);
}

TestInBoth(company, conveyors_do_not_add_up_and_walls_do_not_tow) {
    for (int x = -1; x < 6; x++) {
        STATIC(t, BOX(0.5, 0.5, 2, .surface_velocity = {2, 0, 0}), .at = {x, -0.5});
    }
    KINEMATIC(t, BOX(0.5, 50, 2), .at = {4.5, 0}, .velocity = {0, 3, 0});
    walker who = walker_add(t, ROBOT, V(0, 0, 0), NULL);
    walker_run(t, &who, V(0), 60);
    NEAR_VEC(walker_feet(t, &who), V(2, 0, 0), 1e-6);
    walker_run(t, &who, V(1, 0, 0), 60);
    NEAR_VEC(walker_feet(t, &who), V(3.69, 0, 0), 1e-4);
}

TestInBoth(company, a_teleported_platform_leaves_it_behind) {
    idem_body lift = KINEMATIC(t, BOX(2, 0.1, 2), .at = {0, -0.1});
    walker who = walker_add(t, PERSON, V(0, 0, 0), NULL);
    walker_run(t, &who, V(0), 2);
    OK(lab_set_pose(t, lift, V(1, -0.1), V(0)));
    cr_assert_eq(walker_run(t, &who, V(0), 2).in_air, 0);
    NEAR_VEC(walker_feet(t, &who), V(0), 1e-6);
    OK(lab_set_pose(t, lift, V(50, -0.1), V(0)));
    cr_assert_eq(walker_run(t, &who, V(0), 2).in_air, 2);
    NEAR(walker_feet(t, &who).x, 0, 0);
}

TestInBoth(company, wakes_and_tows_what_is_joined_to_it) {
    FLOOR(t);
    walker who = walker_add(t, PERSON, V(0, 0, 0), NULL);
    idem_body sledge = DYNAMIC(t, BOX(0.5, 0.1, 0.5), .at = {-2, 0.1});
    JOINT(t, DISTANCE, who.body, sledge, .at = {0, 0.1}, .to = {-1.5, 0.1});
    walker_run(t, &who, V(0), 90);
    cr_assert_not(lab_awake(t, sledge));
    walker_run(t, &who, V(1, 0, 0), 1);
    cr_assert(lab_awake(t, sledge));
    walker_run(t, &who, V(1, 0, 0), 119);
    NEAR_VEC(walker_feet(t, &who), V(2, 0, 0), 1e-6);
    NEAR_VEC(lab_position(t, sledge), V(0, 0.1, 0), 0.05);
}

TestInBoth(company, is_pushed_along_and_then_crushed) {
    walker_block(t, -9, -0.02, 9, 0);
    walker_block(t, 2, 0, 2.05, 9);
    KINEMATIC(t, BOX(1, 5, 5), .at = {-2, 0}, .velocity = {2, 0, 0});
    walker who = walker_add(t, PERSON, V(0, 0, 0), NULL);
    cr_assert_eq(walker_run(t, &who, V(0), 60).embedded, 0);
    NEAR(walker_feet(t, &who).x, 1.31 - 2.0 / 60, 1e-4);
    walker_run(t, &who, V(0), 20);
    cr_assert(who.last.state.crushed && who.last.state.embedded);
    NEAR_VEC(walker_feet(t, &who), V(1.69, 0, 0), 0.04);
}

TestInBoth(company, is_never_pressed_through_a_thin_floor) {
    STATIC(t, ASSET(lab_sheet(t, 8, 1)));
    KINEMATIC(t, BOX(5, 2, 5), .at = {0, 4}, .velocity = {0, -2, 0});
    walker who = walker_add(t, PERSON, V(0.2, 0, 0.3), NULL);
    walker_run(t, &who, V(0), 70);
    cr_assert(who.last.state.crushed);
    NEAR(walker_feet(t, &who).y, 0, SKIN + 1e-4);
}

TestInBoth(company, pushes_by_the_reduced_mass_and_the_relative_speed) {
    const double cases[][3] = {
        {1, 1, 0}, {1000, 1, 0}, {70, 0.5, 1}, {1, 0, 0}, {1e8, 2, -1}}; // mass, factor, speed
    EACH (i, cases) {
        RESET(t, WEIGHTLESS);
        idem_body crate =
            DYNAMIC(t, CUBE(0.5, .density = cases[i][0]), .at = {0.83, 0.6}, .velocity = {cases[i][2]});
        idem_character_def def = walker_def(t);
        def.push_factor = FIXED(cases[i][1]);
        walker who = walker_add(t, PERSON, V(0, 0, 0), &def);
        cr_assert(walker_move(t, &who, V(4, 0, 1)).on_wall);
        double gain = cases[i][1] * 70 / (70 + cases[i][0]) * (4 - cases[i][2]);
        NEAR_VEC(lab_velocity(t, crate), V(cases[i][2] + gain, 0, 0), 1e-6);
        NEAR_VEC(lab_spin(t, crate), V(0), 0);
    }
}

TestInBoth(company, lands_once_on_each_support_and_gives_it_nothing) {
    FLOOR(t);
    idem_body left = DYNAMIC(t, CUBE(0.25), .at = {-0.3, 0.25});
    idem_body right = DYNAMIC(t, CUBE(0.25), .at = {0.3, 0.25});
    walker who = walker_add(t, ROBOT, V(0, 5, 0), NULL);
    cr_assert_eq(walker_run(t, &who, V(0), 120).landings, 1);
    cr_assert(who.last.support_count == 2 && who.last.touched_count == 2);
    cr_assert(walker_events(t, IDEM_EVENT_LAND, who.body, left) == 1 && lab_count(t, IDEM_EVENT_LAND) == 2);
    cr_assert(idem_body_equal(lab_event(t, IDEM_EVENT_LAND, 1).a.body, who.body));
    NEAR(REAL(lab_event(t, IDEM_EVENT_LAND, 0).speed), sqrt(90), 0.2);
    NEAR(lab_position(t, right).y, 0.25, 1e-3);
    cr_assert_not(lab_awake(t, left));
}

TestInBoth(company, rigid_bodies_land_but_not_on_what_bumps_them) {
    idem_body shelf = walker_block(t, -2, -0.1, -0.3, 0);
    walker_block(t, 0.3, -0.1, 2, 0);
    DYNAMIC(t, BOX(0.6, 0.2, 0.6), .at = {0, 0.2});
    idem_body dropped = DYNAMIC(t, CUBE(0.2), .at = {-1.5, 1.45});
    lab_attach(t, dropped, CUBE(0.2, .offset = {0.1, 0}));
    DYNAMIC(t, BALL(0.1), .at = {0, -3}, .velocity = {0, 8.5});
    lab_run(t, 90);
    cr_assert_eq(lab_count(t, IDEM_EVENT_LAND), 1);
    idem_event event = lab_event(t, IDEM_EVENT_LAND, 0);
    cr_assert(idem_body_equal(event.a.body, dropped) && idem_body_equal(event.b.body, shelf));
    NEAR(REAL(event.speed), 5, 0.2);
    NEAR_VEC(vec_of(event.normal), V(0, -1, 0), 1e-6);
}

TestInBoth(company, bodies_hit_it_and_rest_on_it_but_are_not_carried) {
    FLOOR(t);
    walker who = walker_add(t, ROBOT, V(0, 0, 0), NULL);
    idem_body hat = DYNAMIC(t, CUBE(0.1), .at = {0, 2.2});
    idem_body ball = DYNAMIC(t, BALL(0.2, .restitution = 0.5), .at = {-3, 1}, .velocity = {12, 1});
    walker_run(t, &who, V(0), 90);
    NEAR_VEC(walker_feet(t, &who), V(0), 1e-6);
    NEAR(lab_position(t, hat).y, 1.91, 2e-3);
    cr_assert(walker_events(t, IDEM_EVENT_HIT, who.body, ball) == 1 && lab_position(t, ball).x < -1);
    cr_assert(walker_events(t, IDEM_EVENT_LAND, who.body, hat) == 1 && !lab_awake(t, hat));
    walker_run(t, &who, V(6, 0, 0), 60);
    NEAR_VEC(lab_position(t, hat), V(0, 0.1, 0), 0.4); // it tips over the edge as that leaves
    cr_assert(walker_events(t, IDEM_EVENT_TOUCH, who.body, hat) == 1 &&
              walker_events(t, IDEM_EVENT_PART, who.body, hat) == 1);
}

TestInBoth(company, characters_block_each_other_as_their_masks_allow) {
    idem_body floor = FLOOR(t);
    walker left = walker_add(t, PERSON, V(-1, 0, 0), NULL);
    walker right = walker_add(t, PERSON, V(1, 0, 0), NULL);
    for (int tick = 0; tick < 60; tick++) {
        walker_walk(t, &left, V(2, 0, 0), 0);
        walker_run(t, &right, V(-2, 0, 0), 1);
    }
    NEAR(walker_feet(t, &right).x - walker_feet(t, &left).x, 0.61, 1e-4);
    cr_assert(walker_events(t, IDEM_EVENT_TOUCH, left.body, right.body) == 1 && right.last.state.blocked);
    cr_assert(right.last.touched_count == 2 && idem_body_equal(right.last.touched[0].b.body, left.body));
    cr_assert(idem_body_equal(lab_ray(t, V(-5, 1), V(5, 1), NULL).body, left.body));

    OK(idem_body_set_enabled(t->world, left.body, false));
    cr_assert_eq(walker_run(t, &right, V(-2, 0, 0), 60).on_wall, 0);
    OK(idem_body_set_enabled(t->world, left.body, true));
    OK(idem_shape_set_filter(t->world, lab_shape_of(t, left.body), (idem_filter){2, 1}));
    OK(idem_shape_set_filter(t->world, lab_shape_of(t, right.body), (idem_filter){2, 1}));
    cr_assert_eq(walker_run(t, &right, V(2, 0, 0), 90).on_wall, 0);
    OK(idem_body_destroy(t->world, right.body));
    lab_run(t, 1);
    cr_assert(walker_events(t, IDEM_EVENT_PART, left.body, right.body) == 1 &&
              walker_events(t, IDEM_EVENT_PART, floor, right.body) == 1);
}

TestInBoth(company, sensors_see_it_still_or_dashing) {
    FLOOR(t);
    walker who = walker_add(t, PERSON, V(0, 0, 0), NULL);
    idem_body probe = KINEMATIC(t, BALL(0.5, .sensor = true), .at = {2, 1}, .velocity = {-4, 0});
    idem_body line = STATIC(t, BOX(0.01, 5, 5, .sensor = true), .at = {5, 0});
    walker_run(t, &who, V(0), 60);
    idem_move dash = idem_move_by(IDEM_VEC3(10, 0, 0));
    OK(idem_character_move(t->world, who.body, &dash, NULL));
    walker_run(t, &who, V(0), 2);
    NEAR(walker_feet(t, &who).x, 10, 1e-6);
    for (idem_event_type type = IDEM_EVENT_ENTER; type <= IDEM_EVENT_LEAVE; type++) {
        cr_assert(walker_events(t, type, probe, who.body) == 1 &&
                  walker_events(t, type, line, who.body) == 1);
    }
}
