// Islands that become bodies, and loose grids that are carved and split again.
#include "dynamics/land.h"

// A floor 1 m thick, a beam 6 m long on a post, and a block 1 m a side in the air, which is twice as dense.
static idem_body build_site(lab *t, lab_body body) {
    const idem_asset *grid = GRID(t, .cell = 0.5, .extent = {40, 20, 8},
                                  .blocks = {CELLS(0, 0, 0, 40, 2, 8, 1), CELLS(9, 2, 3, 2, 4, 2, 1),
                                             CELLS(4, 6, 2, 12, 2, 4, 1), CELLS(30, 14, 3, 2, 2, 2, 2)},
                                  .materials = {{.surface.friction = FIXED(0.6), .density = FIXED(1)},
                                                {.surface.id = 5, .density = FIXED(2)}});
    return lab_add(t, ASSET(grid, .density = 3, .layers = 6, .owner = 44), body);
}

static double depth(const lab *t, double metres) {
    return t->d == 3 ? metres : 1;
}

TestInBoth(terrain_islands, fall_with_the_mass_and_filter_of_their_cells) {
    idem_body ground = build_site(t, (lab_body){.gravity_scale = 1});
    land_brush(t, ground, CUBE(1), V(5, 2, 2), 0);
    idem_body pieces[3];
    cr_assert_eq(land_detach(t, ground, pieces, 3), 2);
    cr_expect_eq(land_detach(t, ground, NULL, 0), 0);
    cr_expect_eq(land_solid_cells(t, ground), 80 * depth(t, 8));
    NEAR(lab_mass(t, pieces[0]), 3 * 6 * depth(t, 2), 1e-6);
    NEAR(lab_mass(t, pieces[1]), 3 * 2, 1e-6);
    NEAR_VEC(lab_position(t, pieces[0]), V(5, 3.5, t->d == 3 ? 2 : 0), 1e-6);
    NEAR_VEC(lab_centre(t, pieces[0]), lab_position(t, pieces[0]), 0);
    lab_run(t, 150);
    NEAR(lab_position(t, pieces[0]).y, 1.5, 0.01);
    NEAR(lab_position(t, pieces[1]).y, 1.5, 0.01);
    cr_expect_not(lab_awake(t, pieces[0]));
    idem_query query = idem_query_default();
    query.mask = 4;
    idem_hit hit = lab_ray(t, V(15.5, 9, 2.1), V(15.5, 0, 2.1), &query);
    cr_expect(idem_body_equal(hit.body, pieces[1]) && hit.material == 5 && hit.shape_owner == 44);
}

TestInBoth(terrain_islands, keep_the_place_and_velocity_of_their_cells) {
    vec at = {100, 50, 0}, turn = {0, 0, 0.7}, spin = {0, 0, 0.5};
    idem_body ground = build_site(t, (lab_body){IDEM_KINEMATIC, at, turn, {1, 2, 0}, spin});
    idem_body block;
    cr_assert_eq(land_detach(t, ground, &block, 1), 1);
    vec lever = vec_turn(V(15.5, 7.5, t->d == 3 ? 2 : 0), turn);
    NEAR_VEC(lab_position(t, block), vec_add(at, lever), 1e-6);
    NEAR_VEC(lab_read(t, block).turn, turn, 1e-6);
    NEAR_VEC(lab_velocity(t, block), vec_add(V(1, 2, 0), vec_cross(spin, lever)), 1e-6);
    NEAR_VEC(lab_spin(t, block), spin, 1e-6);
}

TestInBoth(terrain_islands, take_along_what_slept_on_them_and_nothing_else) {
    idem_body ground = build_site(t, (lab_body){.gravity_scale = 1});
    land_brush(t, ground, CUBE(1), V(5, 2, 2), 0);
    idem_body rider =
        DYNAMIC(t, CUBE(0.3), .at = {5, 4.3, 2}, .locks = IDEM_LOCK_ROTATION | IDEM_LOCK_X | IDEM_LOCK_Z);
    idem_body bystander = DYNAMIC(t, CAPSULE(0.3, 2), .at = {11, 3.3, 2}, .locks = IDEM_LOCK_ROTATION);
    lab_run(t, 60);
    cr_assert(!lab_awake(t, rider) && !lab_awake(t, bystander));
    cr_assert_eq(land_detach(t, ground, NULL, 0), 2);
    cr_expect(lab_awake(t, rider) && !lab_awake(t, bystander));
    lab_run(t, 120);
    NEAR(lab_position(t, rider).y, 2.3, 0.02);
    cr_expect_eq(lab_count(t, IDEM_EVENT_SLEEP), 5); // the bystander only once
}

TestInBoth(terrain_islands, can_be_carved_and_split_again) {
    RESET(t, WEIGHTLESS);
    idem_body beam = DYNAMIC(t, ASSET(GRID(t, .cell = 1, .extent = {10, 1, 1},
                                           .blocks = {CELLS(0, 0, 0, 10, 1, 1, 1)}, .loose = true)));
    OK(lab_set_spin(t, beam, V(0, 0, 1)));
    cr_assert_eq(land_brush(t, beam, BALL(0.4), V(7.5, 0.5, 0.5), 0), 1);
    NEAR(lab_mass(t, beam), 9, 1e-6);
    NEAR(lab_centre(t, beam).x, 42.5 / 9, 1e-6);
    idem_body stub;
    cr_assert_eq(land_detach(t, beam, &stub, 1), 1);
    NEAR(lab_mass(t, beam), 7, 1e-6);
    NEAR(lab_mass(t, stub), 2, 1e-6);
    NEAR_VEC(lab_velocity(t, beam), V(0, 3.5 - 5, 0), 1e-6);
    NEAR_VEC(lab_velocity(t, stub), V(0, 9 - 5, 0), 1e-6);
    NEAR_VEC(lab_position(t, beam), V(0, 0, 0), 1e-6);

    cr_assert_eq(land_brush(t, stub, BALL(2), V(9, 0.5, 0.5), 0), 2);
    lab_run(t, 5);
    cr_expect(idem_body_is_null(lab_closest(t, lab_position(t, stub), 0.5, NULL).body));
}

TestInBoth(terrain_islands, obey_their_options_and_the_limits_of_bodies) {
    idem_body ground = build_site(t, (lab_body){.gravity_scale = 1});
    idem_shape shape = lab_shape_of(t, ground);
    land_brush(t, ground, CUBE(1), V(5, 2, 2), 0);
    uint64_t cells = land_solid_cells(t, ground);
    idem_detach_def def = idem_detach_def_default();
    def.max_bodies = 1;
    size_t count;
    OK(idem_shape_set_density(t->world, shape, FIXED(9e8)));
    OK(idem_terrain_detach(t->world, shape, &def, NULL, 0, &count));
    cr_expect(count == 0 && land_solid_cells(t, ground) == cells, "what is too heavy to be a body must stay");
    OK(idem_shape_set_density(t->world, shape, FIXED(1)));
    OK(idem_terrain_detach(t->world, shape, &def, NULL, 0, &count));
    cr_expect(count == 1 && land_solid_cells(t, ground) == cells - 24 * depth(t, 4));
    def.min_cells = 9;
    OK(idem_terrain_detach(t->world, shape, &def, NULL, 0, &count));
    cr_expect(count == 0 && land_solid_cells(t, ground) == 80 * depth(t, 8));
}

TestInBoth(terrain_islands, a_light_piece_leaves_though_a_shorter_one_is_too_heavy) {
    idem_body ground =
        STATIC(t, ASSET(GRID(t, .cell = 1, .extent = {8, 8, 1},
                             .blocks = {CELLS(0, 1, 0, 4, 4, 1, 1), CELLS(0, 7, 0, 8, 1, 1, 1)}),
                        .density = 1e8));
    idem_body plank;
    cr_assert_eq(land_detach(t, ground, &plank, 1), 1);
    NEAR(lab_mass(t, plank), 8e8, 1);
    cr_expect_eq(land_solid_cells(t, ground), 16);
}

TestInBoth(terrain_islands, all_stay_if_the_world_has_no_room_for_them) {
    idem_world_def def = t->d == 2 ? idem_world_def_2d() : idem_world_def_3d();
    def.max_bodies = 2;
    idem_world_destroy(t->world);
    OK(idem_world_create(&def, &t->world, NULL));
    idem_body ground = build_site(t, (lab_body){.gravity_scale = 1});
    land_brush(t, ground, CUBE(1), V(5, 2, 2), 0);
    uint64_t hash = idem_world_hash(t->world);
    cr_expect_eq(idem_terrain_detach(t->world, lab_shape_of(t, ground), NULL, NULL, 0, NULL), IDEM_LIMIT);
    cr_expect_eq(idem_world_hash(t->world), hash);
}
