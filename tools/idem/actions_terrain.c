// The actions that edit and read terrain.
#include "scene_terrain.h"

#include <stdlib.h>

enum { MOST_CELLS_READ = 1 << 20, MOST_PIECES = 4096 };

static idem_shape only_terrain_of(stage *at, node place, idem_body body) {
    size_t count = 0, found = 0;
    idem_shape *shapes = shapes_of(at->world, body, &count), terrain = {0};
    for (size_t i = 0; i < count; i++) {
        if (idem_shape_terrain(at->world, shapes[i]) && found++ == 0)
            terrain = shapes[i];
    }
    free(shapes);
    if (found == 0)
        refuse(place, "this body has no bitmask, voxels or sdf");
    else if (found > 1)
        refuse(place, "this body has %zu terrains: name one with \"terrain\"", found);
    return terrain;
}

static idem_shape terrain_of(stage *at, object *keys) {
    node owner = required(keys, "body"), name = optional(keys, "terrain");
    idem_body body = as_body(at, owner);
    idem_shape shape = as_shape(at, name);
    if (!at->world || !is_given(owner))
        return shape;
    if (!name.json)
        shape = only_terrain_of(at, owner, body);
    else if (!idem_body_equal(idem_shape_body(at->world, shape), body) ||
             !idem_shape_terrain(at->world, shape))
        refuse(name, "this shape is not a bitmask, voxels or sdf of that body");
    if (is_given(owner) && either_body_read(at->world, body).def.type != IDEM_STATIC)
        at->depends_on_motion = true;
    return shape;
}

static void report_edit(stage *at, object *keys, idem_status status, const idem_edit_result *result) {
    if (!changed(at, keys, status))
        return;
    buffer *out = begin_result(at, keys);
    put_whole(out, "cells", result->cells);
    put_open(out, "by_material", '{');
    for (unsigned material = 0; material < LENGTH_OF(result->by_material); material++) {
        if (result->by_material[material] == 0)
            continue;
        char key[4];
        (void)snprintf(key, sizeof key, "%u", material);
        put_whole(out, key, result->by_material[material]);
    }
    put_close(out, '}');
    put_close(out, '}');
}

// ---- Brushes. Material 0 carves.

typedef struct brush {
    idem_geometry geometry;
    buffer corners; // of a polygon, in its place
    either_pose pose;
} brush;

static brush read_brush(stage *at, object *keys) {
    static const char *const types[] = {"ball", "capsule", "box", "polygon"};
    enum { POLYGON = 3 };
    object shape = as_object(required(keys, "shape"));
    brush tool = {.corners = {0}};
    if (as_choice(required(&shape, "type"), "type of brush", types, POLYGON + (at->reader.dimensions == 2)) ==
        POLYGON)
        read_points(required(&shape, "points"), &tool.corners);
    else
        tool.geometry = read_geometry(at, &shape);
    object_finish(&shape);
    tool.pose = read_pose(keys, (tool.corners.size ? optional : required)(keys, "position"));
    return tool;
}

static idem_status use_polygon(idem_world *world, idem_shape shape, brush *tool, int material,
                               idem_edit_result *result) {
    idem_vec2 *corners = (void *)tool->corners.bytes;
    size_t count = tool->corners.size / sizeof *corners;
    for (size_t i = 0; i < count; i++)
        corners[i] = idem_pose2_apply(pose2_of(tool->pose), corners[i]);
    return material ? idem_terrain2_fill_polygon(world, shape, corners, count, material, result)
                    : idem_terrain2_carve_polygon(world, shape, corners, count, result);
}

static idem_status use_brush(idem_world *world, idem_shape shape, brush *tool, int material,
                             idem_edit_result *result) {
    if (tool->corners.size)
        return use_polygon(world, shape, tool, material, result);
    if (is_flat(world))
        return material
                   ? idem_terrain2_fill(world, shape, &tool->geometry, pose2_of(tool->pose), material, result)
                   : idem_terrain2_carve(world, shape, &tool->geometry, pose2_of(tool->pose), result);
    return material
               ? idem_terrain3_fill(world, shape, &tool->geometry, pose3_of(tool->pose), material, result)
               : idem_terrain3_carve(world, shape, &tool->geometry, pose3_of(tool->pose), result);
}

static void edit_with_brush(stage *at, object *keys, int material) {
    idem_shape shape = terrain_of(at, keys);
    brush tool = read_brush(at, keys);
    idem_edit_result result = {0};
    if (ready(at, keys))
        report_edit(at, keys, use_brush(at->world, shape, &tool, material, &result), &result);
    buffer_free(&tool.corners);
}

static void carve(stage *at, object *keys) {
    edit_with_brush(at, keys, 0);
}

static void fill(stage *at, object *keys) {
    edit_with_brush(at, keys, as_cell_material(optional(keys, "material"), 1, 1));
}

// ---- Cells

static void set_cell(stage *at, object *keys) {
    idem_shape shape = terrain_of(at, keys);
    idem_cell cell = as_cell(required(keys, "cell"));
    int material = as_cell_material(required(keys, "material"), 0, 0);
    idem_edit_result result = {0};
    if (ready(at, keys))
        report_edit(at, keys, idem_terrain_set_cell(at->world, shape, cell, material, &result), &result);
}

static void set_block(stage *at, object *keys) {
    idem_shape shape = terrain_of(at, keys);
    idem_cell min = as_cell(required(keys, "min"));
    idem_cell_range range = {min, as_extent(required(keys, "size"))};
    int material = as_cell_material(required(keys, "material"), 0, 0);
    idem_edit_result result = {0};
    if (ready(at, keys))
        report_edit(at, keys, idem_terrain_set_block(at->world, shape, range, material, &result), &result);
}

enum { EACH_ITS_OWN = -1 };

static void edit_with_pattern(stage *at, object *keys, int material) {
    idem_shape shape = terrain_of(at, keys);
    idem_cell min = as_cell(required(keys, "min"));
    cell_file pattern = as_pattern(required(keys, "pattern"));
    idem_cell_range range = {min, pattern.extent};
    idem_edit_result result = {0};
    if (ready(at, keys))
        report_edit(at, keys,
                    material == EACH_ITS_OWN
                        ? idem_terrain_set_cells(at->world, shape, range, pattern.cells, &result)
                        : idem_terrain_stamp(at->world, shape, range, pattern.cells, material, &result),
                    &result);
    cell_file_free(&pattern);
}

static void set_cells(stage *at, object *keys) {
    edit_with_pattern(at, keys, EACH_ITS_OWN);
}

static void stamp(stage *at, object *keys) {
    edit_with_pattern(at, keys, as_cell_material(required(keys, "material"), 0, 0));
}

// ---- Islands

static uint32_t as_anchors(node list, uint32_t fallback) {
    static const char *const sides[] = {"left", "right", "bottom", "top", "back", "front"}; // by their bits
    size_t count = 2 * (size_t)list.reader->dimensions;
    uint32_t anchors = list.json ? 0 : fallback;
    for (size_t i = 0; i < list_length(list); i++)
        anchors |= 1U << as_choice(list_item(&list, i), "side", sides, count);
    return anchors;
}

static void name_pieces(stage *at, object *keys, const char *parent, const idem_body *pieces, size_t count) {
    buffer *out = begin_result(at, keys);
    put_open(out, "pieces", '[');
    for (size_t i = 0; i < count; i++)
        put_string(out, NULL, names_add_piece(&at->scene->names, at->world, parent, pieces[i]));
    put_close(out, ']');
    put_close(out, '}');
}

static void detach_islands(stage *at, object *keys) {
    idem_shape shape = terrain_of(at, keys);
    const char *parent = declare_name(at, required(keys, "body"), NAME_PIECES);
    idem_detach_def def = idem_detach_def_default();
    def.anchors = as_anchors(optional(keys, "anchors"), def.anchors);
    def.min_cells = (uint32_t)as_whole(optional(keys, "min_cells"), 1, UINT32_MAX, def.min_cells);
    def.max_bodies = (uint32_t)as_whole(optional(keys, "max_bodies"), 0, MOST_PIECES, def.max_bodies);
    if (!ready(at, keys))
        return;
    idem_body *pieces = allocate_zeroed(def.max_bodies, sizeof *pieces);
    size_t count = 0;
    if (changed(at, keys, idem_terrain_detach(at->world, shape, &def, pieces, def.max_bodies, &count)))
        name_pieces(at, keys, parent, pieces, count);
    free(pieces);
}

// ---- Reading

static void read_cells(stage *at, object *keys) {
    idem_shape shape = terrain_of(at, keys);
    idem_cell min = as_cell(required(keys, "min"));
    node place = required(keys, "size");
    idem_cell size = as_extent(place);
    if ((double)size.x * size.y * size.z > MOST_CELLS_READ)
        refuse(place, "at most %d cells can be read at once", MOST_CELLS_READ);
    if (!ready(at, keys))
        return;
    size_t count = cell_count(size);
    uint8_t *cells = allocate_zeroed(count, 1);
    if (answered(at, keys,
                 idem_grid_read(idem_shape_terrain(at->world, shape), (idem_cell_range){min, size}, cells,
                                count, &at->error))) {
        buffer *out = begin_result(at, keys);
        put_open(out, "materials", '[');
        for (size_t i = 0; i < count; i++)
            put_whole(out, NULL, cells[i]);
        put_close(out, ']');
        put_close(out, '}');
    }
    free(cells);
}

static void sample_field(stage *at, object *keys) {
    idem_shape shape = terrain_of(at, keys);
    idem_vec3 point = as_vector(required(keys, "point"), (idem_vec3){0}), gradient = {0};
    idem_fx value = 0;
    if (!ready(at, keys) || !answered(at, keys,
                                      idem_field_sample(idem_shape_terrain(at->world, shape), point, &value,
                                                        &gradient, &at->error)))
        return;
    buffer *out = begin_result(at, keys);
    put_number(out, "value", value);
    put_vector(out, "gradient", gradient, at->reader.dimensions);
    put_close(out, '}');
}

const action_type terrain_actions[] = {
    {"carve", carve},
    {"fill", fill},
    {"stamp", stamp},
    {"set_cell", set_cell},
    {"set_block", set_block},
    {"set_cells", set_cells},
    {"detach_islands", detach_islands},
    {"read_cells", read_cells},
    {"sample_field", sample_field},
    {NULL, NULL},
};
