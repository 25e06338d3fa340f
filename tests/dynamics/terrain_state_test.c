// Terrain in hashes, checkpoints, forks, snapshots and recordings.
#include "dynamics/land.h"
#include "replay/tape.h"

// Shells a bridge of two piers, with a crate on it, and lets what comes loose fall.
static uint64_t besiege(lab *t, idem_body ground, double first_x) {
    for (int shell = 0; shell < 4; shell++) {
        land_brush(t, ground, BALL(1.2), V(first_x + 6 * (shell % 2), 4 + shell, 4), shell == 3);
        if (idem_grid_cell_size(idem_shape_terrain(t->world, lab_shape_of(t, ground))) > 0) {
            land_detach(t, ground, NULL, 0);
        }
        lab_run(t, 8);
    }
    return idem_world_hash(t->world);
}

static void build_bridge(lab *t, idem_body ground) {
    land_brush(t, ground, BOX(0.5, 2, 0.5), V(14, 4.5, 4), 1);
    land_brush(t, ground, BOX(0.5, 2, 0.5), V(20, 4.5, 4), 1);
    land_brush(t, ground, BOX(4, 0.25, 0.5), V(17, 6.75, 4), 1);
    DYNAMIC(t, CUBE(0.3), .at = {17, 7.3, 4});
    lab_run(t, 5);
}

ON_EVERY_PLAIN(terrain_state, every_copy_goes_on_alike) {
    idem_bytes base, whole, delta;
    OK(idem_world_save(t->world, &base, NULL));
    build_bridge(t, ground);
    OK(idem_world_save(t->world, &whole, NULL));
    OK(idem_world_save_delta(t->world, base.data, base.size, &delta, NULL));
    idem_checkpoint *checkpoint;
    OK(idem_checkpoint_create(NULL, &checkpoint, NULL));
    OK(idem_world_checkpoint(t->world, checkpoint));
    lab fork = {.d = t->d};
    OK(idem_world_fork(t->world, &fork.world, NULL));
    uint64_t start = idem_world_hash(t->world);

    uint64_t elsewhere = besiege(t, ground, 8);
    cr_expect_eq(idem_world_hash(fork.world), start);
    uint64_t due = besiege(&fork, ground, 14);
    cr_expect_neq(due, elsewhere);
    OK(idem_world_restore(t->world, checkpoint));
    cr_expect_eq(besiege(t, ground, 14), due, "after a restore");
    OK(idem_world_load(t->world, whole.data, whole.size));
    cr_expect_eq(besiege(t, ground, 14), due, "after a load");
    OK(idem_world_load_delta(t->world, base.data, base.size, delta.data, delta.size));
    cr_expect_eq(besiege(t, ground, 14), due, "after a delta");

    lab_close(&fork);
    idem_checkpoint_destroy(checkpoint);
    idem_bytes_free(&base);
    idem_bytes_free(&whole);
    idem_bytes_free(&delta);
}

ON_EVERY_PLAIN(terrain_state, a_recording_of_edits_verifies) {
    struct tape tape = {0};
    idem_recorder *recorder = start_recording(t->world, tape_def(&tape, 10, 10));
    build_bridge(t, ground);
    uint64_t due = besiege(t, ground, 14);
    end_recording(recorder);
    struct verdict verdict = verify_tape(&tape);
    cr_expect_eq(verdict.status, IDEM_OK, "%s", verdict.error.message);
    cr_expect_eq(verdict.playback.hash, due);
    tape_free(&tape);
}

TestInBoth(terrain_state, an_edited_world_has_the_hash_of_one_built_so) {
    STATIC(t,
           ASSET(GRID(t, .cell = 0.25, .extent = {160, 32, 32}, .blocks = {CELLS(0, 0, 0, 160, 8, 32, 1)})));
    uint64_t built = idem_world_hash(t->world);
    RESET(t);
    idem_body ground = STATIC(t, ASSET(PLAIN(t)));
    land_brush(t, ground, BOX(99, 1, 99), V(20, 3, 4), 0);
    cr_expect_eq(idem_world_hash(t->world), built);
    OK(idem_terrain_set_cell(t->world, lab_shape_of(t, ground), (idem_cell){159, 31, 0}, 1, NULL));
    cr_expect_neq(idem_world_hash(t->world), built);
}

TestInBoth(terrain_state, a_delta_holds_only_the_crater) {
    static uint8_t noise[1 << 18];
    EACH (i, noise) {
        noise[i] = lab_random(t, 0, 1) < 0.5;
    }
    int32_t side = t->d == 2 ? 512 : 64;
    idem_cell_range all = {{0, 0, 0}, {side, side, t->d == 2 ? 1 : side}};
    idem_body ground = STATIC(t, ASSET(GRID(t, .cell = 1, .extent = {side, side, side})));
    OK(idem_terrain_stamp(t->world, lab_shape_of(t, ground), all, noise, 1, NULL));
    idem_bytes base, delta;
    OK(idem_world_save(t->world, &base, NULL));
    cr_assert_gt(land_brush(t, ground, BALL(6), V(24, 24, 24), 0), 0);
    OK(idem_world_save_delta(t->world, base.data, base.size, &delta, NULL));
    cr_expect_geq(base.size, sizeof noise / 8);
    cr_expect_lt(delta.size, 2000);
    idem_bytes_free(&base);
    idem_bytes_free(&delta);
}

// The sledge sleeps 3 m beyond its contact, which the blow wakes and uses before it is found anew.
TestInBoth(terrain_state, a_contact_left_behind_forgets_its_old_material) {
    idem_body ground =
        STATIC(t, ASSET(GRID(t, .cell = 1, .extent = {20, 1, 1}, .blocks = {CELLS(0, 0, 0, 20, 1, 1, 1)},
                             .materials = {{.density = FIXED(1)},
                                           {.surface.friction = FIXED(1), .density = FIXED(1)}})));
    idem_body sledge = DYNAMIC(t, CUBE(0.2), .at = {2.5, 1.2, 0.5}, .velocity = {180, 0, 0});
    lab_run(t, 1);
    OK(idem_body_set_awake(t->world, sledge, false));
    OK(idem_terrain_set_cell(t->world, lab_shape_of(t, ground), (idem_cell){2, 0, 0}, 2, NULL));
    cr_assert_not(lab_awake(t, sledge));
    DYNAMIC(t, CUBE(0.2), .at = {5.1, 1.25, 0.5}, .velocity = {1, 0, 0});
    lab twin = {.d = t->d};
    OK(idem_world_fork(t->world, &twin.world, NULL));
    OK(idem_world_drop_caches(twin.world));
    lab_run(t, 1);
    lab_run(&twin, 1);
    cr_expect(lab_awake(t, sledge));
    cr_expect_eq(idem_world_hash(t->world), idem_world_hash(twin.world));
    lab_close(&twin);
}
