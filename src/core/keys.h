// Sorting by stable keys, in place and without the C library's allocation.
#ifndef IDEM_CORE_KEYS_H
#define IDEM_CORE_KEYS_H

#include <stddef.h>
#include <stdint.h>

struct keyed {
    uint64_t key, item;
};

// By key, then by item, so that there is only one result.
void idm_sort_keyed(struct keyed *items, size_t count);

#endif
