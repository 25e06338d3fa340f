// The step.
#include "dynamics/step.h"

#include "dynamics/commands.h"
#include "dynamics/team.h"

static void empty_lists(struct scratch *scratch) {
    scratch->waking.size = scratch->pressed.size = scratch->new_contacts.size = 0;
    scratch->changed_pairs.size = scratch->deferred_pairs.size = scratch->notable.size = 0;
    scratch->movers.size = scratch->damped.size = scratch->paths.size = scratch->crossed.size = 0;
    scratch->links.size = scratch->joint_links.size = scratch->rod_links.size = 0;
    scratch->broken_joints.size = scratch->events.size = 0;
}

static idem_status let_layers_join(idem_world *world, enum step_moment moment) {
    for (const struct layer *const *layer = world->engine->layers; *layer; layer++) {
        if ((*layer)->join_step) {
            TRY((*layer)->join_step(world, moment));
        }
    }
    return IDEM_OK;
}

static idem_status run_phases(idem_world *world) {
    empty_lists(world->scratch);
    TRY(let_layers_join(world, BEFORE_CONTACTS));
    TRY(idm_pair_changed_shapes(world));
    TRY(idm_update_contacts(world));
    idm_colour_new_contacts(world);
    idm_wake_touched_bodies(world);
    idm_wake_joined_bodies(world);
    TRY(let_layers_join(world, BEFORE_FORCES));
    TRY(idm_apply_forces(world));
    TRY(let_layers_join(world, BEFORE_SOLVER));
    TRY(idm_solve(world));
    TRY(idm_report_touches(world));
    TRY(idm_move_bodies(world));
    TRY(idm_sweep_fast_bodies(world));
    TRY(idm_disable_strays(world));
    TRY(idm_pair_moved_shapes(world));
    TRY(let_layers_join(world, AFTER_MOTION));
    TRY(idm_update_sensors(world));
    TRY(idm_break_joints(world));
    TRY(idm_put_islands_to_sleep(world));
    TRY(let_layers_join(world, BEFORE_EVENTS));
    TRY(idm_publish_events(world));
    edit_clock(world, 0)->tick++;
    return IDEM_OK;
}

static idem_status step(idem_world *world, struct command *command) {
    (void)command;
    for (const struct layer *const *layer = world->engine->layers; *layer; layer++) {
        if ((*layer)->allow_step) {
            TRY((*layer)->allow_step(world));
        }
    }
    idem_status status = idm_run_with_team(world, run_phases);
    world->failed = status != IDEM_OK;
    return status;
}

const struct command_type idm_step_command = {COMMAND_STEP, {"step", 0, NULL, 0}, step, false, false};

idem_status idem_world_step(idem_world *world) {
    return idm_submit(world, &(struct command){.type = &idm_step_command});
}
