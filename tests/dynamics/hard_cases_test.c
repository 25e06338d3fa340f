// The cases that strain the solver's 32-bit formats. Under the checked build, any overflow stops them.
#include "dynamics/lab.h"

static double energy(const lab *t, idem_body body) {
    return lab_kinetic_energy(t, body) + 10 * lab_mass(t, body) * lab_centre(t, body).y;
}

TestInBoth(hard_cases, a_long_thin_rod_topples_and_lies_down) {
    const lab_shape rods[] = {BOX(0.025, 5, 0.025), CAPSULE(0.025, 4.975), CYLINDER(0.025, 5)};
    for (int i = 0; i < t->d; i++) {
        lab_note("rod %d", i);
        RESET(t);
        FLOOR(t);
        idem_body rod = DYNAMIC(t, rods[i], .at = {0, 5.01, 0}, .turn = {0.03, 0, 0.1});
        double start = energy(t, rod);
        for (int tick = 0; tick < 600; tick++) {
            lab_run(t, 1);
            cr_assert_leq(energy(t, rod), start * 1.002, "rod %d gains energy at tick %d", i, tick);
        }
        NEAR(lab_position(t, rod).y, 0.025, 0.003);
        cr_expect_lt(vec_length(lab_position(t, rod)), 15, "rod %d was thrown", i);
        cr_expect(i > 0 || !lab_awake(t, rod), "the square rod is awake");
    }
}

// Until its foot slips, a rod that pivots on it has ω² = 3 g (cos θ₀ − cos θ) / length.
TestInBoth(hard_cases, a_toppling_rod_keeps_to_its_energy) {
    FLOOR(t, .friction = 5);
    idem_body rod = DYNAMIC(t, CAPSULE(0.025, 4.975, .friction = 5), .turn = {0, 0, 0.1},
                            .at = {-4.975 * sin(0.1), 0.025 + 4.975 * cos(0.1), 0});
    while (lab_position(t, rod).y > 4 && idem_world_tick(t->world) < 600) {
        lab_run(t, 1);
    }
    double wanted = sqrt(3 * (cos(0.1) - (lab_position(t, rod).y - 0.025) / 4.975));
    NEAR(lab_spin(t, rod).z, wanted, 0.02 * wanted);
}

TestInBoth(hard_cases, a_centimetre_ball_rolls_fast_along_a_slab) {
    const idem_body_type slabs[] = {IDEM_STATIC, IDEM_DYNAMIC};
    EACH (i, slabs) {
        RESET(t);
        STATIC(t, BOX(200, 1, 200), .at = {0, -3, 0});
        BODY(t, BOX(100, 1, 100, .density = 1000), .type = slabs[i], .at = {0, -1, 0});
        idem_body ball = DYNAMIC(t, BALL(0.005, .density = 8000), .at = {-95, 0.005, 60},
                                 .velocity = {10, 0, 0}, .spin = {0, 0, -2000});
        lab_run(t, 18 * 60);
        NEAR_VEC(lab_velocity(t, ball), V(10, 0, 0), 0.02);
        NEAR(lab_spin(t, ball).z, -2000, 4);
        NEAR(lab_position(t, ball).x, 85, 0.2);
        NEAR(lab_position(t, ball).y, 0.005, 0.001);
    }
}

TestInBoth(hard_cases, a_gram_rests_on_a_hundred_thousand_tonnes) {
    FLOOR(t);
    idem_body block = DYNAMIC(t, CUBE(5, .density = 1e8 / pow(10, t->d)), .at = {0, 5, 0}, .sleepless = true);
    idem_body gram = DYNAMIC(t, CUBE(0.01, .density = 1e-3 / pow(0.02, t->d)), .at = {3, 10.01, 2});
    NEAR(lab_mass(t, block) / lab_mass(t, gram), 1e11, 1e8);
    lab_run(t, 600);
    NEAR_VEC(vec_sub(lab_position(t, gram), lab_position(t, block)), V(3, 5.01, t->d == 3 ? 2 : 0), 0.001);
    NEAR(vec_length(lab_velocity(t, gram)), 0, 1e-3);
}

TestInBoth(hard_cases, a_head_on_crash_at_the_speed_cap_keeps_momentum) {
    const lab_shape shapes[] = {BALL(0.5), CUBE(0.5), BALL(20), CUBE(20)};
    EACH (i, shapes) {
        for (int bounces = 0; bounces < 2; bounces++) {
            lab_note("shape %zu, restitution %d", i, bounces);
            RESET(t, WEIGHTLESS);
            lab_shape shape = shapes[i];
            shape.restitution = bounces;
            idem_body a = DYNAMIC(t, shape, .at = {-101, 0, 0}, .velocity = {500, 0, 0}, .bullet = true);
            idem_body b = DYNAMIC(t, shape, .at = {100, 0, 0}, .velocity = {-500, 0, 0}, .bullet = true);
            lab_run(t, 30);
            cr_expect_lt(lab_position(t, a).x, lab_position(t, b).x, "they passed");
            NEAR(lab_velocity(t, a).x + lab_velocity(t, b).x, 0, 0.01);
            double restitution = (lab_velocity(t, b).x - lab_velocity(t, a).x) / 1000;
            NEAR(restitution, bounces, 0.05); // a flat face's four points are solved one after another
        }
    }
}

TestInBoth(hard_cases, the_same_stack_has_the_same_bits_at_any_mass) {
    vec ends[2];
    for (int heavy = 0; heavy < 2; heavy++) {
        RESET(t);
        FLOOR(t);
        idem_body top = {0};
        for (int i = 0; i < 6; i++) {
            top =
                DYNAMIC(t, CUBE(0.5, .density = heavy ? 1e8 : 1e-3), .at = {0.3 * i, 0.6 + 1.1 * i, 0.1 * i});
        }
        lab_run(t, 200);
        ends[heavy] = lab_position(t, top);
    }
    cr_expect_lt(ends[0].y, 3, "it should have fallen");
    NEAR_VEC(ends[1], ends[0], 0);
}

// Its rim would pass any cap whose square wraps, and a tiny patch has determinants that could vanish.
TestInBoth(hard_cases, friction_works_on_the_smallest_box_and_at_its_greatest) {
    FLOOR(t, .friction = 0.5);
    idem_body chip =
        DYNAMIC(t, BOX(0.02, 0.005, 0.02, .friction = 0.5), .at = {0, 0.005, 0}, .velocity = {2, 0, 0});
    lab_run(t, 120);
    NEAR(lab_position(t, chip).x, 0.4, 0.02);

    RESET(t);
    RAMP(t, 80 * DEGREES, .friction = 100);
    vec start = vec_scale(V(-sin(80 * DEGREES), cos(80 * DEGREES), 0), 0.005);
    idem_body plate =
        DYNAMIC(t, BOX(1, 0.005, 1, .friction = 100), .at = start, .turn = {0, 0, 80 * DEGREES});
    lab_run(t, 120);
    NEAR_VEC(lab_position(t, plate), start, 0.005);
}

Test(hard_cases, fast_wheels_and_rollers_run_straight) {
    const lab_shape wheels[] = {CYLINDER(0.3, 0.1), CYLINDER(0.3, 0.26), CYLINDER(0.05, 1), CAPSULE(0.05, 1)};
    EACH (i, wheels) {
        lab_note("wheel %zu", i);
        lab *t = &(lab){.d = 3};
        RESET(t);
        FLOOR(t);
        double radius = wheels[i].radius;
        idem_body wheel =
            DYNAMIC(t, wheels[i], .at = {-90, radius + 0.002, 0}, .turn = {PI / 2 + 0.001, 0, 0},
                    .velocity = {30, 0, 0}, .spin = {0, 0, -30 / radius});
        lab_run(t, 300);
        NEAR(vec_length(lab_velocity(t, wheel)), 30, 0.3);
        NEAR(lab_velocity(t, wheel).z / 30, 0,
             3 * DEGREES); // it lands on the edge of its rim, which steers it
        NEAR(lab_position(t, wheel).y, radius, 0.005);
        NEAR(lab_position(t, wheel).x, 60, 3);
        lab_close(t);
    }
}
