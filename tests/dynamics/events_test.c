// Touches, hits and sleep as events: their fields, their order, and what a restore does to them.
#include <string.h>

#include "dynamics/lab.h"

#define SAME(a, b) cr_expect_arr_eq(&(a), &(b), sizeof(a), "%s differs from %s", #a, #b)

TestInBoth(events, a_bounce_is_a_touch_a_hit_and_a_parting) {
    const double speeds[] = {1.5, 6, 25, 300};
    EACH (i, speeds) {
        RESET(t, WEIGHTLESS);
        lab_note("%g m/s", speeds[i]);
        idem_body ball = DYNAMIC(t, BALL(0.5, .restitution = 0.9, .owner = 1, .material = 2), .at = {3, 1.03},
                                 .velocity = {0, -speeds[i]}, .owner = 3);
        idem_body floor = FLOOR(t, .owner = 4, .material = 5);
        double lowest = 0; // the ball's lowest point as the step that strikes begins
        for (int tick = 0; tick < 40; tick++) {
            lowest = t->log_count == 0 ? lab_position(t, ball).y - 0.5 : lowest;
            lab_run(t, 1);
        }
        cr_assert_eq(t->log_count, 3, "%zu events at %s", t->log_count, lab_noted());
        idem_event parting = {.type = IDEM_EVENT_PART,
                              .a = {ball, lab_shape_of(t, ball), 3, 1, 2},
                              .b = {floor, lab_shape_of(t, floor), 0, 4, 5}};
        SAME(t->log[2], parting);
        for (int k = 0; k < 2; k++) {
            idem_event event = t->log[k];
            cr_expect_eq(event.type, k ? IDEM_EVENT_HIT : IDEM_EVENT_TOUCH);
            SAME(event.a, parting.a);
            SAME(event.b, parting.b);
            NEAR_VEC(vec_of(event.point), V(3, lowest), 1e-4);
            NEAR_VEC(vec_of(event.normal), V(0, -1), 1e-6);
            NEAR(REAL(event.speed), k * speeds[i], 1e-3);
        }
    }
}

TestInBoth(events, a_hit_has_the_speed_along_the_normal_and_slow_ones_make_none) {
    for (int i = 0; i < 40; i++) {
        RESET(t, WEIGHTLESS);
        double speed = i % 2 ? lab_random(t, 1.05, 9) : lab_random(t, 0.2, 0.95);
        lab_note("%g m/s", speed);
        FLOOR(t, .friction = 0);
        DYNAMIC(t, i / 2 % 2 ? CUBE(0.5) : BALL(0.5), .at = {0, lab_random(t, 0.55, 0.6)},
                .velocity = {7, -speed});
        lab_run(t, 40);
        NEAR(lab_count(t, IDEM_EVENT_TOUCH), 1, 0);
        NEAR(lab_count(t, IDEM_EVENT_HIT), i % 2, 0);
        if (i % 2) {
            NEAR(REAL(lab_event(t, IDEM_EVENT_HIT, 0).speed), speed, 1e-3);
        }
    }
}

TestInBoth(events, passing_close_by_is_no_touch) {
    RESET(t, WEIGHTLESS);
    FLOOR(t);
    DYNAMIC(t, BALL(0.5), .at = {0, 0.51}, .velocity = {5});
    lab_run(t, 60);
    cr_expect_eq(t->log_count, 0);
}

TestInBoth(events, rolling_over_a_bodys_shapes_is_one_touch) {
    idem_body road = STATIC(t, ASSET(lab_sheet(t, 8, 0.5)));
    for (int tile = 0; tile < 3; tile++) {
        lab_attach(t, road, CUBE(0.5, .offset = {2.5 + tile, -0.5}));
    }
    // Any faster, and it would hop at the corners of the boxes.
    DYNAMIC(t, BALL(0.3), .at = {0.3, 0.3, 0.1}, .velocity = {1}, .spin = {0, 0, -1 / 0.3});
    lab_run(t, 270);
    cr_expect_eq(t->log_count, 1);
    lab_run(t, 60);
    cr_expect_eq(lab_count(t, IDEM_EVENT_PART), 1);
}

TestInBoth(events, a_touch_names_the_facet) {
    STATIC(t, ASSET(lab_sheet(t, 4, 2)));
    DYNAMIC(t, BALL(0.2), .at = {0.5, 1, -1.5});
    lab_run(t, 40);
    for (int k = 0; k < 2; k++) {
        idem_event event = lab_event(t, k ? IDEM_EVENT_HIT : IDEM_EVENT_TOUCH, 0);
        cr_expect_eq(event.a.feature, t->d == 2 ? 2 : 2 * (4 + 2));
        cr_expect_eq(event.b.feature, 0);
    }
}

TestInBoth(events, sleep_is_told_once_and_waking_makes_no_touch) {
    FLOOR(t);
    idem_body box = DYNAMIC(t, CUBE(0.5), .at = {0, 0.5}, .owner = 11);
    lab_run(t, 90);
    idem_event wanted = {.type = IDEM_EVENT_SLEEP, .a = {.body = box, .body_owner = 11}};
    cr_assert_eq(t->log_count, 2);
    SAME(t->log[1], wanted);
    OK(idem_body_set_awake(t->world, box, true));
    lab_run(t, 90);
    cr_assert_eq(t->log_count, 3);
    SAME(t->log[2], wanted);
}

TestInBoth(events, a_destroyed_body_parts_first_and_the_array_outlives_commands) {
    FLOOR(t);
    idem_body doomed = DYNAMIC(t, CUBE(0.5, .owner = 8), .at = {0, 0.5}, .owner = 9);
    lab_run(t, 1);
    size_t count = 0;
    const idem_event *events = idem_world_events(t->world, &count);
    cr_assert_eq(count, 1);
    OK(idem_body_destroy(t->world, doomed));
    for (int i = 0; i < 40; i++) {
        DYNAMIC(t, CUBE(0.5), .at = {2 * i, 0.5});
    }
    SAME(events[0], t->log[0]);
    lab_run(t, 1);
    cr_assert_eq(t->log_count, 42);
    cr_expect_eq(t->log[1].type, IDEM_EVENT_PART);
    SAME(t->log[1].b, t->log[0].b);
    cr_expect(!idem_body_exists(t->world, t->log[1].b.body));
}

enum { CROWD = 24 };

static void drop_crowd(lab *t, idem_body crowd[CROWD]) {
    FLOOR(t);
    STATIC(t, BOX(9, 0.05, 9, .sensor = true), .at = {0, 3.5});
    for (int i = 0; i < CROWD; i++) {
        lab_shape shape = i % 2 ? CUBE(0.4, .restitution = 0.8) : BALL(0.4, .rolling_resistance = 0.5);
        crowd[i] = DYNAMIC(t, shape, .at = vec_add(V(i % 4, 4.2 + floor(i / 4.0)), lab_random_vec(t, 0.09)));
    }
}

static uint64_t rank_of(const idem_event *event) {
    uint64_t first = idem_shape_is_null(event->a.shape) ? event->a.body.index : event->a.shape.index;
    return (uint64_t)event->type << 48 | first << 24 | event->b.shape.index;
}

TestInBoth(events, they_are_in_order_and_touches_alternate_with_partings) {
    idem_body crowd[CROWD];
    bool touching[CROWD + 2][CROWD + 2] = {0};
    drop_crowd(t, crowd);
    for (int tick = 0; tick < 240; tick++) {
        size_t first = t->log_count;
        lab_run(t, 1);
        for (size_t i = first; i < t->log_count; i++) {
            const idem_event *event = &t->log[i];
            cr_assert(i == first || rank_of(event - 1) < rank_of(event));
            bool *state = &touching[event->a.body.index][event->b.body.index];
            if (event->type == IDEM_EVENT_TOUCH || event->type == IDEM_EVENT_PART) {
                cr_assert_eq(*state, event->type == IDEM_EVENT_PART);
                *state = !*state;
            }
        }
        idem_contact contacts[CROWD];
        size_t count = 0, wanted = 0;
        uint32_t body = crowd[tick % CROWD].index;
        OK(idem_body_contacts(t->world, crowd[tick % CROWD], contacts, CROWD, &count, NULL));
        EACH (other, touching) {
            wanted += touching[body][other] + touching[other][body];
        }
        cr_assert_eq(count, wanted, "tick %d", tick);
    }
    for (int type = IDEM_EVENT_TOUCH; type <= IDEM_EVENT_LEAVE; type++) {
        cr_expect_gt(lab_count(t, type), 10, "%zu of type %d", lab_count(t, type), type);
    }
}

TestInBoth(events, a_restore_brings_them_back_and_they_come_again) {
    idem_body crowd[CROWD];
    idem_checkpoint *checkpoint = NULL;
    OK(idem_checkpoint_create(NULL, &checkpoint, NULL));
    drop_crowd(t, crowd);
    for (int round = 0; round < CROWD; round++) {
        size_t start = t->log_count, count = 0;
        lab_run(t, 1);
        size_t saved = t->log_count;
        if (round % 5 == 4) {
            OK(idem_body_destroy(t->world, crowd[round]));
        }
        OK(idem_world_checkpoint(t->world, checkpoint));
        lab_run(t, 4);
        size_t ahead = t->log_count;
        OK(idem_world_restore(t->world, checkpoint));
        const idem_event *events = idem_world_events(t->world, &count);
        cr_assert_eq(count, saved - start);
        cr_assert(count == 0 || memcmp(events, t->log + start, count * sizeof *events) == 0);
        lab_run(t, 4);
        cr_assert_eq(t->log_count - ahead, ahead - saved);
        cr_assert(ahead == saved ||
                  memcmp(t->log + ahead, t->log + saved, (ahead - saved) * sizeof *events) == 0);
    }
    cr_expect_gt(t->log_count, 100);
    idem_checkpoint_destroy(checkpoint);
}

TestInBoth(events, moved_bodies_are_those_that_were_simulated) {
    FLOOR(t);
    idem_body wanted[3];
    wanted[0] = DYNAMIC(t, BALL(0.5), .at = {0, 50});
    KINEMATIC(t, BALL(0.5), .at = {5, 50});
    wanted[1] = KINEMATIC(t, BALL(0.5), .at = {10, 50}, .velocity = {1});
    DYNAMIC(t, BALL(0.5), .at = {-5, 50}, .disabled = true);
    wanted[2] = DYNAMIC(t, CUBE(0.5), .at = {20, 0.5});
    for (int tick = 0; tick < 60; tick++) {
        size_t count = 0, awake = 2 + lab_awake(t, wanted[2]);
        lab_run(t, 1);
        const idem_body *moved = idem_world_moved_bodies(t->world, &count);
        cr_assert_eq(count, awake);
        cr_assert_arr_eq(moved, wanted, count * sizeof *moved);
    }
    cr_expect(!lab_awake(t, wanted[2]));
}
