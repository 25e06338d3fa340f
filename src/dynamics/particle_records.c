// The layer of particles: describes their tables, keeps them in step, and wakes them after changes.
#include "dynamics/commands.h"
#include "dynamics/particles.h"

static const struct field swarm_fields[] = {
    ANY_FIELD(struct swarm, generation, FIELD_U32),
    RANGE_FIELD(struct swarm, reserved, FIELD_U32, 0, 0),
    SWARM_SPEC_FIELDS(struct swarm),
};

static const struct field particle_fields[] = {
    INDEX_FIELD(struct particle, swarm, TABLE_SWARMS, 0),
    RANGE_FIELD(struct particle, reserved, FIELD_U32, 0, 0),
    LENGTH_FIELD(struct particle, radius, MIN_THIN_RADIUS, MAX_PARTICLE_RADIUS),
    ANY_FIELD(struct particle, last_tick, FIELD_U64),
    ANY_FIELD(struct particle, owner, FIELD_U64),
};

static const struct field flight_fields[] = {
    VECTOR_FIELD(struct flight, position, FIELD_METRES | FIELD_SPATIAL, MAX_POSITION),
    VECTOR_FIELD(struct flight, velocity, FIELD_METRES | FIELD_SPATIAL, MAX_SPEED),
    RANGE_FIELD(struct flight, still_ticks, FIELD_U64, 0, RESTING),
};

static const struct table_type *const tables[] = {
    &(const struct table_type){TABLE_SWARMS, TABLE_SLOTS, 0, 0,
                               RECORD_TYPE("swarms", struct swarm, swarm_fields)},
    &(const struct table_type){TABLE_PARTICLES, 0, 0, 0,
                               RECORD_TYPE("particles", struct particle, particle_fields)},
    &(const struct table_type){TABLE_FLIGHTS, 0, TABLE_PARTICLES, 0,
                               RECORD_TYPE("flights", struct flight, flight_fields)},
    &(const struct table_type)CACHE_TABLE(CACHE_CLEARINGS, "clearings", struct clearing),
    &(const struct table_type)CACHE_TABLE(CACHE_FLOCKS, "flocks", struct flock),
    NULL,
};

static const uint8_t by_particle[] = {TABLE_PARTICLES, TABLE_FLIGHTS, CACHE_CLEARINGS};

static uint32_t flocks_for(uint32_t count) {
    return (count + FLOCK_SIZE - 1) / FLOCK_SIZE;
}

bool idm_reserve_particles(idem_world *world, uint32_t count) {
    for (size_t i = 0; i < COUNT_OF(by_particle); i++) {
        if (!idm_table_reserve(edit_table(world, by_particle[i]), count)) {
            return false;
        }
    }
    return idm_table_reserve(edit_table(world, CACHE_FLOCKS), flocks_for(count));
}

static void forget_flock(idem_world *world, uint32_t particle) {
    if (particle / FLOCK_SIZE < table_of(world, CACHE_FLOCKS)->count) {
        edit_flock(world, particle / FLOCK_SIZE)->is_known = false;
    }
}

void idm_set_particle_count(idem_world *world, uint32_t count) {
    forget_flock(world, particle_count(world));
    for (size_t i = 0; i < COUNT_OF(by_particle); i++) {
        idm_table_set_count(edit_table(world, by_particle[i]), count);
    }
    idm_table_set_count(edit_table(world, CACHE_FLOCKS), flocks_for(count));
}

void idm_remove_particle(idem_world *world, uint32_t particle) {
    uint32_t last = particle_count(world) - 1;
    *edit_particle(world, particle) = *particle_at(world, last);
    *edit_flight(world, particle) = *flight_at(world, last);
    *edit_clearing(world, particle) = *clearing_at(world, last);
    forget_flock(world, particle);
    idm_set_particle_count(world, last);
}

void idm_rouse_particle(idem_world *world, uint32_t particle) {
    if (flight_at(world, particle)->still_ticks != 0) {
        edit_flight(world, particle)->still_ticks = 0;
    }
    *edit_clearing(world, particle) = (struct clearing){0};
    edit_flock(world, particle / FLOCK_SIZE)->rests = false;
}

void idm_disturb_particles(idem_world *world, const struct grid_box *box) {
    for (uint32_t flock = 0; flock < table_of(world, CACHE_FLOCKS)->count; flock++) {
        if (flock_at(world, flock)->is_known && !grid_boxes_overlap(&flock_at(world, flock)->box, box)) {
            continue;
        }
        for (uint32_t i = flock * FLOCK_SIZE; i < flock_end(world, flock); i++) {
            idem_vec3 position = flight_at(world, i)->position;
            struct grid_box own =
                box_between(world, position, position, particle_reach(world, particle_at(world, i)->radius));
            if (grid_boxes_overlap(&own, box)) {
                idm_rouse_particle(world, i);
            } else if (grid_boxes_overlap(&clearing_at(world, i)->box, box)) {
                *edit_clearing(world, i) = (struct clearing){0};
            }
        }
    }
}

static idem_status validate(const idem_world *world, idem_error *error) {
    if (particle_count(world) > settings_at(world, 0)->max_particles ||
        table_of(world, TABLE_SWARMS)->count > MAX_SWARMS) {
        return FAIL(error, IDEM_DAMAGED,
                    "there are more particles than max_particles, or more than %d swarms", MAX_SWARMS);
    }
    return IDEM_OK;
}

static idem_status rebuild(idem_world *world, idem_error *error) {
    if (!idm_reserve_particles(world, particle_count(world))) {
        return FAIL_MEMORY(error);
    }
    idm_set_particle_count(world, particle_count(world));
    return IDEM_OK;
}

static void applied(idem_world *world, const struct command *command) {
    if (command->type->id == COMMAND_SET_GRAVITY || command->type->id == COMMAND_SET_SLEEP) {
        for (uint32_t i = 0; i < particle_count(world); i++) {
            idm_rouse_particle(world, i);
        }
    }
}

static const struct command_type *const commands[] = {&idm_create_swarm_command, &idm_destroy_swarm_command,
                                                      &idm_set_swarm_command,    &idm_emit_command,
                                                      &idm_clear_swarm_command,  NULL};

const struct layer idm_particle_layer = {.tables = tables,
                                         .commands = commands,
                                         .validate = validate,
                                         .rebuild = rebuild,
                                         .join_step = idm_step_particles,
                                         .applied = applied};
