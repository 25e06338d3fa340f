// Places in a JSON document, its objects and lists, and the messages for mistakes in them.
#include "reader.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_KEY = 64, MOST_CHOICES_LISTED = 24 };

// ---- Mistakes

static void add_place(buffer *out, const node *at) {
    if (!at->parent)
        return;
    add_place(out, at->parent);
    if (at->key)
        buffer_format(out, "%s%.200s", at->parent->parent ? "." : "", at->key);
    else
        buffer_format(out, "[%zu]", at->index);
}

bool refuse_with_status(node at, int exit_status, const char *cause) {
    buffer place = {0};
    add_place(&place, &at);
    fail(at.reader->problem, exit_status, "%s: %s%s%s", at.reader->path, buffer_string(&place),
         place.size ? ": " : "", cause);
    buffer_free(&place);
    return false;
}

bool refuse(node at, const char *format, ...) {
    char cause[1024];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return refuse_with_status(at, EXIT_BAD_INPUT, cause);
}

static node child(const node *parent, const char *key) {
    return (node){parent->reader, parent, key, 0, json_object_get(parent->json, key)};
}

bool refuse_for_library(node at, const idem_error *error) {
    int exit_status = exit_status_for(error->status);
    // The argument may be a path, such as "material.friction" or "position.x": any part of it may be the key.
    const char *end = error->message + strcspn(error->message, " :");
    for (const char *part = error->message; part < end; part += strcspn(part, ".[") + 1) {
        char key[LONGEST_KEY];
        (void)snprintf(key, sizeof key, "%.*s", (int)strcspn(part, ".[ :"), part);
        if (json_object_get(at.json, key))
            return refuse_with_status(child(&at, key), exit_status, error->message);
    }
    return refuse_with_status(at, exit_status, error->message);
}

bool refuse_unknown(node at, const char *what, const char *word, const char *const *choices, size_t count) {
    const char *nearest = nearest_word(word, choices, count);
    buffer help = {0};
    if (nearest)
        buffer_format(&help, "; did you mean \"%s\"?", nearest);
    for (size_t i = 0; !nearest && count <= MOST_CHOICES_LISTED && i < count; i++)
        buffer_format(&help, "%s%s", i ? ", " : "; the choices are ", choices[i]);
    refuse(at, "unknown %s \"%.200s\"%s", what, word, buffer_string(&help));
    buffer_free(&help);
    return false;
}

// ---- Objects and lists

object as_object(node at) {
    if (at.json && !json_is_object(at.json))
        refuse(at, "expected an object, in { }");
    return (object){.at = at};
}

static bool is_known(const object *keys, const char *key) {
    for (size_t i = 0; i < keys->known_count; i++) {
        if (strcmp(keys->known[i], key) == 0)
            return true;
    }
    return false;
}

node optional(object *keys, const char *key) {
    if (keys->known_count < LENGTH_OF(keys->known))
        keys->known[keys->known_count++] = key;
    return child(&keys->at, key);
}

node required(object *keys, const char *key) {
    node found = optional(keys, key);
    if (found.json || !is_given(keys->at))
        return found;
    const char *given = NULL;
    json_t *value = NULL;
    json_object_foreach(keys->at.json, given, value) {
        if (!is_known(keys, given) && nearest_word(given, &key, 1))
            refuse(keys->at, "the key \"%s\" is missing; is \"%s\" a misspelling of it?", key, given);
    }
    refuse(keys->at, "the key \"%s\" is missing", key);
    return found;
}

bool object_finish(object *keys) {
    const char *given = NULL;
    json_t *value = NULL;
    json_object_foreach(keys->at.json, given, value) {
        if (!is_known(keys, given))
            return refuse_unknown(child(&keys->at, given), "key", given, keys->known, keys->known_count);
    }
    return !has_failed(keys->at.reader->problem);
}

size_t list_length(node list) {
    if (list.json && !json_is_array(list.json))
        refuse(list, "expected a list, in [ ]");
    return is_given(list) ? json_array_size(list.json) : 0;
}

node list_item(const node *list, size_t index) {
    return (node){list->reader, list, NULL, index, json_array_get(list->json, index)};
}
