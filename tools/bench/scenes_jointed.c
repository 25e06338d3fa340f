// Generates the benchmark scenes that have joints.
#include "bench/engine.h"

#include "idem.h"

#include <math.h>

#define NET_SPACING 0.5
#define NET_HOOKS_APART 8

static const bench_frame upright = {.rotation = {0, 0, 0, 1}};

static void link_knots(bench_scene *scene, size_t a, size_t b) {
    bench_vec from = scene->bodies[a].position, to = scene->bodies[b].position;
    bench_vec half = {(to.x - from.x) / 2, (to.y - from.y) / 2, (to.z - from.z) / 2};
    bench_joint joint = {{a, b}, {upright, upright}, .is_ball = scene->dimensions == 3};
    joint.frames[0].anchor = half;
    joint.frames[1].anchor = (bench_vec){-half.x, -half.y, -half.z};
    scene->joints[scene->joint_count++] = joint;
}

// A square of balls, each joined to its neighbours, with hooks along one edge. In 2D it hangs from them, and
// in 3D it starts level and swings down.
void bench_add_net(bench_scene *scene, int side) {
    scene->ticks = 300;
    scene->half_width = 100;
    for (int i = 0; i < side * side; i++) {
        int column = i % side, row = i / side;
        double along = row * NET_SPACING;
        scene->bodies[scene->body_count++] =
            (bench_body){.is_static = row == 0 && column % NET_HOOKS_APART == 0,
                         .form = BENCH_BALL,
                         .radius = 0.1875,
                         .position = {column * NET_SPACING, 50 - (scene->dimensions == 2 ? along : 0),
                                      scene->dimensions == 3 ? along : 0}};
        if (column > 0) {
            link_knots(scene, (size_t)i - 1, (size_t)i);
        }
        if (row > 0) {
            link_knots(scene, (size_t)(i - side), (size_t)i);
        }
    }
}

// ---- Ragdolls: Idem's humanoid, as plain bodies and joints. Its bones are upright at rest.

static double rounded(idem_fx length) {
    return round(idem_fx_to_double(length) * 1024) / 1024;
}

static bench_vec moved(bench_vec at, idem_vec3 by) {
    return (bench_vec){at.x + rounded(by.x), at.y + rounded(by.y), at.z + rounded(by.z)};
}

static bench_body body_of(const idem_bone *bone, bench_vec at, int dimensions) {
    const double pi = idem_fx_to_double(IDEM_FX_PI);
    double r = rounded(bone->geometry.radius), half = rounded(bone->geometry.half_length);
    double volume = dimensions == 2 ? r * (pi * r + 4 * half) : pi * r * r * (4 * r / 3 + 2 * half);
    return (bench_body){.form = BENCH_CAPSULE,
                        .radius = r,
                        .half_length = half,
                        .position = moved(moved(at, bone->position), bone->offset),
                        .density = round(idem_fx_to_double(bone->mass) / volume)};
}

static bench_joint joint_of(const bench_scene *scene, const idem_joint3_def *def, const idem_bone *bone,
                            bench_vec pivot, size_t first) {
    bench_joint joint = {{first + (size_t)bone->parent, scene->body_count - 1},
                         .is_ball = bone->kind == IDEM_JOINT_BALL,
                         .is_limited = true,
                         .lower = rounded(bone->angular.lower),
                         .upper = rounded(bone->angular.upper),
                         .swing_limit = rounded(bone->swing_limit),
                         .friction = rounded(bone->angular.max_force)};
    double (*real)(idem_fx) = idem_fx_to_double;
    for (int side = 0; side < 2; side++) {
        bench_vec centre = scene->bodies[joint.bodies[side]].position;
        idem_quat q = (side == 0 ? def->frame_a : def->frame_b).rotation;
        joint.frames[side] = (bench_frame){{pivot.x - centre.x, pivot.y - centre.y, pivot.z - centre.z},
                                           {real(q.x), real(q.y), real(q.z), real(q.w)}};
    }
    return joint;
}

// The joints' frames are read from a ragdoll that the library has made.
static void model_humanoid(int dimensions, bool faces_back, idem_bone *bones, idem_joint3_def *defs) {
    idem_world_def settings = dimensions == 2 ? idem_world_def_2d() : idem_world_def_3d();
    idem_world *world = NULL;
    bench_check(idem_world_create(&settings, &world, &bench_error));
    idem_humanoid_def humanoid;
    idem_humanoid_def_init(&humanoid, sizeof humanoid, world);
    humanoid.faces_back = faces_back;
    bench_check(idem_humanoid_bones(world, &humanoid, bones, sizeof *bones, &bench_error));
    idem_ragdoll_def def = idem_ragdoll_def_of(world, bones, IDEM_HUMANOID_BONES);
    idem_joint joints[IDEM_HUMANOID_BONES];
    size_t count = 0;
    bench_check(idem_ragdoll_joints(world, idem_ragdoll_create(world, &def), joints, IDEM_HUMANOID_BONES,
                                    &count, &bench_error));
    for (size_t i = 1; i < count; i++) {
        defs[i] = idem_joint3_def_of(IDEM_JOINT_HINGE, (idem_body){0, 0}, (idem_body){0, 0});
        bench_check(dimensions == 2 ? IDEM_OK : idem_joint3_read(world, joints[i], &defs[i], &bench_error));
    }
    idem_world_destroy(world);
}

// Each layer is a little to the side of the last, so that they do not land standing on each other.
void bench_add_ragdolls(bench_scene *scene, int count, int columns) {
    bool solid = scene->dimensions == 3;
    scene->ticks = 600;
    for (int i = 0; i < count; i++) {
        idem_bone bones[IDEM_HUMANOID_BONES];
        idem_joint3_def defs[IDEM_HUMANOID_BONES];
        model_humanoid(scene->dimensions, i % 3 == 0, bones, defs);
        int layer = i / (solid ? columns * columns : columns);
        double middle = (columns - 1) / 2.0, aside = (i * 37 % 17 - 8) / 64.0;
        bench_vec at = {(i % columns - middle) * 0.875 + aside, 1.25 + 2 * layer,
                        solid ? (i / columns % columns - middle) * 0.875 - aside : 0};
        size_t first = scene->body_count;
        for (size_t k = 0; k < IDEM_HUMANOID_BONES; k++) {
            scene->bodies[first + k] = body_of(&bones[k], at, scene->dimensions);
            scene->bodies[scene->body_count++].group = solid ? 0 : i + 1;
            if (k > 0) {
                scene->joints[scene->joint_count++] =
                    joint_of(scene, &defs[k], &bones[k], moved(at, bones[k].position), first);
            }
        }
    }
}
