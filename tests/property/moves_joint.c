// The moves of joints and ragdolls, and what a game can read of them.
#include "property/match.h"

#define D (dice->match->dimensions)

enum { MOST_JOINTS = 32, MOST_BONES = 4 };

static idem_joint draw_joint(struct dice *dice) {
    idem_joint all[MOST_JOINTS];
    size_t count = 0;
    idem_world_joints(dice->world, all, MOST_JOINTS, &count, NULL);
    if (count == 0 || dice_one_in(dice, 30)) {
        uint32_t index = dice_below(dice, MOST_JOINTS);
        return (idem_joint){index, dice_below(dice, 30)};
    }
    return all[dice_below(dice, count < MOST_JOINTS ? count : MOST_JOINTS)];
}

// ---- Settings. Now and then one is set that the kind does not take.

enum { LIMITS = 1, SPRING = 2, TARGET = 4, SPEED = 8, FORCE = 16, ALL = 31 };

static const uint8_t takes[][2] = {
    [IDEM_JOINT_HINGE] = {0, ALL},        [IDEM_JOINT_SLIDER] = {ALL, 0},
    [IDEM_JOINT_DISTANCE] = {ALL, 0},     [IDEM_JOINT_WELD] = {SPRING, SPRING},
    [IDEM_JOINT_WHEEL] = {ALL, ALL},      [IDEM_JOINT_TARGET] = {SPRING | FORCE, 0},
    [IDEM_JOINT_BALL] = {0, ALL - TARGET}};

static idem_fx draw_force(struct dice *dice, double usual) {
    return dice_number(dice, 0, usual * dice->match->unit, 0, 2.1e9);
}

static idem_fx draw_speed(struct dice *dice, bool turns) {
    double unit = turns ? 1 : dice->match->unit;
    return dice_one_in(dice, 3) ? 0
                                : dice_number(dice, -3 * unit, 3 * unit, (turns ? -1e5 : -500) * unit,
                                              (turns ? 1e5 : 500) * unit);
}

static idem_joint_drive draw_drive(struct dice *dice, idem_joint_kind kind, bool turns) {
    unsigned parts = dice_below(dice, ALL + 1);
    parts &= dice_one_in(dice, 100) ? ALL : takes[kind][turns];
    double usual = turns ? 2 : 2 * dice->match->size * dice->match->unit;
    double most = turns ? 1e9 : 1e4 * dice->match->unit;
    double least = kind == IDEM_JOINT_DISTANCE ? 0 : -most;
    idem_fx places[3];
    for (int i = 0; i < 3; i++) {
        places[i] = dice_number(dice, -usual, usual, least, most);
    }
    idem_joint_drive drive = {.limited = parts & LIMITS, .spring_target = parts & TARGET ? places[2] : 0};
    drive.lower = places[places[1] < places[0]];
    drive.upper = dice_one_in(dice, 4) ? drive.lower : places[places[1] >= places[0]];
    drive.spring_hertz = parts & SPRING ? dice_number(dice, 0.5, 10, 0, 1e4) : 0;
    drive.spring_damping_ratio = dice_number(dice, 0, 2, 0, 1e3);
    drive.motor_speed = parts & SPEED ? draw_speed(dice, turns) : 0;
    drive.max_force = parts & FORCE ? draw_force(dice, 30) : 0;
    return drive;
}

static void draw_settings(struct dice *dice, idem_joint3_def *def) {
    def->linear = draw_drive(dice, def->kind, false);
    def->angular = draw_drive(dice, def->kind, true);
    def->break_force = dice_one_in(dice, 3) ? draw_force(dice, 60) : 0;
    def->break_torque = dice_one_in(dice, 4) ? draw_force(dice, 60) : 0;
    def->collide = dice_one_in(dice, 3);
    def->owner = idem_random_next(&dice->random);
    if (def->kind == IDEM_JOINT_WHEEL && dice_one_in(dice, 2)) {
        def->steering = dice_number(dice, -1, 1, -3.1415926, 3.1415926);
    }
    if (def->kind == IDEM_JOINT_BALL) {
        def->swing_limit = dice_one_in(dice, 3) ? IDEM_FX_PI : dice_number(dice, 0.2, 2, 0, 3.1415926);
        def->target_rotation = dice_rotation(dice);
    }
}

// ---- The twins, as in twins.h

#define JOINT_MEMBERS(from) \
    .kind = (from).kind, .a = (from).a, .b = (from).b, .linear = (from).linear, .angular = (from).angular, \
    .break_force = (from).break_force, .break_torque = (from).break_torque, .collide = (from).collide, \
    .owner = (from).owner

static idem_joint2_def flat_joint(const idem_joint3_def *def) {
    return (idem_joint2_def){sizeof(idem_joint2_def), JOINT_MEMBERS(*def), .frame_a = flat_pose(def->frame_a),
                             .frame_b = flat_pose(def->frame_b)};
}

static idem_pose3 solid_pose(idem_pose2 pose) {
    return (idem_pose3){idem_vec3_from_xy(pose.position), rotation_for(pose.angle)};
}

static idem_joint3_def solid_joint(const idem_joint2_def *def) {
    return (idem_joint3_def){sizeof(idem_joint3_def), JOINT_MEMBERS(*def),
                             .frame_a = solid_pose(def->frame_a), .frame_b = solid_pose(def->frame_b)};
}

// A hinge of no bodies, for a stale handle.
static idem_joint3_def read_joint(const struct dice *dice, idem_joint joint) {
    idem_joint3_def def = idem_joint3_def_of(IDEM_JOINT_HINGE, (idem_body){0, 0}, (idem_body){0, 0});
    idem_joint2_def flat = flat_joint(&def);
    idem_joint3_read(dice->world, joint, &def, NULL);
    return idem_joint2_read(dice->world, joint, &flat, NULL) == IDEM_OK ? solid_joint(&flat) : def;
}

// Mostly where the bodies lie, and otherwise pulled apart.
static void draw_frames(struct dice *dice, idem_joint3_def *def) {
    idem_pose3 at = dice_pose(dice);
    idem_vec3 to = dice_point(dice);
    idem_joint2_def flat = flat_joint(def);
    bool spans = def->kind == IDEM_JOINT_DISTANCE && dice_one_in(dice, 2);
    if (D == 2) {
        (void)(spans
                   ? idem_joint2_def_span(dice->world, &flat, flat_vector(at.position), flat_vector(to), NULL)
                   : idem_joint2_def_place(dice->world, &flat, flat_pose(at), NULL));
        *def = solid_joint(&flat);
    } else {
        (void)(spans ? idem_joint3_def_span(dice->world, def, at.position, to, NULL)
                     : idem_joint3_def_place(dice->world, def, at, NULL));
    }
    if (dice_one_in(dice, 5)) {
        def->frame_b.position = dice_offset(dice, 1, 288);
        def->frame_b.rotation = dice_rotation(dice);
    }
}

// ---- Joints

static idem_status create_joint(struct dice *dice, idem_world *world) {
    idem_joint_kind kind = IDEM_JOINT_HINGE + dice_below(dice, D == 2 && !dice_one_in(dice, 10) ? 6 : 7);
    idem_body a = dice_one_in(dice, 4) ? (idem_body){0, 0} : dice_body(dice);
    idem_joint3_def def = idem_joint3_def_of(kind, a, dice_body(dice));
    draw_settings(dice, &def);
    draw_frames(dice, &def);
    idem_joint2_def flat = flat_joint(&def);
    idem_joint joint = D == 2 ? idem_joint2_create(world, &flat) : idem_joint3_create(world, &def);
    NOTE(dice, joint);
    return status_of_creation(world, joint.generation);
}

static idem_status set_joint(struct dice *dice, idem_world *world) {
    idem_joint joint = draw_joint(dice);
    idem_joint3_def def = read_joint(dice, joint);
    (dice_one_in(dice, 4) ? draw_frames : draw_settings)(dice, &def);
    idem_joint2_def flat = flat_joint(&def);
    return D == 2 ? idem_joint2_set(world, joint, &flat) : idem_joint3_set(world, joint, &def);
}

static idem_status set_motor(struct dice *dice, idem_world *world) {
    idem_joint joint = draw_joint(dice);
    bool turns = dice_one_in(dice, 2);
    idem_fx speed = draw_speed(dice, turns);
    return (turns ? idem_joint_set_angular_motor : idem_joint_set_linear_motor)(world, joint, speed,
                                                                                draw_force(dice, 30));
}

static idem_status drag_joint(struct dice *dice, idem_world *world) {
    idem_joint joint = draw_joint(dice);
    idem_vec3 to = dice_point(dice);
    return D == 2 ? idem_joint2_set_target(world, joint, flat_vector(to))
                  : idem_joint3_set_target(world, joint, to);
}

static idem_status destroy_joint(struct dice *dice, idem_world *world) {
    return idem_joint_destroy(world, draw_joint(dice));
}

// ---- Ragdolls

static idem_ragdoll draw_ragdoll(struct dice *dice) {
    idem_ragdoll all[MATCH_MAX_BODIES];
    size_t count = 0;
    idem_world_ragdolls(dice->world, all, MATCH_MAX_BODIES, &count, NULL);
    if (count == 0 || dice_one_in(dice, 10)) {
        idem_body body = dice_body(dice);
        return (idem_ragdoll){body.index, body.generation};
    }
    return all[dice_below(dice, count < MATCH_MAX_BODIES ? count : MATCH_MAX_BODIES)];
}

static void draw_bone(struct dice *dice, uint32_t index, idem_bone *bone) {
    idem_bone_init(bone, sizeof *bone);
    bone->parent = index == 0 ? -1 : (int32_t)dice_below(dice, index + dice_one_in(dice, 50));
    bone->position = dice_offset(dice, 1, 100);
    bone->rotation = dice_rotation(dice);
    bone->angle = bone->rotation.z;
    bone->geometry = dice_convex(dice);
    if (bone->geometry.asset && !dice_one_in(dice, 10)) {
        bone->geometry = idem_ball(IDEM_FX(dice->match->size * dice->match->unit / 2));
    }
    bone->offset = dice_offset(dice, 0.5, 100);
    bone->mass = dice_number(dice, 0.2, 3, 2e-6, 1e8);
    bone->kind = dice_one_in(dice, 5)             ? IDEM_JOINT_WELD
                 : D == 2 || dice_one_in(dice, 2) ? IDEM_JOINT_HINGE
                                                  : IDEM_JOINT_BALL;
    bone->angular = draw_drive(dice, bone->kind, true);
    bone->break_force = dice_one_in(dice, 5) ? draw_force(dice, 60) : 0;
    bone->axis = dice_vector(dice, 1, 1e9);
    bone->cone_axis = dice_vector(dice, 1, 1e9);
    bone->swing_limit = bone->kind == IDEM_JOINT_BALL ? dice_number(dice, 0.2, 2, 0, 3.1415926) : IDEM_FX_PI;
}

static idem_status create_ragdoll(struct dice *dice, idem_world *world) {
    idem_bone bones[MOST_BONES];
    idem_ragdoll_def def = idem_ragdoll_def_of(world, bones, 1 + dice_below(dice, MOST_BONES));
    for (uint32_t i = 0; i < def.bone_count; i++) {
        draw_bone(dice, i, &bones[i]);
    }
    def.position = dice_point(dice);
    def.rotation = dice_rotation(dice);
    def.angle = def.rotation.z;
    def.velocity = dice_offset(dice, 4, 280);
    def.angular_velocity = dice_spin(dice, 2, 100);
    def.gyration_scale = dice_one_in(dice, 3) ? 0 : dice_number(dice, 1, 2, 0, 10);
    def.self_collide = dice_one_in(dice, 2);
    idem_body character;
    size_t characters = 0;
    idem_world_characters(world, &character, 1, &characters, NULL);
    if (characters > 0 && dice_one_in(dice, 3)) {
        idem_ragdoll_def_take_over(world, &def, character, NULL);
    }
    idem_ragdoll ragdoll = idem_ragdoll_create(world, &def);
    NOTE(dice, ragdoll);
    return status_of_creation(world, ragdoll.generation);
}

static idem_status destroy_ragdoll(struct dice *dice, idem_world *world) {
    return idem_ragdoll_destroy(world, draw_ragdoll(dice));
}

const struct move joint_moves[] = {
    MOVE(12, create_joint), MOVE(4, set_joint),      MOVE(2, set_motor),       MOVE(2, drag_joint),
    MOVE(3, destroy_joint), MOVE(5, create_ragdoll), MOVE(3, destroy_ragdoll), {0}};

void observe_joints(struct dice *dice) {
    struct {
        idem_joint_reading readings[2];
        idem_joint joints[2][MOST_BONES];
        idem_pose2 flat[MOST_BONES];
        idem_pose3 solid[MOST_BONES];
        size_t counts[4];
    } seen = {0};
    for (int i = 0; i < 2; i++) {
        idem_joint_measure(dice->world, draw_joint(dice), &seen.readings[i], NULL);
    }
    idem_body_joints(dice->world, dice_body(dice), seen.joints[0], MOST_BONES, &seen.counts[0], NULL);
    idem_ragdoll ragdoll = draw_ragdoll(dice);
    idem_ragdoll_joints(dice->world, ragdoll, seen.joints[1], MOST_BONES, &seen.counts[1], NULL);
    idem_ragdoll2_poses(dice->world, ragdoll, seen.flat, MOST_BONES, &seen.counts[2], NULL);
    idem_ragdoll3_poses(dice->world, ragdoll, seen.solid, MOST_BONES, &seen.counts[3], NULL);
    NOTE(dice, seen);
}
