// Things built of joints: chains, bridges and carts, and the ends of the ranges.
#include "dynamics/rig.h"

static double energy(const lab *t, const idem_body *bodies, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += lab_kinetic_energy(t, bodies[i]) + 10 * lab_mass(t, bodies[i]) * lab_centre(t, bodies[i]).y;
    }
    return sum;
}

static double widest_gap(const lab *t, const idem_joint *joints, size_t count) {
    double widest = 0;
    for (size_t i = 0; i < count; i++) {
        widest = fmax(widest, rig_gap(t, joints[i]));
    }
    return widest;
}

TestInBoth(joint_scenes, a_chain_of_thin_links_whips_without_opening_or_gaining_energy) {
    const idem_joint_kind kinds[] = {IDEM_JOINT_HINGE, IDEM_JOINT_BALL};
    EACH (k, kinds) {
        RESET(t);
        idem_body links[20];
        idem_joint joints[20];
        EACH (i, links) {
            links[i] = DYNAMIC(t, BOX(0.24, 0.01, 0.02, .mask = 0), .at = {0.25 + i / 2.0, 0},
                               .velocity = {0, 0, kinds[k] == IDEM_JOINT_BALL ? sin(i) : 0},
                               .no_gyroscope = i % 5 == 4);
            joints[i] =
                rig_add(t, kinds[k], i ? links[i - 1] : WORLD, links[i], (rig_joint){.at = {i / 2.0, 0}});
        }
        double start = energy(t, links, 20);
        double most = start;
        double widest = 0;
        for (int tick = 0; tick < 400; tick++) {
            lab_run(t, 1);
            most = fmax(most, energy(t, links, 20));
            widest = fmax(widest, widest_gap(t, joints, 20));
        }
        NEAR(widest, 0, 0.05);
        NEAR((most - start) / lab_mass(t, links[0]), 0, 2); // of the 1,000 that its fall gives
    }
}

TestInBoth(joint_scenes, a_bridge_of_30_planks_bears_a_crate_of_20) {
    idem_body planks[30];
    idem_joint joints[31];
    EACH (i, planks) {
        planks[i] =
            DYNAMIC(t, BOX(0.5, 0.1, 1), .at = {i - 14.5, 0}, .linear_damping = 0.3, .angular_damping = 0.3);
        joints[i] = JOINT(t, HINGE, i ? planks[i - 1] : WORLD, planks[i], .at = {i - 15.0, 0});
    }
    joints[30] = JOINT(t, HINGE, WORLD, planks[29], .at = {15, 0});
    double plank = lab_mass(t, planks[0]);
    idem_body crate = DYNAMIC(t, CUBE(0.5, .density = 20 * plank), .at = {0.2, 2}, .linear_damping = 0.3);
    double widest = 0;
    for (int tick = 0; tick < 1500 && lab_awake(t, crate); tick++) {
        lab_run(t, 1);
        widest = fmax(widest, widest_gap(t, joints, 31));
    }
    cr_expect_not(lab_awake(t, crate));
    NEAR(widest, 0, 0.05);
    NEAR_VEC(lab_position(t, crate), V(0, -1.5), 1.5);
    cr_expect_gt(lab_position(t, crate).y, lab_position(t, planks[15]).y + 0.5);
    double borne = REAL(rig_measure(t, joints[0]).force.y) + REAL(rig_measure(t, joints[30]).force.y);
    NEAR(borne / (10 * plank), 50, 1);
}

static idem_shape rough_ground(lab *t) {
    idem_grid_def def = idem_grid_def_of(FIXED(0.125), 400, 16, 40);
    def.blocks = &(idem_cell_block){{0, 0, 0}, {400, 16, 40}, 1};
    def.block_count = 1;
    idem_asset *grid;
    OK((t->d == 2 ? idem_bitmask_create : idem_voxels_create)(&def, NULL, &grid, NULL));
    idem_shape ground = lab_shape_of(t, STATIC(t, ASSET(grid, .friction = 1), .at = {-5, -2, -2.5}));
    idem_geometry brush = lab_geometry(t, BALL(3));
    for (int i = 0; i < 6; i++) {
        vec at = {5 + 5 * i, 2.65, i % 2 - 0.5};
        idem_edit_result dug;
        OK(t->d == 2 ? idem_terrain2_carve(t->world, ground, &brush, fixed_pose2(at, V(0)), &dug)
                     : idem_terrain3_carve(t->world, ground, &brush, fixed_pose3(at, V(0)), &dug));
        cr_assert_gt(dug.cells, 20);
    }
    return ground;
}

TestInBoth(joint_scenes, a_cart_drives_over_carved_terrain) {
    rough_ground(t);
    idem_body chassis = DYNAMIC(t, BOX(1.2, 0.15, 0.6, .density = 4), .at = {0, 1});
    idem_joint axles[4];
    int count = t->d == 2 ? 2 : 4;
    for (int i = 0; i < count; i++) {
        vec at = {i % 2 ? 1 : -1, 0.5, i < 2 ? 0.8 : -0.8};
        lab_shape tyre =
            t->d == 2 ? BALL(0.5, .friction = 1) : CYLINDER(0.5, 0.15, .friction = 1, .turn = {PI / 2, 0, 0});
        axles[i] = JOINT(t, WHEEL, chassis, DYNAMIC(t, tyre, .at = at), .at = at, .turn = {0, 0, PI / 2},
                         .linear = {LIMITS(-0.25, 0.25), .hertz = 4, .damping = 0.7},
                         .angular = {.speed = -8, .force = 8});
    }
    double lowest = 1;
    for (int tick = 0; tick < 600; tick++) {
        lab_run(t, 1);
        lowest = fmin(lowest, lab_position(t, chassis).y);
        for (int i = 0; i < count; i++) {
            cr_assert_lt(fabs(REAL(rig_measure(t, axles[i]).travel)), 0.26);
            cr_assert_lt(REAL(rig_measure(t, axles[i]).swing), 0.02);
        }
    }
    NEAR(lab_position(t, chassis).x, 36, 4); // past the last crater, and no farther than its tyres rolled
    cr_expect_lt(lowest, 0.85);
    NEAR(lab_position(t, chassis).y, 0.9, 0.2);
}

TestInBoth(joint_scenes, a_hub_of_more_joints_than_colours_holds_them_all) {
    RESET(t, .sleep = false);
    idem_body hub = DYNAMIC(t, BALL(1, .density = 10), .at = {0, -2});
    idem_joint stem = JOINT(t, DISTANCE, WORLD, hub, .to = {0, -2});
    double mass = lab_mass(t, hub);
    for (int i = 0; i < 50; i++) {
        vec at = {cos(i * PI / 25), -2 + sin(i * PI / 25)};
        idem_body stud = DYNAMIC(t, CUBE(0.2, .mask = 0), .at = at);
        rig_add(t, i % 2 ? IDEM_JOINT_WELD : IDEM_JOINT_HINGE, hub, stud, (rig_joint){.at = at});
        mass += lab_mass(t, stud);
    }
    lab_run(t, 90);
    NEAR(REAL(rig_measure(t, stem).force.y) / mass, 10, 0.02);
}

TestInBoth(joint_scenes, a_hinge_holds_in_any_unit_at_any_rate_and_far_away) {
    const struct {
        double unit, size, far;
        uint32_t rate, substeps;
    } cases[] = {{100, 100, 0, 60, 4},  {1.0 / 64, 1.0 / 64, 0, 60, 4},
                 {1, 1, 990000, 60, 4}, {1, 0.05, 0, 240, 8},
                 {1, 100, 0, 10, 1},    {1, 1, 0, 1000, 3},
                 {1, 1, 0, 20, 64}};
    EACH (i, cases) {
        double s = cases[i].size;
        lab_note("case %zu", i);
        RESET(t, .units_per_metre = cases[i].unit, .tick_rate = cases[i].rate, .substeps = cases[i].substeps,
              .gravity = {0, -10 * cases[i].unit, 0});
        idem_body bar = DYNAMIC(t, BOX(s, s / 10, s / 10), .at = {cases[i].far + s, 0});
        idem_joint hinge = JOINT(t, HINGE, WORLD, bar, .at = {cases[i].far, 0}, .angular = {LIMITS(-1, 1)});
        lab_run(t, (int)(cases[i].rate * sqrt(s / cases[i].unit)));
        NEAR(REAL(rig_measure(t, hinge).angle), -1, 0.003);
        NEAR(rig_gap(t, hinge) / s, 0, 0.002);
        NEAR(REAL(rig_measure(t, hinge).force.y) / lab_mass(t, bar) / cases[i].unit, 10, 0.2);
    }
}

// What matters here is that the checked build finds no overflow, and that every set of lanes agrees.
TestInBoth(joint_scenes, wild_joints_stay_in_range_and_agree_on_every_set_of_lanes) {
    uint64_t hashes[2];
    EACH (run, hashes) {
        RESET(t, .lanes = run == 0                                ? IDEM_LANES_SCALAR
                          : idem_lanes_available(IDEM_LANES_AVX2) ? IDEM_LANES_AVX2
                                                                  : IDEM_LANES_BEST);
        t->random = 7;
        idem_body bodies[40];
        EACH (i, bodies) {
            double size = exp(lab_random(t, log(0.006), log(50)));
            bodies[i] = BODY(
                t,
                BOX(size, fmax(size / (1 + i % 3 * 30), 0.006), size, .mask = 0, .density = i % 4 ? 1 : 500),
                .type = i % 9 ? IDEM_DYNAMIC : IDEM_KINEMATIC, .at = lab_random_vec(t, 100),
                .turn = lab_random_turn(t), .velocity = lab_random_vec(t, 280),
                .spin = vec_scale(lab_random_turn(t), 300), .locks = i % 7 ? 0 : 9 << i % 3);
        }
        for (size_t i = 1; i < 120; i++) {
            idem_joint_kind kind = IDEM_JOINT_HINGE + i % 7;
            rig_drive drive = {.limited = i % 2,
                               .lower = 0,
                               .upper = i % 3,
                               .hertz = i % 5 * i,
                               .speed = i % 4 * 100,
                               .force = i % 3 * 1e9};
            rig_drive spring = {.hertz = drive.hertz};
            bool is_soft = kind == IDEM_JOINT_WELD || kind == IDEM_JOINT_TARGET;
            bool turns = kind == IDEM_JOINT_HINGE || kind == IDEM_JOINT_BALL;
            rig_add(t, kind, i % 11 ? bodies[(i + 1 + i / 40) % 40] : WORLD, bodies[i % 40],
                    (rig_joint){.at = lab_random_vec(t, 100),
                                .to = lab_random_vec(t, 100),
                                .turn = lab_random_turn(t),
                                .linear = is_soft ? spring
                                          : turns ? (rig_drive){0}
                                                  : drive,
                                .angular = turns || kind == IDEM_JOINT_WHEEL ? drive
                                           : kind == IDEM_JOINT_WELD         ? spring
                                                                             : (rig_drive){0},
                                .swing_limit = kind == IDEM_JOINT_BALL ? 0.1 : 0});
        }
        OK(lab_set_pose(t, bodies[1], V(900000, -900000), V(0)));
        lab_run(t, 60);
        EACH (i, bodies) {
            cr_assert_leq(vec_length(lab_velocity(t, bodies[i])), 500.001);
        }
        hashes[run] = idem_world_hash(t->world);
    }
    cr_expect_eq(hashes[0], hashes[1]);
}

// Two joints whose anchors are far away hurl two balls at each other as hard as joints can.
TestInBoth(joint_scenes, joints_leave_contacts_no_speed_that_overflows) {
    RESET(t, WEIGHTLESS);
    idem_body balls[2];
    idem_joint pullers[2][4];
    EACH (i, balls) {
        double side = i ? 1 : -1;
        balls[i] =
            DYNAMIC(t, BALL(0.71), .at = {0.5 * side, 0.5 * side}, .velocity = {-300 * side, -300 * side});
        EACH (j, pullers[i]) {
            vec at = V(0.5 * side, 0.5 * side);
            pullers[i][j] = JOINT(t, TARGET, WORLD, balls[i], .at = at, .to = at, .linear = {.hertz = 100});
            vec far = V(-400 * side, -400 * side);
            OK(t->d == 2 ? idem_joint2_set_target(t->world, pullers[i][j], fixed2(far))
                         : idem_joint3_set_target(t->world, pullers[i][j], fixed3(far)));
        }
    }
    lab_run(t, 5);
    NEAR_VEC(vec_add(lab_position(t, balls[0]), lab_position(t, balls[1])), V(0), 0.1);
    cr_expect_leq(vec_length(lab_velocity(t, balls[0])), 500.001);
}
