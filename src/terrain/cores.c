// Finds the cores of loose terrain.
#include "terrain/cores.h"

#include "terrain/field.h"
#include "terrain/meeting.h"

#define MOST_BALLS_A_SIDE 8

struct core_search {
    int dimensions;
    idem_fx least_radius;
    core_visitor *visit;
    void *context;
};

static void offer(const struct core_search *search, const struct core *core) {
    if (core->inner_radius > search->least_radius) {
        search->visit(search->context, core);
    }
}

static void offer_ball(const struct core_search *search, idem_vec3 centre, idem_fx radius) {
    offer(search, &(struct core){{.kind = IDEM_BALL, .radius = radius}, centre, VEC3_ZERO, radius});
}

static void offer_piece(void *context, const struct piece *piece) {
    const struct core_search *search = context;
    idem_vec3 half = piece->geometry.half_extents;
    struct core core = {piece->geometry, piece->offset, VEC3_ZERO,
                        fx_min(fx_min(half.x, half.y), search->dimensions == 2 ? half.x : half.z)};
    if (piece->geometry.kind != IDEM_BOX) {
        struct mass_properties properties;
        world_geometry(search->dimensions)->mass(&piece->geometry, &properties);
        core.centroid = properties.centroid;
        core.inner_radius = properties.inner_radius;
    }
    offer(search, &core);
}

// From a point, it goes to a little under the nearest surface.
static void offer_ball_near(const struct core_search *search, const struct sdf *field, idem_vec3 point,
                            idem_fx depth) {
    idem_fx value;
    idem_vec3 gradient;
    idm_field_sample(field, point, &value, &gradient);
    point = vec3_sub(point, vec3_scale(idem_vec3_normalize(gradient), value / field->steepness + depth));
    offer_ball(search, point, fx_min(-idm_field_distance(field, point) / field->steepness, depth));
}

static void offer_balls(const struct core_search *search, const struct sdf *field) {
    idem_fx thickness = field->mass.inner_radius;
    idem_vec3 sides = vec3_sub(field->extent.high, field->extent.low);
    idem_fx stride = fx_max(thickness, vec3_largest(sides) / MOST_BALLS_A_SIDE + 1);
    idem_fx depth = fx_max(thickness / 2, fx_min(thickness, field->cell_size / 2));
    idem_fx counts[3] = {sides.x / stride + 1, sides.y / stride + 1, sides.z / stride + 1};
    for (idem_fx i = 0; i < counts[0] * counts[1] * counts[2]; i++) {
        idem_vec3 offset = {(2 * (i % counts[0]) + 1) * (sides.x / counts[0] / 2),
                            (2 * (i / counts[0] % counts[1]) + 1) * (sides.y / counts[1] / 2),
                            (2 * (i / counts[0] / counts[1]) + 1) * (sides.z / counts[2] / 2)};
        offer_ball_near(search, field, vec3_add(field->extent.low, offset), depth);
    }
}

void idm_visit_cores(const struct geometry *terrain, core_visitor *visit, void *context) {
    const struct terrain_functions *kind = idm_terrain_of(terrain);
    struct core_search search = {terrain->asset->type->dimensions, 0, visit, context};
    if (terrain->kind == IDEM_FIELD) {
        // Slivers would stop the body at every touch, so the inner ball stands for them.
        const struct mass_properties *mass = &field_of(terrain->asset)->mass;
        search.least_radius = mass->inner_radius / 8;
        offer_ball(&search, mass->inner_centre, mass->inner_radius);
    }
    if (kind->visit_pieces) {
        struct bounds all = kind->extent(terrain);
        kind->visit_pieces(terrain, &all, offer_piece, &search);
    } else {
        offer_balls(&search, field_of(terrain->asset));
    }
}

static void note_radius(void *context, const struct core *core) {
    idem_fx *least = context;
    *least = *least == 0 ? core->inner_radius : fx_min(*least, core->inner_radius);
}

idem_fx idm_thinnest_core(const struct geometry *terrain) {
    idem_fx least = 0;
    idm_visit_cores(terrain, note_radius, &least);
    return least;
}
