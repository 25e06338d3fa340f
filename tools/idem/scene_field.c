// The shape type "sdf": a distance field from an expression, a polygon, samples or a mesh file.
#include "scene_terrain.h"

#include "mesh_file.h"

#include <stdlib.h>

enum { WIDEST_BAND = 4096 };

typedef struct field_plan {
    idem_field_def def;
    idem_field_node solid;
    buffer path, points, samples;
    uint32_t counts[3];
} field_plan;

// ---- Expressions

static void free_children(const idem_field_node *solid) {
    for (size_t i = 0; i < solid->child_count; i++)
        free_children(&solid->children[i]);
    free((void *)solid->children);
}

// Its offset is a point of its plane, or the plane's distance along the normal.
static void read_half_space(object *keys, idem_field_node *solid) {
    solid->normal = as_vector(required(keys, "normal"), (idem_vec3){0});
    node offset = optional(keys, "offset");
    solid->position = json_is_array(offset.json)
                          ? as_vector(offset, (idem_vec3){0})
                          : idem_vec3_scale(idem_vec3_normalize(solid->normal), as_number(offset, 0));
}

static idem_field_node read_solid(stage *at, node place, int depth);

static void read_children(stage *at, node list, idem_field_node *solid, int depth) {
    if (depth >= IDEM_FIELD_MAX_DEPTH)
        refuse(list, "fields nest at most %d deep", IDEM_FIELD_MAX_DEPTH);
    solid->child_count = list_length(list);
    if (solid->child_count == 0)
        refuse(list, "the list is empty");
    idem_field_node *children = allocate_zeroed(solid->child_count, sizeof *children);
    for (size_t i = 0; i < solid->child_count; i++)
        children[i] = read_solid(at, list_item(&list, i), depth + 1);
    solid->children = children;
}

static idem_field_node read_solid(stage *at, node place, int depth) {
    // The first four are in the order of idem_field_node_kind.
    static const char *const types[] = {"half_space", "union",   "intersection", "difference",
                                        "ball",       "capsule", "box",          "cylinder"};
    object keys = as_object(place);
    size_t type = as_choice(required(&keys, "type"), "type of field", types, LENGTH_OF(types));
    idem_field_node solid = {.kind = type < 4 ? (idem_field_node_kind)(IDEM_FIELD_HALF_SPACE + type)
                                              : IDEM_FIELD_PRIMITIVE};
    if (solid.kind == IDEM_FIELD_HALF_SPACE) {
        read_half_space(&keys, &solid);
    } else if (solid.kind == IDEM_FIELD_PRIMITIVE) {
        solid.geometry = read_geometry(at, &keys);
        either_pose pose = read_pose(&keys, optional(&keys, "offset"));
        solid.position = pose.position;
        solid.angle = pose.angle;
        solid.rotation = at->reader.dimensions == 3 ? pose.rotation : solid.rotation;
    } else {
        read_children(at, required(&keys, "of"), &solid, depth);
        solid.position = as_vector(optional(&keys, "offset"), (idem_vec3){0});
    }
    object_finish(&keys);
    return solid;
}

// ---- Samples: lists along x, in a list along y, in 3D in a list along z

static void read_samples(node list, uint32_t axis, field_plan *plan) {
    size_t count = list_length(list);
    if (plan->counts[axis] == 0)
        plan->counts[axis] = (uint32_t)count;
    if (count < 2 || count != plan->counts[axis])
        refuse(list, "expected at least 2 items, and as many as in the first list along %c", "xyz"[axis]);
    for (size_t i = 0; i < count && is_given(list); i++) {
        if (axis > 0)
            read_samples(list_item(&list, i), axis - 1, plan);
        else
            buffer_append(&plan->samples, &(idem_fx){as_number(list_item(&list, i), 0)}, sizeof(idem_fx));
    }
}

// ---- The shape

static idem_status bake_mesh(stage *at, const field_plan *plan, idem_asset **asset) {
    struct mesh_file mesh;
    if (!mesh_file_read(plan->path.bytes, &mesh, &at->error))
        return IDEM_INVALID;
    note_file(at, plan->path.bytes);
    idem_status status = idem_field_from_mesh(&plan->def, mesh.vertices, mesh.vertex_count, mesh.indices,
                                              mesh.triangle_count, NULL, asset, &at->error);
    mesh_file_free(&mesh);
    return status;
}

static idem_status build_field(stage *at, object *keys, void *context, idem_asset **asset) {
    const field_plan *plan = context;
    if (plan->path.size) {
        idem_status status = bake_mesh(at, plan, asset);
        if (status != IDEM_OK)
            refuse_for_library(optional(keys, "file"), &at->error);
        return status;
    }
    if (plan->points.size)
        return idem_field_from_polygon(&plan->def, (const void *)plan->points.bytes,
                                       plan->points.size / sizeof(idem_vec2), NULL, asset, &at->error);
    if (plan->samples.size)
        return idem_field_from_samples(&plan->def, (const void *)plan->samples.bytes, plan->counts, NULL,
                                       asset, &at->error);
    return idem_field_create(&plan->def, &plan->solid, NULL, asset, &at->error);
}

static void read_source(stage *at, object *keys, field_plan *plan) {
    bool flat = at->reader.dimensions == 2;
    node solid = optional(keys, "field"), samples = optional(keys, "samples");
    node outline = optional(keys, flat ? "points" : "file");
    if ((solid.json != NULL) + (samples.json != NULL) + (outline.json != NULL) != 1)
        refuse(keys->at, "give one of \"field\", \"samples\" and \"%s\"", outline.key);
    bool needs_bounds =
        solid.json || json_object_get(keys->at.json, "min") || json_object_get(keys->at.json, "max");
    plan->def.min = as_vector((needs_bounds ? required : optional)(keys, "min"), (idem_vec3){0});
    if (!samples.json)
        plan->def.max = as_vector((needs_bounds ? required : optional)(keys, "max"), (idem_vec3){0});
    if (solid.json)
        plan->solid = read_solid(at, solid, 1);
    else if (samples.json)
        read_samples(samples, at->reader.dimensions - 1, plan);
    else if (flat)
        read_points(outline, &plan->points);
    else
        read_path(at, outline, &plan->path);
}

idem_geometry read_field(stage *at, object *keys) {
    idem_fx cell_size = as_number(required(keys, "cell_size"), 0);
    field_plan plan = {.def = idem_field_def_of(at->reader.dimensions, cell_size),
                       .counts = {0, 0, at->reader.dimensions == 2}};
    plan.def.loose = as_bool(optional(keys, "loose"), at->on_dynamic_body);
    plan.def.band = (uint32_t)as_whole(optional(keys, "band"), 2, WIDEST_BAND, plan.def.band);
    read_source(at, keys, &plan);
    idem_geometry field = terrain_from(at, keys, plan.def.loose, build_field, &plan);
    free_children(&plan.solid);
    buffer_free(&plan.path);
    buffer_free(&plan.points);
    buffer_free(&plan.samples);
    return field;
}
