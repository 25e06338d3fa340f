// A world and a tape for each test of the recorder.
#ifndef TESTS_REPLAY_RECORDER_FIXTURE_H
#define TESTS_REPLAY_RECORDER_FIXTURE_H

#include "replay/game_block.h"
#include "replay/tape.h"

static struct ledger ledger;
static idem_world *world;
static struct tape tape;

static inline void set_up(void) {
    world = game_world(2, 0, &ledger);
}

static inline void tear_down(void) {
    idem_world_destroy(world);
    tape_free(&tape);
    cr_assert_eq(ledger.bytes, 0);
}

static inline idem_recording_info assert_plays(uint64_t first_tick, uint64_t last_tick, uint64_t hash) {
    struct verdict verdict = verify_tape(&tape);
    cr_assert_eq(verdict.status, IDEM_OK, "%s", verdict.error.message);
    cr_assert_eq(verdict.info.first_tick, first_tick);
    cr_assert_eq(verdict.info.last_tick, last_tick);
    cr_assert_eq(verdict.playback.ticks_checked, last_tick - first_tick);
    cr_assert(verdict.info.final_hash == hash && verdict.playback.hash == hash);
    return verdict.info;
}

static inline size_t count_recorded(int kind) {
    struct tape entries = unpack_tape(&tape);
    size_t count = count_entries(&entries, kind);
    tape_free(&entries);
    return count;
}

#endif
