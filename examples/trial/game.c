// The rules of the time trial: a tick, what is legal, and the result.
#include "trial.h"

#include <stdio.h>

enum { DIG_TICKS = 20 };

#define RUN_SPEED IDEM_FX(4)
#define JET_SPEED IDEM_FX(2.5)
#define LOWEST IDEM_FX(-10) // a runner who falls below this goes back to where it passed the last gate

idem_status trial_read_gate(const idem_world *world, uint32_t index, gate *read) {
    return idem_block_read(world, idem_block_find(world, "gates"), index % MAX_GATES * sizeof *read, read,
                           sizeof *read, NULL);
}

idem_status trial_write_gate(idem_world *world, uint32_t index, const gate *written) {
    return idem_block_write(world, idem_block_find(world, "gates"), index % MAX_GATES * sizeof *written,
                            written, sizeof *written);
}

// Takes out a hole somewhat larger than the runner, a little way along its line of sight.
static idem_status dig(idem_world *world, trial *state, idem_vec3 from, trial_input input) {
    idem_rot2 heading = idem_rot2_from_angle(input.heading * ANGLE_UNIT);
    idem_rot2 pitch = idem_rot2_from_angle(input.pitch * ANGLE_UNIT);
    idem_vec3 sight = {idem_fx_mul(heading.cos, pitch.cos), pitch.sin, idem_fx_mul(heading.sin, pitch.cos)};
    idem_vec3 offset = idem_vec3_add(idem_vec3_scale(sight, IDEM_FX(0.55)), IDEM_VEC3(0, 0.25, 0));
    idem_pose3 pose = {idem_vec3_add(from, offset), IDEM_QUAT_IDENTITY};
    idem_geometry hole = idem_capsule(IDEM_FX(0.95), IDEM_FX(0.3));
    state->rest = DIG_TICKS;
    state->digs++;
    TRY(idem_terrain3_carve(world, state->earth, &hole, pose, NULL));
    return idem_terrain3_carve(world, state->rock, &hole, pose, NULL);
}

static idem_status move(idem_world *world, const trial *state, const idem_character_state *runner,
                        trial_input input) {
    if (runner->position.y < LOWEST) {
        return idem_body3_set_pose(world, state->runner, (idem_pose3){state->respawn, IDEM_QUAT_IDENTITY});
    }
    idem_rot2 heading = idem_rot2_from_angle(input.heading * ANGLE_UNIT);
    idem_fx speed = input.buttons & TRIAL_RUN ? RUN_SPEED : 0;
    idem_fx fall = (runner->on_floor ? 0 : runner->velocity.y) - GRAVITY / TICK_RATE;
    idem_fx rise = input.buttons & TRIAL_JET ? JET_SPEED : fall;
    idem_move step =
        idem_move_at((idem_vec3){idem_fx_mul(heading.cos, speed), rise, idem_fx_mul(heading.sin, speed)});
    return idem_character_move(world, state->runner, &step, NULL);
}

// Gates count only in their order, and their sensors see only the runner.
static idem_status pass_gate(idem_world *world, trial *state, idem_error *error) {
    size_t inside;
    TRY(idem_zone_occupants(world, (uint64_t)state->gates_passed + 1, NULL, 0, &inside, error));
    if (inside == 0) {
        return IDEM_OK;
    }
    idem_character_state runner;
    TRY(idem_character_read_state(world, state->runner, &runner, error));
    state->respawn = runner.position;
    gate passed;
    TRY(trial_read_gate(world, state->gates_passed, &passed));
    passed.tick = idem_world_tick(world);
    return trial_write_gate(world, state->gates_passed++, &passed);
}

static idem_status run_tick(void *context, idem_world *world, const idem_tick *tick, idem_error *error) {
    (void)context;
    const trial_input *input = tick->inputs;
    trial state;
    TRY(LOAD(world, "trial", &state));
    idem_character_state runner;
    TRY(idem_character_read_state(world, state.runner, &runner, error));
    if (state.rest > 0) {
        state.rest--;
    } else if (input->buttons & TRIAL_DIG) {
        TRY(dig(world, &state, runner.position, *input));
    }
    TRY(move(world, &state, &runner, *input));
    TRY(idem_world_step(world));
    TRY(pass_gate(world, &state, error));
    return STORE(world, "trial", &state);
}

static bool is_legal(void *context, uint32_t player, const void *bytes) {
    (void)context, (void)player;
    const trial_input *input = bytes;
    return input->pitch >= -64 && input->pitch <= 64 && input->buttons < 2 * TRIAL_DIG;
}

static idem_status report(void *context, const idem_world *world, idem_result *result, idem_error *error) {
    (void)context, (void)error;
    trial state;
    gate passed = {0};
    TRY(LOAD(world, "trial", &state));
    for (uint32_t i = 0; i < state.gates_passed && i < MAX_GATES; i++) {
        char name[IDEM_GAME_NAME_SIZE];
        snprintf(name, sizeof name, "gate %u", (unsigned)i + 1);
        TRY(trial_read_gate(world, i, &passed));
        idem_result_add_split(result, name, passed.tick);
    }
    result->finished = state.gates_passed == state.gate_count;
    if (result->finished) {
        idem_result_add_value(result, "milliseconds", (int64_t)(passed.tick * 1000 / TICK_RATE));
    }
    idem_result_add_value(result, "digs", state.digs);
    return IDEM_OK;
}

const idem_game trial_game = {
    .size = sizeof trial_game,
    .name = "trial",
    .version = "1",
    .revision = 1,
    .dimensions = 3,
    .input_size = sizeof(trial_input),
    .start = trial_start,
    .tick = run_tick,
    .is_legal = is_legal,
    .report = report,
};
