// The functions that are defined for every argument. Their results are tested with their maths; here they get
// the ends of every range, for the checked build to catch any overflow.
#ifndef IDEM_TESTS_MISUSE_TOTAL_CALLS_H
#define IDEM_TESTS_MISUSE_TOTAL_CALLS_H

#include "misuse/trial.h"

static idem_fx extreme(void) {
    static const idem_fx ends[] = {INT64_MIN, -INT64_MAX, INT64_MAX, 0, 1, -1, ONE, -ONE};
    static idem_random dice;
    return ends[idem_random_below(&dice, sizeof ends / sizeof *ends)];
}

#define EXTREME(name, type, ...) \
    static type name(void) { \
        return (type){__VA_ARGS__}; \
    }
#define N extreme()
#define V2 extreme_vec2()
#define V3 extreme_vec3()
#define R2 extreme_rot2()
#define Q extreme_quat()
#define P2 extreme_pose2()
#define P3 extreme_pose3()
EXTREME(extreme_vec2, idem_vec2, N, N)
EXTREME(extreme_vec3, idem_vec3, N, N, N)
EXTREME(extreme_rot2, idem_rot2, N, N)
EXTREME(extreme_quat, idem_quat, N, N, N, N)
EXTREME(extreme_pose2, idem_pose2, V2, N)
EXTREME(extreme_pose3, idem_pose3, V3, Q)

#define OR_NULL(...) (N == 0 ? NULL : __VA_ARGS__)
#define RANDOM OR_NULL(&(idem_random){{N, N, N, N}})
#define SHAKE OR_NULL(&(idem_shake){sizeof(idem_shake), N, {N, N, N}, N, N, N, N})
#define TEXT_ROOM OR_NULL((char[IDEM_FX_TEXT_SIZE]){0})

static int begin_total(const char *function) {
    trial.function = function;
    if (trial.only_list) {
        trial.only_list(function);
    }
    return trial.only_list ? 0 : 1000;
}

#define TOTAL(function, ...) \
    for (int left = begin_total(#function); left > 0; left--) \
    function(__VA_ARGS__)

static void number_calls(void) {
    TOTAL(idem_fx_from_int, N);
    TOTAL(idem_fx_to_int, N);
    TOTAL(idem_fx_add, N, N);
    TOTAL(idem_fx_sub, N, N);
    TOTAL(idem_fx_mul, N, N);
    TOTAL(idem_fx_div, N, N);
    TOTAL(idem_fx_mul_div, N, N, N);
    TOTAL(idem_fx_remainder, N, N);
    TOTAL(idem_fx_modulo, N, N);
    TOTAL(idem_fx_sqrt, N);
    TOTAL(idem_fx_lerp, N, N, N);
    TOTAL(idem_fx_negate, N);
    TOTAL(idem_fx_abs, N);
    TOTAL(idem_fx_min, N, N);
    TOTAL(idem_fx_max, N, N);
    TOTAL(idem_fx_clamp, N, N, N);
    TOTAL(idem_fx_floor, N);
    TOTAL(idem_fx_ceil, N);
    TOTAL(idem_fx_round, N);
    TOTAL(idem_fx_sin, N);
    TOTAL(idem_fx_cos, N);
    TOTAL(idem_fx_tan, N);
    TOTAL(idem_fx_asin, N);
    TOTAL(idem_fx_acos, N);
    TOTAL(idem_fx_atan2, N, N);
    TOTAL(idem_fx_wrap_angle, N);
    TOTAL(idem_fx_exp, N);
    TOTAL(idem_fx_log, N);
    TOTAL(idem_fx_to_text, N, TEXT_ROOM);
    TOTAL(idem_fx_to_exact_text, N, TEXT_ROOM);
    TOTAL(idem_random_seeded, N);
    TOTAL(idem_random_next, RANDOM);
    TOTAL(idem_random_below, RANDOM, N);
    TOTAL(idem_random_int, RANDOM, N, N);
    TOTAL(idem_random_fx, RANDOM, N, N);
    TOTAL(idem_random_fraction, RANDOM);
    TOTAL(idem_random_direction2, RANDOM);
    TOTAL(idem_random_direction3, RANDOM);
    TOTAL(idem_noise1, N, N);
    TOTAL(idem_noise2, N, V2);
    TOTAL(idem_noise3, N, V3);
}

static void vector_calls(void) {
    TOTAL(idem_vec2_of, N, N);
    TOTAL(idem_vec2_add, V2, V2);
    TOTAL(idem_vec2_sub, V2, V2);
    TOTAL(idem_vec2_negate, V2);
    TOTAL(idem_vec2_left, V2);
    TOTAL(idem_vec2_scale, V2, N);
    TOTAL(idem_vec2_lerp, V2, V2, N);
    TOTAL(idem_vec2_dot, V2, V2);
    TOTAL(idem_vec2_cross, V2, V2);
    TOTAL(idem_vec2_length, V2);
    TOTAL(idem_vec2_distance, V2, V2);
    TOTAL(idem_vec2_is_within, V2, V2, N);
    TOTAL(idem_vec2_compare_distances, V2, V2, V2);
    TOTAL(idem_vec2_normalize, V2);
    TOTAL(idem_vec3_of, N, N, N);
    TOTAL(idem_vec3_from_xy, V2);
    TOTAL(idem_vec3_xy, V3);
    TOTAL(idem_vec3_add, V3, V3);
    TOTAL(idem_vec3_sub, V3, V3);
    TOTAL(idem_vec3_negate, V3);
    TOTAL(idem_vec3_scale, V3, N);
    TOTAL(idem_vec3_lerp, V3, V3, N);
    TOTAL(idem_vec3_dot, V3, V3);
    TOTAL(idem_vec3_cross, V3, V3);
    TOTAL(idem_vec3_length, V3);
    TOTAL(idem_vec3_distance, V3, V3);
    TOTAL(idem_vec3_is_within, V3, V3, N);
    TOTAL(idem_vec3_compare_distances, V3, V3, V3);
    TOTAL(idem_vec3_normalize, V3);
}

static void rotation_calls(void) {
    TOTAL(idem_rot2_from_angle, N);
    TOTAL(idem_rot2_to_angle, R2);
    TOTAL(idem_rot2_inverse, R2);
    TOTAL(idem_rot2_mul, R2, R2);
    TOTAL(idem_rot2_apply, R2, V2);
    TOTAL(idem_quat_normalize, Q);
    TOTAL(idem_quat_from_axis_angle, V3, N);
    TOTAL(idem_quat_from_rotation_vector, V3);
    TOTAL(idem_quat_to_rotation_vector, Q);
    TOTAL(idem_quat_inverse, Q);
    TOTAL(idem_quat_mul, Q, Q);
    TOTAL(idem_quat_apply, Q, V3);
    TOTAL(idem_quat_slerp, Q, Q, N);
    TOTAL(idem_pose2_at, V2);
    TOTAL(idem_pose3_at, V3);
    TOTAL(idem_pose2_apply, P2, V2);
    TOTAL(idem_pose2_unapply, P2, V2);
    TOTAL(idem_pose3_apply, P3, V3);
    TOTAL(idem_pose3_unapply, P3, V3);
    TOTAL(idem_pose2_mul, P2, P2);
    TOTAL(idem_pose3_mul, P3, P3);
    TOTAL(idem_pose2_inverse, P2);
    TOTAL(idem_pose3_inverse, P3);
    TOTAL(idem_joint3_axes, V3, V3);
}

static void other_total_calls(void) {
    TOTAL(idem_shake_add, SHAKE, N);
    TOTAL(idem_shake_advance, SHAKE, N);
    TOTAL(idem_vec3_swap_yz, V3);
    TOTAL(idem_quat_swap_yz, Q);
    TOTAL(idem_vec3_to_z_up, V3);
    TOTAL(idem_vec3_to_y_up, V3);
    TOTAL(idem_quat_to_z_up, Q);
    TOTAL(idem_quat_to_y_up, Q);
    TOTAL(idem_quat_y_up_to_z_up_turn, );
    TOTAL(idem_fov_horizontal, N, N);
    TOTAL(idem_fov_vertical, N, N);
    TOTAL(idem_pose2_interpolate, P2, P2, N);
    TOTAL(idem_pose3_interpolate, P3, P3, N);
    TOTAL(idem_shake_offsets, SHAKE);
    TOTAL(idem_ball, N);
    TOTAL(idem_capsule, N, N);
    TOTAL(idem_cylinder, N, N);
    TOTAL(idem_box2, V2);
    TOTAL(idem_box3, V3);
    TOTAL(idem_material_default, );
    TOTAL(idem_cell_material_default, );
    TOTAL(idem_version, );
    TOTAL(idem_revision, );
}

static void all_total_calls(void) {
    number_calls();
    vector_calls();
    rotation_calls();
    other_total_calls();
}

#endif
