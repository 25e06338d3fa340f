// Reads the vertices and faces of Wavefront OBJ files. All objects and groups make one mesh.
#include "mesh_reader.h"

#include "idem/fx.h"

// Statements that do not shape the surface. Any other is refused: a damaged `v` that was passed over would
// shift every index after it.
static const char *const ignored_statements[] = {
    "vt",    "vn",       "vp",       "vc",         "vw",        "o",      "g",      "s",
    "mg",    "l",        "p",        "usemtl",     "mtllib",    "usemap", "maplib", "lod",
    "bevel", "c_interp", "d_interp", "shadow_obj", "trace_obj", "ctech",  "stech",  "cstype",
    "deg",   "bmat",     "step",     "curv",       "curv2",     "parm",   "sp",     "end"};

struct face {
    size_t line, corner_count;
};

// Faces wait until the end, since they may name vertices that come after them.
struct faces {
    buffer faces;   // of struct face
    buffer corners; // of uint32_t
};

// Takes a whole number off the front of a word. One too large for any index stops growing.
static bool take_number(struct word *word, int64_t *number) {
    size_t first = word->length > 0 && (word->text[0] == '-' || word->text[0] == '+'), at = first;
    int64_t size = 0;
    for (; at < word->length && word->text[at] >= '0' && word->text[at] <= '9'; at++) {
        size = size <= INT32_MAX ? 10 * size + (word->text[at] - '0') : size;
    }
    if (at == first) {
        return false;
    }
    *number = word->text[0] == '-' ? -size : size;
    *word = (struct word){word->text + at, word->length - at};
    return true;
}

// One of v, v/vt, v//vn and v/vt/vn.
static bool read_corner(struct mesh_reader *reader, struct word word, uint32_t *corner) {
    struct word rest = word;
    int64_t index = 0, unused;
    bool has_index = take_number(&rest, &index);
    for (int i = 0; i < 2 && rest.length > 0 && rest.text[0] == '/'; i++) {
        rest = (struct word){rest.text + 1, rest.length - 1};
        take_number(&rest, &unused);
    }
    if (!has_index || rest.length > 0 || index == 0 || index > INT32_MAX) {
        return mesh_fail_word(reader, word, "a corner such as 1, 1/2/3 or -1, counting from 1");
    }
    int64_t count = (int64_t)mesh_vertex_count(reader);
    if (index < -count) {
        return mesh_fail_word(reader, word, "a corner that counts back no farther than the first vertex");
    }
    *corner = (uint32_t)(index < 0 ? count + index : index - 1);
    return true;
}

static bool read_face(struct mesh_reader *reader, struct faces *faces) {
    struct face face = {reader->line, 0};
    for (struct word word; (word = mesh_next_word(reader)).length > 0; face.corner_count++) {
        uint32_t corner;
        if (!read_corner(reader, word, &corner)) {
            return false;
        }
        buffer_append(&faces->corners, &corner, sizeof corner);
    }
    if (face.corner_count < 3 || face.corner_count > POLYGON_MAX_CORNERS) {
        return mesh_fail(reader, "a face needs 3 to %d corners, not %zu", POLYGON_MAX_CORNERS,
                         face.corner_count);
    }
    buffer_append(&faces->faces, &face, sizeof face);
    return true;
}

// A weight or a colour may follow the coordinates.
static bool read_vertex(struct mesh_reader *reader) {
    if (!mesh_read_vertex(reader)) {
        return false;
    }
    for (struct word word; (word = mesh_next_word(reader)).length > 0;) {
        idem_fx unused;
        if (idem_fx_from_text(word.text, word.length, &unused, NULL) != IDEM_OK) {
            return mesh_fail_word(reader, word, "a weight, a colour or the end of the line");
        }
    }
    return true;
}

static bool read_statement(struct mesh_reader *reader, struct faces *faces) {
    struct word keyword = mesh_next_word(reader);
    if (keyword.length == 0) {
        return true;
    }
    if (word_is(keyword, "v")) {
        return read_vertex(reader);
    }
    if (word_is(keyword, "f") || word_is(keyword, "fo")) {
        return read_face(reader, faces);
    }
    if (word_is(keyword, "surf")) {
        return mesh_fail(reader, "free-form surfaces cannot be read: export the model as polygons");
    }
    for (size_t i = 0; i < LENGTH_OF(ignored_statements); i++) {
        if (word_is(keyword, ignored_statements[i])) {
            while (mesh_next_word(reader).length > 0) { // which follows continued lines
            }
            return true;
        }
    }
    return mesh_fail_word(reader, keyword, "an OBJ statement such as v or f");
}

static bool add_faces(struct mesh_reader *reader, const struct faces *faces) {
    const struct face *list = (const void *)faces->faces.bytes;
    const uint32_t *corners = (const void *)faces->corners.bytes;
    for (size_t i = 0; i < faces->faces.size / sizeof *list; corners += list[i++].corner_count) {
        for (size_t k = 0; k < list[i].corner_count; k++) {
            if (corners[k] >= mesh_vertex_count(reader)) {
                reader->line = list[i].line;
                return mesh_fail(reader, "a face names vertex %zu, but the file has %zu",
                                 (size_t)corners[k] + 1, mesh_vertex_count(reader));
            }
        }
        mesh_add_polygon(reader, corners, list[i].corner_count);
    }
    return true;
}

bool mesh_read_obj(struct mesh_reader *reader) {
    reader->has_comments = true;
    mesh_begin_text(reader);
    struct faces faces = {0};
    bool is_read = read_statement(reader, &faces);
    while (is_read && mesh_next_line(reader)) {
        is_read = read_statement(reader, &faces);
    }
    is_read = is_read && add_faces(reader, &faces);
    buffer_free(&faces.faces);
    buffer_free(&faces.corners);
    return is_read;
}
