// Works out the forms of shapes and the figures of bodies.
#include "dynamics/forms.h"
#include "dynamics/joints.h"
#include "dynamics/spin.h"
#include "terrain/cores.h"
#include "terrain/meeting.h"

#define SAME_RATIO (FX_ONE >> 14) // inertias that are nearer than this count as equal
#define LEAST_RATIO (FX_ONE >> 24)

static bool is_identity(int dimensions, const struct pose *pose) {
    const union rotation *r = &pose->rotation;
    return vec3_is_zero(pose->position) &&
           (dimensions == 2 ? r->planar.cos == FX_ONE && r->planar.sin == 0
                            : r->spatial.w == FX_ONE && (r->spatial.x | r->spatial.y | r->spatial.z) == 0);
}

void idm_update_form(idem_world *world, uint32_t shape) {
    const struct shape *record = shape_at(world, shape);
    const struct shape_spec *spec = &record->spec;
    struct form *form = edit_form(world, shape);
    *form = (struct form){.geometry = idm_geometry_of(spec, idm_shape_asset(world, shape)),
                          .pose = pose_of_placement(world->dimensions, &spec->offset),
                          .body = record->body,
                          .sensor = spec->sensor != 0,
                          .one_way = !vec3_is_zero(spec->one_way),
                          .conveyor = !vec3_is_zero(spec->surface_velocity)};
    form->pose.position = vec3_sub(form->pose.position, centre_of_mass(body_at(world, record->body)));
    form->centred = is_identity(world->dimensions, &form->pose);
    if (!geometry_is_compound(&form->geometry)) {
        struct mass_properties properties;
        world->geometry->mass(&form->geometry, &properties);
        form->inner_radius = fx_max(properties.inner_radius, 16);
        form->centroid = properties.centroid;
    } else if (is_loose_terrain(&form->geometry)) {
        struct mass_properties properties = {0};
        world->geometry->mass(&form->geometry, &properties);
        form->inner_radius = properties.inner_radius;
        form->centroid = properties.inner_centre;
    }
}

// How far a body reaches from its centre of mass and from each principal axis. The core is the body less
// the rounding of its balls and capsules, which turning does not move.
struct reaches {
    idem_fx whole, core;
    idem_fx arms[3], rims[3];
};

static void reach_out(const idem_world *world, const struct form *form, const struct pose *principal,
                      struct reaches *reaches) {
    const struct geometry *geometry = &form->geometry;
    idem_fx rounding = geometry->kind == IDEM_BALL || geometry->kind == IDEM_CAPSULE ? geometry->radius : 0;
    idem_fx reach = world->geometry->reach(geometry, pose_unapply(world->dimensions, &form->pose, VEC3_ZERO));
    reaches->whole = fx_max(reaches->whole, reach);
    reaches->core = fx_max(reaches->core, reach - rounding);
    struct pose pose = pose_relative(world->dimensions, principal, &form->pose);
    struct bounds bounds = world->geometry->bounds(geometry, &pose);
    idem_vec3 extent = vec3_max(vec3_negate(bounds.low), bounds.high);
    for (int axis = first_spin_axis(world->dimensions); axis < 3; axis++) {
        idem_vec2 across = {vec3_at(extent, (axis + 1) % 3) - rounding,
                            vec3_at(extent, (axis + 2) % 3) - rounding};
        idem_fx rim = fx_min(vec2_length(across), reach - rounding);
        reaches->rims[axis] = fx_max(reaches->rims[axis], rim);
        reaches->arms[axis] = fx_max(reaches->arms[axis], rim + rounding);
    }
}

// The solver's arms must allow for an anchor as for a point of the body, though turning moves no surface
// there.
static void reach_anchor(int dimensions, idem_vec3 anchor, const struct pose *principal,
                         struct reaches *reaches) {
    reaches->whole = fx_max(reaches->whole, vec3_length(anchor));
    idem_vec3 local = pose_unapply(dimensions, principal, anchor);
    for (int axis = first_spin_axis(dimensions); axis < 3; axis++) {
        idem_vec2 across = {vec3_at(local, (axis + 1) % 3), vec3_at(local, (axis + 2) % 3)};
        reaches->arms[axis] = fx_max(reaches->arms[axis], vec2_length(across));
    }
}

static struct reaches measure_shapes(const idem_world *world, uint32_t body, struct figure *figure) {
    struct pose principal = pose_identity(world->dimensions);
    if (world->dimensions == 3 && is_dynamic(world, body)) {
        principal.rotation.spatial = body_at(world, body)->mass.axes;
    }
    idem_fx least = world->tuning.slop;
    struct reaches reaches = {.whole = least, .arms = {least, least, least}};
    FOR_EACH_SHAPE (shape, world, body) {
        const struct form *form = form_at(world, shape);
        reach_out(world, form, &principal, &reaches);
        idem_fx radius =
            is_loose_terrain(&form->geometry) ? idm_thinnest_core(&form->geometry) : form->inner_radius;
        if (!form->sensor && radius > 0 && (figure->inner_radius == 0 || radius < figure->inner_radius)) {
            figure->inner_radius = radius;
        }
    }
    FOR_EACH_JOINT (end, world, body) {
        reach_anchor(world->dimensions, idm_joint_end(world, end / 2, (int)(end % 2)).position, &principal,
                     &reaches);
    }
    return reaches;
}

static idem_fx ratio_of_squares(idem_fx over, idem_fx under) {
    idem_fx ratio = idm_wide_ratio(wide_mul(over, over), wide_mul(under, under), 32);
    return fx_abs(ratio - FX_ONE) < SAME_RATIO ? FX_ONE : ratio;
}

// The twist axis is the one without which the other two are most alike.
static void compare_axes(struct figure *figure) {
    idem_fx best = -1;
    for (uint32_t axis = 0; axis < 3; axis++) {
        idem_fx next = figure->axes[(axis + 1) % 3].gyration;
        idem_fx reference = figure->axes[(axis + 2) % 3].gyration;
        idem_fx likeness = fx_div(fx_min(next, reference), fx_max(next, reference));
        if (likeness > best) {
            best = likeness;
            figure->twist_axis = axis;
            // No real body has one inertia above the sum of the others; one set by hand precesses as if so.
            figure->inertia_ratios[0] = fx_clamp(ratio_of_squares(next, reference), FX_ONE / 4, FX_INT(4));
            figure->inertia_ratios[1] =
                fx_clamp(ratio_of_squares(figure->axes[axis].gyration, reference), LEAST_RATIO, FX_INT(4));
        }
    }
    figure->isotropic = figure->inertia_ratios[0] == FX_ONE && figure->inertia_ratios[1] == FX_ONE;
}

// Without a principal frame to keep to, every axis must allow for the whole reach.
static void make_isotropic(const idem_world *world, struct figure *figure, const struct reaches *reaches,
                           idem_fx gyration, unsigned locked) {
    struct spin_axis any = idm_spin_axis(&world->tuning, figure->reach_shift, gyration, reaches->whole);
    any.rim = reaches->core;
    figure->isotropic = true;
    for (unsigned axis = 0; axis < 3; axis++) {
        figure->axes[axis] = locked >> axis & 1 ? (struct spin_axis){0} : any;
    }
}

static void find_axes(const idem_world *world, const struct body *body, const struct reaches *reaches,
                      struct figure *figure) {
    bool has_inertia = body->type == IDEM_DYNAMIC && !vec3_is_zero(body->mass.gyration);
    idem_vec3 gyration =
        has_inertia ? body->mass.gyration : (idem_vec3){reaches->whole, reaches->whole, reaches->whole};
    unsigned locked =
        (body->type == IDEM_DYNAMIC ? body->locks >> 3U : 0) | (world->dimensions == 2 ? 3U : 0U);
    idem_fx largest = fx_max(reaches->whole, vec3_largest(gyration));
    figure->reach_shift = bit_length((uint64_t)(largest + largest / 16));
    if (world->dimensions == 3) {
        for (int axis = 0; axis < 3; axis++) {
            figure->axes[axis] = idm_spin_axis(&world->tuning, figure->reach_shift, vec3_at(gyration, axis),
                                               reaches->arms[axis]);
            figure->axes[axis].rim = reaches->rims[axis];
        }
        compare_axes(figure);
    }
    if (world->dimensions == 2 || figure->isotropic || locked == 7) {
        make_isotropic(world, figure, reaches, gyration.z, locked);
    }
    figure->safe_spin = fx_min(fx_div_sat(world->tuning.max_speed, 2 * largest), MAX_SPIN / 2);
    for (int axis = 0; axis < 3; axis++) {
        const struct spin_axis *each = &figure->axes[axis];
        int64_t arm = idm_wide_ratio(wide_from(each->arm), wide_from(each->gyration), ARM_BITS);
        figure->max_arm = (int32_t)fx_max(figure->max_arm, arm);
    }
}

// Exact for a steady force: it acts for (1 - e^(-rate × tick)) / rate.
static struct damping damp(const struct tuning *tuning, idem_fx rate) {
    if (rate == 0) {
        return (struct damping){FX_ONE, tuning->tick_time};
    }
    idem_fx exponent = over_time(rate, tuning->tick_time);
    idem_fx kept = fx_min(idem_fx_exp(-exponent), FX_ONE - 1);
    idem_fx share = exponent < FX_ONE / 256 ? (FX_ONE + kept) / 2 : fx_div(FX_ONE - kept, exponent);
    return (struct damping){kept, fx_mul(tuning->tick_time, share)};
}

void idm_update_figure(idem_world *world, uint32_t body) {
    const struct body *record = body_at(world, body);
    struct figure *figure = edit_figure(world, body);
    memset(figure, 0, sizeof *figure);
    figure->isotropic = record->type == IDEM_STATIC;
    if (record->type != IDEM_STATIC) {
        struct reaches reaches = measure_shapes(world, body, figure);
        figure->reach = reaches.whole;
        figure->linear_damping = damp(&world->tuning, record->linear_damping);
        figure->angular_damping = damp(&world->tuning, record->angular_damping);
        find_axes(world, record, &reaches, figure);
    }
}
