// Stepping a world on several threads: the caller's own, or those of a small pool.
//
// Threads change the speed and never a result. With them, the world's allocator may be called from any of
// them, and from several at once.
#ifndef IDEM_TASKS_H
#define IDEM_TASKS_H

#include "types.h"

IDEM_BEGIN_C

#define IDEM_MAX_WORKERS 64

typedef void idem_work(void *job, uint32_t worker);

typedef struct idem_tasks_def {
    uint32_t size;
    uint32_t workers; // how many threads may take part, the calling one included; 1 to IDEM_MAX_WORKERS (1)

    // Called once a step. It offers work(job, 1) to work(job, workers - 1) to other threads, calls work(job,
    // 0) itself, and returns when all that began have returned. Worker 0 does whatever the others do not, so
    // they may begin late or never. They wait by spinning, until the step ends.
    void (*run)(void *context, idem_work *work, void *job, uint32_t workers);
    void *context;

    uint32_t min_bodies; // with fewer awake, a step stays on the calling thread, which is quicker (400)
} idem_tasks_def;

IDEM_API void idem_tasks_def_init(idem_tasks_def *def, size_t size);

static inline idem_tasks_def idem_tasks_def_default(void) {
    idem_tasks_def def;
    idem_tasks_def_init(&def, sizeof def);
    return def;
}

// Null goes back to one thread. It is no part of the state: a restore or a load keeps it, and a fork has
// none.
IDEM_API idem_status idem_world_set_tasks(idem_world *world, const idem_tasks_def *def);

// ---- The pool

typedef struct idem_pool idem_pool;

// Starts `workers` - 1 threads, which sleep between steps. The allocator may be null. Where there are no
// threads, more than one worker is IDEM_UNSUPPORTED.
IDEM_API idem_status idem_pool_create(uint32_t workers, const idem_allocator *allocator, idem_pool **pool,
                                      idem_error *error);

// No world may step with it after this. Null is ignored.
IDEM_API void idem_pool_destroy(idem_pool *pool);

// A def's `run`, with the pool as its context. Worlds may share a pool: while one has it, the others step
// alone.
IDEM_API void idem_pool_run(void *pool, idem_work *work, void *job, uint32_t workers);

static inline idem_tasks_def idem_tasks_def_of_pool(idem_pool *pool, uint32_t workers) {
    idem_tasks_def def = idem_tasks_def_default();
    def.workers = workers;
    def.run = idem_pool_run;
    def.context = pool;
    return def;
}

IDEM_END_C
#endif
