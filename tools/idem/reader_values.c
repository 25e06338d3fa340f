// Reading single values: numbers, names, vectors and layers.
#include "reader.h"

#include "idem/fx.h"
#include "idem/shape.h"
#include "json_exact.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_NAME = 1024 };

static bool expected(node at, const char *wanted) {
    if (exact_number(at.json))
        return refuse(at, "expected %s, not %.60s", wanted, exact_number(at.json));
    if (exact_string(at.json))
        return refuse(at, "expected %s, not the string \"%.60s\"", wanted, exact_string(at.json));
    if (json_is_array(at.json))
        return refuse(at, "expected %s, not a list of %zu", wanted, json_array_size(at.json));
    if (json_is_boolean(at.json))
        return refuse(at, "expected %s, not %s", wanted, json_is_true(at.json) ? "true" : "false");
    return refuse(at, "expected %s, not %s", wanted, json_is_null(at.json) ? "null" : "an object");
}

bool as_bool(node at, bool fallback) {
    if (is_given(at) && !json_is_boolean(at.json))
        expected(at, "true or false");
    return is_given(at) ? json_is_true(at.json) : fallback;
}

const char *as_name(node at) {
    const char *name = exact_string(at.json);
    if (is_given(at) && !name)
        expected(at, "a string");
    if (name && (!*name || strlen(name) > LONGEST_NAME))
        refuse(at, "expected a string of 1 to %d bytes", LONGEST_NAME);
    return is_given(at) ? name : NULL;
}

idem_fx as_number(node at, idem_fx fallback) {
    if (!is_given(at))
        return fallback;
    const char *text = exact_number(at.json);
    idem_fx value = fallback;
    if (!text)
        expected(at, "a number");
    else if (idem_fx_from_text(text, strlen(text), &value, NULL) != IDEM_OK)
        refuse(at, "%.60s is out of range: every number is within ±2,147,483,648", text);
    return value;
}

uint64_t as_whole(node at, uint64_t low, uint64_t high, uint64_t fallback) {
    if (!is_given(at))
        return fallback;
    const char *text = exact_number(at.json);
    uint64_t value = 0;
    if (text && parse_whole(text, &value) && value >= low && value <= high)
        return value;
    buffer wanted = {0};
    buffer_format(&wanted, "a whole number from %" PRIu64 " to %" PRIu64, low, high);
    expected(at, buffer_string(&wanted));
    buffer_free(&wanted);
    return fallback;
}

uint64_t as_bits(node at, uint64_t fallback) {
    const char *text = exact_string(at.json);
    uint64_t value = 0;
    if (text && strncmp(text, "0x", 2) == 0) {
        size_t digits = strspn(text + 2, "0123456789abcdefABCDEF");
        if (digits >= 1 && digits <= 16 && !text[2 + digits])
            return strtoull(text + 2, NULL, 16);
    }
    return text && parse_whole(text, &value) ? value : as_whole(at, 0, UINT64_MAX, fallback);
}

static uint64_t as_listed_layers(node at) {
    if (exact_number(at.json))
        return idem_layer((int)as_whole(at, 1, 64, 1));
    if (is_given(at) && !json_is_array(at.json))
        expected(at, "a layer from 1 to 64, a list of them, \"all\" or {\"except\": [...]}");
    uint64_t layers = 0;
    for (size_t i = 0; i < list_length(at); i++)
        layers |= idem_layer((int)as_whole(list_item(&at, i), 1, 64, 1));
    return layers;
}

uint64_t as_layers(node at, uint64_t fallback) {
    if (!is_given(at))
        return fallback;
    if (exact_string(at.json) && strcmp(exact_string(at.json), "all") == 0)
        return IDEM_ALL_LAYERS;
    if (!json_is_object(at.json))
        return as_listed_layers(at);
    object keys = as_object(at);
    uint64_t left_out = as_listed_layers(required(&keys, "except"));
    return object_finish(&keys) ? ~left_out : fallback;
}

void as_numbers(node at, idem_fx *values, size_t count) {
    if (is_given(at) && json_array_size(at.json) != count) {
        buffer wanted = {0};
        buffer_format(&wanted, "a list of %zu numbers", count);
        expected(at, buffer_string(&wanted));
        buffer_free(&wanted);
    }
    for (size_t i = 0; i < count; i++)
        values[i] = as_number(list_item(&at, i), values[i]);
}

idem_vec3 as_vector(node at, idem_vec3 fallback) {
    idem_fx values[3] = {fallback.x, fallback.y, fallback.z};
    as_numbers(at, values, at.reader->dimensions == 2 ? 2 : 3);
    return (idem_vec3){values[0], values[1], values[2]};
}

idem_vec3 as_spin(node at) {
    return at.reader->dimensions == 2 ? (idem_vec3){0, 0, as_number(at, 0)} : as_vector(at, (idem_vec3){0});
}

idem_quat as_rotation(node at, idem_quat fallback) {
    idem_fx values[4] = {fallback.x, fallback.y, fallback.z, fallback.w};
    as_numbers(at, values, 4);
    return (idem_quat){values[0], values[1], values[2], values[3]};
}

size_t as_choice(node at, const char *what, const char *const *choices, size_t count) {
    const char *word = as_name(at);
    for (size_t i = 0; word && i < count; i++) {
        if (strcmp(word, choices[i]) == 0)
            return i;
    }
    if (word)
        refuse_unknown(at, what, word, choices, count);
    return count;
}
