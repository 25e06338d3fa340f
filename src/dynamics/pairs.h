// The life of pairs and their contacts.
#ifndef IDEM_DYNAMICS_PAIRS_H
#define IDEM_DYNAMICS_PAIRS_H

#include "dynamics/motion.h"

// ---- Pairs (pairs.c)

static inline bool filters_meet(const idem_filter *a, const idem_filter *b) {
    return (a->layers & b->mask) != 0 && (b->layers & a->mask) != 0;
}

// Whether two shapes may be a pair, wherever they are.
bool idm_may_pair(const idem_world *world, uint32_t shape, uint32_t other);

// The same but for joints, so it reads no cache.
bool idm_filters_allow(const idem_world *world, uint32_t shape, uint32_t other);

idem_status idm_pair_create(idem_world *world, uint32_t shape, uint32_t other, uint32_t *pair);

// Puts a pair that is in the state into the caches.
void idm_pair_link(idem_world *world, uint32_t pair);

// Silently: its parting, if any, has been seen to.
void idm_pair_destroy(idem_world *world, uint32_t pair);

uint32_t idm_pair_find(const idem_world *world, uint32_t shape, uint32_t other); // or NO_INDEX

static inline void activate_pair(idem_world *world, uint32_t pair) {
    bool is_sensor = (pair_at(world, pair)->flags & PAIR_SENSOR) != 0;
    bitset_put(edit_table(world, is_sensor ? CACHE_ACTIVE_SENSORS : CACHE_ACTIVE_PAIRS), pair, true);
}

static inline void make_pair_stale(idem_world *world, uint32_t pair) {
    edit_pair(world, pair)->flags |= PAIR_STALE;
    activate_pair(world, pair);
}

void idm_make_pairs_stale(idem_world *world, uint32_t shape);

// Where two bodies are from each other, and how much they have turned: see struct pair.
struct stance {
    uint32_t turned, offset[3];
};

ALWAYS_INLINE struct stance stance_of(const idem_world *world, const uint32_t bodies[2]) {
    const struct tuning *tuning = &world->tuning;
    if (world->dimensions == 2) {
        const struct motion2 *a = motion2_at(world, bodies[0]);
        const struct motion2 *b = motion2_at(world, bodies[1]);
        return (struct stance){a->turned + b->turned,
                               {drift_from_distance(tuning, b->position.x - a->position.x),
                                drift_from_distance(tuning, b->position.y - a->position.y), 0}};
    }
    const struct motion3 *a = motion3_at(world, bodies[0]);
    const struct motion3 *b = motion3_at(world, bodies[1]);
    return (struct stance){a->turned + b->turned,
                           {drift_from_distance(tuning, b->position.x - a->position.x),
                            drift_from_distance(tuning, b->position.y - a->position.y),
                            drift_from_distance(tuning, b->position.z - a->position.z)}};
}

ALWAYS_INLINE bool is_out_of_date(const struct pair *pair, const struct stance *stance) {
    uint64_t drift = (uint32_t)(stance->turned - pair->turned);
    for (int axis = 0; axis < 3; axis++) {
        drift += i64_magnitude(i32_from_bits(stance->offset[axis] - pair->offset[axis]));
    }
    return (pair->flags & PAIR_STALE) != 0 || drift >= pair->allowance;
}

// Notes that the pair was looked at, and that the answer holds while it drifts by less than `allowance`.
static inline void set_up_to_date(idem_world *world, uint32_t index, const struct stance *stance,
                                  idem_fx allowance) {
    struct pair *pair = edit_pair(world, index);
    idem_fx most = (idem_fx)MAX_ALLOWANCE << (32 - DRIFT_BITS + world->tuning.unit_shift);
    pair->flags &= ~(uint32_t)PAIR_STALE;
    pair->allowance = drift_from_distance(&world->tuning, fx_clamp(allowance, 0, most));
    pair->turned = stance->turned;
    memcpy(pair->offset, stance->offset, sizeof pair->offset);
}

// Whether a direction out of a shape, in the world's frame, is on a side from which the shape is solid.
bool idm_is_solid_from(const idem_world *world, uint32_t shape, idem_vec3 normal);

// ---- Ignored bodies (ignored.c)

bool idm_is_ignored(const idem_world *world, uint32_t body, uint32_t other);

// When adding, the table must have room for one more.
void idm_set_ignored(idem_world *world, uint32_t body, uint32_t other, bool ignored);
void idm_forget_ignored(idem_world *world, uint32_t body);

// ---- Contacts (contacts.c)

// It has no patch and no colour yet.
idem_status idm_contact_create(idem_world *world, uint32_t pair, uint32_t *contact);

// Puts a contact that is in the state into its pair's list. False if its rank is taken.
bool idm_contact_link(idem_world *world, uint32_t contact);

// Gives the contact a colour. False if one of its bodies has that already.
bool idm_contact_set_colour(idem_world *world, uint32_t contact, uint32_t colour);

void idm_contact_destroy(idem_world *world, uint32_t contact);
void idm_destroy_contacts(idem_world *world, uint32_t pair);

#define BUCKETS_A_COLOUR MANIFOLD_MAX_POINTS

static inline uint32_t bucket_of(uint32_t colour, int32_t point_count) {
    return colour * BUCKETS_A_COLOUR + (uint32_t)point_count - 1;
}

// ---- Couplings (coupling.c)

void idm_update_coupling(idem_world *world, uint32_t contact);

// 0 for any other body, and for NO_INDEX.
static inline idem_fx dynamic_mass(const idem_world *world, uint32_t body) {
    return body != NO_INDEX && is_dynamic(world, body) ? body_at(world, body)->mass.mass : 0;
}

// Of a change in two bodies' relative velocity, from their dynamic masses; Q1.30.
int32_t idm_share_of_first(idem_fx first, idem_fx second);

// A length over a body's 2^reach_shift, as Q1.30; 0 for a static body.
ALWAYS_INLINE int32_t over_reach(const struct figure *figure, idem_fx length) {
    idem_fx whole = figure->reach == 0 ? 0 : INT64_C(1) << figure->reach_shift;
    return (int32_t)times_power_of_two(fx_clamp(length, -whole, whole), UNIT_BITS - figure->reach_shift);
}

// For a 3D patch whose points lie `radius` from their centre.
void idm_set_twist(const idem_world *world, const struct coupling *coupling, idem_fx radius,
                   struct patch3 *patch);

// ---- Patches (patches.c). Both dimensions are handled in the records of 3D.

void idm_read_contact(const idem_world *world, uint32_t contact, struct patch3 *patch, struct load3 *load);

static inline idem_fx least_separation(const struct manifold *manifold) {
    idem_fx least = manifold->points[0].separation;
    for (int i = 1; i < manifold->point_count; i++) {
        least = fx_min(least, manifold->points[i].separation);
    }
    return least;
}

// A pair's manifolds are in the frame of its first shape.
struct pair_frame {
    uint32_t pair;
    struct pose bodies[2], first_shape;
    bool has_terrain;
};

// Sets a contact from a manifold. Points that it had before keep their impulses, unless it `is_new`.
void idm_write_contact(idem_world *world, uint32_t contact, const struct pair_frame *frame,
                       const struct manifold *manifold, bool is_new);

// In the world's frame.
idem_vec3 idm_patch_point(const idem_world *world, uint32_t contact, const struct patch3 *patch, int point);

static inline idem_vec3 direction_from_lanes(const int32_t v[3]) {
    return (idem_vec3){(idem_fx)v[0] * 4, (idem_fx)v[1] * 4, (idem_fx)v[2] * 4};
}

static inline bool contact_is_touching(const idem_world *world, uint32_t contact) {
    return (world->dimensions == 2 ? load2_at(world, contact)->touching
                                   : load3_at(world, contact)->touching) != 0;
}

#endif
