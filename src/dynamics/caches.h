// The records of the world's caches: all that follows from the state, and that rebuild.c can make again.
#ifndef IDEM_DYNAMICS_CACHES_H
#define IDEM_DYNAMICS_CACHES_H

#include "core/geometry.h"
#include "core/manifold.h"
#include "core/store.h"
#include "dynamics/tuning.h"

enum {
    CACHE_SLOT_HINTS = CACHE_ASSET_POINTERS + 1,

    // Sets of bits.
    CACHE_USED_BODIES,
    CACHE_USED_SHAPES,
    CACHE_USED_PAIRS,
    CACHE_USED_CONTACTS,
    CACHE_AWAKE_BODIES,
    CACHE_FORCED_BODIES,
    CACHE_UNPAIRED_SHAPES,
    CACHE_ZONE_SHAPES,
    CACHE_ACTIVE_PAIRS, // these two have at least the pairs that are stale or have a body that is awake
    CACHE_ACTIVE_SENSORS,

    CACHE_FIGURES,
    CACHE_BODY_LINKS,
    CACHE_FORMS,
    CACHE_SHAPE_LINKS,
    CACHE_PAIR_LINKS,
    CACHE_COUPLINGS,
    CACHE_STATIC_TREE,
    CACHE_MOVING_TREE,

    CACHE_USED_JOINTS,
    CACHE_ACTIVE_JOINTS, // at least those that have a body that is awake
    CACHE_JOINT_LINKS,
    CACHE_RIGGINGS
};

#define MAX_ALLOWANCE (16 << DRIFT_BITS)
#define MAX_COEFFICIENT (100 << ARM_BITS)

// An axis that a body turns about. It is all zero if the body cannot.
struct spin_axis {
    idem_fx gyration; // the lanes hold spin times this radius
    idem_fx max_spin;
    idem_fx arm;   // how far the body reaches from it
    idem_fx rim;   // how far a turn of a radian can move the body's surface: for a centred ball, not at all
    int32_t scale; // 2^reach_shift / gyration
};

// What a tick of damping keeps of a speed, and for how long an acceleration acts in effect.
struct damping {
    idem_fx kept;
    int64_t time;
};

// A body as the step sees it: what follows from its record and its shapes. A static one has none of it.
struct figure {
    struct damping linear_damping, angular_damping;
    idem_fx reach;             // from the centre of mass to its farthest point or joint's anchor
    idem_fx inner_radius;      // the least of its solid shapes'; 0 without any
    idem_fx safe_spin;         // no spin is too fast whose parts are all within this
    int32_t reach_shift;       // 2^reach_shift raw units exceed the reach and every radius of gyration
    int32_t max_arm;           // the most that a contact's lever can be over a radius of gyration; Q7.24
    uint32_t isotropic;        // it turns alike about every axis that it can; always in 2D
    uint32_t twist_axis;       // otherwise, the principal axis that is most unlike the others
    struct spin_axis axes[3];  // in 2D, only the last
    idem_fx inertia_ratios[2]; // of the axis after the twist axis, and of that one, to the third
};

struct body_links {
    uint32_t first_shape, last_shape; // by rising index
    uint32_t colours;                 // those of its contacts, if it is dynamic
    uint32_t contact_count;           // unless it is static
    uint32_t first_joint;             // see struct joint_links
};

// A shape as geometry.
struct form {
    struct geometry geometry;
    struct pose pose; // from the body's centre of mass
    uint32_t body;
    bool centred; // that pose is the identity
    bool sensor, one_way, conveyor;
    idem_fx inner_radius; // these two are 0 for a compound, but of loose terrain they give a ball inside it
    idem_vec3 centroid;
};

// A shape's pairs are a list of ends: twice a pair's index, plus the shape's side. Their order means nothing.
struct shape_links {
    uint32_t previous, next; // of its body
    uint32_t first_end;
    uint32_t leaf; // NO_INDEX while its body is disabled
};

struct pair_links {
    uint32_t bodies[2];
    uint32_t first_contact; // by rising rank
    uint32_t previous[2], next[2];
};

// All but the first make a contact stiffer.
enum backing { BETWEEN_BODIES, BETWEEN_SMALL_BODIES, AGAINST_FIXED };

// How a contact couples its two bodies, in the lanes' formats: what follows from their masses and materials.
// It may be out of date while its pair is stale.
struct coupling {
    int32_t share; // body a's, of a change in their relative velocity
    int32_t friction, restitution, max_impulse;
    int32_t rolling, rolling_levers[2], backing;

    uint32_t next;
    uint32_t bucket; // by colour and number of points
    uint32_t bodies[2];
};

#endif
