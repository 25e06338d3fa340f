// The camera's pure arithmetic: shake, up axes, fields of view and poses between ticks.
#include "idem/camera.h"

#include "core/error.h"
#include "core/fx.h"
#include "core/scramble.h"
#include "idem/random.h"
#include "idem/vec.h"

// The phase goes round rather than saturate, which would freeze the shake: by default, once in two years.
#define PHASE_PERIOD FX_INT(1 << 30)

void idem_shake_init(idem_shake *shake, size_t size, uint64_t seed) {
    idem_shake defaults = {.seed = seed,
                           .maximum = {FX_RATIO(1, 10), FX_RATIO(1, 10), FX_RATIO(1, 10)},
                           .decay = FX_ONE,
                           .frequency = FX_INT(15)};
    idm_def_write(shake, size, &defaults, sizeof defaults);
}

void idem_shake_add(idem_shake *shake, idem_fx trauma) {
    if (shake) {
        shake->trauma = idem_fx_clamp(idem_fx_add(shake->trauma, trauma), 0, FX_ONE);
    }
}

void idem_shake_advance(idem_shake *shake, idem_fx seconds) {
    if (shake && seconds > 0) {
        idem_shake_add(shake, idem_fx_negate(idem_fx_mul(shake->decay, seconds)));
        idem_fx phase = idem_fx_add(shake->phase, idem_fx_mul(shake->frequency, seconds));
        shake->phase = idem_fx_modulo(phase, PHASE_PERIOD);
    }
}

// Noise is zero at whole numbers. The axes are staggered, so that they never pass through zero together, and
// none stays there when the frequency is a multiple of the frame rate.
static idem_fx offset_of(const idem_shake *shake, int axis, idem_fx maximum) {
    idem_fx trauma = idem_fx_clamp(shake->trauma, 0, FX_ONE);
    idem_fx along = idem_fx_add(shake->phase, (2 * axis + 1) * FX_RATIO(1, 6));
    idem_fx noise = idem_noise1(scramble(shake->seed, (uint64_t)axis), along);
    return idem_fx_mul(idem_fx_mul(idem_fx_mul(maximum, noise), trauma), trauma);
}

idem_angles idem_shake_offsets(const idem_shake *shake) {
    if (!shake) {
        return (idem_angles){0};
    }
    return (idem_angles){offset_of(shake, 0, shake->maximum.yaw), offset_of(shake, 1, shake->maximum.pitch),
                         offset_of(shake, 2, shake->maximum.roll)};
}

idem_vec3 idem_vec3_swap_yz(idem_vec3 v) {
    return (idem_vec3){v.x, v.z, v.y};
}

// In a mirror, a turn about the mirrored axis goes the other way.
idem_quat idem_quat_swap_yz(idem_quat q) {
    return idem_quat_inverse((idem_quat){q.x, q.z, q.y, q.w});
}

idem_vec3 idem_vec3_to_z_up(idem_vec3 y_up) {
    return (idem_vec3){y_up.x, idem_fx_negate(y_up.z), y_up.y};
}

idem_vec3 idem_vec3_to_y_up(idem_vec3 z_up) {
    return (idem_vec3){z_up.x, z_up.z, idem_fx_negate(z_up.y)};
}

idem_quat idem_quat_to_z_up(idem_quat y_up) {
    return (idem_quat){y_up.x, idem_fx_negate(y_up.z), y_up.y, y_up.w};
}

idem_quat idem_quat_to_y_up(idem_quat z_up) {
    return (idem_quat){z_up.x, z_up.z, idem_fx_negate(z_up.y), z_up.w};
}

idem_quat idem_quat_y_up_to_z_up_turn(void) {
    idem_fx root_of_half = idem_fx_sqrt(IDEM_FX_HALF);
    return (idem_quat){root_of_half, 0, 0, root_of_half};
}

// Scales the tangent of half the angle by over / under, without forming it: it is infinite at π.
static idem_fx rescale_view(idem_fx angle, idem_fx over, idem_fx under) {
    idem_rot2 half = idem_rot2_from_angle(idem_fx_clamp(angle, 0, IDEM_FX_PI) / 2);
    idem_fx across = idem_fx_mul(half.sin, idem_fx_max(over, 0));
    idem_fx ahead = idem_fx_mul(half.cos, idem_fx_max(under, 0));
    return idem_fx_clamp(2 * idem_fx_atan2(across, ahead), 0, IDEM_FX_PI);
}

idem_fx idem_fov_horizontal(idem_fx vertical, idem_fx aspect) {
    return rescale_view(vertical, aspect, FX_ONE);
}

idem_fx idem_fov_vertical(idem_fx horizontal, idem_fx aspect) {
    return rescale_view(horizontal, FX_ONE, aspect);
}

idem_pose2 idem_pose2_interpolate(idem_pose2 before, idem_pose2 after, idem_fx t) {
    idem_fx turn = idem_fx_wrap_angle(idem_fx_sub(after.angle, before.angle));
    return (idem_pose2){idem_vec2_lerp(before.position, after.position, t),
                        idem_fx_wrap_angle(idem_fx_add(before.angle, idem_fx_mul(turn, t)))};
}

idem_pose3 idem_pose3_interpolate(idem_pose3 before, idem_pose3 after, idem_fx t) {
    return (idem_pose3){idem_vec3_lerp(before.position, after.position, t),
                        idem_quat_slerp(before.rotation, after.rotation, t)};
}
