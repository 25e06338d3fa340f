// The loop and the accounts of the long runs.
#include "long/endure.h"

#include <stdio.h>

enum { SOAK_TICKS = 1000000, TICKS_A_ROLLBACK = 250 };

// Goes to a checkpoint and back, which in the checked build also compares every cached hash with a fresh one.
static void roll_back(idem_world *world, idem_checkpoint *older, idem_checkpoint *newer) {
    uint64_t hash = idem_world_hash(world);
    cr_assert_eq(idem_world_checkpoint(world, newer), IDEM_OK);
    cr_assert_eq(idem_world_restore(world, older), IDEM_OK);
    cr_assert_eq(idem_world_restore(world, newer), IDEM_OK);
    cr_assert_eq(idem_world_hash(world), hash);
}

// Tables keep the room that their busiest tick needed, so a new record may still add a little.
static void expect_level(const char *name, const size_t peaks[2]) {
    printf("%s: at most %zu bytes in the first half, and %zu in the second\n", name, peaks[0], peaks[1]);
    fflush(stdout);
    cr_expect_leq(peaks[1], peaks[0] + peaks[0] / 20, "the memory of %s goes on growing", name);
}

uint64_t endure(endurance run) {
    bool is_soak = getenv("IDEM_SOAK") != NULL;
    uint64_t ticks = is_soak ? SOAK_TICKS : run.quick_ticks;
    idem_allocator allocator = ledger_allocator(run.ledger);
    idem_checkpoint *checkpoints[2];
    for (int i = 0; i < 2; i++) {
        cr_assert_eq(idem_checkpoint_create(&allocator, &checkpoints[i], NULL), IDEM_OK);
        cr_assert_eq(idem_world_checkpoint(run.world, checkpoints[i]), IDEM_OK);
    }
    size_t peaks[2] = {0, 0}; // of each half
    for (uint64_t tick = 0; tick < ticks; tick++) {
        run.tick(run.world, run.context);
        if (tick % TICKS_A_ROLLBACK == 0) {
            uint64_t turn = tick / TICKS_A_ROLLBACK;
            roll_back(run.world, checkpoints[turn % 2], checkpoints[1 - turn % 2]);
        }
        size_t *peak = &peaks[tick >= ticks / 2];
        *peak = run.ledger->bytes > *peak ? run.ledger->bytes : *peak;
    }
    if (is_soak) { // a quick run ends while its tables are still finding their size
        expect_level(run.name, peaks);
    }
    cr_expect_eq(idem_world_tick(run.world), ticks);
    idem_checkpoint_destroy(checkpoints[0]);
    idem_checkpoint_destroy(checkpoints[1]);
    idem_world_destroy(run.world);
    cr_expect_eq(run.ledger->bytes, 0);
    return ticks;
}
