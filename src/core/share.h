// Shares of a length in Q1.62. In Q32.32, a share of a 20 km edge would be good to only 2 micrometres.
#ifndef IDEM_CORE_SHARE_H
#define IDEM_CORE_SHARE_H

#include "core/vec2.h"
#include "core/vec3.h"

#define SHARE_BITS 62
#define WHOLE_SHARE (INT64_C(1) << SHARE_BITS)

// part / whole, held between nothing and WHOLE_SHARE. The whole is not negative.
static inline int64_t share_of(wide part, wide whole) {
    if (wide_sign(part) <= 0) {
        return 0;
    }
    return wide_less(part, whole) ? idm_wide_ratio(part, whole, SHARE_BITS) : WHOLE_SHARE;
}

static inline idem_vec2 vec2_share(idem_vec2 a, int64_t share) {
    return (idem_vec2){wide_narrow(wide_mul(a.x, share), SHARE_BITS),
                       wide_narrow(wide_mul(a.y, share), SHARE_BITS)};
}

ALWAYS_INLINE idem_vec3 vec3_share(idem_vec3 v, int64_t share) {
    return (idem_vec3){wide_narrow(wide_mul(v.x, share), SHARE_BITS),
                       wide_narrow(wide_mul(v.y, share), SHARE_BITS),
                       wide_narrow(wide_mul(v.z, share), SHARE_BITS)};
}

ALWAYS_INLINE idem_vec3 vec3_between(idem_vec3 from, idem_vec3 to, int64_t share) {
    return vec3_add(from, vec3_share(vec3_sub(to, from), share));
}

#endif
