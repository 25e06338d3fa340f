// Recordings in memory, and forgeries of them.
#include "replay/tape.h"

#include "core/endian.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>
#include <zstd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { HEADER = 32, PACKET_HEAD = 28 };

static unsigned char *extend(struct tape *tape, size_t size) {
    unsigned char *data = realloc(tape->data, tape->size + size + 1);
    if (!data) {
        abort();
    }
    tape->data = data;
    tape->size += size;
    return data + tape->size - size;
}

void tape_append(struct tape *tape, const void *bytes, size_t size) {
    memcpy(extend(tape, size), bytes, size);
}

void tape_free(struct tape *tape) {
    free(tape->data);
    *tape = (struct tape){0};
}

static bool write_tape(void *context, const void *bytes, size_t size) {
    struct tape *tape = context;
    if (++tape->writes == tape->failing_write) {
        return false;
    }
    tape_append(tape, bytes, size);
    return true;
}

idem_recorder_def tape_def(struct tape *tape, uint32_t keyframe_ticks, uint32_t flush_ticks) {
    idem_recorder_def def = idem_recorder_def_of((idem_writer){write_tape, tape});
    def.keyframe_ticks = keyframe_ticks;
    def.flush_ticks = flush_ticks;
    return def;
}

idem_recorder *start_recording(idem_world *world, idem_recorder_def def) {
    idem_recorder *recorder = NULL;
    idem_error error = {0};
    cr_assert_eq(idem_recorder_create(world, &def, &recorder, &error), IDEM_OK, "%s", error.message);
    return recorder;
}

void end_recording(idem_recorder *recorder) {
    idem_error error = {0};
    cr_assert_eq(idem_recorder_finish(recorder, &error), IDEM_OK, "%s", error.message);
    idem_recorder_destroy(recorder);
}

idem_replayer *open_tape(const struct tape *tape) {
    idem_replayer_def def = idem_replayer_def_of_bytes(tape->data, tape->size);
    idem_replayer *player = NULL;
    idem_error error = {0};
    cr_assert_eq(idem_replayer_create(&def, &player, &error), IDEM_OK, "%s", error.message);
    return player;
}

struct verdict verify_bytes(const void *bytes, size_t size) {
    idem_replayer_def def = idem_replayer_def_of_bytes(bytes, size);
    idem_replayer *player = NULL;
    struct verdict verdict = {0};
    verdict.status = idem_replayer_create(&def, &player, &verdict.error);
    verdict.opened = verdict.status == IDEM_OK;
    if (verdict.opened) {
        verdict.status = idem_replayer_verify(player, &verdict.error);
        verdict.info = *idem_replayer_get_info(player);
        verdict.playback = *idem_replayer_get_state(player);
    }
    idem_replayer_destroy(player);
    return verdict;
}

struct verdict verify_tape(const struct tape *tape) {
    return verify_bytes(tape->data, tape->size);
}

size_t packet_offset(const struct tape *tape, size_t packet) {
    size_t at = HEADER;
    for (; packet > 0 && at < tape->size; packet--) {
        at += PACKET_HEAD + load_u32(tape->data + at + 8);
    }
    return at;
}

struct tape unpack_tape(const struct tape *tape) {
    struct tape entries = {0};
    for (size_t at = HEADER; at < tape->size; at += PACKET_HEAD + load_u32(tape->data + at + 8)) {
        const unsigned char *frame = tape->data + at + PACKET_HEAD;
        size_t packed_size = load_u32(tape->data + at + 8);
        size_t size = ZSTD_getFrameContentSize(frame, packed_size);
        cr_assert_eq(ZSTD_decompress(extend(&entries, size), size, frame, packed_size), size);
    }
    return entries;
}

size_t entry_size(const unsigned char *entry) {
    return ENTRY_BODY + (size_t)load_u32(entry + 1);
}

size_t count_entries(const struct tape *entries, int kind) {
    size_t count = 0;
    for (size_t at = 0; at < entries->size; at += entry_size(entries->data + at)) {
        count += entries->data[at] == kind;
    }
    return count;
}

unsigned char *find_entry(const struct tape *entries, int kind, size_t steps) {
    for (size_t at = 0; at < entries->size; at += entry_size(entries->data + at)) {
        if (steps == 0 && entries->data[at] == kind) {
            return entries->data + at;
        }
        steps -= steps > 0 && entries->data[at] == STEP;
    }
    abort();
}

struct tape pack_tape(const struct tape *original, const struct tape *entries) {
    struct tape tape = {0};
    tape_append(&tape, original->data, HEADER);
    size_t bound = ZSTD_compressBound(entries->size);
    unsigned char *head = extend(&tape, PACKET_HEAD + bound);
    size_t size = ZSTD_compress(head + PACKET_HEAD, bound, entries->data, entries->size, 1);
    tape.size -= bound - size;
    store_u32(head, 0x184D2A53);
    store_u32(head + 4, 20);
    store_u32(head + 8, (uint32_t)size);
    store_u64(head + 12, XXH3_64bits(head + PACKET_HEAD, size));
    store_u64(head + 20, XXH3_64bits(tape.data, HEADER));
    store_u64(head + 20, XXH3_64bits(head, PACKET_HEAD));
    return tape;
}

struct tape alter_command(const struct tape *tape, size_t steps, size_t byte) {
    struct tape entries = unpack_tape(tape);
    find_entry(&entries, COMMAND, steps)[ENTRY_BODY + 4 + byte] ^= 1;
    struct tape altered = pack_tape(tape, &entries);
    tape_free(&entries);
    return altered;
}
