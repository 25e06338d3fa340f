// Hashes, checkpoints and forks, through the public API.
#include "replay/heap_world.h"

#include <pthread.h>

static idem_checkpoint *new_checkpoint(struct ledger *ledger) {
    idem_allocator allocator = ledger_allocator(ledger);
    idem_checkpoint *checkpoint;
    cr_assert_eq(idem_checkpoint_create(ledger ? &allocator : NULL, &checkpoint, NULL), IDEM_OK);
    return checkpoint;
}

static idem_checkpoint *checkpoint_of(idem_world *world, struct ledger *ledger) {
    idem_checkpoint *checkpoint = new_checkpoint(ledger);
    cr_assert_eq(idem_world_checkpoint(world, checkpoint), IDEM_OK);
    return checkpoint;
}

Test(checkpoint, rolling_back_every_tick_matches_running_straight) {
    enum { RING = 4, TICKS = 40 };
    for (uint32_t dimensions = 2; dimensions <= 3; dimensions++) {
        idem_world *straight = heap_world(dimensions, 16, NULL), *world = heap_world(dimensions, 16, NULL);
        idem_checkpoint *ring[RING];
        for (int i = 0; i < RING; i++) {
            ring[i] = new_checkpoint(NULL);
        }
        for (int tick = 0; tick < TICKS; tick++) {
            cr_assert_eq(idem_world_checkpoint(world, ring[tick % RING]), IDEM_OK);
            cr_assert_eq(idem_checkpoint_tick(ring[tick % RING]), idem_world_tick(world));
            add_body(world, IDEM_DYNAMIC, idem_ball(ONE), ONE, ONE); // a wrong guess
            run_ticks(world, 1);
            cr_assert_neq(idem_world_hash(world), idem_world_hash(straight));

            int back = tick < RING ? tick : tick % RING;
            cr_assert_eq(idem_world_restore(world, ring[(tick - back) % RING]), IDEM_OK);
            run_ticks(world, back + 1);
            run_ticks(straight, 1);
            cr_assert_eq(idem_world_hash(world), idem_world_hash(straight), "tick %d", tick);
        }
        for (int i = 0; i < RING; i++) {
            idem_checkpoint_destroy(ring[i]);
        }
        idem_world_destroy(world);
        idem_world_destroy(straight);
    }
}

Test(checkpoint, outlives_its_world_and_serves_one_of_the_other_dimension) {
    struct ledger ledger = {0};
    idem_world *solid = heap_world(3, 8, &ledger), *flat = heap_world(2, 12, &ledger);
    idem_checkpoint *checkpoint = checkpoint_of(flat, &ledger);
    cr_assert_eq(idem_world_checkpoint(solid, checkpoint), IDEM_OK);
    run_ticks(solid, 10);
    uint64_t hash = idem_world_hash(solid);
    idem_world_destroy(solid);

    cr_assert_eq(idem_world_restore(flat, checkpoint), IDEM_OK);
    idem_checkpoint_destroy(checkpoint);
    cr_assert_eq(idem_world_dimensions(flat), 3);
    run_ticks(flat, 10);
    cr_assert_eq(idem_world_hash(flat), hash);
    idem_world_destroy(flat);
    cr_assert_eq(ledger.bytes, 0);
}

Test(checkpoint, allocates_nothing_once_warm) {
    struct ledger ledger = {0};
    idem_world *world = heap_world(2, 16, &ledger);
    idem_checkpoint *checkpoint = checkpoint_of(world, &ledger);
    run_ticks(world, 5);
    size_t requests = ledger.requests, count;
    idem_world_hash(world);
    cr_assert_eq(idem_world_preview_restore(world, checkpoint, NULL, 0, &count, NULL), IDEM_OK);
    cr_assert_eq(idem_world_restore(world, checkpoint), IDEM_OK);
    cr_assert_eq(idem_world_checkpoint(world, checkpoint), IDEM_OK);
    cr_assert_eq(ledger.requests, requests);
    idem_checkpoint_destroy(checkpoint);
    idem_world_destroy(world);
}

Test(checkpoint, a_failed_world_accepts_only_a_restore_or_a_load) {
    struct ledger ledger = {0};
    for (int by_load = 0; by_load < 2; by_load++) {
        idem_world *world = heap_world(2, 4, &ledger), *fork;
        idem_checkpoint *checkpoint = checkpoint_of(world, NULL);
        idem_bytes snapshot, refused;
        cr_assert_eq(idem_world_save(world, &snapshot, NULL), IDEM_OK);
        uint64_t hash = idem_world_hash(world);

        make_fail(world, &ledger);
        cr_assert_eq(idem_world_hash(world), 0);
        cr_assert_eq(idem_world_checkpoint(world, checkpoint), IDEM_WORLD_FAILED);
        cr_assert_eq(idem_world_fork(world, &fork, NULL), IDEM_WORLD_FAILED);
        cr_assert_eq(idem_world_save(world, &refused, NULL), IDEM_WORLD_FAILED);
        cr_assert_eq(idem_world_save_delta(world, snapshot.data, snapshot.size, &refused, NULL),
                     IDEM_WORLD_FAILED);

        cr_assert_eq(by_load ? idem_world_load(world, snapshot.data, snapshot.size)
                             : idem_world_restore(world, checkpoint),
                     IDEM_OK);
        cr_assert_eq(idem_world_hash(world), hash);
        run_ticks(world, 1);
        idem_bytes_free(&snapshot);
        idem_checkpoint_destroy(checkpoint);
        idem_world_destroy(world);
    }
}

Test(checkpoint, refuses_nulls_and_an_empty_checkpoint) {
    idem_world *world = bare_world(2, NULL), *fork;
    idem_checkpoint *empty = new_checkpoint(NULL);
    size_t count;
    cr_assert_eq(idem_world_restore(world, empty), IDEM_INVALID);
    assert_says(idem_world_error(world), "holds no state");
    cr_assert_eq(idem_world_preview_restore(world, empty, NULL, 0, &count, NULL), IDEM_INVALID);
    cr_assert_eq(idem_world_restore(world, NULL), IDEM_INVALID);
    cr_assert_eq(idem_world_restore(NULL, empty), IDEM_INVALID);
    cr_assert_eq(idem_world_checkpoint(world, NULL), IDEM_INVALID);
    cr_assert_eq(idem_world_checkpoint(NULL, empty), IDEM_INVALID);
    cr_assert_eq(idem_world_fork(NULL, &fork, NULL), IDEM_INVALID);
    cr_assert_eq(idem_world_fork(world, NULL, NULL), IDEM_INVALID);
    cr_assert_eq(idem_checkpoint_create(NULL, NULL, NULL), IDEM_INVALID);
    cr_assert_eq(idem_world_hash(NULL), 0);
    idem_checkpoint_destroy(empty);
    idem_world_destroy(world);
}

static void assert_changes(const idem_world *world, const idem_checkpoint *checkpoint,
                           const idem_body_change *expected, size_t expected_count) {
    idem_body_change changes[8];
    size_t count;
    cr_assert_eq(idem_world_preview_restore(world, checkpoint, changes, 8, &count, NULL), IDEM_OK);
    cr_assert_eq(count, expected_count);
    for (size_t i = 0; i < count; i++) {
        cr_assert(idem_body_equal(changes[i].body, expected[i].body) && changes[i].kind == expected[i].kind,
                  "change %zu", i);
    }
    cr_assert_eq(idem_world_preview_restore(world, checkpoint, NULL, 0, &count, NULL), IDEM_OK);
    cr_assert_eq(count, expected_count);
}

Test(checkpoint, previews_the_bodies_that_a_restore_changes) {
    enum { BODIES = 1200 };
    idem_world *world = bare_world(2, NULL);
    idem_body bodies[BODIES];
    for (int i = 0; i < BODIES; i++) {
        bodies[i] = add_body(world, IDEM_STATIC, idem_ball(ONE), 4 * ONE * i, 0);
    }
    idem_checkpoint *checkpoint = checkpoint_of(world, NULL);
    assert_changes(world, checkpoint, NULL, 0);

    idem_body2_set_pose(world, bodies[3], (idem_pose2){{12 * ONE, 0}, ONE});
    idem_body_set_owner(world, bodies[4], 7);
    idem_body_destroy(world, bodies[700]);
    idem_body heir = add_body(world, IDEM_STATIC, idem_ball(ONE), 0, 9 * ONE);
    idem_body extra = add_body(world, IDEM_STATIC, idem_ball(ONE), 0, 19 * ONE);
    idem_body_destroy(world, bodies[701]);
    idem_body2_set_pose(world, bodies[1199], (idem_pose2){{0, -9 * ONE}, 0});
    const idem_body_change expected[] = {
        {bodies[3], IDEM_BODY_MOVED},          {heir, IDEM_BODY_REMOVED},
        {bodies[700], IDEM_BODY_BROUGHT_BACK}, {bodies[701], IDEM_BODY_BROUGHT_BACK},
        {bodies[1199], IDEM_BODY_MOVED},       {extra, IDEM_BODY_REMOVED},
    };
    assert_changes(world, checkpoint, expected, 6);

    // The same from a world that shares no history with the checkpoint.
    idem_bytes snapshot;
    cr_assert_eq(idem_world_save(world, &snapshot, NULL), IDEM_OK);
    cr_assert_eq(idem_world_load(world, snapshot.data, snapshot.size), IDEM_OK);
    assert_changes(world, checkpoint, expected, 6);

    cr_assert_eq(idem_world_restore(world, checkpoint), IDEM_OK);
    cr_assert(idem_body_exists(world, bodies[700]) && !idem_body_exists(world, heir));
    assert_changes(world, checkpoint, NULL, 0);
    idem_bytes_free(&snapshot);
    idem_checkpoint_destroy(checkpoint);
    idem_world_destroy(world);
}

struct look_ahead {
    const idem_world *parent;
    const idem_checkpoint *checkpoint;
    uint64_t hashes[2];
};

static void *look_ahead(void *context) {
    struct look_ahead *job = context;
    idem_world *fork = NULL;
    idem_world_fork(job->parent, &fork, NULL);
    for (int pass = 0; pass < 2; pass++) {
        for (int tick = 0; tick < 15; tick++) {
            idem_world_step(fork);
        }
        job->hashes[pass] = idem_world_hash(fork);
        idem_world_restore(fork, job->checkpoint);
    }
    idem_world_destroy(fork);
    return NULL;
}

Test(checkpoint, threads_fork_one_world_and_restore_one_checkpoint_at_once) {
    enum { THREADS = 4 };
    idem_world *world = heap_world(3, 12, NULL);
    idem_checkpoint *checkpoint = checkpoint_of(world, NULL);
    uint64_t before = idem_world_hash(world);
    pthread_t threads[THREADS];
    struct look_ahead jobs[THREADS];
    for (int i = 0; i < THREADS; i++) {
        jobs[i] = (struct look_ahead){world, checkpoint, {0}};
        cr_assert_eq(pthread_create(&threads[i], NULL, look_ahead, &jobs[i]), 0);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
    }
    cr_assert_eq(idem_world_hash(world), before);
    run_ticks(world, 15);
    for (int i = 0; i < THREADS; i++) {
        cr_assert(jobs[i].hashes[0] == idem_world_hash(world) && jobs[i].hashes[1] == jobs[i].hashes[0]);
    }
    idem_checkpoint_destroy(checkpoint);
    idem_world_destroy(world);
}
