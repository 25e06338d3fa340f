// Exact JSON. Before Jansson sees the text, each number is rewritten as a string that starts with a zero
// character, which no other string may hold. Lines stay as they were.
#include "json_exact.h"

#include "text.h"

#include <string.h>

// ---- Numbers

static const char digits[] = "0123456789";

static bool is_number(const char *word, size_t length) {
    const char *at = word + (*word == '-');
    size_t run = strspn(at, digits);
    if (run == 0 || (run > 1 && *at == '0'))
        return false;
    at += run;
    if (*at == '.') {
        run = strspn(++at, digits);
        at += run;
    }
    if (run > 0 && (*at == 'e' || *at == 'E')) {
        at += at[1] == '+' || at[1] == '-' ? 2 : 1;
        run = strspn(at, digits);
        at += run;
    }
    return run > 0 && at == word + length;
}

// The length of the string that starts here, with its quotes. It stops early at an escaped zero character.
static size_t string_length(const char *string, bool *has_zero) {
    size_t at = 1;
    while (string[at] && string[at] != '"' && !*has_zero) {
        *has_zero = strncmp(string + at, "\\u0000", 6) == 0;
        at += string[at] == '\\' && string[at + 1] ? 2 : 1;
    }
    return at + (string[at] == '"');
}

// Returns where it met a string with a zero character, or null.
static const char *wrap_numbers(buffer *out, const char *text) {
    while (*text) {
        bool has_zero = false;
        size_t length = *text == '"' ? string_length(text, &has_zero) : strcspn(text, "\"[]{},: \t\r\n");
        if (has_zero)
            return text;
        length += length == 0;
        bool wrap = is_number(text, length);
        buffer_add(out, wrap ? "\"\\u0000" : "");
        buffer_append(out, text, length);
        buffer_add(out, wrap ? "\"" : "");
        text += length;
    }
    return NULL;
}

const char *exact_number(const json_t *value) {
    const char *string = json_string_value(value);
    return string && json_string_length(value) > 0 && string[0] == '\0' ? string + 1 : NULL;
}

const char *exact_string(const json_t *value) {
    return exact_number(value) ? NULL : json_string_value(value);
}

// ---- Parsing

static size_t line_of(const char *text, const char *at) {
    size_t line = 1;
    for (; text < at; text++)
        line += *text == '\n';
    return line;
}

// Whether the digits that end here follow a digit and a comma.
static bool ends_in_decimal_comma(const char *text, size_t end) {
    size_t start = end;
    while (start > 0 && strchr(digits, text[start - 1]))
        start--;
    return start < end && start >= 2 && text[start - 1] == ',' && strchr(digits, text[start - 2]);
}

// What the likely slip is, from the text up to the end of the token that was not expected.
static const char *hint(const json_error_t *error, const char *text) {
    if (json_error_code(error) == json_error_invalid_utf8)
        return "; save the file as UTF-8";
    size_t end = error->position > 0 ? (size_t)error->position : 0;
    if (end == 0 || json_error_code(error) != json_error_invalid_syntax)
        return "";
    if (ends_in_decimal_comma(text, end))
        return "; JSON numbers take a decimal point, not a comma";
    if (strncmp(error->text, "invalid escape", 14) == 0)
        return "; write a backslash as \\\\, or in a path as /";
    char last = text[--end];
    if (last == '/' || last == '#')
        return "; JSON has no comments";
    if (last == '\'' || (end >= 2 && strncmp(text + end - 2, "\xE2\x80", 2) == 0))
        return "; JSON strings take straight double quotes";
    if ((unsigned char)last >= 0x80)
        return "; that character is outside ASCII, which JSON allows only in strings";
    while (end > 0 && strchr(" \t\r\n", text[end - 1]))
        end--;
    bool trailing = (last == ']' || last == '}') && end > 0 && text[end - 1] == ',';
    return trailing ? "; JSON allows no comma after the last item" : "";
}

// The message comes from the text as it was written, so that it quotes the user's own words.
static void explain(const char *path, const char *text, const json_error_t *wrapped, failure *problem) {
    json_error_t error;
    json_t *root =
        json_loads(text, JSON_REJECT_DUPLICATES | JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL, &error);
    if (root)
        fail(problem, EXIT_BAD_INPUT, "%s: %s", path, wrapped->text[0] ? wrapped->text : "out of memory");
    else
        fail(problem, EXIT_BAD_INPUT, "%s:%d: %s%s", path, error.line, error.text, hint(&error, text));
    json_decref(root);
}

static json_t *parse_utf8(const char *path, const char *text, failure *problem) {
    buffer wrapped = {0};
    json_t *root = NULL;
    const char *zero = wrap_numbers(&wrapped, text);
    if (zero) {
        fail(problem, EXIT_BAD_INPUT, "%s:%zu: a string must not hold \\u0000", path, line_of(text, zero));
    } else {
        json_error_t error;
        root = json_loads(buffer_string(&wrapped), JSON_REJECT_DUPLICATES | JSON_DECODE_ANY | JSON_ALLOW_NUL,
                          &error);
        if (!root)
            explain(path, text, &error, problem);
    }
    buffer_free(&wrapped);
    return root;
}

json_t *exact_parse(const char *path, const char *text, size_t size, failure *problem) {
    buffer decoded = decode_text(text, size);
    const char *start = buffer_string(&decoded);
    bool has_zero = strlen(start) != decoded.size;
    json_t *root = NULL;
    if (has_zero)
        fail(problem, EXIT_BAD_INPUT, "%s:%zu: a zero byte: this is not text in UTF-8 or UTF-16", path,
             line_of(start, start + strlen(start)));
    else if (start[strspn(start, " \t\r\n")] == '\0')
        fail(problem, EXIT_BAD_INPUT, "%s: the file is empty", path);
    else
        root = parse_utf8(path, start, problem);
    buffer_free(&decoded);
    return root;
}
