// Whether a crater, a fork and a delta snapshot cost what changed, and not the size of the map.
#include "bench/sections.h"

#include "idem.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { RADIUS = 16, HILL_PERIOD = 128, TRIES = 48, FORKS_A_TRY = 16, MOST_FACETS = 1 << 16 };

#define CELL_SIZE (IDEM_FX_ONE / 4)

typedef struct map {
    bool flat;
    idem_cell extent;
    uint8_t *bits;
    idem_world *world;
    idem_shape ground;
    idem_checkpoint *untouched, *latest;
    uint64_t *drawn; // each chunk's hash in the untouched map
    void *facets;
} map;

static size_t product(idem_cell size) {
    return (size_t)size.x * (size_t)size.y * (size_t)size.z;
}

static size_t index_in(idem_cell size, idem_cell at) {
    return (size_t)at.x + (size_t)size.x * ((size_t)at.y + (size_t)size.y * (size_t)at.z);
}

static idem_cell cell_in(idem_cell size, size_t index) {
    size_t columns = (size_t)size.x, rows = (size_t)size.y;
    return (idem_cell){(int32_t)(index % columns), (int32_t)(index / columns % rows),
                       (int32_t)(index / columns / rows)};
}

// ---- Maps. Their hills repeat, so that craters in a small and a large one cut the same ground.

static int32_t ground_height(idem_cell extent, int32_t x, int32_t z) {
    double a = x % HILL_PERIOD * (6.283185307 / HILL_PERIOD),
           b = z % HILL_PERIOD * (6.283185307 / HILL_PERIOD);
    return extent.y / 2 + (int32_t)lround(14 * sin(a) * cos(b) + 5 * sin(3 * a + 2 * b));
}

static uint8_t *make_hills(idem_cell extent) {
    uint8_t *bits = bench_allocate(product(extent) / 8);
    for (idem_cell at = {0, 0, 0}; at.z < extent.z; at.z++) {
        for (at.x = 0; at.x < extent.x; at.x++) {
            for (at.y = ground_height(extent, at.x, at.z); at.y >= 0; at.y--) {
                bits[index_in(extent, at) / 8] |= (uint8_t)(1U << at.x % 8);
            }
        }
    }
    return bits;
}

static idem_shape add_ground(const map *land, const idem_asset *grid) {
    if (land->flat) {
        idem_body2_def body = idem_body2_def_of(IDEM_STATIC);
        idem_shape2_def shape = idem_shape2_def_of(idem_asset_geometry(grid));
        return idem_shape2_create(land->world, idem_body2_create(land->world, &body), &shape);
    }
    idem_body3_def body = idem_body3_def_of(IDEM_STATIC);
    idem_shape3_def shape = idem_shape3_def_of(idem_asset_geometry(grid));
    return idem_shape3_create(land->world, idem_body3_create(land->world, &body), &shape);
}

static map make_map(idem_cell extent) {
    map land = {.flat = extent.z == 1, .extent = extent, .bits = make_hills(extent)};
    idem_grid_def cells = idem_grid_def_of(CELL_SIZE, extent.x, extent.y, extent.z);
    cells.bits = land.bits;
    idem_asset *grid = NULL;
    bench_check((land.flat ? idem_bitmask_create : idem_voxels_create)(&cells, NULL, &grid, &bench_error));
    idem_world_def def = land.flat ? idem_world_def_2d() : idem_world_def_3d();
    bench_check(idem_world_create(&def, &land.world, &bench_error));
    land.ground = add_ground(&land, grid);
    bench_accept(land.world, idem_shape_is_null(land.ground) ? IDEM_INVALID : idem_world_step(land.world));
    (void)idem_world_hash(land.world);
    land.untouched = bench_checkpoint();
    land.latest = bench_checkpoint();
    bench_accept(land.world, idem_world_checkpoint(land.world, land.untouched));
    idem_cell chunks = idem_grid_chunks(grid);
    land.drawn = bench_allocate(product(chunks) * sizeof *land.drawn);
    for (size_t i = 0; i < product(chunks); i++) {
        land.drawn[i] = idem_grid_chunk_hash(grid, cell_in(chunks, i));
    }
    land.facets = bench_allocate(MOST_FACETS * sizeof(idem_voxel_triangle));
    idem_asset_release(grid);
    return land;
}

static void destroy_map(map *land) {
    idem_checkpoint_destroy(land->untouched);
    idem_checkpoint_destroy(land->latest);
    idem_world_destroy(land->world);
    free(land->bits);
    free(land->drawn);
    free(land->facets);
}

// ---- Craters

// On the surface, and in a different hill each time, all over the map.
static idem_cell crater_site(const map *land, int32_t try) {
    int32_t inset = RADIUS + 1, room = HILL_PERIOD - 2 * inset;
    int32_t x = inset + try * 37 % room + try * 7 % (land->extent.x / HILL_PERIOD) * HILL_PERIOD;
    int32_t z =
        land->flat ? 0 : inset + try * 53 % room + try / 4 % (land->extent.z / HILL_PERIOD) * HILL_PERIOD;
    return (idem_cell){x, ground_height(land->extent, x, z), z};
}

static void carve(map *land, idem_cell site) {
    idem_geometry brush = idem_ball(RADIUS * CELL_SIZE);
    idem_pose3 at = {{site.x * CELL_SIZE, site.y * CELL_SIZE, site.z * CELL_SIZE}, IDEM_QUAT_IDENTITY};
    idem_pose2 flat_at = {{at.position.x, at.position.y}, 0};
    idem_edit_result result;
    bench_accept(land->world, land->flat
                                  ? idem_terrain2_carve(land->world, land->ground, &brush, flat_at, &result)
                                  : idem_terrain3_carve(land->world, land->ground, &brush, at, &result));
    bench_require(result.cells > 0, "a crater missed the ground");
}

// As a game would: of the chunks around the crater, those whose hashes changed.
static void rebuild_surface(map *land, idem_cell site) {
    const idem_asset *grid = idem_shape_terrain(land->world, land->ground);
    int32_t side = land->flat ? IDEM_BITMASK_CHUNK_SIDE : IDEM_VOXELS_CHUNK_SIDE, reach = RADIUS + 1;
    idem_cell low = {(site.x - reach) / side, (site.y - reach) / side, (site.z - reach) / side};
    idem_cell size = {(site.x + reach) / side + 1 - low.x, (site.y + reach) / side + 1 - low.y,
                      (site.z + reach) / side + 1 - low.z};
    size_t facets = 0;
    for (size_t i = 0; i < product(size); i++) {
        idem_cell chunk = cell_in(size, i);
        chunk = (idem_cell){low.x + chunk.x, low.y + chunk.y, low.z + chunk.z};
        size_t count = 0;
        if (idem_grid_chunk_hash(grid, chunk) != land->drawn[index_in(idem_grid_chunks(grid), chunk)]) {
            bench_check(land->flat ? idem_bitmask_chunk_contour(grid, chunk, land->facets, MOST_FACETS,
                                                                &count, &bench_error)
                                   : idem_voxels_chunk_triangles(grid, chunk, land->facets, MOST_FACETS,
                                                                 &count, &bench_error));
        }
        facets += count;
    }
    bench_require(facets > 0, "a crater left no new surface");
}

// ---- Timing

// In processor time: a crater in voxels lasts long enough for a busy machine to interrupt most of them.
static double time_crater(map *land, int try) {
    idem_cell site = crater_site(land, try);
    clock_t start = clock();
    carve(land, site);
    (void)idem_world_hash(land->world);
    bench_accept(land->world, idem_world_checkpoint(land->world, land->latest));
    rebuild_surface(land, site);
    double took = (double)(clock() - start) * 1e6 / CLOCKS_PER_SEC;
    bench_accept(land->world, idem_world_restore(land->world, land->untouched));
    return took;
}

static double time_fork(const map *land) {
    double took = 0;
    for (int i = 0; i < FORKS_A_TRY; i++) {
        idem_world *fork = NULL;
        double start = bench_now_us();
        bench_check(idem_world_fork(land->world, &fork, &bench_error));
        took += bench_now_us() - start;
        idem_world_destroy(fork);
    }
    return took / FORKS_A_TRY;
}

// Between two buffers that are already mapped.
static double time_copy(size_t size, int runs) {
    void *(*volatile copy)(void *, const void *, size_t) = memcpy; // which the compiler cannot leave out
    uint8_t *bytes = memset(bench_allocate(2 * size), 1, 2 * size);
    double best = INFINITY;
    for (int run = 0; run < 3 * runs; run++) {
        double start = bench_now_us();
        copy(bytes + size, bytes, size);
        best = fmin(best, bench_now_us() - start);
    }
    free(bytes);
    return best;
}

static size_t delta_size(map *land) {
    idem_bytes base = {0}, delta = {0};
    bench_check(idem_world_save(land->world, &base, &bench_error));
    carve(land, crater_site(land, 1));
    bench_check(idem_world_save_delta(land->world, base.data, base.size, &delta, &bench_error));
    size_t size = delta.size;
    idem_bytes_free(&base);
    idem_bytes_free(&delta);
    return size;
}

static void print_ratio(const char *what, double us, double other_us, double target) {
    printf("  %-38s %9.2f us %9.2f us %9.4f %8g  %s\n", what, us, other_us, us / other_us, target,
           us / other_us <= target ? "met" : "MISSED");
}

// The maps take turns and each crater's best time counts, so that other work on the machine favours neither.
static void measure(const char *title, idem_cell large, idem_cell small, int runs) {
    map maps[2] = {make_map(large), make_map(small)};
    double craters[2] = {0, 0}, fork = INFINITY;
    double best[2][TRIES] = {{0}};
    for (int i = 0; i < 2 * runs * TRIES; i++) {
        int which = i % 2, try = i / 2 % TRIES;
        best[which][try] = fmin(i < 2 * TRIES ? INFINITY : best[which][try], time_crater(&maps[which], try));
    }
    for (int i = 0; i < 2 * TRIES; i++) {
        craters[i % 2] += best[i % 2][i / 2] / TRIES;
    }
    for (int i = 0; i < runs * TRIES; i++) {
        fork = fmin(fork, time_fork(&maps[0]));
    }
    size_t delta = delta_size(&maps[0]);
    printf("%-40s %12s %12s %9s %8s\n", title, "", "against", "ratio", "target");
    print_ratio("crater / on a sixteenth of the map", craters[0], craters[1], 1.5);
    print_ratio("fork / copying a byte a cell", fork, time_copy(product(large), runs), 0.01);
    print_ratio("fork / copying a bit a cell", fork, time_copy(product(large) / 8, runs), 0.01);
    printf("  %-38s %9zu B %23s %9d  %s\n", "delta snapshot after one crater", delta, "", 4000,
           delta < 4000 ? "met" : "MISSED");
    destroy_map(&maps[0]);
    destroy_map(&maps[1]);
}

static void run(const bench_settings *settings) {
    printf("Terrain: a crater of radius %d cells, with its hash, checkpoint and new surface; best of %d.\n\n",
           RADIUS, settings->runs);
    measure("bitmask, 8192 x 4096", (idem_cell){8192, 4096, 1}, (idem_cell){2048, 1024, 1}, settings->runs);
    measure("voxels, 512 x 128 x 512", (idem_cell){512, 128, 512}, (idem_cell){128, 128, 128},
            settings->runs);
}

const bench_section bench_terrain = {"terrain", "craters, forks and delta snapshots on large maps", run};
