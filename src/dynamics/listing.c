// Lists bodies, shapes, contacts and the occupants of sensors.
#include "dynamics/listing.h"

#include "dynamics/commands.h"
#include "dynamics/events.h"
#include "dynamics/pairs.h"

idem_status idem_world_bodies(const idem_world *world, idem_body *bodies, size_t capacity, size_t *count,
                              idem_error *error) {
    TRY(begin_list(world, bodies, "bodies", capacity, count, error));
    FOR_EACH_BIT (body, table_of(world, CACHE_USED_BODIES)) {
        if (++*count <= capacity) {
            bodies[*count - 1] = body_handle(world, body);
        }
    }
    return IDEM_OK;
}

idem_status idem_body_shapes(const idem_world *world, idem_body body, idem_shape *shapes, size_t capacity,
                             size_t *count, idem_error *error) {
    TRY(idm_check_body(world, body, "body", error));
    TRY(begin_list(world, shapes, "shapes", capacity, count, error));
    FOR_EACH_SHAPE (shape, world, body.index) {
        if (++*count <= capacity) {
            shapes[*count - 1] = shape_handle(world, shape);
        }
    }
    return IDEM_OK;
}

idem_body idem_shape_body(const idem_world *world, idem_shape shape) {
    return idem_shape_exists(world, shape) ? body_handle(world, shape_at(world, shape.index)->body)
                                           : (idem_body){0, 0};
}

// The force of an impulse of 1 over the reduced mass, in every substep.
static scaled force_scale(const idem_world *world, const uint32_t bodies[2]) {
    idem_fx a = body_at(world, bodies[0])->mass.mass;
    idem_fx b = body_at(world, bodies[1])->mass.mass;
    scaled mass = idm_scaled_from_fx(is_dynamic(world, bodies[0]) ? a : b);
    if (is_dynamic(world, bodies[0]) && is_dynamic(world, bodies[1])) {
        mass = idm_scaled_div(scaled_product(a, b), idm_scaled_from_fx(a + b));
    }
    return scaled_times(mass, FX_INT(world->tuning.tick_rate) * world->tuning.solver.substeps);
}

static idem_contact describe_contact(const idem_world *world, uint32_t contact, uint32_t side) {
    struct patch3 patch;
    struct load3 load;
    idm_read_contact(world, contact, &patch, &load);
    const uint32_t *shapes = pair_at(world, contact_at(world, contact)->pair)->shapes;
    idem_vec3 normal = direction_from_lanes(patch.normal);
    idem_contact described = {.a = idm_party_of(world, shapes, side, patch.feature),
                              .b = idm_party_of(world, shapes, 1 - side, patch.feature),
                              .normal = side == 0 ? normal : vec3_negate(normal),
                              .point_count = (uint32_t)patch.point_count};
    scaled scale = force_scale(world, coupling_at(world, contact)->bodies);
    for (int i = 0; i < patch.point_count; i++) {
        described.points[i] = idm_patch_point(world, contact, &patch, i);
        described.separations[i] = gap_to_distance(&world->tuning, load.gaps[i]);
        described.forces[i] =
            idm_scaled_to_fx(scaled_times(scale, speed_from_lanes(&world->tuning, load.impulses[i])));
    }
    return described;
}

// Of the shape's pairs with contacts, the one with the lowest other shape from `from` on, or NO_INDEX.
static uint32_t next_in_contact(const idem_world *world, uint32_t shape, uint32_t from) {
    uint32_t found = NO_INDEX;
    FOR_EACH_PAIR (end, world, shape) {
        uint32_t other = other_shape(world, end);
        if (has_contacts(world, end / 2) && other >= from &&
            (found == NO_INDEX || other < other_shape(world, found))) {
            found = end;
        }
    }
    return found;
}

idem_status idem_body_contacts(const idem_world *world, idem_body body, idem_contact *contacts,
                               size_t capacity, size_t *count, idem_error *error) {
    TRY(idm_check_body(world, body, "body", error));
    TRY(begin_list(world, contacts, "contacts", capacity, count, error));
    size_t written = 0;
    FOR_EACH_SHAPE (shape, world, body.index) {
        FOR_EACH_PAIR (end, world, shape) {
            FOR_EACH_CONTACT (contact, world, end / 2) {
                *count += contact_is_touching(world, contact);
            }
        }
        for (uint32_t end = next_in_contact(world, shape, 0); end != NO_INDEX && written < capacity;
             end = next_in_contact(world, shape, other_shape(world, end) + 1)) {
            FOR_EACH_CONTACT (contact, world, end / 2) {
                if (contact_is_touching(world, contact) && written < capacity) {
                    contacts[written++] = describe_contact(world, contact, end % 2);
                }
            }
        }
    }
    return IDEM_OK;
}

struct occupants {
    uint64_t zone; // or 0 for the one sensor
    uint32_t sensor;
    idem_body *bodies;
    size_t capacity, count;
};

static bool is_occupying(const idem_world *world, const struct occupants *list, uint32_t pair) {
    const struct pair *record = pair_at(world, pair);
    return (record->flags & (PAIR_SENSOR | PAIR_TOUCHING)) == (PAIR_SENSOR | PAIR_TOUCHING) &&
           (list->zone != 0 ? shape_at(world, record->shapes[0])->spec.zone == list->zone
                            : record->shapes[0] == list->sensor);
}

// A body is counted at the first of its pairs that puts it there.
static bool is_first_of_its_body(const idem_world *world, const struct occupants *list, uint32_t pair) {
    FOR_EACH_SHAPE (shape, world, pair_links_at(world, pair)->bodies[1]) {
        FOR_EACH_PAIR (end, world, shape) {
            if (end % 2 == 1 && is_occupying(world, list, end / 2)) {
                return end / 2 == pair;
            }
        }
    }
    return false;
}

static void add_occupants(const idem_world *world, struct occupants *list, uint32_t sensor) {
    FOR_EACH_PAIR (end, world, sensor) {
        if (!is_occupying(world, list, end / 2) || !is_first_of_its_body(world, list, end / 2)) {
            continue;
        }
        idem_body body = body_handle(world, other_body(world, end));
        size_t at = list->count < list->capacity ? list->count : list->capacity;
        list->count++;
        for (; at > 0 && body.index < list->bodies[at - 1].index; at--) {
            if (at < list->capacity) {
                list->bodies[at] = list->bodies[at - 1];
            }
        }
        if (at < list->capacity) {
            list->bodies[at] = body;
        }
    }
}

idem_status idem_zone_occupants(const idem_world *world, uint64_t zone, idem_body *bodies, size_t capacity,
                                size_t *count, idem_error *error) {
    if (zone == 0) {
        return FAIL(error, IDEM_INVALID, "zone is 0, which is no zone");
    }
    TRY(begin_list(world, bodies, "bodies", capacity, count, error));
    struct occupants list = {zone, NO_INDEX, bodies, capacity, 0};
    FOR_EACH_BIT (shape, table_of(world, CACHE_ZONE_SHAPES)) {
        if (shape_at(world, shape)->spec.zone == zone) {
            add_occupants(world, &list, shape);
        }
    }
    *count = list.count;
    return IDEM_OK;
}

idem_status idem_sensor_occupants(const idem_world *world, idem_shape sensor, idem_body *bodies,
                                  size_t capacity, size_t *count, idem_error *error) {
    TRY(idm_check_shape_handle(world, sensor, "sensor", error));
    if (!shape_at(world, sensor.index)->spec.sensor) {
        return FAIL(error, IDEM_INVALID, "sensor is a solid shape");
    }
    TRY(begin_list(world, bodies, "bodies", capacity, count, error));
    struct occupants list = {0, sensor.index, bodies, capacity, 0};
    add_occupants(world, &list, sensor.index);
    *count = list.count;
    return IDEM_OK;
}
