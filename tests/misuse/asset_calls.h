// The functions that need no world: those of assets, the slide core and the pool.
#ifndef IDEM_TESTS_MISUSE_ASSET_CALLS_H
#define IDEM_TESTS_MISUSE_ASSET_CALLS_H

#include "misuse/world_calls.h"

static const idem_asset *asset_argument(const idem_asset *asset, const char *name, const idem_asset *wrong) {
    BAD(asset, NULL);
    BAD(asset, wrong);
    return asset;
}

#define ASSET(name, sound, wrong) asset_argument(stage.sound, #name, stage.wrong)
#define GRID asset_argument(BY_DIMENSION(stage.d, stage.bitmask, stage.voxels), "grid", stage.field)
#define FIELD ASSET(field, field, bitmask)
#define FIELD_DEF(d) IN(field_def, def, sound_field(d))
#define MESH \
    ARRAY(space, vertices, corners, 4), COUNT(vertex_count, 4), ARRAY(u32, indices, faces, 12), \
        COUNT(triangle_count, 4)
#define CHUNK ARG(cell, chunk, (idem_cell){0})

static void shape_asset_calls(void) {
    static const idem_fx heights[4];
    ASK(idem_asset_hash, GIVEN(asset, stage.chain));
    ASK_IF(!result.asset, idem_asset_geometry, GIVEN(asset, stage.chain));
    CALL(idem_hull2_create, ARRAY(vec2, points, triangle, 3), COUNT(count, 3), ALLOCATOR, NEW(hull, asset),
         ERROR);
    CALL(idem_chain_create, ARRAY(vec2, points, triangle, 3), COUNT(count, 3), true, ALLOCATOR,
         NEW(chain, asset), ERROR);
    ASK_IF(!result && counted == 0, idem_asset2_points, ASSET(asset, chain, hull3), COUNTED);
    ASK(idem_chain_is_loop, ASSET(chain, chain, hull2));
    CALL(idem_hull3_create, ARRAY(space, points, corners, 4), COUNT(count, 4), ALLOCATOR, NEW(asset, asset),
         ERROR);
    CALL(idem_mesh_create, MESH, ALLOCATOR, NEW(asset, asset), ERROR);
    CALL(idem_height_field_create, ARRAY(fx, heights, heights, 4), U32(columns, 2), U32(rows, 2),
         ARG(vec2, cell_size, IDEM_VEC2(1, 1)), ALLOCATOR, NEW(asset, asset), ERROR);
    ASK(idem_asset_triangle_count, ASSET(asset, hull3, hull2));
    CALL(idem_asset_triangle, ASSET(asset, hull3, hull2), COUNT(index, 0), OUTS(idem_vec3, corners, 3),
         ERROR);
    CALL(idem_hull3_read, ASSET(asset, hull3, hull2), OUT(idem_hull3_view, view), ERROR);
    CALL(idem_hull3_read_face, ASSET(asset, hull3, hull2), COUNT(index, 0), OUT(idem_hull3_face, face),
         ERROR);
}

static void grid_calls(void) {
    INIT(idem_grid_def_init, idem_grid_def);
    if (stage.d == 2) {
        CALL(idem_bitmask_create, IN(grid_def, def, sound_grid()), ALLOCATOR, NEW(grid, asset), ERROR);
        CALL(idem_bitmask_chunk_contour, ASSET(grid, bitmask, voxels), CHUNK,
             LIST(idem_contour_segment, segments), ERROR);
    } else {
        CALL(idem_voxels_create, IN(grid_def, def, sound_grid()), ALLOCATOR, NEW(grid, asset), ERROR);
        CALL(idem_voxels_chunk_triangles, ASSET(grid, voxels, bitmask), CHUNK,
             OUTS(idem_voxel_triangle, triangles, 1), 1, OUT(size_t, count), ERROR);
    }
    ASK(idem_grid_extent, GRID);
    ASK(idem_grid_cell_size, GRID);
    ASK_IF(!result && must_refuse(), idem_grid_is_loose, GRID);
    ASK(idem_grid_solid_cells, GRID);
    ASK_IF(!result && counted == 0, idem_grid_materials, GRID, COUNTED);
    ASK(idem_grid_cell, GRID, ARG(cell, cell, (idem_cell){0}));
    CALL(idem_grid_read, GRID, RANGE, OUT(uint8_t, cells), turn(IDEM_INVALID, "capacity", "0") ? 0 : 1,
         ERROR);
    ASK(idem_grid_chunks, GRID);
    ASK(idem_grid_chunk_hash, GRID, CHUNK);
    CALL(idem_grid_changed_chunks, GRID, turn(IDEM_INVALID, "before", "a hull") ? stage.hull2 : NULL,
         LIST(idem_cell, chunks), ERROR);
}

static idem_fx height_above_zero(void *context, idem_vec3 point) {
    (void)context;
    return point.y;
}

static void ignore_facet(void *context, const idem_vec3 *facet, int count) {
    (void)context, (void)facet, (void)count;
}

static void field_calls(void) {
    static const idem_fx samples[8] = {-ONE, ONE, ONE, ONE, ONE, ONE, ONE, ONE};
    const uint32_t counts[] = {2, 2, stage.d - 1};
    idem_field_node group = {.kind = IDEM_FIELD_UNION, .children = &blob, .child_count = 1};
    INIT(idem_field_def_init, idem_field_def);
    CALL(idem_field_create, FIELD_DEF(stage.d), IN(field_union, solid, group), ALLOCATOR, NEW(field, asset),
         ERROR);
    CALL(idem_field_from_function, FIELD_DEF(stage.d), GIVEN(function, height_above_zero), NULL, ALLOCATOR,
         NEW(field, asset), ERROR);
    CALL(idem_field_from_samples, IN(lattice, def, sound_field(stage.d)),
         ARRAY(any_fx, samples, samples, 4 * counts[2]), ARRAY(positive, counts | samples, counts, 3),
         ALLOCATOR, NEW(field, asset), ERROR);
    if (stage.d == 2) {
        CALL(idem_field_from_polygon, FIELD_DEF(2), ARRAY(vec2, points | corner, triangle, 3),
             COUNT(count, 3), ALLOCATOR, NEW(field, asset), ERROR);
    } else {
        CALL(idem_field_from_mesh, FIELD_DEF(3), MESH, ALLOCATOR, NEW(field, asset), ERROR);
    }
    CALL(idem_field_read, FIELD, OUT(idem_field_info, info), ERROR);
    CALL(idem_field_sample, FIELD, ARG(any_vec3, point, corners[1]), OPTIONAL_OUT(idem_fx, value),
         OPTIONAL_OUT(idem_vec3, gradient), ERROR);
    CALL(idem_field_chunk_surface, FIELD, U32(chunk, 0), GIVEN(visit, ignore_facet), NULL, ERROR);
    ASK(idem_field_chunk_hash, FIELD, U32(chunk, 0));
}

static bool hit_nothing(void *context, const idem_slide_cast *cast, idem_slide_hit *hit) {
    (void)context, (void)cast, (void)hit;
    return false;
}

static void do_nothing(void *job, uint32_t worker) {
    (void)job, (void)worker;
}

SPOILER(first_shake, idem_shake) {
    if (sizeof(void *) == 8) {
        TRY_AS(IDEM_OK, "size", v->size, _Generic(*v FIRST_SIZES(FIRST_SIZE_CASE)));
    }
}

static void loose_calls(void) {
    idem_slide_def slide = WITH(idem_slide_def_default(), def.sweep = hit_nothing, def.half_height = ONE,
                                def.radius = ONE, def.displacement.x = ONE);
    idem_slide_memory memory = {IDEM_STANDING, 1, {{0, ONE, 0}}, {0, ONE, 0}, 0};
    idem_shake shake = WITH(idem_shake_seeded(1), def.trauma = ONE, def.phase = ONE / 3);
    INIT(idem_slide_def_init, idem_slide_def);
    if (stage.d == 3) { // it knows no dimension
        CALL(idem_slide, IN(slide_def, def, slide), IN(slide_memory, memory, memory),
             OUT(idem_slide_result, result), ERROR);
    }
    INIT(idem_shake_init, idem_shake, UINT64_MAX);
    ASK(idem_shake_offsets, IN(first_shake, shake, shake));
    CALL(idem_fx_from_text, GIVEN(text, "1.5"), COUNT(length, 3), OUT(idem_fx, value), ERROR);
    CALL(idem_pool_create, ARG(positive, workers, (uint32_t)1), ALLOCATOR, NEW(pool, pool), ERROR);
    TELL(idem_pool_run, NULL, GIVEN(work, do_nothing), NULL, ARG(any_u32, workers, (uint32_t)2));
    ASK(idem_lanes_available, ARG(lanes, lanes, (idem_lanes)IDEM_LANES_SCALAR));
    ASK_IF(strstr(result, "unknown"), idem_lanes_name, ENUM(lanes, IDEM_LANES_SCALAR));
    ASK_IF(strstr(result, "unknown"), idem_status_name, ENUM(status, IDEM_OK));
    ASK_IF(strcmp(result, "none") == 0, idem_verdict_name, ENUM(verdict, IDEM_VERDICT_VERIFIED));
    ASK(idem_layer, ENUM(number, 1));
    ASK(idem_layers_have, UINT64_MAX, ENUM(number, 1));
    ASK(idem_layers_with, 0, ENUM(number, 1), true);
}

// The stage makes the sound calls of these.
static void null_is_ignored(void) {
    TELL(idem_asset_retain, NULL);
    TELL(idem_asset_release, NULL);
    TELL(idem_bytes_free, NULL);
    TELL(idem_world_destroy, NULL);
    TELL(idem_checkpoint_destroy, NULL);
    TELL(idem_ring_destroy, NULL);
    TELL(idem_sync_test_destroy, NULL);
    TELL(idem_tracker_destroy, NULL);
    TELL(idem_recorder_destroy, NULL);
    TELL(idem_replayer_destroy, NULL);
    TELL(idem_run_recorder_destroy, NULL);
    TELL(idem_run_destroy, NULL);
    TELL(idem_verifier_destroy, NULL);
    TELL(idem_ghost_destroy, NULL);
    TELL(idem_match_destroy, NULL);
    TELL(idem_pool_destroy, NULL);
}

static void all_asset_calls(void) {
    shape_asset_calls();
    grid_calls();
    field_calls();
    loose_calls();
    null_is_ignored();
}

#endif
