// Reports on the tests that have run by now: see criterion/criterion.h.
#include <stdio.h>

int tests_passed;

int main(void) {
    printf("threads: %d tests passed\n", tests_passed);
    return tests_passed == 0;
}
