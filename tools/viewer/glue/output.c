// The buffers that answers are written to.
#include "output.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct buffer {
    char *bytes;
    size_t size, capacity;
} buffers[CHANNELS];

void *resize(void *memory, size_t count, size_t size) {
    void *resized = count < SIZE_MAX / size ? realloc(memory, count * size + 1) : NULL;
    if (!resized) {
        abort();
    }
    return resized;
}

void *EXPORT(reserve)(size_t size) {
    return resize(NULL, size, 1);
}

const void *EXPORT(output_bytes)(channel from) {
    return buffers[from].bytes;
}

size_t EXPORT(output_size)(channel from) {
    return buffers[from].size;
}

void begin_output(void) {
    for (int i = 0; i < CHANNELS; i++) {
        buffers[i].size = 0;
    }
}

static void append(channel to, const void *bytes, size_t size) {
    struct buffer *buffer = &buffers[to];
    if (!buffer->bytes || buffer->capacity - buffer->size < size) {
        buffer->bytes = resize(buffer->bytes, buffer->size + size, 2);
        buffer->capacity = (buffer->size + size) * 2;
    }
    memcpy(buffer->bytes + buffer->size, bytes, size);
    buffer->size += size;
}

void put_numbers(channel to, const double *numbers, size_t count) {
    append(to, numbers, count * sizeof *numbers);
}

static void put_text(const char *text) {
    append(TEXT, text, strlen(text));
}

static void put_quoted(const char *text) {
    put_text("\"");
    for (; *text; text++) {
        if ((unsigned char)*text < ' ' || *text == '"' || *text == '\\') {
            char escape[8];
            (void)snprintf(escape, sizeof escape, "\\u%04x", (unsigned char)*text);
            put_text(escape);
        } else {
            append(TEXT, text, 1);
        }
    }
    put_text("\"");
}

static void put_key(const char *key) {
    const struct buffer *text = &buffers[TEXT];
    if (text->size > 0 && !strchr("[{", text->bytes[text->size - 1])) {
        put_text(",");
    }
    if (key) {
        put_quoted(key);
        put_text(":");
    }
}

void json_open(const char *key, char bracket) {
    put_key(key);
    append(TEXT, &bracket, 1);
}

void json_close(char bracket) {
    append(TEXT, &bracket, 1);
}

void json_string(const char *key, const char *text) {
    put_key(key);
    put_quoted(text);
}

void json_whole(const char *key, uint64_t number) {
    char text[24];
    (void)snprintf(text, sizeof text, "%" PRIu64, number);
    put_key(key);
    put_text(text);
}

void json_fx(const char *key, idem_fx number) {
    char text[IDEM_FX_TEXT_SIZE];
    idem_fx_to_text(number, text);
    put_key(key);
    put_text(text);
}

void json_bool(const char *key, bool truth) {
    put_key(key);
    put_text(truth ? "true" : "false");
}

void json_hash(const char *key, uint64_t hash) {
    char text[24];
    (void)snprintf(text, sizeof text, "%016" PRIx64, hash);
    json_string(key, text);
}

void json_fact(const char *name, const char *format, ...) {
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    json_open(NULL, '{');
    json_string("name", name);
    json_string("value", text);
    json_close('}');
}
