// Keeping pace: how far one side runs ahead of where it should be, smoothed over the network's jitter.
#ifndef IDEM_REPLAY_TIME_SYNC_H
#define IDEM_REPLAY_TIME_SYNC_H

#include <stdbool.h>
#include <stdint.h>

#define PACE_UNIT 256 // of a tick or a beat
#define PACE_LIMIT 1024

// All zero has had no sample.
struct average {
    int64_t value; // in PACE_UNITs
    bool is_known;
};

// Samples are in halves of a tick or a beat, and may be absurd.
static inline void average_add(struct average *average, int64_t halves) {
    int64_t bounded = halves < -PACE_LIMIT ? -PACE_LIMIT : halves > PACE_LIMIT ? PACE_LIMIT : halves;
    int64_t sample = bounded * (PACE_UNIT / 2);
    average->value += (sample - average->value) / (average->is_known ? 16 : 1);
    average->is_known = true;
}

// Each side sees the other late by the same delay, so half the difference of their leads is the true one. The
// method is that of Tony Cannon's GGPO.
static inline void lead_add_mutual(struct average *lead, int64_t ours, int64_t theirs) {
    average_add(lead, ours - theirs);
}

// Less than this is within what the phase of two clocks explains.
static inline bool lead_is_ahead(const struct average *lead) {
    return lead->value >= PACE_UNIT * 3 / 2;
}

static inline uint64_t lead_ticks_behind(const struct average *lead) {
    return lead->value <= -PACE_UNIT * 3 / 2 ? (uint64_t)(-lead->value / PACE_UNIT) : 0;
}

// For ticks that we skipped or waited: samples will show them only later.
static inline void lead_shift(struct average *lead, int64_t ticks) {
    lead->value += ticks * PACE_UNIT;
}

#endif
