// The verifier: cuts a run into segments at its keyframes, checks each, and joins them into one verdict.
//
// A segment ends by comparing its state, byte for byte, with the keyframe that the next one starts from. So a
// segment counts only if all before it are sound, and then it began from the state that the inputs lead to.
#include "core/arguments.h"
#include "replay/game.h"
#include "replay/ghost.h"

#include <inttypes.h>
#include <stdio.h>

struct place {
    uint32_t level;
    uint64_t tick;
};

struct segment {
    struct place from, to;
    // What its check found:
    idem_verdict verdict; // 0 until then
    idem_error reason;
    struct place end;
    uint64_t hash, ticks_checked;
};

struct ending {
    bool is_known;
    idem_result result;
};

struct idem_verifier {
    struct rules rules;
    idem_run *run;
    idem_verdict refusal; // of the file as a whole, or IDEM_VERDICT_VERIFIED
    idem_error reason;
    struct buffer segments;
    struct buffer endings; // by level; each is written by the segment that plays that level's last tick
};

static struct segment *segment_at(const idem_verifier *verifier, uint32_t index) {
    return LIST_ITEMS(verifier->segments, struct segment) + index;
}

uint32_t idem_verifier_segments(const idem_verifier *verifier) {
    return verifier ? (uint32_t)LIST_COUNT(verifier->segments, struct segment) : 0;
}

const char *idem_verdict_name(idem_verdict verdict) {
    static const char *const names[] = {"none",        "verified",    "diverged",       "illegal_input",
                                        "unfinished",  "damaged",     "over_limit",     "other_game",
                                        "other_level", "other_setup", "other_revision", "not_a_run",
                                        "game_failed"};
    return names[(size_t)verdict < sizeof names / sizeof names[0] ? verdict : 0];
}

// Planning

static idem_verdict verdict_of_unopened(idem_status status) {
    switch (status) {
    case IDEM_UNFINISHED:
        return IDEM_VERDICT_UNFINISHED;
    case IDEM_UNSUPPORTED:
        return IDEM_VERDICT_OTHER_REVISION;
    case IDEM_INVALID:
        return IDEM_VERDICT_NOT_A_RUN;
    case IDEM_LIMIT:
    case IDEM_OUT_OF_MEMORY:
        return IDEM_VERDICT_OVER_LIMIT;
    default:
        return IDEM_VERDICT_DAMAGED;
    }
}

static idem_verdict admit(idem_verifier *verifier, const void *bytes, size_t size) {
    idem_run_def def = idem_run_def_of(bytes, size);
    def.limits = verifier->rules.limits;
    def.allocator = verifier->rules.allocator;
    idem_status status = idem_run_open(&def, &verifier->run, &verifier->reason);
    return status == IDEM_OK ? idm_rules_fit(&verifier->rules, verifier->run, &verifier->reason)
                             : verdict_of_unopened(status);
}

// Adds a segment from where the last one ends.
static idem_status add_segment(idem_verifier *verifier, struct place to, idem_error *error) {
    uint32_t count = idem_verifier_segments(verifier);
    struct segment segment = {.to = to};
    if (count > 0) {
        segment.from = segment_at(verifier, count - 1)->to;
    }
    return list_append(&verifier->segments, &verifier->rules.allocator, &segment, sizeof segment, error);
}

// Cuts at the first keyframe after each even share of the ticks, but never at a level's last tick.
static idem_status plan(idem_verifier *verifier, uint32_t most, idem_error *error) {
    const idem_run *run = verifier->run;
    uint64_t share = run->info.ticks / most, before = 0;
    struct place end = {0, 0};
    for (uint32_t index = 0; index < run->info.level_count; index++) {
        const struct run_level *level = run_level_at(run, index);
        for (size_t keyframe = 1; keyframe <= idm_keyframe_count(&level->keyframes); keyframe++) {
            uint64_t tick = idm_keyframe_tick(&level->keyframes, keyframe);
            uint32_t shares = idem_verifier_segments(verifier) + 1;
            bool is_due = shares < most && before + tick >= shares * share && tick < level->info.ticks;
            TRY(is_due ? add_segment(verifier, (struct place){index, tick}, error) : IDEM_OK);
        }
        before += level->info.ticks;
        end = (struct place){index, level->info.ticks};
    }
    size_t size = run->info.level_count * sizeof(struct ending);
    void *endings = buffer_extend(&verifier->endings, &verifier->rules.allocator, size);
    if (!endings) {
        return FAIL_MEMORY(error);
    }
    memset(endings, 0, size);
    return add_segment(verifier, end, error);
}

idem_status idem_verifier_create(const void *bytes, size_t size, const idem_rules *rules,
                                 uint32_t max_segments, idem_verifier **verifier, idem_error *error) {
    TRY(require(verifier, "verifier", error));
    TRY(require_array(bytes, "bytes", size, "size", 1, error));
    TRY(idm_require_count(max_segments, 1, UINT32_MAX, "max_segments", error));
    struct rules checked;
    TRY(idm_rules_read(rules, &checked, error));
    idem_verifier *made = idm_allocate_zeroed(&checked.allocator, sizeof *made);
    if (!made) {
        return FAIL_MEMORY(error);
    }
    made->rules = checked;
    made->refusal = admit(made, bytes, size);
    if (made->refusal == IDEM_VERDICT_VERIFIED && plan(made, max_segments, &made->reason) != IDEM_OK) {
        made->refusal = IDEM_VERDICT_OVER_LIMIT;
        made->segments.size = made->endings.size = 0;
    }
    *verifier = made;
    return IDEM_OK;
}

void idem_verifier_destroy(idem_verifier *verifier) {
    if (verifier) {
        idem_allocator allocator = verifier->rules.allocator;
        idem_run_destroy(verifier->run);
        idm_buffer_free(&verifier->segments, &allocator);
        idm_buffer_free(&verifier->endings, &allocator);
        idm_release(&allocator, verifier, sizeof *verifier);
    }
}

// Checking

static bool is_at(const idem_ghost *ghost, struct place place) {
    return ghost->state.level == place.level && ghost->state.tick == place.tick;
}

static void keep_ending(idem_verifier *verifier, const idem_ghost *ghost) {
    if (ghost->has_result) {
        struct ending *ending = LIST_ITEMS(verifier->endings, struct ending) + ghost->state.level;
        ending->is_known = true;
        ending->result = ghost->result;
    }
}

static idem_status play(idem_verifier *verifier, struct segment *segment, idem_ghost *ghost) {
    idem_status status = idem_ghost_seek(ghost, segment->from.level, segment->from.tick, &segment->reason);
    if (segment->from.tick == 0) { // the first, whose level may have no ticks
        keep_ending(verifier, ghost);
    }
    while (status == IDEM_OK && !is_at(ghost, segment->to)) {
        status = idem_ghost_step(ghost, &segment->reason);
        segment->ticks_checked += status == IDEM_OK && ghost->state.tick > 0 ? 1 : 0;
        keep_ending(verifier, ghost);
    }
    return status;
}

bool idem_verifier_check(idem_verifier *verifier, uint32_t index) {
    if (index >= idem_verifier_segments(verifier)) {
        return false;
    }
    struct segment *segment = segment_at(verifier, index);
    if (segment->verdict == 0) {
        idem_ghost ghost = {
            .run = verifier->run, .rules = verifier->rules, .segment = index, .watches_memory = true};
        segment->verdict = play(verifier, segment, &ghost) == IDEM_OK ? IDEM_VERDICT_VERIFIED : ghost.verdict;
        segment->end = (struct place){ghost.goal_level, ghost.goal_tick};
        segment->hash = ghost.state.hash;
        idm_ghost_clear(&ghost);
    }
    return segment->verdict == IDEM_VERDICT_VERIFIED;
}

// Concluding

// The first segment that is not known to be sound, or else the last.
static uint32_t end_of_chain(const idem_verifier *verifier) {
    uint32_t index = 0;
    while (index + 1 < idem_verifier_segments(verifier) &&
           segment_at(verifier, index)->verdict == IDEM_VERDICT_VERIFIED) {
        index++;
    }
    return index;
}

const idem_result *idem_verifier_get_result(const idem_verifier *verifier, uint32_t level) {
    if (!verifier || level >= LIST_COUNT(verifier->endings, struct ending)) {
        return NULL;
    }
    const struct segment *last = segment_at(verifier, end_of_chain(verifier));
    const struct ending *ending = LIST_ITEMS(verifier->endings, struct ending) + level;
    bool is_reached =
        level < last->from.level ||
        (last->verdict != 0 &&
         (level < last->end.level ||
          (level == last->end.level && last->end.tick == run_level_at(verifier->run, level)->info.ticks)));
    return is_reached && ending->is_known ? &ending->result : NULL;
}

// For a run that is sound throughout. A game that reports nothing has no goal to miss.
static idem_status require_finished(const idem_verifier *verifier, idem_error *error) {
    const idem_run_info *info = &verifier->run->info;
    if (!info->has_end) {
        return FAIL(error, IDEM_UNFINISHED, "the file is unfinished: it stops after %" PRIu64 " ticks",
                    info->ticks);
    }
    for (uint32_t level = 0; verifier->rules.game.report && level < info->level_count; level++) {
        if (!LIST_ITEMS(verifier->endings, struct ending)[level].result.finished) {
            return FAIL(error, IDEM_UNFINISHED, "the game says that level %" PRIu32 " is not finished",
                        level);
        }
    }
    if (info->level_count < verifier->rules.given.level_count) {
        return FAIL(error, IDEM_UNFINISHED, "the run ends after %" PRIu32 " of %" PRIu32 " levels",
                    info->level_count, verifier->rules.given.level_count);
    }
    return IDEM_OK;
}

static idem_status join_segments(const idem_verifier *verifier, idem_verification *found, idem_error *reason,
                                 idem_error *error) {
    uint32_t index = end_of_chain(verifier);
    const struct segment *last = segment_at(verifier, index);
    if (last->verdict == 0) {
        return FAIL(error, IDEM_INVALID, "segment %" PRIu32 " has not been checked", index);
    }
    for (uint32_t i = 0; i <= index; i++) {
        found->ticks_checked += segment_at(verifier, i)->ticks_checked;
    }
    found->verdict = last->verdict;
    found->level = last->end.level;
    found->tick = last->end.tick;
    found->hash = last->hash;
    *reason = last->reason;
    const idem_result *result = idem_verifier_get_result(verifier, found->level);
    if (result) {
        found->has_result = true;
        found->result = *result;
    }
    if (found->verdict == IDEM_VERDICT_VERIFIED && require_finished(verifier, reason) != IDEM_OK) {
        found->verdict = IDEM_VERDICT_UNFINISHED;
    }
    return IDEM_OK;
}

void idem_verification_init(idem_verification *verification, size_t size) {
    idm_def_write(verification, size, &(idem_verification){0}, sizeof *verification);
}

static idem_status require_verification(const idem_verification *verification, idem_error *error) {
    TRY(require(verification, "verification", error));
    return idm_require_count(verification->size, sizeof *verification, sizeof *verification,
                             "verification.size", error);
}

idem_status idem_verifier_conclude(const idem_verifier *verifier, idem_verification *verification,
                                   idem_error *error) {
    TRY(require(verifier, "verifier", error));
    TRY(require_verification(verification, error));
    idem_verification found = {.verdict = verifier->refusal};
    idem_error reason = verifier->reason;
    TRY(found.verdict == IDEM_VERDICT_VERIFIED ? join_segments(verifier, &found, &reason, error) : IDEM_OK);
    if (verifier->run) {
        memcpy(found.digest, verifier->run->info.digest, sizeof found.digest);
    }
    snprintf(found.reason, sizeof found.reason, "%s", reason.message);
    idm_def_write(verification, verification->size, &found, sizeof found);
    return IDEM_OK;
}

const idem_run *idem_verifier_get_run(const idem_verifier *verifier) {
    return verifier ? verifier->run : NULL;
}

idem_status idem_verify(const void *bytes, size_t size, const idem_rules *rules,
                        idem_verification *verification, idem_error *error) {
    TRY(require_verification(verification, error));
    idem_verifier *verifier;
    TRY(idem_verifier_create(bytes, size, rules, 1, &verifier, error));
    idem_verifier_check(verifier, 0);
    idem_status status = idem_verifier_conclude(verifier, verification, error);
    idem_verifier_destroy(verifier);
    return status;
}
