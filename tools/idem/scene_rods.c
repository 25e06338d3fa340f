// A scene's rods, and the actions on them.
#include "stage.h"

#include "json_exact.h"

#include <stdlib.h>

static idem_rod rod_of(stage *at, object *keys) {
    name_target target = look_up_name(at, required(keys, "rod"), NAME_ROD);
    return (idem_rod){target.index, target.generation};
}

static idem_fx as_stiffness(node at, idem_fx fallback) {
    static const char *const words[] = {"rigid"};
    if (at.json && exact_string(at.json))
        return as_choice(at, "stiffness", words, 1) == 0 ? IDEM_ROD_RIGID : fallback;
    return as_number(at, fallback);
}

static idem_rod_def read_rod_def(object *keys, idem_rod_def def) {
    def.radius = as_number(optional(keys, "radius"), def.radius);
    def.length = as_number(optional(keys, "length"), def.length);
    def.mass = as_number(optional(keys, "mass"), def.mass);
    def.stretch_stiffness = as_stiffness(optional(keys, "stretch_stiffness"), def.stretch_stiffness);
    def.bend_stiffness = as_stiffness(optional(keys, "bend_stiffness"), def.bend_stiffness);
    def.damping = as_number(optional(keys, "damping"), def.damping);
    def.gravity_scale = as_number(optional(keys, "gravity_scale"), def.gravity_scale);
    def.friction = as_number(optional(keys, "friction"), def.friction);
    def.filter = read_filter(keys, def.filter);
    def.owner = as_bits(optional(keys, "owner"), def.owner);
    return def;
}

// Reads "point", a number or "last", and gives where that is now.
static uint32_t read_point(stage *at, object *keys, idem_rod rod, idem_vec3 *place) {
    static const char *const words[] = {"last"};
    node point = required(keys, "point");
    bool is_last = point.json && exact_string(point.json) && as_choice(point, "point", words, 1) == 0;
    uint32_t index = is_last ? 0 : (uint32_t)as_whole(point, 0, IDEM_ROD_MAX_POINTS - 1, 0);
    idem_rod_point *points = allocate_zeroed(IDEM_ROD_MAX_POINTS, sizeof *points);
    size_t count = 0; // and so it stays while there is no world
    idem_rod_points(at->world, rod, points, IDEM_ROD_MAX_POINTS, &count, NULL);
    index = is_last && count > 0 ? (uint32_t)count - 1 : index;
    *place = points[index].position;
    free(points);
    return index;
}

static void pin_at(stage *at, object *keys, idem_rod rod, uint32_t point, idem_vec3 place) {
    if (ready(at, keys))
        changed(at, keys,
                is_flat(at->world) ? idem_rod2_pin(at->world, rod, point, xy(place))
                                   : idem_rod3_pin(at->world, rod, point, place));
}

static void pin(stage *at, object *keys, idem_rod rod) {
    idem_vec3 place;
    uint32_t point = read_point(at, keys, rod, &place);
    place = as_vector(optional(keys, "position"), place);
    pin_at(at, keys, rod, point, place);
}

static void tie(stage *at, object *keys, idem_rod rod) {
    idem_vec3 place;
    uint32_t point = read_point(at, keys, rod, &place);
    idem_body body = as_body(at, required(keys, "body"));
    node offset = optional(keys, "offset");
    idem_vec3 anchor = as_vector(offset, (idem_vec3){0});
    if (!ready(at, keys))
        return;
    at->depends_on_motion |= !offset.json;
    either_pose now = pose_of_body(at->world, body);
    if (is_flat(at->world)) {
        idem_vec2 local = idem_pose2_unapply(pose2_of(now), xy(place));
        changed(at, keys, idem_rod2_tie(at->world, rod, point, body, offset.json ? xy(anchor) : local));
    } else {
        idem_vec3 local = idem_pose3_unapply(pose3_of(now), place);
        changed(at, keys, idem_rod3_tie(at->world, rod, point, body, offset.json ? anchor : local));
    }
}

// Each stretch between the scene's points is cut into equal segments.
static size_t read_line(object *keys, idem_vec3 *points) {
    node list = required(keys, "points");
    node cuts = optional(keys, "segments");
    size_t segments = (size_t)as_whole(cuts, 1, IDEM_ROD_MAX_POINTS - 1, 1);
    size_t given = list_length(list);
    if (given < 2 || (given - 1) * segments >= IDEM_ROD_MAX_POINTS) {
        refuse(list, "expected 2 to %d points, with those that \"segments\" adds", IDEM_ROD_MAX_POINTS);
        return 0;
    }
    points[0] = as_vector(list_item(&list, 0), (idem_vec3){0});
    for (size_t i = 1; i < given; i++) {
        idem_vec3 *from = &points[(i - 1) * segments];
        idem_vec3 way = idem_vec3_sub(as_vector(list_item(&list, i), (idem_vec3){0}), *from);
        for (size_t cut = 1; cut <= segments; cut++) {
            idem_fx share = (idem_fx)cut * IDEM_FX_ONE / (idem_fx)segments;
            from[cut] = idem_vec3_add(*from, idem_vec3_scale(way, share));
        }
    }
    return (given - 1) * segments + 1;
}

static void hold_all(stage *at, node list, idem_rod rod, void (*hold)(stage *, object *, idem_rod)) {
    for (size_t i = 0; i < list_length(list); i++) {
        object keys = as_object(list_item(&list, i));
        hold(at, &keys, rod);
    }
}

void make_rod(stage *at, node place) {
    object keys = as_object(place);
    const char *name = as_new_name(at, optional(&keys, "name"), NAME_ROD);
    idem_rod_def def = read_rod_def(&keys, idem_rod_def_default());
    idem_vec3 *points = allocate_zeroed(IDEM_ROD_MAX_POINTS, sizeof *points);
    size_t count = read_line(&keys, points);
    node pins = optional(&keys, "pins"), ties = optional(&keys, "ties");
    idem_rod rod = {0, 0};
    if (ready(at, &keys)) {
        idem_vec2 flat[IDEM_ROD_MAX_POINTS] = {{0, 0}};
        for (size_t i = 0; i < count; i++)
            flat[i] = xy(points[i]);
        rod = is_flat(at->world) ? idem_rod2_create(at->world, &def, flat, count)
                                 : idem_rod3_create(at->world, &def, points, count);
        created(at, &keys, NAME_ROD, name, TARGET_OF(rod));
    }
    free(points);
    hold_all(at, pins, rod, pin);
    hold_all(at, ties, rod, tie);
}

// ---- Actions

static void create_rod(stage *at, object *keys) {
    make_from_key(at, keys, "rod", make_rod);
}

static void destroy_rod(stage *at, object *keys) {
    idem_rod rod = rod_of(at, keys);
    if (ready(at, keys))
        destroyed(at, keys, idem_rod_destroy(at->world, rod));
}

static void set_rod(stage *at, object *keys) {
    idem_rod rod = rod_of(at, keys);
    idem_rod_def def = idem_rod_def_default();
    idem_rod_read(at->world, rod, &def, NULL);
    def = read_rod_def(keys, def);
    def.length = idem_fx_add(def.length, as_number(optional(keys, "lengthen"), 0));
    if (ready(at, keys))
        changed(at, keys, idem_rod_set(at->world, rod, &def));
}

static void pin_rod(stage *at, object *keys) {
    pin(at, keys, rod_of(at, keys));
}

static void move_pin(stage *at, object *keys) {
    idem_rod rod = rod_of(at, keys);
    idem_vec3 place;
    uint32_t point = read_point(at, keys, rod, &place);
    place = idem_vec3_add(place, as_vector(required(keys, "by"), (idem_vec3){0}));
    pin_at(at, keys, rod, point, place);
}

static void tie_rod(stage *at, object *keys) {
    tie(at, keys, rod_of(at, keys));
}

static void release_rod(stage *at, object *keys) {
    idem_rod rod = rod_of(at, keys);
    uint32_t point = read_point(at, keys, rod, &(idem_vec3){0});
    if (ready(at, keys))
        changed(at, keys, idem_rod_release(at->world, rod, point));
}

static void set_rod_velocity(stage *at, object *keys) {
    idem_rod rod = rod_of(at, keys);
    uint32_t point = read_point(at, keys, rod, &(idem_vec3){0});
    idem_vec3 velocity = as_vector(required(keys, "velocity"), (idem_vec3){0});
    if (ready(at, keys))
        changed(at, keys,
                is_flat(at->world) ? idem_rod2_set_velocity(at->world, rod, point, xy(velocity))
                                   : idem_rod3_set_velocity(at->world, rod, point, velocity));
}

const action_type rod_actions[] = {
    {"create_rod", create_rod},
    {"destroy_rod", destroy_rod},
    {"set_rod", set_rod},
    {"pin_rod", pin_rod},
    {"move_pin", move_pin},
    {"tie_rod", tie_rod},
    {"release_rod", release_rod},
    {"set_rod_velocity", set_rod_velocity},
    {NULL, NULL},
};
