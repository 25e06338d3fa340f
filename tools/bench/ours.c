// Runs a benchmark scene in Idem, through the public API.
#include "bench/engine.h"

#include "idem/body.h"
#include "idem/fx.h"
#include "idem/joint.h"
#include "idem/shape.h"
#include "idem/state.h"

#include <math.h>
#include <stdlib.h>

#define RING_SIZE 8

// It lasts from run to run, so that the best run does not time a match's first moments, when it grows.
static idem_checkpoint *ring[RING_SIZE];

typedef struct game {
    idem_world *world;
    idem_body bodies[];
} game;

static void require_made(const idem_world *world, bool is_null) {
    bench_accept(world, is_null ? IDEM_INVALID : IDEM_OK);
}

static idem_vec2 to_vec2(bench_vec v) {
    return (idem_vec2){idem_fx_from_double(v.x), idem_fx_from_double(v.y)};
}

static idem_geometry geometry_of(const bench_body *body, int dimensions) {
    if (body->form == BENCH_BOX) {
        return dimensions == 2 ? idem_box2(to_vec2(body->half_extents))
                               : idem_box3(bench_fixed(body->half_extents));
    }
    idem_fx radius = idem_fx_from_double(body->radius);
    return body->form == BENCH_BALL ? idem_ball(radius)
                                    : idem_capsule(radius, idem_fx_from_double(body->half_length));
}

static idem_body add_body2(idem_world *world, const bench_body *from) {
    idem_body2_def def = idem_body2_def_of(from->is_static ? IDEM_STATIC : IDEM_DYNAMIC);
    def.position = to_vec2(from->position);
    idem_body body = idem_body2_create(world, &def);
    require_made(world, idem_body_is_null(body));
    idem_shape2_def shape = idem_shape2_def_of(geometry_of(from, 2));
    shape.density = idem_fx_from_double(bench_density(from));
    shape.material.friction = IDEM_FX(BENCH_FRICTION);
    require_made(world, idem_shape_is_null(idem_shape2_create(world, body, &shape)));
    return body;
}

static idem_body add_body3(idem_world *world, const bench_body *from) {
    idem_body3_def def = idem_body3_def_of(from->is_static ? IDEM_STATIC : IDEM_DYNAMIC);
    def.position = bench_fixed(from->position);
    idem_body body = idem_body3_create(world, &def);
    require_made(world, idem_body_is_null(body));
    idem_shape3_def shape = idem_shape3_def_of(geometry_of(from, 3));
    shape.density = idem_fx_from_double(bench_density(from));
    shape.material.friction = IDEM_FX(BENCH_FRICTION);
    require_made(world, idem_shape_is_null(idem_shape3_create(world, body, &shape)));
    return body;
}

static idem_pose3 to_frame3(const bench_frame *frame) {
    const double *q = frame->rotation;
    idem_vec3 v = bench_fixed((bench_vec){q[0], q[1], q[2]});
    return (idem_pose3){bench_fixed(frame->anchor), {v.x, v.y, v.z, idem_fx_from_double(q[3])}};
}

static idem_joint add_joint(const game *self, const bench_joint *from) {
    idem_body a = self->bodies[from->bodies[0]], b = self->bodies[from->bodies[1]];
    idem_joint_drive drive = {.limited = from->is_limited,
                              .lower = idem_fx_from_double(from->lower),
                              .upper = idem_fx_from_double(from->upper),
                              .max_force = idem_fx_from_double(from->friction)};
    if (idem_world_dimensions(self->world) == 2) {
        idem_joint2_def def = idem_joint2_def_of(IDEM_JOINT_HINGE, a, b);
        def.frame_a.position = to_vec2(from->frames[0].anchor);
        def.frame_b.position = to_vec2(from->frames[1].anchor);
        def.angular = drive;
        return idem_joint2_create(self->world, &def);
    }
    idem_joint3_def def = idem_joint3_def_of(from->is_ball ? IDEM_JOINT_BALL : IDEM_JOINT_HINGE, a, b);
    def.frame_a = to_frame3(&from->frames[0]);
    def.frame_b = to_frame3(&from->frames[1]);
    def.angular = drive;
    def.swing_limit = from->is_ball && from->is_limited ? idem_fx_from_double(from->swing_limit) : IDEM_FX_PI;
    return idem_joint3_create(self->world, &def);
}

static void join_bodies(const game *self, const bench_scene *scene) {
    for (size_t i = 0; i < scene->joint_count; i++) {
        require_made(self->world, idem_joint_is_null(add_joint(self, &scene->joints[i])));
    }
    for (size_t a = 0; a < scene->body_count; a++) {
        for (size_t b = a + 1;
             b < scene->body_count && bench_are_grouped(&scene->bodies[a], &scene->bodies[b]); b++) {
            bench_accept(self->world,
                         idem_body_set_ignored(self->world, self->bodies[a], self->bodies[b], true));
        }
    }
}

static void *create(const bench_scene *scene, idem_lanes lanes) {
    game *self = bench_allocate(sizeof *self + scene->body_count * sizeof self->bodies[0]);
    idem_world_def def = scene->dimensions == 2 ? idem_world_def_2d() : idem_world_def_3d();
    def.tick_rate = BENCH_TICK_RATE;
    def.substeps = BENCH_SUBSTEPS;
    def.gravity = bench_fixed((bench_vec){0, -BENCH_GRAVITY, 0});
    def.sleep = false;
    def.lanes = lanes;
    bench_check(idem_world_create(&def, &self->world, &bench_error));
    for (size_t i = 0; i < scene->body_count; i++) {
        self->bodies[i] = (scene->dimensions == 2 ? add_body2 : add_body3)(self->world, &scene->bodies[i]);
    }
    join_bodies(self, scene);
    for (size_t i = 0; i < RING_SIZE; i++) {
        ring[i] = ring[i] ? ring[i] : bench_checkpoint();
    }
    return self;
}

static void step(void *context) {
    game *self = context;
    bench_accept(self->world, idem_world_step(self->world));
}

// What a rollback game does after every tick.
static void checkpoint_and_hash(void *context) {
    game *self = context;
    (void)idem_world_hash(self->world);
    idem_checkpoint *oldest = ring[idem_world_tick(self->world) % RING_SIZE];
    bench_accept(self->world, idem_world_checkpoint(self->world, oldest));
}

static bench_pose pose(const void *context, size_t index) {
    const game *self = context;
    const idem_body *body = &self->bodies[index];
    double (*real)(idem_fx) = idem_fx_to_double;
    if (idem_world_dimensions(self->world) == 2) {
        idem_pose2 at;
        bench_check(idem_body2_poses(self->world, body, 1, &at, &bench_error));
        return bench_pose2(real(at.position.x), real(at.position.y), cos(real(at.angle)),
                           sin(real(at.angle)));
    }
    idem_pose3 at;
    bench_check(idem_body3_poses(self->world, body, 1, &at, &bench_error));
    bench_vec position = {real(at.position.x), real(at.position.y), real(at.position.z)};
    idem_quat turn = at.rotation;
    return bench_pose3(position, real(turn.x), real(turn.y), real(turn.z), real(turn.w));
}

static void destroy(void *context) {
    game *self = context;
    idem_world_destroy(self->world);
    free(self);
}

const bench_engine bench_idem = {"Idem", create, step, NULL, pose, destroy};
const bench_engine bench_idem_with_rollback = {"Idem", create, step, checkpoint_and_hash, pose, destroy};
