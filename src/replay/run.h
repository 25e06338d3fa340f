// A run in memory: the timeline that survived its rewinds.
#ifndef IDEM_REPLAY_RUN_H
#define IDEM_REPLAY_RUN_H

#include "replay/keyframes.h"
#include "replay/run_format.h"

struct run_level {
    idem_run_level info;
    uint32_t hash_ticks; // a full hash at every multiple
    struct buffer settings, result;
    struct buffer inputs, present, checks; // by tick
    struct buffer server_inputs;           // end to end,
    struct buffer server_ends;             // and by tick, a size_t for where its own end
    struct buffer hashes;                  // as they are stored
    struct keyframes keyframes;
};

struct idem_run {
    idem_allocator allocator;
    idem_run_info info;
    struct buffer note_text, notes, levels;
};

static inline struct run_level *run_level_at(const idem_run *run, uint32_t level) {
    CHECK(level < run->info.level_count);
    return LIST_ITEMS(run->levels, struct run_level) + level;
}

// The bytes of the server's inputs in the ticks up to this one.
static inline size_t server_bytes_until(const struct run_level *level, uint64_t tick) {
    return tick > 0 && level->server_ends.size > 0 ? LIST_ITEMS(level->server_ends, size_t)[tick - 1] : 0;
}

// Fills a run that is all zero but for its allocator.
idem_status idm_run_parse(idem_run *run, const idem_run_def *def, idem_error *error);

// The number is from 1 to the level's last.
idem_tick idm_run_tick(const idem_run *run, const struct run_level *level, uint64_t number);

// Refuses a null run, and a level or a tick that it lacks.
idem_status idm_run_require_tick(const idem_run *run, uint32_t level, uint64_t tick, const char *name,
                                 idem_error *error);

#endif
