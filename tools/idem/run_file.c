// Opening runs, and writing what they hold as JSON.
#include "run_file.h"

#include "guard.h"
#include "input.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

idem_run *run_of_bytes(const char *path, const buffer *bytes, failure *problem) {
    idem_run_def def = idem_run_def_of(bytes->bytes, bytes->size);
    def.limits = guarded_limits();
    idem_run *run = NULL;
    idem_error error;
    if (idem_run_open(&def, &run, &error) != IDEM_OK)
        fail_library(problem, path, &error);
    return run;
}

idem_run *run_of_file(const char *path, failure *problem) {
    buffer bytes = {0};
    idem_run *run = read_whole_file(path, &bytes, problem) ? run_of_bytes(path, &bytes, problem) : NULL;
    buffer_free(&bytes);
    return run;
}

void add_hex_bytes(buffer *out, const void *bytes, size_t size) {
    static const char digits[] = "0123456789abcdef";
    for (const unsigned char *byte = bytes; size > 0; size--, byte++)
        buffer_append(out, (char[]){digits[*byte >> 4], digits[*byte & 15]}, 2);
}

shown_digest digest_text(const unsigned char digest[16]) {
    shown_digest shown;
    for (size_t i = 0; i < 16; i++)
        (void)snprintf(shown.text + 2 * i, 3, "%02x", digest[i]);
    return shown;
}

// No key is the file's to choose, or a note could put "verdict":"verified" into the line of a failure.
void put_notes(buffer *out, const char *key, const idem_run_info *info) {
    put_open(out, key, '[');
    for (uint32_t i = 0; i < info->note_count; i++) {
        put_open(out, NULL, '{');
        put_string(out, "name", info->notes[i].key);
        put_string(out, "text", info->notes[i].value);
        put_close(out, '}');
    }
    put_close(out, ']');
}

void put_run_level(buffer *out, const idem_run_level *level) {
    buffer text = {0};
    put_hex(out, "level_hash", level->level_hash);
    buffer_format(&text, "%" PRIu64, level->seed); // a string, since many readers of JSON keep only 53 bits
    put_string(out, "seed", buffer_string(&text));
    buffer_clear(&text);
    add_hex_bytes(&text, level->settings, level->settings_size);
    put_string(out, "settings", buffer_string(&text));
    put_whole(out, "players", level->player_count);
    put_whole(out, "server_inputs", level->server_input_count);
    put_whole(out, "ticks", level->ticks);
    buffer_free(&text);
}

static void put_values(buffer *out, const idem_result *result) {
    buffer value = {0};
    put_open(out, "values", '{');
    for (uint32_t i = 0; i < result->value_count; i++) {
        buffer_clear(&value);
        buffer_format(&value, "%" PRId64, result->values[i].value);
        put_verbatim(out, result->values[i].name, buffer_string(&value));
    }
    put_close(out, '}');
    buffer_free(&value);
}

void put_result(buffer *out, const char *key, const char *splits_key, const idem_result *result) {
    if (!result) {
        put_string(out, key, NULL);
        put_string(out, splits_key, NULL);
        return;
    }
    put_open(out, key, '{');
    put_bool(out, "finished", result->finished);
    put_values(out, result);
    put_close(out, '}');
    put_open(out, splits_key, '[');
    for (uint32_t i = 0; i < result->split_count; i++) {
        put_open(out, NULL, '{');
        put_string(out, "name", result->splits[i].name);
        put_whole(out, "tick", result->splits[i].tick);
        put_close(out, '}');
    }
    put_close(out, ']');
}
