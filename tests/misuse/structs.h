// The ways to spoil each struct that a caller fills in.
#ifndef IDEM_TESTS_MISUSE_STRUCTS_H
#define IDEM_TESTS_MISUSE_STRUCTS_H

#include "misuse/arguments.h"
#include "misuse/first_sizes.h"

// Spoils up to six members of one kind.
#define MEMBER(kind, member) spoil_##kind(&v->member, #member)
#define MEMBERS2(kind, member, ...) MEMBER(kind, member), MEMBER(kind, __VA_ARGS__)
#define MEMBERS3(kind, member, ...) MEMBER(kind, member), MEMBERS2(kind, __VA_ARGS__)
#define MEMBERS4(kind, member, ...) MEMBER(kind, member), MEMBERS3(kind, __VA_ARGS__)
#define MEMBERS5(kind, member, ...) MEMBER(kind, member), MEMBERS4(kind, __VA_ARGS__)
#define MEMBERS6(kind, member, ...) MEMBER(kind, member), MEMBERS5(kind, __VA_ARGS__)
#define SEVENTH(a, b, c, d, e, f, g, ...) g
#define MEMBERS(kind, ...) \
    SEVENTH(__VA_ARGS__, MEMBERS6, MEMBERS5, MEMBERS4, MEMBERS3, MEMBERS2, MEMBER, )(kind, __VA_ARGS__)
#define REQUIRED(member) TRY_AS(IDEM_INVALID, #member, v->member, NULL)
#define POINTED(kind, member, count) v->member = ARRAY(kind, member, v->member, count)

static void spoil_size(void *def, size_t size, size_t first_size) {
    uint32_t *stated = def;
    if (turn(IDEM_INVALID, "size", "all zero")) {
        memset(def, 0, size);
    }
    if (turn(IDEM_INVALID, "size", "not initialised")) {
        memset(def, UNWRITTEN, size);
    }
    TRY_AS(IDEM_INVALID, "size", *stated, size + 8);
    if (sizeof(void *) == 8) {
        TRY_AS(IDEM_INVALID, "size", *stated, first_size - 8);
        if (turn(IDEM_OK, "size", "that of the first release")) {
            *stated = first_size;
            memset((char *)def + first_size, UNWRITTEN, size - first_size);
        }
    }
}

// It comes last in a spoiler, since it may ruin the pointers that the others follow.
#define FIRST_SIZE_CASE(type, size) , type : size
#define SIZE_OF(v) spoil_size(v, sizeof *(v), _Generic(*(v)FIRST_SIZES(FIRST_SIZE_CASE)))

// A def that is to be read into.
#define DEF_TO_FILL(name, ...) \
    ({ \
        __auto_type sound = __VA_ARGS__; \
        SIZE_OF(&sound); \
        ITEMS(IDEM_INVALID, nothing, #name, &sound, 1); \
    })

// ---- Parts

static void *allocate(void *context, size_t size) {
    (void)context;
    return malloc(size);
}

static void release(void *context, void *memory, size_t size) {
    (void)context, (void)size;
    free(memory);
}

SPOILER(allocator, idem_allocator) {
    BAD(v->allocate, allocate);
    BAD(v->release, release);
}
#define ALLOCATOR OPTIONAL(allocator, allocator, (idem_allocator){0})

SPOILER(limits, idem_limits) {
    spoil_reserved(v->reserved, "reserved");
}

SPOILER(material, idem_material) {
    MEMBERS(amount, friction, restitution, rolling_resistance);
}

// Of a ball.
SPOILER(geometry, idem_geometry) {
    spoil_enum(&v->kind, or_part(name, "kind"));
    TRY_AS(IDEM_INVALID, or_part(name, "kind"), v->kind, 0);
    spoil_amount(&v->radius, or_part(name, "radius"));
    TRY_AS(IDEM_INVALID, or_part(name, "half_length"), v->half_length, ONE);
    TRY_AS(IDEM_INVALID, or_part(name, "half_length"), *v, idem_capsule(ONE, INT64_MAX));
    TRY_AS(IDEM_INVALID, or_part(name, "half_length"), *v, idem_capsule(ONE, INT64_MIN));
    const char *extents = or_part(name, "half_extents");
    idem_fx depth = stage.d == 2 ? 0 : ONE;
    TRY_AS(IDEM_INVALID, extents, *v, idem_box3((idem_vec3){INT64_MAX, ONE, depth}));
    TRY_AS(IDEM_INVALID, extents, *v, idem_box3((idem_vec3){ONE, INT64_MIN, depth}));
    TRY_AS(IDEM_INVALID, extents, *v, idem_box3((idem_vec3){ONE, ONE, ONE - depth})); // the other dimension's
    name = or_part(name, "asset|kind");
    BAD(v->asset, stage.hull2);
    BAD(*v, (idem_geometry){.kind = IDEM_HULL});
    BAD(*v, (idem_geometry){.kind = IDEM_HULL, .asset = stage.field});
    BAD(*v, idem_asset_geometry(BY_DIMENSION(stage.d, stage.hull3, stage.hull2)));
    BAD(*v, idem_asset_geometry(BY_DIMENSION(stage.d, stage.voxels, stage.bitmask)));
    BAD(*v, BY_DIMENSION(stage.d, idem_cylinder(ONE, ONE), idem_asset_geometry(stage.chain)));
}
#define GEOMETRY(name) IN(geometry, name, idem_ball(ONE))

// ---- Worlds and what is in them

SPOILER(world_def, idem_world_def) {
    MEMBERS(positive, dimensions, tick_rate, substeps, max_bodies, max_shapes, max_pairs);
    MEMBERS(positive, max_contacts, max_joints, max_particles, max_rod_points);
    MEMBERS(amount, units_per_metre, bounce_metres_a_second, hit_metres_a_second);
    MEMBER(vec3, gravity), MEMBER(lanes, lanes), MEMBER(allocator, allocator), MEMBER(limits, limits);
    TRY_AS(IDEM_UNSUPPORTED, "revision", v->revision, 0);
    TRY_AS(IDEM_UNSUPPORTED, "revision", v->revision, UINT32_MAX);
    SIZE_OF(v);
}

SPOILER(tasks_def, idem_tasks_def) {
    MEMBER(positive, workers), MEMBER(any_u32, min_bodies);
    REQUIRED(run);
    SIZE_OF(v);
}

SPOILER(blast_def, idem_blast_def) {
    MEMBER(vec3, centre), MEMBER(amount, radius), MEMBER(any_fx, impulse), MEMBER(strength, max_speed);
    SIZE_OF(v);
}

SPOILER(query, idem_query) {
    POINTED(nothing, exclude, 1);
    MEMBER(count, exclude_count);
    SIZE_OF(v);
}

SPOILER(drive, idem_joint_drive) {
    MEMBERS(fx, lower, upper, spring_target, motor_speed);
    MEMBERS(amount, spring_hertz, spring_damping_ratio), MEMBER(strength, max_force);
}

SPOILER(rod_def, idem_rod_def) {
    MEMBERS(amount, radius, length, mass, damping, friction), MEMBER(fx, gravity_scale);
    MEMBERS(strength, stretch_stiffness, bend_stiffness);
    SIZE_OF(v);
}

SPOILER(swarm_def, idem_swarm_def) {
    MEMBERS(amount, friction, restitution, damping), MEMBER(fx, gravity_scale);
    SIZE_OF(v);
}

SPOILER(particle, idem_particle) {
    MEMBERS(vec3, position, velocity), MEMBERS(amount, radius, lifetime);
}

SPOILER(detach_def, idem_detach_def) {
    MEMBER(enum, anchors), MEMBER(any_u32, min_cells), MEMBER(u32, max_bodies);
    SIZE_OF(v);
}

SPOILER(block_field, idem_block_field) {
    MEMBER(enum, type), spoil_u32(&v->offset, v->name), spoil_u32(&v->count, v->name);
    REQUIRED(name);
    TRY_AS(IDEM_INVALID, "members|member_count|struct_size", v->type, IDEM_TYPE_STRUCT);
}

// ---- Characters and ragdolls

SPOILER(slide_rules, idem_slide_rules) {
    MEMBERS(amount, slope_limit, skin, step_height, roll_height, snap_distance, seam_distance);
    MEMBER(direction, up), MEMBER(positive, max_slides), spoil_reserved(v->reserved, "reserved");
}

SPOILER(character_settings, idem_character_def) {
    MEMBER(slide_rules, rules), MEMBERS(amount, mass, push_factor, max_push);
    SIZE_OF(v);
}

SPOILER(character_def, idem_character_def) {
    MEMBER(geometry, geometry), MEMBER(vec3, position), MEMBER(any_fx, angle), MEMBER(quat, rotation);
    MEMBER(material, material), spoil_character_settings(v, name);
}

SPOILER(walk, idem_move) {
    MEMBER(vec3, velocity), MEMBER(amount, ticks);
    TRY_AS(IDEM_INVALID, "displacement", v->displacement.x, 1);
    SIZE_OF(v);
}

SPOILER(shift, idem_move) {
    MEMBER(vec3, displacement);
}

SPOILER(slide_def, idem_slide_def) {
    MEMBER(slide_rules, rules), MEMBERS(amount, half_height, radius);
    MEMBERS(space, position, displacement, velocity);
    REQUIRED(sweep);
    SIZE_OF(v);
}

// Of one plane.
SPOILER(slide_memory, idem_slide_memory) {
    spoil_enum(&v->footing, name), spoil_u32(&v->plane_count, name), spoil_space(&v->planes[0], name);
    spoil_space(&v->floor_normal, name), spoil_fx(&v->floor_rise, name);
}

SPOILER(spring_arm, idem_spring_arm) {
    MEMBERS(amount, length, margin, radius);
    SIZE_OF(v);
}

SPOILER(first_bone, idem_bone) {
    TRY_AS(IDEM_INVALID, "parent", v->parent, 0);
    SIZE_OF(v);
}

SPOILER(bone, idem_bone) {
    MEMBERS(enum, parent, kind), MEMBERS(vec3, position, offset), MEMBERS(any_fx, angle, offset_angle);
    MEMBER(quat, rotation), spoil_quat(&v->offset_rotation, "rotation"), MEMBER(geometry, geometry),
        MEMBER(amount, mass);
    MEMBER(drive, angular), MEMBERS(strength, break_force, break_torque), MEMBER(any_fx, swing_limit);
    if (stage.d == 3) {
        MEMBERS(any_vec3, axis, cone_axis);
    }
    TRY_AS(IDEM_INVALID, "size", v->size, 0);
}

// Of one bone.
SPOILER(ragdoll_def, idem_ragdoll_def) {
    POINTED(first_bone, bones, 1);
    MEMBER(positive, bone_count), MEMBERS(vec3, position, velocity), MEMBER(space, angular_velocity);
    MEMBER(any_fx, angle), MEMBER(quat, rotation), MEMBER(material, material);
    MEMBERS(amount, linear_damping, angular_damping, gyration_scale), MEMBER(body_or_none, character);
    SIZE_OF(v);
}

SPOILER(second_bone, idem_ragdoll_def) {
    POINTED(bone, bones, 2);
}

SPOILER(humanoid_def, idem_humanoid_def) {
    MEMBERS(amount, height, mass, joint_friction);
    SIZE_OF(v);
}

// ---- Terrain

SPOILER(cell_material, idem_cell_material) {
    MEMBER(material, surface), MEMBER(amount, density);
}

SPOILER(cell_block, idem_cell_block) {
    MEMBER(corner, min), MEMBER(any_cell, size);
    TRY_AS(IDEM_INVALID, "material", v->material, 2);
}

SPOILER(grid_def, idem_grid_def) {
    POINTED(cell_material, materials, 1), POINTED(cell_block, blocks, 1);
    MEMBER(amount, cell_size), MEMBERS(count, material_count, block_count);
    spoil_positive((uint32_t *)&v->extent.x, "extent"), spoil_positive((uint32_t *)&v->extent.y, "extent");
    SIZE_OF(v);
}

// All but `max`.
SPOILER(lattice, idem_field_def) {
    MEMBERS(positive, dimensions, band), MEMBER(amount, cell_size);
    MEMBER(vec3, min);
    SIZE_OF(v);
}

SPOILER(field_def, idem_field_def) {
    MEMBER(vec3, max), spoil_lattice(v, name);
}

SPOILER(field_node, idem_field_node) {
    MEMBER(enum, kind), MEMBER(geometry, geometry), MEMBER(vec3, position);
    MEMBER(any_fx, angle), MEMBER(any_quat, rotation);
    TRY_AS(IDEM_INVALID, "children|child_count", *v, (idem_field_node){.kind = IDEM_FIELD_UNION});
    TRY_AS(IDEM_INVALID, "children", *v, (idem_field_node){.kind = IDEM_FIELD_UNION, .child_count = 1});
    TRY_AS(IDEM_INVALID, "normal", *v, (idem_field_node){.kind = IDEM_FIELD_HALF_SPACE});
    TRY_AS(stage.d == 2 ? IDEM_INVALID : IDEM_OK, "normal", *v,
           (idem_field_node){.kind = IDEM_FIELD_HALF_SPACE, .normal = {0, 1, 1}});
}

SPOILER(field_union, idem_field_node) {
    POINTED(field_node, children, 1);
    MEMBER(count, child_count);
}

// ---- Files, games and matches

SPOILER(recorder_def, idem_recorder_def) {
    MEMBER(any_u32, keyframe_ticks);
    TRY_AS(IDEM_INVALID, "flush_ticks", v->flush_ticks, 0);
    REQUIRED(writer.write);
    SIZE_OF(v);
}

SPOILER(replayer_def, idem_replayer_def) {
    v->tasks = ITEMS(IDEM_OK, tasks_def, "tasks", v->tasks, 1);
    MEMBER(count, byte_count), MEMBER(lanes, lanes), MEMBER(allocator, allocator), MEMBER(limits, limits);
    REQUIRED(bytes);
    SIZE_OF(v);
}

SPOILER(tracker_def, idem_tracker_def) {
    MEMBER(u32, tolerance), MEMBER(allocator, allocator);
    SIZE_OF(v);
}

SPOILER(game, idem_game) {
    MEMBERS(positive, dimensions, input_size), MEMBER(u32, server_input_size);
    TRY_AS(IDEM_UNSUPPORTED, "revision", v->revision, 0);
    TRY_AS(IDEM_INVALID, "name", v->name, "");
    TRY_AS(IDEM_INVALID, "version", v->version, "thirty-two characters is too long");
    REQUIRED(name);
    REQUIRED(version);
    REQUIRED(start);
    REQUIRED(tick);
    SIZE_OF(v);
}

SPOILER(setup, idem_setup) {
    MEMBER(positive, player_count), MEMBERS(count, level_size, settings_size);
    MEMBER(lanes, lanes), MEMBER(allocator, allocator), MEMBER(limits, limits);
    REQUIRED(level);
    REQUIRED(settings);
    SIZE_OF(v);
}

SPOILER(input, uint8_t) {
    TRY_AS(IDEM_INVALID, or_part(name, "input"), *v, ILLEGAL_INPUT);
}

SPOILER(tick, idem_tick) {
    v->inputs = ARRAY(input, inputs, (const uint8_t *)v->inputs, 1);
    v->server_inputs = ARRAY(input, server_inputs, (const uint8_t *)v->server_inputs, 1);
    MEMBER(positive, player_count), MEMBER(u64, number), MEMBER(u32, server_input_count);
    TRY_AS(IDEM_INVALID, "number", v->number, 0);
    REQUIRED(present);
    SIZE_OF(v);
}

SPOILER(match_def, idem_match_def) {
    MEMBERS(u32, player, input_delay, window, history, max_spectators, event_tolerance);
    MEMBER(enum, role), MEMBERS(any_u32, timeout, max_state_size);
    SIZE_OF(v);
}

SPOILER(note, idem_note) {
    TRY_AS(IDEM_INVALID, "key", v->key, "");
    REQUIRED(key);
    REQUIRED(value);
}

SPOILER(run_recorder_def, idem_run_recorder_def) {
    POINTED(note, notes, 1);
    MEMBER(u32, note_count), MEMBERS(any_u32, keyframe_ticks, keyframe_budget), MEMBER(allocator, allocator);
    TRY_AS(IDEM_INVALID, "flush_ticks", v->flush_ticks, 0);
    REQUIRED(writer.write);
    SIZE_OF(v);
}

SPOILER(run_def, idem_run_def) {
    MEMBER(count, byte_count), MEMBER(allocator, allocator), MEMBER(limits, limits);
    REQUIRED(bytes);
    SIZE_OF(v);
}

SPOILER(rules, idem_rules) {
    POINTED(game, game, 1), POINTED(setup, levels, 1);
    MEMBER(positive, level_count), MEMBER(enum, pins);
    SIZE_OF(v);
}

#endif
