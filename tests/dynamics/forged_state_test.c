// States that no play reaches, but that a file may hold. The checked build stops if one overflows.
#include "dynamics/land.h"
#include "dynamics/motion.h"
#include "dynamics/rig.h"

#include <string.h>

#define M 1024.0 // units in a metre
#define LIGHT .density = 1e-9

static void load_with_spin(lab *t, const idem_body *bodies, size_t count) {
    for (size_t i = 0; i < count; i++) {
        struct motion motion = read_motion(t->world, bodies[i].index);
        idem_fx across = t->d == 3 ? 2 * MAX_SPIN : 0;
        motion.spin = (idem_vec3){across, -across, 2 * MAX_SPIN};
        write_motion(t->world, bodies[i].index, &motion);
    }
    idem_bytes saved;
    OK(idem_world_save(t->world, &saved, NULL));
    OK(idem_world_load(t->world, saved.data, saved.size));
    idem_bytes_free(&saved);
}

static void expect_refusal(lab *t, const char *reason) {
    idem_bytes saved;
    OK(idem_world_save(t->world, &saved, NULL));
    cr_expect_eq(idem_world_load(t->world, saved.data, saved.size), IDEM_DAMAGED);
    cr_expect(strstr(idem_world_error(t->world)->message, reason));
    idem_bytes_free(&saved);
}

// Whatever became of them, the state must be a valid one.
static void go_on(lab *t) {
    lab_run(t, 3);
    load_with_spin(t, NULL, 0);
}

TestInBoth(forged_state, any_spin_of_the_largest_bodies_in_touch_and_joined) {
    for (int kinematic = 0; kinematic < 2; kinematic++) {
        RESET(t, .units_per_metre = M);
        idem_body floor = BODY(t, BOX(125 * M, M, 125 * M, .one_way = {0, 1}),
                               .type = kinematic ? IDEM_KINEMATIC : IDEM_STATIC, .velocity = {kinematic});
        idem_body bodies[] = {DYNAMIC(t, CUBE(100 * M, LIGHT), .at = {0, 100 * M}),
                              DYNAMIC(t, BALL(100 * M, LIGHT), .at = {0, 300 * M}), floor};
        JOINT(t, BALL, bodies[0], bodies[1], .at = {0, 200 * M});
        load_with_spin(t, bodies, 2 + (size_t)kinematic);
        go_on(t);
    }
}

TestInBoth(forged_state, any_spin_of_a_loose_grid_that_is_cut_in_two) {
    RESET(t, .units_per_metre = M);
    const idem_asset *bar =
        GRID(t, .cell = 30 * M, .extent = {8, 1, 1}, .blocks = {CELLS(0, 0, 0, 8, 1, 1, 1)}, .loose = true);
    idem_body body = DYNAMIC(t, ASSET(bar, LIGHT)), piece;
    load_with_spin(t, &body, 1);
    OK(idem_terrain_set_cell(t->world, lab_shape_of(t, body), (idem_cell){2, 0, 0}, 0, NULL));
    load_with_spin(t, &body, 1);
    cr_assert_eq(land_detach(t, body, &piece, 1), 1);
    cr_expect_leq(vec_length(lab_velocity(t, piece)), 500.5 * M);
    go_on(t);
}

// The mark of a body buried in terrain takes its bounce away, which must not linger in a cache.
TestInBoth(forged_state, a_contact_marked_as_buried_without_terrain) {
    FLOOR(t);
    idem_body ball = DYNAMIC(t, BALL(0.5, .restitution = 0.8), .at = {0, 0.5});
    lab_run(t, 2);
    *(t->d == 2 ? &edit_patch2(t->world, 0)->feature : &edit_patch3(t->world, 0)->feature) = IDEM_NO_FEATURE;
    load_with_spin(t, NULL, 0);
    OK(lab_set_spin(t, ball, V(0, 0, 1)));
    OK(lab_set_velocity(t, ball, V(3, 0, 0)));
    lab_run(t, 10);
    OK(lab_set_velocity(t, ball, V(0, -5, 0)));
    lab_run(t, 2);
    NEAR(lab_velocity(t, ball).y, 0.8 * 5, 0.4);
}

TestInBoth(forged_state, a_box_far_from_its_body_is_refused) {
    RESET(t, .units_per_metre = M);
    idem_body far = STATIC(t, CUBE(10000 * M, .offset = {10000 * M, 10000 * M, 10000 * M}),
                           .at = {-999000 * M, -999000 * M}, .turn = {0.6, 0.6, 0.7});
    idem_body near = STATIC(t, CUBE(M), .at = {999000 * M, 999000 * M});
    load_with_spin(t, NULL, 0);
    *edit_fat_box(t->world, lab_shape_of(t, far).index) = *fat_box_at(t->world, lab_shape_of(t, near).index);
    expect_refusal(t, "far from its body");
}

TestInBoth(forged_state, a_box_that_is_just_near_enough_stays_so_when_the_centre_of_mass_moves) {
    idem_body body = DYNAMIC(t, BALL(1));
    struct grid_box *box = edit_fat_box(t->world, lab_shape_of(t, body).index);
    box->low[0] = box->high[0] = 35900 << GRID_BITS;
    load_with_spin(t, NULL, 0);
    lab_attach(t, body, BALL(1, .offset = {-400}));
    load_with_spin(t, NULL, 0);
}

TestInBoth(forged_state, a_pair_of_shapes_that_are_a_world_apart_is_refused) {
    RESET(t, .units_per_metre = M, WEIGHTLESS);
    vec corner = {999000 * M, 999000 * M, 999000 * M};
    STATIC(t, CUBE(M), .at = corner, .turn = {0, 0, PI / 4});
    idem_body ball = DYNAMIC(t, BALL(M, LIGHT), .at = corner);
    lab_run(t, 1);
    OK(lab_set_pose(t, ball, vec_scale(corner, -1), V(0)));
    load_with_spin(t, NULL, 0); // the next step is going to end the pair
    edit_shape(t->world, lab_shape_of(t, ball).index)->unpaired = false;
    expect_refusal(t, "fat boxes are apart");
}

// Its centre of mass would be too far out to save, once that has moved to the other side of its origin.
TestInBoth(forged_state, a_body_farther_out_of_range_than_a_step_goes_is_refused) {
    idem_body body = DYNAMIC(t, BALL(1, .offset = {-490}), .disabled = true);
    struct motion motion = read_motion(t->world, body.index);
    motion.pose.position.x = MAX_STORED_POSITION;
    write_motion(t->world, body.index, &motion);
    expect_refusal(t, "farther out of range");
}

// A contact's rolling resistance follows the largest ball inside a loose grid, however far from it that
// changes.
TestInBoth(forged_state, a_lasting_contact_with_a_loose_grid_that_is_emptied) {
    const idem_asset *slab =
        GRID(t, .cell = 1, .extent = {8, 1, 8}, .blocks = {CELLS(0, 0, 0, 8, 1, 8, 1)}, .loose = true);
    idem_body ground = STATIC(t, ASSET(slab));
    idem_body box = DYNAMIC(t, CUBE(0.5, .rolling_resistance = 1), .at = {4, 1.5, 4});
    lab_run(t, 2);
    struct motion motion = read_motion(t->world, box.index);
    motion.pose.position.y += FIXED(2);
    write_motion(t->world, box.index, &motion);
    edit_pair(t->world, 0)->allowance = MAX_ALLOWANCE;
    land_brush(t, ground, CUBE(100), V(0), 0);
    OK(lab_set_spin(t, box, V(0, 0, 1)));
    idem_world *twin;
    OK(idem_world_fork(t->world, &twin, NULL));
    load_with_spin(t, NULL, 0);
    lab_run(t, 1);
    OK(idem_world_step(twin));
    cr_expect_eq(idem_world_hash(twin), idem_world_hash(t->world));
    idem_world_destroy(twin);
}

// The crate's box is fitted anew and misses the floor's, which destroys a contact that was just solved.
TestInBoth(forged_state, boxes_that_part_in_the_step_in_which_a_body_falls_asleep) {
    bool has_happened = false;
    for (int ticks = 25; ticks < 35; ticks++) {
        RESET(t, WEIGHTLESS);
        idem_body floor = FLOOR(t), crate = DYNAMIC(t, CUBE(0.5), .at = {0, 0.515});
        lab_run(t, ticks);
        struct grid_box *low = edit_fat_box(t->world, lab_shape_of(t, floor).index);
        low->high[1] = low->low[1];
        *edit_fat_box(t->world, lab_shape_of(t, crate).index) = *low;
        load_with_spin(t, NULL, 0);
        bool was_solved = lab_awake(t, crate) && table_of(t->world, TABLE_CONTACTS)->count == 1;
        lab_run(t, 1);
        has_happened |= was_solved && !lab_awake(t, crate) && table_of(t->world, TABLE_CONTACTS)->count == 0;
        go_on(t);
    }
    cr_expect(has_happened);
}
