// Mutates text by its numbers, its words and, in JSON, its values, which leaves most of it well formed.
#include "core/check.h"
#include "fuzz.h"

static bool is_one_of(unsigned char letter, const char *letters) {
    return letter != 0 && strchr(letters, letter);
}

// Where a random one of these letters is, or the size if there is none.
static size_t choose_letter(struct bytes text, const char *letters, idem_random *random) {
    size_t chosen = text.size, seen = 0;
    for (size_t at = 0; at < text.size; at++) {
        chosen = is_one_of(text.data[at], letters) && one_in(random, ++seen) ? at : chosen;
    }
    return chosen;
}

static void replace_number(struct bytes *text, idem_random *random) {
    static const char *const numbers[] = {"0",
                                          "1",
                                          "-1",
                                          "2",
                                          "3",
                                          "7",
                                          "0.5",
                                          "-0.3",
                                          "0.005",
                                          "1e-6",
                                          "3e-10",
                                          "64",
                                          "125",
                                          "255",
                                          "256",
                                          "500",
                                          "-500",
                                          "1024",
                                          "1e4",
                                          "65536",
                                          "999999",
                                          "-1e6",
                                          "33554432",
                                          "-33554432",
                                          "2147483647",
                                          "-2147483647",
                                          "4294967295",
                                          "1e9",
                                          "1e30",
                                          "1e-999",
                                          "3.14159",
                                          "1e99999999999999999999",
                                          "18446744073709551615"};
    static const char parts[] = "0123456789.-";
    size_t start = choose_letter(*text, "0123456789", random), end = start;
    while (start > 0 && is_one_of(text->data[start - 1], parts)) {
        start--;
    }
    while (end < text->size && is_one_of(text->data[end], parts)) {
        end++;
    }
    replace_bytes(text, start, end - start, lend_text(numbers[below(random, COUNT_OF(numbers))]));
}

static struct bytes choose_line(struct bytes text, idem_random *random) {
    size_t start = choose_letter(text, "\n", random), end = start + (start < text.size);
    while (end < text.size && text.data[end] != '\n') {
        end++;
    }
    return lend(text.data + start, end - start);
}

void mutate_text(struct bytes *text, idem_random *random) {
    if (one_in(random, 4)) {
        mutate_bytes(text, random);
    } else if (one_in(random, 4) && has_bytes(*text, lend_text("\n"))) {
        replace_bytes(text, choose_letter(*text, "\n", random), 0, choose_line(*text, random));
    } else {
        replace_number(text, random);
    }
}

// ---- JSON

// A member or an item that begins after a random one of these letters, lent.
static struct bytes choose_element(struct bytes text, const char *after, idem_random *random) {
    size_t start = choose_letter(text, after, random), depth = 0;
    start += start < text.size;
    size_t end = start;
    for (; end < text.size && (depth > 0 || !is_one_of(text.data[end], ",]}")); end++) {
        depth += is_one_of(text.data[end], "[{");
        depth -= is_one_of(text.data[end], "]}");
    }
    return lend(text.data + start, end - start);
}

static bool is_member(struct bytes element) {
    const unsigned char *colon = memchr(element.data, ':', element.size);
    return colon && element.data[0] == '"';
}

void cross_json(struct bytes *text, struct bytes other, idem_random *random) {
    bool swaps_value = one_in(random, 3);
    struct bytes given = choose_element(one_in(random, 4) ? *text : other, swaps_value ? ":" : "{[,", random);
    struct bytes place = choose_element(*text, swaps_value ? ":" : is_member(given) ? "{" : "[", random);
    size_t at = (size_t)(place.data - text->data);
    if (swaps_value) {
        replace_bytes(text, at, place.size, given);
    } else if (one_in(random, 4)) {
        place = choose_element(*text, ",", random);
        at = (size_t)(place.data - text->data);
        replace_bytes(text, at - (at > 0), place.size + (at > 0), lend("", 0));
    } else {
        size_t size = given.size;
        replace_bytes(text, at, 0, given);
        replace_bytes(text, at + size, 0, lend_text(","));
    }
}
