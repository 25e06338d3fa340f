// Ground, casts and rollback in Box2D v3.
#include "bench/trials.h"

#include <box2d/box2d.h>
#include <stdlib.h>

#define IMAGE_CAPACITY (16 << 20)

static uint8_t *image;
static int image_size;

static b2WorldId id_of(const void *world) {
    return *(const b2WorldId *)world;
}

static b2Vec2 vec_of(bench_vec v) {
    return (b2Vec2){(float)v.x, (float)v.y};
}

static b2Pos origin_of(const bench_cast *cast) {
    return (b2Pos){(float)cast->shape.position.x, (float)cast->shape.position.y};
}

// Its chains run the other way, and their first and last segments only smooth the ones beside them.
static void add_ground(void *world, const bench_ground *ground) {
    size_t count = ground->point_count;
    b2Vec2 *points = bench_allocate((count + 2) * sizeof *points);
    for (size_t i = 0; i < count; i++) {
        points[count - i] = vec_of(ground->points[i]);
    }
    points[0] = (b2Vec2){points[1].x + 1, points[1].y};
    points[count + 1] = (b2Vec2){points[count].x - 1, points[count].y};
    b2SurfaceMaterial material = b2DefaultSurfaceMaterial();
    material.friction = (float)BENCH_FRICTION;
    b2ChainDef chain = b2DefaultChainDef();
    chain.points = points;
    chain.count = (int)count + 2;
    chain.materials = &material;
    chain.materialCount = 1;
    b2BodyDef body = b2DefaultBodyDef();
    b2CreateChain(b2CreateBody(id_of(world), &body), &chain);
    b2World_RebuildStaticTree(id_of(world));
    free(points);
}

static void prepare_casts(void *world) {
    b2World_RebuildStaticTree(id_of(world));
}

static double ray(const void *world, const bench_cast *cast) {
    b2RayResult result =
        b2World_CastRayClosest(id_of(world), origin_of(cast), vec_of(cast->shift), b2DefaultQueryFilter());
    return result.hit ? result.fraction : BENCH_MISS;
}

static float keep_nearest(b2ShapeId shape, b2Pos point, b2Vec2 normal, float fraction, void *nearest) {
    (void)shape, (void)point, (void)normal;
    *(double *)nearest = fraction;
    return fraction;
}

static double sweep(const void *world, const bench_cast *cast) {
    const bench_body *shape = &cast->shape;
    b2Vec2 half = vec_of(shape->half_extents);
    float length = (float)shape->half_length, radius = (float)shape->radius;
    b2ShapeProxy proxy = {{{0, -length}, {0, length}}, shape->form == BENCH_BALL ? 1 : 2, radius};
    if (shape->form == BENCH_BOX) {
        proxy = (b2ShapeProxy){{{-half.x, -half.y}, {half.x, -half.y}, half, {-half.x, half.y}}, 4, 0};
    }
    double nearest = BENCH_MISS;
    b2World_CastShape(id_of(world), origin_of(cast), &proxy, vec_of(cast->shift), b2DefaultQueryFilter(),
                      keep_nearest, &nearest);
    return nearest;
}

static void save(void *world) {
    image = image ? image : bench_allocate(IMAGE_CAPACITY);
    (void)b2World_GetStateHash(id_of(world));
    image_size = b2World_Snapshot(id_of(world), image, IMAGE_CAPACITY);
    bench_require(image_size > 0 && image_size <= IMAGE_CAPACITY, "Box2D made no snapshot");
}

static void restore(void *world) {
    bench_require(b2World_Restore(id_of(world), image, image_size), "Box2D refused its snapshot");
}

static void release(void) {
    free(image);
    image = NULL;
}

const bench_trials bench_box2d_trials = {&bench_box2d, add_ground, prepare_casts, ray,
                                         sweep,        save,       restore,       release};
