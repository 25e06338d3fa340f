// Each kind of joint against closed-form mechanics.
#include "dynamics/rig.h"

#define TRAVEL(joint) REAL(rig_measure(t, joint).travel)
#define ANGLE(joint) REAL(rig_measure(t, joint).angle)
#define FORCE(joint) vec_of(rig_measure(t, joint).force)
#define TORQUE(joint) vec_of(rig_measure(t, joint).torque)

// A bar from the origin along x, and its inertia about that end, for each kilogram.
#define BAR(...) DYNAMIC(t, BOX(1, 0.1, 0.1), .at = {1, 0}, __VA_ARGS__)
#define BAR_INERTIA (1 + (4 + 0.04) / 12)

// The mean time between the falls of a travel or an angle through a level.
static double period(lab *t, idem_joint joint, bool of_angle, double level, int ticks) {
    double first = 0;
    double last = 0;
    int count = 0;
    double before = of_angle ? ANGLE(joint) : TRAVEL(joint);
    for (int tick = 0; tick < ticks; tick++) {
        lab_run(t, 1);
        double now = of_angle ? ANGLE(joint) : TRAVEL(joint);
        if (before > level && now <= level) {
            last = tick + (before - level) / (before - now);
            first = count++ == 0 ? last : first;
        }
        before = now;
    }
    return (last - first) / (count - 1) / 60;
}

TestInBoth(joints, a_pendulum_keeps_time_and_swing_at_any_mass) {
    const double densities[] = {0.01, 1, 1e7};
    EACH (i, densities) {
        RESET(t, .sleep = false);
        idem_body bob =
            DYNAMIC(t, BALL(0.1, .density = densities[i]), .at = {2.5 * sin(0.1), -2.5 * cos(0.1)});
        idem_joint hinge = JOINT(t, HINGE, WORLD, bob);
        NEAR(period(t, hinge, true, -0.1, 1000), PI * (1 + 0.01 / 16), 0.003);
        NEAR(lab_kinetic_energy(t, bob) / lab_mass(t, bob) + 10 * (lab_position(t, bob).y + 2.5),
             25 * (1 - cos(0.1)), 0.004);
    }
}

TestInBoth(joints, a_falling_bar_has_the_speed_and_the_reaction_of_mechanics) {
    idem_body bar = BAR();
    idem_joint hinge = JOINT(t, HINGE, WORLD, bar);
    while (ANGLE(hinge) > -PI / 2 + 0.03) {
        lab_run(t, 1);
    }
    double spin = sqrt(20 / BAR_INERTIA);
    NEAR(REAL(rig_measure(t, hinge).angular_speed), -spin, 0.03);
    NEAR(vec_length(FORCE(hinge)) / lab_mass(t, bar), 10 + spin * spin, 0.3);
    NEAR(rig_gap(t, hinge), 0, 0.001);
}

TestInBoth(joints, a_motor_accelerates_by_its_torque_and_counts_whole_turns) {
    RESET(t, WEIGHTLESS);
    idem_body bar = BAR();
    double inertia = lab_mass(t, bar) * BAR_INERTIA;
    idem_joint hinge = JOINT(t, HINGE, WORLD, bar, .angular = {.speed = 6, .force = 3 * inertia});
    lab_run(t, 60);
    NEAR(lab_spin(t, bar).z, 3, 0.01);
    NEAR(TORQUE(hinge).z, 3 * inertia, 0.01 * inertia);
    lab_run(t, 180);
    NEAR(lab_spin(t, bar).z, 6, 0.002);
    NEAR(ANGLE(hinge), 6 + 12, 0.05);
    OK(idem_joint_set_angular_motor(t->world, hinge, 0, FIXED(6 * inertia)));
    lab_run(t, 120);
    NEAR(ANGLE(hinge), 18 + 3, 0.06);
    cr_expect_not(lab_awake(t, bar));
}

// A free joint's angle is measured only as often as it needs to be.
TestInBoth(joints, a_free_hinge_counts_whole_turns_at_any_speed) {
    const double spins[] = {2, -25, 40, -110, 300, -400};
    EACH (i, spins) {
        RESET(t, WEIGHTLESS);
        idem_body wheel = DYNAMIC(t, BALL(0.2), .spin = {0, 0, spins[i]});
        idem_joint axle = JOINT(t, BALL, WORLD, wheel, .at = {0, 0});
        lab_run(t, 30);
        lab_note("spin %g", spins[i]);
        NEAR(ANGLE(axle), spins[i] / 2, 0.01);
    }
}

TestInBoth(joints, a_limit_holds_a_bar_and_bears_its_moment) {
    idem_body bar = BAR();
    idem_joint hinge = JOINT(t, HINGE, WORLD, bar, .angular = {LIMITS(-0.5, 0.2)});
    double lowest = 0;
    for (int tick = 0; tick < 120; tick++) {
        lab_run(t, 1);
        lowest = fmin(lowest, ANGLE(hinge));
    }
    NEAR(lowest, -0.5, 0.002);
    NEAR(TORQUE(hinge).z / lab_mass(t, bar), 10 * cos(0.5), 0.02);
    NEAR_VEC(vec_scale(FORCE(hinge), 1 / lab_mass(t, bar)), V(0, 10), 0.02);
    cr_expect_not(lab_awake(t, bar));
}

TestInBoth(joints, a_limit_stalls_a_motor_of_any_strength) {
    static const double cases[][2] = {{1, 1e3}, {-1, 1e9}, {10, 1e9}, {-0.5, 1e5}};
    EACH (i, cases) {
        RESET(t);
        double speed = cases[i][0];
        rig_drive drive = {LIMITS(-0.5, 0.5), .speed = speed, .force = cases[i][1]};
        idem_body bar = BAR();
        idem_body cart = DYNAMIC(t, CUBE(0.2), .at = {0, 9});
        idem_joint hinge = JOINT(t, HINGE, WORLD, bar, .angular = drive);
        idem_joint slider = JOINT(t, SLIDER, WORLD, cart, .linear = drive);
        lab_run(t, 150);
        NEAR(ANGLE(hinge), copysign(0.5, speed), 0.001 * fabs(speed));
        NEAR(TRAVEL(slider), copysign(0.5, speed), fabs(speed) / 240); // what it travels in a substep
        NEAR(TORQUE(hinge).z / lab_mass(t, bar), 10 * cos(0.5), 0.1);
        cr_expect(!lab_awake(t, bar) && !lab_awake(t, cart), "at speed %g", speed);
    }
}

TestInBoth(joints, a_limit_may_lie_several_turns_away) {
    RESET(t, WEIGHTLESS);
    idem_body wheel = DYNAMIC(t, BALL(0.5), .spin = {0, 0, 40});
    idem_joint hinge = JOINT(t, HINGE, WORLD, wheel, .angular = {LIMITS(-1, 20)});
    lab_run(t, 60);
    NEAR(ANGLE(hinge), 20, 0.005);
}

TestInBoth(joints, springs_have_their_frequency_about_a_far_pivot_too) {
    RESET(t, WEIGHTLESS, .sleep = false);
    idem_joint hinge =
        JOINT(t, HINGE, WORLD, DYNAMIC(t, BALL(0.1), .at = {2, 0}), .angular = {.hertz = 1.5, .target = 0.3});
    NEAR(period(t, hinge, true, 0.3, 240), 1 / 1.5, 0.003);
    idem_body cart = DYNAMIC(t, CUBE(0.3, .density = 1000), .at = {0, 10});
    idem_joint slider =
        JOINT(t, SLIDER, WORLD, cart, .at = {0, 10}, .turn = {0, 0, 1}, .linear = {.hertz = 2, .target = 1});
    NEAR(period(t, slider, false, 1, 240), 0.5, 0.003);
}

TestInBoth(joints, a_damped_spring_sags_by_its_load_and_overshoots_by_its_ratio) {
    idem_body weight = DYNAMIC(t, BALL(0.2), .at = {0, -2}, .sleepless = true);
    idem_joint spring = JOINT(t, DISTANCE, WORLD, weight, .to = {0, -2},
                              .linear = {.hertz = 0.5, .damping = 0.4, .target = 2});
    double longest = 0;
    for (int tick = 0; tick < 480; tick++) {
        lab_run(t, 1);
        longest = fmax(longest, TRAVEL(spring));
    }
    double sag = 10 / (PI * PI);
    NEAR(TRAVEL(spring), 2 + sag, 0.003);
    NEAR(longest, 2 + sag * (1 + exp(-PI * 0.4 / sqrt(1 - 0.16))), 0.01);
}

TestInBoth(joints, a_slider_runs_down_its_slope_to_its_limit) {
    idem_body cart = DYNAMIC(t, BOX(0.5, 0.2, 0.3), .at = {0, 1, 0.5});
    idem_joint slider = JOINT(t, SLIDER, WORLD, cart, .turn = {0, 0, -0.5}, .linear = {LIMITS(-1, 6)});
    lab_run(t, 60);
    NEAR(TRAVEL(slider), 5 * sin(0.5), 0.015);
    NEAR(REAL(rig_measure(t, slider).speed), 10 * sin(0.5), 0.002);
    NEAR(vec_length(FORCE(slider)) / lab_mass(t, cart), 10 * cos(0.5), 0.01);
    lab_run(t, 90);
    NEAR(TRAVEL(slider), 6, 0.001);
    NEAR_VEC(lab_read(t, cart).turn, V(0), 0.001);
    OK(idem_joint_set_linear_motor(t->world, slider, FIXED(-0.02), FIXED(100)));
    lab_run(t, 300); // too slowly to keep it awake by its speed
    NEAR(TRAVEL(slider), 5.9, 0.002);
}

TestInBoth(joints, a_bead_on_a_turning_wire_flies_out_as_cosh) {
    RESET(t, WEIGHTLESS);
    idem_body wire = KINEMATIC(t, BALL(0.3), .spin = {0, 0, 2});
    idem_body bead = DYNAMIC(t, BALL(0.1), .at = {1, 0});
    idem_joint slider = JOINT(t, SLIDER, wire, bead, .at = {1, 0});
    lab_run(t, 60);
    NEAR(TRAVEL(slider) + 1, cosh(2), 0.04);
    NEAR(atan2(lab_position(t, bead).y, lab_position(t, bead).x), 2, 0.002);
}

TestInBoth(joints, a_rod_whirls_at_its_length_and_a_rope_goes_slack) {
    RESET(t, WEIGHTLESS);
    idem_body stone = DYNAMIC(t, BALL(0.2), .at = {3, 0}, .velocity = {0, 6});
    idem_joint rod = JOINT(t, DISTANCE, WORLD, stone, .to = {3, 0});
    lab_run(t, 120);
    NEAR(TRAVEL(rod), 3, 0.002);
    NEAR(vec_length(lab_velocity(t, stone)), 6, 0.1);
    NEAR(vec_length(FORCE(rod)) / lab_mass(t, stone), 12, 0.4);

    RESET(t);
    stone = DYNAMIC(t, BALL(0.2), .at = {0, 1});
    JOINT(t, DISTANCE, WORLD, stone, .to = {0, 1}, .linear = {LIMITS(0, 4)});
    lab_run(t, 45);
    NEAR(lab_velocity(t, stone).y, -7.5, 1e-4); // through the other anchor
    lab_run(t, 45);
    NEAR(lab_position(t, stone).y, -4, 0.001);
}

TestInBoth(joints, a_welded_pair_moves_as_one_body_would) {
    RESET(t, WEIGHTLESS);
    idem_body a = DYNAMIC(t, CUBE(0.5), .at = {-1, 0});
    idem_body b = DYNAMIC(t, CUBE(0.5), .at = {1, 0}, .velocity = {0, 2});
    idem_joint weld = JOINT(t, WELD, a, b, .at = {0.3, 0.2, 0.1});
    lab_run(t, 120);
    double spin = 2 / (2 * (1 + 1.0 / 6));
    NEAR_VEC(lab_spin(t, a), V(0, 0, spin), 0.004);
    NEAR_VEC(lab_spin(t, b), V(0, 0, spin), 0.004);
    NEAR_VEC(vec_add(lab_velocity(t, a), lab_velocity(t, b)), V(0, 2), 0.001);
    NEAR(ANGLE(weld), 0, 1e-4);
}

TestInBoth(joints, a_weld_bears_a_cantilever_and_its_spring_bends) {
    idem_body bar = BAR();
    idem_joint weld = JOINT(t, WELD, WORLD, bar);
    idem_body soft = DYNAMIC(t, BOX(1, 0.1, 0.1), .at = {1, 5}, .sleepless = true);
    idem_joint spring = JOINT(t, WELD, WORLD, soft, .at = {0, 5}, .angular = {.hertz = 2, .damping = 1});
    lab_run(t, 120);
    NEAR(ANGLE(weld), 0, 2e-4);
    NEAR_VEC(vec_scale(TORQUE(weld), 1 / lab_mass(t, bar)), V(0, 0, 10), 0.02);
    NEAR(ANGLE(spring), -10 / BAR_INERTIA / (16 * PI * PI), 0.001);
}

TestInBoth(joints, a_wheel_sags_on_its_spring_and_spins_fast_on_its_axle) {
    const lab_shape tyres[] = {BALL(0.3), t->d == 2 ? CUBE(0.3) : CYLINDER(0.3, 0.1, .turn = {PI / 2, 0, 0})};
    EACH (i, tyres) {
        RESET(t, WEIGHTLESS);
        idem_body first = DYNAMIC(t, tyres[i], .spin = {0.5, 0.5, 200});
        idem_joint axle = JOINT(t, HINGE, first, DYNAMIC(t, CUBE(1)));
        lab_run(t, 120);
        NEAR(REAL(rig_measure(t, axle).swing), 0, 0.001);
        NEAR(vec_length(lab_spin(t, first)), 200, 0.5);

        RESET(t);
        idem_body tyre = DYNAMIC(t, tyres[i], .spin = {0.5, 0.5, 0});
        idem_joint wheel =
            JOINT(t, WHEEL, WORLD, tyre, .turn = {0, 0, PI / 2}, .linear = {.hertz = 2, .damping = 0.7},
                  .angular = {.speed = 200, .force = 100});
        lab_run(t, 120);
        NEAR(TRAVEL(wheel), -10 / (16 * PI * PI), 0.001);
        NEAR_VEC(lab_spin(t, tyre), V(0, 0, 200), 0.05);
        NEAR(REAL(rig_measure(t, wheel).swing), 0, 0.001);
        NEAR(ANGLE(wheel), 400, 4);
    }
}

TestInBoth(joints, a_target_drags_with_no_more_than_its_force) {
    RESET(t, WEIGHTLESS);
    idem_body crate = DYNAMIC(t, CUBE(0.5));
    idem_joint drag = JOINT(t, TARGET, WORLD, crate, .linear = {.hertz = 5, .damping = 1, .force = 2});
    lab_run(t, 60);
    OK(rig_set_target(t, drag, V(6, 8)));
    lab_run(t, 60);
    NEAR_VEC(lab_velocity(t, crate), V(1.2, 1.6), 0.002);
    OK(idem_joint_set_linear_motor(t->world, drag, 0, 0));
    lab_run(t, 90);
    NEAR_VEC(lab_position(t, crate), V(6, 8), 0.001);
}

static void ball_joint(lab *t) {
    // A conical pendulum, 30 degrees out.
    double speed = sqrt(10 * 2 * sin(PI / 6) * tan(PI / 6));
    idem_body bob =
        DYNAMIC(t, BALL(0.1), .at = {1, -sqrt(3)}, .velocity = {0, 0, speed}, .spin = {0, -speed, 0});
    JOINT(t, BALL, WORLD, bob);
    for (int second = 0; second < 4; second++) {
        lab_run(t, 60);
        NEAR(lab_position(t, bob).y, -sqrt(3), 0.02);
    }

    RESET(t);
    idem_body limb = DYNAMIC(t, BOX(0.1, 0.1, 0.5), .at = {0, 0, 0.5}, .spin = {0, 0, 8});
    idem_joint socket = JOINT(t, BALL, WORLD, limb, .swing_limit = 0.6, .angular = {LIMITS(-0.2, 0.4)});
    double widest = 0;
    double farthest = 0;
    for (int tick = 0; tick < 120; tick++) {
        lab_run(t, 1);
        widest = fmax(widest, REAL(rig_measure(t, socket).swing));
        farthest = fmax(farthest, ANGLE(socket));
    }
    NEAR(widest, 0.6, 0.005);
    NEAR(farthest, 0.4, 0.005);
}

Test(joints, a_ball_joint_swings_in_a_cone_and_keeps_its_limits) {
    lab_test(3, ball_joint);
}

static void ball_drives(lab *t) {
    RESET(t, WEIGHTLESS);
    idem_body ball = DYNAMIC(t, BALL(0.5), .spin = {3, 4, 12});
    JOINT(t, BALL, WORLD, ball, .angular = {.force = 6.5 * 0.1 * lab_mass(t, ball)});
    idem_body limb = DYNAMIC(t, BOX(0.1, 0.2, 0.5), .at = {5, 0, 0.5});
    JOINT(t, BALL, WORLD, limb, .at = {5, 0}, .target_turn = {0.5, -0.7, 1},
          .angular = {.hertz = 3, .damping = 1});
    idem_body tyre = DYNAMIC(t, BALL(0.3), .at = {9, 0});
    JOINT(t, WHEEL, WORLD, tyre, .at = {9, 0}, .turn = {0, 0, PI / 2}, .steering = 0.4,
          .angular = {.speed = 5, .force = 9});
    lab_run(t, 60);
    NEAR_VEC(lab_spin(t, ball), V(1.5, 2, 6), 0.02);
    NEAR_VEC(lab_read(t, limb).turn, V(0.5, -0.7, 1), 0.005);
    NEAR_VEC(lab_spin(t, tyre), V(5 * sin(0.4), 0, 5 * cos(0.4)), 0.005);
}

Test(joints, friction_a_posing_spring_and_steering_act_about_the_right_axes) {
    lab_test(3, ball_drives);
}

static void top(lab *t) {
    RESET(t, .gravity = {0, -0.625, 0});
    idem_body disc =
        DYNAMIC(t, CYLINDER(0.5, 0.05, .turn = {PI / 2, 0, 0}), .at = {0, 0, 0.25}, .spin = {0, 0, 10});
    JOINT(t, BALL, WORLD, disc);
    lab_run(t, 480);
    vec at = lab_position(t, disc);
    NEAR(atan2(at.x, at.z), 8 * 0.625 * 0.25 / (0.125 * 10), 0.05); // it precesses at m g r / I ω
    NEAR(at.y, 0, 0.03);
}

Test(joints, a_gyroscope_precesses) {
    lab_test(3, top);
}

static void fast_top(lab *t) {
    const double spins[] = {40, 100, 200};
    EACH (i, spins) {
        RESET(t);
        lab_note("%g rad/s", spins[i]);
        double rate = 10 * 0.25 / (0.125 * spins[i]);
        idem_body disc = DYNAMIC(t, CYLINDER(0.5, 0.05, .turn = {PI / 2, 0, 0}), .at = {0, 0, 0.25},
                                 .velocity = {0.25 * rate}, .spin = {0, rate, spins[i]});
        JOINT(t, BALL, WORLD, disc);
        lab_run(t, 120);
        vec at = lab_position(t, disc);
        NEAR(atan2(at.x, at.z), 2 * rate, 0.02 * rate);
        NEAR(at.y, 0, 0.003);
    }
}

Test(joints, a_fast_gyroscope_precesses_as_truly_and_does_not_sink) {
    lab_test(3, fast_top);
}

static void skew_rotors(lab *t) {
    const lab_shape rotors[] = {BOX(0.5, 0.49, 0.48), BOX(0.2, 0.5, 0.2), BOX(0.5, 0.1, 0.3)};
    const vec turn = {0.5, 0.6, 0};
    EACH (i, rotors) {
        RESET(t);
        lab_note("rotor %zu", i);
        idem_body rotor = DYNAMIC(t, rotors[i], .turn = turn, .spin = {0, 0, 10}, .no_gyroscope = i == 2);
        JOINT(t, HINGE, WORLD, rotor);
        lab_run(t, 180);
        NEAR_VEC(lab_spin(t, rotor), V(0, 0, 10), 0.2);
    }
}

Test(joints, a_rotor_keeps_its_speed_about_an_axis_that_is_not_principal) {
    lab_test(3, skew_rotors);
}
