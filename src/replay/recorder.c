// The recorder: turns what happens to a world into entries, and those into packets for the writer.
//
// States are known by their hashes alone. So a restore and a load are the same to it, whatever world,
// timeline or recording the state came from.
#include "replay/recorder.h"

#include "replay/held.h"
#include "replay/image.h"
#include "replay/list.h"
#include "replay/packet.h"

#include <inttypes.h>

#define PACKET_BYTES 0x40000 // of entries: more go to the writer without waiting for flush_ticks
#define RECENT_POINTS 4096   // a return to an older one costs a snapshot, which the replayer joins up again

struct idem_recorder {
    idem_world *world; // null once it is let go of, or destroyed
    idem_allocator allocator;
    idem_recorder_def def;
    uint32_t revision;
    idem_error failure;
    bool is_finished;

    // The world's last point, and whether commands have followed it.
    uint64_t tick, hash;
    bool has_commands;

    struct held_entries held;
    uint64_t confirmed_tick;

    // The hashes of the last points that were recorded, in a ring.
    uint64_t recent[RECENT_POINTS];
    uint64_t point_count;

    struct buffer entry, waiting, packet; // the entry being made; those of the next packet; that packet
    uint32_t waiting_ticks;
    struct packet_place place;
};

// Writing

static idem_status write_bytes(idem_recorder *recorder, struct span bytes) {
    if (!recorder->def.writer.write(recorder->def.writer.context, bytes.data, bytes.size)) {
        return FAIL(&recorder->failure, IDEM_IO, "the writer failed at tick %" PRIu64, recorder->tick);
    }
    return IDEM_OK;
}

static idem_status write_packet(idem_recorder *recorder, struct span entries) {
    TRY(idm_packet_write(entries, &recorder->place, &recorder->packet, &recorder->allocator,
                         &recorder->failure));
    return write_bytes(recorder, span_of(&recorder->packet));
}

static idem_status flush(idem_recorder *recorder) {
    struct span entries = span_of(&recorder->waiting);
    recorder->waiting.size = 0;
    recorder->waiting_ticks = 0;
    return entries.size > 0 ? write_packet(recorder, entries) : IDEM_OK;
}

// Makes an entry a part of the recording for good.
static idem_status record(void *context, struct span entry) {
    idem_recorder *recorder = context;
    unsigned kind = entry.data[0];
    if (is_point(kind)) {
        recorder->recent[recorder->point_count++ % RECENT_POINTS] = load_u64(entry.data + ENTRY_HEAD_SIZE);
    }
    if (has_image(kind) || entry.size >= PACKET_BYTES) { // alone, so that a seek unpacks nothing else
        TRY(flush(recorder));
        return write_packet(recorder, entry);
    }
    TRY(list_append(&recorder->waiting, &recorder->allocator, entry.data, entry.size, &recorder->failure));
    recorder->waiting_ticks += kind == ENTRY_STEP ? 1 : 0;
    bool is_due =
        recorder->waiting_ticks >= recorder->def.flush_ticks || recorder->waiting.size >= PACKET_BYTES;
    return is_due ? flush(recorder) : IDEM_OK;
}

static uint64_t last_recorded_hash(const idem_recorder *recorder) {
    return recorder->recent[(recorder->point_count - 1) % RECENT_POINTS];
}

static bool was_recorded_lately(const idem_recorder *recorder, uint64_t hash) {
    for (uint64_t age = 1; age <= recorder->point_count && age <= RECENT_POINTS; age++) {
        if (recorder->recent[(recorder->point_count - age) % RECENT_POINTS] == hash) {
            return true;
        }
    }
    return false;
}

// Following the world

// Records or holds the entry that was just made. What happens between two steps is due with the later one.
static idem_status add_entry(idem_recorder *recorder) {
    struct span entry = span_of(&recorder->entry);
    if (!recorder->def.hold) {
        return record(recorder, entry);
    }
    bool is_between_steps = entry.data[0] == ENTRY_COMMAND || entry.data[0] == ENTRY_MARK;
    if (!idm_held_add(&recorder->held, entry, recorder->tick + (is_between_steps ? 1 : 0),
                      &recorder->allocator)) {
        return FAIL_MEMORY(&recorder->failure);
    }
    return IDEM_OK;
}

static idem_status make_point(idem_recorder *recorder, enum entry_kind kind) {
    return idm_entry_write_point(&recorder->entry, &recorder->allocator, kind, recorder->hash,
                                 recorder->world, &recorder->failure);
}

static idem_status add_point(idem_recorder *recorder, enum entry_kind kind) {
    TRY(make_point(recorder, kind));
    return add_entry(recorder);
}

static void arrive_at(idem_recorder *recorder, uint64_t hash) {
    recorder->tick = idem_world_tick(recorder->world);
    recorder->hash = hash;
    recorder->has_commands = false;
}

static idem_status add_step(idem_recorder *recorder) {
    arrive_at(recorder, idem_world_hash(recorder->world));
    TRY(add_point(recorder, ENTRY_STEP));
    bool is_keyframe =
        recorder->def.keyframe_ticks != 0 && recorder->tick % recorder->def.keyframe_ticks == 0;
    return is_keyframe ? add_point(recorder, ENTRY_KEYFRAME) : IDEM_OK;
}

static idem_status add_command(idem_recorder *recorder, const struct command *command) {
    recorder->has_commands = true;
    TRY(idm_entry_write_command(&recorder->entry, recorder->world, command, &recorder->failure));
    return add_entry(recorder);
}

static idem_status add_mark(idem_recorder *recorder) {
    if (!recorder->has_commands) {
        return IDEM_OK;
    }
    arrive_at(recorder, idem_world_hash(recorder->world));
    return add_point(recorder, ENTRY_MARK);
}

// Goes on from the state with the recorder's hash, in the cheapest way that says so.
static idem_status add_jump(idem_recorder *recorder) {
    if (recorder->def.hold && recorder->hash == last_recorded_hash(recorder)) {
        recorder->held.head = 0;
        return IDEM_OK;
    }
    if (idm_held_return_to(&recorder->held, recorder->hash)) {
        return IDEM_OK;
    }
    if (was_recorded_lately(recorder, recorder->hash)) {
        return add_point(recorder, ENTRY_RETURN);
    }
    if (idm_world_revision(recorder->world) != recorder->revision) {
        return FAIL(&recorder->failure, IDEM_UNSUPPORTED, "the world took a state of another revision");
    }
    return add_point(recorder, ENTRY_SNAPSHOT);
}

// Leaves the timeline at a point. A failed world has no state, so its last commands are given up.
static idem_status settle(idem_recorder *recorder) {
    if (recorder->world->failed && recorder->has_commands) {
        recorder->has_commands = false;
        return add_jump(recorder);
    }
    return add_mark(recorder);
}

static void let_go(idem_recorder *recorder) {
    if (recorder->world) {
        recorder->world->replay->recorder = NULL;
        recorder->world = NULL;
    }
}

static void free_buffers(idem_recorder *recorder) {
    idm_held_free(&recorder->held, &recorder->allocator);
    idm_buffer_free(&recorder->entry, &recorder->allocator);
    idm_buffer_free(&recorder->waiting, &recorder->allocator);
    idm_buffer_free(&recorder->packet, &recorder->allocator);
}

// Every piece of work ends here: a failure ends the recording.
static void conclude(idem_recorder *recorder, idem_status status) {
    if (status != IDEM_OK || recorder->is_finished) {
        let_go(recorder);
        free_buffers(recorder);
    }
}

void idm_recorder_applied(idem_recorder *recorder, const struct command *command) {
    conclude(recorder,
             command->type->id == COMMAND_STEP ? add_step(recorder) : add_command(recorder, command));
}

struct timeline_mark idm_recorder_mark(idem_recorder *recorder) {
    conclude(recorder, add_mark(recorder));
    return (struct timeline_mark){recorder->hash, true};
}

void idm_recorder_replaced(idem_recorder *recorder, const struct timeline_mark *mark) {
    uint64_t hash = mark && mark->is_known ? mark->hash : idem_world_hash(recorder->world);
    if (hash != recorder->hash || recorder->has_commands) {
        arrive_at(recorder, hash);
        if (recorder->confirmed_tick > recorder->tick) {
            recorder->confirmed_tick = recorder->tick;
        }
        conclude(recorder, add_jump(recorder));
    }
}

void idm_recorder_lose_world(idem_recorder *recorder) {
    conclude(recorder, settle(recorder));
    let_go(recorder);
}

// The public calls

static idem_recorder_def default_def(idem_writer writer) {
    return (idem_recorder_def){
        .size = sizeof(idem_recorder_def), .writer = writer, .keyframe_ticks = 600, .flush_ticks = 60};
}

void idem_recorder_def_init(idem_recorder_def *def, size_t size, idem_writer writer) {
    idem_recorder_def filled = default_def(writer);
    idm_def_write(def, size, &filled, sizeof filled);
}

static idem_status read_def(const idem_recorder_def *given, idem_recorder_def *def, idem_error *error) {
    *def = default_def((idem_writer){NULL, NULL});
    TRY(idm_def_read(def, sizeof *def, sizeof *def, given, "def", error));
    if (!def->writer.write) {
        return FAIL(error, IDEM_INVALID, "def.writer.write is null");
    }
    return def->flush_ticks > 0 ? IDEM_OK : FAIL(error, IDEM_INVALID, "def.flush_ticks is 0, not 1 or more");
}

static idem_status begin_file(idem_recorder *recorder) {
    arrive_at(recorder, idem_world_hash(recorder->world));
    recorder->confirmed_tick = recorder->tick;
    recorder->revision = idm_world_revision(recorder->world);
    TRY(make_point(recorder, ENTRY_SNAPSHOT));

    unsigned char header[IDEM_FILE_HEADER_SIZE];
    idm_header_write(header, IDEM_FILE_RECORDING, recorder->revision);
    recorder->place = idm_first_packet_place(header);
    TRY(write_bytes(recorder, (struct span){header, sizeof header}));
    return record(recorder, span_of(&recorder->entry));
}

idem_status idem_recorder_create(idem_world *world, const idem_recorder_def *def, idem_recorder **recorder,
                                 idem_error *error) {
    TRY(require(world, "world", error));
    TRY(require(recorder, "recorder", error));
    idem_recorder_def checked;
    TRY(read_def(def, &checked, error));
    struct replay_state *state = idm_replay_state(world);
    if (state && state->recorder) {
        return FAIL(error, IDEM_INVALID, "world has a recorder already");
    }
    idem_recorder *made = state ? idm_allocate_zeroed(&world->store.allocator, sizeof *made) : NULL;
    if (!made) {
        return FAIL_MEMORY(error);
    }
    made->world = world;
    made->allocator = world->store.allocator;
    made->def = checked;
    if (begin_file(made) != IDEM_OK) {
        idem_status status = idem_recorder_status(made, error);
        idem_recorder_destroy(made);
        return status;
    }
    state->recorder = made;
    *recorder = made;
    return IDEM_OK;
}

void idem_recorder_destroy(idem_recorder *recorder) {
    if (recorder) {
        let_go(recorder);
        free_buffers(recorder);
        idem_allocator allocator = recorder->allocator;
        idm_release(&allocator, recorder, sizeof *recorder);
    }
}

idem_status idem_recorder_status(const idem_recorder *recorder, idem_error *error) {
    TRY(require(recorder, "recorder", error));
    if (error && recorder->failure.status != IDEM_OK) {
        *error = recorder->failure;
    }
    return recorder->failure.status;
}

static idem_status require_recording(const idem_recorder *recorder, idem_error *error) {
    TRY(idem_recorder_status(recorder, error));
    return recorder->is_finished ? FAIL(error, IDEM_INVALID, "recorder has finished") : IDEM_OK;
}

idem_status idem_recorder_confirm(idem_recorder *recorder, uint64_t tick, idem_error *error) {
    TRY(require_recording(recorder, error));
    if (tick > recorder->tick) {
        return FAIL(error, IDEM_INVALID, "tick is %" PRIu64 ", beyond the world's %" PRIu64, tick,
                    recorder->tick);
    }
    if (tick > recorder->confirmed_tick) {
        recorder->confirmed_tick = tick;
    }
    conclude(recorder, idm_held_release(&recorder->held, tick, record, recorder));
    return idem_recorder_status(recorder, error);
}

idem_status idem_recorder_flush(idem_recorder *recorder, idem_error *error) {
    TRY(require_recording(recorder, error));
    conclude(recorder, flush(recorder));
    return idem_recorder_status(recorder, error);
}

static idem_status end_file(idem_recorder *recorder) {
    if (recorder->world) {
        TRY(settle(recorder));
    }
    if (recorder->confirmed_tick == recorder->tick) {
        TRY(idm_held_release(&recorder->held, UINT64_MAX, record, recorder));
    }
    recorder->hash = last_recorded_hash(recorder);
    TRY(make_point(recorder, ENTRY_END));
    TRY(record(recorder, span_of(&recorder->entry)));
    return flush(recorder);
}

idem_status idem_recorder_finish(idem_recorder *recorder, idem_error *error) {
    TRY(require_recording(recorder, error));
    recorder->is_finished = true;
    conclude(recorder, end_file(recorder));
    return idem_recorder_status(recorder, error);
}
