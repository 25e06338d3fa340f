// Numbers to and from decimal text, exactly and whatever the locale.
#include "core/arguments.h"
#include "core/error.h"
#include "core/fx.h"

#include <string.h>

#define WHOLE_DIGITS 10    // of 2^31
#define DECIDING_DIGITS 33 // after the point: a tie has this many, so later ones change no rounding
#define EXPONENT_LIMIT INT64_C(100000000000000000) // longer than any text
#define QUOTED_BYTES 40

struct text {
    char bytes[IDEM_FX_TEXT_SIZE];
    size_t length;
};

static void put_digits(struct text *text, uint64_t number, size_t count) {
    for (size_t i = count; i-- > 0; number /= 10) {
        text->bytes[text->length + i] = (char)('0' + number % 10);
    }
    text->length += count;
}

// The sign, the whole part, and the point if digits follow it.
static struct text begin_text(idem_fx value) {
    struct text text = {{'-'}, value < 0};
    uint64_t whole = i64_magnitude(value) >> 32;
    size_t count = 1;
    for (uint64_t rest = whole; rest >= 10; rest /= 10) {
        count++;
    }
    put_digits(&text, whole, count);
    if (value % FX_ONE != 0) {
        text.bytes[text.length++] = '.';
    }
    return text;
}

static size_t deliver(const struct text *text, char *destination) {
    if (destination) {
        memcpy(destination, text->bytes, text->length);
        destination[text->length] = '\0';
    }
    return text->length;
}

size_t idem_fx_to_text(idem_fx value, char text[IDEM_FX_TEXT_SIZE]) {
    struct text result = begin_text(value);
    idem_fx fraction = fx_abs(value % FX_ONE);
    int64_t power = 1;
    for (size_t count = 0; count <= 10; count++, power *= 10) { // ten digits are finer than a raw unit
        int64_t digits = fx_mul(fraction, power);
        if (fx_div_sat(digits, power) == fraction) {
            put_digits(&result, (uint64_t)digits, count);
            break;
        }
    }
    return deliver(&result, text);
}

size_t idem_fx_to_exact_text(idem_fx value, char text[IDEM_FX_TEXT_SIZE]) {
    struct text result = begin_text(value);
    // Each digit takes a factor of two with it, so there are at most 32.
    for (uint64_t rest = i64_magnitude(value) & UINT32_MAX; rest != 0; rest = rest * 10 & UINT32_MAX) {
        put_digits(&result, rest * 10 >> 32, 1);
    }
    return deliver(&result, text);
}

// A run of the text.
struct span {
    const char *start;
    size_t length;
};

struct decimal {
    bool negative;
    struct span whole, fraction;
    int64_t exponent;
};

static bool take(struct span *rest, char wanted) {
    if (rest->length == 0 || *rest->start != wanted) {
        return false;
    }
    *rest = (struct span){rest->start + 1, rest->length - 1};
    return true;
}

// Returns whether it is a minus.
static bool take_sign(struct span *rest) {
    return !take(rest, '+') && take(rest, '-');
}

static struct span take_digits(struct span *rest) {
    size_t count = 0;
    while (count < rest->length && rest->start[count] >= '0' && rest->start[count] <= '9') {
        count++;
    }
    *rest = (struct span){rest->start + count, rest->length - count};
    return (struct span){rest->start - count, count};
}

static bool take_exponent(struct span *rest, int64_t *exponent) {
    bool negative = take_sign(rest);
    struct span digits = take_digits(rest);
    int64_t size = 0;
    for (size_t i = 0; i < digits.length; i++) {
        size = fx_min(size * 10 + (digits.start[i] - '0'), EXPONENT_LIMIT);
    }
    *exponent = negative ? -size : size;
    return digits.length > 0;
}

static bool parse(struct span rest, struct decimal *decimal) {
    *decimal = (struct decimal){.negative = take_sign(&rest)};
    decimal->whole = take_digits(&rest);
    if (take(&rest, '.')) {
        decimal->fraction = take_digits(&rest);
    }
    if ((take(&rest, 'e') || take(&rest, 'E')) && !take_exponent(&rest, &decimal->exponent)) {
        return false;
    }
    return rest.length == 0 && decimal->whole.length + decimal->fraction.length > 0;
}

// Counting from the first that is written, with zeros on either side.
static uint64_t digit_at(const struct decimal *decimal, int64_t index) {
    int64_t after_point = index - (int64_t)decimal->whole.length;
    if (index < 0 || after_point >= (int64_t)decimal->fraction.length) {
        return 0;
    }
    return (uint64_t)((after_point < 0 ? decimal->whole.start[index] : decimal->fraction.start[after_point]) -
                      '0');
}

// In raw units, or UINT64_MAX for a number that is far too large.
static uint64_t magnitude_of(const struct decimal *decimal) {
    int64_t point = (int64_t)decimal->whole.length + decimal->exponent;
    int64_t written = (int64_t)(decimal->whole.length + decimal->fraction.length);
    for (int64_t i = 0; i < fx_min(point - WHOLE_DIGITS, written); i++) {
        if (digit_at(decimal, i) != 0) {
            return UINT64_MAX;
        }
    }
    uint64_t whole = 0;
    for (int64_t i = point - WHOLE_DIGITS; i < point; i++) {
        whole = whole * 10 + digit_at(decimal, i);
    }
    uint64_t halves = 0; // of a raw unit, rounded down
    for (int64_t i = point + DECIDING_DIGITS - 1; i >= point; i--) {
        halves = ((digit_at(decimal, i) << 33) + halves) / 10;
    }
    return whole > UINT64_C(1) << 31 ? UINT64_MAX : (whole << 32) + (halves + 1) / 2;
}

// Quotes the start of the text, with a question mark for each byte that is not printable ASCII.
static idem_status refuse(const char *text, size_t length, const char *reason, idem_error *error) {
    char quoted[QUOTED_BYTES + 1] = "";
    for (size_t i = 0; i < length && i < QUOTED_BYTES; i++) {
        quoted[i] = (char)(text[i] >= ' ' && text[i] <= '~' ? text[i] : '?');
    }
    return FAIL(error, IDEM_INVALID, "text \"%s%s\" is %s", quoted, length > QUOTED_BYTES ? "..." : "",
                reason);
}

idem_status idem_fx_from_text(const char *text, size_t length, idem_fx *value, idem_error *error) {
    TRY(require(text, "text", error));
    TRY(require_array(text, "text", length, "length", 1, error));
    TRY(require(value, "value", error));
    struct decimal decimal;
    if (!parse((struct span){text, length}, &decimal)) {
        return refuse(text, length, "not a decimal number", error);
    }
    uint64_t size = magnitude_of(&decimal);
    if (size > (uint64_t)INT64_MAX + decimal.negative) {
        return refuse(text, length, "outside -2147483648 to 2147483647.9999999998", error);
    }
    *value = i64_from_bits(decimal.negative ? 0 - size : size);
    return IDEM_OK;
}
