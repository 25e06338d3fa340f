// The segments and triangles of a field's surface.
//
// These are marching squares and cubes, without tables: the contour on each face of a cell is joined into
// loops. Nielson and Hamann's asymptotic decider settles a face with two ways, so its two cells agree.
#include "collision3d/triangles.h"
#include "terrain/field_surface.h"

#define EDGE_CODES 24 // 8 × the axis, plus the lower corner

idem_vec3 idm_field_crossing(const struct sdf *field, const struct field_cell *cell, int from, int to) {
    int low = from & to, high = from | to, axis = (from ^ to) >> 1;
    int32_t at[3] = {cell->at[0] + (low & 1), cell->at[1] + (low >> 1 & 1), cell->at[2] + (low >> 2)};
    idem_fx offset = at[axis] < 0 ? field->cell_size : 0; // where the lattice's side closes the solid
    if (at[axis] >= 0 && at[axis] + 1 < field->tree.size[axis]) {
        int64_t first = cell->corners[low];
        offset = fx_mul(field->cell_size, first * FX_ONE / (first - cell->corners[high]));
    }
    return vec3_add(field_sample_point(field, at[0], at[1], at[2]), vec3_on_axis(axis, offset));
}

int idm_square_exit(const int32_t round[4], int side) {
    int64_t outer = round[side & 3], inner = round[(side + 1) & 3];
    int64_t opposite = round[(side + 2) & 3], last = round[(side + 3) & 3];
    if (outer < 0 || inner > 0) {
        return -1;
    }
    if (last < 0 && (opposite < 0 || inner * last > outer * opposite)) {
        return (side + 3) & 3;
    }
    return (side + (opposite > 0 ? 1 : 2)) & 3;
}

static void add_facet(struct cell_facets *facets, idem_vec3 a, idem_vec3 b, idem_vec3 c) {
    idem_vec3 *corners = facets->corners[facets->count++];
    corners[0] = a;
    corners[1] = b;
    corners[2] = c;
}

static wide squared_distance(idem_vec3 a, idem_vec3 b) {
    return vec3_dot_wide(vec3_sub(a, b), vec3_sub(a, b));
}

// A long loop is fanned from its middle, since a diagonal of it might lie in a face of the cell.
static void fill_loop(struct cell_facets *facets, const idem_vec3 *loop, int count) {
    if (count <= 4) {
        int first =
            count == 4 && wide_less(squared_distance(loop[1], loop[3]), squared_distance(loop[0], loop[2]));
        for (int i = 2; i < count; i++) {
            add_facet(facets, loop[first], loop[first + i - 1], loop[(first + i) % count]);
        }
        return;
    }
    idem_vec3 sum = VEC3_ZERO;
    for (int i = 1; i < count; i++) {
        sum = vec3_add(sum, vec3_sub(loop[i], loop[0]));
    }
    idem_vec3 middle = vec3_add(loop[0], (idem_vec3){sum.x / count, sum.y / count, sum.z / count});
    for (int i = 0; i < count; i++) {
        add_facet(facets, middle, loop[i], loop[(i + 1) % count]);
    }
}

static int edge_code(const uint8_t face[4], int side) {
    int from = face[side], to = face[(side + 1) & 3];
    return 8 * ((from ^ to) >> 1) + (from & to);
}

// Sets the edge that follows each crossed edge, and returns a bit for each of those.
static uint32_t link_edges(const struct field_cell *cell, int next[EDGE_CODES]) {
    static const uint8_t faces[6][4] = {{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4},
                                        {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}}; // counter-clockwise
    uint32_t crossed = 0;
    for (int i = 0; i < 6; i++) {
        const uint8_t *face = faces[i];
        const int32_t round[4] = {cell->corners[face[0]], cell->corners[face[1]], cell->corners[face[2]],
                                  cell->corners[face[3]]};
        for (int side = 0; side < 4; side++) {
            int way_out = idm_square_exit(round, side);
            if (way_out >= 0) {
                next[edge_code(face, side)] = edge_code(face, way_out);
                crossed |= 1U << edge_code(face, side);
            }
        }
    }
    return crossed;
}

static void cube_facets(const struct sdf *field, const struct field_cell *cell, struct cell_facets *facets) {
    int next[EDGE_CODES] = {0};
    for (uint32_t crossed = link_edges(cell, next); crossed != 0;) {
        idem_vec3 loop[12];
        int count = 0;
        for (int edge = (int)lowest_bit(crossed); crossed >> edge & 1; edge = next[edge]) {
            crossed ^= 1U << edge;
            loop[count++] = idm_field_crossing(field, cell, edge % 8, edge % 8 | 1 << edge / 8);
        }
        fill_loop(facets, loop, count);
    }
}

void idm_cell_facets(const struct sdf *field, const struct field_cell *cell, struct cell_facets *facets) {
    facets->count = 0;
    if (field->tree.dimensions == 3) {
        cube_facets(field, cell, facets);
        return;
    }
    for (int side = 0; side < 4; side++) {
        int way_out = field_cell_exit(cell, side);
        if (way_out >= 0) {
            idem_vec3 end = field_side_crossing(field, cell, way_out);
            add_facet(facets, field_side_crossing(field, cell, side), end, end);
        }
    }
}

idem_vec3 idm_facet_normal(int dimensions, const idem_vec3 corners[3]) {
    return dimensions == 3
               ? idm_triangle_normal(corners)
               : vec3_from2(idem_vec2_normalize(vec2_left(vec3_xy(vec3_sub(corners[1], corners[0])))));
}

// ---- Parts ----

struct part_visit {
    const struct sdf *field;
    const struct box_cast *cast; // may be null
    part_visitor *visit;
    void *context;
};

static bool is_swept(void *context, const struct bounds *bounds) {
    const struct box_cast *cast = ((const struct part_visit *)context)->cast;
    idem_fx enter = 0, leave = cast->limit;
    for (int axis = 0; axis < 3 && enter <= leave; axis++) {
        idem_fx near = fx_add_sat(vec3_at(cast->bounds.high, axis), 4 - vec3_at(bounds->low, axis));
        idem_fx far = fx_add_sat(vec3_at(cast->bounds.low, axis), -4 - vec3_at(bounds->high, axis));
        idem_fx travel = vec3_at(cast->translation, axis);
        if (travel != 0) {
            idem_fx first = fx_div_sat(-near, travel), second = fx_div_sat(-far, travel);
            enter = fx_max(enter, fx_add_sat(fx_min(first, second), -1));
            leave = fx_min(leave, fx_add_sat(fx_max(first, second), 1));
        } else if (near < 0 || far > 0) {
            return false;
        }
    }
    return enter <= leave;
}

static void visit_parts_of_cell(void *context, const struct field_cell *cell) {
    const struct part_visit *parts = context;
    struct cell_facets facets;
    idm_cell_facets(parts->field, cell, &facets);
    uint64_t feature = field_cell_feature(parts->field, cell->at);
    for (int i = 0; i < facets.count; i++) {
        const idem_vec3 *corners = facets.corners[i];
        struct bounds bounds = bounds_of_triangle(corners);
        if (parts->cast && !is_swept(context, &bounds)) {
            continue;
        }
        struct part part = {{.kind = GEOMETRY_FACET, .corners = corners},
                            feature + (uint64_t)i,
                            idm_facet_normal(parts->field->tree.dimensions, corners)};
        if (!vec3_is_zero(part.normal)) {
            parts->visit(parts->context, &part);
        }
    }
}

void idm_field_visit_parts(const struct sdf *field, struct cell_box box, part_visitor *visit, void *context) {
    field_visit_cells(field, box, visit_parts_of_cell, &(struct part_visit){field, NULL, visit, context});
}

void idm_field_cast_parts(const struct sdf *field, const struct box_cast *cast, part_visitor *visit,
                          void *context) {
    struct bounds swept = {idem_vec3_add(cast->bounds.low, vec3_min(cast->translation, VEC3_ZERO)),
                           idem_vec3_add(cast->bounds.high, vec3_max(cast->translation, VEC3_ZERO))};
    struct part_visit parts = {field, cast, visit, context};
    idm_field_search(field, idm_field_cells_in(field, swept),
                     &(struct field_search){visit_parts_of_cell, is_swept, &parts, cast->translation});
}
