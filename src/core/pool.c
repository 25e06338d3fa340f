// A pool of threads that take up work when it is offered, and sleep when there has been none for a while.
#include "core/arguments.h"
#include "core/error.h"
#include "core/memory.h"
#include "core/threads.h"
#include "idem/tasks.h"

#include <stdatomic.h>

#define SPINS_BEFORE_SLEEP 8192 // a rollback's steps follow each other closely, and waking a thread is slow

#if HAS_THREADS
struct hired {
    idem_pool *pool;
    uint32_t worker;
    atomic_uint state;
    thread handle;
};

enum { IDLE, OFFERED, WORKING, DISMISSED };

struct idem_pool {
    idem_allocator allocator;
    atomic_bool is_taken;
    idem_work *work;
    void *job;
    monitor sleep;
    uint32_t hired_count;
    struct hired hired[IDEM_MAX_WORKERS - 1];
};

static unsigned await_offer(struct hired *self) {
    for (uint32_t rounds = 0; rounds < SPINS_BEFORE_SLEEP && atomic_load(&self->state) == IDLE;) {
        spin(&rounds);
    }
    if (atomic_load(&self->state) == IDLE) {
        monitor_lock(&self->pool->sleep);
        while (atomic_load(&self->state) == IDLE) {
            monitor_wait(&self->pool->sleep);
        }
        monitor_unlock(&self->pool->sleep);
    }
    return atomic_load(&self->state);
}

static THREAD_FUNCTION(serve, argument) {
    struct hired *self = argument;
    while (await_offer(self) != DISMISSED) {
        unsigned offered = OFFERED;
        if (atomic_compare_exchange_strong(&self->state, &offered, WORKING)) {
            self->pool->work(self->pool->job, self->worker);
            atomic_store(&self->state, IDLE);
        }
    }
    return 0;
}

static void tell(idem_pool *pool, uint32_t count, unsigned state) {
    for (uint32_t i = 0; i < count; i++) {
        atomic_store(&pool->hired[i].state, state);
    }
    monitor_lock(&pool->sleep);
    monitor_unlock(&pool->sleep);
    monitor_wake_all(&pool->sleep);
}

// An offer that was not taken up is withdrawn, so a step never waits for a thread to wake.
static void await_end(struct hired *hired) {
    unsigned offered = OFFERED;
    atomic_compare_exchange_strong(&hired->state, &offered, IDLE);
    for (uint32_t rounds = 0; atomic_load(&hired->state) != IDLE;) {
        spin(&rounds);
    }
}

void idem_pool_run(void *context, idem_work *work, void *job, uint32_t workers) {
    idem_pool *pool = context;
    if (!work) {
        return;
    }
    if (!pool || workers < 2 || atomic_exchange(&pool->is_taken, true)) {
        work(job, 0);
        return;
    }
    uint32_t count = workers - 1 < pool->hired_count ? workers - 1 : pool->hired_count;
    pool->work = work;
    pool->job = job;
    tell(pool, count, OFFERED);
    work(job, 0);
    for (uint32_t i = 0; i < count; i++) {
        await_end(&pool->hired[i]);
    }
    atomic_store(&pool->is_taken, false);
}

static idem_status hire(idem_pool *pool, uint32_t workers, idem_error *error) {
    pool->sleep = (monitor)MONITOR_INIT;
    for (; pool->hired_count + 1 < workers; pool->hired_count++) {
        struct hired *hired = &pool->hired[pool->hired_count];
        hired->pool = pool;
        hired->worker = pool->hired_count + 1;
        if (!thread_start(&hired->handle, serve, hired)) {
            return FAIL(error, IDEM_LIMIT, "workers is %lu, but the system starts no more than %lu threads",
                        (unsigned long)workers, (unsigned long)pool->hired_count);
        }
    }
    return IDEM_OK;
}

static void dismiss(idem_pool *pool) {
    tell(pool, pool->hired_count, DISMISSED);
    for (uint32_t i = 0; i < pool->hired_count; i++) {
        thread_join(pool->hired[i].handle);
    }
    monitor_free(&pool->sleep);
}
#else
struct idem_pool {
    idem_allocator allocator;
};

void idem_pool_run(void *context, idem_work *work, void *job, uint32_t workers) {
    (void)context, (void)workers;
    if (work) {
        work(job, 0);
    }
}

static idem_status hire(idem_pool *pool, uint32_t workers, idem_error *error) {
    (void)pool;
    return workers == 1 ? IDEM_OK
                        : FAIL(error, IDEM_UNSUPPORTED, "workers is above 1, but this build has no threads");
}

#define dismiss(pool) ((void)0)
#endif

idem_status idem_pool_create(uint32_t workers, const idem_allocator *allocator, idem_pool **pool,
                             idem_error *error) {
    TRY(require(pool, "pool", error));
    *pool = NULL;
    TRY(require_allocator(allocator, "allocator", error));
    if (workers < 1 || workers > IDEM_MAX_WORKERS) {
        return FAIL(error, IDEM_INVALID, "workers is %lu, outside 1 to %d", (unsigned long)workers,
                    IDEM_MAX_WORKERS);
    }
    idem_pool *made = idm_allocate_zeroed(allocator, sizeof *made);
    if (!made) {
        return FAIL_MEMORY(error);
    }
    made->allocator = allocator ? *allocator : (idem_allocator){0};
    idem_status status = hire(made, workers, error);
    if (status != IDEM_OK) {
        idem_pool_destroy(made);
        return status;
    }
    *pool = made;
    return IDEM_OK;
}

void idem_pool_destroy(idem_pool *pool) {
    if (pool) {
        dismiss(pool);
        idem_allocator allocator = pool->allocator;
        idm_release(&allocator, pool, sizeof *pool);
    }
}
