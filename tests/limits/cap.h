// Caps on a test's memory and processor time, far above what a refusal needs and far below what is refused.
#ifndef TESTS_LIMITS_CAP_H
#define TESTS_LIMITS_CAP_H

#include "idem.h"

#define MIB (UINT64_C(1) << 20)

// The system ends this test's process, and any that it starts, after so many seconds of processor time. A
// build with ASan gets ten times as many.
void cap_seconds(unsigned seconds);

// Caps the address space likewise, unless ASan needs it.
void cap_address_space(uint64_t bytes);

// Refuses to hold more than `bytes`, so what would pass the cap is IDEM_OUT_OF_MEMORY and not IDEM_LIMIT.
idem_allocator capped_allocator(uint64_t bytes);

// Is out of time from the nth time that it is asked. `left` must outlast it.
idem_limits out_of_time_after(long *left);

idem_world *world_of(idem_world_def def);

// The call must have returned IDEM_LIMIT, with these words.
#define EXPECT_LIMIT(status, error, words) expect_limit(status, error, words, __LINE__)
void expect_limit(idem_status status, const idem_error *error, const char *words, int line);

#endif
