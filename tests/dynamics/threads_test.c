// Threads change no bit, whatever the task system does.
#include "dynamics/rig.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { TICKS = 70 };

// Contacts that come and go, a mesh, a moving platform, a plank with more contacts than colours, joints,
// damping, a bullet and sleepers.
static void build_crowd(lab *t) {
    RESET(t);
    t->random = 3;
    STATIC(t, ASSET(lab_sheet(t, 40, 2)));
    KINEMATIC(t, BOX(3, 0.2, 3), .at = {-2, 0.3}, .velocity = {0.5, 0});
    DYNAMIC(t, BOX(12, 0.2, 1), .at = {20, 0.2});
    for (int i = 0; i < 40; i++) {
        DYNAMIC(t, CUBE(0.2), .at = {8.3 + 0.6 * i, 0.6});
    }
    idem_body last = WORLD;
    for (int i = 0; i < 90; i++) {
        const lab_shape shapes[] = {BALL(0.3, .restitution = 0.4), CUBE(0.3), CAPSULE(0.2, 0.15)};
        vec at = {i % 9 * 0.8 - 4, 1 + (i - i % 9) / 12.0, lab_random(t, -0.2, 0.2)};
        idem_body body =
            DYNAMIC(t, shapes[i % 3], .at = at, .turn = lab_random_turn(t), .linear_damping = i % 4 == 0);
        if (i % 9 > 4) {
            rig_add(t, i % 2 ? IDEM_JOINT_BALL : IDEM_JOINT_WELD, last, body,
                    (rig_joint){.at = at, .break_force = 40});
        }
        last = body;
    }
    DYNAMIC(t, BALL(0.1, .density = 50), .at = {-30, 2}, .velocity = {40, 2}, .bullet = true);
}

// A checkpoint and a hash after every tick show up any page that a thread wrote and did not stamp.
static uint64_t run_crowd(lab *t, const idem_tasks_def *tasks) {
    build_crowd(t);
    OK(idem_world_set_tasks(t->world, tasks));
    idem_checkpoint *checkpoint;
    OK(idem_checkpoint_create(NULL, &checkpoint, NULL));
    uint64_t digest = 0;
    for (int tick = 0; tick < TICKS; tick++) {
        OK(idem_world_checkpoint(t->world, checkpoint));
        OK(idem_world_step(t->world));
        if (tick % 16 == 0) {
            OK(idem_world_restore(t->world, checkpoint));
            OK(idem_world_step(t->world));
        }
        digest = digest * 31 + idem_world_hash(t->world);
    }
    idem_checkpoint_destroy(checkpoint);
    return digest;
}

TestInBoth(threads, any_number_gives_the_same_bits) {
    uint64_t alone = run_crowd(t, NULL);
    const uint32_t counts[] = {2, 5};
    EACH (i, counts) {
        idem_pool *pool;
        OK(idem_pool_create(counts[i], NULL, &pool, NULL));
        idem_tasks_def tasks = idem_tasks_def_of_pool(pool, counts[i]);
        tasks.min_bodies = 0;
        cr_expect_eq(run_crowd(t, &tasks), alone, "%u threads", counts[i]);
        idem_pool_destroy(pool);
    }
}

// It runs the others before the leader, or after, or forgets them all.
static void run_badly(void *calls, idem_work *work, void *job, uint32_t workers) {
    int turn = (*(int *)calls)++;
    if (turn == 0) {
        work(job, workers - 1);
    }
    if (turn % 4 != 3) {
        work(job, 0);
        work(job, 1);
    }
}

TestInBoth(threads, a_task_system_without_threads_gives_them_too) {
    int calls = 0;
    idem_tasks_def tasks = {.size = sizeof tasks, .workers = 11, .run = run_badly, .context = &calls};
    cr_expect_eq(run_crowd(t, &tasks), run_crowd(t, NULL));
    cr_expect_gt(calls, TICKS);
    calls = 0;
    tasks.min_bodies = 400;
    run_crowd(t, &tasks);
    cr_expect_eq(calls, 0, "the crowd is too small for threads");
}

struct counted {
    atomic_uint requests;
    idem_pool *pool; // or null, and then the leader does everything
};

static void *allocate_counted(void *context, size_t size) {
    atomic_fetch_add(&((struct counted *)context)->requests, 1);
    return malloc(size);
}

static void release_counted(void *context, void *memory, size_t size) {
    (void)context, (void)size;
    free(memory);
}

static void run_counted(void *context, idem_work *work, void *job, uint32_t workers) {
    idem_pool_run(((struct counted *)context)->pool, work, job, workers);
}

TestInBoth(threads, a_warm_step_allocates_nothing_whoever_does_the_work) {
    build_crowd(t);
    struct counted counted = {0, NULL};
    idem_bytes start = {0};
    idem_world *world;
    OK(idem_world_save(t->world, &start, NULL));
    OK(idem_world_open(start.data, start.size, &(idem_allocator){allocate_counted, release_counted, &counted},
                       &world, NULL));
    idem_bytes_free(&start);
    idem_tasks_def tasks = {.size = sizeof tasks, .workers = 2, .run = run_counted, .context = &counted};
    OK(idem_world_set_tasks(world, &tasks));
    idem_checkpoint *checkpoint;
    OK(idem_checkpoint_create(NULL, &checkpoint, NULL));
    OK(idem_world_checkpoint(world, checkpoint));
    for (int is_warm = 0; is_warm < 2; is_warm++) {
        OK(is_warm ? idem_pool_create(2, NULL, &counted.pool, NULL) : IDEM_OK);
        OK(idem_world_restore(world, checkpoint));
        atomic_store(&counted.requests, 0);
        for (int tick = 0; tick < TICKS; tick++) {
            OK(idem_world_step(world));
        }
        cr_expect_eq(atomic_load(&counted.requests) == 0, is_warm);
    }
    idem_checkpoint_destroy(checkpoint);
    idem_world_destroy(world);
    idem_pool_destroy(counted.pool);
}

struct forked {
    idem_world *world;
    idem_pool *pool;
    pthread_t thread;
    uint64_t hash;
};

static void *run_fork(void *context) {
    struct forked *self = context;
    idem_tasks_def tasks = idem_tasks_def_of_pool(self->pool, 2);
    tasks.min_bodies = 0;
    idem_world *fork = NULL;
    bool works =
        idem_world_fork(self->world, &fork, NULL) == IDEM_OK && idem_world_set_tasks(fork, &tasks) == IDEM_OK;
    for (int tick = 0; tick < 2 && works; tick++) {
        works = idem_world_step(fork) == IDEM_OK;
    }
    self->hash = works ? idem_world_hash(fork) : 0;
    idem_world_destroy(fork);
    return NULL;
}

TestInBoth(threads, sixty_four_forks_share_a_parent_and_a_pool) {
    build_crowd(t);
    lab_run(t, 30);
    idem_pool *pool;
    OK(idem_pool_create(2, NULL, &pool, NULL));
    struct forked forks[64];
    EACH (i, forks) {
        forks[i] = (struct forked){.world = t->world, .pool = pool};
        cr_assert_eq(pthread_create(&forks[i].thread, NULL, run_fork, &forks[i]), 0);
    }
    EACH (i, forks) {
        pthread_join(forks[i].thread, NULL);
    }
    idem_pool_destroy(pool);
    lab_run(t, 2);
    EACH (i, forks) {
        cr_assert_eq(forks[i].hash, idem_world_hash(t->world));
    }
}

TestInBoth(threads, bad_task_systems_are_refused) {
    idem_pool *pool;
    idem_error error;
    cr_expect_eq(idem_pool_create(65, NULL, &pool, &error), IDEM_INVALID);
    cr_expect(!pool && strstr(error.message, "workers is 65"));
    idem_tasks_def tasks = idem_tasks_def_default();
    tasks.workers = 2;
    cr_expect_eq(idem_world_set_tasks(t->world, &tasks), IDEM_INVALID);
    cr_expect_str_eq(idem_world_error(t->world)->message, "run is null");
    tasks.workers = 0;
    cr_expect_eq(idem_world_set_tasks(t->world, &tasks), IDEM_INVALID);
}
