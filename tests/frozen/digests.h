// For tests that hold what release 0.1.0 computed as digests in their own text. As with a frozen set, when
// one fails the library is at fault.
#ifndef TESTS_FROZEN_DIGESTS_H
#define TESTS_FROZEN_DIGESTS_H

#include "answers.h"

#include <criterion/criterion.h>
#include <inttypes.h>

#define ONE IDEM_FX_ONE
#define XY(v) (v).x, (v).y
#define XYZ(v) XY(v), (v).z

// Folds in integers of any type.
#define NOTE_ALL(digest, ...) NOTE_NUMBERS(digest, ((uint64_t[]){__VA_ARGS__}))

static inline void expect_digest(const char *what, uint64_t frozen, uint64_t present) {
    cr_expect_eq(present, frozen, "%s: it was 0x%016" PRIx64 " and is 0x%016" PRIx64, what, frozen, present);
}

#endif
