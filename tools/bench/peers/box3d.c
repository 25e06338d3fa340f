// Runs a benchmark scene in Box3D. What is not set here keeps Box3D's default.
#include "bench/engine.h"

#include <box3d/box3d.h>
#include <stdlib.h>

typedef struct solid_world {
    b3WorldId id;
    b3BodyId bodies[];
} solid_world;

static b3BodyId add_body(b3WorldId world, const bench_body *from) {
    b3BodyDef def = b3DefaultBodyDef();
    def.type = from->is_static ? b3_staticBody : b3_dynamicBody;
    def.position = (b3Pos){(float)from->position.x, (float)from->position.y, (float)from->position.z};
    b3BodyId body = b3CreateBody(world, &def);

    b3ShapeDef shape = b3DefaultShapeDef();
    shape.density = (float)bench_density(from);
    shape.filter.groupIndex = -from->group;
    shape.baseMaterial.friction = (float)BENCH_FRICTION;
    float radius = (float)from->radius, half = (float)from->half_length;
    if (from->form == BENCH_BALL) {
        b3CreateSphereShape(body, &shape, &(b3Sphere){{0, 0, 0}, radius});
    } else if (from->form == BENCH_CAPSULE) {
        b3CreateCapsuleShape(body, &shape, &(b3Capsule){{0, -half, 0}, {0, half, 0}, radius});
    } else {
        bench_vec size = from->half_extents;
        b3BoxHull box = b3MakeBoxHull((float)size.x, (float)size.y, (float)size.z);
        b3CreateHullShape(body, &shape, &box.base);
    }
    return body;
}

static b3Transform frame_of(const bench_frame *frame) {
    const double *q = frame->rotation;
    return (b3Transform){{(float)frame->anchor.x, (float)frame->anchor.y, (float)frame->anchor.z},
                         {{(float)q[0], (float)q[1], (float)q[2]}, (float)q[3]}};
}

static void set_ends(const solid_world *world, const bench_joint *from, b3JointDef *base) {
    base->bodyIdA = world->bodies[from->bodies[0]];
    base->bodyIdB = world->bodies[from->bodies[1]];
    base->localFrameA = frame_of(&from->frames[0]);
    base->localFrameB = frame_of(&from->frames[1]);
}

static void add_joint(const solid_world *world, const bench_joint *from) {
    if (from->is_ball) {
        b3SphericalJointDef def = b3DefaultSphericalJointDef();
        set_ends(world, from, &def.base);
        def.enableConeLimit = def.enableTwistLimit = from->is_limited;
        def.coneAngle = (float)from->swing_limit;
        def.lowerTwistAngle = (float)from->lower;
        def.upperTwistAngle = (float)from->upper;
        def.enableMotor = from->friction > 0;
        def.maxMotorTorque = (float)from->friction;
        b3CreateSphericalJoint(world->id, &def);
        return;
    }
    b3RevoluteJointDef def = b3DefaultRevoluteJointDef();
    set_ends(world, from, &def.base);
    def.enableLimit = from->is_limited;
    def.lowerAngle = (float)from->lower;
    def.upperAngle = (float)from->upper;
    def.enableMotor = from->friction > 0;
    def.maxMotorTorque = (float)from->friction;
    b3CreateRevoluteJoint(world->id, &def);
}

static void *create(const bench_scene *scene, idem_lanes lanes) {
    (void)lanes;
    b3WorldDef def = b3DefaultWorldDef();
    def.gravity = (b3Vec3){0, (float)-BENCH_GRAVITY, 0};
    def.enableSleep = false;
    def.workerCount = 1;
    solid_world *world = bench_allocate(sizeof *world + scene->body_count * sizeof(b3BodyId));
    world->id = b3CreateWorld(&def);
    for (size_t i = 0; i < scene->body_count; i++) {
        world->bodies[i] = add_body(world->id, &scene->bodies[i]);
    }
    for (size_t i = 0; i < scene->joint_count; i++) {
        add_joint(world, &scene->joints[i]);
    }
    return world;
}

static void step(void *world) {
    b3World_Step(((solid_world *)world)->id, 1.0f / BENCH_TICK_RATE, BENCH_SUBSTEPS);
}

static bench_pose pose(const void *world, size_t index) {
    b3BodyId body = ((const solid_world *)world)->bodies[index];
    b3Pos at = b3Body_GetPosition(body);
    b3Quat turn = b3Body_GetRotation(body);
    return bench_pose3((bench_vec){at.x, at.y, at.z}, turn.v.x, turn.v.y, turn.v.z, turn.s);
}

static void destroy(void *world) {
    b3DestroyWorld(((solid_world *)world)->id);
    free(world);
}

const bench_engine bench_box3d = {"Box3D", create, step, NULL, pose, destroy};
