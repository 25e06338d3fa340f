// Finds where a fast body first met something on its way through a step.
#ifndef IDEM_DYNAMICS_BODY_SWEEP_H
#define IDEM_DYNAMICS_BODY_SWEEP_H

#include "dynamics/step.h"

// A sensor that a shape met at a fraction of its way.
struct crossing {
    uint32_t sensor, shape;
    idem_fx fraction;
};

enum quarry {
    STATIC_SHAPES, // solid or sensors
    MOVING_SOLIDS,
    MOVING_SENSORS
};

struct stop {
    idem_fx fraction; // of the way
    uint32_t shape;   // that it met, or NO_INDEX
    idem_vec3 wedged; // if only its centroid was kept out, the normal of that shape
};

#define NO_STOP ((struct stop){FX_ONE, NO_INDEX, {0, 0, 0}})

// Replaces `first` with any stop before it, and adds the sensors on the whole way to the scratch's crossings.
// `others_shift` is the most that a shape of the quarry has moved since its box was set.
idem_status idm_sweep_body(idem_world *world, const struct path *path, enum quarry quarry,
                           idem_fx others_shift, struct stop *first);

static inline idem_vec3 shift_of(const idem_world *world, uint32_t body) {
    uint32_t mover = mover_of(world, body);
    return mover == NO_INDEX ? VEC3_ZERO : mover_at(world, mover)->shift;
}

// Whether turning the body leaves the shape's centroid where it is, or nearly.
static inline bool is_central(const idem_world *world, const struct form *form) {
    return vec3_largest(pose_apply(world->dimensions, &form->pose, form->centroid)) <=
           form->inner_radius / 64;
}

#endif
