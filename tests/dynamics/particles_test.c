// Particles against mechanics.
#include "dynamics/rope_kit.h"

static idem_swarm swarm_of(lab *t, double restitution, double friction) {
    idem_swarm_def def = idem_swarm_def_default();
    def.restitution = FIXED(restitution);
    def.friction = FIXED(friction);
    return idem_swarm_create(t->world, &def);
}

static idem_status emit(lab *t, idem_swarm swarm, vec at, vec velocity, double lifetime) {
    idem_particle particle = {lab_vector(t, at), lab_vector(t, velocity), FIXED(0.01), FIXED(lifetime), 7};
    return idem_swarm_emit(t->world, swarm, &particle, 1);
}

static idem_particle first_of(const lab *t, idem_swarm swarm) {
    idem_particle particle;
    size_t count;
    OK(idem_swarm_particles(t->world, swarm, &particle, 1, &count, NULL));
    cr_assert_gt(count, 0);
    return particle;
}

static vec place_of(const lab *t, idem_swarm swarm) {
    return vec_of(first_of(t, swarm).position);
}

TestInBoth(particles, fly_on_a_parabola_and_expire) {
    idem_swarm swarm = swarm_of(t, 0, 0);
    OK(emit(t, swarm, V(1, 2), V(3, 20), 2));
    OK(emit(t, swarm, V(0), V(0), 0.5));
    size_t count;
    for (int tick = 1; tick <= 120; tick++) {
        lab_run(t, 1);
        OK(idem_swarm_particles(t->world, swarm, NULL, 0, &count, NULL));
        NEAR((double)count, (tick < 30) + (tick < 120), 0);
        if (tick == 90) {
            NEAR_VEC(place_of(t, swarm), V(5.5, 2 + 30 - 11.25), 1e-6);
            NEAR(REAL(first_of(t, swarm).lifetime), 0.5, 1e-9);
        }
    }
}

TestInBoth(particles, reach_their_terminal_speed) {
    idem_swarm_def def = idem_swarm_def_default();
    def.damping = FIXED(5);
    idem_swarm swarm = idem_swarm_create(t->world, &def);
    OK(emit(t, swarm, V(0), V(4), 10));
    lab_run(t, 240);
    NEAR_VEC(vec_of(first_of(t, swarm).velocity), V(0, -2), 1e-5);
    NEAR(place_of(t, swarm).x, 0.8, 0.002);
}

TestInBoth(particles, bounce_slide_rest_and_notice_edits) {
    for (int kind = 0; kind < GROUND_KINDS; kind++) {
        RESET(t);
        idem_body ground = ground_of_kind(t, kind);
        idem_swarm bouncing = swarm_of(t, 0.6, 0.6), sliding = swarm_of(t, 0, 0.15);
        OK(emit(t, bouncing, V(20.1, 7.01, 4.1), V(0), 100));
        OK(emit(t, sliding, V(17.5, 3.01, 3.9), V(4), 100));
        lab_run(t, 60);
        double highest = 0;
        for (int tick = 0; tick < 240; tick++) {
            lab_run(t, 1);
            highest = fmax(highest, place_of(t, bouncing).y);
        }
        NEAR(highest, 3.01 + 4 * 0.36, 0.01);
        NEAR(place_of(t, sliding).x, 17.5 + 16 / (2 * 0.3 * 10), 0.02);
        NEAR(place_of(t, bouncing).y, 3.01, 0.001);
        NEAR_VEC(vec_of(first_of(t, bouncing).velocity), V(0), 0);
        if (kind >= GROUND_GRID)
            land_brush(t, ground, BALL(2), V(20, 3, 4), 0);
        else
            OK(idem_body_set_enabled(t->world, ground, false));
        lab_run(t, 30);
        NEAR(place_of(t, bouncing).y, 3.01 - 1.25, 0.01);
    }
}

TestInBoth(particles, rise_through_a_one_way_conveyor_and_ride_it) {
    STATIC(t, BOX(20, 0.05, 4, .one_way = {0, 1}, .surface_velocity = {1}), .at = {0, -0.05});
    idem_swarm swarm = swarm_of(t, 0, 0.6);
    OK(emit(t, swarm, V(0, -0.5), V(0, 6), 10));
    lab_run(t, 30);
    NEAR_VEC(place_of(t, swarm), V(0, -0.5 + 3 - 1.25), 1e-6);
    lab_run(t, 120);
    NEAR(place_of(t, swarm).y, 0.01, 0.001);
    NEAR_VEC(vec_of(first_of(t, swarm).velocity), V(1), 1e-4);
}

TestInBoth(particles, never_tunnel) {
    enum { COUNT = 300 };
    idem_particle sparks[COUNT];
    for (int kind = 0; kind < GROUND_KINDS; kind++) {
        RESET(t);
        ground_of_kind(t, kind);
        idem_swarm swarm = swarm_of(t, 0.1, 100);
        EACH (i, sparks) {
            vec velocity = vec_add(lab_random_vec(t, 4), V(0, -lab_random(t, 10, 490)));
            sparks[i] = (idem_particle){lab_vector(t, V(20, lab_random(t, 3, 5), 4)), lab_vector(t, velocity),
                                        FIXED(i % 2 ? 0.001 : 0.03), FIXED(9), i};
        }
        OK(idem_swarm_emit(t->world, swarm, sparks, COUNT));
        lab_run(t, 30);
        size_t count;
        OK(idem_swarm_particles(t->world, swarm, sparks, COUNT, &count, NULL));
        NEAR((double)count, COUNT, 0);
        double lowest = INFINITY;
        EACH (i, sparks)
            lowest = fmin(lowest, REAL(sparks[i].position.y - sparks[i].radius));
        cr_expect_gt(lowest, 2.999, "%s: %g", lab_noted(), lowest);
    }
}

TestInBoth(particles, meet_a_shape_that_appears_in_their_way) {
    RESET(t, WEIGHTLESS);
    idem_swarm swarm = swarm_of(t, 1, 0);
    OK(emit(t, swarm, V(0), V(30), 10));
    lab_run(t, 2);
    STATIC(t, BALL(0.49), .at = {3.5});
    lab_run(t, 10);
    NEAR_VEC(place_of(t, swarm), V(0), 0.001);
}

TestInBoth(particles, are_struck_by_a_moving_body) {
    FLOOR(t);
    idem_swarm swarm = swarm_of(t, 0.5, 0);
    OK(emit(t, swarm, V(0, 0.01), V(0), 10));
    lab_run(t, 40);
    KINEMATIC(t, BOX(0.05, 1, 1), .at = {-5, 0.5}, .velocity = {40});
    lab_run(t, 12);
    NEAR(REAL(first_of(t, swarm).velocity.x), 60, 0.01);
}

TestInBoth(particles, stay_buried_until_they_are_dug_out) {
    idem_body ground = STATIC(t, ASSET(PLAIN(t)));
    idem_swarm swarm = swarm_of(t, 0, 0.5);
    OK(emit(t, swarm, V(20, 2, 4), V(1), 10));
    lab_run(t, 10);
    NEAR(place_of(t, swarm).y, 2, 0);
    land_brush(t, ground, CUBE(1), V(20, 2, 4), 0);
    lab_run(t, 60);
    NEAR(place_of(t, swarm).y, 1.01, 0.001);
}

TestInBoth(particles, refuse_bad_input_and_change_nothing) {
    idem_swarm swarm = swarm_of(t, 0, 0), other = swarm_of(t, 0, 0);
    OK(emit(t, swarm, V(0), V(0), 1));
    OK(emit(t, other, V(2), V(0), 1));
    uint64_t hash = idem_world_hash(t->world);
    cr_expect_eq(emit(t, swarm, V(0), V(501), 1), IDEM_INVALID);
    cr_expect_str_eq(idem_world_error(t->world)->message,
                     "particles[0].velocity.x is 501, outside -500 to 500");
    cr_expect_eq(emit(t, swarm, V(0), V(0), 0), IDEM_INVALID);
    cr_expect_eq(idem_swarm_emit(t->world, swarm, NULL, 1), IDEM_INVALID);
    cr_expect(idem_swarm_is_null(swarm_of(t, 2, 0)));
    cr_expect_eq(idem_world_hash(t->world), hash);
    OK(idem_swarm_destroy(t->world, swarm));
    cr_expect_eq(idem_swarm_clear(t->world, swarm), IDEM_STALE_HANDLE);
    NEAR_VEC(place_of(t, other), V(2), 0);
}
