// idem info: what a file is and what it holds.
#include "commands.h"

#include "either.h"
#include "run_file.h"
#include "timeline.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The same facts as JSON, or one a line.
typedef struct facts {
    bool json;
    buffer out;
    buffer value; // the next fact's, as JSON
} facts;

static void state(facts *list, const char *key) {
    const char *value = buffer_string(&list->value);
    size_t quotes = *value == '"';
    if (list->json)
        put_verbatim(&list->out, key, value);
    else
        buffer_format(&list->out, "\n  %-17s%.*s", key, (int)(strlen(value) - 2 * quotes), value + quotes);
    buffer_clear(&list->value);
}

static void state_whole(facts *list, const char *key, uint64_t value) {
    put_whole(&list->value, NULL, value);
    state(list, key);
}

static void state_bool(facts *list, const char *key, bool value) {
    put_bool(&list->value, NULL, value);
    state(list, key);
}

static void state_hash(facts *list, const char *key, uint64_t value) {
    put_hex(&list->value, NULL, value);
    state(list, key);
}

static void describe_contents(facts *list, const idem_world *world) {
    size_t body_count = 0, shape_count = 0;
    idem_body *bodies = bodies_of(world, &body_count);
    for (size_t i = 0; i < body_count; i++) {
        size_t count = 0;
        idem_body_shapes(world, bodies[i], NULL, 0, &count, NULL);
        shape_count += count;
    }
    free(bodies);
    state_whole(list, "bodies", body_count);
    state_whole(list, "shapes", shape_count);
    size_t blocks = 0;
    idem_world_blocks(world, NULL, 0, &blocks, NULL);
    state_whole(list, "blocks", blocks);
}

static void describe_world(facts *list, timeline *line) {
    idem_world_def def = timeline_settings(line);
    state_whole(list, "revision", def.revision);
    state_whole(list, "dimensions", def.dimensions);
    state_whole(list, "tick_rate", def.tick_rate);
    state_whole(list, "substeps", def.substeps);
    put_vector(&list->value, NULL, def.gravity, def.dimensions);
    state(list, "gravity");
    put_number(&list->value, NULL, def.units_per_metre);
    state(list, "units_per_metre");
    state_bool(list, "sleep", def.sleep);
    state_whole(list, "tick", line->first_tick);
    state_hash(list, "hash", timeline_hash(line));
    describe_contents(list, timeline_world(line));
    if (line->scene || line->player)
        state_whole(list, "ticks", line->last_tick - line->first_tick);
}

static void describe_recording(facts *list, const timeline *line, failure *problem) {
    idem_recording_info info = *idem_replayer_get_info(line->player);
    state_whole(list, "last_tick", info.last_tick);
    state_hash(list, "final_hash", info.final_hash);
    state_whole(list, "commands", info.commands);
    state_whole(list, "keyframes", info.keyframes);
    state_whole(list, "abandoned_ticks", info.abandoned_ticks);
    state_bool(list, "finished", info.finished);
    timeline_require_finished(line, problem);
}

static void state_text(facts *list, const char *key, const char *value) {
    put_string(&list->value, NULL, value);
    state(list, key);
}

static void describe_levels(facts *list, const idem_run *run) {
    put_open(&list->value, NULL, '[');
    for (uint32_t i = 0; i < idem_run_get_info(run)->level_count; i++) {
        idem_result claim;
        put_open(&list->value, NULL, '{');
        put_run_level(&list->value, idem_run_get_level(run, i));
        put_result(&list->value, "claimed_result", "claimed_splits",
                   idem_run_claim(run, i, &claim, NULL) == IDEM_OK ? &claim : NULL);
        put_close(&list->value, '}');
    }
    put_close(&list->value, ']');
    state(list, "levels");
}

static void describe_run(facts *list, const input *file, failure *problem) {
    *problem = (failure){0}; // that it does not play without its game
    idem_run *run = run_of_bytes(file->path, &file->bytes, problem);
    if (!run)
        return;
    const idem_run_info *info = idem_run_get_info(run);
    state_text(list, "game", info->game);
    state_text(list, "game_version", info->version);
    put_notes(&list->value, NULL, info);
    state(list, "notes");
    state_whole(list, "ticks", info->ticks);
    state_text(list, "digest", digest_text(info->digest).text);
    state_whole(list, "keyframes", info->keyframes);
    state_whole(list, "keyframe_bytes", info->keyframe_bytes);
    state_whole(list, "rewinds", info->rewinds);
    state_whole(list, "abandoned_ticks", info->abandoned_ticks);
    state_bool(list, "finished", info->has_end);
    describe_levels(list, run);
    if (!info->has_end)
        fail(problem, EXIT_BAD_INPUT, "%s: the file is unfinished: it has no end mark", file->path);
    idem_run_destroy(run);
}

static void describe(const command_line *given, const char *path, failure *problem) {
    timeline line;
    bool opened = timeline_open(&line, path, IDEM_LANES_BEST, 1, problem);
    // The header alone still says something of a delta, or of a file that is damaged or too new.
    if (opened || line.file.info.kind) {
        facts list = {.json = given->json};
        if (given->json) {
            put_open(&list.out, NULL, '{');
            put_string(&list.out, "file", path);
        } else {
            buffer_add_escaped(&list.out, path);
            buffer_add(&list.out, ":");
        }
        state_text(&list, "kind", input_kind_name(&line.file));
        state_whole(&list, "bytes", line.file.size);
        if (!line.scene)
            state_whole(&list, "format_version", line.file.info.format_version);
        if (opened)
            describe_world(&list, &line);
        else
            state_whole(&list, "revision", line.file.info.revision);
        if (line.player)
            describe_recording(&list, &line, problem);
        if (line.file.info.kind == IDEM_FILE_RUN)
            describe_run(&list, &line.file, problem);
        printf("%s%s\n", buffer_string(&list.out), given->json ? "}" : "");
        buffer_free(&list.value);
        buffer_free(&list.out);
    }
    timeline_close(&line);
}

int command_info(const command_line *given) {
    return for_each_file(given, describe);
}
