// Joints as things in a world: sleep, collision, breaking, reading back and refusals.
#include "dynamics/rig.h"

#include <string.h>

TestInBoth(joint_life, joined_bodies_sleep_and_wake_together) {
    FLOOR(t);
    idem_body a = DYNAMIC(t, CUBE(0.5), .at = {0, 0.5});
    idem_body b = DYNAMIC(t, CUBE(0.5), .at = {5, 0.5}, .sleepless = true);
    idem_joint rope = JOINT(t, DISTANCE, a, b, .at = {0, 0.5}, .to = {5, 0.5}, .linear = {LIMITS(0, 9)});
    lab_run(t, 60);
    cr_expect(lab_awake(t, a));
    OK(idem_body_set_can_sleep(t->world, b, true));
    lab_run(t, 60);
    cr_expect(!lab_awake(t, a) && !lab_awake(t, b));
    OK(idem_joint_set_linear_motor(t->world, rope, 0, 0));
    cr_expect_not(lab_awake(t, a), "nothing changed");
    OK(lab_impulse(t, b, V(0, 1), NULL));
    cr_expect(lab_awake(t, a));
}

TestInBoth(joint_life, what_hangs_follows_its_hook_and_falls_without_it) {
    idem_body hook = KINEMATIC(t, BALL(0.1));
    idem_body lamp = DYNAMIC(t, BALL(0.3), .at = {0, -2});
    idem_joint chain = JOINT(t, DISTANCE, hook, lamp, .to = {0, -2});
    lab_run(t, 60);
    cr_assert_not(lab_awake(t, lamp));
    OK(lab_set_target(t, hook, V(0, 0.01), V(0)));
    lab_run(t, 60);
    NEAR(lab_position(t, lamp).y, -1.99, 5e-4);
    OK(lab_set_pose(t, hook, V(0, 1), V(0)));
    lab_run(t, 60);
    NEAR(lab_position(t, lamp).y, -1, 5e-4);
    OK(idem_body_set_enabled(t->world, hook, false));
    lab_run(t, 6);
    NEAR(lab_velocity(t, lamp).y, -1, 1e-4);
    OK(idem_body_set_enabled(t->world, hook, true));
    OK(idem_body_set_type(t->world, hook, IDEM_STATIC));
    lab_run(t, 60);
    NEAR(lab_position(t, lamp).y, -1, 5e-4);
    OK(idem_body_destroy(t->world, hook));
    cr_expect_not(idem_joint_exists(t->world, chain));
    lab_run(t, 6);
    NEAR(lab_velocity(t, lamp).y, -1, 1e-4);
}

TestInBoth(joint_life, joined_bodies_collide_only_if_asked_to) {
    idem_body table = STATIC(t, CUBE(1), .at = {0, -1});
    for (int collide = 0; collide < 2; collide++) {
        idem_body box = DYNAMIC(t, CUBE(0.25), .at = {0, 0.25});
        lab_run(t, 5);
        idem_joint slider = JOINT(t, SLIDER, table, box, .turn = {0, 0, PI / 2}, .linear = {LIMITS(-0.3, 1)},
                                  .collide = collide);
        lab_run(t, 60);
        NEAR(lab_position(t, box).y, collide ? 0.25 : -0.05, 0.002);
        OK(idem_joint_destroy(t->world, slider));
        lab_run(t, 90);
        NEAR(lab_position(t, box).y, 0.25, 0.002);
        OK(idem_body_destroy(t->world, box));
    }
}

TestInBoth(joint_life, a_joint_breaks_at_its_force_or_torque_and_says_so) {
    for (int by_torque = 0; by_torque < 2; by_torque++) {
        RESET(t);
        idem_body wall = STATIC(t, BALL(0.1), .owner = 5);
        idem_body shelf = DYNAMIC(t, CUBE(0.5, .density = 100), .at = {2, 0}, .owner = 6);
        idem_joint weld = JOINT(t, WELD, wall, shelf, .break_force = by_torque ? 0 : 1500,
                                .break_torque = by_torque ? 3000 : 0, .owner = 7);
        int newtons = 0;
        for (; idem_joint_exists(t->world, weld); newtons += 5) {
            cr_assert_lt(newtons, 1000);
            OK(lab_force(t, shelf, V(0, -newtons), NULL));
            lab_run(t, 1);
        }
        NEAR(newtons, 505, 10);
        idem_event event = lab_event(t, IDEM_EVENT_BREAK, 0);
        cr_expect(idem_joint_equal(event.joint, weld) && event.joint_owner == 7);
        cr_expect(idem_body_equal(event.a.body, wall) && idem_body_equal(event.b.body, shelf) &&
                  event.b.body_owner == 6);
        lab_run(t, 30);
        NEAR(lab_velocity(t, shelf).y, -5, 0.02);
        cr_expect_eq(lab_count(t, IDEM_EVENT_BREAK), 1);
    }
}

static void count_joint_points(void *context, idem_vec3 point, idem_draw_role role, idem_body body) {
    (void)body;
    *(int *)context += role == IDEM_DRAW_JOINT && vec_distance(vec_of(point), V(1, 2)) < 1e-6;
}

TestInBoth(joint_life, joints_are_listed_and_drawn) {
    idem_body a = DYNAMIC(t, BALL(1), .turn = {0, 0, 1});
    idem_body b = DYNAMIC(t, BALL(1));
    const idem_joint made[] = {JOINT(t, HINGE, WORLD, a), JOINT(t, WELD, a, b, .at = {1, 2}),
                               JOINT(t, SLIDER, WORLD, b)};
    idem_joint found[3];
    size_t count;
    OK(idem_world_joints(t->world, found, 3, &count, NULL));
    cr_expect(count == 3 && memcmp(found, made, sizeof made) == 0);
    OK(idem_body_joints(t->world, b, found, 1, &count, NULL));
    cr_expect(count == 2 && idem_joint_equal(found[0], made[1]));
    int points = 0;
    idem_draw_def draw = idem_draw_def_default();
    draw.point = count_joint_points;
    draw.context = &points;
    OK(idem_world_draw(t->world, &draw, NULL));
    cr_expect_eq(points, 2);
}

static void settings(lab *t) {
    idem_body a = DYNAMIC(t, BALL(1), .at = {900000, 2, 3}, .turn = {1, 2, 0});
    idem_joint3_def def = idem_joint3_def_of(IDEM_JOINT_BALL, a, DYNAMIC(t, BALL(1), .at = {900003, 0, 0}));
    idem_pose3 frame = {IDEM_VEC3(900001, 1, 1), idem_joint3_axes(IDEM_VEC3(0, 5, 1), IDEM_VEC3(0, 0, -2))};
    NEAR_VEC(vec_of(idem_quat_apply(frame.rotation, IDEM_VEC3(1, 0, 2))), V(0, 1, -2), 1e-8);
    OK(idem_joint3_def_place(t->world, &def, frame, NULL));
    idem_joint joint = idem_joint3_create(t->world, &def);
    NEAR(rig_gap(t, joint), 0, 1e-8);
    def.angular = (idem_joint_drive){true, -1, 2, 3, 4, 0, 6, 7};
    def.break_force = 8;
    def.swing_limit = 9;
    def.owner = 10;
    OK(idem_joint3_set(t->world, joint, &def));
    idem_joint3_def read = idem_joint3_def_of(IDEM_JOINT_WELD, WORLD, WORLD);
    OK(idem_joint3_read(t->world, joint, &read, NULL));
    cr_expect(read.kind == def.kind && idem_body_equal(read.a, a) && read.angular.limited &&
              read.angular.lower == -1);
    cr_expect(read.angular.max_force == 7 && read.break_force == 8 && read.swing_limit == 9 &&
              read.owner == 10);
    cr_expect(memcmp(&read.frame_b, &def.frame_b, sizeof def.frame_b) == 0);
    read.b = a;
    cr_expect_eq(idem_joint3_set(t->world, joint, &read), IDEM_INVALID);
    cr_expect_eq(idem_joint2_set_target(t->world, joint, IDEM_VEC2(0, 0)), IDEM_INVALID);
}

Test(joint_life, what_is_set_reads_back) {
    lab_test(3, settings);
}

TestInBoth(joint_life, bad_settings_are_refused_by_name_and_change_nothing) {
    idem_body post = STATIC(t, BALL(1));
    idem_body body = DYNAMIC(t, BALL(1), .at = {600, 0});
    idem_joint gone = JOINT(t, HINGE, post, body, .at = {600, 0});
    cr_expect_eq(idem_body_set_type(t->world, post, IDEM_DYNAMIC), IDEM_INVALID, "its anchor is too far out");
    OK(idem_joint_destroy(t->world, gone));
    const struct {
        idem_joint_kind kind;
        rig_joint joint;
        const char *words;
    } cases[] = {
        {0, {.at = {600, 0}}, "kind is 0"},
        {IDEM_JOINT_HINGE, {.at = {0, 0}}, "frame_b.position is 600"},
        {IDEM_JOINT_HINGE, {.at = {600, 0}, .angular = {LIMITS(1, -1)}}, "angular.lower is 1, above"},
        {IDEM_JOINT_HINGE,
         {.at = {600, 0}, .linear = {.hertz = 1}},
         "linear.spring_hertz is set, but a hinge"},
        {IDEM_JOINT_SLIDER, {.at = {600, 0}, .linear = {.force = -1}}, "linear.max_force is -1"},
        {IDEM_JOINT_WELD, {.at = {600, 0}, .break_force = -2}, "break_force is -2"},
        {IDEM_JOINT_DISTANCE, {.to = {600, 0}, .linear = {LIMITS(-1, 1)}}, "linear.lower is negative"},
    };
    uint64_t hash = idem_world_hash(t->world);
    EACH (i, cases) {
        cr_expect(idem_joint_is_null(rig_try(t, cases[i].kind, post, body, cases[i].joint)));
        cr_expect(strstr(idem_world_error(t->world)->message, cases[i].words), "%s",
                  idem_world_error(t->world)->message);
    }
    cr_expect(idem_joint_is_null(rig_try(t, IDEM_JOINT_HINGE, body, body, (rig_joint){.at = {600, 0}})));
    idem_joint_reading reading;
    cr_expect_eq(idem_joint_measure(t->world, gone, &reading, NULL), IDEM_STALE_HANDLE);
    cr_expect_eq(idem_joint_destroy(t->world, gone), IDEM_STALE_HANDLE);
    cr_expect_eq(idem_joint_set_angular_motor(NULL, gone, 0, 0), IDEM_INVALID);
    cr_expect_eq(idem_world_hash(t->world), hash);
}
