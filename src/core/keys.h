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

// The same for keys below 2^16 whose items are rising already, with room to spare for as many again.
void idm_sort_by_short_key(struct keyed *items, struct keyed *spare, size_t count);

#endif
