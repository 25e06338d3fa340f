// A growing run of bytes, and the writing of JSON into one.
#ifndef IDEM_TOOL_BUFFER_H
#define IDEM_TOOL_BUFFER_H

#include "failure.h"
#include "idem/types.h"

// All zero is empty. A zero byte follows whatever has been appended.
typedef struct buffer {
    char *bytes;
    size_t size, capacity;
} buffer;

void buffer_free(buffer *out);
void buffer_clear(buffer *out);
void buffer_append(buffer *out, const void *bytes, size_t size);
void buffer_add(buffer *out, const char *string);
void buffer_format(buffer *out, const char *format, ...) FORMATTED(2, 3);
// For a name or a path in a line that people read: control characters and stray bytes become \xNN or \uNNNN.
void buffer_add_escaped(buffer *out, const char *string);
const char *buffer_string(const buffer *in);
bool buffer_holds(const buffer *in, const void *bytes, size_t size);

// Each of these writes one JSON value: a member of an object, or with a null key an item of a list or a whole
// document. Commas come by themselves.
void put_open(buffer *out, const char *key, char bracket);
void put_close(buffer *out, char bracket);
void put_verbatim(buffer *out, const char *key, const char *json);
void put_string(buffer *out, const char *key, const char *string); // null gives null
void put_bool(buffer *out, const char *key, bool value);
void put_whole(buffer *out, const char *key, uint64_t value);
void put_hex(buffer *out, const char *key, uint64_t value); // a string of 16 digits
void put_number(buffer *out, const char *key, idem_fx value);
void put_vector(buffer *out, const char *key, idem_vec3 value, uint32_t dimensions);
void put_rotation(buffer *out, const char *key, idem_quat value);

#endif
