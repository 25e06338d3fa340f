// Bodies in contact, against closed forms: rest, friction, rolling, bouncing and conveyors.
#include "dynamics/lab.h"

// Of a ball's inertia, over its mass and its radius squared.
static double roundness(const lab *t) {
    return t->d == 2 ? 0.5 : 0.4;
}

TestInBoth(materials, every_shape_comes_to_rest_in_any_units) {
    const double units[] = {1, 1.0 / 32, 100};
    EACH (u, units) {
        double m = units[u], density = 500 / pow(m, t->d);
        const struct {
            lab_shape shape;
            double height;
        } cases[] = {{BOX(0.7 * m, 0.2 * m, 0.4 * m), 0.2},
                     {CUBE(0.006 * m), 0.006},
                     {CUBE(35 * m), 35},
                     {BALL(0.15 * m), 0.15},
                     {HULL(0.6 * m, 0.25 * m, m), 0.25},
                     {CAPSULE(0.3 * m, m, .turn = {0, 0, PI / 2}), 0.3},
                     {CUBE(0.5 * m, .offset = {-3 * m, -2 * m}), 2.5},
                     {t->d == 3 ? CYLINDER(0.5 * m, 0.3 * m) : BALL(0.3 * m), 0.3}};
        EACH (i, cases) {
            RESET(t, .units_per_metre = m, .gravity = {0, -10 * m});
            lab_note("shape %zu at %g units a metre", i, m);
            STATIC(t, BOX(100 * m, m, 100 * m), .at = {0, -m});
            lab_shape shape = cases[i].shape;
            shape.density = density;
            idem_body body = DYNAMIC(t, shape, .at = {0, (cases[i].height + 1.7) * m});
            lab_run(t, 180);
            NEAR(lab_position(t, body).y / m, cases[i].height, 0.005);
            cr_expect(!lab_awake(t, body), "%s", lab_noted());
        }
    }
}

TestInBoth(materials, sliding_stops_after_the_same_distance_in_every_direction) {
    const uint32_t rates[] = {30, 60, 200};
    for (int i = 0; i < 12; i++) {
        RESET(t, .tick_rate = rates[i % 3]);
        double heading = t->d == 2 ? i * PI : i * 0.55, speed = 3 + i;
        lab_note("heading %g", heading);
        vec way = {cos(heading), 0, sin(heading)};
        FLOOR(t, .friction = 0.8);
        idem_body slab = DYNAMIC(t, BOX(0.6, 0.1, 0.6, .friction = 0.2), .at = {0, 0.1},
                                 .velocity = vec_scale(way, speed));
        lab_run(t, 4 * rates[i % 3]);
        double distance = speed * speed / (2 * 0.4 * 10);
        NEAR_VEC(lab_position(t, slab), vec_add(V(0, 0.1), vec_scale(way, distance)), 0.03 * distance);
    }
}

TestInBoth(materials, a_slope_holds_up_to_the_friction_angle) {
    const double cases[][2] = {{0.1, 4}, {0.1, 8}, {0.45, 23}, {0.45, 27}, {1.2, 48}, {1.2, 55}, {0, 10}};
    EACH (i, cases) {
        double friction = cases[i][0], a = cases[i][1] * DEGREES;
        RESET(t, .sleep = false);
        lab_note("friction %g at %g degrees", friction, cases[i][1]);
        RAMP(t, a, .friction = friction);
        vec start = vec_turn(V(0, 0.1), V(0, 0, a));
        idem_body slab = DYNAMIC(t, BOX(0.8, 0.1, 0.5, .friction = friction), .at = start, .turn = {0, 0, a});
        lab_run(t, 180);
        double travel = fmax(0, 45 * (sin(a) - friction * cos(a)));
        NEAR(vec_distance(lab_position(t, slab), start), travel, 0.01 + 0.03 * travel);
    }
}

TestInBoth(materials, a_ball_rolls_down_a_slope) {
    const double cases[][2] = {{0.02, 10}, {0.3, 30}, {4, 15}};
    EACH (i, cases) {
        double radius = cases[i][0], a = cases[i][1] * DEGREES;
        RESET(t);
        lab_note("radius %g", radius);
        RAMP(t, a);
        idem_body ball = DYNAMIC(t, BALL(radius, .density = 100), .at = vec_turn(V(0, radius), V(0, 0, a)));
        lab_run(t, 180);
        double speed = 30 * sin(a) / (1 + roundness(t));
        NEAR(vec_length(lab_velocity(t, ball)), speed, 0.02 * speed);
        NEAR(lab_spin(t, ball).z * radius, speed, 0.02 * speed);
    }
}

TestInBoth(materials, a_skidding_ball_ends_up_rolling) {
    FLOOR(t);
    idem_body ball = DYNAMIC(t, BALL(0.11), .at = {0, 0.11}, .velocity = {8});
    lab_run(t, 240);
    NEAR(lab_velocity(t, ball).x, 8 / (1 + roundness(t)), 0.02);
    NEAR(lab_spin(t, ball).z * -0.11, 8 / (1 + roundness(t)), 0.02);
}

TestInBoth(materials, rolling_resistance_slows_and_holds_a_ball) {
    const double radii[] = {0.05, 0.5, 3};
    EACH (i, radii) {
        double r = radii[i];
        RESET(t);
        lab_note("radius %g", r);
        FLOOR(t, .rolling_resistance = 0.1);
        vec way = t->d == 2 ? V(1) : V(0.6, 0, 0.8);
        idem_body ball =
            DYNAMIC(t, BALL(r, .rolling_resistance = 0.02), .at = {0, r}, .velocity = vec_scale(way, 3),
                    .spin = vec_scale(vec_cross(V(0, 1), way), 3 / r));
        lab_run(t, 120);
        NEAR_VEC(lab_velocity(t, ball), vec_scale(way, 3 - 2 / (1 + roundness(t))), 0.04);
        lab_run(t, 240);
        cr_expect(!lab_awake(t, ball));

        RESET(t, .sleep = false);
        RAMP(t, 0.08);
        vec start = vec_turn(V(0, r), V(0, 0, 0.08));
        ball = DYNAMIC(t, BALL(r, .rolling_resistance = 0.1), .at = start);
        lab_run(t, 120);
        NEAR_VEC(lab_position(t, ball), start, 0.01);
    }
}

// The corners bear the weight, at √2 half sides from the middle.
static void twists(lab *t) {
    const double halves[] = {0.3, 0.5, 4};
    EACH (i, halves) {
        double half = halves[i], slowing = 0.6 * 10 * sqrt(2) * half / (2 * half * half / 3);
        RESET(t);
        FLOOR(t);
        idem_body box = DYNAMIC(t, BOX(half, half / 4, half), .at = {0, half / 4}, .spin = {0, slowing, 0});
        lab_run(t, 30);
        NEAR(lab_spin(t, box).y, slowing / 2, 0.02 * slowing);
        lab_run(t, 90);
        NEAR_VEC(lab_position(t, box), V(0, half / 4), 0.005);
        cr_expect(!lab_awake(t, box));
    }
}

Test(materials, friction_stops_a_twist) {
    lab_test(3, twists);
}

static void turntable(lab *t) {
    for (int crate_is_first = 0; crate_is_first < 2; crate_is_first++) {
        RESET(t);
        idem_body crate = {0};
        for (int i = 0; i < 2; i++) {
            if (i == crate_is_first) {
                KINEMATIC(t, BOX(6, 1, 6), .at = {0, -1}, .spin = {0, 1, 0});
            } else {
                crate =
                    DYNAMIC(t, BOX(0.3, 0.2, 0.3), .at = {3, 0.2}, .velocity = {0, 0, -3}, .spin = {0, 1, 0});
            }
        }
        lab_run(t, 600);
        NEAR_VEC(lab_position(t, crate), V(3 * cos(10), 0.2, -3 * sin(10)), 0.02);
    }
}

Test(materials, a_crate_keeps_its_place_on_a_turntable) {
    lab_test(3, turntable);
}

// Without friction it precesses at m g l / I ω, whatever its tilt.
static void top_on_ice(lab *t) {
    const double spins[] = {60, 100, 150};
    EACH (i, spins) {
        RESET(t);
        lab_note("%g rad/s", spins[i]);
        FLOOR(t, .friction = 0);
        vec tilt = {0.3, 0, 0}, axis = vec_turn(V(0, 1, 0), tilt);
        idem_body top = DYNAMIC(t, CYLINDER(0.5, 0.03), .at = {0, 0.02 + 0.3 * axis.y}, .turn = tilt,
                                .spin = vec_scale(axis, spins[i]));
        lab_attach(t, top, BALL(0.02, .offset = {0, -0.3}, .density = 1e-3));
        lab_run(t, 120);
        axis = vec_turn(V(0, 1, 0), lab_read(t, top).turn);
        double wanted = 2 * 10 * 0.3 / (0.125 * spins[i]);
        NEAR(atan2(axis.x, axis.z), wanted, 0.1 * wanted);
    }
}

Test(materials, a_fast_top_on_ice_precesses) {
    lab_test(3, top_on_ice);
}

TestInBoth(materials, a_bounce_returns_the_larger_restitution_squared) {
    const double cases[][3] = {{0.5, 2, 60}, {0.9, 8, 60}, {1, 3, 120}, {0.7, 20, 30}};
    EACH (i, cases) {
        double restitution = cases[i][0], height = cases[i][1], rate = cases[i][2], peak = 0;
        RESET(t, .tick_rate = rate);
        lab_note("restitution %g", restitution);
        FLOOR(t, .restitution = restitution);
        idem_body ball = DYNAMIC(t, BALL(0.25, .restitution = 0.3), .at = {0, height + 0.25});
        double fall = sqrt(height / 5);
        lab_run(t, fall * rate + 3);
        for (int tick = 0; tick < fall * rate; tick++) {
            lab_run(t, 1);
            peak = fmax(peak, lab_position(t, ball).y - 0.25);
        }
        NEAR(peak, restitution * restitution * height, 10 * fall / rate); // one tick's fall
    }
}

TestInBoth(materials, a_slow_impact_does_not_bounce) {
    RESET(t, WEIGHTLESS);
    FLOOR(t, .restitution = 1);
    idem_body slow = DYNAMIC(t, BALL(0.5), .at = {0, 0.7}, .velocity = {0, -0.9});
    idem_body fast = DYNAMIC(t, BALL(0.5), .at = {3, 0.7}, .velocity = {0, -1.1});
    lab_run(t, 40);
    NEAR(lab_velocity(t, slow).y, 0, 0.01);
    NEAR(lab_velocity(t, fast).y, 1.1, 0.01);
}

TestInBoth(materials, collisions_keep_momentum) {
    const double cases[][2] = {{1, 1}, {0.5, 7}, {0, 0.2}, {1, 1000}};
    EACH (i, cases) {
        double restitution = cases[i][0], ratio = cases[i][1];
        RESET(t, WEIGHTLESS, .sleep = false);
        lab_note("restitution %g, masses 1 to %g", restitution, ratio);
        idem_body a = DYNAMIC(t, BALL(0.4, .restitution = restitution), .velocity = {5});
        idem_body b = DYNAMIC(t, BALL(0.4, .density = ratio), .at = {2.345}, .velocity = {-1});
        lab_run(t, 60);
        NEAR(lab_velocity(t, a).x + ratio * lab_velocity(t, b).x, 5 - ratio, 1e-4 * (1 + ratio));
        NEAR(lab_velocity(t, b).x - lab_velocity(t, a).x, 6 * restitution, 0.06);
    }
}

TestInBoth(materials, a_conveyor_carries_along_its_own_frame) {
    idem_body belt =
        STATIC(t, BOX(1, 100, 100, .surface_velocity = {0, -2, 1}), .at = {0, -1}, .turn = {0, 0, PI / 2});
    idem_body box = DYNAMIC(t, BOX(0.5, 0.2, 0.5), .at = {0, 0.2});
    vec carried = {2, 0, t->d == 2 ? 0 : 1};
    lab_run(t, 12);
    NEAR(vec_length(lab_velocity(t, box)), 0.6 * 10 * 0.2, 0.05);
    lab_run(t, 60);
    NEAR_VEC(lab_velocity(t, box), carried, 0.005);
    OK(lab_set_surface_velocity(t, lab_shape_of(t, belt), V(0)));
    lab_run(t, 90);
    cr_expect(!lab_awake(t, box));

    OK(lab_set_surface_velocity(t, lab_shape_of(t, box), V(1.5))); // a tank's track
    lab_run(t, 60);
    NEAR_VEC(lab_velocity(t, box), V(-1.5), 0.005);
}

TestInBoth(materials, a_platform_carries_and_a_ram_pushes) {
    FLOOR(t);
    idem_body platform = KINEMATIC(t, BOX(3, 0.2, 3), .at = {0, 5}, .velocity = {1, 0.5});
    idem_body rider = DYNAMIC(t, CUBE(0.3), .at = {0, 5.5}, .velocity = {1, 0.5});
    idem_body ram = KINEMATIC(t, CUBE(0.5), .at = {0, 0.5});
    idem_body load = DYNAMIC(t, BOX(1, 0.4, 1, .density = 1e6), .at = {2, 0.4});
    for (int tick = 1; tick <= 180; tick++) {
        OK(lab_set_target(t, ram, V(tick / 60.0, 0.5), V(0)));
        lab_run(t, 1);
    }
    NEAR_VEC(vec_sub(lab_position(t, rider), lab_position(t, platform)), V(0, 0.5), 0.005);
    NEAR_VEC(lab_position(t, load), V(4.5, 0.4), 0.01);
}

TestInBoth(materials, locks_hold_in_contact) {
    RAMP(t, 0.4, .friction = 0);
    idem_body pinned = DYNAMIC(t, BALL(0.5), .at = {0, 2}, .locks = IDEM_LOCK_X);
    idem_body upright = DYNAMIC(t, CAPSULE(0.3, 0.6), .at = {-5, 0},
                                .locks = t->d == 2 ? IDEM_LOCK_ROTATION_Z : IDEM_LOCK_ROTATION);
    lab_run(t, 120);
    NEAR(lab_position(t, pinned).x, 0, 0);
    NEAR(lab_position(t, pinned).y, 0.5 / cos(0.4), 0.005);
    NEAR_VEC(lab_read(t, upright).turn, V(0), 0);
    NEAR(vec_length(lab_velocity(t, upright)), 20 * sin(0.4), 0.05);
}

TestInBoth(materials, a_tower_stands_and_sleeps) {
    FLOOR(t);
    idem_body top;
    for (int i = 0; i < 8; i++) {
        top = DYNAMIC(t, BOX(0.4, 0.3, 0.4), .at = {0.02 * (i % 2), 0.3 + 0.6 * i});
    }
    lab_run(t, 300);
    NEAR_VEC(lab_position(t, top), V(0.02, 4.5), 0.04);
    cr_expect(!lab_awake(t, top));
}

enum { HEAP = 12 };

static void drop_heap(lab *t, double x, idem_body heap[HEAP]) {
    STATIC(t, BOX(30, 1, 30), .at = {x, -1});
    for (int i = 0; i < HEAP; i++) {
        heap[i] = DYNAMIC(t, i % 3 ? CUBE(0.5) : CAPSULE(0.25, 0.25),
                          .at = {x + 0.375 * (i % 4), 0.75 + 1.25 * i, 0.125 * (i % 3)});
    }
}

static void expect_same_heaps(lab *t, const idem_body *heap, lab *other, const idem_body *twins, double x) {
    for (int i = 0; i < HEAP; i++) {
        lab_body here = lab_read(t, heap[i]), there = lab_read(other, twins[i]);
        NEAR_VEC(vec_sub(there.at, V(x)), here.at, 0);
        NEAR_VEC(there.turn, here.turn, 0);
        NEAR_VEC(there.velocity, here.velocity, 0);
    }
}

TestInBoth(materials, a_heap_falls_alike_far_from_the_origin) {
    lab far = {.d = t->d};
    idem_body heap[HEAP], twins[HEAP];
    RESET(&far);
    drop_heap(t, 0, heap);
    drop_heap(&far, -987654, twins);
    lab_run(t, 200);
    lab_run(&far, 200);
    expect_same_heaps(t, heap, &far, twins, -987654);
    lab_close(&far);
}

TestInBoth(materials, what_happens_far_away_changes_no_bit_of_a_heap) {
    lab busy = {.d = t->d};
    idem_body heap[HEAP], twins[HEAP], others[HEAP];
    RESET(&busy);
    drop_heap(t, 0, heap);
    drop_heap(&busy, 0, twins);
    drop_heap(&busy, 500, others);
    for (int tick = 0; tick < 240; tick++) {
        idem_body *victim = &others[tick % HEAP];
        if (tick % 7 == 0) {
            OK(idem_body_destroy(busy.world, *victim));
            *victim = DYNAMIC(&busy, BALL(0.4), .at = {500, 9}, .velocity = {0, -90}, .bullet = true);
        }
        OK(lab_impulse(&busy, *victim, V(0, 0.5), NULL));
        lab_run(t, 1);
        lab_run(&busy, 1);
    }
    expect_same_heaps(t, heap, &busy, twins, 0);
    lab_close(&busy);
}
