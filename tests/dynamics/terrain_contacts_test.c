// How bodies, sensors and queries meet terrain.
#include "dynamics/land.h"

ON_EVERY_PLAIN(terrain_contacts, nothing_bumps_on_cells_or_chunks) {
    OK(idem_shape_set_material(t->world, lab_shape_of(t, ground), (idem_material){0}));
    const lab_shape shapes[] = {CUBE(0.3), BALL(0.3), CAPSULE(0.3, 0.4, .turn = {0, 0, PI / 2})};
    EACH (i, shapes) {
        lab_note("shape %zu", i);
        idem_body body = DYNAMIC(t, shapes[i], .at = {1, 3.3, 3.5}, .velocity = {9, 0, 0.3});
        for (int tick = 0; tick < 220; tick++) {
            lab_run(t, 1);
            NEAR(lab_position(t, body).y, 3.3, 0.002);
        }
        NEAR(lab_velocity(t, body).x, 9, 0.01);
        OK(idem_body_destroy(t->world, body));
    }
}

ON_EVERY_PLAIN(terrain_contacts, a_stack_stands_and_sleeps) {
    (void)ground;
    idem_body top;
    for (int i = 0; i < 3; i++) {
        top = DYNAMIC(t, CUBE(0.5), .at = {16.1, 3.5 + i, 4});
    }
    lab_run(t, 180);
    NEAR_VEC(lab_position(t, top), V(16.1, 5.5, t->d == 3 ? 4 : 0), 0.02);
    cr_expect_not(lab_awake(t, top));
}

ON_EVERY_PLAIN(terrain_contacts, queries_know_the_inside) {
    idem_hit hit;
    cr_expect_eq(lab_shapes_at(t, V(20, 3.1, 4), NULL, &hit, 1), 0);
    cr_assert_eq(lab_shapes_at(t, V(20, 2, 4), NULL, &hit, 1), 1);
    cr_expect(idem_body_equal(hit.body, ground));
    NEAR(REAL(hit.distance), -1, 1e-3);
    NEAR_VEC(vec_of(hit.normal), V(0, 1, 0), 1e-3);
    cr_expect_eq(lab_overlap(t, BALL(0.5), V(20, 3.6, 4), NULL, &hit, 1), 0);
    cr_expect_eq(lab_overlap(t, CUBE(0.5), V(20, 3.4, 4), NULL, &hit, 1), 1);
    cr_expect_eq(lab_overlap(t, BALL(0.2), V(20, 2, 4), NULL, &hit, 1), 1);
    NEAR(REAL(hit.distance), -1.2, 1e-3);
    NEAR(REAL(lab_closest(t, V(20, 9, 4), 1e4, NULL).distance), 6, 1e-3);
    cr_expect(idem_body_is_null(lab_closest(t, V(20, 9, 4), 5.9, NULL).body));
    cr_expect(idem_body_is_null(lab_ray(t, V(20, 2, 4), V(20, -9, 4), NULL).body));
    NEAR(REAL(lab_sweep(t, CUBE(0.5), V(10, 13.5, 4), V(12, -6.5, 4), NULL).fraction), 0.5, 1e-3);
    cr_expect(idem_body_is_null(lab_sweep(t, BALL(0.5), V(2, 3.51, 4), V(38, 3.51, 4), NULL).body));
}

ON_EVERY_PLAIN(terrain_contacts, a_ray_that_leaves_the_ground_meets_the_next_hill) {
    land_brush(t, ground, BOX(1, 3, 3), V(21, 4, 4), 1);
    vec on_surface = vec_of(lab_ray(t, V(16, 7, 4.1), V(16, 0, 4.1), NULL).point);
    NEAR_VEC(vec_of(lab_ray(t, on_surface, V(24, 7, 4.1), NULL).point), V(20, 5, t->d == 3 ? 4.1 : 0), 1e-3);
    NEAR_VEC(vec_of(lab_ray(t, V(12, 1, 4.1), V(24, 7, 4.1), NULL).point), V(20, 5, t->d == 3 ? 4.1 : 0),
             1e-3);
}

ON_EVERY_PLAIN(terrain_contacts, a_wall_shields_from_a_blast_until_it_is_carved) {
    land_brush(t, ground, BOX(0.5, 2, 3), V(20, 4, 4), 1);
    idem_body crate = DYNAMIC(t, CUBE(0.4), .at = {22, 4, 4});
    idem_blast_def blast = idem_blast_def_default();
    blast.centre = fixed3(V(18, 4, t->d == 3 ? 4 : 0));
    blast.radius = FIXED(8);
    blast.impulse = FIXED(5);
    OK(idem_world_blast(t->world, &blast));
    cr_expect_eq(lab_velocity(t, crate).x, 0);
    land_brush(t, ground, BALL(1.5), V(20, 4, 4), 0);
    OK(idem_world_blast(t->world, &blast));
    cr_expect_gt(lab_velocity(t, crate).x, 1);
}

// The wall is met where its cells and its chunks join. The lone cell is met head on.
TestInBoth(terrain_contacts, one_cell_stops_a_shot) {
    const lab_shape shots[] = {BALL(0.01), BALL(0.3), CUBE(0.04), CAPSULE(0.04, 0.3)};
    const idem_cell_block stops[] = {CELLS(30, 0, 0, 1, 80, 80, 1), CELLS(30, 64, 64, 1, 1, 1, 1)};
    for (int trial = 0; trial < 24; trial++) {
        lab_note("trial %d", trial);
        RESET(t, WEIGHTLESS);
        lab_shape shape = shots[trial % 4];
        double aim = trial < 12 ? 6.4 : 6.45;
        STATIC(t, ASSET(GRID(t, .cell = 0.1, .extent = {40, 80, 80}, .blocks = {stops[trial / 12]})));
        idem_body shot =
            DYNAMIC(t, shape, .at = {2, aim, aim}, .velocity = {5 * pow(9.5, trial / 4 % 3), 0, 0},
                    .locks = IDEM_LOCK_ROTATION);
        lab_run(t, 25);
        NEAR(lab_position(t, shot).x, 3 - shape.radius - shape.half.x, 0.01);
        NEAR(lab_position(t, shot).y, aim, 0.01);
    }
}

// Ice up to x = 10, and then grit.
static idem_body ice_and_grit(lab *t) {
    return STATIC(
        t, ASSET(GRID(t, .cell = 0.5, .extent = {60, 4, 8},
                      .blocks = {CELLS(0, 0, 0, 20, 2, 8, 1), CELLS(20, 0, 0, 40, 2, 8, 2)},
                      .materials = {{.surface.id = 71, .density = FIXED(1)},
                                    {.surface = {.friction = FIXED(0.5), .id = 72}, .density = FIXED(1)}})));
}

TestInBoth(terrain_contacts, friction_is_that_of_the_cell_underneath) {
    idem_body ground = ice_and_grit(t);
    idem_body crate =
        DYNAMIC(t, BOX(0.1, 0.05, 0.1, .friction = 0.5), .at = {5, 1.05, 2.2}, .velocity = {5, 0, 0});
    lab_run(t, 50);
    NEAR(lab_velocity(t, crate).x, 5, 1e-3);
    cr_expect_eq(lab_event(t, IDEM_EVENT_TOUCH, 0).a.material, 71);
    lab_run(t, 100);
    NEAR(lab_position(t, crate).x, 10 + 5 * 5 / (2 * 0.5 * 10), 0.3);

    idem_contact contact;
    size_t count;
    OK(idem_body_contacts(t->world, crate, &contact, 1, &count, NULL));
    cr_assert_eq(count, 1);
    cr_expect(idem_body_equal(contact.b.body, ground) && contact.b.material == 72 && contact.a.cell == 0);
    NEAR(contact.b.cell % 60, lab_position(t, crate).x * 2 - 0.5, 1.5);
    cr_expect_eq(contact.b.cell / 60, t->d == 2 ? 1 : 4 * 4 + 1);
}

TestInBoth(terrain_contacts, hits_name_the_cell_and_its_material) {
    ice_and_grit(t);
    idem_hit hit = lab_ray(t, V(12.2, 5, 1.3), V(12.2, -5, 1.3), NULL);
    cr_expect_eq(hit.material, 72);
    cr_expect_eq(hit.cell % 240 / 60, 1);
    if (t->d == 3) {
        cr_expect_eq(hit.cell, 24 + 60 * (1 + 4 * 2));
        cr_expect_eq(hit.feature / 2, 6 * hit.cell + 3);
    }
    cr_expect_eq(lab_sweep(t, BALL(0.2), V(3, 5, 1.3), V(3, -5, 1.3), NULL).material, 71);
}

TestInBoth(terrain_contacts, two_grids_each_report_their_own_cell) {
    ice_and_grit(t);
    idem_body block =
        DYNAMIC(t,
                ASSET(GRID(t, .cell = 0.25, .extent = {4, 4, 1}, .blocks = {CELLS(2, 1, 0, 1, 1, 1, 1)},
                           .loose = true, .materials = {{.surface.id = 99, .density = FIXED(1)}})),
                .at = {14.6, 0.8, 0.1});
    lab_run(t, 30);
    idem_event touch = lab_event(t, IDEM_EVENT_TOUCH, 0);
    cr_expect(idem_body_equal(touch.b.body, block) && touch.b.cell == 6 && touch.b.material == 99);
    cr_expect_eq(touch.a.material, 72);
    NEAR(touch.a.cell, 60 + 30, 1);
}

TestInBoth(terrain_contacts, a_sensor_feels_cells_come_and_go) {
    idem_body lift = KINEMATIC(t, ASSET(PLAIN(t)));
    STATIC(t, BALL(0.3, .sensor = true), .at = {20, 5, 4});
    lab_run(t, 5);
    cr_expect_eq(lab_count(t, IDEM_EVENT_ENTER), 0);
    land_brush(t, lift, CUBE(1), V(20, 5, 4), 1);
    lab_run(t, 1);
    cr_expect_eq(lab_count(t, IDEM_EVENT_ENTER), 1);
    land_brush(t, lift, CUBE(0.75), V(20, 5, 4), 0);
    lab_run(t, 1);
    cr_expect_eq(lab_count(t, IDEM_EVENT_LEAVE), 1);
}

TestInBoth(terrain_contacts, rising_ground_does_not_swallow_a_pebble) {
    for (int first = 0; first < 2; first++) {
        RESET(t);
        idem_body pebble = first ? DYNAMIC(t, BALL(0.05), .at = {10, 3.7, 4}) : (idem_body){0};
        KINEMATIC(t, ASSET(PLAIN(t)), .velocity = {0, 30, 0});
        pebble = first ? pebble : DYNAMIC(t, BALL(0.05), .at = {10, 3.7, 4});
        lab_run(t, 40);
        NEAR(lab_position(t, pebble).y, 3.05 + 20, 0.01);
        cr_expect_not(idem_body_is_embedded(t->world, pebble));
    }
}

Test(terrain_contacts, a_staircase_of_cells_is_a_smooth_slope) {
    lab t = {.d = 2};
    RESET(&t);
    uint8_t cells[96 * 96];
    EACH (i, cells) {
        cells[i] = i / 96 <= i % 96;
    }
    idem_grid_def def = idem_grid_def_of(FIXED(0.25), 96, 96, 1);
    def.cells = cells;
    idem_asset *stairs;
    OK(idem_bitmask_create(&def, NULL, &stairs, NULL));
    STATIC(&t, ASSET(stairs, .friction = 0));
    idem_body sledge = DYNAMIC(&t, CUBE(0.4), .at = {22, 22.125 + 0.4 * sqrt(2)}, .turn = {0, 0, PI / 4});
    lab_run(&t, 120);
    NEAR_VEC(lab_velocity(&t, sledge), V(-10, -10), 0.01);
    lab_close(&t);
}

static void note_top(void *context, idem_vec3 from, idem_vec3 to, idem_draw_role role, idem_body body) {
    (void)role, (void)body;
    *(double *)context = fmax(*(double *)context, fmax(REAL(from.y), REAL(to.y)));
}

ON_EVERY_PLAIN(terrain_contacts, drawing_shows_the_surface_as_it_is) {
    land_brush(t, ground, CUBE(1), V(20, 4, 4), 1);
    double top = 0;
    idem_draw_def def = idem_draw_def_default();
    def.line = note_top;
    def.context = &top;
    OK(idem_world_draw(t->world, &def, NULL));
    NEAR(top, 5, 0.01);
}
