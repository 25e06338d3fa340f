// Vectors against GMP, and rotations and poses against doubles and against the engine's inline forms.
#include "core/pose.h"
#include "reference.h"

#include <math.h>

#define ASSERT_NEAR(actual, expected, raw_units) assert_near(actual, expected, raw_units, #actual, __LINE__)
#define ASSERT_VEC3(actual, expected, raw_units) assert_vec3(actual, expected, raw_units, #actual, __LINE__)
#define ASSERT_VEC2(actual, expected, raw_units) \
    assert_vec3(vec3_from2(actual), vec3_from2(expected), raw_units, #actual, __LINE__)
#define ASSERT_QUAT(actual, expected, raw_units) assert_quat(actual, expected, raw_units, #actual, __LINE__)

static void assert_near(idem_fx actual, double expected, double raw_units, const char *what, int line) {
    if (!(fabs((double)actual - ldexp(expected, 32)) <= raw_units)) {
        cr_assert_fail("line %d: %s is %" PRId64 ", not %.2f", line, what, actual, ldexp(expected, 32));
    }
}

static void assert_vec3(idem_vec3 actual, idem_vec3 expected, int raw_units, const char *what, int line) {
    for (int axis = 0; axis < 3; axis++) {
        assert_near(idem_fx_sub(vec3_at(actual, axis), vec3_at(expected, axis)), 0, raw_units, what, line);
    }
}

static idem_vec3 vector_part(idem_quat q) {
    return (idem_vec3){q.x, q.y, q.z};
}

static void assert_quat(idem_quat actual, idem_quat expected, int raw_units, const char *what, int line) {
    assert_vec3(vector_part(actual), vector_part(expected), raw_units, what, line);
    assert_near(idem_fx_sub(actual.w, expected.w), 0, raw_units, what, line);
}

static double real(idem_fx x) {
    return idem_fx_to_double(x);
}

static double real_length(idem_vec3 v) {
    return hypot(hypot(real(v.x), real(v.y)), real(v.z));
}

static exact exact_dot(idem_vec3 a, idem_vec3 b) {
    return exact_add(exact_add(exact_product(a.x, b.x), exact_product(a.y, b.y)), exact_product(a.z, b.z));
}

static exact exact_squared_distance(idem_vec3 a, idem_vec3 b) {
    return exact_sub(exact_add(exact_dot(a, a), exact_dot(b, b)), exact_mul(exact_dot(a, b), exact_of(2)));
}

static idem_fx minor_of(idem_fx a, idem_fx b, idem_fx c, idem_fx d) {
    return rounded(exact_sub(exact_product(a, b), exact_product(c, d)));
}

static idem_vec3 flat(idem_vec3 v) {
    return idem_vec3_from_xy(idem_vec3_xy(v));
}

Test(vec, products_are_exact_until_one_rounding) {
    idem_random random = idem_random_seeded(1);
    for (int i = 0; i < 10000; i++) {
        idem_vec3 a = i == 0 ? (idem_vec3){INT64_MIN, INT64_MIN, INT64_MIN} : sample_vec3(&random);
        idem_vec3 b = i % 8 == 0 ? a : sample_vec3(&random);
        idem_vec3 cross = {minor_of(a.y, b.z, a.z, b.y), minor_of(a.z, b.x, a.x, b.z),
                           minor_of(a.x, b.y, a.y, b.x)};
        ASSERT_SAME(idem_vec3_dot(a, b), rounded(exact_dot(a, b)));
        ASSERT_SAME(idem_vec2_dot(vec3_xy(a), vec3_xy(b)), rounded(exact_dot(flat(a), b)));
        ASSERT_VEC3(idem_vec3_cross(a, b), cross, 0);
        ASSERT_SAME(idem_vec2_cross(vec3_xy(a), vec3_xy(b)), cross.z);
        idem_vec2 turned = {minor_of(a.x, b.x, a.y, b.y), rounded(exact_dot((idem_vec3){a.y, a.x, 0}, b))};
        ASSERT_VEC2(idem_rot2_apply((idem_rot2){a.x, a.y}, vec3_xy(b)), turned, 0);
    }
}

Test(vec, distances_are_exact_at_any_size) {
    idem_random random = idem_random_seeded(2);
    for (int i = 0; i < 5000; i++) {
        idem_vec3 from = sample_vec3(&random);
        idem_vec3 a = sample_vec3(&random);
        idem_vec3 b = {a.x ^ (i & 1), a.y ^ (i & 2), a.z};
        exact square = exact_squared_distance(from, a);
        idem_fx distance = idem_vec3_distance(from, a);
        ASSERT_SAME(distance, saturated(exact_root(square)));
        ASSERT_SAME(idem_vec3_length(a), saturated(exact_root(exact_dot(a, a))));
        ASSERT_SAME(idem_vec3_is_within(from, a, distance),
                    mpz_cmp(square, exact_product(distance, distance)) <= 0);
        ASSERT_SAME(idem_vec3_is_within(a, a, -1), false);
        ASSERT_SAME(idem_vec3_compare_distances(from, a, b),
                    mpz_sgn(exact_sub(square, exact_squared_distance(from, b))));

        distance = idem_vec2_distance(vec3_xy(from), vec3_xy(a));
        ASSERT_SAME(distance, idem_vec3_distance(flat(from), flat(a)));
        ASSERT_SAME(idem_vec2_length(vec3_xy(a)), idem_vec3_length(flat(a)));
        ASSERT_SAME(idem_vec2_is_within(vec3_xy(from), vec3_xy(a), distance),
                    idem_vec3_is_within(flat(from), flat(a), distance));
        ASSERT_SAME(idem_vec2_compare_distances(vec3_xy(from), vec3_xy(a), vec3_xy(b)),
                    idem_vec3_compare_distances(flat(from), flat(a), flat(b)));
    }
}

Test(vec, public_and_inline_forms_agree) {
    idem_random random = idem_random_seeded(3);
    for (int i = 0; i < 2000; i++) {
        idem_vec3 a = even_vec3(&random, 1 + i % 45);
        idem_vec3 b = even_vec3(&random, 1 + i % 43);
        idem_vec2 p = vec3_xy(a);
        idem_vec2 q = vec3_xy(b);
        ASSERT_VEC3(idem_vec3_add(a, b), vec3_add(a, b), 0);
        ASSERT_VEC3(idem_vec3_sub(a, b), vec3_sub(a, b), 0);
        ASSERT_VEC3(idem_vec3_negate(a), vec3_negate(a), 0);
        ASSERT_VEC3(idem_vec3_scale(a, b.z), vec3_scale(a, b.z), 0);
        ASSERT_VEC3(idem_vec3_cross(a, b), vec3_cross(a, b), 0);
        ASSERT_VEC3(idem_vec3_lerp(a, b, b.z), vec3_add(a, vec3_scale(vec3_sub(b, a), b.z)), 1);
        ASSERT_VEC3(vec3_add(vec3_min(a, b), vec3_max(a, b)), vec3_add(a, b), 0);
        ASSERT_SAME(vec3_largest(a),
                    llround(fmax(fmax(fabs((double)a.x), fabs((double)a.y)), fabs((double)a.z))));
        ASSERT_SAME(idem_vec3_dot(a, b), vec3_dot(a, b));
        ASSERT_SAME(idem_vec3_length(a), vec3_length(a));
        ASSERT_VEC2(idem_vec2_add(p, q), vec2_add(p, q), 0);
        ASSERT_VEC2(idem_vec2_sub(p, q), vec2_sub(p, q), 0);
        ASSERT_VEC2(idem_vec2_negate(p), vec2_negate(p), 0);
        ASSERT_VEC2(idem_vec2_left(p), vec2_left(p), 0);
        ASSERT_VEC2(idem_vec2_scale(p, b.z), vec2_scale(p, b.z), 0);
        ASSERT_VEC2(idem_vec2_lerp(p, q, b.z), vec3_xy(idem_vec3_lerp(a, b, b.z)), 0);
        ASSERT_SAME(idem_vec2_dot(p, q), vec2_dot(p, q));
        ASSERT_SAME(idem_vec2_cross(p, q), vec2_cross(p, q));
        ASSERT_SAME(idem_vec2_length(p), vec2_length(p));
    }
}

static void check_unit(idem_quat unit, idem_quat q) {
    double length = hypot(real_length(vector_part(q)), real(q.w));
    if (length > 0) {
        ASSERT_NEAR(unit.x, real(q.x) / length, 0.51);
        ASSERT_NEAR(unit.y, real(q.y) / length, 0.51);
        ASSERT_NEAR(unit.z, real(q.z) / length, 0.51);
        ASSERT_NEAR(unit.w, real(q.w) / length, 0.51);
    }
}

Test(vec, normalising_works_from_one_raw_unit_to_the_largest_vector) {
    idem_random random = idem_random_seeded(4);
    for (int i = 0; i < 30000; i++) {
        idem_vec3 v = i % 2 ? sample_vec3(&random) : even_vec3(&random, 1 + i / 2 % 63);
        idem_vec2 planar = idem_vec2_normalize(vec3_xy(v));
        idem_vec3 spatial = idem_vec3_normalize(v);
        check_unit((idem_quat){planar.x, planar.y, 0, 0}, (idem_quat){v.x, v.y, 0, 0});
        check_unit((idem_quat){spatial.x, spatial.y, spatial.z, 0}, (idem_quat){v.x, v.y, v.z, 0});
        ASSERT_VEC3(idem_vec3_normalize(idem_vec3_negate(v)), vec3_negate(spatial), 0);

        idem_quat q = {v.x, v.y, v.z, sample(&random)};
        idem_quat nearly = idem_quat_normalize(q);
        check_unit(nearly, q);
        nearly.w += sample_of(&random, 16);
        check_unit(idem_quat_normalize(nearly), nearly);
    }
    ASSERT_VEC2(idem_vec2_normalize(IDEM_VEC2(0, 0)), IDEM_VEC2(0, 0), 0);
    ASSERT_VEC3(idem_vec3_normalize(VEC3_ZERO), VEC3_ZERO, 0);
    ASSERT_QUAT(idem_quat_normalize((idem_quat){0}), IDEM_QUAT_IDENTITY, 0);
}

static void check_turn(idem_quat q, idem_vec3 axis, double angle, double raw_units) {
    double factor = vec3_is_zero(axis) ? 0 : sin(angle / 2) / real_length(axis);
    ASSERT_NEAR(q.x, real(axis.x) * factor, raw_units);
    ASSERT_NEAR(q.y, real(axis.y) * factor, raw_units);
    ASSERT_NEAR(q.z, real(axis.z) * factor, raw_units);
    ASSERT_NEAR(q.w, vec3_is_zero(axis) ? 1 : cos(angle / 2), raw_units);
}

Test(vec, rotation_vectors_keep_tiny_angles_and_go_the_shorter_way) {
    idem_random random = idem_random_seeded(5);
    for (int i = 0; i < 20000; i++) {
        int bits = 1 + i % 40;
        idem_vec3 v = even_vec3(&random, bits);
        idem_quat q = idem_quat_from_rotation_vector(v);
        check_turn(q, v, real_length(v), bits < 32 ? 0.65 : 2);
        idem_vec3 axis = sample_vec3(&random);
        check_turn(idem_quat_from_axis_angle(axis, v.x), axis, real(v.x), 2);

        q = i % 3 ? q : (idem_quat){axis.x, axis.y, axis.z, sample(&random)};
        double sine = real_length(vector_part(q));
        double factor = sine == 0 ? 0 : (q.w < 0 ? -2 : 2) * atan2(sine, fabs(real(q.w))) / sine;
        idem_vec3 back = idem_quat_to_rotation_vector(q);
        ASSERT_NEAR(back.x, real(q.x) * factor, 0.51);
        ASSERT_NEAR(back.y, real(q.y) * factor, 0.51);
        ASSERT_NEAR(back.z, real(q.z) * factor, 0.51);
    }
}

// Rodrigues's formula.
static idem_vec3 turned_about(idem_vec3 axis, idem_fx angle, idem_vec3 v) {
    idem_vec3 along = vec3_scale(axis, vec3_dot(axis, v));
    idem_vec3 across = vec3_scale(vec3_sub(v, along), idem_fx_from_double(cos(real(angle))));
    return vec3_add(vec3_add(along, across),
                    vec3_scale(vec3_cross(axis, v), idem_fx_from_double(sin(real(angle)))));
}

Test(vec, rotations_are_right_handed_and_steady) {
    idem_random random = idem_random_seeded(6);
    for (int i = 0; i < 2000; i++) {
        idem_vec3 axis = idem_random_direction3(&random);
        idem_vec3 v = idem_random_direction3(&random);
        idem_fx angle = idem_random_fx(&random, IDEM_FX(-3), IDEM_FX(3));
        idem_quat q = idem_quat_from_axis_angle(axis, angle);
        ASSERT_VEC3(idem_quat_apply(q, v), turned_about(axis, angle, v), 16);
        idem_rot2 r = idem_rot2_from_angle(angle);
        ASSERT_VEC2(idem_rot2_apply(r, vec3_xy(v)), vec3_xy(turned_about(IDEM_VEC3(0, 0, 1), angle, v)), 2);
        ASSERT_NEAR(idem_rot2_to_angle(idem_rot2_mul(r, idem_rot2_from_angle(-angle / 4))),
                    real(angle) * 0.75, 4);

        idem_quat start = idem_quat_from_rotation_vector(v);
        idem_quat end = idem_quat_mul(q, start);
        end = i % 2 ? end : (idem_quat){-end.x, -end.y, -end.z, -end.w};
        ASSERT_QUAT(idem_quat_slerp(start, end, IDEM_FX(0.25)),
                    idem_quat_mul(idem_quat_from_axis_angle(axis, angle / 4), start), 8);
    }
}

static idem_pose3 random_pose(idem_random *random) {
    idem_vec3 position = even_vec3(random, 32);
    return (idem_pose3){position, idem_quat_from_rotation_vector(even_vec3(random, 34))};
}

// Composing, relating and undoing, where each product of unit size may cost a few raw units.
static void check_inline_poses(int dimensions, struct pose a, struct pose b, idem_vec3 point) {
    struct pose both = pose_compose(dimensions, &a, &b);
    struct pose again = pose_relative(dimensions, &a, &both);
    struct pose identity = pose_identity(dimensions);
    idem_vec3 inner = pose_apply(dimensions, &b, point);
    ASSERT_VEC3(pose_apply(dimensions, &both, point), pose_apply(dimensions, &a, inner), 40);
    ASSERT_VEC3(pose_apply(dimensions, &again, point), inner, 40);
    ASSERT_VEC3(pose_unapply(dimensions, &b, inner), point, 40);
    ASSERT_VEC3(pose_apply(dimensions, &identity, point), point, 0);
}

Test(vec, poses_compose_and_undo_in_space) {
    idem_random random = idem_random_seeded(7);
    for (int i = 0; i < 2000; i++) {
        idem_pose3 a = random_pose(&random);
        idem_pose3 b = random_pose(&random);
        idem_vec3 point = even_vec3(&random, 32);
        struct pose first = {a.position, {.spatial = a.rotation}};
        struct pose second = {b.position, {.spatial = b.rotation}};
        check_inline_poses(3, first, second, point);
        ASSERT_VEC3(idem_pose3_apply(a, point), pose_apply(3, &first, point), 0);
        ASSERT_VEC3(idem_pose3_unapply(a, point), pose_unapply(3, &first, point), 0);
        ASSERT_VEC3(idem_pose3_apply(idem_pose3_inverse(a), point), idem_pose3_unapply(a, point), 1);
        ASSERT_VEC3(idem_pose3_mul(a, b).position, pose_compose(3, &first, &second).position, 0);
        ASSERT_QUAT(idem_pose3_mul(a, b).rotation, pose_compose(3, &first, &second).rotation.spatial, 0);
    }
}

Test(vec, poses_compose_and_undo_in_the_plane) {
    idem_random random = idem_random_seeded(8);
    for (int i = 0; i < 2000; i++) {
        idem_pose2 a = {vec3_xy(even_vec3(&random, 32)), 0};
        idem_pose2 b = {vec3_xy(even_vec3(&random, 32)), 0};
        a.angle = sample(&random);
        b.angle = sample(&random);
        idem_vec2 point = vec3_xy(even_vec3(&random, 32));
        struct pose first = {vec3_from2(a.position), {.planar = idem_rot2_from_angle(a.angle)}};
        struct pose second = {vec3_from2(b.position), {.planar = idem_rot2_from_angle(b.angle)}};
        check_inline_poses(2, first, second, vec3_from2(point));
        ASSERT_VEC2(idem_pose2_apply(a, point), vec3_xy(pose_apply(2, &first, vec3_from2(point))), 0);
        ASSERT_VEC2(idem_pose2_unapply(a, point), vec3_xy(pose_unapply(2, &first, vec3_from2(point))), 0);
        ASSERT_VEC2(idem_pose2_apply(idem_pose2_inverse(a), point), idem_pose2_unapply(a, point), 4);
        ASSERT_VEC2(idem_pose2_apply(idem_pose2_mul(a, b), point),
                    idem_pose2_apply(a, idem_pose2_apply(b, point)), 8);
    }
}

// The checked build also stops here at any overflow.
Test(vec, rotations_take_any_argument) {
    idem_random random = idem_random_seeded(9);
    for (int i = 0; i < 5000; i++) {
        idem_vec3 v = i == 0 ? (idem_vec3){INT64_MIN, INT64_MIN, INT64_MIN} : sample_vec3(&random);
        idem_quat q = {v.z, v.x, v.y, sample(&random)};
        idem_quat unit = idem_quat_from_rotation_vector(v);
        ASSERT_NEAR(quat_dot(unit, unit), 1, 6);
        ASSERT_VEC3(idem_quat_apply(IDEM_QUAT_IDENTITY, v), v, 1);
        idem_vec3 even = idem_vec3_negate(v);
        ASSERT_VEC3(idem_quat_apply(q, vec3_negate(even)), vec3_negate(idem_quat_apply(q, even)), 0);
        ASSERT_QUAT(idem_quat_slerp(unit, q, 0), unit, 0);
        idem_quat square = idem_quat_mul(q, idem_quat_inverse(q));
        ASSERT_VEC3(vector_part(square), VEC3_ZERO, 0);
    }
}
