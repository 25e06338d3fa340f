// Turns a run's levels, ticks and results into entries, and those into packets for the writer.
#include "replay/run_writer.h"

#define FREE_KEYFRAME_BYTES 32768
#define CREDIT_PER_BYTE UINT64_C(1000)
#define MAX_BODY_SIZE 0xE0000000U // so that a packet's sizes fit 32 bits

static idem_status write_bytes(struct run_writer *writer, struct span bytes) {
    return writer->def.writer.write(writer->def.writer.context, bytes.data, bytes.size)
               ? IDEM_OK
               : FAIL(&writer->failure, IDEM_IO, "the writer failed");
}

static idem_status write_packet(struct run_writer *writer) {
    struct span entries = span_of(&writer->waiting);
    writer->waiting.size = 0;
    if (entries.size == 0) {
        return IDEM_OK;
    }
    TRY(idm_packet_write(entries, &writer->place, &writer->packet, &writer->def.allocator, &writer->failure));
    return write_bytes(writer, span_of(&writer->packet));
}

// Gives room for a body of up to `size` bytes.
static idem_status begin_entry(struct run_writer *writer, uint64_t size, unsigned char **body) {
    if (size > MAX_BODY_SIZE) {
        return FAIL(&writer->failure, IDEM_LIMIT, "the settings or a keyframe are too large to record");
    }
    TRY(list_make_room(&writer->waiting, &writer->def.allocator, ENTRY_HEAD_SIZE + (size_t)size,
                       &writer->failure));
    *body = writer->waiting.data + writer->waiting.size + ENTRY_HEAD_SIZE;
    return IDEM_OK;
}

static void end_entry(struct run_writer *writer, enum run_entry_kind kind, const unsigned char *end) {
    unsigned char *head = writer->waiting.data + writer->waiting.size;
    head[0] = (unsigned char)kind;
    store_u32(head + 1, (uint32_t)(end - head - ENTRY_HEAD_SIZE));
    writer->waiting.size += (size_t)(end - head);
}

idem_status idm_run_write_game(struct run_writer *writer, const idem_game *game) {
    writer->tree.input_size = game->input_size;
    writer->tree.server_input_size = game->server_input_size;
    writer->credit = FREE_KEYFRAME_BYTES * CREDIT_PER_BYTE;
    unsigned char *at;
    TRY(begin_entry(writer, 2 * IDEM_GAME_NAME_SIZE + 8 + IDEM_RUN_MAX_NOTE_BYTES, &at));
    at = idm_put_name(idm_put_name(at, game->name), game->version);
    at = put_u32(put_u32(at, game->input_size), game->server_input_size);
    for (uint32_t i = 0; i < writer->def.note_count; i++) {
        idem_note note = writer->def.notes[i];
        at = put_bytes(put_bytes(at, note.key, strlen(note.key) + 1), note.value, strlen(note.value) + 1);
    }
    end_entry(writer, RUN_GAME, at);

    unsigned char header[IDEM_FILE_HEADER_SIZE];
    idm_header_write(header, IDEM_FILE_RUN, game->revision);
    writer->place = idm_first_packet_place(header);
    return write_bytes(writer, (struct span){header, sizeof header});
}

idem_status idm_run_write_level(struct run_writer *writer, const idem_setup *setup, idem_world *world) {
    uint64_t hash = idem_world_hash(world);
    idem_world_def settings = idem_world_def_2d();
    TRY(idem_world_read(world, &settings, &writer->failure));
    writer->tree.player_count = setup->player_count;
    writer->tree.hash_ticks = settings.tick_rate;
    writer->written = 0;
    writer->bases.size = 0;
    idm_keyframes_rewind(&writer->archive, 0);
    TRY(idm_tick_tree_start(&writer->tree, hash, &writer->def.allocator, &writer->failure));
    TRY(idm_run_writer_rewind(writer, 0));
    TRY(writer->def.keyframe_ticks > 0 ? idm_chain_start(&writer->chain, world, &writer->failure) : IDEM_OK);

    unsigned char *at;
    TRY(begin_entry(writer, 32 + (uint64_t)setup->settings_size, &at));
    at = put_u64(put_u64(put_u64(at, idem_level_hash(setup->level, setup->level_size)), setup->seed), hash);
    at = put_u32(put_u32(at, setup->player_count), writer->tree.hash_ticks);
    end_entry(writer, RUN_LEVEL, put_bytes(at, setup->settings, setup->settings_size));
    return write_packet(writer);
}

// Brings the file's timeline to the tree's, up to a tick. Ticks that were abandoned before this never reach
// the file.
static idem_status write_ticks(struct run_writer *writer, uint32_t last) {
    unsigned char *at;
    if (writer->shared < writer->written) {
        TRY(begin_entry(writer, 4, &at));
        end_entry(writer, RUN_REWIND, put_u32(at, writer->shared));
    }
    while (writer->shared < last) {
        size_t size;
        uint32_t count = idm_tick_tree_measure(&writer->tree, writer->shared + 1, last, &size);
        TRY(begin_entry(writer, size, &at));
        end_entry(writer, RUN_TICKS, idm_tick_tree_put(&writer->tree, writer->shared + 1, count, at));
        writer->shared += count;
        TRY(write_packet(writer));
    }
    writer->written = writer->shared;
    return write_packet(writer);
}

idem_status idm_run_writer_flush(struct run_writer *writer) {
    writer->waiting_ticks = 0;
    return write_ticks(writer, writer->tree.path.size > 0 ? last_tick_of(&writer->tree) : 0);
}

static uint64_t price_of(struct span packed) {
    return packed.size * CREDIT_PER_BYTE;
}

static uint32_t last_keyframe_tick(const struct run_writer *writer) {
    return (uint32_t)idm_keyframe_tick(&writer->keyframes, idm_keyframe_count(&writer->keyframes));
}

static idem_status put_keyframe(struct run_writer *writer, uint32_t tick, struct span packed) {
    writer->credit -= price_of(packed);
    TRY(write_ticks(writer, tick));
    TRY(idm_keyframes_add(&writer->keyframes, tick, packed, &writer->def.allocator, &writer->failure));
    unsigned char *at;
    TRY(begin_entry(writer, packed.size, &at));
    end_entry(writer, RUN_KEYFRAME, put_bytes(at, packed.data, packed.size));
    return write_packet(writer);
}

// A timeline that is returned to is written anew, and with it the keyframes that it had.
static idem_status revive_keyframe(struct run_writer *writer, uint32_t tick) {
    uint32_t node = node_number_of(&writer->tree, tick);
    size_t number = idm_keyframe_before(&writer->archive, node);
    if (idm_keyframe_tick(&writer->archive, number) != node ||
        LIST_ITEMS(writer->bases, uint32_t)[number - 1] !=
            node_number_of(&writer->tree, last_keyframe_tick(writer))) {
        return IDEM_OK;
    }
    struct span packed = idm_keyframe_bytes(&writer->archive, number);
    return price_of(packed) <= writer->credit ? put_keyframe(writer, tick, packed) : IDEM_OK;
}

idem_status idm_run_writer_rewind(struct run_writer *writer, uint32_t shared) {
    if (shared < writer->shared) {
        writer->shared = shared;
        idm_keyframes_rewind(&writer->keyframes, shared);
        if (writer->chain.number > idm_keyframe_count(&writer->keyframes)) {
            writer->chain.number = 0;
        }
    }
    for (uint32_t tick = shared; tick < last_tick_of(&writer->tree); tick++) {
        TRY(revive_keyframe(writer, tick + 1));
    }
    return IDEM_OK;
}

bool idm_run_writer_wants_keyframe(const struct run_writer *writer) {
    return writer->def.keyframe_ticks > 0 && writer->credit >= writer->wanted_credit &&
           last_tick_of(&writer->tree) - last_keyframe_tick(writer) >= writer->def.keyframe_ticks;
}

// A keyframe is paid for in advance, so the budget always holds. One that costs too much is tried again when
// there is a quarter more than its price, since it grows meanwhile.
idem_status idm_run_write_keyframe(struct run_writer *writer, const idem_world *world) {
    struct span packed;
    TRY(idm_chain_pack(&writer->chain, &writer->keyframes, world, &packed, &writer->failure));
    if (price_of(packed) > writer->credit) {
        writer->wanted_credit = price_of(packed) + price_of(packed) / 4;
        return IDEM_OK;
    }
    writer->wanted_credit = 0;
    writer->waiting_ticks = 0;
    const idem_allocator *allocator = &writer->def.allocator;
    uint32_t tick = last_tick_of(&writer->tree),
             base = node_number_of(&writer->tree, last_keyframe_tick(writer));
    TRY(idm_keyframes_add(&writer->archive, node_number_of(&writer->tree, tick), packed, allocator,
                          &writer->failure));
    TRY(list_append(&writer->bases, allocator, &base, sizeof base, &writer->failure));
    return put_keyframe(writer, tick, packed);
}

idem_status idm_run_write_tick(struct run_writer *writer, const idem_tick *tick, uint64_t hash,
                               const idem_world *world) {
    TRY(idm_tick_tree_add(&writer->tree, tick, hash, &writer->def.allocator, &writer->failure));
    writer->credit = earlier(writer->credit + writer->def.keyframe_budget, UINT64_MAX / 2);
    writer->waiting_ticks++;
    TRY(world && idm_run_writer_wants_keyframe(writer) ? idm_run_write_keyframe(writer, world) : IDEM_OK);
    return writer->waiting_ticks >= writer->def.flush_ticks ? idm_run_writer_flush(writer) : IDEM_OK;
}

idem_status idm_run_write_result(struct run_writer *writer, uint64_t hash, const idem_result *result) {
    TRY(idm_run_writer_flush(writer));
    unsigned char *at;
    TRY(begin_entry(writer, 8 + result_size(result), &at));
    end_entry(writer, RUN_RESULT, idm_put_result(put_u64(at, hash), result));
    return IDEM_OK;
}

idem_status idm_run_write_end(struct run_writer *writer) {
    unsigned char *at;
    TRY(begin_entry(writer, 0, &at));
    end_entry(writer, RUN_END, at);
    return write_packet(writer);
}

void idm_run_writer_free(struct run_writer *writer) {
    idm_buffer_free(&writer->waiting, &writer->def.allocator);
    idm_buffer_free(&writer->packet, &writer->def.allocator);
    idm_tick_tree_free(&writer->tree, &writer->def.allocator);
    idm_keyframes_free(&writer->keyframes, &writer->def.allocator);
    idm_keyframes_free(&writer->archive, &writer->def.allocator);
    idm_buffer_free(&writer->bases, &writer->def.allocator);
    idm_chain_free(&writer->chain);
}
