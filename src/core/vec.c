// The public vector arithmetic. A vector in the plane is treated as one in space with no z.
#include "core/sum.h"
#include "core/vec3.h"

idem_vec2 idem_vec2_of(idem_fx x, idem_fx y) {
    return (idem_vec2){x, y};
}

idem_vec3 idem_vec3_of(idem_fx x, idem_fx y, idem_fx z) {
    return (idem_vec3){x, y, z};
}

idem_pose2 idem_pose2_at(idem_vec2 position) {
    return (idem_pose2){position, 0};
}

idem_pose3 idem_pose3_at(idem_vec3 position) {
    return (idem_pose3){position, {0, 0, 0, FX_ONE}};
}

idem_vec3 idem_vec3_from_xy(idem_vec2 v) {
    return vec3_from2(v);
}

idem_vec2 idem_vec3_xy(idem_vec3 v) {
    return vec3_xy(v);
}

idem_vec2 idem_vec2_add(idem_vec2 a, idem_vec2 b) {
    return (idem_vec2){fx_add_sat(a.x, b.x), fx_add_sat(a.y, b.y)};
}

idem_vec3 idem_vec3_add(idem_vec3 a, idem_vec3 b) {
    return (idem_vec3){fx_add_sat(a.x, b.x), fx_add_sat(a.y, b.y), fx_add_sat(a.z, b.z)};
}

idem_vec2 idem_vec2_sub(idem_vec2 a, idem_vec2 b) {
    return (idem_vec2){idem_fx_sub(a.x, b.x), idem_fx_sub(a.y, b.y)};
}

idem_vec3 idem_vec3_sub(idem_vec3 a, idem_vec3 b) {
    return (idem_vec3){idem_fx_sub(a.x, b.x), idem_fx_sub(a.y, b.y), idem_fx_sub(a.z, b.z)};
}

idem_vec2 idem_vec2_negate(idem_vec2 v) {
    return idem_vec2_sub((idem_vec2){0, 0}, v);
}

idem_vec3 idem_vec3_negate(idem_vec3 v) {
    return idem_vec3_sub(VEC3_ZERO, v);
}

idem_vec2 idem_vec2_left(idem_vec2 v) {
    return (idem_vec2){idem_fx_negate(v.y), v.x};
}

idem_vec2 idem_vec2_scale(idem_vec2 v, idem_fx factor) {
    return (idem_vec2){fx_mul_sat(v.x, factor), fx_mul_sat(v.y, factor)};
}

idem_vec3 idem_vec3_scale(idem_vec3 v, idem_fx factor) {
    return (idem_vec3){fx_mul_sat(v.x, factor), fx_mul_sat(v.y, factor), fx_mul_sat(v.z, factor)};
}

idem_vec2 idem_vec2_lerp(idem_vec2 a, idem_vec2 b, idem_fx t) {
    return (idem_vec2){idem_fx_lerp(a.x, b.x, t), idem_fx_lerp(a.y, b.y, t)};
}

idem_vec3 idem_vec3_lerp(idem_vec3 a, idem_vec3 b, idem_fx t) {
    return (idem_vec3){idem_fx_lerp(a.x, b.x, t), idem_fx_lerp(a.y, b.y, t), idem_fx_lerp(a.z, b.z, t)};
}

idem_fx idem_vec2_dot(idem_vec2 a, idem_vec2 b) {
    return add_products(a.x, b.x, a.y, b.y);
}

idem_fx idem_vec3_dot(idem_vec3 a, idem_vec3 b) {
    return sum_to_fx(sum_add(sum_add(sum_product(a.x, b.x), sum_product(a.y, b.y)), sum_product(a.z, b.z)));
}

idem_fx idem_vec2_cross(idem_vec2 a, idem_vec2 b) {
    return sub_products(a.x, b.y, a.y, b.x);
}

idem_vec3 idem_vec3_cross(idem_vec3 a, idem_vec3 b) {
    return (idem_vec3){sub_products(a.y, b.z, a.z, b.y), sub_products(a.z, b.x, a.x, b.z),
                       sub_products(a.x, b.y, a.y, b.x)};
}

ALWAYS_INLINE struct sum squared_distance(idem_vec3 a, idem_vec3 b) {
    return sum_add(sum_add(sum_squared_gap(a.x, b.x), sum_squared_gap(a.y, b.y)), sum_squared_gap(a.z, b.z));
}

idem_fx idem_vec3_distance(idem_vec3 a, idem_vec3 b) {
    return idm_wide_sqrt(sum_total(squared_distance(a, b)));
}

idem_fx idem_vec2_distance(idem_vec2 a, idem_vec2 b) {
    return idem_vec3_distance(vec3_from2(a), vec3_from2(b));
}

idem_fx idem_vec3_length(idem_vec3 v) {
    return idem_vec3_distance(v, VEC3_ZERO);
}

idem_fx idem_vec2_length(idem_vec2 v) {
    return idem_vec3_length(vec3_from2(v));
}

bool idem_vec3_is_within(idem_vec3 a, idem_vec3 b, idem_fx distance) {
    struct sum excess = sum_sub(squared_distance(a, b), sum_product(distance, distance));
    return distance >= 0 && wide_sign(sum_total(excess)) <= 0;
}

bool idem_vec2_is_within(idem_vec2 a, idem_vec2 b, idem_fx distance) {
    return idem_vec3_is_within(vec3_from2(a), vec3_from2(b), distance);
}

int idem_vec3_compare_distances(idem_vec3 from, idem_vec3 a, idem_vec3 b) {
    return wide_sign(sum_total(sum_sub(squared_distance(from, a), squared_distance(from, b))));
}

int idem_vec2_compare_distances(idem_vec2 from, idem_vec2 a, idem_vec2 b) {
    return idem_vec3_compare_distances(vec3_from2(from), vec3_from2(a), vec3_from2(b));
}
