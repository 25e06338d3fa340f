// Vectors, rotations and poses in two and three dimensions.
//
// As in fx.h, every function is defined for every argument, rounds alike for both signs and saturates.
// Sums of products are exact until their one rounding.
#ifndef IDEM_VEC_H
#define IDEM_VEC_H

#include "fx.h"

// Vectors of constants, such as IDEM_VEC2(0, -9.81). For numbers that are idem_fx already, use idem_vec2_of.
#define IDEM_VEC2(x, y) IDEM_LITERAL(idem_vec2, IDEM_FX(x), IDEM_FX(y))
#define IDEM_VEC3(x, y, z) IDEM_LITERAL(idem_vec3, IDEM_FX(x), IDEM_FX(y), IDEM_FX(z))

#define IDEM_ROT2_IDENTITY IDEM_LITERAL(idem_rot2, IDEM_FX_ONE, 0)
#define IDEM_QUAT_IDENTITY IDEM_LITERAL(idem_quat, 0, 0, 0, IDEM_FX_ONE)

IDEM_BEGIN_C

// ---- Vectors in the plane ----

IDEM_API idem_vec2 idem_vec2_of(idem_fx x, idem_fx y);
IDEM_API idem_vec2 idem_vec2_add(idem_vec2 a, idem_vec2 b);
IDEM_API idem_vec2 idem_vec2_sub(idem_vec2 a, idem_vec2 b);
IDEM_API idem_vec2 idem_vec2_negate(idem_vec2 v);
IDEM_API idem_vec2 idem_vec2_left(idem_vec2 v); // a quarter turn counter-clockwise
IDEM_API idem_vec2 idem_vec2_scale(idem_vec2 v, idem_fx factor);
IDEM_API idem_vec2 idem_vec2_lerp(idem_vec2 a, idem_vec2 b, idem_fx t);
IDEM_API idem_fx idem_vec2_dot(idem_vec2 a, idem_vec2 b);
IDEM_API idem_fx idem_vec2_cross(idem_vec2 a, idem_vec2 b);

// Correctly rounded, from one raw unit up. Prefer them to squared lengths, which saturate beyond 46,340.
IDEM_API idem_fx idem_vec2_length(idem_vec2 v);
IDEM_API idem_fx idem_vec2_distance(idem_vec2 a, idem_vec2 b);

// Whether the points are at most `distance` apart: exact at any size, and with no square root.
IDEM_API bool idem_vec2_is_within(idem_vec2 a, idem_vec2 b, idem_fx distance);

// -1 if `a` is the nearer to `from`, 1 if `b` is, and 0 in a tie. Exact at any size.
IDEM_API int idem_vec2_compare_distances(idem_vec2 from, idem_vec2 a, idem_vec2 b);

// The direction of any vector, however short or long, to within a raw unit. Zero for zero.
IDEM_API idem_vec2 idem_vec2_normalize(idem_vec2 v);

// ---- Vectors in space: as those in the plane ----

IDEM_API idem_vec3 idem_vec3_of(idem_fx x, idem_fx y, idem_fx z);
IDEM_API idem_vec3 idem_vec3_from_xy(idem_vec2 v); // with z = 0
IDEM_API idem_vec2 idem_vec3_xy(idem_vec3 v);

IDEM_API idem_vec3 idem_vec3_add(idem_vec3 a, idem_vec3 b);
IDEM_API idem_vec3 idem_vec3_sub(idem_vec3 a, idem_vec3 b);
IDEM_API idem_vec3 idem_vec3_negate(idem_vec3 v);
IDEM_API idem_vec3 idem_vec3_scale(idem_vec3 v, idem_fx factor);
IDEM_API idem_vec3 idem_vec3_lerp(idem_vec3 a, idem_vec3 b, idem_fx t);
IDEM_API idem_fx idem_vec3_dot(idem_vec3 a, idem_vec3 b);
IDEM_API idem_vec3 idem_vec3_cross(idem_vec3 a, idem_vec3 b);
IDEM_API idem_fx idem_vec3_length(idem_vec3 v);
IDEM_API idem_fx idem_vec3_distance(idem_vec3 a, idem_vec3 b);
IDEM_API bool idem_vec3_is_within(idem_vec3 a, idem_vec3 b, idem_fx distance);
IDEM_API int idem_vec3_compare_distances(idem_vec3 from, idem_vec3 a, idem_vec3 b);
IDEM_API idem_vec3 idem_vec3_normalize(idem_vec3 v);

// ---- Rotations in the plane ----

// Has the bits of idem_fx_cos and idem_fx_sin, for the cost of one.
IDEM_API idem_rot2 idem_rot2_from_angle(idem_fx angle);
IDEM_API idem_fx idem_rot2_to_angle(idem_rot2 r);
IDEM_API idem_rot2 idem_rot2_inverse(idem_rot2 r);
IDEM_API idem_rot2 idem_rot2_mul(idem_rot2 a, idem_rot2 b);
IDEM_API idem_vec2 idem_rot2_apply(idem_rot2 r, idem_vec2 v);

// ---- Rotations in space, by the right-hand rule ----

// Of unit length, whatever the length was. The identity for zero.
IDEM_API idem_quat idem_quat_normalize(idem_quat q);

// The axis may have any length. The identity if it has none.
IDEM_API idem_quat idem_quat_from_axis_angle(idem_vec3 axis, idem_fx angle);

// A rotation vector is the axis times the angle, such as a spin times a time. Both keep tiny angles. The
// second goes the shorter way round, and takes a quaternion of any length.
IDEM_API idem_quat idem_quat_from_rotation_vector(idem_vec3 v);
IDEM_API idem_vec3 idem_quat_to_rotation_vector(idem_quat q);

IDEM_API idem_quat idem_quat_inverse(idem_quat q);

// First b, then a. Rounding adds up over a long chain of products: normalise now and then.
IDEM_API idem_quat idem_quat_mul(idem_quat a, idem_quat b);
IDEM_API idem_vec3 idem_quat_apply(idem_quat q, idem_vec3 v);

// From `a` at t = 0 to `b` at t = 1, the shorter way round and at a steady rate.
IDEM_API idem_quat idem_quat_slerp(idem_quat a, idem_quat b, idem_fx t);

// ---- Poses ----

// Not turned. A quaternion of all zeros is no rotation, and is refused.
IDEM_API idem_pose2 idem_pose2_at(idem_vec2 position);
IDEM_API idem_pose3 idem_pose3_at(idem_vec3 position);

// A point of the pose's own frame in the frame that the pose is given in, and back.
IDEM_API idem_vec2 idem_pose2_apply(idem_pose2 pose, idem_vec2 point);
IDEM_API idem_vec2 idem_pose2_unapply(idem_pose2 pose, idem_vec2 point);
IDEM_API idem_vec3 idem_pose3_apply(idem_pose3 pose, idem_vec3 point);
IDEM_API idem_vec3 idem_pose3_unapply(idem_pose3 pose, idem_vec3 point);

// `inner`, which is given in the frame of `outer`, in the frame that `outer` is given in. Angles are wrapped.
IDEM_API idem_pose2 idem_pose2_mul(idem_pose2 outer, idem_pose2 inner);
IDEM_API idem_pose3 idem_pose3_mul(idem_pose3 outer, idem_pose3 inner);

// The pose that undoes this one.
IDEM_API idem_pose2 idem_pose2_inverse(idem_pose2 pose);
IDEM_API idem_pose3 idem_pose3_inverse(idem_pose3 pose);

IDEM_END_C
#endif
