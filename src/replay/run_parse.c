// Reading a run's untrusted entries.
#include "replay/game.h"
#include "replay/packet.h"
#include "replay/run.h"

#include <inttypes.h>

struct parser {
    idem_run *run;
    const idem_run_def *def;
    idem_error *error;
    struct wire_reader body; // of the entry being read
    struct run_level *level; // the one that has begun and not ended, or null
    uint64_t bytes;          // unpacked so far
};

static idem_status fail_entry(const struct parser *parser, const char *what) {
    return FAIL(parser->error, IDEM_DAMAGED, "the entry of %s is malformed, or out of its place", what);
}

static idem_status take_rest(struct parser *parser, struct buffer *into) {
    struct span rest = parser->body.rest;
    return list_append(into, &parser->run->allocator, rest.data, rest.size, parser->error);
}

static idem_status list_notes(struct parser *parser) {
    idem_run *run = parser->run;
    const char *text = (const char *)run->note_text.data;
    size_t size = run->note_text.size;
    if (size > IDEM_RUN_MAX_NOTE_BYTES || (size > 0 && text[size - 1] != '\0')) {
        return fail_entry(parser, "the game");
    }
    for (size_t at = 0; at < size; run->info.note_count++) {
        size_t value_at = at + strlen(text + at) + 1;
        if (text[at] == '\0' || value_at == size) {
            return fail_entry(parser, "the game");
        }
        idem_note note = {text + at, text + value_at};
        TRY(list_append(&run->notes, &run->allocator, &note, sizeof note, parser->error));
        at = value_at + strlen(note.value) + 1;
    }
    run->info.notes = LIST_ITEMS(run->notes, const idem_note);
    return IDEM_OK;
}

static idem_status read_game(struct parser *parser) {
    idem_run_info *info = &parser->run->info;
    bool is_first = info->input_size == 0;
    info->size = sizeof *info;
    idm_take_name(&parser->body, info->game);
    idm_take_name(&parser->body, info->version);
    info->input_size = take_u32(&parser->body);
    info->server_input_size = take_u32(&parser->body);
    if (!is_first || parser->body.has_failed || info->input_size == 0 ||
        info->input_size > IDEM_MAX_INPUT_SIZE || info->server_input_size > IDEM_MAX_INPUT_SIZE) {
        return fail_entry(parser, "the game");
    }
    TRY(take_rest(parser, &parser->run->note_text));
    return list_notes(parser);
}

static idem_status read_level(struct parser *parser) {
    idem_run *run = parser->run;
    struct run_level level = {.info.size = sizeof level.info};
    level.info.level_hash = take_u64(&parser->body);
    level.info.seed = take_u64(&parser->body);
    level.info.start_hash = take_u64(&parser->body);
    level.info.player_count = take_u32(&parser->body);
    level.hash_ticks = take_u32(&parser->body);
    if (parser->body.has_failed || parser->level || run->info.input_size == 0 || level.hash_ticks == 0 ||
        level.info.player_count == 0 || level.info.player_count > IDEM_MAX_PLAYERS ||
        run->info.level_count == IDEM_RUN_MAX_LEVELS) {
        return fail_entry(parser, "a level");
    }
    TRY(list_append(&run->levels, &run->allocator, &level, sizeof level, parser->error));
    parser->level = run_level_at(run, run->info.level_count++);
    TRY(take_rest(parser, &parser->level->settings));
    parser->level->info.settings = parser->level->settings.data;
    parser->level->info.settings_size = parser->level->settings.size;
    return IDEM_OK;
}

static idem_status take_into(struct parser *parser, struct buffer *list, size_t size) {
    const unsigned char *bytes = take_bytes(&parser->body, size);
    return bytes ? list_append(list, &parser->run->allocator, bytes, size, parser->error)
                 : fail_entry(parser, "ticks");
}

// Appends `count` rows, from planes in which each byte is stored less the one before it.
static idem_status take_planes(struct parser *parser, struct buffer *rows, size_t width, size_t count) {
    if (count > parser->body.rest.size / width) {
        return fail_entry(parser, "ticks");
    }
    const unsigned char *stored = take_bytes(&parser->body, width * count);
    unsigned char *first = stored ? buffer_extend(rows, &parser->run->allocator, width * count) : NULL;
    if (!first) {
        return FAIL_MEMORY(parser->error);
    }
    for (size_t column = 0; column < width; column++) {
        unsigned char byte = 0;
        for (size_t row = 0; row < count; row++) {
            byte = (unsigned char)(byte + *stored++);
            first[row * width + column] = byte;
        }
    }
    return IDEM_OK;
}

static idem_status take_presence(struct parser *parser, size_t count) {
    struct buffer *present = &parser->level->present;
    size_t from = present->size;
    TRY(take_planes(parser, present, parser->level->info.player_count, count));
    for (size_t at = from; at < present->size; at++) {
        if (present->data[at] > 1) {
            return fail_entry(parser, "ticks");
        }
    }
    return IDEM_OK;
}

static idem_status take_server_inputs(struct parser *parser, size_t count) {
    struct run_level *level = parser->level;
    size_t size = parser->run->info.server_input_size;
    for (size_t i = 0; size > 0 && i < count; i++) {
        uint64_t issued = take_varint(&parser->body);
        if (issued > IDEM_MAX_SERVER_INPUTS) {
            return fail_entry(parser, "ticks");
        }
        TRY(take_into(parser, &level->server_inputs, (size_t)issued * size));
        TRY(list_append(&level->server_ends, &parser->run->allocator, &level->server_inputs.size,
                        sizeof(size_t), parser->error));
    }
    return IDEM_OK;
}

static idem_status read_ticks(struct parser *parser) {
    struct run_level *level = parser->level;
    idem_run_info *info = &parser->run->info;
    uint32_t count = take_u32(&parser->body);
    if (!level || count == 0 || count > parser->body.rest.size ||
        count > RUN_MAX_LEVEL_TICKS - level->info.ticks) {
        return fail_entry(parser, "ticks");
    }
    if (count > parser->def->limits.ticks - info->ticks) {
        return FAIL(parser->error, IDEM_LIMIT, "limits.ticks is %" PRIu64 ", and the run has more",
                    parser->def->limits.ticks);
    }
    uint64_t hashes = (level->info.ticks + count) / level->hash_ticks - level->info.ticks / level->hash_ticks;
    TRY(take_planes(parser, &level->inputs, (size_t)level->info.player_count * info->input_size, count));
    TRY(take_presence(parser, count));
    TRY(take_server_inputs(parser, count));
    TRY(take_into(parser, &level->checks, count));
    if (hashes * 8 != parser->body.rest.size) {
        return fail_entry(parser, "ticks");
    }
    level->info.ticks += count;
    info->ticks += count;
    return take_rest(parser, &level->hashes);
}

static idem_status read_rewind(struct parser *parser) {
    struct run_level *level = parser->level;
    idem_run_info *info = &parser->run->info;
    size_t tick = take_u32(&parser->body);
    if (!level || !was_read_whole(&parser->body) || tick >= level->info.ticks) {
        return fail_entry(parser, "a rewind");
    }
    info->rewinds++;
    info->abandoned_ticks += level->info.ticks - tick;
    info->ticks -= level->info.ticks - tick;
    level->info.ticks = tick;
    level->inputs.size = tick * level->info.player_count * info->input_size;
    level->present.size = tick * level->info.player_count;
    level->checks.size = tick;
    level->server_inputs.size = server_bytes_until(level, tick);
    level->server_ends.size = info->server_input_size > 0 ? tick * sizeof(size_t) : 0;
    level->hashes.size = tick / level->hash_ticks * 8;
    idm_keyframes_rewind(&level->keyframes, tick);
    return IDEM_OK;
}

static idem_status read_keyframe(struct parser *parser) {
    struct run_level *level = parser->level;
    if (!level || parser->body.rest.size == 0 ||
        level->info.ticks == idm_keyframe_tick(&level->keyframes, idm_keyframe_count(&level->keyframes))) {
        return fail_entry(parser, "a keyframe");
    }
    return idm_keyframes_add(&level->keyframes, level->info.ticks, parser->body.rest, &parser->run->allocator,
                             parser->error);
}

static idem_status read_result(struct parser *parser) {
    struct run_level *level = parser->level;
    uint64_t hash = take_u64(&parser->body);
    struct wire_reader trial = parser->body;
    idem_result result;
    idm_take_result(&trial, &result);
    if (!level || !was_read_whole(&trial)) {
        return fail_entry(parser, "a result");
    }
    level->info.final_hash = hash;
    level->info.has_end = true;
    parser->level = NULL;
    return take_rest(parser, &level->result);
}

static idem_status read_end(struct parser *parser) {
    parser->run->info.has_end = true;
    return parser->level || parser->run->info.level_count == 0 || parser->body.rest.size > 0
               ? fail_entry(parser, "the end mark")
               : IDEM_OK;
}

static idem_status read_entry(struct parser *parser, unsigned kind) {
    static idem_status (*const readers[])(struct parser *) = {
        read_game, read_level, read_ticks, read_rewind, read_keyframe, read_result, read_end};
    if (parser->run->info.has_end) {
        return FAIL(parser->error, IDEM_DAMAGED, "an entry follows the end mark");
    }
    if (kind < RUN_GAME) {
        return FAIL(parser->error, IDEM_DAMAGED, "a run may not hold a command log's entry, of kind %u",
                    kind);
    }
    if (kind > RUN_END && kind < FIRST_OPTIONAL_ENTRY) {
        return FAIL(parser->error, IDEM_UNSUPPORTED,
                    "the run has an entry of kind %u, which this build lacks", kind);
    }
    return kind <= RUN_END ? readers[kind - RUN_GAME](parser) : IDEM_OK;
}

static idem_status read_entries(struct parser *parser, struct span entries) {
    parser->bytes += entries.size;
    TRY(idm_limit_bytes(parser->bytes, parser->def->limits.bytes, parser->error));
    do {
        struct entry entry;
        TRY(idm_entry_take(&entries, &entry, parser->error));
        parser->body = (struct wire_reader){entry.body, false};
        TRY(read_entry(parser, entry.kind));
    } while (entries.size > 0);
    return IDEM_OK;
}

static idem_status read_packets(struct parser *parser, struct packet_reader *reader) {
    struct packet_place place = idm_first_packet_place(parser->def->bytes);
    while (!parser->run->info.has_end) { // each packet takes some of the file
        idem_error cause;
        idem_status status = idm_packet_read(reader, &place, &cause);
        if (status == IDEM_UNFINISHED && parser->run->info.level_count > 0) {
            return IDEM_OK;
        }
        if (status != IDEM_OK) {
            return FAIL(parser->error, status, "%s", cause.message);
        }
        TRY(read_entries(parser, span_of(&reader->entries)));
    }
    if (place.offset != reader->file.size) {
        return FAIL(parser->error, IDEM_DAMAGED, "stray bytes follow the end mark, from byte %" PRIu64,
                    place.offset);
    }
    return IDEM_OK;
}

idem_status idm_run_parse(idem_run *run, const idem_run_def *def, idem_error *error) {
    struct span file = {def->bytes, def->byte_count};
    TRY(idm_header_read(file, IDEM_FILE_RUN, &run->info.revision, error));
    struct parser parser = {.run = run, .def = def, .error = error};
    struct packet_reader reader = {
        .file = idm_memory_reader(&file), .allocator = &run->allocator, .limits = &def->limits};
    idem_status status = read_packets(&parser, &reader);
    idm_packet_reader_free(&reader);
    return status;
}
