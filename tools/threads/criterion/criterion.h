// As much of Criterion as the tests of threads use, in one process: its own runner does not start under
// ThreadSanitizer. Each test runs before main, and the first failure ends the program.
#ifndef IDEM_THREADS_CRITERION_H
#define IDEM_THREADS_CRITERION_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern int tests_passed;

#define Test(suite, name) \
    static void body_of_##name(void); \
    __attribute__((constructor)) static void run_##name(void) { \
        body_of_##name(); \
        tests_passed++; \
    } \
    static void body_of_##name(void)

static inline void require_at(int holds, const char *file, int line, ...) {
    if (!holds) {
        fprintf(stderr, "%s:%d: failed\n", file, line);
        abort();
    }
}

#define cr_assert(holds, ...) require_at(!!(holds), __FILE__, __LINE__, ##__VA_ARGS__)
#define cr_assert_fail(...) cr_assert(0, __VA_ARGS__)
#define cr_assert_not(value, ...) cr_assert(!(value), ##__VA_ARGS__)
#define cr_assert_null cr_assert_not
#define cr_assert_eq(a, b, ...) cr_assert((a) == (b), ##__VA_ARGS__)
#define cr_assert_leq(a, b, ...) cr_assert((a) <= (b), ##__VA_ARGS__)
#define cr_expect cr_assert
#define cr_expect_eq cr_assert_eq
#define cr_expect_gt(a, b) cr_assert((a) > (b))
#define cr_expect_str_eq(a, b) cr_assert(strcmp(a, b) == 0)

#endif
