// Baking a closed mesh into a field.
//
// A sample's size is its distance from the nearest triangle, and its sign comes from counting, exactly, where
// its row passes through the mesh. Coordinates are snapped to 2^-16 of a cell, from sample 0.
#include "terrain/field_mesh.h"

#include "core/arguments.h"
#include "core/error.h"
#include "terrain/field_source.h"

#include <inttypes.h>
#include <string.h>

#define SNAP_BITS (SAMPLE_BITS - 1)
#define SNAP_CELL (INT64_C(1) << SNAP_BITS)
#define DIRECTION_BITS 30
#define DISTANCE_ERROR 16 // more than rounding moves a distance, in snapped units

// ---- Crossings ----

static struct bounds triangle_bounds(const void *mesh, uint32_t triangle) {
    idem_vec3 a = mesh_corner(mesh, triangle, 0), b = mesh_corner(mesh, triangle, 1),
              c = mesh_corner(mesh, triangle, 2);
    return (struct bounds){vec3_min(vec3_min(a, b), c), vec3_max(vec3_max(a, b), c)};
}

void idm_snapped_mesh_index(struct snapped_mesh *snapped, void *memory) {
    idm_bvh_build(&snapped->bvh, memory, snapped->mesh.triangle_count, triangle_bounds, &snapped->mesh);
}

// A line that meets an edge or a vertex is taken as moved by (0, ε, ε²), so it crosses each sheet once.
int idm_snapped_crossing(const struct snapped_mesh *snapped, uint32_t triangle, int64_t y, int64_t z,
                         int64_t *x) {
    int64_t total = 0;
    wide moment = wide_from(0);
    bool faces_forward = false;
    for (uint32_t i = 0; i < 3; i++) {
        idem_vec3 from = mesh_corner(&snapped->mesh, triangle, i),
                  to = mesh_corner(&snapped->mesh, triangle, (i + 1) % 3);
        int64_t weight = (to.y - from.y) * (z - from.z) - (to.z - from.z) * (y - from.y);
        int64_t side = weight != 0 ? weight : from.z != to.z ? from.z - to.z : to.y - from.y;
        if (side == 0 || (i > 0 && faces_forward != (side > 0))) {
            return 0;
        }
        faces_forward = side > 0;
        total += weight;
        moment = wide_add(moment, wide_mul(weight, mesh_corner(&snapped->mesh, triangle, (i + 2) % 3).x));
    }
    *x = idm_wide_ratio(moment, wide_from(total), 0);
    return faces_forward ? -1 : 1;
}

// ---- Distances ----

// A triangle in a frame of its own, where its longest side runs from the origin along the first axis and its
// apex is above that. Directions are in units of 2^-DIRECTION_BITS.
struct flat_triangle {
    int32_t origin[3], axes[3][3];
    int32_t slopes[2][2]; // the directions to the apex from each end of the base, the second mirrored
    uint32_t slope_lengths[2], base, apex;
};

static int64_t whole_dot(idem_vec3 a, idem_vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static int64_t along(const int32_t direction[3], idem_vec3 v) {
    return i64_floor_shift(direction[0] * v.x + direction[1] * v.y + direction[2] * v.z +
                               (INT64_C(1) << (DIRECTION_BITS - 1)),
                           DIRECTION_BITS);
}

static void set_direction(int32_t *direction, int count, idem_vec3 unit) {
    for (int axis = 0; axis < count; axis++) {
        direction[axis] = (int32_t)fx_round_shift(vec3_at(unit, axis), 32 - DIRECTION_BITS);
    }
}

// Snapping may have left only a segment or a point of the triangle. Any frame along that will do.
static void set_axes(struct flat_triangle *flat, idem_vec3 base, idem_vec3 normal) {
    base = vec3_is_zero(base) ? (idem_vec3){FX_ONE, 0, 0} : idem_vec3_normalize(base);
    if (vec3_is_zero(normal)) {
        normal =
            fx_abs(base.x) > FX_ONE / 2 ? (idem_vec3){-base.y, base.x, 0} : (idem_vec3){0, -base.z, base.y};
    }
    normal = idem_vec3_normalize(normal);
    set_direction(flat->axes[0], 3, base);
    set_direction(flat->axes[1], 3, vec3_cross(normal, base));
    set_direction(flat->axes[2], 3, normal);
}

static struct flat_triangle flatten(const struct mesh_input *mesh, uint32_t triangle) {
    uint32_t first = 0;
    idem_vec3 base = VEC3_ZERO;
    for (uint32_t i = 0; i < 3; i++) {
        idem_vec3 side = vec3_sub(mesh_corner(mesh, triangle, (i + 1) % 3), mesh_corner(mesh, triangle, i));
        if (wide_less(vec3_dot_wide(base, base), vec3_dot_wide(side, side))) {
            base = side;
            first = i;
        }
    }
    idem_vec3 origin = mesh_corner(mesh, triangle, first);
    idem_vec3 apex = vec3_sub(mesh_corner(mesh, triangle, (first + 2) % 3), origin);
    struct flat_triangle flat = {.origin = {(int32_t)origin.x, (int32_t)origin.y, (int32_t)origin.z},
                                 .base = (uint32_t)vec3_length(base)};
    set_axes(&flat, base, snapped_normal(VEC3_ZERO, base, apex));
    flat.apex = (uint32_t)fx_clamp(along(flat.axes[0], apex), 0, flat.base);
    for (int end = 0; end < 2; end++) {
        idem_vec3 slope = {end == 0 ? flat.apex : flat.base - flat.apex, fx_max(along(flat.axes[1], apex), 0),
                           0};
        flat.slope_lengths[end] = (uint32_t)vec3_length(slope);
        set_direction(flat.slopes[end], 2,
                      vec3_is_zero(slope) ? (idem_vec3){FX_ONE, 0, 0} : idem_vec3_normalize(slope));
    }
    return flat;
}

ALWAYS_INLINE int64_t squared_distance(const struct flat_triangle *flat, idem_vec3 point) {
    idem_vec3 from = {point.x - flat->origin[0], point.y - flat->origin[1], point.z - flat->origin[2]};
    int64_t u = along(flat->axes[0], from), v = along(flat->axes[1], from);
    idem_vec3 away = {u - fx_clamp(u, 0, flat->base), v, along(flat->axes[2], from)};
    if (v > 0) {
        int end = u > flat->apex;
        const int32_t *slope = flat->slopes[end];
        idem_vec3 planar = {end == 0 ? u : flat->base - u, v, 0};
        int64_t up = along((const int32_t[]){slope[0], slope[1], 0}, planar);
        away.x = up - fx_clamp(up, 0, flat->slope_lengths[end]);
        away.y = fx_max(along((const int32_t[]){-slope[1], slope[0], 0}, planar), 0);
    }
    return whole_dot(away, away);
}

// ---- A chunk ----

struct bakery {
    struct snapped_mesh snapped;
    int64_t band;     // in snapped units
    int64_t *squares; // of the candidates' distances
    struct flat_triangle *triangles;
    uint32_t *candidates;
};

struct batch {
    const struct bakery *bakery;
    const struct cell_box *box;
    int32_t *samples; // first the steps of the winding number along each row
    uint32_t candidate_count;
};

// The first sample at or beyond a coordinate, or the end of the box.
static int32_t sample_from(const struct cell_box *box, int axis, int64_t coordinate) {
    return (int32_t)fx_clamp(i64_floor_shift(coordinate + SNAP_CELL - 1, SNAP_BITS), box->low[axis],
                             box->high[axis]);
}

static void add_crossings(void *context, uint32_t triangle) {
    const struct batch *batch = context;
    const struct cell_box *box = batch->box;
    struct bounds bounds = triangle_bounds(&batch->bakery->snapped.mesh, triangle);
    int32_t y_end = sample_from(box, 1, bounds.high.y), z_end = sample_from(box, 2, bounds.high.z);
    for (int32_t z = sample_from(box, 2, bounds.low.z); z < z_end; z++) {
        for (int32_t y = sample_from(box, 1, bounds.low.y); y < y_end; y++) {
            int64_t x = 0;
            int crossing =
                idm_snapped_crossing(&batch->bakery->snapped, triangle, y * SNAP_CELL, z * SNAP_CELL, &x);
            int32_t first = sample_from(box, 0, x);
            if (first < box->high[0]) {
                batch->samples[chunk_index(3, first, y, z)] += crossing;
            }
        }
    }
}

static struct bounds snapped_bounds(const struct cell_box *box, int64_t margin) {
    idem_vec3 low = {box->low[0] * SNAP_CELL, box->low[1] * SNAP_CELL, box->low[2] * SNAP_CELL};
    idem_vec3 high = {(box->high[0] - 1) * SNAP_CELL, (box->high[1] - 1) * SNAP_CELL,
                      (box->high[2] - 1) * SNAP_CELL};
    return bounds_padded(3, (struct bounds){low, high}, margin);
}

// Leaves each sample far inside or far outside.
static void set_signs(struct batch *batch) {
    memset(batch->samples, 0, CHUNK_CELLS * sizeof *batch->samples);
    struct box_cast rows = {snapped_bounds(batch->box, 1), VEC3_ZERO, FX_ONE};
    rows.bounds.low.x = -SNAP_RANGE;
    idm_bvh_visit(&batch->bakery->snapped.bvh, &rows, add_crossings, batch);
    int32_t winding = 0;
    for (int32_t i = 0; i < CHUNK_CELLS; i++) {
        winding = batch->samples[i] + (i % chunk_side(3) == 0 ? 0 : winding);
        batch->samples[i] = winding != 0 ? -INT32_MAX : INT32_MAX;
    }
}

static void add_candidate(void *context, uint32_t triangle) {
    struct batch *batch = context;
    batch->bakery->candidates[batch->candidate_count++] = triangle;
}

// The least squared distance from a point to the first `count` candidates.
static int64_t measure_candidates(const struct bakery *bakery, uint32_t count, idem_vec3 point) {
    int64_t least = INT64_MAX;
    for (uint32_t i = 0; i < count; i++) {
        int64_t square = squared_distance(&bakery->triangles[bakery->candidates[i]], point);
        bakery->squares[i] = square;
        least = fx_min(least, square);
    }
    return least;
}

// Moves to the front those that were measured no farther than `reach`, and counts them.
static uint32_t keep_candidates(const struct bakery *bakery, uint32_t count, int64_t reach) {
    uint32_t kept = 0, *candidates = bakery->candidates;
    for (uint32_t i = 0; i < count; i++) {
        if (bakery->squares[i] <= reach * reach) {
            uint32_t displaced = candidates[kept];
            candidates[kept++] = candidates[i];
            candidates[i] = displaced;
        }
    }
    return kept;
}

// Halves a cube of samples down to single ones, each time with only the triangles that may be nearest.
static void set_sizes(const struct batch *batch, const int32_t low[3], int32_t side, uint32_t count) {
    const struct bakery *bakery = batch->bakery;
    const int32_t *high = batch->box->high;
    if (count == 0 || low[0] >= high[0] || low[1] >= high[1] || low[2] >= high[2]) {
        return;
    }
    int64_t half = (side - 1) * SNAP_CELL / 2, radius = half * 26 / 15 + DISTANCE_ERROR; // a little over √3
    idem_vec3 middle = {low[0] * SNAP_CELL + half, low[1] * SNAP_CELL + half, low[2] * SNAP_CELL + half};
    int64_t nearest = idm_wide_sqrt(wide_from(measure_candidates(bakery, count, middle)));
    if (side == 1) {
        int32_t *sample = &batch->samples[chunk_index(3, low[0], low[1], low[2])];
        int32_t size = (int32_t)(2 * fx_min(nearest, bakery->band) + 1);
        *sample = *sample < 0 || nearest == 0 ? -size : size;
        return;
    }
    count = keep_candidates(bakery, count, fx_min(nearest + radius, bakery->band) + radius);
    side /= 2;
    for (int i = 0; i < 8; i++) {
        set_sizes(batch,
                  (const int32_t[]){low[0] + (i & 1) * side, low[1] + (i >> 1 & 1) * side,
                                    low[2] + (i >> 2) * side},
                  side, count);
    }
}

// The box starts at its chunk's low corner, as all do while a field is built.
static void bake_chunk(const void *context, const struct cell_box *box, int32_t samples[CHUNK_CELLS]) {
    const struct bakery *bakery = context;
    struct batch batch = {.bakery = bakery, .box = box};
    batch.samples = samples;
    set_signs(&batch);
    struct box_cast near = {snapped_bounds(box, bakery->band + DISTANCE_ERROR), VEC3_ZERO, FX_ONE};
    idm_bvh_visit(&bakery->snapped.bvh, &near, add_candidate, &batch);
    set_sizes(&batch, box->low, chunk_side(3), batch.candidate_count);
}

// ---- The mesh ----

static idem_status check_counts(size_t vertex_count, size_t triangle_count, idem_error *error) {
    if (triangle_count == 0) {
        return FAIL(error, IDEM_INVALID, "the mesh is degenerate: it has no triangles");
    }
    if (triangle_count > IDEM_FIELD_MAX_TRIANGLES || vertex_count > (size_t)3 * IDEM_FIELD_MAX_TRIANGLES) {
        return FAIL(error, IDEM_LIMIT,
                    "triangle_count and vertex_count are %zu and %zu, and may be %d and %d", triangle_count,
                    vertex_count, IDEM_FIELD_MAX_TRIANGLES, 3 * IDEM_FIELD_MAX_TRIANGLES);
    }
    return IDEM_OK;
}

// Of the vertices that are used, which it checks.
static idem_status find_bounds(const struct mesh_input *mesh, struct bounds *bounds, idem_error *error) {
    *bounds = (struct bounds){VEC3_ZERO, VEC3_ZERO};
    for (uint32_t i = 0; i < 3 * mesh->triangle_count; i++) {
        uint32_t index = mesh->indices[i];
        if (index >= mesh->vertex_count) {
            return FAIL(error, IDEM_INVALID, "indices[%" PRIu32 "] names vertex %" PRIu32 ", of %" PRIu32, i,
                        index, mesh->vertex_count);
        }
        idem_vec3 vertex = mesh->vertices[index];
        if (idm_field_check_point(3, vertex, "", error) != IDEM_OK) {
            idm_error_prefix(error, "vertices[%" PRIu32 "]", index);
            return IDEM_INVALID;
        }
        *bounds = i == 0 ? (struct bounds){vertex, vertex} : bounds_with(*bounds, vertex);
    }
    return IDEM_OK;
}

static idem_vec3 snap(const struct sdf *field, idem_vec3 point) {
    idem_vec3 place = field_place(field, point);
    return vec3_scale(place, SNAP_CELL);
}

static idem_status bake(const struct sdf *empty, const struct mesh_input *mesh,
                        const idem_allocator *allocator, idem_asset **field, idem_error *error) {
    size_t count = mesh->triangle_count;
    size_t size = mesh->vertex_count * sizeof(idem_vec3) +
                  count * (sizeof(int64_t) + sizeof(struct flat_triangle) + sizeof(uint32_t)) +
                  idm_bvh_size(mesh->triangle_count);
    idem_vec3 *vertices = idm_allocate(allocator, size);
    if (!vertices) {
        return FAIL_MEMORY(error);
    }
    struct bakery bakery = {.snapped.mesh = *mesh, .band = empty->band * SNAP_CELL};
    bakery.snapped.mesh.vertices = vertices;
    bakery.squares = (void *)(vertices + mesh->vertex_count);
    bakery.triangles = (void *)(bakery.squares + count);
    bakery.candidates = (void *)(bakery.triangles + count);
    for (size_t i = 0; i < 3 * count; i++) {
        vertices[mesh->indices[i]] = snap(empty, mesh->vertices[mesh->indices[i]]);
    }
    for (uint32_t i = 0; i < count; i++) {
        bakery.triangles[i] = flatten(&bakery.snapped.mesh, i);
    }
    idm_snapped_mesh_index(&bakery.snapped, bakery.candidates + count);
    struct field_source source = {.samples = bake_chunk, .context = &bakery};
    idem_status status = idm_field_build(empty, &source, allocator, field, error);
    idm_release(allocator, vertices, size);
    return status;
}

idem_status idem_field_from_mesh(const idem_field_def *def, const idem_vec3 *vertices, size_t vertex_count,
                                 const uint32_t *indices, size_t triangle_count,
                                 const idem_allocator *allocator, idem_asset **field, idem_error *error) {
    idem_field_def settings;
    TRY(idm_field_read_def(def, 3, &settings, error));
    TRY(require_allocator(allocator, "allocator", error));
    TRY(check_counts(vertex_count, triangle_count, error));
    TRY(require(vertices, "vertices", error));
    TRY(require(indices, "indices", error));
    struct mesh_input mesh = {vertices, indices, (uint32_t)vertex_count, (uint32_t)triangle_count};
    struct bounds bounds;
    TRY(find_bounds(&mesh, &bounds, error));
    TRY(idm_check_closed_mesh(&mesh, &bounds, allocator, error));
    struct sdf empty;
    TRY(idm_field_lay_out(&settings, &bounds, &empty, error));
    if (fx_max(vec3_largest(snap(&empty, bounds.low)), vec3_largest(snap(&empty, bounds.high))) >=
        SNAP_RANGE) {
        return FAIL(error, IDEM_LIMIT, "the mesh reaches %d cells or more from min",
                    (int)(SNAP_RANGE / SNAP_CELL));
    }
    return bake(&empty, &mesh, allocator, field, error);
}
