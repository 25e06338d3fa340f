// The lists that the phases of a step hand to each other. They keep their memory, so a warm step needs none.
#ifndef IDEM_DYNAMICS_SCRATCH_H
#define IDEM_DYNAMICS_SCRATCH_H

#include "core/keys.h"
#include "dynamics/tables.h"

// It holds buffers and nothing else.
struct scratch {
    struct buffer flood;          // uint32_t: room for every body, which the gate makes sure of
    struct buffer moved_shapes;   // uint32_t: those whose pairs are to be found
    struct buffer candidates;     // uint32_t: for each of them, the shapes that its box meets, then NO_INDEX
    struct buffer partners;       // keyed: the shapes that one of them newly meets; commands borrow it
    struct buffer marks;          // uint32_t for each shape: see broad_phase.c
    struct buffer waking;         // uint32_t: sleeping bodies that were touched
    struct buffer pressed;        // keyed: bodies that are deep in something static
    struct buffer new_contacts;   // keyed: those that need a colour
    struct buffer changed_pairs;  // keyed: those that may have begun or ceased to touch
    struct buffer deferred_pairs; // see narrow_phase.c
    struct buffer moving;         // uint32_t: the movers' bodies
    struct buffer berths;         // struct berth for each mover
    struct buffer lane_movers;    // uint32_t for each of the solver's bodies
    struct buffer movers;         // struct mover, by rising body
    struct buffer mover_of;       // uint32_t for each body; it means nothing unless the body is awake
    struct buffer damped;         // uint32_t: the movers whose forces are damped
    struct buffer links;          // struct link: the contacts to solve
    struct buffer overflow;       // keyed: the links of the overflow colour
    struct buffer lane_bodies;    // the solver's arrays
    struct buffer seats, batches; // see struct solver_job
    struct buffer notable;        // uint32_t: see struct solver_job
    struct buffer impact_marks;   // uint8_t for each mover: see impacts.c
    struct buffer crowded;        // keyed: contacts that are about to bounce in a crowd
    struct buffer struck;         // keyed: contacts, with the speed of their impact
    struct buffer joint_links;    // struct link: the joints to solve
    struct buffer joint_order;    // keyed: those by bucket
    struct buffer joint_seats, joint_runs, joint_batches, attitudes; // see joint_rows.h
    struct buffer tensions;       // struct tension for each jointed body in the lanes
    struct buffer broken_joints;  // uint32_t
    struct buffer payload;        // of a command that is being made
    struct buffer obstacles;      // keyed: see struct lookout
    struct buffer stirred_rods;   // bool for each rod
    struct buffer rod_neighbours; // keyed: the bodies that one of them is tied to or near
    struct buffer rod_links;      // struct link: movers that share a rod
    struct buffer strands, rod_nodes, rod_contacts, puppets, puppet_of, band; // see rod_solver.h
    struct buffer paths;          // struct path: the bodies that need sweeping
    struct buffer crossings;      // struct crossing: see body_sweep.h
    struct buffer crossed;        // keyed: the sensors and shapes that passed through each other
    struct buffer islands;        // struct island_node for each mover
    struct buffer events;         // idem_event
    struct buffer event_order;    // keyed
    struct buffer carried;        // uint32_t, rising: bodies that a layer moved, and that are not movers
    struct buffer characters[10]; // see character/records.h
};

#define ITEMS(buffer, type) ((type *)(void *)(buffer).data)
#define ITEM_COUNT(buffer, type) ((buffer).size / sizeof(type))

// These put a lack of memory in the world's error.

// Makes the buffer this many items long. What is new in it is yet to be written. Even an empty one then has
// memory, since C does not let 0 be added to a null pointer.
static inline idem_status scratch_resize(idem_world *world, struct buffer *buffer, size_t count,
                                         size_t size) {
    if (count > SIZE_MAX / size ||
        ((count * size > buffer->capacity || !buffer->data) &&
         !idm_buffer_reserve(buffer, &world->store.allocator, count > 0 ? count * size : 1))) {
        return FAIL_MEMORY(&world->error);
    }
    buffer->size = count * size;
    return IDEM_OK;
}

// For an array that lasts from step to step: makes it at least this long, with zeros in what is new.
static inline idem_status scratch_cover(idem_world *world, struct buffer *buffer, size_t count, size_t size) {
    size_t had = buffer->size;
    if (had / size < count) {
        TRY(scratch_resize(world, buffer, count, size));
        memset(buffer->data + had, 0, buffer->size - had);
    }
    return IDEM_OK;
}

ALWAYS_INLINE idem_status scratch_append(idem_world *world, struct buffer *buffer, const void *item,
                                         size_t size) {
    void *place = buffer_extend(buffer, &world->store.allocator, size);
    if (!place) {
        return FAIL_MEMORY(&world->error);
    }
    memcpy(place, item, size);
    return IDEM_OK;
}

ALWAYS_INLINE idem_status append_index(idem_world *world, struct buffer *buffer, uint32_t index) {
    return scratch_append(world, buffer, &index, sizeof index);
}

ALWAYS_INLINE idem_status append_keyed(idem_world *world, struct buffer *buffer, uint64_t key,
                                       uint32_t item) {
    return scratch_append(world, buffer, &(struct keyed){key, item}, sizeof(struct keyed));
}

// Sorts a buffer of keyed items, and returns how many there are.
static inline size_t sort_buffer(struct buffer *buffer) {
    idm_sort_keyed(ITEMS(*buffer, struct keyed), ITEM_COUNT(*buffer, struct keyed));
    return ITEM_COUNT(*buffer, struct keyed);
}

// A key of two indices, with eight bits to spare above them and eight below.
static inline uint64_t key_of(uint32_t first, uint32_t second) {
    return (uint64_t)first << 32 | (uint64_t)second << 8;
}

// It does not depend on the pair's slot, which what happens far away can change.
static inline uint64_t pair_key(const idem_world *world, uint32_t pair) {
    return key_of(pair_at(world, pair)->shapes[0], pair_at(world, pair)->shapes[1]);
}

static inline uint64_t contact_key(const idem_world *world, uint32_t contact) {
    return pair_key(world, contact_at(world, contact)->pair) | contact_at(world, contact)->rank;
}

#endif
