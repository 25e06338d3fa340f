// The camera helpers against closed forms.
#include "dynamics/lab.h"
#include "idem/camera.h"

#include <string.h>

static idem_arm_end reach(const lab *t, const idem_spring_arm *arm, vec pivot, vec direction) {
    idem_arm_end end;
    OK(idem_spring_arm_reach(t->world, arm, fixed3(pivot), fixed3(direction), &end, NULL));
    return end;
}

TestInBoth(camera, an_arm_stops_a_margin_short_of_a_wall) {
    idem_body wall = STATIC(t, BOX(1, 50, 50), .at = {3, 0, 0}); // its face is at x = 2
    uint64_t hash = idem_world_hash(t->world);
    idem_spring_arm arm = idem_spring_arm_default();
    const double radii[] = {0, 0.25};
    EACH (i, radii) {
        arm.radius = FIXED(radii[i]);
        // Steps so small that some put the wall within the margin beyond the arm's length.
        for (int degrees = 0; degrees < 180; degrees++) {
            lab_note("radius %g at %d degrees", radii[i], degrees);
            vec along = {cos(degrees * DEGREES), sin(degrees * DEGREES), 0};
            double wanted = degrees < 90 ? fmin(4, (2 - radii[i]) / along.x - 0.1) : 4;
            idem_arm_end end = reach(t, &arm, V(0, 1, 0), vec_scale(along, 7));
            NEAR(REAL(end.length), wanted, 1e-3);
            NEAR_VEC(vec_of(end.position), vec_add(V(0, 1, 0), vec_scale(along, wanted)), 1e-3);
            cr_assert(idem_body_equal(end.hit.body, wanted < 4 ? wall : (idem_body){0}), "%s", lab_noted());
        }
    }
    arm.radius = 0;
    cr_assert_eq(reach(t, &arm, V(1.95, 0, 0), V(1, 0, 0)).length, 0, "it went behind its pivot");
    cr_assert_eq(idem_world_hash(t->world), hash);
}

TestInBoth(camera, an_arm_sees_only_its_mask) {
    STATIC(t, BALL(0.25, .sensor = true), .at = {0.5, 0, 0});
    idem_body first = STATIC(t, BALL(0.25), .at = {1.25, 0, 0});
    STATIC(t, BALL(0.25, .layers = 2), .at = {2.25, 0, 0});
    DYNAMIC(t, BALL(0.25), .at = {3.25, 0, 0});
    const struct {
        uint64_t mask;
        idem_body ignored;
        double length;
    } cases[] = {{3, {0}, 0.9}, {2, {0}, 1.9}, {3, first, 1.9}, {1, first, 2.9}, {4, {0}, 4}};
    EACH (i, cases) {
        idem_spring_arm arm = idem_spring_arm_default();
        arm.mask = cases[i].mask;
        arm.ignored = cases[i].ignored;
        NEAR(REAL(reach(t, &arm, V(0, 0, 0), V(1, 0, 0)).length), cases[i].length, 1e-6);
    }
}

static void expect_refusal(const idem_world *world, const idem_spring_arm *arm, idem_vec3 pivot,
                           idem_vec3 direction, const char *cause) {
    idem_arm_end end = {.length = 7};
    idem_error error;
    cr_assert_eq(idem_spring_arm_reach(world, arm, pivot, direction, &end, &error), IDEM_INVALID, "%s",
                 cause);
    cr_assert(strstr(error.message, cause) && end.length == 7, "%s", error.message);
}

TestInBoth(camera, an_arm_refuses_bad_arguments) {
    idem_spring_arm arm = idem_spring_arm_default(), bad[4] = {arm, arm, arm, arm};
    const char *causes[4] = {"arm.length", "arm.margin", "arm.radius", "arm"};
    bad[0].length = IDEM_FX_MAX;
    bad[1].margin = bad[2].radius = -1;
    bad[3].size = 0;
    idem_vec3 zero = {0}, x = IDEM_VEC3(1, 0, 0);
    EACH (i, bad) {
        expect_refusal(t->world, &bad[i], zero, x, causes[i]);
    }
    expect_refusal(NULL, &arm, zero, x, "world");
    expect_refusal(t->world, NULL, zero, x, "arm");
    expect_refusal(t->world, &arm, zero, zero, "direction");
    expect_refusal(t->world, &arm, (idem_vec3){INT64_MIN, 0, 0}, x, "pivot.x");
    if (t->d == 2) {
        expect_refusal(t->world, &arm, zero, IDEM_VEC3(1, 0, 1), "direction.z");
    }
    cr_assert_eq(idem_spring_arm_reach(t->world, &arm, zero, x, NULL, NULL), IDEM_INVALID);
}

static vec offsets_of(idem_shake shake) {
    idem_angles angles = idem_shake_offsets(&shake);
    return V(REAL(angles.yaw), REAL(angles.pitch), REAL(angles.roll));
}

Test(camera, trauma_decays_in_a_line_and_stays_in_range) {
    idem_shake shake = idem_shake_seeded(1);
    shake.decay = IDEM_FX(0.8);
    idem_shake_add(&shake, IDEM_FX(0.7));
    idem_shake_add(&shake, IDEM_FX_MAX);
    idem_shake_advance(&shake, IDEM_FX(-1));
    for (int frame = 0; frame < 100; frame++) {
        NEAR(REAL(shake.trauma), fmax(0, 1 - 0.8 * frame / 60), 1e-7);
        NEAR(REAL(shake.phase), 15.0 * frame / 60, 1e-6);
        idem_shake_advance(&shake, IDEM_FX(1.0 / 60));
    }
    NEAR_VEC(offsets_of(shake), V(0, 0, 0), 0);
    idem_shake_advance(&shake, IDEM_FX_MAX);
    idem_fx phase = shake.phase;
    idem_shake_advance(&shake, IDEM_FX(0.01));
    cr_assert_neq(shake.phase, phase, "it froze");
    idem_shake_add(NULL, 1);
    idem_shake_advance(NULL, 1);
    cr_assert_eq(idem_shake_offsets(NULL).yaw, 0);
}

Test(camera, offsets_are_trauma_squared_times_maximum_times_noise) {
    // With a trauma and maxima of 1, the offsets are the noise itself.
    idem_shake unit = idem_shake_seeded(5);
    unit.maximum = (idem_angles){IDEM_FX_ONE, IDEM_FX_ONE, IDEM_FX_ONE};
    unit.trauma = IDEM_FX_ONE;
    unit.decay = 0;
    unit.frequency = IDEM_FX(64); // the frame rate, so every phase is whole
    double power = 0, between_axes = 0, between_seeds = 0;
    for (int frame = 0; frame < 4000; frame++) {
        idem_shake_advance(&unit, IDEM_FX(1.0 / 64));
        vec noise = offsets_of(unit);
        NEAR(fmax(fabs(noise.x), fmax(fabs(noise.y), fabs(noise.z))), 0, 1);
        idem_shake other = unit;
        other.phase += IDEM_FX(0.001);
        NEAR_VEC(offsets_of(other), noise, 0.01);
        other.phase = unit.phase;
        other.seed++;
        power += vec_dot(noise, noise) / 4000;
        between_axes += vec_dot(noise, V(noise.y, noise.z, noise.x)) / 4000;
        between_seeds += vec_dot(noise, offsets_of(other)) / 4000;

        other.seed = unit.seed;
        other.maximum = (idem_angles){IDEM_FX(0.1), IDEM_FX(0.2), IDEM_FX(0.4)};
        double trauma = frame / 4000.0;
        other.trauma = FIXED(trauma);
        NEAR_VEC(offsets_of(other),
                 vec_scale(V(0.1 * noise.x, 0.2 * noise.y, 0.4 * noise.z), trauma * trauma), 1e-8);
    }
    cr_assert_gt(power, 0.1);
    NEAR(between_axes / power, 0, 0.06);
    NEAR(between_seeds / power, 0, 0.06);
}

Test(camera, up_axes_convert_vectors_and_orientations_alike) {
    NEAR_VEC(vec_of(idem_vec3_swap_yz(IDEM_VEC3(1, 2, 3))), V(1, 3, 2), 0);
    NEAR_VEC(vec_of(idem_vec3_to_z_up(IDEM_VEC3(1, 2, 3))), V(1, -3, 2), 0);
    NEAR_VEC(vec_of(idem_vec3_to_y_up(IDEM_VEC3(1, -3, 2))), V(1, 2, 3), 0);
    const struct {
        idem_vec3 (*vector)(idem_vec3);
        idem_quat (*orientation)(idem_quat);
    } ways[] = {{idem_vec3_swap_yz, idem_quat_swap_yz},
                {idem_vec3_to_z_up, idem_quat_to_z_up},
                {idem_vec3_to_y_up, idem_quat_to_y_up}};
    lab dice = {.d = 3, .random = 1};
    for (int i = 0; i < 100; i++) {
        vec v = lab_random_vec(&dice, 3), turn = lab_random_vec(&dice, 2);
        idem_quat q = fixed_pose3(v, turn).rotation;
        EACH (way, ways) {
            NEAR_VEC(vec_of(idem_quat_apply(ways[way].orientation(q), ways[way].vector(fixed3(v)))),
                     vec_of(ways[way].vector(fixed3(vec_turn(v, turn)))), 1e-7);
        }
        NEAR_VEC(vec_of(idem_quat_apply(idem_quat_y_up_to_z_up_turn(), fixed3(v))), V(v.x, -v.z, v.y), 1e-7);
    }
}

Test(camera, fields_of_view_scale_the_tangent) {
    const double aspects[] = {0.1, 9.0 / 16, 1, 4.0 / 3, 16.0 / 9, 32.0 / 9};
    EACH (i, aspects) {
        for (int degrees = 0; degrees <= 180; degrees += 5) {
            double vertical = degrees * DEGREES, horizontal = 2 * atan(aspects[i] * tan(vertical / 2));
            NEAR(REAL(idem_fov_horizontal(FIXED(vertical), FIXED(aspects[i]))), horizontal, 2e-8);
            NEAR(REAL(idem_fov_vertical(FIXED(horizontal), FIXED(aspects[i]))), vertical, 2e-8);
        }
    }
    NEAR(REAL(idem_fov_horizontal(IDEM_FX_MAX, IDEM_FX_ONE)), PI, 1e-8);
    NEAR(REAL(idem_fov_horizontal(INT64_MIN, IDEM_FX_MAX)), 0, 0);
    NEAR(REAL(idem_fov_horizontal(IDEM_FX_ONE, INT64_MIN)), 0, 0);
}

Test(camera, poses_go_straight_and_turn_the_shorter_way) {
    const vec from = {1, 2, 3}, way = {4, -8, 2}, axis = {2.0 / 7, 3.0 / 7, 6.0 / 7}, probe = {1, 0, 0};
    const vec to = vec_add(from, way);
    for (int eighths = 0; eighths <= 8; eighths++) {
        // From 170 degrees to -150 is 40 degrees forwards, through 180.
        double t = eighths / 8.0, angle = (170 + 40 * t) * DEGREES;
        vec at = vec_add(from, vec_scale(way, t));
        idem_pose2 flat = idem_pose2_interpolate((idem_pose2){fixed2(from), FIXED(170 * DEGREES)},
                                                 (idem_pose2){fixed2(to), FIXED(-150 * DEGREES)}, FIXED(t));
        NEAR_VEC(vec_of(idem_vec3_from_xy(flat.position)), V(at.x, at.y, 0), 0);
        NEAR(remainder(REAL(flat.angle) - angle, 2 * PI), 0, 1e-8);
        NEAR(REAL(flat.angle), 0, PI + 1e-9);
        idem_pose3 solid = idem_pose3_interpolate(fixed_pose3(from, vec_scale(axis, 170 * DEGREES)),
                                                  fixed_pose3(to, vec_scale(axis, -150 * DEGREES)), FIXED(t));
        NEAR_VEC(vec_of(solid.position), at, 0);
        NEAR_VEC(vec_of(idem_quat_apply(solid.rotation, fixed3(probe))),
                 vec_turn(probe, vec_scale(axis, angle)), 1e-7);
    }
}
