// Height-field assets, and walking their cells along a cast.
//
// The canonical bytes are the columns and rows in 32 bits, then the cell's size along x and z and the heights
// in 64. The heights are read from there, and nothing is kept for each cell.
#include "collision3d/asset_bytes.h"
#include "collision3d/collision3d.h"
#include "collision3d/space.h"
#include "collision3d/surface.h"
#include "core/arguments.h"
#include "idem/assets3.h"

#define HEADER_BYTES 24
#define MIN_CELL_SIZE (FX_ONE >> 16)
#define WALK_SLACK 8 // raw units: covers the rounding of a cast's path

// Index 0 of each pair is for x, and 1 for z.
struct height_field {
    struct surface surface;
    const unsigned char *heights;
    uint32_t cells[2];
    idem_fx cell_size[2];
};

ALWAYS_INLINE idem_fx height_at(const struct height_field *field, uint32_t column, uint32_t row) {
    return load_i64(field->heights + 8 * ((size_t)row * (field->cells[0] + 1) + column));
}

static idem_vec3 sample(const struct height_field *field, uint32_t column, uint32_t row) {
    return (idem_vec3){column * field->cell_size[0], height_at(field, column, row),
                       row * field->cell_size[1]};
}

// The second triangle of a cell is the first turned half around, so each edge is the same edge of its
// neighbour.
static void corners_in_cell(const struct height_field *field, uint32_t column, uint32_t row, uint32_t half,
                            idem_vec3 corners[3]) {
    corners[0] = sample(field, column + half, row + half);
    corners[1] = sample(field, column + half, row + 1 - half);
    corners[2] = sample(field, column + 1 - half, row + half);
}

static void corners_of(const struct surface *surface, uint32_t index, idem_vec3 corners[3]) {
    const struct height_field *field = (const struct height_field *)surface;
    corners_in_cell(field, index / 2 % field->cells[0], index / 2 / field->cells[0], index % 2, corners);
}

static idem_vec3 normal_of(const struct surface *surface, uint32_t index) {
    idem_vec3 corners[3];
    corners_of(surface, index, corners);
    return idm_triangle_normal(corners);
}

static uint32_t neighbour_of(const struct surface *surface, uint32_t index, int edge) {
    const struct height_field *field = (const struct height_field *)surface;
    if (edge == 1) {
        return index ^ 1;
    }
    uint32_t place = edge == 0 ? index / 2 % field->cells[0] : index / 2 / field->cells[0];
    uint32_t stride = edge == 0 ? 2 : 2 * field->cells[0];
    if (index % 2 == 0) {
        return place == 0 ? NO_TRIANGLE : index - stride + 1;
    }
    return place + 1 == field->cells[edge / 2] ? NO_TRIANGLE : index + stride - 1;
}

// ---- Walking ----

// The path of the centre of a cast's box over the field. It is followed one strip of cells at a time, along
// the horizontal axis on which it travels farther.
struct walk {
    const struct height_field *field;
    const struct box_cast *cast;
    triangle_visitor *visit;
    void *context;
    int major;          // 0 for x, 1 for z
    idem_vec3 from, to; // these, and the next two, have the major axis as x and the minor as z
    idem_vec3 half;
    idem_vec3 slope; // the change along each axis for 2^slope_shift raw units along x
    int slope_shift;
};

struct cell_run {
    int64_t first, last;
};

static struct cell_run cells_between(const struct height_field *field, int axis, idem_fx low, idem_fx high) {
    idem_fx size = field->cell_size[axis];
    return (struct cell_run){low <= 0 ? 0 : low / size,
                             high < 0 ? -1 : fx_min(high / size, field->cells[axis] - 1)};
}

static bool spans(idem_fx a, idem_fx b, idem_fx c, idem_fx low, idem_fx high) {
    return fx_max(fx_max(a, b), c) >= low && fx_min(fx_min(a, b), c) <= high;
}

// Visits those of its triangles that reach between two heights.
static void visit_cell(const struct walk *walk, uint32_t column, uint32_t row, idem_fx low, idem_fx high) {
    const struct height_field *field = walk->field;
    idem_fx a = height_at(field, column + 1, row), b = height_at(field, column, row + 1); // of the diagonal
    for (uint32_t i = 0; i < 2; i++) {
        uint32_t half = walk->to.x < walk->from.x ? 1 - i : i;
        if (spans(a, b, height_at(field, column + half, row + half), low, high) && walk->cast->limit >= 0) {
            struct triangle triangle = {.feature = 2 * (row * field->cells[0] + column) + half};
            corners_in_cell(field, column, row, half, triangle.corners);
            triangle.normal = idm_triangle_normal(triangle.corners);
            walk->visit(walk->context, &triangle);
        }
    }
}

ALWAYS_INLINE idem_vec3 path_at(const struct walk *walk, idem_fx x) {
    idem_fx run =
        fx_clamp(x, fx_min(walk->from.x, walk->to.x), fx_max(walk->from.x, walk->to.x)) - walk->from.x;
    return (idem_vec3){x, walk->from.y + wide_narrow(wide_mul(walk->slope.y, run), walk->slope_shift),
                       walk->from.z + wide_narrow(wide_mul(walk->slope.z, run), walk->slope_shift)};
}

static void visit_strip(const struct walk *walk, int64_t strip) {
    idem_fx size = walk->field->cell_size[walk->major];
    idem_vec3 a = walk->from, b = walk->to;
    if (a.x != b.x) {
        a = path_at(walk, strip * size - walk->half.x);
        b = path_at(walk, (strip + 1) * size + walk->half.x);
    }
    idem_vec3 low = vec3_sub(vec3_min(a, b), walk->half), high = vec3_add(vec3_max(a, b), walk->half);
    struct cell_run run = cells_between(walk->field, 1 - walk->major, low.z, high.z);
    for (int64_t i = run.first; i <= run.last; i++) {
        uint32_t cell = (uint32_t)(walk->to.z < walk->from.z ? run.first + run.last - i : i);
        visit_cell(walk, walk->major ? cell : (uint32_t)strip, walk->major ? (uint32_t)strip : cell, low.y,
                   high.y);
    }
}

static idem_vec3 major_first(const struct walk *walk, idem_vec3 v) {
    return walk->major ? (idem_vec3){v.z, v.y, v.x} : v;
}

// Finds the part of the path that is near the field and within the cast's limit, if there is one.
static bool plan_walk(struct walk *walk) {
    const struct box_cast *cast = walk->cast;
    idem_vec3 size = vec3_sub(cast->bounds.high, cast->bounds.low),
              half = {size.x / 2, size.y / 2, size.z / 2};
    idem_vec3 centre = vec3_add(cast->bounds.low, half);
    half = vec3_add(half, vec3_splat(WALK_SLACK));
    struct bounds reach = {vec3_sub(walk->field->surface.bounds.low, half),
                           vec3_add(walk->field->surface.bounds.high, half)};
    struct stretch stretch = {.enter = 0,
                              .leave = (fx_clamp(cast->limit, 0, FX_ONE - 1) + 1) << (SHARE_BITS - 32)};
    if (cast->limit < 0 || !idm_stretch_clip_box(&stretch, centre, cast->translation, reach)) {
        return false;
    }
    walk->from = major_first(walk, point_along(centre, cast->translation, stretch.enter));
    walk->to = major_first(walk, point_along(centre, cast->translation, stretch.leave));
    walk->half = major_first(walk, half);

    idem_vec3 travel = vec3_sub(walk->to, walk->from);
    int steepness = bit_length((uint64_t)vec3_largest(travel)) - bit_length(i64_magnitude(travel.x));
    walk->slope_shift = (int)fx_max(SHARE_BITS - 1 - steepness, 1);
    if (travel.x != 0) {
        walk->slope.y = idm_wide_ratio(wide_from(travel.y), wide_from(travel.x), walk->slope_shift);
        walk->slope.z = idm_wide_ratio(wide_from(travel.z), wide_from(travel.x), walk->slope_shift);
    }
    return true;
}

static struct cell_run strips_of(const struct walk *walk) {
    return cells_between(walk->field, walk->major, fx_min(walk->from.x, walk->to.x) - walk->half.x,
                         fx_max(walk->from.x, walk->to.x) + walk->half.x);
}

static void visit_field(const struct surface *surface, const struct box_cast *cast, triangle_visitor *visit,
                        void *context) {
    struct walk walk = {
        .field = (const struct height_field *)surface, .cast = cast, .visit = visit, .context = context};
    walk.major = fx_abs(cast->translation.z) > fx_abs(cast->translation.x);
    if (!plan_walk(&walk)) {
        return;
    }
    struct cell_run strips = strips_of(&walk);
    int step = walk.to.x < walk.from.x ? -1 : 1;
    for (int64_t i = step < 0 ? strips.last : strips.first; i >= strips.first && i <= strips.last;
         i += step) {
        idem_fx limit = cast->limit;
        visit_strip(&walk, i);
        if (cast->limit != limit) {
            if (!plan_walk(&walk)) {
                return;
            }
            strips = strips_of(&walk);
        }
    }
}

static const struct surface_type field_surface = {corners_of, normal_of, neighbour_of, visit_field};

// ---- The asset ----

static idem_status require_grid(uint32_t columns, uint32_t rows, idem_vec2 cell_size, idem_error *error) {
    TRY(require_count(columns, 2, IDEM_HEIGHT_FIELD_MAX_SIDE, "columns", error));
    TRY(require_count(rows, 2, IDEM_HEIGHT_FIELD_MAX_SIDE, "rows", error));
    TRY(idm_require_range(cell_size.x, MIN_CELL_SIZE, MAX_ASSET_COORDINATE / (columns - 1), "cell_size.x",
                          error));
    return idm_require_range(cell_size.y, MIN_CELL_SIZE, MAX_ASSET_COORDINATE / (rows - 1), "cell_size.y",
                             error);
}

static idem_status derive(idem_asset *asset, idem_error *error) {
    if (asset->size < HEADER_BYTES) {
        return fail_asset_size(asset, error);
    }
    uint32_t columns = load_u32(asset->bytes), rows = load_u32(asset->bytes + 4);
    idem_vec2 cell_size = {load_i64(asset->bytes + 8), load_i64(asset->bytes + 16)};
    TRY(require_grid(columns, rows, cell_size, error));
    size_t count = (size_t)columns * rows;
    if (asset->size != HEADER_BYTES + 8 * count) {
        return fail_asset_size(asset, error);
    }
    const unsigned char *heights = asset->bytes + HEADER_BYTES;
    struct bounds bounds = {{0, IDEM_FX_MAX, 0},
                            {(columns - 1) * cell_size.x, IDEM_FX_MIN, (rows - 1) * cell_size.y}};
    for (size_t i = 0; i < count; i++) {
        idem_fx height = load_i64(heights + 8 * i);
        TRY(require_coordinate(height, "heights", i, "", error));
        bounds.low.y = fx_min(bounds.low.y, height);
        bounds.high.y = fx_max(bounds.high.y, height);
    }
    struct height_field *field = allocate_derived(asset, sizeof *field);
    if (!field) {
        return FAIL_MEMORY(error);
    }
    *field = (struct height_field){{&field_surface, bounds, 2 * (columns - 1) * (rows - 1)},
                                   heights,
                                   {columns - 1, rows - 1},
                                   {cell_size.x, cell_size.y}};
    return IDEM_OK;
}

const struct asset_type idm_height_field_asset = {ASSET_HEIGHT_FIELD, "height field", 3, IDEM_HEIGHT_FIELD,
                                                  derive};

idem_status idem_height_field_create(const idem_fx *heights, uint32_t columns, uint32_t rows,
                                     idem_vec2 cell_size, const idem_allocator *allocator, idem_asset **asset,
                                     idem_error *error) {
    TRY(require(asset, "asset", error));
    TRY(require_allocator(allocator, "allocator", error));
    TRY(require_grid(columns, rows, cell_size, error));
    TRY(require(heights, "heights", error));
    size_t count = (size_t)columns * rows, size = HEADER_BYTES + 8 * count;
    unsigned char *bytes = idm_allocate(allocator, size);
    if (!bytes) {
        return FAIL_MEMORY(error);
    }
    store_u32(bytes, columns);
    store_u32(bytes + 4, rows);
    store_u64(bytes + 8, (uint64_t)cell_size.x);
    store_u64(bytes + 16, (uint64_t)cell_size.y);
    for (size_t i = 0; i < count; i++) {
        store_u64(bytes + HEADER_BYTES + 8 * i, (uint64_t)heights[i]);
    }
    idem_status status = idm_asset_create(&idm_height_field_asset, bytes, size, allocator, asset, error);
    idm_release(allocator, bytes, size);
    return status;
}
