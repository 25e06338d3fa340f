// JSON whose numbers keep their own text, so that none passes through floating point.
#ifndef IDEM_TOOL_JSON_EXACT_H
#define IDEM_TOOL_JSON_EXACT_H

#include "buffer.h"

#include <jansson.h>

// Takes UTF-8 or UTF-16, with or without a byte-order mark, and refuses duplicate keys. Null on failure.
json_t *exact_parse(const char *path, const char *text, size_t size, failure *problem);

// The text of a number and the contents of a string; null for any other value.
const char *exact_number(const json_t *value);
const char *exact_string(const json_t *value);

#endif
