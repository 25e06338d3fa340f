// Turns what pairs of shapes do into what bodies do: touch and part, hit, land, enter and leave.
#include "dynamics/events.h"
#include "dynamics/pairs.h"
#include "dynamics/scratch.h"
#include "dynamics/step.h"

// Whether two pairs, seen from the same body, are with the same other body, sensor or zone.
static bool is_same_meeting(const idem_world *world, uint32_t end, uint32_t other_end) {
    uint32_t sensor = pair_at(world, end / 2)->flags & PAIR_SENSOR;
    if (sensor != (pair_at(world, other_end / 2)->flags & PAIR_SENSOR)) {
        return false;
    }
    if (!sensor) {
        return other_body(world, end) == other_body(world, other_end);
    }
    uint32_t shape = other_shape(world, end);
    uint32_t other = other_shape(world, other_end);
    uint64_t zone = shape_at(world, shape)->spec.zone;
    return other_end % 2 == 1 && (shape == other || (zone != 0 && zone == shape_at(world, other)->spec.zone));
}

// Whether another pair already stands for the same meeting.
static bool is_met_otherwise(const idem_world *world, uint32_t pair) {
    const uint32_t *bodies = pair_links_at(world, pair)->bodies;
    bool is_sensor = (pair_at(world, pair)->flags & PAIR_SENSOR) != 0;
    uint32_t side = is_sensor || !is_dynamic(world, bodies[0]); // a body that has few pairs
    FOR_EACH_SHAPE (shape, world, bodies[side]) {
        FOR_EACH_PAIR (end, world, shape) {
            if (end / 2 != pair && (pair_at(world, end / 2)->flags & PAIR_TOUCHING) &&
                is_same_meeting(world, 2 * pair + side, end)) {
                return true;
            }
        }
    }
    return false;
}

static idem_event event_between(const idem_world *world, idem_event_type type, uint32_t pair,
                                uint64_t feature) {
    const uint32_t *shapes = pair_at(world, pair)->shapes;
    return (idem_event){.type = type,
                        .a = idm_party_of(world, shapes, 0, feature),
                        .b = idm_party_of(world, shapes, 1, feature),
                        .zone = shape_at(world, shapes[0])->spec.zone};
}

// At the middle of the points that are as near as the nearest.
static idem_event event_at_contact(const idem_world *world, idem_event_type type, uint32_t contact) {
    struct patch3 patch;
    struct load3 load;
    idm_read_contact(world, contact, &patch, &load);
    idem_event event = event_between(world, type, contact_at(world, contact)->pair, patch.feature);
    int nearest = 0;
    for (int i = 1; i < patch.point_count; i++) {
        nearest = load.gaps[i] < load.gaps[nearest] ? i : nearest;
    }
    idem_vec3 first = idm_patch_point(world, contact, &patch, nearest);
    idem_vec3 sum = VEC3_ZERO;
    int count = 1;
    for (int i = 0; i < patch.point_count; i++) {
        if (i != nearest && load.gaps[i] - load.gaps[nearest] <= world->tuning.solver.touch_gap) {
            sum = vec3_add(sum, vec3_sub(idm_patch_point(world, contact, &patch, i), first));
            count++;
        }
    }
    event.point = vec3_add(first, (idem_vec3){sum.x / count, sum.y / count, sum.z / count});
    event.normal = direction_from_lanes(patch.normal);
    event.speed = type == IDEM_EVENT_HIT ? speed_from_lanes(&world->tuning, load.strike) : 0;
    return event;
}

static uint32_t touching_contact(const idem_world *world, uint32_t pair) {
    FOR_EACH_CONTACT (contact, world, pair) {
        if (contact_is_touching(world, contact)) {
            return contact;
        }
    }
    return NO_INDEX;
}

// Returns whether there is an event.
static bool set_touching(idem_world *world, uint32_t pair, bool touching, idem_event *event) {
    uint32_t flags = pair_at(world, pair)->flags;
    if (((flags & PAIR_TOUCHING) != 0) == touching) {
        return false;
    }
    edit_pair(world, pair)->flags ^= PAIR_TOUCHING;
    if (is_met_otherwise(world, pair)) {
        return false;
    }
    if (flags & PAIR_SENSOR) {
        *event = event_between(world, touching ? IDEM_EVENT_ENTER : IDEM_EVENT_LEAVE, pair, IDEM_NO_FEATURE);
    } else {
        *event = touching ? event_at_contact(world, IDEM_EVENT_TOUCH, touching_contact(world, pair))
                          : event_between(world, IDEM_EVENT_PART, pair, IDEM_NO_FEATURE);
    }
    return true;
}

// Beginnings go first, so that passing from one shape to the next is neither a parting nor a touch.
idem_status idm_settle_changed_pairs(idem_world *world, touch_test *are_touching) {
    struct buffer *changed = &world->scratch->changed_pairs;
    size_t count = sort_buffer(changed);
    const struct keyed *pairs = ITEMS(*changed, struct keyed);
    for (size_t turn = 0; turn < 2 * count; turn++) {
        bool touching = turn < count;
        size_t i = touching ? turn : turn - count;
        uint32_t pair = (uint32_t)pairs[i].item;
        if ((i > 0 && pairs[i - 1].item == pair) || are_touching(world, pair) != touching) {
            continue;
        }
        idem_event event;
        if (set_touching(world, pair, touching, &event)) {
            TRY(idm_report(world, &event));
        }
        if (!touching && (pair_at(world, pair)->flags & PAIR_OVER)) {
            idm_pair_destroy(world, pair);
        }
    }
    changed->size = 0;
    return IDEM_OK;
}

static bool has_touching_contact(const idem_world *world, uint32_t pair) {
    return touching_contact(world, pair) != NO_INDEX;
}

static int32_t strike_of(const idem_world *world, uint32_t contact) {
    return world->dimensions == 2 ? load2_at(world, contact)->strike : load3_at(world, contact)->strike;
}

static idem_status report_hardest_hit(idem_world *world, uint32_t pair) {
    uint32_t hardest = pair_links_at(world, pair)->first_contact;
    FOR_EACH_CONTACT (contact, world, pair) {
        hardest = strike_of(world, contact) > strike_of(world, hardest) ? contact : hardest;
    }
    const uint32_t *bodies = pair_links_at(world, pair)->bodies;
    bool was_solved = is_awake(world, bodies[0]) || is_awake(world, bodies[1]);
    if (hardest == NO_INDEX || !was_solved || strike_of(world, hardest) == 0) {
        return IDEM_OK;
    }
    idem_event event = event_at_contact(world, IDEM_EVENT_HIT, hardest);
    return idm_report(world, &event);
}

// ---- Landings. The solver has run, but bodies still have the velocities that they came with.

#define UNDERFOOT FX_RATIO(1, 2) // the least upward part of the normal of what a body can land on

// The first contact of a pair that touches now, and has the body on this side of it above the other.
static uint32_t contact_underfoot(const idem_world *world, uint32_t end, idem_vec3 down) {
    FOR_EACH_CONTACT (contact, world, end / 2) {
        struct patch3 patch;
        struct load3 load;
        idm_read_contact(world, contact, &patch, &load);
        idem_fx fall = vec3_dot(direction_from_lanes(patch.normal), down);
        if (load.touching && (end % 2 == 0 ? fall : -fall) > UNDERFOOT) {
            return contact;
        }
    }
    return NO_INDEX;
}

// A body that is on something already slides or topples onto the next thing. Of several shapes that come down
// on one body at once, the first stands for all.
static bool is_first_landing(const idem_world *world, uint32_t own_end, idem_vec3 down) {
    FOR_EACH_SHAPE (shape, world, pair_links_at(world, own_end / 2)->bodies[own_end % 2]) {
        FOR_EACH_PAIR (end, world, shape) {
            bool is_old = (pair_at(world, end / 2)->flags & PAIR_TOUCHING) != 0;
            bool is_rival = other_body(world, end) == other_body(world, own_end) &&
                            pair_key(world, end / 2) < pair_key(world, own_end / 2);
            if ((is_old || is_rival) && contact_underfoot(world, end, down) != NO_INDEX) {
                return false;
            }
        }
    }
    return true;
}

static idem_vec3 velocity_at(const idem_world *world, uint32_t body, idem_vec3 point) {
    struct motion motion = read_motion(world, body);
    return point_velocity(&motion, point);
}

// It must have been falling itself: what is bumped from below has not landed.
static idem_status report_landing(idem_world *world, uint32_t end, idem_vec3 gravity_way) {
    uint32_t body = pair_links_at(world, end / 2)->bodies[end % 2];
    idem_fx least_speed = 5 * world->tuning.sleep_speed;
    idem_vec3 down = body_at(world, body)->gravity_scale < 0 ? vec3_negate(gravity_way) : gravity_way;
    if (!is_dynamic(world, body) || vec3_dot(read_motion(world, body).velocity, down) < least_speed) {
        return IDEM_OK;
    }
    uint32_t contact = contact_underfoot(world, end, down);
    if (contact == NO_INDEX || !is_first_landing(world, end, down)) {
        return IDEM_OK;
    }
    idem_event event = event_at_contact(world, IDEM_EVENT_LAND, contact);
    if (end % 2 == 1) {
        event = (idem_event){.type = IDEM_EVENT_LAND,
                             .a = event.b,
                             .b = event.a,
                             .point = event.point,
                             .normal = vec3_negate(event.normal)};
    }
    event.speed = idem_vec3_dot(idem_vec3_sub(read_motion(world, body).velocity,
                                              velocity_at(world, other_body(world, end), event.point)),
                                event.normal);
    return event.speed < least_speed ? IDEM_OK : idm_report(world, &event);
}

idem_status idm_report_touches(idem_world *world) {
    struct scratch *scratch = world->scratch;
    for (size_t i = 0; i < ITEM_COUNT(scratch->notable, uint32_t); i++) {
        uint32_t pair = contact_at(world, ITEMS(scratch->notable, uint32_t)[i])->pair;
        TRY(append_keyed(world, &scratch->changed_pairs, pair_key(world, pair), pair));
    }
    size_t count = sort_buffer(&scratch->changed_pairs);
    const struct keyed *pairs = ITEMS(scratch->changed_pairs, struct keyed);
    idem_vec3 down = idem_vec3_normalize(settings_at(world, 0)->gravity);
    for (size_t i = 0; i < count; i++) {
        uint32_t pair = (uint32_t)pairs[i].item;
        if (i > 0 && pair == pairs[i - 1].item) {
            continue;
        }
        TRY(report_hardest_hit(world, pair));
        for (uint32_t side = 0; side < 2 && (pair_at(world, pair)->flags & PAIR_TOUCHING) == 0; side++) {
            TRY(report_landing(world, 2 * pair + side, down));
        }
    }
    return idm_settle_changed_pairs(world, has_touching_contact);
}

idem_status idm_reserve_partings(idem_world *world, uint32_t body, uint32_t shape) {
    struct table *pending = edit_table(world, TABLE_PENDING_EVENTS);
    uint32_t count = 0;
    for (uint32_t each = shape == NO_INDEX ? body_links_at(world, body)->first_shape : shape;
         each != NO_INDEX; each = shape == NO_INDEX ? shape_links_at(world, each)->next : NO_INDEX) {
        FOR_EACH_PAIR (end, world, each) {
            count += (pair_at(world, end / 2)->flags & PAIR_TOUCHING) != 0;
        }
    }
    world->scratch->partners.size = 0;
    bool has_room =
        idm_table_reserve(pending, pending->count + count) &&
        idm_buffer_reserve(&world->scratch->partners, &world->store.allocator, count * sizeof(struct keyed));
    return has_room ? IDEM_OK : FAIL_MEMORY(&world->error);
}

// The order of a shape's list is a cache's, so partings are put in the order of their keys.
void idm_part_from_all(idem_world *world, uint32_t shape) {
    struct keyed *touching = ITEMS(world->scratch->partners, struct keyed);
    size_t count = 0;
    FOR_EACH_PAIR (end, world, shape) {
        if (pair_at(world, end / 2)->flags & PAIR_TOUCHING) {
            touching[count++] = (struct keyed){other_shape(world, end), end / 2};
        }
    }
    idm_sort_keyed(touching, count);
    struct table *pending = edit_table(world, TABLE_PENDING_EVENTS);
    for (size_t i = 0; i < count; i++) {
        idem_event event;
        if (set_touching(world, (uint32_t)touching[i].item, false, &event)) {
            idm_table_set_count(pending, pending->count + 1);
            *(idem_event *)table_write(pending, pending->count - 1) = event;
        }
    }
    while (shape_links_at(world, shape)->first_end != NO_INDEX) {
        idm_pair_destroy(world, shape_links_at(world, shape)->first_end / 2);
    }
}
