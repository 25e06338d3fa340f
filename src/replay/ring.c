// A ring of checkpoints by tick, with rollback, resimulation and a view of the past.
#include "replay/ring.h"

#include "core/arguments.h"
#include "replay/game.h"

#include <inttypes.h>

#define MAX_CAPACITY 65536

static size_t ring_size(uint32_t capacity) {
    return sizeof(idem_ring) + capacity * sizeof(struct ring_slot);
}

idem_status idem_ring_create(uint32_t capacity, const idem_allocator *allocator, idem_ring **ring,
                             idem_error *error) {
    TRY(require(ring, "ring", error));
    *ring = NULL;
    TRY(idm_require_count(capacity, 1, MAX_CAPACITY, "capacity", error));
    TRY(require_allocator(allocator, "allocator", error));
    idem_ring *made = idm_allocate_zeroed(allocator, ring_size(capacity));
    if (!made) {
        return FAIL_MEMORY(error);
    }
    made->allocator = allocator ? *allocator : (idem_allocator){0};
    made->capacity = capacity;
    *ring = made;
    return IDEM_OK;
}

void idem_ring_destroy(idem_ring *ring) {
    if (!ring) {
        return;
    }
    for (uint32_t i = 0; i < ring->capacity; i++) {
        idem_checkpoint_destroy(ring->slots[i].checkpoint);
    }
    idem_world_destroy(ring->view);
    idem_allocator allocator = ring->allocator;
    idm_release(&allocator, ring, ring_size(ring->capacity));
}

idem_status idem_ring_save(idem_ring *ring, idem_world *world, idem_error *error) {
    TRY(require(ring, "ring", error));
    TRY(require_sound(world, error));
    uint64_t tick = idem_world_tick(world);
    struct ring_slot *slot = &ring->slots[tick % ring->capacity];
    if (!slot->checkpoint) {
        TRY(idem_checkpoint_create(&ring->allocator, &slot->checkpoint, error));
    }
    uint64_t hash = idem_world_hash(world); // first, so that the checkpoint has the pages' hashes too
    TRY(with_error_of(world, idem_world_checkpoint(world, slot->checkpoint), error));
    slot->hash = hash;
    if (tick < ring->first || tick > ring->end) {
        ring->first = tick;
    }
    ring->end = tick + 1;
    if (ring->end - ring->first > ring->capacity) {
        ring->first++;
    }
    ring->engine = world->engine;
    ring->lanes = world->lanes;
    ring->limits = world->limits;
    return IDEM_OK;
}

void idem_ring_forget(idem_ring *ring, uint64_t tick) {
    if (ring && tick > ring->first) {
        ring->first = tick < ring->end ? tick : ring->end;
    }
}

bool idem_ring_holds(const idem_ring *ring, uint64_t tick) {
    return ring && tick >= ring->first && tick < ring->end;
}

uint64_t idem_ring_first_tick(const idem_ring *ring) {
    return ring && ring->first < ring->end ? ring->first : 0;
}

uint64_t idem_ring_last_tick(const idem_ring *ring) {
    return ring && ring->first < ring->end ? ring->end - 1 : 0;
}

uint64_t idem_ring_hash(const idem_ring *ring, uint64_t tick) {
    return idem_ring_holds(ring, tick) ? ring->slots[tick % ring->capacity].hash : 0;
}

const idem_checkpoint *idem_ring_checkpoint(const idem_ring *ring, uint64_t tick) {
    return idem_ring_holds(ring, tick) ? ring->slots[tick % ring->capacity].checkpoint : NULL;
}

static idem_status require_tick(const idem_ring *ring, uint64_t tick, idem_error *error) {
    TRY(require(ring, "ring", error));
    if (ring->first == ring->end) {
        return FAIL(error, IDEM_INVALID, "ring holds no tick");
    }
    return idm_require_count(tick, ring->first, ring->end - 1, "tick", error);
}

idem_status idm_ring_restore(const idem_ring *ring, idem_world *world, uint64_t tick, idem_error *error) {
    return with_error_of(world, idem_world_restore(world, idem_ring_checkpoint(ring, tick)), error);
}

idem_status idem_ring_rollback(idem_ring *ring, idem_world *world, uint64_t tick, idem_error *error) {
    TRY(require_tick(ring, tick, error));
    TRY(require(world, "world", error));
    TRY(idm_ring_restore(ring, world, tick, error));
    ring->end = tick + 1;
    return IDEM_OK;
}

idem_status idem_ring_view(idem_ring *ring, uint64_t tick, const idem_world **world, idem_error *error) {
    TRY(require_tick(ring, tick, error));
    TRY(require(world, "world", error));
    if (!ring->view) {
        ring->view = idm_world_create_empty(ring->engine, &ring->allocator, ring->lanes);
    }
    if (!ring->view) {
        return FAIL_MEMORY(error);
    }
    TRY(idm_ring_restore(ring, ring->view, tick, error));
    ring->view->limits = ring->limits;
    *world = ring->view;
    return IDEM_OK;
}

idem_status idm_advance(idem_advance_function *advance, void *context, idem_world *world, idem_error *error) {
    uint64_t before = idem_world_tick(world);
    idem_error said = {0};
    idem_status status = advance(context, world, &said);
    return idm_check_advance(status, &said, world, before, "advance", error);
}

idem_status idem_ring_resimulate(idem_ring *ring, idem_world *world, uint64_t tick,
                                 idem_advance_function *advance, void *context, idem_error *error) {
    if (!advance) {
        return FAIL(error, IDEM_INVALID, "advance is null");
    }
    uint64_t last = idem_ring_last_tick(ring);
    TRY(idem_ring_rollback(ring, world, tick, error));
    for (; tick < last; tick++) {
        TRY(idm_advance(advance, context, world, error));
        TRY(idem_ring_save(ring, world, error));
    }
    return IDEM_OK;
}
