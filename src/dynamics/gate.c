// The gate that every command passes, and the checks that many of them share.
#include "dynamics/commands.h"
#include "dynamics/host_limits.h"
#include "dynamics/scratch.h"
#include "dynamics/slots.h"

// Another host would have gone on, so no caller may overlook this and play on with another result.
static idem_status fail_at_limit(idem_world *world, idem_status status) {
    world->failed |= status != IDEM_OK;
    return status;
}

static idem_status apply_within_limits(idem_world *world, struct command *command) {
    TRY(fail_at_limit(world, require_time(world)));
    TRY(command->type->apply(world, command));
    return fail_at_limit(world, idm_limit_growth(world, command));
}

static idem_status apply(idem_world *world, struct command *command) {
    if (command->is_part) {
        return command->type->apply(world, command);
    }
    idem_status status = apply_within_limits(world, command);
    if (status == IDEM_LIMIT && world->failed) {
        world->limit_met = world->error;
    }
    return status;
}

idem_status idm_submit(idem_world *world, struct command *command) {
    if (!world) {
        return IDEM_INVALID;
    }
    TRY(require_sound(world, &world->error));
    if (command->type->record.size > 0) {
        TRY(idm_record_check(&command->type->record, command->record, world_field_scale(world),
                             &world->error));
    }
    // Any command may wake an island, and must not run out of memory halfway through it.
    TRY(scratch_resize(world, &world->scratch->flood, table_of(world, TABLE_BODIES)->count + 1,
                       sizeof(uint32_t)));
    for (const struct layer *const *layer = world->engine->layers; *layer; layer++) {
        if ((*layer)->allow_command) {
            TRY((*layer)->allow_command(world, command));
        }
    }
    TRY(apply(world, command));
    for (const struct layer *const *layer = world->engine->layers; *layer; layer++) {
        if ((*layer)->applied) {
            (*layer)->applied(world, command);
        }
    }
    return IDEM_OK;
}

const struct command_type *idm_command_type(const idem_world *world, uint32_t id) {
    for (const struct layer *const *layer = world->engine->layers; *layer; layer++) {
        for (const struct command_type *const *type = (*layer)->commands; type && *type; type++) {
            if ((*type)->id == id) {
                return *type;
            }
        }
    }
    return NULL;
}

bool idem_body_exists(const idem_world *world, idem_body body) {
    return world && is_live_handle(table_of(world, TABLE_BODIES), body.index, body.generation);
}

bool idem_shape_exists(const idem_world *world, idem_shape shape) {
    return world && is_live_handle(table_of(world, TABLE_SHAPES), shape.index, shape.generation);
}

idem_status idm_refuse_handle(const char *name, uint32_t generation, idem_error *error) {
    return FAIL(error, IDEM_STALE_HANDLE, "%s is %s", name,
                generation == 0 ? "the null handle" : "stale: it was destroyed, or is not of this world");
}

idem_status idm_check_body(const idem_world *world, idem_body body, const char *name, idem_error *error) {
    TRY(require(world, "world", error));
    return idem_body_exists(world, body) ? IDEM_OK : idm_refuse_handle(name, body.generation, error);
}

idem_status idm_check_shape_handle(const idem_world *world, idem_shape shape, const char *name,
                                   idem_error *error) {
    TRY(require(world, "world", error));
    return idem_shape_exists(world, shape) ? IDEM_OK : idm_refuse_handle(name, shape.generation, error);
}

idem_status idm_check_dimensions(const idem_world *world, int dimensions, idem_error *error) {
    TRY(require(world, "world", error));
    if (world->dimensions != dimensions) {
        return FAIL(error, IDEM_INVALID, "world is %dD, but this function is for %dD", world->dimensions,
                    dimensions);
    }
    return IDEM_OK;
}

idem_status idm_check_axial(const idem_world *world, idem_vec3 axial, const char *name, idem_error *error) {
    if (world->dimensions == 2 && (axial.x != 0 || axial.y != 0)) {
        return FAIL(error, IDEM_INVALID, "%s is not about z, as it must be in 2D", name);
    }
    return IDEM_OK;
}
