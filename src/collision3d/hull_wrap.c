// Wraps a cloud in triangles with exact predicates, farthest point first (Quickhull: Barber, Dobkin and
// Huhdanpaa, 1996), and weeds out the corners that only rounding made.
#include "collision3d/hull_wrap.h"

#include "core/error.h"

#include <string.h>

#define GRID_BITS 40
#define MIN_THICKNESS 64 // in steps of the grid

// A point that is still outside, and the triangle that it is highest above.
struct outsider {
    idem_fx height;
    uint32_t point;
    int32_t triangle;
};

struct wrapper {
    struct wrap *wrap;
    const idem_vec3 *points;
    size_t count;
    struct outsider *outsiders; // with room for all the points
    size_t outsider_count;
    idem_fx forgiven; // points that are no farther than this from the surface count as inside
};

static idem_vec3 to_grid(const struct wrap *wrap, idem_vec3 point) {
    idem_vec3 offset = vec3_sub(point, wrap->origin);
    return (idem_vec3){i64_floor_shift(offset.x, wrap->shift), i64_floor_shift(offset.y, wrap->shift),
                       i64_floor_shift(offset.z, wrap->shift)};
}

// Ties go by position, so that the order of the cloud changes nothing.
static bool comes_before(idem_vec3 a, idem_vec3 b) {
    return a.x != b.x ? a.x < b.x : a.y != b.y ? a.y < b.y : a.z < b.z;
}

// ---- Points and triangles ----

static bool is_above(const struct wrap *wrap, const struct wrap_triangle *triangle, idem_vec3 point) {
    idem_vec3 offset = vec3_sub(point, wrap->on_grid[triangle->corners[0]]);
    const wide *area = triangle->area.at;
    wide volume = wide_add(wide_scale(area[0], offset.x), wide_scale(area[1], offset.y));
    return triangle->is_live && wide_sign(wide_add(volume, wide_scale(area[2], offset.z))) > 0;
}

static idem_fx height_above(const struct wrap *wrap, const struct wrap_triangle *triangle, idem_vec3 point) {
    return vec3_dot(triangle->normal, vec3_sub(point, wrap->on_grid[triangle->corners[0]]));
}

static bool is_near_segment(idem_vec3 a, idem_vec3 b, idem_vec3 point, idem_fx within) {
    idem_vec3 edge = vec3_sub(b, a), offset = vec3_sub(point, a);
    idem_fx along = idm_wide_ratio(vec3_dot_wide(offset, edge), vec3_dot_wide(edge, edge), 32);
    idem_vec3 gap = vec3_sub(offset, vec3_scale(edge, fx_clamp(along, 0, FX_ONE)));
    return !wide_less(wide_mul(within, within), vec3_dot_wide(gap, gap));
}

// For a point above the triangle. Being near its plane is not enough: that would blunt sharp edges.
static bool is_near(const struct wrap *wrap, const struct wrap_triangle *triangle, idem_vec3 point,
                    idem_fx within) {
    if (within == 0 || height_above(wrap, triangle, point) > within) {
        return false;
    }
    int axis = vec3_dominant_axis(triangle->normal);
    bool is_over = true;
    for (int i = 0; i < 3; i++) {
        idem_vec3 a = wrap->on_grid[triangle->corners[i]], b = wrap->on_grid[triangle->corners[(i + 1) % 3]];
        if (wide_sign(area_vector(a, b, point).at[axis]) == -wide_sign(triangle->area.at[axis])) {
            if (is_near_segment(a, b, point, within)) {
                return true;
            }
            is_over = false;
        }
    }
    return is_over;
}

static int add_triangle(struct wrap *wrap, uint8_t a, uint8_t b, uint8_t c) {
    int slot = 0;
    while (slot < wrap->triangle_count && wrap->triangles[slot].is_live) {
        slot++;
    }
    CHECK(slot < WRAP_MAX_TRIANGLES);
    wrap->triangle_count += slot == wrap->triangle_count;
    struct wide_vec3 area = area_vector(wrap->on_grid[a], wrap->on_grid[b], wrap->on_grid[c]);
    wrap->triangles[slot] = (struct wrap_triangle){area, idm_wide_direction(&area), {a, b, c}, true};
    return slot;
}

static uint8_t add_vertex(struct wrap *wrap, idem_vec3 point) {
    wrap->points[wrap->vertex_count] = point;
    wrap->on_grid[wrap->vertex_count] = to_grid(wrap, point);
    return (uint8_t)wrap->vertex_count++;
}

// Files the point under one of the listed triangles, unless it is inside them all or near enough to one.
static bool place_outsider(const struct wrapper *wrapper, struct outsider *outsider, const int *triangles,
                           int count) {
    const struct wrap *wrap = wrapper->wrap;
    idem_vec3 point = to_grid(wrap, wrapper->points[outsider->point]);
    outsider->height = IDEM_FX_MIN;
    for (int i = 0; i < count; i++) {
        const struct wrap_triangle *triangle = &wrap->triangles[triangles[i]];
        if (!is_above(wrap, triangle, point)) {
            continue;
        }
        if (is_near(wrap, triangle, point, wrapper->forgiven)) {
            return false;
        }
        idem_fx height = height_above(wrap, triangle, point);
        if (height > outsider->height) {
            *outsider = (struct outsider){height, outsider->point, triangles[i]};
        }
    }
    return outsider->height != IDEM_FX_MIN;
}

// ---- The first tetrahedron ----

// Adds the point that is farthest from the point, line or plane through the vertices so far, and returns how
// far that is. `direction` is along the line or across the plane.
static idem_fx add_farthest(struct wrapper *wrapper, idem_vec3 direction) {
    struct wrap *wrap = wrapper->wrap;
    idem_vec3 farthest = wrapper->points[0];
    wide most = wide_from(-1);
    for (size_t i = 0; i < wrapper->count; i++) {
        idem_vec3 gap = VEC3_ZERO;
        if (wrap->vertex_count > 0) {
            gap = vec3_sub(to_grid(wrap, wrapper->points[i]), wrap->on_grid[0]);
        }
        if (wrap->vertex_count > 1) {
            gap = wrap->vertex_count == 2 ? vec3_cross(gap, direction)
                                          : vec3_on_axis(0, vec3_dot(gap, direction));
        }
        wide square = vec3_dot_wide(gap, gap);
        if (wide_less(most, square) ||
            (!wide_less(square, most) && comes_before(wrapper->points[i], farthest))) {
            most = square;
            farthest = wrapper->points[i];
        }
    }
    add_vertex(wrap, farthest);
    return idm_wide_sqrt(most);
}

static idem_status span_tetrahedron(struct wrapper *wrapper, idem_error *error) {
    struct wrap *wrap = wrapper->wrap;
    struct bounds bounds = bounds_of_points(wrapper->points, wrapper->count);
    idem_fx width = vec3_largest(vec3_sub(bounds.high, bounds.low));
    wrap->origin = bounds.low;
    wrap->shift = (int)fx_max(bit_length((uint64_t)width) - GRID_BITS, 0);
    wrap->vertex_count = wrap->triangle_count = 0;

    idem_fx decimals = fx_min(width, FX_ONE) >> 12; // as when written with four
    idem_fx thinnest = fx_max(fx_max(decimals, width >> 24) >> wrap->shift, MIN_THICKNESS);
    add_farthest(wrapper, VEC3_ZERO);
    if (add_farthest(wrapper, VEC3_ZERO) <= thinnest) {
        return FAIL(error, IDEM_INVALID, "points are all at one place, and a hull needs a volume");
    }
    if (add_farthest(wrapper, idem_vec3_normalize(vec3_sub(wrap->on_grid[1], wrap->on_grid[0]))) <=
        thinnest) {
        return FAIL(error, IDEM_INVALID, "points lie on one line, to within %s, and a hull needs a volume",
                    idm_show(thinnest << wrap->shift).text);
    }
    struct wide_vec3 base = area_vector(wrap->on_grid[0], wrap->on_grid[1], wrap->on_grid[2]);
    idem_fx thickness = add_farthest(wrapper, idm_wide_direction(&base));
    if (thickness <= thinnest) {
        return FAIL(error, IDEM_INVALID,
                    "points lie flat in one plane, to within %s, and a hull needs a volume",
                    idm_show(thinnest << wrap->shift).text);
    }
    idem_fx floats =
        fx_max(vec3_largest(bounds.low), vec3_largest(bounds.high)) >> 21; // as when once a float
    wrap->rounding = fx_min(fx_max(decimals, floats) >> wrap->shift, thickness / 64);
    return IDEM_OK;
}

static void close_tetrahedron(struct wrapper *wrapper) {
    struct wrap *wrap = wrapper->wrap;
    struct wrap_triangle base = {.area = area_vector(wrap->on_grid[0], wrap->on_grid[1], wrap->on_grid[2]),
                                 .is_live = true};
    uint8_t b = is_above(wrap, &base, wrap->on_grid[3]) ? 2 : 1, c = (uint8_t)(3 - b);
    add_triangle(wrap, 0, b, c);
    add_triangle(wrap, b, 0, 3);
    add_triangle(wrap, c, b, 3);
    add_triangle(wrap, 0, c, 3);

    static const int all[] = {0, 1, 2, 3};
    wrapper->outsider_count = 0;
    for (uint32_t i = 0; i < wrapper->count; i++) {
        struct outsider outsider = {.point = i};
        if (place_outsider(wrapper, &outsider, all, 4)) {
            wrapper->outsiders[wrapper->outsider_count++] = outsider;
        }
    }
}

// ---- Growing ----

static bool has_edge(const struct wrap_triangle *triangle, uint8_t from, uint8_t to) {
    const uint8_t *c = triangle->corners;
    return (c[0] == from && c[1] == to) || (c[1] == from && c[2] == to) || (c[2] == from && c[0] == to);
}

// Takes away the triangles that a point sees, and lists the edges around the hole. Returns how many.
static int open_hole(struct wrap *wrap, idem_vec3 point, bool *is_gone, uint8_t (*rim)[2]) {
    int seen[WRAP_MAX_TRIANGLES], seen_count = 0, rim_count = 0;
    for (int i = 0; i < wrap->triangle_count; i++) {
        is_gone[i] = is_above(wrap, &wrap->triangles[i], point);
        if (is_gone[i]) {
            wrap->triangles[i].is_live = false;
            seen[seen_count++] = i;
        }
    }
    for (int i = 0; i < 3 * seen_count; i++) {
        const uint8_t *corners = wrap->triangles[seen[i / 3]].corners;
        uint8_t from = corners[i % 3], to = corners[(i + 1) % 3];
        int other = 0;
        while (other < seen_count && !has_edge(&wrap->triangles[seen[other]], to, from)) {
            other++;
        }
        if (other == seen_count) {
            rim[rim_count][0] = from;
            rim[rim_count++][1] = to;
        }
    }
    return rim_count;
}

static idem_vec3 highest_outsider(const struct wrapper *wrapper) {
    const struct outsider *best = wrapper->outsiders;
    for (size_t i = 1; i < wrapper->outsider_count; i++) {
        const struct outsider *other = &wrapper->outsiders[i];
        if (other->height > best->height ||
            (other->height == best->height &&
             comes_before(wrapper->points[other->point], wrapper->points[best->point]))) {
            best = other;
        }
    }
    return wrapper->points[best->point];
}

static void grow(struct wrapper *wrapper) {
    struct wrap *wrap = wrapper->wrap;
    uint8_t apex = add_vertex(wrap, highest_outsider(wrapper));
    bool is_gone[WRAP_MAX_TRIANGLES];
    uint8_t rim[WRAP_MAX_VERTICES][2];
    int cone[WRAP_MAX_VERTICES];
    int rim_count = open_hole(wrap, wrap->on_grid[apex], is_gone, rim);
    for (int i = 0; i < rim_count; i++) {
        cone[i] = add_triangle(wrap, rim[i][0], rim[i][1], apex);
    }
    size_t kept = 0;
    for (size_t i = 0; i < wrapper->outsider_count; i++) {
        struct outsider outsider = wrapper->outsiders[i];
        if (!is_gone[outsider.triangle] || place_outsider(wrapper, &outsider, cone, rim_count)) {
            wrapper->outsiders[kept++] = outsider;
        }
    }
    wrapper->outsider_count = kept;
}

static void drop_buried_vertices(struct wrap *wrap) {
    bool is_used[WRAP_MAX_VERTICES] = {false};
    for (int i = 0; i < 3 * wrap->triangle_count; i++) {
        is_used[wrap->triangles[i / 3].corners[i % 3]] |= wrap->triangles[i / 3].is_live;
    }
    uint8_t moved_to[WRAP_MAX_VERTICES] = {0}, kept = 0;
    for (int i = 0; i < wrap->vertex_count; i++) {
        if (is_used[i]) {
            wrap->points[kept] = wrap->points[i];
            wrap->on_grid[kept] = wrap->on_grid[i];
            moved_to[i] = kept++;
        }
    }
    wrap->vertex_count = kept;
    for (int i = 0; i < 3 * wrap->triangle_count; i++) {
        uint8_t *corner = &wrap->triangles[i / 3].corners[i % 3];
        *corner = moved_to[*corner];
    }
}

static idem_status wrap_cloud(struct wrapper wrapper, int vertex_limit, bool forgives, idem_error *error) {
    TRY(span_tetrahedron(&wrapper, error));
    wrapper.forgiven = forgives ? wrapper.wrap->rounding : 0;
    close_tetrahedron(&wrapper);
    while (wrapper.outsider_count > 0 && wrapper.wrap->vertex_count < vertex_limit) {
        grow(&wrapper);
    }
    drop_buried_vertices(wrapper.wrap);
    return IDEM_OK;
}

// ---- Weeding ----

struct workshop {
    struct wrap trial;
    idem_vec3 others[WRAP_MAX_VERTICES];
    struct outsider outsiders[]; // for the whole cloud
};

// A quick proof that a vertex is a true corner: it stands above its neighbours along its mean normal.
static bool stands_out(const struct wrap *wrap, int vertex) {
    idem_vec3 sum = VEC3_ZERO;
    uint8_t neighbours[WRAP_MAX_VERTICES];
    int count = 0;
    for (int i = 0; i < 3 * wrap->triangle_count; i++) {
        const struct wrap_triangle *triangle = &wrap->triangles[i / 3];
        if (triangle->is_live && triangle->corners[i % 3] == vertex) {
            sum = vec3_add(sum, triangle->normal);
            neighbours[count++] = triangle->corners[(i + 1) % 3];
        }
    }
    idem_vec3 normal = idem_vec3_normalize(sum);
    for (int i = 0; i < count; i++) {
        if (vec3_dot(normal, vec3_sub(wrap->on_grid[vertex], wrap->on_grid[neighbours[i]])) <=
            2 * wrap->rounding) {
            return false;
        }
    }
    return true;
}

// Wraps all the vertices but one, and tells whether that one is then near the surface.
static bool is_dispensable(const struct wrap *wrap, int vertex, idem_fx rounding, struct workshop *shop) {
    memcpy(shop->others, wrap->points, (size_t)wrap->vertex_count * sizeof(idem_vec3));
    shop->others[vertex] = shop->others[wrap->vertex_count - 1];
    struct wrap *trial = &shop->trial;
    struct wrapper wrapper = {trial, shop->others, (size_t)wrap->vertex_count - 1, shop->outsiders, 0, 0};
    if (wrap_cloud(wrapper, WRAP_MAX_VERTICES, false, NULL) != IDEM_OK) {
        return false;
    }
    idem_vec3 point = to_grid(trial, wrap->points[vertex]);
    if (vec3_largest(point) > INT64_C(2) << GRID_BITS) {
        return false;
    }
    bool is_outside = false;
    for (int i = 0; i < trial->triangle_count; i++) {
        if (is_above(trial, &trial->triangles[i], point)) {
            if (is_near(trial, &trial->triangles[i], point, rounding >> trial->shift)) {
                return true;
            }
            is_outside = true;
        }
    }
    return !is_outside;
}

// The last to be added stood out least, so they go first.
static void weed(struct wrap *wrap, struct workshop *shop) {
    idem_vec3 queue[WRAP_MAX_VERTICES];
    idem_fx rounding = wrap->rounding << wrap->shift;
    memcpy(queue, wrap->points, (size_t)wrap->vertex_count * sizeof(idem_vec3));
    for (int i = wrap->vertex_count - 1; i >= 0; i--) {
        for (int vertex = 0; vertex < wrap->vertex_count; vertex++) {
            if (vec3_equal(wrap->points[vertex], queue[i]) && !stands_out(wrap, vertex) &&
                is_dispensable(wrap, vertex, rounding, shop)) {
                *wrap = shop->trial;
            }
        }
    }
}

static idem_status choose_corners(struct wrapper wrapper, struct workshop *shop, idem_error *error) {
    struct wrap *wrap = wrapper.wrap;
    TRY(wrap_cloud(wrapper, WRAP_MAX_VERTICES, true, error));
    if (wrap->vertex_count < WRAP_MAX_VERTICES) {
        weed(wrap, shop);
    }
    if (wrap->vertex_count > HULL3_MAX_VERTICES) {
        memcpy(shop->others, wrap->points, (size_t)wrap->vertex_count * sizeof(idem_vec3));
        wrapper.points = shop->others;
        wrapper.count = (size_t)wrap->vertex_count;
        TRY(wrap_cloud(wrapper, HULL3_MAX_VERTICES, true, error));
        weed(wrap, shop);
    }
    return IDEM_OK;
}

idem_status idm_wrap_corners(struct wrap *wrap, const idem_vec3 *points, size_t count,
                             const idem_allocator *allocator, idem_error *error) {
    size_t size = sizeof(struct workshop) + count * sizeof(struct outsider);
    struct workshop *shop = idm_allocate_zeroed(allocator, size);
    if (!shop) {
        return FAIL_MEMORY(error);
    }
    idem_status status =
        choose_corners((struct wrapper){wrap, points, count, shop->outsiders, 0, 0}, shop, error);
    idm_release(allocator, shop, size);
    return status;
}

idem_status idm_wrap_exactly(struct wrap *wrap, const idem_vec3 *points, size_t count, idem_error *error) {
    struct outsider outsiders[WRAP_MAX_VERTICES];
    return wrap_cloud((struct wrapper){wrap, points, count, outsiders, 0, 0}, WRAP_MAX_VERTICES, false,
                      error);
}
