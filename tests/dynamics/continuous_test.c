// Continuous collision: nothing tunnels, and nothing catches on a floor that it only slides over.
#include "dynamics/lab.h"

enum ground { THIN_BOX, SHEET, FIELD, TILES };

// Level ground with its top at y = 0, reaching 40 m each way.
static void lay_ground(lab *t, enum ground ground, double friction) {
    if (ground == THIN_BOX) {
        STATIC(t, BOX(40, 0.005, 40, .friction = friction), .at = {0, -0.005});
    } else if (ground == FIELD && t->d == 3) {
        STATIC(t, ASSET(lab_field(40, 2), .friction = friction), .at = {-40, 0, -40});
    } else if (ground != TILES) {
        STATIC(t,
               ASSET(lab_sheet(t, ground == SHEET ? 20 : 80, ground == SHEET ? 4 : 1), .friction = friction));
    }
    for (int i = 0; ground == TILES && i < 80; i++) {
        STATIC(t, BOX(0.5, 0.1, 40, .friction = friction), .at = {i - 39.5, -0.1});
    }
}

static lab_shape missile(const lab *t, int kind) {
    const lab_shape shapes[] = {BALL(0.005),
                                BALL(0.3),
                                CUBE(0.01),
                                BOX(0.4, 0.02, 0.2),
                                CAPSULE(0.02, 0.5),
                                HULL(0.1, 0.2, 0.05),
                                t->d == 3 ? CYLINDER(0.2, 0.02) : CUBE(1)};
    lab_shape shape = shapes[kind % LENGTH_OF(shapes)];
    shape.density = 1000;
    return shape;
}

static bool is_over_ground(vec at) {
    return fabs(at.x) < 38 && fabs(at.z) < 38;
}

TestInBoth(continuous, nothing_tunnels_at_any_speed_angle_or_spin) {
    for (enum ground ground = THIN_BOX; ground <= TILES; ground++) {
        RESET(t);
        lay_ground(t, ground, 0.6);
        for (int shot = 0; shot < 70; shot++) {
            vec aim = lab_random_vec(t, 1);
            aim.y = -lab_random(t, 0.1, 1);
            vec velocity = vec_scale(aim, 500 * pow(lab_random(t, 0.15, 1), 2) / vec_length(aim));
            vec turn = lab_random_turn(t);
            vec spin = vec_scale(lab_random_turn(t), shot % 3 * 40);
            lab_shape shape = missile(t, shot);
            shape.restitution = shot % 2 * 0.5;
            idem_body body = DYNAMIC(t, shape, .at = {0, lab_random(t, 1.5, 2.5)}, .turn = turn,
                                     .velocity = velocity, .spin = spin);
            for (int tick = 0; tick < 30 && is_over_ground(lab_position(t, body)); tick++) {
                cr_assert_gt(lab_position(t, body).y, -1e-3, "shot %d at ground %d, tick %d", shot, ground,
                             tick);
                lab_run(t, 1);
            }
            OK(idem_body_destroy(t->world, body));
        }
    }
}

TestInBoth(continuous, a_closed_room_keeps_what_ricochets_in_it) {
    RESET(t, WEIGHTLESS);
    for (int wall = 0; wall < 2 * t->d; wall++) {
        vec turn = wall < 4 ? V(0, 0, wall * PI / 2) : V(wall == 4 ? PI / 2 : -PI / 2);
        STATIC(t, wall % 2 ? BOX(3, 0.005, 3) : ASSET(lab_sheet(t, 3, 2)), .at = vec_turn(V(0, -3), turn),
               .turn = turn);
    }
    idem_body bodies[21];
    EACH (i, bodies) {
        lab_shape shape = missile(t, i);
        shape.restitution = 1;
        shape.layers = 2;
        shape.mask = 1;
        bodies[i] = DYNAMIC(t, shape, .velocity = lab_random_vec(t, 280));
    }
    lab_run(t, 200);
    EACH (i, bodies) {
        vec at = lab_position(t, bodies[i]);
        cr_expect_lt(fmax(fabs(at.x), fmax(fabs(at.y), fabs(at.z))), 3, "body %zu", i);
    }
}

static double energy_of(const lab *t, idem_body body) {
    return lab_kinetic_energy(t, body) / lab_mass(t, body) + 10 * lab_centre(t, body).y;
}

// Its landings are swept while it spins about its length, and one end may sink before the other has a
// contact.
TestInBoth(continuous, a_dropped_wire_gains_no_energy_and_falls_asleep) {
    for (uint32_t rate = 30; rate <= 60; rate += 30) {
        RESET(t, .tick_rate = rate, .substeps = rate / 15);
        FLOOR(t);
        idem_body wires[40];
        EACH (i, wires) {
            wires[i] = DYNAMIC(t, BOX(1, 0.005, 0.005, .density = 1000, .layers = 2, .mask = 1), .at = {0, 3},
                               .turn = lab_random_turn(t));
        }
        for (uint32_t tick = 0; tick < 8 * rate; tick++) {
            lab_run(t, 1);
            EACH (i, wires) {
                cr_assert_lt(energy_of(t, wires[i]), 30.1, "wire %zu at %u Hz, tick %u", i, rate, tick);
            }
        }
        EACH (i, wires) {
            cr_expect(!lab_awake(t, wires[i]), "wire %zu at %u Hz is awake", i, rate);
        }
    }
}

TestInBoth(continuous, no_shape_of_a_tumbling_body_leaves_a_room) {
    const vec ends[] = {{0.6, 0, 0}, {-0.6, 0, 0}};
    for (uint32_t rate = 10; rate <= 60; rate += 50) {
        RESET(t, .tick_rate = rate);
        for (int wall = 0; wall < 2 * t->d; wall++) {
            vec turn = wall < 4 ? V(0, 0, wall * PI / 2) : V(wall == 4 ? PI / 2 : -PI / 2);
            STATIC(t, BOX(4, 0.005, 4), .at = vec_turn(V(0, -4), turn), .turn = turn);
        }
        idem_body dumbbells[16];
        EACH (i, dumbbells) {
            lab_shape end = BALL(0.05, .offset = ends[0], .restitution = i % 2 * 0.9, .layers = 2, .mask = 1);
            vec velocity = lab_random_vec(t, 280);
            dumbbells[i] =
                DYNAMIC(t, end, .velocity = velocity, .spin = vec_scale(lab_random_turn(t), 6.0 * i));
            end.offset = ends[1];
            lab_attach(t, dumbbells[i], end);
        }
        lab_run(t, 60);
        for (size_t i = 0; i < 2 * LENGTH_OF(dumbbells); i++) {
            lab_body body = lab_read(t, dumbbells[i / 2]);
            vec at = vec_add(body.at, vec_turn(ends[i % 2], body.turn));
            cr_expect_lt(fmax(fabs(at.x), fmax(fabs(at.y), fabs(at.z))), 4, "body %zu at %u Hz", i / 2, rate);
        }
    }
}

TestInBoth(continuous, a_heavy_body_presses_nothing_through) {
    for (int i = 0; i < 4 * 6; i++) {
        RESET(t);
        lay_ground(t, i / 6, 0.6);
        idem_body victim = DYNAMIC(t, missile(t, i % 6), .at = {0.3, 0.55, 0.2});
        lab_run(t, 40);
        DYNAMIC(t, BOX(3, 1, 3, .density = 1e5), .at = {0, 2.2}, .velocity = {0, i % 2 ? -5 : -25});
        for (int tick = 0; tick < 60 && is_over_ground(lab_position(t, victim)); tick++) {
            cr_assert_gt(lab_position(t, victim).y, -1e-3, "shape %d on ground %d, tick %d", i % 6, i / 6,
                         tick);
            lab_run(t, 1);
        }
    }
}

TestInBoth(continuous, a_fast_body_stops_at_the_surface_and_bounces_in_full) {
    const double speeds[] = {7, 33, 140, 499};
    EACH (i, speeds) {
        for (enum ground ground = THIN_BOX; ground <= FIELD; ground++) {
            RESET(t, WEIGHTLESS);
            lab_note("%g m/s at ground %d", speeds[i], ground);
            lay_ground(t, ground, 0);
            idem_body dead = DYNAMIC(t, BALL(0.05), .at = {0.3, 1.234, 0.4}, .velocity = {0, -speeds[i]});
            idem_body lively = DYNAMIC(t, BALL(0.05, .restitution = 1), .at = {5.3, 1.234, 0.4},
                                       .velocity = {0, -speeds[i]});
            lab_run(t, 20);
            NEAR_VEC(lab_position(t, dead), V(0.3, 0.05, t->d == 2 ? 0 : 0.4), 0.005);
            NEAR_VEC(lab_velocity(t, lively), V(0, speeds[i]), 0.01 * speeds[i]);
        }
    }
}

TestInBoth(continuous, sliding_and_rolling_never_hitch) {
    const double speeds[] = {0.7, 2.3, 6.7, 30, 150};
    for (int i = 0; i < 4 * 3 * 5; i++) {
        enum ground ground = i / 15;
        double speed = speeds[i % 5];
        int kind = i / 5 % 3;
        RESET(t);
        lab_note("shape %d at %g m/s on ground %d", kind, speed, ground);
        lay_ground(t, ground, 0.6);
        lab_shape shape = kind == 0 ? CUBE(0.2, .friction = 0) : BALL(0.2, .friction = kind - 1);
        idem_body body = DYNAMIC(t, shape, .at = {-35, 0.2, 0.3}, .velocity = {speed},
                                 .spin = {0, 0, kind == 2 ? -speed / 0.2 : 0});
        int ticks = fmin(60 * 70 / speed, 120);
        double lift = 0;
        for (int tick = 0; tick < ticks; tick++) {
            lab_run(t, 1);
            lift = fmax(lift, fabs(lab_position(t, body).y - 0.2));
        }
        NEAR(lab_position(t, body).x + 35, speed * ticks / 60, 0.005 * speed * ticks / 60);
        NEAR(lift, 0, 0.005);
    }
}

TestInBoth(continuous, a_low_step_between_tiles_is_still_felt) {
    STATIC(t, CUBE(1), .at = {-1, -1});
    STATIC(t, CUBE(1), .at = {1, -0.99});
    idem_body slab = DYNAMIC(t, BOX(0.4, 0.1, 0.4, .friction = 0), .at = {-1, 0.1}, .velocity = {0.5});
    lab_run(t, 120);
    NEAR_VEC(lab_position(t, slab), V(-0.4, 0.1), 0.01);
}

TestInBoth(continuous, a_near_miss_and_the_back_of_a_sheet_cost_no_time) {
    RESET(t, WEIGHTLESS);
    STATIC(t, CUBE(1), .at = {10, 21.13});
    STATIC(t, ASSET(lab_sheet(t, 4, 2)));
    idem_body passing = DYNAMIC(t, BALL(0.1), .at = {0, 20}, .velocity = {240});
    idem_body rising = DYNAMIC(t, BALL(0.1), .at = {0.5, -6, 0.2}, .velocity = {0, 240});
    lab_run(t, 4);
    NEAR(lab_position(t, passing).x, 16, 1e-6);
    NEAR(lab_position(t, rising).y, 10, 1e-6);
}

TestInBoth(continuous, a_spinning_rod_does_not_swing_through_a_post) {
    RESET(t, WEIGHTLESS);
    STATIC(t, BOX(0.02, 0.02, 1), .at = {1.5, 0.7});
    idem_body rod = DYNAMIC(t, BOX(2, 0.02, 0.02), .spin = {0, 0, 50}, .locks = IDEM_LOCK_X | IDEM_LOCK_Y);
    double furthest = 0;
    for (int tick = 0; tick < 10; tick++) {
        lab_run(t, 1);
        furthest = fmax(furthest, lab_read(t, rod).turn.z);
    }
    NEAR(furthest, atan2(0.68, 1.52) - 0.02 / hypot(0.68, 1.52), 0.01);
}

TestInBoth(continuous, a_bullet_passes_through_no_moving_body) {
    const double speeds[][2] = {{400, 0}, {90, -60}, {450, -450}, {300, 100}, {0.5, -200}, {0, -30}};
    for (int i = 0; i < 3 * 6 * 4; i++) {
        const double *speed = speeds[i / 3 % 6];
        RESET(t, WEIGHTLESS, .sleep = false);
        lab_note("case %d: %g m/s at a plate at %g m/s", i, speed[0], speed[1]);
        idem_body bullet =
            DYNAMIC(t, i % 2 ? BALL(0.02) : CUBE(0.03), .velocity = {speed[0]}, .bullet = true);
        idem_body plate =
            BODY(t, BOX(0.01, 2, 2, .density = 100), .type = i % 3 ? IDEM_DYNAMIC : IDEM_KINEMATIC,
                 .at = {lab_random(t, 2, 9)}, .velocity = {speed[1]}, .bullet = i % 3 == 2);
        for (int tick = 0; tick < 30; tick++) {
            lab_run(t, 1);
            cr_assert_lt(lab_position(t, bullet).x, lab_position(t, plate).x, "%s", lab_noted());
        }
        cr_expect_geq(lab_count(t, IDEM_EVENT_HIT), 1, "%s", lab_noted());
    }
}

TestInBoth(continuous, bullets_that_meet_exchange_their_speeds) {
    for (int i = 0; i < 20; i++) {
        RESET(t, WEIGHTLESS);
        double speed = lab_random(t, 50, 450), other = lab_random(t, -450, 20);
        lab_note("%g and %g m/s", speed, other);
        idem_body a = DYNAMIC(t, BALL(0.03, .restitution = 1), .velocity = {speed}, .bullet = true);
        idem_body b =
            DYNAMIC(t, BALL(0.03), .at = {lab_random(t, 1, 9)}, .velocity = {other}, .bullet = true);
        lab_run(t, 30);
        NEAR(lab_velocity(t, a).x, other, 0.01 * (speed - other));
        NEAR(lab_velocity(t, b).x, speed, 0.01 * (speed - other));
    }
}

TestInBoth(continuous, a_bullet_gives_its_momentum_to_a_sleeper_and_none_through_a_wall) {
    RESET(t, WEIGHTLESS);
    STATIC(t, BOX(0.01, 1, 1), .at = {3, 10});
    idem_body open = DYNAMIC(t, CUBE(0.5), .at = {5}, .asleep = true);
    idem_body covered = DYNAMIC(t, CUBE(0.5), .at = {5, 10}, .asleep = true);
    idem_body bullet = DYNAMIC(t, BALL(0.05, .density = 10), .velocity = {400}, .bullet = true);
    DYNAMIC(t, BALL(0.05), .at = {0, 10}, .velocity = {400}, .bullet = true);
    lab_run(t, 10);
    double mass = lab_mass(t, bullet);
    NEAR(lab_velocity(t, open).x + mass * lab_velocity(t, bullet).x, 400 * mass, 0.4 * mass);
    NEAR(lab_velocity(t, open).x, 400 * mass / (1 + mass), 4 * mass);
    cr_expect(!lab_awake(t, covered));
}
