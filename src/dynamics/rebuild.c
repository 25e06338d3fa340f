// Makes the caches from the state.
#include "dynamics/bodies.h"
#include "dynamics/broad_phase.h"
#include "dynamics/forms.h"
#include "dynamics/joints.h"
#include "dynamics/layer.h"
#include "dynamics/pairs.h"
#include "dynamics/slots.h"

static void rebuild_body(idem_world *world, uint32_t body) {
    const struct force *force = force_at(world, body);
    *edit_body_links(world, body) = (struct body_links){.first_shape = NO_INDEX, .last_shape = NO_INDEX};
    bitset_put(edit_table(world, CACHE_AWAKE_BODIES), body, body_at(world, body)->awake);
    bitset_put(edit_table(world, CACHE_FORCED_BODIES), body,
               !vec3_is_zero(force->linear) || !vec3_is_zero(force->angular));
}

static idem_status rebuild_shape(idem_world *world, uint32_t shape, idem_error *error) {
    idm_link_shape(world, shape);
    bitset_put(edit_table(world, CACHE_UNPAIRED_SHAPES), shape, shape_at(world, shape)->unpaired != 0);
    const struct body *body = body_at(world, shape_at(world, shape)->body);
    if (body->enabled) {
        struct table *tree = edit_table(world, tree_for(body->type));
        if (!idm_tree_reserve(tree, 1)) {
            return FAIL_MEMORY(error);
        }
        edit_shape_links(world, shape)->leaf = idm_tree_insert(tree, fat_box_at(world, shape), shape);
    }
    return IDEM_OK;
}

idem_status idm_rebuild_dynamics(idem_world *world, idem_error *error) {
    TRY(idm_slots_rebuild(world, error));
    FOR_EACH_BIT (body, table_of(world, CACHE_USED_BODIES)) {
        rebuild_body(world, body);
    }
    FOR_EACH_BIT (shape, table_of(world, CACHE_USED_SHAPES)) {
        TRY(rebuild_shape(world, shape, error));
    }
    FOR_EACH_BIT (joint, table_of(world, CACHE_USED_JOINTS)) {
        idm_joint_link(world, joint);
    }
    FOR_EACH_BIT (body, table_of(world, CACHE_USED_BODIES)) {
        idm_update_figure(world, body);
    }
    FOR_EACH_BIT (joint, table_of(world, CACHE_USED_JOINTS)) {
        idm_update_rigging(world, joint);
    }
    FOR_EACH_BIT (pair, table_of(world, CACHE_USED_PAIRS)) {
        idm_pair_link(world, pair);
    }
    FOR_EACH_BIT (contact, table_of(world, CACHE_USED_CONTACTS)) {
        MUST(idm_contact_link(world, contact), "contacts: two of one pair have the same rank");
        MUST(idm_contact_set_colour(world, contact, contact_at(world, contact)->colour),
             "contacts: two of one body have the same colour");
    }
    return IDEM_OK;
}
