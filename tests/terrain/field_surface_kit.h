// Fields from formulas, for the tests of their surfaces and contacts.
#ifndef IDEM_TESTS_FIELD_SURFACE_KIT_H
#define IDEM_TESTS_FIELD_SURFACE_KIT_H

#include "dynamics/land.h"

#include <stdlib.h>

typedef double formula(vec point);

typedef struct sketch {
    formula *distance;
    double cell;
    vec half; // of the lattice, which is centred
    bool loose;
} sketch;

#define FIELD(t, ...) sketched(t, (sketch){__VA_ARGS__})

static inline idem_fx sample_sketch(void *context, idem_vec3 point) {
    return FIXED(((const sketch *)context)->distance(vec_of(point)));
}

static inline const idem_asset *sketched(const lab *t, sketch drawn) {
    idem_field_def def = idem_field_def_of(t->d, FIXED(drawn.cell));
    drawn.half.z = t->d == 3 ? drawn.half.z : 0;
    def.min = fixed3(vec_scale(drawn.half, -1));
    def.max = fixed3(drawn.half);
    def.loose = drawn.loose;
    idem_asset *made = NULL;
    idem_error error;
    cr_assert_eq(idem_field_from_function(&def, sample_sketch, &drawn, NULL, &made, &error), IDEM_OK, "%s",
                 error.message);
    return made;
}

static inline const idem_asset *again(const idem_asset *asset) {
    idem_asset_retain(asset);
    return asset;
}

static inline double box_distance(vec point, vec half) {
    vec beyond = {fabs(point.x) - half.x, fabs(point.y) - half.y, fabs(point.z) - half.z};
    return vec_length(V(fmax(beyond.x, 0), fmax(beyond.y, 0), fmax(beyond.z, 0))) +
           fmin(fmax(beyond.x, fmax(beyond.y, beyond.z)), 0);
}

static inline double unit_ball(vec point) {
    return vec_length(point) - 1;
}

#endif
