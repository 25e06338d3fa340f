// Rays and points against a field's facets. Rays get there by John Hart's sphere tracing.
#include "terrain/field_surface.h"

#define SAME_DEPTH 16 // raw units, which cover the rounding of a hit

struct shot {
    const struct sdf *field;
    idem_vec3 origin, way;
    int axis; // along which it goes farthest
    bool has_hit;
    idem_fx depth; // of the hit, along that axis
    struct ray_hit hit;
    int crossings; // of the last cell's facets, where two that share an edge count as one
};

static struct shot aim(const struct sdf *field, idem_vec3 origin, idem_vec3 way) {
    return (struct shot){.field = field, .origin = origin, .way = way, .axis = vec3_dominant_axis(way)};
}

static void shoot_cell(void *context, const struct field_cell *cell) {
    struct shot *shot = context;
    const struct geometry_functions *plain = plain_geometry(shot->field->tree.dimensions);
    struct cell_facets facets;
    idm_cell_facets(shot->field, cell, &facets);
    idem_fx depths[CELL_FACETS] = {0};
    shot->crossings = 0;
    for (int i = 0; i < facets.count; i++) {
        struct geometry facet = {.kind = GEOMETRY_FACET, .corners = facets.corners[i]};
        struct ray_hit hit;
        if (vec3_equal(facet.corners[0], facet.corners[1]) ||
            !plain->ray(&facet, shot->origin, shot->way, &hit)) {
            continue;
        }
        idem_fx depth = fx_abs(vec3_at(hit.point, shot->axis) - vec3_at(shot->origin, shot->axis));
        int same = 0;
        while (same < shot->crossings && fx_abs(depths[same] - depth) > SAME_DEPTH) {
            same++;
        }
        depths[same] = depth;
        shot->crossings += same == shot->crossings;
        if (!shot->has_hit || depth < shot->depth) {
            hit.feature = field_cell_feature(shot->field, cell->at) + (uint64_t)i;
            shot->hit = hit;
            shot->depth = depth;
            shot->has_hit = true;
        }
    }
}

static void shoot_between(struct shot *shot, idem_vec3 from, idem_vec3 to) {
    struct bounds bounds = {vec3_min(from, to), vec3_max(from, to)};
    bounds = field_bounds_around(shot->field, bounds, shot->field->cell_size / 1024 + 4);
    field_visit_cells(shot->field, idm_field_cells_in(shot->field, bounds), shoot_cell, shot);
}

// The facets between a point and the cell's surest corner tell whether they are on the same side.
bool idm_field_contains(const struct sdf *field, idem_vec3 point) {
    if (!vec3_equal(field_nearest_in_extent(field, point), point)) {
        return false;
    }
    struct field_cell cell = {0};
    field_read_cell_at(field, point, &cell);
    int surest = 0, inside = 0, count = 1 << field->tree.dimensions;
    for (int i = 0; i < count; i++) {
        surest = fx_abs(cell.corners[i]) > fx_abs(cell.corners[surest]) ? i : surest;
        inside += cell.corners[i] < 0;
    }
    idem_vec3 corner = field_sample_point(field, cell.at[0] + (surest & 1), cell.at[1] + (surest >> 1 & 1),
                                          cell.at[2] + (surest >> 2));
    if (inside == 0 || inside == count || vec3_equal(corner, point)) {
        return cell.corners[surest] < 0;
    }
    struct shot out = aim(field, point, vec3_sub(corner, point));
    struct shot back = aim(field, corner, vec3_sub(point, corner));
    shoot_cell(&out, &cell);
    shoot_cell(&back, &cell);
    return (out.has_hit && out.depth == 0) || (cell.corners[surest] < 0) + back.crossings > out.crossings;
}

struct field_probe idm_field_settle_probe(const struct sdf *field, idem_vec3 point,
                                          struct field_probe probe) {
    idem_vec3 doubt = vec3_scale(probe.normal, field->cell_size / 3);
    idem_vec3 foot = vec3_sub(point, vec3_scale(probe.normal, probe.distance));
    struct shot shot = aim(field, vec3_add(foot, doubt), vec3_scale(doubt, -2 * FX_ONE));
    if (!vec3_is_zero(doubt)) {
        shoot_between(&shot, shot.origin, vec3_add(shot.origin, shot.way));
    }
    if (shot.has_hit) {
        probe.normal = is_smooth(probe.normal, shot.hit.normal) ? probe.normal : shot.hit.normal;
        probe.distance = vec3_dot(probe.normal, vec3_sub(point, shot.hit.point));
    }
    return probe;
}

// Depths along the shot's axis, from `enter` to `leave`, at which it is within bounds.
static bool clip(const struct shot *shot, struct bounds bounds, idem_fx *enter, idem_fx *leave) {
    idem_fx length = vec3_largest(shot->way);
    *enter = 0;
    *leave = length;
    for (int axis = 0; axis < shot->field->tree.dimensions; axis++) {
        idem_fx low = -fx_add_sat(vec3_at(shot->origin, axis), -vec3_at(bounds.low, axis));
        idem_fx high = -fx_add_sat(vec3_at(shot->origin, axis), -vec3_at(bounds.high, axis));
        idem_fx travel = vec3_at(shot->way, axis);
        if (travel != 0) {
            *enter = fx_max(*enter, fx_mul_div(travel > 0 ? low : high, length, travel));
            *leave = fx_min(*leave, fx_mul_div(travel > 0 ? high : low, length, travel));
        } else if (low > 0 || high < 0) {
            return false;
        }
    }
    return *enter <= *leave;
}

// How far the shot is known to be clear, from a point at some depth.
static idem_fx clear_depth(const struct shot *shot, idem_vec3 point, idem_fx depth, idem_vec3 slope) {
    const struct sdf *field = shot->field;
    struct field_cell cell = {0};
    idem_vec3 within = field_read_cell_at(field, field_nearest_in_extent(field, point), &cell);
    // Counted along the axes, the corners of every cell on the way must stay nearer than the field's value.
    idem_fx cells =
        fx_div(fx_abs(idm_cell_value(&cell, within)), sample_in_cells(field_steepest_step(field)));
    idem_fx room = fx_mul(cells - FX_INT(field->tree.dimensions) - FX_ONE / 8, field->cell_size);
    bool is_inside = cell.corners[0] < 0; // then only by rounding, and a side may be next
    idem_fx clear = is_inside ? 0 : fx_div(room, fx_abs(slope.x) + fx_abs(slope.y) + fx_abs(slope.z));

    int level;
    struct chunk_block block = chunks_find(&field->tree, cell.at[0], cell.at[1], cell.at[2], &level);
    if (block.asset || field_decode(field, block.value) < 0) {
        return clear;
    }
    int32_t last = ((int32_t)1 << block_shift(field->tree.dimensions, level)) - 1;
    struct bounds empty = {
        field_sample_point(field, cell.at[0] & ~last, cell.at[1] & ~last, cell.at[2] & ~last),
        field_sample_point(field, cell.at[0] | last, cell.at[1] | last, cell.at[2] | last)};
    idem_fx enter, leave;
    return clip(shot, empty, &enter, &leave) && enter <= depth ? fx_max(clear, leave - depth) : clear;
}

static idem_vec3 scaled_by_ratio(idem_vec3 v, idem_fx over, idem_fx under) {
    return (idem_vec3){fx_mul_div(v.x, over, under), fx_mul_div(v.y, over, under),
                       fx_mul_div(v.z, over, under)};
}

static void trace(struct shot *shot, idem_fx enter, idem_fx leave) {
    idem_fx length = vec3_largest(shot->way), stride = 2 * shot->field->cell_size;
    idem_vec3 start = vec3_add(shot->origin, scaled_by_ratio(shot->way, enter, length));
    idem_vec3 slope = scaled_by_ratio(shot->way, FX_ONE, length);
    for (idem_fx gone = 0; gone <= leave - enter && !(shot->has_hit && shot->depth < enter + gone);) {
        idem_vec3 point = vec3_add(start, vec3_scale(slope, gone));
        idem_fx clear = clear_depth(shot, point, enter + gone, slope);
        if (clear < stride / 2) {
            clear = stride;
            shoot_between(shot, point,
                          vec3_add(point, vec3_scale(slope, fx_min(stride, leave - enter - gone))));
        }
        gone += clear;
    }
}

bool idm_field_ray(const struct geometry *terrain, idem_vec3 origin, idem_vec3 translation,
                   struct ray_hit *hit) {
    const struct sdf *field = field_of(terrain->asset);
    struct shot shot = aim(field, origin, translation);
    idem_fx enter, leave;
    if (vec3_is_zero(translation) ||
        !clip(&shot, field_bounds_around(field, field->extent, 4), &enter, &leave)) {
        return false;
    }
    trace(&shot, enter, leave);
    if (shot.has_hit) {
        *hit = shot.hit;
        idem_vec3 normal = idm_field_probe(field, hit->point).normal;
        if (is_smooth(normal, hit->normal) && wide_sign(vec3_dot_wide(normal, translation)) < 0) {
            hit->normal = normal;
        }
    }
    return shot.has_hit;
}
