// What the step does with vectors, beyond core/vec3.h.
#ifndef IDEM_DYNAMICS_VECTORS_H
#define IDEM_DYNAMICS_VECTORS_H

#include "dynamics/tuning.h"

ALWAYS_INLINE idem_vec3 vec3_unit(int axis) {
    return (idem_vec3){axis == 0 ? FX_ONE : 0, axis == 1 ? FX_ONE : 0, axis == 2 ? FX_ONE : 0};
}

ALWAYS_INLINE idem_vec3 vec3_times(idem_vec3 v, int64_t whole) {
    return (idem_vec3){v.x * whole, v.y * whole, v.z * whole};
}

ALWAYS_INLINE idem_vec3 vec3_over(idem_vec3 v, int64_t whole) {
    return (idem_vec3){v.x / whole, v.y / whole, v.z / whole};
}

// Clamps each part, which may turn it.
ALWAYS_INLINE idem_vec3 vec3_within(idem_vec3 v, idem_fx most) {
    return (idem_vec3){fx_clamp(v.x, -most, most), fx_clamp(v.y, -most, most), fx_clamp(v.z, -most, most)};
}

ALWAYS_INLINE idem_vec3 vec3_during(idem_vec3 rate, int64_t time) {
    return (idem_vec3){over_time(rate.x, time), over_time(rate.y, time), over_time(rate.z, time)};
}

// What is at right angles to a unit vector.
ALWAYS_INLINE idem_vec3 vec3_beside(idem_vec3 v, idem_vec3 unit) {
    return vec3_advance(v, unit, -vec3_dot(v, unit));
}

ALWAYS_INLINE bool vec3_is_longer(idem_vec3 v, idem_fx length) {
    return wide_less(wide_mul(length, length), vec3_dot_wide(v, v));
}

// Keeps its direction.
static inline idem_vec3 vec3_no_longer(idem_vec3 v, idem_fx most) {
    if (vec3_largest(v) <= most / 2 || vec3_length(v) <= most) {
        return v;
    }
    return vec3_scale(idem_vec3_normalize(v), most);
}

#endif
