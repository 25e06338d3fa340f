// Steps a crowd alone and on the pool's threads. Every thread must wake, and no hash may change.
#include "checks.h"

#include "idem/body.h"
#include "idem/shape.h"
#include "idem/vec.h"

#include <stdatomic.h>
#include <stdio.h>

enum { WORKERS = 3, COLUMNS = 40, ROWS = 10, TICKS = 20, ROUNDS = 2 };

// A pool never waits for a thread, so one that failed to wake would go unnoticed. In the first step of a
// round the leader does wait: a lost thread then ends in the caller's timeout.
struct roll_call {
    idem_pool *pool;
    idem_work *work;
    void *job;
    atomic_uint present; // a bit for each worker
};

static void answer(void *context, uint32_t worker) {
    struct roll_call *call = context;
    atomic_fetch_or(&call->present, 1U << worker);
    while (worker == 0 && atomic_load(&call->present) != (1U << WORKERS) - 1) {
    }
    call->work(call->job, worker);
}

static void run(void *context, idem_work *work, void *job, uint32_t workers) {
    struct roll_call *call = context;
    call->work = work;
    call->job = job;
    idem_pool_run(call->pool, answer, call, workers);
}

static void add_box(idem_world *world, idem_body_type type, idem_vec2 position, idem_vec2 half_size) {
    idem_body2_def body = idem_body2_def_of(type);
    body.position = position;
    idem_shape2_def shape = idem_shape2_def_of(idem_box2(half_size));
    idem_shape made = idem_shape2_create(world, idem_body2_create(world, &body), &shape);
    must(idem_shape_is_null(made) ? IDEM_INVALID : IDEM_OK, "threads", idem_world_error(world));
}

static uint64_t step_a_wall(const idem_tasks_def *tasks) {
    idem_world_def def = idem_world_def_2d();
    idem_world *world;
    idem_error error;
    must(idem_world_create(&def, &world, &error), "threads", &error);
    must(idem_world_set_tasks(world, tasks), "threads", idem_world_error(world));
    add_box(world, IDEM_STATIC, IDEM_VEC2(0, -1), IDEM_VEC2(100, 0.5));
    for (int64_t row = 0; row < ROWS; row++) {
        for (int64_t column = 0; column < COLUMNS; column++) {
            idem_vec2 position = {column * IDEM_FX(1.1) + row * IDEM_FX(0.3), row * IDEM_FX(1.02)};
            add_box(world, IDEM_DYNAMIC, position, IDEM_VEC2(0.5, 0.5));
        }
    }
    uint64_t digest = 0;
    for (int tick = 0; tick < TICKS; tick++) {
        must(idem_world_step(world), "threads", idem_world_error(world));
        digest = digest * 31 + idem_world_hash(world);
    }
    idem_world_destroy(world);
    return digest;
}

int check_threads(void) {
    struct roll_call call = {0};
    idem_error error;
    must(idem_pool_create(WORKERS, NULL, &call.pool, &error), "threads", &error);
    idem_tasks_def tasks = idem_tasks_def_default();
    tasks.workers = WORKERS;
    tasks.run = run;
    tasks.context = &call;
    tasks.min_bodies = 0;
    bool same = true;
    for (int round = 0; round < ROUNDS && same; round++) {
        uint64_t alone = step_a_wall(NULL); // and meanwhile the threads fall asleep
        atomic_store(&call.present, 0);
        same = step_a_wall(&tasks) == alone && atomic_load(&call.present) != 0;
    }
    idem_pool_destroy(call.pool);
    puts(same ? "threads: the same hashes" : "threads: FAILED, other hashes, or the pool was not used");
    return same ? PASSED : FAILED;
}
