// Creates and destroys pairs, and keeps each shape's list of them.
#include "dynamics/pairs.h"

#include "dynamics/joints.h"
#include "dynamics/slots.h"

bool idm_filters_allow(const idem_world *world, uint32_t shape, uint32_t other) {
    const struct shape *a = shape_at(world, shape);
    const struct shape *b = shape_at(world, other);
    if (a->body == b->body || !filters_meet(&a->spec.filter, &b->spec.filter)) {
        return false;
    }
    bool is_possible = is_dynamic(world, a->body) || is_dynamic(world, b->body);
    if (a->spec.sensor || b->spec.sensor) {
        is_possible =
            a->spec.sensor != b->spec.sensor && !is_static(world, a->spec.sensor ? b->body : a->body);
    }
    return is_possible && !idm_is_ignored(world, a->body, b->body);
}

bool idm_may_pair(const idem_world *world, uint32_t shape, uint32_t other) {
    const struct shape *a = shape_at(world, shape);
    const struct shape *b = shape_at(world, other);
    return idm_filters_allow(world, shape, other) &&
           (a->spec.sensor || b->spec.sensor || !idm_are_held_apart(world, a->body, b->body));
}

void idm_pair_link(idem_world *world, uint32_t pair) {
    struct pair_links *links = edit_pair_links(world, pair);
    links->first_contact = NO_INDEX;
    for (uint32_t side = 0; side < 2; side++) {
        uint32_t shape = pair_at(world, pair)->shapes[side];
        uint32_t first = shape_links_at(world, shape)->first_end;
        links->bodies[side] = shape_at(world, shape)->body;
        links->previous[side] = NO_INDEX;
        links->next[side] = first;
        if (first != NO_INDEX) {
            edit_pair_links(world, first / 2)->previous[first % 2] = 2 * pair + side;
        }
        edit_shape_links(world, shape)->first_end = 2 * pair + side;
    }
    activate_pair(world, pair);
}

idem_status idm_pair_create(idem_world *world, uint32_t shape, uint32_t other, uint32_t *pair) {
    TRY(idm_slot_reserve(world, PAIR_SLOTS));
    *pair = idm_slot_take(world, PAIR_SLOTS);
    bool is_sensor = form_at(world, shape)->sensor || form_at(world, other)->sensor;
    bool goes_first = is_sensor ? form_at(world, shape)->sensor : shape < other;
    *edit_pair(world, *pair) =
        (struct pair){.flags = PAIR_LIVE | PAIR_STALE | (is_sensor ? PAIR_SENSOR : 0U),
                      .shapes = {goes_first ? shape : other, goes_first ? other : shape}};
    idm_pair_link(world, *pair);
    return IDEM_OK;
}

void idm_pair_destroy(idem_world *world, uint32_t pair) {
    idm_destroy_contacts(world, pair);
    for (uint32_t side = 0; side < 2; side++) {
        uint32_t previous = pair_links_at(world, pair)->previous[side];
        uint32_t next = pair_links_at(world, pair)->next[side];
        if (previous == NO_INDEX) {
            edit_shape_links(world, pair_at(world, pair)->shapes[side])->first_end = next;
        } else {
            edit_pair_links(world, previous / 2)->next[previous % 2] = next;
        }
        if (next != NO_INDEX) {
            edit_pair_links(world, next / 2)->previous[next % 2] = previous;
        }
    }
    idm_slot_free(world, PAIR_SLOTS, pair);
}

uint32_t idm_pair_find(const idem_world *world, uint32_t shape, uint32_t other) {
    FOR_EACH_PAIR (end, world, shape) {
        if (other_shape(world, end) == other) {
            return end / 2;
        }
    }
    return NO_INDEX;
}

void idm_make_pairs_stale(idem_world *world, uint32_t shape) {
    FOR_EACH_PAIR (end, world, shape) {
        make_pair_stale(world, end / 2);
    }
}

bool idm_is_solid_from(const idem_world *world, uint32_t shape, idem_vec3 normal) {
    if (!form_at(world, shape)->one_way) {
        return true;
    }
    struct pose body = body_pose(world, form_at(world, shape)->body);
    idem_vec3 side =
        rotate(world->dimensions, &body.rotation, idem_vec3_normalize(shape_at(world, shape)->spec.one_way));
    return vec3_dot(side, normal) > FX_ONE / 2;
}
