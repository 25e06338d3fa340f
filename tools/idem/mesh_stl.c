// Reads STL files, in text and in binary. The order of a facet's corners says which side is outside; the
// normal beside them, which is often zero or wrong, is not read.
#include "mesh_reader.h"

#include "core/endian.h"
#include "idem/fx.h"
#include "text.h"

#include <math.h>
#include <string.h>

#define COUNT_OFFSET 80
#define HEADER_SIZE 84
#define FACET_SIZE 50
#define NORMAL_SIZE 12

// Its corners are the last three vertices.
static void add_facet(struct mesh_reader *reader) {
    uint32_t count = (uint32_t)mesh_vertex_count(reader), corners[3] = {count - 3, count - 2, count - 1};
    mesh_add_polygon(reader, corners, 3);
}

// ---- Text ----

static struct word next_word_on_any_line(struct mesh_reader *reader) {
    struct word word = mesh_next_word(reader);
    while (word.length == 0 && mesh_next_line(reader)) {
        word = mesh_next_word(reader);
    }
    return word;
}

static bool expect(struct mesh_reader *reader, const char *keyword) {
    struct word word = next_word_on_any_line(reader);
    return word_is(word, keyword) || mesh_fail_word(reader, word, keyword);
}

static bool read_text_facet(struct mesh_reader *reader) {
    struct word word = next_word_on_any_line(reader);
    for (int i = 0; i < 4 && !word_is(word, "outer"); i++) { // "normal" and its numbers, if they are there
        word = next_word_on_any_line(reader);
    }
    if (!word_is(word, "outer")) {
        return mesh_fail_word(reader, word, "outer loop");
    }
    bool is_read = expect(reader, "loop");
    for (int i = 0; i < 3 && is_read; i++) {
        is_read = expect(reader, "vertex") && mesh_read_vertex(reader);
    }
    if (is_read) {
        add_facet(reader);
    }
    return is_read && expect(reader, "endloop") && expect(reader, "endfacet");
}

// The rest of a line with `solid` or `endsolid` is a name.
static bool read_text(struct mesh_reader *reader) {
    mesh_begin_text(reader);
    for (struct word word; (word = next_word_on_any_line(reader)).length > 0; mesh_next_line(reader)) {
        if (!word_is(word, "solid")) {
            return mesh_fail_word(reader, word, "solid");
        }
        mesh_next_line(reader);
        while (word_is(word = next_word_on_any_line(reader), "facet")) {
            if (!read_text_facet(reader)) {
                return false;
            }
        }
        if (!word_is(word, "endsolid")) {
            return mesh_fail_word(reader, word, "facet or endsolid");
        }
    }
    return true;
}

// ---- Binary ----

static bool read_float(struct mesh_reader *reader, size_t offset, idem_fx *value) {
    uint32_t bits = load_u32((const unsigned char *)reader->at + offset);
    float number;
    memcpy(&number, &bits, sizeof number);
    *value = idem_fx_from_double(number);
    if (isnan(number) || idem_fx_abs(*value) > MESH_MAX_COORDINATE) {
        return mesh_fail(reader, "offset %zu: expected a coordinate from -33554432 to 33554432, not %g",
                         offset, (double)number);
    }
    return true;
}

static bool read_binary(struct mesh_reader *reader, size_t count) {
    for (size_t facet = 0; facet < count; facet++) {
        for (size_t corner = 0; corner < 3; corner++) {
            size_t at = HEADER_SIZE + facet * FACET_SIZE + NORMAL_SIZE + 12 * corner;
            idem_vec3 vertex;
            if (!read_float(reader, at, &vertex.x) || !read_float(reader, at + 4, &vertex.y) ||
                !read_float(reader, at + 8, &vertex.z)) {
                return false;
            }
            buffer_append(&reader->vertices, &vertex, sizeof vertex);
        }
        add_facet(reader);
    }
    return true;
}

// A binary header may start with "solid" too. But the count after it has a zero in its top byte, and text has
// no zeros.
static bool is_text(const unsigned char *bytes, size_t size) {
    buffer start = decode_text(bytes, size < HEADER_SIZE ? size : HEADER_SIZE);
    bool has_no_zero = strlen(buffer_string(&start)) == start.size;
    buffer_free(&start);
    return has_no_zero;
}

bool mesh_read_stl(struct mesh_reader *reader) {
    const unsigned char *bytes = (const unsigned char *)reader->at;
    size_t size = (size_t)(reader->end - reader->at);
    if (size < HEADER_SIZE) {
        return is_text(bytes, size) ? read_text(reader)
                                    : mesh_fail(reader, "offset %zu: the file ends within its header", size);
    }
    size_t promised = load_u32(bytes + COUNT_OFFSET), held = (size - HEADER_SIZE) / FACET_SIZE;
    if (promised == held) { // some writers add a line end or padding
        return read_binary(reader, held);
    }
    return is_text(bytes, size)
               ? read_text(reader)
               : mesh_fail(reader, "offset %zu: the file ends after %zu triangles, but its header counts %zu",
                           size, held, promised);
}
