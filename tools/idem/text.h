// Text as people save it, and the characters of names.
#ifndef IDEM_TOOL_TEXT_H
#define IDEM_TOOL_TEXT_H

#include "buffer.h"

// Every text file passes through here. UTF-16 of either byte order becomes UTF-8, every line end becomes
// "\n", and a byte-order mark at the start is dropped. Other bytes, valid or not, stay as they are.
buffer decode_text(const void *bytes, size_t size);

// The length of the well-formed UTF-8 character that a string starts with, or 0.
size_t read_character(const char *string, uint32_t *code);
bool is_utf8(const char *string);

// Whether it would break a line, reorder one or command a terminal.
bool is_control_character(uint32_t code);

#endif
