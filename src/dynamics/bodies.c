// Moves bodies and their shapes into, about and out of the simulation.
#include "dynamics/bodies.h"

#include "dynamics/broad_phase.h"
#include "dynamics/events.h"
#include "dynamics/forms.h"
#include "dynamics/joints.h"
#include "dynamics/pairs.h"
#include "dynamics/scratch.h"
#include "dynamics/sleep.h"
#include "dynamics/slots.h"
#include "dynamics/spin.h"
#include "dynamics/step.h"

static void join_shapes(idem_world *world, uint32_t body, uint32_t previous, uint32_t next) {
    *(previous == NO_INDEX ? &edit_body_links(world, body)->first_shape
                           : &edit_shape_links(world, previous)->next) = next;
    *(next == NO_INDEX ? &edit_body_links(world, body)->last_shape
                       : &edit_shape_links(world, next)->previous) = previous;
}

void idm_link_shape(idem_world *world, uint32_t shape) {
    uint32_t body = shape_at(world, shape)->body;
    uint32_t previous = body_links_at(world, body)->last_shape;
    uint32_t next = NO_INDEX;
    while (previous != NO_INDEX && previous > shape) {
        next = previous;
        previous = shape_links_at(world, previous)->previous;
    }
    *edit_shape_links(world, shape) = (struct shape_links){.first_end = NO_INDEX, .leaf = NO_INDEX};
    join_shapes(world, body, previous, shape);
    join_shapes(world, body, shape, next);
    bitset_put(edit_table(world, CACHE_ZONE_SHAPES), shape, shape_at(world, shape)->spec.zone != 0);
    idm_update_form(world, shape);
}

static void withdraw_shape(idem_world *world, uint32_t shape) {
    idm_wake_touching(world, shape);
    idm_part_from_all(world, shape);
    idm_lift_shape(world, shape);
}

void idm_remove_shape(idem_world *world, uint32_t shape) {
    withdraw_shape(world, shape);
    const struct shape *record = shape_at(world, shape);
    join_shapes(world, record->body, shape_links_at(world, shape)->previous,
                shape_links_at(world, shape)->next);
    if (record->asset != NO_INDEX) {
        idm_store_drop_asset(&world->store, record->asset);
    }
    idm_slot_free(world, SHAPE_SLOTS, shape);
}

idem_status idm_reserve_leaves(idem_world *world, idem_body_type type, uint32_t count) {
    return idm_tree_reserve(edit_table(world, tree_for(type)), count) ? IDEM_OK : FAIL_MEMORY(&world->error);
}

uint32_t idm_count_shapes(const idem_world *world, uint32_t body) {
    uint32_t count = 0;
    FOR_EACH_SHAPE (shape, world, body) {
        count++;
    }
    return count;
}

void idm_place_body(idem_world *world, uint32_t body) {
    FOR_EACH_SHAPE (shape, world, body) {
        idm_wake_touching(world, shape);
        idm_make_pairs_stale(world, shape);
        idm_place_shape(world, shape);
        if (!is_dynamic(world, body)) {
            idm_wake_near(world, shape);
        }
    }
    idm_rouse(world, body);
    idm_wake_joined(world, body);
}

// It keeps its velocity for when it is enabled again.
void idm_disable_body(idem_world *world, uint32_t body) {
    FOR_EACH_SHAPE (shape, world, body) {
        withdraw_shape(world, shape);
    }
    idm_wake_joined(world, body);
    struct body *record = edit_body(world, body);
    record->enabled = record->awake = false;
    bitset_put(edit_table(world, CACHE_AWAKE_BODIES), body, false);
}

void idm_set_motion(idem_world *world, uint32_t body, struct motion *motion) {
    const struct body *record = body_at(world, body);
    write_motion(world, body, motion); // the limits of spin depend on the rotation
    unsigned locks = record->type == IDEM_DYNAMIC ? record->locks : 0U;
    motion->velocity = limit_speed(&world->tuning, without_locked(motion->velocity, locks));
    motion->spin = limit_spin(world, body, motion->spin);
    write_motion(world, body, motion);
}

void idm_reshape_body(idem_world *world, uint32_t body, idem_body_type type, const struct mass *mass) {
    struct placement origin = idm_body_placement(world, body);
    struct body *record = edit_body(world, body);
    idem_vec3 old_centre = centre_of_mass(record);
    record->type = (uint8_t)type;
    record->mass = *mass;
    struct motion motion = read_motion(world, body);
    place(world->dimensions, &motion, &origin, centre_of_mass(record));
    write_motion(world, body, &motion);
    bool has_centre_moved = !vec3_is_zero(vec3_sub(old_centre, centre_of_mass(record)));
    FOR_EACH_SHAPE (shape, world, body) {
        if (has_centre_moved) {
            idm_update_form(world, shape);
        }
        idm_make_pairs_stale(world, shape);
    }
    idm_update_figure(world, body);
    FOR_EACH_JOINT (end, world, body) {
        idm_update_rigging(world, end / 2);
    }
    if (body_links_at(world, body)->contact_count > 0 || has_joints(world, body)) {
        idm_rouse(world, body);
    }
}

bool idm_is_in_range(const idem_world *world, uint32_t body) {
    const struct tuning *tuning = &world->tuning;
    bool is_well_inside =
        vec3_largest(body_pose(world, body).position) < tuning->max_position - tuning->max_position / 512;
    return is_well_inside || vec3_largest(idm_body_placement(world, body).position) <= tuning->max_position;
}

idem_status idm_disable_strays(idem_world *world) {
    const struct buffer *moving = &world->scratch->moving;
    for (size_t i = 0; i < ITEM_COUNT(*moving, uint32_t); i++) {
        uint32_t body = ITEMS(*moving, uint32_t)[i];
        if (!idm_is_in_range(world, body)) {
            TRY(idm_reserve_partings(world, body, NO_INDEX));
            idm_disable_body(world, body);
            TRY(idm_report_body(world, IDEM_EVENT_OUT_OF_RANGE, body));
        }
    }
    return IDEM_OK;
}
