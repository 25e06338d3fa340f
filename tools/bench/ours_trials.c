// Ground, casts and rollback in Idem, through the public API.
#include "bench/trials.h"

#include "idem.h"

#include <stdlib.h>

static idem_checkpoint *saved;

// Exact, since every length here is a multiple of 1/1024.
static idem_fx fx_of(double value) {
    return (idem_fx)(value * (double)IDEM_FX_ONE);
}

static idem_vec2 vec2_of(bench_vec v) {
    return (idem_vec2){fx_of(v.x), fx_of(v.y)};
}

static idem_vec3 vec3_of(bench_vec v) {
    return (idem_vec3){fx_of(v.x), fx_of(v.y), fx_of(v.z)};
}

static idem_shape add_chain(idem_world *world, const bench_ground *ground) {
    idem_vec2 *points = bench_allocate(ground->point_count * sizeof *points);
    for (size_t i = 0; i < ground->point_count; i++) {
        points[i] = vec2_of(ground->points[i]);
    }
    idem_asset *chain = NULL;
    bench_check(idem_chain_create(points, ground->point_count, false, NULL, &chain, &bench_error));
    idem_body2_def body = idem_body2_def_of(IDEM_STATIC);
    idem_shape2_def def = idem_shape2_def_of(idem_asset_geometry(chain));
    def.material.friction = IDEM_FX(BENCH_FRICTION);
    idem_shape shape = idem_shape2_create(world, idem_body2_create(world, &body), &def);
    idem_asset_release(chain);
    free(points);
    return shape;
}

static idem_shape add_mesh(idem_world *world, const bench_ground *ground) {
    idem_vec3 *points = bench_allocate(ground->point_count * sizeof *points);
    for (size_t i = 0; i < ground->point_count; i++) {
        points[i] = vec3_of(ground->points[i]);
    }
    idem_asset *mesh = NULL;
    bench_check(idem_mesh_create(points, ground->point_count, ground->corners, ground->triangle_count, NULL,
                                 &mesh, &bench_error));
    idem_body3_def body = idem_body3_def_of(IDEM_STATIC);
    idem_shape3_def def = idem_shape3_def_of(idem_asset_geometry(mesh));
    def.material.friction = IDEM_FX(BENCH_FRICTION);
    idem_shape shape = idem_shape3_create(world, idem_body3_create(world, &body), &def);
    idem_asset_release(mesh);
    free(points);
    return shape;
}

static void add_ground(void *game, const bench_ground *ground) {
    idem_world *world = bench_idem_world(game);
    idem_shape shape = (ground->dimensions == 2 ? add_chain : add_mesh)(world, ground);
    bench_accept(world, idem_shape_is_null(shape) ? IDEM_INVALID : IDEM_OK);
}

static bench_vec end_of(const bench_cast *cast) {
    bench_vec from = cast->shape.position;
    return (bench_vec){from.x + cast->shift.x, from.y + cast->shift.y, from.z + cast->shift.z};
}

static double fraction_of(const idem_hit *hit) {
    return idem_body_is_null(hit->body) ? BENCH_MISS : idem_fx_to_double(hit->fraction);
}

static double ray(const void *game, const bench_cast *cast) {
    const idem_world *world = bench_idem_world(game);
    bench_vec from = cast->shape.position, to = end_of(cast);
    idem_hit hit;
    bench_check(idem_world_dimensions(world) == 2
                    ? idem_ray2_closest(world, vec2_of(from), vec2_of(to), NULL, &hit, &bench_error)
                    : idem_ray3_closest(world, vec3_of(from), vec3_of(to), NULL, &hit, &bench_error));
    return fraction_of(&hit);
}

static double sweep(const void *game, const bench_cast *cast) {
    static const idem_geometry_kind kinds[] = {
        [BENCH_BALL] = IDEM_BALL, [BENCH_CAPSULE] = IDEM_CAPSULE, [BENCH_BOX] = IDEM_BOX};
    const idem_world *world = bench_idem_world(game);
    const bench_body *shape = &cast->shape;
    idem_geometry geometry = {kinds[shape->form], fx_of(shape->radius), fx_of(shape->half_length),
                              vec3_of(shape->half_extents), NULL};
    idem_hit hit;
    if (idem_world_dimensions(world) == 2) {
        idem_pose2 from = {vec2_of(shape->position), 0};
        bench_check(idem_sweep2(world, &geometry, from, vec2_of(end_of(cast)), NULL, &hit, &bench_error));
    } else {
        idem_pose3 from = {vec3_of(shape->position), IDEM_QUAT_IDENTITY};
        bench_check(idem_sweep3(world, &geometry, from, vec3_of(end_of(cast)), NULL, &hit, &bench_error));
    }
    return fraction_of(&hit);
}

static void save(void *game) {
    idem_world *world = bench_idem_world(game);
    saved = saved ? saved : bench_checkpoint();
    (void)idem_world_hash(world);
    bench_accept(world, idem_world_checkpoint(world, saved));
}

static void restore(void *game) {
    bench_accept(bench_idem_world(game), idem_world_restore(bench_idem_world(game), saved));
}

static void release(void) {
    idem_checkpoint_destroy(saved);
    saved = NULL;
}

const bench_trials bench_idem_trials = {&bench_idem, add_ground, NULL, ray, sweep, save, restore, release};
