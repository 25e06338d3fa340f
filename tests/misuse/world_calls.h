// The functions of a world and of what is in it.
#ifndef IDEM_TESTS_MISUSE_WORLD_CALLS_H
#define IDEM_TESTS_MISUSE_WORLD_CALLS_H

#include "misuse/structs.h"

SPOILER(def_size, size_t) {
    BAD(*v, 0);
    BAD(*v, 3);
    BAD(*v, SIZE_MAX);
}

// An init function writes nothing if it has no def or no size that a def could have.
#define INIT(function, type, ...) \
    TELL(function, OUT(type, def), ARG(def_size, size, sizeof(type)), ##__VA_ARGS__)

#define QUERY \
    OPTIONAL(query, query, WITH(idem_query_default(), def.exclude = &stage.live.lift, def.exclude_count = 1))
#define HIT OUT(idem_hit, hit)
#define HITS LIST(idem_hit, hits)
#define EDIT_RESULT OPTIONAL_OUT(idem_edit_result, result)
#define MATERIAL ENUM(material, 1)
#define RANGE ARG(range, range, (idem_cell_range){.size = {1, 1, 1}})

// A count that is written in any case.
static size_t counted;
#define COUNTED (counted = 7, turn(HARMLESS, "count", "NULL") ? NULL : &counted)

#define D 2
#include "misuse/twin_calls.h"
#define D 3
#include "misuse/twin_calls.h"

static void world_calls(void) {
    idem_world_def def = BY_DIMENSION(stage.d, idem_world_def_2d(), idem_world_def_3d());
    INIT(idem_world_def_init, idem_world_def, 99);
    INIT(idem_tasks_def_init, idem_tasks_def);
    INIT(idem_blast_def_init, idem_blast_def);
    INIT(idem_draw_def_init, idem_draw_def);
    INIT(idem_query_init, idem_query);
    CALL(idem_world_create, IN(world_def, def, def), NEW(world, world), ERROR);
    CALL(idem_world_read, ANY_WORLD, DEF_TO_FILL(def, def), ERROR);
    ASK_IF(result->status == IDEM_INVALID, idem_world_error, ANY_WORLD);
    CALL(idem_world_step, WORLD);
    ASK(idem_world_tick, ANY_WORLD);
    ASK(idem_world_dimensions, ANY_WORLD);
    ASK(idem_world_hash, WORLD);
    ASK(idem_world_peek_hash, WORLD);
    CALL(idem_world_set_sleep, WORLD, false);
    CALL(idem_world_set_lanes, ANY_WORLD, ARG(lanes, lanes, (idem_lanes)IDEM_LANES_SCALAR));
    CALL(idem_world_set_tasks, ANY_WORLD, OPTIONAL(tasks_def, def, idem_tasks_def_of_pool(NULL, 2)));
    CALL(idem_world_random, WORLD, OUT(uint64_t, bits));
    CALL(idem_world_drop_caches, WORLD);
    CALL(idem_world_blast, WORLD, IN(blast_def, def, WITH(idem_blast_def_default(), def.radius = ONE)));
    CALL(idem_world_draw, WORLD, DEF_TO_FILL(def, idem_draw_def_default()), ERROR);
    ASK_IF(!result && counted == 0, idem_world_events, WORLD, COUNTED);
    ASK_IF(!result && counted == 0, idem_world_moved_bodies, WORLD, COUNTED);
    CALL(idem_world_bodies, WORLD, LIST(idem_body, bodies), ERROR);
    CALL(idem_world_joints, WORLD, LIST(idem_joint, joints), ERROR);
    CALL(idem_world_rods, WORLD, LIST(idem_rod, rods), ERROR);
    CALL(idem_world_swarms, WORLD, LIST(idem_swarm, swarms), ERROR);
    CALL(idem_world_characters, WORLD, LIST(idem_body, characters), ERROR);
    CALL(idem_world_ragdolls, WORLD, LIST(idem_ragdoll, ragdolls), ERROR);
    CALL(idem_world_blocks, WORLD, LIST(idem_block, blocks), ERROR);
    CALL(idem_zone_occupants, WORLD, turn(IDEM_INVALID, "zone", "0") ? 0 : 1, LIST(idem_body, bodies), ERROR);
}

SPOILER(last_row, idem_vec3) {
    spoil_fx(&v->x, name);
    spoil_strength(&v->z, name);
}

static void body_and_shape_calls(void) {
    CALL(idem_body_destroy, WORLD, BODY);
    ASK(idem_body_exists, ANY_WORLD, BODY);
    CALL(idem_body_shapes, WORLD, BODY, LIST(idem_shape, shapes), ERROR);
    CALL(idem_body_joints, WORLD, BODY, LIST(idem_joint, joints), ERROR);
    CALL(idem_body_contacts, WORLD, BODY, LIST(idem_contact, contacts), ERROR);
    CALL(idem_body_set_type, WORLD, BODY, ENUM(type, IDEM_KINEMATIC));
    CALL(idem_body_set_damping, WORLD, BODY, AMOUNT(linear_damping, ONE), AMOUNT(angular_damping, ONE));
    CALL(idem_body_set_gravity_scale, WORLD, BODY, FX(scale | gravity_scale, 0));
    CALL(idem_body_set_locks, WORLD, BODY, ENUM(locks, IDEM_LOCK_X));
    CALL(idem_body_set_bullet, WORLD, BODY, true);
    CALL(idem_body_set_can_sleep, WORLD, BODY, false);
    CALL(idem_body_set_enabled, WORLD, BODY, false);
    CALL(idem_body_set_owner, WORLD, BODY, UINT64_MAX);
    CALL(idem_body_set_awake, WORLD, BODY, true);
    CALL(idem_body_set_ignored, WORLD, ARG(body, a is, stage.live.body), ARG(body, b is, stage.live.lift),
         true);
    ASK(idem_body_is_ignored, ANY_WORLD, BODY, ARG(body, b, stage.live.ground));
    CALL(idem_mass3_set_inertia, IN(nothing, mass, (idem_mass3){0}), ARRAY(last_row, rows, corners + 1, 3),
         ERROR);
    CALL(idem_shape_destroy, WORLD, SHAPE);
    ASK(idem_shape_exists, ANY_WORLD, SHAPE);
    ASK(idem_shape_body, ANY_WORLD, SHAPE);
    CALL(idem_shape_set_density, WORLD, SHAPE, AMOUNT(density, 2 * ONE));
    CALL(idem_shape_set_material, WORLD, SHAPE, ARG(material, material, (idem_material){0}));
    CALL(idem_shape_set_filter, WORLD, SHAPE, (idem_filter){0});
    CALL(idem_shape_set_owner, WORLD, SHAPE, UINT64_MAX);
    CALL(idem_sensor_occupants, WORLD, ARG(terrain, sensor, stage.live.sensor), LIST(idem_body, bodies),
         ERROR);
}

// Moves the body into the terrain.
static idem_world *with_body_buried(idem_world *world) {
    if (!idem_body_is_embedded(stage.world, stage.live.body)) {
        idem_vec3 inside = IDEM_VEC3(12, 2, 2);
        OK(idem_body_set_ignored(stage.world, stage.live.body, stage.live.ground, false));
        OK(BY_DIMENSION(
            stage.d, idem_body2_set_pose(stage.world, stage.live.body, idem_pose2_at(idem_vec3_xy(inside))),
            idem_body3_set_pose(stage.world, stage.live.body, idem_pose3_at(inside))));
        trial.digest = stage_digest();
    }
    return world;
}

static void terrain_calls(void) {
    static const uint8_t cell = 1;
    INIT(idem_detach_def_init, idem_detach_def);
    ASK(idem_shape_terrain, ANY_WORLD, TERRAIN);
    CALL(idem_terrain_stamp, WORLD, TERRAIN, RANGE, ARRAY(nothing, mask, &cell, 1), MATERIAL, EDIT_RESULT);
    CALL(idem_terrain_set_cell, WORLD, TERRAIN, ARG(corner, cell, (idem_cell){0}), MATERIAL, EDIT_RESULT);
    CALL(idem_terrain_set_block, WORLD, TERRAIN,
         ((idem_cell_range){ARG(corner, range | min, (idem_cell){0}),
                            ARG(any_cell, range | size, (idem_cell){1, 1, 1})}),
         MATERIAL, EDIT_RESULT);
    CALL(idem_terrain_set_cells, WORLD, TERRAIN, RANGE, ARRAY(nothing, materials, &cell, 1), EDIT_RESULT);
    CALL(idem_terrain_detach, WORLD, TERRAIN, OPTIONAL(detach_def, def, idem_detach_def_default()),
         OUT(idem_body, bodies), 1, OPTIONAL_OUT(size_t, count));
    ASK(idem_body_is_embedded, with_body_buried(WORLD), BODY);
}

static void joint_rod_and_swarm_calls(void) {
    CALL(idem_joint_destroy, WORLD, JOINT(hinge));
    ASK(idem_joint_exists, ANY_WORLD, JOINT(hinge));
    CALL(idem_joint_set_linear_motor, WORLD, JOINT(slider), FX(speed | motor_speed, ONE),
         ARG(strength, max_force, ONE));
    CALL(idem_joint_set_angular_motor, WORLD, JOINT(hinge), FX(speed | motor_speed, ONE),
         ARG(strength, max_torque, ONE));
    CALL(idem_joint_measure, WORLD, JOINT(hinge), OUT(idem_joint_reading, reading), ERROR);
    INIT(idem_rod_def_init, idem_rod_def);
    CALL(idem_rod_destroy, WORLD, ROD);
    CALL(idem_rod_set, WORLD, ROD, IN(rod_def, def, idem_rod_def_default()));
    CALL(idem_rod_release, WORLD, ROD, U32(point, 1));
    ASK(idem_rod_exists, ANY_WORLD, ROD);
    ASK(idem_rod_is_awake, ANY_WORLD, ROD);
    CALL(idem_rod_read, ANY_WORLD, ROD, DEF_TO_FILL(def, idem_rod_def_default()), ERROR);
    CALL(idem_rod_points, WORLD, ROD, LIST(idem_rod_point, points), ERROR);
    INIT(idem_swarm_def_init, idem_swarm_def);
    MAKE(idem_swarm_create, WORLD, IN(swarm_def, def, idem_swarm_def_default()));
    CALL(idem_swarm_destroy, WORLD, SWARM);
    CALL(idem_swarm_set, WORLD, SWARM, IN(swarm_def, def, idem_swarm_def_default()));
    CALL(idem_swarm_emit, WORLD, SWARM, ARRAY(particle, particles, ((idem_particle[]){spark, spark}), 2),
         COUNT(count, 2));
    CALL(idem_swarm_clear, WORLD, SWARM);
    ASK(idem_swarm_exists, ANY_WORLD, SWARM);
    CALL(idem_swarm_read, ANY_WORLD, SWARM, DEF_TO_FILL(def, idem_swarm_def_default()), ERROR);
    CALL(idem_swarm_particles, WORLD, SWARM, LIST(idem_particle, particles), ERROR);
}

static void character_calls(void) {
    idem_character_def def = idem_character_def_of(NULL, idem_ball(ONE));
    idem_vec3 ahead = {ONE, 0, 0};
    INIT(idem_character_def_init, idem_character_def, NULL);
    INIT(idem_move_init, idem_move);
    INIT(idem_spring_arm_init, idem_spring_arm);
    MAKE(idem_character_create, WORLD, IN(character_def, def, def));
    ASK(idem_body_is_character, ANY_WORLD, CHARACTER);
    CALL(idem_character_read, ANY_WORLD, CHARACTER, DEF_TO_FILL(def, def), ERROR);
    CALL(idem_character_configure, WORLD, CHARACTER, IN(character_settings, def, def));
    CALL(idem_character_set_geometry, WORLD, CHARACTER, GEOMETRY(geometry));
    CALL(idem_character_reset, WORLD, CHARACTER);
    CALL(idem_character_drop_through, WORLD, CHARACTER);
    CALL(idem_character_move, WORLD, CHARACTER, IN(walk, move, idem_move_at(ahead)),
         OPTIONAL_OUT(idem_move_result, result));
    CALL(idem_character_move, WORLD, CHARACTER, IN(shift, move, idem_move_by(ahead)), NULL);
    CALL(idem_character_read_state, ANY_WORLD, CHARACTER, OUT(idem_character_state, state), ERROR);
    CALL(idem_character_probe_floor, WORLD, CHARACTER, AMOUNT(distance, ONE), HIT, ERROR);
    CALL(idem_spring_arm_reach, WORLD, IN(spring_arm, arm, idem_spring_arm_default()),
         ARG(vec3, pivot, ahead), ARG(direction, direction, ahead), OUT(idem_arm_end, end), ERROR);
}

static void ragdoll_calls(void) {
    idem_humanoid_def humanoid;
    idem_humanoid_def_init(&humanoid, sizeof humanoid, NULL);
    INIT(idem_bone_init, idem_bone);
    INIT(idem_ragdoll_def_init, idem_ragdoll_def, NULL);
    INIT(idem_humanoid_def_init, idem_humanoid_def, NULL);
    CALL(idem_ragdoll_def_take_over, ANY_WORLD, DEF_TO_FILL(def, sound_ragdoll(NULL, 2)), CHARACTER, ERROR);
    MAKE(idem_ragdoll_create, WORLD, IN(ragdoll_def, def, sound_ragdoll(stage.world, 1)));
    MAKE(idem_ragdoll_create, WORLD, IN(second_bone, def, sound_ragdoll(stage.world, 2)));
    CALL(idem_ragdoll_destroy, WORLD, RAGDOLL);
    ASK(idem_ragdoll_exists, ANY_WORLD, RAGDOLL);
    CALL(idem_ragdoll_bodies, WORLD, RAGDOLL, LIST(idem_body, bodies), ERROR);
    CALL(idem_ragdoll_joints, WORLD, RAGDOLL, LIST(idem_joint, joints), ERROR);
    ASK(idem_body_ragdoll, ANY_WORLD, ARG(character, body, stage.live.limb), OPTIONAL_OUT(uint32_t, bone));
    CALL(idem_humanoid_bones, ANY_WORLD, OPTIONAL(humanoid_def, def, humanoid),
         OUTS(idem_bone, bones, IDEM_HUMANOID_BONES), ARG(def_size, bone_size, sizeof(idem_bone)), ERROR);
}

SPOILER(block_name, const char *) {
    BAD(*v, NULL);
    BAD(*v, "");
    BAD(*v, "two words");
    BAD(*v, "thirty-two_characters_is_too_long");
}

// Opens the block in the first turn.
static idem_world *with_block_open(idem_world *world) {
    if (trial.chosen == 0) {
        cr_assert(idem_block_open(stage.world, stage.live.block));
    }
    return world;
}

static void block_calls(void) {
    MAKE(idem_block_create, WORLD, ARG(block_name, name, (const char *)"new"), COUNT(size, 8),
         ARRAY(block_field, fields, &score, 1), COUNT(field_count, 1));
    CALL(idem_block_destroy, WORLD, BLOCK);
    CALL(idem_block_resize, WORLD, BLOCK, COUNT(size, 16));
    ASK(idem_block_exists, ANY_WORLD, BLOCK);
    ASK(idem_block_find, ANY_WORLD, ARG(block_name, name, (const char *)"live"));
    CALL(idem_block_read_info, ANY_WORLD, BLOCK, OUT(idem_block_info, info), ERROR);
    MAKE(idem_block_open, WORLD, BLOCK);
    CALL(idem_block_close, with_block_open(WORLD), BLOCK);
    CALL(idem_block_discard, with_block_open(world_to_replace()), BLOCK);
    CALL(idem_block_read, ANY_WORLD, BLOCK, COUNT(offset, 4), OUT(uint32_t, bytes), COUNT(size, 4), ERROR);
    CALL(idem_block_write, WORLD, BLOCK, COUNT(offset, 4), IN(nothing, bytes, (uint32_t)7), COUNT(size, 4));
}

static void all_world_calls(void) {
    BY_DIMENSION(stage.d, twin_calls2, twin_calls3)();
    world_calls();
    body_and_shape_calls();
    terrain_calls();
    joint_rod_and_swarm_calls();
    character_calls();
    ragdoll_calls();
    block_calls();
}

#endif
