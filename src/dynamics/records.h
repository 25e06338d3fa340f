// The records of the world's state. records.c describes their fields.
//
// A free slot is all zero. Lists, trees and everything else that follows from these are in caches.h.
#ifndef IDEM_DYNAMICS_RECORDS_H
#define IDEM_DYNAMICS_RECORDS_H

#include "core/box_tree.h"
#include "idem/body.h"
#include "idem/events.h"
#include "idem/shape.h"

// Permanent.
enum {
    TABLE_SETTINGS = 4,
    TABLE_CLOCK = 5,
    TABLE_BODIES = 6,
    TABLE_MOTIONS2 = 7,
    TABLE_MOTIONS3 = 8,
    TABLE_FORCES = 9,
    TABLE_SHAPES = 10,
    TABLE_FAT_BOXES = 11,
    TABLE_PAIRS = 12,
    TABLE_CONTACTS = 13,
    TABLE_PATCHES2 = 14,
    TABLE_PATCHES3 = 15,
    TABLE_LOADS2 = 16,
    TABLE_LOADS3 = 17,
    TABLE_EVENTS = 18,
    TABLE_PENDING_EVENTS = 19, // caused by commands, and reported by the next step
    TABLE_MOVED_BODIES = 20,
    TABLE_IGNORED = 21,
    TABLE_JOINTS = 22,
    TABLE_JOINT_LOADS = 23
};

extern const struct table_type *const idm_dynamics_tables[];
extern const struct record_type idm_settings_record;

struct settings {
    uint32_t dimensions, revision, tick_rate, substeps, sleep;
    uint32_t max_bodies, max_shapes, max_pairs, max_contacts, max_joints, max_particles, max_rod_points;
    idem_fx units_per_metre;
    idem_vec3 gravity;
    idem_fx bounce_metres_a_second, hit_metres_a_second;
    uint64_t seed;
};

struct clock {
    uint64_t tick;
    uint64_t creations; // gives handles their generations
    uint64_t random[4];
};

#define ALL_LOCKS (IDEM_LOCK_X | IDEM_LOCK_Y | IDEM_LOCK_Z | IDEM_LOCK_ROTATION)

// A kinematic body on its way to a target is stopped in the step after it gets there.
enum target { TARGET_NONE, TARGET_AHEAD, TARGET_REACHED };

// In 2D, only the z of `gyration` is used, and `axes` is the identity.
struct mass {
    idem_fx mass;
    idem_vec3 centre, gyration;
    idem_quat axes;
};

// What seldom changes about a body. `mass` counts only while it is dynamic.
struct body {
    uint32_t generation;
    uint8_t type, locks, bullet, can_sleep;
    uint8_t awake, enabled, gyroscopic, mass_by_hand;
    uint32_t target;
    uint64_t owner;
    idem_fx linear_damping, angular_damping, gravity_scale;
    struct mass mass;
};

// What changes in every step that a body is awake. The position is that of its centre of mass.
struct motion2 {
    uint32_t turned;      // an odometer of how far turning has moved its surface, as a drift
    uint32_t still_ticks; // how long it has been slow enough to sleep
    idem_vec2 position, velocity;
    idem_fx angular_velocity, angle;
    idem_rot2 rotation;
};

struct motion3 {
    uint32_t turned, still_ticks;
    idem_vec3 position, velocity, angular_velocity;
    idem_quat rotation;
};

// Forces are kept as the accelerations that they give, which fit at any mass.
struct force {
    idem_vec3 linear, angular;
};

// A pose as the caller gave it: 2D uses the angle, 3D the rotation, and the other is zero.
struct placement {
    idem_vec3 position;
    idem_fx angle;
    idem_quat rotation;
};

// All that the caller chooses about a shape, but its asset.
struct shape_spec {
    uint32_t kind, sensor;
    idem_fx radius, half_length;
    idem_vec3 half_extents;
    struct placement offset;
    idem_fx density;
    idem_material material;
    idem_filter filter;
    idem_vec3 surface_velocity, one_way;
    uint64_t zone, owner;
};

struct shape {
    uint32_t generation;
    uint32_t body;
    uint32_t asset;    // its slot, or NO_INDEX
    uint32_t unpaired; // a command changed what it meets, and the next step must look for its pairs
    struct shape_spec spec;
};

enum pair_flag {
    PAIR_LIVE = 1,
    PAIR_SENSOR = 2,   // shape a is a sensor; otherwise a has the lower index
    PAIR_TOUCHING = 4, // as the events have told it
    PAIR_STALE = 8,    // to be looked at anew in the next step, even if it sleeps
    PAIR_OVER = 16,    // it ends as soon as its parting is reported
    PAIR_PASSING = 32, // it is going through a one-way shape
    PAIR_INSIDE = 64,  // only within a step: the visitor was found in the sensor
    PAIR_LASTING_FLAGS = 63
};

// Two shapes whose fat boxes overlap. What was last found about them holds until the sum of how far they have
// shifted and turned since then reaches the allowance (after Erin Catto's contact recycling).
struct pair {
    uint32_t flags;
    uint32_t shapes[2];
    uint32_t allowance;
    uint32_t turned, offset[3];
};

#define COLOUR_COUNT 32
#define OVERFLOW_COLOUR (COLOUR_COUNT - 1)

// One manifold of a pair. No two contacts of a colour share a dynamic body, but for the overflow colour.
struct contact {
    uint32_t rank; // among those of its pair, from 1
    uint32_t pair, colour;
};

// A contact's geometry, in the lanes' formats and in groups of four words, as the kernels fetch it. An anchor
// is a point on a body's surface: from its centre of mass, along the world's axes, over 2^reach_shift.
struct patch2 {
    int32_t normal[2], surface_speed, point_count;
    int32_t anchors[2][2][2]; // by point, body and axis
    uint32_t ids[2];
    uint64_t feature;
};

struct patch3 {
    int32_t normal[3], point_count;
    int32_t tangent[3], twist_friction;
    int32_t surface_speed[2], twist_levers[2];
    int32_t centre[2][3]; // where friction acts
    int32_t anchors[4][2][3];
    uint32_t ids[4];
    uint64_t feature;
};

// What the solver leaves of a contact. Impulses are those of one substep, over the pair's reduced mass.
struct load2 {
    int32_t gaps[2], impulses[2];
    int32_t slide, roll;
    int32_t strike; // the speed of a hit in the last step
    int32_t touching;
};

struct load3 {
    int32_t gaps[4], impulses[4];
    int32_t slide[2], roll[2];
    int32_t strike, touching, twist, reserved;
};

// Two bodies, the lower index first. The table is sorted.
struct ignored {
    uint32_t bodies[2];
};

// Fields that commands share with the tables. `at` is the path to the struct, and the name leaves it out.
#define NAMED_FIELD(name, record, member, kind, flag_set, low, high) \
    { name, offsetof(record, member), sizeof(((record *)0)->member), kind, flag_set, 0, low, high }
#define SPATIAL_FIELD(name, record, member, flag_set, bound) \
    NAMED_FIELD(name, record, member, FIELD_FX, FIELD_VECTOR | FIELD_SPATIAL | (flag_set), -(bound), bound)
#define QUAT_FIELD(name, record, member) \
    NAMED_FIELD(name, record, member, FIELD_FX, FIELD_VECTOR, -FX_ONE - 64, FX_ONE + 64)

// NOLINTBEGIN(bugprone-macro-parentheses): `at` is a member's name
#define PLACEMENT_FIELDS(name, record, at, bound) \
    SPATIAL_FIELD(name, record, at.position, FIELD_METRES, bound), \
        NAMED_FIELD("angle", record, at.angle, FIELD_FX, 0, -IDEM_FX_PI, IDEM_FX_PI), \
        QUAT_FIELD("rotation", record, at.rotation)

#define MASS_FIELDS(record, at) \
    NAMED_FIELD("mass", record, at.mass, FIELD_FX, 0, MIN_MASS, MAX_MASS), \
        SPATIAL_FIELD("centre", record, at.centre, FIELD_METRES, MAX_MOVING_REACH), \
        NAMED_FIELD("gyration", record, at.gyration, FIELD_FX, FIELD_VECTOR | FIELD_METRES, 0, \
                    2 * MAX_MOVING_REACH), \
        QUAT_FIELD("axes", record, at.axes)

#define MATERIAL_FIELDS(record, at) \
    NAMED_FIELD("friction", record, at.friction, FIELD_FX, 0, 0, MAX_FRICTION), \
        NAMED_FIELD("restitution", record, at.restitution, FIELD_FX, 0, 0, FX_ONE), \
        NAMED_FIELD("rolling_resistance", record, at.rolling_resistance, FIELD_FX, 0, 0, FX_ONE), \
        NAMED_FIELD("material", record, at.id, FIELD_U64, FIELD_ANY, 0, 0)

#define FILTER_FIELDS(record, at) \
    NAMED_FIELD("layers", record, at.layers, FIELD_U64, FIELD_ANY, 0, 0), \
        NAMED_FIELD("mask", record, at.mask, FIELD_U64, FIELD_ANY, 0, 0)

#define MAX_ONE_WAY FX_INT(1000000)

// Sizes depend on the kind and the body's type, so idm_check_shape has their ranges.
#define SHAPE_SPEC_FIELDS(record, at) \
    NAMED_FIELD("kind", record, at.kind, FIELD_U32, 0, IDEM_BALL, IDEM_FIELD), \
        NAMED_FIELD("sensor", record, at.sensor, FIELD_U32, 0, 0, 1), \
        NAMED_FIELD("radius", record, at.radius, FIELD_FX, FIELD_ANY, 0, 0), \
        NAMED_FIELD("half_length", record, at.half_length, FIELD_FX, FIELD_ANY, 0, 0), \
        NAMED_FIELD("half_extents", record, at.half_extents, FIELD_FX, FIELD_ANY | FIELD_VECTOR, 0, 0), \
        PLACEMENT_FIELDS("offset", record, at.offset, MAX_STATIC_SIDE), \
        NAMED_FIELD("density", record, at.density, FIELD_FX, 0, 0, IDEM_FX_MAX), \
        MATERIAL_FIELDS(record, at.material), FILTER_FIELDS(record, at.filter), \
        SPATIAL_FIELD("surface_velocity", record, at.surface_velocity, FIELD_METRES, MAX_SPEED), \
        SPATIAL_FIELD("one_way", record, at.one_way, 0, MAX_ONE_WAY), \
        NAMED_FIELD("zone", record, at.zone, FIELD_U64, FIELD_ANY, 0, 0), \
        NAMED_FIELD("owner", record, at.owner, FIELD_U64, FIELD_ANY, 0, 0)
// NOLINTEND(bugprone-macro-parentheses)

#endif
