// What happened in the last step, and what is in touch now.
//
// Events are state: a restore brings back that tick's events, and resimulating gives the same again. The
// arrays stay valid through commands, until the next step, restore or load.
#ifndef IDEM_EVENTS_H
#define IDEM_EVENTS_H

#include "types.h"

IDEM_BEGIN_C

// Later versions add types: skip those that you do not know.
typedef enum idem_event_type {
    IDEM_EVENT_TOUCH = 1,        // two bodies began to touch, by these shapes
    IDEM_EVENT_PART = 2,         // no shapes of the two touch any more
    IDEM_EVENT_HIT = 3,          // two shapes struck each other: point, normal and speed
    IDEM_EVENT_ENTER = 4,        // body b came into sensor a, or into its zone
    IDEM_EVENT_LEAVE = 5,        // no shape of body b is in the sensor or its zone any more
    IDEM_EVENT_SLEEP = 6,        // body a fell asleep
    IDEM_EVENT_OUT_OF_RANGE = 7, // body a left the world's range, and was disabled
    IDEM_EVENT_LAND = 8,         // body a came down on body b: point, normal and speed
    IDEM_EVENT_BREAK = 9         // the joint between bodies a and b broke
} idem_event_type;

// One side of an event, a contact or a hit. In a part or leave event, its handles may be stale.
typedef struct idem_party {
    idem_body body;
    idem_shape shape;
    uint64_t body_owner, shape_owner;
    uint64_t material; // the material's id
    uint64_t feature;  // the segment or triangle of a chain, a mesh, a height field or terrain; otherwise 0
    uint64_t cell;     // of a bitmask or voxels: its index, x fastest; otherwise 0
} idem_party;

// Members that the type does not use are zero.
typedef struct idem_event {
    uint32_t type; // an idem_event_type
    uint32_t reserved;
    idem_party a, b;
    uint64_t zone;    // enter and leave
    idem_vec3 point;  // touch, hit, land and break
    idem_vec3 normal; // touch, hit and land, from a to b
    idem_fx speed;    // hit and land: of approach, along the normal
    idem_joint joint; // break
    uint64_t joint_owner;
} idem_event;

// What commands caused since the step before comes first, such as a parting from a destroyed body. The rest
// is in the order of type, then of the indices of a's and b's shapes and bodies.
IDEM_API const idem_event *idem_world_events(const idem_world *world, size_t *count);

// The bodies that the last step simulated, by rising index. No others moved in it.
IDEM_API const idem_body *idem_world_moved_bodies(const idem_world *world, size_t *count);

// A patch where two shapes touch, as of the last step. A chain or a mesh can have several with one shape.
typedef struct idem_contact {
    idem_party a, b;  // a is the body that was asked about
    idem_vec3 normal; // from a to b
    uint32_t point_count;
    idem_vec3 points[4];
    idem_fx separations[4]; // negative where they overlap
    idem_fx forces[4];      // along the normal, at the end of the step; saturating
} idem_contact;

// Lists write the first `capacity` items, in the order of their indices, and set `count` to the number in
// all.
IDEM_API idem_status idem_body_contacts(const idem_world *world, idem_body body, idem_contact *contacts,
                                        size_t capacity, size_t *count, idem_error *error);

// The bodies that have entered and not left.
IDEM_API idem_status idem_zone_occupants(const idem_world *world, uint64_t zone, idem_body *bodies,
                                         size_t capacity, size_t *count, idem_error *error);
IDEM_API idem_status idem_sensor_occupants(const idem_world *world, idem_shape sensor, idem_body *bodies,
                                           size_t capacity, size_t *count, idem_error *error);

IDEM_END_C
#endif
