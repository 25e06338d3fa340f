// Finds the group of bodies that each impact reaches, and has it solved.
#include "dynamics/impacts.h"

#include "dynamics/pairs.h"
#include "dynamics/solver.h"

#define MAX_STOPPED_CONTACTS 12 // of a group that is worth solving for an impact without a bounce

enum body_mark { UNSEEN, QUEUED, GROUPED, CROWDED };

struct flood {
    uint32_t body_count, contact_count;
    uint32_t bodies[MAX_GROUP_CONTACTS + 1];
    struct keyed contacts[MAX_GROUP_CONTACTS];
};

static uint8_t *mark_of(const idem_world *world, uint32_t body) {
    return &ITEMS(world->scratch->impact_marks, uint8_t)[mover_of(world, body)];
}

static void add_body(const idem_world *world, struct flood *flood, uint32_t body) {
    flood->bodies[flood->body_count++] = body;
    *mark_of(world, body) = QUEUED;
}

// Returns false if that shows the group to be too large.
static bool add_contacts(const idem_world *world, struct flood *flood, uint32_t pair, uint32_t other) {
    uint8_t mark = is_dynamic(world, other) && is_awake(world, other) ? *mark_of(world, other) : QUEUED;
    if (mark == GROUPED) {
        return true;
    }
    FOR_EACH_CONTACT (contact, world, pair) {
        if (mark == CROWDED || flood->contact_count == MAX_GROUP_CONTACTS) {
            return false;
        }
        flood->contacts[flood->contact_count++].item = contact;
    }
    if (mark == UNSEEN) {
        add_body(world, flood, other);
    }
    return true;
}

static bool add_neighbours(const idem_world *world, struct flood *flood, uint32_t body) {
    *mark_of(world, body) = GROUPED;
    FOR_EACH_SHAPE (shape, world, body) {
        FOR_EACH_PAIR (end, world, shape) {
            if (has_contacts(world, end / 2) &&
                !add_contacts(world, flood, end / 2, other_body(world, end))) {
                return false;
            }
        }
    }
    return true;
}

// Whatever the order of the search, it finds all of a small group, or that the group is a crowd.
static bool flood_from(const idem_world *world, uint32_t body, struct flood *flood) {
    flood->body_count = flood->contact_count = 0;
    add_body(world, flood, body);
    for (uint32_t i = 0; i < flood->body_count; i++) {
        if (!add_neighbours(world, flood, flood->bodies[i])) {
            for (uint32_t j = 0; j < flood->body_count; j++) {
                *mark_of(world, flood->bodies[j]) = CROWDED;
            }
            return false;
        }
    }
    for (uint32_t i = 0; i < flood->contact_count; i++) {
        flood->contacts[i].key = contact_key(world, (uint32_t)flood->contacts[i].item);
    }
    idm_sort_keyed(flood->contacts, flood->contact_count);
    return true;
}

static uint32_t lane_of_body(const idem_world *world, uint32_t body) {
    return lane_of_mover(world, mover_of(world, body));
}

static idem_status solve_group(idem_world *world, const struct solver_job *job, const struct flood *flood,
                               bool is_whole) {
    struct impact_group group;
    group.only_bounces = !is_whole || flood->contact_count > MAX_STOPPED_CONTACTS;
    group.body_count = flood->body_count;
    group.contact_count = flood->contact_count;
    for (uint32_t i = 0; i < flood->body_count; i++) {
        group.lanes[i] = lane_of_body(world, flood->bodies[i]);
        group.masses[i] = dynamic_mass(world, flood->bodies[i]);
        group.only_bounces |= group.lanes[i] <= job->jointed_count;
    }
    bool bounces = false;
    for (uint32_t i = 0; i < flood->contact_count; i++) {
        uint32_t contact = (uint32_t)flood->contacts[i].item;
        const struct coupling *coupling = coupling_at(world, contact);
        group.seats[i] = (struct solver_seat){
            contact, {lane_of_body(world, coupling->bodies[0]), lane_of_body(world, coupling->bodies[1])}};
        bounces |= coupling->restitution > 0;
    }
    if (group.only_bounces && !bounces) {
        return IDEM_OK;
    }
    (world->dimensions == 2 ? idm_solve_impacts2 : idm_solve_impacts3)(job, &group);
    for (uint32_t i = 0; i < group.contact_count; i++) {
        if (group.strikes[i] > 0) {
            TRY(append_keyed(world, &world->scratch->struck, (uint64_t)group.strikes[i],
                             group.seats[i].contact));
        }
    }
    return IDEM_OK;
}

// To solve a whole pile would cost too much, so there each pair bounces as if it were alone.
static idem_status bounce_in_crowds(idem_world *world, const struct solver_job *job) {
    struct buffer *crowded = &world->scratch->crowded;
    size_t count = sort_buffer(crowded);
    const struct keyed *contacts = ITEMS(*crowded, struct keyed);
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && contacts[i].key == contacts[i - 1].key) {
            continue;
        }
        struct flood alone;
        alone.body_count = 0;
        alone.contact_count = 1;
        alone.contacts[0] = contacts[i];
        for (int side = 0; side < 2; side++) {
            uint32_t body = coupling_at(world, (uint32_t)contacts[i].item)->bodies[side];
            if (is_dynamic(world, body) && is_awake(world, body)) {
                alone.bodies[alone.body_count++] = body;
            }
        }
        TRY(solve_group(world, job, &alone, false));
    }
    return IDEM_OK;
}

idem_status idm_resolve_impacts(idem_world *world, const struct solver_job *job) {
    struct scratch *scratch = world->scratch;
    size_t count = ITEM_COUNT(scratch->notable, uint32_t);
    scratch->struck.size = scratch->crowded.size = 0;
    if (count == 0) {
        return IDEM_OK;
    }
    TRY(scratch_resize(world, &scratch->impact_marks, ITEM_COUNT(scratch->movers, struct mover), 1));
    memset(scratch->impact_marks.data, UNSEEN, scratch->impact_marks.size);
    for (size_t i = 0; i < count; i++) {
        uint32_t contact = ITEMS(scratch->notable, uint32_t)[i];
        const struct coupling *coupling = coupling_at(world, contact);
        uint32_t body = coupling->bodies[is_dynamic(world, coupling->bodies[0]) ? 0 : 1];
        struct flood flood;
        if (!is_awake(world, body)) {
            continue;
        }
        if (*mark_of(world, body) == UNSEEN && flood_from(world, body, &flood)) {
            TRY(solve_group(world, job, &flood, true));
        } else if (*mark_of(world, body) == CROWDED && coupling->restitution > 0) {
            TRY(append_keyed(world, &scratch->crowded, contact_key(world, contact), contact));
        }
    }
    return bounce_in_crowds(world, job);
}

idem_status idm_record_impacts(idem_world *world) {
    const struct buffer *struck = &world->scratch->struck;
    bool is_flat = world->dimensions == 2;
    for (size_t i = 0; i < ITEM_COUNT(*struck, struct keyed); i++) {
        uint32_t contact = (uint32_t)ITEMS(*struck, struct keyed)[i].item;
        int32_t speed = (int32_t)ITEMS(*struck, struct keyed)[i].key;
        int32_t *strike = is_flat ? &edit_load2(world, contact)->strike : &edit_load3(world, contact)->strike;
        *strike = speed > world->tuning.solver.hit_speed && speed > *strike ? speed : *strike;
        *(is_flat ? &edit_load2(world, contact)->touching : &edit_load3(world, contact)->touching) = 1;
        TRY(append_index(world, &world->scratch->notable, contact));
    }
    return IDEM_OK;
}
