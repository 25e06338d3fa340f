// The ranges, tolerances and number formats of the simulation, and what they are in a world's own units.
#ifndef IDEM_DYNAMICS_TUNING_H
#define IDEM_DYNAMICS_TUNING_H

#include "core/scaled.h"
#include "core/vec3.h"

// In metres, kilograms and seconds.
#define MAX_POSITION FX_INT(1000000)
#define MAX_STORED_POSITION FX_INT(1003000) // a centre of mass, one step out of range
#define MAX_SPEED FX_INT(500)
#define MAX_SPIN FX_INT(100000)
#define MAX_GRAVITY FX_INT(100000)
#define MAX_GRAVITY_SCALE FX_INT(1000)
#define MAX_DAMPING FX_INT(10000)
#define MAX_FRICTION FX_INT(100)
#define MIN_MASS FX_RATIO(1, 1000000)
#define MAX_MASS FX_INT(1000000000)
#define MIN_HALF_SIDE (FX_RATIO(1, 200) - 1)
#define MAX_MOVING_SIDE FX_INT(250)
#define MAX_MOVING_REACH FX_INT(500)
#define MAX_STATIC_SIDE FX_INT(20000)
#define MAX_OBJECTS (1 << 24)

// In the world's units, whatever they are.
#define MAX_ACCELERATION FX_INT(1 << 29)

// The solver's lanes. Their "metre" is the power of two at or above the world's.
#define SPEED_BITS 19 // speeds and impulses are Q12.19
#define UNIT_BITS 30  // directions, shares and anchors are Q1.30
#define ARM_BITS 24   // lever arms and coefficients are Q7.24
#define SCALE_BITS 16 // a body's reach over its radius of gyration is Q15.16
#define DRIFT_BITS 20 // the distances by which manifolds age are Q12.20, and wrap
#define GRID_BITS 10  // the broad phase's boxes are Q21.10
#define MAX_IMPULSE (1000 << SPEED_BITS)
#define MAX_GAP (1000 << SPEED_BITS)

#define TIME_BITS 62 // durations are Q1.62, which keeps every bit of what they multiply

// How a contact gives: after Erin Catto's soft constraints.
struct softness {
    int32_t push_rate; // the speed with which an overlap is undone, for each unit of gap; Q7.24
    int32_t firmness;  // the share of the impulse that is kept; Q1.30
};

// mantissa / 2^31 × 2^shift.
struct factor {
    int32_t mantissa, shift;
};

// A gap is a distance in the lanes: the speed that covers it in 2^gap_shift substeps.
struct solver_tuning {
    int32_t substeps, gap_shift;
    struct softness soft, stiff;
    struct softness joints;     // its rate is a share of the speed that would close an error in a substep
    struct factor substep_time; // in seconds
    struct factor gap_length;   // in raw units, as Q1.30
    int32_t max_push, bounce_speed, hit_speed;
    int32_t impact_speed; // what does not bounce and is slower is left to the substeps
    int32_t strike_time;  // how far a step looks ahead, as the gap that a unit of speed covers; Q7.24
    int32_t strike_rate;  // its reciprocal
    int32_t touch_gap, part_gap;
};

struct tuning {
    idem_fx units_per_metre;
    int unit_shift; // the lanes' metre is 2^unit_shift units
    idem_fx slop;   // 5 mm: too small to matter
    idem_fx margin; // 2 cm: contacts begin this far apart
    idem_fx max_speed, max_position, sleep_speed;
    idem_fx max_stride;       // how far the lanes can move a body along an axis in a tick
    idem_fx max_jointed_spin; // about each axis
    uint32_t tick_rate, sleep_ticks;
    int64_t tick_time, gap_time, substep_share;
    int64_t ramp_time; // how far a tick's gain of speed, made in equal parts by substep, carries a body
    idem_fx gap_rate;
    struct solver_tuning solver;
};

struct settings;
void idm_tune(struct tuning *tuning, const struct settings *settings);

struct factor idm_factor_of(scaled value); // which is not negative, and came from scaled.h

static inline idem_fx metres(const struct tuning *tuning, idem_fx length) {
    return fx_mul(length, tuning->units_per_metre);
}

ALWAYS_INLINE idem_fx over_time(idem_fx rate, int64_t time) {
    return wide_narrow(wide_mul(rate, time), TIME_BITS);
}

// value × 2^shift, for either sign of the shift.
ALWAYS_INLINE int64_t times_power_of_two(int64_t value, int shift) {
    return shift >= 0 ? value * (INT64_C(1) << shift) : fx_round_shift(value, -shift);
}

ALWAYS_INLINE int speed_shift(const struct tuning *tuning) {
    return 32 - SPEED_BITS + tuning->unit_shift;
}

ALWAYS_INLINE int32_t speed_to_lanes(const struct tuning *tuning, idem_fx speed) {
    int64_t rounded = fx_round_shift(speed, speed_shift(tuning));
    return (int32_t)fx_clamp(rounded, -2 * MAX_IMPULSE, 2 * MAX_IMPULSE);
}

ALWAYS_INLINE idem_fx speed_from_lanes(const struct tuning *tuning, int64_t speed) {
    return speed * (INT64_C(1) << speed_shift(tuning));
}

ALWAYS_INLINE int32_t gap_from_distance(const struct tuning *tuning, idem_fx distance) {
    int64_t gap = wide_narrow(wide_mul(distance, tuning->gap_rate), 32 + speed_shift(tuning));
    return (int32_t)fx_clamp(gap, -MAX_GAP, MAX_GAP);
}

ALWAYS_INLINE idem_fx gap_to_distance(const struct tuning *tuning, int32_t gap) {
    return over_time(speed_from_lanes(tuning, gap), tuning->gap_time);
}

// Rounds down, and wraps.
ALWAYS_INLINE uint32_t drift_from_distance(const struct tuning *tuning, idem_fx distance) {
    return (uint32_t)((uint64_t)distance >> (32 - DRIFT_BITS + tuning->unit_shift));
}

// Only its direction is kept of a velocity that is too high.
static inline idem_vec3 limit_speed(const struct tuning *tuning, idem_vec3 velocity) {
    if (vec3_largest(velocity) <= tuning->max_speed / 2) {
        return velocity;
    }
    idem_fx speed = vec3_length(velocity);
    idem_fx cap = tuning->max_speed;
    return speed <= cap ? velocity
                        : (idem_vec3){fx_mul_div(velocity.x, cap, speed), fx_mul_div(velocity.y, cap, speed),
                                      fx_mul_div(velocity.z, cap, speed)};
}

#endif
