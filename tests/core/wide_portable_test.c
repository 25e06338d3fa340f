// Wide integers on two words, whatever this build chose: it has its own copy of the functions.
#ifndef IDEM_NO_INT128
#define IDEM_NO_INT128
#endif
#define idm_wide_ratio portable_ratio
#define idm_wide_sqrt portable_sqrt
#define idm_inverse_root_guesses portable_guesses
#include "core/wide.c" // NOLINT(bugprone-suspicious-include)

#include "wide_cases.h"

Test(wide_portable, primitives_are_exact) {
    cr_assert_eq(WIDE_IS_NATIVE, 0);
    check_primitives();
}

Test(wide_portable, ratios_are_correctly_rounded) {
    check_ratios();
}

Test(wide_portable, roots_are_correctly_rounded) {
    check_roots();
}
