// Holds a world to its host's limits. Unlike the max_ members of its settings, they are no part of the state.
#ifndef IDEM_DYNAMICS_HOST_LIMITS_H
#define IDEM_DYNAMICS_HOST_LIMITS_H

#include "dynamics/world.h"

#define DEFAULT_MAX_BODIES (1U << 20)
#define DEFAULT_MAX_SHAPES (1U << 21)
#define DEFAULT_MAX_PAIRS (1U << 21)
#define DEFAULT_MAX_CONTACTS (1U << 20)
#define DEFAULT_MAX_JOINTS (1U << 20)

// A later version's limit would not be kept, so it is refused.
idem_status idm_check_limits(const idem_limits *given, idem_error *error);

// The limits with a default in place of each 0. `settings` may be null; otherwise they raise the defaults.
idem_limits idm_limits_in_force(const idem_limits *given, const struct settings *settings);

// IDEM_LIMIT if the table with this id may not have so many records.
idem_status idm_limit_records(const idem_limits *limits, uint32_t table, uint32_t count, idem_error *error);

// The size of terrain, which its bytes do not bound, since it shares chunks and stores none that is uniform.
struct terrain_tally {
    uint64_t cells, samples;
};

// Adds an asset by its untrusted bytes, before any work is spent on it. Only terrain's roots count.
idem_status idm_limit_terrain(const idem_limits *limits, struct terrain_tally *tally, uint32_t asset_type,
                              const unsigned char *bytes, size_t size, idem_error *error);

// Checks all that a command may have added to.
idem_status idm_limit_growth(idem_world *world, const struct command *command);

static inline idem_status limit_time(const idem_limits *limits, idem_error *error) {
    return limits->is_out_of_time && limits->is_out_of_time(limits->context)
               ? FAIL(error, IDEM_LIMIT, "limits.is_out_of_time says that the time is up")
               : IDEM_OK;
}

// For a step's loops: before each item whose cost depends on what is around it.
static inline idem_status require_time(idem_world *world) {
    return limit_time(&world->limits, &world->error);
}

#endif
