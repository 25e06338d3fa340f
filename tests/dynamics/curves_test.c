// Bodies that nothing slows, on the facets of curved ground, against the conservation of energy.
#include <stdlib.h>

#include "dynamics/lab.h"

#define RADIUS 3.0
#define GRAVITY 10

// A half-pipe about the z axis, as far as `angle` to either side of its lowest line: a chain or a mesh.
static const idem_asset *half_pipe(const lab *t, double facet, double angle) {
    uint32_t half = (uint32_t)(angle * RADIUS / facet) + 1, count = 2 * half + 1;
    idem_vec2 *points = calloc(count, sizeof *points);
    idem_vec3 *vertices = calloc(2 * (size_t)count, sizeof *vertices);
    uint32_t *corners = calloc(6 * (size_t)count, sizeof *corners);
    cr_assert(points && vertices && corners);
    for (size_t i = 0; i < count; i++) {
        vec at = vec_turn(V(0, -RADIUS, 0), V(0, 0, ((double)i - half) * facet / RADIUS));
        points[i] = fixed2(at);
        vertices[2 * i] = fixed3(V(at.x, at.y, -100));
        vertices[2 * i + 1] = fixed3(V(at.x, at.y, 100));
        const uint32_t square[6] = {0, 1, 2, 2, 1, 3};
        EACH (j, square) {
            corners[6 * i + j] = 2 * (uint32_t)i + square[j];
        }
    }
    idem_asset *asset = NULL;
    OK(t->d == 2
           ? idem_chain_create(points, count, false, NULL, &asset, NULL)
           : idem_mesh_create(vertices, 2 * (size_t)count, corners, 4 * (size_t)half, NULL, &asset, NULL));
    free(points);
    free(vertices);
    free(corners);
    return asset;
}

// A height field of 25 by 25 samples, whose height is `bend` times the square of the distance from its
// middle.
static idem_body add_paraboloid(lab *t, double cell, double bend) {
    idem_fx heights[25 * 25];
    for (int row = 0; row < 25; row++) {
        for (int column = 0; column < 25; column++) {
            heights[25 * row + column] = FIXED(bend * pow(cell * hypot(row - 12, column - 12), 2));
        }
    }
    idem_asset *asset = NULL;
    OK(idem_height_field_create(heights, 25, 25, fixed2(V(cell, cell)), NULL, &asset, NULL));
    return STATIC(t, ASSET(asset), .at = {-12 * cell, 0, -12 * cell});
}

static double energy_of(const lab *t, idem_body body, double lowest) {
    return lab_kinetic_energy(t, body) / lab_mass(t, body) + GRAVITY * (lab_position(t, body).y - lowest);
}

// The energy above that of rest at `lowest` never grows, and at least the share `kept` of it lasts.
static void expect_no_gain(lab *t, idem_body body, double lowest, int ticks, double kept) {
    double first = energy_of(t, body, lowest), most = first;
    for (int tick = 0; tick < ticks; tick += 10) {
        lab_run(t, 10);
        most = fmax(most, energy_of(t, body, lowest));
    }
    NEAR(most / first, 1, 0.02);
    cr_expect_gt(energy_of(t, body, lowest) / first, kept, "%s", lab_noted());
}

static vec swung(double distance, double angle) {
    return vec_turn(V(0, -distance, 0), V(0, 0, angle));
}

TestInBoth(curves, a_ball_in_a_half_pipe_gains_no_energy) {
    const struct {
        double facet, radius, angle, friction;
        uint32_t tick_rate;
        double kept;
    } cases[] = {{0.015, 0.5, 0.3, 0.6, 60, 0.85}, {0.01, 0.1, 0.3, 0, 60, 0.85},
                 {0.06, 0.03, 0.3, 0.6, 60, 0.85}, {0.015, 0.1, 0.05, 0.6, 60, 0.75},
                 {0.03, 0.2, 0.3, 0.6, 30, 0.8},   {0.03, 0.2, 0.3, 0.6, 120, 0.9},
                 {0.03, 0.1, 1.2, 0.6, 60, 0.75}};
    EACH (i, cases) {
        lab_note("case %zu", i);
        RESET(t, .tick_rate = cases[i].tick_rate);
        double distance = RADIUS - cases[i].radius, sag = pow(cases[i].facet, 2) / 8 / RADIUS;
        STATIC(t, ASSET(half_pipe(t, cases[i].facet, cases[i].angle + 0.2)));
        idem_body ball = DYNAMIC(t, BALL(cases[i].radius, .friction = cases[i].friction),
                                 .at = swung(distance - sag, cases[i].angle));
        expect_no_gain(t, ball, -distance, 10 * (int)cases[i].tick_rate, cases[i].kept);
    }
}

TestInBoth(curves, the_ball_may_be_made_before_the_ground_and_the_ground_may_be_turned) {
    idem_body ball = DYNAMIC(t, BALL(0.2), .at = vec_turn(swung(RADIUS - 0.2, 0.3), V(0, t->d == 3, 0)));
    STATIC(t, ASSET(half_pipe(t, 0.02, 0.8)), .turn = t->d == 2 ? V(0, 0, 0.3) : V(0, 1, 0));
    expect_no_gain(t, ball, 0.2 - RADIUS, 600, 0.85);
}

TestInBoth(curves, a_box_that_slides_in_a_half_pipe_gains_no_energy) {
    double distance = sqrt(RADIUS * RADIUS - 0.2 * 0.2) - 0.1;
    STATIC(t, ASSET(half_pipe(t, 0.015, 0.7)));
    idem_body box =
        DYNAMIC(t, BOX(0.2, 0.1, 0.2, .friction = 0), .at = swung(distance, 0.5), .turn = {0, 0, 0.5});
    expect_no_gain(t, box, -distance, 600, 0.75);
}

Test(curves, logs_that_roll_in_a_half_pipe_gain_no_energy) {
    lab *t = &(lab){.d = 3};
    const lab_shape logs[] = {CYLINDER(0.2, 0.2), CAPSULE(0.2, 0.2)};
    EACH (i, logs) {
        lab_note("log %zu", i);
        RESET(t);
        STATIC(t, ASSET(half_pipe(t, 0.04, 0.4)));
        idem_body log = DYNAMIC(t, logs[i], .at = swung(RADIUS - 0.2, 0.15), .turn = {PI / 2, 0, 0});
        expect_no_gain(t, log, 0.2 - RADIUS, 600, 0.8);
    }
    lab_close(t);
}

Test(curves, a_ball_that_runs_along_a_gutter_swings_no_wider_and_keeps_its_speed) {
    lab *t = &(lab){.d = 3};
    RESET(t);
    STATIC(t, ASSET(half_pipe(t, 0.015, 0.5)));
    vec start = swung(RADIUS - 0.5, 0.3);
    idem_body ball = DYNAMIC(t, BALL(0.5, .friction = 0), .at = start, .velocity = {0, 0, 5});
    for (int tick = 0; tick < 600; tick++) {
        lab_run(t, 1);
        cr_assert_lt(fabs(lab_position(t, ball).x), 1.01 * start.x);
    }
    NEAR(lab_velocity(t, ball).z, 5, 0.01);
    lab_close(t);
}

Test(curves, a_ball_that_circles_in_a_height_field_gains_no_energy) {
    lab *t = &(lab){.d = 3};
    RESET(t);
    add_paraboloid(t, 0.04, 0.25);
    idem_body ball =
        DYNAMIC(t, BALL(0.05), .at = {0.3, 0.074, 0}, .velocity = {0, 0, 0.3}, .spin = {6, 0, 0});
    expect_no_gain(t, ball, 0.05, 600, 0.6);
    lab_close(t);
}

Test(curves, a_box_that_rocks_on_a_dome_comes_to_rest) {
    lab *t = &(lab){.d = 3};
    for (int i = 0; i < 4; i++) {
        RESET(t);
        add_paraboloid(t, 0.04, -0.6);
        idem_body box = DYNAMIC(t, CUBE(0.2), .at = {0.02 + 0.01 * i, 0.22, 0.03}, .turn = {0, 0.4 * i, 0});
        lab_run(t, 1200);
        cr_expect_not(lab_awake(t, box), "box %d", i);
        NEAR(lab_position(t, box).y, 0.2, 0.01);
    }
    lab_close(t);
}
