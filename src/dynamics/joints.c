// Puts joints into their bodies' lists and takes them out, and breaks those that bore too much.
#include "dynamics/joints.h"

#include "dynamics/bodies.h"
#include "dynamics/broad_phase.h"
#include "dynamics/events.h"
#include "dynamics/scratch.h"
#include "dynamics/sleep.h"
#include "dynamics/slots.h"
#include "dynamics/step.h"

void idm_joint_link(idem_world *world, uint32_t joint) {
    struct joint_links *links = edit_joint_links(world, joint);
    for (uint32_t side = 0; side < 2; side++) {
        uint32_t body = joint_at(world, joint)->bodies[side];
        links->bodies[side] = body;
        if (body != NO_INDEX) {
            uint32_t first = body_links_at(world, body)->first_joint;
            links->next[side] = first;
            if (first != 0) {
                edit_joint_links(world, (first - 1) / 2)->previous[(first - 1) % 2] = 2 * joint + side + 1;
            }
            edit_body_links(world, body)->first_joint = 2 * joint + side + 1;
        }
    }
    bitset_put(edit_table(world, CACHE_ACTIVE_JOINTS), joint, true);
}

static void unlink_end(idem_world *world, const struct joint_links *links, int side) {
    uint32_t previous = links->previous[side];
    uint32_t next = links->next[side];
    *(previous == 0 ? &edit_body_links(world, links->bodies[side])->first_joint
                    : &edit_joint_links(world, (previous - 1) / 2)->next[(previous - 1) % 2]) = next;
    if (next != 0) {
        edit_joint_links(world, (next - 1) / 2)->previous[(next - 1) % 2] = previous;
    }
}

// A body's reach takes in its anchors, and what it meets depends on its joints.
static void refit_bodies(idem_world *world, const uint32_t bodies[2]) {
    for (int side = 0; side < 2; side++) {
        uint32_t body = bodies[side];
        if (body == NO_INDEX || is_static(world, body)) {
            continue;
        }
        idm_reshape_body(world, body, body_at(world, body)->type, &body_at(world, body)->mass);
        FOR_EACH_SHAPE (shape, world, body) {
            idm_unpair_shape(world, shape);
        }
    }
}

static void rouse_bodies(idem_world *world, const uint32_t bodies[2]) {
    for (int side = 0; side < 2; side++) {
        if (is_live_dynamic(world, bodies[side])) {
            idm_rouse(world, bodies[side]);
        }
    }
}

void idm_joint_changed(idem_world *world, uint32_t joint, bool is_reshaped) {
    if (is_reshaped) {
        refit_bodies(world, joint_at(world, joint)->bodies);
    }
    idm_update_rigging(world, joint);
    rouse_bodies(world, joint_at(world, joint)->bodies);
}

void idm_joint_destroy(idem_world *world, uint32_t joint) {
    const struct joint_links links = *joint_links_at(world, joint);
    for (int side = 0; side < 2; side++) {
        if (links.bodies[side] != NO_INDEX) {
            unlink_end(world, &links, side);
        }
    }
    idm_slot_free(world, JOINT_SLOTS, joint);
    refit_bodies(world, links.bodies);
    rouse_bodies(world, links.bodies);
}

void idm_destroy_joints_of(idem_world *world, uint32_t body) {
    while (has_joints(world, body)) {
        idm_joint_destroy(world, (body_links_at(world, body)->first_joint - 1) / 2);
    }
}

void idm_wake_joined(idem_world *world, uint32_t body) {
    FOR_EACH_JOINT (end, world, body) {
        if (is_live_dynamic(world, joined_body(world, end))) {
            idm_rouse(world, joined_body(world, end));
        }
    }
}

bool idm_are_held_apart(const idem_world *world, uint32_t body, uint32_t other) {
    if (!has_joints(world, body) || !has_joints(world, other)) {
        return false;
    }
    bool walks_other = is_static(world, body); // whose list may be very long
    FOR_EACH_JOINT (end, world, walks_other ? other : body) {
        if (joined_body(world, end) == (walks_other ? body : other) &&
            !joint_at(world, end / 2)->spec.collide) {
            return true;
        }
    }
    return false;
}

// ---- Within a step

static bool is_stirring(const idem_world *world, const uint32_t bodies[2]) {
    bool is_enabled =
        body_at(world, bodies[1])->enabled && (bodies[0] == NO_INDEX || body_at(world, bodies[0])->enabled);
    return is_enabled &&
           (is_awake(world, bodies[1]) || (bodies[0] != NO_INDEX && is_awake(world, bodies[0])));
}

// Dynamic bodies wake each other by themselves, but a kinematic one may have begun to move.
void idm_wake_joined_bodies(idem_world *world) {
    FOR_EACH_BIT (joint, table_of(world, CACHE_ACTIVE_JOINTS)) {
        const uint32_t *bodies = joint_links_at(world, joint)->bodies;
        for (int side = 0; side < 2; side++) {
            if (bodies[side] != NO_INDEX && !is_awake(world, bodies[side]) &&
                is_dynamic(world, bodies[side]) && is_stirring(world, bodies)) {
                idm_wake_island(world, bodies[side]);
            }
        }
    }
}

static bool exceeds(const int32_t v[3], int32_t bound) {
    return (int64_t)v[0] * v[0] + (int64_t)v[1] * v[1] + (int64_t)v[2] * v[2] > (int64_t)bound * bound;
}

idem_status idm_break_joints(idem_world *world) {
    const struct buffer *links = &world->scratch->joint_links;
    for (size_t i = 0; i < ITEM_COUNT(*links, struct link); i++) {
        uint32_t joint = ITEMS(*links, struct link)[i].index;
        const struct joint_links *cache = joint_links_at(world, joint);
        const struct joint_load *load = joint_load_at(world, joint);
        if (cache->is_breakable && (exceeds(load->force, cache->break_impulses[0]) ||
                                    exceeds(load->torque, cache->break_impulses[1]))) {
            TRY(idm_report(world, &(idem_event){.type = IDEM_EVENT_BREAK,
                                                .a = idm_body_party(world, cache->bodies[0]),
                                                .b = idm_body_party(world, cache->bodies[1]),
                                                .point = idm_joint_frame(world, joint, 1).position,
                                                .joint = joint_handle(world, joint),
                                                .joint_owner = joint_at(world, joint)->spec.owner}));
            TRY(append_index(world, &world->scratch->broken_joints, joint));
        }
    }
    // Only now: the end of one joint changes the rigging of the others on its bodies.
    const struct buffer *broken = &world->scratch->broken_joints;
    for (size_t i = 0; i < ITEM_COUNT(*broken, uint32_t); i++) {
        idm_joint_destroy(world, ITEMS(*broken, uint32_t)[i]);
    }
    return IDEM_OK;
}
