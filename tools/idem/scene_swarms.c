// A scene's swarms of particles, and the actions on them.
#include "stage.h"

#include <stdlib.h>

static idem_swarm swarm_of(stage *at, object *keys) {
    name_target target = look_up_name(at, required(keys, "swarm"), NAME_SWARM);
    return (idem_swarm){target.index, target.generation};
}

static idem_swarm_def read_swarm_def(object *keys, idem_swarm_def def) {
    def.friction = as_number(optional(keys, "friction"), def.friction);
    def.restitution = as_number(optional(keys, "restitution"), def.restitution);
    def.damping = as_number(optional(keys, "damping"), def.damping);
    def.gravity_scale = as_number(optional(keys, "gravity_scale"), def.gravity_scale);
    def.filter = read_filter(keys, def.filter);
    def.owner = as_bits(optional(keys, "owner"), def.owner);
    return def;
}

void make_swarm(stage *at, node place) {
    object keys = as_object(place);
    const char *name = as_new_name(at, required(&keys, "name"), NAME_SWARM);
    idem_swarm_def def = read_swarm_def(&keys, idem_swarm_def_default());
    if (!ready(at, &keys))
        return;
    idem_swarm swarm = idem_swarm_create(at->world, &def);
    created(at, &keys, NAME_SWARM, name, TARGET_OF(swarm));
}

// ---- Actions

static void create_swarm(stage *at, object *keys) {
    make_from_key(at, keys, "swarm", make_swarm);
}

static void destroy_swarm(stage *at, object *keys) {
    idem_swarm swarm = swarm_of(at, keys);
    if (ready(at, keys))
        destroyed(at, keys, idem_swarm_destroy(at->world, swarm));
}

static void clear_swarm(stage *at, object *keys) {
    idem_swarm swarm = swarm_of(at, keys);
    if (ready(at, keys))
        changed(at, keys, idem_swarm_clear(at->world, swarm));
}

static void set_swarm(stage *at, object *keys) {
    idem_swarm swarm = swarm_of(at, keys);
    idem_swarm_def def = idem_swarm_def_default();
    idem_swarm_read(at->world, swarm, &def, NULL);
    def = read_swarm_def(keys, def);
    if (ready(at, keys))
        changed(at, keys, idem_swarm_set(at->world, swarm, &def));
}

static idem_vec3 scatter(const idem_world *world, idem_random *random, idem_fx spread) {
    idem_fx speed = idem_fx_mul(idem_random_fraction(random), spread);
    if (!is_flat(world))
        return idem_vec3_scale(idem_random_direction3(random), speed);
    return idem_vec3_from_xy(idem_vec2_scale(idem_random_direction2(random), speed));
}

static void emit(stage *at, object *keys) {
    idem_swarm swarm = swarm_of(at, keys);
    idem_particle model = {.position = as_vector(required(keys, "position"), (idem_vec3){0})};
    model.velocity = as_vector(optional(keys, "velocity"), (idem_vec3){0});
    model.radius = as_number(optional(keys, "radius"), at->scene->def.units_per_metre / 100);
    model.lifetime = as_number(required(keys, "lifetime"), 0);
    model.owner = as_bits(optional(keys, "owner"), 0);
    size_t count = (size_t)as_whole(optional(keys, "count"), 1, IDEM_MAX_PARTICLES, 1);
    idem_fx spread = as_number(optional(keys, "spread"), 0);
    uint64_t seed = as_bits(optional(keys, "seed"), 0);
    if (!ready(at, keys))
        return;
    at->depends_on_motion = true; // nothing expires in a rehearsal
    idem_random random = idem_random_seeded(seed + idem_world_tick(at->world));
    idem_particle *particles = allocate_zeroed(count, sizeof *particles);
    for (size_t i = 0; i < count; i++) {
        particles[i] = model;
        particles[i].velocity = idem_vec3_add(model.velocity, scatter(at->world, &random, spread));
    }
    changed(at, keys, idem_swarm_emit(at->world, swarm, particles, count));
    free(particles);
}

static void read_particles(stage *at, object *keys) {
    idem_swarm swarm = swarm_of(at, keys);
    size_t count = 0;
    if (!ready(at, keys) ||
        !answered(at, keys, idem_swarm_particles(at->world, swarm, NULL, 0, &count, &at->error)))
        return;
    idem_particle *particles = allocate_zeroed(count, sizeof *particles);
    idem_swarm_particles(at->world, swarm, particles, count, &count, NULL);
    buffer *out = begin_result(at, keys);
    put_open(out, "particles", '[');
    for (size_t i = 0; i < count; i++) {
        put_open(out, NULL, '{');
        put_vector(out, "position", particles[i].position, idem_world_dimensions(at->world));
        put_vector(out, "velocity", particles[i].velocity, idem_world_dimensions(at->world));
        put_number(out, "radius", particles[i].radius);
        put_number(out, "lifetime", particles[i].lifetime);
        put_whole(out, "owner", particles[i].owner);
        put_close(out, '}');
    }
    put_close(out, ']');
    put_close(out, '}');
    free(particles);
}

const action_type swarm_actions[] = {
    {"create_swarm", create_swarm},
    {"destroy_swarm", destroy_swarm},
    {"clear_swarm", clear_swarm},
    {"set_swarm", set_swarm},
    {"emit", emit},
    {"read_particles", read_particles},
    {NULL, NULL},
};
