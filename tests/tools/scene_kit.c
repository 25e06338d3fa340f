// Writing scenes and reading the tool's answers.
#include "scene_kit.h"

#include "idem/buffer.h"

#include <stdlib.h>
#include <string.h>

static json_t *parsed;

void kit_close(void) {
    json_decref(parsed);
    parsed = NULL;
    scratch_close();
}

static json_t *keep(json_t *value) {
    parsed = parsed ? parsed : json_array();
    cr_assert_eq(json_array_append_new(parsed, value), 0);
    return value;
}

void kit_scene(const char *name, int dimensions, const char *members) {
    buffer text = {0};
    buffer_format(&text, "{\"dimensions\":%d%s", dimensions, *members ? "," : "");
    int numbers = 0; // of the vector so far
    for (const char *at = members; *at; at++) {
        numbers = *at == '<' ? 1 : *at == '>' ? 0 : numbers + (numbers > 0 && *at == ',');
        if (numbers <= dimensions)
            buffer_append(&text, *at == '\'' ? "\"" : *at == '<' ? "[" : *at == '>' ? "]" : at, 1);
    }
    buffer_add(&text, "}");
    scratch_write(name, text.bytes, text.size);
    buffer_free(&text);
}

void kit_eventful(int dimensions) {
    static const char *const shapes[] = {"{'type':'ball','radius':0.25}",
                                         "{'type':'box','half_extents':<0.25,0.25,0.25>}",
                                         "{'type':'capsule','radius':0.15,'half_length':0.15}"};
    buffer members = {0};
    buffer_add(&members, "'ticks':60,'bodies':[" KIT_FLOOR
                         ",{'name':'b','position':<-1,0.5,0>,'shapes':[" KIT_CUBE "]}");
    for (int i = 0; i < 9; i++)
        buffer_format(&members, ",{'position':<%d.%02d,%d.3,0.0%d>,'shapes':[%s]}", i % 3, i, i / 3, i,
                      shapes[i % 3]);
    buffer_add(&members,
               "],'actions':[{'tick':5,'every':20,'do':'impulse','body':'b','impulse':<3,1,0>},"
               "{'tick':0,'every':7,'do':'ray','from':<0,9,0>,'to':<0,-9,0>},"
               "{'tick':10,'do':'spawn','body':{'name':'late','position':<9,0.5,0>,'shapes':[" KIT_CUBE "]}},"
               "{'tick':30,'do':'destroy','body':'late'},"
               "{'tick':31,'do':'spawn','body':{'name':'later','position':<2,5,0>,'shapes':[" KIT_CUBE
               "]}}]");
    kit_scene("scene.json", dimensions, members.bytes);
    buffer_free(&members);
}

static json_t *parse(const char *text, size_t size) {
    json_error_t error;
    json_t *value = json_loadb(text, size, JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, &error);
    cr_assert_not_null(value, "%s in %.200s", error.text, text);
    return value;
}

json_t *kit_json(const char *text) {
    return keep(parse(text, strlen(text)));
}

json_t *kit_lines(const char *text) {
    json_t *lines = keep(json_array());
    for (const char *end = strchr(text, '\n'); end; text = end + 1, end = strchr(text, '\n'))
        json_array_append_new(lines, parse(text, (size_t)(end - text)));
    cr_assert_str_empty(text, "the last line has no end");
    return lines;
}

json_t *kit_at(json_t *root, const char *path) {
    for (const char *part = path; *part;) {
        char key[64];
        int length = snprintf(key, sizeof key, "%.*s", (int)strcspn(part, "."), part);
        root =
            json_is_array(root) ? json_array_get(root, strtoul(key, NULL, 10)) : json_object_get(root, key);
        cr_assert_not_null(root, "%s has no %s", path, key);
        part += length + (part[length] == '.');
    }
    return root;
}

double kit_number(json_t *root, const char *path) {
    cr_assert(json_is_number(kit_at(root, path)), "%s is not a number", path);
    return json_number_value(kit_at(root, path));
}

const char *kit_string(json_t *root, const char *path) {
    cr_assert(json_is_string(kit_at(root, path)), "%s is not a string", path);
    return json_string_value(kit_at(root, path));
}

json_t *kit_trace(int dimensions, const char *members) {
    kit_scene("scene.json", dimensions, members);
    KIT_SUCCEED("run", "scene.json", "--trace", "trace.jsonl");
    return kit_lines(scratch_read("trace.jsonl", NULL));
}

const tool_result *kit_succeeded(const tool_result *result) {
    cr_assert(result->status == 0 && !*result->err, "status %d: %s", result->status, result->err);
    return result;
}

void kit_failed(const tool_result *result, int status, const char *words) {
    cr_expect(result->status == status && strstr(result->err, words),
              "expected status %d and <%s>, got %d and <%s>", status, words, result->status, result->err);
}
