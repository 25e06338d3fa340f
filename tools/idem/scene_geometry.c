// The types of shape in a scene, and the assets that they are made of.
#include "scene_terrain.h"

#include "mesh_file.h"

#include <stdlib.h>
#include <string.h>

// ---- Plain geometry

static idem_geometry read_ball(stage *at, object *keys) {
    (void)at;
    return idem_ball(as_number(required(keys, "radius"), 0));
}

static idem_geometry read_capsule(stage *at, object *keys) {
    idem_fx radius = read_ball(at, keys).radius;
    return idem_capsule(radius, as_number(required(keys, "half_length"), 0));
}

static idem_geometry read_cylinder(stage *at, object *keys) {
    idem_geometry capsule = read_capsule(at, keys);
    return idem_cylinder(capsule.radius, capsule.half_length);
}

static idem_geometry read_box(stage *at, object *keys) {
    idem_vec3 half = as_vector(required(keys, "half_extents"), (idem_vec3){0});
    return at->reader.dimensions == 2 ? idem_box2(xy(half)) : idem_box3(half);
}

// ---- Assets

// All that an asset is built from. Equal recipes share one asset.
typedef struct recipe {
    const char *type;
    buffer points;  // of idem_vec2 or idem_vec3, or a height field's idem_fx
    buffer indices; // of uint32_t
    buffer file;    // a path, in place of those two
    struct {
        idem_vec2 cell_size;
        uint32_t columns, loop;
    } options;
} recipe;

typedef idem_status builder(stage *at, const recipe *made_of, idem_asset **asset);

static void add_as_letters(buffer *key, const void *bytes, size_t size) {
    for (const uint8_t *at = bytes; size > 0; at++, size--)
        buffer_append(key, (char[]){(char)('a' + *at / 16), (char)('a' + *at % 16)}, 2);
    buffer_add(key, " ");
}

// The whole recipe as a string.
static buffer key_of(const recipe *made_of) {
    buffer key = {0};
    buffer_format(&key, "%s ", made_of->type);
    add_as_letters(&key, &made_of->options, sizeof made_of->options);
    add_as_letters(&key, made_of->points.bytes, made_of->points.size);
    add_as_letters(&key, made_of->indices.bytes, made_of->indices.size);
    add_as_letters(&key, made_of->file.bytes, made_of->file.size);
    return key;
}

static idem_asset *find_asset(const scene *owner, const buffer *key) {
    json_t *index = json_object_get(owner->recipes, key->bytes);
    return index ? owner->assets[json_integer_value(index)] : NULL;
}

static void keep_asset(scene *owner, const buffer *key, idem_asset *asset) {
    if (json_object_set_new(owner->recipes, key->bytes, json_integer((json_int_t)owner->asset_count)) != 0)
        must_have(NULL);
    owner->assets = reallocate(owner->assets, owner->asset_count + 1, sizeof(idem_asset *));
    owner->assets[owner->asset_count++] = asset;
}

static const idem_asset *find_or_build(stage *at, object *keys, const recipe *made_of, builder *build) {
    buffer key = key_of(made_of);
    idem_asset *asset = find_asset(at->scene, &key);
    if (!asset && answered(at, keys, build(at, made_of, &asset)))
        keep_asset(at->scene, &key, asset);
    buffer_free(&key);
    return asset;
}

// The keys that have been asked for, and their values, as a string.
static buffer key_of_text(const object *keys, bool loose) {
    buffer key = {0};
    buffer_add(&key, loose ? "loose" : "fixed");
    for (size_t i = 0; i < keys->known_count; i++) {
        json_t *value = json_object_get(keys->at.json, keys->known[i]);
        if (!value || strcmp(keys->known[i], "name") == 0)
            continue;
        char *text = must_have(json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT | JSON_SORT_KEYS));
        buffer_format(&key, " %s:%s", keys->known[i], text);
        free(text);
    }
    return key;
}

idem_geometry terrain_from(stage *at, object *keys, bool loose, terrain_builder *build, void *plan) {
    if (!is_given(keys->at))
        return (idem_geometry){0};
    buffer key = key_of_text(keys, loose);
    idem_asset *asset = find_asset(at->scene, &key);
    if (!asset && answered(at, keys, build(at, keys, plan, &asset)))
        keep_asset(at->scene, &key, asset);
    buffer_free(&key);
    return asset ? idem_asset_geometry(asset) : (idem_geometry){0};
}

// Frees the recipe.
static idem_geometry geometry_from(stage *at, object *keys, recipe *made_of, builder *build) {
    const idem_asset *asset = is_given(keys->at) ? find_or_build(at, keys, made_of, build) : NULL;
    buffer_free(&made_of->points);
    buffer_free(&made_of->indices);
    buffer_free(&made_of->file);
    return asset ? idem_asset_geometry(asset) : (idem_geometry){0};
}

void read_points(node list, buffer *points) {
    for (size_t i = 0; i < list_length(list); i++) {
        idem_vec3 point = as_vector(list_item(&list, i), (idem_vec3){0});
        idem_vec2 flat = xy(point);
        if (list.reader->dimensions == 2)
            buffer_append(points, &flat, sizeof flat);
        else
            buffer_append(points, &point, sizeof point);
    }
    if (is_given(list) && points->size == 0)
        refuse(list, "the list is empty");
}

// A file is relative to the scene unless absolute. Scenes written on Windows may have backslashes.
void read_path(stage *at, node place, buffer *path) {
    const char *name = as_name(place);
    if (!name)
        return;
    if (strpbrk(name, "\b\f\n\r\t"))
        refuse(place, "\"%.200s\" has a control character; write a backslash as \\\\, or as /", name);
    if (name[1] == ':' && (name[2] == '\\' || name[2] == '/'))
        refuse(place, "\"%.200s\" begins with a drive of Windows; give a path from the scene's folder", name);
    const char *last_slash = strrchr(at->scene->path, '/');
    if (name[0] != '/' && last_slash)
        buffer_append(path, at->scene->path, (size_t)(last_slash - at->scene->path) + 1);
    for (; *name; name++)
        buffer_append(path, *name == '\\' ? "/" : name, 1);
}

void note_file(stage *at, const char *path) {
    json_array_append_new(at->scene->files, must_have(json_string_nocheck(path)));
}

static idem_status build_hull(stage *at, const recipe *made_of, idem_asset **asset) {
    const void *points = made_of->points.bytes;
    if (at->reader.dimensions == 2)
        return idem_hull2_create(points, made_of->points.size / sizeof(idem_vec2), NULL, asset, &at->error);
    return idem_hull3_create(points, made_of->points.size / sizeof(idem_vec3), NULL, asset, &at->error);
}

// The hull of a mesh file's vertices, or its triangles.
static idem_status build_from_file(stage *at, const recipe *made_of, idem_asset **asset) {
    struct mesh_file mesh;
    if (!mesh_file_read(made_of->file.bytes, &mesh, &at->error))
        return IDEM_INVALID;
    note_file(at, made_of->file.bytes);
    idem_status status = strcmp(made_of->type, "hull") == 0
                             ? idem_hull3_create(mesh.vertices, mesh.vertex_count, NULL, asset, &at->error)
                             : idem_mesh_create(mesh.vertices, mesh.vertex_count, mesh.indices,
                                                mesh.triangle_count, NULL, asset, &at->error);
    mesh_file_free(&mesh);
    return status;
}

// True if the object has a file, which then stands in place of its lists.
static bool read_file(stage *at, object *keys, const char *list, recipe *made_of) {
    node file = optional(keys, "file");
    if (file.json && json_object_get(keys->at.json, list))
        refuse(file, "give \"file\" or \"%s\", not both", list);
    read_path(at, file, &made_of->file);
    return file.json != NULL;
}

static idem_geometry read_hull(stage *at, object *keys) {
    recipe made_of = {.type = "hull"};
    if (at->reader.dimensions == 3 && read_file(at, keys, "points", &made_of))
        return geometry_from(at, keys, &made_of, build_from_file);
    read_points(required(keys, "points"), &made_of.points);
    return geometry_from(at, keys, &made_of, build_hull);
}

static idem_status build_chain(stage *at, const recipe *made_of, idem_asset **asset) {
    return idem_chain_create((const void *)made_of->points.bytes, made_of->points.size / sizeof(idem_vec2),
                             made_of->options.loop, NULL, asset, &at->error);
}

static idem_geometry read_chain(stage *at, object *keys) {
    recipe made_of = {.type = "chain"};
    read_points(required(keys, "points"), &made_of.points);
    made_of.options.loop = as_bool(optional(keys, "loop"), false);
    return geometry_from(at, keys, &made_of, build_chain);
}

static idem_status build_mesh(stage *at, const recipe *made_of, idem_asset **asset) {
    return idem_mesh_create((const void *)made_of->points.bytes, made_of->points.size / sizeof(idem_vec3),
                            (const void *)made_of->indices.bytes, made_of->indices.size / sizeof(uint32_t[3]),
                            NULL, asset, &at->error);
}

static idem_geometry read_mesh(stage *at, object *keys) {
    recipe made_of = {.type = "mesh"};
    if (read_file(at, keys, "vertices", &made_of))
        return geometry_from(at, keys, &made_of, build_from_file);
    read_points(required(keys, "vertices"), &made_of.points);
    size_t vertex_count = made_of.points.size / sizeof(idem_vec3);
    node triangles = required(keys, "triangles");
    for (size_t i = 0; i < list_length(triangles); i++) {
        node corners = list_item(&triangles, i);
        if (json_array_size(corners.json) != 3)
            refuse(corners, "expected a list of 3 indices of vertices");
        for (size_t k = 0; k < 3; k++) {
            uint32_t index = (uint32_t)as_whole(list_item(&corners, k), 0, vertex_count - 1, 0);
            buffer_append(&made_of.indices, &index, sizeof index);
        }
    }
    if (is_given(triangles) && made_of.indices.size == 0)
        refuse(triangles, "the list is empty");
    return geometry_from(at, keys, &made_of, build_mesh);
}

static idem_status build_height_field(stage *at, const recipe *made_of, idem_asset **asset) {
    uint32_t columns = made_of->options.columns;
    uint32_t rows = (uint32_t)(made_of->points.size / sizeof(idem_fx) / columns);
    return idem_height_field_create((const void *)made_of->points.bytes, columns, rows,
                                    made_of->options.cell_size, NULL, asset, &at->error);
}

static idem_geometry read_height_field(stage *at, object *keys) {
    recipe made_of = {.type = "height_field"};
    node cell_size = required(keys, "cell_size");
    idem_fx cell[2] = {0, 0};
    if (json_is_array(cell_size.json))
        as_numbers(cell_size, cell, 2);
    else
        cell[0] = cell[1] = as_number(cell_size, 0);
    made_of.options.cell_size = (idem_vec2){cell[0], cell[1]};

    node rows = required(keys, "heights");
    size_t columns = json_array_size(json_array_get(rows.json, 0));
    if (list_length(rows) < 2 || columns < 2 || columns > IDEM_HEIGHT_FIELD_MAX_SIDE)
        refuse(rows, "expected at least 2 rows, each a list of 2 to %d heights", IDEM_HEIGHT_FIELD_MAX_SIDE);
    made_of.options.columns = (uint32_t)columns;
    idem_fx *row = allocate_zeroed(columns, sizeof *row);
    for (size_t j = 0; j < list_length(rows); j++) {
        as_numbers(list_item(&rows, j), row, columns);
        buffer_append(&made_of.points, row, columns * sizeof *row);
    }
    free(row);
    return geometry_from(at, keys, &made_of, build_height_field);
}

// ---- The types

static const struct shape_type {
    const char *name;
    uint32_t dimensions; // 0 for both
    idem_geometry (*read)(stage *at, object *keys);
} shape_types[] = {
    {"ball", 0, read_ball},    {"capsule", 0, read_capsule},
    {"box", 0, read_box},      {"cylinder", 3, read_cylinder},
    {"hull", 0, read_hull},    {"chain", 2, read_chain},
    {"mesh", 3, read_mesh},    {"height_field", 3, read_height_field},
    {"bitmask", 2, read_grid}, {"voxels", 3, read_grid},
    {"sdf", 0, read_field},
};

idem_geometry read_geometry(stage *at, object *keys) {
    const char *names[LENGTH_OF(shape_types)];
    for (size_t i = 0; i < LENGTH_OF(names); i++)
        names[i] = shape_types[i].name;
    node place = required(keys, "type");
    size_t chosen = as_choice(place, "type of shape", names, LENGTH_OF(names));
    if (chosen == LENGTH_OF(names))
        return (idem_geometry){0};
    const struct shape_type *type = &shape_types[chosen];
    if (type->dimensions && type->dimensions != at->reader.dimensions)
        refuse(place, "a %s is only for %uD scenes", type->name, type->dimensions);
    else
        return type->read(at, keys);
    return (idem_geometry){0};
}
