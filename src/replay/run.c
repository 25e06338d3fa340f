// Opening a run, summing it up, and reading what it says.
#include "replay/run.h"

#include "core/arguments.h"
#include "dynamics/host_limits.h"
#include "replay/game.h"

#include <inttypes.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

_Static_assert(sizeof(bool) == 1, "a run keeps each player's presence as a byte");

uint64_t idem_level_hash(const void *level, size_t size) {
    return level && fits_in_memory(size, 1) ? idm_hash_bytes(level, size) : idm_hash_bytes("", 0);
}

idem_tick idm_run_tick(const idem_run *run, const struct run_level *level, uint64_t number) {
    size_t first_player = (size_t)(number - 1) * level->info.player_count;
    size_t from = server_bytes_until(level, number - 1), size = server_bytes_until(level, number) - from;
    return (idem_tick){.size = sizeof(idem_tick),
                       .player_count = level->info.player_count,
                       .number = number,
                       .inputs = level->inputs.data + first_player * run->info.input_size,
                       .present = LIST_ITEMS(level->present, const bool) + first_player,
                       .server_inputs = size > 0 ? level->server_inputs.data + from : NULL,
                       .server_input_count = size > 0 ? (uint32_t)(size / run->info.server_input_size) : 0};
}

static void digest_number(XXH3_state_t *state, uint64_t number) {
    unsigned char bytes[4];
    store_u32(bytes, (uint32_t)number);
    XXH3_128bits_update(state, bytes, sizeof bytes);
}

static void digest_level(XXH3_state_t *state, const idem_run *run, const struct run_level *level) {
    digest_number(state, level->info.player_count);
    digest_number(state, level->info.ticks);
    XXH3_128bits_update(state, level->inputs.data, level->inputs.size);
    XXH3_128bits_update(state, level->present.data, level->present.size);
    for (uint64_t number = 1; run->info.server_input_size > 0 && number <= level->info.ticks; number++) {
        digest_number(state, idm_run_tick(run, level, number).server_input_count);
    }
    XXH3_128bits_update(state, level->server_inputs.data, level->server_inputs.size);
}

static void sum_up_keyframes(idem_run_info *info, const struct run_level *level) {
    size_t count = idm_keyframe_count(&level->keyframes);
    info->keyframes += count;
    info->keyframe_bytes += level->keyframes.bytes.size;
    for (size_t number = 0; number <= count; number++) {
        uint64_t next = number < count ? idm_keyframe_tick(&level->keyframes, number + 1) : level->info.ticks;
        info->keyframe_interval =
            later(info->keyframe_interval, next - idm_keyframe_tick(&level->keyframes, number));
    }
}

static uint64_t count_server_inputs(const idem_run *run, const struct run_level *level) {
    return level->server_inputs.size > 0 ? level->server_inputs.size / run->info.server_input_size : 0;
}

static void sum_up(idem_run *run) {
    XXH3_state_t state;
    XXH3_INITSTATE(&state);
    XXH3_128bits_reset(&state);
    for (uint32_t index = 0; index < run->info.level_count; index++) {
        struct run_level *level = run_level_at(run, index);
        digest_level(&state, run, level);
        sum_up_keyframes(&run->info, level);
        level->info.server_input_count = count_server_inputs(run, level);
    }
    XXH128_canonical_t digest;
    XXH128_canonicalFromHash(&digest, XXH3_128bits_digest(&state));
    memcpy(run->info.digest, digest.digest, sizeof run->info.digest);
}

void idem_run_def_init(idem_run_def *def, size_t size, const void *bytes, size_t byte_count) {
    idem_run_def filled = {.bytes = bytes, .byte_count = byte_count};
    idm_def_write(def, size, &filled, sizeof filled);
}

idem_status idem_run_open(const idem_run_def *def, idem_run **run, idem_error *error) {
    TRY(require(run, "run", error));
    idem_run_def checked = idem_run_def_of(NULL, 0);
    TRY(idm_def_read(&checked, sizeof checked, sizeof checked, def, "def", error));
    TRY(require_allocator(&checked.allocator, "def.allocator", error));
    TRY(idm_check_limits(&checked.limits, error));
    TRY(require_array(checked.bytes, "def.bytes", checked.byte_count, "def.byte_count", 1, error));
    idem_run *made = idm_allocate_zeroed(&checked.allocator, sizeof *made);
    if (!made) {
        return FAIL_MEMORY(error);
    }
    made->allocator = checked.allocator;
    checked.limits = idm_limits_in_force(&checked.limits, NULL);
    idem_status status = idm_run_parse(made, &checked, error);
    if (status != IDEM_OK) {
        idem_run_destroy(made);
        return status;
    }
    sum_up(made);
    *run = made;
    return IDEM_OK;
}

static void free_level(struct run_level *level, const idem_allocator *allocator) {
    struct buffer *const buffers[] = {&level->settings,    &level->result, &level->inputs,
                                      &level->present,     &level->checks, &level->server_inputs,
                                      &level->server_ends, &level->hashes};
    for (size_t i = 0; i < sizeof buffers / sizeof(struct buffer *); i++) {
        idm_buffer_free(buffers[i], allocator);
    }
    idm_keyframes_free(&level->keyframes, allocator);
}

void idem_run_destroy(idem_run *run) {
    if (run) {
        idem_allocator allocator = run->allocator;
        for (uint32_t level = 0; level < run->info.level_count; level++) {
            free_level(run_level_at(run, level), &allocator);
        }
        idm_buffer_free(&run->levels, &allocator);
        idm_buffer_free(&run->notes, &allocator);
        idm_buffer_free(&run->note_text, &allocator);
        idm_release(&allocator, run, sizeof *run);
    }
}

const idem_run_info *idem_run_get_info(const idem_run *run) {
    return run ? &run->info : NULL;
}

const idem_run_level *idem_run_get_level(const idem_run *run, uint32_t level) {
    return run && level < run->info.level_count ? &run_level_at(run, level)->info : NULL;
}

idem_status idm_run_require_tick(const idem_run *run, uint32_t level, uint64_t tick, const char *name,
                                 idem_error *error) {
    TRY(require(run, "run", error));
    TRY(idm_require_count(level, 0, run->info.level_count - 1, "level", error));
    return idm_require_count(tick, 0, run_level_at(run, level)->info.ticks, name, error);
}

idem_status idem_run_inputs(const idem_run *run, uint32_t level, uint64_t number, idem_tick *tick,
                            idem_error *error) {
    TRY(idm_run_require_tick(run, level, 0, "number", error));
    TRY(idm_require_count(number, 1, run_level_at(run, level)->info.ticks, "number", error));
    idem_tick given;
    TRY(idm_def_read(&given, sizeof given, sizeof given, tick, "tick", error));
    idem_tick found = idm_run_tick(run, run_level_at(run, level), number);
    idm_def_write(tick, tick->size, &found, sizeof found);
    return IDEM_OK;
}

idem_status idem_run_claim(const idem_run *run, uint32_t level, idem_result *result, idem_error *error) {
    TRY(idm_run_require_tick(run, level, 0, "tick", error));
    TRY(require(result, "result", error));
    if (!run_level_at(run, level)->info.has_end) {
        return FAIL(error, IDEM_UNFINISHED, "the file stops before the end of level %" PRIu32, level);
    }
    struct wire_reader reader = {span_of(&run_level_at(run, level)->result), false};
    idm_take_result(&reader, result);
    return IDEM_OK;
}
