// Terrain that no function would make, as a forged file brings it.
#include "core/endian.h"
#include "replay/image_trees.h"
#include "terrain/field_assets.h"
#include "terrain/field_surface_kit.h"
#include "terrain/grid.h"

#include <string.h>

enum { STEEPNESS_AT = 16, GRID_CELL_SIZE_AT = 12, BAND = 8 };

static idem_asset *with_bytes(const idem_asset *root, size_t at, uint32_t value) {
    unsigned char bytes[64];
    memcpy(bytes, root->bytes, root->size);
    store_u32(bytes + at, value);
    idem_asset *made = NULL;
    idm_asset_create_parent(root->type, bytes, root->size, root->children, root->child_count, NULL, &made,
                            NULL);
    return made;
}

static idem_status reload(lab *t) {
    idem_bytes file;
    OK(idem_world_save(t->world, &file, NULL));
    idem_status status = idem_world_load(t->world, file.data, file.size);
    idem_bytes_free(&file);
    return status;
}

static double steep_ball(vec p) {
    return 3 * unit_ball(p);
}

// It is in two uniform chunks, and the step lies between them.
static double cliff(vec p) {
    return p.x < -0.05 ? -100 : 100;
}

TestInBoth(untrusted_terrain, a_field_that_is_steeper_than_it_says_is_refused) {
    double side = t->d == 2 ? 6.4 : 1.6;
    const idem_asset *fields[] = {FIELD(t, steep_ball, 0.1, {1.3, 1.3, 1.3}),
                                  FIELD(t, cliff, 0.1, {side, side, side})};
    const uint32_t steepness[] = {3, 2 * BAND};
    EACH (i, steepness) {
        for (uint32_t lack = 0; lack < 2; lack++) {
            RESET(t);
            STATIC(t, ASSET(with_bytes(fields[i], STEEPNESS_AT, steepness[i] - lack)));
            cr_expect_eq(reload(t), lack ? IDEM_DAMAGED : IDEM_OK, "field %zu, lack %u", i, lack);
            cr_expect(!lack || strstr(idem_world_error(t->world)->message, "steepness"));
        }
        idem_asset_release(fields[i]);
    }
}

TestInBoth(untrusted_terrain, a_field_still_loads_however_it_was_dug) {
    idem_body ground =
        STATIC(t, ASSET(FIELD(t, unit_ball, 0.125, {1.5, 1.5, 1.5})), .turn = lab_random_turn(t));
    for (int i = 0; i < 30; i++) {
        vec turn = lab_random_turn(t);
        const lab_shape brushes[] = {BALL(0.4), BOX(0.2, 900, 0.3, .turn = turn),
                                     CAPSULE(0.2, 50, .turn = turn)};
        land_brush(t, ground, brushes[i % 3], lab_random_vec(t, 1), i % 2);
        OK(reload(t));
    }
}

// Samples of any size, or with `coarse` only the greatest and the least of each sign.
static idem_asset *noise(lab *t, bool coarse, bool loose) {
    enum { SIDE = 6 };
    idem_fx samples[SIDE * SIDE * SIDE];
    EACH (i, samples) {
        double value = lab_random(t, -1, 1);
        samples[i] = FIXED(coarse ? copysign(fabs(value) < 0.5 ? 1e-9 : 1e6, value) : value);
    }
    idem_field_def def = idem_field_def_of(t->d, FIXED(0.25));
    def.band = coarse ? 4096 : BAND;
    def.loose = loose;
    idem_asset *made = NULL;
    OK(idem_field_from_samples(&def, samples, (const uint32_t[]){SIDE, SIDE, t->d == 2 ? 1 : SIDE}, NULL,
                               &made, NULL));
    return made;
}

// The checked build watches for overflows. A steepness that is too great is legal, and one too small is
// refused.
TestInBoth(untrusted_terrain, a_world_of_noisy_and_altered_fields_steps_alike_after_a_load) {
    for (int run = 0; run < (getenv("IDEM_SOAK") ? 24 : 2); run++) {
        RESET(t);
        bool coarse = run % 2;
        idem_asset *plain = noise(t, coarse, false);
        idem_body ground = STATIC(t, ASSET(with_bytes(plain, STEEPNESS_AT, coarse ? 8192 : 2 * BAND)));
        idem_asset_release(plain);
        const lab_shape shapes[] = {BALL(0.2), CUBE(0.2), CAPSULE(0.1, 0.2),
                                    ASSET(noise(t, run / 2 % 2, true))};
        EACH (i, shapes) {
            DYNAMIC(t, shapes[i], .at = vec_add(V(0.6, 1.4, 0.6), lab_random_vec(t, 0.4)),
                    .turn = lab_random_turn(t), .velocity = lab_random_vec(t, 3), .spin = lab_random_turn(t));
        }
        lab copy = {.d = t->d};
        OK(idem_world_fork(t->world, &copy.world, NULL));
        OK(reload(&copy));
        lab *both[] = {t, &copy};
        for (int i = 0; i < 2; i++) {
            lab_run(both[i], 4);
            land_brush(both[i], ground, BALL(0.4), V(0.6, 1.2, 0.6), 0);
            lab_ray(both[i], V(-1, 3, 0.1), V(2, -1, 1), NULL);
            lab_run(both[i], 4);
        }
        cr_expect_eq(idem_world_hash(copy.world), idem_world_hash(t->world), "run %d", run);
        lab_close(&copy);
    }
}

// Each root differs only in its cell size, and so takes 34 bytes in a file but derives 4,096 boxes.
Test(untrusted_terrain, loose_grids_cannot_ask_for_memory_without_end) {
    uint8_t bits[128 * 64 / 8];
    EACH (i, bits) {
        bits[i] = i / 16 % 2 ? 0x55 : 0xAA;
    }
    idem_grid_def def = idem_grid_def_of(FX_ONE, 128, 64, 1);
    def.bits = bits;
    def.loose = true;
    idem_asset *grid = NULL;
    OK(idem_bitmask_create(&def, NULL, &grid, NULL));
    enum { ROOTS = 40, FITTING = 20 };
    struct forest written = {0};
    struct buffer bytes = {0};
    for (uint32_t i = 0; i < ROOTS; i++) {
        idem_asset *root = with_bytes(grid, GRID_CELL_SIZE_AT, i);
        cr_assert(idm_forest_write(&written, root, &bytes));
        idem_asset_release(root);
    }
    // As if thousands had come before, which a test cannot afford.
    struct forest read = {
        .types = (const struct asset_type *[]){&idm_chunk_asset, &idm_branch_asset, &idm_bitmask_asset, NULL},
        .bytes_derived = (256 << 20) - FITTING * grid->derived_size};
    struct span rest = {bytes.data, bytes.size};
    const idem_asset *root;
    idem_error error = {0};
    int count = 0;
    while (count < ROOTS && idm_forest_read(&read, &rest, &root, &error) == IDEM_OK) {
        count++;
    }
    cr_expect(count >= FITTING && count <= FITTING + 1, "%d were read", count);
    cr_expect(error.status == IDEM_LIMIT && strstr(error.message, "loose terrain"));
    read.limits = &(idem_limits){.bytes = UINT64_C(2) << 30, .cells = UINT64_MAX};
    cr_expect_eq(idm_forest_read(&read, &rest, &root, &error), IDEM_OK, "%s", error.message);
    idm_forest_free(&written);
    idm_forest_free(&read);
    idm_buffer_free(&bytes, NULL);
    idem_asset_release(grid);
}
