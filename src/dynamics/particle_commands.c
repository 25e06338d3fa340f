// The commands and public functions of swarms.
#include "core/endian.h"
#include "dynamics/commands.h"
#include "dynamics/listing.h"
#include "dynamics/particles.h"
#include "dynamics/slots.h"

void idem_swarm_def_init(idem_swarm_def *def, size_t size) {
    idem_swarm_def defaults = {.friction = FX_RATIO(3, 5),
                               .restitution = FX_ONE / 2,
                               .gravity_scale = FX_ONE,
                               .filter = {1, IDEM_ALL_LAYERS}};
    idm_def_write(def, size, &defaults, sizeof defaults);
}

static idem_status read_spec(const idem_swarm_def *given, struct swarm_spec *spec, idem_error *error) {
    idem_swarm_def def = idem_swarm_def_default();
    TRY(idm_def_read(&def, sizeof def, sizeof def, given, "def", error));
    *spec = (struct swarm_spec){def.friction,      def.restitution, def.damping,
                                def.gravity_scale, def.filter,      def.owner};
    return IDEM_OK;
}

bool idem_swarm_exists(const idem_world *world, idem_swarm swarm) {
    return world && is_live_handle(table_of(world, TABLE_SWARMS), swarm.index, swarm.generation);
}

static idem_status check_swarm(const idem_world *world, idem_swarm swarm, idem_error *error) {
    TRY(require(world, "world", error));
    return idem_swarm_exists(world, swarm) ? IDEM_OK : idm_refuse_handle("swarm", swarm.generation, error);
}

// ---- Creating, changing and destroying

struct new_swarm {
    struct swarm_spec spec;
};

static idem_status create_swarm(idem_world *world, struct command *command) {
    struct table *swarms = edit_table(world, TABLE_SWARMS);
    uint32_t slot = idm_lowest_free_slot(swarms);
    if (slot >= MAX_SWARMS) {
        return FAIL(&world->error, IDEM_LIMIT, "the limit on swarms is %d, and the world has that many",
                    MAX_SWARMS);
    }
    if (!idm_table_reserve(swarms, slot + 1)) {
        return FAIL_MEMORY(&world->error);
    }
    idm_table_set_count(swarms, slot < swarms->count ? swarms->count : slot + 1);
    *edit_swarm(world, slot) =
        (struct swarm){idm_next_generation(world), 0, ((const struct new_swarm *)command->record)->spec};
    command->result.handle[0] = slot;
    command->result.handle[1] = swarm_at(world, slot)->generation;
    return IDEM_OK;
}

const struct command_type idm_create_swarm_command =
    COMMAND_TYPE(COMMAND_CREATE_SWARM, "create_swarm", create_swarm, struct new_swarm,
                 SWARM_SPEC_FIELDS(struct new_swarm));

idem_swarm idem_swarm_create(idem_world *world, const idem_swarm_def *def) {
    struct new_swarm order;
    struct command command = {.type = &idm_create_swarm_command, .record = &order};
    if (!world || read_spec(def, &order.spec, &world->error) != IDEM_OK ||
        idm_submit(world, &command) != IDEM_OK) {
        return (idem_swarm){0, 0};
    }
    return (idem_swarm){command.result.handle[0], command.result.handle[1]};
}

struct swarm_order {
    idem_swarm swarm;
    struct swarm_spec spec;
};

static idem_status set_swarm(idem_world *world, struct command *command) {
    const struct swarm_order *order = command->record;
    TRY(check_swarm(world, order->swarm, &world->error));
    if (memcmp(&swarm_at(world, order->swarm.index)->spec, &order->spec, sizeof order->spec) == 0) {
        return IDEM_OK;
    }
    edit_swarm(world, order->swarm.index)->spec = order->spec;
    for (uint32_t i = 0; i < particle_count(world); i++) {
        if (particle_at(world, i)->swarm == order->swarm.index) {
            idm_rouse_particle(world, i);
        }
    }
    return IDEM_OK;
}

const struct command_type idm_set_swarm_command =
    COMMAND_TYPE(COMMAND_SET_SWARM, "set_swarm", set_swarm, struct swarm_order,
                 HANDLE_FIELD(struct swarm_order, swarm), SWARM_SPEC_FIELDS(struct swarm_order));

idem_status idem_swarm_set(idem_world *world, idem_swarm swarm, const idem_swarm_def *def) {
    struct swarm_order order = {.swarm = swarm};
    TRY(require(world, "world", NULL));
    TRY(read_spec(def, &order.spec, &world->error));
    return submit(world, &idm_set_swarm_command, &order);
}

struct swarm_only {
    idem_swarm swarm;
};

static idem_status clear_or_destroy(idem_world *world, struct command *command) {
    idem_swarm swarm = ((const struct swarm_only *)command->record)->swarm;
    TRY(check_swarm(world, swarm, &world->error));
    for (uint32_t i = particle_count(world); i-- > 0;) {
        if (particle_at(world, i)->swarm == swarm.index) {
            idm_remove_particle(world, i);
        }
    }
    if (command->type->id == COMMAND_DESTROY_SWARM) {
        idm_free_plain_slot(edit_table(world, TABLE_SWARMS), swarm.index);
    }
    return IDEM_OK;
}

const struct command_type idm_destroy_swarm_command =
    COMMAND_TYPE(COMMAND_DESTROY_SWARM, "destroy_swarm", clear_or_destroy, struct swarm_only,
                 HANDLE_FIELD(struct swarm_only, swarm));
const struct command_type idm_clear_swarm_command =
    COMMAND_TYPE(COMMAND_CLEAR_SWARM, "clear_swarm", clear_or_destroy, struct swarm_only,
                 HANDLE_FIELD(struct swarm_only, swarm));

idem_status idem_swarm_destroy(idem_world *world, idem_swarm swarm) {
    return submit(world, &idm_destroy_swarm_command, &(struct swarm_only){swarm});
}

idem_status idem_swarm_clear(idem_world *world, idem_swarm swarm) {
    return submit(world, &idm_clear_swarm_command, &(struct swarm_only){swarm});
}

// ---- Emitting. The payload is the particles, as little-endian words.

static const struct field emitted_fields[] = {
    VECTOR_FIELD(idem_particle, position, FIELD_METRES | FIELD_SPATIAL, MAX_POSITION),
    VECTOR_FIELD(idem_particle, velocity, FIELD_METRES | FIELD_SPATIAL, MAX_SPEED),
    LENGTH_FIELD(idem_particle, radius, MIN_THIN_RADIUS, MAX_PARTICLE_RADIUS),
    RANGE_FIELD(idem_particle, lifetime, FIELD_FX, 1, MAX_LIFETIME),
    ANY_FIELD(idem_particle, owner, FIELD_U64),
};
static const struct record_type emitted_type = RECORD_TYPE("particle", idem_particle, emitted_fields);

enum { PARTICLE_WORDS = sizeof(idem_particle) / 8 };

static idem_particle emitted(const struct command *command, size_t index) {
    uint64_t words[PARTICLE_WORDS];
    for (size_t i = 0; i < PARTICLE_WORDS; i++) {
        words[i] = load_u64((const unsigned char *)command->payload + 8 * (index * PARTICLE_WORDS + i));
    }
    idem_particle particle;
    memcpy(&particle, words, sizeof particle);
    return particle;
}

static idem_status check_room(idem_world *world, size_t count) {
    uint32_t most = settings_at(world, 0)->max_particles;
    if (count > most - particle_count(world)) {
        return FAIL(&world->error, IDEM_LIMIT,
                    "count is %llu, but the world has %lu particles, and max_particles is %lu",
                    (unsigned long long)count, (unsigned long)particle_count(world), (unsigned long)most);
    }
    return IDEM_OK;
}

static idem_status check_emitted(idem_world *world, const struct command *command, size_t count) {
    if (command->payload_size % sizeof(idem_particle) != 0) {
        return FAIL(&world->error, IDEM_INVALID, "particles end with a part of one");
    }
    TRY(check_room(world, count));
    for (size_t i = 0; i < count; i++) {
        idem_particle particle = emitted(command, i);
        if (idm_record_check(&emitted_type, &particle, world_field_scale(world), &world->error) != IDEM_OK) {
            idm_error_prefix(&world->error, "particles[%lu].", (unsigned long)i);
            return IDEM_INVALID;
        }
    }
    return IDEM_OK;
}

static idem_status emit(idem_world *world, struct command *command) {
    idem_swarm swarm = ((const struct swarm_only *)command->record)->swarm;
    size_t count = command->payload_size / sizeof(idem_particle);
    uint32_t first = particle_count(world);
    TRY(check_swarm(world, swarm, &world->error));
    TRY(check_emitted(world, command, count));
    if (!idm_reserve_particles(world, first + (uint32_t)count)) {
        return FAIL_MEMORY(&world->error);
    }
    idm_set_particle_count(world, first + (uint32_t)count);
    for (uint32_t i = 0; i < count; i++) {
        idem_particle particle = emitted(command, i);
        int64_t ticks = fx_max(wide_narrow(wide_mul(particle.lifetime, world->tuning.tick_rate), 32), 1);
        *edit_particle(world, first + i) = (struct particle){
            swarm.index, 0, particle.radius, clock_at(world, 0)->tick + (uint64_t)ticks, particle.owner};
        *edit_flight(world, first + i) = (struct flight){particle.position, particle.velocity, 0};
    }
    return IDEM_OK;
}

static const struct field emit_fields[] = {HANDLE_FIELD(struct swarm_only, swarm)};

const struct command_type idm_emit_command = {
    COMMAND_EMIT, RECORD_TYPE("emit", struct swarm_only, emit_fields), emit, false, true};

idem_status idem_swarm_emit(idem_world *world, idem_swarm swarm, const idem_particle *particles,
                            size_t count) {
    TRY(require(world, "world", NULL));
    TRY(count > 0 ? require(particles, "particles", &world->error) : IDEM_OK);
    TRY(check_room(world, count));
    struct buffer *payload = &world->scratch->payload;
    TRY(scratch_resize(world, payload, count, sizeof *particles));
    for (size_t i = 0; i < count * PARTICLE_WORDS; i++) {
        uint64_t word;
        memcpy(&word, (const unsigned char *)particles + 8 * i, sizeof word);
        store_u64(payload->data + 8 * i, word);
    }
    return idm_submit(world, &(struct command){.type = &idm_emit_command,
                                               .record = &(struct swarm_only){swarm},
                                               .payload = count > 0 ? payload->data : NULL,
                                               .payload_size = payload->size});
}

// ---- Reading

idem_status idem_world_swarms(const idem_world *world, idem_swarm *swarms, size_t capacity, size_t *count,
                              idem_error *error) {
    TRY(begin_list(world, swarms, "swarms", capacity, count, error));
    for (uint32_t i = 0; i < table_of(world, TABLE_SWARMS)->count; i++) {
        if (swarm_at(world, i)->generation != 0 && (*count)++ < capacity) {
            swarms[*count - 1] = (idem_swarm){i, swarm_at(world, i)->generation};
        }
    }
    return IDEM_OK;
}

idem_status idem_swarm_read(const idem_world *world, idem_swarm swarm, idem_swarm_def *def,
                            idem_error *error) {
    struct swarm_spec spec;
    TRY(check_swarm(world, swarm, error));
    TRY(read_spec(def, &spec, error));
    spec = swarm_at(world, swarm.index)->spec;
    idem_swarm_def filled = {0,           spec.friction, spec.restitution, spec.damping, spec.gravity_scale,
                             spec.filter, spec.owner};
    idm_def_write(def, def->size, &filled, sizeof filled);
    return IDEM_OK;
}

static idem_particle public_particle(const idem_world *world, uint32_t index) {
    const struct particle *particle = particle_at(world, index);
    uint64_t now = clock_at(world, 0)->tick;
    uint64_t ticks = particle->last_tick > now ? particle->last_tick - now : 1;
    idem_fx lifetime = idm_wide_ratio(wide_from_words(0, ticks), wide_from(world->tuning.tick_rate), 32);
    return (idem_particle){flight_at(world, index)->position, flight_at(world, index)->velocity,
                           particle->radius, lifetime, particle->owner};
}

idem_status idem_swarm_particles(const idem_world *world, idem_swarm swarm, idem_particle *particles,
                                 size_t capacity, size_t *count, idem_error *error) {
    TRY(check_swarm(world, swarm, error));
    TRY(begin_list(world, particles, "particles", capacity, count, error));
    for (uint32_t i = 0; i < particle_count(world); i++) {
        if (particle_at(world, i)->swarm == swarm.index && (*count)++ < capacity) {
            particles[*count - 1] = public_particle(world, i);
        }
    }
    return IDEM_OK;
}

void idm_draw_particles(const idem_world *world, const idem_draw_def *def) {
    for (uint32_t i = 0; i < particle_count(world) && def->point; i++) {
        if ((swarm_at(world, particle_at(world, i)->swarm)->spec.filter.layers & def->mask) != 0) {
            def->point(def->context, flight_at(world, i)->position, IDEM_DRAW_PARTICLE, (idem_body){0, 0});
        }
    }
}
