// Bodies that touch nothing, against closed forms.
#include "dynamics/lab.h"

TestInBoth(flight, follows_a_parabola_at_any_rate) {
    const uint32_t rates[][2] = {{10, 8}, {30, 4}, {60, 1}, {60, 4}, {144, 3}, {1000, 64}};
    EACH (i, rates) {
        RESET(t, .gravity = {1.5, -9.81}, .tick_rate = rates[i][0], .substeps = rates[i][1]);
        lab_note("%u ticks a second", rates[i][0]);
        idem_body ball = DYNAMIC(t, BALL(0.3), .at = {2, 50}, .velocity = {-3, 8});
        lab_run(t, 2 * rates[i][0]);
        NEAR_VEC(lab_velocity(t, ball), V(0, 8 - 2 * 9.81), 1e-6);
        double lead = 1.0 / (rates[i][0] * rates[i][1]); // semi-implicit Euler is ahead by g t h / 2
        NEAR_VEC(lab_position(t, ball), V(-1 + 1.5 * lead, 66 - 9.81 * (2 + lead)), 1e-5);
    }
}

TestInBoth(flight, gravity_is_scaled_and_never_too_weak) {
    const double scales[] = {0, 0.25, -2, 1e-6, 20};
    EACH (i, scales) {
        RESET(t, .sleep = false);
        idem_body ball = DYNAMIC(t, BALL(0.5));
        OK(idem_body_set_gravity_scale(t->world, ball, FIXED(scales[i])));
        lab_run(t, 120);
        NEAR(lab_velocity(t, ball).y, -20 * scales[i], 1e-7);
    }
}

TestInBoth(flight, speed_is_capped_and_keeps_its_direction) {
    RESET(t, .gravity = {3000, -4000});
    idem_body ball = DYNAMIC(t, BALL(0.5));
    lab_run(t, 30);
    NEAR_VEC(lab_velocity(t, ball), V(300, -400), 1e-4);
}

TestInBoth(flight, damping_is_exponential_and_reaches_zero) {
    const uint32_t rates[] = {20, 60, 240};
    EACH (i, rates) {
        RESET(t, WEIGHTLESS, .sleep = false, .tick_rate = rates[i]);
        idem_body box = DYNAMIC(t, CUBE(0.5), .velocity = {-7, 2}, .spin = {0, 0, 3});
        OK(idem_body_set_damping(t->world, box, FIXED(2), FIXED(3.5)));
        lab_run(t, rates[i]);
        NEAR_VEC(lab_velocity(t, box), V(-7 * exp(-2), 2 * exp(-2)), 1e-5);
        NEAR(lab_spin(t, box).z, 3 * exp(-3.5), 1e-5);
        lab_run(t, 12 * rates[i]);
        NEAR(vec_length(lab_velocity(t, box)) + vec_length(lab_spin(t, box)), 0, 0);
    }
}

TestInBoth(flight, damping_gives_a_terminal_speed) {
    idem_body ball = DYNAMIC(t, BALL(0.5), .linear_damping = 4);
    lab_run(t, 300);
    NEAR(lab_velocity(t, ball).y, -10.0 / 4, 1e-5);
}

TestInBoth(flight, left_mirrors_right) {
    idem_body pair[2];
    EACH (i, pair) {
        double sign = i ? -1 : 1;
        pair[i] = DYNAMIC(t, BOX(0.5, 0.2, 0.3), .at = {3 * sign}, .velocity = {1.7 * sign, 9},
                          .spin = {0, 0, 2.9 * sign}, .linear_damping = 0.45, .angular_damping = 0.2);
    }
    lab_run(t, 400);
    NEAR(lab_position(t, pair[0]).x + lab_position(t, pair[1]).x, 0, 0);
    NEAR(lab_spin(t, pair[0]).z + lab_spin(t, pair[1]).z, 0, 0);
}

TestInBoth(flight, any_mass_and_size_answers_an_impulse) {
    const double cases[][2] = {{0.02, 0.01}, {0.3, 7}, {1, 1e-3}, {1, 3e8}, {17, 70000}, {240, 1e6}};
    EACH (i, cases) {
        double side = cases[i][0], mass = cases[i][1];
        RESET(t, WEIGHTLESS);
        lab_note("%g m, %g kg", side, mass);
        idem_body box = DYNAMIC(t, CUBE(side / 2, .density = mass / pow(side, t->d)), .at = {5, 5});
        NEAR(lab_mass(t, box), mass, 1e-5 * mass);
        OK(lab_impulse(t, box, V(0, mass / 2), &V(5 + side / 2, 5)));
        lab_run(t, 1);
        NEAR_VEC(lab_velocity(t, box), V(0, 0.5), 1e-4);
        NEAR_VEC(lab_spin(t, box), V(0, 0, 1.5 / side), 1e-4 / side);
    }
}

TestInBoth(flight, forces_and_torques_add_up_and_last_one_step) {
    RESET(t, WEIGHTLESS, .tick_rate = 50);
    idem_body box = DYNAMIC(t, CUBE(0.5, .density = 6)); // its inertia is 1
    OK(lab_force(t, box, V(30, 0), NULL));
    OK(lab_force(t, box, V(0, 60), &V(0.25, 0)));
    OK(lab_torque(t, box, V(0, 0, -5)));
    NEAR_VEC(lab_velocity(t, box), V(0), 0);
    lab_run(t, 3);
    NEAR_VEC(lab_velocity(t, box), V(0.1, 0.2), 1e-7);
    NEAR_VEC(lab_spin(t, box), V(0, 0, 0.2), 1e-6);
    OK(lab_angular_impulse(t, box, V(0, 0, 2)));
    NEAR_VEC(lab_spin(t, box), V(0, 0, 2.2), 1e-4);
}

TestInBoth(flight, a_body_turns_about_its_centre_of_mass) {
    RESET(t, WEIGHTLESS);
    idem_body body = DYNAMIC(t, BALL(0.5, .offset = {4}));
    lab_attach(t, body, BALL(0.5, .density = 3));
    OK(lab_set_spin(t, body, V(0, 0, PI / 2)));
    lab_run(t, 60);
    NEAR_VEC(lab_centre(t, body), V(1), 1e-6);
    NEAR_VEC(lab_position(t, body), V(1, -1), 1e-5);
}

static vec without(vec v, uint32_t locks) {
    return V(locks & 1 ? 0 : v.x, locks & 2 ? 0 : v.y, locks & 4 ? 0 : v.z);
}

TestInBoth(flight, each_lock_denies_its_own_motion) {
    uint32_t absent = t->d == 2 ? IDEM_LOCK_Z | IDEM_LOCK_ROTATION_X | IDEM_LOCK_ROTATION_Y : 0;
    for (uint32_t locks = 0; locks < 64; locks++) {
        if (locks & absent) {
            continue;
        }
        RESET(t, .gravity = {1, 2, 3});
        lab_note("locks %u", locks);
        idem_body box = DYNAMIC(t, CUBE(0.5, .density = 6), .locks = locks, .turn = {0.3, 0.5, 0.7});
        OK(lab_impulse(t, box, V(6, 6, 6), NULL));
        OK(lab_angular_impulse(t, box, V(1, 2, 3)));
        lab_run(t, 60);
        NEAR_VEC(lab_velocity(t, box), without(V(2, 3, 4), locks | absent), 1e-5);
        NEAR_VEC(lab_spin(t, box), without(V(1, 2, 3), (locks | absent) >> 3), 1e-4);
        NEAR_VEC(without(lab_position(t, box), ~locks), V(0), 0);
    }
}

TestInBoth(flight, a_kinematic_body_does_only_as_it_is_told) {
    FLOOR(t);
    idem_body lift = KINEMATIC(t, CUBE(0.5), .at = {0, 1}, .velocity = {1, -2}, .spin = {0, 0, 0.5});
    OK(lab_impulse(t, lift, V(100, 100), NULL));
    OK(lab_force(t, lift, V(100, 100), NULL));
    lab_run(t, 120);
    NEAR_VEC(lab_position(t, lift), V(2, -3), 1e-6);
    NEAR_VEC(lab_read(t, lift).turn, V(0, 0, 1), 1e-6);
    cr_expect_eq(t->log_count, 0);
}

TestInBoth(flight, a_target_is_reached_in_one_step_and_kept) {
    idem_body hand = KINEMATIC(t, CUBE(0.25, .offset = {0.1}));
    for (int i = 0; i < 40; i++) {
        vec at = lab_random_vec(t, 2), turn = lab_random_turn(t);
        OK(lab_set_target(t, hand, at, turn));
        lab_run(t, 1 + i % 3);
        NEAR_VEC(lab_position(t, hand), at, 1e-7);
        NEAR_VEC(vec_turn(V(1, 2, 3), lab_read(t, hand).turn), vec_turn(V(1, 2, 3), turn), 1e-5);
    }
    lab_run(t, 1);
    NEAR_VEC(lab_velocity(t, hand), V(0), 0);
    cr_expect(!lab_awake(t, hand));
}

TestInBoth(flight, a_body_that_leaves_the_range_is_disabled) {
    RESET(t, WEIGHTLESS);
    idem_body stray = DYNAMIC(t, BALL(0.5), .at = {999990}, .velocity = {120}, .owner = 9);
    idem_body guided = KINEMATIC(t, BALL(0.5), .at = {0, -999990}, .velocity = {0, -60});
    lab_run(t, 20);
    cr_assert_eq(t->log_count, 2);
    idem_event wanted = {.type = IDEM_EVENT_OUT_OF_RANGE, .a = {.body = stray, .body_owner = 9}};
    cr_expect_arr_eq(&t->log[0], &wanted, sizeof wanted);
    cr_expect(lab_read(t, stray).disabled && lab_read(t, guided).disabled);
    NEAR(lab_position(t, stray).x, 1000001, 1.01);
    OK(lab_set_pose(t, stray, V(0), V(0)));
    OK(idem_body_set_enabled(t->world, stray, true));
    lab_run(t, 60);
    NEAR(lab_position(t, stray).x, 120, 1e-5);
}

static void tumbles(lab *t) {
    const vec spins[] = {{3, 2, 1}, {0.01, 6, 0.01}, {15, -4, 9}};
    EACH (i, spins) {
        RESET(t, WEIGHTLESS);
        lab_note("spin %zu", i);
        idem_body box = DYNAMIC(t, BOX(0.1, 0.4, 0.8, .density = 50), .spin = spins[i]);
        vec momentum = lab_angular_momentum(t, box);
        double energy = lab_kinetic_energy(t, box), lowest = 1;
        for (int tick = 0; tick < 600; tick++) {
            lab_run(t, 1);
            lowest = fmin(lowest, vec_turn(V(0, 1, 0), lab_read(t, box).turn).y);
        }
        NEAR_VEC(lab_angular_momentum(t, box), momentum, 0.01 * vec_length(momentum));
        NEAR(lab_kinetic_energy(t, box), energy, 0.02 * energy);
        cr_expect(i != 1 || lowest < -0.99, "the middle axis only came to %g", lowest);
    }
}

Test(flight, a_tumbling_box_keeps_momentum_and_energy_and_flips) {
    lab_test(3, tumbles);
}

static void spins_steadily(lab *t) {
    RESET(t, WEIGHTLESS);
    idem_body plain = DYNAMIC(t, BOX(0.1, 0.4, 0.8), .spin = {3, 2, 1}, .no_gyroscope = true);
    idem_body stable = DYNAMIC(t, BOX(0.1, 0.4, 0.8), .at = {5}, .spin = {6, 0.01, 0.01});
    lab_run(t, 600);
    NEAR_VEC(lab_spin(t, plain), V(3, 2, 1), 1e-6);
    NEAR_VEC(vec_turn(V(1, 0, 0), lab_read(t, stable).turn), V(1, 0, 0), 0.01);
}

Test(flight, spin_is_steady_without_the_gyroscope_or_about_the_major_axis) {
    lab_test(3, spins_steadily);
}
