// Ground and casts in Box3D.
#include "bench/trials.h"

#include <box3d/box3d.h>
#include <stdlib.h>

static b3MeshData *mesh; // which a world only borrows

static b3WorldId id_of(const void *world) {
    return *(const b3WorldId *)world;
}

static b3Vec3 vec_of(bench_vec v) {
    return (b3Vec3){(float)v.x, (float)v.y, (float)v.z};
}

static b3Pos origin_of(const bench_cast *cast) {
    bench_vec at = cast->shape.position;
    return (b3Pos){(float)at.x, (float)at.y, (float)at.z};
}

static void add_ground(void *world, const bench_ground *ground) {
    b3Vec3 *points = bench_allocate(ground->point_count * sizeof *points);
    for (size_t i = 0; i < ground->point_count; i++) {
        points[i] = vec_of(ground->points[i]);
    }
    b3MeshDef def = {.vertices = points,
                     .indices = (int32_t *)ground->corners,
                     .vertexCount = (int)ground->point_count,
                     .triangleCount = (int)ground->triangle_count,
                     .identifyEdges = true};
    mesh = b3CreateMesh(&def, NULL, 0);
    bench_require(mesh != NULL, "Box3D refused the mesh");
    b3BodyDef body = b3DefaultBodyDef();
    b3ShapeDef shape = b3DefaultShapeDef();
    shape.baseMaterial.friction = (float)BENCH_FRICTION;
    b3CreateMeshShape(b3CreateBody(id_of(world), &body), &shape, mesh, (b3Vec3){1, 1, 1});
    free(points);
}

static void prepare_casts(void *world) {
    b3World_RebuildStaticTree(id_of(world));
}

static double ray(const void *world, const bench_cast *cast) {
    b3RayResult result =
        b3World_CastRayClosest(id_of(world), origin_of(cast), vec_of(cast->shift), b3DefaultQueryFilter());
    return result.hit ? result.fraction : BENCH_MISS;
}

static float keep_nearest(b3ShapeId shape, b3Pos point, b3Vec3 normal, float fraction, uint64_t material,
                          int triangle, int child, void *nearest) {
    (void)shape, (void)point, (void)normal, (void)material, (void)triangle, (void)child;
    *(double *)nearest = fraction;
    return fraction;
}

static double sweep(const void *world, const bench_cast *cast) {
    const bench_body *shape = &cast->shape;
    b3Vec3 half = vec_of(shape->half_extents);
    b3Vec3 points[8] = {{0, (float)-shape->half_length, 0}, {0, (float)shape->half_length, 0}};
    b3ShapeProxy proxy = {points, shape->form == BENCH_BALL ? 1 : 2, (float)shape->radius};
    if (shape->form == BENCH_BOX) {
        proxy.count = 8;
        for (int i = 0; i < 8; i++) {
            points[i] =
                (b3Vec3){i & 1 ? half.x : -half.x, i & 2 ? half.y : -half.y, i & 4 ? half.z : -half.z};
        }
    }
    double nearest = BENCH_MISS;
    b3World_CastShape(id_of(world), origin_of(cast), &proxy, vec_of(cast->shift), b3DefaultQueryFilter(),
                      keep_nearest, &nearest);
    return nearest;
}

static void release(void) {
    if (mesh) {
        b3DestroyMesh(mesh);
        mesh = NULL;
    }
}

const bench_trials bench_box3d_trials = {&bench_box3d, add_ground, prepare_casts, ray,
                                         sweep,        NULL,       NULL,          release};
