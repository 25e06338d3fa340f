// A fighter that wanders, keeps clear of cliffs, and lobs shells at the nearest enemy.
#include "artillery.h"

static bool find_enemy(const idem_world *world, const battle *state, uint32_t player, idem_vec2 from,
                       idem_vec2 *enemy) {
    bool found = false;
    for (uint32_t other = 0; other < MAX_FIGHTERS; other++) {
        idem_pose2 pose;
        if (other != player &&
            idem_body2_read_pose(world, state->fighters[other].body, &pose, NULL) == IDEM_OK &&
            (!found || idem_vec2_compare_distances(from, pose.position, *enemy) < 0)) {
            *enemy = pose.position;
            found = true;
        }
    }
    return found;
}

// A shell passes through (x, y) if speed² = g x² / (2 cos θ (x sin θ - y cos θ)).
static void aim(idem_vec2 offset, int degrees, artillery_input *input) {
    idem_rot2 barrel = idem_rot2_from_angle(IDEM_FX_PI * degrees / 180);
    idem_fx x = idem_fx_abs(offset.x);
    idem_fx drop = idem_vec2_cross((idem_vec2){x, offset.y}, (idem_vec2){barrel.cos, barrel.sin});
    idem_fx squared = idem_fx_mul_div(idem_fx_mul(GRAVITY, x), x, 2 * idem_fx_mul(barrel.cos, drop));
    idem_fx power = drop > 0 ? idem_fx_div(idem_fx_sqrt(squared), SPEED_A_POWER) : IDEM_FX_MAX;
    input->angle = (uint8_t)(offset.x < 0 ? 180 - degrees : degrees);
    input->power = (uint8_t)idem_fx_to_int(idem_fx_clamp(power + (drop > 0) * IDEM_FX_HALF, 0, IDEM_FX(255)));
}

static bool has_ground(const idem_world *world, idem_vec2 above) {
    bool found = false;
    idem_ray2_any(world, above, idem_vec2_add(above, IDEM_VEC2(0, -4)), NULL, &found, NULL);
    return found;
}

void artillery_bot(const idem_world *world, uint32_t player, void *bytes) {
    artillery_input *input = bytes;
    *input = (artillery_input){0};
    battle state;
    idem_character_state self;
    idem_vec2 enemy;
    if (player >= MAX_FIGHTERS || LOAD(world, "battle", &state) != IDEM_OK ||
        idem_character_read_state(world, state.fighters[player].body, &self, NULL) != IDEM_OK ||
        !find_enemy(world, &state, player, idem_vec3_xy(self.position), &enemy)) {
        return;
    }
    // It changes its mind every 40 ticks.
    idem_random whim = idem_random_seeded(idem_world_tick(world) / 40 * MAX_FIGHTERS + player);
    idem_vec2 position = idem_vec3_xy(self.position);
    aim(idem_vec2_sub(enemy, position), (int)idem_random_int(&whim, 35, 70), input);

    int walk = (int)idem_random_int(&whim, -1, 1);
    if (has_ground(world, idem_vec2_add(position, (idem_vec2){walk * IDEM_FX_ONE, IDEM_FX_ONE}))) {
        input->walk = (int8_t)walk;
    }
    input->buttons = BUTTON_FIRE;
    input->buttons |= self.on_wall ? BUTTON_JUMP : 0;
    input->buttons |= idem_random_below(&whim, 4) == 0 ? BUTTON_DROP : 0;
}
