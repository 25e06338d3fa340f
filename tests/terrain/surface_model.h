// Seeded grids with their cells in a plain array, and their surfaces in double precision.
#ifndef TESTS_TERRAIN_SURFACE_MODEL_H
#define TESTS_TERRAIN_SURFACE_MODEL_H

#include "../collision3d/points3.h"
#include "idem/grid_surface.h"
#include "idem/random.h"
#include "terrain/terrain.h"

#include <stdlib.h>

// A segment or a triangle, as the public functions list it.
struct listed {
    idem_vec3 corners[3];
    uint64_t id;
    uint8_t material;
};

struct model {
    int dimensions, size[3];
    idem_fx cell_size;
    double cell;
    uint8_t *cells;
    idem_asset *asset;
    struct geometry geometry;
    const struct terrain_functions *terrain;
    struct listed *facets;
    size_t facet_count;
};

static inline struct model model_empty(int dimensions, idem_fx cell_size, int x, int y, int z) {
    z = dimensions == 2 ? 1 : z;
    return (struct model){.dimensions = dimensions,
                          .size = {x, y, z},
                          .cell_size = cell_size,
                          .cell = (double)cell_size * RAW,
                          .cells = calloc((size_t)x * y * z, 1),
                          .terrain = dimensions == 2 ? &idm_bitmask_terrain : &idm_voxel_terrain};
}

static inline int model_count(const struct model *m) {
    return m->size[0] * m->size[1] * m->size[2];
}

static inline idem_cell model_cell(const struct model *m, uint64_t index) {
    int i = (int)index;
    return (idem_cell){i % m->size[0], i / m->size[0] % m->size[1], i / m->size[0] / m->size[1]};
}

static inline int model_at(const struct model *m, int x, int y, int z) {
    bool inside = x >= 0 && y >= 0 && z >= 0 && x < m->size[0] && y < m->size[1] && z < m->size[2];
    return inside ? m->cells[(z * m->size[1] + y) * m->size[0] + x] : 0;
}

static inline void model_set(struct model *m, idem_cell low, idem_cell high, uint8_t material) {
    for (int z = m->dimensions == 2 ? 0 : low.z; z < (m->dimensions == 2 ? 1 : high.z) && z < m->size[2];
         z++) {
        for (int y = low.y; y < high.y && y < m->size[1]; y++) {
            for (int x = low.x; x < high.x && x < m->size[0]; x++) {
                m->cells[(z * m->size[1] + y) * m->size[0] + x] = material;
            }
        }
    }
}

static inline void model_list_chunk(struct model *m, idem_cell chunk) {
    static idem_contour_segment segments[16384];
    static idem_voxel_triangle triangles[24576];
    size_t count = 0;
    idem_status status =
        m->dimensions == 2
            ? idem_bitmask_chunk_contour(m->asset, chunk, segments, COUNT_OF(segments), &count, NULL)
            : idem_voxels_chunk_triangles(m->asset, chunk, triangles, COUNT_OF(triangles), &count, NULL);
    struct listed *more = realloc(m->facets, (m->facet_count + count + 1) * sizeof *more);
    if (status != IDEM_OK || !more) {
        abort();
    }
    m->facets = more;
    for (size_t i = 0; i < count; i++) {
        const idem_contour_segment *s = &segments[m->dimensions == 2 ? i : 0];
        const idem_voxel_triangle *t = &triangles[i];
        m->facets[m->facet_count++] =
            m->dimensions == 2
                ? (struct listed){{vec3_from2(s->from), vec3_from2(s->to)}, s->id, s->material}
                : (struct listed){{t->corners[0], t->corners[1], t->corners[2]}, t->id, t->material};
    }
}

static inline void model_list(struct model *m) {
    m->geometry =
        (struct geometry){.kind = m->dimensions == 2 ? IDEM_BITMASK : IDEM_VOXELS, .asset = m->asset};
    m->facet_count = 0;
    idem_cell chunks = idem_grid_chunks(m->asset);
    for (int i = 0; i < chunks.x * chunks.y * chunks.z; i++) {
        model_list_chunk(m, (idem_cell){i % chunks.x, i / chunks.x % chunks.y, i / chunks.x / chunks.y});
    }
}

// Makes the asset anew from the cells. Material n has the id n.
static inline void model_build(struct model *m, size_t material_count, bool loose) {
    idem_cell_material materials[3];
    for (size_t i = 0; i < COUNT_OF(materials); i++) {
        materials[i] = (idem_cell_material){.surface.id = i + 1, .density = FX_ONE};
    }
    idem_grid_def def = idem_grid_def_of(m->cell_size, m->size[0], m->size[1], m->size[2]);
    def.cells = m->cells;
    def.loose = loose;
    def.materials = materials;
    def.material_count = material_count;
    idem_asset_release(m->asset);
    idem_error error;
    if ((m->dimensions == 2 ? idem_bitmask_create : idem_voxels_create)(&def, NULL, &m->asset, &error) !=
        IDEM_OK) {
        cr_assert_fail("%s", error.message);
    }
    model_list(m);
}

static inline void model_free(struct model *m) {
    idem_asset_release(m->asset);
    free(m->cells);
    free(m->facets);
}

// How many times as much a long run does.
static inline int soak_factor(void) {
    return getenv("IDEM_SOAK") ? 20 : 1;
}

static inline int pick(idem_random *random, int low, int high) {
    return (int)idem_random_int(random, low, high);
}

// Uniform chunks of both kinds, blocks and holes of every size, and specks. Odd seeds have an odd cell size.
static inline struct model model_random(int dimensions, uint64_t seed) {
    idem_random random = idem_random_seeded(seed);
    int side = dimensions == 2 ? 200 : 36;
    struct model m = model_empty(dimensions, seed % 2 ? FX_ONE / 5 | 1 : FX_ONE / 4,
                                 side + pick(&random, -8, 8), side + pick(&random, -8, 8), side - 3);
    model_set(&m, (idem_cell){0, 0, 0}, (idem_cell){side, dimensions == 2 ? 64 : 16, side}, 1);
    for (int i = 0; i < 300; i++) {
        int most = i < 12 ? side / 4 : i < 100 ? 4 : 1;
        idem_cell low = {pick(&random, side / 3, side), pick(&random, 0, side * 2 / 3),
                         pick(&random, 0, side)};
        idem_cell high = {low.x + pick(&random, 1, most), low.y + pick(&random, 1, most),
                          low.z + pick(&random, 1, most)};
        model_set(&m, low, high, (uint8_t)(i % 2 ? pick(&random, 1, 3) : 0));
    }
    model_build(&m, 3, false);
    return m;
}

// Within `border` cells of the grid. With `steps`, it is on a lattice of that many to a cell.
static inline idem_vec3 model_point(const struct model *m, idem_random *random, int border, int steps) {
    idem_fx at[3] = {0, 0, 0};
    for (int axis = 0; axis < m->dimensions; axis++) {
        int end = m->size[axis] + border;
        at[axis] = steps ? pick(random, -border * steps, end * steps) * m->cell_size / steps
                         : idem_random_fx(random, -border * m->cell_size, end * m->cell_size);
    }
    return (idem_vec3){at[0], at[1], at[2]};
}

// In 2D, a cell loses the corners at which both neighbours are empty, and an empty one gains those at which
// all three are solid.
static inline bool model_contains(const struct model *m, real3 point) {
    real3 p = times(point, 1 / m->cell);
    int x = (int)floor(p.x), y = (int)floor(p.y), z = (int)floor(p.z);
    bool solid = model_at(m, x, y, z);
    if (m->dimensions == 3 || fabs(p.x - x - 0.5) + fabs(p.y - y - 0.5) < 0.5) {
        return solid;
    }
    int x2 = p.x - x < 0.5 ? x - 1 : x + 1, y2 = p.y - y < 0.5 ? y - 1 : y + 1;
    return solid ? model_at(m, x2, y, 0) || model_at(m, x, y2, 0)
                 : model_at(m, x2, y, 0) && model_at(m, x, y2, 0) && model_at(m, x2, y2, 0);
}

// Not of unit length.
static inline real3 facet_normal(const struct model *m, const struct listed *facet) {
    real3 first = to_real(vec3_sub(facet->corners[1], facet->corners[0]));
    return m->dimensions == 2 ? (real3){-first.y, first.x, 0}
                              : cross(first, to_real(vec3_sub(facet->corners[2], facet->corners[0])));
}

static inline struct bounds facet_bounds(const struct model *m, const struct listed *facet) {
    const idem_vec3 *c = facet->corners;
    return (struct bounds){vec3_min(vec3_min(c[0], c[1]), c[m->dimensions - 1]),
                           vec3_max(vec3_max(c[0], c[1]), c[m->dimensions - 1])};
}

static inline const struct listed *model_facet(const struct model *m, uint64_t id) {
    for (size_t i = 0; i < m->facet_count; i++) {
        if (m->facets[i].id == id) {
            return &m->facets[i];
        }
    }
    cr_assert_fail("%llu is not a facet", (unsigned long long)id);
    abort();
}

static inline double facet_distance(const struct model *m, const struct listed *facet, real3 point) {
    real3 normal = facet_normal(m, facet);
    double nearest = INFINITY;
    bool is_over = m->dimensions == 3;
    for (int i = 0; i < m->dimensions; i++) {
        real3 offset = minus(point, to_real(facet->corners[i]));
        real3 edge = to_real(vec3_sub(facet->corners[(i + 1) % m->dimensions], facet->corners[i]));
        real3 rest = plus(offset, edge, -fmin(fmax(dot(offset, edge) / dot(edge, edge), 0), 1));
        nearest = fmin(nearest, sqrt(dot(rest, rest)));
        is_over = is_over && dot(cross(edge, offset), normal) > 0;
    }
    return is_over ? fabs(dot(minus(point, to_real(facet->corners[0])), normal)) / sqrt(dot(normal, normal))
                   : nearest;
}

// Criterion's own assertions cost too much for inner loops, even when they pass.
#define MUST(condition, ...) \
    do { \
        if (!(condition)) { \
            cr_assert_fail(__VA_ARGS__); \
        } \
    } while (0)

#endif
