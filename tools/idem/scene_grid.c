// The shape types "bitmask" and "voxels".
#include "scene_terrain.h"

#include "input.h"

#include <string.h>

enum { COLOUR_COUNT = 256 };

typedef struct grid_plan {
    idem_grid_def def;
    buffer path;
    cell_file start;          // from a pattern or the file
    buffer materials, blocks; // of idem_cell_material and idem_cell_block
    uint8_t material_of_colour[COLOUR_COUNT];
    bool has_colours;
} grid_plan;

static void read_colours(node list, uint8_t material, grid_plan *plan) {
    if (list.json && (list.reader->dimensions == 2 || plan->path.size == 0))
        refuse(list, "only voxels from a file have colours");
    for (size_t i = 0; i < list_length(list); i++) {
        plan->material_of_colour[as_whole(list_item(&list, i), 1, COLOUR_COUNT - 1, 0)] = material;
        plan->has_colours = true;
    }
}

// What a material leaves out is as the shape has it.
static void read_materials(object *shape, grid_plan *plan) {
    node list = optional(shape, "materials");
    if (list_length(list) > IDEM_GRID_MAX_MATERIALS)
        refuse(list, "a grid has at most %d materials", IDEM_GRID_MAX_MATERIALS);
    object own_keys = as_object(shape->at); // so that they do not count among the grid's
    idem_material own = read_material(&own_keys, idem_shape3_def_of(idem_ball(0)).material);
    for (size_t i = 0; i < list_length(list); i++) {
        object keys = as_object(list_item(&list, i));
        idem_cell_material material = {.surface = read_material(&keys, own)};
        material.density = as_number(optional(&keys, "density"), IDEM_FX_ONE);
        material.indestructible = as_bool(optional(&keys, "indestructible"), false);
        material.anchoring = as_bool(optional(&keys, "anchoring"), false);
        read_colours(optional(&keys, "colours"), (uint8_t)(i + 1), plan);
        object_finish(&keys);
        buffer_append(&plan->materials, &material, sizeof material);
    }
    if (list.json)
        read_material(shape, own); // now they do
    plan->def.materials = (const void *)plan->materials.bytes;
    plan->def.material_count = plan->materials.size / sizeof(idem_cell_material);
}

static void read_blocks(node list, grid_plan *plan) {
    size_t materials = plan->def.material_count ? plan->def.material_count : 1;
    for (size_t i = 0; i < list_length(list); i++) {
        object keys = as_object(list_item(&list, i));
        idem_cell_block block = {.min = as_cell(required(&keys, "min"))};
        block.size = as_extent(required(&keys, "size"));
        block.material = (uint8_t)as_whole(optional(&keys, "material"), 0, materials, 1);
        object_finish(&keys);
        buffer_append(&plan->blocks, &block, sizeof block);
    }
    plan->def.blocks = (const void *)plan->blocks.bytes;
    plan->def.block_count = plan->blocks.size / sizeof(idem_cell_block);
}

static idem_cell as_grid_size(node size) {
    idem_cell extent = as_extent(size);
    const int32_t sides[3] = {extent.x, extent.y, extent.z};
    int32_t longest = size.reader->dimensions == 2 ? IDEM_BITMASK_MAX_SIDE : IDEM_VOXELS_MAX_SIDE;
    for (size_t i = 0; i < LENGTH_OF(sides); i++) {
        if (sides[i] > longest)
            refuse(list_item(&size, i), "a side has at most %d cells, not %d", longest, sides[i]);
    }
    return extent;
}

static void read_start(stage *at, object *keys, grid_plan *plan) {
    node size = optional(keys, "size"), pattern = optional(keys, "pattern"), file = optional(keys, "file");
    if ((size.json != NULL) + (pattern.json != NULL) + (file.json != NULL) != 1)
        refuse(keys->at, "give one of \"size\", \"pattern\" and \"file\"");
    plan->start = as_pattern(pattern);
    if (size.json)
        plan->start.extent = as_grid_size(size);
    read_path(at, file, &plan->path);
}

static bool load_file(stage *at, object *keys, grid_plan *plan) {
    const char *path = plan->path.bytes;
    const uint8_t *materials = plan->has_colours ? plan->material_of_colour : NULL;
    failure problem = {0};
    buffer bytes = {0};
    bool loaded =
        read_whole_file(path, &bytes, &problem) &&
        (at->reader.dimensions == 2 ? cells_from_png(path, &bytes, &plan->start, &problem)
                                    : cells_from_vox(path, &bytes, materials, &plan->start, &problem));
    buffer_free(&bytes);
    note_file(at, path);
    return loaded || refuse_with_status(optional(keys, "file"), problem.exit_status, problem.message);
}

static idem_status build_grid(stage *at, object *keys, void *context, idem_asset **asset) {
    grid_plan *plan = context;
    if (plan->path.size && !load_file(at, keys, plan))
        return IDEM_INVALID;
    plan->def.extent = plan->start.extent;
    plan->def.bits = plan->start.bits;
    plan->def.cells = plan->start.cells;
    return (at->reader.dimensions == 2 ? idem_bitmask_create : idem_voxels_create)(&plan->def, NULL, asset,
                                                                                   &at->error);
}

idem_geometry read_grid(stage *at, object *keys) {
    grid_plan plan = {.def = idem_grid_def_of(as_number(required(keys, "cell_size"), 0), 0, 0, 0)};
    memset(plan.material_of_colour, 1, sizeof plan.material_of_colour);
    plan.def.loose = as_bool(optional(keys, "loose"), at->on_dynamic_body);
    read_start(at, keys, &plan);
    read_materials(keys, &plan);
    read_blocks(optional(keys, "solid"), &plan);
    idem_geometry grid = terrain_from(at, keys, plan.def.loose, build_grid, &plan);
    buffer_free(&plan.path);
    buffer_free(&plan.materials);
    buffer_free(&plan.blocks);
    cell_file_free(&plan.start);
    return grid;
}
