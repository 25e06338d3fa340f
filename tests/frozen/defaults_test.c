// The defaults of every def. A recording holds defs that are already filled in, so it would not notice a
// change of one. Pointers and handles, which start null, are left out.
#include "digests.h"

#define XYZW(q) XYZ(q), (q).w
#define MATERIAL(m) (m).friction, (m).restitution, (m).rolling_resistance, (m).id
#define FILTER(f) (f).layers, (f).mask
#define DRIVE(d) \
    (d).limited, (d).lower, (d).upper, (d).spring_hertz, (d).spring_damping_ratio, (d).spring_target, \
        (d).motor_speed, (d).max_force
#define RULES(r) \
    XYZ((r).up), (r).slope_limit, (r).skin, (r).step_height, (r).roll_height, (r).snap_distance, \
        (r).seam_distance, (r).max_slides, (r).upright_walls, (r).keep_wall_velocity

// The members are those of `d`.
#define EXPECT_DEFAULTS(frozen, type, call, ...) \
    do { \
        type d = call; \
        uint64_t digest = 0; \
        NOTE_ALL(&digest, __VA_ARGS__); \
        expect_digest(#call, frozen, digest); \
    } while (0)

static const idem_body nobody;
static const idem_writer nowhere;

Test(frozen_defaults, of_bodies_and_worlds) {
    EXPECT_DEFAULTS(0x8dbc997384fcd249, idem_world_def, idem_world_def_2d(), d.dimensions, d.revision,
                    d.tick_rate, d.substeps, d.sleep, XYZ(d.gravity), d.units_per_metre,
                    d.bounce_metres_a_second, d.hit_metres_a_second, d.seed, d.max_bodies, d.max_shapes,
                    d.max_pairs, d.max_contacts, d.max_joints, d.max_particles, d.max_rod_points, d.lanes);
    EXPECT_DEFAULTS(0x3dce6b2b1b3758b5, idem_world_def, idem_world_def_3d(), d.dimensions, d.revision,
                    d.tick_rate, d.substeps, d.sleep, XYZ(d.gravity), d.units_per_metre,
                    d.bounce_metres_a_second, d.hit_metres_a_second, d.seed, d.max_bodies, d.max_shapes,
                    d.max_pairs, d.max_contacts, d.max_joints, d.max_particles, d.max_rod_points, d.lanes);
    EXPECT_DEFAULTS(0x1248bfaa7e63150b, idem_body2_def, idem_body2_def_of(IDEM_DYNAMIC), d.type,
                    XY(d.position), d.angle, XY(d.velocity), d.angular_velocity, d.linear_damping,
                    d.angular_damping, d.gravity_scale, d.locks, d.bullet, d.can_sleep, d.awake, d.enabled,
                    d.owner);
    EXPECT_DEFAULTS(0x58fbc93723861c7a, idem_body3_def, idem_body3_def_of(IDEM_DYNAMIC), d.type,
                    XYZ(d.position), XYZW(d.rotation), XYZ(d.velocity), XYZ(d.angular_velocity),
                    d.linear_damping, d.angular_damping, d.gravity_scale, d.locks, d.bullet, d.can_sleep,
                    d.awake, d.enabled, d.gyroscopic, d.owner);
    EXPECT_DEFAULTS(0xbf14ed1c02663cd1, idem_shape2_def, idem_shape2_def_of(idem_ball(ONE)), d.sensor,
                    XY(d.offset), d.angle, d.density, MATERIAL(d.material), FILTER(d.filter),
                    XY(d.surface_velocity), XY(d.one_way), d.zone, d.owner);
    EXPECT_DEFAULTS(0x5aa7f12ee8b78466, idem_shape3_def, idem_shape3_def_of(idem_ball(ONE)), d.sensor,
                    XYZ(d.offset), XYZW(d.rotation), d.density, MATERIAL(d.material), FILTER(d.filter),
                    XYZ(d.surface_velocity), XYZ(d.one_way), d.zone, d.owner);
    EXPECT_DEFAULTS(0x023d2275b973f4bf, idem_material, idem_material_default(), MATERIAL(d));
    EXPECT_DEFAULTS(0x586e665a85da79ea, idem_blast_def, idem_blast_def_default(), XYZ(d.centre), d.radius,
                    d.impulse, d.max_speed, d.mask, d.shield_mask);
    EXPECT_DEFAULTS(0xe2d8ef7b766d4165, idem_query, idem_query_default(), d.sensors, d.exclude_count, d.mask);
    EXPECT_DEFAULTS(0x50bba98587325906, idem_rod_def, idem_rod_def_default(), d.radius, d.length, d.mass,
                    d.stretch_stiffness, d.bend_stiffness, d.damping, d.gravity_scale, d.friction,
                    FILTER(d.filter), d.owner);
    EXPECT_DEFAULTS(0xe6c386e707074fbb, idem_swarm_def, idem_swarm_def_default(), d.friction, d.restitution,
                    d.damping, d.gravity_scale, FILTER(d.filter), d.owner);
}

Test(frozen_defaults, of_terrain) {
    EXPECT_DEFAULTS(0x88a7d10d9129cff4, idem_grid_def, idem_grid_def_of(ONE, 1, 1, 1), d.loose, d.cell_size,
                    XYZ(d.extent), d.material_count, d.block_count);
    EXPECT_DEFAULTS(0x94ea93aafbd42670, idem_cell_material, idem_cell_material_default(), MATERIAL(d.surface),
                    d.density, d.indestructible, d.anchoring);
    EXPECT_DEFAULTS(0x16fa9bc579ab9306, idem_field_def, idem_field_def_of(3, ONE), d.dimensions, d.cell_size,
                    XYZ(d.min), XYZ(d.max), d.band, d.loose);
    EXPECT_DEFAULTS(0x0d7a6b17a7f4a2fe, idem_detach_def, idem_detach_def_default(), d.anchors, d.min_cells,
                    d.max_bodies);
}

Test(frozen_defaults, of_characters_and_cameras) {
    EXPECT_DEFAULTS(0x6364b07dca360cc0, idem_character_def, idem_character_def_of(NULL, idem_ball(ONE)),
                    XYZ(d.position), d.angle, XYZW(d.rotation), MATERIAL(d.material), FILTER(d.filter),
                    d.owner, RULES(d.rules), d.mass, d.push_factor, d.max_push);
    EXPECT_DEFAULTS(0x89684383a8321035, idem_move, idem_move_at(IDEM_VEC3(0, 0, 0)), XYZ(d.velocity),
                    XYZ(d.displacement), d.ticks);
    EXPECT_DEFAULTS(0x4b9d9d6c144f7e80, idem_slide_def, idem_slide_def_default(), RULES(d.rules),
                    d.half_height, d.radius, XYZ(d.position), XYZ(d.displacement), XYZ(d.velocity));
    EXPECT_DEFAULTS(0x9ef68340b39a7c66, idem_bone, idem_bone_default(), d.parent, XYZ(d.position), d.angle,
                    XYZW(d.rotation), XYZ(d.offset), d.offset_angle, XYZW(d.offset_rotation), d.mass, d.kind,
                    DRIVE(d.angular), d.break_force, d.break_torque, XYZ(d.axis), XYZ(d.cone_axis),
                    d.swing_limit);
    EXPECT_DEFAULTS(0x882f41c325dd9167, idem_ragdoll_def, idem_ragdoll_def_of(NULL, NULL, 0), d.bone_count,
                    XYZ(d.position), d.angle, XYZW(d.rotation), XYZ(d.velocity), XYZ(d.angular_velocity),
                    d.linear_damping, d.angular_damping, d.gyration_scale, MATERIAL(d.material),
                    FILTER(d.filter), d.self_collide, d.owner);
    EXPECT_DEFAULTS(0x93f08f0d0c24e323, idem_humanoid_def, idem_humanoid_def_of(NULL), d.faces_back, d.height,
                    d.mass, d.joint_friction);
    EXPECT_DEFAULTS(0xdb18a35ec1a4affd, idem_spring_arm, idem_spring_arm_default(), d.length, d.margin,
                    d.radius, d.mask);
    EXPECT_DEFAULTS(0xfe0cf0f566e976dd, idem_shake, idem_shake_seeded(1), d.seed, d.maximum.yaw,
                    d.maximum.pitch, d.maximum.roll, d.decay, d.frequency, d.trauma, d.phase);
    EXPECT_DEFAULTS(0x4e346ffb78e4e251, idem_draw_def, idem_draw_def_default(), d.shapes, d.bounds,
                    d.contacts, d.centres, d.joints, d.mask);
}

Test(frozen_defaults, of_files_and_matches) {
    EXPECT_DEFAULTS(0x11eb48dcc15480d1, idem_setup, idem_setup_default(), d.player_count, d.level_size,
                    d.settings_size, d.seed, d.lanes);
    EXPECT_DEFAULTS(0xbf584768e626ded2, idem_rules, idem_rules_of(NULL, NULL, 0), d.level_count, d.pins);
    EXPECT_DEFAULTS(0x1f0017d73a79b996, idem_recorder_def, idem_recorder_def_of(nowhere), d.keyframe_ticks,
                    d.flush_ticks, d.hold);
    EXPECT_DEFAULTS(0xbf584768e626ded2, idem_replayer_def, idem_replayer_def_of_bytes(NULL, 0), d.byte_count,
                    d.lanes);
    EXPECT_DEFAULTS(0xe9bdbd4005f80b21, idem_run_recorder_def, idem_run_recorder_def_of(nowhere),
                    d.note_count, d.flush_ticks, d.keyframe_ticks, d.keyframe_budget);
    EXPECT_DEFAULTS(0x10353adf12bfe79e, idem_tracker_def, idem_tracker_def_default(), d.tolerance, d.types);
    EXPECT_DEFAULTS(0x146e08d385e5262a, idem_tasks_def, idem_tasks_def_default(), d.workers, d.min_bodies);
    EXPECT_DEFAULTS(0x2aa3ea2fa6ba7434, idem_match_def, idem_match_def_of(IDEM_ROLE_PEER), d.role, d.player,
                    d.input_delay, d.window, d.history, d.max_spectators, d.timeout, d.max_state_size,
                    d.event_tolerance, d.event_types, d.nonce);
    EXPECT_DEFAULTS(0x47eaefd85200876c, idem_match_def, idem_match_def_of(IDEM_ROLE_SERVER), d.role, d.player,
                    d.input_delay, d.window, d.history, d.max_spectators, d.timeout, d.max_state_size,
                    d.event_tolerance, d.event_types, d.nonce);
    EXPECT_DEFAULTS(0x7093e0a0fd2f77d7, idem_match_def, idem_match_def_of(IDEM_ROLE_CLIENT), d.role, d.player,
                    d.input_delay, d.window, d.history, d.max_spectators, d.timeout, d.max_state_size,
                    d.event_tolerance, d.event_types, d.nonce);
}

Test(frozen_defaults, of_joints) {
    uint64_t flat = 0, deep = 0;
    for (idem_joint_kind kind = IDEM_JOINT_HINGE; kind <= IDEM_JOINT_BALL; kind++) {
        idem_joint2_def a = idem_joint2_def_of(kind, nobody, nobody);
        NOTE_ALL(&flat, a.kind, XY(a.frame_a.position), a.frame_a.angle, XY(a.frame_b.position),
                 a.frame_b.angle, DRIVE(a.linear), DRIVE(a.angular), a.break_force, a.break_torque, a.collide,
                 a.owner);
        idem_joint3_def b = idem_joint3_def_of(kind, nobody, nobody);
        NOTE_ALL(&deep, b.kind, XYZ(b.frame_a.position), XYZW(b.frame_a.rotation), XYZ(b.frame_b.position),
                 XYZW(b.frame_b.rotation), DRIVE(b.linear), DRIVE(b.angular), b.break_force, b.break_torque,
                 b.collide, b.owner, b.steering, b.swing_limit, XYZW(b.target_rotation));
    }
    expect_digest("2D joints", 0x9d543a79b58681de, flat);
    expect_digest("3D joints", 0x381c17dd3962fdbc, deep);
}

// A lower one would refuse a file that opens today.
Test(frozen_defaults, no_limit_is_lower) {
    idem_world_def def = idem_world_def_2d();
    idem_world *world;
    INSIST(idem_world_create(&def, &world, &error));
    INSIST(idem_world_read(world, &def, &error));
    const idem_limits *l = &def.limits;
    const uint64_t limits[] = {l->bodies,     l->shapes,   l->pairs, l->contacts, l->joints, l->particles,
                               l->rod_points, l->commands, l->cells, l->samples,  l->bytes,  l->ticks};
    const int powers[LENGTH_OF(limits)] = {20, 21, 21, 20, 20, 20, 20, 22, 32, 28, 30, 24};
    for (size_t i = 0; i < LENGTH_OF(limits); i++) {
        cr_expect_geq(limits[i], UINT64_C(1) << powers[i], "limit %zu", i);
    }
    idem_world_destroy(world);
}
