// Finds a body's spin frame, and works in it.
#include "dynamics/spin.h"

#include "dynamics/vectors.h"

#define MAX_ARM_RATIO 32

struct spin_axis idm_spin_axis(const struct tuning *tuning, int reach_shift, idem_fx gyration, idem_fx arm) {
    // The radius is made to match its rounded scale, so that the lanes and the body agree on the inertia.
    wide whole = wide_shift_left(wide_from(1), reach_shift + SCALE_BITS);
    idem_fx raised = fx_max(fx_max(gyration, arm / MAX_ARM_RATIO), 1);
    int64_t scale = fx_min(idm_wide_ratio(whole, wide_from(raised), 0), INT32_MAX / 2);
    struct spin_axis axis = {.gyration = idm_wide_ratio(whole, wide_from(scale), 0), .scale = (int32_t)scale};
    axis.arm = arm;
    axis.max_spin = fx_min(fx_div_sat(tuning->max_speed, fx_max(arm, axis.gyration)), MAX_SPIN);
    return axis;
}

// Its length is the radius of gyration about the direction.
static idem_vec3 gyration_along(const struct spin_frame *principal, idem_vec3 direction) {
    idem_vec3 local = mat3_unapply(&principal->directions, direction);
    const struct spin_axis *axes = principal->axes;
    return (idem_vec3){fx_mul(local.x, axes[0].gyration), fx_mul(local.y, axes[1].gyration),
                       fx_mul(local.z, axes[2].gyration)};
}

static struct spin_axis axis_along(const idem_world *world, const struct figure *figure,
                                   const struct spin_frame *principal, idem_vec3 direction) {
    idem_vec3 local = mat3_unapply(&principal->directions, direction);
    idem_fx arm = 0;
    for (int i = 0; i < 3; i++) {
        arm += fx_mul(fx_abs(vec3_at(local, i)), principal->axes[i].arm);
    }
    return idm_spin_axis(&world->tuning, figure->reach_shift,
                         vec3_length(gyration_along(principal, direction)), fx_min(arm, figure->reach));
}

// Turns two directions within their plane until the inertia does not couple them.
static void uncouple(const struct spin_frame *principal, idem_vec3 *first, idem_vec3 *second) {
    idem_vec3 a = gyration_along(principal, *first);
    idem_vec3 b = gyration_along(principal, *second);
    wide trace = wide_add(vec3_dot_wide(a, a), vec3_dot_wide(b, b));
    idem_fx coupling = idm_wide_ratio(vec3_dot_wide(a, b), trace, 41);
    idem_fx difference = idm_wide_ratio(wide_sub(vec3_dot_wide(a, a), vec3_dot_wide(b, b)), trace, 40);
    idem_rot2 turn = idem_rot2_from_angle(idem_fx_atan2(coupling, difference) / 2);
    idem_vec3 turned = vec3_add(vec3_scale(*first, turn.cos), vec3_scale(*second, turn.sin));
    *second = vec3_sub(vec3_scale(*second, turn.cos), vec3_scale(*first, turn.sin));
    *first = turned;
}

static void restrict_to_free_axes(const idem_world *world, uint32_t body, struct spin_frame *frame) {
    const struct spin_frame principal = *frame;
    idem_vec3 directions[3] = {VEC3_ZERO, VEC3_ZERO, VEC3_ZERO};
    int count = 0;
    for (int axis = 0; axis < 3; axis++) {
        if ((body_at(world, body)->locks & IDEM_LOCK_ROTATION_X << axis) == 0) {
            directions[count++] = vec3_unit(axis);
        }
    }
    if (count == 2) {
        uncouple(&principal, &directions[0], &directions[1]);
    }
    frame->directions = (struct mat3){directions[0], directions[1], directions[2]};
    for (int i = 0; i < 3; i++) {
        frame->axes[i] = i < count ? axis_along(world, figure_at(world, body), &principal, directions[i])
                                   : (struct spin_axis){0};
    }
}

void idm_turned_spin_frame(const idem_world *world, uint32_t body, struct spin_frame *frame) {
    const struct body *record = body_at(world, body);
    frame->is_world = false;
    frame->directions = mat3_from_quat(quat_mul(motion3_at(world, body)->rotation, record->mass.axes));
    memcpy(frame->axes, figure_at(world, body)->axes, sizeof frame->axes);
    if (record->locks & IDEM_LOCK_ROTATION) {
        restrict_to_free_axes(world, body, frame);
    }
}

idem_vec3 idm_cap_spin(const idem_world *world, uint32_t body, idem_vec3 spin) {
    struct spin_frame frame;
    find_spin_frame(world, body, &frame);
    idem_vec3 local = into_frame(&frame, spin);
    idem_fx parts[3];
    bool is_capped = false;
    for (int i = 0; i < 3; i++) {
        parts[i] = fx_clamp(vec3_at(local, i), -frame.axes[i].max_spin, frame.axes[i].max_spin);
        is_capped |= parts[i] != vec3_at(local, i);
    }
    return is_capped ? out_of_frame(&frame, (idem_vec3){parts[0], parts[1], parts[2]}) : spin;
}

idem_vec3 idm_spin_from_moment(const idem_world *world, uint32_t body, const scaled moment[3]) {
    struct spin_frame frame;
    find_spin_frame(world, body, &frame);
    idem_fx parts[3] = {0, 0, 0};
    for (int i = first_spin_axis(world->dimensions); i < 3; i++) {
        scaled along = moment[i];
        if (!frame.is_world) {
            idem_vec3 direction = i == 0   ? frame.directions.x
                                  : i == 1 ? frame.directions.y
                                           : frame.directions.z;
            along = idm_scaled_add(
                idm_scaled_add(scaled_times(moment[0], direction.x), scaled_times(moment[1], direction.y)),
                scaled_times(moment[2], direction.z));
        }
        scaled inertia = scaled_times(scaled_product(frame.axes[i].gyration, frame.axes[i].gyration),
                                      body_at(world, body)->mass.mass);
        parts[i] = fx_clamp(idm_scaled_to_fx(idm_scaled_div(along, inertia)), -MAX_ACCELERATION / 2,
                            MAX_ACCELERATION / 2);
    }
    return out_of_frame(&frame, (idem_vec3){parts[0], parts[1], parts[2]});
}
