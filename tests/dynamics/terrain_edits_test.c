// What edits of terrain do to a world, and what they leave alone.
#include "dynamics/land.h"

#include <stdlib.h>
#include <string.h>

static double height_at(const lab *t, double x) {
    return REAL(lab_ray(t, V(x, 30, 4.1), V(x, -30, 4.1), NULL).point.y);
}

ON_EVERY_PLAIN(terrain_edits, rays_see_edits_and_restores_at_once) {
    idem_checkpoint *before;
    OK(idem_checkpoint_create(NULL, &before, NULL));
    OK(idem_world_checkpoint(t->world, before));
    NEAR(height_at(t, 20.1), 3, 1e-3);
    land_brush(t, ground, CUBE(2), V(20, 3, 4), 0);
    NEAR(height_at(t, 20.1), 1, 1e-3);
    land_brush(t, ground, CUBE(1), V(20, 5, 4), 1);
    NEAR(height_at(t, 20.1), 6, 1e-3);
    OK(idem_world_restore(t->world, before));
    NEAR(height_at(t, 20.1), 3, 1e-3);
    idem_checkpoint_destroy(before);
}

ON_EVERY_PLAIN(terrain_edits, a_crater_disturbs_only_what_is_near) {
    idem_body near = DYNAMIC(t, CUBE(0.4), .at = {6, 3.4, 4});
    idem_body far = DYNAMIC(t, CUBE(0.4), .at = {12, 3.4, 4});
    idem_body slider = DYNAMIC(t, CUBE(0.4, .friction = 0.01), .at = {20, 3.4, 4}, .velocity = {4, 0, 0});
    lab_run(t, 60);
    lab twin = {.d = t->d};
    OK(idem_world_fork(t->world, &twin.world, NULL));
    cr_assert(!lab_awake(t, near) && !lab_awake(t, far));
    land_brush(t, ground, BALL(2), V(6, 3, 4), 0);
    cr_expect(lab_awake(t, near));
    for (int tick = 0; tick < 120; tick++) {
        lab_run(t, 1);
        lab_run(&twin, 1);
        cr_assert_not(lab_awake(t, far));
        cr_assert_eq(vec_distance(lab_position(t, slider), lab_position(&twin, slider)), 0);
    }
    NEAR(lab_position(t, near).y, 1.55, 0.3);
    lab_close(&twin);
}

ON_EVERY_PLAIN(terrain_edits, a_stack_does_not_stir_when_it_is_undermined) {
    idem_body top;
    for (int i = 0; i < 6; i++) {
        top = DYNAMIC(t, BOX(1, 0.5, 1), .at = {12, 3.5 + i, 4}, .sleepless = true);
    }
    lab_run(t, 90);
    vec before = lab_position(t, top);
    size_t events = t->log_count;
    cr_assert_gt(land_brush(t, ground, BALL(0.4), V(12, 3, 4), 0), 0);
    for (int tick = 0; tick < 20; tick++) {
        lab_run(t, 1);
        NEAR(lab_position(t, top).y, before.y, 5e-4);
    }
    cr_expect_eq(t->log_count, events);
}

ON_EVERY_PLAIN(terrain_edits, an_edit_that_changes_nothing_leaves_the_hash) {
    DYNAMIC(t, CUBE(0.4), .at = {6, 3.4, 4});
    cr_expect_gt(land_brush(t, ground, BALL(1), V(7.5, 3, 4), 0), 0);
    lab_run(t, 60);
    uint64_t hash = idem_world_hash(t->world);
    cr_expect_eq(land_brush(t, ground, BALL(1), V(7.5, 3, 4), 0), 0);
    cr_expect_eq(land_brush(t, ground, BALL(1), V(-50, 3, 4), 1), 0);
    cr_expect_eq(idem_world_hash(t->world), hash);
}

ON_EVERY_PLAIN(terrain_edits, a_buried_body_stays_until_it_is_dug_out) {
    idem_body bodies[] = {DYNAMIC(t, CUBE(0.3), .at = {9, 3.3, 4}, .sleepless = true),
                          DYNAMIC(t, BALL(0.02, .restitution = 1), .at = {10, 4.5, 4}, .velocity = {9, 0, 0},
                                  .sleepless = true),
                          DYNAMIC(t, ASSET(land_rock(t, 0.4)), .at = {11, 4, 4}, .spin = {0, 0, 5})};
    vec places[LENGTH_OF(bodies)];
    lab_run(t, 1);
    EACH (i, bodies) {
        places[i] = lab_position(t, bodies[i]);
        cr_expect_not(idem_body_is_embedded(t->world, bodies[i]));
    }
    land_brush(t, ground, CUBE(2.5), V(10, 3, 4), 1);
    lab_run(t, 300);
    EACH (i, bodies) {
        lab_note("body %zu", i);
        cr_expect(idem_body_is_embedded(t->world, bodies[i]));
        NEAR_VEC(lab_position(t, bodies[i]), places[i], 0.01);
        NEAR(vec_length(lab_spin(t, bodies[i])), 0, 0.01);
    }
    land_brush(t, ground, BOX(3, 2, 3), V(10, 4, 4), 0);
    lab_run(t, 60);
    cr_expect_not(idem_body_is_embedded(t->world, bodies[0]));
    NEAR(lab_position(t, bodies[0]).y, 2.3, 0.01);
    NEAR(lab_position(t, bodies[2]).y, 2.4, 0.02);
}

ON_EVERY_PLAIN(terrain_edits, a_body_buried_to_its_knees_is_lifted_not_thrown) {
    idem_body crate = DYNAMIC(t, CUBE(1), .at = {10, 4, 4});
    lab_run(t, 60);
    land_brush(t, ground, BOX(3, 1, 3), V(10, 2.75, 4), 1);
    cr_expect_not(idem_body_is_embedded(t->world, crate));
    for (int tick = 0; tick < 120; tick++) {
        lab_run(t, 1);
        cr_assert_lt(lab_position(t, crate).y, 4.8);
    }
    NEAR(lab_position(t, crate).y, 4.75, 0.01);
}

ON_EVERY_PLAIN(terrain_edits, a_fill_over_its_head_does_not_press_a_body_into_its_floor) {
    STATIC(t, BOX(2, 0.25, 2), .at = {20, 3.25, 4});
    const vec places[] = {{10, 4, 4}, {20, 4.5, 4}};
    EACH (i, places) {
        idem_body crate = DYNAMIC(t, CUBE(1), .at = places[i]);
        lab_run(t, 5);
        vec before = lab_position(t, crate);
        land_brush(t, ground, BOX(2, 0.5, 2), vec_add(places[i], V(0, 1, 0)), 1);
        cr_expect(idem_body_is_embedded(t->world, crate));
        lab_run(t, 40);
        NEAR_VEC(lab_position(t, crate), before, 1e-3);
        cr_expect_not(lab_awake(t, crate));
    }
}

TestInBoth(terrain_edits, what_lies_between_changed_cells_sleeps_on) {
    idem_body ground = STATIC(t, ASSET(PLAIN(t)));
    idem_body crate = DYNAMIC(t, CUBE(0.4), .at = {10, 3.4, 0.6});
    lab_run(t, 60);
    uint8_t mask[80] = {[0] = 1, [79] = 1};
    idem_edit_result result;
    OK(idem_terrain_stamp(t->world, lab_shape_of(t, ground),
                          (idem_cell_range){{0, 11, 2 * (t->d - 2)}, {80, 1, 1}}, mask, 0, &result));
    cr_expect_eq(result.cells, 2);
    cr_expect_not(lab_awake(t, crate));
}

TestInBoth(terrain_edits, brushes_follow_a_moved_and_turned_grid) {
    idem_body ground = STATIC(t, ASSET(PLAIN(t)), .at = {900, -70, 0}, .turn = {0, 0, PI / 2});
    uint64_t before = land_solid_cells(t, ground);
    cr_expect_eq(land_brush(t, ground, BOX(0.25, 1, 0.5), V(898, -60, 4), 0), t->d == 2 ? 16 : 64);
    cr_expect_eq(before - land_solid_cells(t, ground), t->d == 2 ? 16 : 64);
    const idem_asset *grid = idem_shape_terrain(t->world, lab_shape_of(t, ground));
    cr_expect_eq(idem_grid_cell(grid, (idem_cell){36, 7, t->d == 2 ? 0 : 15}), 0);
    cr_expect_eq(idem_grid_cell(grid, (idem_cell){35, 7, t->d == 2 ? 0 : 15}), 1);
}

Test(terrain_edits, a_concave_polygon_takes_its_area) {
    lab t = {.d = 2};
    RESET(&t);
    idem_body ground = STATIC(&t, ASSET(PLAIN(&t)), .at = {100, 0});
    const idem_vec2 ell[] = {fixed2(V(101, 0)), fixed2(V(104, 0)), fixed2(V(104, 1)),
                             fixed2(V(102, 1)), fixed2(V(102, 2)), fixed2(V(101, 2))};
    uint64_t whole = idem_asset_hash(idem_shape_terrain(t.world, lab_shape_of(&t, ground)));
    idem_edit_result result;
    OK(idem_terrain2_carve_polygon(t.world, lab_shape_of(&t, ground), ell, LENGTH_OF(ell), &result));
    cr_expect_eq(result.cells, 4 * 16);
    OK(idem_terrain2_fill_polygon(t.world, lab_shape_of(&t, ground), ell, LENGTH_OF(ell), 1, &result));
    cr_expect_eq(idem_asset_hash(idem_shape_terrain(t.world, lab_shape_of(&t, ground))), whole);
    lab_close(&t);
}

TestInBoth(terrain_edits, results_count_by_material_and_bedrock_resists) {
    idem_body ground = STATIC(
        t, ASSET(GRID(t, .cell = 1, .extent = {4, 4, 1},
                      .blocks = {CELLS(0, 0, 0, 4, 1, 1, 1), CELLS(0, 1, 0, 4, 2, 1, 2)},
                      .materials = {{.density = FIXED(1), .indestructible = true}, {.density = FIXED(1)}})));
    idem_shape shape = lab_shape_of(t, ground);
    idem_edit_result result;
    OK(land_try_brush(t, ground, CUBE(9), V(0, 0, 0), 0, &result));
    cr_expect(result.cells == 8 && result.by_material[2] == 8 && result.by_material[1] == 0);
    OK(idem_terrain_set_cells(t->world, shape, (idem_cell_range){{-1, 0, 0}, {3, 2, 1}},
                              (const uint8_t[]){2, 0, 2, 2, 1, 0}, &result));
    cr_expect(result.cells == 3 && result.by_material[1] == 3 && result.by_material[2] == 1);
    OK(idem_terrain_set_cell(t->world, shape, (idem_cell){3, 3, 0}, 2, &result));
    uint8_t cells[16];
    OK(idem_grid_read(idem_shape_terrain(t->world, shape), (idem_cell_range){{0}, {4, 4, 1}}, cells, 16,
                      NULL));
    cr_expect_arr_eq(cells, ((const uint8_t[16]){0, 2, 1, 1, 1, [15] = 2}), 16);
}

#define REFUSED(call, words) \
    do { \
        cr_expect_neq(call, IDEM_OK); \
        cr_expect(strstr(idem_world_error(t->world)->message, words), "%s", \
                  idem_world_error(t->world)->message); \
    } while (0)

TestInBoth(terrain_edits, bad_orders_are_refused_with_their_cause) {
    idem_body ground = STATIC(t, ASSET(PLAIN(t)));
    idem_body rock = DYNAMIC(t, ASSET(land_rock(t, 1)));
    idem_body crate = DYNAMIC(t, CUBE(1));
    idem_shape shape = lab_shape_of(t, ground);
    uint64_t hash = idem_world_hash(t->world);
    REFUSED(land_try_brush(t, crate, BALL(1), V(0, 0), 0, NULL), "shape is not");
    REFUSED(land_try_brush(t, rock, BALL(1), V(0, 0), 0, NULL), "loose");
    REFUSED(land_try_brush(t, ground, BALL(-1), V(0, 0), 0, NULL), "radius");
    REFUSED(land_try_brush(t, ground, CYLINDER(1, 1), V(0, 0), 0, NULL), "brush");
    REFUSED(land_try_brush(t, ground, BALL(1), V(2e6, 0), 0, NULL), "position.x");
    REFUSED(land_try_brush(t, ground, BALL(1), V(5, 5, 4), 2, NULL), "material");
    REFUSED(land_try_brush(t, ground, BALL(1), V(5, 5, 4), 256, NULL), "material");
    REFUSED(idem_terrain_stamp(t->world, shape, (idem_cell_range){{0}, {1, 1, 1}}, NULL, 1, NULL), "mask");
    REFUSED(idem_terrain_set_block(t->world, shape, (idem_cell_range){{0}, {1, -1, 1}}, 1, NULL), "size");
    REFUSED(idem_terrain_set_cell(t->world, (idem_shape){0, 0}, (idem_cell){0, 0, 0}, 1, NULL),
            "null handle");
    REFUSED(idem_terrain_detach(t->world, lab_shape_of(t, rock), NULL, NULL, 0, NULL), "shape is not");
    REFUSED(idem_body_set_type(t->world, ground, IDEM_DYNAMIC), "loose");
    cr_expect_eq(idem_world_hash(t->world), hash);
}
