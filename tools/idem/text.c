// Decodes text files, and reads characters.
#include "text.h"

#include <string.h>

static void add_utf8(buffer *out, uint32_t code) {
    static const uint8_t leads[] = {0, 0xC0, 0xE0, 0xF0};
    size_t more = (size_t)(code >= 0x80) + (size_t)(code >= 0x800) + (size_t)(code >= 0x10000);
    uint8_t bytes[4];
    for (size_t i = more; i > 0; i--, code >>= 6)
        bytes[i] = (uint8_t)(0x80 | (code & 0x3F));
    bytes[0] = (uint8_t)(leads[more] | code);
    buffer_append(out, bytes, more + 1);
}

// A lone surrogate comes out as invalid UTF-8, which the parser reports with its line.
static void add_utf16(buffer *out, const uint8_t *bytes, size_t size, size_t high_byte) {
    for (size_t at = 0; at + 2 <= size; at += 2) {
        uint32_t code = (uint32_t)bytes[at + high_byte] << 8 | bytes[at + 1 - high_byte];
        if (code >> 10 == 0x36 && at + 4 <= size && bytes[at + 2 + high_byte] >> 2 == 0x37) {
            at += 2;
            uint32_t low = (bytes[at + high_byte] & 3U) << 8 | bytes[at + 1 - high_byte];
            code = 0x10000 + ((code & 0x3FF) << 10 | low);
        }
        add_utf8(out, code);
    }
}

// Text starts with a byte-order mark or an ASCII character, so two bytes tell its encoding.
static void add_as_utf8(buffer *out, const uint8_t *bytes, size_t size) {
    bool wide = size >= 2 && size % 2 == 0;
    if (wide && (bytes[1] == 0 || (bytes[0] == 0xFF && bytes[1] == 0xFE)))
        add_utf16(out, bytes, size, 1);
    else if (wide && (bytes[0] == 0 || (bytes[0] == 0xFE && bytes[1] == 0xFF)))
        add_utf16(out, bytes, size, 0);
    else
        buffer_append(out, bytes, size);
}

buffer decode_text(const void *bytes, size_t size) {
    buffer text = {0};
    add_as_utf8(&text, bytes, size);
    if (text.size == 0)
        return text;
    size_t kept = 0;
    for (size_t at = strncmp(text.bytes, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0; at < text.size; at++) {
        if (text.bytes[at] != '\r')
            text.bytes[kept++] = text.bytes[at];
        else if (text.bytes[at + 1] != '\n')
            text.bytes[kept++] = '\n';
    }
    text.bytes[text.size = kept] = '\0';
    return text;
}

size_t read_character(const char *string, uint32_t *code) {
    const unsigned char *bytes = (const unsigned char *)string;
    unsigned lead = *code = bytes[0];
    if (lead < 0x80)
        return 1;
    if (lead < 0xC2 || lead > 0xF4)
        return 0;
    size_t length = 2 + (size_t)(lead >= 0xE0) + (size_t)(lead >= 0xF0);
    *code = lead & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
        *code = *code << 6 | (bytes[i] & 0x3FU);
    }
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    bool surrogate = *code >= 0xD800 && *code <= 0xDFFF;
    return *code < least[length] || *code > 0x10FFFF || surrogate ? 0 : length;
}

bool is_control_character(uint32_t code) {
    return code < 0x20 || (code >= 0x7F && code <= 0x9F) || (code >= 0x2028 && code <= 0x202E) ||
           (code >= 0x2066 && code <= 0x2069);
}

bool is_utf8(const char *string) {
    uint32_t code;
    size_t length = 1;
    while (*string && (length = read_character(string, &code)) > 0)
        string += length;
    return length > 0;
}
