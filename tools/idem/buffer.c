// Growing buffers, and JSON output. Jansson's would pass numbers through double.
#include "buffer.h"

#include "text.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void buffer_free(buffer *out) {
    free(out->bytes);
    *out = (buffer){0};
}

void buffer_clear(buffer *out) {
    out->size = 0;
}

// Makes room for `size` more bytes and the zero after them, and returns where they go.
static char *extend(buffer *out, size_t size) {
    if (!out->bytes || size >= out->capacity - out->size) {
        size_t half = out->size + size + 32;
        out->bytes = reallocate(out->bytes, half, 2);
        out->capacity = half * 2;
    }
    char *room = out->bytes + out->size;
    out->size += size;
    room[size] = '\0';
    return room;
}

void buffer_append(buffer *out, const void *bytes, size_t size) {
    if (size)
        memcpy(extend(out, size), bytes, size);
}

void buffer_add(buffer *out, const char *string) {
    buffer_append(out, string, strlen(string));
}

void buffer_format(buffer *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (length <= 0)
        return;
    va_start(arguments, format);
    (void)vsnprintf(extend(out, (size_t)length), (size_t)length + 1, format, arguments);
    va_end(arguments);
}

const char *buffer_string(const buffer *in) {
    return in->size ? in->bytes : "";
}

bool buffer_holds(const buffer *in, const void *bytes, size_t size) {
    return in->size == size && (size == 0 || memcmp(in->bytes, bytes, size) == 0);
}

void buffer_add_escaped(buffer *out, const char *string) {
    while (*string) {
        uint32_t code;
        size_t length = read_character(string, &code);
        if (length == 0 || (length == 1 && is_control_character(code)))
            buffer_format(out, "\\x%02x", (unsigned char)*string);
        else if (is_control_character(code))
            buffer_format(out, "\\u%04" PRIx32, code);
        else
            buffer_append(out, string, length);
        string += length ? length : 1;
    }
}

// Paths, and names from snapshots, need not be UTF-8; the output must be.
static void add_quoted(buffer *out, const char *string) {
    buffer_add(out, "\"");
    while (*string) {
        uint32_t code;
        size_t length = read_character(string, &code);
        if (length == 0)
            buffer_add(out, "\\ufffd");
        else if (code == '"' || code == '\\')
            buffer_format(out, "\\%c", *string);
        else if (is_control_character(code))
            buffer_format(out, "\\u%04" PRIx32, code);
        else
            buffer_append(out, string, length);
        string += length ? length : 1;
    }
    buffer_add(out, "\"");
}

static void begin_value(buffer *out, const char *key) {
    if (out->size && !strchr("[{\n", out->bytes[out->size - 1]))
        buffer_add(out, ",");
    if (key) {
        add_quoted(out, key);
        buffer_add(out, ":");
    }
}

void put_open(buffer *out, const char *key, char bracket) {
    begin_value(out, key);
    buffer_append(out, &bracket, 1);
}

void put_close(buffer *out, char bracket) {
    buffer_append(out, &bracket, 1);
}

void put_verbatim(buffer *out, const char *key, const char *json) {
    begin_value(out, key);
    buffer_add(out, json);
}

void put_string(buffer *out, const char *key, const char *string) {
    begin_value(out, key);
    if (string)
        add_quoted(out, string);
    else
        buffer_add(out, "null");
}

void put_bool(buffer *out, const char *key, bool value) {
    put_verbatim(out, key, value ? "true" : "false");
}

void put_whole(buffer *out, const char *key, uint64_t value) {
    begin_value(out, key);
    buffer_format(out, "%" PRIu64, value);
}

void put_hex(buffer *out, const char *key, uint64_t value) {
    begin_value(out, key);
    buffer_format(out, "\"%016" PRIx64 "\"", value);
}

// Ten decimals, correctly rounded, less the zeros at their end. They are finer than a raw unit, so the text
// reads back as the same value.
void put_number(buffer *out, const char *key, idem_fx value) {
    uint64_t size = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
    const uint64_t five_to_the_tenth = 9765625; // 10^10 / 2^32 = 5^10 / 2^22
    uint64_t decimals = ((size & UINT32_MAX) * five_to_the_tenth + (UINT64_C(1) << 21)) >> 22;
    char digits[32];
    int length = snprintf(digits, sizeof digits, "%s%" PRIu64 ".%010" PRIu64, value < 0 ? "-" : "",
                          size >> 32, decimals);
    while (digits[length - 1] == '0')
        length--;
    digits[digits[length - 1] == '.' ? length - 1 : length] = '\0';
    put_verbatim(out, key, digits);
}

static void put_numbers(buffer *out, const char *key, const idem_fx values[4], uint32_t count) {
    put_open(out, key, '[');
    for (uint32_t i = 0; i < count && i < 4; i++)
        put_number(out, NULL, values[i]);
    put_close(out, ']');
}

void put_vector(buffer *out, const char *key, idem_vec3 value, uint32_t dimensions) {
    put_numbers(out, key, (idem_fx[4]){value.x, value.y, value.z}, dimensions);
}

void put_rotation(buffer *out, const char *key, idem_quat value) {
    put_numbers(out, key, (idem_fx[4]){value.x, value.y, value.z, value.w}, 4);
}
