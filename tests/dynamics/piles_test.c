// Many bodies at once: nothing is lost, nothing gains energy, nothing creeps, and all falls asleep.
#include "dynamics/lab.h"

#include <stdlib.h>

// The checked build is some fifty times slower, and what it looks for does not need the numbers.
#ifdef IDEM_CHECKED
#define CROWD(count) ((count) / 10)
#else
#define CROWD(count) (count)
#endif

static lab_shape any_shape(lab *t) {
    const lab_shape shapes[] = {BALL(0.25), CAPSULE(0.15, 0.15), CUBE(0.22), HULL(0.25, 0.15, 0.2),
                                CYLINDER(0.2, 0.2)};
    lab_shape shape = shapes[(int)lab_random(t, 0, t->d == 2 ? 3.999 : 4.999)];
    shape.density = lab_random(t, 1, 3);
    shape.rolling_resistance = 0.05; // or a ball on a level spot would rightly roll for ever
    return shape;
}

static double total_energy(const lab *t, const idem_body *bodies, int count) {
    double sum = 0;
    for (int i = 0; i < count; i++) {
        sum += lab_kinetic_energy(t, bodies[i]) + 10 * lab_mass(t, bodies[i]) * lab_centre(t, bodies[i]).y;
    }
    return sum;
}

static void drop_and_settle(lab *t, int count, int columns, double from_height, double half_width) {
    idem_body *bodies = calloc((size_t)count, sizeof *bodies);
    double mass = 0;
    for (int i = 0; i < count; i++) {
        int layer = t->d == 2 ? i / columns : i / columns / columns;
        vec place = {i % columns - (columns - 1) / 2.0, layer, i / columns % columns - (columns - 1) / 2.0};
        vec at = vec_add(vec_add(vec_scale(place, 0.85), lab_random_vec(t, 0.03)), V(0, from_height, 0));
        lab_shape shape = any_shape(t);
        bodies[i] = DYNAMIC(t, shape, .at = at, .turn = lab_random_turn(t));
        mass += lab_mass(t, bodies[i]);
    }
    double lowest = total_energy(t, bodies, count);
    size_t moving = 1;
    for (int second = 0; second < 60 && moving > 0; second++) {
        for (int tick = 0; tick < 60; tick++) {
            OK(idem_world_step(t->world));
        }
        // Undoing overlaps may lift the pile, by a few millimetres.
        double now = total_energy(t, bodies, count);
        cr_assert_leq(now, lowest + 10 * mass * 0.005, "it gains energy in second %d", second);
        lowest = fmin(lowest, now);
        idem_world_moved_bodies(t->world, &moving);
    }
    cr_expect_eq(moving, 0, "%zu bodies are awake after a minute", moving);
    for (int i = 0; i < count; i++) {
        vec at = lab_position(t, bodies[i]);
        cr_assert(at.y > 0.1 && fabs(at.x) < half_width && fabs(at.z) < half_width, "body %d is lost", i);
    }
    free(bodies);
}

TestInBoth(piles, mixed_bodies_settle_in_a_bin) {
    double half = t->d == 2 ? 40 : 8;
    FLOOR(t);
    for (int side = -1; side <= 1; side += 2) {
        STATIC(t, BOX(1, 20, half + 2), .at = {side * (half + 1), 20, 0});
        if (t->d == 3) {
            STATIC(t, BOX(half + 2, 20, 1), .at = {0, 20, side * (half + 1)});
        }
    }
    drop_and_settle(t, CROWD(2000), t->d == 2 ? 90 : 18, 1, half);
}

Test(piles, mixed_bodies_settle_in_a_rough_bowl) {
    enum { SIDE = 49 };
    static idem_fx heights[SIDE * SIDE];
    lab *t = &(lab){.d = 3};
    RESET(t);
    for (int i = 0; i < SIDE * SIDE; i++) {
        int row = i / SIDE;
        double from_middle = hypot(i % SIDE - 24, row - 24) / 2;
        heights[i] = FIXED(0.0007 * pow(from_middle, 4) + lab_random(t, 0, 0.1));
    }
    idem_asset *bowl;
    OK(idem_height_field_create(heights, SIDE, SIDE, IDEM_VEC2(0.5, 0.5), NULL, &bowl, NULL));
    STATIC(t, ASSET(bowl), .at = {-12, 0, -12});
    drop_and_settle(t, CROWD(500), 10, 2, 12);
    lab_close(t);
}

// Always sweeping the contacts in one order would make it lean, and biased rounding would make it walk.
TestInBoth(piles, a_pyramid_neither_leans_nor_creeps) {
    enum { BASE = 24 };
    RESET(t, .sleep = false);
    FLOOR(t);
    idem_body top = {0};
    for (int row = 0; row < BASE; row++) {
        for (int i = 0; i < BASE - row; i++) {
            top = DYNAMIC(t, CUBE(0.5), .at = {i - (BASE - 1 - row) / 2.0, row + 0.5, 0});
        }
    }
    lab_run(t, 300);
    vec settled = lab_position(t, top);
    NEAR(hypot(settled.x, settled.z), 0, 0.005);
    lab_run(t, CROWD(1500));
    NEAR_VEC(lab_position(t, top), settled, 0.001);
}

TestInBoth(piles, towers_of_small_cubes_stand_and_smaller_ones_with_more_substeps) {
    const double cases[][2] = {{0.05, 4}, {0.025, 8}, {0.01, 16}};
    EACH (i, cases) {
        double half = cases[i][0];
        RESET(t, .sleep = false, .substeps = cases[i][1]);
        lab_note("half side %g", half);
        FLOOR(t);
        idem_body top = {0};
        for (int level = 0; level < 10; level++) {
            top = DYNAMIC(t, CUBE(half), .at = {level % 2 * half / 20, (2 * level + 1) * half});
        }
        lab_run(t, 600);
        NEAR_VEC(lab_position(t, top), V(0, 19 * half), half / 2);
    }
}

// More contacts on one body than there are colours.
TestInBoth(piles, a_plank_bears_a_hundred_boxes_alike_on_all_lanes) {
    uint64_t hash = 0;
    for (idem_lanes lanes = IDEM_LANES_SCALAR; lanes <= IDEM_LANES_NEON; lanes++) {
        if (!idem_lanes_available(lanes)) {
            continue;
        }
        RESET(t, .lanes = lanes);
        FLOOR(t);
        DYNAMIC(t, BOX(30, 0.5, 2), .at = {0, 0.5, 0});
        idem_body last = {0};
        for (int i = 0; i < 100; i++) {
            last = DYNAMIC(t, CUBE(0.25), .at = {0.6 * i - 29.7, 1.3, 0});
        }
        lab_run(t, 120);
        NEAR_VEC(lab_position(t, last), V(29.7, 1.25, 0), 0.005);
        cr_expect(!lab_awake(t, last));
        hash = lanes == IDEM_LANES_SCALAR ? idem_world_hash(t->world) : hash;
        cr_expect_eq(idem_world_hash(t->world), hash, "%s differs from scalar", idem_lanes_name(lanes));
    }
}

Test(piles, rolling_resistance_stills_a_box_that_rocks_on_a_dome) {
    enum { SIDE = 25 };
    idem_fx heights[SIDE * SIDE];
    for (int i = 0; i < SIDE * SIDE; i++) {
        int row = i / SIDE;
        heights[i] = FIXED(-0.6 * pow(0.04 * hypot(i % SIDE - 12, row - 12), 2));
    }
    lab *t = &(lab){.d = 3};
    for (int i = 0; i < 6; i++) {
        RESET(t);
        idem_asset *dome;
        OK(idem_height_field_create(heights, SIDE, SIDE, IDEM_VEC2(0.04, 0.04), NULL, &dome, NULL));
        STATIC(t, ASSET(dome), .at = {-0.48, 0, -0.48});
        idem_body box = DYNAMIC(t, CUBE(0.2, .rolling_resistance = 0.05), .at = {0.01 * i + 0.02, 0.22, 0.03},
                                .turn = {0, 0.4 * i, 0});
        lab_run(t, 300);
        cr_expect_not(lab_awake(t, box), "box %d", i);
        NEAR(lab_position(t, box).y, 0.2, 0.02);
    }
    lab_close(t);
}
