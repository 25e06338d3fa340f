// The past of a world, for queries: a second world that is restored from the ring.
#include "replay/ring.h"

idem_status idem_ring_view(idem_ring *ring, uint64_t tick, const idem_world **world, idem_error *error) {
    TRY(idm_ring_require_tick(ring, tick, error));
    TRY(require(world, "world", error));
    if (!ring->view) {
        ring->view = idm_world_create_empty(ring->engine, &ring->allocator, ring->lanes);
    }
    if (!ring->view) {
        return FAIL_MEMORY(error);
    }
    TRY(idm_ring_restore(ring, ring->view, tick, error));
    *world = ring->view;
    return IDEM_OK;
}
