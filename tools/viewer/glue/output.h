// How the glue answers the page: in JSON and in arrays of doubles, which last until the next answer.
#ifndef VIEWER_OUTPUT_H
#define VIEWER_OUTPUT_H

#include <idem.h>

// What engine/engine.ts calls.
#ifdef __wasm__
#define EXPORT(name) __attribute__((export_name(#name))) name
#else
#define EXPORT(name) name
#endif

typedef enum channel { TEXT, SOLIDS, LINES, CHANNELS } channel;

typedef struct point {
    double x, y, z;
} point;

static inline point point_of(idem_vec3 v) {
    return (point){idem_fx_to_double(v.x), idem_fx_to_double(v.y), idem_fx_to_double(v.z)};
}

static inline point point_of_vec2(idem_vec2 v) {
    return point_of((idem_vec3){v.x, v.y, 0});
}

// It traps if there is no memory, which the page reports.
void *resize(void *memory, size_t count, size_t size);

void begin_output(void);
void put_numbers(channel to, const double *numbers, size_t count);
#define PUT(to, ...) \
    put_numbers(to, (double[]){__VA_ARGS__}, sizeof((double[]){__VA_ARGS__}) / sizeof(double))

// `key` is null in a list. Commas come by themselves.
void json_open(const char *key, char bracket);
void json_close(char bracket);
void json_string(const char *key, const char *text);
void json_whole(const char *key, uint64_t number);
void json_bool(const char *key, bool truth);
void json_hash(const char *key, uint64_t hash);

// As the object {"name", "value"}.
void json_fact(const char *name, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
