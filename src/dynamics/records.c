// Describes the tables of the world.
#include "dynamics/records.h"

#include "dynamics/broad_phase.h"
#include "dynamics/rods.h"
#include "idem/particles.h"

#define BYTE_FIELD(record, member, high) RANGE_FIELD(record, member, FIELD_U8, 0, high)
#define WORDS_FIELD(record, member, bound) RANGE_FIELD(record, member, FIELD_I32, -(bound), bound)
#define UNIT_WORDS ((1 << UNIT_BITS) + 64)
#define STORED_SPEED (MAX_SPEED + FX_ONE)
#define STORED_DRAG (MAX_IMPULSE + 64) // shortening to a circle rounds

static const struct field settings_fields[] = {
    RANGE_FIELD(struct settings, dimensions, FIELD_U32, 2, 3),
    ANY_FIELD(struct settings, revision, FIELD_U32),
    RANGE_FIELD(struct settings, tick_rate, FIELD_U32, 10, 1000),
    RANGE_FIELD(struct settings, substeps, FIELD_U32, 1, 64),
    FLAG_FIELD(struct settings, sleep),
    RANGE_FIELD(struct settings, max_bodies, FIELD_U32, 1, MAX_OBJECTS),
    RANGE_FIELD(struct settings, max_shapes, FIELD_U32, 1, MAX_OBJECTS),
    RANGE_FIELD(struct settings, max_pairs, FIELD_U32, 1, MAX_OBJECTS),
    RANGE_FIELD(struct settings, max_contacts, FIELD_U32, 1, MAX_OBJECTS),
    RANGE_FIELD(struct settings, max_joints, FIELD_U32, 1, MAX_OBJECTS),
    RANGE_FIELD(struct settings, max_particles, FIELD_U32, 1, IDEM_MAX_PARTICLES),
    RANGE_FIELD(struct settings, max_rod_points, FIELD_U32, 1, MAX_ROD_POINTS),
    RANGE_FIELD(struct settings, units_per_metre, FIELD_FX, FX_ONE / 64, FX_INT(1024)),
    VECTOR_FIELD(struct settings, gravity, FIELD_METRES | FIELD_SPATIAL, MAX_GRAVITY),
    RANGE_FIELD(struct settings, bounce_metres_a_second, FIELD_FX, 0, 2 * MAX_SPEED),
    RANGE_FIELD(struct settings, hit_metres_a_second, FIELD_FX, 0, 2 * MAX_SPEED),
    ANY_FIELD(struct settings, seed, FIELD_U64),
};

const struct record_type idm_settings_record = RECORD_TYPE("settings", struct settings, settings_fields);

static const struct field clock_fields[] = {
    ANY_FIELD(struct clock, tick, FIELD_U64),
    ANY_FIELD(struct clock, creations, FIELD_U64),
    ANY_FIELD(struct clock, random, FIELD_U64),
};

static const struct field body_fields[] = {
    ANY_FIELD(struct body, generation, FIELD_U32),
    BYTE_FIELD(struct body, type, IDEM_DYNAMIC),
    BYTE_FIELD(struct body, locks, ALL_LOCKS),
    BYTE_FIELD(struct body, bullet, 1),
    BYTE_FIELD(struct body, can_sleep, 1),
    BYTE_FIELD(struct body, awake, 1),
    BYTE_FIELD(struct body, enabled, 1),
    BYTE_FIELD(struct body, gyroscopic, 1),
    BYTE_FIELD(struct body, mass_by_hand, 1),
    RANGE_FIELD(struct body, target, FIELD_U32, TARGET_NONE, TARGET_REACHED),
    ANY_FIELD(struct body, owner, FIELD_U64),
    RANGE_FIELD(struct body, linear_damping, FIELD_FX, 0, MAX_DAMPING),
    RANGE_FIELD(struct body, angular_damping, FIELD_FX, 0, MAX_DAMPING),
    RANGE_FIELD(struct body, gravity_scale, FIELD_FX, -MAX_GRAVITY_SCALE, MAX_GRAVITY_SCALE),
    MASS_FIELDS(struct body, mass),
};

static const struct field motion2_fields[] = {
    ANY_FIELD(struct motion2, turned, FIELD_U32),
    RANGE_FIELD(struct motion2, still_ticks, FIELD_U32, 0, 1000),
    VECTOR_FIELD(struct motion2, position, FIELD_METRES, MAX_STORED_POSITION),
    VECTOR_FIELD(struct motion2, velocity, FIELD_METRES, STORED_SPEED),
    RANGE_FIELD(struct motion2, angular_velocity, FIELD_FX, -2 * MAX_SPIN, 2 * MAX_SPIN),
    RANGE_FIELD(struct motion2, angle, FIELD_FX, -IDEM_FX_PI, IDEM_FX_PI),
    RANGE_FIELD(struct motion2, rotation.cos, FIELD_FX, -FX_ONE, FX_ONE),
    RANGE_FIELD(struct motion2, rotation.sin, FIELD_FX, -FX_ONE, FX_ONE),
};

static const struct field motion3_fields[] = {
    ANY_FIELD(struct motion3, turned, FIELD_U32),
    RANGE_FIELD(struct motion3, still_ticks, FIELD_U32, 0, 1000),
    VECTOR_FIELD(struct motion3, position, FIELD_METRES, MAX_STORED_POSITION),
    VECTOR_FIELD(struct motion3, velocity, FIELD_METRES, STORED_SPEED),
    VECTOR_FIELD(struct motion3, angular_velocity, 0, 2 * MAX_SPIN),
    QUAT_FIELD("rotation", struct motion3, rotation),
};

static const struct field force_fields[] = {
    VECTOR_FIELD(struct force, linear, FIELD_SPATIAL, MAX_ACCELERATION),
    VECTOR_FIELD(struct force, angular, 0, MAX_ACCELERATION),
};

static const struct field shape_fields[] = {
    ANY_FIELD(struct shape, generation, FIELD_U32),
    INDEX_FIELD(struct shape, body, TABLE_BODIES, 0),
    INDEX_FIELD(struct shape, asset, TABLE_ASSET_SLOTS, FIELD_OPTIONAL),
    FLAG_FIELD(struct shape, unpaired),
    SHAPE_SPEC_FIELDS(struct shape, spec),
};

static const struct field fat_box_fields[] = {
    WORDS_FIELD(struct grid_box, low, MAX_GRID),
    WORDS_FIELD(struct grid_box, high, MAX_GRID),
};

static const struct field pair_fields[] = {
    RANGE_FIELD(struct pair, flags, FIELD_U32, PAIR_LIVE, PAIR_LASTING_FLAGS),
    INDEX_FIELD(struct pair, shapes, TABLE_SHAPES, 0),
    RANGE_FIELD(struct pair, allowance, FIELD_U32, 0, MAX_ALLOWANCE),
    ANY_FIELD(struct pair, turned, FIELD_U32),
    ANY_FIELD(struct pair, offset, FIELD_U32),
};

static const struct field contact_fields[] = {
    RANGE_FIELD(struct contact, rank, FIELD_U32, 1, MAX_MANIFOLDS),
    INDEX_FIELD(struct contact, pair, TABLE_PAIRS, 0),
    RANGE_FIELD(struct contact, colour, FIELD_U32, 0, OVERFLOW_COLOUR),
};

static const struct field patch2_fields[] = {
    WORDS_FIELD(struct patch2, normal, UNIT_WORDS),
    WORDS_FIELD(struct patch2, surface_speed, MAX_IMPULSE),
    RANGE_FIELD(struct patch2, point_count, FIELD_I32, 1, 2),
    WORDS_FIELD(struct patch2, anchors, UNIT_WORDS),
    ANY_FIELD(struct patch2, ids, FIELD_U32),
    ANY_FIELD(struct patch2, feature, FIELD_U64),
};

static const struct field patch3_fields[] = {
    WORDS_FIELD(struct patch3, normal, UNIT_WORDS),
    RANGE_FIELD(struct patch3, point_count, FIELD_I32, 1, 4),
    WORDS_FIELD(struct patch3, tangent, UNIT_WORDS),
    RANGE_FIELD(struct patch3, twist_friction, FIELD_I32, 0, MAX_COEFFICIENT),
    WORDS_FIELD(struct patch3, surface_speed, MAX_IMPULSE),
    RANGE_FIELD(struct patch3, twist_levers, FIELD_I32, 0, UNIT_WORDS),
    WORDS_FIELD(struct patch3, centre, UNIT_WORDS),
    WORDS_FIELD(struct patch3, anchors, UNIT_WORDS),
    ANY_FIELD(struct patch3, ids, FIELD_U32),
    ANY_FIELD(struct patch3, feature, FIELD_U64),
};

#define LOAD_FIELDS(record) \
    WORDS_FIELD(record, gaps, MAX_GAP), RANGE_FIELD(record, impulses, FIELD_I32, 0, MAX_IMPULSE), \
        WORDS_FIELD(record, slide, STORED_DRAG), WORDS_FIELD(record, roll, STORED_DRAG), \
        RANGE_FIELD(record, strike, FIELD_I32, 0, INT32_MAX), RANGE_FIELD(record, touching, FIELD_I32, 0, 1)

static const struct field load2_fields[] = {LOAD_FIELDS(struct load2)};

static const struct field load3_fields[] = {
    LOAD_FIELDS(struct load3),
    WORDS_FIELD(struct load3, twist, STORED_DRAG),
    RANGE_FIELD(struct load3, reserved, FIELD_I32, 0, 0),
};

// Events are only read, and may name what is gone, so any value is safe.
// NOLINTBEGIN(bugprone-macro-parentheses): `side` is a member's name
#define PARTY_FIELDS(side) \
    ANY_FIELD(idem_event, side.body, FIELD_U32), ANY_FIELD(idem_event, side.shape, FIELD_U32), \
        ANY_FIELD(idem_event, side.body_owner, FIELD_U64), \
        ANY_FIELD(idem_event, side.shape_owner, FIELD_U64), ANY_FIELD(idem_event, side.material, FIELD_U64), \
        ANY_FIELD(idem_event, side.feature, FIELD_U64), ANY_FIELD(idem_event, side.cell, FIELD_U64)
// NOLINTEND(bugprone-macro-parentheses)

static const struct field event_fields[] = {
    RANGE_FIELD(idem_event, type, FIELD_U32, IDEM_EVENT_TOUCH, IDEM_EVENT_BREAK),
    RANGE_FIELD(idem_event, reserved, FIELD_U32, 0, 0),
    PARTY_FIELDS(a),
    PARTY_FIELDS(b),
    ANY_FIELD(idem_event, zone, FIELD_U64),
    VECTOR_FIELD(idem_event, point, FIELD_ANY, 0),
    VECTOR_FIELD(idem_event, normal, FIELD_ANY, 0),
    ANY_FIELD(idem_event, speed, FIELD_FX),
    ANY_FIELD(idem_event, joint, FIELD_U32),
    ANY_FIELD(idem_event, joint_owner, FIELD_U64),
};

static const struct field handle_fields[] = {
    ANY_FIELD(idem_body, index, FIELD_U32),
    ANY_FIELD(idem_body, generation, FIELD_U32),
};

static const struct field ignored_fields[] = {INDEX_FIELD(struct ignored, bodies, TABLE_BODIES, 0)};

#define STATE(id, flags, beside, only_in, name, record, fields) \
    &(const struct table_type) { \
        id, flags, beside, only_in, RECORD_TYPE(name, record, fields) \
    }
#define CACHE(id, name, record) &(const struct table_type)CACHE_TABLE(id, name, record)

const struct table_type *const idm_dynamics_tables[] = {
    &idm_asset_slots_table,
    STATE(TABLE_SETTINGS, 0, 0, 0, "settings", struct settings, settings_fields),
    STATE(TABLE_CLOCK, 0, 0, 0, "clock", struct clock, clock_fields),
    STATE(TABLE_BODIES, TABLE_SLOTS, 0, 0, "bodies", struct body, body_fields),
    STATE(TABLE_MOTIONS2, 0, TABLE_BODIES, 2, "bodies", struct motion2, motion2_fields),
    STATE(TABLE_MOTIONS3, 0, TABLE_BODIES, 3, "bodies", struct motion3, motion3_fields),
    STATE(TABLE_FORCES, 0, TABLE_BODIES, 0, "forces", struct force, force_fields),
    STATE(TABLE_SHAPES, TABLE_SLOTS, 0, 0, "shapes", struct shape, shape_fields),
    STATE(TABLE_FAT_BOXES, 0, TABLE_SHAPES, 0, "fat_boxes", struct grid_box, fat_box_fields),
    STATE(TABLE_PAIRS, TABLE_SLOTS, 0, 0, "pairs", struct pair, pair_fields),
    STATE(TABLE_CONTACTS, TABLE_SLOTS, 0, 0, "contacts", struct contact, contact_fields),
    STATE(TABLE_PATCHES2, 0, TABLE_CONTACTS, 2, "patches", struct patch2, patch2_fields),
    STATE(TABLE_PATCHES3, 0, TABLE_CONTACTS, 3, "patches", struct patch3, patch3_fields),
    STATE(TABLE_LOADS2, 0, TABLE_CONTACTS, 2, "loads", struct load2, load2_fields),
    STATE(TABLE_LOADS3, 0, TABLE_CONTACTS, 3, "loads", struct load3, load3_fields),
    STATE(TABLE_EVENTS, 0, 0, 0, "events", idem_event, event_fields),
    STATE(TABLE_PENDING_EVENTS, 0, 0, 0, "pending_events", idem_event, event_fields),
    STATE(TABLE_MOVED_BODIES, 0, 0, 0, "moved_bodies", idem_body, handle_fields),
    STATE(TABLE_IGNORED, 0, 0, 0, "ignored", struct ignored, ignored_fields),
    &idm_asset_pointers_table,
    CACHE(CACHE_SLOT_HINTS, "slot hints", uint32_t),
    CACHE(CACHE_USED_BODIES, "used bodies", uint64_t),
    CACHE(CACHE_USED_SHAPES, "used shapes", uint64_t),
    CACHE(CACHE_USED_PAIRS, "used pairs", uint64_t),
    CACHE(CACHE_USED_CONTACTS, "used contacts", uint64_t),
    CACHE(CACHE_AWAKE_BODIES, "awake bodies", uint64_t),
    CACHE(CACHE_FORCED_BODIES, "forced bodies", uint64_t),
    CACHE(CACHE_UNPAIRED_SHAPES, "unpaired shapes", uint64_t),
    CACHE(CACHE_ZONE_SHAPES, "zone shapes", uint64_t),
    CACHE(CACHE_ACTIVE_PAIRS, "active pairs", uint64_t),
    CACHE(CACHE_ACTIVE_SENSORS, "active sensors", uint64_t),
    CACHE(CACHE_FIGURES, "figures", struct figure),
    CACHE(CACHE_BODY_LINKS, "body links", struct body_links),
    CACHE(CACHE_FORMS, "forms", struct form),
    CACHE(CACHE_SHAPE_LINKS, "shape links", struct shape_links),
    CACHE(CACHE_PAIR_LINKS, "pair links", struct pair_links),
    CACHE(CACHE_COUPLINGS, "couplings", struct coupling),
    CACHE(CACHE_STATIC_TREE, "static tree", struct tree_node),
    CACHE(CACHE_MOVING_TREE, "moving tree", struct tree_node),
    NULL,
};
