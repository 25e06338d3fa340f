// Traces, and the results of actions.
#include "trace.h"

#include <stdlib.h>

static void put_point(buffer *out, const char *key, const idem_world *world, idem_vec3 value) {
    put_vector(out, key, value, idem_world_dimensions(world));
}

static void put_spin(buffer *out, const char *key, const idem_world *world, idem_vec3 value) {
    if (is_flat(world))
        put_number(out, key, value.z);
    else
        put_point(out, key, world, value);
}

void put_turn(buffer *out, const idem_world *world, idem_fx angle, idem_quat rotation) {
    if (is_flat(world))
        put_number(out, "angle", angle);
    else
        put_rotation(out, "rotation", rotation);
}

static void put_if_named(buffer *out, const char *key, const char *name) {
    if (name)
        put_string(out, key, name);
}

static void put_layers(buffer *out, const char *key, uint64_t layers) {
    if (layers == IDEM_ALL_LAYERS) {
        put_string(out, key, "all");
        return;
    }
    put_open(out, key, '[');
    for (int layer = 1; layer <= 64; layer++) {
        if (idem_layers_have(layers, layer))
            put_whole(out, NULL, (uint64_t)layer);
    }
    put_close(out, ']');
}

void put_body_name(buffer *out, const char *key, const name_book *names, idem_body body) {
    const char *name = name_of_body(names, body);
    put_string(out, key, name || idem_body_is_null(body) ? name : "");
}

// ---- Bodies and shapes

static void put_motion(buffer *out, const idem_world *world, const either_body *body, idem_fx mass) {
    put_point(out, "position", world, body->def.position);
    put_turn(out, world, body->angle, body->def.rotation);
    put_point(out, "velocity", world, body->def.velocity);
    put_spin(out, "angular_velocity", world, body->def.angular_velocity);
    put_number(out, "mass", mass);
    put_bool(out, "awake", body->def.awake);
    put_bool(out, "enabled", body->def.enabled);
}

static bool is_grid(const idem_asset *terrain) {
    return idem_grid_cell_size(terrain) != 0;
}

static void put_terrain_state(buffer *out, const idem_world *world, idem_body body) {
    size_t count = 0;
    idem_shape *shapes = shapes_of(world, body, &count);
    bool has_grid = false;
    uint64_t solid_cells = 0;
    for (size_t i = 0; i < count; i++) {
        const idem_asset *terrain = idem_shape_terrain(world, shapes[i]);
        has_grid |= is_grid(terrain);
        solid_cells += idem_grid_solid_cells(terrain);
    }
    free(shapes);
    if (has_grid)
        put_whole(out, "solid_cells", solid_cells);
    if (idem_body_is_embedded(world, body))
        put_bool(out, "embedded", true);
}

static void put_cell(buffer *out, const idem_world *world, idem_shape shape, uint64_t index) {
    const idem_asset *terrain = idem_shape_terrain(world, shape);
    if (!is_grid(terrain) || index == IDEM_NO_FEATURE)
        return;
    idem_cell cell = cell_of_index(terrain, index);
    put_point(out, "cell", world,
              (idem_vec3){idem_fx_from_int(cell.x), idem_fx_from_int(cell.y), idem_fx_from_int(cell.z)});
}

static void put_feature(buffer *out, uint64_t feature) {
    if (feature == IDEM_NO_FEATURE)
        put_string(out, "feature", NULL);
    else
        put_whole(out, "feature", feature);
}

static void put_locks(buffer *out, const idem_world *world, uint32_t locks) {
    static const char *const flat[6] = {"x", "y", NULL, NULL, NULL, "rotation"};
    static const char *const solid[6] = {"x", "y", "z", "rotation_x", "rotation_y", "rotation_z"};
    put_open(out, "locks", '[');
    for (unsigned bit = 0; bit < 6; bit++) {
        if (locks >> bit & 1)
            put_if_named(out, NULL, is_flat(world) ? flat[bit] : solid[bit]);
    }
    put_close(out, ']');
}

void put_body(buffer *out, const idem_world *world, const name_book *names, idem_body body) {
    either_body now = either_body_read(world, body);
    idem_mass3 mass = either_mass_read(world, body);
    put_body_name(out, "body", names, body);
    put_string(out, "type", body_type_names[now.def.type]);
    put_motion(out, world, &now, mass.mass);
    put_terrain_state(out, world, body);
    put_point(out, "centre", world, mass.centre);
    put_spin(out, "gyration", world, mass.gyration);
    if (!is_flat(world)) {
        put_rotation(out, "axes", mass.axes);
        put_bool(out, "gyroscopic", now.def.gyroscopic);
    }
    put_number(out, "linear_damping", now.def.linear_damping);
    put_number(out, "angular_damping", now.def.angular_damping);
    put_number(out, "gravity_scale", now.def.gravity_scale);
    put_locks(out, world, now.def.locks);
    put_bool(out, "bullet", now.def.bullet);
    put_bool(out, "can_sleep", now.def.can_sleep);
    put_whole(out, "owner", now.def.owner);
}

static void put_geometry(buffer *out, const idem_world *world, const idem_geometry *geometry) {
    static const char *const kinds[] = {
        [IDEM_BALL] = "ball",       [IDEM_CAPSULE] = "capsule",
        [IDEM_BOX] = "box",         [IDEM_HULL] = "hull",
        [IDEM_CHAIN] = "chain",     [IDEM_CYLINDER] = "cylinder",
        [IDEM_MESH] = "mesh",       [IDEM_HEIGHT_FIELD] = "height_field",
        [IDEM_BITMASK] = "bitmask", [IDEM_VOXELS] = "voxels",
        [IDEM_FIELD] = "sdf",
    };
    put_string(out, "type", (size_t)geometry->kind < LENGTH_OF(kinds) ? kinds[geometry->kind] : NULL);
    if (geometry->asset)
        put_hex(out, "asset", idem_asset_hash(geometry->asset));
    else if (geometry->kind == IDEM_BOX)
        put_point(out, "half_extents", world, geometry->half_extents);
    else
        put_number(out, "radius", geometry->radius);
    if (geometry->kind == IDEM_CAPSULE || geometry->kind == IDEM_CYLINDER)
        put_number(out, "half_length", geometry->half_length);
}

void put_shape(buffer *out, const idem_world *world, const name_book *names, idem_shape shape) {
    either_shape now = either_shape_read(world, shape);
    put_if_named(out, "shape", name_of_shape(names, shape));
    put_body_name(out, "body", names, idem_shape_body(world, shape));
    put_geometry(out, world, &now.def.geometry);
    put_point(out, "offset", world, now.def.offset);
    put_turn(out, world, now.angle, now.def.rotation);
    put_number(out, "density", now.def.density);
    put_number(out, "friction", now.def.material.friction);
    put_number(out, "restitution", now.def.material.restitution);
    put_number(out, "rolling_resistance", now.def.material.rolling_resistance);
    put_whole(out, "material", now.def.material.id);
    put_layers(out, "layers", now.def.filter.layers);
    put_layers(out, "mask", now.def.filter.mask);
    put_point(out, "surface_velocity", world, now.def.surface_velocity);
    put_point(out, "one_way", world, now.def.one_way);
    put_bool(out, "sensor", now.def.sensor);
    put_if_named(out, "zone", name_of_zone(names, now.def.zone));
    put_whole(out, "owner", now.def.owner);
}

// ---- Characters

void put_character(buffer *out, const idem_world *world, const name_book *names, idem_body character) {
    idem_character_state state = {.on_floor = false};
    idem_character_read_state(world, character, &state, NULL);
    put_point(out, "position", world, state.position);
    put_point(out, "velocity", world, state.velocity);
    put_bool(out, "on_floor", state.on_floor);
    put_bool(out, "on_wall", state.on_wall);
    put_bool(out, "on_ceiling", state.on_ceiling);
    put_bool(out, "blocked", state.blocked);
    put_bool(out, "embedded", state.embedded);
    put_bool(out, "crushed", state.crushed);
    put_bool(out, "enabled", either_body_read(world, character).def.enabled);
    put_body_name(out, "floor", names, state.floor);
    if (state.on_floor)
        put_point(out, "floor_normal", world, state.floor_normal);
    if (state.on_wall)
        put_point(out, "wall_normal", world, state.wall_normal);
    if (state.on_ceiling)
        put_point(out, "ceiling_normal", world, state.ceiling_normal);
}

// ---- Hits and contacts

void put_hit(buffer *out, const idem_world *world, const name_book *names, const idem_hit *hit) {
    put_body_name(out, "body", names, hit->body);
    if (idem_body_is_null(hit->body)) {
        put_string(out, "point", NULL);
        put_string(out, "normal", NULL);
        put_string(out, "fraction", NULL);
        return;
    }
    put_if_named(out, "shape", name_of_shape(names, hit->shape));
    put_point(out, "point", world, hit->point);
    put_point(out, "normal", world, hit->normal);
    put_number(out, "fraction", hit->fraction);
    put_number(out, "distance", hit->distance);
    put_feature(out, hit->feature);
    put_cell(out, world, hit->shape, hit->cell);
    put_whole(out, "material", hit->material);
    put_whole(out, "body_owner", hit->body_owner);
    put_whole(out, "shape_owner", hit->shape_owner);
}

static void put_shape_names(buffer *out, const name_book *names, const idem_party *a, const idem_party *b) {
    put_if_named(out, "shape_a", name_of_shape(names, a->shape));
    put_if_named(out, "shape_b", name_of_shape(names, b->shape));
}

void put_contact(buffer *out, const idem_world *world, const name_book *names, const idem_contact *contact) {
    put_open(out, NULL, '{');
    put_body_name(out, "a", names, contact->a.body);
    put_body_name(out, "b", names, contact->b.body);
    put_shape_names(out, names, &contact->a, &contact->b);
    put_whole(out, "material", contact->b.material);
    put_feature(out, contact->b.feature);
    put_cell(out, world, contact->b.shape, contact->b.cell);
    put_point(out, "normal", world, contact->normal);
    put_open(out, "points", '[');
    for (uint32_t i = 0; i < contact->point_count; i++) {
        put_open(out, NULL, '{');
        put_point(out, "point", world, contact->points[i]);
        put_number(out, "separation", contact->separations[i]);
        put_number(out, "force", contact->forces[i]);
        put_close(out, '}');
    }
    put_close(out, ']');
    put_close(out, '}');
}

// ---- Events

static const struct event_form {
    const char *name;
    bool has_b, has_point, has_speed;
} event_forms[] = {
    [IDEM_EVENT_TOUCH] = {"touch", true, true, false},
    [IDEM_EVENT_PART] = {"part", true, false, false},
    [IDEM_EVENT_HIT] = {"hit", true, true, true},
    [IDEM_EVENT_ENTER] = {"enter", true, false, false},
    [IDEM_EVENT_LEAVE] = {"leave", true, false, false},
    [IDEM_EVENT_SLEEP] = {"sleep", false, false, false},
    [IDEM_EVENT_OUT_OF_RANGE] = {"out_of_range", false, false, false},
    [IDEM_EVENT_LAND] = {"land", true, true, true},
};

static void put_event(buffer *out, const idem_world *world, const name_book *names, const idem_event *event) {
    if (event->type == IDEM_EVENT_BREAK)
        put_break_event(out, world, names, event);
    if (event->type >= LENGTH_OF(event_forms))
        return;
    const struct event_form *form = &event_forms[event->type];
    const char *zone = name_of_zone(names, event->zone);
    const char *a = zone ? zone : name_of_body(names, event->a.body);
    const char *b = form->has_b ? name_of_body(names, event->b.body) : NULL;
    if (!form->name || !a || (form->has_b && !b))
        return;
    put_open(out, NULL, '{');
    put_string(out, "type", form->name);
    put_string(out, "a", a);
    put_string(out, "b", b);
    put_shape_names(out, names, &event->a, &event->b);
    if (form->has_point) {
        put_point(out, "point", world, event->point);
        put_point(out, "normal", world, event->normal);
    }
    if (form->has_speed)
        put_number(out, "speed", event->speed);
    put_close(out, '}');
}

// ---- The trace

static void put_rod(buffer *out, const idem_world *world, idem_rod rod) {
    size_t count = 0;
    idem_rod_points(world, rod, NULL, 0, &count, NULL);
    idem_rod_point *points = allocate_zeroed(count, sizeof *points);
    idem_rod_points(world, rod, points, count, &count, NULL);
    put_open(out, "points", '[');
    for (size_t i = 0; i < count; i++)
        put_point(out, NULL, world, points[i].position);
    put_close(out, ']');
    put_open(out, "tensions", '[');
    for (size_t i = 0; i + 1 < count; i++)
        put_number(out, NULL, points[i].tension);
    put_close(out, ']');
    put_bool(out, "awake", idem_rod_is_awake(world, rod));
    free(points);
}

static void put_swarm(buffer *out, const idem_world *world, idem_swarm swarm) {
    size_t count = 0;
    idem_swarm_particles(world, swarm, NULL, 0, &count, NULL);
    put_whole(out, "count", count);
}

static void put_traced(buffer *out, const idem_world *world, const name_book *names,
                       const name_entry *entry) {
    uint32_t index = entry->target.index, generation = entry->target.generation;
    idem_body body = {index, generation};
    if (entry->kind == NAME_JOINT) {
        put_joint_reading(out, world, (idem_joint){index, generation});
    } else if (entry->kind == NAME_ROD) {
        put_rod(out, world, (idem_rod){index, generation});
    } else if (entry->kind == NAME_SWARM) {
        put_swarm(out, world, (idem_swarm){index, generation});
    } else if (idem_body_is_character(world, body)) {
        put_character(out, world, names, body);
    } else {
        either_body now = either_body_read(world, body);
        put_motion(out, world, &now, either_mass_read(world, body).mass);
        put_terrain_state(out, world, body);
    }
}

// Characters have the names of bodies, but a group of their own.
static const struct group {
    const char *key;
    name_kind kind;
    bool of_characters;
} groups[] = {{"bodies", NAME_BODY, false},
              {"characters", NAME_BODY, true},
              {"joints", NAME_JOINT, false},
              {"rods", NAME_ROD, false},
              {"swarms", NAME_SWARM, false}};

static bool is_in_group(const name_entry *entry, const idem_world *world, const struct group *group) {
    idem_body body = {entry->target.index, entry->target.generation};
    return entry->kind == group->kind && name_is_live(entry, world) &&
           (entry->kind != NAME_BODY || idem_body_is_character(world, body) == group->of_characters);
}

static void put_group(buffer *out, const idem_world *world, const name_book *names,
                      const struct group *group) {
    put_open(out, group->key, '{');
    for (size_t i = 0; i < names->count; i++) {
        const name_entry *entry = &names->entries[i];
        if (!is_in_group(entry, world, group))
            continue;
        put_open(out, entry->name, '{');
        put_traced(out, world, names, entry);
        put_close(out, '}');
    }
    put_close(out, '}');
}

void put_trace_line(buffer *out, idem_world *world, const name_book *names, const buffer *results) {
    put_open(out, NULL, '{');
    put_whole(out, "tick", idem_world_tick(world));
    put_hex(out, "hash", idem_world_hash(world));
    for (size_t i = 0; i < LENGTH_OF(groups); i++)
        put_group(out, world, names, &groups[i]);
    size_t count = 0;
    const idem_event *events = idem_world_events(world, &count);
    put_open(out, "events", '[');
    for (size_t i = 0; i < count; i++)
        put_event(out, world, names, &events[i]);
    put_close(out, ']');
    put_open(out, "results", '[');
    buffer_append(out, results->bytes, results->size);
    buffer_add(out, "]}\n");
}
