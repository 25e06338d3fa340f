// Scaling vectors and quaternions of any size to unit length.
//
// All are handled as four components. The helpers are inlined, so those that are zero cost nothing.
#include "core/inverse_root.h"
#include "core/vec3.h"

// Shrinks a vector whose squared length might pass 2^124.
ALWAYS_INLINE idem_quat with_headroom(idem_quat v) {
    uint64_t bits = i64_magnitude(v.x) | i64_magnitude(v.y) | i64_magnitude(v.z) | i64_magnitude(v.w);
    return bits >> 61 == 0 ? v : (idem_quat){v.x / 8, v.y / 8, v.z / 8, v.w / 8};
}

ALWAYS_INLINE idem_fx over_length(idem_fx part, struct inverse_root root) {
    int64_t raised = i64_from_bits((uint64_t)part << (62 - root.root_bits));
    return wide_narrow(wide_mul(raised, (int64_t)root.inverse), 91);
}

// For a squared length of 1 + excess, with the excess small and in Q64: 1 / length is then 1 - excess / 2.
ALWAYS_INLINE idem_fx trimmed(idem_fx part, int64_t excess) {
    return part - fx_round_shift(part * (excess / (1 << 16)), 49);
}

ALWAYS_INLINE idem_quat unit_or(idem_quat v, idem_quat fallback, bool is_often_unit) {
    v = with_headroom(v);
    wide square = quat_dot_wide(v, v);
    if (is_often_unit) {
        wide excess = wide_sub(square, wide_mul(FX_ONE, FX_ONE));
        int64_t small = i64_from_bits(wide_low(excess));
        if (wide_fits(excess) && i64_magnitude(small) < UINT64_C(1) << 44) {
            return (idem_quat){trimmed(v.x, small), trimmed(v.y, small), trimmed(v.z, small),
                               trimmed(v.w, small)};
        }
    }
    if (wide_sign(square) == 0) {
        return fallback;
    }
    struct inverse_root root = inverse_root_of(square);
    return (idem_quat){over_length(v.x, root), over_length(v.y, root), over_length(v.z, root),
                       over_length(v.w, root)};
}

idem_vec2 idem_vec2_normalize(idem_vec2 v) {
    idem_quat unit = unit_or((idem_quat){v.x, v.y, 0, 0}, (idem_quat){0}, false);
    return (idem_vec2){unit.x, unit.y};
}

idem_vec3 idem_vec3_normalize(idem_vec3 v) {
    idem_quat unit = unit_or((idem_quat){v.x, v.y, v.z, 0}, (idem_quat){0}, false);
    return (idem_vec3){unit.x, unit.y, unit.z};
}

idem_quat idem_quat_normalize(idem_quat q) {
    return unit_or(q, QUAT_IDENTITY, true);
}
