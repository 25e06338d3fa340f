// Results, as a run stores and compares them.
#include "replay/run_format.h"

#include <inttypes.h>

unsigned char *idm_put_result(unsigned char *at, const idem_result *result) {
    *at++ = result->finished ? 1 : 0;
    at = put_u32(put_u32(at, result->value_count), result->split_count);
    for (uint32_t i = 0; i < result->value_count; i++) {
        at = put_u64(idm_put_name(at, result->values[i].name), (uint64_t)result->values[i].value);
    }
    for (uint32_t i = 0; i < result->split_count; i++) {
        at = put_u64(idm_put_name(at, result->splits[i].name), result->splits[i].tick);
    }
    return at;
}

void idm_take_result(struct wire_reader *reader, idem_result *result) {
    memset(result, 0, sizeof *result);
    unsigned finished = take_byte(reader);
    uint32_t value_count = take_u32(reader);
    uint32_t split_count = take_u32(reader);
    if (finished > 1 || value_count > IDEM_RESULT_MAX_VALUES || split_count > IDEM_RESULT_MAX_SPLITS) {
        reader->has_failed = true;
        return;
    }
    result->finished = finished == 1;
    result->value_count = value_count;
    result->split_count = split_count;
    for (uint32_t i = 0; i < value_count; i++) {
        idm_take_name(reader, result->values[i].name);
        result->values[i].value = i64_from_bits(take_u64(reader));
    }
    for (uint32_t i = 0; i < split_count; i++) {
        idm_take_name(reader, result->splits[i].name);
        result->splits[i].tick = take_u64(reader);
    }
}

idem_status idm_compare_results(const idem_result *claimed, const idem_result *recomputed,
                                idem_error *error) {
    if (claimed->finished != recomputed->finished) {
        return FAIL(error, IDEM_DIVERGED, "the result is %s, but the file claims otherwise",
                    recomputed->finished ? "finished" : "unfinished");
    }
    if (claimed->value_count != recomputed->value_count || claimed->split_count != recomputed->split_count) {
        return FAIL(error, IDEM_DIVERGED,
                    "the result has another number of values or splits than is claimed");
    }
    for (uint32_t i = 0; i < claimed->value_count; i++) {
        const idem_result_value *ours = &recomputed->values[i], *theirs = &claimed->values[i];
        if (ours->value != theirs->value || strcmp(ours->name, theirs->name) != 0) {
            return FAIL(error, IDEM_DIVERGED,
                        "the result has %s %" PRId64 ", but the file claims %s %" PRId64, ours->name,
                        ours->value, theirs->name, theirs->value);
        }
    }
    for (uint32_t i = 0; i < claimed->split_count; i++) {
        const idem_result_split *ours = &recomputed->splits[i], *theirs = &claimed->splits[i];
        if (ours->tick != theirs->tick || strcmp(ours->name, theirs->name) != 0) {
            return FAIL(error, IDEM_DIVERGED,
                        "the result has the split %s at %" PRIu64 ", but the file claims %s at %" PRIu64,
                        ours->name, ours->tick, theirs->name, theirs->tick);
        }
    }
    return IDEM_OK;
}
