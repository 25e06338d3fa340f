// How the glue answers the page: in JSON and in arrays of doubles, which last until the next answer.
#ifndef VIEWER_OUTPUT_H
#define VIEWER_OUTPUT_H

#include "idem/drawing.h"

#include <idem.h>

// A user's game is linked with the glue, whose symbols therefore have a prefix. EXPORT names what
// engine/engine.ts calls, and SHARED follows the declaration of what the glue's files call in one another.
#ifdef __wasm__
#define EXPORT(name) __attribute__((export_name(#name))) idm_viewer_##name
#else
#define EXPORT(name) idm_viewer_##name
#endif
#define SHARED(name) __asm__("idm_glue_" #name)

typedef enum channel { TEXT, SOLIDS, LINES, CHANNELS } channel;

static inline point point_of_vec2(idem_vec2 v) {
    return point_of((idem_vec3){v.x, v.y, 0});
}

// It traps if there is no memory, which the page reports.
void *resize(void *memory, size_t count, size_t size) SHARED(resize);

// Declares `name` and `name##_count`, and fills them from a function that lists. The caller frees `name`.
#define LIST(type, name, function, ...) \
    size_t name##_count = 0; \
    function(__VA_ARGS__, NULL, 0, &name##_count, NULL); \
    type *name = resize(NULL, name##_count, sizeof(type)); \
    function(__VA_ARGS__, name, name##_count, &name##_count, NULL)

void begin_output(void) SHARED(begin_output);
void put_numbers(channel to, const double *numbers, size_t count) SHARED(put_numbers);
#define PUT(to, ...) \
    put_numbers(to, (double[]){__VA_ARGS__}, sizeof((double[]){__VA_ARGS__}) / sizeof(double))

// `key` is null in a list. Commas come by themselves.
void json_open(const char *key, char bracket) SHARED(json_open);
void json_close(char bracket) SHARED(json_close);
void json_string(const char *key, const char *text) SHARED(json_string);
void json_whole(const char *key, uint64_t number) SHARED(json_whole);
void json_fx(const char *key, idem_fx number) SHARED(json_fx);
void json_bool(const char *key, bool truth) SHARED(json_bool);
void json_hash(const char *key, uint64_t hash) SHARED(json_hash);

// As the object {"name", "value"}.
void json_fact(const char *name, const char *format, ...) SHARED(json_fact)
    __attribute__((format(printf, 2, 3)));

#endif
