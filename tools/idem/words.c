// Reads whole numbers, and guesses what a misspelt word was meant to be.
#include "words.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

// ---- Whole numbers

static bool append_digit(uint64_t *value, unsigned digit) {
    if (*value > (UINT64_MAX - digit) / 10)
        return false;
    *value = *value * 10 + digit;
    return true;
}

bool parse_whole(const char *text, uint64_t *value) {
    size_t whole_digits = strspn(text, "0123456789");
    const char *end = text + whole_digits;
    if (*end == '.')
        end += 1 + strspn(end + 1, "0123456789");
    char *rest = NULL;
    long exponent = *end == 'e' || *end == 'E' ? strtol(end + 1, &rest, 10) : 0;
    if (whole_digits == 0 || (rest ? *rest || rest == end + 1 : *end) || exponent < -9999 || exponent > 9999)
        return false;
    int64_t before_point = (int64_t)whole_digits + exponent;
    *value = 0;
    for (; text < end; text++) {
        if (*text != '.' &&
            (before_point-- > 0 ? !append_digit(value, (unsigned)(*text - '0')) : *text != '0'))
            return false;
    }
    for (; before_point > 0; before_point--) {
        if (!append_digit(value, 0))
            return false;
    }
    return true;
}

// ---- Spelling

enum { LONGEST_WORD = 64 };

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

// How many letters must be added, dropped, changed or swapped to make one word of the other, whatever the
// case.
static size_t edit_distance(const char *a, const char *b) {
    size_t rows = strlen(a), columns = strlen(b);
    if (rows > LONGEST_WORD || columns > LONGEST_WORD)
        return SIZE_MAX;
    size_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1];
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            cost[i][j] = i + j;
            if (i == 0 || j == 0)
                continue;
            bool differ = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]);
            cost[i][j] = least(least(cost[i - 1][j], cost[i][j - 1]) + 1, cost[i - 1][j - 1] + differ);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = least(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[rows][columns];
}

const char *nearest_word(const char *word, const char *const *choices, size_t count) {
    const char *nearest = NULL;
    size_t too_far = 2 + strlen(word) / 5;
    for (size_t i = 0; i < count; i++) {
        size_t distance = edit_distance(word, choices[i]);
        if (distance < too_far) {
            too_far = distance;
            nearest = choices[i];
        }
    }
    return nearest;
}
