// The benchmark's judge of quality, on arrangements whose answers follow from geometry.
#include "bench/quality.h"

#include <criterion/criterion.h>
#include <math.h>

static const bench_body ball = {.form = BENCH_BALL, .radius = 0.25};
static const bench_body capsule = {.form = BENCH_CAPSULE, .radius = 0.25, .half_length = 1};
static const bench_body box = {.form = BENCH_BOX, .half_extents = {0.5, 0.5, 0.5}};

static bench_pose turned(double x, double y, double z, bench_vec axis, double degrees) {
    double half = degrees * acos(-1) / 360, s = sin(half);
    return bench_pose3((bench_vec){x, y, z}, axis.x * s, axis.y * s, axis.z * s, cos(half));
}

static bench_pose about_x(double x, double y, double degrees) {
    return turned(x, y, 0, (bench_vec){1, 0, 0}, degrees);
}

static bench_pose about_z(double x, double y, double degrees) {
    return turned(x, y, 0, (bench_vec){0, 0, 1}, degrees);
}

static bench_quality judge(int dimensions, bench_body a, bench_pose at_a, bench_body b, bench_pose at_b) {
    bench_body bodies[] = {a, b};
    bench_scene scene = {.dimensions = dimensions, .half_width = 10, .bodies = bodies, .body_count = 2};
    return bench_judge(&scene, (bench_pose[]){at_a, at_b});
}

static void expect_overlap(int dimensions, bench_body a, bench_pose at_a, bench_body b, bench_pose at_b,
                           double wanted) {
    cr_expect_float_eq(judge(dimensions, a, at_a, b, at_b).overlap, wanted, 1e-6);
    cr_expect_float_eq(judge(dimensions, b, at_b, a, at_a).overlap, wanted, 1e-6);
}

Test(bench_quality, overlaps_in_the_plane) {
    bench_pose base = about_z(0, 1, 0);
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        expect_overlap(dimensions, ball, base, ball, about_z(0.24, 1.32, 0), 0.1);
        expect_overlap(dimensions, box, base, ball, about_z(0.62, 1.66, 0), 0.05);
        expect_overlap(dimensions, box, base, ball, about_z(0, 1.4, 0), 0.35);
        expect_overlap(dimensions, box, base, capsule, about_z(0.9, 1.7, 90), 0.05);
        expect_overlap(dimensions, box, base, box, about_z(0, 2.2, 45), sqrt(0.5) - 0.7);
        expect_overlap(dimensions, box, base, box, about_z(0, 2.25, 45), 0);
    }
}

Test(bench_quality, overlaps_of_crossed_edges) {
    expect_overlap(3, capsule, about_z(0, 1, 90), capsule, about_x(0.3, 1.45, 90), 0.05);
    expect_overlap(3, box, about_z(0, 1, 45), box, about_x(0, 2.4, 45), sqrt(2) - 1.4);
}

Test(bench_quality, sinking_drifting_and_lost_bodies) {
    bench_body top = box;
    top.position = (bench_vec){0, 5, 0};
    bench_quality quality = judge(3, ball, about_z(0, 1, 0), top, turned(0.3, 4.75, 0.4, (bench_vec){0}, 0));
    cr_expect_float_eq(quality.sink, 0.25, 1e-12);
    cr_expect_float_eq(quality.drift, 0.5, 1e-12);
    cr_expect_eq(quality.lost, 0);
    cr_expect_eq(judge(2, ball, about_z(0, -0.1, 0), ball, about_z(10.1, 1, 0)).lost, 2);
    cr_expect_eq(judge(2, ball, about_z(0, 1, 0), ball, about_z(NAN, 1, 0)).lost, 1);
}

Test(bench_quality, a_joint_has_a_gap_and_its_bodies_no_overlap) {
    bench_body bodies[2] = {box, box};
    bench_joint joint = {.bodies = {0, 1}, .frames = {{.anchor = {1, 0, 0}}, {.anchor = {0, 0.25, 0}}}};
    bench_scene scene = {.dimensions = 2,
                         .half_width = 9,
                         .bodies = bodies,
                         .body_count = 2,
                         .joints = &joint,
                         .joint_count = 1};
    const bench_pose poses[2] = {bench_pose2(0, 1, 0, 1), bench_pose2(0.3, 1.35, 1, 0)};
    cr_expect_float_eq(bench_widest_gap(&scene, poses), 0.5, 1e-9);
    cr_expect_float_eq(bench_judge(&scene, poses).overlap, 0, 1e-9);
}

Test(bench_quality, a_tally_has_a_mean_a_standard_error_and_a_worst) {
    bench_tally tally = {0};
    for (int value = 1; value <= 5; value++) {
        bench_count(&tally, 10 * (2 * value % 5 + 1));
    }
    cr_expect_float_eq(tally.worst, 50, 1e-12);
    cr_expect_float_eq(bench_mean(&tally), 30, 1e-12);
    cr_expect_float_eq(bench_standard_error(&tally), sqrt(250.0 / 5), 1e-9);
}
