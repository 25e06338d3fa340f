// States that legal calls reach in unusual ways. Each must load, and go on as it would have unsaved. The
// checked build stops if one overflows.
#include "dynamics/land.h"
#include "dynamics/rig.h"

#define M 1024.0 // units in a metre
#define EDGE (999000 * M)

static void go_on_beside_a_loaded_twin(lab *t, int ticks) {
    idem_bytes saved;
    idem_world *twin;
    idem_error error;
    OK(idem_world_save(t->world, &saved, NULL));
    cr_assert_eq(idem_world_open(saved.data, saved.size, NULL, &twin, &error), IDEM_OK, "%s", error.message);
    for (int tick = 0; tick < ticks; tick++) {
        lab_run(t, 1);
        OK(idem_world_step(twin));
        cr_assert_eq(idem_world_hash(twin), idem_world_hash(t->world), "they differ in tick %d", tick);
    }
    idem_world_destroy(twin);
    idem_bytes_free(&saved);
}

TestInBoth(reachable_state, a_character_with_a_joint_that_changes_its_shape) {
    const double radii[] = {0.02, 0.6, 4};
    EACH (i, radii) {
        RESET(t);
        idem_character_def def = idem_character_def_of(t->world, idem_ball(FIXED(0.3)));
        idem_body character = idem_character_create(t->world, &def);
        idem_body pole = DYNAMIC(t, BOX(3, 0.1, 0.1), .at = {3, 0});
        JOINT(t, WELD, character, pole, .at = {0.01, 0});
        OK(idem_body_set_ignored(t->world, character, pole, true));
        lab_run(t, 2);
        idem_geometry shape = idem_ball(FIXED(radii[i]));
        OK(idem_character_set_geometry(t->world, character, &shape));
        go_on_beside_a_loaded_twin(t, 3);
    }
}

TestInBoth(reachable_state, a_joint_whose_anchors_are_a_world_apart) {
    const double offsets[] = {0, EDGE};
    EACH (i, offsets) {
        RESET(t, .units_per_metre = M, WEIGHTLESS);
        idem_body post = STATIC(t, CUBE(M), .at = {EDGE, EDGE, EDGE});
        idem_body ball = DYNAMIC(t, BALL(M, .density = 1e-9), .at = {EDGE, EDGE, EDGE});
        idem_joint joint = JOINT(t, SLIDER, post, ball, .at = {EDGE, EDGE, EDGE}, .turn = {0, 0, PI / 4});
        OK(rig_set_target(t, joint, V(EDGE - offsets[i], EDGE - offsets[i], EDGE)));
        OK(lab_set_pose(t, post, V(EDGE, EDGE, EDGE), V(0, 0, PI)));
        OK(lab_set_pose(t, ball, V(-EDGE, -EDGE, -EDGE), V(0)));
        idem_joint_reading reading = rig_measure(t, joint);
        cr_expect_geq(REAL(reading.anchor_a.x), EDGE - M);
        cr_expect_geq(fabs(REAL(reading.travel)), i == 0 ? 0 : EDGE);
        go_on_beside_a_loaded_twin(t, 2);
        OK(lab_set_pose(t, post, V(EDGE, EDGE, EDGE), V(0)));
        cr_expect_leq(REAL(rig_measure(t, joint).travel), -EDGE);
        go_on_beside_a_loaded_twin(t, 2);
    }
}

// Its centre is as far from its origin as can be, and the origin swings from the inside to the outside.
TestInBoth(reachable_state, a_body_that_leaves_the_range_by_as_much_as_it_can) {
    RESET(t, .tick_rate = 10, WEIGHTLESS);
    vec centre = {495, 495, t->d == 3 ? 495 : 0};
    vec outwards = t->d == 3 ? vec_scale(V(0, 1, -1), acos(1 / sqrt(3)) / sqrt(2)) : V(0, 0, -PI / 4);
    idem_body body = DYNAMIC(t, BALL(1, .offset = centre), .at = {1e6}, .turn = outwards);
    OK(lab_set_velocity(t, body, V(500)));
    OK(lab_set_spin(t, body, V(0, 0, 10 * PI)));
    lab_run(t, 1);
    NEAR(lab_position(t, body).x, 1e6 + 50 + 2 * vec_length(centre), 1);
    go_on_beside_a_loaded_twin(t, 1);
    OK(idem_shape_destroy(t->world, lab_shape_of(t, body)));
    lab_attach(t, body, BALL(1, .offset = vec_scale(centre, -1)));
    NEAR(lab_centre(t, body).x, 1e6 + 50 + 3 * vec_length(centre), 2);
    go_on_beside_a_loaded_twin(t, 1);
}

TestInBoth(reachable_state, a_body_teleported_from_one_floor_to_another_a_world_away) {
    RESET(t, .units_per_metre = M, WEIGHTLESS);
    vec here = {EDGE, EDGE, EDGE}, there = vec_scale(here, -1), above = {0, 1.9 * M};
    STATIC(t, BALL(M), .at = here, .turn = {0, 0, PI / 4});
    STATIC(t, BALL(M), .at = there);
    idem_body ball = DYNAMIC(t, BALL(M, .density = 1e-9), .at = vec_add(here, above));
    lab_run(t, 1);
    OK(lab_set_pose(t, ball, vec_add(there, above), V(0)));
    go_on_beside_a_loaded_twin(t, 1);
    cr_expect(lab_count(t, IDEM_EVENT_TOUCH) == 2 && lab_count(t, IDEM_EVENT_PART) == 1);
}

TestInBoth(reachable_state, a_brush_a_world_away_from_its_terrain) {
    RESET(t, .units_per_metre = M);
    const idem_asset *grid = GRID(t, .cell = M, .extent = {8, 8, 8}, .blocks = {CELLS(0, 0, 0, 8, 8, 8, 1)});
    idem_body ground = STATIC(t, ASSET(grid), .at = {EDGE, EDGE, EDGE}, .turn = {0, 0, PI / 4});
    cr_expect_eq(land_try_brush(t, ground, BALL(M), V(-EDGE, -EDGE, -EDGE), 0, NULL), IDEM_INVALID);
}

// Distances from so long an edge are rounded by more than a field's steepness allows for.
Test(reachable_state, a_fine_field_cut_by_a_vast_polygon) {
    lab t = {.d = 2};
    const idem_vec2 corners[] = {fixed2(V(-1e6, -0.7e6)), fixed2(V(1e6, 0.7e6)), fixed2(V(-1e6, 0.7e6))};
    idem_field_def def;
    idem_field_def_init(&def, sizeof def);
    def.dimensions = 2;
    def.cell_size = FIXED(0.001);
    def.min = fixed3(V(-0.05, -0.05));
    def.max = fixed3(V(0.05, 0.05));
    idem_asset *made, *empty;
    OK(idem_field_from_polygon(&def, corners, 3, NULL, &made, NULL));
    OK(idem_field_from_polygon(&def, (idem_vec2[]){corners[0], corners[2], {0, FIXED(1)}}, 3, NULL, &empty,
                               NULL));
    RESET(&t);
    idem_edit_result result;
    OK(idem_terrain2_fill_polygon(t.world, lab_shape_of(&t, STATIC(&t, ASSET(empty))), corners, 3, 1,
                                  &result));
    cr_assert_gt(result.cells, 1000);
    go_on_beside_a_loaded_twin(&t, 1);
    STATIC(&t, ASSET(made));
    go_on_beside_a_loaded_twin(&t, 1);
    lab_close(&t);
}
