// Turns a body whose inertia differs by axis, with its gyroscopic torque.
//
// The free rigid body is split into motions that can each be followed exactly (McLachlan 1993, Reich 1994): a
// turn about the angular momentum, and twists about two principal axes. That keeps the angular momentum, is
// exact for a body with an axis of symmetry, and is stable at any rate of spin.
#include "dynamics/spin.h"

#define SLOW_NUTATION (FX_ONE / 4) // radians a tick, at which a precession is off by half a percent

// Parts are in this order: the axis after the twist axis, the reference axis, the twist axis.
struct tumbler {
    const struct figure *figure;
    idem_fx spin[3];
    idem_quat twist; // all the twists so far, in the principal frame
    bool has_contacts;
};

static int principal_axis(const struct figure *figure, int part) {
    return ((int)figure->twist_axis + 1 + part) % 3;
}

static void split(const struct figure *figure, idem_vec3 v, idem_fx parts[3]) {
    for (int part = 0; part < 3; part++) {
        parts[part] = vec3_at(v, principal_axis(figure, part));
    }
}

static idem_vec3 join(const struct figure *figure, idem_fx first, idem_fx second, idem_fx third) {
    idem_fx v[3];
    v[principal_axis(figure, 0)] = first;
    v[principal_axis(figure, 1)] = second;
    v[principal_axis(figure, 2)] = third;
    return (idem_vec3){v[0], v[1], v[2]};
}

static idem_quat twist_about(const struct figure *figure, int part, idem_rot2 half) {
    idem_vec3 axis = part == 0 ? join(figure, half.sin, 0, 0) : join(figure, 0, 0, half.sin);
    return (idem_quat){axis.x, axis.y, axis.z, half.cos};
}

// With contacts, the solver swings the twist axis in a line and knows no gyroscopic torque. Were the spin
// then to nutate by the true angle, a fast top would precess too slowly, or backwards. The angle of the
// implicit midpoint rule gives the true rate of precession at any spin.
static idem_fx twist_angle(const struct tumbler *tumbler, int part, idem_fx turn) {
    idem_fx angle = fx_mul(turn, FX_ONE - tumbler->figure->inertia_ratios[part / 2]);
    idem_fx nutation = turn - angle;
    bool is_held_back = part == 2 && tumbler->has_contacts && fx_abs(nutation) > SLOW_NUTATION;
    return is_held_back ? turn - 2 * idem_fx_atan2(nutation, FX_INT(2)) : angle;
}

// The body twists about its first or last axis, so the momentum about the other two turns back within it.
static void twist(struct tumbler *tumbler, int part, idem_fx turn) {
    const idem_fx *ratios = tumbler->figure->inertia_ratios;
    idem_fx angle = twist_angle(tumbler, part, turn);
    if (angle == 0) {
        return;
    }
    idem_rot2 half = idem_rot2_from_angle(angle / 2);
    idem_rot2 whole = rot2_mul(half, half);
    idem_fx *other = &tumbler->spin[2 - part];
    idem_fx ratio = ratios[1 - part / 2];
    idem_fx sine = part == 0 ? -whole.sin : whole.sin;
    idem_fx reference = tumbler->spin[1];
    tumbler->spin[1] = fx_mul(reference, whole.cos) - fx_mul(fx_mul(*other, ratio), sine);
    *other = fx_clamp(fx_add_sat(fx_mul(*other, whole.cos), fx_mul_div(reference, sine, ratio)),
                      -2 * MAX_SPIN, 2 * MAX_SPIN);
    tumbler->twist = quat_mul(tumbler->twist, twist_about(tumbler->figure, part, half));
}

// The square root of twice the energy for each kilogram.
static idem_fx vigour(const struct figure *figure, const idem_fx spin[3]) {
    idem_fx speeds[3];
    for (int part = 0; part < 3; part++) {
        speeds[part] = fx_clamp(fx_mul_sat(spin[part], figure->axes[principal_axis(figure, part)].gyration),
                                -MAX_ACCELERATION, MAX_ACCELERATION);
    }
    return vec3_length((idem_vec3){speeds[0], speeds[1], speeds[2]});
}

// Splitting keeps the energy only nearly, and less so when a tick is a large part of a turn.
static void forbid_gain(struct tumbler *tumbler, const idem_fx before[3]) {
    idem_fx allowed = vigour(tumbler->figure, before);
    idem_fx reached = vigour(tumbler->figure, tumbler->spin);
    if (reached > allowed + allowed / 4096) {
        for (int part = 0; part < 3; part++) {
            tumbler->spin[part] = fx_mul_div(tumbler->spin[part], allowed, reached);
        }
    }
}

// Returns the part of the turn that the twists have made.
static idem_vec3 precess(struct tumbler *tumbler, idem_fx twist_turn, int64_t tick_time) {
    const idem_fx *ratios = tumbler->figure->inertia_ratios;
    const idem_fx before[3] = {tumbler->spin[0], tumbler->spin[1], tumbler->spin[2]};
    twist(tumbler, 0, over_time(tumbler->spin[0], tick_time / 2));
    twist(tumbler, 2, twist_turn + over_time(tumbler->spin[2] - before[2], tick_time));
    twist(tumbler, 0, over_time(tumbler->spin[0], tick_time / 2));
    if (ratios[0] != FX_ONE) {
        forbid_gain(tumbler, before);
    }
    return join(tumbler->figure, fx_mul(over_time(before[0], tick_time), FX_ONE - ratios[0]), 0,
                fx_mul(twist_turn, FX_ONE - ratios[1]));
}

static idem_fx rim_travel(const struct figure *figure, idem_vec3 local_turn) {
    idem_vec3 sizes = {fx_abs(local_turn.x), fx_abs(local_turn.y), fx_abs(local_turn.z)};
    return vec3_dot(sizes, (idem_vec3){figure->axes[0].rim, figure->axes[1].rim, figure->axes[2].rim});
}

static bool is_free_to_tumble(const struct body *body) {
    return body->gyroscopic && (body->locks & IDEM_LOCK_ROTATION) == 0;
}

idem_fx idm_tumble(const idem_world *world, uint32_t body, struct motion *motion, idem_vec3 turn,
                   const idem_quat *solved) {
    const struct body *record = body_at(world, body);
    const struct figure *figure = figure_at(world, body);
    idem_quat principal = quat_mul(motion->pose.rotation.spatial, record->mass.axes);
    struct mat3 axes = mat3_from_quat(principal);
    idem_vec3 local_turn = mat3_unapply(&axes, turn);
    if (!is_free_to_tumble(record) || vec3_is_zero(turn)) {
        motion->pose.rotation.spatial = solved ? *solved : turned_by(3, &motion->pose.rotation, turn).spatial;
        return rim_travel(figure, local_turn);
    }
    struct tumbler tumbler = {figure, {0}, QUAT_IDENTITY, body_links_at(world, body)->contact_count > 0};
    split(figure, mat3_unapply(&axes, motion->spin), tumbler.spin);
    idem_fx twist_turn = vec3_at(local_turn, (int)figure->twist_axis);
    idem_vec3 twisted = precess(&tumbler, twist_turn, world->tuning.tick_time);
    if (solved) {
        motion->pose.rotation.spatial = *solved;
        motion->spin = quat_apply(quat_mul(*solved, record->mass.axes),
                                  join(figure, tumbler.spin[0], tumbler.spin[1], tumbler.spin[2]));
        return rim_travel(figure, local_turn);
    }
    if (tumbler.has_contacts) {
        // The solver took the twist axis to swing in a line, so a fast wheel's must do just that.
        twisted = join(figure, 0, 0, twist_turn);
        tumbler.twist = twist_about(figure, 2, idem_rot2_from_angle(twist_turn / 2));
    }
    idem_quat swing = idem_quat_from_rotation_vector(vec3_sub(local_turn, twisted));
    principal = quat_mul(principal, quat_mul(swing, tumbler.twist));
    motion->pose.rotation.spatial = idem_quat_normalize(quat_mul(principal, quat_inverse(record->mass.axes)));
    motion->spin = quat_apply(principal, join(figure, tumbler.spin[0], tumbler.spin[1], tumbler.spin[2]));
    return rim_travel(figure, local_turn);
}

static struct mat3 principal_axes(const idem_world *world, uint32_t body, idem_quat rotation) {
    return mat3_from_quat(quat_mul(rotation, body_at(world, body)->mass.axes));
}

idem_fx idm_steady_turn(const idem_world *world, uint32_t body, idem_quat from, idem_quat to,
                        idem_vec3 *turn) {
    if (is_free_to_tumble(body_at(world, body))) {
        idem_vec3 shortest = idem_quat_to_rotation_vector(quat_mul(to, quat_inverse(from)));
        idem_vec3 axis = idem_vec3_normalize(shortest);
        idem_fx rest = vec3_dot(vec3_sub(*turn, shortest), axis);
        idem_fx whole_turns = rest - idem_fx_wrap_angle(rest);
        *turn = vec3_add(shortest, vec3_scale(axis, whole_turns));
    }
    struct mat3 axes = principal_axes(world, body, from);
    return rim_travel(figure_at(world, body), mat3_unapply(&axes, *turn));
}

// Spin about the twist axis stays on it. Left as it was, a thin rod's would become a far more violent tumble.
idem_vec3 idm_carry_spin(const idem_world *world, uint32_t body, idem_quat from, idem_quat to,
                         idem_vec3 spin) {
    const struct figure *figure = figure_at(world, body);
    if (!is_free_to_tumble(body_at(world, body))) {
        return spin;
    }
    struct mat3 old_axes = principal_axes(world, body, from);
    struct mat3 new_axes = principal_axes(world, body, to);
    idem_fx before[3];
    split(figure, mat3_unapply(&old_axes, spin), before);
    idem_vec3 across = mat3_apply(&old_axes, join(figure, before[0], before[1], 0));
    struct tumbler tumbler = {figure, {0}, QUAT_IDENTITY, false};
    split(figure, mat3_unapply(&new_axes, across), tumbler.spin);
    tumbler.spin[2] = before[2];
    forbid_gain(&tumbler, before);
    return limit_spin(world, body,
                      mat3_apply(&new_axes, join(figure, tumbler.spin[0], tumbler.spin[1], tumbler.spin[2])));
}
