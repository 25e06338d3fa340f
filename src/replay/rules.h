// The rules that a run is played by, and whether it fits them.
#ifndef IDEM_REPLAY_RULES_H
#define IDEM_REPLAY_RULES_H

#include "idem/verify.h"
#include "replay/run.h"

// A caller's rules, checked.
struct rules {
    idem_rules given;
    idem_game game;
    idem_limits limits; // for the file
    idem_allocator allocator;
};

idem_status idm_rules_read(const idem_rules *given, struct rules *rules, idem_error *error);

// IDEM_VERDICT_VERIFIED if the run is of this game, and its levels are these or the first of them.
idem_verdict idm_rules_fit(const struct rules *rules, const idem_run *run, idem_error *error);

// The rules' level, with the seed, settings and players of a run that fits.
idem_setup idm_rules_setup(const struct rules *rules, const idem_run *run, uint32_t level,
                           const idem_world *previous);

#endif
