// Mixes two shapes' materials and their bodies' masses into the coupling of a contact.
#include "dynamics/forms.h"
#include "dynamics/pairs.h"
#include "dynamics/surfaces.h"

#define WHOLE_SHARE (1 << UNIT_BITS)
#define SMALL_GYRATION FX_RATIO(3, 50) // that of a 15 cm cube

int32_t idm_share_of_first(idem_fx first, idem_fx second) {
    if (first == 0 || second == 0) {
        return first == 0 ? 0 : WHOLE_SHARE;
    }
    int32_t share =
        (int32_t)idm_wide_ratio(wide_from(second), wide_add(wide_from(first), wide_from(second)), UNIT_BITS);
    // A share of exactly a half would make every second product a tie, and the lanes round ties one way.
    return share == 0 || share == WHOLE_SHARE ? share : share | 1;
}

// Keeps the spin that one impulse can give within the lanes' range.
static int32_t max_impulse(const idem_world *world, const struct coupling *coupling) {
    int64_t first = (int64_t)coupling->share * figure_at(world, coupling->bodies[0])->max_arm;
    int64_t second =
        (int64_t)(WHOLE_SHARE - coupling->share) * figure_at(world, coupling->bodies[1])->max_arm;
    int64_t arm = fx_max(fx_max(first, second) >> UNIT_BITS, 1 << ARM_BITS);
    return (int32_t)(((int64_t)MAX_IMPULSE << ARM_BITS) / arm);
}

static int32_t coefficient(idem_fx value) {
    return (int32_t)fx_round_shift(fx_min(value, MAX_FRICTION), 32 - ARM_BITS);
}

// A loose field rolls as the largest ball inside it would.
static idem_fx round_radius(const idem_world *world, uint32_t shape) {
    const struct form *form = form_at(world, shape);
    return form->geometry.kind == IDEM_FIELD ? form->inner_radius : form->geometry.radius;
}

// The smaller radius, if both are round: a pebble rolls on a boulder as it does on a floor. Where
// neither is, a flat face can still rock on a finely curved mesh, and nothing else would stop that.
static idem_fx rolling_radius(const idem_world *world, const uint32_t shapes[2]) {
    idem_fx a = round_radius(world, shapes[0]), b = round_radius(world, shapes[1]);
    const struct form *first = form_at(world, shapes[0]), *second = form_at(world, shapes[1]);
    if (a + b == 0 && (first->inner_radius == 0 || second->inner_radius == 0)) {
        return first->inner_radius + second->inner_radius;
    }
    return a > 0 && b > 0 ? fx_min(a, b) : a + b;
}

// Shortens a lever until its arms are moderate for both bodies.
static idem_fx usable_lever(const idem_world *world, const uint32_t bodies[2], idem_fx lever) {
    for (int side = 0; side < 2; side++) {
        const struct figure *figure = figure_at(world, bodies[side]);
        for (int axis = 0; axis < 3; axis++) {
            idem_fx gyration = figure->axes[axis].gyration;
            lever = gyration == 0 ? lever : fx_min(lever, fx_min(4 * gyration, figure->reach));
        }
    }
    return lever;
}

static void set_levers(const idem_world *world, const uint32_t bodies[2], idem_fx lever, int32_t levers[2]) {
    for (int side = 0; side < 2; side++) {
        levers[side] = over_reach(figure_at(world, bodies[side]), lever);
    }
}

static idem_material material_of(const idem_world *world, uint32_t contact, uint32_t side) {
    const uint32_t *shapes = pair_at(world, contact_at(world, contact)->pair)->shapes;
    uint64_t feature =
        world->dimensions == 2 ? patch2_at(world, contact)->feature : patch3_at(world, contact)->feature;
    idem_material material =
        idm_material_at(world, shapes[side], idm_feature_of(world, shapes, side, feature));
    // What is buried does not bounce. Only on terrain does a coupling follow its contact's feature.
    if (feature == IDEM_NO_FEATURE && (geometry_is_terrain(&form_at(world, shapes[0])->geometry) ||
                                       geometry_is_terrain(&form_at(world, shapes[1])->geometry))) {
        material.restitution = 0;
    }
    return material;
}

// A contact gives by the same depth at any size, and so a stack of small bodies buckles soonest.
static enum backing backing_of(const idem_world *world, const uint32_t bodies[2]) {
    if (!is_dynamic(world, bodies[0]) || !is_dynamic(world, bodies[1])) {
        return AGAINST_FIXED;
    }
    idem_vec3 gyration =
        vec3_max(body_at(world, bodies[0])->mass.gyration, body_at(world, bodies[1])->mass.gyration);
    return vec3_largest(gyration) < metres(&world->tuning, SMALL_GYRATION) ? BETWEEN_SMALL_BODIES
                                                                           : BETWEEN_BODIES;
}

void idm_update_coupling(idem_world *world, uint32_t contact) {
    struct coupling *coupling = edit_coupling(world, contact);
    const uint32_t *shapes = pair_at(world, contact_at(world, contact)->pair)->shapes;
    const idem_material materials[2] = {material_of(world, contact, 0), material_of(world, contact, 1)};
    const idem_material *a = &materials[0];
    const idem_material *b = &materials[1];
    coupling->share = idm_share_of_first(dynamic_mass(world, coupling->bodies[0]),
                                         dynamic_mass(world, coupling->bodies[1]));
    coupling->max_impulse = max_impulse(world, coupling);
    coupling->backing = (int32_t)backing_of(world, coupling->bodies);
    coupling->friction = coefficient(
        a->friction == b->friction ? a->friction : idm_wide_sqrt(wide_mul(a->friction, b->friction)));
    coupling->restitution = (int32_t)fx_round_shift(fx_max(a->restitution, b->restitution), 32 - UNIT_BITS);

    idem_fx resistance = fx_max(a->rolling_resistance, b->rolling_resistance);
    idem_fx radius = resistance == 0 ? 0 : rolling_radius(world, shapes);
    idem_fx lever = radius == 0 ? 0 : usable_lever(world, coupling->bodies, radius);
    coupling->rolling = radius == 0 ? 0 : coefficient(fx_mul_div(resistance, radius, lever));
    set_levers(world, coupling->bodies, lever, coupling->rolling_levers);
}

// Friction resists twisting at the patch's radius, and rolling resistance does as it does about other axes.
void idm_set_twist(const idem_world *world, const struct coupling *coupling, idem_fx radius,
                   struct patch3 *patch) {
    idem_fx rolling_lever = 0;
    for (int side = 0; side < 2; side++) {
        const struct figure *figure = figure_at(world, coupling->bodies[side]);
        if (figure->reach != 0) {
            radius = fx_min(radius, figure->reach);
            rolling_lever = fx_max(rolling_lever, times_power_of_two(coupling->rolling_levers[side],
                                                                     figure->reach_shift - UNIT_BITS));
        }
    }
    idem_fx lever = fx_max(radius, rolling_lever);
    patch->twist_friction = radius == 0 ? 0 : coupling->friction;
    if (rolling_lever != 0) {
        wide moment =
            wide_add(wide_mul(coupling->friction, radius), wide_mul(coupling->rolling, rolling_lever));
        patch->twist_friction = (int32_t)fx_min(idm_wide_ratio(moment, wide_from(lever), 0), MAX_COEFFICIENT);
    }
    set_levers(world, coupling->bodies, lever, patch->twist_levers);
}
