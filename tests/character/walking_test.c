// Characters on still ground: sliding, steps, snapping, one-way shapes, overlaps and changes of shape.
#include "character/walker.h"
#include "dynamics/land.h"

static lab_shape figure(size_t index) {
    const lab_shape figures[] = {PERSON, ROBOT, BALL(0.9), CAPSULE(0.15, 0.5)};
    return figures[index];
}

#define EACH_FIGURE(index) for (size_t index = 0; index < 4; index++)

static const double speeds[] = {0.3, 3, 25};

TestInBoth(walking, tiles_and_facets_have_no_seams) {
    EACH_FIGURE(f) {
        for (int ground = 0; ground < 4; ground++) {
            RESET(t);
            lab_note("figure %d, ground %d", (int)f, ground);
            double far = f % 2 ? 900000 : 0;
            for (int x = 0; x < 14 && ground == 0; x++) {
                walker_block(t, far + x, 2, far + x + 1, 3);
            }
            if (ground > 0) {
                STATIC(t,
                       ASSET(ground == 1   ? lab_sheet(t, 40, 0.7)
                             : ground == 2 ? PLAIN(t)
                                           : land_plain_field(t)),
                       .at = {far, ground == 1 ? 3 : 0});
            }
            walker who = walker_add(t, figure(f), V(far + 2.013, 3, 2), NULL);
            walk_summary walk = walker_run(t, &who, V(5, 0, 1), 120);
            NEAR_VEC(walker_feet(t, &who), V(far + 12.013, 3, t->d == 2 ? 0 : 4), 1e-3);
            cr_assert(walk.in_air + walk.on_wall + walk.landings + walk.blocked == 0, "%s", lab_noted());
        }
    }
}

Test(walking, rests_in_a_corner_to_the_bit_and_leaves_it) {
    lab *t = &(lab){.d = 3};
    EACH_FIGURE(f) {
        RESET(t);
        FLOOR(t);
        STATIC(t, CYLINDER(2, 5), .at = {3, 0, -1.9});
        STATIC(t, BOX(9, 9, 1), .at = {3, 0, 1.3}, .turn = {0.1, 0.2, 0});
        walker who = walker_add(t, figure(f), V(-3, 0, 0), NULL);
        walker_run(t, &who, V(5, 0, 0), 100);
        vec rest = walker_feet(t, &who);
        cr_assert_eq(walker_run(t, &who, V(5, 0, 0), 30).blocked, 30);
        NEAR_VEC(walker_feet(t, &who), rest, 0);
        walker_run(t, &who, V(-6, 0, 0), 10);
        NEAR(walker_feet(t, &who).x, rest.x - 1, 1e-6);
    }
    lab_close(t);
}

// Its face goes through a point, and is tilted from level towards a bearing.
static void add_slope(lab *t, vec point, double tilt, double bearing) {
    vec turn = V(tilt * sin(bearing), 0, -tilt * cos(bearing));
    STATIC(t, BOX(20, 1, 20), .at = vec_sub(point, vec_turn(V(0, 1, 0), turn)), .turn = turn);
}

Test(walking, never_loses_ground_in_a_funnel_with_a_sloping_floor) {
    lab *t = &(lab){.d = 3};
    for (int round = 0; round < 24; round++) {
        RESET(t);
        t->random = 1 + (uint64_t)round;
        lab_note("round %d", round);
        add_slope(t, V(0), 35 * DEGREES, round);
        for (int i = 0; i < 7; i++) {
            add_slope(t, V(-2 * cos(0.9 * i), 0, -2 * sin(0.9 * i)), lab_random(t, 55, 75) * DEGREES,
                      0.9 * i);
        }
        walker who = walker_add(t, round % 2 ? PERSON : ROBOT, V(0, 0.3, 0), NULL);
        walker_run(t, &who, V(0), 20);
        vec way = V(3 * cos(2.4 * round), 0, 3 * sin(2.4 * round));
        for (int tick = 0; tick < 120; tick++) {
            vec from = walker_feet(t, &who);
            bool on_floor = walker_walk(t, &who, way, 0).on_floor;
            cr_assert(on_floor && vec_dot(vec_sub(walker_feet(t, &who), from), way) > -1e-5, "%s",
                      lab_noted());
        }
    }
    lab_close(t);
}

Test(walking, cannot_jump_up_the_crease_of_a_steep_slope_and_a_wall) {
    lab *t = &(lab){.d = 3};
    RESET(t);
    FLOOR(t);
    add_slope(t, V(0), 55 * DEGREES, -0.6);
    STATIC(t, BOX(30, 30, 1), .at = {0, 0, -1.31});
    walker who = walker_add(t, PERSON, V(1, 0, 0), NULL);
    walker_run(t, &who, V(-3, 0, -8), 30);
    walker_walk(t, &who, V(-3, 0, -8), 4);
    cr_assert_lt(walker_run(t, &who, V(-3, 0, -8), 150).highest, 0.85);
    NEAR(walker_feet(t, &who).y, 0, 1e-3);
    lab_close(t);
}

TestInBoth(walking, climbs_ledges_up_to_the_step_height_at_any_speed) {
    const double ledges[][3] = {
        {0.3, 0.3, 0.3}, {0.31, 0.3, 0}, {0.09, 0.1, 0.09}, {0.12, 0.1, 0}, {0.28, 0, 0}};
    EACH_FIGURE(f) {
        EACH (s, speeds) {
            EACH (l, ledges) {
                RESET(t);
                lab_note("figure %d, speed %g, ledge %g", (int)f, speeds[s], ledges[l][0]);
                FLOOR(t);
                BODY(t, BOX(20, ledges[l][0] / 2, 50), .at = {21, ledges[l][0] / 2},
                     .type = s == 1 ? IDEM_DYNAMIC : IDEM_STATIC);
                idem_character_def def = walker_def(t);
                def.rules.step_height = FIXED(ledges[l][1]);
                def.push_factor = 0;
                walker who = walker_add(t, figure(f), V(0.05, 0, 0), &def);
                walk_summary walk =
                    walker_run(t, &who, V(speeds[s], 0, speeds[s]), (int)(70 / speeds[s]) + 2);
                NEAR(walker_feet(t, &who).y, ledges[l][2], 1e-3);
                cr_assert_eq(walk.in_air + walk.landings, 0, "%s", lab_noted());
            }
        }
    }
}

TestInBoth(walking, takes_stairs_up_and_down_beside_a_wall) {
    EACH_FIGURE(f) {
        RESET(t);
        lab_note("figure %d", (int)f);
        FLOOR(t);
        for (int i = 0; i < 5; i++) {
            walker_block(t, 1 + 0.25 * i, 0, 20, 0.22 * (i + 1));
        }
        if (t->d == 3) {
            STATIC(t, BOX(30, 9, 1), .at = {0, 0, 2});
        }
        walker who = walker_add(t, figure(f), V(0, 0, 0), NULL);
        cr_assert_eq(walker_run(t, &who, V(2, 0, 2), 150).in_air, 0, "%s", lab_noted());
        NEAR(walker_feet(t, &who).y, 1.1, 1e-3);
        cr_assert_eq(walker_run(t, &who, V(-2, 0, 2), 180).in_air, 0, "%s", lab_noted());
        NEAR(walker_feet(t, &who).y, 0, 1e-3);
    }
}

enum { BOULDER, STEEP_RAMP, LOW_ROOF, RAIL_AT_A_PIT, STEEP_CELLS, REFUSALS };

static void build_refusal(lab *t, int refusal) {
    walker_block(t, -9, -1, refusal == RAIL_AT_A_PIT ? 1 : 9, 0);
    if (refusal == BOULDER) {
        STATIC(t, BALL(0.7), .at = {1.7, 0});
    } else if (refusal == STEEP_RAMP) {
        STATIC(t, BOX(9, 1, 9), .at = {1 + sin(0.82), -cos(0.82)}, .turn = {0, 0, 0.82});
    } else if (refusal == STEEP_CELLS) {
        for (int i = 0; i < 20; i++) {
            walker_block(t, 1 + 0.04 * i, 0, 3, 0.1 * (i + 1));
        }
    } else {
        walker_block(t, 1, 0, refusal == LOW_ROOF ? 9 : 1.05, 0.25);
        walker_block(t, 0, refusal == LOW_ROOF ? 1.85 : 9, 9, 10);
    }
}

TestInBoth(walking, refuses_what_is_no_step) {
    for (int i = 0; i < 2 * REFUSALS; i++) {
        RESET(t);
        lab_note("refusal %d, figure %d", i / 2, i % 2);
        build_refusal(t, i / 2);
        walker who = walker_add(t, figure((size_t)i % 2), V(0, 0, 0), NULL);
        NEAR(walker_run(t, &who, V(1, 0, 0), 120).highest, 0, 0.04);
        cr_assert(who.last.state.blocked && who.last.state.on_wall, "%s", lab_noted());
    }
}

TestInBoth(walking, cannot_jump_up_a_steep_slope) {
    FLOOR(t);
    RAMP(t, 50 * DEGREES);
    walker who = walker_add(t, PERSON, V(-0.5, 0, 0), NULL);
    walker_walk(t, &who, V(6, 0, 0), 4);
    NEAR(walker_run(t, &who, V(6, 0, 0), 400).highest, 0.8, 0.05);
    NEAR(walker_feet(t, &who).y, 0, 1e-3);
}

// Without friction, whether the game feeds back all of the velocity or only its vertical part.
TestInBoth(walking, gathers_speed_down_a_steep_slope) {
    const double slopes[] = {47 * DEGREES, 75 * DEGREES};
    EACH (i, slopes) {
        for (int style = 0; style < 3; style++) {
            RESET(t);
            lab_note("slope %g, style %d", slopes[i], style);
            STATIC(t, BOX(30, 1, 9), .at = {sin(slopes[i]), -cos(slopes[i])}, .turn = {0, 0, slopes[i]});
            walker who = walker_add(t, PERSON, V(0, 0.31 / cos(slopes[i]) - 0.31, 0), NULL);
            for (int tick = 0; tick < 60; tick++) {
                const double pushes[] = {0, 3, REAL(who.last.state.velocity.x)};
                cr_assert(walker_walk(t, &who, V(pushes[style], 0, 0), 0).on_wall, "%s", lab_noted());
            }
            NEAR_VEC(vec_of(who.last.state.velocity),
                     vec_scale(V(cos(slopes[i]), sin(slopes[i]), 0), -10 * sin(slopes[i])), 1e-3);
        }
    }
}

TestInBoth(walking, measures_a_ledge_on_a_slope_from_its_foot) {
    const double cases[][2] = {{-20, 0.28}, {-20, 0.33}, {-8, 0.32}, {25, 0.28}, {25, 0.33}};
    EACH_FIGURE(f) {
        EACH (i, cases) {
            RESET(t);
            lab_note("figure %d, %g degrees, ledge %g", (int)f, cases[i][0], cases[i][1]);
            RAMP(t, cases[i][0] * DEGREES);
            walker_block(t, 0, -9, 9, cases[i][1]);
            walker who = walker_add(t, figure(f), V(-1.2, 0.7, 0), NULL);
            walker_run(t, &who, V(0), 35);
            walker_run(t, &who, V(1.5, 0, 0), 80);
            cr_assert_eq(walker_feet(t, &who).x > 0, cases[i][1] < 0.3, "%s", lab_noted());
        }
    }
}

// A bitmask's corners are cut, so its ledge is a ramp, a wall and another ramp.
TestInBoth(walking, climbs_as_many_cells_as_the_step_height) {
    const double cells[] = {0.1, 0.125};
    EACH_FIGURE(f) {
        EACH (i, cells) {
            RESET(t);
            lab_note("figure %d, cell %g", (int)f, cells[i]);
            STATIC(t,
                   ASSET(GRID(t, .cell = cells[i], .extent = {64, 8, 32},
                              .blocks = {CELLS(0, 0, 0, 64, 1, 32, 1), CELLS(24, 1, 0, 40, 3, 32, 1)})),
                   .at = {-24 * cells[i], -cells[i]});
            walker who = walker_add(t, figure(f), V(-1.2, 0, 1.5), NULL);
            walker_run(t, &who, V(2, 0, 0), 70);
            cr_assert_eq(walker_feet(t, &who).x > 0, i == 0, "%s", lab_noted());
        }
    }
}

Test(walking, takes_a_step_that_a_wall_turns_it_into) {
    lab *t = &(lab){.d = 3};
    EACH_FIGURE(f) {
        RESET(t);
        lab_note("figure %d", (int)f);
        FLOOR(t);
        walker_block(t, 1, 0, 20, 0.25);
        STATIC(t, BOX(30, 9, 1), .at = {-2, 0, -2}, .turn = {0, 50 * DEGREES, 0});
        walker who = walker_add(t, figure(f), V(0, 0, 0), NULL);
        walker_run(t, &who, V(-0.2, 0, -4), 150);
        NEAR(walker_feet(t, &who).y, 0.25, 1e-3);
    }
    lab_close(t);
}

TestInBoth(walking, rolls_over_low_edges_if_told_to) {
    const double cases[][2] = {{0.2, 0.15}, {0.1, 0}}; // the roll height, and the rise at a ledge of 0.15
    EACH (i, cases) {
        RESET(t);
        FLOOR(t);
        walker_block(t, 1, 0, 9, 0.15);
        idem_character_def def = walker_def(t);
        def.rules.step_height = 0;
        def.rules.roll_height = FIXED(cases[i][0]);
        walker who = walker_add(t, PERSON, V(0, 0, 0), &def);
        cr_assert_eq(walker_run(t, &who, V(2, 0, 0), 90).in_air, 0);
        NEAR(walker_feet(t, &who).y, cases[i][1], 1e-3);
    }
}

TestInBoth(walking, snaps_downhill_but_not_in_a_jump_or_after_a_reset) {
    RAMP(t, 30 * DEGREES);
    walker who = walker_add(t, PERSON, V(0, 0.05, 0), NULL);
    walker_run(t, &who, V(0), 10);
    cr_assert_eq(walker_run(t, &who, V(-8, 0, 0), 30).in_air, 0);
    cr_assert_not(walker_walk(t, &who, V(0), 0.2).on_floor);
    walker_run(t, &who, V(0), 10);
    OK(idem_character_reset(t->world, who.body));
    cr_assert_not(walker_walk(t, &who, V(-8, 0, 0), 0).on_floor);
    walker_run(t, &who, V(0), 20);
    OK(lab_set_pose(t, who.body, vec_add(lab_position(t, who.body), V(0, 0.1)), V(0)));
    cr_assert_not(walker_walk(t, &who, V(0), 0).on_floor);

    uint64_t hash = idem_world_hash(t->world);
    idem_hit hit;
    OK(idem_character_probe_floor(t->world, who.body, IDEM_FX(0.2), &hit, NULL));
    NEAR(REAL(hit.distance), 0.1 - 10.0 / 3600, 1e-4);
    NEAR_VEC(vec_of(hit.normal), V(-0.5, sqrt(0.75), 0), 1e-6);
    OK(idem_character_probe_floor(t->world, who.body, IDEM_FX(0.05), &hit, NULL));
    cr_assert(idem_body_is_null(hit.body) && idem_world_hash(t->world) == hash);
}

TestInBoth(walking, bridges_a_seam_if_told_to) {
    for (int bridges = 0; bridges < 2; bridges++) {
        RESET(t);
        walker_block(t, -9, -1, 0.2, 0);
        walker_block(t, 0.28, -1, 9, 0);
        idem_character_def def = walker_def(t);
        def.rules.seam_distance = FIXED(0.1 * bridges);
        walker who = walker_add(t, BOX(0.02, 0.1, 0.02), V(0, 0, 0), &def);
        cr_assert_eq(walker_run(t, &who, V(0.3, 0, 0), 100).in_air == 0, bridges);
    }
}

TestInBoth(walking, jumps_up_and_drops_down_through_one_way_shelves) {
    FLOOR(t);
    for (int i = 1; i <= 2; i++) {
        STATIC(t, BOX(2, 0.05, 2, .one_way = {0, 1, 0}), .at = {0, i - 0.05});
    }
    walker who = walker_add(t, PERSON, V(0, 0, 0), NULL);
    walker_walk(t, &who, V(0), 7);
    for (int level = 2; level >= 0; level--) {
        cr_assert_eq(walker_run(t, &who, V(0), 80).landings, 1);
        NEAR(walker_feet(t, &who).y, level, 1e-3);
        OK(idem_character_drop_through(t->world, who.body));
    }
}

TestInBoth(walking, comes_straight_out_of_the_ground_by_bounded_pushes) {
    EACH_FIGURE(f) {
        for (int ground = 0; ground < 3; ground++) {
            RESET(t);
            lab_note("figure %d, ground %d", (int)f, ground);
            if (ground == 0) {
                walker_block(t, 0, 0, 5, 3);
                walker_block(t, 5, 0, 9, 3);
            } else {
                STATIC(t, ASSET(ground == 1 ? PLAIN(t) : land_plain_field(t)));
            }
            walker who = walker_add(t, figure(f), V(5.1, 2.4, 4), NULL);
            cr_assert(walker_move(t, &who, V(0)).embedded, "%s", lab_noted());
            NEAR(walker_feet(t, &who).y, 2.9, 1e-3);
            cr_assert_eq(walker_run(t, &who, V(0), 3).embedded, 0, "%s", lab_noted());
            NEAR_VEC(walker_feet(t, &who), V(5.1, 3, t->d == 2 ? 0 : 4), 1e-3);
        }
    }
}

ON_EVERY_PLAIN(walking, stays_where_it_is_buried_until_it_is_dug_out) {
    walker who = walker_add(t, BALL(0.3), V(9, 1, 4), NULL);
    cr_assert_eq(walker_run(t, &who, V(1, 0, 0), 5).embedded, 5);
    NEAR_VEC(walker_feet(t, &who), V(9, 1, t->d == 2 ? 0 : 4), 1e-6);
    cr_assert_not(who.last.state.crushed);
    land_brush(t, ground, CUBE(1), V(9, 1.5, 4), 0);
    cr_assert_eq(walker_run(t, &who, V(0), 40).embedded, 0);
    NEAR(walker_feet(t, &who).y, 0.5, 0.02);
}

TestInBoth(walking, crouches_and_rises_only_where_there_is_room) {
    FLOOR(t);
    walker_block(t, 1, 1.2, 3, 2);
    walker who = walker_add(t, PERSON, V(0, 0, 0), NULL);
    idem_geometry tall = lab_geometry(t, PERSON);
    idem_geometry low = lab_geometry(t, CAPSULE(0.3, 0.2));
    OK(idem_character_set_geometry(t->world, who.body, &low));
    cr_assert_eq(walker_run(t, &who, V(2, 0, 0), 60).in_air, 0);
    NEAR_VEC(lab_position(t, who.body), V(2, 0.51, 0), 1e-6);
    uint64_t hash = idem_world_hash(t->world);
    cr_assert_eq(idem_character_set_geometry(t->world, who.body, &tall), IDEM_NO_ROOM);
    cr_assert_eq(idem_world_hash(t->world), hash);
    walker_run(t, &who, V(2, 0, 0), 60);
    OK(idem_character_set_geometry(t->world, who.body, &tall));
    NEAR_VEC(walker_feet(t, &who), V(4, 0, 0), 1e-6);
}

TestInBoth(walking, walks_on_a_wall_in_pixels) {
    RESET(t, .units_per_metre = 32);
    walker_block(t, -32, -900, 0, 900);
    walker_block(t, 0, 64, 8, 900);
    idem_character_def def = walker_def(t);
    def.rules.up = IDEM_VEC3(3, 0, 0);
    walker who = walker_add(t, BALL(10), V(10.32, 0, 0), &def);
    for (int tick = 0; tick < 60; tick++) {
        cr_assert(walker_move(t, &who, V(-5, 100, 0)).on_floor);
    }
    NEAR(lab_position(t, who.body).x, 18.32, 0.01);
}
