// Grids and fields that move as bodies.
#include "dynamics/land.h"

static const idem_asset *loose_block(const lab *t) {
    return GRID(t, .cell = 0.25, .extent = {4, 4, 4}, .blocks = {CELLS(0, 0, 0, 4, 4, 4, 1)}, .loose = true);
}

static lab_shape loose_shape(const lab *t, int kind) {
    return kind == 0 ? ASSET(loose_block(t), .offset = {-0.5, -0.5, -0.5}) : ASSET(land_rock(t, 0.5));
}

static lab_shape ground_shape(const lab *t, int kind) {
    switch (kind) {
    case 0:
        return BOX(20, 1, 20, .offset = {0, -1, 0});
    case 1:
        return ASSET(lab_sheet(t, 8, 1));
    case 2:
        return ASSET(PLAIN(t), .offset = {-20, -3, -4});
    case 3:
        return ASSET(land_plain_field(t), .offset = {-20, -3, -4});
    default:
        return ASSET(
            GRID(t, .cell = 1, .extent = {8, 1, 8}, .blocks = {CELLS(0, 0, 0, 8, 1, 8, 1)}, .loose = true),
            .offset = {-4, -1, -4});
    }
}

TestInBoth(terrain_loose, it_lands_on_every_ground_at_any_speed) {
    for (int trial = 0; trial < 20; trial++) {
        lab_note("trial %d", trial);
        RESET(t);
        STATIC(t, ground_shape(t, trial % 5));
        idem_body body =
            DYNAMIC(t, loose_shape(t, trial / 5 % 2), .at = {0.1, 1.5, 0.2},
                    .velocity = {0, trial < 10 ? 0 : -300, 0}, .locks = trial < 10 ? 0 : IDEM_LOCK_ROTATION);
        lab_run(t, 70);
        NEAR(lab_position(t, body).y, 0.5, 0.02);
    }
}

TestInBoth(terrain_loose, it_bears_its_like) {
    for (int trial = 0; trial < 4; trial++) {
        lab_note("trial %d", trial);
        RESET(t);
        FLOOR(t);
        uint32_t locks = IDEM_LOCK_ROTATION | IDEM_LOCK_X | IDEM_LOCK_Z;
        DYNAMIC(t, loose_shape(t, trial % 2), .at = {0, 0.5, 0}, .locks = locks);
        idem_body top = DYNAMIC(t, loose_shape(t, trial / 2), .at = {0, 2, 0}, .locks = locks);
        lab_run(t, 70);
        NEAR(lab_position(t, top).y, 1.5, 0.03);
    }
}

TestInBoth(terrain_loose, the_boxes_of_a_loose_grid_have_no_seams) {
    RESET(t, .sleep = false);
    land_grid stripes = {.cell = 1,
                         .extent = {12, 1, 4},
                         .loose = true,
                         .materials = {{.density = FIXED(1)}, {.density = FIXED(2)}}};
    EACH (i, stripes.blocks) {
        stripes.blocks[i] = (idem_cell_block)CELLS(2 * i, 0, 0, 2, 1, 4, 1 + i % 2);
    }
    STATIC(t, ASSET(land_make_grid(t, stripes)));
    idem_body crate = DYNAMIC(t, CUBE(0.3), .at = {0.5, 1.3, 2}, .velocity = {1.1, 0, 0});
    lab_run(t, 560);
    NEAR(lab_velocity(t, crate).x, 1.1, 0.005);
}

static const idem_asset *thin_floor(const lab *t) {
    return GRID(t, .cell = 0.125, .extent = {64, 1, 64}, .blocks = {CELLS(0, 0, 0, 64, 1, 64, 1)});
}

// Its thickest part is its top, which is far from the floor when the legs get there.
TestInBoth(terrain_loose, the_legs_of_a_fast_table_stay_above_a_thin_floor) {
    for (int speed = 10; speed <= 250; speed *= 5) {
        lab_note("%d m/s", speed);
        RESET(t);
        STATIC(t, ASSET(thin_floor(t)), .at = {-3, -0.125, -3});
        const idem_asset *table = GRID(
            t, .cell = 0.25, .extent = {8, 12, 8}, .loose = true,
            .blocks = {CELLS(0, 8, 0, 8, 4, 8, 1), CELLS(0, 0, 0, 1, 8, 8, 1), CELLS(7, 0, 0, 1, 8, 8, 1)});
        idem_body body = DYNAMIC(t, ASSET(table, .friction = 0), .at = {0, 2, 0}, .velocity = {0, -speed, 0},
                                 .locks = IDEM_LOCK_ROTATION);
        lab_run(t, 20);
        NEAR(lab_position(t, body).y, 0, 0.01);
    }
}

// Sunk by more than half their thickness, the post and the foot are each held by their own centre.
TestInBoth(terrain_loose, a_heavy_body_presses_no_part_of_it_through_a_floor) {
    for (int post = 0; post <= 7; post += 7) {
        lab_note("the post is in column %d", post);
        RESET(t);
        STATIC(t, BOX(9, 0.05, 9), .at = {0, -0.05, 0});
        const idem_asset *parts =
            GRID(t, .cell = 0.25, .extent = {8, 12, 1}, .loose = true,
                 .blocks = {CELLS(post, 0, 0, 1, 12, 1, 1), CELLS(2, 0, 0, 4, 1, 1, 1)});
        idem_body body = DYNAMIC(t, ASSET(parts), .at = {0, -0.08, 0}, .locks = IDEM_LOCK_ROTATION);
        DYNAMIC(t, BOX(3, 0.5, 3, .density = 10000), .at = {1, 3.42, 0}, .velocity = {0, -10, 0},
                .locks = IDEM_LOCK_ROTATION);
        for (int tick = 0; tick < 5; tick++) {
            lab_run(t, 1);
            cr_assert_gt(lab_position(t, body).y, -0.125, "%s, tick %d", lab_noted(), tick);
        }
    }
}

TestInBoth(terrain_loose, a_fast_rod_of_a_field_lands_on_its_end) {
    RESET(t);
    STATIC(t, ASSET(thin_floor(t)), .at = {-4, -0.125, -4});
    idem_body rod = DYNAMIC(t, ASSET(land_loose_field(t, BOX(0.3, 1.5, 0.3), 0.1)), .at = {0, 3, 0},
                            .velocity = {0, -200, 0}, .locks = IDEM_LOCK_ROTATION);
    for (int tick = 0; tick < 20; tick++) {
        lab_run(t, 1);
        cr_assert_gt(lab_position(t, rod).y, 1.35);
    }
    NEAR(lab_position(t, rod).y, 1.5, 0.02);
}

TestInBoth(terrain_loose, a_bullet_gives_it_its_momentum) {
    for (int kind = 0; kind < 2; kind++) {
        RESET(t, WEIGHTLESS);
        idem_body target =
            DYNAMIC(t, loose_shape(t, kind), .locks = IDEM_LOCK_ROTATION | IDEM_LOCK_Y | IDEM_LOCK_Z);
        idem_body shot = DYNAMIC(t, BALL(0.05), .at = {-3, 0, 0}, .velocity = {400, 0, 0}, .bullet = true,
                                 .locks = IDEM_LOCK_Y | IDEM_LOCK_Z);
        lab_run(t, 5);
        double due = 400 * lab_mass(t, shot) / (lab_mass(t, shot) + lab_mass(t, target));
        NEAR(lab_velocity(t, target).x, due, due / 100);
        NEAR(lab_position(t, target).x - lab_position(t, shot).x, 0.55, 0.02);
    }
}

TestInBoth(terrain_loose, it_enters_and_leaves_a_sensor_once_at_any_speed) {
    for (int trial = 0; trial < 8; trial++) {
        RESET(t, WEIGHTLESS);
        STATIC(t, trial & 1 ? CUBE(1, .sensor = true) : BALL(0.05, .sensor = true));
        DYNAMIC(t, loose_shape(t, trial / 2 % 2), .at = {0, 2, 0}, .velocity = {0, trial < 4 ? -8 : -400, 0});
        lab_run(t, 30);
        cr_expect(lab_count(t, IDEM_EVENT_ENTER) == 1 && lab_count(t, IDEM_EVENT_LEAVE) == 1, "trial %d",
                  trial);
    }
}

TestInBoth(terrain_loose, a_contact_on_a_long_box_names_the_cell_under_it) {
    STATIC(t, ASSET(GRID(t, .cell = 1, .extent = {9, 2, 3}, .blocks = {CELLS(0, 0, 0, 9, 2, 3, 1)},
                         .loose = true)));
    DYNAMIC(t, BALL(0.2), .at = {6.3, 2.2, 2.4});
    lab_run(t, 2);
    idem_party ground = lab_event(t, IDEM_EVENT_TOUCH, 0).a;
    cr_expect_eq(ground.cell, 6 + 9 + (t->d == 3 ? 2 * 18 : 0));
    cr_expect_eq(ground.feature / 2, 2 * t->d * ground.cell + 3);
}
