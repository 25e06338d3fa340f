// Speeds that come of a spin. A needle may spin fast about its length, and a file may give any body any spin,
// so these are clamped, far above any speed that a body can keep.
#ifndef IDEM_DYNAMICS_SWIRL_H
#define IDEM_DYNAMICS_SWIRL_H

#include "core/vec3.h"
#include "idem/vec.h"

#define MAX_SWIRL FX_INT(1 << 28)

ALWAYS_INLINE idem_fx clamp_swirl(idem_fx speed) {
    return fx_clamp(speed, -MAX_SWIRL, MAX_SWIRL);
}

ALWAYS_INLINE idem_fx swirl_speed(idem_fx spin, idem_fx radius) {
    return clamp_swirl(fx_mul_sat(spin, radius));
}

static inline idem_vec3 swirl_velocity(idem_vec3 spin, idem_vec3 lever) {
    idem_vec3 v = idem_vec3_cross(spin, lever);
    return (idem_vec3){clamp_swirl(v.x), clamp_swirl(v.y), clamp_swirl(v.z)};
}

#endif
