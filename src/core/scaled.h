// Integers with an exponent, for the few quantities whose range no fixed point holds: volumes and inertias.
// They keep 62 bits, round to nearest and are too slow for a step's loops.
#ifndef IDEM_CORE_SCALED_H
#define IDEM_CORE_SCALED_H

#include "core/fx.h"

// mantissa × 2^exponent. All zero is 0.
typedef struct scaled {
    int64_t mantissa;
    int32_t exponent;
} scaled;

scaled idm_scaled_from_fx(idem_fx value);
scaled idm_scaled_from_wide(wide value, int exponent); // value × 2^exponent
idem_fx idm_scaled_to_fx(scaled a);                    // saturating

scaled idm_scaled_add(scaled a, scaled b);
scaled idm_scaled_sub(scaled a, scaled b);
scaled idm_scaled_mul(scaled a, scaled b);
scaled idm_scaled_div(scaled a, scaled b); // 0 if b is
scaled idm_scaled_sqrt(scaled a);          // 0 if a is negative
bool idm_scaled_less(scaled a, scaled b);

static inline scaled scaled_times(scaled a, idem_fx factor) {
    return idm_scaled_mul(a, idm_scaled_from_fx(factor));
}

static inline scaled scaled_product(idem_fx a, idem_fx b) {
    return idm_scaled_from_wide(wide_mul(a, b), -64);
}

#endif
