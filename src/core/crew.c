// Each worker has a share of a loop's blocks. It takes them from the front, and others steal from the back.
#include "core/crew.h"

#include "core/threads.h"

#include <stdatomic.h>

#define CACHE_LINE 64
#define BLOCKS_A_WORKER 8
#define SPINS_FOR_THE_LEADER 65536 // a task system that runs the others first must not hang
#define NOT_BEGUN (UINT32_MAX - 1)
#define ENDED UINT32_MAX

// The next block in its high half and the end in its low. Only a worker that has taken a block reads the
// loop, which cannot end before that is counted as done.
struct share {
    _Alignas(CACHE_LINE) atomic_uint blocks;
};

struct crew {
    uint32_t workers;
    void (*lead)(void *context, struct crew *crew);
    void *lead_context;

    loop_block_function *function;
    void *context;
    uint32_t count, block_count;

    _Alignas(CACHE_LINE) atomic_uint done;
    struct share shares[IDEM_MAX_WORKERS];
};

static bool has_blocks(unsigned blocks) {
    return blocks >> 16 < (blocks & 0xFFFF);
}

static bool take_block(struct share *share, bool steals, uint32_t *index) {
    unsigned blocks = atomic_load_explicit(&share->blocks, memory_order_relaxed);
    while (has_blocks(blocks)) {
        *index = steals ? (blocks & 0xFFFF) - 1 : blocks >> 16;
        if (atomic_compare_exchange_weak_explicit(&share->blocks, &blocks,
                                                  steals ? blocks - 1 : blocks + 0x10000,
                                                  memory_order_acquire, memory_order_relaxed)) {
            return true;
        }
    }
    return false;
}

static uint32_t part_of(uint32_t whole, uint32_t part, uint32_t parts) {
    return (uint32_t)((uint64_t)whole * part / parts);
}

// Returns how many it did.
static uint32_t do_blocks(struct crew *crew, uint32_t worker, uint32_t workers) {
    uint32_t done = 0;
    for (uint32_t turn = 0; turn < workers; turn++) {
        struct loop_block block = {.worker = worker};
        for (; take_block(&crew->shares[(worker + turn) % workers], turn > 0, &block.index); done++) {
            block.first = part_of(crew->count, block.index, crew->block_count);
            block.end = part_of(crew->count, block.index + 1, crew->block_count);
            crew->function(crew->context, &block);
        }
    }
    return done;
}

uint32_t idm_crew_share(struct crew *crew, uint32_t count, uint32_t grain, loop_block_function *function,
                        void *context) {
    if (!crew || count < 2 * grain) {
        function(context, &(struct loop_block){0, count, 0, 0});
        return 1;
    }
    uint32_t each = count / grain / crew->workers;
    uint32_t blocks =
        each == 0 ? count / grain : (each < BLOCKS_A_WORKER ? each : BLOCKS_A_WORKER) * crew->workers;
    blocks = blocks < MAX_CREW_BLOCKS ? blocks : MAX_CREW_BLOCKS;
    crew->function = function;
    crew->context = context;
    crew->count = count;
    crew->block_count = blocks;
    atomic_store_explicit(&crew->done, 0, memory_order_relaxed);
    for (uint32_t worker = crew->workers; worker-- > 0;) {
        unsigned share =
            part_of(blocks, worker, crew->workers) << 16 | part_of(blocks, worker + 1, crew->workers);
        atomic_store_explicit(&crew->shares[worker].blocks, share, memory_order_release);
    }
    uint32_t left = blocks - do_blocks(crew, 0, crew->workers);
    for (uint32_t rounds = 0; atomic_load_explicit(&crew->done, memory_order_acquire) != left;) {
        spin(&rounds);
    }
    return blocks;
}

static void set_shares(struct crew *crew, unsigned blocks) {
    for (uint32_t worker = 0; worker < crew->workers; worker++) {
        atomic_store_explicit(&crew->shares[worker].blocks, blocks, memory_order_relaxed);
    }
}

static void stand_by(struct crew *crew, uint32_t worker) {
    uint32_t workers = crew->workers;
    for (uint32_t rounds = 0;; spin(&rounds)) {
        unsigned blocks = atomic_load_explicit(&crew->shares[worker].blocks, memory_order_relaxed);
        if (blocks == ENDED || (blocks == NOT_BEGUN && rounds > SPINS_FOR_THE_LEADER)) {
            return;
        }
        uint32_t done = has_blocks(blocks) ? do_blocks(crew, worker, workers) : 0;
        if (done > 0) {
            atomic_fetch_add_explicit(&crew->done, done, memory_order_release);
            rounds = 0;
        }
    }
}

static void work(void *job, uint32_t worker) {
    struct crew *crew = job;
    if (worker == 0) {
        set_shares(crew, 0);
        crew->lead(crew->lead_context, crew);
        set_shares(crew, ENDED);
    } else if (worker < crew->workers) {
        stand_by(crew, worker);
    }
}

void idm_crew_gather(const idem_tasks_def *tasks, void (*lead)(void *context, struct crew *crew),
                     void *context) {
    struct crew crew = {.workers = tasks->workers, .lead = lead, .lead_context = context};
    set_shares(&crew, NOT_BEGUN);
    tasks->run(tasks->context, work, &crew, tasks->workers);
    if (atomic_load_explicit(&crew.shares[0].blocks, memory_order_relaxed) == NOT_BEGUN) {
        lead(context, NULL); // the task system dropped it
    }
}
