// Particles and their swarms: their records, and their life in a world.
#ifndef IDEM_DYNAMICS_PARTICLES_H
#define IDEM_DYNAMICS_PARTICLES_H

#include "dynamics/obstacles.h"
#include "idem/particles.h"

// Permanent.
enum { TABLE_SWARMS = 32, TABLE_PARTICLES = 33, TABLE_FLIGHTS = 34 };
enum {
    COMMAND_CREATE_SWARM = 104,
    COMMAND_DESTROY_SWARM,
    COMMAND_SET_SWARM,
    COMMAND_EMIT,
    COMMAND_CLEAR_SWARM
};

enum { CACHE_CLEARINGS = 100, CACHE_FLOCKS };

#define MAX_PARTICLE_RADIUS FX_ONE // metres
#define MAX_LIFETIME FX_INT(1000000000)
#define MAX_SWARMS (1 << 16)
#define FLOCK_SIZE 64
#define RESTING 1000 // the still_ticks of a particle that rests

struct swarm_spec {
    idem_fx friction, restitution, damping, gravity_scale;
    idem_filter filter;
    uint64_t owner;
};

struct swarm {
    uint32_t generation, reserved;
    struct swarm_spec spec;
};

// What never changes. All swarms share the table, which has no gaps: the last takes the place of one that
// ends.
struct particle {
    uint32_t swarm, reserved;
    idem_fx radius;
    uint64_t last_tick; // the step that reaches it ends the particle
    uint64_t owner;
};

// It is not written while the particle rests.
struct flight {
    idem_vec3 position, velocity;
    uint64_t still_ticks;
};

// A box near a particle that nothing static is in, which spares it looking. All zero is none.
struct clearing {
    struct grid_box box;
    uint16_t misses; // how many times it has lately found no room
    uint16_t wait;   // the ticks until it tries again
};

// What is known of FLOCK_SIZE consecutive particles, so that they can be passed over. All zero is nothing.
struct flock {
    struct grid_box box; // of them and their clearings
    uint64_t first_end;  // the least of their last ticks
    bool is_known, rests;
};

TABLE_ACCESS(swarm, struct swarm, TABLE_SWARMS)
TABLE_ACCESS(particle, struct particle, TABLE_PARTICLES)
TABLE_ACCESS(flight, struct flight, TABLE_FLIGHTS)
TABLE_ACCESS(clearing, struct clearing, CACHE_CLEARINGS)
TABLE_ACCESS(flock, struct flock, CACHE_FLOCKS)

// NOLINTBEGIN(bugprone-macro-parentheses): `record` is a type
#define SWARM_SPEC_FIELDS(record) \
    NAMED_FIELD("friction", record, spec.friction, FIELD_FX, 0, 0, MAX_FRICTION), \
        NAMED_FIELD("restitution", record, spec.restitution, FIELD_FX, 0, 0, FX_ONE), \
        NAMED_FIELD("damping", record, spec.damping, FIELD_FX, 0, 0, MAX_DAMPING), \
        NAMED_FIELD("gravity_scale", record, spec.gravity_scale, FIELD_FX, 0, -MAX_GRAVITY_SCALE, \
                    MAX_GRAVITY_SCALE), \
        FILTER_FIELDS(record, spec.filter), \
        NAMED_FIELD("owner", record, spec.owner, FIELD_U64, FIELD_ANY, 0, 0)
// NOLINTEND(bugprone-macro-parentheses)

static inline uint32_t particle_count(const idem_world *world) {
    return table_of(world, TABLE_PARTICLES)->count;
}

static inline uint32_t flock_end(const idem_world *world, uint32_t flock) {
    return (uint32_t)fx_min(particle_count(world), ((int64_t)flock + 1) * FLOCK_SIZE);
}

// ---- particle_records.c

extern const struct layer idm_particle_layer;

bool idm_reserve_particles(idem_world *world, uint32_t count);
void idm_set_particle_count(idem_world *world, uint32_t count);
void idm_remove_particle(idem_world *world, uint32_t particle);
void idm_rouse_particle(idem_world *world, uint32_t particle);
void idm_disturb_particles(idem_world *world, const struct grid_box *box);

// ---- particle_commands.c

extern const struct command_type idm_create_swarm_command, idm_destroy_swarm_command, idm_set_swarm_command,
    idm_emit_command, idm_clear_swarm_command;

void idm_draw_particles(const idem_world *world, const idem_draw_def *def);

// ---- particle_step.c

idem_status idm_step_particles(idem_world *world, enum step_moment moment);

// ---- particle_bounce.c

// A particle on its way through a tick.
struct hop {
    const struct swarm_spec *spec;
    idem_fx radius;
    idem_vec3 position;
    idem_vec3 velocity; // in the middle of the tick
    idem_vec3 gain;     // gravity's, in a whole tick; after the hop, twice what is left of its second half
    bool touches, is_carried, is_buried;
};

// Takes it through the tick among shapes. With none in reach, it only moves by its velocity.
idem_status idm_bounce_particle(const struct lookout *lookout, struct hop *hop, int kinds);

// How far from its way a particle may meet a shape.
static inline idem_fx particle_reach(const idem_world *world, idem_fx radius) {
    return radius + world->tuning.slop;
}

#endif
