// A body's fields and name, and the differences between two worlds.
#include "output.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// ---- Names, from the block in which the idem command keeps a scene's: see tools/idem/names.c.

enum { NAME_HEAD_SIZE = 17, NAME_OF_BODY = 0 };

static void put_name(const idem_world *world, idem_body body) {
    idem_block block = idem_block_find(world, "idem-names");
    idem_block_info info;
    if (idem_block_read_info(world, block, &info, NULL) != IDEM_OK) {
        return;
    }
    char *names = resize(NULL, info.size + 1, 1);
    names[info.size] = 0;
    size_t size = idem_block_read(world, block, 0, names, info.size, NULL) == IDEM_OK ? info.size : 0;
    for (size_t at = 0; at + NAME_HEAD_SIZE < size;) {
        const char *name = names + at + NAME_HEAD_SIZE;
        if (names[at] == NAME_OF_BODY && memcmp(names + at + 1, &body, sizeof body) == 0) {
            json_string("name", name);
            break;
        }
        at += NAME_HEAD_SIZE + strlen(name) + 1;
    }
    free(names);
}

// ---- Fields. A record is written from the field on that shows it to be the body's.

enum { IN_TABLE = 1, IN_RECORD = 2 };

typedef struct search {
    idem_body body;
    size_t records_left; // the walk ends when all are found
    int depth;
    char table[32];
    uint64_t index; // of the record in hand
    bool is_writing;
} search;

static bool begin(void *context, const char *name, bool is_list) {
    search *walk = context;
    walk->depth++;
    if (walk->is_writing) {
        json_open(name, is_list ? '[' : '{');
    } else if (walk->depth == IN_TABLE) {
        (void)snprintf(walk->table, sizeof walk->table, "%s", name);
        walk->index = 0;
        return strcmp(name, "assets") != 0; // all the tables are past
    }
    return true;
}

static bool end(void *context, bool is_list) {
    search *walk = context;
    if (walk->is_writing) {
        json_close(is_list ? ']' : '}');
    }
    if (walk->depth-- == IN_RECORD) {
        walk->index++;
        if (walk->is_writing) {
            json_close('}');
            walk->is_writing = false;
            walk->records_left--;
        }
    }
    return walk->records_left > 0;
}

static bool names_body(const search *walk, const char *name, const idem_value *value) {
    bool is_part = strcmp(walk->table, "shapes") == 0 || strcmp(walk->table, "characters") == 0;
    return (is_part || strcmp(walk->table, "bodies") == 0) && strcmp(name, is_part ? "body" : "index") == 0 &&
           value->kind == IDEM_VALUE_UNSIGNED && value->natural == walk->body.index;
}

static bool give(void *context, const char *name, const idem_value *value) {
    search *walk = context;
    if (walk->is_writing) {
        json_string(name, value->text);
    } else if (walk->depth == IN_RECORD) {
        walk->index = strcmp(name, "index") == 0 ? value->natural : walk->index;
        if (names_body(walk, name, value)) {
            json_open(NULL, '{');
            json_string("table", walk->table);
            json_whole("index", walk->index);
            json_open("fields", '{');
            walk->is_writing = true;
        }
    }
    return true;
}

// An Inspection, with no records if there is no such body.
void EXPORT(inspect_body)(const idem_world *world, uint32_t index, uint32_t generation) {
    search walk = {.body = {index, generation}};
    begin_output();
    json_open(NULL, '{');
    put_name(world, walk.body);
    json_open("records", '[');
    if (idem_body_shapes(world, walk.body, NULL, 0, &walk.records_left, NULL) == IDEM_OK) {
        walk.records_left += idem_body_is_character(world, walk.body) ? 2 : 1;
        idem_world_visit(world, &(idem_visitor){begin, end, give, &walk}, NULL);
    }
    json_close(']');
    json_close('}');
}

// ---- Differences

enum { MAX_DIFFERENCES = 40 };

// What a difference is in: a body's or a shape's slot, or terrain with a hash.
typedef struct subject {
    enum { BODY_IN_SLOT, SHAPE_IN_SLOT, ASSET_WITH_HASH } kind;
    uint64_t number;
} subject;

static const idem_asset *asset_of(const idem_world *world, idem_shape shape) {
    if (idem_world_dimensions(world) == 2) {
        idem_shape2_def def = idem_shape2_def_of((idem_geometry){0});
        idem_shape2_read(world, shape, &def, NULL);
        return def.geometry.asset;
    }
    idem_shape3_def def = idem_shape3_def_of((idem_geometry){0});
    idem_shape3_read(world, shape, &def, NULL);
    return def.geometry.asset;
}

static bool is_or_has(const idem_world *world, idem_body body, subject sought) {
    if (sought.kind == BODY_IN_SLOT) {
        return body.index == sought.number;
    }
    bool has = false;
    LIST(idem_shape, shapes, idem_body_shapes, world, body);
    for (size_t i = 0; i < shapes_count && !has; i++) {
        has = sought.number ==
              (sought.kind == SHAPE_IN_SLOT ? shapes[i].index : idem_asset_hash(asset_of(world, shapes[i])));
    }
    free(shapes);
    return has;
}

static idem_body body_of(const idem_world *world, subject sought) {
    idem_body found = {0};
    LIST(idem_body, bodies, idem_world_bodies, world);
    for (size_t i = 0; i < bodies_count && idem_body_is_null(found); i++) {
        found = is_or_has(world, bodies[i], sought) ? bodies[i] : found;
    }
    free(bodies);
    return found;
}

// The null body if the field is no body's.
static idem_body body_with_field(const idem_world *world, const char *path, const idem_value *value) {
    enum { SLOT_AT = sizeof "bodies[" - 1 };
    if (strncmp(path, "assets[", SLOT_AT) == 0 && strstr(path, "].hash")) {
        return body_of(world, (subject){ASSET_WITH_HASH, strtoull(value->text, NULL, 16)});
    }
    bool is_shape = strncmp(path, "shapes[", SLOT_AT) == 0;
    if (!is_shape && strncmp(path, "bodies[", SLOT_AT) != 0) {
        return (idem_body){0};
    }
    return body_of(world,
                   (subject){is_shape ? SHAPE_IN_SLOT : BODY_IN_SLOT, strtoul(path + SLOT_AT, NULL, 10)});
}

static bool put_body(const idem_world *world, const char *path, const idem_value *value) {
    idem_body body = body_with_field(world, path, value);
    if (idem_body_is_null(body)) {
        return false;
    }
    json_open("body", '{');
    json_whole("index", body.index);
    json_whole("generation", body.generation);
    put_name(world, body);
    json_close('}');
    return true;
}

// A Comparison.
void EXPORT(compare_worlds)(const idem_world *a, const idem_world *b) {
    static idem_difference differences[MAX_DIFFERENCES];
    size_t count = 0;
    idem_world_diff(a, b, differences, MAX_DIFFERENCES, &count, NULL);
    begin_output();
    json_open(NULL, '{');
    json_whole("count", count);
    json_open("differences", '[');
    for (size_t i = 0; i < count && i < MAX_DIFFERENCES; i++) {
        json_open(NULL, '{');
        json_string("path", differences[i].path);
        json_string("a", differences[i].a.text);
        json_string("b", differences[i].b.text);
        if (!put_body(a, differences[i].path, &differences[i].a)) {
            put_body(b, differences[i].path, &differences[i].b);
        }
        json_close('}');
    }
    json_close(']');
    json_close('}');
}
