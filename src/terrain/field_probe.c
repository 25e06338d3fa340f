// How far points are from a field's surface, and which way it faces there.
#include "terrain/field_surface.h"

// From a point of the lattice to the nearest of its sides.
static struct field_probe nearest_side(const struct sdf *field, idem_vec3 point) {
    struct field_probe best = {-IDEM_FX_MAX, VEC3_ZERO};
    for (int side = 0; side < 2 * field->tree.dimensions; side++) {
        int axis = side / 2;
        idem_fx sign = side % 2 == 0 ? -1 : 1;
        idem_vec3 corner = side % 2 == 0 ? field->extent.low : field->extent.high;
        idem_fx distance = sign * (vec3_at(point, axis) - vec3_at(corner, axis));
        if (distance > best.distance) {
            best = (struct field_probe){distance, vec3_on_axis(axis, sign * FX_ONE)};
        }
    }
    return best;
}

idem_fx idm_field_level(const struct sdf *field, idem_vec3 point) {
    idem_vec3 nearest = field_nearest_in_extent(field, point), beyond = vec3_sub(point, nearest);
    struct field_cell cell;
    idem_vec3 within = field_read_cell_at(field, nearest, &cell);
    idem_fx level = fx_mul(idm_cell_value(&cell, within), field->cell_size);
    if (!vec3_is_zero(beyond)) {
        return fx_max(level, vec3_length(beyond));
    }
    return level > 0 ? level : fx_max(level, nearest_side(field, point).distance);
}

bool idm_field_is_clear(const struct sdf *field, idem_vec3 point, idem_fx distance) {
    idem_fx steepest = sample_in_cells(field_steepest_step(field)) / 4 * 7; // along a diagonal
    return idm_field_level(field, point) > fx_mul_sat(distance, steepest);
}

// The second difference along the cell's edge from a corner: the milder of those at the edge's two ends, as
// in Harten's minmod limiter. So a crease at one end does not bend the flat ground at the other.
static int64_t bend_of_edge(const struct sdf *field, const struct field_cell *cell, int corner, int axis) {
    int32_t at[3] = {cell->at[0] + (corner & 1), cell->at[1] + (corner >> 1 & 1),
                     cell->at[2] + (corner >> 2)};
    if (at[axis] < 1 || at[axis] + 2 >= field->tree.size[axis]) {
        return 0;
    }
    int64_t low = cell->corners[corner], high = cell->corners[corner | 1 << axis];
    at[axis] -= 1;
    int64_t before = field_sample(field, at[0], at[1], at[2]) - 2 * low + high;
    at[axis] += 3;
    int64_t after = field_sample(field, at[0], at[1], at[2]) - 2 * high + low;
    return before > 0 ? fx_clamp(after, 0, before) : fx_clamp(after, before, 0);
}

static idem_fx smooth_slope(const struct sdf *field, const struct field_cell *cell, idem_vec3 within,
                            int axis) {
    idem_fx slope = 0;
    for (int corner = 0; corner < 1 << field->tree.dimensions; corner++) {
        if (corner >> axis & 1) {
            continue;
        }
        idem_fx edge = sample_in_cells((int64_t)cell->corners[corner | 1 << axis] - cell->corners[corner]) +
                       fx_mul(sample_in_cells(bend_of_edge(field, cell, corner, axis)),
                              vec3_at(within, axis) - FX_ONE / 2);
        for (int other = (axis + 1) % 3; other != axis; other = (other + 1) % 3) {
            idem_fx share = vec3_at(within, other);
            edge = fx_mul(edge, corner >> other & 1 ? share : FX_ONE - share);
        }
        slope += edge;
    }
    return slope;
}

static struct field_probe probe_lattice(const struct sdf *field, idem_vec3 point) {
    struct field_cell cell;
    idem_vec3 within = field_read_cell_at(field, point, &cell);
    idem_vec3 gradient = {smooth_slope(field, &cell, within, 0), smooth_slope(field, &cell, within, 1),
                          field->tree.dimensions == 2 ? 0 : smooth_slope(field, &cell, within, 2)};
    idem_vec3 normal = idem_vec3_normalize(gradient);
    idem_fx cells = fx_div_sat(idm_cell_value(&cell, within), vec3_dot(normal, gradient));
    idem_fx band = FX_INT(field->band);
    return (struct field_probe){fx_mul(fx_clamp(cells, -band, band), field->cell_size), normal};
}

struct field_probe idm_field_probe(const struct sdf *field, idem_vec3 point) {
    idem_vec3 nearest = field_nearest_in_extent(field, point), beyond = vec3_sub(point, nearest);
    struct field_probe probe = probe_lattice(field, nearest);
    if (!vec3_is_zero(beyond)) {
        idem_vec3 offset = vec3_add(beyond, vec3_scale(probe.normal, fx_max(probe.distance, 0)));
        return (struct field_probe){fx_max(vec3_length(offset), probe.distance), idem_vec3_normalize(offset)};
    }
    struct field_probe side = nearest_side(field, point);
    return side.distance > probe.distance ? side : probe;
}

struct field_probe idm_field_probe_ahead(const struct sdf *field, idem_vec3 point, idem_vec3 lead) {
    struct field_probe probe = idm_field_probe(field, point);
    idem_vec3 along = vec3_sub(lead, vec3_scale(probe.normal, vec3_dot(lead, probe.normal)));
    if (!vec3_is_zero(along)) {
        idem_vec3 ahead = idm_field_probe(field, vec3_add(point, along)).normal;
        probe.normal = is_smooth(ahead, probe.normal) ? ahead : probe.normal;
    }
    return probe;
}
