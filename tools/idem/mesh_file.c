// Loads a mesh file and hands it to the reader of its format.
#define _XOPEN_SOURCE 700
#define _FILE_OFFSET_BITS 64
#include "input.h"
#include "mesh_reader.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool fail_to_read(struct mesh_reader *reader, int error_number) {
    mesh_fail(reader, "cannot read it: %s", strerror(error_number));
    if (reader->error) {
        reader->error->status = IDEM_IO;
    }
    return false;
}

static bool load(struct mesh_reader *reader, buffer *contents) {
    FILE *file = fopen(reader->path, "rb");
    if (!file) {
        return fail_to_read(reader, errno);
    }
    char block[16384];
    bool fits = true; // which also keeps every count within 32 bits
    while (fits && !feof(file) && !ferror(file)) {
        buffer_append(contents, block, fread(block, 1, sizeof block, file));
        fits = !is_too_large(fileno(file), contents->size);
    }
    int error_number = ferror(file) ? errno : 0;
    fclose(file);
    if (error_number != 0) {
        return fail_to_read(reader, error_number);
    }
    if (!fits) {
        return mesh_fail(reader, "it is larger than 1 GiB");
    }
    if (contents->size == 0) {
        return mesh_fail(reader, "the file is empty");
    }
    reader->at = contents->bytes;
    reader->end = contents->bytes + contents->size;
    return true;
}

static bool read_contents(struct mesh_reader *reader, buffer *contents) {
    const char *dot = strrchr(reader->path, '.');
    struct word extension = {dot, dot ? strlen(dot) : 0};
    bool is_obj = word_is(extension, ".obj");
    if (!is_obj && !word_is(extension, ".stl")) {
        return mesh_fail(reader, "the name of a mesh file must end in .obj or .stl");
    }
    if (!load(reader, contents) || !(is_obj ? mesh_read_obj(reader) : mesh_read_stl(reader))) {
        return false;
    }
    return reader->indices.size > 0 || mesh_fail(reader, "the file ends without any face");
}

bool mesh_file_read(const char *path, struct mesh_file *mesh, idem_error *error) {
    struct mesh_reader reader = {.path = path, .error = error};
    buffer contents = {0};
    bool is_read = read_contents(&reader, &contents);
    buffer_free(&contents);
    buffer_free(&reader.text);
    *mesh = (struct mesh_file){(void *)reader.vertices.bytes, mesh_vertex_count(&reader),
                               (void *)reader.indices.bytes, reader.indices.size / (3 * sizeof(uint32_t))};
    if (!is_read) {
        mesh_file_free(mesh);
    }
    return is_read;
}

void mesh_file_free(struct mesh_file *mesh) {
    free(mesh->vertices);
    free(mesh->indices);
    *mesh = (struct mesh_file){0};
}
