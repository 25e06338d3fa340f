// The actions that add, change and remove shapes.
#include "stage.h"

static idem_shape shape_of(stage *at, object *keys) {
    return as_shape(at, required(keys, "shape"));
}

// What an action leaves out stays as this has it.
static idem_shape3_def present(stage *at, object *keys, idem_shape shape) {
    return at->world && is_given(keys->at) ? either_shape_read(at->world, shape).def : (idem_shape3_def){0};
}

static void create_shape(stage *at, object *keys) {
    idem_body body = as_body(at, required(keys, "body"));
    node shape = required(keys, "shape");
    at->on_dynamic_body = ready(at, keys) && either_body_read(at->world, body).def.type == IDEM_DYNAMIC;
    if (is_given(keys->at))
        make_shape(at, shape, body);
}

static void destroy_shape(stage *at, object *keys) {
    idem_shape shape = shape_of(at, keys);
    if (ready(at, keys))
        destroyed(at, keys, idem_shape_destroy(at->world, shape));
}

static void set_density(stage *at, object *keys) {
    idem_shape shape = shape_of(at, keys);
    idem_fx density = as_number(required(keys, "density"), 0);
    if (ready(at, keys))
        changed(at, keys, idem_shape_set_density(at->world, shape, density));
}

static void set_material(stage *at, object *keys) {
    idem_shape shape = shape_of(at, keys);
    idem_material material = read_material(keys, present(at, keys, shape).material);
    if (ready(at, keys))
        changed(at, keys, idem_shape_set_material(at->world, shape, material));
}

static void set_filter(stage *at, object *keys) {
    idem_shape shape = shape_of(at, keys);
    idem_filter filter = read_filter(keys, present(at, keys, shape).filter);
    if (ready(at, keys))
        changed(at, keys, idem_shape_set_filter(at->world, shape, filter));
}

static void set_shape_owner(stage *at, object *keys) {
    idem_shape shape = shape_of(at, keys);
    uint64_t owner = as_bits(required(keys, "owner"), 0);
    if (ready(at, keys))
        changed(at, keys, idem_shape_set_owner(at->world, shape, owner));
}

static void set_surface_velocity(stage *at, object *keys) {
    idem_shape shape = shape_of(at, keys);
    idem_vec3 velocity = as_vector(required(keys, "surface_velocity"), (idem_vec3){0});
    if (ready(at, keys))
        changed(at, keys,
                is_flat(at->world) ? idem_shape2_set_surface_velocity(at->world, shape, xy(velocity))
                                   : idem_shape3_set_surface_velocity(at->world, shape, velocity));
}

static void set_one_way(stage *at, object *keys) {
    idem_shape shape = shape_of(at, keys);
    idem_vec3 side = as_one_way(required(keys, "one_way"));
    if (ready(at, keys))
        changed(at, keys,
                is_flat(at->world) ? idem_shape2_set_one_way(at->world, shape, xy(side))
                                   : idem_shape3_set_one_way(at->world, shape, side));
}

const action_type shape_actions[] = {
    {"create_shape", create_shape},
    {"destroy_shape", destroy_shape},
    {"set_density", set_density},
    {"set_material", set_material},
    {"set_filter", set_filter},
    {"set_shape_owner", set_shape_owner},
    {"set_surface_velocity", set_surface_velocity},
    {"set_one_way", set_one_way},
    {NULL, NULL},
};
