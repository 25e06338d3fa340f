// Reads triangle meshes from OBJ and STL files.
#ifndef IDEM_TOOL_MESH_FILE_H
#define IDEM_TOOL_MESH_FILE_H

#include "idem/types.h"

// As idem_mesh_create takes them. Triangles are in the file's order; a polygon of n corners gives n − 2.
struct mesh_file {
    idem_vec3 *vertices;
    size_t vertex_count;
    uint32_t *indices;
    size_t triangle_count;
};

// The format is told by the extension, in either case. On failure the mesh is empty, and the message begins
// with the path and the line or offset.
bool mesh_file_read(const char *path, struct mesh_file *mesh, idem_error *error);

void mesh_file_free(struct mesh_file *mesh);

#endif
