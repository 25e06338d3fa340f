// Splits the text of mesh files into lines, words and vertices, and words their faults.
#include "mesh_reader.h"

#include "idem/fx.h"
#include "text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define MAX_PATH_SHOWN 120 // so that the cause always fits in the message
#define MAX_WORD_SHOWN 32

bool mesh_fail(struct mesh_reader *reader, const char *format, ...) {
    if (!reader->error) {
        return false;
    }
    size_t length = strlen(reader->path), hidden = length > MAX_PATH_SHOWN ? length - MAX_PATH_SHOWN : 0;
    char line[24] = "", *message = reader->error->message;
    if (reader->line > 0) {
        snprintf(line, sizeof line, ":%zu", reader->line);
    }
    size_t room = sizeof reader->error->message;
    size_t used =
        (size_t)snprintf(message, room, "%s%s%s: ", hidden ? "..." : "", reader->path + hidden, line);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message + used, room - used, format, arguments);
    va_end(arguments);
    reader->error->status = IDEM_DAMAGED;
    return false;
}

bool mesh_fail_word(struct mesh_reader *reader, struct word word, const char *expected) {
    if (word.length == 0) {
        return mesh_fail(reader, "expected %s, but the %s ends", expected,
                         reader->at == reader->end ? "file" : "line");
    }
    if (memchr(word.text, 0, word.length)) {
        return mesh_fail(reader, "a zero byte: this is not text in UTF-8 or UTF-16");
    }
    char shown[MAX_WORD_SHOWN + 1] = "";
    bool is_ascii = true;
    for (size_t i = 0; i < word.length && i < MAX_WORD_SHOWN; i++) {
        shown[i] = word.text[i] >= ' ' && word.text[i] <= '~' ? word.text[i] : '?';
        is_ascii = is_ascii && (unsigned char)word.text[i] < 0x80;
    }
    return mesh_fail(reader, "expected %s, not \"%s\"%s", expected, shown,
                     is_ascii ? "" : ", which has a character outside ASCII");
}

static bool starts_with(const struct mesh_reader *reader, const char *bytes) {
    return (size_t)(reader->end - reader->at) >= strlen(bytes) &&
           memcmp(reader->at, bytes, strlen(bytes)) == 0;
}

// Files that were joined have one at the start of each part.
static void skip_utf8_mark(struct mesh_reader *reader) {
    reader->at += starts_with(reader, "\xEF\xBB\xBF") ? 3 : 0;
}

void mesh_begin_text(struct mesh_reader *reader) {
    reader->line = 1;
    reader->text = decode_text(reader->at, (size_t)(reader->end - reader->at));
    reader->at = buffer_string(&reader->text);
    reader->end = reader->at + reader->text.size;
}

// The last of these is the end-of-file mark of DOS.
static bool is_blank(char c) {
    return c == ' ' || c == '\t' || c == '\f' || c == '\v' || c == '\x1A';
}

static bool is_line_end(const struct mesh_reader *reader, const char *at) {
    return at == reader->end || *at == '\n';
}

static bool is_continuation(const struct mesh_reader *reader) {
    if (!reader->has_comments || *reader->at != '\\') {
        return false;
    }
    const char *after = reader->at + 1;
    while (after < reader->end && is_blank(*after)) {
        after++;
    }
    return is_line_end(reader, after);
}

bool mesh_next_line(struct mesh_reader *reader) {
    while (!is_line_end(reader, reader->at)) {
        reader->at++;
    }
    reader->at += reader->at < reader->end;
    skip_utf8_mark(reader);
    reader->line += reader->at < reader->end;
    return reader->at < reader->end;
}

static bool ends_words(const struct mesh_reader *reader) {
    return is_line_end(reader, reader->at) || (reader->has_comments && *reader->at == '#');
}

struct word mesh_next_word(struct mesh_reader *reader) {
    while (!ends_words(reader) && (is_blank(*reader->at) || is_continuation(reader))) {
        if (is_blank(*reader->at)) {
            reader->at++;
        } else {
            mesh_next_line(reader);
        }
    }
    const char *start = reader->at;
    while (!ends_words(reader) && !is_blank(*reader->at) && !is_continuation(reader)) {
        reader->at++;
    }
    return (struct word){start, (size_t)(reader->at - start)};
}

bool word_is(struct word word, const char *keyword) {
    size_t same = 0;
    for (; same < word.length && keyword[same]; same++) {
        char c = word.text[same];
        if ((c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c) != keyword[same]) {
            return false;
        }
    }
    return same == word.length && !keyword[same];
}

static bool read_coordinate(struct mesh_reader *reader, idem_fx *value) {
    struct word word = mesh_next_word(reader);
    if (memchr(word.text, ',', word.length)) {
        return mesh_fail_word(reader, word, "a coordinate with a decimal point and no comma");
    }
    if (idem_fx_from_text(word.text, word.length, value, NULL) != IDEM_OK ||
        idem_fx_abs(*value) > MESH_MAX_COORDINATE) {
        return mesh_fail_word(reader, word, "a coordinate from -33554432 to 33554432");
    }
    return true;
}

bool mesh_read_vertex(struct mesh_reader *reader) {
    idem_vec3 vertex;
    if (!read_coordinate(reader, &vertex.x) || !read_coordinate(reader, &vertex.y) ||
        !read_coordinate(reader, &vertex.z)) {
        return false;
    }
    buffer_append(&reader->vertices, &vertex, sizeof vertex);
    return true;
}
