// Falling asleep, every reason to wake, enabling, and changes of type.
#include "dynamics/lab.h"

struct stack {
    idem_body shelf, low, high, apart;
};

// Two boxes asleep on a shelf, and one by itself on the floor.
static struct stack sleeping_stack(lab *t) {
    RESET(t);
    FLOOR(t);
    struct stack s;
    s.shelf = KINEMATIC(t, BOX(2, 0.5, 2), .at = {0, 4.5});
    s.low = DYNAMIC(t, CUBE(0.5), .at = {0, 5.5});
    s.high = DYNAMIC(t, CUBE(0.5), .at = {0, 6.5});
    s.apart = DYNAMIC(t, CUBE(0.5), .at = {20, 0.5});
    lab_run(t, 60);
    cr_assert(!lab_awake(t, s.low) && !lab_awake(t, s.high) && !lab_awake(t, s.apart));
    return s;
}

#define WAKES(change) \
    s = sleeping_stack(t); \
    (void)(change); \
    lab_run(t, 2); \
    cr_expect(lab_awake(t, s.high) && !lab_awake(t, s.apart), "%s", #change)

TestInBoth(sleep, a_change_to_a_body_wakes_its_island_alone) {
    struct stack s;
    WAKES(lab_impulse(t, s.low, V(0.1), NULL));
    WAKES(lab_force(t, s.low, V(1), NULL));
    WAKES(lab_torque(t, s.low, V(0, 0, 1)));
    WAKES(lab_angular_impulse(t, s.low, V(0, 0, 0.1)));
    WAKES(lab_set_velocity(t, s.low, V(1)));
    WAKES(lab_set_spin(t, s.low, V(0, 0, 1)));
    WAKES(lab_set_pose(t, s.low, V(-30, 3), V(0)));
    WAKES(idem_body_set_awake(t->world, s.low, true));
    WAKES(idem_body_set_can_sleep(t->world, s.low, false));
    WAKES(idem_body_set_gravity_scale(t->world, s.low, FIXED(-3)));
    WAKES(idem_body_set_locks(t->world, s.low, IDEM_LOCK_X));
    WAKES(idem_body_set_enabled(t->world, s.low, false));
    WAKES(idem_body_set_type(t->world, s.low, IDEM_STATIC));
    WAKES(idem_body_destroy(t->world, s.low));
    WAKES(idem_shape_destroy(t->world, lab_shape_of(t, s.low)));
    WAKES(idem_shape_set_density(t->world, lab_shape_of(t, s.low), FIXED(9)));
    WAKES(lab_attach(t, s.low, BALL(0.2, .offset = {1})));
}

TestInBoth(sleep, a_change_to_its_support_wakes_an_island) {
    struct stack s;
    WAKES(lab_set_velocity(t, s.shelf, V(0, -0.01)));
    WAKES(lab_set_target(t, s.shelf, V(0, 3), V(0)));
    WAKES(lab_set_pose(t, s.shelf, V(-30, 3), V(0)));
    WAKES(idem_body_set_type(t->world, s.shelf, IDEM_DYNAMIC));
    WAKES(idem_body_set_enabled(t->world, s.shelf, false));
    WAKES(idem_body_set_ignored(t->world, s.shelf, s.low, true));
    WAKES(idem_shape_set_filter(t->world, lab_shape_of(t, s.shelf), (idem_filter){1, 0}));
    WAKES(idem_shape_set_material(t->world, lab_shape_of(t, s.shelf), (idem_material){0}));
    WAKES(lab_set_surface_velocity(t, lab_shape_of(t, s.shelf), V(1)));
    WAKES(lab_set_one_way(t, lab_shape_of(t, s.shelf), V(0, -1)));
}

TestInBoth(sleep, what_arrives_wakes_an_island) {
    struct stack s;
    WAKES(DYNAMIC(t, BALL(0.2), .at = {-1.5, 5.5}, .velocity = {60}, .bullet = true));
    WAKES(KINEMATIC(t, BALL(0.2), .at = {-0.75, 5.5}, .velocity = {4}));
    WAKES(STATIC(t, BALL(0.2), .at = {-0.6, 5.5}));
    WAKES(idem_world_blast(t->world, &(idem_blast_def){sizeof(idem_blast_def), fixed3(V(-1, 5.5)), FIXED(0.6),
                                                       FIXED(1), 0, 1, 1}));
}

TestInBoth(sleep, gravity_and_the_setting_wake_all) {
    struct stack s = sleeping_stack(t);
    OK(lab_set_gravity(t, V(0, -10)));
    cr_expect(!lab_awake(t, s.high));
    OK(lab_set_gravity(t, V(0, -9)));
    cr_expect(lab_awake(t, s.high) && lab_awake(t, s.apart));
    s = sleeping_stack(t);
    OK(idem_world_set_sleep(t->world, false));
    lab_run(t, 90);
    cr_expect(lab_awake(t, s.high) && lab_awake(t, s.apart));
}

TestInBoth(sleep, sleepers_are_left_alone) {
    struct stack s = sleeping_stack(t);
    vec at = lab_position(t, s.high);
    OK(idem_body_set_owner(t->world, s.low, 5));
    STATIC(t, CUBE(3, .sensor = true), .at = {0, 6});
    DYNAMIC(t, BALL(0.3, .mask = 0), .at = {0, 7});
    lab_run(t, 60);
    NEAR_VEC(lab_position(t, s.high), at, 0);
    NEAR_VEC(lab_velocity(t, s.high), V(0), 0);
    cr_expect_eq(lab_count(t, IDEM_EVENT_SLEEP), 3);
    cr_expect_eq(lab_count(t, IDEM_EVENT_PART), 0);
}

TestInBoth(sleep, an_island_sleeps_as_one_after_half_a_second) {
    const uint32_t rates[] = {30, 60, 250};
    EACH (i, rates) {
        RESET(t, .tick_rate = rates[i]);
        FLOOR(t);
        idem_body low = DYNAMIC(t, CUBE(0.5), .at = {0, 0.5});
        idem_body high = DYNAMIC(t, CUBE(0.5), .at = {0, 1.5}, .sleepless = true);
        lab_run(t, 2 * rates[i]);
        cr_expect(lab_awake(t, low));
        OK(idem_body_set_can_sleep(t->world, high, true));
        lab_run(t, rates[i] * 0.4);
        cr_expect(lab_awake(t, low) && lab_awake(t, high));
        while (lab_awake(t, low) && idem_world_tick(t->world) < 2.6 * rates[i]) {
            lab_run(t, 1);
        }
        cr_expect(!lab_awake(t, low) && !lab_awake(t, high));
    }
}

TestInBoth(sleep, a_slow_ride_never_sleeps) {
    KINEMATIC(t, BOX(2, 0.5, 2), .at = {0, -0.5}, .velocity = {0.01});
    STATIC(t, BOX(2, 0.5, 2, .surface_velocity = {0.01}), .at = {10, -0.5});
    idem_body lifted = DYNAMIC(t, CUBE(0.5), .at = {0, 0.5});
    idem_body conveyed = DYNAMIC(t, CUBE(0.5), .at = {10, 0.5});
    lab_run(t, 300);
    NEAR(lab_position(t, lifted).x, 0.05, 0.002);
    NEAR(lab_position(t, conveyed).x, 10.05, 0.002);
    cr_expect_eq(lab_count(t, IDEM_EVENT_SLEEP), 0);
}

TestInBoth(sleep, a_body_can_start_asleep_or_be_put_to_sleep) {
    idem_body hanging = DYNAMIC(t, CUBE(0.5), .at = {0, 9}, .asleep = true);
    idem_body falling = DYNAMIC(t, CUBE(0.5), .at = {5, 9});
    lab_run(t, 10);
    OK(idem_body_set_awake(t->world, falling, false));
    vec at = lab_position(t, falling);
    lab_run(t, 10);
    NEAR_VEC(lab_position(t, hanging), V(0, 9), 0);
    NEAR_VEC(lab_position(t, falling), at, 0);
}

TestInBoth(sleep, a_sleepless_body_is_not_put_to_sleep_with_its_island) {
    FLOOR(t);
    idem_body bottom = DYNAMIC(t, CUBE(0.5), .at = {0, 0.5});
    DYNAMIC(t, CUBE(0.5), .at = {0, 1.5});
    idem_body top = DYNAMIC(t, CUBE(0.5), .at = {0, 2.5}, .sleepless = true);
    lab_run(t, 5);
    lab twin = {.d = t->d};
    OK(idem_world_fork(t->world, &twin.world, NULL));
    cr_expect_eq(idem_body_set_awake(t->world, bottom, false), IDEM_INVALID);
    cr_expect(lab_awake(t, top));
    lab_run(t, 1);
    lab_run(&twin, 1);
    cr_expect_eq(idem_world_hash(t->world), idem_world_hash(twin.world));
    lab_close(&twin);
    OK(idem_body_set_can_sleep(t->world, top, true));
    OK(idem_body_set_awake(t->world, bottom, false));
    cr_expect_not(lab_awake(t, top));
}

TestInBoth(sleep, a_disabled_body_keeps_its_state_and_is_not_met) {
    RESET(t, WEIGHTLESS);
    idem_body ghost = DYNAMIC(t, CUBE(0.5), .velocity = {0, 2}, .spin = {0, 0, 1});
    idem_body ball = DYNAMIC(t, BALL(0.2), .at = {-2}, .velocity = {4});
    OK(idem_body_set_enabled(t->world, ghost, false));
    OK(lab_impulse(t, ghost, V(9), NULL));
    lab_run(t, 60);
    NEAR_VEC(lab_position(t, ball), V(2), 1e-6);
    NEAR_VEC(lab_position(t, ghost), V(0), 0);
    OK(idem_body_set_enabled(t->world, ghost, true));
    lab_run(t, 60);
    NEAR_VEC(lab_position(t, ghost), V(0, 2), 1e-6);
    NEAR_VEC(lab_read(t, ghost).turn, V(0, 0, 1), 1e-6);
}

TestInBoth(sleep, a_body_behaves_as_its_new_type) {
    for (int change = 0; change < 9; change++) {
        idem_body_type from = change / 3, to = change % 3;
        RESET(t);
        lab_note("from type %d to %d", from, to);
        FLOOR(t);
        idem_body box = BODY(t, CUBE(0.5, .offset = {1}), .type = from, .at = {0, 0.7});
        idem_body rider = DYNAMIC(t, CUBE(0.25), .at = {1, 1.45});
        lab_run(t, 1);
        OK(idem_body_set_type(t->world, box, to));
        if (to == IDEM_KINEMATIC) {
            OK(lab_set_velocity(t, box, V(0, 0.5)));
            OK(lab_set_spin(t, box, V(0)));
        }
        lab_run(t, 120);
        double height = to == IDEM_STATIC ? 0.7 : to == IDEM_KINEMATIC ? 1.7 : 0.5;
        NEAR_VEC(lab_position(t, box), V(0, height), 0.02);
        NEAR(lab_position(t, rider).y, height + 0.75, 0.02);
        NEAR(lab_mass(t, box), to == IDEM_DYNAMIC, 1e-6);
    }
}
