// The characters of a scene, and the actions on them.
#include "stage.h"

#include "trace.h"

#include <stdlib.h>
#include <string.h>

#define MOST_SPEED 500 // metres a second

// A walk is not refused by the library until it is made, and then its place in the scene is lost.
static idem_fx checked_speed(stage *at, node place, idem_fx speed) {
    idem_fx most = idem_fx_mul(idem_fx_from_int(MOST_SPEED), at->scene->def.units_per_metre);
    if (most > 0 && idem_fx_abs(speed) > most)
        refuse(place, "this is faster than %d metres a second", MOST_SPEED);
    return speed;
}

static idem_vec3 as_walk(stage *at, node place) {
    idem_vec3 velocity = as_vector(place, (idem_vec3){0});
    checked_speed(at, place, idem_vec3_length(velocity));
    return velocity;
}

static idem_geometry as_outline(stage *at, node shape) {
    object keys = as_object(shape);
    idem_geometry geometry = read_geometry(at, &keys);
    if (object_finish(&keys) && (geometry.kind < IDEM_BALL || geometry.kind > IDEM_BOX))
        refuse(shape, "a character's shape must be a ball, a capsule or a box");
    return geometry;
}

static void read_manner(object *keys, idem_character_def *def) {
    idem_slide_rules *rules = &def->rules;
    node degrees = optional(keys, "slope_limit_degrees");
    idem_fx limit = as_number(degrees, 0);
    if (limit < 0 || limit > idem_fx_from_int(89))
        refuse(degrees, "expected a number from 0 to 89");
    else if (is_given(degrees))
        rules->slope_limit = idem_fx_mul(limit, IDEM_FX_PI) / 180;
    rules->up = as_vector(optional(keys, "up"), rules->up);
    rules->skin = as_number(optional(keys, "skin"), rules->skin);
    rules->step_height = as_number(optional(keys, "step_height"), rules->step_height);
    rules->roll_height = as_number(optional(keys, "roll_height"), rules->roll_height);
    rules->snap_distance = as_number(optional(keys, "snap_distance"), rules->snap_distance);
    rules->seam_distance = as_number(optional(keys, "seam_distance"), rules->seam_distance);
    rules->max_slides =
        (uint32_t)as_whole(optional(keys, "max_slides"), 1, IDEM_MAX_SLIDES, rules->max_slides);
    rules->upright_walls = as_bool(optional(keys, "upright_walls"), rules->upright_walls);
    rules->keep_wall_velocity = as_bool(optional(keys, "keep_wall_velocity"), rules->keep_wall_velocity);
    def->mass = as_number(optional(keys, "mass"), def->mass);
    def->push_factor = as_number(optional(keys, "push_factor"), def->push_factor);
    def->max_push = as_number(optional(keys, "max_push"), def->max_push);
}

// A size that the library refuses belongs to the shape.
static bool refuse_character(stage *at, object *keys, node shape) {
    const idem_error *error = idem_world_error(at->world);
    bool is_size = !strncmp(error->message, "radius", strlen("radius")) ||
                   !strncmp(error->message, "half_", strlen("half_"));
    return refuse_for_library(is_size ? shape : keys->at, error);
}

void make_character(stage *at, node character) {
    object keys = as_object(character);
    const char *name = as_new_name(at, optional(&keys, "name"), NAME_BODY);
    node shape = required(&keys, "shape");
    idem_character_def def = idem_character_def_of(at->world, as_outline(at, shape));
    either_pose pose = read_pose(&keys, optional(&keys, "position"));
    def.position = pose.position;
    def.angle = pose.angle;
    def.rotation = pose.rotation;
    def.material = read_material(&keys, def.material);
    def.filter = read_filter(&keys, def.filter);
    def.owner = as_bits(optional(&keys, "owner"), def.owner);
    idem_vec3 gravity = at->scene->def.gravity;
    if ((gravity.x | gravity.y | gravity.z) != 0)
        def.rules.up = idem_vec3_negate(gravity);
    read_manner(&keys, &def);
    node walk = optional(&keys, "walk");
    idem_vec3 velocity = as_walk(at, walk);
    bool enabled = as_bool(optional(&keys, "enabled"), true);
    if (!ready(at, &keys))
        return;
    idem_body made = idem_character_create(at->world, &def);
    if (idem_body_is_null(made) || (walk.json && !set_walk(at->world, made, velocity)) ||
        (!enabled && idem_body_set_enabled(at->world, made, false) != IDEM_OK))
        refuse_character(at, &keys, shape);
    else if (name)
        names_add(&at->scene->names, NAME_BODY, name, TARGET_OF(made));
}

// ---- Actions

static idem_body character_of(stage *at, object *keys) {
    node name = required(keys, "character");
    idem_body body = as_body(at, name);
    if (at->world && is_given(name) && !idem_body_is_character(at->world, body))
        refuse(name, "\"%s\" is a body, not a character", as_name(name));
    return body;
}

static void spawn_character(stage *at, object *keys) {
    make_from_key(at, keys, "character", make_character);
}

static void walk(stage *at, object *keys) {
    idem_body character = character_of(at, keys);
    idem_vec3 velocity = as_walk(at, required(keys, "velocity"));
    if (ready(at, keys))
        changed(at, keys, set_walk(at->world, character, velocity) ? IDEM_OK : IDEM_INVALID);
}

static void jump(stage *at, object *keys) {
    idem_body character = character_of(at, keys);
    node place = required(keys, "speed");
    idem_fx speed = checked_speed(at, place, as_number(place, 0));
    if (ready(at, keys))
        changed(at, keys, set_jump(at->world, character, speed) ? IDEM_OK : IDEM_INVALID);
}

typedef struct passes {
    idem_body *bodies;
    size_t count;
} passes;

static bool is_solid(void *context, const idem_world *world, const idem_hit *hit) {
    (void)world;
    const passes *passed = context;
    for (size_t i = 0; i < passed->count; i++) {
        if (idem_body_equal(passed->bodies[i], hit->body))
            return false;
    }
    return true;
}

static void put_collisions(stage *at, const char *key, const idem_collision *list, size_t count) {
    static const char *const surfaces[] = {
        [IDEM_FLOOR] = "floor", [IDEM_WALL] = "wall", [IDEM_CEILING] = "ceiling"};
    buffer *out = at->results;
    put_open(out, key, '[');
    for (size_t i = 0; i < count; i++) {
        put_open(out, NULL, '{');
        put_body_name(out, "body", &at->scene->names, list[i].b.body);
        put_string(out, "surface", surfaces[list[i].surface]);
        put_vector(out, "point", list[i].point, at->reader.dimensions);
        put_vector(out, "normal", list[i].normal, at->reader.dimensions);
        put_number(out, "speed", list[i].speed);
        put_close(out, '}');
    }
    put_close(out, ']');
}

static void move(stage *at, object *keys) {
    idem_body character = character_of(at, keys);
    idem_move order = idem_move_at(as_vector(optional(keys, "velocity"), (idem_vec3){0}));
    order.displacement = as_vector(optional(keys, "displacement"), order.displacement);
    order.ticks = as_number(optional(keys, "ticks"), order.ticks);
    node through = optional(keys, "through");
    passes passed = {allocate_zeroed(list_length(through), sizeof *passed.bodies), list_length(through)};
    for (size_t i = 0; i < passed.count; i++)
        passed.bodies[i] = as_body(at, list_item(&through, i));
    order.filter = passed.count > 0 ? is_solid : NULL;
    order.context = &passed;
    idem_move_result result;
    if (ready(at, keys) && changed(at, keys, idem_character_move(at->world, character, &order, &result))) {
        put_character(begin_result(at, keys), at->world, &at->scene->names, character);
        put_collisions(at, "collisions", result.collisions, result.collision_count);
        put_collisions(at, "touched", result.touched, result.touched_count);
        put_collisions(at, "supports", result.supports, result.support_count);
        put_close(at->results, '}');
    }
    free(passed.bodies);
}

static void configure_character(stage *at, object *keys) {
    idem_body character = character_of(at, keys);
    idem_character_def def = idem_character_def_of(at->world, (idem_geometry){0});
    if (at->world)
        idem_character_read(at->world, character, &def, NULL);
    read_manner(keys, &def);
    if (ready(at, keys))
        changed(at, keys, idem_character_configure(at->world, character, &def));
}

static void reshape_character(stage *at, object *keys) {
    idem_body character = character_of(at, keys);
    node shape = required(keys, "shape");
    idem_geometry geometry = as_outline(at, shape);
    if (!ready(at, keys))
        return;
    idem_status status = idem_character_set_geometry(at->world, character, &geometry);
    if (status != IDEM_OK && status != IDEM_NO_ROOM) {
        refuse_character(at, keys, shape);
        return;
    }
    put_bool(begin_result(at, keys), "fits", status == IDEM_OK);
    put_close(at->results, '}');
}

static void turn_character(stage *at, object *keys) {
    idem_body character = character_of(at, keys);
    required(keys, at->reader.dimensions == 2 ? "angle" : "rotation");
    either_pose pose = read_pose(keys, (node){.reader = &at->reader});
    if (ready(at, keys))
        changed(at, keys,
                is_flat(at->world) ? idem_character2_set_angle(at->world, character, pose.angle)
                                   : idem_character3_set_rotation(at->world, character, pose.rotation));
}

static void reset_character(stage *at, object *keys) {
    idem_body character = character_of(at, keys);
    if (ready(at, keys))
        changed(at, keys, idem_character_reset(at->world, character));
}

static void drop_through(stage *at, object *keys) {
    idem_body character = character_of(at, keys);
    if (ready(at, keys))
        changed(at, keys, idem_character_drop_through(at->world, character));
}

static void probe_floor(stage *at, object *keys) {
    idem_body character = character_of(at, keys);
    idem_fx distance = as_number(required(keys, "distance"), 0);
    idem_hit hit;
    if (ready(at, keys) &&
        answered(at, keys, idem_character_probe_floor(at->world, character, distance, &hit, &at->error))) {
        put_hit(begin_result(at, keys), at->world, &at->scene->names, &hit);
        put_close(at->results, '}');
    }
}

const action_type character_actions[] = {
    {"spawn_character", spawn_character},
    {"walk", walk},
    {"jump", jump},
    {"move", move},
    {"configure_character", configure_character},
    {"reshape_character", reshape_character},
    {"turn_character", turn_character},
    {"reset_character", reset_character},
    {"drop_through", drop_through},
    {"probe_floor", probe_floor},
    {NULL, NULL},
};
