// The layer of rods: describes their tables, checks those that were loaded, and wakes them after changes.
#include "dynamics/band.h"
#include "dynamics/commands.h"
#include "dynamics/rods.h"

static const struct field rod_fields[] = {
    ANY_FIELD(struct rod, generation, FIELD_U32),
    RANGE_FIELD(struct rod, first, FIELD_U32, 0, MAX_ROD_POINTS),
    RANGE_FIELD(struct rod, count, FIELD_U32, 2, IDEM_ROD_MAX_POINTS),
    FLAG_FIELD(struct rod, awake),
    RANGE_FIELD(struct rod, still_ticks, FIELD_U32, 0, 500),
    RANGE_FIELD(struct rod, reserved, FIELD_U32, 0, 0),
    RANGE_FIELD(struct rod, box.low, FIELD_I32, -MAX_GRID, MAX_GRID),
    RANGE_FIELD(struct rod, box.high, FIELD_I32, -MAX_GRID, MAX_GRID),
    RANGE_FIELD(struct rod, point_mass, FIELD_FX, 0, MAX_MASS),
    ROD_SPEC_FIELDS(struct rod, MIN_THIN_RADIUS),
};

static const struct field point_fields[] = {
    VECTOR_FIELD(struct rod_point, position, FIELD_METRES | FIELD_SPATIAL, MAX_POSITION),
    VECTOR_FIELD(struct rod_point, velocity, FIELD_METRES | FIELD_SPATIAL, MAX_SPEED),
    RANGE_FIELD(struct rod_point, tension, FIELD_FX, 0, MAX_STIFFNESS),
    RANGE_FIELD(struct rod_point, mean_tension, FIELD_FX, 0, MAX_STIFFNESS),
    RANGE_FIELD(struct rod_point, press, FIELD_FX, 0, MAX_STIFFNESS),
    VECTOR_FIELD(struct rod_point, pull, FIELD_METRES | FIELD_SPATIAL, MAX_SPEED),
    RANGE_FIELD(struct rod_point, support, FIELD_FX, 0, FX_ONE),
};

static const struct field link_fields[] = {
    RANGE_FIELD(struct rod_link, share, FIELD_FX, 0, FX_ONE),
    RANGE_FIELD(struct rod_link, hold, FIELD_U32, IDEM_ROD_FREE, IDEM_ROD_TIED),
    INDEX_FIELD(struct rod_link, body, TABLE_BODIES, FIELD_OPTIONAL),
    VECTOR_FIELD(struct rod_link, anchor, FIELD_METRES | FIELD_SPATIAL, MAX_POSITION),
};

static const struct table_type *const tables[] = {
    &(const struct table_type){TABLE_RODS, TABLE_SLOTS, 0, 0, RECORD_TYPE("rods", struct rod, rod_fields)},
    &(const struct table_type){TABLE_ROD_POINTS, 0, 0, 0,
                               RECORD_TYPE("rod_points", struct rod_point, point_fields)},
    &(const struct table_type){TABLE_ROD_LINKS, 0, TABLE_ROD_POINTS, 0,
                               RECORD_TYPE("rod_links", struct rod_link, link_fields)},
    NULL,
};

// A rod's last point is the only one with no share, so runs that pass this check and begin apart cannot
// overlap.
static bool has_own_run(const idem_world *world, const struct rod *rod) {
    if (rod->first + rod->count > table_of(world, TABLE_ROD_POINTS)->count ||
        (rod->first > 0 && rod_link_at(world, rod->first - 1)->share != 0)) {
        return false;
    }
    FOR_EACH_ROD_POINT(point, rod) {
        if ((rod_link_at(world, point)->share == 0) != (point + 1 == rod->first + rod->count)) {
            return false;
        }
    }
    return true;
}

static idem_status check_runs(const idem_world *world, bool *is_taken, idem_error *error) {
    uint32_t total = 0;
    FOR_EACH_ROD(index, world) {
        const struct rod *rod = rod_at(world, index);
        if (!has_own_run(world, rod) || is_taken[rod->first]) {
            return FAIL(error, IDEM_DAMAGED, "rods[%lu]: its points are not a run of their own",
                        (unsigned long)index);
        }
        is_taken[rod->first] = true;
        total += rod->count;
    }
    if (total != table_of(world, TABLE_ROD_POINTS)->count || total > settings_at(world, 0)->max_rod_points) {
        return FAIL(error, IDEM_DAMAGED, "rod_points: there are too many, or some belong to no rod");
    }
    return IDEM_OK;
}

static idem_status validate(const idem_world *world, idem_error *error) {
    uint32_t count = table_of(world, TABLE_ROD_POINTS)->count;
    if (count == 0 && table_of(world, TABLE_RODS)->count == 0) {
        return IDEM_OK;
    }
    for (uint32_t point = 0; point < count; point++) {
        idem_error found;
        if (idm_check_rod_link(world, rod_link_at(world, point), &found) != IDEM_OK) {
            return FAIL(error, IDEM_DAMAGED, "rod_links[%lu]: %.200s", (unsigned long)point, found.message);
        }
    }
    size_t size = ((size_t)count + 1) * sizeof(bool);
    bool *is_taken = idm_allocate_zeroed(&world->store.allocator, size);
    idem_status status = is_taken ? check_runs(world, is_taken, error) : FAIL_MEMORY(error);
    idm_release(&world->store.allocator, is_taken, size);
    return status;
}

void idm_rouse_rod(idem_world *world, uint32_t rod) {
    edit_rod(world, rod)->awake = true;
    edit_rod(world, rod)->still_ticks = 0;
}

void idm_disturb_rods(idem_world *world, const struct grid_box *box) {
    FOR_EACH_ROD(rod, world) {
        if (grid_boxes_overlap(&rod_at(world, rod)->box, box)) {
            idm_rouse_rod(world, rod);
        }
    }
}

void idm_fit_rod_box(idem_world *world, uint32_t rod) {
    struct rod *record = edit_rod(world, rod);
    idem_vec3 low = rod_point_at(world, record->first)->position;
    idem_vec3 high = low;
    FOR_EACH_ROD_POINT(point, record) {
        low = vec3_min(low, rod_point_at(world, point)->position);
        high = vec3_max(high, rod_point_at(world, point)->position);
    }
    record->box = box_between(world, low, high, record->spec.radius + world->tuning.margin);
}

static void follow_body(idem_world *world, uint32_t rod, uint32_t body, bool is_gone) {
    FOR_EACH_ROD_POINT(point, rod_at(world, rod)) {
        if (rod_link_at(world, point)->body == body) {
            idm_rouse_rod(world, rod);
            if (is_gone) {
                *edit_rod_link(world, point) =
                    (struct rod_link){.share = rod_link_at(world, point)->share, .body = NO_INDEX};
            }
        }
    }
}

// A body that wakes needs no notice, but one may change unseen if it is static, has no shapes, or is asleep
// with only rods to hold it. Returns such a body, or NO_INDEX.
static uint32_t changed_body(const idem_world *world, const struct command *command) {
    switch (command->type->id) {
    case COMMAND_SET_DENSITY:
        return shape_at(world, ((const idem_shape *)command->record)->index)->body;
    case COMMAND_CREATE_SHAPE: {
        uint32_t body = shape_at(world, command->result.shape.index)->body;
        return is_dynamic(world, body) ? body : NO_INDEX;
    }
    case COMMAND_DESTROY_BODY:
    case COMMAND_SET_TYPE:
    case COMMAND_SET_ENABLED:
    case COMMAND_SET_POSE:
    case COMMAND_SET_MASS:
    case COMMAND_RESET_MASS:
        return ((const idem_body *)command->record)->index;
    default:
        return NO_INDEX;
    }
}

// Rods also bear the bodies that lie on them.
static void follow_weight(idem_world *world, uint32_t body) {
    if (body_at(world, body)->enabled && is_dynamic(world, body)) {
        FOR_EACH_SHAPE (shape, world, body) {
            idm_disturb_rods(world, fat_box_at(world, shape));
        }
    }
}

static void applied(idem_world *world, const struct command *command) {
    uint32_t id = command->type->id;
    bool is_for_all = id == COMMAND_SET_GRAVITY || id == COMMAND_SET_SLEEP;
    uint32_t body = table_of(world, TABLE_RODS)->count > 0 ? changed_body(world, command) : NO_INDEX;
    if (!is_for_all && body == NO_INDEX) {
        return;
    }
    FOR_EACH_ROD(rod, world) {
        if (is_for_all) {
            idm_rouse_rod(world, rod);
        } else {
            follow_body(world, rod, body, id == COMMAND_DESTROY_BODY);
        }
    }
    if (!is_for_all && id != COMMAND_DESTROY_BODY && !is_awake(world, body)) {
        follow_weight(world, body);
    }
}

static const struct command_type *const commands[] = {&idm_create_rod_command,       &idm_destroy_rod_command,
                                                      &idm_set_rod_command,          &idm_hold_rod_command,
                                                      &idm_set_rod_velocity_command, NULL};

const struct layer idm_rod_layer = {.tables = tables,
                                    .commands = commands,
                                    .validate = validate,
                                    .join_step = idm_step_rods,
                                    .applied = applied};
