// The commands that create, change and destroy rods.
#include "core/endian.h"
#include "dynamics/commands.h"
#include "dynamics/rods.h"
#include "dynamics/sleep.h"
#include "dynamics/slots.h"

#define DEFAULT_RADIUS FX_RATIO(1, 50)

bool idem_rod_exists(const idem_world *world, idem_rod rod) {
    return world && is_live_handle(table_of(world, TABLE_RODS), rod.index, rod.generation);
}

idem_status idm_check_rod_handle(const idem_world *world, idem_rod rod, idem_error *error) {
    TRY(require(world, "world", error));
    return idem_rod_exists(world, rod) ? IDEM_OK : idm_refuse_handle("rod", rod.generation, error);
}

idem_status idm_check_rod_link(const idem_world *world, const struct rod_link *link, idem_error *error) {
    if ((link->hold == IDEM_ROD_TIED) != (link->body != NO_INDEX) ||
        (link->hold == IDEM_ROD_FREE && !vec3_is_zero(link->anchor))) {
        return FAIL(error, IDEM_INVALID, "hold does not agree with the body and the anchor");
    }
    idem_fx most = metres(&world->tuning, MAX_MOVING_REACH);
    if (link->hold == IDEM_ROD_TIED && vec3_length(link->anchor) > most) {
        return FAIL(error, IDEM_INVALID, "anchor is %s from the body's origin, beyond %s",
                    idm_show(vec3_length(link->anchor)).text, idm_show(most).text);
    }
    return IDEM_OK;
}

// Fills in what was left at 0, and checks what depends on the number of points.
static idem_status complete_spec(idem_world *world, struct rod_spec *spec, idem_fx length, uint32_t count) {
    const struct tuning *tuning = &world->tuning;
    spec->radius = spec->radius != 0 ? spec->radius : metres(tuning, DEFAULT_RADIUS);
    spec->length = spec->length != 0 ? spec->length : length;
    TRY(idm_require_range(spec->radius, metres(tuning, MIN_THIN_RADIUS), metres(tuning, MAX_ROD_RADIUS),
                          "radius", &world->error));
    return idm_require_range(spec->length, metres(tuning, MIN_SEGMENT) * (count - 1),
                             metres(tuning, MAX_SEGMENT) * (count - 1), "length", &world->error);
}

// ---- Creating and destroying

static idem_vec3 payload_point(const struct command *command, uint32_t point) {
    const unsigned char *at = (const unsigned char *)command->payload + (size_t)point * ROD_POINT_SIZE;
    return (idem_vec3){i64_from_bits(load_u64(at)), i64_from_bits(load_u64(at + 8)),
                       i64_from_bits(load_u64(at + 16))};
}

static idem_fx payload_segment(const struct command *command, uint32_t point) {
    return idem_vec3_distance(payload_point(command, point), payload_point(command, point + 1));
}

static idem_status measure_payload(idem_world *world, const struct command *command, uint32_t count,
                                   idem_fx *length) {
    static const struct field fields[] = {
        VECTOR_FIELD(struct world_vector, vector, FIELD_METRES | FIELD_SPATIAL, MAX_POSITION)};
    static const struct record_type type = RECORD_TYPE("point", struct world_vector, fields);
    const struct tuning *tuning = &world->tuning;
    for (uint32_t point = 0; point < count; point++) {
        struct world_vector record = {payload_point(command, point)};
        idem_fx segment = point > 0 ? payload_segment(command, point - 1) : 0;
        idem_status status = idm_record_check(&type, &record, world_field_scale(world), &world->error);
        if (status == IDEM_OK && point > 0) {
            status = idm_require_range(segment, metres(tuning, MIN_SEGMENT), metres(tuning, MAX_SEGMENT),
                                       "its distance from the one before", &world->error);
        }
        if (status != IDEM_OK) {
            idm_error_prefix(&world->error, "points[%lu]: ", (unsigned long)point);
            return status;
        }
        *length += segment;
    }
    return IDEM_OK;
}

static idem_status make_room(idem_world *world, uint32_t slot, uint32_t point_count) {
    struct table *rods = edit_table(world, TABLE_RODS);
    uint32_t most = settings_at(world, 0)->max_rod_points;
    if (point_count > most) {
        return FAIL(&world->error, IDEM_LIMIT, "points are too many: max_rod_points is %lu",
                    (unsigned long)most);
    }
    if (!idm_table_reserve(rods, slot + 1) ||
        !idm_table_reserve(edit_table(world, TABLE_ROD_POINTS), point_count) ||
        !idm_table_reserve(edit_table(world, TABLE_ROD_LINKS), point_count)) {
        return FAIL_MEMORY(&world->error);
    }
    idm_table_set_count(rods, slot < rods->count ? rods->count : slot + 1);
    idm_table_set_count(edit_table(world, TABLE_ROD_POINTS), point_count);
    idm_table_set_count(edit_table(world, TABLE_ROD_LINKS), point_count);
    return IDEM_OK;
}

static idem_status create_rod(idem_world *world, struct command *command) {
    size_t given = command->payload_size / ROD_POINT_SIZE;
    if (command->payload_size % ROD_POINT_SIZE != 0 || given < 2 || given > IDEM_ROD_MAX_POINTS) {
        return FAIL(&world->error, IDEM_INVALID, "points are not 2 to %d points", IDEM_ROD_MAX_POINTS);
    }
    struct rod rod = {.first = table_of(world, TABLE_ROD_POINTS)->count,
                      .count = (uint32_t)given,
                      .awake = true,
                      .spec = ((const struct new_rod *)command->record)->spec};
    idem_fx length = 0;
    uint32_t slot = idm_lowest_free_slot(table_of(world, TABLE_RODS));
    TRY(measure_payload(world, command, rod.count, &length));
    TRY(complete_spec(world, &rod.spec, length, rod.count));
    TRY(make_room(world, slot, rod.first + rod.count));
    for (uint32_t i = 0; i < rod.count; i++) {
        edit_rod_point(world, rod.first + i)->position = payload_point(command, i);
        *edit_rod_link(world, rod.first + i) = (struct rod_link){
            .share = i + 1 < rod.count ? fx_div(payload_segment(command, i), length) : 0, .body = NO_INDEX};
    }
    rod.generation = idm_next_generation(world);
    *edit_rod(world, slot) = rod;
    idm_fit_rod_box(world, slot);
    command->result.handle[0] = slot;
    command->result.handle[1] = rod.generation;
    return IDEM_OK;
}

static const struct field new_rod_fields[] = {ROD_SPEC_FIELDS(struct new_rod, 0)};

const struct command_type idm_create_rod_command = {
    COMMAND_CREATE_ROD, RECORD_TYPE("create_rod", struct new_rod, new_rod_fields), create_rod, false, true};

static void rouse_tied_body(idem_world *world, uint32_t point) {
    if (tied_body(world, point) != NO_INDEX) {
        idm_rouse(world, tied_body(world, point));
    }
}

static bool rouse_owner(void *context, uint32_t shape) {
    idm_rouse(context, form_at(context, shape)->body);
    return true;
}

// What lay on the rod may fall.
static void rouse_near(idem_world *world, const struct rod *rod) {
    idm_tree_query(table_of(world, CACHE_MOVING_TREE), &rod->box, rouse_owner, world);
}

static void close_gap(struct table *table, const struct rod *rod) {
    unsigned char *gap = idm_table_write_range(table, rod->first, table->count - rod->first);
    memmove(gap, gap + (size_t)rod->count * table->record_size,
            (size_t)(table->count - rod->first - rod->count) * table->record_size);
    idm_table_set_count(table, table->count - rod->count);
}

struct rod_only {
    idem_rod rod;
};

static idem_status destroy_rod(idem_world *world, struct command *command) {
    const struct rod_only *order = command->record;
    TRY(idm_check_rod_handle(world, order->rod, &world->error));
    const struct rod gone = *rod_at(world, order->rod.index);
    FOR_EACH_ROD_POINT(point, &gone) {
        rouse_tied_body(world, point);
    }
    rouse_near(world, &gone);
    close_gap(edit_table(world, TABLE_ROD_POINTS), &gone);
    close_gap(edit_table(world, TABLE_ROD_LINKS), &gone);
    idm_free_plain_slot(edit_table(world, TABLE_RODS), order->rod.index);
    FOR_EACH_ROD(rod, world) {
        if (rod_at(world, rod)->first > gone.first) {
            edit_rod(world, rod)->first -= gone.count;
        }
    }
    return IDEM_OK;
}

const struct command_type idm_destroy_rod_command = COMMAND_TYPE(
    COMMAND_DESTROY_ROD, "destroy_rod", destroy_rod, struct rod_only, HANDLE_FIELD(struct rod_only, rod));

idem_status idem_rod_destroy(idem_world *world, idem_rod rod) {
    return submit(world, &idm_destroy_rod_command, &(struct rod_only){rod});
}

// ---- Changing

static idem_status set_rod(idem_world *world, struct command *command) {
    const struct rod_order *order = command->record;
    TRY(idm_check_rod_handle(world, order->rod, &world->error));
    const struct rod *rod = rod_at(world, order->rod.index);
    struct rod_spec spec = order->spec;
    TRY(complete_spec(world, &spec, rod->spec.length, rod->count));
    if (memcmp(&spec, &rod->spec, sizeof spec) != 0) {
        if (memcmp(&spec.filter, &rod->spec.filter, sizeof spec.filter) != 0) {
            rouse_near(world, rod);
        }
        edit_rod(world, order->rod.index)->spec = spec;
        idm_fit_rod_box(world, order->rod.index);
        idm_rouse_rod(world, order->rod.index);
    }
    return IDEM_OK;
}

const struct command_type idm_set_rod_command =
    COMMAND_TYPE(COMMAND_SET_ROD, "set_rod", set_rod, struct rod_order, HANDLE_FIELD(struct rod_order, rod),
                 ROD_SPEC_FIELDS(struct rod_order, 0));

static idem_status check_point(idem_world *world, idem_rod rod, uint32_t point) {
    TRY(idm_check_rod_handle(world, rod, &world->error));
    if (point >= rod_at(world, rod.index)->count) {
        return FAIL(&world->error, IDEM_INVALID, "point is %lu, outside 0 to %lu", (unsigned long)point,
                    (unsigned long)rod_at(world, rod.index)->count - 1);
    }
    return IDEM_OK;
}

static idem_status hold_rod(idem_world *world, struct command *command) {
    const struct rod_hold_order *order = command->record;
    bool is_tie = order->hold == IDEM_ROD_TIED;
    TRY(check_point(world, order->rod, order->point));
    TRY(is_tie ? idm_check_body(world, order->body, "body", &world->error) : IDEM_OK);
    uint32_t point = rod_at(world, order->rod.index)->first + order->point;
    struct rod_link link = {rod_link_at(world, point)->share, order->hold,
                            is_tie ? order->body.index : NO_INDEX, order->anchor};
    TRY(idm_check_rod_link(world, &link, &world->error));
    if (memcmp(&link, rod_link_at(world, point), sizeof link) != 0) {
        rouse_tied_body(world, point);
        *edit_rod_link(world, point) = link;
        edit_rod_point(world, point)->pull = VEC3_ZERO;
        edit_rod_point(world, point)->support = 0;
        idm_rouse_rod(world, order->rod.index);
    }
    return IDEM_OK;
}

const struct command_type idm_hold_rod_command =
    COMMAND_TYPE(COMMAND_HOLD_ROD, "hold_rod", hold_rod, struct rod_hold_order,
                 HANDLE_FIELD(struct rod_hold_order, rod), ANY_FIELD(struct rod_hold_order, point, FIELD_U32),
                 RANGE_FIELD(struct rod_hold_order, hold, FIELD_U32, IDEM_ROD_FREE, IDEM_ROD_TIED),
                 HANDLE_FIELD(struct rod_hold_order, body),
                 VECTOR_FIELD(struct rod_hold_order, anchor, FIELD_METRES | FIELD_SPATIAL, MAX_POSITION));

static idem_status set_rod_velocity(idem_world *world, struct command *command) {
    const struct rod_velocity_order *order = command->record;
    TRY(check_point(world, order->rod, order->point));
    uint32_t point = rod_at(world, order->rod.index)->first + order->point;
    if (!vec3_is_zero(vec3_sub(order->velocity, rod_point_at(world, point)->velocity))) {
        edit_rod_point(world, point)->velocity = order->velocity;
        idm_rouse_rod(world, order->rod.index);
    }
    return IDEM_OK;
}

const struct command_type idm_set_rod_velocity_command = COMMAND_TYPE(
    COMMAND_SET_ROD_VELOCITY, "set_rod_velocity", set_rod_velocity, struct rod_velocity_order,
    HANDLE_FIELD(struct rod_velocity_order, rod), ANY_FIELD(struct rod_velocity_order, point, FIELD_U32),
    RANGE_FIELD(struct rod_velocity_order, reserved, FIELD_U32, 0, 0),
    VECTOR_FIELD(struct rod_velocity_order, velocity, FIELD_METRES | FIELD_SPATIAL, MAX_SPEED));
