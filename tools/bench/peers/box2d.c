// Runs a benchmark scene in Box2D v3. What is not set here keeps Box2D's default.
#include "bench/engine.h"

#include <box2d/box2d.h>
#include <stdlib.h>

typedef struct flat_world {
    b2WorldId id;
    b2BodyId bodies[];
} flat_world;

static b2BodyId add_body(b2WorldId world, const bench_body *from) {
    b2BodyDef def = b2DefaultBodyDef();
    def.type = from->is_static ? b2_staticBody : b2_dynamicBody;
    def.position.x = (float)from->position.x;
    def.position.y = (float)from->position.y;
    b2BodyId body = b2CreateBody(world, &def);

    b2ShapeDef shape = b2DefaultShapeDef();
    shape.density = (float)bench_density(from);
    shape.filter.groupIndex = -from->group;
    shape.material.friction = (float)BENCH_FRICTION;
    float radius = (float)from->radius, half = (float)from->half_length;
    if (from->form == BENCH_BALL) {
        b2CreateCircleShape(body, &shape, &(b2Circle){{0, 0}, radius});
    } else if (from->form == BENCH_CAPSULE) {
        b2CreateCapsuleShape(body, &shape, &(b2Capsule){{0, -half}, {0, half}, radius});
    } else {
        b2Polygon box = b2MakeBox((float)from->half_extents.x, (float)from->half_extents.y);
        b2CreatePolygonShape(body, &shape, &box);
    }
    return body;
}

static b2Transform frame_of(const bench_frame *frame) {
    return (b2Transform){{(float)frame->anchor.x, (float)frame->anchor.y}, b2Rot_identity};
}

static void add_joint(const flat_world *world, const bench_joint *from) {
    b2RevoluteJointDef def = b2DefaultRevoluteJointDef();
    def.base.bodyIdA = world->bodies[from->bodies[0]];
    def.base.bodyIdB = world->bodies[from->bodies[1]];
    def.base.localFrameA = frame_of(&from->frames[0]);
    def.base.localFrameB = frame_of(&from->frames[1]);
    def.enableLimit = from->is_limited;
    def.lowerAngle = (float)from->lower;
    def.upperAngle = (float)from->upper;
    def.enableMotor = from->friction > 0;
    def.maxMotorTorque = (float)from->friction;
    b2CreateRevoluteJoint(world->id, &def);
}

static void *create(const bench_scene *scene, idem_lanes lanes) {
    (void)lanes;
    b2WorldDef def = b2DefaultWorldDef();
    def.gravity = (b2Vec2){0, (float)-BENCH_GRAVITY};
    def.enableSleep = false;
    def.workerCount = 1;
    flat_world *world = bench_allocate(sizeof *world + scene->body_count * sizeof(b2BodyId));
    world->id = b2CreateWorld(&def);
    for (size_t i = 0; i < scene->body_count; i++) {
        world->bodies[i] = add_body(world->id, &scene->bodies[i]);
    }
    for (size_t i = 0; i < scene->joint_count; i++) {
        add_joint(world, &scene->joints[i]);
    }
    return world;
}

static void step(void *world) {
    b2World_Step(((flat_world *)world)->id, 1.0f / BENCH_TICK_RATE, BENCH_SUBSTEPS);
}

static bench_pose pose(const void *world, size_t index) {
    b2BodyId body = ((const flat_world *)world)->bodies[index];
    b2Rot turn = b2Body_GetRotation(body);
    return bench_pose2(b2Body_GetPosition(body).x, b2Body_GetPosition(body).y, turn.c, turn.s);
}

static void destroy(void *world) {
    b2DestroyWorld(((flat_world *)world)->id);
    free(world);
}

const bench_engine bench_box2d = {"Box2D", create, step, NULL, pose, destroy};
