// Asking for memory ahead of its use, where the compiler can.
#ifndef IDEM_CORE_PREFETCH_H
#define IDEM_CORE_PREFETCH_H

#include "core/check.h"

#include <stddef.h>
#include <stdint.h>

// Nothing is read, so the offset may lead anywhere.
ALWAYS_INLINE void prefetch(const void *base, size_t offset) {
#if defined(__GNUC__)
    __builtin_prefetch((const void *)((uintptr_t)base + offset)); // NOLINT(performance-no-int-to-ptr)
#else
    (void)base, (void)offset;
#endif
}

#endif
