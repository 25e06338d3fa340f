// The narrow phase: brings the contacts of solid pairs up to date.
#include "dynamics/burial.h"
#include "dynamics/field_contacts.h"
#include "dynamics/host_limits.h"
#include "dynamics/pairs.h"
#include "dynamics/seams.h"
#include "dynamics/sinking.h"
#include "dynamics/step.h"
#include "dynamics/swirl.h"
#include "dynamics/team.h"

#define SAME_MANIFOLD FX_RATIO(9, 10) // the cosine between normals at which a compound's contact goes on

// What is deeper than its fall explains came in from the side, unless it is too slow for that: it was put
// there.
static bool has_landed(const idem_world *world, const uint32_t bodies[2], idem_vec3 normal, idem_fx depth) {
    idem_vec3 relative = VEC3_ZERO;
    idem_fx swing = 0;
    for (int side = 0; side < 2; side++) {
        struct motion motion = read_motion(world, bodies[side]);
        relative = vec3_sub(motion.velocity, relative);
        swing += swirl_speed(vec3_length(motion.spin), figure_at(world, bodies[side])->reach);
    }
    idem_fx fall = -vec3_dot(relative, normal);
    int64_t tick = world->tuning.tick_time;
    return fall >= 0 && (depth <= over_time(fall + swing, tick) + world->tuning.margin ||
                         over_time(vec3_length(relative), tick) < depth);
}

// From its solid side, a one-way shape stops what is clear of it, what was on it, and what has just landed.
static bool is_stopped(const idem_world *world, const struct pair_frame *frame,
                       const struct manifold *manifold) {
    const struct pair *pair = pair_at(world, frame->pair);
    idem_vec3 normal = rotate(world->dimensions, &frame->first_shape.rotation, manifold->normal);
    if (!idm_is_solid_from(world, pair->shapes[0], normal) ||
        !idm_is_solid_from(world, pair->shapes[1], vec3_negate(normal))) {
        return false;
    }
    if (least_separation(manifold) > -world->tuning.slop || has_contacts(world, frame->pair)) {
        return true;
    }
    const uint32_t *bodies = pair_links_at(world, frame->pair)->bodies;
    return (pair->flags & PAIR_PASSING) == 0 &&
           has_landed(world, bodies, normal, -least_separation(manifold));
}

static void let_pass(idem_world *world, const struct pair_frame *frame, struct manifold_set *set) {
    int kept = 0;
    bool is_passing = false;
    for (int i = 0; i < set->count; i++) {
        if (is_stopped(world, frame, &set->manifolds[i])) {
            set->manifolds[kept++] = set->manifolds[i];
        } else {
            is_passing |= least_separation(&set->manifolds[i]) < 0;
            set->clearance = 0;
        }
    }
    set->count = kept;
    struct pair *pair = edit_pair(world, frame->pair);
    pair->flags = (pair->flags & ~(uint32_t)PAIR_PASSING) | (is_passing ? PAIR_PASSING : 0U);
}

// The manifold without a contact yet whose normal is most like this contact's, or -1.
static int find_successor(const idem_world *world, const struct pair_frame *frame, uint32_t contact,
                          const struct manifold_set *set, const uint32_t *contacts) {
    if (set->count == 1 && contacts[0] == NO_INDEX && coupling_at(world, contact)->next == NO_INDEX) {
        return 0;
    }
    struct patch3 patch;
    struct load3 load;
    idm_read_contact(world, contact, &patch, &load);
    idem_vec3 normal =
        unrotate(world->dimensions, &frame->first_shape.rotation, direction_from_lanes(patch.normal));
    int best = -1;
    idem_fx best_likeness = SAME_MANIFOLD;
    for (int i = 0; i < set->count; i++) {
        idem_fx likeness = vec3_dot(normal, set->manifolds[i].normal);
        if (contacts[i] == NO_INDEX && likeness > best_likeness) {
            best = i;
            best_likeness = likeness;
        }
    }
    return best;
}

// On terrain, a contact's material is that of the cell that it has come to.
static void follow_feature(idem_world *world, uint32_t contact, uint64_t feature) {
    uint64_t *known = world->dimensions == 2 ? &edit_patch2(world, contact)->feature
                                             : &edit_patch3(world, contact)->feature;
    if (*known != feature) {
        *known = feature;
        idm_update_coupling(world, contact);
    }
}

// A pair's new manifolds, and the contacts that they go on from.
struct renewal {
    struct pair_frame frame;
    uint32_t flags; // the pair's, from before
    uint32_t contacts[MAX_MANIFOLDS];
    struct manifold_set set;
};

// Returns whether every contact goes on, and none is to be made.
static bool match_contacts(const idem_world *world, struct renewal *renewal) {
    const struct manifold_set *set = &renewal->set;
    memset(renewal->contacts, 0xFF, sizeof renewal->contacts);
    int matched = 0;
    bool is_any_lost = false;
    FOR_EACH_CONTACT (contact, world, renewal->frame.pair) {
        int successor =
            set->count == 0 ? -1 : find_successor(world, &renewal->frame, contact, set, renewal->contacts);
        if (successor >= 0) {
            renewal->contacts[successor] = contact;
            matched++;
        }
        is_any_lost |= successor < 0;
    }
    return !is_any_lost && matched == set->count;
}

// Returns whether there were any.
static bool destroy_lost_contacts(idem_world *world, const struct renewal *renewal) {
    bool is_any_lost = false;
    for (uint32_t contact = pair_links_at(world, renewal->frame.pair)->first_contact; contact != NO_INDEX;) {
        uint32_t next = coupling_at(world, contact)->next;
        bool goes_on = false;
        for (int i = 0; i < renewal->set.count; i++) {
            goes_on |= renewal->contacts[i] == contact;
        }
        if (!goes_on) {
            idm_contact_destroy(world, contact);
            is_any_lost = true;
        }
        contact = next;
    }
    return is_any_lost;
}

static idem_status renew_contacts(idem_world *world, struct renewal *renewal) {
    const struct pair_frame *frame = &renewal->frame;
    const struct manifold_set *set = &renewal->set;
    uint32_t *contacts = renewal->contacts;
    uint32_t flags = renewal->flags;
    bool is_changed = destroy_lost_contacts(world, renewal);
    for (int i = 0; i < set->count; i++) {
        bool is_new = contacts[i] == NO_INDEX;
        if (is_new) {
            TRY(idm_contact_create(world, frame->pair, &contacts[i]));
        } else if (flags & PAIR_STALE) {
            idm_update_coupling(world, contacts[i]);
        }
        if (frame->has_terrain) {
            follow_feature(world, contacts[i], set->manifolds[i].feature);
        }
        idm_write_contact(world, contacts[i], frame, &set->manifolds[i], is_new);
        is_changed |= is_new && contact_is_touching(world, contacts[i]);
    }
    if (is_changed || (flags & PAIR_OVER) || (set->count == 0 && (flags & PAIR_TOUCHING))) {
        return append_keyed(world, &world->scratch->changed_pairs, pair_key(world, frame->pair), frame->pair);
    }
    return IDEM_OK;
}

static size_t renewal_size(const struct renewal *renewal) {
    return offsetof(struct renewal, set.manifolds) + (size_t)renewal->set.count * sizeof(struct manifold);
}

// Threads cannot make or destroy contacts, so such a pair waits until they are done.
static idem_status renew_or_defer(idem_world *world, struct renewal *renewal) {
    renewal->flags = pair_at(world, renewal->frame.pair)->flags;
    return match_contacts(world, renewal) || !world->crew
               ? renew_contacts(world, renewal)
               : scratch_append(world, &world->scratch->deferred_pairs, renewal, renewal_size(renewal));
}

// A body that is being forced into something static is swept, however slowly it goes.
static idem_status note_pressed(idem_world *world, const struct form *const forms[2],
                                const struct manifold_set *set) {
    int side = is_static(world, forms[0]->body) ? 1 : 0;
    if (!is_static(world, forms[1 - side]->body)) {
        return IDEM_OK;
    }
    for (int i = 0; i < set->count; i++) {
        if (least_separation(&set->manifolds[i]) < -forms[side]->inner_radius / 4) {
            return append_keyed(world, &world->scratch->pressed, forms[side]->body, 0);
        }
    }
    return IDEM_OK;
}

enum finding { PLAIN, ON_RAMP, BURIED };

static enum finding find_manifolds(idem_world *world, const struct form *const forms[2],
                                   struct renewal *renewal) {
    int dimensions = world->dimensions;
    struct pair_frame *frame = &renewal->frame;
    struct manifold_set *set = &renewal->set;
    const struct pair *record = pair_at(world, frame->pair);
    frame->bodies[0] = body_pose(world, forms[0]->body);
    frame->bodies[1] = body_pose(world, forms[1]->body);
    frame->first_shape = form_pose(dimensions, forms[0], &frame->bodies[0]);
    frame->has_terrain = geometry_is_terrain(&forms[0]->geometry) || geometry_is_terrain(&forms[1]->geometry);
    set->dimensions = dimensions;
    set->margin = world->tuning.margin;
    set->slop = world->tuning.slop;
    set->lead = frame->has_terrain ? idm_lead_on_field(world, record->shapes) : VEC3_ZERO;
    set->count = 0;
    set->clearance = 0;
    bool is_over = (record->flags & PAIR_OVER) != 0;
    bool is_buried = frame->has_terrain && !is_over && idm_hold_if_buried(world, record->shapes, set);
    if (!is_over && !is_buried) {
        struct pose second_shape = form_pose(dimensions, forms[1], &frame->bodies[1]);
        struct pose relative = pose_relative(dimensions, &frame->first_shape, &second_shape);
        world->geometry->collide(&forms[0]->geometry, &forms[1]->geometry, &relative, set);
        if (frame->has_terrain && !idm_ease_if_wedged(world, record->shapes, set)) {
            idm_round_if_rolling(world, record->shapes, set);
        }
    }
    if (forms[0]->one_way || forms[1]->one_way) {
        let_pass(world, frame, set);
    }
    if (!geometry_is_compound(&forms[0]->geometry) && !geometry_is_compound(&forms[1]->geometry)) {
        if (set->count > 0 && !(is_dynamic(world, forms[0]->body) && is_dynamic(world, forms[1]->body)) &&
            idm_is_at_seam(world, frame, &set->manifolds[0])) {
            set->count = 0;
            set->clearance = 0;
        }
    } else if (has_contacts(world, frame->pair) && idm_undo_sinking(world, frame, set) && !is_buried) {
        return ON_RAMP;
    }
    return is_buried ? BURIED : PLAIN;
}

// Sets `will_have_contacts`, since they may be yet to be made.
static idem_status collide_pair(idem_world *world, uint32_t pair, const struct stance *stance,
                                bool *will_have_contacts) {
    const struct tuning *tuning = &world->tuning;
    const struct pair *record = pair_at(world, pair);
    const struct form *const forms[2] = {form_at(world, record->shapes[0]),
                                         form_at(world, record->shapes[1])};
    struct renewal renewal; // too large to zero for every pair
    renewal.frame.pair = pair;
    const struct manifold_set *set = &renewal.set;
    enum finding finding = find_manifolds(world, forms, &renewal);
    *will_have_contacts = set->count > 0;
    size_t pressed_before = world->scratch->pressed.size;
    if (set->count > 0 || has_contacts(world, pair) || (record->flags & PAIR_TOUCHING)) {
        TRY(renew_or_defer(world, &renewal));
        TRY(note_pressed(world, forms, set));
    }
    // Shapes that are apart are left alone for exactly as long as they cannot come within the margin.
    idem_fx allowance = set->count == 0 ? set->clearance - tuning->margin
                                        : fx_min(2 * tuning->slop, thinnest(forms[0], forms[1]) / 16);
    if (set->count > 0 &&
        (!vec3_is_zero(set->lead) || is_loose_field(forms[0]) || is_loose_field(forms[1]))) {
        allowance = fx_min(allowance, field_allowance(tuning));
    }
    allowance = finding == ON_RAMP ? fx_min(allowance, ramp_allowance(tuning)) : allowance;
    allowance = finding == BURIED ? 2 * tuning->slop : allowance; // every fresh hold gives a little
    set_up_to_date(world, pair, stance, world->scratch->pressed.size == pressed_before ? allowance : 0);
    return IDEM_OK;
}

static idem_status update_pair(idem_world *world, uint32_t pair) {
    const uint32_t *bodies = pair_links_at(world, pair)->bodies;
    bool first_awake = is_awake(world, bodies[0]);
    bool second_awake = is_awake(world, bodies[1]);
    if (!first_awake && !second_awake && (pair_at(world, pair)->flags & PAIR_STALE) == 0) {
        bitset_put(edit_table(world, CACHE_ACTIVE_PAIRS), pair, false);
        return IDEM_OK;
    }
    bool is_in_contact = has_contacts(world, pair);
    struct stance stance = stance_of(world, bodies);
    if (is_out_of_date(pair_at(world, pair), &stance)) {
        TRY(require_time(world));
        TRY(collide_pair(world, pair, &stance, &is_in_contact));
    }
    uint32_t sleeper = bodies[first_awake];
    bool wakes = first_awake != second_awake && is_in_contact && is_dynamic(world, sleeper);
    return wakes ? append_index(world, &world->scratch->waking, sleeper) : IDEM_OK;
}

static idem_status update_pairs(idem_world *world, const void *context, uint32_t first, uint32_t end) {
    (void)context;
    FOR_EACH_BIT_IN_WORDS (pair, table_of(world, CACHE_ACTIVE_PAIRS), first, end) {
        TRY(update_pair(world, pair));
    }
    return IDEM_OK;
}

idem_status idm_update_contacts(idem_world *world) {
    TRY(share_loop(world, table_of(world, CACHE_ACTIVE_PAIRS)->count, 2, update_pairs, NULL));
    const struct buffer *deferred = &world->scratch->deferred_pairs;
    for (size_t at = 0; at < deferred->size;) {
        struct renewal renewal;
        memcpy(&renewal, deferred->data + at, offsetof(struct renewal, set.manifolds));
        memcpy(&renewal, deferred->data + at, renewal_size(&renewal));
        at += renewal_size(&renewal);
        TRY(renew_contacts(world, &renewal));
    }
    return IDEM_OK;
}
