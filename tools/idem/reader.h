// Typed values out of exact JSON, with messages that name the place: "a.json: bodies[3].position: ...".
//
// The first mistake is kept, and after it every call returns its fallback. So read a whole object, then ask
// object_finish whether to use what was read.
#ifndef IDEM_TOOL_READER_H
#define IDEM_TOOL_READER_H

#include "buffer.h"
#include "words.h"

#include <jansson.h>

typedef struct reader {
    const char *path;
    uint32_t dimensions;
    failure *problem;
} reader;

// A place in the document. It must not outlive its parent.
typedef struct node {
    const reader *reader;
    const struct node *parent;
    const char *key; // null for an item of a list
    size_t index;
    json_t *json; // null if nothing is there
} node;

// An object, and the keys that were asked of it. All its other keys are unknown.
typedef struct object {
    node at;
    const char *known[48];
    size_t known_count;
} object;

// ---- Mistakes. These return false.

bool refuse(node at, const char *format, ...) FORMATTED(2, 3);
bool refuse_with_status(node at, int exit_status, const char *cause);

// The library's messages begin with the argument at fault, which is taken into the place if it is a key here.
bool refuse_for_library(node at, const idem_error *error);

// For `word`, which is none of `choices`: suggests the nearest, or lists them if they are few.
bool refuse_unknown(node at, const char *what, const char *word, const char *const *choices, size_t count);

// ---- Objects and lists

static inline bool is_given(node at) {
    return at.json && !has_failed(at.reader->problem);
}

object as_object(node at);
node optional(object *keys, const char *key);
node required(object *keys, const char *key);
bool object_finish(object *keys); // refuses unknown keys; true if nothing has failed

size_t list_length(node list); // 0 if it is absent
node list_item(const node *list, size_t index);

// ---- Values. An absent one gives the fallback, or zero.

bool as_bool(node at, bool fallback);
const char *as_name(node at); // a string that is not empty
idem_fx as_number(node at, idem_fx fallback);
uint64_t as_whole(node at, uint64_t low, uint64_t high, uint64_t fallback);
uint64_t as_bits(node at, uint64_t fallback);   // a whole number, or a string of one: "12" or "0xc"
uint64_t as_layers(node at, uint64_t fallback); // 3, [1, 3], "all" or {"except": [2]}
void as_numbers(node at, idem_fx *values, size_t count);
idem_vec3 as_vector(node at, idem_vec3 fallback); // z is 0 in 2D
idem_vec3 as_spin(node at);                       // in 2D a number, which becomes z
idem_quat as_rotation(node at, idem_quat fallback);

// The index of the string among `choices`, or `count` if it is absent or unknown.
size_t as_choice(node at, const char *what, const char *const *choices, size_t count);

#endif
