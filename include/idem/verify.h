// Playing runs with one's own game and levels: verifying them, ghosts, branches and command logs.
#ifndef IDEM_VERIFY_H
#define IDEM_VERIFY_H

#include "run.h"

IDEM_BEGIN_C

// What a run must share with the rules' setups. What is not pinned is taken from the run.
enum { IDEM_PIN_SEED = 1, IDEM_PIN_SETTINGS = 2, IDEM_PIN_PLAYER_COUNT = 4 };

// All that is trusted. What it points to must outlast the verifier or ghost that it is given to.
typedef struct idem_rules {
    uint32_t size;
    const idem_game *game;
    // An array in the order of play, whose stride is the first's `size`; `previous` is ignored. The first's
    // allocator and limits serve the file too.
    const idem_setup *levels;
    uint32_t level_count;
    uint32_t pins; // (none)

    // For verifiers alone:
    // Optional: is asked before each tick, on the thread that checks the segment. False is over a limit.
    // This is where to show progress, and to stop segments that no longer matter.
    bool (*keep_going)(void *context, uint32_t segment);
    void *context;
} idem_rules;

IDEM_API void idem_rules_init(idem_rules *rules, size_t size, const idem_game *game, const idem_setup *levels,
                              uint32_t level_count);

static inline idem_rules idem_rules_of(const idem_game *game, const idem_setup *levels,
                                       uint32_t level_count) {
    idem_rules rules;
    idem_rules_init(&rules, sizeof rules, game, levels, level_count);
    return rules;
}

// Verifying

// Zero is no verdict, so that nothing is verified by default.
typedef enum idem_verdict {
    IDEM_VERDICT_VERIFIED = 1,
    IDEM_VERDICT_DIVERGED = 2,      // a hash, a keyframe or the result is not what was recomputed
    IDEM_VERDICT_ILLEGAL_INPUT = 3, //
    IDEM_VERDICT_UNFINISHED = 4,    // all is sound, but the file is cut, or a level is unfinished or missing
    IDEM_VERDICT_DAMAGED = 5,
    IDEM_VERDICT_OVER_LIMIT = 6, // a setup's limits or allocator, even if the game overlooks it; keep_going
    IDEM_VERDICT_OTHER_GAME = 7, // or another version of it
    IDEM_VERDICT_OTHER_LEVEL = 8,
    IDEM_VERDICT_OTHER_SETUP = 9,     // it differs in what is pinned
    IDEM_VERDICT_OTHER_REVISION = 10, // or a format that this build lacks
    IDEM_VERDICT_NOT_A_RUN = 11,      // a command log or a snapshot, which proves nothing
    IDEM_VERDICT_GAME_FAILED = 12     // one of the game's functions returned a failure
} idem_verdict;

IDEM_API const char *idem_verdict_name(idem_verdict verdict); // such as "illegal_input"

typedef struct idem_verification {
    uint32_t size; // set by the init function
    idem_verdict verdict;
    uint64_t ticks_checked; // in an unbroken chain from the first level's tick 0
    // Where checking ended: the last tick, or the one at fault. The hash is the last that was recomputed.
    uint32_t level;
    uint64_t tick, hash;
    unsigned char digest[16]; // as in idem_run_info; zero if the file did not open
    char reason[252];         // empty if it is verified
    bool has_result;          // that level was played to its last tick,
    idem_result result;       // and this was recomputed
} idem_verification;

IDEM_API void idem_verification_init(idem_verification *verification, size_t size);

// Verifies a file on this thread, and loads no state from it. Whatever the bytes, it gives a verdict and
// IDEM_OK; it fails only for a bad argument, or without the memory to begin.
IDEM_API idem_status idem_verify(const void *bytes, size_t size, const idem_rules *rules,
                                 idem_verification *verification, idem_error *error);

// The same in segments, for the caller's threads. Each but the first starts from a keyframe, which the one
// before it proves. So the game may meet a forged state, though no verdict ever rests on one.
typedef struct idem_verifier idem_verifier;

IDEM_API idem_status idem_verifier_create(const void *bytes, size_t size, const idem_rules *rules,
                                          uint32_t max_segments, idem_verifier **verifier, idem_error *error);
IDEM_API void idem_verifier_destroy(idem_verifier *verifier); // null is ignored

// From 1 to max_segments, about equally long; 0 if the verdict needs no tick to be run.
IDEM_API uint32_t idem_verifier_segments(const idem_verifier *verifier);

// Different segments may be checked at once, in any order. If one is not sound, later ones need no checking.
IDEM_API bool idem_verifier_check(idem_verifier *verifier, uint32_t segment);

// Gives the verdict, when no check is running. It is IDEM_INVALID if that needs a segment that is unchecked.
IDEM_API idem_status idem_verifier_conclude(const idem_verifier *verifier, idem_verification *verification,
                                            idem_error *error);

// These last as long as the verifier. The run is null if the file did not open. A level's recomputed result
// is null unless the unbroken chain reaches its last tick; ask when no check is running.
IDEM_API const idem_run *idem_verifier_get_run(const idem_verifier *verifier);
IDEM_API const idem_result *idem_verifier_get_result(const idem_verifier *verifier, uint32_t level);

// Ghosts

// A run being played in a world of its own, to watch or to race. It checks all that it passes, as a verifier
// does. A run that does not fit the rules, or has an illegal input, is IDEM_INVALID.
typedef struct idem_ghost idem_ghost;

// It stands at the first level's tick 0. The run must outlast it.
IDEM_API idem_status idem_ghost_create(const idem_run *run, const idem_rules *rules, idem_ghost **ghost,
                                       idem_error *error);
IDEM_API void idem_ghost_destroy(idem_ghost *ghost); // null is ignored

typedef struct idem_ghost_state {
    uint32_t size;
    uint32_t level;
    uint64_t tick, hash;
    bool at_level_end, at_end;
    uint64_t ticks_played; // in all, those that seeks replayed included
    bool diverged;
    uint64_t first_bad_tick; // if so: the tick of `level` whose recorded state was not reached
} idem_ghost_state;

// The state lasts as long as the ghost, and is kept up to date. The world lasts until the level changes; fork
// it to go on from there. Both are null for null.
IDEM_API const idem_ghost_state *idem_ghost_get_state(const idem_ghost *ghost);
IDEM_API const idem_world *idem_ghost_world(const idem_ghost *ghost);

// Runs the next tick or, at a level's end, starts the next level. At the run's end it is IDEM_INVALID. After
// any other failure it repeats that failure, until a seek succeeds.
IDEM_API idem_status idem_ghost_step(idem_ghost *ghost, idem_error *error);

// Plays on from the last keyframe before the tick, which it trusts. To reach another level it must also find
// how each earlier one ended.
IDEM_API idem_status idem_ghost_seek(idem_ghost *ghost, uint32_t level, uint64_t tick, idem_error *error);

// Making other files

// Records the run anew up to a tick, checking it on the way, and gives the recorder and the world to go on
// with. To trim a run, finish there. The notes are those of `def`.
IDEM_API idem_status idem_run_branch(const idem_run *run, const idem_rules *rules, uint32_t level,
                                     uint64_t tick, const idem_run_recorder_def *def,
                                     idem_run_recorder **recorder, idem_world **world, idem_error *error);

// Writes ticks `first` to `last` of a level as a command log, which plays without the game. It checks the run
// up to there.
IDEM_API idem_status idem_run_write_log(const idem_run *run, const idem_rules *rules, uint32_t level,
                                        uint64_t first, uint64_t last, const idem_recorder_def *def,
                                        idem_error *error);

IDEM_END_C
#endif
