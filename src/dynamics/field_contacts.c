// Adjusts the contacts of distance fields for how their bodies move.
#include "dynamics/field_contacts.h"

#include "terrain/field_assets.h"

idem_vec3 idm_lead_on_field(const idem_world *world, const uint32_t shapes[2]) {
    int side = form_at(world, shapes[0])->geometry.kind == IDEM_FIELD ? 0 : 1;
    const struct form *field = form_at(world, shapes[side]), *other = form_at(world, shapes[1 - side]);
    if (field->geometry.kind != IDEM_FIELD || geometry_is_compound(&other->geometry)) {
        return VEC3_ZERO;
    }
    struct pose pose = shape_pose(world, shapes[side]);
    idem_vec3 velocity =
        vec3_sub(read_motion(world, other->body).velocity, read_motion(world, field->body).velocity);
    idem_fx way = fx_max(vec3_length(velocity) / world->tuning.tick_rate, field_allowance(&world->tuning));
    return vec3_scale(unrotate(world->dimensions, &pose.rotation, idem_vec3_normalize(velocity)), way / 2);
}

// Of two bodies, only the smaller rolls: moving the points could take them off what rests on a larger one.
static bool can_roll_on(const idem_world *world, const struct form *form, const struct form *other) {
    return form->geometry.kind == IDEM_FIELD && is_dynamic(world, form->body) &&
           (!is_dynamic(world, other->body) ||
            figure_at(world, form->body)->reach <= figure_at(world, other->body)->reach);
}

void idm_round_if_rolling(const idem_world *world, const uint32_t shapes[2], struct manifold_set *set) {
    const struct form *forms[2] = {form_at(world, shapes[0]), form_at(world, shapes[1])};
    int side = can_roll_on(world, forms[0], forms[1]) ? 0 : 1, dimensions = world->dimensions;
    if (set->count == 0 || !can_roll_on(world, forms[side], forms[1 - side])) {
        return;
    }
    struct pose frame = shape_pose(world, shapes[0]), pose = shape_pose(world, shapes[side]);
    struct motion motion = read_motion(world, forms[side]->body);
    idem_vec3 spin = vec3_sub(motion.spin, read_motion(world, forms[1 - side]->body).spin);
    spin = dimensions == 2 ? spin : unrotate(3, &frame.rotation, spin);
    idem_fx half_tick = FX_ONE / 2 / world->tuning.tick_rate;
    struct field_rolling rolling = {.asset = forms[side]->geometry.asset,
                                    .pose = pose_relative(dimensions, &frame, &pose),
                                    .centre = pose_unapply(dimensions, &frame, motion.pose.position),
                                    .half_turn = vec3_scale(spin, half_tick),
                                    .is_second = side == 1,
                                    .least_way = fx_mul(world->tuning.sleep_speed, half_tick)};
    idm_field_round_contacts(&rolling, set);
}
