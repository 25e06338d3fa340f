// The public functions of rods.
#include "core/endian.h"
#include "dynamics/commands.h"
#include "dynamics/listing.h"
#include "dynamics/query.h"
#include "dynamics/rods.h"

void idem_rod_def_init(idem_rod_def *def, size_t size) {
    idem_rod_def defaults = {.mass = FX_ONE,
                             .stretch_stiffness = IDEM_ROD_RIGID,
                             .damping = FX_ONE / 2,
                             .gravity_scale = FX_ONE,
                             .friction = FX_RATIO(3, 5),
                             .filter = {1, IDEM_ALL_LAYERS}};
    idm_def_write(def, size, &defaults, sizeof defaults);
}

static idem_status read_spec(const idem_rod_def *given, struct rod_spec *spec, idem_error *error) {
    idem_rod_def def = idem_rod_def_default();
    TRY(idm_def_read(&def, sizeof def, sizeof def, given, "def", error));
    *spec = (struct rod_spec){def.radius,         def.length,  def.mass,          def.stretch_stiffness,
                              def.bend_stiffness, def.damping, def.gravity_scale, def.friction,
                              def.filter,         def.owner};
    return IDEM_OK;
}

static idem_status check_world(idem_world *world, int dimensions) {
    return idm_check_dimensions(world, dimensions, world ? &world->error : NULL);
}

static idem_status submit_rod(idem_world *world, int dimensions, const idem_rod_def *def, const void *points,
                              size_t count, idem_rod *rod) {
    struct new_rod order;
    TRY(check_world(world, dimensions));
    TRY(read_spec(def, &order.spec, &world->error));
    TRY(require(points, "points", &world->error));
    if (count < 2 || count > IDEM_ROD_MAX_POINTS) {
        return FAIL(&world->error, IDEM_INVALID, "count is %llu, outside 2 to %d", (unsigned long long)count,
                    IDEM_ROD_MAX_POINTS);
    }
    struct buffer *payload = &world->scratch->payload;
    TRY(scratch_resize(world, payload, count, ROD_POINT_SIZE));
    for (size_t i = 0; i < count; i++) {
        idem_vec3 point =
            dimensions == 2 ? vec3_from2(((const idem_vec2 *)points)[i]) : ((const idem_vec3 *)points)[i];
        for (size_t axis = 0; axis < 3; axis++) {
            store_u64(payload->data + i * ROD_POINT_SIZE + 8 * axis, (uint64_t)vec3_at(point, (int)axis));
        }
    }
    struct command command = {.type = &idm_create_rod_command,
                              .record = &order,
                              .payload = payload->data,
                              .payload_size = payload->size};
    TRY(idm_submit(world, &command));
    *rod = (idem_rod){command.result.handle[0], command.result.handle[1]};
    return IDEM_OK;
}

idem_rod idem_rod2_create(idem_world *world, const idem_rod_def *def, const idem_vec2 *points, size_t count) {
    idem_rod rod = {0, 0};
    submit_rod(world, 2, def, points, count, &rod);
    return rod;
}

idem_rod idem_rod3_create(idem_world *world, const idem_rod_def *def, const idem_vec3 *points, size_t count) {
    idem_rod rod = {0, 0};
    submit_rod(world, 3, def, points, count, &rod);
    return rod;
}

idem_status idem_rod_set(idem_world *world, idem_rod rod, const idem_rod_def *def) {
    struct rod_order order = {.rod = rod};
    TRY(require(world, "world", NULL));
    TRY(read_spec(def, &order.spec, &world->error));
    return submit(world, &idm_set_rod_command, &order);
}

static idem_status submit_hold(idem_world *world, int dimensions, struct rod_hold_order order) {
    TRY(check_world(world, dimensions));
    if (order.hold == IDEM_ROD_PINNED) { // the command would call it an anchor
        TRY(idm_check_query_point(world, order.anchor, "position", &world->error));
    }
    return submit(world, &idm_hold_rod_command, &order);
}

idem_status idem_rod2_pin(idem_world *world, idem_rod rod, uint32_t point, idem_vec2 position) {
    return submit_hold(world, 2,
                       (struct rod_hold_order){rod, point, IDEM_ROD_PINNED, {0, 0}, vec3_from2(position)});
}

idem_status idem_rod3_pin(idem_world *world, idem_rod rod, uint32_t point, idem_vec3 position) {
    return submit_hold(world, 3, (struct rod_hold_order){rod, point, IDEM_ROD_PINNED, {0, 0}, position});
}

idem_status idem_rod2_tie(idem_world *world, idem_rod rod, uint32_t point, idem_body body, idem_vec2 anchor) {
    return submit_hold(world, 2,
                       (struct rod_hold_order){rod, point, IDEM_ROD_TIED, body, vec3_from2(anchor)});
}

idem_status idem_rod3_tie(idem_world *world, idem_rod rod, uint32_t point, idem_body body, idem_vec3 anchor) {
    return submit_hold(world, 3, (struct rod_hold_order){rod, point, IDEM_ROD_TIED, body, anchor});
}

idem_status idem_rod_release(idem_world *world, idem_rod rod, uint32_t point) {
    return submit(world, &idm_hold_rod_command, &(struct rod_hold_order){.rod = rod, .point = point});
}

idem_status idem_rod2_set_velocity(idem_world *world, idem_rod rod, uint32_t point, idem_vec2 velocity) {
    TRY(check_world(world, 2));
    return submit(world, &idm_set_rod_velocity_command,
                  &(struct rod_velocity_order){rod, point, 0, vec3_from2(velocity)});
}

idem_status idem_rod3_set_velocity(idem_world *world, idem_rod rod, uint32_t point, idem_vec3 velocity) {
    TRY(check_world(world, 3));
    return submit(world, &idm_set_rod_velocity_command,
                  &(struct rod_velocity_order){rod, point, 0, velocity});
}

// ---- Reading

bool idem_rod_is_awake(const idem_world *world, idem_rod rod) {
    return idem_rod_exists(world, rod) && rod_at(world, rod.index)->awake;
}

idem_status idem_world_rods(const idem_world *world, idem_rod *rods, size_t capacity, size_t *count,
                            idem_error *error) {
    TRY(begin_list(world, rods, "rods", capacity, count, error));
    FOR_EACH_ROD(rod, world) {
        if ((*count)++ < capacity) {
            rods[*count - 1] = (idem_rod){rod, rod_at(world, rod)->generation};
        }
    }
    return IDEM_OK;
}

idem_status idem_rod_read(const idem_world *world, idem_rod rod, idem_rod_def *def, idem_error *error) {
    struct rod_spec spec;
    TRY(idm_check_rod_handle(world, rod, error));
    TRY(read_spec(def, &spec, error));
    spec = rod_at(world, rod.index)->spec;
    idem_rod_def filled = {0,
                           spec.radius,
                           spec.length,
                           spec.mass,
                           spec.stretch_stiffness,
                           spec.bend_stiffness,
                           spec.damping,
                           spec.gravity_scale,
                           spec.friction,
                           spec.filter,
                           spec.owner};
    idm_def_write(def, def->size, &filled, sizeof filled);
    return IDEM_OK;
}

static idem_rod_point public_point(const idem_world *world, const struct rod *rod, uint32_t index) {
    const struct rod_point *point = rod_point_at(world, index);
    const struct rod_link *link = rod_link_at(world, index);
    idem_rod_point result = {.position = point->position,
                             .velocity = point->velocity,
                             .anchor = link->anchor,
                             .hold = link->hold,
                             .touching = point->press > 0};
    if (link->body != NO_INDEX) {
        result.body = body_handle(world, link->body);
    }
    if (index + 1 < rod->first + rod->count) {
        int64_t rate = (int64_t)world->tuning.tick_rate * rod_substeps(world);
        idem_fx length = idem_vec3_distance(point->position, rod_point_at(world, index + 1)->position);
        result.rest_length = rest_length(world, rod, index);
        result.tension =
            idm_scaled_to_fx(idm_scaled_mul(scaled_product(point->mean_tension, length),
                                            scaled_product(rod->point_mass, FX_INT(rate * rate))));
    }
    return result;
}

idem_status idem_rod_points(const idem_world *world, idem_rod rod, idem_rod_point *points, size_t capacity,
                            size_t *count, idem_error *error) {
    TRY(idm_check_rod_handle(world, rod, error));
    TRY(begin_list(world, points, "points", capacity, count, error));
    const struct rod *record = rod_at(world, rod.index);
    for (uint32_t i = 0; i < record->count && i < capacity; i++) {
        points[i] = public_point(world, record, record->first + i);
    }
    *count = record->count;
    return IDEM_OK;
}

void idm_draw_rods(const idem_world *world, const idem_draw_def *def) {
    FOR_EACH_ROD(index, world) {
        const struct rod *rod = rod_at(world, index);
        if ((rod->spec.filter.layers & def->mask) == 0) {
            continue;
        }
        FOR_EACH_ROD_POINT(point, rod) {
            idem_vec3 position = rod_point_at(world, point)->position;
            if (def->line && point > rod->first) {
                def->line(def->context, rod_point_at(world, point - 1)->position, position, IDEM_DRAW_ROD,
                          (idem_body){0, 0});
            }
            if (def->point && rod_link_at(world, point)->hold != IDEM_ROD_FREE) {
                def->point(def->context, position, IDEM_DRAW_ROD, (idem_body){0, 0});
            }
        }
    }
}
