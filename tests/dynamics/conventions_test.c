// What holds throughout the API: sizes of defs, reserves, and the short ways to read.
#include "dynamics/lab.h"

#include <string.h>

Test(conventions, a_def_from_a_later_version_is_refused) {
    struct {
        idem_world_def known;
        uint64_t added;
    } later = {.added = 7};
    idem_world_def_init(&later.known, sizeof later, 2);
    cr_expect_eq(later.added, 0);
    idem_world *world;
    idem_error error;
    cr_assert_eq(idem_world_create(&later.known, &world, &error), IDEM_INVALID);
    cr_expect(strstr(error.message, "later version"), "%s", error.message);
}

TestInBoth(conventions, a_reserve_must_be_zero) {
    idem_character_def def = idem_character_def_of(t->world, idem_ball(IDEM_FX_ONE));
    def.rules.reserved[3] = 1;
    cr_expect(idem_body_is_null(idem_character_create(t->world, &def)));
    cr_expect_str_eq(idem_world_error(t->world)->message, "rules.reserved is not zero");
}

TestInBoth(conventions, a_peek_gives_the_hash) {
    FLOOR(t);
    for (int i = 0; i < 200; i++) {
        DYNAMIC(t, BALL(0.2), .at = {i * 0.5 - 50, 0.2 + i % 7, 0}, .asleep = i < 150);
    }
    for (int tick = 0; tick < 30; tick++) {
        uint64_t before = idem_world_peek_hash(t->world);
        lab_run(t, 1);
        uint64_t peeked = idem_world_peek_hash(t->world);
        cr_assert_neq(peeked, before);
        cr_assert(tick % 3 != 0 ||
                  (idem_world_hash(t->world) == peeked && idem_world_peek_hash(t->world) == peeked));
    }
}

TestInBoth(conventions, a_pose_and_a_velocity_are_read_in_one_call) {
    idem_body body =
        DYNAMIC(t, BALL(1), .at = {1, 2, 3}, .turn = {0, 0, 0.5}, .velocity = {4, 5, 6}, .spin = {0, 0, 7});
    idem_pose2 pose2 = idem_pose2_at(idem_vec2_of(0, 0));
    idem_pose3 pose3 = idem_pose3_at(idem_vec3_of(0, 0, 0));
    idem_vec2 flat = {0};
    idem_vec3 velocity = {0}, spin = {0};
    if (t->d == 2) {
        OK(idem_body2_read_pose(t->world, body, &pose2, NULL));
        OK(idem_body2_read_velocity(t->world, body, &flat, &spin.z, NULL));
        pose3 = (idem_pose3){idem_vec3_from_xy(pose2.position),
                             idem_quat_from_axis_angle(IDEM_VEC3(0, 0, 1), pose2.angle)};
        velocity = idem_vec3_from_xy(flat);
    } else {
        OK(idem_body3_read_pose(t->world, body, &pose3, NULL));
        OK(idem_body3_read_velocity(t->world, body, &velocity, NULL, NULL));
        OK(idem_body3_read_velocity(t->world, body, NULL, &spin, NULL));
    }
    NEAR_VEC(vec_of(pose3.position), V(1, 2, t->d == 3 ? 3 : 0), 1e-8);
    NEAR(REAL(pose3.rotation.z), sin(0.25), 1e-8);
    NEAR_VEC(vec_of(velocity), V(4, 5, t->d == 3 ? 6 : 0), 1e-8);
    NEAR_VEC(vec_of(spin), V(0, 0, 7), 1e-8);
}

Test(conventions, handles_and_poses_in_a_block_are_named_in_a_diff) {
    struct kept {
        idem_body body;
        idem_pose2 flat;
        idem_quat turn;
        idem_pose3 pose;
    };
    static const idem_block_field fields[] = {IDEM_BLOCK_FIELD(struct kept, body, IDEM_TYPE_HANDLE),
                                              IDEM_BLOCK_FIELD(struct kept, flat, IDEM_TYPE_POSE2),
                                              IDEM_BLOCK_FIELD(struct kept, turn, IDEM_TYPE_QUAT),
                                              IDEM_BLOCK_FIELD(struct kept, pose, IDEM_TYPE_POSE3)};
    lab t = {.d = 2};
    RESET(&t);
    idem_block block = idem_block_create(t.world, "kept", sizeof(struct kept), fields, LENGTH_OF(fields));
    idem_world *before;
    OK(idem_world_fork(t.world, &before, NULL));
    struct kept kept = {.body.generation = 3,
                        .flat.angle = IDEM_FX_HALF,
                        .turn.w = IDEM_FX_ONE,
                        .pose.rotation.y = -IDEM_FX_ONE};
    OK(idem_block_write(t.world, block, 0, &kept, sizeof kept));
    static const char *const wanted[][2] = {{"blocks.kept.body.generation", "3"},
                                            {"blocks.kept.flat.angle", "0.5"},
                                            {"blocks.kept.turn.w", "1"},
                                            {"blocks.kept.pose.qy", "-1"}};
    idem_difference found[8];
    size_t count = 0;
    OK(idem_world_diff(before, t.world, found, LENGTH_OF(found), &count, NULL));
    cr_assert_eq(count, LENGTH_OF(wanted));
    EACH (i, wanted) {
        cr_expect_str_eq(found[i].path, wanted[i][0]);
        cr_expect_str_eq(found[i].b.text, wanted[i][1]);
    }
    idem_world_destroy(before);
    lab_close(&t);
}
