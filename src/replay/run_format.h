// The entries of a run, and the bytes of a result: what the recorder and the reader of runs share.
#ifndef IDEM_REPLAY_RUN_FORMAT_H
#define IDEM_REPLAY_RUN_FORMAT_H

#include "idem/run.h"
#include "replay/entry.h"
#include "replay/game_name.h"
#include "replay/list.h"

// Permanent, and apart from those of a command log.
enum run_entry_kind {
    RUN_GAME = 16,
    RUN_LEVEL = 17,
    RUN_TICKS = 18,
    RUN_REWIND = 19,
    RUN_KEYFRAME = 20,
    RUN_RESULT = 21,
    RUN_END = 22
};

#define RUN_MAX_LEVEL_TICKS (UINT32_MAX - 1)

static inline unsigned char check_byte_of(uint64_t hash) {
    return (unsigned char)hash;
}

static inline size_t result_size(const idem_result *result) {
    return 9 + ((size_t)result->value_count + result->split_count) * (IDEM_GAME_NAME_SIZE + 8);
}

unsigned char *idm_put_result(unsigned char *at, const idem_result *result);
void idm_take_result(struct wire_reader *reader, idem_result *result);

// IDEM_DIVERGED, naming the first difference, unless they are equal.
idem_status idm_compare_results(const idem_result *claimed, const idem_result *recomputed, idem_error *error);

#endif
