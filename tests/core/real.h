// Between fixed point and double precision, for the references that tests compare with.
#ifndef TESTS_CORE_REAL_H
#define TESTS_CORE_REAL_H

#include "idem/types.h"

#include <math.h>

static inline double real(idem_fx value) {
    return (double)value / 4294967296.0;
}

static inline idem_fx fixed(double value) {
    return llround(value * 4294967296.0);
}

#endif
