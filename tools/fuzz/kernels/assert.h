// The solver's kernels find this in place of the system's, so that an overflow of their lanes need not be
// fatal.
#ifndef IDEM_FUZZ_ASSERT_H
#define IDEM_FUZZ_ASSERT_H

void kernel_assertion_failed(const char *file, const char *condition);

#define assert(condition) ((condition) ? (void)0 : kernel_assertion_failed(__FILE__, #condition))

#endif
