// The commands that change the world as a whole.
#include "dynamics/commands.h"
#include "dynamics/sleep.h"
#include "idem/random.h"

static void wake_all(idem_world *world) {
    FOR_EACH_BIT (body, table_of(world, CACHE_USED_BODIES)) {
        idm_rouse(world, body);
    }
}

static idem_status set_gravity(idem_world *world, struct command *command) {
    idem_vec3 gravity = ((const struct world_vector *)command->record)->vector;
    if (!vec3_is_zero(vec3_sub(gravity, settings_at(world, 0)->gravity))) {
        edit_settings(world, 0)->gravity = gravity;
        wake_all(world);
    }
    return IDEM_OK;
}

const struct command_type idm_set_gravity_command =
    COMMAND_TYPE(COMMAND_SET_GRAVITY, "set_gravity", set_gravity, struct world_vector,
                 SPATIAL_FIELD("gravity", struct world_vector, vector, FIELD_METRES, MAX_GRAVITY));

struct world_sleep {
    uint32_t sleep;
};

static idem_status set_sleep(idem_world *world, struct command *command) {
    uint32_t sleep = ((const struct world_sleep *)command->record)->sleep;
    if (sleep != settings_at(world, 0)->sleep) {
        edit_settings(world, 0)->sleep = sleep;
        wake_all(world);
    }
    return IDEM_OK;
}

const struct command_type idm_set_sleep_command = COMMAND_TYPE(
    COMMAND_SET_SLEEP, "set_sleep", set_sleep, struct world_sleep, FLAG_FIELD(struct world_sleep, sleep));

idem_status idem_world_set_sleep(idem_world *world, bool sleep) {
    return submit(world, &idm_set_sleep_command, &(struct world_sleep){sleep});
}

static idem_status draw_random(idem_world *world, struct command *command) {
    idem_random random;
    memcpy(random.state, clock_at(world, 0)->random, sizeof random.state);
    command->result.bits = idem_random_next(&random);
    memcpy(edit_clock(world, 0)->random, random.state, sizeof random.state);
    return IDEM_OK;
}

const struct command_type idm_random_command = {
    COMMAND_RANDOM, {"random", 0, NULL, 0}, draw_random, false, false};

idem_status idem_world_random(idem_world *world, uint64_t *bits) {
    TRY(require(bits, "bits", world ? &world->error : NULL));
    struct command command = {.type = &idm_random_command};
    TRY(idm_submit(world, &command));
    *bits = command.result.bits;
    return IDEM_OK;
}
