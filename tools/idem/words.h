// Words that people type, in scenes and on the command line: whole numbers, and misspelt choices.
#ifndef IDEM_TOOL_WORDS_H
#define IDEM_TOOL_WORDS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Reads a decimal such as "12", "12.0" or "1.2e1" that is exactly a whole number from 0 to 2^64 - 1.
bool parse_whole(const char *text, uint64_t *value);

// The choice that `word` is most likely a misspelling of, or null.
const char *nearest_word(const char *word, const char *const *choices, size_t count);

#endif
