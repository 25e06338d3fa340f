// What every part of a scene needs: the things that names stand for, and the library's refusals.
#include "stage.h"

#include "json_exact.h"

#include <stdlib.h>
#include <string.h>

bool changed(stage *at, object *keys, idem_status status) {
    return status == IDEM_OK || refuse_for_library(keys->at, idem_world_error(at->world));
}

bool answered(stage *at, object *keys, idem_status status) {
    return status == IDEM_OK || refuse_for_library(keys->at, &at->error);
}

void created(stage *at, object *keys, name_kind kind, const char *name, name_target made) {
    if (made.generation == 0)
        changed(at, keys, IDEM_INVALID);
    else if (name)
        names_add(&at->scene->names, kind, name, made);
}

void destroyed(stage *at, object *keys, idem_status status) {
    if (changed(at, keys, status))
        at->scene->names.unsaved = true;
}

void make_from_key(stage *at, object *keys, const char *key, maker *make) {
    node whole = required(keys, key);
    if (object_finish(keys))
        make(at, whole);
}

buffer *begin_result(stage *at, object *keys) {
    put_open(at->results, NULL, '{');
    put_string(at->results, "do", exact_string(json_object_get(keys->at.json, "do")));
    return at->results;
}

const char *as_declared_name(stage *at, node place, const char *what, json_t *declared) {
    const char *name = as_name(place);
    if (!name || !at->all_declared || json_object_get(declared, name))
        return name;
    const char **choices = allocate_zeroed(json_object_size(declared), sizeof *choices);
    size_t count = 0;
    for (void *entry = json_object_iter(declared); entry; entry = json_object_iter_next(declared, entry))
        choices[count++] = json_object_iter_key(entry);
    refuse_unknown(place, what, name, choices, count);
    free(choices);
    return NULL;
}

// Whether it is BODY.N, for a body whose islands an action detaches.
static bool names_a_piece(const stage *at, const char *name) {
    const char *dot = name ? strrchr(name, '.') : NULL;
    if (!dot || !dot[1] || dot[1 + strspn(dot + 1, "0123456789")])
        return false;
    buffer parent = {0};
    buffer_append(&parent, name, (size_t)(dot - name));
    bool has_pieces = json_object_get(at->scene->declared[NAME_PIECES], buffer_string(&parent)) != NULL;
    buffer_free(&parent);
    return has_pieces;
}

name_target look_up_name(stage *at, node place, name_kind kind) {
    bool is_piece = kind == NAME_BODY && names_a_piece(at, as_name(place));
    const char *name = is_piece
                           ? as_name(place)
                           : as_declared_name(at, place, kind_words[kind].one, at->scene->declared[kind]);
    name_target target = {0};
    if (name && at->world && !names_find(&at->scene->names, at->world, kind, name, &target))
        refuse(place, "the %s \"%s\" does not exist", kind_words[kind].one, name);
    return target;
}

idem_body as_body(stage *at, node name) {
    name_target target = look_up_name(at, name, NAME_BODY);
    return (idem_body){target.index, target.generation};
}

idem_shape as_shape(stage *at, node name) {
    name_target target = look_up_name(at, name, NAME_SHAPE);
    return (idem_shape){target.index, target.generation};
}

uint64_t as_zone(stage *at, node name) {
    return look_up_name(at, name, NAME_ZONE).index;
}

const char *declare_name(stage *at, node place, name_kind kind) {
    const char *name = as_name(place);
    if (name && !at->all_declared && json_object_set_new(at->scene->declared[kind], name, json_true()) != 0)
        must_have(NULL);
    return name;
}

const char *as_new_name(stage *at, node name, name_kind kind) {
    const char *text = declare_name(at, name, kind);
    name_target target;
    if (text && at->world && names_find(&at->scene->names, at->world, kind, text, &target))
        refuse(name, "there is a %s named \"%s\" already", kind_words[kind].one, text);
    return text;
}

uint64_t as_new_zone(stage *at, node name) {
    const char *text = declare_name(at, name, NAME_ZONE);
    name_target target = {0};
    if (text && at->world && !names_find(&at->scene->names, at->world, NAME_ZONE, text, &target)) {
        target = (name_target){at->scene->names.zone_count + 1, 0};
        names_add(&at->scene->names, NAME_ZONE, text, target);
    }
    return target.index;
}
