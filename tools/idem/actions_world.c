// The actions that change the world as a whole, and those that read a part of it back.
#include "stage.h"

#include "trace.h"

#include <stdlib.h>

static void set_gravity(stage *at, object *keys) {
    idem_vec3 gravity = as_vector(required(keys, "gravity"), (idem_vec3){0});
    if (ready(at, keys))
        changed(at, keys,
                is_flat(at->world) ? idem_world2_set_gravity(at->world, xy(gravity))
                                   : idem_world3_set_gravity(at->world, gravity));
}

static void set_sleep(stage *at, object *keys) {
    bool sleep = as_bool(required(keys, "sleep"), true);
    if (ready(at, keys))
        changed(at, keys, idem_world_set_sleep(at->world, sleep));
}

static void blast(stage *at, object *keys) {
    idem_blast_def def = idem_blast_def_default();
    def.centre = as_vector(required(keys, "centre"), def.centre);
    def.radius = as_number(required(keys, "radius"), def.radius);
    def.impulse = as_number(required(keys, "impulse"), def.impulse);
    def.max_speed = as_number(optional(keys, "max_speed"), def.max_speed);
    def.mask = as_layers(optional(keys, "mask"), def.mask);
    def.shield_mask = as_layers(optional(keys, "shield_mask"), def.shield_mask);
    if (ready(at, keys))
        changed(at, keys, idem_world_blast(at->world, &def));
}

static void draw_random(stage *at, object *keys) {
    uint64_t bits = 0;
    if (ready(at, keys) && changed(at, keys, idem_world_random(at->world, &bits))) {
        put_hex(begin_result(at, keys), "bits", bits);
        put_close(at->results, '}');
    }
}

static void drop_caches(stage *at, object *keys) {
    if (ready(at, keys))
        changed(at, keys, idem_world_drop_caches(at->world));
}

// ---- Reading back

static void read_body(stage *at, object *keys) {
    idem_body body = as_body(at, required(keys, "body"));
    if (ready(at, keys)) {
        put_body(begin_result(at, keys), at->world, &at->scene->names, body);
        put_close(at->results, '}');
    }
}

static void read_shape(stage *at, object *keys) {
    idem_shape shape = as_shape(at, required(keys, "shape"));
    if (ready(at, keys)) {
        put_shape(begin_result(at, keys), at->world, &at->scene->names, shape);
        put_close(at->results, '}');
    }
}

static void contacts(stage *at, object *keys) {
    idem_body body = as_body(at, required(keys, "body"));
    size_t count = 0;
    if (!ready(at, keys) ||
        !answered(at, keys, idem_body_contacts(at->world, body, NULL, 0, &count, &at->error)))
        return;
    idem_contact *found = allocate_zeroed(count, sizeof *found);
    idem_body_contacts(at->world, body, found, count, &count, NULL);
    put_open(begin_result(at, keys), "contacts", '[');
    for (size_t i = 0; i < count; i++)
        put_contact(at->results, at->world, &at->scene->names, &found[i]);
    put_close(at->results, ']');
    put_close(at->results, '}');
    free(found);
}

static void report_bodies(stage *at, object *keys, const idem_body *bodies, size_t count) {
    put_open(begin_result(at, keys), "bodies", '[');
    for (size_t i = 0; i < count; i++)
        put_body_name(at->results, NULL, &at->scene->names, bodies[i]);
    put_close(at->results, ']');
    put_close(at->results, '}');
}

static idem_status list_occupants(stage *at, uint64_t zone, idem_shape sensor, idem_body *bodies,
                                  size_t *count) {
    return zone ? idem_zone_occupants(at->world, zone, bodies, *count, count, &at->error)
                : idem_sensor_occupants(at->world, sensor, bodies, *count, count, &at->error);
}

static void occupants(stage *at, object *keys) {
    node zone_name = optional(keys, "zone");
    node sensor_name = optional(keys, "shape");
    if (!zone_name.json == !sensor_name.json)
        refuse(keys->at, "give either \"zone\" or \"shape\"");
    uint64_t zone = as_zone(at, zone_name);
    idem_shape sensor = as_shape(at, sensor_name);
    size_t count = 0;
    if (!ready(at, keys) || !answered(at, keys, list_occupants(at, zone, sensor, NULL, &count)))
        return;
    idem_body *bodies = allocate_zeroed(count, sizeof *bodies);
    list_occupants(at, zone, sensor, bodies, &count);
    report_bodies(at, keys, bodies, count);
    free(bodies);
}

static void moved_bodies(stage *at, object *keys) {
    if (ready(at, keys)) {
        size_t count = 0;
        const idem_body *bodies = idem_world_moved_bodies(at->world, &count);
        report_bodies(at, keys, bodies, count);
    }
}

const action_type world_actions[] = {
    {"set_gravity", set_gravity},
    {"set_sleep", set_sleep},
    {"blast", blast},
    {"random", draw_random},
    {"drop_caches", drop_caches},
    {"read_body", read_body},
    {"read_shape", read_shape},
    {"contacts", contacts},
    {"occupants", occupants},
    {"moved_bodies", moved_bodies},
    {NULL, NULL},
};
