// Brushes: checking them, and finding the cells whose centres they hold.
//
// The tests are exact for the brush's rounded axes. They work in halves of a raw unit, where a centre is
// whole.
#include "terrain/brush.h"

#include "core/error.h"
#include "core/share.h"

// ---- Making ----

// A quarter turn has no exact quaternion, but must not lose the centres on a brush's boundary.
static idem_fx squared_up(idem_fx part) {
    enum { ROUNDING = 8 };
    idem_fx nearest = part > FX_ONE / 2 ? FX_ONE : part < -FX_ONE / 2 ? -FX_ONE : 0;
    return fx_abs(part - nearest) <= ROUNDING ? nearest : part;
}

static void square_up(idem_vec3 *axis) {
    *axis = (idem_vec3){squared_up(axis->x), squared_up(axis->y), squared_up(axis->z)};
}

static idem_status place(struct brush *brush, int dimensions, int kind, const struct pose *pose,
                         idem_error *error) {
    for (int axis = 0; axis < dimensions; axis++) {
        TRY(idm_require_range(vec3_at(pose->position, axis), -BRUSH_MAX_POSITION, BRUSH_MAX_POSITION,
                              "the brush's position", error));
    }
    brush->dimensions = dimensions;
    brush->kind = kind;
    brush->radius = brush->half_length = 0;
    brush->half_extents = VEC3_ZERO;
    brush->corner_count = 0;
    brush->position = pose->position;
    if (dimensions == 2) {
        idem_rot2 r = pose->rotation.planar;
        brush->axes = (struct mat3){{r.cos, r.sin, 0}, {-r.sin, r.cos, 0}, {0, 0, FX_ONE}};
        brush->position.z = 0;
    } else {
        brush->axes = mat3_from_quat(pose->rotation.spatial);
    }
    square_up(&brush->axes.x);
    square_up(&brush->axes.y);
    square_up(&brush->axes.z);
    return IDEM_OK;
}

// More than the rounding of the axes can move a point of the brush, or one this far from it.
static idem_fx slack(const struct brush *brush, idem_fx distance) {
    return ((brush->radius + brush->half_length + vec3_largest(brush->half_extents) + distance) >> 24) + 16;
}

idem_status idm_brush_from_geometry(struct brush *brush, int dimensions, const idem_geometry *geometry,
                                    const struct pose *pose, idem_error *error) {
    TRY(require(geometry, "brush", error));
    if (geometry->kind != IDEM_BALL && geometry->kind != IDEM_CAPSULE && geometry->kind != IDEM_BOX) {
        return FAIL(error, IDEM_INVALID, "brush.kind is %d, not a ball, a capsule or a box",
                    (int)geometry->kind);
    }
    TRY(place(brush, dimensions, (int)geometry->kind, pose, error));
    if (geometry->kind == IDEM_BOX) {
        brush->half_extents =
            dimensions == 2 ? vec3_from2(vec3_xy(geometry->half_extents)) : geometry->half_extents;
        for (int axis = 0; axis < dimensions; axis++) {
            TRY(idm_require_range(vec3_at(brush->half_extents, axis), 0, BRUSH_MAX_EXTENT,
                                  "brush.half_extents", error));
        }
    } else {
        brush->radius = geometry->radius;
        brush->half_length = geometry->kind == IDEM_CAPSULE ? geometry->half_length : 0;
        TRY(idm_require_range(brush->radius, 0, BRUSH_MAX_EXTENT, "brush.radius", error));
        TRY(idm_require_range(brush->half_length, 0, BRUSH_MAX_EXTENT, "brush.half_length", error));
    }
    struct mat3 spread = {vec3_magnitudes(brush->axes.x), vec3_magnitudes(brush->axes.y),
                          vec3_magnitudes(brush->axes.z)};
    idem_vec3 core = vec3_add(brush->half_extents, (idem_vec3){0, brush->half_length, 0});
    idem_fx margin = brush->radius + slack(brush, 0);
    idem_vec3 reach =
        vec3_add(mat3_apply(&spread, core), (idem_vec3){margin, margin, dimensions == 2 ? 0 : margin});
    brush->bounds = bounds_around(brush->position, reach);
    return IDEM_OK;
}

static bool is_on_edge(idem_vec2 a, idem_vec2 b, idem_vec2 point) {
    return fx_min(a.x, b.x) <= point.x && point.x <= fx_max(a.x, b.x) && fx_min(a.y, b.y) <= point.y &&
           point.y <= fx_max(a.y, b.y) && vec2_side_of(a, b, point) == 0;
}

static idem_status require_simple(const idem_vec2 *corners, size_t count, idem_error *error) {
    for (size_t i = 0; i < count; i++) {
        size_t next = (i + 1) % count;
        idem_vec2 a = corners[i], b = corners[next];
        for (size_t j = 0; j < count; j++) {
            idem_vec2 c = corners[j], d = corners[(j + 1) % count];
            if (j != i && j != next && is_on_edge(a, b, c)) {
                return FAIL(error, IDEM_INVALID,
                            "corners are not a simple polygon: corner %zu is on edge %zu", j, i);
            }
            if (j > i && vec2_side_of(a, b, c) * vec2_side_of(a, b, d) < 0 &&
                vec2_side_of(c, d, a) * vec2_side_of(c, d, b) < 0) {
                return FAIL(error, IDEM_INVALID, "corners are not a simple polygon: edges %zu and %zu cross",
                            i, j);
            }
        }
    }
    return IDEM_OK;
}

idem_status idm_brush_from_polygon(struct brush *brush, const idem_vec2 *corners, size_t count,
                                   const struct pose *pose, idem_error *error) {
    TRY(require(corners, "corners", error));
    if (count < 3 || count > BRUSH_MAX_CORNERS) {
        return FAIL(error, IDEM_INVALID, "count is %zu, outside 3 to %d", count, BRUSH_MAX_CORNERS);
    }
    TRY(place(brush, 2, BRUSH_POLYGON, pose, error));
    for (size_t i = 0; i < count; i++) {
        TRY(idm_require_range(corners[i].x, -BRUSH_MAX_EXTENT, BRUSH_MAX_EXTENT, "a corner's x", error));
        TRY(idm_require_range(corners[i].y, -BRUSH_MAX_EXTENT, BRUSH_MAX_EXTENT, "a corner's y", error));
        brush->corners[i] = rot2_apply((idem_rot2){brush->axes.x.x, brush->axes.x.y}, corners[i]);
        idem_vec3 at = vec3_add(brush->position, vec3_from2(brush->corners[i]));
        brush->bounds = i == 0 ? (struct bounds){at, at} : bounds_with(brush->bounds, at);
    }
    brush->corner_count = (uint32_t)count;
    return require_simple(corners, count, error);
}

// ---- Distances ----

static idem_fx polygon_distance(const struct brush *brush, idem_vec2 point) {
    wide nearest = wide_from(0);
    bool inside = false;
    for (uint32_t i = 0; i < brush->corner_count; i++) {
        idem_vec2 a = brush->corners[i], b = brush->corners[(i + 1) % brush->corner_count];
        idem_vec2 edge = vec2_sub(b, a), from = vec2_sub(point, a);
        int64_t share = share_of(vec2_dot_wide(from, edge), vec2_dot_wide(edge, edge));
        idem_vec2 away = vec2_sub(from, vec2_share(edge, share));
        wide squared = vec2_dot_wide(away, away);
        nearest = i == 0 || wide_less(squared, nearest) ? squared : nearest;
        if ((a.y > point.y) != (b.y > point.y) && (vec2_side_of(a, b, point) > 0) == (b.y > a.y)) {
            inside = !inside;
        }
    }
    return inside ? -idm_wide_sqrt(nearest) : idm_wide_sqrt(nearest);
}

idem_fx idm_brush_distance(const struct brush *brush, idem_vec3 point) {
    idem_vec3 from = vec3_sub(point, brush->position);
    if (brush->kind == BRUSH_POLYGON) {
        return polygon_distance(brush, vec3_xy(from));
    }
    if (brush->kind == IDEM_BALL) {
        return vec3_length(from) - brush->radius;
    }
    idem_vec3 local = vec3_magnitudes(mat3_unapply(&brush->axes, from));
    if (brush->kind == IDEM_CAPSULE) {
        local.y = fx_max(local.y - brush->half_length, 0);
        return vec3_length(local) - brush->radius;
    }
    idem_vec3 out = vec3_sub(local, brush->half_extents);
    idem_fx most = fx_max(fx_max(out.x, out.y), brush->dimensions == 2 ? out.y : out.z);
    return most <= 0 ? most : vec3_length(vec3_max(out, VEC3_ZERO));
}

// ---- Cells ----

// How many of the centres along an axis are below a coordinate that is doubled.
static int32_t centres_below(int64_t doubled, idem_fx cell_size, int32_t size) {
    int64_t count = doubled <= 0 ? 0 : (doubled + cell_size - 1) / (2 * cell_size);
    return count < size ? (int32_t)count : size;
}

struct cell_box idm_brush_cells(const struct brush *brush, idem_fx cell_size, const int32_t size[3]) {
    struct cell_box box = {{0, 0, 0}, {1, 1, 1}};
    for (int axis = 0; axis < brush->dimensions; axis++) {
        idem_fx end = size[axis] * cell_size;
        box.low[axis] =
            centres_below(2 * fx_clamp(vec3_at(brush->bounds.low, axis), 0, end), cell_size, size[axis]);
        box.high[axis] =
            centres_below(2 * fx_clamp(vec3_at(brush->bounds.high, axis), 0, end) + 1, cell_size, size[axis]);
    }
    return cell_box_is_empty(&box) ? (struct cell_box){{0}, {0}} : box;
}

static bool is_within(wide dot, idem_fx half_extent) {
    return !wide_less(wide_mul(2 * half_extent, FX_ONE), wide_abs(dot));
}

// `from` is doubled.
ALWAYS_INLINE bool solid_holds(const struct brush *brush, idem_vec3 from) {
    if (brush->kind == IDEM_BOX) {
        return is_within(vec3_dot_wide(from, brush->axes.y), brush->half_extents.y) &&
               is_within(vec3_dot_wide(from, brush->axes.x), brush->half_extents.x) &&
               is_within(vec3_dot_wide(from, brush->axes.z), brush->half_extents.z);
    }
    if (brush->kind == IDEM_CAPSULE) {
        idem_fx along =
            fx_clamp(vec3_dot(from, brush->axes.y), -2 * brush->half_length, 2 * brush->half_length);
        from = vec3_sub(from, vec3_scale(brush->axes.y, along));
    }
    return !wide_less(wide_mul(2 * brush->radius, 2 * brush->radius), vec3_dot_wide(from, from));
}

// A row of centres, doubled and from the brush's position.
struct centres {
    idem_vec3 first;
    idem_fx step;
    int count;
};

static idem_vec3 centre_at(const struct centres *row, int i) {
    return (idem_vec3){row->first.x + i * row->step, row->first.y, row->first.z};
}

// The centres up to and including an x.
static uint64_t centres_up_to(const struct centres *row, idem_fx x) {
    return x < row->first.x ? 0 : low_bits((int)fx_min((x - row->first.x) / row->step + 1, 64));
}

static uint64_t ball_row(const struct brush *brush, const struct centres *row) {
    idem_vec3 across = {0, row->first.y, row->first.z};
    wide room = wide_sub(wide_mul(2 * brush->radius, 2 * brush->radius), vec3_dot_wide(across, across));
    if (wide_sign(room) < 0) {
        return 0;
    }
    idem_fx reach = idm_wide_sqrt(room);
    reach -= wide_less(room, wide_mul(reach, reach));
    return centres_up_to(row, reach) & ~centres_up_to(row, -reach - 1);
}

// How many centres come before an edge that rises through their row.
static int centres_before(const struct centres *row, idem_vec2 foot, idem_vec2 head) {
    int low = 0, high = row->count;
    while (low < high) {
        int middle = (low + high) / 2;
        if (vec2_side_of(foot, head, vec3_xy(centre_at(row, middle))) > 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static uint64_t polygon_row(const struct brush *brush, const struct centres *row) {
    uint64_t inside = 0, boundary = 0;
    idem_fx y = row->first.y;
    for (uint32_t i = 0, before = brush->corner_count - 1; i < brush->corner_count; before = i++) {
        idem_vec2 a = vec2_add(brush->corners[before], brush->corners[before]);
        idem_vec2 b = vec2_add(brush->corners[i], brush->corners[i]);
        idem_vec2 foot = a.y < b.y ? a : b, head = a.y < b.y ? b : a;
        if (y < foot.y || y > head.y) {
            continue;
        }
        if (foot.y == head.y) {
            boundary |= centres_up_to(row, fx_max(a.x, b.x)) & ~centres_up_to(row, fx_min(a.x, b.x) - 1);
            continue;
        }
        int count = centres_before(row, foot, head);
        inside ^= y < head.y ? low_bits(count) : 0;
        if (count < row->count && vec2_side_of(foot, head, vec3_xy(centre_at(row, count))) == 0) {
            boundary |= UINT64_C(1) << count;
        }
    }
    return inside | boundary;
}

// A point that is given in half cells, doubled and from the brush's position.
static idem_vec3 doubled_from(const struct brush *brush, idem_fx cell_size, int32_t x, int32_t y, int32_t z) {
    idem_vec3 at = {x * cell_size, y * cell_size, brush->dimensions == 2 ? 0 : z * cell_size};
    return vec3_sub(at, vec3_add(brush->position, brush->position));
}

uint64_t idm_brush_row(const struct brush *brush, idem_fx cell_size, int32_t x, int32_t y, int32_t z,
                       int count) {
    struct centres row = {doubled_from(brush, cell_size, 2 * x + 1, 2 * y + 1, 2 * z + 1), 2 * cell_size,
                          count};
    uint64_t bits = 0;
    if (brush->kind == IDEM_BALL) {
        bits = ball_row(brush, &row);
    } else if (brush->kind == BRUSH_POLYGON) {
        bits = polygon_row(brush, &row);
    } else {
        for (int i = 0; i < count; i++) {
            bits |= (uint64_t)solid_holds(brush, centre_at(&row, i)) << i;
        }
    }
    return bits & low_bits(count);
}

// A box brush is the overlap of three slabs, and each is tried alone: flat brushes are the large ones.
static enum brush_cover box_cover(const struct brush *brush, idem_vec3 middle, idem_vec3 half) {
    const idem_vec3 axes[3] = {brush->axes.x, brush->axes.y, brush->axes.z};
    enum brush_cover cover = BRUSH_ALL;
    for (int axis = 0; axis < brush->dimensions; axis++) {
        wide offset = wide_abs(vec3_dot_wide(middle, axes[axis])),
             spread = vec3_dot_wide(half, vec3_magnitudes(axes[axis]));
        idem_fx extent = vec3_at(brush->half_extents, axis);
        if (wide_less(spread, offset) && !is_within(wide_sub(offset, spread), extent)) {
            return BRUSH_NONE;
        }
        cover = is_within(wide_add(offset, spread), extent) ? cover : BRUSH_SOME;
    }
    return cover;
}

enum brush_cover idm_brush_cover(const struct brush *brush, idem_fx cell_size, const struct cell_box *box) {
    idem_vec3 middle = doubled_from(brush, cell_size, box->low[0] + box->high[0], box->low[1] + box->high[1],
                                    box->low[2] + box->high[2]);
    idem_vec3 half = {(cell_box_side(box, 0) - 1) * cell_size, (cell_box_side(box, 1) - 1) * cell_size,
                      (cell_box_side(box, 2) - 1) * cell_size};
    if (brush->kind == IDEM_BOX) {
        return box_cover(brush, middle, half);
    }
    idem_vec3 from = {middle.x / 2, middle.y / 2, middle.z / 2};
    idem_fx distance = idm_brush_distance(brush, vec3_add(brush->position, from));
    idem_fx span = vec3_largest(vec3_sub(brush->bounds.high, brush->bounds.low));
    idem_fx reach = vec3_length(half) / 2 + slack(brush, vec3_largest(from) + span);
    return distance > reach ? BRUSH_NONE : distance < -reach ? BRUSH_ALL : BRUSH_SOME;
}
