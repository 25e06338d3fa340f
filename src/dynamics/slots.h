// Slots for bodies, shapes, pairs, contacts and joints, each with its records in several tables.
//
// A new one takes the lowest free slot, so the state needs no free list.
#ifndef IDEM_DYNAMICS_SLOTS_H
#define IDEM_DYNAMICS_SLOTS_H

#include "dynamics/tables.h"

enum slot_kind { BODY_SLOTS, SHAPE_SLOTS, PAIR_SLOTS, CONTACT_SLOTS, JOINT_SLOTS, SLOT_KIND_COUNT };

// Makes sure that the next take succeeds, or tells the world's error why not.
idem_status idm_slot_reserve(idem_world *world, enum slot_kind kind);

// The same for this many takes.
idem_status idm_slots_reserve(idem_world *world, enum slot_kind kind, uint32_t count);

// The records are zero. The caller makes the first word of the main one something else.
uint32_t idm_slot_take(idem_world *world, enum slot_kind kind);
void idm_slot_free(idem_world *world, enum slot_kind kind, uint32_t index);

// Sizes the empty caches for the state's slots, and notes which are in use.
idem_status idm_slots_rebuild(idem_world *world, idem_error *error);

// For a new handle: never 0.
uint32_t idm_next_generation(idem_world *world);

// The first word of a record, which is 0 while its slot is free.
static inline uint32_t slot_generation(const struct table *slots, uint32_t index) {
    return *(const uint32_t *)table_read(slots, index);
}

static inline bool is_live_handle(const struct table *slots, uint32_t index, uint32_t generation) {
    return generation != 0 && index < slots->count && slot_generation(slots, index) == generation;
}

// For a table of slots that has no caches. The lowest free slot may be the one past the end.
uint32_t idm_lowest_free_slot(const struct table *slots);
void idm_free_plain_slot(struct table *slots, uint32_t index);

#endif
