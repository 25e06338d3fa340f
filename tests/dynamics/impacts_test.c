// Impacts: bounces create no energy, dead stops leave no motion, and blows pass along rows.
#include "dynamics/lab.h"

TestInBoth(impacts, no_tumbling_body_gains_energy_by_bouncing) {
    const lab_shape shapes[] = {CUBE(0.5), BOX(1, 0.1, 0.5), BOX(0.05, 1, 0.05), CAPSULE(0.1, 0.8),
                                HULL(0.3, 0.6, 0.2)};
    FLOOR(t, .restitution = 1, .friction = 1);
    idem_body bodies[30];
    double start[30];
    EACH (i, bodies) {
        lab_shape shape = shapes[i % 5];
        shape.friction = i % 2;
        shape.layers = 2;
        shape.mask = 1;
        double height = lab_random(t, 1.2, 9);
        bodies[i] = DYNAMIC(t, shape, .at = {0, height}, .turn = vec_scale(lab_random_turn(t), i % 3 * 0.3));
        start[i] = 10 * height;
    }
    for (int tick = 0; tick < 400; tick++) {
        lab_run(t, 1);
        EACH (i, bodies) {
            double energy =
                lab_kinetic_energy(t, bodies[i]) / lab_mass(t, bodies[i]) + 10 * lab_centre(t, bodies[i]).y;
            cr_assert_lt(energy, 1.005 * start[i], "body %zu at tick %d", i, tick);
        }
    }
}

TestInBoth(impacts, a_bounce_is_as_high_however_deep_it_is_found) {
    for (int i = 0; i < 8; i++) {
        RESET(t);
        FLOOR(t);
        double height = 8 + 0.03 * i, peak = 0;
        idem_body ball = DYNAMIC(t, BALL(2, .restitution = 0.4), .at = {0, height + 2});
        lab_run(t, 80);
        for (int tick = 0; tick < 50; tick++) {
            lab_run(t, 1);
            peak = fmax(peak, lab_position(t, ball).y - 2);
        }
        NEAR(peak, 0.16 * height, 0.03);
    }
}

TestInBoth(impacts, a_crate_that_lands_on_its_beam_stays_on_it) {
    for (int i = 0; i < 6; i++) {
        RESET(t);
        vec velocity = {0, -3 * (1 << i % 3)};
        lab_note("case %d", i);
        FLOOR(t);
        DYNAMIC(t, BOX(2, 0.1, 0.5), .at = {0, 0.4}, .velocity = velocity);
        idem_body crate = DYNAMIC(t, CUBE(0.5, .density = i < 3 ? 1 : 5), .at = {0, 1}, .velocity = velocity);
        lab_run(t, 8);
        for (int tick = 0; tick < 40; tick++) {
            lab_run(t, 1);
            cr_assert_lt(lab_position(t, crate).y, 0.705, "%s", lab_noted());
        }
        NEAR_VEC(lab_position(t, crate), V(0, 0.7), 0.01);
    }
}

TestInBoth(impacts, a_flat_impact_leaves_no_sideways_motion_or_spin) {
    const lab_shape shapes[] = {CUBE(0.1), CUBE(0.5, .friction = 0), BOX(0.1, 0.5, 0.1)};
    for (int i = 0; i < 6; i++) {
        RESET(t, WEIGHTLESS);
        lab_note("case %d", i);
        FLOOR(t, .restitution = i % 2 * 0.5);
        idem_body box = DYNAMIC(t, shapes[i / 2], .at = {0, 2.3}, .velocity = {0, -400});
        lab_run(t, 4);
        NEAR_VEC(lab_velocity(t, box), V(0, i % 2 * 200), 1);
        NEAR(vec_length(lab_spin(t, box)) * shapes[i / 2].half.y, 0, 1);
    }
}

TestInBoth(impacts, a_blow_passes_along_a_row_of_balls) {
    RESET(t, WEIGHTLESS);
    idem_body balls[6];
    EACH (i, balls) {
        balls[i] =
            DYNAMIC(t, BALL(0.5, .restitution = 1), .at = {i == 0 ? -0.5 : i}, .velocity = {i ? 0 : 4});
    }
    lab_run(t, 40);
    EACH (i, balls) {
        NEAR(lab_velocity(t, balls[i]).x, i == 5 ? 4 : 0,
             0.08); // the first overlaps by 3 cm, and is pushed out
    }
}

TestInBoth(impacts, a_ball_bounces_off_a_light_plate_as_off_the_floor_under_it) {
    FLOOR(t);
    DYNAMIC(t, BOX(0.5, 0.1, 0.5), .at = {0, 0.1});
    idem_body ball = DYNAMIC(t, BALL(0.5, .restitution = 0.8), .at = {0, 5.7});
    lab_run(t, 60 + 48);
    NEAR(lab_position(t, ball).y - 0.7, 0.64 * 5, 0.15);
}

// Too many touch for their impacts to be solved together.
TestInBoth(impacts, a_bouncing_crowd_gains_no_energy_and_is_alike_on_all_lanes) {
    uint64_t hashes[2];
    EACH (run, hashes) {
        RESET(t, .lanes = run == 0 ? IDEM_LANES_SCALAR : IDEM_LANES_BEST);
        FLOOR(t);
        idem_body crowd[64];
        EACH (i, crowd) {
            vec at = t->d == 2 ? V(i % 8, i >> 3) : V(i % 4, i >> 4, (i >> 2) % 4);
            crowd[i] = DYNAMIC(t, i % 3 ? BALL(0.5, .restitution = 1) : CUBE(0.5, .restitution = 1),
                               .at = vec_add(at, V(0, 3)));
        }
        double start = 0;
        for (int tick = 0; tick < 120; tick++) {
            double energy = 0;
            EACH (i, crowd) {
                energy +=
                    lab_kinetic_energy(t, crowd[i]) + 10 * lab_mass(t, crowd[i]) * lab_centre(t, crowd[i]).y;
            }
            start = tick == 0 ? energy : start;
            cr_assert_lt(energy, 1.005 * start, "tick %d", tick);
            lab_run(t, 1);
        }
        hashes[run] = idem_world_hash(t->world);
    }
    cr_expect_eq(hashes[0], hashes[1]);
}
