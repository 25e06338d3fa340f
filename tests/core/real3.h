// Vectors in double precision.
#ifndef TESTS_CORE_REAL3_H
#define TESTS_CORE_REAL3_H

#include "core/real.h"

typedef struct real3 {
    double x, y, z;
} real3;

static inline real3 to_real(idem_vec3 v) {
    return (real3){real(v.x), real(v.y), real(v.z)};
}

static inline idem_vec3 to_fixed(real3 v) {
    return (idem_vec3){fixed(v.x), fixed(v.y), fixed(v.z)};
}

// a + b × factor
static inline real3 plus(real3 a, real3 b, double factor) {
    return (real3){a.x + b.x * factor, a.y + b.y * factor, a.z + b.z * factor};
}

static inline real3 minus(real3 a, real3 b) {
    return plus(a, b, -1);
}

static inline real3 times(real3 a, double factor) {
    return plus((real3){0, 0, 0}, a, factor);
}

static inline double dot(real3 a, real3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline real3 cross(real3 a, real3 b) {
    return (real3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

#endif
