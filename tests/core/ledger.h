// An allocator that keeps accounts and fails on demand.
#ifndef TESTS_CORE_LEDGER_H
#define TESTS_CORE_LEDGER_H

#include "idem/base.h"

#include <criterion/criterion.h>
#include <stdlib.h>

struct ledger {
    size_t requests;
    size_t failing_request; // counted from 1; 0 is none
    size_t bytes;           // still held
};

enum { LEDGER_PREFIX = 16 };

static inline void *ledger_allocate(void *context, size_t size) {
    struct ledger *ledger = context;
    if (++ledger->requests == ledger->failing_request) {
        return NULL;
    }
    size_t *block = malloc(size + LEDGER_PREFIX);
    if (!block) {
        abort();
    }
    *block = size;
    ledger->bytes += size;
    return (char *)block + LEDGER_PREFIX;
}

static inline void ledger_release(void *context, void *memory, size_t size) {
    size_t *block = (size_t *)((char *)memory - LEDGER_PREFIX);
    if (*block != size) {
        cr_assert_fail("a block of %zu bytes was released as %zu", *block, size);
    }
    ((struct ledger *)context)->bytes -= size;
    free(block);
}

static inline idem_allocator ledger_allocator(struct ledger *ledger) {
    return (idem_allocator){ledger_allocate, ledger_release, ledger};
}

// Makes the nth request from now fail.
static inline void ledger_fail(struct ledger *ledger, size_t nth) {
    ledger->failing_request = nth == 0 ? 0 : ledger->requests + nth;
}

#endif
