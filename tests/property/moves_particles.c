// The moves that create, change and destroy swarms, and emit their particles.
#include "property/match.h"

#define UNIT (dice->match->unit)

enum { MOST_SWARMS = 3, MOST_EMITTED = 70 };

static idem_swarm dice_swarm(struct dice *dice, size_t *count) {
    idem_swarm swarms[MOST_SWARMS];
    idem_world_swarms(dice->world, swarms, MOST_SWARMS, count, NULL);
    bool is_stale = *count == 0 || dice_one_in(dice, 30);
    return is_stale ? (idem_swarm){dice_below(dice, 4), 1} : swarms[dice_below(dice, *count)];
}

static idem_swarm_def draw_def(struct dice *dice) {
    idem_swarm_def def = idem_swarm_def_default();
    def.friction = dice_number(dice, 0, 2, 0, 100);
    def.restitution = dice_one_in(dice, 2) ? dice_number(dice, 0, 1, 0, 1) : 0;
    def.damping = dice_one_in(dice, 2) ? dice_number(dice, 0, 3, 0, 1e4) : 0;
    def.gravity_scale = dice_number(dice, 0.5, 3, -1000, 1000);
    def.filter.mask = dice_layers(dice);
    def.owner = idem_random_next(&dice->random);
    return def;
}

static idem_status create_swarm(struct dice *dice, idem_world *world) {
    size_t count;
    idem_swarm swarm = dice_swarm(dice, &count);
    idem_swarm_def def = draw_def(dice);
    if (count == MOST_SWARMS) {
        return idem_swarm_set(world, swarm, &def);
    }
    swarm = idem_swarm_create(world, &def);
    NOTE(dice, swarm);
    return status_of_creation(world, swarm.generation);
}

// Most are copies of a few, or one of so many numbers would always be out of range.
static idem_status emit_particles(struct dice *dice, idem_world *world) {
    idem_particle particles[MOST_EMITTED] = {0};
    size_t count;
    idem_swarm swarm = dice_swarm(dice, &count);
    idem_swarm_particles(world, swarm, particles, MOST_EMITTED, &count, NULL);
    NOTE(dice, particles);
    count = dice_one_in(dice, 10) ? MOST_EMITTED : dice_below(dice, 8);
    for (size_t i = 0; i < count; i++) {
        if (i < 3) {
            particles[i].position = dice_point(dice);
            particles[i].velocity = dice_offset(dice, 10, 500);
            particles[i].radius = dice_number(dice, 0.002 * UNIT, 0.05 * UNIT, 0.001 * UNIT, UNIT);
        } else {
            particles[i] = particles[i % 3];
            particles[i].velocity = idem_vec3_scale(particles[i].velocity, dice_between(dice, -1, 1));
        }
        particles[i].lifetime = dice_between(dice, 0.001, count == MOST_EMITTED ? 0.3 : 3);
        particles[i].owner = i;
    }
    return idem_swarm_emit(world, swarm, particles, count);
}

// With no swarm to work on, these make one.
#define SWARM_MOVE(name, call) \
    static idem_status name(struct dice *dice, idem_world *world) { \
        size_t count; \
        idem_swarm swarm = dice_swarm(dice, &count); \
        idem_swarm_def def = draw_def(dice); \
        (void)swarm, (void)def; \
        return count == 0 ? create_swarm(dice, world) : (call); \
    }

SWARM_MOVE(fill_swarm, emit_particles(dice, world))
SWARM_MOVE(set_swarm, idem_swarm_set(world, swarm, &def))
SWARM_MOVE(clear_swarm, idem_swarm_clear(world, swarm))
SWARM_MOVE(destroy_swarm, idem_swarm_destroy(world, swarm))

const struct move particle_moves[] = {MOVE(1, create_swarm), MOVE(5, fill_swarm),    MOVE(2, set_swarm),
                                      MOVE(2, clear_swarm),  MOVE(2, destroy_swarm), {0}};
