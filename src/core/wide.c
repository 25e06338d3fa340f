// Quotients and square roots of wide integers, correctly rounded.
#include "core/wide.h"

#include "core/inverse_root.h"

// An unsigned number, which unlike a wide may use all 128 bits.
struct words {
    uint64_t high, low;
};

static bool words_less(struct words a, struct words b) {
    return a.high < b.high || (a.high == b.high && a.low < b.low);
}

// Modulo 2^128.
static struct words words_sub(struct words a, struct words b) {
    return (struct words){a.high - b.high - (a.low < b.low), a.low - b.low};
}

static struct words words_of(wide a) {
    return (struct words){(uint64_t)wide_high(a), wide_low(a)};
}

// It has no branch, since signs are as good as random.
static struct words magnitude(wide a) {
    uint64_t sign = (uint64_t)i64_floor_shift(wide_high(a), 63);
    struct words bits = words_of(a);
    return words_sub((struct words){bits.high ^ sign, bits.low ^ sign}, (struct words){sign, sign});
}

// The upper word of a pair that is shifted left by 0 to 63.
static uint64_t shifted_in(uint64_t high, uint64_t low, int shift) {
    return high << shift | low >> 1 >> (63 - shift);
}

#if WIDE_IS_NATIVE && defined(__x86_64__) && defined(__GNUC__)

// The quotient must fit a word.
static uint64_t divide_by_word(struct words a, uint64_t divisor) {
    __asm__ volatile("divq %2" : "+a"(a.low), "+d"(a.high) : "r"(divisor) : "cc");
    return a.low;
}

#else

// One 32-bit digit of (upper × 2^32 + next) / divisor, whose top bit is set: Knuth's algorithm D.
static uint64_t quotient_digit(uint64_t upper, uint64_t next, uint64_t divisor) {
    uint64_t digit = upper / (divisor >> 32);
    uint64_t rest = upper - digit * (divisor >> 32);
    for (int i = 0; i < 2 && rest <= UINT32_MAX && digit * (divisor & UINT32_MAX) > (rest << 32 | next);
         i++) {
        digit--;
        rest += divisor >> 32;
    }
    return digit;
}

// The quotient must fit a word.
static uint64_t divide_by_word(struct words a, uint64_t divisor) {
    if (a.high == 0) {
        return a.low / divisor;
    }
    int shift = 64 - bit_length(divisor | 1);
    uint64_t upper = shifted_in(a.high, a.low, shift);
    uint64_t lower = a.low << shift;
    divisor <<= shift;
    uint64_t first = quotient_digit(upper, lower >> 32, divisor);
    uint64_t rest = (upper << 32 | lower >> 32) - first * divisor;
    return first << 32 | quotient_digit(rest, lower & UINT32_MAX, divisor);
}

#endif

static uint64_t round_quotient(uint64_t quotient, bool up) {
    return quotient >= INT64_MAX ? INT64_MAX : quotient + up;
}

// (upper × 2^64 + lowest) / divisor, where upper is below the divisor and that takes two words.
static uint64_t ratio_by_two_words(struct words upper, uint64_t lowest, struct words divisor) {
    int shift = 64 - bit_length(divisor.high | 1);
    divisor = (struct words){shifted_in(divisor.high, divisor.low, shift), divisor.low << shift};
    upper = (struct words){shifted_in(upper.high, upper.low, shift), shifted_in(upper.low, lowest, shift)};
    if (upper.high >= divisor.high) {
        return INT64_MAX;
    }

    // Dividing by the high word alone gives at most one too many, unless the result saturates anyway.
    uint64_t quotient = divide_by_word(upper, divisor.high);
    struct words rest = {upper.low - quotient * divisor.high, lowest << shift};
    struct words owed = words_of(wide_mul_unsigned(quotient, divisor.low));
    if (words_less(rest, owed)) {
        quotient--;
        owed = words_sub(owed, divisor);
    }
    rest = words_sub(rest, owed);
    return round_quotient(quotient, !words_less(rest, words_sub(divisor, rest)));
}

static uint64_t ratio_of_magnitudes(struct words a, struct words divisor, int shift) {
    struct words upper = a;
    uint64_t lowest = 0;
    if (shift < 64) {
        upper = (struct words){shifted_in(0, a.high, shift), shifted_in(a.high, a.low, shift)};
        lowest = a.low << shift;
    }
    if (!words_less(upper, divisor)) {
        return (a.high | a.low) == 0 ? 0 : INT64_MAX;
    }
    if (divisor.high != 0) {
        return ratio_by_two_words(upper, lowest, divisor);
    }
    uint64_t quotient = divide_by_word((struct words){upper.low, lowest}, divisor.low);
    uint64_t rest = lowest - quotient * divisor.low;
    return round_quotient(quotient, rest >= divisor.low - rest);
}

int64_t idm_wide_ratio(wide numerator, wide denominator, int shift) {
    CHECK(shift >= 0 && shift <= 64);
    int64_t sign = i64_floor_shift(wide_high(numerator) ^ wide_high(denominator), 63) | 1;
    return sign * (int64_t)ratio_of_magnitudes(magnitude(numerator), magnitude(denominator), shift);
}

const uint16_t idm_inverse_root_guesses[192] = {
    65281, 64781, 64292, 63814, 63347, 62889, 62442, 62004, 61575, 61154, 60742, 60339, 59943, 59555, 59175,
    58801, 58435, 58075, 57722, 57376, 57035, 56700, 56372, 56049, 55731, 55419, 55112, 54810, 54513, 54221,
    53933, 53650, 53371, 53097, 52826, 52560, 52298, 52040, 51785, 51535, 51288, 51044, 50804, 50567, 50333,
    50103, 49876, 49652, 49430, 49212, 48997, 48784, 48574, 48367, 48163, 47961, 47761, 47564, 47370, 47178,
    46988, 46800, 46615, 46432, 46251, 46072, 45895, 45720, 45547, 45376, 45207, 45040, 44875, 44711, 44550,
    44390, 44232, 44075, 43920, 43767, 43615, 43465, 43316, 43169, 43024, 42879, 42737, 42595, 42456, 42317,
    42180, 42044, 41910, 41776, 41644, 41514, 41384, 41256, 41129, 41003, 40878, 40754, 40631, 40510, 40390,
    40270, 40152, 40035, 39919, 39803, 39689, 39576, 39464, 39352, 39242, 39133, 39024, 38916, 38810, 38704,
    38599, 38494, 38391, 38289, 38187, 38086, 37986, 37887, 37788, 37690, 37593, 37497, 37401, 37307, 37213,
    37119, 37027, 36935, 36843, 36753, 36663, 36573, 36485, 36397, 36309, 36222, 36136, 36051, 35966, 35882,
    35798, 35715, 35632, 35550, 35469, 35388, 35307, 35228, 35148, 35070, 34991, 34914, 34837, 34760, 34684,
    34608, 34533, 34458, 34384, 34310, 34237, 34164, 34092, 34020, 33949, 33878, 33807, 33737, 33668, 33599,
    33530, 33461, 33393, 33326, 33259, 33192, 33126, 33060, 32994, 32929, 32864, 32800};

int64_t idm_wide_sqrt(wide a) {
    if (wide_sign(a) <= 0) {
        return 0;
    }
    if (wide_high(a) >= INT64_C(1) << 62) {
        return INT64_MAX;
    }
    struct inverse_root start = inverse_root_of(a);
    uint64_t root = high_product_unsigned(start.fraction, start.inverse << 2) >> (63 - start.root_bits);
    if (start.root_bits > 41) {
        // One more Newton step, for the bits that the inverse lacks.
        wide missing = wide_floor_shift(wide_sub(a, wide_mul_unsigned(root, root)), start.root_bits - 8);
        root +=
            (uint64_t)i64_floor_shift(i64_from_bits(wide_low(missing)) * (int64_t)(start.inverse >> 37), 33);
    }
    // Now the nearest is this or the next, and (root + 1/2)² lies between them.
    return (int64_t)round_quotient(root, wide_less(wide_mul_unsigned(root, root + 1), a));
}
