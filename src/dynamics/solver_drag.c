// Keeps damping from lightening a body that is held.
//
// A tick's damping also takes a share of the speed that forces add in it, which makes a free fall exact. What
// contacts and joints take away again was never there to be damped. So the same share is taken of their
// impulses, as the warm start foretells them, and a body at rest has its whole weight.
#include "dynamics/solver.h"

// Up to what damping took of the forces, so that the memory of an impact adds no more than that.
static void give_back(const struct lane_bodies *bodies, size_t first, int count,
                      const struct damping *damping) {
    const struct tuning *tuning = &bodies->world->tuning;
    idem_fx pulls[3] = {0, 0, 0};
    for (int i = 0; i < count; i++) {
        pulls[i] = speed_from_lanes(tuning, bodies->pulls[first + (size_t)i]);
    }
    idem_fx lost = over_time(FX_INT(tuning->tick_rate), tuning->tick_time - damping->time);
    idem_fx pull = vec3_length((idem_vec3){pulls[0], pulls[1], pulls[2]});
    int32_t most =
        speed_to_lanes(tuning, fx_min(fx_mul_div(pull, lost, FX_ONE - lost), tuning->max_speed / 16));
    for (size_t word = first; word < first + (size_t)count; word++) {
        int64_t held = (int64_t)bodies->speeds[word] - bodies->unsolved[word];
        bodies->pulls[word] -= (int32_t)fx_clamp(fx_mul(held, lost), -most, most);
    }
}

void idm_spare_held_bodies(const struct lane_bodies *bodies) {
    const idem_world *world = bodies->world;
    const struct buffer *damped = &world->scratch->damped;
    bool is_flat = world->dimensions == 2;
    for (size_t i = 0; i < ITEM_COUNT(*damped, uint32_t); i++) {
        const struct mover *mover = &ITEMS(world->scratch->movers, struct mover)[ITEMS(*damped, uint32_t)[i]];
        const struct figure *figure = figure_at(world, mover->body);
        size_t first = (size_t)mover->lane * BODY_WORDS(world->dimensions);
        if (mover->lane != 0 && figure->linear_damping.kept != FX_ONE) {
            give_back(bodies, first, world->dimensions, &figure->linear_damping);
        }
        if (mover->lane != 0 && figure->angular_damping.kept != FX_ONE && !vec3_is_zero(mover->spin_gain)) {
            give_back(bodies, first + (is_flat ? 2 : 4), is_flat ? 1 : 3, &figure->angular_damping);
        }
    }
}
