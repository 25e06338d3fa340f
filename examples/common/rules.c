// Reads a level. The bytes are untrusted, and numbers never pass through floating point.
#include "rules.h"

#include <stdio.h>
#include <string.h>

enum { MAX_TOKENS = 7 };

typedef struct line {
    const char *tokens[MAX_TOKENS];
    size_t lengths[MAX_TOKENS];
    size_t count;   // of all its tokens, kept or not
    bool has_stray; // a token has a control character, or one outside ASCII
} line;

idem_status refuse_setup(idem_error *error, const char *reason) {
    snprintf(error->message, sizeof error->message, "%s", reason);
    return error->status = IDEM_INVALID;
}

// Takes the next line from the text.
static line split(const char **text, const char *end) {
    line found = {0};
    bool in_comment = false, in_token = false;
    while (*text < end && **text != '\n' && **text != '\r') {
        const char *at = (*text)++;
        in_comment |= *at == '#';
        bool is_token = !in_comment && !strchr(" \t\f\v\x1A", *at);
        found.has_stray |= is_token && (*at < ' ' || *at > '~');
        found.count += is_token && !in_token;
        if (is_token && found.count <= MAX_TOKENS && found.lengths[found.count - 1]++ == 0) {
            found.tokens[found.count - 1] = at;
        }
        in_token = is_token;
    }
    *text += end - *text >= 2 && memcmp(*text, "\r\n", 2) == 0 ? 2 : *text < end;
    return found;
}

static idem_status build_line(const line *from, const level_word *words, size_t word_count, idem_world *world,
                              void *state, idem_error *error) {
    if (from->has_stray) {
        return refuse_setup(error, "outside a comment, every character must be plain ASCII");
    }
    const level_word *word = words;
    while (strlen(word->word) != from->lengths[0] ||
           memcmp(word->word, from->tokens[0], from->lengths[0]) != 0) {
        if (++word == words + word_count) {
            return refuse_setup(error, "this game has no such word");
        }
    }
    if (from->count != 1 + word->number_count) {
        return refuse_setup(error, "the word takes another count of numbers");
    }
    idem_fx numbers[MAX_TOKENS - 1] = {0};
    for (size_t i = 0; i < word->number_count; i++) {
        if (memchr(from->tokens[i + 1], ',', from->lengths[i + 1])) {
            return refuse_setup(error, "a number takes a decimal point, and no comma");
        }
        TRY(idem_fx_from_text(from->tokens[i + 1], from->lengths[i + 1], &numbers[i], error));
        if (idem_fx_abs(numbers[i]) > IDEM_FX(1000)) {
            return refuse_setup(error, "a number is outside -1,000 to 1,000");
        }
    }
    return word->build(world, state, numbers, error);
}

idem_status build_level(const idem_setup *setup, const level_word *words, size_t word_count,
                        idem_world *world, void *state, idem_error *error) {
    if (setup->level_size == 0) {
        return refuse_setup(error, "the level is empty");
    }
    const char *text = setup->level, *end = text + setup->level_size;
    if (memchr(text, 0, setup->level_size)) {
        return refuse_setup(error, "the level has a zero byte, as UTF-16 does: save it as UTF-8");
    }
    text += end - text >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0; // a byte-order mark
    for (size_t number = 1; text < end; number++) {
        line next = split(&text, end);
        idem_error cause = {0};
        idem_status status =
            next.count ? build_line(&next, words, word_count, world, state, &cause) : IDEM_OK;
        if (status != IDEM_OK) {
            snprintf(error->message, sizeof error->message, "line %zu of the level: %.200s", number,
                     cause.status != IDEM_OK ? cause.message : idem_world_error(world)->message);
            return error->status = status;
        }
    }
    return IDEM_OK;
}
