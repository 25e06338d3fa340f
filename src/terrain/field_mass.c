// The mass of a loose field, from the triangles or tetrahedra between sample 0 and its facets.
#include "terrain/field_surface.h"

#define PLACE_BITS 12 // which keeps the sums within 128 bits

// Each simplex weighs its determinant.
struct moments {
    const struct sdf *field;
    wide weight;
    wide first[3];     // (d + 1) × the mean of each coordinate
    wide second[3][3]; // (d + 1)(d + 2) × the mean of each product
};

static void add_simplex(struct moments *sums, const idem_vec3 corners[3]) {
    int dimensions = sums->field->tree.dimensions;
    int64_t p[3][3] = {{0}}, total[3] = {0, 0, 0};
    for (int i = 0; i < dimensions; i++) {
        idem_vec3 place = field_place(sums->field, corners[i]);
        for (int axis = 0; axis < dimensions; axis++) {
            p[i][axis] = fx_round_shift(vec3_at(place, axis), 32 - PLACE_BITS);
            total[axis] += p[i][axis];
        }
    }
    int64_t weight = dimensions == 2 ? p[1][0] * p[0][1] - p[0][0] * p[1][1] : 0;
    for (int axis = 0; axis < 3 && dimensions == 3; axis++) {
        int u = (axis + 1) % 3, v = (axis + 2) % 3;
        weight += p[0][axis] *
                  ((p[1][u] - p[0][u]) * (p[2][v] - p[0][v]) - (p[1][v] - p[0][v]) * (p[2][u] - p[0][u]));
    }
    sums->weight = wide_add(sums->weight, wide_from(weight));
    for (int i = 0; i < 3; i++) {
        sums->first[i] = wide_add(sums->first[i], wide_mul(weight, total[i]));
        for (int k = 0; k < 3; k++) {
            int64_t products =
                total[i] * total[k] + p[0][i] * p[0][k] + p[1][i] * p[1][k] + p[2][i] * p[2][k];
            sums->second[i][k] = wide_add(sums->second[i][k], wide_mul(weight, products));
        }
    }
}

static void add_cell(void *context, const struct field_cell *cell) {
    struct moments *sums = context;
    struct cell_facets facets;
    idm_cell_facets(sums->field, cell, &facets);
    for (int i = 0; i < facets.count; i++) {
        add_simplex(sums, facets.corners[i]);
    }
}

// A sum that has the unit of a length to some power, in the field's units.
static scaled in_units(const struct sdf *field, wide sum, int power, int divisor) {
    scaled value = idm_scaled_from_wide(sum, -PLACE_BITS * power);
    for (int i = 0; i < power; i++) {
        value = scaled_times(value, field->cell_size);
    }
    return idm_scaled_div(value, idm_scaled_from_fx(FX_INT(divisor)));
}

static void set_mass(const struct moments *sums, struct mass_properties *mass) {
    const struct sdf *field = sums->field;
    int d = field->tree.dimensions;
    scaled weight = in_units(field, sums->weight, d, 1), mean[3];
    for (int i = 0; i < 3; i++) {
        mean[i] = idm_scaled_div(in_units(field, sums->first[i], d + 1, d + 1), weight);
    }
    for (int i = 0; i < 3; i++) {
        for (int k = 0; k < 3; k++) {
            scaled product = in_units(field, sums->second[i][k], d + 2, (d + 1) * (d + 2));
            scaled spread = idm_scaled_sub(idm_scaled_div(product, weight), idm_scaled_mul(mean[i], mean[k]));
            for (int axis = d == 2 ? 2 : 0; axis < 3 && i == k; axis++) {
                scaled *moment = &mass->inertia[axis][axis];
                *moment = axis == i ? *moment : idm_scaled_add(*moment, spread);
            }
            if (i != k && d == 3) {
                mass->inertia[i][k] = scaled_times(spread, -FX_ONE);
            }
        }
    }
    mass->volume = in_units(field, sums->weight, d, d == 2 ? 2 : 6);
    mass->centroid = vec3_add(field->origin, (idem_vec3){idm_scaled_to_fx(mean[0]), idm_scaled_to_fx(mean[1]),
                                                         idm_scaled_to_fx(mean[2])});
}

// ---- The ball inside ----

struct deepest {
    const struct sdf *field;
    idem_vec3 centroid, point;
    idem_fx depth;
};

// Of equally deep samples, the nearest to the centroid.
static void consider_sample(struct deepest *best, const int32_t at[3], int64_t sample) {
    const struct sdf *field = best->field;
    idem_fx depth = -sample_in_cells(sample);
    for (int axis = 0; axis < field->tree.dimensions; axis++) {
        depth = fx_min(depth, FX_INT(fx_min(at[axis], field->tree.size[axis] - 1 - at[axis])));
    }
    if (depth < best->depth) {
        return;
    }
    idem_vec3 point = field_sample_point(field, at[0], at[1], at[2]);
    idem_vec3 offset = vec3_sub(point, best->centroid), known = vec3_sub(best->point, best->centroid);
    if (depth > best->depth || wide_less(vec3_dot_wide(offset, offset), vec3_dot_wide(known, known))) {
        best->depth = depth;
        best->point = point;
    }
}

static idem_vec3 inner_centre(const struct sdf *field, idem_vec3 centroid) {
    struct deepest best = {field, centroid, centroid, 0};
    const int32_t *size = field->tree.size;
    for (int32_t z = 0; z < size[2]; z++) {
        for (int32_t y = 0; y < size[1]; y++) {
            for (int32_t x = 0; x < size[0]; x++) {
                consider_sample(&best, (const int32_t[]){x, y, z}, field_sample(field, x, y, z));
            }
        }
    }
    idem_fx enough = fx_mul(best.depth - best.depth / 8, field->cell_size);
    return -idm_field_level(field, centroid) > enough ? centroid : best.point;
}

struct clearance {
    const struct sdf *field;
    struct pose centre;
    idem_fx radius;
};

static void shrink_to_part(void *context, const struct part *part) {
    struct clearance *ball = context;
    idem_fx cell = ball->field->cell_size;
    if (vec3_length(vec3_sub(part->geometry.corners[0], ball->centre.position)) - 2 * cell > ball->radius) {
        return;
    }
    const struct geometry_functions *plain = plain_geometry(ball->field->tree.dimensions);
    struct separation separation =
        plain->separation(&part->geometry, &(struct geometry){.kind = IDEM_BALL}, &ball->centre, cell / 16);
    ball->radius = fx_min(ball->radius, separation.distance);
}

void idm_field_mass(const struct sdf *field, struct mass_properties *mass) {
    struct moments sums = {.field = field};
    field_visit_cells(field, field_all_cells(field), add_cell, &sums);
    *mass = (struct mass_properties){0};
    if (wide_sign(sums.weight) <= 0) {
        return;
    }
    set_mass(&sums, mass);
    struct clearance ball = {field, pose_identity(field->tree.dimensions), IDEM_FX_MAX};
    mass->inner_centre = ball.centre.position = inner_centre(field, mass->centroid);
    idm_field_visit_parts(field, field_all_cells(field), shrink_to_part, &ball);
    mass->inner_radius = fx_max(ball.radius, field->cell_size / 64);
}
