// Fixed-point arithmetic, with the same bits on every machine: for a game's own logic as well as the
// engine's.
//
// Every function is defined for every argument. Results round to nearest, with ties away from zero, and
// saturate at IDEM_FX_MIN and IDEM_FX_MAX. Errors are given in raw units, of 2^-32. Numbers may also be
// compared, and added or subtracted where the result fits, with the plain operators.
#ifndef IDEM_FX_H
#define IDEM_FX_H

#include "types.h"

IDEM_BEGIN_C

// The number nearest to a constant within ±2^31, such as IDEM_FX(1.5). It is a constant itself.
#define IDEM_FX(constant) IDEM_FX_ROUND_RAW((double)(constant)*4294967296.0)

// Serves IDEM_FX. Each step is exact, so no rounding mode or fused operation can change the result.
#define IDEM_FX_ROUND_RAW(raw) ((idem_fx)(raw) + (idem_fx)(2 * ((raw) - (double)(idem_fx)(raw))))

// For loading and drawing only: a double that was computed may differ between machines. NaN gives 0.
static inline idem_fx idem_fx_from_double(double value) {
    if (value > -2147483648.0 && value < 2147483648.0) {
        return IDEM_FX(value);
    }
    return value > 0 ? IDEM_FX_MAX : value < 0 ? IDEM_FX_MIN : 0;
}

static inline double idem_fx_to_double(idem_fx value) {
    return (double)value / 4294967296.0;
}

IDEM_API idem_fx idem_fx_from_int(int64_t whole);

// Rounds towards zero, as a cast does. Call idem_fx_floor first for the cell of a grid.
IDEM_API int32_t idem_fx_to_int(idem_fx x);

// ---- Arithmetic, correctly rounded ----

IDEM_API idem_fx idem_fx_add(idem_fx a, idem_fx b);
IDEM_API idem_fx idem_fx_sub(idem_fx a, idem_fx b);
IDEM_API idem_fx idem_fx_mul(idem_fx a, idem_fx b);

// Dividing by zero saturates with the sign of `a`, and 0 / 0 is 0.
IDEM_API idem_fx idem_fx_div(idem_fx a, idem_fx b);

// a × b / c with one rounding, even where a × b would not fit. The arguments may as well be plain integers.
IDEM_API idem_fx idem_fx_mul_div(idem_fx a, idem_fx b, idem_fx c);

// What is left of `a` after taking out whole `b`s, with the sign of `a`, as fmod. 0 if `b` is.
IDEM_API idem_fx idem_fx_remainder(idem_fx a, idem_fx b);

// The same, but from 0 up to |b|: for clocks and tiles.
IDEM_API idem_fx idem_fx_modulo(idem_fx a, idem_fx b);

// 0 for a negative number.
IDEM_API idem_fx idem_fx_sqrt(idem_fx x);

// Exactly `a` at t = 0 and `b` at t = 1, and beyond them for other t.
IDEM_API idem_fx idem_fx_lerp(idem_fx a, idem_fx b, idem_fx t);

IDEM_API idem_fx idem_fx_negate(idem_fx x);
IDEM_API idem_fx idem_fx_abs(idem_fx x);
IDEM_API idem_fx idem_fx_min(idem_fx a, idem_fx b);
IDEM_API idem_fx idem_fx_max(idem_fx a, idem_fx b);
IDEM_API idem_fx idem_fx_clamp(idem_fx x, idem_fx low, idem_fx high); // `high` wins if it is the lower
IDEM_API idem_fx idem_fx_floor(idem_fx x);
IDEM_API idem_fx idem_fx_ceil(idem_fx x);
IDEM_API idem_fx idem_fx_round(idem_fx x);

// ---- Trigonometry, in radians: within one raw unit for any argument ----

// The sine is exactly odd and the cosine exactly even. Neither leaves -1 to 1.
IDEM_API idem_fx idem_fx_sin(idem_fx angle);
IDEM_API idem_fx idem_fx_cos(idem_fx angle);
IDEM_API idem_fx idem_fx_tan(idem_fx angle);

// Arguments beyond ±1 count as ±1.
IDEM_API idem_fx idem_fx_asin(idem_fx x);
IDEM_API idem_fx idem_fx_acos(idem_fx x);

// The angle of the vector (x, y), within ±IDEM_FX_PI. 0 for (0, 0).
IDEM_API idem_fx idem_fx_atan2(idem_fx y, idem_fx x);

// The same direction within ±IDEM_FX_PI. It takes out true turns, so large angles do not drift.
IDEM_API idem_fx idem_fx_wrap_angle(idem_fx angle);

// ---- Exponential and natural logarithm: within one raw unit ----

IDEM_API idem_fx idem_fx_exp(idem_fx x);
IDEM_API idem_fx idem_fx_log(idem_fx x); // IDEM_FX_MIN unless x is positive

// ---- Decimal text, whatever the locale ----

#define IDEM_FX_TEXT_SIZE 48

// Writes the shortest decimal that reads back as the same number, such as "-0.1", and a terminating zero.
// Returns the length; with a null `text` it does only that.
IDEM_API size_t idem_fx_to_text(idem_fx value, char text[IDEM_FX_TEXT_SIZE]);

// The same with every digit: "-0.1000000000931322574615478515625".
IDEM_API size_t idem_fx_to_exact_text(idem_fx value, char text[IDEM_FX_TEXT_SIZE]);

// Reads all `length` bytes as a decimal, such as "12", "-.5" or "+1.25e-3", correctly rounded for any number
// of digits. Other text, spaces too, and numbers outside -2^31 to IDEM_FX_MAX are refused as IDEM_INVALID.
IDEM_API idem_status idem_fx_from_text(const char *text, size_t length, idem_fx *value, idem_error *error);

IDEM_END_C
#endif
