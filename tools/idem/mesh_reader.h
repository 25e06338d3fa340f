// What the readers of mesh formats share: a file's words, its faults, and the mesh that grows from it.
#ifndef IDEM_TOOL_MESH_READER_H
#define IDEM_TOOL_MESH_READER_H

#include "buffer.h"
#include "mesh_file.h"

#define MESH_MAX_COORDINATE (IDEM_FX_ONE << 25)
#define POLYGON_MAX_CORNERS 16384

struct mesh_reader {
    const char *path;
    idem_error *error;
    const char *at, *end; // what is left of the file
    buffer text;          // all of it, decoded
    size_t line;          // from 1; 0 where messages name none
    bool has_comments;    // whether # ends a line's words, and a backslash continues them
    buffer vertices;      // of idem_vec3
    buffer indices;       // of uint32_t
};

struct word {
    const char *text;
    size_t length; // 0 at the end of a line
};

bool mesh_read_obj(struct mesh_reader *reader);
bool mesh_read_stl(struct mesh_reader *reader);

// Appends the count − 2 triangles that cover a polygon, which may be concave, to the indices.
void mesh_add_polygon(struct mesh_reader *reader, const uint32_t *corners, size_t count);

// These two return false. The second says what should have stood in the word's place.
bool mesh_fail(struct mesh_reader *reader, const char *format, ...) FORMATTED(2, 3);
bool mesh_fail_word(struct mesh_reader *reader, struct word word, const char *expected);

// Decodes the file, and goes on in its text.
void mesh_begin_text(struct mesh_reader *reader);
struct word mesh_next_word(struct mesh_reader *reader);
bool mesh_next_line(struct mesh_reader *reader); // false if there is none

// In either case; `keyword` is in lower case.
bool word_is(struct word word, const char *keyword);

// Reads three coordinates from the line, and appends them to the vertices.
bool mesh_read_vertex(struct mesh_reader *reader);

static inline size_t mesh_vertex_count(const struct mesh_reader *reader) {
    return reader->vertices.size / sizeof(idem_vec3);
}

#endif
