// A runner that heads straight for the next gate with an unsteady hand, and digs at whatever is in the way.
#include "trial.h"

static int32_t in_units(idem_fx angle) {
    return idem_fx_to_int(idem_fx_round(idem_fx_div(angle, ANGLE_UNIT)));
}

// Up to about 11 degrees, and changing as a player's aim does.
static idem_fx tremor(const idem_world *world, uint64_t seed) {
    return idem_noise1(seed, idem_fx_from_int((int64_t)idem_world_tick(world)) / 16) / 5;
}

void trial_bot(const idem_world *world, uint32_t player, void *bytes) {
    (void)player;
    trial_input *input = bytes;
    *input = (trial_input){0};
    trial state;
    gate next;
    idem_character_state self;
    if (LOAD(world, "trial", &state) != IDEM_OK || state.gates_passed == state.gate_count ||
        trial_read_gate(world, state.gates_passed, &next) != IDEM_OK ||
        idem_character_read_state(world, state.runner, &self, NULL) != IDEM_OK) {
        return;
    }
    idem_vec3 way = idem_vec3_sub(next.position, self.position);
    idem_fx level = idem_vec2_length((idem_vec2){way.x, way.z});
    idem_fx pitch = idem_fx_atan2(way.y, level) + tremor(world, 1);
    input->heading = (uint8_t)in_units(idem_fx_atan2(way.z, way.x) + tremor(world, 2));
    input->pitch = (int8_t)in_units(idem_fx_clamp(pitch, -IDEM_FX_PI / 2, IDEM_FX_PI / 2));

    bool must_sink = way.y < -level;
    input->buttons |= level > IDEM_FX(0.2) ? TRIAL_RUN : 0;
    input->buttons |= way.y > IDEM_FX_HALF ? TRIAL_JET : 0;
    input->buttons |= self.on_wall || self.on_ceiling || (self.on_floor && must_sink) ? TRIAL_DIG : 0;
}
