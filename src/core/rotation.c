// The public rotations and poses. Wherever the engine's own inline forms are defined, these have their bits.
#include "core/series.h"
#include "core/sum.h"
#include "core/vec3.h"

idem_fx idem_rot2_to_angle(idem_rot2 r) {
    return idem_fx_atan2(r.sin, r.cos);
}

idem_rot2 idem_rot2_inverse(idem_rot2 r) {
    return (idem_rot2){r.cos, idem_fx_negate(r.sin)};
}

idem_vec2 idem_rot2_apply(idem_rot2 r, idem_vec2 v) {
    return (idem_vec2){sub_products(r.cos, v.x, r.sin, v.y), add_products(r.sin, v.x, r.cos, v.y)};
}

idem_rot2 idem_rot2_mul(idem_rot2 a, idem_rot2 b) {
    idem_vec2 turned = idem_rot2_apply(a, (idem_vec2){b.cos, b.sin});
    return (idem_rot2){turned.x, turned.y};
}

static idem_quat from_half_angle(idem_vec3 axis, idem_fx half_angle) {
    idem_rot2 half = idem_rot2_from_angle(half_angle);
    idem_vec3 v = vec3_scale(idem_vec3_normalize(axis), half.sin);
    return (idem_quat){v.x, v.y, v.z, half.cos};
}

idem_quat idem_quat_from_axis_angle(idem_vec3 axis, idem_fx angle) {
    return vec3_is_zero(axis) ? QUAT_IDENTITY : from_half_angle(axis, angle / 2);
}

#define ONE_OVER(n) ((INT64_C(1) << 62) / (n))

// sin(h) / h and cos(h) as series in -h², in Q62.
static const int64_t sine_terms[] = {ONE_OVER(1),    ONE_OVER(6),      ONE_OVER(120),
                                     ONE_OVER(5040), ONE_OVER(362880), ONE_OVER(39916800)};
static const int64_t cosine_terms[] = {ONE_OVER(1),   ONE_OVER(2),     ONE_OVER(24),
                                       ONE_OVER(720), ONE_OVER(40320), ONE_OVER(3628800)};

// With no component above 1/2, the squared half angle needs neither a root nor a wide.
ALWAYS_INLINE idem_quat from_small_rotation_vector(idem_vec3 v, int terms) {
    int64_t z = -(int64_t)(((uint64_t)(v.x * v.x) + (uint64_t)(v.y * v.y) + (uint64_t)(v.z * v.z)) / 4);
    idem_fx factor = fx_round_shift(power_series(sine_terms, terms, z), 30);
    idem_fx cosine = fx_round_shift(power_series(cosine_terms, terms, z), 30);
    return (idem_quat){fx_round_shift(v.x * factor, 33), fx_round_shift(v.y * factor, 33),
                       fx_round_shift(v.z * factor, 33), cosine};
}

ALWAYS_INLINE wide quarter_square(idem_fx x) {
    return wide_floor_shift(wide_mul(x, x), 2);
}

idem_quat idem_quat_from_rotation_vector(idem_vec3 v) {
    uint64_t bits = i64_magnitude(v.x) | i64_magnitude(v.y) | i64_magnitude(v.z);
    if (bits < FX_ONE / 32) {
        return from_small_rotation_vector(v, 3);
    }
    if (bits < FX_ONE / 2) {
        return from_small_rotation_vector(v, 6);
    }
    wide half_squared = wide_add(wide_add(quarter_square(v.x), quarter_square(v.y)), quarter_square(v.z));
    return from_half_angle(v, idm_wide_sqrt(half_squared));
}

// The same rotation with a largest component of 61 bits, so that its vector part has an exact enough length.
static idem_quat enlarged(idem_quat q) {
    int bits = bit_length(i64_magnitude(q.x) | i64_magnitude(q.y) | i64_magnitude(q.z) | i64_magnitude(q.w));
    if (bits > 61) {
        return (idem_quat){q.x / 8, q.y / 8, q.z / 8, q.w / 8};
    }
    int64_t factor = INT64_C(1) << (61 - bits);
    return (idem_quat){q.x * factor, q.y * factor, q.z * factor, q.w * factor};
}

idem_vec3 idem_quat_to_rotation_vector(idem_quat q) {
    int64_t direction = q.w < 0 ? -1 : 1;
    q = enlarged(q);
    int64_t sine = vec3_length((idem_vec3){q.x, q.y, q.z});
    int64_t half_angle = idm_first_quadrant_angle((uint64_t)sine, i64_magnitude(q.w)); // Q61
    wide divisor = wide_mul(sine, direction * (1 << 28));
    return (idem_vec3){idm_wide_ratio(wide_mul(q.x, half_angle), divisor, 0),
                       idm_wide_ratio(wide_mul(q.y, half_angle), divisor, 0),
                       idm_wide_ratio(wide_mul(q.z, half_angle), divisor, 0)};
}

// Far beyond unit length, but short enough that the product of two components fits.
static idem_quat bounded(idem_quat q) {
    idem_fx limit = FX_INT(16384);
    return (idem_quat){fx_clamp(q.x, -limit, limit), fx_clamp(q.y, -limit, limit),
                       fx_clamp(q.z, -limit, limit), fx_clamp(q.w, -limit, limit)};
}

idem_quat idem_quat_inverse(idem_quat q) {
    return (idem_quat){idem_fx_negate(q.x), idem_fx_negate(q.y), idem_fx_negate(q.z), q.w};
}

idem_quat idem_quat_mul(idem_quat a, idem_quat b) {
    return quat_mul(bounded(a), bounded(b));
}

idem_vec3 idem_quat_apply(idem_quat q, idem_vec3 v) {
    struct mat3 rows = mat3_from_quat(quat_inverse(bounded(q)));
    return (idem_vec3){idem_vec3_dot(rows.x, v), idem_vec3_dot(rows.y, v), idem_vec3_dot(rows.z, v)};
}

idem_quat idem_quat_slerp(idem_quat a, idem_quat b, idem_fx t) {
    idem_vec3 turn = idem_quat_to_rotation_vector(idem_quat_mul(b, idem_quat_inverse(a)));
    return idem_quat_mul(idem_quat_from_rotation_vector(idem_vec3_scale(turn, t)), a);
}

idem_vec2 idem_pose2_apply(idem_pose2 pose, idem_vec2 point) {
    return idem_vec2_add(pose.position, idem_rot2_apply(idem_rot2_from_angle(pose.angle), point));
}

idem_vec3 idem_pose3_apply(idem_pose3 pose, idem_vec3 point) {
    return idem_vec3_add(pose.position, idem_quat_apply(pose.rotation, point));
}

idem_vec2 idem_pose2_unapply(idem_pose2 pose, idem_vec2 point) {
    idem_rot2 back = idem_rot2_inverse(idem_rot2_from_angle(pose.angle));
    return idem_rot2_apply(back, idem_vec2_sub(point, pose.position));
}

idem_vec3 idem_pose3_unapply(idem_pose3 pose, idem_vec3 point) {
    return idem_quat_apply(idem_quat_inverse(pose.rotation), idem_vec3_sub(point, pose.position));
}

idem_pose2 idem_pose2_mul(idem_pose2 outer, idem_pose2 inner) {
    idem_fx angle = idem_fx_wrap_angle(outer.angle) + idem_fx_wrap_angle(inner.angle);
    return (idem_pose2){idem_pose2_apply(outer, inner.position), idem_fx_wrap_angle(angle)};
}

idem_pose3 idem_pose3_mul(idem_pose3 outer, idem_pose3 inner) {
    return (idem_pose3){idem_pose3_apply(outer, inner.position),
                        idem_quat_mul(outer.rotation, inner.rotation)};
}

idem_pose2 idem_pose2_inverse(idem_pose2 pose) {
    return (idem_pose2){idem_pose2_unapply(pose, (idem_vec2){0, 0}), -idem_fx_wrap_angle(pose.angle)};
}

idem_pose3 idem_pose3_inverse(idem_pose3 pose) {
    return (idem_pose3){idem_pose3_unapply(pose, VEC3_ZERO), idem_quat_inverse(pose.rotation)};
}
