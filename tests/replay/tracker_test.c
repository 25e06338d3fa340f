// The event tracker: what is delivered when a rollback keeps, moves, removes or adds an event.
#include "idem/ring.h"
#include "idem/tracker.h"
#include "replay/heap_world.h"

#include <stdio.h>

struct bench {
    idem_world *world;
    idem_ring *ring;
    idem_tracker *tracker;
    char told[256];
};

static struct bench bench_of(idem_tracker_def def) {
    struct bench bench = {.world = bare_world(2, NULL)};
    add_body(bench.world, IDEM_STATIC, idem_box3((idem_vec3){50 * ONE, ONE, 0}), 0, -ONE);
    cr_assert(idem_ring_create(64, NULL, &bench.ring, NULL) == IDEM_OK &&
              idem_ring_save(bench.ring, bench.world, NULL) == IDEM_OK &&
              idem_tracker_create(&def, &bench.tracker, NULL) == IDEM_OK);
    return bench;
}

static void bench_free(struct bench *bench) {
    idem_tracker_destroy(bench->tracker);
    idem_ring_destroy(bench->ring);
    idem_world_destroy(bench->world);
}

// Runs a tick for each character from `tick` on. A small letter is an event of the game's. 'O' puts a ball
// with an owner on the floor, 'V' one just above it, and '+' one without, far above it.
static void run(struct bench *bench, uint64_t tick, const char *script) {
    cr_assert_eq(idem_ring_rollback(bench->ring, bench->world, tick - 1, NULL), IDEM_OK);
    for (; *script; script++) {
        if (*script == 'O' || *script == 'V') {
            idem_fx y = *script == 'O' ? ONE : ONE + ONE / 5;
            idem_body_set_owner(bench->world, add_body(bench->world, IDEM_DYNAMIC, idem_ball(ONE), 0, y), 5);
        } else if (*script == '+') {
            add_body(bench->world, IDEM_DYNAMIC, idem_ball(ONE), 0, 100 * ONE);
        } else if (*script != '.') {
            idem_tracker_add(bench->tracker, 1, *script, script, 1);
        }
        cr_assert(idem_world_step(bench->world) == IDEM_OK &&
                  idem_tracker_commit(bench->tracker, bench->world, NULL) == IDEM_OK &&
                  idem_ring_save(bench->ring, bench->world, NULL) == IDEM_OK);
    }
}

// Each as its fate (? predicted, ! confirmed, - cancelled), its letter, its id and tick, and * for a first
// delivery.
static void expect(struct bench *bench, const char *expected) {
    const idem_tracked_event *events;
    size_t count;
    cr_assert_eq(idem_tracker_deliver(bench->tracker, &events, &count, NULL), IDEM_OK);
    bench->told[0] = '\0';
    for (size_t i = 0; i < count; i++) {
        size_t length = strlen(bench->told);
        snprintf(bench->told + length, sizeof bench->told - length, "%s%c%c%d@%d%s", i ? " " : "",
                 " ?!-"[events[i].fate], events[i].event.type == IDEM_EVENT_TOUCH ? 'T' : events[i].data[0],
                 (int)events[i].id, (int)events[i].tick, events[i].is_first ? "*" : "");
    }
    cr_assert(strcmp(bench->told, expected) == 0, "\"%s\", not \"%s\"", bench->told, expected);
}

Test(tracker, events_keep_their_identity_through_rollbacks) {
    static const struct {
        const char *first, *predicted, *again, *changes, *confirmed;
    } cases[] = {
        {".a......", "?a1@2*", ".a......", "", "!a1@2"},
        {".a......", "?a1@2*", "....a...", "", "!a1@5"},
        {".a......", "?a1@2*", ".....a..", "-a1@2 ?a2@6*", "!a2@6"},
        {".a......", "?a1@2*", ".b......", "-a1@2 ?b2@2*", "!b2@2"},
        {"..a.a...", "?a1@3* ?a2@5*", ".aa.a...", "?a3@2*", "!a3@2 !a1@3 !a2@5"},
        {"..a.a...", "?a1@3* ?a2@5*", "....a...", "-a1@3", "!a2@5"},
        {".......a", "?a1@8*", "........", "", "-a1@8"},
        {"........", "", "a.......", "?a1@1*", "!a1@1"},
        {"..O.....", "?T1@3*", "+..O....", "", "!T1@4"}, // with another handle, but the same owner
        {"..O.....", "?T1@3*", "+.......", "-T1@3", ""},
    };
    idem_tracker_def def = idem_tracker_def_default();
    def.types = 1 << IDEM_EVENT_TOUCH;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct bench bench = bench_of(def);
        run(&bench, 1, cases[i].first);
        expect(&bench, cases[i].predicted);
        run(&bench, 1, "c"); // a timeline that no one is told of
        run(&bench, 1, cases[i].again);
        expect(&bench, cases[i].changes);
        idem_tracker_confirm(bench.tracker, 100);
        expect(&bench, cases[i].confirmed);
        run(&bench, 1, cases[i].again);
        expect(&bench, "");
        bench_free(&bench);
    }
}

Test(tracker, an_event_may_move_into_the_future_and_a_restart_cancels) {
    struct bench bench = bench_of(idem_tracker_def_default());
    run(&bench, 1, "b..a");
    idem_tracker_confirm(bench.tracker, 1);
    expect(&bench, "!b1@1* ?a2@4*");
    run(&bench, 2, "...");
    expect(&bench, "");
    run(&bench, 5, "ac");
    expect(&bench, "?c3@6*");
    idem_tracker_confirm(bench.tracker, 5);
    idem_tracker_restart(bench.tracker, 0);
    run(&bench, 1, ".....c");
    expect(&bench, "-c3@6 !a2@5 ?c4@6*");
    bench_free(&bench);
}

Test(tracker, a_commit_reports_what_could_not_be_added) {
    struct ledger ledger = {0};
    idem_tracker_def def = idem_tracker_def_default();
    def.allocator = ledger_allocator(&ledger);
    struct bench bench = bench_of(def);
    idem_error error;
    idem_tracker_add(NULL, 1, 1, NULL, 0);
    idem_tracker_add(bench.tracker, 1, 1, bench.told, IDEM_EVENT_DATA_SIZE + 1);
    cr_assert_eq(idem_tracker_commit(bench.tracker, bench.world, &error), IDEM_INVALID);
    assert_says(&error, "size is 65");
    ledger_fail(&ledger, 1);
    idem_tracker_add(bench.tracker, 1, 1, NULL, 0);
    cr_assert_eq(idem_tracker_commit(bench.tracker, bench.world, NULL), IDEM_OUT_OF_MEMORY);
    idem_tracker_add(bench.tracker, 1, 1, "x", 1);
    idem_tracker_discard(bench.tracker);
    run(&bench, 1, "a");
    expect(&bench, "?a1@1*");
    bench_free(&bench);
    cr_assert_eq(ledger.bytes, 0);
}

// Runs from tick 0, with a ball that hangs from two hinges. Those in the mask break in the first step.
static void break_hinges(struct bench *bench, uint64_t owner, unsigned weak, idem_joint hinges[2]) {
    cr_assert_eq(idem_ring_rollback(bench->ring, bench->world, 0, NULL), IDEM_OK);
    idem_body ball = add_body(bench->world, IDEM_DYNAMIC, idem_ball(ONE), 0, 5 * ONE);
    idem_joint2_def def = idem_joint2_def_of(IDEM_JOINT_HINGE, (idem_body){0}, ball);
    def.frame_a.position.y = 5 * ONE;
    def.owner = owner;
    for (int i = 0; i < 2; i++) {
        def.break_force = weak >> i & 1 ? ONE / 1024 : 0;
        hinges[i] = idem_joint2_create(bench->world, &def);
    }
    for (int tick = 0; tick < 5; tick++) {
        cr_assert(idem_world_step(bench->world) == IDEM_OK &&
                  idem_tracker_commit(bench->tracker, bench->world, NULL) == IDEM_OK);
    }
}

Test(tracker, two_joints_between_the_same_bodies_are_two_events) {
    for (unsigned i = 0; i < 4; i++) {
        uint64_t owner = i / 2; // none, or the same for both
        unsigned breaking = i % 2;
        struct bench bench = bench_of(idem_tracker_def_default());
        idem_joint hinges[2];
        const idem_tracked_event *events;
        size_t count;
        break_hinges(&bench, owner, 3, hinges);
        cr_assert(idem_tracker_deliver(bench.tracker, &events, &count, NULL) == IDEM_OK && count == 2);
        cr_assert(idem_joint_equal(events[0].event.joint, hinges[0]) &&
                  idem_joint_equal(events[1].event.joint, hinges[1]));

        break_hinges(&bench, owner, 1U << breaking, hinges);
        idem_tracker_confirm(bench.tracker, 5);
        cr_assert(idem_tracker_deliver(bench.tracker, &events, &count, NULL) == IDEM_OK && count == 2);
        cr_assert(events[0].fate == IDEM_CANCELLED &&
                      idem_joint_equal(events[0].event.joint, hinges[1 - breaking]),
                  "case %u cancels the wrong one", i);
        cr_assert(events[1].fate == IDEM_CONFIRMED && events[1].id == 1 + breaking &&
                  idem_joint_equal(events[1].event.joint, hinges[breaking]));
        bench_free(&bench);
    }
}

Test(tracker, a_landing_keeps_its_identity_when_it_moves) {
    idem_tracker_def def = idem_tracker_def_default();
    def.types = 1 << IDEM_EVENT_LAND;
    struct bench bench = bench_of(def);
    run(&bench, 1, "V...................");
    const idem_tracked_event *events;
    size_t count;
    cr_assert(idem_tracker_deliver(bench.tracker, &events, &count, NULL) == IDEM_OK && count == 1);
    idem_tracked_event first = events[0];
    run(&bench, 1, "+.V.................");
    idem_tracker_confirm(bench.tracker, 20);
    cr_assert(idem_tracker_deliver(bench.tracker, &events, &count, NULL) == IDEM_OK && count == 1);
    cr_assert(events[0].fate == IDEM_CONFIRMED && events[0].id == first.id &&
              events[0].tick == first.tick + 2 && events[0].event.a.body.index != first.event.a.body.index);
    bench_free(&bench);
}
