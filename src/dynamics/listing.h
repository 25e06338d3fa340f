// What every function that fills a caller's list begins with.
#ifndef IDEM_DYNAMICS_LISTING_H
#define IDEM_DYNAMICS_LISTING_H

#include "dynamics/world.h"

static inline idem_status begin_list(const idem_world *world, const void *items, const char *name,
                                     size_t capacity, size_t *count, idem_error *error) {
    TRY(require(count, "count", error));
    TRY(capacity > 0 ? require(items, name, error) : IDEM_OK);
    TRY(require_sound(world, error));
    *count = 0;
    return IDEM_OK;
}

#endif
